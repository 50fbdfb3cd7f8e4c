"""The compiled stepping loop and its controllers."""

import gc
import weakref

from robot_sim.simulation.engine import Engine
from tests.support import stretch_config


def test_they_are_freed_with_their_world():
    """A NumPy view of a struct, kept by that struct, would hide a circle from the collector."""
    engine = Engine(stretch_config())
    engine.step(0.05)
    parts = engine.world.stepper, engine.robot.controller, engine.scene.controller
    watched = [weakref.ref(each) for each in parts]
    engine.close()
    del engine, parts
    gc.collect()
    assert [each() for each in watched] == [None] * 3
