import functools
import math
import threading
import warnings

import pytest

from robot_sim import RobotSpec, SensorNoise, Simulation, Simulator
from robot_sim.clients.motions import FRAME_SECONDS, motion_steps
from robot_sim.datasets import Recorder, replay
from robot_sim.errors import LimitWarning, RobotSimError, UnsupportedError
from robot_sim.planning.navigation.navigate import navigate
from tests.clients.scenes import ARM, BALL
from tests.planning.flats import Touches, flat
from tests.support import eventually

pytestmark = pytest.mark.filterwarnings("error::robot_sim.errors.LimitWarning")


def simulation(robot="stretch4", at=(0, 0, 0), noise=None, **scene):
    spec = RobotSpec(robot, position=(*at[:2], 0), heading=at[2])
    return Simulation(flat(**scene), robots={"robot": spec}, noise=noise)


def loose(name, position, size):
    geom = f'<geom type="box" size="{size}" mass=".1"/>'
    return f'<body name="{name}" pos="{position}"><freejoint/>{geom}</body>'


def assert_at(sim, x, y, theta=None):
    *place, heading = sim.get_base_pose()
    assert math.dist(place, (x, y)) < 0.025
    assert theta is None or abs(math.remainder(heading - theta, math.tau)) < 0.04
    assert not sim.pull_status().actuators_in_motion


def frames(sim, *goal):
    for seconds in motion_steps(sim.connection, "", lambda hand, dt: navigate(hand, dt, *goal)):
        sim.step(FRAME_SECONDS)
        yield seconds


@pytest.fixture(scope="module")
def shared():
    with simulation() as sim:
        yield sim


@pytest.fixture
def sim(shared):
    shared.reset()
    return shared


@pytest.mark.slow
@pytest.mark.parametrize("robot", ["stretch4", "stretch3"])
def test_it_passes_a_sill_and_keeps_clear_of_a_table_top_and_a_flat_thing(robot):
    """The base alone would fit between the table's legs."""
    phone = loose("phone", "2.3 .45 .004", ".07 .04 .004")
    sim = simulation(robot, (0.7, 0.6, 0), extra=phone)
    touches = Touches(sim)
    assert sim.navigate_to(4.3, 0, -1.0) is True
    assert_at(sim, 4.3, 0, -1.0)
    assert touches.names == set()


def test_the_judge_of_these_tests_notices_a_touch():
    sim = simulation(at=(0.8, -1, 0))
    touches = Touches(sim)
    sim.set_base_velocity(0.2, 0)
    sim.step(1.5)
    assert touches.names == {"inner"}


def test_stretch_3_takes_a_doorway_in_which_it_could_not_turn():
    sim = simulation("stretch3", (0.7, 0.8, 0.5), doorway=0.6)
    touches = Touches(sim)
    assert sim.navigate_to(2.2, 1.2)
    assert touches.names == set()


def test_the_arm_stays_out_if_there_is_room_and_a_drive_is_repeatable(sim):
    ends = []
    for _ in range(2):
        sim.reset()
        assert sim.navigate_to(-0.2, 0.15, 0.4)
        ends.append(sim.get_state())
    assert ends[0] == ends[1]
    assert sim.pull_status().arm.pos == pytest.approx(0.1, abs=0.003)


@pytest.mark.slow
def test_a_long_thing_in_the_hand_is_pulled_in_and_kept():
    stand = '<geom type="box" size=".15 .15 .35" pos=".3 1 .35"/>'
    stick = loose("stick", ".3 1 .8", ".02 .02 .1")
    sim = simulation(at=(0.3, 0.2, math.pi / 2), doorway=0.8, extra=stand + stick)
    assert sim.pick("stick")
    touches = Touches(sim)
    assert sim.navigate_to(2.0, 1.1)
    assert touches.names == {"stick"}
    assert sim.pull_status().arm.pos < 0.02
    assert math.dist(sim.get_body_pose("stick")[0], sim.get_ee_pose()[:3, 3]) < 0.1


@pytest.mark.parametrize(
    ("goal", "reason"),
    [
        ((3.2, 0), "would touch 'table'"),
        ((1.5, -1, 0), "would touch 'inner'"),
        ((-3, 0), r"no way to \(-3.00, 0.00\)"),
        ((1e9, 1e9), "too far"),
    ],
)
def test_without_a_way_it_says_why_and_moves_nothing(sim, goal, reason):
    before = sim.get_state()
    with pytest.warns(LimitWarning, match=f"navigate_to failed: .*{reason}"):
        assert sim.navigate_to(*goal) is False
    assert sim.get_state() == before


@pytest.mark.parametrize(
    "arguments", [{"x": math.nan}, {"y": "1"}, {"theta": math.inf}, {"map": "gps"}, {"timeout": -1}]
)
def test_wrong_arguments_raise(sim, arguments):
    with pytest.raises(RobotSimError, match=next(iter(arguments))):
        sim.navigate_to(**{"x": 0, "y": 0} | arguments)


@pytest.mark.slow
def test_one_robot_drives_around_another():
    places = {"one": (-0.8, -1, 0), "other": (-0.7, 0, 0)}
    robots = {name: RobotSpec("stretch4", position=at) for name, at in places.items()}
    sim = Simulation(flat(), robots=robots)
    with pytest.raises(UnsupportedError, match=r"sim\.robots\['one'\]"):
        sim.navigate_to(0, 0)
    touches = Touches(sim, "one")
    assert sim.robots["one"].navigate_to(-0.5, 0.8)
    assert touches.names == set()


@pytest.mark.parametrize("is_added", [False, True])
def test_it_goes_around_what_is_put_in_its_way(is_added):
    crate = '<body name="crate" mocap="true" pos="0 0 9"><geom type="box" size=".1 .1 .3"/></body>'
    sim = simulation(at=(0, -1.3, math.pi / 2), extra=crate)
    touches = Touches(sim)
    for count, _ in enumerate(frames(sim, 0, 0.7)):
        if count == 20 and is_added:
            sim.add_body("ball", BALL, (0, 0, 0.05))
        elif count == 20:
            sim.set_body_pose("crate", (0, 0, 0.3))
    assert_at(sim, 0, 0.7)
    assert touches.names == set()


@pytest.mark.slow
@pytest.mark.parametrize("robot", ["stretch4", "stretch3"])
def test_the_lidar_map_holds_only_what_the_lidars_see(robot):
    """The goal is behind the wall, and there is a chest beside it."""
    chest = '<geom name="chest" type="box" size=".08 .08 .4" pos="1.75 1.7 .4"/>'
    unseen = '<geom name="unseen" type="box" size=".1 .1 .4" pos="-1 -1.5 .4" group="3"/>'
    noise = SensorNoise(lidar=0.005)
    sim = simulation(robot, (0.8, 0.9, 0), noise, doorway=1.0, extra=chest + unseen)
    touches = Touches(sim)
    # It knows nothing of what its lidars cannot see, so it would set out for there.
    steps = motion_steps(
        sim.connection, "", lambda hand, dt: navigate(hand, dt, -1, -1.5, None, "lidar")
    )
    assert next(steps) == 0
    steps.close()
    goal = 2.3, 1.45
    assert sim.navigate_to(*goal, map="lidar")
    assert_at(sim, *goal)
    assert touches.names == set()


def test_a_timeout_leaves_the_base_standing(sim):
    with pytest.warns(LimitWarning, match="timed out after 1 s"):
        assert not sim.navigate_to(-0.9, 0, timeout=1)
    stopped = sim.get_base_pose()
    sim.step(1)
    assert -0.3 < stopped[0] < -0.05
    assert sim.get_base_pose() == pytest.approx(stopped, abs=0.005)


@pytest.mark.parametrize("how", ["Ctrl-C", "the client stalls", "another command"])
def test_an_interrupted_drive_leaves_the_base_standing(sim, how, monkeypatch):
    real, count = sim.connection.call, iter(range(1000))

    def call(method, *args, **keywords):
        if method == "advance" and next(count) == 30:
            if how == "Ctrl-C":
                raise KeyboardInterrupt
            if how == "another command":
                sim.move_to("lift", 0.65)
            else:
                sim.step(1.5)
                assert abs(sim.pull_status().base.x_vel) < 0.002
        return real(method, *args, **keywords)

    monkeypatch.setattr(sim.connection, "call", call)
    if how == "the client stalls":
        assert sim.navigate_to(-0.5, 0), "it goes on afterwards"
        return
    expected = pytest.warns(LimitWarning, match="another command")
    with pytest.raises(KeyboardInterrupt) if how == "Ctrl-C" else expected:
        sim.navigate_to(-0.9, 0)
    sim.step(1.5)
    assert -0.4 < sim.get_base_pose()[0] < -0.05
    assert not sim.pull_status().actuators_in_motion
    assert sim.pull_status().lift.pos == pytest.approx(0.6 if how == "Ctrl-C" else 0.65, abs=0.003)


@pytest.mark.slow
def test_in_real_time_it_is_recorded_and_another_thread_can_stop_it(tmp_path):
    with Simulator(flat(), robots={"robot": "stretch4"}) as sim:
        sim.start(headless=True, real_time_factor=2)
        with Recorder(sim, tmp_path, "Drive", cameras=[]) as recorder:
            recorder.start()
            assert sim.navigate_to(-0.3, 0.2, 0.3)
            assert_at(sim, -0.3, 0.2, 0.3)
            results = []
            drive = functools.partial(sim.navigate_to, -0.3, -1.2)
            thread = threading.Thread(target=lambda: results.append(drive()))
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", LimitWarning)
                thread.start()
                eventually(lambda: sim.get_base_pose()[1] < 0.15, 60)
                sim.set_base_velocity(0, 0)
                thread.join()
            assert results == [False]
            assert sim.wait_command()
            assert sim.get_base_pose()[1] > -1.0
            recorder.keep()
    assert [verdict.outcome for verdict in replay.verify(tmp_path)] == ["same"]


def test_an_arm_cannot_drive():
    with Simulation(flat(), robots={"arm": ARM}) as sim, pytest.raises(UnsupportedError):
        sim.navigate_to(0, 0)
