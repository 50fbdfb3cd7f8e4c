"""Commands and changes that come while something is already going on."""

import mujoco
import numpy as np
import pytest

from robot_sim import RobotSpec, Simulation
from tests.clients.scenes import BALL
from tests.support import write_scene

DOOR = """<mujoco><asset><mesh name="m" file="m.obj"/></asset><worldbody>
<body name="door" pos="3 0 1"><joint name="hinge"/><geom type="mesh" mesh="m"/></body>
</worldbody><sensor><jointpos name="angle" joint="hinge"/></sensor></mujoco>"""
MESH = "v 0 0 0\nv {0} 0 0\nv 0 {0} 0\nv 0 0 {0}\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture
def door(tmp_path):
    (tmp_path / "m.obj").write_text(MESH.format(0.1))
    (path := tmp_path / "door.xml").write_text(DOOR)
    return path


@pytest.mark.parametrize("rise", [0.1, -0.1])
def test_a_slow_trajectory_brakes_a_joint_that_is_moving_fast(tmp_path, rise):
    with Simulation(write_scene(tmp_path), robots={"helper": "stretch4"}) as sim:
        sim.move_to("lift", 1.1)
        sim.step(1)
        start = sim.pull_status().lift
        assert start.vel > 0.2
        sim.follow_trajectory([8], {"lift": [start.pos + rise]})
        heights = [sim.step(0.1) or sim.pull_status().lift.pos for _ in range(81)]
        assert heights[-1] == pytest.approx(start.pos + rise, abs=0.002)
        assert max(heights) < start.pos + 0.102


def test_the_scene_stays_as_it_was_loaded(door):
    with Simulation(door) as sim:
        door.write_text(DOOR.replace("3 0 1", "7 0 2"))
        sim.add_body("ball", BALL, (0, 0, 1))
        door.unlink()
        sim.reset()
        assert sim.get_body_pose("door")[0].tolist() == [3, 0, 1]
        door.with_name("m.obj").write_text(MESH.format(0.25))
        mujoco.mj_clearCache(mujoco.mj_getCache())  # which goes by whole seconds
        with pytest.raises(ValueError, match="mesh 'm' has changed"):
            sim.add_body("ball", BALL, (0, 0, 1))


def test_a_subscription_delivers_all_that_was_measured_before_its_body_went(door):
    with Simulation(door) as sim:
        angles = sim.subscribe("angle")
        sim.step(0.2)
        sim.remove_body("door")
        sim.step(0.1)
        assert [next(angles).time for _ in range(20)] == pytest.approx(np.arange(1, 21) / 100)
        with pytest.raises(RuntimeError, match="has been removed"):
            next(angles)


def test_the_only_sensor_sets_the_rate_of_all(door):
    with Simulation(door, sensor_hz={"angle": 10}) as sim:
        assert next(sim.subscribe("sensor_data")).time == pytest.approx(0.1)


def test_home_brakes_a_wheel_and_place_keeps_a_free_base_above_the_ground(tmp_path):
    rover = mujoco.MjSpec.from_string(
        """<mujoco><worldbody><body pos="0 0 .2"><freejoint/><geom type="box" size=".2 .2 .2"/>
        <body pos="0 0 .4"><joint name="w" damping=".1" armature=".1"/><geom size=".05"/></body>
        </body></worldbody><actuator><velocity name="w" joint="w" kv="2"/></actuator></mujoco>"""
    )
    with Simulation(write_scene(tmp_path), robots={"rover": RobotSpec(rover)}) as sim:
        sim.place((1, 1, 0))
        assert sim.get_body_pose("rover")[0] == pytest.approx((1, 1, 0.2))
        sim.set_velocity("w", 10)
        sim.step(8)
        sim.home()
        wheel = sim.pull_status()["w"]
        assert wheel.pos > 60
        assert abs(wheel.vel) < 0.01
