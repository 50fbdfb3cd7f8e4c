"""A client's hold on telemetry and films that the simulator is recording."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from robot_sim.errors import InvalidTypeError
from robot_sim.service.link import Link

if TYPE_CHECKING:
    from robot_sim.runtime.recorder import Recorder


class Recording:
    """What `record` returns. The end of `with` closes it, and so does the client's `stop`."""

    def __init__(self, link: Link, recorders: "Sequence[Recorder]") -> None:
        from robot_sim.runtime import SignalManager, VideoRecorder

        if not recorders or not all(type(r) in (SignalManager, VideoRecorder) for r in recorders):
            raise InvalidTypeError(
                f"record takes a SignalManager or VideoRecorder of the runtime, got {recorders}."
            )
        for recorder in recorders:
            recorder.session.hand_over()
        self._link = link
        self._number: int | None = link.call("record", recorders, measures=True)
        for recorder in recorders:
            recorder.session.abandon()  # so that a later request raises, and is not lost

    def close(self) -> None:
        """Stop recording, and return when the files are written. It may be repeated."""
        number, self._number = self._number, None
        if number is not None:
            self._link.call("finish_recording", number, measures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()
