"""What Stretch adds to driving any robot: its guards, light and wrist, and a base that flies."""

import math
from dataclasses import replace

from robot_sim.robots.stretch.kinematics import Kinematics, configuration_of
from robot_sim.robots.stretch.status import StatusStretchJoints
from robot_sim.simulation.connection import Connection
from robot_sim.teleop.driver import Driver
from robot_sim.teleop.flying import fly_stretch
from robot_sim.teleop.readout import RobotState
from robot_sim.teleop.request import Action, Light, Velocities

_WRIST = ("wrist_yaw", "wrist_pitch", "wrist_roll")
_SENSITIVITIES = ("default", "high", "low")
_SWAP_SPEED = 1.0  # rad/s
_LIGHT_PERIOD = 2.0  # s


class StretchDriver(Driver):
    _mode = "driving the base"

    def __init__(self, connection: Connection, name: str, patience: float) -> None:
        super().__init__(connection, name, patience)
        self._kinematics: Kinematics | None = None
        self._sensitivity = 0
        status = self._status()
        self._is_left_handed = all(status[name].pos > math.pi / 2 for name in _WRIST)

    def state(self) -> RobotState:
        state, status = super().state(), self._status()
        gauges = [g._replace(is_blocked=status.in_guarded_event[g.name]) for g in state.gauges]
        return replace(state, gauges=gauges, base=status.base, alerts=_alerts(status))

    def perform(self, action: Action | Light) -> str | None:
        match action:
            case Light(color, animation):
                self._call("set_led_ring", color, animation, _LIGHT_PERIOD, 1.0)
                return "LED ring set."
            case Action.HOME | Action.STOW:
                self._is_left_handed = False
            case Action.SWAP_HANDS:
                # Half a turn of all three joints points ahead again, from the arm's other side.
                self._is_left_handed = not self._is_left_handed
                self._note_pose(_WRIST)
                for name in _WRIST:
                    self._call("set_velocity", name, 0.0)  # clears a tripped guard
                    self._call("move_to", name, math.pi * self._is_left_handed, _SWAP_SPEED)
                return f"The wrist is {'left' if self._is_left_handed else 'right'}-handed."
            case Action.TOGGLE_FLYING if self._is_flying:
                self._is_flying = False
                return "Driving the base."
            case Action.TOGGLE_FLYING:
                self._kinematics = Kinematics(self._connection.call("get_model"), self.name)
                self._is_flying = True
                return "Flying the gripper: forward is where it points."
            case Action.NEXT_SENSITIVITY:
                self._sensitivity = (self._sensitivity + 1) % len(_SENSITIVITIES)
                self._call("set_contact_sensitivity", level := _SENSITIVITIES[self._sensitivity])
                return f"Contact sensitivity: {level}."
        return super().perform(action)

    def _translate(self, asked: Velocities) -> Velocities:
        velocities = dict(asked)
        if self._is_left_handed and "wrist_pitch" in velocities:
            velocities["wrist_pitch"] *= -1  # the joint is upside down
        if self._is_flying and self._kinematics and velocities:
            now = configuration_of(self._status())
            velocities = fly_stretch(self._kinematics, now, velocities, self._is_left_handed)
        return velocities

    def _chosen_joint(self) -> None:
        """No joint is chosen, since each of Stretch's has keys of its own."""

    def _status(self) -> StatusStretchJoints:
        status: StatusStretchJoints = self._connection.pull("status", self.name)
        return status


def _alerts(status: StatusStretchJoints) -> list[str]:
    guarded = [name for name, tripped in status.in_guarded_event.items() if tripped]
    # A gripper's guard trips whenever it holds something.
    parts = {"base" if "wheel" in name else name for name in guarded if "gripper" not in name}
    found = [f"{part.replace('_', ' ')} met an obstacle" for part in sorted(parts)]
    return [*found, "tilted too far"] if status.in_overtilt else found
