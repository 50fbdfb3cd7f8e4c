"""What is published of Stretch 4 and Stretch 3, under the names of Hello Robot's drivers."""

import functools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import ClassVar

import mujoco
import numpy as np

from robot_sim.bridges.ros2 import messages
from robot_sim.bridges.ros2.cameras import Camera, CameraNames
from robot_sim.bridges.ros2.links import IDENTITY, WORLD, Link, LinkTree, Pose, matrix, product
from robot_sim.bridges.ros2.messages import Message
from robot_sim.bridges.ros2.outputs import FROM_STATE, RobotOutputs, Settings, Transform
from robot_sim.bridges.ros2.topics import Readings, Stream, Topic
from robot_sim.core.parts import Parts
from robot_sim.robots.robot import CONTROL_HZ
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.rigs import RIGS
from robot_sim.robots.stretch.sensors import SCAN_RANGE
from robot_sim.simulation.model_state import MODEL_STATE, ModelState

_FOOTPRINT, _LASER = "base_footprint", "laser"


class StretchOutputs(RobotOutputs):
    odom: str
    """The name of the odometry's topic, and of its frame."""
    base: str
    """The link that the odometry follows."""
    cameras: ClassVar[Mapping[str, CameraNames]]
    """By their names in the model."""

    def __init__(self, model: mujoco.MjModel, robot: Description, settings: Settings) -> None:
        name, fingers = robot.instance, robot.tool.fingers
        self._parts = parts = Parts(model, name)
        self.description, self._rig = robot, RIGS[robot.name]
        # A real Stretch has its fingers at 0 where they touch, and cannot tell how they bend.
        zeros = {each.model_joints[0]: each.offset for each in fingers}
        springs = [f"{each.name}_bend" for each in fingers]
        tree = LinkTree(model, parts.id("body", self.base), name, zeros, springs)
        super().__init__(tree, name, settings)
        self._free = model.joint(model.body_jntadr[parts.id("body", robot.name)])
        if _FOOTPRINT not in tree.links:
            tree.add(Link(_FOOTPRINT, self.base, IDENTITY))
        # The frame of the scan is put at the height at which its rays are cast.
        laser = tree.links[_LASER]
        above = np.subtract(self._rig.scan_origin, tree.fixed_pose(laser.parent, self.base)[0])
        tree.links[_LASER] = replace(laser, origin=(tuple(above.tolist()), laser.origin[1]))
        self._scan_turns = round(math.atan2(*matrix(laser.origin[1])[1::-1, 0]) / math.tau, 6)

    def sensor_streams(self) -> list[Stream]:
        scan = Topic("scan_filtered", messages.LaserScan, self._scan, (f"{self.robot}/lidar",))
        imu = Topic("imu_mobile_base", messages.Imu, self._imu, (f"{self.robot}/imu",))
        own = [Stream(self._rig.rate_hz, [scan]), Stream(self.state_stream().rate_hz, [imu])]
        return super().sensor_streams() + own

    def _state_topics(self) -> Iterator[Topic]:
        yield from super()._state_topics()
        yield Topic(self.odom, messages.Odometry, self._odometry, FROM_STATE)
        yield Topic("ground_truth", messages.Odometry, self._ground_truth, FROM_STATE)

    def _names_of(self, camera: Camera, name: str) -> CameraNames:
        if name not in self.cameras:
            return super()._names_of(camera, name)
        names = self.cameras[name]
        known = next(each for each in self._rig.cameras.values() if each.mjcf_name == name)
        if camera.is_depth == (known.kind == "depth"):
            return names
        return CameraNames(names.beside("depth_aligned/image_raw"))  # a dataset may have it

    def _odometry_pose(self, state: ModelState) -> Pose:
        """A recording has no odometry, so there it is the true pose on the floor."""
        if (known := state.odometry.get(self.robot)) is None:
            x, y, _, *quat = state.qpos[self._free.qposadr[0] :][:7].tolist()
            known = x, y, math.atan2(*matrix(tuple(quat))[1::-1, 0])
        x, y, heading = known
        return (x, y, 0.0), (math.cos(heading / 2), 0.0, 0.0, math.sin(heading / 2))

    def _base_transforms(self, state: ModelState) -> list[Transform]:
        return [(self.frame(self.odom), self.frame(self.base), *self._odometry_pose(state))]

    def _odometry(self, now: Readings) -> Message:
        state = now.feeds[MODEL_STATE]
        ahead, left, _, _, _, turn = self._twist(state)
        head, twist = messages.header(now.time, self.frame(self.odom)), (ahead, left, 0, 0, 0, turn)
        return messages.odometry(head, self.frame(self.base), *self._odometry_pose(state), twist)

    def _ground_truth(self, now: Readings) -> Message:
        state, head = now.feeds[MODEL_STATE], messages.header(now.time, WORLD)
        pose = state.qpos[self._free.qposadr[0] :][:7].tolist()
        return messages.odometry(
            head, self.frame(self.base), pose[:3], pose[3:], self._twist(state)
        )

    def _twist(self, state: ModelState) -> list[float]:
        """Return the base's linear and angular velocity in its own frame."""
        rotation = matrix(state.qpos[self._free.qposadr[0] :][3:7].tolist())
        velocity = state.qvel[self._free.dofadr[0] :][:6]
        return [*(velocity[:3] @ rotation).tolist(), *velocity[3:].tolist()]

    def _scan(self, now: Readings) -> Message:
        ranges = now.feeds[f"{self.robot}/lidar"].lidar
        ranges = np.roll(ranges, -round(self._scan_turns * len(ranges)))
        head = messages.header(now.time, self.frame(_LASER))
        return messages.scan(head, ranges, SCAN_RANGE, 1 / self._rig.rate_hz)

    def _imu(self, now: Readings) -> Message:
        sensed = now.feeds[f"{self.robot}/imu"]
        link = self.tree.link_of[int(self.model.site_bodyid[self._parts.id("site", "base_imu")])]
        quat = product(sensed.base_quat.tolist(), self.tree.fixed_pose(link, self.base)[1])
        head = messages.header(now.time, self.frame(link))
        return messages.imu(head, quat, sensed.base_gyro.tolist(), sensed.base_imu.tolist())

    def _with_sum(
        self, state: ModelState, name: str, joints: tuple[str, ...], share: float
    ) -> tuple[list[str], np.ndarray]:
        """Return the joints' values with one more: `share` of the sum of these, at their effort."""
        names, values = super()._joint_values(state)
        total = values[:, [names.index(each) for each in joints]].sum(axis=1)
        total[:2] *= share
        total[2:] /= len(joints)
        return [*names, name], np.column_stack([values, total])


class Stretch4Outputs(StretchOutputs):
    state_hz, odom, base = CONTROL_HZ, "wheel_odom", _FOOTPRINT
    cameras: ClassVar = {
        "camera_left_link": CameraNames("cameras_head/left/image_raw", "", "bgr8", 1),
        "camera_right_link": CameraNames("cameras_head/right/image_raw", "", "bgr8", -1),
        "camera_center_link": CameraNames("cameras_head/center/image_raw", "", "bgr8", -1),
        "gripper_camera_left_rgb": CameraNames("cameras_gripper/left/image_raw", "", "bgr8"),
        "gripper_camera_right_rgb": CameraNames("cameras_gripper/right/image_raw", "", "bgr8"),
        "gripper_camera_stereo_depth": CameraNames("cameras_gripper/stereo/image_raw"),
    }

    def sensor_streams(self) -> list[Stream]:
        feeds = (f"{self.robot}/lidar_points",)
        clouds = [
            Topic(
                f"lidar_points_{s}", messages.PointCloud2, functools.partial(self._cloud, s), feeds
            )
            for s in ("left", "right")
        ]
        return [*super().sensor_streams(), Stream(self._rig.rate_hz, clouds)]

    def _names_of(self, camera: Camera, name: str) -> CameraNames:
        names = super()._names_of(camera, name)
        if name != "gripper_camera_right_rgb":
            return names
        left, right = (
            self.tree.links[f"gripper_{side}_camera_color_optical_frame"].origin[0]
            for side in ("left", "right")
        )
        return replace(names, offset=math.dist(left, right))

    def _joint_values(self, state: ModelState) -> tuple[list[str], np.ndarray]:
        fingers = tuple(each.model_joints[0] for each in self.description.tool.fingers)
        return self._with_sum(state, "gripper_joint", fingers, 0.5)

    def _cloud(self, side: str, now: Readings) -> Message:
        pos, quat = self.tree.fixed_pose(link := f"lidar_{side}_link", _FOOTPRINT)
        points = (now.feeds[f"{self.robot}/lidar_points"][side] - pos) @ matrix(quat)
        return messages.point_cloud(messages.header(now.time, self.frame(link)), points)


class Stretch3Outputs(StretchOutputs):
    state_hz, odom, base = 30.0, "odom", "base_link"
    joint_state_topics = ("stretch/joint_states", "joint_states")
    cameras: ClassVar = {
        "d435i_camera_rgb": CameraNames("camera/color/image_raw"),
        "d435i_camera_depth": CameraNames(
            "camera/depth/image_rect_raw", "camera/depth/color/points"
        ),
        "d405_rgb": CameraNames("gripper_camera/image_raw"),
        "d405_depth": CameraNames(
            "gripper_camera/depth/image_rect_raw", "gripper_camera/depth/color/points"
        ),
        "nav_camera_rgb": CameraNames("navigation_camera/image_raw"),
    }

    def _joint_values(self, state: ModelState) -> tuple[list[str], np.ndarray]:
        arm = next(each for each in self.description.arm if each.name == "arm")
        return self._with_sum(state, "wrist_extension", arm.model_joints, 1.0)
