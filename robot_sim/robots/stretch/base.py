"""The mobile base: velocity and relative moves, and its contact guard."""

import math
from typing import Annotated, Any

import mujoco

from robot_sim.core.parts import Parts
from robot_sim.kernels.structs import DataPointer, ModelPointer, Pointer, Struct, compiled, struct
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.manipulator import Twist
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.footing import Footing
from robot_sim.robots.stretch.servo import EFFORT_FILTER_HZ, Limits

Pose = tuple[float, float, float]
"""x and y in metres and the heading in radians, in the world."""

MAX_WHEELS = 3
VELOCITY, TRANSLATE, ROTATE = range(3)
AT_REST: Twist = (0.0, 0.0, 0.0)
_MODES = ("velocity", "translate", "rotate")
_ARRIVED_METRES, _ARRIVED_RADIANS = 0.0005, 0.002
_STILL_THERE_METRES, _STILL_THERE_RADIANS = 0.005, 0.02
_STALL_SECONDS = 1.5
_RECOVERY_SECONDS = 0.5  # to regain speed, once a step has stopped rocking the base
_STRUGGLE_SECONDS = 10.0
_HEADWAY_METRES, _MAX_SPIN_METRES = 0.02, 0.1
_APPROACH_GAIN = 8.0  # 1/s
_WHEEL_INTEGRAL_GAIN = 10.0  # 1/s
_MAX_WHEEL_CORRECTION = 0.5  # rad/s
_COASTING = 0.98  # of a wheel's speed, which makes up for the motor's drag
_SAVED_FIELDS = (
    *("linear", "angular", "active", "wanted", "twist", "goal", "heading", "trips"),
    *("stood_at", "stood_for", "excused_for", "spun", "nearest", "struggled_for"),
)
# Older states lack these.
_ADDED_LATER = {
    **dict.fromkeys(("stood_at", "spun"), AT_REST),
    **dict.fromkeys(("stood_for", "excused_for", "nearest", "struggled_for"), 0.0),
}


@struct
class Wheel(Struct):
    correction: float
    effort: float
    rates: Twist
    """Its rad/s for each unit of the base's twist."""
    input: int
    output: int
    """Its motor's places in `ctrl` and in the actuators' outputs."""


@struct
class Base(Struct):
    """Turns base commands into wheel speeds. Each command returns False if the guard forbids it.

    A speed or acceleration limit of zero means the default.
    """

    linear: tuple[float, float]
    angular: tuple[float, float]
    """Limits of speed and acceleration."""
    mode: int
    active: bool
    """Whether a relative move is under way."""
    wanted: Twist
    twist: Twist
    goal: Pose
    """Its heading is not wrapped, so that turns add up."""
    heading: float
    """The base's present heading, which is not wrapped either."""
    moves_ahead: bool
    moves_sideways: bool
    is_blocked: bool
    blocked: Twist
    """The motion during which the guard tripped."""
    trips: int
    stood_at: Pose
    stood_for: float
    """Seconds for which a relative move has not left `stood_at`."""
    excused_for: float
    """Seconds for which the torque guard stays off, because a wheel has been climbing a step."""
    has_climbed: bool
    climbed_to: Annotated[Pointer[float], 8]
    """The x and y of each tread when they last made headway on a step."""
    spun: Twist
    """How far they have been driven against it since, in metres and radians."""
    nearest: float
    """The least distance to its goal that a relative move has had on a step, or else 0."""
    struggled_for: float
    """Seconds that it has spent on steps since then."""

    wheel_count: int
    wheels: Annotated[Pointer[Wheel], MAX_WHEELS]
    footing: Footing
    linear_limits: Limits
    angular_limits: Limits
    goes_sideways: bool
    reach: float
    climb_speed: float
    trip_torque: float
    smoothing: float
    dt: float

    def describe(self, model: mujoco.MjModel, robot: Description, dt: float) -> None:
        drive, parts = robot.drive, Parts(model, robot.instance)
        self.wheel_count = len(drive.wheels)
        for index, (name, rates) in enumerate(drive.wheels.items()):
            motor, wheel = parts.id("actuator", name), self.wheels[index]
            wheel.rates = rates
            wheel.input, wheel.output = model.actuator_ctrladr[motor], model.actuator_outadr[motor]
        self.footing.describe(model, robot)
        self.linear_limits, self.angular_limits = Limits.of(drive.linear), Limits.of(drive.angular)
        self.goes_sideways, self.reach = drive.goes_sideways, drive.reach
        self.climb_speed, self.dt = drive.climb_speed, dt
        self.trip_torque = drive.guard.effort_fraction * drive.torque_limit
        self.smoothing = 1 - math.exp(-2 * math.pi * EFFORT_FILTER_HZ * dt)

    def get_state(self) -> dict[str, Any]:
        wheels = [self.wheels[index] for index in range(self.wheel_count)]
        climbed = 2 * self.footing.tread_count * self.has_climbed
        return self.values(_SAVED_FIELDS) | {
            "corrections": [wheel.correction for wheel in wheels],
            "efforts": [wheel.effort for wheel in wheels],
            "mode": _MODES[self.mode],
            "axes": (self.moves_ahead, self.moves_sideways),
            "blocked": self.blocked if self.is_blocked else None,
            "climbed_to": [self.climbed_to[index] for index in range(climbed)],
        }

    def set_state(self, state: dict[str, Any]) -> None:
        self.assign(_ADDED_LATER | state, _SAVED_FIELDS)
        for index in range(self.wheel_count):
            self.wheels[index].correction = state["corrections"][index]
            self.wheels[index].effort = state["efforts"][index]
        self.mode = _MODES.index(state["mode"])
        self.moves_ahead, self.moves_sideways = state["axes"]
        self.is_blocked, self.blocked = bool(state["blocked"]), state["blocked"] or AT_REST
        self.has_climbed = bool(climbed := state.get("climbed_to", ()))
        for index, value in enumerate(climbed):
            self.climbed_to[index] = value

    def set_velocity(self, twist: Twist, accel: float, turn_accel: float) -> bool:
        if not self._unblock(twist):
            return False
        self.mode, self.active, self.wanted = VELOCITY, False, twist
        self.linear = self.linear_limits.granted(0.0, accel)
        self.angular = self.angular_limits.granted(0.0, turn_accel)
        return True

    def translate_by(
        self, pose: Pose, ahead: float, left: float, speed: float, accel: float
    ) -> bool:
        if not self._unblock((ahead, left, 0.0)):
            return False
        goes_on = self.active and self.mode == TRANSLATE
        self.moves_ahead = (goes_on and self.moves_ahead) or ahead != 0
        self.moves_sideways = (goes_on and self.moves_sideways) or left != 0
        x, y, heading = self._begin(TRANSLATE, pose)
        cos, sin = math.cos(heading), math.sin(heading)
        self.goal = (x + cos * ahead - sin * left, y + sin * ahead + cos * left, heading)
        self.linear = self.linear_limits.granted(speed, accel)
        return True

    def rotate_by(self, pose: Pose, angle: float, speed: float, accel: float) -> bool:
        angle = wrap_angle(angle)
        if not self._unblock((0.0, 0.0, angle)):
            return False
        x, y, heading = self._begin(ROTATE, pose)
        self.goal = (x, y, heading + angle)
        self.angular = self.angular_limits.granted(speed, accel)
        return True

    def abandon(self) -> None:
        """Drop the command at once, without a ramp. The guard stays as it is."""
        self.linear, self.angular = self.linear_limits.default, self.angular_limits.default
        self.mode, self.heading, self.stood_for, self.excused_for = VELOCITY, 0.0, 0.0, 0.0
        self.active = self.moves_ahead = self.moves_sideways = self.has_climbed = False
        self.wanted = self.twist = self.goal = self.stood_at = self.spun = AT_REST
        self.nearest = self.struggled_for = 0.0
        for index in range(self.wheel_count):
            self.wheels[index].correction = self.wheels[index].effort = 0.0

    def _begin(self, mode: int, pose: Pose) -> Pose:
        """Start a relative move, and return the pose that it is relative to.

        That is the goal of the last move of the same kind, so that n moves go n times as far.
        """
        x, y, heading = self.goal
        still_there = (
            math.hypot(x - pose[0], y - pose[1]) < _STILL_THERE_METRES
            and abs(wrap_angle(heading - pose[2])) < _STILL_THERE_RADIANS
        )
        if self.mode != mode or not (self.active or still_there):
            self.goal, self.heading = pose, pose[2]
            self.linear, self.angular = self.linear_limits.default, self.angular_limits.default
        self.mode, self.active = mode, True
        self.stood_for = self.nearest = self.struggled_for = 0.0
        return self.goal

    def _unblock(self, motion: Twist) -> bool:
        """Clear the guard, unless `motion` heads on into the obstacle."""
        if self.is_blocked:
            blocked = self.blocked
            onward = motion[0] * blocked[0] + motion[1] * blocked[1]
            onward += motion[2] * blocked[2] * self.reach**2
            if onward > 0.1 * (self._length(motion) * self._length(blocked)):
                return False
            self.is_blocked = False
        return True

    def _length(self, motion: Twist) -> float:
        """Return the size of a motion, counting a turn by how far it moves a wheel."""
        return math.hypot(math.hypot(motion[0], motion[1]), motion[2] * self.reach)

    # The rest runs only compiled.

    def steer(self, pose: Pose) -> None:
        """Choose the velocity that brings a relative move to its goal. Call it while active."""
        x, y, theta = pose
        self.heading += wrap_angle(theta - self.heading)
        dx, dy, turn = self.goal[0] - x, self.goal[1] - y, self.goal[2] - self.heading
        if not self.goes_sideways:  # it cannot correct an error to the side
            ahead = dx * math.cos(theta) + dy * math.sin(theta)
            dx, dy = ahead * math.cos(theta), ahead * math.sin(theta)
        distance = math.hypot(dx, dy)
        if distance < _ARRIVED_METRES and abs(turn) < _ARRIVED_RADIANS:
            vx, vy, omega = self.twist
            if math.hypot(vx, vy) < 0.01 and abs(omega) < 0.04:
                self.active, self.wanted = False, AT_REST
                return
        if self._has_stalled(pose) or self._struggles(self._length((dx, dy, turn))):
            # This close to a goal the wheels push too gently to trip on their torque.
            if distance >= _STILL_THERE_METRES or abs(turn) >= _STILL_THERE_RADIANS:
                self.is_blocked, self.blocked, self.trips = True, self.wanted, self.trips + 1
            self.abandon()
            return
        scale = _approach_speed(distance, self.linear) / distance if distance else 0.0
        cos, sin = math.cos(theta) * scale, math.sin(theta) * scale
        omega = math.copysign(_approach_speed(abs(turn), self.angular), turn)
        self.wanted = (cos * dx + sin * dy, (cos * dy - sin * dx) * self.goes_sideways, omega)

    def update(self, m: ModelPointer, d: DataPointer, guard_scale: float) -> None:
        """Give the wheels their next speeds, from their measured speeds and torques."""
        footing = self.footing
        if self.is_blocked:
            is_rocking = footing.is_rocking(d)
            if is_rocking:
                footing.read_contacts(m, d, self.blocked)
            # Coasting would carry it up a kerb, or tip it over.
            self.coast(d, is_rocking and (footing.kerb or footing.lifted))
        elif not self._drive(m, d, self.trip_torque * guard_scale):
            self.is_blocked, self.blocked, self.trips = True, self.twist, self.trips + 1
            self.abandon()
            self.coast(d, False)

    def coast(self, d: DataPointer, brakes: bool) -> None:
        for index in range(self.wheel_count):
            wheel = self.wheels[index]
            d.ctrl[wheel.input] = 0.0 if brakes else _COASTING * d.actuator_velocity[wheel.output]

    def _drive(self, m: ModelPointer, d: DataPointer, max_effort: float) -> bool:
        """Return False if the guard trips."""
        self._ramp()
        footing, driven, torque = self.footing, self.twist != AT_REST, 0.0
        self.excused_for = max(self.excused_for - self.dt, 0.0)
        for index in range(self.wheel_count):
            torque = max(torque, abs(d.actuator_force[self.wheels[index].output]))
        if driven and (torque > max_effort / 2 or footing.is_rocking(d)):
            footing.read_contacts(m, d, self.twist)
            if footing.pressing and footing.lifted:
                return False  # against a high obstacle, it would tip before the torque guard trips
            if footing.obstacle:
                self.excused_for = 0.0
            elif footing.crossing >= 0 and not self._climb(d):
                return False
            elif self.excused_for and footing.is_rocking(d):
                self.excused_for = _RECOVERY_SECONDS
        vx, vy, omega = self.twist
        guarded = driven and self.excused_for == 0
        for index in range(self.wheel_count):
            wheel = self.wheels[index]
            wanted = wheel.rates[0] * vx + wheel.rates[1] * vy + wheel.rates[2] * omega
            # Without this integral the base would creep on a slope.
            error = wanted - d.actuator_velocity[wheel.output]
            correction = wheel.correction + _WHEEL_INTEGRAL_GAIN * self.dt * error
            if abs(correction) < _MAX_WHEEL_CORRECTION:
                wheel.correction = correction
            d.ctrl[wheel.input] = wanted + wheel.correction
            wheel.effort += self.smoothing * (d.actuator_force[wheel.output] - wheel.effort)
            if guarded and abs(wheel.effort) > max_effort and wheel.effort * wanted > 0:
                return False
        return True

    def _climb(self, d: DataPointer) -> bool:
        """Climb a step slowly, with the torque guard off. Return False if the wheels only spin.

        A sill needs more torque than it takes to tip the robot against a table, so no threshold
        can tell the two apart.
        """
        footing, gone = self.footing, 0.0
        self.excused_for = _RECOVERY_SECONDS
        scale = self.climb_speed / max(footing.crossing, self.climb_speed)
        vx, vy, omega = scale * self.twist[0], scale * self.twist[1], scale * self.twist[2]
        self.twist = (vx, vy, omega)
        for at in range(2 * footing.tread_count):
            gone += (d.geom_xpos[3 * footing.treads[at // 2] + at % 2] - self.climbed_to[at]) ** 2
        if not self.has_climbed or gone > _HEADWAY_METRES**2:
            self.has_climbed, self.spun = True, AT_REST
            for at in range(2 * footing.tread_count):
                self.climbed_to[at] = d.geom_xpos[3 * footing.treads[at // 2] + at % 2]
        ahead, left, turn = self.spun
        self.spun = (ahead + vx * self.dt, left + vy * self.dt, turn + omega * self.dt)
        return self._length(self.spun) < _MAX_SPIN_METRES

    def _has_stalled(self, pose: Pose) -> bool:
        x, y, heading = self.stood_at
        moved = math.hypot(pose[0] - x, pose[1] - y) > min(_ARRIVED_METRES, self.linear[0] / 2)
        turned = abs(wrap_angle(pose[2] - heading)) > min(_ARRIVED_RADIANS, self.angular[0] / 2)
        if moved or turned:
            self.stood_at, self.stood_for = pose, 0.0
        self.stood_for += self.dt
        return self.stood_for > _STALL_SECONDS

    def _struggles(self, remaining: float) -> bool:
        """Tell whether the base keeps falling back from a step, and gets no nearer to its goal.

        Its wheels move all the while, so neither `_climb` nor `_has_stalled` notices that.
        """
        if self.excused_for:
            if not self.nearest or remaining < self.nearest - _ARRIVED_METRES:
                self.nearest, self.struggled_for = remaining, 0.0
            self.struggled_for += self.dt
        return self.struggled_for > _STRUGGLE_SECONDS

    def _ramp(self) -> None:
        vx, vy, omega = self.twist
        wanted_x, wanted_y, wanted_omega = self.wanted
        gap, most = math.hypot(wanted_x - vx, wanted_y - vy), self.linear[1] * self.dt
        if gap > most:
            wanted_x = vx + (wanted_x - vx) * most / gap
            wanted_y = vy + (wanted_y - vy) * most / gap
        most = self.angular[1] * self.dt
        self.twist = (wanted_x, wanted_y, min(max(wanted_omega, omega - most), omega + most))


@compiled
def _approach_speed(distance: float, limits: tuple[float, float]) -> float:
    """Brake a little below the limit from afar, and in proportion to `distance` close by."""
    speed, accel = limits
    knee = 0.9 * accel / _APPROACH_GAIN
    return min(speed, math.sqrt(1.8 * accel * distance + knee * knee) - knee)
