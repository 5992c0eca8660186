"""A CSV becomes a typed table."""

import io
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import lrcore
from benchmarks.files import write_mixed
from benchmarks.measure import MB, agree, heading, peak_memory, race, row, seconds
from lrcore.tables.options import Expectation, Reading
from lrcore.tables.source import TextSource

_SECONDS_PER_100_MB = 1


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


def _typed(path: Path) -> pd.DataFrame:
    return lrcore.read_table(path).frame


def _prepare_reading(path: Path, warm_up: Path) -> Callable[[], object]:
    _typed(warm_up)  # what libraries load on first use belongs to the idle process
    upload = io.BytesIO(path.read_bytes())  # the budget counts an upload by itself
    return lambda: lrcore.read_table(upload).findings


def _time(label: str, path: Path) -> float:
    took = race({"lrcore": partial(_typed, path)})["lrcore"]
    size = path.stat().st_size / MB
    allowed = _SECONDS_PER_100_MB * size / 100
    work = f"{label}, {size:.3g} MB"
    row(work, seconds(took), "a second for 100 MB", took / allowed)
    return took


def _memory(label: str, path: Path, warm_up: Path) -> None:
    idle, peak = peak_memory(_prepare_reading, path, warm_up)
    estimate = TextSource(pa.BufferReader(path.read_bytes()), Reading(), Expectation()).peak_bytes
    ours = f"{(peak - idle) / MB:.0f} MB"
    theirs = f"the budget's estimate, {estimate / MB:.0f} MB"
    row(f"memory, {label}", ours, theirs, (peak - idle) / estimate)


def reading(seed: int) -> None:
    heading("Reading a CSV into a typed table")
    with tempfile.TemporaryDirectory() as folder:
        large, tenth = (write_mixed(folder, seed, rows) for rows in (910_000, 91_000))
        customers = _write_customers(folder, seed, 1_300_000)
        gap = np.abs(_typed(tenth)["x0"] - pd.read_csv(tenth)["x0"]).max()
        agree("the numbers read", gap, 1e-12)
        long = _time("mixed", large)
        short = _time("mixed", tenth)
        _time("customers", customers)
        row("time, 10× rows", seconds(long), seconds(short), long / short)
        _memory("mixed", large, tenth)
        _memory("customers", customers, tenth)
