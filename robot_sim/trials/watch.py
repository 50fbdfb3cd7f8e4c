"""The window of `robot-sim trials watch`."""

import contextlib
import copy
import re
import textwrap
import time

import mujoco

from robot_sim.callbacks import empty_model
from robot_sim.errors import UnavailableError
from robot_sim.jobs.progress import say
from robot_sim.trials.rebuild import Rebuilder, Recipe
from robot_sim.viewer.config import has_display
from robot_sim.viewer.window import Window

_POLL_SECONDS = 0.05
_VIEW = ("lookat", "distance", "azimuth", "elevation")
_MAX_LINES, _MAX_COLUMNS = 5, 60
_ADVICE = "On macOS, start it as `mjpython -m robot_sim trials watch`."


def watch(recipe: Recipe) -> None:
    """Show the latest model that could be built, until the window is closed."""
    if not has_display():
        raise UnavailableError("`trials watch` opens a window, and there is no display.")
    model = copy.copy(empty_model())
    data, has_model = mujoco.MjData(model), False
    window = Window(model, data, show_ui=False, on_key=lambda key: None, advice=_ADVICE)
    with contextlib.closing(window), contextlib.closing(Rebuilder(recipe)) as rebuilder:
        say(f"Watching {recipe.file}. Close the window or press Ctrl-C to stop.")
        _write(window, "Building...")
        while window.handle.is_running():
            if isinstance(built := rebuilder.poll(), str):
                say(f"{built.rstrip()}\nThe model was not built. Fix the file and save it again.")
                _write(window, _in_short(built))
            elif built is not None:
                model, data = built, mujoco.MjData(built)
                _show(window, model, data, keep_view=has_model)
                has_model = True
                say(f"Built at {time.strftime('%X')}, with {model.ngeom} geoms.")
            _pose(model, data)  # so that the window's sliders move the joints
            window.sync()
            time.sleep(_POLL_SECONDS)


def _show(window: Window, model: mujoco.MjModel, data: mujoco.MjData, *, keep_view: bool) -> None:
    camera = window.handle.cam
    view = {name: copy.copy(getattr(camera, name)) for name in _VIEW}
    _pose(model, data)
    window.load(model, data)
    with window.handle.lock():
        mujoco.mjv_defaultFreeCamera(model, camera)
        for name in view if keep_view else ():
            setattr(camera, name, view[name])
    window.handle.clear_texts()


def _pose(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Compute what is drawn. `mj_forward` would also find contacts, which can fail."""
    for stage in ("kinematics", "comPos", "camlight", "flex", "tendon"):
        getattr(mujoco, f"mj_{stage}")(model, data)


def _in_short(problem: str) -> str:
    """Return a traceback's last place and the start of its message, in the window's ASCII."""
    places = re.findall(r'([^/"]+)", (line \d+)', problem)
    message = problem.rpartition("\n  ")[2].partition("\n")[2] if places else problem
    text = message.encode("ascii", "replace").decode()
    heading = f"Not built: {', '.join(places[-1])}" if places else "Not built:"
    return "\n".join([heading, *textwrap.wrap(text, _MAX_COLUMNS, max_lines=_MAX_LINES)])


def _write(window: Window, text: str) -> None:
    window.handle.set_texts((None, mujoco.mjtGridPos.mjGRID_TOPLEFT, text, None))
