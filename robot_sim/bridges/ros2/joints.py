"""The joints that ROS commands, in the names and units that it has for them."""

import math
from dataclasses import dataclass, field

from robot_sim.bridges.ros2.commander import BASE, Commander

_GAIN = 2.0  # 1/s
_STEERING_TIMEOUT = 0.5  # s


@dataclass
class Joint:
    commander: Commander
    part: str
    """The simulator's name for it."""
    low: float
    high: float
    tolerance: float
    """Within which it counts as having reached a goal."""
    scale: float = 1.0
    """Its motion for a unit of the part's."""
    speed: float | None = None
    accel: float | None = None
    """These two are for a move that gives none. None leaves them to the simulator."""
    top_speed: float = math.inf

    @property
    def position(self) -> float:
        return float(self.commander.status[self.part].pos * self.scale)

    @property
    def velocity(self) -> float:
        return float(self.commander.status[self.part].vel * self.scale)

    def in_part_units(self, position: float) -> float:
        return position / self.scale

    def clamped(self, position: float) -> float:
        return min(max(position, self.low), self.high)

    def move_to(self, goal: float, speed: float = 0.0, accel: float = 0.0) -> None:
        """A limit of zero, which is what an unset field holds, asks for the usual one."""
        limits = abs(speed) or self.speed, abs(accel) or self.accel
        speed_limit, accel_limit = (each and each / abs(self.scale) for each in limits)
        if speed_limit:
            speed_limit = min(speed_limit, self.top_speed / abs(self.scale))
        self.commander.command(
            "move_to", self.part, self.in_part_units(goal), speed_limit, accel_limit
        )

    def steer(self) -> None:
        """Keep the last move going. The simulator does that for a real joint."""

    def set_velocity(self, velocity: float, timeout: float, accel: float | None = None) -> None:
        granted = math.copysign(min(abs(velocity), self.top_speed), velocity) / self.scale
        limit = accel or self.accel
        self.commander.set_velocity(self.part, granted, timeout, limit and limit / abs(self.scale))


@dataclass
class Actuator(Joint):
    """Of a robot whose joints and actuators may have the same names."""

    @property
    def position(self) -> float:
        return float(self.commander.status.actuators[self.part].pos)

    @property
    def velocity(self) -> float:
        return float(self.commander.status.actuators[self.part].vel)


@dataclass
class Aperture(Joint):
    """The metres between fingertips that turn about one axis. `scale` is the fingers' length."""

    @property
    def position(self) -> float:
        return 2 * self.scale * math.sin(self.commander.status[self.part].pos / 2)

    def in_part_units(self, position: float) -> float:
        return 2 * math.asin(self.clamped(position) / 2 / self.scale)


@dataclass
class BaseJoint(Joint):
    """How far the base has turned, or else driven ahead, since this was made."""

    is_turn: bool = True
    _start: tuple[float, float, float] = field(init=False)
    _turned: float = 0.0
    _goal: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        base = self.commander.status.base
        self._start = base.x, base.y, base.theta

    @classmethod
    def turn(cls, commander: Commander, speed: float, accel: float) -> "BaseJoint":
        return cls(commander, BASE, -math.inf, math.inf, 0.01, 1.0, speed, accel, speed)

    @classmethod
    def ahead(cls, commander: Commander, speed: float, accel: float) -> "BaseJoint":
        return cls(commander, BASE, -math.inf, math.inf, 0.005, 1.0, speed, accel, speed, False)

    @property
    def position(self) -> float:
        base, (x, y, heading) = self.commander.status.base, self._start
        if not self.is_turn:
            return float((base.x - x) * math.cos(heading) + (base.y - y) * math.sin(heading))
        self._turned += math.remainder(base.theta - heading - self._turned, math.tau)
        return self._turned

    @property
    def velocity(self) -> float:
        base = self.commander.status.base
        return float(base.theta_vel if self.is_turn else base.x_vel)

    def move_to(self, goal: float, speed: float = 0.0, accel: float = 0.0) -> None:
        self._goal = goal, abs(speed) or self.top_speed

    def steer(self) -> None:
        if self._goal is not None:
            goal, speed = self._goal
            distance = abs(error := goal - self.position)
            # The root is the speed from which half of the acceleration stops it in time.
            speed = min(speed, _GAIN * distance, math.sqrt((self.accel or math.inf) * distance))
            self.set_velocity(math.copysign(speed, error), _STEERING_TIMEOUT)

    def set_velocity(self, velocity: float, timeout: float, accel: float | None = None) -> None:
        granted = math.copysign(min(abs(velocity), self.top_speed), velocity)
        self.commander.drive((0, 0, granted) if self.is_turn else (granted, 0, 0), timeout)
