"""Check many houses as the tests check a few: `python scripts/check_houses.py [count] [first]`.

It prints each fault, and the exit status is 1 if there is any.
"""

import argparse
import sys
from pathlib import Path

from robot_sim.houses import make_house

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.houses.inspection import CHECKS, Inspection


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=100)
    parser.add_argument("first", type=int, nargs="?", default=0, help="the first seed")
    arguments, faulty = parser.parse_args(), 0
    for seed in range(arguments.first, arguments.first + arguments.count):
        inspection = Inspection(make_house(seed))
        faults = {fault: None for check in CHECKS for fault in getattr(inspection, check)()}
        for fault in faults:
            print(f"house:{seed}: {fault}", flush=True)
        faulty += bool(faults)
    print(f"{faulty} of {arguments.count} houses have faults.")
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
