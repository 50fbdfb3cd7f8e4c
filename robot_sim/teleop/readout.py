"""What is shown to the person driving, and its wording."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from robot_sim.robots.status import StatusStretchJoints
from robot_sim.teleop.bindings import Bindings

JOINT_UNITS = {
    "lift": "m",
    "arm": "m",
    "wrist_yaw": "rad",
    "wrist_pitch": "rad",
    "wrist_roll": "rad",
    "gripper": "rad",
}


@dataclass(frozen=True, kw_only=True)
class Readout:
    status: StatusStretchJoints
    mode: str
    base_speed: float
    """That of the keys, in m/s."""
    held_keys: frozenset[str]
    keys_are_on: bool
    pad_name: str | None
    prompt: str | None
    is_recording: bool = False


def alerts(status: StatusStretchJoints) -> list[str]:
    """Return the reasons why the robot may not be doing as it is told."""
    guarded = [name for name, tripped in status.in_guarded_event.items() if tripped]
    # A gripper's guard trips whenever it holds something.
    parts = {"base" if "wheel" in name else name for name in guarded if "gripper" not in name}
    found = [f"{part.replace('_', ' ')} met an obstacle" for part in sorted(parts)]
    return [*found, "tilted too far"] if status.in_overtilt else found


def fixed(value: float, digits: int = 2) -> str:
    """Format a number so that noise around zero does not make its sign flicker."""
    return f"{value:z.{digits}f}"


def status_line(status: StatusStretchJoints) -> str:
    """Return the pose and the joints, in under 80 columns."""
    base = status.base
    joints = (f"{n.removeprefix('wrist_')[:5]} {fixed(status[n].pos)}" for n in JOINT_UNITS)
    pose = f"{fixed(base.x)} {fixed(base.y)} {fixed(math.degrees(base.theta), 0)}°"
    return f"{pose} {' '.join(joints).replace('gripp', 'grip')}"


def status_report(status: StatusStretchJoints) -> str:
    base = status.base
    joints = (f"{name} {fixed(status[name].pos, 3)} {unit}" for name, unit in JOINT_UNITS.items())
    pose = f"x {fixed(base.x, 3)} m, y {fixed(base.y, 3)} m, theta {fixed(base.theta, 3)} rad"
    return f"At {status.time:.2f} s: {pose}, {', '.join(joints)}"


def key_map(bindings: Bindings) -> str:
    return _columns((" ".join(keys).upper(), label) for keys, label in bindings.key_help())


def pad_map(bindings: Bindings) -> str:
    return _columns(bindings.pad_help.items())


def _columns(rows: Iterable[tuple[str, str]]) -> str:
    listed = list(rows)
    half = math.ceil(len(listed) / 2)
    left, right = (
        [f"{control:>{max(len(c) for c, _ in part) + 2}}  {label:<18}" for control, label in part]
        for part in (listed[:half], listed[half:])
    )
    lines = zip(left, [*right, ""], strict=False)
    return "\n".join((first + second).rstrip() for first, second in lines)
