"""What the scripts that measure success rates share: their seeds, and a row of their table."""

import argparse
import statistics

Results = dict[int, float | str]
"""For each seed, the simulated seconds to success, or else the reason for the failure."""

COLUMNS = ("Successes", "Median s", "Longest s", "Failed seeds")


def parse_seeds(
    parser: argparse.ArgumentParser, count_flag: str, count: int
) -> tuple[argparse.Namespace, range]:
    """Add the options that choose the seeds, and return all options and those seeds."""
    parser.add_argument("--first-seed", type=int, default=1_000_000)
    parser.add_argument(count_flag, dest="count", type=int, default=count)
    options = parser.parse_args()
    if options.count < 1:
        parser.error(f"{count_flag} must be at least 1")
    return options, range(options.first_seed, options.first_seed + options.count)


def print_header(*first_columns: str) -> None:
    _print_cells(*first_columns, *COLUMNS)
    print("|---" * (len(first_columns) + len(COLUMNS)) + "|")


def print_row(*first_cells: str, results: Results) -> float:
    """Print a row of the table, and return its success rate."""
    times = [each for each in results.values() if isinstance(each, float)]
    failed = "; ".join(f"{seed} {why}" for seed, why in results.items() if isinstance(why, str))
    spread = [f"{of(times):.1f}" if times else "-" for of in (statistics.median, max)]
    _print_cells(*first_cells, f"{len(times)} of {len(results)}", *spread, failed or "none")
    return len(times) / len(results)


def _print_cells(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
