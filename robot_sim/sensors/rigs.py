"""Which sensors each robot carries. Mounts and rates are Hello Robot's."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import mujoco

from robot_sim.core.parts import holds_robot
from robot_sim.errors import UnknownNameError
from robot_sim.sensors.calibration import STRETCH3_CAMERAS, STRETCH4_CAMERAS, CameraCalibration


@dataclass(frozen=True, kw_only=True)
class Rig:
    robot: str
    title: str
    cameras: Mapping[str, CameraCalibration] = field(default_factory=dict)
    scan_origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Of the 2D lidar, in metres in `base_footprint`."""
    rate_hz: float = 10.0
    line_sensors: int = 0
    has_head_lidars: bool = False

    def require_camera(self, name: str) -> None:
        """Raise if `name` is a camera of another Stretch."""
        owners = [rig.title for rig in RIGS.values() if name in rig.cameras]
        if owners and name not in self.cameras:
            own = f" {self.title} has {', '.join(self.cameras)}." if self.cameras else ""
            raise UnknownNameError(f"{name} is a camera of {' and '.join(owners)}.{own}")


RIGS = {
    "stretch4": Rig(
        robot="stretch4",
        title="Stretch 4",
        cameras=STRETCH4_CAMERAS,
        scan_origin=(0.0, 0.0, 0.2),
        line_sensors=6,
        has_head_lidars=True,
    ),
    "stretch3": Rig(
        robot="stretch3",
        title="Stretch 3",
        cameras=STRETCH3_CAMERAS,
        scan_origin=(0.004, 0.0, 0.1664),
        rate_hz=15.0,
    ),
}


def rig_in(model: mujoco.MjModel) -> Rig:
    """Return the rig of the Stretch in `model`; without one, a rig with no sensors."""
    held = (rig for name, rig in RIGS.items() if holds_robot(model, name))
    return next(held, Rig(robot="", title="This robot"))
