"""Both Stretches against the maker's URDFs, as the independent reader yourdfpy sees them."""

import pickle
from pathlib import Path

import mujoco
import numpy as np
import pytest
import yourdfpy

from robot_sim import StretchMujocoSimulator, export_mjcf
from tests.support import FLOOR, InProcess, write_scene

ARM = {"lift": 0.9, "arm": 0.32, "wrist_yaw": 0.7, "wrist_pitch": -0.6, "wrist_roll": 1.0}
HEAD = {"head_pan": -0.9, "head_tilt": -0.5}


def urdf_positions(robot, tool, status, data):
    """Return what a status says, under the URDF's names of the joints."""
    form, segments = ("{}_joint", range(1, 5)) if robot == "stretch4" else ("joint_{}", range(4))
    named = {name: status[name].pos for name in (*ARM, *HEAD) if name != "arm"}
    named |= {f"arm_l{segment}": status.arm.pos / 4 for segment in segments}
    for side in ("left", "right"):
        finger = status[f"gripper_{side}_finger"].pos + 0.075 * (tool == "sg4")
        if robot == "stretch3":
            finger += data.joint(f"gripper_{side}_finger_bend").qpos[0]
        named[f"finger_{side}" if tool == "pg4" else f"gripper_finger_{side}"] = finger
    return {form.format(name): value for name, value in named.items()}


@pytest.mark.parametrize(
    ("robot", "tool"), [("stretch4", "sg4"), ("stretch4", "pg4"), ("stretch3", "sg3")]
)
def test_every_link_is_where_the_urdf_puts_it_after_each_joint_has_moved(robot, tool, tmp_path):
    sim = InProcess(write_scene(tmp_path), robot=robot, tool_name=tool)
    path = StretchMujocoSimulator(robot=robot).get_urdf_path(tool)
    urdf = yourdfpy.URDF.load(path, load_meshes=False)
    links = [link for link in urdf.link_map if "wheel" not in link]
    for name, goal in (ARM | (HEAD if robot == "stretch3" else {}) | {"gripper": 0.5}).items():
        sim.move_to(name, goal)
        status = sim.settle()
        assert status[name].pos == pytest.approx(goal, abs=0.01)
        positions = urdf_positions(robot, tool, status, sim.data)
        urdf.update_cfg({k: v for k, v in positions.items() if k in urdf.actuated_joint_names})
        base = np.linalg.inv(sim.get_link_pose("base_link"))
        for link in links:
            expected = urdf.get_transform(link, "base_link")
            assert base @ sim.get_link_pose(link) == pytest.approx(expected, abs=0.002), link


@pytest.mark.parametrize("robot", ["stretch4", "stretch3"])
def test_wheels_turn_about_the_urdfs_axes_as_rolling_demands(robot, tmp_path):
    sim = InProcess(write_scene(tmp_path), robot=robot)
    urdf = yourdfpy.URDF.load(
        StretchMujocoSimulator(robot=robot).get_urdf_path(), load_meshes=False
    )
    sim.set_base_velocity(0.2, 0, 0.3)
    base = sim.run(2).base
    wheels = [joint for joint in urdf.actuated_joints if "wheel" in joint.name]
    assert len(wheels) == (3 if robot == "stretch4" else 2)
    for joint in wheels:
        pose = urdf.get_transform(joint.child, "base_link")
        hub = np.add((base.x_vel, base.y_vel, 0), np.cross((0, 0, base.theta_vel), pose[:3, 3]))
        rolling = np.cross(pose[:3, :3] @ joint.axis, (0, 0, 1))
        radius = 0.1 if robot == "stretch4" else 0.0508
        expected = hub @ rolling / radius
        assert sim.data.joint(joint.name).qvel[0] == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("old_goal", [0.8, 3.0])
def test_a_state_with_the_mirrored_roll_keeps_its_pose_and_motion(old_goal):
    """The first release saved them while rolling and driving, with the gripper's poses to come."""
    stored = Path(__file__).parents[1] / "stretch/rolling_states_format_1.pickle"
    state, poses = pickle.loads(stored.read_bytes())[old_goal]
    sim = InProcess()
    sim.set_state(state)
    for pose in poses:
        assert sim.get_link_pose("grasp_center_link") == pytest.approx(np.array(pose), abs=0.01)
        status = sim.run(0.2)
    assert status.wrist_roll.pos == pytest.approx(-old_goal, abs=0.01)
    sim.set_base_velocity(0, 0, 0)
    sim.move_by("wrist_roll", 0.1)
    assert sim.settle().wrist_roll.pos == pytest.approx(0.1 - old_goal, abs=0.01)
    sim.move_to("wrist_roll", -1)
    sim.settle()
    sim.move_to("wrist_roll", -2)
    assert sim.settle().wrist_roll.pos == pytest.approx(-1.135, abs=0.01)
    assert sim.model.joint("wrist_roll_joint").range == pytest.approx((-1.135, 4.276))


def test_an_export_rolls_as_the_urdf_does_and_so_does_one_with_the_mirrored_axis(tmp_path):
    exported = export_mjcf(tmp_path)
    assert mujoco.MjModel.from_xml_path(str(exported)).joint("wrist_roll_joint").axis[0] == 1
    spec = mujoco.MjSpec.from_file(
        str(write_scene(tmp_path, FLOOR, '<include file="stretch4.xml"/>'))
    )
    spec.joint("wrist_roll_joint").axis *= -1
    sim = InProcess(spec)
    sim.move_to("wrist_roll", 0.5)
    sim.settle()
    assert sim.get_link_pose("grasp_center_link")[2, 1] == pytest.approx(np.sin(0.5), abs=0.01)
