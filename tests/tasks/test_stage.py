"""What tasks are built from: the stage, the pilot and the route planner."""

import math

import mujoco
import numpy as np
import pytest

from robot_sim import RobotSimError
from robot_sim.robots.stretch.kinematics import Kinematics
from robot_sim.tasks import Pilot, Task
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.route import way_to


def scene(s=1.0, density=500):
    return mujoco.MjSpec.from_string(f"""
    <mujoco>
      <default><geom density="{density}"/></default>
      <asset><mesh name="rock" vertex="0 0 0 .1 0 0 0 .1 0 0 0 .1"/></asset>
      <worldbody>
        <geom type="plane" size="5 5 1"/>
        <body name="post" pos="0 -1.2 0.2"><geom type="box" size="1 0.1 0.2"/></body>
        <body name="rock" pos="-2 0 0"><geom type="mesh" mesh="rock"/></body>
        <body name="toy" pos="3 3 0">
          <freejoint/>
          <geom type="box" size="{0.1 * s} {0.2 * s} {0.05 * s}" pos="0 0 {0.05 * s}"/>
          <body name="knob" pos="{0.02 * s} 0 {0.15 * s}">
            <joint type="slide" axis="1 0 0" range="0 {0.05 * s}"/>
            <geom type="capsule" size="{0.02 * s} {0.01 * s}" pos="0 {0.01 * s} 0"/>
          </body>
        </body>
      </worldbody>
    </mujoco>""")


class Edited(Task):
    def __init__(self, spec, edit=lambda stage: None):
        self.scene, self.edit = spec, edit

    def randomize(self, stage, draws):
        self.edit(stage)
        return "Wait."

    def is_success(self, stage):
        return False


@pytest.fixture(scope="module")
def plain():
    return TaskRollout(Edited(scene()))


def fly(rollout, motion):
    for action in motion:
        rollout.step(action)
        assert not rollout.timed_out


def new_pilot(rollout):
    rollout.reset(0)
    return Pilot(rollout.simulation, Kinematics(rollout.simulation.model), rollout.fps)


def test_resizing_and_weighing_give_the_model_that_the_compiler_would():
    compiled = TaskRollout(Edited(scene(1.5, density=800))).stage.model

    def edit(stage):
        stage.resize("toy", 1.5)
        assert stage.model.body("knob").mass == pytest.approx(compiled.body("knob").mass * 5 / 8)
        stage.set_mass("toy", compiled.body("toy").subtreemass[0])

    rollout = TaskRollout(Edited(scene(), edit))
    rollout.reset(0)
    for body in ("toy", "knob"):
        ours, theirs = rollout.stage.model.body(body), compiled.body(body)
        for field in ("mass", "inertia", "pos", "ipos", "invweight0"):
            assert getattr(ours, field) == pytest.approx(getattr(theirs, field), abs=1e-9)
    for field in ("geom_size", "geom_pos", "geom_rbound", "jnt_range"):
        assert getattr(rollout.stage.model, field) == pytest.approx(getattr(compiled, field))


def test_the_robot_stays_where_it_is_placed():
    def edit(stage):
        stage.place_robot(1, 0.5, math.pi / 2, lift=0.9, arm=0.3, wrist_pitch=0.5)
        stage.place("toy", (1, 2.5, 0), math.pi)

    rollout = TaskRollout(Edited(scene(), edit))
    rollout.reset(0)
    rollout.simulation.world.step(300)
    robot, surroundings = rollout.states()
    assert robot[:8] == pytest.approx([0, 0, 0, 0.9, 0.3, 0, 0.5, 0], abs=0.005)
    assert rollout.stage.movable_bodies == ("toy", "knob")
    assert surroundings[:4] == pytest.approx([1, 0.5, 0, 1], abs=0.002)
    assert surroundings[7:16] == pytest.approx([2, 0, 0, 0, 1, 0, -1, 0, 0], abs=0.005)


def test_contacts_and_speeds_are_read_from_the_physics(plain):
    plain.reset(0)
    stage = plain.stage
    assert stage.touches("toy", "world")
    assert stage.touches("world", "stretch4")
    assert not stage.touches("knob", "world")
    assert not stage.touches("toy", "stretch4")
    stage.place("toy", (3, 3, 2))
    plain.simulation.world.step(150)
    assert stage.speed("toy") == pytest.approx(9.81 * 0.5, rel=0.02)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda stage: stage.position("tyo"), "No body 'tyo'. Did you mean 'toy'"),
        (lambda stage: stage.resize("rock", 2), "primitive shapes"),
        (lambda stage: stage.resize("toy", 0), "factor must be above zero"),
        (lambda stage: stage.set_mass("toy", -1), "kilograms must be above zero"),
        (lambda stage: stage.set_color("toy", (255, 0, 0)), "from 0 to 1"),
        (lambda stage: stage.place("post", (0, 0, 0)), "not free to move"),
        (lambda stage: stage.place_robot(0, 0, lift=2), "lift must be from 0 to 1.2"),
        (lambda stage: stage.place_robot(0, 0, lyft=1), "Did you mean 'lift'"),
    ],
)
def test_bad_edits_are_refused(plain, call, message):
    with pytest.raises(RobotSimError, match=message):
        call(plain.stage)


def test_the_pilot_reaches_a_pose_behind_the_robot(plain):
    pilot, point = new_pilot(plain), (-1.0, 0.6, 0.5)
    fly(plain, pilot.reach(point, heading=-2.9, pitch=0.4, facing=3.0, grip_mm=70))
    assert plain.stage.position("grasp_center_link") == pytest.approx(point, abs=0.01)
    pointing = plain.stage.rotation("grasp_center_link")[:, 0]
    assert math.atan2(pointing[1], pointing[0]) == pytest.approx(-2.9, abs=0.03)
    assert pointing[2] == pytest.approx(-math.sin(0.4), abs=0.03)
    assert plain.simulation.robot.measured()[8] == pytest.approx(70, abs=2)


def test_a_blocked_motion_gives_up(plain):
    fly(plain, new_pilot(plain).drive(0, -3))
    assert plain.stage.position("stretch4")[1] == pytest.approx(-0.9, abs=0.05)


def test_a_description_is_in_the_frame_of_the_base(rollout_of):
    rollout = rollout_of("pick_cube")
    rollout.reset(0)
    stage = rollout.stage
    base, axes = stage.position("stretch4"), stage.rotation("stretch4")
    expected = [base[:2], axes[:2, 0], axes.T @ (stage.position("grasp_center_link") - base)]
    for body in ("can", "cube"):
        expected += [axes.T @ (stage.position(body) - base), *(axes.T @ stage.rotation(body)).T[:2]]
    assert stage.describe("can", "cube") == pytest.approx(np.concatenate(expected))


def route_between(start, goal, centers, radii):
    route = [np.array(start, float)]
    while math.dist(route[-1], goal) > 0.01 and len(route) < 1000:
        bearing, _ = way_to(route[-1], np.array(goal, float), centers, radii)
        route.append(route[-1] + 0.01 * np.array([math.cos(bearing), math.sin(bearing)]))
    return np.array(route)


def test_a_route_round_a_circle_is_nearly_the_shortest():
    circle, tangents_and_arc = (np.zeros((1, 2)), np.ones(1)), 2 * math.sqrt(3) + math.pi / 3
    route = route_between((-2, 0), (2, 0), *circle)
    assert np.linalg.norm(route, axis=1).min() >= 0.97
    assert 0.01 * len(route) == pytest.approx(tangents_and_arc, rel=0.01)
    assert way_to(route[0], route[-1], *circle)[1] == pytest.approx(tangents_and_arc, rel=0.01)


def test_a_route_does_not_squeeze_between_circles_that_overlap():
    route = route_between((-2, 0), (2, 0), np.array([[0, 0.9], [0, -0.9]]), np.ones(2))
    assert np.abs(route[:, 1]).max() > 1.85
    assert math.dist(route[-1], (2, 0)) <= 0.01
