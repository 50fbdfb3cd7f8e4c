"""The schedule of a world's observers, such as recorders."""

from collections.abc import Callable

import mujoco

from robot_sim.core.components import NEVER, Observer

ObserveAndStep = Callable[[Callable[[], None]], int]
"""Observes while it takes the given step, and returns the steps until it is due again.

It may instead do neither, and return 0.
"""


class Observers:
    """Knows at which step each observer is due. Resets and restores do not affect that."""

    def __init__(self) -> None:
        self.now = 0
        """The number of steps that the world has ever taken."""
        self.next_due = NEVER
        self.fused: tuple[Observer, ObserveAndStep] | None = None
        """An observer that is faster in orbit if it takes the step itself."""
        self._due: dict[Observer, int] = {}

    def add(self, observer: Observer) -> None:
        """Let `observer` see the next step, and from then on as many as it asks for."""
        self._due[observer] = self.next_due = self.now

    def remove(self, observer: Observer) -> None:
        """Stop showing steps to `observer`. It need not have been added."""
        self._due.pop(observer, None)
        if self.fused is not None and self.fused[0] is observer:
            self.fused = None
        self.next_due = min(self._due.values(), default=NEVER)

    def notify(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """Show the coming step to the observers that are due. One may remove any of them."""
        due, now = self._due, self.now
        for observer in list(due):
            if due.get(observer) == now:
                wait = observer.observe(model, data)
                if observer in due:
                    due[observer] = now + wait
        self.next_due = min(due.values(), default=NEVER)

    def take_fused_step(self, step: Callable[[], None]) -> bool:
        """Offer `step` to the fused observer if it alone is due. Return whether it was taken."""
        if self.fused is None:
            return False
        (observer, observe_and_step), due, now = self.fused, self._due, self.now
        if due.get(observer) != now or [*due.values()].count(now) > 1:
            return False
        if wait := observe_and_step(step):
            due[observer] = now + wait
            self.next_due = min(due.values())
        return wait > 0
