"""Tasks for other robots than Stretch 4, and for scenes that hold their own."""

import math

import gymnasium as gym
import mujoco
import numpy as np
import pytest

from robot_sim import RobotSimError, RobotSpec
from robot_sim.distributions import Draws
from robot_sim.tasks import Task, run_episode
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.studio.pick_cube import PickCube
from tests.tasks.arms import CRANE, MJCF, crane
from tests.tasks.episodes import TASKS, finish

ARM = "tests.tasks.arms:CRANE"
# One finger is fixed, and the other swings on a hinge that shuts at the top of its range.
HINGED = (
    MJCF.replace('<joint name="right" axis="0 -1 0"/>', "")
    .replace('<equality><joint joint1="right" joint2="left"/></equality>', "")
    .replace(
        'axis="0 1 0"/><geom/>', 'type="hinge" axis="1 0 0" pos="0 0 -0.03" range="-0.9 0"/><geom/>'
    )
    .replace('pos="0 -0.005 0.04"', 'pos="0 -0.012 0.04"')
    .replace('kp="600"', 'kp="5"')
)


@pytest.mark.parametrize(
    ("task", "robot"),
    [*((task, "stretch3") for task in TASKS), *((t, ARM) for t in ("pick_cube", "place_in_bowl"))],
)
def test_the_expert_succeeds(rollout_of, task, robot):
    rollout = rollout_of(task, robot=robot)
    rollout.reset(5000)
    low, high = rollout.robot.action_space[2:]
    actions = finish(rollout)
    assert rollout.success
    assert ((low <= actions) & (actions <= high)).all()
    assert (rollout.robot.kind == "stretch3") == (robot == "stretch3")


def test_an_arm_with_one_hinged_jaw_succeeds():
    assert run_episode("place_in_bowl", Draws(1), robot=crane(HINGED)).success


def test_a_base_that_cannot_go_sideways_drives_into_reach(rollout_of):
    rollout = rollout_of("pick_cube", robot="stretch3")
    rollout.reset(1, {"robot_x": 0.0, "cube_x": 1.05})
    finish(rollout)
    assert rollout.success


def test_the_pads_of_an_arm_are_found(rollout_of):
    rollout = rollout_of("pick_cube", robot=ARM)
    rollout.reset(0)
    stage, hand = rollout.stage, rollout.stage.hand
    fingers = [
        stage.model.body(stage.model.joint(f"robot/{n}").bodyid[0]) for n in ("left", "right")
    ]
    left, right = (stage.position(finger.name) for finger in fingers)
    assert hand.gap() == pytest.approx(math.dist(left, right) - 0.008, abs=1e-4)
    assert hand.rotation()[:, 0] == pytest.approx([0, 0, -1], abs=0.03)
    assert hand.position() == pytest.approx((left + right) / 2 - (0, 0, 0.021), abs=0.001)


def test_an_arm_sees_the_cube_from_the_front_and_from_its_wrist(rollout_of):
    rollout = rollout_of("pick_cube", robot=ARM)
    cameras, cube = rollout.simulation.feeds.cameras, rollout.stage.model.geom("cube").id
    for seed in range(3):
        rollout.reset(seed)
        for _ in range(10):
            rollout.step(rollout.expert_action())
        for name in ("front", "wrist"):
            geoms = cameras.image(rollout.simulation.instant(), cameras.view(name, "segmentation"))
            assert (geoms[..., 0] == cube).sum() > 100, (seed, name)


def test_a_script_flies_an_arm():
    class Scripted(PickCube):
        def expert(self, stage, pilot):
            cube, heading = (
                stage.position("cube"),
                math.remainder(stage.heading("cube"), math.pi / 2),
            )
            yield from pilot.reach(cube + np.array([0, 0, 0.08]), heading=heading, grip_mm=80)
            yield from pilot.reach(cube)
            yield from pilot.grasp()
            yield from pilot.reach(cube + np.array([0, 0, 0.15]))

    assert run_episode(Scripted, Draws(1), robot=CRANE).success


@pytest.mark.parametrize(
    ("task", "robot", "message"),
    [
        ("navigate", CRANE, "navigate takes a robot that drives, and crane does not"),
        ("open_drawer", CRANE, "open_drawer takes a robot that drives"),
        ("pick_cube", crane(gripper=None), "crane has no gripper"),
        ("pick_cube", crane(end_effector=None), "crane has no end effector"),
        ("pick_cube", crane(gripper="waist"), "'waist' moves no colliding geom"),
        (
            "pick_cube",
            crane(MJCF.replace('<position name="elbow"', '<motor name="elbow"')),
            "servo",
        ),
        ("pick_cube", crane(MJCF.replace("-2.6 2.6", "-0.5 0.5")), "cannot work on the table"),
        ("pick_cube", "scene", "takes a scene with actuators"),
    ],
)
def test_what_a_robot_cannot_do_is_refused(task, robot, message):
    with pytest.raises(RobotSimError, match=message):
        TaskRollout(task, robot=robot)


class Raise(Task):
    scene = mujoco.MjSpec.from_string(
        MJCF.replace(
            "<worldbody>", '<worldbody><geom type="plane" size="5 5 1"/><frame pos="2 0 0">'
        ).replace("</worldbody>", "</frame></worldbody>")
    )

    def randomize(self, stage, draws):
        return "Bend the elbow."

    def is_success(self, stage):
        return stage.data.joint("elbow").qpos[0] > 0.5


@pytest.mark.parametrize("mode", ["joint", "joint_delta"])
def test_a_scene_that_holds_a_robot_gains_no_other(mode):
    with gym.make("robot_sim/Task-v0", task=Raise, control_mode=mode) as env:
        env.reset(seed=0)
        assert env.unwrapped.rollout.stage.model.nu == 7
        ends = (env.step(np.eye(7, dtype=np.float32)[2])[2] for _ in range(40))
        assert any(ends)


def test_a_scene_that_holds_a_robot_can_ask_for_another():
    rollout = TaskRollout(type("Beside", (Raise,), {"robot": RobotSpec("stretch4", tool="pg4")}))
    assert rollout.robot.tool_name.endswith("pg4")


def test_a_lone_actuator_is_no_robot_but_is_mentioned():
    door = """<mujoco><worldbody><geom type="plane" size="5 5 1"/><body pos="2 0 1">
    <joint name="door"/><geom size="0.1"/></body></worldbody>
    <actuator><motor joint="door"/></actuator></mujoco>"""
    with pytest.warns(UserWarning, match="Stretch 4 is added beside them"):
        rollout = TaskRollout(type("Door", (Raise,), {"scene": mujoco.MjSpec.from_string(door)}))
    assert rollout.robot.kind == "stretch4"
