"""Named checks on a simulation, which must hold always, at some time or at the end."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import mujoco
import numpy as np

from robot_sim.core import checks
from robot_sim.core.components import NEVER
from robot_sim.core.state import load_physics_state
from robot_sim.core.world import World
from robot_sim.errors import InvalidTypeError, InvalidValueError, RobotSimError, UnsupportedError
from robot_sim.runtime.arguments import as_count

When = Literal["always", "sometime", "end"]
Check = Callable[[Any, Any], object]


class StoppedEarly(RobotSimError):
    """A requirement with `stop=True` is decided. The manager's `with` block ends quietly."""


@dataclass(frozen=True)
class Verdict:
    """How a requirement came out."""

    met: bool
    when: When = "end"
    time: float | None = None
    """The simulated time in seconds at which it was decided."""
    stopped: bool = False
    """Whether it ended the simulation early."""


@dataclass
class _Requirement:
    check: Check
    when: When
    stop: bool
    every: int
    due: int


class Requirements:
    """Watches a world and decides each requirement. One that is decided costs nothing more."""

    def __init__(self) -> None:
        self.verdicts: dict[str, Verdict | None] = {}
        self._open: dict[str, _Requirement] = {}
        self._world: World | None = None
        self._arguments: tuple[Any, Any] = None, None
        self._stopped: str | None = None
        self._step = 0  # counts only while some requirement is checked along the way

    def add(self, name: str, check: Check, when: When, stop: bool, every: int) -> None:
        check_name(name)
        if name in self.verdicts:
            raise InvalidValueError(f"There is already a requirement {name!r}. Rename one.")
        if not callable(check):
            raise InvalidTypeError(
                f"The requirement {name!r} needs a function of (model, data), got {check!r}."
            )
        checks.one_of(when, "when", get_args(When))
        checks.one_of(stop, "stop", (True, False))
        if stop and when == "end":
            raise InvalidValueError(
                f"{name!r} is checked at the end, so it cannot stop the simulation early. Use "
                'when="always" or when="sometime".'
            )
        due = NEVER if when == "end" else self._step
        self._open[name] = _Requirement(check, when, stop, as_count(every, "every"), due)
        self.verdicts[name] = None
        if self._world is not None:
            self._world.observers.add(self)

    def attach(self, world: World, model: object, data: object) -> None:
        """Check from the next step on. The checks are called with `model` and `data`."""
        self._world, self._arguments = world, (model, data)
        if self._open:
            world.observers.add(self)

    def observe(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        assert self._world is not None
        due = {name: each for name, each in self._open.items() if each.due <= self._step}
        if due and not self._stopped:
            self._world.forward()
            for name, each in due.items():
                met = self._holds(name, data.time)
                each.due = self._step + each.every
                if met == (each.when == "sometime"):
                    self._decide(name, met, data.time, each.stop)
        if self._stopped:
            raise StoppedEarly(self._stopped)
        self._step += 1
        return 1 if any(each.when != "end" for each in self._open.values()) else NEVER

    def finish(self) -> None:
        """Decide what is still open, by the state after the last step."""
        if not self._open or (self._world is not None and self._world.fault):
            return
        if (world := self._world) is None:
            raise UnsupportedError(
                f"The requirement {next(iter(self._open))!r} was never checked, because no step "
                "was taken through the RuntimeManager. Step with rm.step, or use the trial's "
                "record_requirement for a verdict of your own."
            )
        data = world.data
        own_forces = data.xfrc_applied.copy(), data.qfrc_applied.copy()
        try:
            # The loads are applied as in a step, so that accelerations and sensors feel them.
            load_physics_state(world.model, data, world.loaded_state())
            world.forward()
            for name in list(self._open):
                self._decide(name, self._holds(name, data.time), data.time, False)
        finally:
            data.xfrc_applied[:], data.qfrc_applied[:] = own_forces

    def _holds(self, name: str, time: float) -> bool:
        try:
            return as_met(name, self._open[name].check(*self._arguments))
        except Exception as error:
            error.add_note(f"In the requirement {name!r}, at t = {time:g} s.")
            raise

    def _decide(self, name: str, met: bool, time: float, stop: bool) -> None:
        self.verdicts[name] = Verdict(met, self._open.pop(name).when, time, stop)
        if stop:
            self._stopped = f"{name!r} was {'met' if met else 'broken'} at t = {time:g} s."


def check_name(name: object) -> None:
    if not (isinstance(name, str) and name.strip()):
        raise InvalidTypeError(f"A requirement's name must be text, got {name!r}.")


def as_met(name: str, value: object) -> bool:
    """Take only a truth value, since a distance or a tuple would count as met without a word."""
    if isinstance(value, bool):
        return value
    if hasattr(value, "__array__") and (held := np.asarray(value)).dtype == bool and held.size == 1:
        return bool(held.item())
    raise InvalidTypeError(f"The requirement {name!r} must give True or False, got {value!r}.")
