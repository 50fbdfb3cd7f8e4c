"""Calls and their outcomes as bytes, which anything in between can pass on unread."""

import contextlib
import io
import pickle
import traceback
from collections.abc import Callable
from typing import Any

from robot_sim.errors import InvalidTypeError, RobotSimError
from robot_sim.jobs.errors import JobError


class _CallPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if getattr(value, "__module__", None) == "__main__":
            name = getattr(value, "__qualname__", type(value).__qualname__)
            raise pickle.PicklingError(f"{name} is defined in the main script")
        return NotImplemented


def pack_call(function: Callable[..., Any], args: tuple[Any, ...]) -> bytes:
    packed = io.BytesIO()
    try:
        _CallPickler(packed, pickle.HIGHEST_PROTOCOL).dump((function, args))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InvalidTypeError(
            f"Cannot send the job to a worker: {error}. Pass plain data, and define functions "
            "and classes at the top level of a module that can be imported."
        ) from None
    return packed.getvalue()


def run_call(call: bytes) -> bytes:
    """Make a packed call and return its packed outcome, whatever it raises."""
    try:
        function, args = pickle.loads(call)
        return pickle.dumps((function(*args), None), pickle.HIGHEST_PROTOCOL)
    except BaseException as error:
        return pickle.dumps((_pack_error(error), traceback.format_exc().rstrip()))


def unpack_outcome(outcome: bytes) -> Any:
    """Return what the call returned, or raise what it raised."""
    try:
        value, trace = pickle.loads(outcome)
    except Exception as error:
        raise JobError(
            f"Cannot read the result of a job: {error!r}. Return plain data from it."
        ) from error
    if trace is None:
        return value
    failure = JobError(f"A job failed in its worker:\n{trace}")
    try:
        original = pickle.loads(value)
    except Exception:  # its class may exist only on the worker
        original = None
    if original is None:
        raise failure
    raise original from failure


def _pack_error(error: BaseException) -> bytes:
    """Pickle an error that explains itself and survives the trip; otherwise pickle None."""
    if isinstance(error, RobotSimError | OSError):
        with contextlib.suppress(Exception):
            packed = pickle.dumps(error)
            if str(pickle.loads(packed)) == str(error):
                return packed
    return pickle.dumps(None)
