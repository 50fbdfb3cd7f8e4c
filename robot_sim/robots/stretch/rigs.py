"""Which sensors each robot carries. Mounts and rates are Hello Robot's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import mujoco

from robot_sim.core.parts import Parts
from robot_sim.errors import UnknownNameError
from robot_sim.robots.stretch.calibration import STRETCH3_CAMERAS, STRETCH4_CAMERAS
from robot_sim.robots.stretch.enums import FEATURE_NAMES, SHORT_NAMES, StretchCameras
from robot_sim.robots.stretch.family import stretches_in
from robot_sim.robots.stretch.readings import cameras_from_frames
from robot_sim.sensors.calibration import CameraCalibration, CameraRig


@dataclass(frozen=True, kw_only=True)
class Rig:
    title: str
    cameras: Mapping[str, CameraCalibration] = field(default_factory=dict)
    recorded: tuple[str, ...] = ()
    """The cameras that datasets have beside the gripper's."""
    scan_origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The position of the 2D lidar, in metres in `base_footprint`."""
    rate_hz: float = 10.0
    line_sensors: int = 0
    has_head_lidars: bool = False


RIGS = {
    "stretch4": Rig(
        title="Stretch 4",
        cameras=STRETCH4_CAMERAS,
        recorded=("cam_nav_rgb_se4_left", "cam_nav_rgb_se4_right"),
        scan_origin=(0.0, 0.0, 0.2),
        line_sensors=6,
        has_head_lidars=True,
    ),
    "stretch3": Rig(
        title="Stretch 3",
        cameras=STRETCH3_CAMERAS,
        recorded=("cam_d435i_rgb", "cam_nav_rgb"),
        scan_origin=(0.004, 0.0, 0.1664),
        rate_hz=15.0,
    ),
}


def require_camera(robot: str, name: object) -> None:
    """Raise if `name` is a camera of the other Stretch."""
    if isinstance(name, str) and name in (missing := _missing([RIGS[robot]])):
        raise UnknownNameError(missing[name])


def camera_rig(model: mujoco.MjModel) -> CameraRig:
    robots = stretches_in(model)
    return CameraRig(
        mounts={
            f"{instance}/{name}": (Parts(model, instance).id("camera", camera.mjcf_name), camera)
            for instance, robot in robots.items()
            for name, camera in RIGS[robot.name].cameras.items()
        },
        aliases=SHORT_NAMES
        | {name: each.name for name, each in StretchCameras.__members__.items()},
        feature_names=FEATURE_NAMES,
        recorded=[
            f"{instance}/{name}"
            for instance, robot in robots.items()
            for name in (*RIGS[robot.name].recorded, "cam_gripper_rgb", "cam_gripper_depth")
        ],
        missing=_missing([RIGS[robot.name] for robot in robots.values()]),
        pack=cameras_from_frames if robots else None,
    )


def _missing(rigs: Sequence[Rig]) -> dict[str, str]:
    own = "".join(f" {rig.title} has {', '.join(rig.cameras)}." for rig in rigs[:1])
    return {
        name: f"{name} is a camera of {other.title}.{own}"
        for other in RIGS.values()
        for name in other.cameras
        if not any(name in rig.cameras for rig in rigs)
    }
