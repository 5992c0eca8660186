"""Random models with awkward names and cells, and their rows in each way of storing them."""

import datetime
import decimal
import io
import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

import lrcore

NUMBER, MONEY, LEVEL, SHOP, DAY = 'a "b"', "收入", "it's; --", "shop\\", "select"
MOMENT, FLAG, ZIP = "seen at", "Partner", "zip"
NAMES = [NUMBER, MONEY, LEVEL, SHOP, DAY, MOMENT, FLAG, ZIP]
LEVELS = [
    *("Paris", "O'Hara", 'say "hi"', "北京", "back\\slash", "007", "7", "%_", '"""', "AA", "Aa"),
    *("Éclair", "${spark.master}", "a,b;=c"),
]
CLASSES = ["no", "y'e\"s", "是"]
DATE_KINDS = ["days", "month", "weekday"]
ZONE = datetime.timezone(datetime.timedelta(hours=-3, minutes=-30))


def natural_rows(random, rows):
    """As Python's own types, with a twentieth of the cells blank."""
    start = datetime.datetime(2020, 1, 1, tzinfo=ZONE)
    moments = [start + datetime.timedelta(seconds=int(s)) for s in random.integers(0, 1e8, rows)]
    odds = 1 / np.arange(1, len(LEVELS) + 1) ** 1.5
    columns = {
        NUMBER: random.normal(3, 0.4, rows).round(1),  # so that many lie on an edge
        MONEY: random.normal(900, 900, rows).round(2),
        LEVEL: random.choice(LEVELS, rows, p=odds / odds.sum()),
        SHOP: random.integers(1, 45, rows),
        DAY: np.array([moment.date() for moment in reversed(moments)]),
        MOMENT: np.array(moments),
        FLAG: random.random(rows) < 0.4,
        ZIP: random.choice([501, 2134, 90210, 12_345_678], rows),
    }
    return {
        name: [None if random.random() < 0.05 else cell for cell in cells.tolist()]
        for name, cells in columns.items()
    }


def _spelling(seed):
    """How each column is typed: as in Germany or as in America."""
    truths = [("No", "Yes"), ("False", "True"), ("n", "y")][seed % 3]
    shared = {
        LEVEL: str,
        SHOP: str,
        MOMENT: datetime.datetime.isoformat,
        FLAG: truths.__getitem__,
        ZIP: "{:05}".format,
    }
    if seed % 2:
        swap = str.maketrans(",.", ".,")
        return shared | {
            NUMBER: lambda x: f"{x:.3f}".translate(swap),
            MONEY: lambda x: f"{x:,.2f} €".translate(swap),
            DAY: "{:%d/%m/%Y}".format,
        }
    return shared | {
        NUMBER: str,
        MONEY: lambda x: f"${x:,.2f}" if x >= 0 else f"(${-x:,.2f})",
        DAY: "{:%b %d, %Y}".format,
    }


def typed(rows, seed):
    write = _spelling(seed)
    return {
        name: ["" if cell is None else write[name](cell) for cell in cells]
        for name, cells in rows.items()
    }


def as_file(columns, seed):
    return io.BytesIO(pd.DataFrame(columns).to_csv(sep=",;"[seed % 2], index=False).encode())


def _decimals(cells):
    exact = [None if cell is None else decimal.Decimal(str(cell)) for cell in cells]
    return pa.array(exact, pa.decimal128(18, 3))


@dataclass(frozen=True)
class Case:
    seed: int
    model: lrcore.Model
    rows: dict
    expected: pd.DataFrame

    def stored(self, storage):
        """The rows, numbered, as an Arrow table."""
        rows = self.rows
        columns = {name: pa.array(cells) for name, cells in rows.items()}
        if storage == "text":
            columns = typed(rows, self.seed)
        elif storage == "narrow":
            columns |= {
                NUMBER: pa.array(rows[NUMBER], pa.float32()),
                MONEY: _decimals(rows[MONEY]),
                SHOP: _decimals(rows[SHOP]),
                DAY: columns[DAY].cast(pa.timestamp("us")),
                FLAG: columns[FLAG].cast(pa.int64()),
                ZIP: columns[ZIP].cast(pa.float64()),
            }
        return pa.table({"id": range(len(self.expected)), **columns})


STORAGES = ["text", "natural", "narrow"]


@cache
def random_case(seed):
    random = np.random.default_rng(seed)
    training = typed(natural_rows(random, 500), seed)
    training["y"] = random.choice(CLASSES[: 2 + seed // 2 % 2], 500)
    kinds = {DAY: DATE_KINDS[seed % 3], MOMENT: DATE_KINDS[(seed + 1) % 3]}
    shapes = {NUMBER: (seed + 2) % 3, MONEY: 2 - seed // 3 % 3}
    crosses = [tuple(random.choice(NAMES, 2, replace=False)) for _ in range(4)]
    penalty = ["auto", "ridge", "none", "lasso"][seed // 2 % 4]
    model = lrcore.fit(
        as_file(training, seed),
        "y",
        features=[name for name in NAMES if random.random() < 0.8],
        crosses=[*crosses, (NUMBER, FLAG, MONEY)],
        kinds=kinds | {SHOP: "category", ZIP: "category"},
        binned=[name for name, shape in shapes.items() if shape == 1],
        smooth=[name for name, shape in shapes.items() if shape == 2],
        min_count=int(random.choice([1, 4])),
        intercept=seed % 5 > 0,
        penalty=penalty,
        strength=2.5 if penalty == "lasso" else None,
        iterations=4,
    ).model.with_threshold(0.45)
    rows = natural_rows(random, 150)
    rows[LEVEL][:7] = ["unseen", " PARIS ", "paris", "aa", "7.0", "", "ÉCLAIR"]
    rows[SHOP][8:10] = [99, -1]
    with warnings.catch_warnings(action="ignore", category=lrcore.ScoringWarning):
        return Case(seed, model, rows, model.score(as_file(typed(rows, seed), seed)))
