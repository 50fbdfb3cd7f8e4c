"""What a sensor asks of a renderer, whichever backend draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, get_args

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.render.lens import CameraIntrinsics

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


@dataclass(frozen=True)
class View:
    """One image, seen from the pose of a camera of the model.

    Attributes:
        camera_id: The MuJoCo camera that gives the pose.
        intrinsics: Size and lens; those of the MuJoCo camera are not used.
        kind: "rgb" is (H, W, 3) uint8. "depth" is (H, W) float32 metres along the optical axis
            (along the ray for a fisheye), 0 where nothing is hit. "segmentation" is (H, W, 2)
            int32 of object id and object type, -1 where nothing is hit.
        max_depth: Metres past which depth reads 0.
        near: Metres within which nothing is drawn; by default the model's near plane.
    """

    camera_id: int
    intrinsics: CameraIntrinsics
    kind: Kind
    max_depth: float = math.inf
    near: float | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise UnknownNameError.among("kind of image", self.kind, get_args(Kind))
        if not (self.max_depth > 0 if self.near is None else 0 < self.near < self.max_depth):
            raise InvalidValueError(
                f"A view needs 0 < near < max_depth, got {self.near} and {self.max_depth}."
            )

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of this view's image."""
        return image_shape(self.kind, self.intrinsics.height, self.intrinsics.width)

    @property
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


class Eye(NamedTuple):
    """A camera's pose in the world, and its clipping planes, in metres."""

    position: NDArray[Any]
    down: NDArray[Any]
    ahead: NDArray[Any]
    near: float
    far: float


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
        if not 0 <= view.camera_id < model.ncam:
            raise InvalidValueError(
                f"No camera has id {view.camera_id}; the model has {model.ncam}."
            )
        fits = output.shape == view.shape and output.dtype == view.dtype
        if not (fits and output.flags.c_contiguous and output.flags.writeable):
            raise InvalidValueError(
                f"A {view.kind} view needs a writable C-contiguous {view.dtype} array of shape "
                f"{view.shape}, got {output.dtype} {output.shape}. View.empty() makes one."
            )
