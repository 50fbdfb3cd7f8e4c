"""What a sensor asks of a renderer, whichever backend draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol, get_args

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.render.lens import CameraIntrinsics
from robot_sim.render.scene_changes import SceneChanges

Kind = Literal["rgb", "depth", "segmentation"]

LENSES_KEPT = 16  # how many lenses a backend keeps its tables for

_CHANNELS = {"rgb": (3,), "depth": (), "segmentation": (2,)}
_DTYPES = {"rgb": np.uint8, "depth": np.float32, "segmentation": np.int32}


def image_shape(kind: Kind, height: int, width: int) -> tuple[int, ...]:
    """Return the array shape of an image of this kind."""
    return (height, width, *_CHANNELS[kind])


def image_dtype(kind: Kind) -> np.dtype[Any]:
    """Return the element type of an image of this kind."""
    return np.dtype(_DTYPES[kind])


class Eye(NamedTuple):
    """A camera's pose in the world, and its clipping planes, in metres."""

    position: NDArray[Any]
    down: NDArray[Any]
    ahead: NDArray[Any]
    near: float
    far: float


class Viewpoint(NamedTuple):
    """The pose of a camera that is not in the model, in the terms of MuJoCo's free camera."""

    lookat: tuple[float, float, float]
    distance: float
    azimuth: float
    """In degrees, as is the elevation."""
    elevation: float

    def eye(self) -> Eye:
        """Return the pose, with clipping planes in proportion to the distance."""
        turn, tilt = math.radians(self.azimuth), math.radians(self.elevation)
        level, up = np.array([math.cos(turn), math.sin(turn), 0]), np.array([0, 0, 1])
        ahead = math.cos(tilt) * level + math.sin(tilt) * up
        down = math.sin(tilt) * level - math.cos(tilt) * up
        position = np.array(self.lookat) - self.distance * ahead
        return Eye(position, down, ahead, self.distance / 4, self.distance * 200)

    def camera(self) -> mujoco.MjvCamera:
        camera = mujoco.MjvCamera()
        camera.lookat, camera.distance, camera.azimuth, camera.elevation = self
        return camera


@dataclass(frozen=True)
class View:
    """One image, seen from the pose of a camera of the model, or from one of its own.

    Attributes:
        camera_id: The MuJoCo camera that gives the pose, or -1 with a `viewpoint`.
        intrinsics: Size and lens; those of the MuJoCo camera are not used.
        kind: "rgb" is (H, W, 3) uint8. "depth" is (H, W) float32 metres along the optical axis
            (along the ray for a fisheye), 0 where nothing is hit. "segmentation" is (H, W, 2)
            int32 of object id and object type, -1 where nothing is hit.
        max_depth: Metres past which depth reads 0.
        near: Metres within which nothing is drawn; by default the model's near plane.
        viewpoint: The pose, in place of a camera's.
        changes: What differs from the model. Views that are drawn together have the same.
    """

    camera_id: int
    intrinsics: CameraIntrinsics
    kind: Kind
    max_depth: float = math.inf
    near: float | None = None
    viewpoint: Viewpoint | None = None
    changes: SceneChanges | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise UnknownNameError.among("kind of image", self.kind, get_args(Kind))
        if not (self.max_depth > 0 if self.near is None else 0 < self.near < self.max_depth):
            raise InvalidValueError(
                f"A view needs 0 < near < max_depth, got {self.near} and {self.max_depth}."
            )

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The shape of this view's image."""
        return image_shape(self.kind, self.intrinsics.height, self.intrinsics.width)

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """The element type of this view's image."""
        return image_dtype(self.kind)

    @property
    def layout(self) -> tuple[tuple[tuple[int, ...], str]]:
        """The shape and element type, in the form that sensors give them."""
        return ((self.shape, self.dtype.str),)

    def empty(self) -> NDArray[Any]:
        """Return an uninitialised image for this view."""
        return np.empty(self.shape, self.dtype)


class ViewRenderer(Protocol):
    """Draws views of one model. Create, use and close it on one thread."""

    @property
    def name(self) -> str:
        """The backend: "cpu" or "gl"."""

    def render(
        self, data: mujoco.MjData, views: Sequence[View], outputs: Sequence[NDArray[Any]]
    ) -> None:
        """Fill each C-contiguous output with its view of `data`, whose kinematics have run."""

    def refresh(self) -> None:
        """Take up edits to the model's textures, meshes and the like, which are otherwise kept."""

    def close(self) -> None:
        """Free threads and contexts. It may be called again."""


def check_outputs(
    model: mujoco.MjModel, views: Sequence[View], outputs: Sequence[NDArray[Any]]
) -> None:
    """Refuse outputs that do not fit their views, since backends write to them unchecked."""
    if len(views) != len(outputs):
        raise InvalidValueError(f"Got {len(views)} views but {len(outputs)} outputs.")
    for view, output in zip(views, outputs, strict=True):
        if view.viewpoint is None and not 0 <= view.camera_id < model.ncam:
            raise InvalidValueError(
                f"No camera has id {view.camera_id}; the model has {model.ncam}."
            )
        fits = output.shape == view.shape and output.dtype == view.dtype
        if not (fits and output.flags.c_contiguous and output.flags.writeable):
            raise InvalidValueError(
                f"A {view.kind} view needs a writable C-contiguous {view.dtype} array of shape "
                f"{view.shape}, got {output.dtype} {output.shape}. View.empty() makes one."
            )


def aim_camera(camera: mujoco.MjvGLCamera, lens: CameraIntrinsics, eye: Eye) -> None:
    """Give an OpenGL camera a pose, and the frustum of a lens."""
    orthographic = lens.model == "orthographic"
    kinds = mujoco.mjtProjection
    camera.orthographic = orthographic
    camera.projection = kinds.mjPROJ_ORTHOGRAPHIC if orthographic else kinds.mjPROJ_PERSPECTIVE
    camera.pos, camera.up, camera.forward = eye.position, -eye.down, eye.ahead
    camera.frustum_near, camera.frustum_far = eye.near, eye.far
    across, down = ((1.0 if orthographic else eye.near) / focal for focal in (lens.fx, lens.fy))
    camera.frustum_width = across * lens.width / 2
    camera.frustum_center = across * ((lens.width - 1) / 2 - lens.cx)
    camera.frustum_top = down * (lens.cy + 0.5)
    camera.frustum_bottom = down * (lens.cy + 0.5 - lens.height)
