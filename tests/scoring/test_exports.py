"""Over random models, every form of a model gives `predict_proba`'s answer."""

import datetime
import io
import sqlite3
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

import lrcore
from lrcore.scoring.sql import DIALECTS

NUMBER, OTHER, LEVEL, SHOP, DAY = 'a "b"', "收入", "it's; --", "shop\\", "select"
LEVELS = [
    "Paris",
    "O'Hara",
    'say "hi"',
    "北京",
    "back\\slash",
    "007",
    "7",
    "%_",
    '"""',
    "AA",
    "Aa",
    "Éclair",
]
CLASSES = ["no", "y'e\"s", "是"]
SEEDS = range(24)


def random_rows(random, rows, levels):
    start = datetime.datetime(2020, 1, 1)
    frame = pd.DataFrame(
        {
            NUMBER: random.normal(50, 10, rows),
            OTHER: random.integers(-5, 40, rows) * 1.0,
            LEVEL: random.choice(
                levels, rows, p=(weights := 1 / np.arange(1, len(levels) + 1) ** 2) / weights.sum()
            ),
            SHOP: random.integers(1, 45, rows) * 1.0,
            DAY: [
                str(start + datetime.timedelta(seconds=int(s)))
                for s in random.integers(0, 1e8, rows)
            ],
        }
    )
    return frame.mask(random.random(frame.shape) < 0.05)


def random_model(seed):
    random = np.random.default_rng(seed)
    frame = random_rows(random, 500, LEVELS)
    frame["y"] = random.choice(CLASSES[: 2 + seed % 2], len(frame))
    names = [NUMBER, OTHER, LEVEL, SHOP, DAY]
    crosses = [tuple(random.choice(names, 2, replace=False)) for _ in range(4)]
    features = [name for name in names if random.random() < 0.7]
    model = lrcore.fit(
        frame,
        "y",
        features=features,
        crosses=crosses,
        kinds={SHOP: "category", DAY: ["days", "month", "weekday"][seed % 3]},
        binned=[name for name in (NUMBER, OTHER) if random.random() < 0.4],
        min_count=int(random.choice([1, 4])),
        intercept=seed % 5 > 0,
        penalty=["auto", "ridge", "none"][seed // 2 % 3],
        strength=1,
        iterations=4,
    ).model
    rows = random_rows(random, 150, LEVELS)
    rows.loc[:5, LEVEL] = ["unseen", " PARIS ", "paris", "aa", "7.0", ""]
    rows.loc[4:9, NUMBER] = [1e308, -1e308, 1e30, np.inf, 5e-324, 0]
    rows.loc[8:10, SHOP] = [99, 1.5, -1]
    return model, rows, model.predict_proba(rows)


@pytest.fixture(scope="module", params=SEEDS)
def case(request):
    return random_model(request.param)


def check(scored, rows, expected):
    assert list(scored.columns) == [*rows.columns, *("p_" + expected.columns)]
    np.testing.assert_allclose(scored["p_" + expected.columns], expected, rtol=0, atol=1e-9)


def test_probabilities_are_finite_and_sum_to_one(case):
    np.testing.assert_allclose(case[2].sum(axis=1, skipna=False), 1)


def test_json(case):
    model, rows, expected = case
    loaded = lrcore.load(io.BytesIO(model.with_threshold(0.3).to_json().encode()))
    pd.testing.assert_frame_equal(loaded.predict_proba(rows), expected, check_exact=True)
    assert (loaded.threshold, loaded.settings) == (0.3, model.settings)


def test_python(case):
    model, rows, expected = case
    module = {}
    exec(model.to_python(), module)
    for records in (rows.to_dict("records"), rows.astype("str").fillna("").to_dict("records")):
        np.testing.assert_allclose(
            pd.DataFrame(map(module["predict_proba"], records))[expected.columns],
            expected,
            rtol=0,
            atol=1e-9,
        )
    assert [module["predict"](row) for row in records[20:]] == model.predict(rows[20:]).tolist()


@pytest.mark.parametrize("as_text", [False, True])
def test_sqlite(case, as_text):
    model, rows, expected = case
    database = sqlite3.connect(":memory:")
    (rows.astype("str").fillna(" ") if as_text else rows).to_sql("my table", database, index=False)
    check(pd.read_sql(model.to_sql("my table"), database), rows, expected)
    database.close()


def test_duckdb(case):
    model, rows, expected = case
    with duckdb.connect() as database:
        database.register("rows", rows.astype(dict.fromkeys([LEVEL, DAY], object)))
        check(database.execute(model.to_sql("rows", dialect="duckdb")).df(), rows, expected)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_dialect_parses_as_one_select_with_the_text_intact(dialect, seed):
    model, _, _ = random_model(seed)
    (query,) = sqlglot.parse(model.to_sql("shop.orders", dialect), dialect)
    assert isinstance(query, sqlglot.exp.Select)
    assert set(model.kinds) <= {column.name for column in query.find_all(sqlglot.exp.Column)}
    texts = {literal.this for literal in query.find_all(sqlglot.exp.Literal) if literal.is_string}
    assert set(LEVELS[:5]) <= texts


def test_the_python_module_needs_no_installed_package(tmp_path):
    (tmp_path / "exported.py").write_text(random_model(0)[0].to_python(), encoding="utf-8")
    subprocess.run([sys.executable, "-S", "-I", tmp_path / "exported.py"], check=True)


def test_sqlite_runs_a_cross_of_many_levels():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({name: random.zipf(1.15, 20_000) % 5000 for name in "ab"})
    kinds = dict.fromkeys("ab", "category")
    model = lrcore.fit(
        rows.assign(y=rows.index % 2), "y", kinds=kinds, crosses=[("a", "b")], strength=1
    ).model
    database = sqlite3.connect(":memory:")
    rows[:500].to_sql("t", database, index=False)
    check(pd.read_sql(model.to_sql("t"), database), rows, model.predict_proba(rows[:500]))
    database.close()
