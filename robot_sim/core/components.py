"""What can take part in a world's steps: components, loads and observers."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import mujoco

from robot_sim.kernels.routines import Routine
from robot_sim.kernels.structs import DataPointer, ModelPointer, Pointer, Struct, floats, struct

NEVER = 2**62
"""The period of a component that needs no updates."""


class Component(Protocol):
    """Something that acts on the world as it steps, such as a controller."""

    @property
    def period(self) -> int:
        """Physics steps between updates."""

    def update(self, data: mujoco.MjData) -> None:
        """Act on `data`, right after a physics step.

        Acting after a step, not before, is what makes snapshots exact: whatever MuJoCo derives
        has been recomputed by the time that a restored component first looks at it.
        """

    def reset(self, data: mujoco.MjData) -> None:
        """Start afresh from the pose in `data`."""

    def get_state(self) -> Any:
        """Return all that `update` remembers, in JSON's types.

        One that returns None is no part of a saved state, and is reset when one is restored.
        """

    def set_state(self, state: Any) -> None:
        """Take back what `get_state` returned."""


UPDATE, ACT = 0, 1
"""Jobs of a `Controller`. A subclass may number more."""


@struct
class Controller(Struct):
    """The base of a component whose update is compiled, and so costs no Python.

    All that its routine remembers lies in the struct, so a clone can act on other data.
    """

    period: int
    job: int
    """What the routine does when next called. It goes back to `UPDATE` by itself."""
    m: ModelPointer
    d: DataPointer
    is_clone: bool
    """A clone leaves the model alone."""
    orders: Pointer[float]
    order_count: int
    """The action that the job `ACT` takes."""

    def expect_orders(self, count: int) -> None:
        self.orders, self.order_count = (orders := floats([0.0] * count)), count
        self._orders = orders

    def act(self, action: Sequence[float]) -> None:
        """Take an action. Whatever is beyond its range is clamped."""
        self._orders[:] = action
        self.do(ACT)

    def update(self, data: mujoco.MjData) -> None:
        self.do(UPDATE)

    def do(self, job: int) -> None:
        """Run the routine."""
        raise NotImplementedError

    @property
    def routine(self) -> Routine:
        raise NotImplementedError


class Load(Protocol):
    """A source of external force, such as a spring or a drag of the mouse."""

    def add_forces(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """Add to `data.xfrc_applied` and `data.qfrc_applied`, for the next step only.

        The poses and velocities of bodies in `data` are those of its `qpos` and `qvel`. A load
        that remembers anything is also a component or `Stateful`, so that snapshots hold it.
        One that raises `UnstablePhysicsError` stops the world as a divergence does.
        """


@runtime_checkable
class Stateful(Protocol):
    """A load with a memory. Unlike a component, it may come and go between snapshot and restore."""

    def get_memory(self) -> dict[str, Any]:
        """Return what is remembered, in JSON's types, under keys that no other load uses."""

    def set_memory(self, memory: dict[str, Any]) -> None:
        """Take back this load's own entries, and start afresh wherever there is none."""


class Observer(Protocol):
    """Something that looks at the world and leaves it alone, so snapshots know nothing of it."""

    def observe(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        """Look at `data` just before a step, and return the steps until the next look.

        The poses and velocities of bodies are current, and the applied forces include the loads.
        Resets and restores do not change the count.
        """
