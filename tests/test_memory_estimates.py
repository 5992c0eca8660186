"""The memory that work is said to need, against what it takes."""

import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import lrcore


def table(rows, numbers, levels, classes):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, numbers))).add_prefix("x")
    frame["shop"] = pd.Categorical(random.integers(0, levels, rows))
    return lrcore.read_table(frame.assign(y=random.integers(0, classes, rows)))


def lists(rows, options):
    random = np.random.default_rng(0)
    sizes = random.integers(1, 4, 500)
    cells = [";".join(f"o{k}" for k in random.choice(options, n, replace=False)) for n in sizes]
    frame = pd.DataFrame({"ticked": random.choice(cells, rows), "x": random.normal(size=rows)})
    return lrcore.read_table(frame.assign(y=random.integers(2, size=rows)))


@pytest.mark.parametrize(
    ("make", "shape"),
    [
        (table, (400_000, 1, 3, 2)),
        (table, (300_000, 20, 3, 2)),
        (table, (40_000, 1, 3, 12)),
        (table, (30_000, 1, 800, 2)),
        (lists, (200_000, 45)),
    ],
)
def test_a_refusal_names_about_what_the_fit_would_take(make, shape, monkeypatch):
    data = make(*shape)
    tracemalloc.start()
    assert len(lrcore.fit(data, "y", penalty="none").coefficients)
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    monkeypatch.setenv("LRCORE_MEMORY_MB", "2")
    with pytest.raises(lrcore.InputError, match="needs about") as refusal:
        lrcore.fit(data, "y", penalty="none")
    needed = int(re.search(r"about (\d+) MB", str(refusal.value))[1])
    assert peak / 2 < needed < 2 * peak
