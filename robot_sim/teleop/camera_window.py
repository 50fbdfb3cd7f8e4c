"""Showing the cameras in an OpenCV window, which needs the main thread."""

import contextlib
import os
import sys
from typing import Any

import numpy as np

from robot_sim.clients.client import AnyRobot
from robot_sim.core.processes import run_python
from robot_sim.errors import InvalidValueError, SimulatorTimeoutError, UnavailableError
from robot_sim.teleop.ending import until_stopped
from robot_sim.teleop.feeds import Picture, View, aspects_of
from robot_sim.teleop.mosaic import arrange

_TITLE = "robot_sim cameras"
_LARGEST = (1280, 800)
_GAP = 8
_BACKGROUND, _TEXT, _MINT = (25, 18, 15), (242, 233, 228), (200, 235, 110)  # BGR
_QUIT_KEYS = (ord("q"), ord("Q"), ord("."), 27)
_POLL_MS = 10
_TRIAL = "import cv2; cv2.namedWindow('robot_sim'); cv2.destroyAllWindows()"


def require_opencv_window() -> None:
    """Raise unless OpenCV can open a window. Without a display it would abort the process."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise UnavailableError(
            "There is no display to show the cameras on. Connect with `ssh -X`, or watch the "
            "scene in a browser: robot-sim teleop --viewer web."
        )
    trial = run_python("-c", _TRIAL)
    if trial.returncode:
        raise UnavailableError(
            "OpenCV cannot open a window. Check DISPLAY, and that opencv-python is installed "
            f"rather than opencv-python-headless. It said:\n{trial.stderr.strip()}"
        )


def show_cameras(sim: AnyRobot, *, overview: bool) -> None:
    """Show the cameras until Q or Escape is pressed, or the window or simulator is closed."""
    view = View(sim.connection, sim.robot_name, overview=overview, bgr=True)
    if not view.pull().pictures:
        raise InvalidValueError("No camera is on. Name some with --cameras, or leave that out.")
    import cv2

    cv2.namedWindow(_TITLE, cv2.WINDOW_NORMAL | cv2.WINDOW_KEEPRATIO | cv2.WINDOW_GUI_NORMAL)
    try:
        with until_stopped(sim):
            _show_until_closed(cv2, view)
    finally:
        with contextlib.suppress(cv2.error):
            cv2.destroyWindow(_TITLE)


def _show_until_closed(cv2: Any, view: View) -> None:
    shown = None
    while True:
        with contextlib.suppress(SimulatorTimeoutError):  # the picture stands still meanwhile
            sensed = view.pull()
            if sensed.pictures is not shown:
                sheet = _compose(cv2, sensed.pictures, sensed.camera_fps)
                cv2.imshow(_TITLE, sheet)
                if shown is None:
                    cv2.resizeWindow(_TITLE, sheet.shape[1], sheet.shape[0])
                shown = sensed.pictures
        if cv2.waitKey(_POLL_MS) in _QUIT_KEYS or _is_closed(cv2):
            return


def _is_closed(cv2: Any) -> bool:
    try:
        return bool(cv2.getWindowProperty(_TITLE, cv2.WND_PROP_VISIBLE) == 0)
    except cv2.error:
        return True


def _compose(cv2: Any, pictures: dict[str, Picture], fps: float) -> Picture:
    """Return one BGR picture of all cameras, with their names and the frame rate."""
    boxes = np.array(arrange(aspects_of(pictures), *_LARGEST, _GAP))
    boxes[:, :2] += _GAP - boxes[:, :2].min(axis=0)
    width, height = (boxes[:, :2] + boxes[:, 2:]).max(axis=0) + _GAP
    sheet = np.empty((height, width, 3), np.uint8)
    cv2.rectangle(sheet, (0, 0), (width, height), _BACKGROUND, cv2.FILLED)
    for (name, picture), (x, y, w, h) in zip(pictures.items(), boxes.tolist(), strict=True):
        sheet[y : y + h, x : x + w] = cv2.resize(picture, (w, h))
        _label(cv2, sheet, name, (x + 8, y + 8), _TEXT)
    x, y, _, h = boxes[0].tolist()
    _label(cv2, sheet, f"{fps:.0f} fps", (x + 8, y + h - 32), _MINT)
    return sheet


def _label(
    cv2: Any, sheet: Picture, text: str, corner: tuple[int, int], color: tuple[int, int, int]
) -> None:
    (x, y), font, scale = corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5
    (width, _), _ = cv2.getTextSize(text, font, scale, 1)
    cv2.rectangle(sheet, corner, (x + width + 16, y + 24), _BACKGROUND, cv2.FILLED)
    cv2.putText(sheet, text, (x + 8, y + 17), font, scale, color, 1, cv2.LINE_AA)
