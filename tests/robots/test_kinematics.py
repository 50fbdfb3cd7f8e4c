import numpy as np
import pytest
from numpy.testing import assert_allclose

from robot_sim.robots.stretch.kinematics import (
    ARM,
    BASE,
    Configuration,
    Kinematics,
    configuration_of,
)
from robot_sim.robots.stretch.stretch4 import STRETCH4
from tests.support import InProcess, room_with_stretch, write_scene

HOME = Configuration(0, 0, 0, 0.6, 0.1, 0, 0, 0)
LOW = [joint.low for joint in STRETCH4.arm]
HIGH = [joint.high for joint in STRETCH4.arm]


@pytest.fixture(scope="module")
def kinematics():
    return Kinematics(room_with_stretch())


@pytest.mark.parametrize("tool", ["sg4", "pg4"])
def test_the_simulated_robot_arrives_where_the_solution_says(tool, tmp_path):
    sim = InProcess(
        write_scene(tmp_path),
        tool_name=tool,
        start_translation=(1, -2, 0),
        start_rotation_quat=(1, 0, 0, 1),
    )
    target = np.array([1.2, -1.35, 0.9])
    solution = Kinematics(sim.model).solve(target, configuration_of(sim.status()))
    assert solution.reached
    for name in ARM:
        sim.move_to(name, getattr(solution.configuration, name))
    sim.settle()
    assert_allclose(sim.get_link_pose(STRETCH4.grasp_link)[:3, 3], target, atol=0.005)


@pytest.mark.parametrize("free", [ARM, BASE + ARM], ids=["arm", "base and arm"])
def test_reachable_poses_are_reached_within_the_joint_ranges(kinematics, free):
    rng = np.random.default_rng(1)
    for _ in range(40):
        base = rng.uniform(-3, 3, 3) * (free != ARM)
        target = kinematics.pose(Configuration(*base, *rng.uniform(LOW, HIGH)))
        solution = kinematics.solve(target, HOME, free)
        assert solution.reached
        assert_allclose(kinematics.pose(solution.configuration), target, atol=2e-4)
        joints = np.array(solution.configuration[3:])
        assert ((joints >= LOW) & (joints <= HIGH)).all()
        assert free != ARM or solution.configuration[:3] == (0, 0, 0)


def test_the_base_moves_only_as_far_as_the_arm_falls_short(kinematics):
    target = kinematics.pose(HOME)
    target[0, 3] += 0.3
    near = kinematics.solve(target, HOME, BASE + ARM).configuration
    assert_allclose(near, HOME._replace(arm=0.4), atol=0.005)
    target[0, 3] += 2
    far = kinematics.solve(target, HOME, BASE + ARM).configuration
    assert_allclose(far, HOME._replace(base_x=1.88, arm=0.52), atol=0.005)


def test_a_target_out_of_reach_gives_the_closest_posture_and_the_miss(kinematics):
    target = kinematics.pose(HOME)[:3, 3] + (0, 0, 1)
    solution = kinematics.solve(target, HOME, ["lift", "arm"])
    assert not solution.reached
    assert solution.position_error == pytest.approx(0.4, abs=1e-4)
    assert_allclose(solution.configuration, HOME._replace(lift=1.2), atol=1e-3)


def test_earlier_calls_do_not_change_a_result(kinematics):
    target = kinematics.pose(Configuration(0, 0, 0, 0.3, 0.4, 4.0, 3.5, 4.0))
    first = kinematics.solve(target, HOME)
    kinematics.solve((9, 9, 9), HOME)
    assert kinematics.solve(target, HOME) == first


@pytest.mark.parametrize(
    ("target", "free", "error", "words"),
    [
        ((1, 2), ARM, ValueError, r"\(3,\) position"),
        ((1, 2, np.nan), ARM, ValueError, "finite"),
        ("there", ARM, ValueError, "position"),
        (2 * np.eye(4), ARM, ValueError, "rotation matrix"),
        ((1, 2, 3), ["lyft"], KeyError, "Did you mean 'lift'"),
    ],
)
def test_bad_arguments_are_named(kinematics, target, free, error, words):
    with pytest.raises(error, match=words):
        kinematics.solve(target, HOME, free)
