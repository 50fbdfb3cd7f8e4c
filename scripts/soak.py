"""Kill, stall, load and wear the simulator: `python scripts/soak.py [part ...]`.

docs/reliability.md describes each part. The exit status is 1 if one finds a fault.
It signals only processes that it has started, and connects only to its own simulators.
"""

import argparse
import math
import os
import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))  # for the tasks and rigs of the tests

from soaking import (
    bridges,
    collecting,
    commands,
    crowd,
    endurance,
    forks,
    kills,
    scenes,
    stalls,
    watch,
)

# Each part's function, its size in the full run, and the seconds that it may take for each unit.
PARTS = {
    "clients": (kills.kill_clients, 60, 20),
    "simulators": (kills.kill_simulators, 50, 20),
    "owners": (kills.kill_owners, 30, 20),
    "workers": (collecting.kill_workers, 40, 60),
    "collectors": (collecting.kill_collectors, 20, 60),
    "packing": (collecting.kill_packers, 20, 60),
    "stalled-simulators": (stalls.stall_simulators, 15, 20),
    "stalled-clients": (stalls.stall_clients, 15, 20),
    "stalled-workers": (collecting.stall_workers, 15, 30),
    "forks": (forks.fork, 40, 20),
    "bodies": (scenes.change_bodies, 400, 2),
    "robots": (scenes.kill_drivers, 30, 20),
    "web": (bridges.disturb_tabs, 32, 30),
    "ros": (bridges.kill_ros_peers, 20, 40),
    "commands": (commands.flood, 100_000, 0.01),
    "crowd": (crowd.run_side_by_side, 8, 30),
    "endurance": (endurance.drive, 20 * 60, 1),
}
_SPARE_SECONDS = 120


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--seed", type=int, default=0, help="of the delays and commands")
    parser.add_argument("--share", type=float, default=1, help="a factor on each part's size")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    if not 0 < options.share < math.inf:
        parser.error("--share must be a positive number")
    passed = [run(part, options.share, options.seed) for part in options.parts or PARTS]
    print(f"{sum(passed)} passed, {len(passed) - sum(passed)} failed")
    return 0 if all(passed) else 1


def run(part: str, share: float, seed: int) -> bool:
    function, size, seconds = PARTS[part]
    size, began = math.ceil(size * share), time.monotonic()
    try:
        with (
            tempfile.TemporaryDirectory(prefix="soak-") as folder,
            watch.no_process_left(),
            watch.deadline(_SPARE_SECONDS + size * seconds, f"the part {part!r}"),
        ):
            summary = function(size, random.Random(f"{seed} {part}"), Path(folder))
    except Exception as error:
        traceback.print_exc()
        print(f"{part}: FAILED: {error}", flush=True)
        return False
    load = f"load average {os.getloadavg()[1]:.1f}"
    print(f"{part}: {summary} ({time.monotonic() - began:.0f} s, {load})", flush=True)
    return True


if __name__ == "__main__":
    sys.exit(main())
