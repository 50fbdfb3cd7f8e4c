"""Writing frames to a video file, with no system ffmpeg."""

import contextlib
import importlib
import os
import sys
from fractions import Fraction
from pathlib import Path
from types import ModuleType
from typing import Self

import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidValueError


def import_av() -> ModuleType:
    """Import PyAV in a way that leaves the user's OpenCV windows working."""
    # Both wheels bundle X11 libraries, and cv2.imshow hangs if PyAV's are loaded first.
    if sys.platform == "linux" and os.environ.get("DISPLAY") and "av" not in sys.modules:
        with contextlib.suppress(ImportError):
            importlib.import_module("cv2")
    return importlib.import_module("av")


class VideoWriter:
    """Writes H.264 in MP4. The file appears when the writer is closed, and is always whole."""

    def __init__(self, path: str | os.PathLike[str], fps: float) -> None:
        self.path = Path(path)
        if self.path.suffix.lower() != ".mp4" or self.path.is_dir():
            raise InvalidValueError(f"A video needs the name of an .mp4 file, got {self.path}.")
        self._partial = self.path.with_name(f".{self.path.name}.{os.getpid()}.partial")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._partial.open("wb")
        except OSError as error:
            raise InvalidValueError(f"Cannot write {self.path}: {error.strerror}.") from None
        self._av = import_av()
        self._container = self._av.open(self._file, "w", format="mp4")
        rate = Fraction(fps).limit_denominator(1001)
        options = {"crf": "20", "preset": "veryfast"}
        self._stream = self._container.add_stream("libx264", rate=rate, options=options)
        self._stream.pix_fmt = "yuv420p"
        self._frames = 0

    def write(self, rgb: NDArray[np.uint8]) -> None:
        """Add an (H, W, 3) frame. An odd side is padded by a pixel, which the codec needs."""
        height, width, _ = rgb.shape
        if height % 2 or width % 2:
            rgb = np.pad(rgb, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
        if not self._frames:
            self._stream.height, self._stream.width, _ = rgb.shape
        frame = self._av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
        frame.pts = self._frames
        self._container.mux(self._stream.encode(frame))
        self._frames += 1

    def close(self) -> None:
        if self._file.closed:
            return
        try:
            with self._file, self._container:
                if self._frames:
                    self._container.mux(self._stream.encode(None))
            if self._frames:
                self._partial.replace(self.path)
        finally:
            self._partial.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()
