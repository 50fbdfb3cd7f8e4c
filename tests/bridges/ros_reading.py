"""Reading ROS messages as their definitions say, with none of the bridge's own code."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

YARD, CRANE = (Path(__file__).with_name(name) for name in ("yard.xml", "crane.xml"))
YARD_BOXES = np.array(
    [
        (2.55, 0, 0.05, 3),
        (-1.55, 0, 0.05, 3),
        (0, 2.25, 3, 0.05),
        (0, -1.85, 3, 0.05),
        (1.8, -0.9, 0.2, 0.15),
    ]
)


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


def matrix(position, rotation):
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_quat([rotation.x, rotation.y, rotation.z, rotation.w]).as_matrix()
    pose[:3, 3] = position.x, position.y, position.z
    return pose


class Frames:
    """The transforms of TFMessages. It does not interpolate, so stamps have to agree."""

    def __init__(self, static, moving):
        self.parents, self._known = {}, {}
        for messages, is_static in ((static, True), (moving, False)):
            for each in (each for message in messages for each in message.transforms):
                child, parent = each.child_frame_id, each.header.frame_id
                assert self.parents.setdefault(child, parent) == parent, f"{child} has two parents"
                time = None if is_static else round(seconds(each.header.stamp), 6)
                self._known[child, time] = each.transform

    def pose(self, frame, within, stamp):
        if frame == within:
            return np.eye(4)
        step = self._known.get((frame, None)) or self._known[frame, round(seconds(stamp), 6)]
        return self.pose(self.parents[frame], within, stamp) @ matrix(
            step.translation, step.rotation
        )


def pixels(image):
    """Return RGB, or depth in metres."""
    data = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)
    if image.encoding == "16UC1":
        return data.view("<u2") / 1000
    order = {"rgb8": 1, "bgr8": -1}[image.encoding]
    return data.reshape(image.height, image.width, 3)[..., ::order]


def points(cloud):
    rows = np.frombuffer(cloud.data, np.uint8).reshape(cloud.width, cloud.point_step)
    offsets = {field.name: field.offset for field in cloud.fields}
    return np.hstack([rows[:, offsets[n] : offsets[n] + 4].copy().view("<f4") for n in "xyz"])


def scan_points(scan):
    ranges = np.array(scan.ranges)
    angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
    assert abs(angles[-1] - scan.angle_max) < 1e-4
    flat = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    return flat[np.isfinite(ranges)] * ranges[np.isfinite(ranges), None]


def moved(pose, local):
    return local @ pose[:3, :3].T + pose[:3, 3]


def off_the_yard(places):
    """Return how far each (x, y) is from the nearest face of a wall or the pillar."""
    beyond = np.abs(places[:, None, :2] - YARD_BOXES[:, :2]) - YARD_BOXES[:, 2:]
    signed = np.linalg.norm(beyond.clip(0), axis=2) + beyond.max(axis=2).clip(None, 0)
    return np.abs(signed).min(axis=1)


def projected(info, point):
    """Return the pixel of a point in the optical frame, by the models of sensor_msgs."""
    (fx, _, cx), (_, fy, cy), _ = np.reshape(info.k, (3, 3))
    flat = point[:2] / point[2]
    if info.distortion_model == "equidistant":
        angle = np.arctan(radius := np.linalg.norm(flat))
        flat *= angle * (1 + np.dot(info.d, angle ** np.array([2, 4, 6, 8]))) / radius
    else:
        assert info.distortion_model == "plumb_bob"
        assert not any(info.d)
    return flat * (fx, fy) + (cx, cy)


def red_spot(image):
    red, green, blue = pixels(image).astype(int).transpose(2, 0, 1)
    rows, columns = np.nonzero((red > 60) & (red > 2 * green) & (red > 2 * blue))
    assert len(rows) > 3, "the ball is not in the picture"
    return np.array([columns.mean(), rows.mean()])
