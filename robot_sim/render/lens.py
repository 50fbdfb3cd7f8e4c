"""Camera intrinsics in OpenCV's conventions, and the ray that each pixel looks along."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, Self, get_args

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError

LensModel = Literal["pinhole", "kannala_brandt", "orthographic"]
Floats = NDArray[np.float64]

MAX_SIDE = 16_384
MAX_PIXELS = 8192 * 8192
DEFAULT_SIZE = (640, 480)

_COEFFICIENT_COUNTS = {"pinhole": (0, 4, 5, 8), "kannala_brandt": (0, 4), "orthographic": (0,)}


def check_image_size(width: int, height: int) -> None:
    """Refuse a size that is not two positive integers, or that no real camera has."""
    if any(
        isinstance(side, bool) or not isinstance(side, int | np.integer) for side in (width, height)
    ):
        raise InvalidTypeError(
            f"An image's width and height are whole pixels, got {width!r} x {height!r}."
        )
    if min(width, height) < 1:
        raise InvalidValueError(f"An image needs at least 1 x 1 pixels, got {width} x {height}.")
    if max(width, height) > MAX_SIDE or int(width) * int(height) > MAX_PIXELS:
        raise InvalidValueError(
            f"An image of {width} x {height} pixels is too large. Ask for at most {MAX_SIDE} "
            f"pixels a side and {MAX_PIXELS:,} in all."
        )


@dataclass(frozen=True, kw_only=True)
class CameraIntrinsics:
    """The size and lens of an image. Pixel centres lie at integers, as in OpenCV.

    Attributes:
        width: The image's width in pixels.
        height: The image's height in pixels.
        fx: The focal length along x, in pixels. For an orthographic camera, pixels per metre.
        fy: The same along y.
        cx: The column of the principal point, in pixels.
        cy: The row of the principal point, in pixels.
        model: "pinhole", "kannala_brandt" (OpenCV's fisheye) or "orthographic".
        coefficients: `k1 k2 k3 k4` for a fisheye, `k1 k2 p1 p2 [k3 [k4 k5 k6]]` for a pinhole.
        image_circle: Radius, in pixels along x, outside which the image is black.
        vignette: Width, in pixels along x, of the fade to black inside the image circle.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    model: LensModel = "pinhole"
    coefficients: tuple[float, ...] = ()
    image_circle: float | None = None
    vignette: float = 0.0

    def __post_init__(self) -> None:
        check_image_size(self.width, self.height)
        if self.model not in get_args(LensModel):
            raise UnknownNameError.among("lens model", self.model, get_args(LensModel))
        coefficients = tuple(_finite("coefficients", each) for each in self.coefficients)
        object.__setattr__(self, "coefficients", coefficients)
        counts = _COEFFICIENT_COUNTS[self.model]
        if len(coefficients) not in counts:
            raise InvalidValueError(
                f"A {self.model} lens takes {' or '.join(map(str, counts))} coefficients, "
                f"got {len(coefficients)}."
            )
        _finite("cx", self.cx)
        _finite("cy", self.cy)
        for name in ("fx", "fy") if self.image_circle is None else ("fx", "fy", "image_circle"):
            if _finite(name, getattr(self, name)) <= 0:
                raise InvalidValueError(f"{name} must be positive, got {getattr(self, name)}.")
        if _finite("vignette", self.vignette) < 0:
            raise InvalidValueError(f"vignette cannot be negative, got {self.vignette}.")
        if self.model == "orthographic" and self.image_circle is not None:
            raise InvalidValueError("An orthographic camera has no image circle; leave it None.")

    @property
    def K(self) -> Floats:
        """The (3, 3) camera matrix."""
        return np.array([[self.fx, 0.0, self.cx], [0.0, self.fy, self.cy], [0.0, 0.0, 1.0]])

    @property
    def distortion(self) -> Floats:
        """OpenCV's coefficients: 4 for a fisheye, otherwise 5 (8 for the rational model)."""
        count = 4 if self.model == "kannala_brandt" else 5
        return np.array(self.coefficients + (0.0,) * (count - len(self.coefficients)))

    def scaled(self, width: int, height: int) -> Self:
        """Return the intrinsics of the same view resampled to another size, of any aspect."""
        check_image_size(width, height)
        if (width, height) == (self.width, self.height):
            return self
        across, down = width / self.width, height / self.height
        return replace(
            self,
            width=width,
            height=height,
            fx=self.fx * across,
            fy=self.fy * down,
            # Scaling fixes the image's corner, which lies half a pixel before the first centre.
            cx=(self.cx + 0.5) * across - 0.5,
            cy=(self.cy + 0.5) * down - 0.5,
            image_circle=None if self.image_circle is None else self.image_circle * across,
            vignette=self.vignette * across,
        )

    def rays(self) -> Floats:
        """Return each pixel's unit direction, (H, W, 3), with x right, y down and z ahead."""
        rays, _ = trace_pixels(self, np.arange(self.width), np.arange(self.height))
        return rays


def is_linear(lens: CameraIntrinsics) -> bool:
    """Tell whether the lens keeps straight lines straight and lights its whole image."""
    bends = lens.model == "kannala_brandt" or any(lens.coefficients)
    return not bends and lens.image_circle is None


def trace_pixels(
    lens: CameraIntrinsics, columns: NDArray[np.integer], rows: NDArray[np.integer]
) -> tuple[Floats, Floats]:
    """Return the unit rays (rows, columns, 3) and brightness (rows, columns) of a pixel grid.

    Brightness is 1 in the clear part of the image and 0 where the lens passes no light.
    """
    x, y = np.meshgrid((columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy)
    radius = np.sqrt(x * x + y * y)
    if lens.model == "kannala_brandt":
        rays, seen = _fisheye_rays(x, y, radius, lens.distortion)
    elif lens.model == "pinhole":
        rays, seen = _pinhole_rays(x, y, radius, lens.distortion)
    else:
        rays, seen = np.tile([0.0, 0.0, 1.0], (*x.shape, 1)), np.ones(x.shape, bool)
    if lens.image_circle is None:
        return rays, seen.astype(np.float64)
    inside = lens.image_circle - radius * lens.fx
    return rays, np.where(seen, np.clip(inside / max(lens.vignette, 1e-9), 0.0, 1.0), 0.0)


def intrinsics_of(
    model: mujoco.MjModel, camera_id: int, size: tuple[int, int] | None = None
) -> CameraIntrinsics:
    """Return the intrinsics of a camera of the model.

    `size` is (width, height), by default the camera's `resolution`, or 640 x 480 without one.
    As in MuJoCo, a camera with a `sensorsize` stretches its sensor over the image, and any
    other keeps square pixels and its vertical field of view.
    """
    if not 0 <= camera_id < model.ncam:
        raise InvalidValueError(f"No camera has id {camera_id}; the model has {model.ncam}.")
    if size is None:
        across, down = model.cam_resolution[camera_id].tolist()
        size = (across, down) if max(across, down) > 1 else DEFAULT_SIZE
    width, height = size
    check_image_size(width, height)

    projection = model.cam_projection[camera_id]
    coefficients = tuple(model.cam_distortion[camera_id].tolist())
    lens: LensModel = "pinhole"
    if projection == mujoco.mjtProjection.mjPROJ_FISHEYE:
        lens, coefficients = "kannala_brandt", coefficients[:4]
    elif projection == mujoco.mjtProjection.mjPROJ_ORTHOGRAPHIC:
        lens, coefficients = "orthographic", ()
    elif not any(coefficients[5:]):
        coefficients = coefficients[:5] if any(coefficients) else ()

    cx, cy = (width - 1) / 2, (height - 1) / 2
    sensor_x, sensor_y = model.cam_sensorsize[camera_id].tolist()
    fovy = float(model.cam_fovy[camera_id])
    if sensor_x > 0 and sensor_y > 0:
        focal_x, focal_y, offset_x, offset_y = model.cam_intrinsic[camera_id].tolist()
        fx, fy = focal_x * width / sensor_x, focal_y * height / sensor_y
        cx, cy = cx - offset_x * width / sensor_x, cy - offset_y * height / sensor_y
    elif lens == "orthographic":
        fx = fy = height / fovy
    else:
        fx = fy = height / 2 / math.tan(math.radians(fovy) / 2)
    return CameraIntrinsics(
        width=width,
        height=height,
        fx=fx,
        fy=fy,
        cx=cx,
        cy=cy,
        model=lens,
        coefficients=coefficients,
    )


def _finite(name: str, value: object) -> float:
    if not isinstance(value, Real):
        raise InvalidTypeError(f"{name} must be a number, got {value!r}.")
    if not math.isfinite(value):
        raise InvalidValueError(f"{name} must be finite, got {value}.")
    return float(value)


def _invert(radius: Floats, angles: Floats, radii: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Find the angle that is imaged at each radius, on the part of the curve that rises."""
    # A calibration's polynomial folds back somewhere past the field it was fitted on.
    folds = np.flatnonzero(~(np.diff(radii) > 0))
    end = folds[0] + 1 if folds.size else len(radii)
    return np.interp(radius, radii[:end], angles[:end]), radius <= radii[end - 1]


def _fisheye_rays(
    x: Floats, y: Floats, radius: Floats, k: Floats
) -> tuple[Floats, NDArray[np.bool_]]:
    angles = np.linspace(0.0, math.pi, 4096)
    angle, seen = _invert(radius, angles, angles * np.polyval([*k[::-1], 1.0], angles**2))
    spread = np.sin(angle) / np.maximum(radius, 1e-12)
    return np.stack([x * spread, y * spread, np.cos(angle)], axis=-1), seen


def _pinhole_rays(
    x: Floats, y: Floats, radius: Floats, k: Floats
) -> tuple[Floats, NDArray[np.bool_]]:
    u, v, seen = x, y, np.ones(x.shape, bool)
    if k.any():
        k1, k2, p1, p2, k3, k4, k5, k6 = np.pad(k, (0, 8 - len(k)))
        angles = np.linspace(0.0, math.radians(89), 8192)
        r2 = np.tan(angles) ** 2
        radii = np.tan(angles) * np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
        # The radial part inverts exactly; the far smaller tangential part is iterated away.
        radial_x, radial_y = x, y
        for _ in range(8 if p1 or p2 else 1):
            radius = np.sqrt(radial_x**2 + radial_y**2)
            angle, inside = _invert(radius, angles, radii)
            seen &= inside
            spread = np.tan(angle) / np.maximum(radius, 1e-12)
            u, v = radial_x * spread, radial_y * spread
            radial_x = x - 2 * p1 * u * v - p2 * (3 * u * u + v * v)
            radial_y = y - 2 * p2 * u * v - p1 * (u * u + 3 * v * v)
    z = 1 / np.sqrt(u * u + v * v + 1)
    return np.stack([u * z, v * z, z], axis=-1), seen
