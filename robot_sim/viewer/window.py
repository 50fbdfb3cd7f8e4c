"""Opening and closing MuJoCo's own window, with guards against its hangs and crashes."""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, ClassVar

import mujoco

from robot_sim.errors import UnavailableError
from robot_sim.render.backends import probe_gl

_OPEN_SECONDS = 30.0
_CLOSE_SECONDS = 5.0
_NICENESS = 5


class Window:
    """MuJoCo's passive viewer, showing `model` and `data`. A process can have one at a time."""

    _latest: "ClassVar[Window | None]" = None
    _opening = threading.Lock()

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        *,
        show_ui: bool,
        on_key: Callable[[int], None],
        advice: str,
    ) -> None:
        """`on_key` gets GLFW's key codes on the window's thread. `advice` ends every error."""
        with Window._opening:
            if Window._latest is not None:
                # Each polls GLFW on a thread of its own, and two of those crash the process.
                if Window._latest.handle.is_running():
                    raise UnavailableError(
                        "This process has a viewer open already, and can have only one. Stop that "
                        f"scene to open another. {advice}"
                    )
                Window._latest.close()
            self._open(model, data, show_ui, on_key, advice)
            Window._latest = self

    def sync(self) -> None:
        """Show `model` and `data` as they are now, and let the person's input change them."""
        with contextlib.suppress(mujoco.UnexpectedError):  # the window has just been closed
            self._sync()

    def load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """Show another model in the same window. The view and the selection may be reset."""
        # MuJoCo's handle has no public way, and a new window would lose its place and size.
        if (window := self.handle._get_sim()) is None:  # noqa: SLF001
            return
        self._lower_quality(model)
        # This waits for the window's next frame, and so for ever if the window is closed first.
        loading = threading.Thread(target=_load, args=(window, model, data), daemon=True)
        loading.start()
        while loading.is_alive() and self.handle.is_running():
            loading.join(0.1)

    def close(self) -> None:
        """Return once the window is gone: exiting while it is being torn down would crash."""
        self.handle.close()
        for thread in self._threads:
            thread.join(_CLOSE_SECONDS)

    def _open(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        show_ui: bool,
        on_key: Callable[[int], None],
        advice: str,
    ) -> None:
        self._accelerated = _try_opengl(advice)
        self._lower_quality(model)
        opened: Future[Any] = Future()
        self._threads: list[threading.Thread] = []

        def launch() -> None:
            try:
                from mujoco.viewer import launch_passive

                _yield_to_physics()
                before = set(threading.enumerate())
                panels = {"show_left_ui": show_ui, "show_right_ui": show_ui}
                handle = launch_passive(model, data, key_callback=on_key, **panels)
                started = set(threading.enumerate()) - before
                self._threads = [each for each in started if "_launch_internal" in each.name]
                opened.set_result(handle)
            except Exception as error:
                opened.set_exception(error)

        threading.Thread(target=launch, name="robot_sim window", daemon=True).start()
        try:
            self.handle = opened.result(_OPEN_SECONDS)
        except (TimeoutError, ImportError, RuntimeError, mujoco.FatalError) as error:
            opened.add_done_callback(lambda late: late.exception() or late.result().close())
            cause = str(error) or f"it did not appear within {_OPEN_SECONDS:g} s"
            raise UnavailableError(f"The viewer's window cannot open: {cause}. {advice}") from None
        # The window reads `data` in a sync, so only the thread that writes `data` may ask for one.
        self._sync, self.handle.sync = self.handle.sync, lambda state_only=False: None
        if not self._accelerated:
            # In software each of these costs more than the rest of the picture.
            for effect in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
                self.handle.user_scn.flags[effect] = False

    def _lower_quality(self, model: mujoco.MjModel) -> None:
        if not self._accelerated:
            model.vis.quality.shadowsize = model.vis.quality.offsamples = 0


def _load(window: Any, model: mujoco.MjModel, data: mujoco.MjData) -> None:
    kind: Any = type(window)
    with _loading_lock(kind), contextlib.suppress(mujoco.UnexpectedError):  # it has closed
        window.load(model, data, "")


@functools.cache
def _loading_lock(kind: Any) -> threading.Lock:
    """Keep MuJoCo from destroying a closed window under a load, which freezes the process."""
    lock, destroy = threading.Lock(), kind.destroy

    def destroy_unless_loading(window: Any) -> None:
        if lock.acquire(timeout=1):
            destroy(window)
            lock.release()

    kind.destroy = destroy_unless_loading
    return lock


def _try_opengl(advice: str) -> bool:
    """Return whether a GPU draws windows here, having tried one in a process that may crash."""
    if sys.platform == "darwin":
        return True
    (status,) = probe_gl(["glfw"])
    if not status.works:
        raise UnavailableError(
            f"The viewer's window cannot open: {status.problem.rstrip('.')}. It needs a working "
            f"display with OpenGL (Debian: libgl1). {advice}"
        )
    return status.hardware


def _yield_to_physics() -> None:
    """Lower the priority of this thread, and so of the drawing threads that it starts."""
    if sys.platform == "linux":  # elsewhere a priority is the whole process's
        with contextlib.suppress(OSError):
            os.nice(_NICENESS)
