"""Encoding frames as MP4, GIF or PNG, with no system ffmpeg."""

import contextlib
import importlib
import os
import secrets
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
_GIF_TICKS = 100  # a GIF counts time in hundredths of a second
_GIF_SHORTEST_FRAME = 2  # ticks; browsers stretch anything shorter to a tenth of a second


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


def video_path(path: str | os.PathLike[str]) -> Path:
    """Return `path` if it names a kind of video that can be written."""
    file = Path(path)
    if file.suffix.lower() not in (".mp4", ".gif") or file.is_dir():
        raise InvalidValueError(f"A video needs the name of an .mp4 or .gif file, got {file}.")
    return file


class VideoWriter:
    """Writes MP4, or a looping GIF. The file appears, whole, when the writer is closed."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        fps: float,
        options: Mapping[str, str] = _FOR_WATCHING,
        encoder: str = "libx264",
    ) -> None:
        """`options` are those of the `encoder`, which is FFmpeg's name for one."""
        self.path = video_path(path)
        self._partial = self.path.with_name(f".{self.path.name}.{secrets.token_hex(4)}.partial")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._partial.open("wb")
        except OSError as error:
            raise InvalidValueError(f"Cannot write {self.path}: {error.strerror}.") from None
        kind, rate = self.path.suffix.lower()[1:], Fraction(fps).limit_denominator(1001)
        self._container = container = import_av().open(self._file, "w", format=kind)
        self._encoder = (
            _Gif(container, rate) if kind == "gif" else _Mp4(container, rate, encoder, options)
        )
        self._frames = 0

    def write(self, rgb: NDArray[np.uint8], turns: int = 0) -> None:
        """Add an (H, W, 3) frame, turned counter-clockwise by so many quarters.

        MP4 pads an odd side by a pixel. A GIF skips frames to show at most 50 a second.
        """
        rgb = np.asarray(rgb)
        if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,):
            raise InvalidValueError(
                f"A video's frame must be (H, W, 3) uint8, got {rgb.shape} {rgb.dtype}."
            )
        self._container.mux(self._encoder.encode(rgb, turns, self._frames))
        self._frames += 1

    def close(self) -> None:
        if self._file.closed:
            return
        try:
            with self._file, self._container:
                if self._frames:
                    self._container.mux(self._encoder.flush(self._frames))
            if self._frames:
                self._partial.replace(self.path)
        finally:
            self._partial.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


class _Mp4:
    def __init__(
        self, container: Any, rate: Fraction, encoder: str, options: Mapping[str, str]
    ) -> None:
        from robot_sim.render.cpu.conversions import yuv420  # loads numba

        self._av, self._convert = import_av(), yuv420
        self._stream = container.add_stream(encoder, rate=rate, options=dict(options))
        self._stream.pix_fmt = "yuv420p"

    def encode(self, rgb: NDArray[np.uint8], turns: int, index: int) -> Any:
        if rgb.shape[0] % 2 or rgb.shape[1] % 2:
            rgb, turns = np.rot90(rgb, turns), 0
            rgb = np.pad(rgb, ((0, rgb.shape[0] % 2), (0, rgb.shape[1] % 2), (0, 0)), mode="edge")
        planes, frames = self._convert(rgb, turns), self._av.VideoFrame
        # Without a copy, PyAV 15 rounds the height down to a multiple of 4.
        wrap = frames.from_ndarray if len(planes) % 6 else frames.from_numpy_buffer
        frame = wrap(planes, format="yuv420p")
        if not index:
            self._stream.height, self._stream.width = frame.height, frame.width
        frame.pts = index
        return self._stream.encode(frame)

    def flush(self, frames: int) -> Any:
        return self._stream.encode(None)


class _Gif:
    """Gives each frame a palette of its own, so that none has to wait in memory for the last."""

    def __init__(self, container: Any, rate: Fraction) -> None:
        self._av, self._rate = import_av(), rate
        self._stream = container.add_stream("gif", rate=_GIF_TICKS)
        self._stream.pix_fmt = "pal8"
        self._next_tick = 0
        self._held: list[Any] = []

    def encode(self, rgb: NDArray[np.uint8], turns: int, index: int) -> Any:
        tick = self._tick(index)
        if tick < self._next_tick:
            return []
        rgb = np.ascontiguousarray(np.rot90(rgb, turns))
        if not index:
            self._stream.height, self._stream.width, _ = rgb.shape
            self._palettes = self._palette_filter()
        frame = self._av.VideoFrame.from_numpy_buffer(rgb, format="rgb24")
        frame.pts, frame.time_base = tick, Fraction(1, _GIF_TICKS)
        self._palettes.push(frame)
        ready = self._release(tick)
        self._held = self._stream.encode(self._palettes.pull())
        self._next_tick = tick + _GIF_SHORTEST_FRAME
        return ready

    def flush(self, frames: int) -> Any:
        return self._release(max(self._tick(frames), self._next_tick)) + self._stream.encode(None)

    def _tick(self, index: int) -> int:
        return round(index * _GIF_TICKS / self._rate)

    def _release(self, until: int) -> list[Any]:
        """Return the last frame's packets, now that it is known how long it shows."""
        for packet in self._held:
            packet.duration = until - packet.pts
        return self._held

    def _palette_filter(self) -> Any:
        graph, stream = self._av.filter.Graph(), self._stream
        source = graph.add_buffer(
            width=stream.width,
            height=stream.height,
            format="rgb24",
            time_base=Fraction(1, _GIF_TICKS),
        )
        split, sink = graph.add("split"), graph.add("buffersink")
        choose = graph.add("palettegen", "stats_mode=single")
        use = graph.add("paletteuse", "new=1:dither=none")
        source.link_to(split)
        split.link_to(use, 0, 0)
        split.link_to(choose, 1, 0)
        choose.link_to(use, 0, 1)
        use.link_to(sink)
        graph.configure()
        return graph
