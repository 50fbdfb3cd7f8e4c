"""ROS 2's standard messages, built and serialized without ROS.

A node publishes these bytes as they are and a bag stores them, so the two cannot differ.
"""

import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from robot_sim.datasets.images import depth_in_millimetres
from robot_sim.errors import UnavailableError
from robot_sim.render.lens import CameraIntrinsics

try:
    from rosbags.typesys import Stores, get_typestore
except ImportError:
    raise UnavailableError(
        "ROS 2 messages need the 'ros' extra. In robot_sim's folder, run: pip install '.[ros]'"
    ) from None

TYPES: Any = get_typestore(Stores.ROS2_JAZZY)  # the ones used here are the same since Humble

Message = Any
Vector = Sequence[float]
"""Three numbers, or a quaternion in MuJoCo's order, (w, x, y, z)."""

_FLOAT32, _FULL_BATTERY, _GOOD_HEALTH = 7, 4, 1  # values of ROS's constants
# Filters cannot take a variance of zero. The axes that a base cannot move along get a large one.
_PLANAR_COVARIANCE = np.diag([1e-4, 1e-4, 1e6, 1e6, 1e6, 1e-4]).ravel()
_IMU_COVARIANCE = 1e-6 * np.eye(3).ravel()


def _maker(package: str, *names: str) -> list[Any]:
    return [TYPES.types[f"{package}/msg/{name}"] for name in names]


(Time,) = _maker("builtin_interfaces", "Time")
(Clock,) = _maker("rosgraph_msgs", "Clock")
(Odometry,) = _maker("nav_msgs", "Odometry")
(TFMessage,) = _maker("tf2_msgs", "TFMessage")
Bool, Header, String = _maker("std_msgs", "Bool", "Header", "String")
Point, Quaternion, Vector3 = _maker("geometry_msgs", "Point", "Quaternion", "Vector3")
Transform, TransformStamped = _maker("geometry_msgs", "Transform", "TransformStamped")
Pose, PoseWithCovariance = _maker("geometry_msgs", "Pose", "PoseWithCovariance")
Twist, TwistWithCovariance = _maker("geometry_msgs", "Twist", "TwistWithCovariance")
BatteryState, Imu, JointState = _maker("sensor_msgs", "BatteryState", "Imu", "JointState")
Image, CompressedImage = _maker("sensor_msgs", "Image", "CompressedImage")
CameraInfo, RegionOfInterest = _maker("sensor_msgs", "CameraInfo", "RegionOfInterest")
LaserScan, PointCloud2, PointField = _maker("sensor_msgs", "LaserScan", "PointCloud2", "PointField")


def serialized(message: Message) -> bytes:
    return bytes(TYPES.serialize_cdr(message, message.__msgtype__))


def nanoseconds(time: float) -> int:
    return round(time * 1e9)


def stamp(time: float) -> Message:
    return Time(*divmod(nanoseconds(time), 10**9))


def header(time: float, frame: str = "") -> Message:
    return Header(stamp(time), frame)


def joint_state(
    time: float, names: Sequence[str], position: Any, velocity: Any, effort: Any = ()
) -> Message:
    numbers = (np.asarray(each, float) for each in (position, velocity, effort))
    return JointState(header(time), list(names), *numbers)


def transforms(time: float, poses: Iterable[tuple[str, str, Vector, Vector]]) -> Message:
    """Each of `poses` has the parent frame, the child frame, and the child's pose in the parent."""
    now = stamp(time)
    return TFMessage(
        [
            TransformStamped(Header(now, parent), child, Transform(Vector3(*pos), _rotation(quat)))
            for parent, child, pos, quat in poses
        ]
    )


def odometry(head: Message, child: str, pos: Vector, quat: Vector, twist: Vector) -> Message:
    """`twist` has the linear and then the angular velocity, in the child's frame."""
    pose = PoseWithCovariance(Pose(Point(*pos), _rotation(quat)), _PLANAR_COVARIANCE)
    motion = Twist(Vector3(*twist[:3]), Vector3(*twist[3:]))
    return Odometry(head, child, pose, TwistWithCovariance(motion, _PLANAR_COVARIANCE))


def imu(head: Message, quat: Vector, gyro: Vector, accel: Vector) -> Message:
    values = _rotation(quat), Vector3(*gyro), Vector3(*accel)
    return Imu(head, *(each for value in values for each in (value, _IMU_COVARIANCE)))


def full_battery(time: float) -> Message:
    """What is not simulated is NaN, as the message's definition asks."""
    unknown, none = [math.nan] * 6, np.empty(0, np.float32)
    state = _FULL_BATTERY, _GOOD_HEALTH, 0, True
    return BatteryState(header(time), *unknown, 1.0, *state, none, none, "", "")


def scan(head: Message, ranges: NDArray[Any], farthest: float, period: float) -> Message:
    """`ranges` go once round, counter-clockwise from -π, and read `farthest` without a hit."""
    step, found = math.tau / len(ranges), np.where(ranges < farthest, ranges, np.inf)
    limits = -math.pi, math.pi - step, step, 0.0, period, 0.05, farthest
    return LaserScan(head, *limits, found.astype(np.float32), np.empty(0, np.float32))


def point_cloud(head: Message, points: NDArray[Any], rgb: NDArray[Any] | None = None) -> Message:
    """`points` are (N, 3) metres, and `rgb` their (N, 3) uint8 colours."""
    names, count = ["x", "y", "z", *["rgb"] * (rgb is not None)], len(points)
    rows = np.zeros((count, len(names)), "<f4")
    rows[:, :3] = points
    if rgb is not None:
        rows.view(np.uint8)[:, 12:15] = rgb[:, ::-1]
    fields = [PointField(name, 4 * at, _FLOAT32, 1) for at, name in enumerate(names)]
    data = rows.view(np.uint8).ravel()
    return PointCloud2(head, 1, count, fields, False, 4 * len(names), data.size, data, True)


def image(head: Message, frame: NDArray[Any], colour: str) -> Message:
    """`frame` is RGB, which is sent in the encoding `colour`, or else depth in metres."""
    if frame.ndim == 2:
        encoding, pixels = "16UC1", depth_in_millimetres(frame)
    elif (encoding := colour) == "bgr8":
        # Many times faster than copying a view whose last axis is reversed.
        pixels = np.stack([frame[..., channel] for channel in (2, 1, 0)], axis=-1)
    else:
        pixels = frame
    data, (height, width) = np.ascontiguousarray(pixels).view(np.uint8).ravel(), frame.shape[:2]
    return Image(head, height, width, encoding, 0, data.size // height, data)


def jpeg(head: Message, frame: NDArray[Any], colour: str) -> Message:
    PIL.Image.fromarray(frame).save(file := io.BytesIO(), "JPEG", quality=90)
    data = np.frombuffer(file.getvalue(), np.uint8)
    return CompressedImage(head, f"{colour}; jpeg compressed bgr8", data)


def camera_info(head: Message, lens: CameraIntrinsics, offset: float = 0.0) -> Message:
    """`offset` is the metres by which the right camera of a pair is right of the left one."""
    distortion, size = lens.distortion, (lens.height, lens.width)
    model = "plumb_bob" if len(distortion) == 5 else "rational_polynomial"
    model = "equidistant" if lens.model == "kannala_brandt" else model
    projection = np.column_stack([lens.K, (-lens.fx * offset, 0, 0)])
    matrices = lens.K.ravel(), np.eye(3).ravel(), projection.ravel()
    whole = RegionOfInterest(0, 0, 0, 0, False)
    return CameraInfo(head, *size, model, distortion, *matrices, 0, 0, whole)


def _rotation(quat: Vector) -> Message:
    w, x, y, z = quat
    return Quaternion(x, y, z, w)
