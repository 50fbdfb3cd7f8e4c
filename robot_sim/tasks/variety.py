"""Random draws and checks that the built-in tasks share."""

import numpy as np

from robot_sim.distributions import Draws
from robot_sim.errors import UnsupportedError
from robot_sim.tasks.stage import Floats, Stage

COLORS = {
    "red": (0.82, 0.13, 0.12),
    "orange": (0.96, 0.48, 0.08),
    "yellow": (0.94, 0.84, 0.12),
    "green": (0.16, 0.62, 0.24),
    "blue": (0.14, 0.34, 0.84),
    "purple": (0.52, 0.22, 0.72),
}
_DARK_WOOD, _PALE_WOOD = np.array([0.38, 0.27, 0.2]), np.array([0.84, 0.76, 0.64])


def paint_apart(stage: Stage, draws: Draws, *bodies: str) -> list[str]:
    """Give each body a shade of a different colour, and return the colours' names."""
    names = draws.permutation("colors", COLORS)[: len(bodies)]
    for body, name in zip(bodies, names, strict=True):
        stage.set_color(body, COLORS[name] + _tint(draws, body))
    return names


def vary_room(stage: Stage, draws: Draws) -> None:
    """Change the lights, walls, floor and wood of a scene that includes `studio.xml`."""
    stage.vary_lights(draws)
    material = stage.model.material
    material("walls").rgba[:3] = draws.uniform("walls_shade", 0.75, 0.94) + _tint(draws, "walls")
    material("floor").rgba[:3] = draws.uniform("floor_shade", 0.7, 0.95) + _tint(draws, "floor")
    paleness = draws.uniform("wood_shade", 0, 1)
    material("wood").rgba[:3] = _DARK_WOOD + paleness * (_PALE_WOOD - _DARK_WOOD)


def vary_grip(stage: Stage, draws: Draws) -> None:
    """Change the friction of the fingers, which overrides that of whatever they hold."""
    hand = stage.model.body(stage.hand.hand_body).name
    stage.set_friction(hand, draws.uniform("finger_friction", 1.2, 1.8))


def require_base(stage: Stage, task: str) -> None:
    if not stage.hand.twist_size:
        raise UnsupportedError(
            f"{task} takes a robot that drives, and {stage.hand.robot.title} does not. A fixed arm "
            "can do pick_cube and place_in_bowl."
        )


def _tint(draws: Draws, thing: str) -> Floats:
    return draws.uniform(f"{thing}_tint", [-0.04] * 3, [0.04] * 3)
