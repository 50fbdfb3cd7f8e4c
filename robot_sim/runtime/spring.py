"""A spring's law as plain data, which the kernel evaluates without calling it."""

from dataclasses import dataclass
from typing import Self

from robot_sim.core import checks
from robot_sim.runtime.arguments import Number, as_finite
from robot_sim.runtime.kernels.layout import STROKE_SPRING
from robot_sim.runtime.kernels.springs import spring_push


@dataclass(frozen=True)
class Spring:
    """The `magnitude_func` of a ready-made spring. Users' own functions may build on it."""

    law: int
    numbers: tuple[float, float, float, float]
    """Stiffness, damping, the rest length or the stroke, and preload."""

    @classmethod
    def checked(
        cls, law: int, stiffness: Number, damping: Number, reach: Number, preload: Number = 0.0
    ) -> Self:
        reach_name = "max_stroke" if law == STROKE_SPRING else "rest_length"
        numbers = (
            as_finite(stiffness, "stiffness"),
            as_finite(damping, "damping"),
            checks.non_negative(as_finite(reach, reach_name), reach_name),
            as_finite(preload, "preload"),
        )
        return cls(law, numbers)

    def __call__(
        self,
        length: float,
        rate: float,
        initial_length: float,
        model: object = None,
        data: object = None,
    ) -> float:
        return spring_push(self.law, *self.numbers, length, rate, initial_length)
