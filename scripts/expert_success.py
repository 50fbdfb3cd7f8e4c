"""Measure how often the experts succeed, and print a Markdown table.

Tune experts on seeds below 1000, so that the default seeds here stay unseen.
"""

import argparse

from success_table import parse_seeds, print_header, print_row

from robot_sim.tasks.registry import IN_STUDIO
from robot_sim.tasks.rollout import TaskRollout

# For each robot: its arguments, its tasks, and the share of episodes that must succeed.
TABLETOP = ("pick_cube", "place_in_bowl")
ROBOTS = {
    "sg4": ({"tool_name": "sg4"}, IN_STUDIO, 0.98),
    "pg4": ({"tool_name": "pg4"}, IN_STUDIO, 0.98),
    "stretch3": ({"robot": "stretch3"}, IN_STUDIO, 0.9),
}


def run_expert(rollout: TaskRollout, seed: int, noise: float) -> float | str:
    """Return the simulated seconds to success, or else the reason for the failure."""
    rollout.reset(seed)
    for _ in rollout.play(action_noise=noise):
        pass
    return rollout.failure or rollout.frame / rollout.fps


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", help="or module:Class; by default all that it can do")
    parser.add_argument(
        "--robots",
        nargs="+",
        default=[*ROBOTS, "panda", "so101"],
        help="sg4 and pg4 are Stretch 4's grippers; or a file or module:name",
    )
    parser.add_argument("--action-noise", type=float, default=0.0)
    parser.add_argument("--fps", type=int, default=30)
    options, seeds = parse_seeds(parser, "--episodes", 200)

    print_header("Task", "Robot")
    enough = True
    for robot in options.robots:
        arguments, tasks, required = ROBOTS.get(robot, ({"robot": robot}, TABLETOP, 0.9))
        for task in options.tasks or tasks:
            with TaskRollout(task, fps=options.fps, **arguments) as rollout:
                results = {seed: run_expert(rollout, seed, options.action_noise) for seed in seeds}
            enough &= print_row(f"`{task}`", robot, results=results) >= required
    return 0 if enough else 1


if __name__ == "__main__":
    raise SystemExit(main())
