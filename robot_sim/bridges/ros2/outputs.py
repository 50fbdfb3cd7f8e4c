"""What is published of any robot, and of the scene's own cameras."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import mujoco
import numpy as np

from robot_sim.bridges.ros2 import messages
from robot_sim.bridges.ros2.cameras import Camera, CameraNames, camera_topics, sees_depth
from robot_sim.bridges.ros2.links import WORLD, Link, LinkTree, Pose, Vector, optical
from robot_sim.bridges.ros2.messages import Message
from robot_sim.bridges.ros2.topics import Readings, Stream, Topic, ros_name
from robot_sim.bridges.ros2.urdf import urdf_of
from robot_sim.core.parts import names_of
from robot_sim.render.overview import OVERVIEW
from robot_sim.robots.robot import CONTROL_HZ
from robot_sim.simulation.model_state import MODEL_STATE, ModelState

Transform = tuple[str, str, Vector, Vector]

FROM_STATE = (MODEL_STATE,)


@dataclass(frozen=True, kw_only=True)
class Settings:
    prefix: str = ""
    """Of each frame's name, such as "left/"."""
    state_hz: float | None = None
    """By default the real driver's."""
    camera_hz: float = 30.0
    with_links: bool = True
    """Whether to do what `robot_state_publisher` does."""
    with_base_tf: bool = True


class RobotOutputs:
    """Joint states, TF, the description and cameras. It holds for one compiled model."""

    state_hz: float = CONTROL_HZ
    joint_state_topics: tuple[str, ...] = ("joint_states",)

    def __init__(self, tree: LinkTree, robot: str, settings: Settings) -> None:
        self.tree, self.model, self.robot, self.settings = tree, tree.model, robot, settings
        self._cameras: list[tuple[Camera, CameraNames, str]] = []
        self._aimed: dict[str, int] = {}
        """By its frame, each camera that MuJoCo aims, and that so is fixed to no link."""
        self._data = functools.cache(lambda: mujoco.MjData(self.model))
        self._camera_names = names_of(self.model, "camera")

    def carries(self, camera_id: int) -> bool:
        body = int(self.model.cam_bodyid[camera_id]) if camera_id >= 0 else -1
        return self.tree.link_of.get(body) in self.tree.links

    def add_camera(self, camera: Camera) -> None:
        name = OVERVIEW if camera.camera_id < 0 else self._camera_names[camera.camera_id]
        names = self._names_of(camera, name := name.removeprefix(f"{self.robot}/"))
        taken = {each.image: other for other, each, _ in self._cameras}
        while other := taken.get(names.image):
            if other.camera_id == camera.camera_id:
                return
            names = self._names_of(camera, name := f"{name}_{camera.camera_id}")
        frame = f"{ros_name(name)}_optical_frame"
        if camera.camera_id >= 0:
            is_fixed = self.model.cam_mode[camera.camera_id] == mujoco.mjtCamLight.mjCAMLIGHT_FIXED
            if is_fixed and self.carries(camera.camera_id):
                frame = self.tree.optical_frame(camera.camera_id, ros_name(name))
            else:
                self._aimed[frame] = camera.camera_id
        self._cameras.append((camera, names, self.frame(frame)))

    def latched(self) -> list[Topic]:
        """Return the topics that are sent once. Add the cameras first."""
        fixed = [
            self._transform(link, link.origin)
            for link in self.tree.links.values()
            if link.kind == "fixed" and link.parent in self.tree.links
            if self.settings.with_links or link.body is None  # no other URDF has those that we add
        ]

        def static(now: Readings) -> Message:
            return messages.transforms(now.time, fixed)

        def description(_now: Readings) -> Message:
            return messages.String(urdf_of(self.tree, ros_name(self.robot)))

        topics = [Topic("/tf_static", messages.TFMessage, static, is_latched=True)]
        if self.settings.with_links:
            topics.append(Topic("robot_description", messages.String, description, is_latched=True))
        return topics

    def state_stream(self) -> Stream:
        return Stream(self.settings.state_hz or self.state_hz, list(self._state_topics()))

    def sensor_streams(self) -> list[Stream]:
        """The cameras of one device, whose topics begin alike, are drawn at the same instants."""
        devices: dict[str, list[Topic]] = {}
        for camera, names, frame in self._cameras:
            others = [other for other, _, its_frame in self._cameras if its_frame == frame]
            topics = devices.setdefault(names.image.partition("/")[0], [])
            topics += camera_topics(camera, names, frame, others)
        return [Stream(self.settings.camera_hz, topics) for topics in devices.values()]

    def frame(self, link: str) -> str:
        return link if link == WORLD else self.settings.prefix + link

    def _state_topics(self) -> Iterator[Topic]:
        for name in self.joint_state_topics:
            yield Topic(name, messages.JointState, self._joint_state, FROM_STATE)
        yield Topic("/tf", messages.TFMessage, self._tf, FROM_STATE)

    def _names_of(self, camera: Camera, name: str) -> CameraNames:
        is_extra = camera.is_depth and not sees_depth(self.model, camera.camera_id)
        return CameraNames(f"{ros_name(name)}{'/depth' * is_extra}/image_raw")

    @functools.cached_property
    def _joints(self) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
        """Their names, their places in `qpos` and in `qvel`, and their zeros."""
        joints = self.tree.joints
        ids, zeros = [each.index for each in joints], np.array([each.zero for each in joints])
        places = self.model.jnt_qposadr[ids], self.model.jnt_dofadr[ids]
        return [each.joint for each in joints], *places, zeros

    def _joint_values(self, state: ModelState) -> tuple[list[str], np.ndarray]:
        """Return names, and as rows their positions, velocities and, if known, efforts."""
        names, positions, dofs, zeros = self._joints
        efforts = [] if state.qfrc_actuator is None else [state.qfrc_actuator[dofs]]
        return names, np.array([state.qpos[positions] - zeros, state.qvel[dofs], *efforts])

    def _joint_state(self, now: Readings) -> Message:
        names, values = self._joint_values(now.feeds[MODEL_STATE])
        return messages.joint_state(now.time, names, *values)

    @functools.cached_property
    def _moving(self) -> list[Link]:
        links = self.tree.links
        moving = [each for each in links.values() if each.kind != "fixed" and each.parent in links]
        # No robot_state_publisher could tell where the others are.
        return [each for each in moving if self.settings.with_links or each not in self.tree.joints]

    def _tf(self, now: Readings) -> Message:
        state: ModelState = now.feeds[MODEL_STATE]
        poses = [self._transform(link, link.pose(state)) for link in self._moving]
        if self.settings.with_base_tf:
            poses += self._base_transforms(state)
        return messages.transforms(now.time, [*poses, *self._aimed_transforms(state)])

    def _base_transforms(self, state: ModelState) -> list[Transform]:
        root = next(iter(self.tree.links.values()))
        return [self._transform(root, root.pose(state))] if root.parent else []

    def _aimed_transforms(self, state: ModelState) -> Iterator[Transform]:
        if not self._aimed:
            return
        data, quat = self._data(), np.empty(4)
        data.qpos, data.mocap_pos, data.mocap_quat = state.qpos, state.mocap_pos, state.mocap_quat
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight):
            stage(self.model, data)
        for frame, camera in self._aimed.items():
            mujoco.mju_mat2Quat(quat, data.cam_xmat[camera])
            yield (
                WORLD,
                self.frame(frame),
                *optical((data.cam_xpos[camera].tolist(), quat.tolist())),
            )

    def _transform(self, link: Link, pose: Pose) -> Transform:
        return self.frame(link.parent), self.frame(link.name), *pose


class SceneOutputs(RobotOutputs):
    """The cameras that no robot carries. Their frames hang from the world."""

    def __init__(self, model: mujoco.MjModel, settings: Settings) -> None:
        super().__init__(LinkTree(model, 0, "", only_fixed=True), "", settings)

    def latched(self) -> list[Topic]:
        """Of the scene's bodies, TF gets only the cameras' frames."""
        tree, frames = self.tree, {frame for _, _, frame in self._cameras}
        fixed = [
            (WORLD, self.frame(name), *tree.fixed_pose(name, WORLD))
            for name in tree.links
            if name != WORLD and self.frame(name) in frames
        ]

        def static(now: Readings) -> Message:
            return messages.transforms(now.time, fixed)

        return [Topic("/tf_static", messages.TFMessage, static, is_latched=True)] if fixed else []

    def _state_topics(self) -> Iterator[Topic]:
        return (each for each in super()._state_topics() if each.name == "/tf" and self._aimed)
