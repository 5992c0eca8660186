"""Default fits, with their coefficients and findings, of tables that have very many weights."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

import lrcore
from benchmarks.measure import MB, peak_memory, race, seconds
from benchmarks.public import public_file


def many_classes(seed: int) -> pd.DataFrame:
    random, labels = np.random.default_rng(seed), np.repeat(np.arange(100), 30)
    numbers = random.normal(0, 6, (100, 10))[labels] + random.normal(size=(len(labels), 10))
    return pd.DataFrame(numbers).add_prefix("x").assign(y=[f"class {k}" for k in labels])


def many_levels(seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    levels, x = random.integers(0, 3_900, 100_000), random.normal(size=100_000)
    chances = special.expit(x + random.normal(0, 0.5, 3_900)[levels])
    y = random.random(len(x)) < chances
    return pd.DataFrame({"shop": [f"shop {level}" for level in levels], "x": x, "y": y})


TABLES = {
    "3,000 rows, 10 numbers, 100 separated classes": many_classes,
    "100,000 rows, a category of 3,900 levels": many_levels,
}


def _fit(table: pd.DataFrame) -> object:
    fit = lrcore.fit(table, "y")
    return fit.coefficients, fit.findings


def _prepare(name: str, seed: int) -> Callable[[], object]:
    return partial(_fit, TABLES[name](seed))


def waits(seed: int) -> None:
    print("\n## Many weights\n\n| Table | Time | Memory of the process |\n|---|---|---|")
    for name in TABLES:
        taken = race({name: _prepare(name, seed)})[name]
        print(f"| {name} | {seconds(taken)} | {peak_memory(_prepare, name, seed)[1] / MB:.0f} MB |")
    if path := public_file("amazon_access_train.csv"):
        table = lrcore.read_table(path)
        crosses = lrcore.suggest(table, "ACTION").crosses
        taken = race({"": partial(lrcore.evaluate, table, "ACTION", crosses=crosses)})[""]
        print(f"| Evaluate on amazon, with {len(crosses)} suggested crosses | {seconds(taken)} | |")
