"""The task of opening one drawer of three."""

import math

import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Stage
from robot_sim.tasks.task import Task
from robot_sim.tasks.variety import vary_grip, vary_room

_LEVELS = ("top", "middle", "bottom")
_OPEN, _SHUT = 0.6, 0.05  # of a drawer's travel


class OpenDrawer(Task):
    """Bring the named drawer to rest 60% or more of the way out, and leave the others shut."""

    scene = MODELS / "tasks" / "open_drawer.xml"
    drawer = "top_drawer"
    """The body and joint that the instruction names."""

    def randomize(self, stage: Stage, rng: np.random.Generator) -> str:
        vary_room(stage, rng)
        stage.model.material("fronts").rgba[:3] = rng.uniform(0.35, 0.8, 3)
        stage.resize("cabinet", rng.uniform(0.9, 1.15))
        position = rng.uniform(1.2, 1.4), rng.uniform(-0.25, 0.1), 0
        stage.place("cabinet", position, rng.uniform(-0.3, 0.3))
        for level in _LEVELS:
            stage.set_mass(f"{level}_drawer", rng.uniform(1.0, 4.0))
            runners = stage.model.joint(f"{level}_drawer")
            runners.frictionloss, runners.damping = rng.uniform(1.0, 6.0), rng.uniform(4.0, 15.0)
        vary_grip(stage, rng)
        stage.place_robot(
            x=rng.uniform(-0.1, 0.05),
            y=rng.uniform(-0.1, 0.1),
            heading=rng.uniform(-0.15, 0.15),
            lift=rng.uniform(0.45, 0.6),
            arm=rng.uniform(0.02, 0.12),
            wrist_pitch=rng.uniform(0.15, 0.3),
        )
        level = rng.choice(_LEVELS)
        self.drawer = f"{level}_drawer"
        return f"Open the {level} drawer."

    def is_success(self, stage: Stage) -> bool:
        openings = _openings(stage)
        return (
            openings.pop(self.drawer) >= _OPEN
            and max(openings.values()) < _SHUT
            and stage.speed(self.drawer) < 0.02
        )

    def observe(self, stage: Stage) -> ArrayLike:
        openings = _openings(stage)
        facts = openings[self.drawer], _travel(stage), stage.is_held(self.drawer)
        return [*stage.describe(self.drawer, "cabinet"), *facts, *openings.values()]

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        facing, outward = stage.heading("cabinet"), -stage.rotation("cabinet")[:, 0]
        while True:
            yield from pilot.reach(
                stage.position(self.drawer) + 0.09 * outward,
                heading=facing,
                pitch=0.0,
                roll=math.pi / 2,
                grip_mm=60,
                facing=facing,
                arm=0.3,  # leaves the arm room for the whole pull
                within=0.025,
            )
            yield from pilot.reach(stage.position(self.drawer), within=0.01)
            yield from pilot.grasp()
            pull = (0.8 - _openings(stage)[self.drawer]) * _travel(stage)
            yield from pilot.reach(stage.position(self.drawer) + pull * outward)
            yield from pilot.wait(0.3)
            while self.is_success(stage):
                yield from pilot.wait(0.1)
            yield from pilot.move(grip_mm=60)


def _travel(stage: Stage) -> float:
    return float(stage.model.joint("top_drawer").range[1])


def _openings(stage: Stage) -> dict[str, float]:
    """Return how far each drawer is out, from 0 to 1."""
    names, travel = [f"{level}_drawer" for level in _LEVELS], _travel(stage)
    return {name: float(stage.data.joint(name).qpos[0]) / travel for name in names}
