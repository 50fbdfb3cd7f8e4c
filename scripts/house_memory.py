"""Collect a moment in each of many houses, and print the worker's memory and the dataset's size."""

import argparse
import statistics
import tempfile
from pathlib import Path

import psutil

from robot_sim.datasets.collect import CollectConfig, collect
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.tasks.household.pick_named import PickNamed


class Glimpse(PickNamed):
    """It ends at once, so that the time goes into making, drawing and storing houses."""

    hold_time = 0.1

    def is_success(self, stage):
        return True

    def expert(self, stage, pilot):
        return pilot.wait(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--houses", type=int, default=200)
    houses, sizes = parser.parse_args().houses, []
    config, spec = CollectConfig(task="house_memory:Glimpse"), DatasetSpec(size=(96, 64))
    with tempfile.TemporaryDirectory() as folder:
        for progress in collect(config, spec, folder, houses):
            family = [psutil.Process(), *psutil.Process().children()]
            sizes.append(sum(each.memory_info().rss for each in family) / 1e6)
            if progress.episodes and progress.episodes % 20 == 0:
                stored = {
                    name: [each.stat().st_size for each in Path(folder).glob(f"robot_sim/{name}/*")]
                    for name in ("scenes", "assets")
                }
                files = ", ".join(
                    f"{len(v)} {k} of {sum(v) / 1e6:.1f} MB" for k, v in stored.items()
                )
                memory = statistics.median(sizes[-20:])
                print(f"{progress.episodes} houses: {memory:.0f} MB in use; {files}", flush=True)


if __name__ == "__main__":
    main()
