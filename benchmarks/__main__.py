"""`python -m benchmarks` lists the benchmarks, and `python -m benchmarks NAME...` or `all` runs them."""

import sys
from importlib import import_module

from benchmarks.harness import print_table

MODULES = (
    "discovery_speed",
    "discovery_accuracy",
    "answers",
    "clicks",
    "preparation",
    "validation",
    "calibration",
    "rules",
    "features",
)


def main() -> None:
    known = {run.__name__: run for name in MODULES for run in import_module(f"benchmarks.{name}").BENCHMARKS}
    wanted = list(known) if sys.argv[1:] == ["all"] else sys.argv[1:]
    if not wanted or set(wanted) - set(known):
        sys.exit("\n".join(f"{name:18}{run.__doc__}" for name, run in known.items()))
    for name in wanted:
        print(f"\n{name}: {known[name].__doc__}\n")
        print_table(known[name]())


if __name__ == "__main__":
    main()
