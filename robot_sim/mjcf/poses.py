"""A position and an orientation in the parent's frame, in each of MJCF's five spellings."""

import math
import re
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, overload

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from robot_sim.errors import InvalidValueError
from robot_sim.mjcf.generated.enums import Angle
from robot_sim.mjcf.record import Record
from robot_sim.mjcf.values import Codec, Keyword, Vec3, Vec4, Vec6, array


class _Sequence(Codec):
    def check(self, value: Any) -> str:
        if not (isinstance(value, str) and re.fullmatch("[xyzXYZ]{3}", value)):
            raise ValueError(f"must be three of the letters xyzXYZ, got {value!r}")
        return value


EulerSequence = Annotated[str, _Sequence()]


@dataclass(frozen=True)
class AngleSettings:
    """How a model's <compiler> reads the angles in its XML."""

    angle: Angle = Angle.DEGREE
    eulerseq: str = "xyz"


def _convert(angles: Any, unit: Angle, wanted: Angle) -> Any:
    if unit == wanted:
        return angles
    return angles * math.pi / 180 if wanted == Angle.RADIAN else angles * 180 / math.pi


class Pose(Record):
    """The base of the five poses. `pos` is in metres, in the parent's frame."""

    spelling: ClassVar[str] = ""

    pos: Vec3 = array(0, 0, 0)

    def as_quat(self) -> NDArray[np.float64]:
        """Return the orientation as a unit quaternion (w, x, y, z)."""
        if not self.spelling:
            return np.array([1.0, 0, 0, 0])
        numbers = getattr(self, self.spelling)
        if self.spelling == "quat":
            if not numbers.any():
                raise InvalidValueError("quat is zero. The identity is (1, 0, 0, 0).")
            return np.asarray(numbers / np.linalg.norm(numbers))
        spec = mujoco.MjSpec()
        orientation = spec.worldbody.alt
        orientation.type = getattr(mujoco.mjtOrientation, f"mjORIENTATION_{self.spelling.upper()}")
        setattr(orientation, self.spelling, numbers)
        in_degrees = getattr(self, "angle", None) == Angle.DEGREE
        spec.compiler.eulerseq = getattr(self, "eulerseq", "xyz")
        try:
            return np.array(
                spec.resolve_orientation(in_degrees, spec.compiler.eulerseq, orientation)
            )
        except ValueError as error:
            raise InvalidValueError(f"{self!r} is no orientation: {error}") from None

    def as_matrix(self) -> NDArray[np.float64]:
        """Return the (3, 3) rotation that takes vectors from this frame into the parent's."""
        matrix = np.empty(9)
        mujoco.mju_quat2Mat(matrix, self.as_quat())
        return matrix.reshape(3, 3)

    def apply(self, vec: ArrayLike) -> NDArray[np.float64]:
        """Take a point (3,), or points (n, 3), from this frame into the parent's."""
        points = np.asarray(vec, float)
        if points.shape[-1:] != (3,):
            raise InvalidValueError(f"A point has 3 numbers, got the shape {points.shape}.")
        return np.asarray(points @ self.as_matrix().T + self.pos)

    def inv(self) -> "PoseQuat":
        """Return the parent's pose in this frame."""
        return PoseQuat(pos=-self.pos @ self.as_matrix(), quat=self.as_quat() * (1, -1, -1, -1))

    def expressed_in(self, target: "Pose") -> "PoseQuat":
        """Return this pose in the frame `target`, which has the same parent."""
        return target.inv() * self

    @overload
    def __mul__(self, other: "Pose") -> "PoseQuat": ...

    @overload
    def __mul__(self, other: ArrayLike) -> NDArray[np.float64]: ...

    def __mul__(self, other: Any) -> Any:
        """Take a pose or a point from this frame into the parent's."""
        if not isinstance(other, Pose):
            return self.apply(other)
        quat = np.empty(4)
        mujoco.mju_mulQuat(quat, self.as_quat(), other.as_quat())
        return PoseQuat(pos=self.apply(other.pos), quat=quat)


class PoseQuat(Pose, variant=True):
    """A pose turned by a quaternion (w, x, y, z)."""

    spelling = "quat"

    quat: Vec4 = array(1, 0, 0, 0)


class PoseEuler(Pose, variant=True):
    """A pose turned about three axes: lower case ones turn with the frame, upper case are fixed.

    Its own `angle` and `eulerseq` say what it means, whatever the model's compiler is set to.
    """

    spelling = "euler"

    euler: Vec3 = array(0, 0, 0)
    eulerseq: EulerSequence = "xyz"
    angle: Keyword[Angle] = Angle.DEGREE


class PoseAxisAngle(Pose, variant=True):
    """A pose turned about the axis (x, y, z) by the fourth number, whose unit is `angle`."""

    spelling = "axisangle"

    axisangle: Vec4 = array(0, 0, 1, 0)
    angle: Keyword[Angle] = Angle.DEGREE


class PoseXYAxes(Pose, variant=True):
    """A pose given by its x axis and then its y axis, which is made square to the x axis."""

    spelling = "xyaxes"

    xyaxes: Vec6 = array(1, 0, 0, 0, 1, 0)


class PoseZAxis(Pose, variant=True):
    """A pose turned the shortest way that points its z axis along `zaxis`."""

    spelling = "zaxis"

    zaxis: Vec3 = array(0, 0, 1)


POSES: dict[str, type[Pose]] = {
    each.spelling: each for each in (PoseQuat, PoseEuler, PoseAxisAngle, PoseXYAxes, PoseZAxis)
}


def written_orientation(pose: Pose, settings: AngleSettings) -> tuple[str, NDArray[Any]]:
    """Return the attribute that means a pose's orientation to a compiler with these settings."""
    if isinstance(pose, PoseEuler):
        if pose.eulerseq != settings.eulerseq:
            return "quat", pose.as_quat()
        return "euler", _convert(pose.euler, pose.angle, settings.angle)
    if isinstance(pose, PoseAxisAngle):
        turn = _convert(pose.axisangle[3], pose.angle, settings.angle)
        return "axisangle", np.append(pose.axisangle[:3], turn)
    return pose.spelling, getattr(pose, pose.spelling)


def origin() -> Any:
    """Declare a pose that says nothing until it is edited."""
    return Field(default_factory=lambda: PoseQuat())
