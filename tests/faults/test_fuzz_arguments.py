"""Damaged names of houses and robots, robot specs, and camera effects."""

import dataclasses
import json
import pickle

import mujoco
import numpy as np

from robot_sim import CameraEffects, RobotSpec, Simulation
from robot_sim.cli.robots import chosen_robots
from robot_sim.houses.scenes import resolve_house
from robot_sim.render.effects.config import checked_effects
from tests.bridges.ros_reading import CRANE
from tests.faults import mutations
from tests.faults.fuzzing import outcomes

ARM = RobotSpec(CRANE, end_effector="hook")


def test_names_of_houses(monkeypatch):
    monkeypatch.setattr("robot_sim.houses.generation.make_house", lambda seed: seed)
    names = list(mutations.of_text("house:1207", 200))
    found, refusals = outcomes(lambda name: (name, resolve_house(name)), names)
    assert refusals
    assert ("house:1207", 1207) in found
    for name, scene in found:
        assert scene == (int(name[6:]) if name.startswith("house:") else name)


def test_the_options_that_choose_and_place_a_robot():
    sources = ["left=stretch4", f"{__name__}:ARM", str(CRANE)]
    cases = [([each], []) for source in sources for each in mutations.of_text(source, 40)]
    cases += [(sources[:1], [each]) for each in mutations.of_text("left=1,-2.5,0.1,3", 100)]
    chosen, refusals = outcomes(lambda case: chosen_robots(*case, None), cases)
    assert refusals
    specs = [spec for robots in chosen for spec in robots.values()]
    assert {spec.source for spec in specs} == {"stretch4", CRANE.absolute()}
    assert np.isfinite([spec.position for spec in specs if spec.position]).all()


def test_robot_specs():
    def simulate(fields):
        spec = pickle.loads(pickle.dumps(RobotSpec(**{"source": None} | fields)))
        with Simulation(mujoco.MjSpec(), robots={"crane": spec}) as sim:
            sim.step(0.01)
            return sim.get_link_pose("hook")

    good = {"source": str(CRANE), "position": [0, 1, 0], "orientation": [1, 0, 0, 1], "heading": 0}
    good |= {"end_effector": "hook", "end_effector_offset": [0, 0, 0.1], "gripper": "reach_motor"}
    good |= {"home": {"slew": 1}, "sensors": [], "xacro_args": {}, "convex_parts": False}
    good |= {"tool": None, "fixed_base": None}
    cases = (each for each in mutations.of_data(good, 100, 6) if isinstance(each, dict))
    poses, refusals = outcomes(simulate, (each for each in cases if each.keys() <= good.keys()))
    assert refusals
    assert np.isfinite(np.stack(poses)).all()


def test_effects():
    text = "realistic,antialias,distractors=5,exposure=-1:1,blur=0.5,lights=1,seed=3"
    stored = json.loads(json.dumps(dataclasses.asdict(CameraEffects.parse(text))))
    cases = [*mutations.of_text(text, 200), *mutations.of_data(stored, 200)]
    found, refusals = outcomes(checked_effects, cases)
    assert refusals
    assert len(set(found)) > 10
    for effects in filter(None, found):
        stored = json.dumps(dataclasses.asdict(effects), allow_nan=False)
        assert checked_effects(json.loads(stored)) == effects
