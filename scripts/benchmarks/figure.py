"""One measured result, with the bound that it should meet, and how two timings are compared."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def holds(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        too_high = self.at_most is not None and self.value > self.at_most
        return not (too_low or too_high)

    def __str__(self) -> str:
        bounds = ((">=", self.at_least), ("<=", self.at_most))
        bound = " ".join(f"{sign} {limit:g}" for sign, limit in bounds if limit is not None)
        verdict = "" if not bound else "ok" if self.holds else "MISS"
        value = f"{self.value:.3g} {self.unit}"
        return f"{verdict:4} {self.name:58} {value:14} {bound:8} {self.detail}"


def side_by_side(
    ours: Callable[[], float], theirs: Callable[[], float], rounds: int = 9
) -> tuple[float, float]:
    """Take two timings in turns, so that both see the same load. Return the median ratio's pair."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    return sorted(pairs, key=lambda pair: pair[0] / pair[1])[rounds // 2]
