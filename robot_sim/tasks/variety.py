"""Random draws that the built-in tasks share."""

import numpy as np

from robot_sim.tasks.stage import Stage

COLORS = {
    "red": (0.82, 0.13, 0.12),
    "orange": (0.96, 0.48, 0.08),
    "yellow": (0.94, 0.84, 0.12),
    "green": (0.16, 0.62, 0.24),
    "blue": (0.14, 0.34, 0.84),
    "purple": (0.52, 0.22, 0.72),
}
_DARK_WOOD, _PALE_WOOD = np.array([0.38, 0.27, 0.2]), np.array([0.84, 0.76, 0.64])


def paint_apart(stage: Stage, rng: np.random.Generator, *bodies: str) -> list[str]:
    """Give each body a shade of a different colour, and return the colours' names."""
    names: list[str] = rng.permutation(list(COLORS))[: len(bodies)].tolist()
    for body, name in zip(bodies, names, strict=True):
        stage.set_color(body, COLORS[name] + rng.uniform(-0.04, 0.04, 3))
    return names


def vary_room(stage: Stage, rng: np.random.Generator) -> None:
    """Change the lights, walls, floor and wood of a scene that includes `studio.xml`."""
    stage.vary_lights(rng)
    material = stage.model.material
    material("walls").rgba[:3] = rng.uniform(0.75, 0.94) + rng.uniform(-0.04, 0.04, 3)
    material("floor").rgba[:3] = rng.uniform(0.7, 0.95) + rng.uniform(-0.04, 0.04, 3)
    material("wood").rgba[:3] = _DARK_WOOD + rng.uniform() * (_PALE_WOOD - _DARK_WOOD)


def vary_grip(stage: Stage, rng: np.random.Generator) -> None:
    """Change the friction of the fingers, which overrides that of whatever they hold."""
    stage.set_friction("wrist_roll_link", rng.uniform(1.2, 1.8))
