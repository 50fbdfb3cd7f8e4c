"""A client's handle of the telemetry and videos that the simulator is recording."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from robot_sim.errors import InvalidTypeError
from robot_sim.simulation.connection import Connection

if TYPE_CHECKING:
    from robot_sim.runtime.recorder import Recorder


class Recording:
    """A recording in progress. The end of a `with` block closes it, as does the client's `stop`."""

    def __init__(self, connection: Connection, recorders: "Sequence[Recorder]") -> None:
        from robot_sim.runtime import SignalManager, VideoRecorder

        if not recorders or not all(type(r) in (SignalManager, VideoRecorder) for r in recorders):
            raise InvalidTypeError(
                f"record takes a SignalManager or VideoRecorder of the runtime, got {recorders}."
            )
        for recorder in recorders:
            recorder.session.hand_over()
        self._connection, self._owner = connection, os.getpid()
        self._number: int | None = connection.call("record", recorders)
        for recorder in recorders:
            recorder.session.abandon()  # so that a later request raises, and is not lost

    def close(self) -> None:
        """Stop recording, and return when the files are written. It is safe to call twice."""
        number, self._number = self._number, None
        if number is not None and os.getpid() == self._owner:  # not in a forked child
            self._connection.call("finish_recording", number)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()
