"""Measure how often the scripted experts succeed, and print a Markdown table.

Tune experts on seeds below 1000, so that the default seeds here stay unseen.
"""

import argparse
import statistics

from robot_sim.tasks.registry import BUILT_IN
from robot_sim.tasks.rollout import TaskRollout

REQUIRED_RATE = 0.95


def run_expert(rollout: TaskRollout, seed: int) -> float | None:
    """Return the simulated seconds to success, or None if time ran out."""
    rollout.reset(seed)
    while not (rollout.success or rollout.timed_out):
        rollout.step(rollout.expert_action())
    return rollout.frame / rollout.fps if rollout.success else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=list(BUILT_IN), help="or module:Class")
    parser.add_argument("--tools", nargs="+", default=["sg4", "pg4"], choices=["sg4", "pg4"])
    parser.add_argument("--first-seed", type=int, default=1_000_000)
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--fps", type=int, default=30)
    options = parser.parse_args()
    if options.episodes < 1:
        parser.error("--episodes must be at least 1")
    seeds = range(options.first_seed, options.first_seed + options.episodes)

    print("| Task | Gripper | Successes | Median s | Longest s | Failed seeds |")
    print("|---|---|---|---|---|---|")
    enough = True
    for task in options.tasks:
        for tool in options.tools:
            with TaskRollout(task, tool_name=tool, fps=options.fps) as rollout:
                results = {seed: run_expert(rollout, seed) for seed in seeds}
            times = [seconds for seconds in results.values() if seconds is not None]
            failed = " ".join(str(seed) for seed in seeds if results[seed] is None)
            spread = f"{statistics.median(times):.1f} | {max(times):.1f}" if times else "- | -"
            count = f"{len(times)} of {len(seeds)}"
            print(f"| `{task}` | {tool} | {count} | {spread} | {failed or 'none'} |", flush=True)
            enough &= len(times) >= REQUIRED_RATE * len(seeds)
    return 0 if enough else 1


if __name__ == "__main__":
    raise SystemExit(main())
