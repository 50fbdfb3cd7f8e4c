"""Bringing a dataset to the present format, and saying what that changed."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from robot_sim.datasets.columns import robot_columns
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.format_1 import LOWEST_ROLL, ROLL, has_mirrored_roll
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.opening import claimed
from robot_sim.datasets.packing import pack
from robot_sim.datasets.rendering import RenderedEpisode
from robot_sim.datasets.repacking import repack, unpack_episode
from robot_sim.datasets.replay import render_stored
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.jobs.runner import open_runner


@dataclass
class Upgraded:
    episodes: int = 0
    mirrored: int = 0
    """How many episodes had their roll negated."""
    out_of_range: int = 0
    """How many of those command a roll that today's Stretch 4, like the real one, cannot reach."""


def upgrade(
    root: str | os.PathLike[str],
    on_episode: Callable[[int], None] = lambda done: None,
    *,
    workers: int = 1,
    scheduler: str | None = None,
) -> Upgraded | None:
    """Upgrade a dataset in place. Return None if it is up to date."""
    layout = Layout(root)
    spec = layout.read_settings().spec
    if not layout.needs_upgrade():
        total = layout.read_info()["total_episodes"]
        if layout.read_packs().episodes == total and not layout.leftovers(spec, total):
            return None
        with claimed(layout) as scratch:
            pack(layout, spec, total := layout.read_info()["total_episodes"], scratch)
        return Upgraded(total)
    with open_runner(workers=workers, scheduler=scheduler) as runner, claimed(layout) as scratch:

        def episodes() -> Iterator[RenderedEpisode]:
            total = layout.read_info()["total_episodes"]
            jobs = ((layout, spec, index, scratch) for index in range(total))
            for index, episode in enumerate(runner.map_in_order(unpack_episode, jobs)):
                yield episode
                on_episode(index + 1)
            pending = [log for log in layout.pending_logs() if int(log.stem) >= total]
            yield from runner.map_in_order(
                render_stored, ((layout, log, spec, scratch) for log in pending)
            )

        changes_values = layout.format() == 1 or layout.is_half_upgraded()
        repack(layout, scratch, episodes())
        total = layout.read_info()["total_episodes"]
        return _summary(layout, spec, total) if changes_values else Upgraded(total)


def _summary(layout: Layout, spec: DatasetSpec, episodes: int) -> Upgraded:
    upgraded = Upgraded(episodes)
    for index in range(episodes):
        if has_mirrored_roll(episode := Episode.read(layout.log(index)), spec):
            rolls = robot_columns(episode, spec)["action"][:, spec.state_names.index(ROLL)]
            upgraded.mirrored += 1
            upgraded.out_of_range += bool(rolls.min() < LOWEST_ROLL - 1e-3)
    return upgraded
