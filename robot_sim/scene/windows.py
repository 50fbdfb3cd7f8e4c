"""The windows of a scene, and the threads that keep them up to date."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from robot_sim.core.processes import spawn
from robot_sim.core.world import World
from robot_sim.scene.capture import Cameras
from robot_sim.viewer.config import ViewerConfig
from robot_sim.viewer.mirror import Controls
from robot_sim.viewer.native import NativeViewer

_FEED_WINDOW = Path(__file__).with_name("feed_window.py")
_WIDTH, _HEIGHT = 480, 360
_FEED = {"height": _HEIGHT, "width": _WIDTH, "threads": 1}
_FRAME_SECONDS = 1 / 30
_CLOSE_SECONDS = 5.0


class Windows:
    """The viewer, and a window for each of some cameras."""

    def __init__(
        self,
        world: World,
        controls: Controls,
        cameras: Cameras,
        shown: Sequence[int],
        on_close: Callable[[], None],
    ) -> None:
        """`on_close` is called when the viewer has gone, whoever closed it."""
        self._world, self._cameras, self._on_close = world, cameras, on_close
        self._closing = threading.Event()
        if shown:  # Loading the renderer hogs the GIL, so have it done before time runs.
            cameras.capture(shown[0], None, _FEED)
        self._viewer = NativeViewer(
            world,
            ViewerConfig("managed"),
            controls,
            keys={"Q": self._closing.set},
            advice="Use headless=True.",
        )
        self.handle = self._viewer.handle
        self._feeds = [(camera, self._open_feed(camera, n)) for n, camera in enumerate(shown)]
        jobs = [self._show_world, self._show_feeds] if shown else [self._show_world]
        self._threads = [
            threading.Thread(target=job, name="robot_sim scene window", daemon=True) for job in jobs
        ]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._closing.set()
        if not self._world.lock.is_held():  # or they may be waiting for it, and end afterwards
            for thread in self._threads:
                thread.join(_CLOSE_SECONDS)
        self._viewer.close()
        self._close_feeds()

    def _show_world(self) -> None:
        try:
            self._viewer.run(self._closing)
        finally:
            self._closing.set()
            self._on_close()
            self._viewer.close()
            self._close_feeds()

    def _open_feed(self, camera: int, index: int) -> subprocess.Popen[bytes]:
        name = "free" if camera < 0 else self._world.model.camera(camera).name or camera
        # SDL would otherwise start OpenGL just to copy a picture.
        quiet = {"PYGAME_HIDE_SUPPORT_PROMPT": "1", "SDL_FRAMEBUFFER_ACCELERATION": "0"}
        process, _ = spawn(
            *(_FEED_WINDOW, f"Camera {name}", _WIDTH, _HEIGHT, index),
            stdin=subprocess.PIPE,
            env=os.environ | (quiet if sys.platform == "linux" else {}),
            start_new_session=True,  # Ctrl-C is for the user's program to handle
        )
        return process

    def _show_feeds(self) -> None:
        with contextlib.ExitStack() as pipes:
            pipes.enter_context(contextlib.suppress(BrokenPipeError))
            feeds = [(camera, pipes.enter_context(p.stdin)) for camera, p in self._feeds if p.stdin]
            while feeds and not self._closing.is_set():
                start = time.monotonic()
                for camera, pipe in feeds.copy():
                    try:
                        pipe.write(self._cameras.capture(camera, None, _FEED).data)
                        pipe.flush()
                    except BrokenPipeError:  # that window was closed
                        feeds.remove((camera, pipe))
                # Slow cameras lose frames, and leave half of a core to everything else.
                took = time.monotonic() - start
                self._closing.wait(max(_FRAME_SECONDS - took, took))

    def _close_feeds(self) -> None:
        for _, process in self._feeds:
            process.kill()
            process.wait()
