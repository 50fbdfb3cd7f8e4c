"""Encoding frames as video or PNG, with no system ffmpeg."""

import contextlib
import importlib
import os
import sys
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidValueError

_FOR_WATCHING = {"crf": "20", "preset": "veryfast"}


def import_av() -> ModuleType:
    """Import PyAV in a way that leaves the user's OpenCV windows working."""
    # Both wheels bundle X11 libraries, and cv2.imshow hangs if PyAV's are loaded first.
    if sys.platform == "linux" and os.environ.get("DISPLAY") and "av" not in sys.modules:
        with contextlib.suppress(ImportError):
            importlib.import_module("cv2")
    return importlib.import_module("av")


def png_bytes(image: NDArray[Any]) -> bytes:
    """Encode (H, W, 3) uint8 RGB, or (H, W) uint16."""
    av, is_grey = import_av(), image.ndim == 2
    codec = av.CodecContext.create("png", "w")
    codec.height, codec.width = image.shape[:2]
    codec.pix_fmt, codec.thread_count = "gray16be" if is_grey else "rgb24", 1
    codec.options = {"pred": "up", "compression_level": "3"}
    frame = av.VideoFrame.from_ndarray(image, format=codec.pix_fmt)
    return b"".join(map(bytes, codec.encode(frame) + codec.encode(None)))


class VideoWriter:
    """Writes H.264 in MP4. The file appears when the writer is closed, and is always whole."""

    def __init__(
        self, path: str | os.PathLike[str], fps: float, options: Mapping[str, str] = _FOR_WATCHING
    ) -> None:
        """`options` are those of the x264 encoder."""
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
        self._stream = self._container.add_stream("libx264", rate=rate, options=dict(options))
        self._stream.pix_fmt = "yuv420p"
        self._converter = self._av.video.reformatter.VideoReformatter()
        self._frames = 0

    def write(self, rgb: NDArray[np.uint8], turns: int = 0) -> None:
        """Add an (H, W, 3) frame, turned counter-clockwise by so many quarters.

        An odd side is padded by a pixel, which the codec needs.
        """
        rgb = np.ascontiguousarray(rgb)
        if turns:  # moving whole pixels is several times faster than moving their bytes
            rgb = np.rot90(rgb.view("V3"), turns).copy().view(np.uint8)
        height, width, _ = rgb.shape
        if height % 2 or width % 2:
            rgb = np.pad(rgb, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
        if not self._frames:
            self._stream.height, self._stream.width, _ = rgb.shape
        frame = self._av.VideoFrame.from_numpy_buffer(rgb, format="rgb24")
        frame = self._converter.reformat(frame, format="yuv420p", threads=1)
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
