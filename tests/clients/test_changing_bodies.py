"""What is tied to the model goes on when bodies are added and removed."""

import av
import numpy as np
import pyarrow.parquet as pq
import pytest

import robot_sim.runtime as rt
from robot_sim import RobotSimError, RobotSpec, Sensor, Simulation
from robot_sim.core.state import fields_of, with_fields
from tests.clients.scenes import ARM, BALL
from tests.support import write_scene

WEIGHTLESS = '<option gravity="0 0 0"/>'
# Removing the first renumbers all the rest.
BODIES = """
<camera name="front" pos="0 -3 0" xyaxes="1 0 0 0 0 1"/>
<body name="first" pos="0 0 5"><freejoint/><geom size=".1"/><site name="first"/>
  <camera name="aboard" pos="0 0 1"/></body>
<body name="post" pos="0 1 3"><site name="post"/></body>
<body name="puck" pos="1 1 3"><freejoint name="puck"/><geom size=".1" mass="2"/><site name="puck"/>
</body>
"""
RED = '<body><freejoint/><geom size=".4" mass="4" rgba="1 0 0 1"/></body>'
CRANE = """<mujoco><worldbody><body><geom size=".05"/>
  <body><joint name="swing"/><geom size=".05" pos=".2 0 0"/></body></body></worldbody>
  <actuator>{}</actuator><sensor><jointpos name="angle" joint="swing"/></sensor></mujoco>"""


@pytest.fixture
def sim(tmp_path):
    with Simulation(write_scene(tmp_path, BODIES, WEIGHTLESS)) as sim:
        yield sim


def plunger():
    return rt.PointToPointForce.stroke_compression_spring("plunger", "puck", "post", 8, 0, 4, 0.5)


def test_a_spring_keeps_its_sites_and_its_initial_length(sim):
    sim.add_load(plunger())
    sim.step(0.25)
    sim.remove_body("first")
    sim.step(0.1)
    without = sim.get_state()
    sim.reset()
    sim.set_state(without)
    sim.add_body("ball", BALL, (5, 5, 5))
    sim.step(0.15)
    assert sim.get_body_pose("puck")[0][0] == pytest.approx(1.5 - 0.5 * np.cos(2 * 0.5), abs=2e-3)


def test_a_released_state_still_gives_a_spring_its_initial_length(sim):
    sim.add_load(plunger())
    sim.step(0.25)
    state = sim.get_state()
    sim.remove_body("first")
    sim.set_state(with_fields(state, loads={"initial_length/2/1/plunger": 1.0}))
    assert sim.get_state() == state


def test_a_damaged_state_with_other_bodies_leaves_the_scene_as_it_was(tmp_path):
    with Simulation(write_scene(tmp_path, BODIES), robots={"arm": RobotSpec(ARM)}) as sim:
        earlier = sim.get_state()
        sim.add_body("ball", BALL, (5, 5, 5))
        sim.remove_body("first")
        sim.move_to("waist", 1)
        sim.step(0.1)
        now = sim.get_state()
        sim.step(0.1)
        later = sim.get_state()

        components = fields_of(earlier)["components"]
        for damage in ({"components": components | {"arm": 7}}, {"turning": [0.0]}):
            sim.set_state(now)
            with pytest.raises(RobotSimError, match=r"its .*(arm|turning)"):
                sim.set_state(with_fields(earlier, **damage))
            assert sim.get_state() == now
            sim.step(0.1)
            assert sim.get_state() == later


def test_loads_and_telemetry_rest_while_their_body_is_gone(sim, tmp_path):
    sim.add_body("red", RED, (0, 0, 0))
    sim.add_load(load := rt.VectorForce(name="push", action_site="red", fx=8))
    load.request(signals := rt.SignalManager(tmp_path / "run.parquet", 50))
    signals.request("Bodies", "red", ["xvelp"])
    signals.request("Joints", "puck", ["qpos"])
    with sim.record(signals):
        sim.step(0.1)
        sim.remove_body("first")
        sim.step(0.1)
        with_red = sim.get_state()
        sim.reset()
        sim.step(0.2)
        assert not sim.pull_status()["puck"].vel.any()
        sim.set_state(with_red)
        sim.step(0.2)
    table = pq.read_table(tmp_path / "run.parquet").to_pydict()
    speeds = [0, 0.2, np.nan, np.nan, 0.4, 0.6]
    assert table["Bodies/red/xvelp:x"] == pytest.approx(speeds, nan_ok=True)
    assert table["Loads/push/force:x"] == [8, 8, 0, 0, 8, 8]
    assert table["Joints/puck/qpos:2"] == [3] * 6


def test_loads_and_telemetry_reach_a_named_robots_parts(tmp_path):
    def waist_torque(**force):
        sim.add_load(rt.VectorForce(name="push", action_site="arm/tool0", **force))
        signals = rt.SignalManager(tmp_path / "run.parquet")
        signals.request("Joints", "arm/waist", ["qfrc_actuator"])
        with sim.record(signals):
            sim.add_body("ball", BALL, (5, 5, 5))
            sim.step(2)
        sim.remove_load("push")
        sim.reset()
        return pq.read_table(tmp_path / "run.parquet")[1][-1].as_py()

    with Simulation(
        write_scene(tmp_path), robots={"arm": RobotSpec(ARM, position=(0, 0, 1))}
    ) as sim:
        assert waist_torque(fy=2) == pytest.approx(-2 * 0.55, rel=0.02)
        assert waist_torque(fy=-1, rel_to_site="arm/tool0") == pytest.approx(0.55, rel=0.02)


def test_a_video_shows_bodies_come_and_go_and_is_black_without_its_camera(sim, tmp_path):
    def frames(name):
        with av.open(tmp_path / name) as video:
            return np.array([each.to_ndarray(format="rgb24") for each in video.decode()])

    size = {"width": 64, "height": 48, "fps": 10}
    videos = [rt.VideoRecorder(tmp_path / f"{n}.mp4", n, True, **size) for n in ("front", "aboard")]
    with sim.record(*videos):
        for change in (
            lambda: sim.add_body("red", RED, (0, 0, 0)),
            lambda: sim.remove_body("first"),
            sim.reset,
        ):
            sim.step(0.1)
            change()
        sim.step(0.1)
    assert (frames("front.mp4")[:, 24, 32, 0] > 80).tolist() == [False, True, True, False]
    assert (frames("aboard.mp4")[:, 24, 32, 1] > 40).tolist() == [True, True, False, True]


def test_a_new_body_owes_nothing_to_an_earlier_one_of_its_name(sim):
    sim.remove_body("first")
    sim.add_body("first", BALL, (7, 8, 9))
    assert sim.get_body_pose("first")[0].tolist() == [7, 8, 9]
    states = []
    for actuator in ('<position name="m" joint="swing"/>', '<pid name="m" joint="swing"/>', ""):
        sim.add_body("crane", CRANE.format(actuator), (0, 0, 0))
        sim.step(0.01)
        states.append(sim.get_state())
        sim.remove_body("crane")
    for state in (*states, *states):
        sim.set_state(state)
        assert sim.get_state() == state


def test_a_removal_that_a_sensor_or_camera_cannot_bear_changes_nothing(tmp_path):
    class Range(Sensor):
        name = "range"

        def setup(self):
            self.body = self.parts.id("body", "puck")

        def measure(self, data, instant):
            return data.xpos[self.body, 0]

    robots = {"arm": RobotSpec(ARM, sensors=[Range()])}
    with Simulation(write_scene(tmp_path, BODIES, WEIGHTLESS), ["aboard"], robots=robots) as sim:
        sim.add_load(plunger())
        sim.move_to("elbow", 1)
        sim.step(0.1)
        start = sim.get_state()
        sim.step(0.1)
        expected = sim.get_state()
        sim.set_state(start)
        for body, needed in (("puck", "puck"), ("first", "aboard")):
            with pytest.raises(RobotSimError, match=f"cameras_to_use, a sensor.*{needed}"):
                sim.remove_body(body)
        sim.step(0.1)
        assert sim.get_state() == expected
        assert sim.pull_sensor_data().get_data("range") == sim.get_body_pose("puck")[0][0]


def test_an_orbit_goes_on_and_takes_in_a_new_body(tmp_path):
    block = """<mjorbit><orbit R_eci="7000 0 0" V_eci="0 7.546 0"/>
      <reaction_wheel name="wheel" body="puck" axis="0 0 1" inertia=".1"/></mjorbit>"""

    def run(changes):
        sim.reset()
        sim.set_control("wheel", 0.01)
        sim.step(0.5)
        if changes:
            with pytest.raises(RobotSimError, match=r"orbit needs.*reaction_wheel 'wheel'"):
                sim.remove_body("puck")
            sim.remove_body("first")
            sim.add_body("ball", BALL, (1000, 0, 0))
        sim.step(1)
        orbit = sim.pull_orbit()
        return [*orbit["R_eci"], orbit["rw_speed"]["wheel"], *np.hstack(sim.get_body_pose("puck"))]

    with Simulation(write_scene(tmp_path, BODIES, block)) as sim:
        sim.add_load(plunger())
        assert run(False) == run(True)
        tide = 2 * 398600.4418 / 7000**3 * 1000
        assert sim.get_body_pose("ball")[0][0] - 1000 == pytest.approx(tide / 2, rel=0.01)
        state = sim.get_state()
        sim.step(0.1)
        expected = sim.get_state()
        sim.reset()
        sim.set_state(state)
        sim.step(0.1)
        assert sim.get_state() == expected


def test_what_rides_on_a_turntable_keeps_its_correction_of_creep(tmp_path):
    table = """<body name="table"><joint name="spin" damping="2"/>
      <geom type="cylinder" size=".5 .02" mass="5"/></body>
      <body name="load" pos=".3 0 .05"><freejoint/><geom type="box" size=".03 .03 .03"/></body>"""
    motor = '<actuator><motor name="drive" joint="spin"/></actuator>'

    def run(changes):
        sim.reset()
        sim.set_control("drive", 4)
        sim.step(0.503)
        assert any(fields_of(sim.get_state())["turning"])
        if changes:
            sim.remove_body("first")
        sim.step(0.02)
        return sim.get_body_pose("load")[0]

    with Simulation(write_scene(tmp_path, BODIES + table, motor)) as sim:
        assert run(True) == pytest.approx(run(False), abs=1e-11, rel=0)
