"""The helpers that both of Hello Robot's `utils` modules have."""

import math
import time
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from robot_sim.robots.stretch.actuators import Actuators
from robot_sim.robots.stretch.description import ARM, FINGERS, HEAD
from robot_sim.robots.stretch.stretch3 import SG3, WHEEL_RADIUS, WHEEL_SIDES

__all__ = [
    "Rx",
    "Ry",
    "Rz",
    "block_until_check_succeeds",
    "compute_K",
    "diff_drive_fwd_kinematics",
    "diff_drive_inv_kinematics",
    "get_depth_color_map",
    "limit_depth_distance",
    "map_between_ranges",
]

Floats = NDArray[np.float64]

_TRACK = WHEEL_SIDES["left"] - WHEEL_SIDES["right"]
_COLORMAP_JET = 2  # OpenCV's, which is not imported until it is needed

ROBOT_SETTINGS = {
    "wheel_diameter": 2 * WHEEL_RADIUS,
    "wheel_separation": _TRACK,
    "gripper_min_max": (SG3.low, SG3.high),
}


def Rx(theta: float) -> Any:
    """Return the (3, 3) `np.matrix` that turns by radians about x."""
    return np.matrix(Rotation.from_euler("x", theta).as_matrix())


def Ry(theta: float) -> Any:
    """Return the (3, 3) `np.matrix` that turns by radians about y."""
    return np.matrix(Rotation.from_euler("y", theta).as_matrix())


def Rz(theta: float) -> Any:
    """Return the (3, 3) `np.matrix` that turns by radians about z."""
    return np.matrix(Rotation.from_euler("z", theta).as_matrix())


def compute_K(fovy: float, width: int, height: int) -> Floats:
    """Return the (3, 3) matrix of a centred pinhole that sees `fovy` degrees from top to bottom."""
    focal = height / (2 * math.tan(math.radians(fovy) / 2))
    matrix = np.diag([focal, focal, 1.0])
    matrix[:2, 2] = width / 2, height / 2
    return matrix


def limit_depth_distance(depth_image_meters: NDArray[Any], max_depth: float) -> NDArray[Any]:
    """Return a copy with 0 for whatever is farther than `max_depth`."""
    limited = np.array(depth_image_meters)
    limited[limited > max_depth] = 0
    return limited


def get_depth_color_map(depth_image: NDArray[Any], clor_map: int = _COLORMAP_JET) -> NDArray[Any]:
    """Return (H, W, 3) BGR in one of OpenCV's colour maps, whose high end is the nearest."""
    import cv2

    nearness = np.interp(depth_image, (depth_image.min(), depth_image.max()), (255, 0))
    return np.asarray(cv2.applyColorMap(nearness.astype(np.uint8), clor_map))


def map_between_ranges(
    value: float, from_min_max: tuple[float, float], to_min_max: tuple[float, float]
) -> float:
    """Map linearly, also beyond the ends."""
    (start, end), (new_start, new_end) = from_min_max, to_min_max
    share = (value - start) / (end - start)
    return (1 - share) * new_start + share * new_end


def diff_drive_fwd_kinematics(w_left: float, w_right: float) -> tuple[float, float]:
    """Return Stretch 3's m/s ahead and rad/s of turn, given its wheels' rad/s."""
    left, right = w_left * WHEEL_RADIUS, w_right * WHEEL_RADIUS
    return (left + right) / 2, (right - left) / _TRACK


def diff_drive_inv_kinematics(V: float, omega: float) -> tuple[float, float]:
    """Return the rad/s of Stretch 3's left and right wheel."""
    left, right = ((V - omega * side) / WHEEL_RADIUS for side in WHEEL_SIDES.values())
    return left, right


def block_until_check_succeeds(
    wait_timeout: float | None,
    check: Callable[[], bool],
    is_alive: Callable[[], bool],
    time_fn: Callable[[], float] | None = None,
) -> bool:
    """Poll `check`. Return False after so many seconds of `time_fn`, or once `is_alive` is not."""
    clock = time_fn or time.monotonic
    deadline = math.inf if wait_timeout is None else clock() + wait_timeout
    while is_alive() and clock() < deadline:
        if check():
            return True
        time.sleep(0.01)
    return False


def urdf_positions(cfg: Mapping[str, float], joints: Collection[str]) -> dict[str, float]:
    """Return positions for those of a URDF's `joints` that `cfg`, by actuator, speaks of."""
    wanted = {name: cfg[name] for name in (*ARM, *HEAD) if name in cfg}
    wanted |= {finger: cfg["gripper"] for finger in FINGERS if "gripper" in cfg}
    positions: dict[str, float] = {}
    for name, position in wanted.items():
        parts = [each for each in Actuators[name].get_joint_names_in_mjcf() if each in joints]
        positions |= {part: position / len(parts) for part in parts}
    return positions


def urdf_joint_names(joints: Collection[str]) -> list[str]:
    """Return those of a URDF's `joints` that a pose consists of."""
    return list(urdf_positions(dict.fromkeys((*ARM[2:], *ARM, *HEAD, "gripper"), 0.0), joints))
