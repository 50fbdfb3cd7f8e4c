"""The orbit's errors. Each is also the built-in that mjorbit raises in its place."""

from collections.abc import Iterable

from robot_sim.errors import (
    InvalidValueError,
    UnavailableError,
    UnknownNameError,
    UnstablePhysicsError,
)


class OrbitError(UnstablePhysicsError, InvalidValueError):
    """The chief is inside the planet, or it, a device or a command is not finite."""


class UnknownElementError(UnknownNameError, InvalidValueError):
    """No body, device, frame or field has the given name."""


class UnknownSensorError(UnknownNameError, RuntimeError):
    """No sensor has the given name."""


class MissingAstropyError(UnavailableError, ModuleNotFoundError):
    """Epochs and Earth's frames need the `frames` extra."""


def require_known(kind: str, name: object, known: Iterable[str], where: str = "") -> None:
    """Refuse a name that is not among the `known`, and suggest the closest."""
    names = list(known)
    if not isinstance(name, str) or not name or name not in names:
        raise UnknownElementError(f"{where}{UnknownNameError.among(kind, name, names)}")
