"""The laws of the four springs, in plain Python that the kernel also compiles."""

from robot_sim.runtime.kernels.layout import COMPRESSION_SPRING, STROKE_SPRING, TENSION_SPRING


def spring_push(
    law: int,
    stiffness: float,
    damping: float,
    reach: float,
    preload: float,
    length: float,
    rate: float,
    initial_length: float,
) -> float:
    """Return the newtons that push the ends apart. `reach` is the rest length, or the stroke."""
    if law == STROKE_SPRING:
        stroke = length - initial_length
        push = preload - stiffness * stroke - damping * rate
        return 0.0 if stroke < 0 or stroke > reach or push < 0 else push
    if law == COMPRESSION_SPRING and length >= reach:
        return 0.0
    if law == TENSION_SPRING and length <= reach:
        return 0.0
    return -stiffness * (length - reach) - damping * rate
