"""Which seeds are for collecting and which for evaluating, so that the two never meet."""

import numpy as np

EVALUATION_SEEDS = range(1_000_000_000, 2_000_000_000)
"""The seeds of evaluation episodes, and of the houses that they are set in."""


def house_seeds(episode_seed: int | None) -> range:
    """Return the seeds from which an episode's house is sampled."""
    is_evaluated = episode_seed is not None and episode_seed in EVALUATION_SEEDS
    return EVALUATION_SEEDS if is_evaluated else range(EVALUATION_SEEDS.start)


def collection_seed(seed: int, attempt: int) -> int:
    """Return the seed of one attempt of a collection. It is never one of `EVALUATION_SEEDS`."""
    drawn = int(np.random.SeedSequence([seed, attempt]).generate_state(1, np.uint64)[0]) >> 1
    return drawn + len(EVALUATION_SEEDS) if drawn in EVALUATION_SEEDS else drawn
