"""A CSV becomes a typed table."""

import io
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv

import lrcore
from benchmarks.files import write_mixed
from benchmarks.measure import MB, against_fastest, agree, heading, peak_memory, race, row, seconds


def _write_customers(folder: str, seed: int, rows: int) -> Path:
    """What mixed lacks: IDs, timestamps, accents, quoted cells and gaps."""
    random, path = np.random.default_rng(seed), Path(folder, "customers.csv")
    columns = {
        "id": np.arange(rows),
        "joined": pd.to_datetime(random.integers(16 * 10**8, 17 * 10**8, rows), unit="s"),
        "email": [f"user{number}@example.com" for number in random.integers(0, 10**9, rows)],
        "city": random.choice(["Zürich", "São Paulo", "Portland, OR", ""], rows),
        "income": random.integers(10_000, 200_000, rows),
        "spend": np.where(random.random(rows) < 0.1, np.nan, random.gamma(4, 250, rows).round(2)),
        "churn": random.choice(["yes", "no"], rows),
    }
    pd.DataFrame(columns).to_csv(path, index=False, na_rep="NA")
    return path


def _typed(file: Path | io.BytesIO) -> pd.DataFrame:
    return lrcore.read_table(file).frame


def _arrow(path: Path) -> object:
    return pyarrow.csv.read_csv(
        path, convert_options=pyarrow.csv.ConvertOptions(auto_dict_encode=True)
    )


def _prepare_reading(path: Path) -> Callable[[], object]:
    return partial(_typed, path)


def _against_pandas(label: str, path: Path, target: float | None = None) -> float:
    times = race({"lrcore": partial(_typed, path), "pandas.read_csv": partial(pd.read_csv, path)})
    against_fastest(f"{label}, {path.stat().st_size / MB:.3g} MB", times, target)
    return times["lrcore"]


def reading(seed: int) -> None:
    heading("Reading a CSV into a typed table")
    with tempfile.TemporaryDirectory() as folder:
        large, tenth, small = (write_mixed(folder, seed, rows) for rows in (910_000, 91_000, 2_000))
        agree(
            "the numbers read", np.abs(_typed(tenth)["x0"] - pd.read_csv(tenth)["x0"]).max(), 1e-12
        )
        long = _against_pandas("mixed", large, 1)
        content = large.read_bytes()
        uploaded = {
            "lrcore": lambda: _typed(io.BytesIO(content)),
            "pandas.read_csv": lambda: pd.read_csv(io.BytesIO(content)),
        }
        against_fastest("the same, as an upload", race(uploaded), None)
        bare = {"lrcore": partial(_typed, large), "Arrow's own reader": partial(_arrow, large)}
        against_fastest("the same, from a path", race(bare), None)
        short = _against_pandas("mixed", tenth)
        _against_pandas("mixed", small)
        _against_pandas("customers", _write_customers(folder, seed, 500_000))

        row("time, 10× rows", seconds(long), seconds(short), long / short, 12, most=True)
        (idle, peak), size = peak_memory(_prepare_reading, large), large.stat().st_size
        row(
            "memory",
            f"{(peak - idle) / MB:.0f} MB",
            f"the file, {size / MB:.0f} MB",
            (peak - idle) / size,
            5,
            most=True,
        )
