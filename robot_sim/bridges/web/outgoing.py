"""The messages that a page gets. Each belongs to a stream, and replaces the one before it."""

import io
import json
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from robot_sim.teleop.bindings import Bindings
from robot_sim.teleop.feeds import Picture, aspects_of
from robot_sim.teleop.readout import LIDAR_RANGE, Gauge, Readout, fixed
from robot_sim.teleop.recording import EPISODE_ACTIONS
from robot_sim.teleop.request import Action

BUTTON_ACTIONS = {Action.STOP, Action.NEXT_ROBOT, *EPISODE_ACTIONS}
"""The page has a button for each of these that is bound to a key."""

_QUALITY, _LOW_QUALITY, _SMALL_WIDTH = 80, 50, 256


class Frame:
    """A camera's picture. It is encoded when a tab is ready for it, and once for all tabs."""

    def __init__(self, camera: str, picture: Picture) -> None:
        self.stream, self.picture, self._camera = f"camera {camera}", picture, camera
        self._encoded: dict[bool, bytes] = {}

    def encode(self, *, small: bool) -> bytes:
        """Return a line of JSON that names the stream and the camera, followed by a JPEG."""
        if small not in self._encoded:
            image, file = Image.fromarray(self.picture), io.BytesIO()
            if small:
                image = image.reduce(math.ceil(max(image.size) / _SMALL_WIDTH))
            file.write(f"{text(self.stream, camera=self._camera)}\n".encode())
            image.save(file, "JPEG", quality=_LOW_QUALITY if small else _QUALITY)
            self._encoded[small] = file.getvalue()
        return self._encoded[small]


def text(stream: str, **fields: object) -> str:
    return json.dumps({"stream": stream, **fields}, separators=(",", ":"))


def bindings(bound: Bindings) -> str:
    buttons = [
        {"key": key, "action": action.name.lower(), "label": label}
        for key, action, label in bound.key_actions
        if action in BUTTON_ACTIONS
    ]
    moving = {pair.positive for pair in bound.key_pairs}
    keys = [(names, label, names[0] in moving) for names, label in bound.key_help()]
    return text("bindings", keys=keys, pad=dict(bound.pad_help), buttons=buttons)


def cameras(pictures: dict[str, Picture]) -> str:
    return text("cameras", aspects=list(zip(pictures, aspects_of(pictures), strict=True)))


def lidar(ranges: NDArray[np.float64]) -> str:
    """The first ray points backwards, and they go round counter-clockwise."""
    centimetres = np.fmin(ranges, LIDAR_RANGE) * 100
    return text("lidar", centimetres=centimetres.astype(int).tolist(), most=LIDAR_RANGE * 100)


def state(readout: Readout, instruction: str | None, notes: list[str]) -> str:
    robot = readout.robot
    return text(
        "state",
        title=f"{readout.name} · {robot.title}" if readout.name else robot.title,
        time=round(robot.time, 2),
        mode=": ".join([robot.mode, *(gauge.name for gauge in robot.gauges if gauge.is_chosen)]),
        alerts=[*robot.alerts, *["keys are off"] * (not readout.keys_are_on)],
        joints=[_joint(gauge) for gauge in robot.gauges],
        base=readout.base_rows(),
        held=sorted(readout.held_keys),
        notes=notes,
        prompt=readout.prompt,
        instruction=readout.instruction or instruction,
        episodes=readout.episodes,
        is_recording=readout.is_recording,
        purposes=readout.purposes,
        click_move=readout.click_move,
    )


def _joint(gauge: Gauge) -> dict[str, Any]:
    return {
        "name": gauge.name,
        "value": fixed(gauge.position),
        "unit": gauge.unit,
        "share": round(gauge.share, 3),
        "state": "blocked" if gauge.is_blocked else "moving" if gauge.is_moving else "",
        "is_chosen": gauge.is_chosen,
    }
