"""Giving a set of cameras the effects of one episode."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import mujoco
import numpy as np

from robot_sim.render.effects.config import CameraEffects, generator
from robot_sim.render.scene_changes import Array, SceneChanges
from robot_sim.sensors.effects import EpisodeEffects
from robot_sim.sensors.feed import Instant, Poser
from robot_sim.simulation.variation.spares import require_spares
from robot_sim.simulation.variation.sweep import Sweep

if TYPE_CHECKING:
    from robot_sim.simulation.variation.distractors import Distractor

_CLEARANCE = 0.02  # metres between a distractor and anything that moves
_UNKNOWN_MOTION = 0.12  # the same, where only the start is known


class EpisodeStart(NamedTuple):
    seed: int
    instant: Instant
    instruction: str = ""


@dataclass
class Hindsight:
    """What is known of an episode that has been played already, over all of its models."""

    sweep: Sweep = field(default_factory=lambda: Sweep(_CLEARANCE))
    distractors: "list[Distractor] | None" = None
    """They are placed in the first model, and stay there in the later ones."""


def episode_effects(
    model: mujoco.MjModel,
    effects: CameraEffects,
    start: EpisodeStart,
    hindsight: Hindsight | None = None,
) -> EpisodeEffects:
    require_spares(model, effects)
    changes = functools.partial(_scene_changes, model, effects, start, hindsight)
    return EpisodeEffects(model, effects, start.seed, changes)


def _scene_changes(
    model: mujoco.MjModel, effects: CameraEffects, start: EpisodeStart, hindsight: Hindsight | None
) -> SceneChanges | None:
    if not (effects.textures or effects.lights or effects.distractors):
        return None
    # These bring the houses with them, which other simulations need not load.
    from robot_sim.simulation.variation.distractors import place_distractors, scene_geoms
    from robot_sim.simulation.variation.surfaces import random_textures

    rng: Callable[[str], np.random.Generator] = functools.partial(generator, effects, start.seed)
    repaints, tints, tilts, added = [], None, None, None
    if effects.textures:
        repaints = random_textures(model, effects.textures, rng("textures"))
    if effects.lights:
        tints, tilts = _random_lights(model, effects.lights, rng("lights"))
    if effects.distractors:
        known = hindsight or Hindsight(Sweep(_UNKNOWN_MOTION))
        if known.distractors is None:
            data = Poser(model).at(start.instant)
            if hindsight is None:
                known.sweep.add(model, data)
            known.distractors = place_distractors(
                model, data, known.sweep, effects.distractors, start.instruction, rng("distractors")
            )
        added = scene_geoms(model, known.distractors)
    return SceneChanges(repaints, tints, tilts, added)


def _random_lights(
    model: mujoco.MjModel, amount: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return the tints and tilts of `SceneChanges`."""
    draws = amount * rng.uniform(-1, 1, (model.nlight + 1, 6))
    stops = 0.45 * draws[:, :1] + draws[:, 1:3] @ [(0.2, 0, -0.2), (0, 0.05, 0)]
    is_sun = model.light_type == int(mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)
    # A spot that turned as far would leave what it is aimed at. The headlight does not turn.
    reach = np.append(np.where(is_sun, 0.5, 0.15), 0)
    return 2**stops, reach[:, None] * draws[:, 3:]
