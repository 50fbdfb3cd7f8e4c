"""Driving or reaching to a clicked point, on a thread, so that planning never delays a key."""

import contextlib
import threading
import time
from collections.abc import Mapping
from typing import Any

from robot_sim.clients.motions import FRAME_SECONDS, motion_steps
from robot_sim.errors import RobotSimError
from robot_sim.planning.motion import Motion, MotionFailed
from robot_sim.robots.manipulator import Manipulator
from robot_sim.sensors.picking import SurfacePoint
from robot_sim.simulation.connection import Connection
from robot_sim.teleop.request import Click, Purpose

_DOING = {"drive": "driving there", "reach": "reaching"}
_STOPPING = 0.1  # s; one that takes longer is planning, and so is not moving the robot
_one_at_a_time = threading.Lock()  # one that was cancelled may still be planning


def purposes_of(robot: Mapping[str, Any]) -> list[Purpose]:
    """Return what a click can make a robot of this description do."""
    can: dict[Purpose, object] = {
        "drive": robot["base"],
        "reach": robot["end_effector"] and robot["gripper"],
    }
    return [purpose for purpose, is_able in can.items() if is_able]


class ClickMove:
    """A move that begins at once. If this program stalls, the simulator brakes the base."""

    def __init__(self, connection: Connection, robot: str, click: Click) -> None:
        self._connection, self._robot, self._click = connection, robot, click
        self.is_moving = False
        self._outcome: str | Exception | None = None
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._run, name="robot_sim click", daemon=True)
        self._thread.start()

    @property
    def doing(self) -> str:
        return _DOING[self._click.purpose] if self.is_moving else "planning"

    def outcome(self) -> str | None:
        """Return what to tell the person, once it is over."""
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def cancel(self) -> None:
        """Stop the robot where it is."""
        self._cancelled.set()
        self._thread.join(_STOPPING)

    def _run(self) -> None:
        try:
            with _one_at_a_time:
                self._outcome = self._carry_out()
        except MotionFailed as failure:
            self._outcome = f"Cannot {self._click.purpose} there: {failure}."
        except RobotSimError as error:
            self._outcome = str(error)
        except Exception as error:
            self._outcome = error

    def _carry_out(self) -> str:
        from robot_sim.teleop.click_motions import drive_to, reach_for  # loads SciPy

        self._raise_if_cancelled()
        click = self._click
        make = drive_to if click.purpose == "drive" else reach_for
        target: SurfacePoint | None = self._connection.call(
            "pull_surface_point", click.camera, click.across, click.down, self._robot
        )
        if target is None:
            return "There is nothing at that point of the picture."

        def motion(hand: Manipulator, dt: float) -> Motion:
            for action in make(hand, dt, target):
                self._raise_if_cancelled()  # which may have happened while it planned
                yield action

        with contextlib.closing(motion_steps(self._connection, self._robot, motion)) as frames:
            due = time.monotonic()
            for _ in frames:
                self.is_moving, due = True, max(due + FRAME_SECONDS, time.monotonic())
                self._cancelled.wait(due - time.monotonic())
                self._raise_if_cancelled()
        return "Arrived."

    def _raise_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise MotionFailed("it was cancelled")
