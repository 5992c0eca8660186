"""Public data files, which are not part of the project. Benchmarks that lack one say so."""

import os
from pathlib import Path

ADULT_TARGET = "column 15"
_FOLDER = Path(os.environ.get("LRCORE_PUBLIC_DATA", Path(__file__).parents[2] / "shared/data/real"))


def public_file(name: str) -> Path | None:
    if (_FOLDER / name).exists():
        return _FOLDER / name
    print(f"| {name} | not run: set LRCORE_PUBLIC_DATA to the folder that holds it | | | | |")
    return None
