"""A robot's and a scene's parts of the same name are never taken for each other."""

import mujoco
import numpy as np
import pytest

from robot_sim import RobotSimError, RobotSpec, Sensor, Simulation

BOOM = """<mujoco><worldbody><body name="link"><joint name="elbow" damping="1"/>
<geom size=".1"/><camera name="wrist"/></body></worldbody>
<actuator><position name="servo" joint="elbow" kp="200"/></actuator></mujoco>"""


def scene(joint="hinge", body="", rest=""):
    return mujoco.MjSpec.from_string(
        f'<mujoco><worldbody><body name="door" pos="3 0 1"><joint name="{joint}"/>'
        f'<geom size=".1"/></body>{body}</worldbody>{rest}</mujoco>'
    )


def boom(y=0, **options):
    return RobotSpec(mujoco.MjSpec.from_string(BOOM), position=(0, y, 1), **options)


def sensor(called, measure=lambda self, data, instant: 42.0):
    return type("Own", (Sensor,), {"name": called, "rate_hz": 20, "measure": measure})()


@pytest.mark.parametrize("name", ["elbow", "servo", "gripper"])
def test_a_name_means_the_robots_part_in_commands_and_status_alike(name):
    with Simulation(scene(name), robots={"a": boom(gripper="servo")}) as sim:
        sim.set_joint_position(f"scene/{name}", 1.0)
        sim.move_to(name, 0.5)
        assert sim.wait_command()
        status = sim.pull_status()
        assert (status[name].pos, status[f"scene/{name}"].pos) == pytest.approx((0.5, 1), abs=0.01)


def test_both_sensors_of_one_name_can_be_read():
    ours = '<sensor><jointpos name="altitude" joint="hinge"/></sensor>'
    with Simulation(scene(rest=ours), robots={"a": boom(sensors=[sensor("altitude")])}) as sim:
        sim.set_joint_position("hinge", 0.25)
        assert sim.pull_sensor_data().values == {"altitude": 42, "scene/altitude": 0.25}
        assert next(sim.subscribe("altitude")).values == {"altitude": 42}
        assert next(sim.subscribe("scene/altitude")).values == {"altitude": 0.25}


def test_both_cameras_of_one_name_can_be_sized():
    cameras = '<camera name="wrist"/><camera name="scene"/>'
    sizes = {"wrist": (32, 24), "scene/wrist": (16, 12), "scene": (8, 6)}
    with Simulation(scene(body=cameras), robots={"a": boom()}, camera_size=sizes) as sim:
        assert [sim.get_camera_intrinsics(name).width for name in sizes] == [32, 16, 8]
        assert sim.robots["a"].get_camera_intrinsics("wrist").width == 32
        assert next(sim.subscribe("scene")).get_camera_data("scene").shape == (6, 8, 3)


def test_no_feature_replaces_another():
    sim = Simulation(scene(), robots={"a": boom(sensors=[sensor("state")])})
    with sim, pytest.raises(ValueError, match=r"would replace observation\.state"):
        sim.observe()
    cameras = '<camera name="a b"/><camera name="a_b"/>'
    sim = Simulation(scene(body=cameras), ["a b", "a_b"], camera_size=(8, 6))
    with sim, pytest.raises(ValueError, match="would both be"):
        sim.observe()


def test_two_robots_have_their_own_noise():
    noisy = sensor("hiss", lambda self, data, instant: instant.noise(self.name, (4,)))
    with Simulation(
        scene(), robots={n: boom(y, sensors=[noisy]) for y, n in enumerate("ab")}
    ) as sim:
        values = sim.pull_sensor_data().values
        assert not np.isin(values["a/hiss"], values["b/hiss"]).any()
        with pytest.raises(RobotSimError, match="Say a/hiss or b/hiss"):
            sim.subscribe("hiss")


def test_an_unnamed_joint_keeps_its_number_when_another_is_removed():
    loose = "".join(
        f'<body name="b{x}" pos="{x} 0 1"><freejoint/><geom size=".1"/></body>' for x in (5, 6)
    )
    with Simulation(scene(body=loose)) as sim:
        sim.remove_body("b5")
        joints = sim.pull_status().joints
        assert list(joints) == ["hinge", "joint 2"]
        assert joints["joint 2"].pos[0] == 6


def test_unnamed_sensors_are_not_renumbered():
    other = '<body name="lid" pos="1 0 1"><joint name="lid"/><geom size=".1"/></body>'
    sensors = '<sensor><jointpos joint="hinge"/><jointpos joint="lid"/></sensor>'
    with Simulation(scene(body=other, rest=sensors)) as sim:
        with pytest.raises(ValueError, match="Give them names"):
            sim.remove_body("door")
        assert list(sim.pull_sensor_data().values) == ["sensor 0", "sensor 1"]
