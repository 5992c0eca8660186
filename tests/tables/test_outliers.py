"""Codes for missing, slips of entry and false zeros stand out. Honest tails don't."""

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.tables import outliers
from lrcore.tables.outliers import false_zeros, far_values, missing_codes

DRAWS = {
    "age": lambda random, n: random.integers(18, 80, n),
    "height": lambda random, n: random.normal(170, 9, n).round(),
    "income": lambda random, n: random.lognormal(10.5, 0.6, n).round(),
    "wealth": lambda random, n: (1e4 * random.pareto(1.2, n)).round(),
    "claims": lambda random, n: random.lognormal(6, 2, n).round() * (random.random(n) < 0.3),
    "children": lambda random, n: random.poisson(1.5, n),
    "rating": lambda random, n: random.integers(1, 6, n),
    "seven": lambda random, n: random.integers(1, 8, n),
    "flag": lambda random, n: random.integers(0, 2, n),
    "percent": lambda random, n: random.integers(0, 100, n),
    "celsius": lambda random, n: random.normal(5, 6, n).round(),
    "price": lambda random, n: random.choice([99, 149, 199, 299, 999], n),
    "dose": lambda random, n: random.choice([0, 1, 3, 9], n),
}


def drawn(kind, planted=(), rows=200, seed=0):
    values = DRAWS[kind](np.random.default_rng(seed), rows).astype(float)
    return np.array([*planted, np.nan, *values])


@pytest.mark.parametrize("kind", DRAWS)
def test_honest_columns_are_left_alone(kind):
    alarms = 0
    for seed in range(100):
        values = drawn(kind, rows=[40, 200, 2000][seed % 3], seed=seed)
        alarms += bool(missing_codes(values)) or (far_values(values) | false_zeros(values)).any()
    assert alarms <= (1 if kind in ("wealth", "claims") else 0)


@pytest.mark.parametrize(
    ("kind", "planted"),
    [
        ("age", [999]),
        ("age", [-9, -9, -8]),
        ("age", [-99, 998, 999, 999]),
        ("height", [999.9, 999.9]),
        ("income", [-99]),
        ("income", [9_999_999] * 3),
        ("celsius", [-99, -99]),
        ("celsius", [-9999]),
        ("rating", [9, 9, 8]),
        ("rating", [99]),
        ("seven", [99, 99, 77]),
        ("flag", [9]),
        ("percent", [999] * 60),
        ("children", [98, 99]),
    ],
)
def test_codes_for_missing(kind, planted):
    for seed in range(10):
        assert missing_codes(drawn(kind, planted, seed=seed)) == sorted(set(planted))


@pytest.mark.parametrize(
    ("kind", "planted"),
    [
        ("age", [450]),
        ("age", [1984, 1990, -300]),
        ("height", [1.75]),
        ("height", [1750, 1e300]),
        ("income", [5e8]),
        ("rating", [55]),
    ],
)
def test_far_values(kind, planted):
    for seed in range(10):
        values = drawn(kind, planted, seed=seed)
        assert values[far_values(values)].tolist() == planted


@pytest.mark.parametrize("kind", DRAWS)
def test_a_look_at_the_first_rows_misses_no_far_value(kind, monkeypatch):
    values = drawn(kind, rows=3000)
    columns = [np.append(values, np.nanmax(values) * times) for times in np.linspace(-6, 6, 25)]
    quick = [far_values(column) for column in columns]
    monkeypatch.setattr(outliers, "_keeps_near_sample", lambda values, ends: False)
    np.testing.assert_array_equal([far_values(column) for column in columns], quick)


def test_zeros_count_only_where_no_measurement_comes_near():
    assert false_zeros(drawn("height", [0] * 9)).sum() == 9
    assert not false_zeros(drawn("income", [0] * 9)).any()


@pytest.mark.parametrize("infinity", [np.inf, -np.inf])
def test_an_infinity_hides_neither_a_code_nor_a_slip(infinity):
    ages = np.append(np.arange(20.0, 80), infinity)
    frame = pd.DataFrame({"age": np.append(ages, [999, 999]), "weight": np.append(ages, [7, 7e4])})
    kinds = {(each.kind, *each.columns) for each in lrcore.read_table(frame).findings}
    assert kinds >= {("missing-codes", "age"), ("far-values", "weight")}
