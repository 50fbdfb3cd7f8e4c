"""Measure speed and memory: `python scripts/benchmark.py [part ...]`.

docs/performance.md describes each measure. The exit status is 1 if one misses its bound.
"""

import argparse
import importlib
import sys

PARTS = (
    "service",
    "rendering",
    "effects",
    "vector",
    "senses",
    "scene",
    "datasets",
    "runtime",
    "trials",
    "orbit",
    "orbit_trials",
    "loading",
    "houses",
    "manipulation",
    "web",
    "ros",
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    all_hold = True
    for part in parts:
        print(f"\n{part}", flush=True)
        for figure in importlib.import_module(f"benchmarks.{part}").measure():
            print(figure, flush=True)
            all_hold &= figure.holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
