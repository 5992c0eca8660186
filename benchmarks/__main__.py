"""`python -m benchmarks [--seed N] [NAME...]` prints Markdown tables."""

import argparse
import pkgutil
import random

# Imported on demand, so that a process whose memory is measured holds only what it needs.
BENCHMARKS = {
    "fits": "fits:fits",
    "awkward": "fits:awkward_fits",
    "errors": "fits:standard_errors",
    "waits": "waits:waits",
    "lasso": "lasso:lasso",
    "defaults": "defaults:defaults",
    "study": "study:study",
    "curves": "curves:curves",
    "paper": "paper:paper",
    "quality": "quality:quality",
    "suggested": "quality:suggested",
    "features": "features:features",
    "growth": "growth:growth",
    "descent": "descent:descent",
    "surface": "surface:surface",
    "reading": "reading:reading",
    "false-alarms": "false_alarms:false_alarms",
    "evaluating": "files:evaluating",
    "scoring": "files:scoring",
    "spark": "databases:spark",
    "command-line": "files:command_line",
    "searching": "search:searching",
    "publishing": "publishing:publishing",
    "dashboard": "browser:dashboard",
    "visitors": "visitors:visitors",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10_000), help="by default, a new one"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()!r}")
    print(f"Seed {arguments.seed}")
    for name in arguments.names or BENCHMARKS:
        pkgutil.resolve_name(f"benchmarks.{BENCHMARKS[name]}")(arguments.seed)
