"""The ring of lights on the head. It changes only what is drawn."""

import math
from enum import StrEnum
from typing import Any

import mujoco

from robot_sim.core.checks import finite, positive, vector
from robot_sim.core.components import NEVER
from robot_sim.core.parts import Parts
from robot_sim.errors import InvalidValueError, UnknownNameError

LED_RING = "led_ring"
LED_COLOR = (0.76, 0.42, 0.95)
_UNLIT = 0.08


class LedRingAnimation(StrEnum):
    """How `set_led_ring` lights the ring on Stretch 4's head.

    Attributes:
        solid: The ring stays lit.
        pulse: It fades out and in again once in each period.
        blink: It is lit for the first half of each period.
        off: It is dark.
    """

    solid = "solid"
    pulse = "pulse"
    blink = "blink"
    off = "off"


class LedRing:
    """A component that colours the ring as a function of simulated time."""

    def __init__(self, model: mujoco.MjModel, robot: str, period: int) -> None:
        self._animation_period = period
        self._rgba = model.mat_rgba[Parts(model, robot).find("geom", LED_RING).matid[0]]

    @property
    def period(self) -> int:
        return self._animation_period if self._now["animation"] in ("pulse", "blink") else NEVER

    def set(
        self, time: float, color: object, animation: str, period_s: object, alpha: object
    ) -> None:
        rgb = list(LED_COLOR) if color is None else vector(color, "color", 3).tolist()
        rgba = [*rgb, finite(alpha, "alpha")]
        if not all(0 <= each <= 1 for each in rgba):
            raise InvalidValueError(f"color and alpha run from 0 to 1, got {rgb} and {alpha}.")
        if animation not in list(LedRingAnimation):
            raise InvalidValueError(
                str(UnknownNameError.among("animation", animation, LedRingAnimation))
            )
        period = positive(period_s, "period_s")
        self._now = {"rgba": rgba, "animation": str(animation), "period": period, "since": time}
        self._show(time)

    def reset(self, data: mujoco.MjData) -> None:
        self.set(data.time, None, "solid", 2.0, 1.0)

    def update(self, data: mujoco.MjData) -> None:
        self._show(data.time)

    def get_state(self) -> dict[str, Any]:
        return {**self._now, "shown": self._rgba.tolist()}

    def set_state(self, state: dict[str, Any]) -> None:
        *color, alpha = state["rgba"]
        self.set(state["since"], color, state["animation"], state["period"], alpha)
        self._rgba[:] = vector(state["shown"], "shown", 4)

    def _show(self, time: float) -> None:
        now: dict[str, Any] = self._now
        phase = (time - now["since"]) / now["period"] % 1
        level = {
            "solid": 1.0,
            "pulse": (1 + math.cos(math.tau * phase)) / 2,
            "blink": float(phase < 0.5),
            "off": 0.0,
        }[now["animation"]]
        *rgb, alpha = now["rgba"]
        self._rgba[:] = *(_UNLIT + level * (each - _UNLIT) for each in rgb), alpha
