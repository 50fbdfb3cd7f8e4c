"""Speed- and acceleration-limited motion towards a goal that may change at any time."""

import math

from robot_sim.kernels.structs import compiled


@compiled
def braking_speed(distance: float, accel: float, dt: float) -> float:
    """Return the speed from which braking by `accel * dt` every `dt` covers just `distance`."""
    half_step = accel * dt / 2
    return math.sqrt(half_step * half_step + 2 * accel * distance) - half_step


def braking_distance(speed: float, accel: float, dt: float) -> float:
    """Return the distance covered while braking, from the next `dt` on."""
    return max(speed * speed / (2 * accel) - speed * dt / 2, 0.0)


@compiled
def advance(
    position: float, velocity: float, goal: float, speed: float, accel: float, dt: float
) -> tuple[float, float]:
    """Return a trapezoid profile's position and velocity `dt` later. It ends exactly on `goal`."""
    distance = goal - position
    change = accel * dt
    if abs(distance) <= min(change, speed) * dt and abs(velocity) <= change:
        return goal, 0.0
    wanted = math.copysign(min(speed, braking_speed(abs(distance), accel, dt)), distance)
    if wanted > velocity + change:
        wanted = velocity + change
    elif wanted < velocity - change:
        wanted = velocity - change
    return position + wanted * dt, wanted
