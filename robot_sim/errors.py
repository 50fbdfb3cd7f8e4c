"""The exception classes. Each is also the built-in exception that a caller would expect."""

import difflib
from collections.abc import Iterable


class RobotSimError(Exception):
    """The base class of every error that robot_sim raises."""


class InvalidValueError(RobotSimError, ValueError):
    """An argument is out of range, not finite or of the wrong shape."""


class InvalidTypeError(InvalidValueError, TypeError):
    """An argument has the wrong type."""


class ModelError(RobotSimError, ValueError):
    """A scene or model is missing, malformed or lacks something that is needed."""


class UnknownNameError(RobotSimError, KeyError):
    """No joint, camera, body or other thing has the given name."""

    def __str__(self) -> str:
        # KeyError would print the message's repr, quotes and all.
        return Exception.__str__(self)

    @classmethod
    def among(cls, kind: str, name: object, known: Iterable[str]) -> "UnknownNameError":
        """Return an error that suggests the closest of the `known` names and lists them."""
        names = [each for each in known if each]
        close = difflib.get_close_matches(str(name), names, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        listed = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
        return cls(f"No {kind} {name!r}.{hint} Choose from: {listed or '(none)'}.")


class UnsupportedError(InvalidValueError, NotImplementedError):
    """The call makes no sense for this joint, or in this mode."""


class NotRunningError(RobotSimError, ConnectionError):
    """The simulator was not started, was stopped or has died."""


class SimulatorTimeoutError(RobotSimError, TimeoutError):
    """The simulator is alive but does not answer."""


class UnstablePhysicsError(RobotSimError, RuntimeError):
    """The physics has diverged. Time stands still until you reset it or restore a state."""


class UnavailableError(RobotSimError, RuntimeError):
    """This machine lacks something that the call needs, such as a display or OpenGL."""


class DatasetError(RobotSimError, ValueError):
    """A dataset cannot be read, or cannot be written as asked."""


class LimitWarning(UserWarning):
    """A command was clamped to a limit or stopped by a guard, or a planned motion failed."""
