"""The short names and the frame size that datasets give Stretch's cameras."""

from robot_sim.errors import InvalidTypeError
from robot_sim.robots.stretch.enums import FEATURE_NAMES, SHORT_NAMES, StretchCameras, camera_name

DEFAULT_SIZE = (384, 240)


def simulator_camera(name: StretchCameras | str) -> str:
    """Return the name by which the simulator knows a camera."""
    if not isinstance(name, StretchCameras | str):
        raise InvalidTypeError(f'A camera is a name such as "gripper", got {name!r}.')
    own = camera_name(name)
    return SHORT_NAMES.get(own, own)


def feature_name(name: StretchCameras | str) -> str:
    """Return what follows "observation.images." for a camera. A scene's cameras keep their name."""
    own = simulator_camera(name)
    return FEATURE_NAMES.get(own, own)
