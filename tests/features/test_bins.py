"""Where a binned number gets its steps, and how rare levels are pooled."""

import re

import numpy as np
import pandas as pd
import pytest

import lrcore

UNTRAINED = {"penalty": "ridge", "strength": 1, "iterations": 0}


def terms_of(values, **options):
    frame = pd.DataFrame({"x": values}).assign(y=lambda frame: frame.index % 2)
    frame["z"] = np.sin(frame.index)
    return lrcore.fit(frame, "y", **UNTRAINED, **options).coefficients["term"].tolist()


def edges_of(values):
    steps = [term for term in terms_of(values, binned=["x"]) if term.startswith("x > ")]
    return [float(step[4:].replace(",", "")) for step in steps]


@pytest.mark.parametrize(
    ("rows", "ranges"), [(8, 2), (125, 5), (1000, 10), (8000, 20), (300_000, 64)]
)
def test_there_are_as_many_ranges_as_the_cube_root_of_the_rows_and_of_like_size(rows, ranges):
    values = np.random.default_rng(0).lognormal(size=rows)
    sizes = np.bincount(np.searchsorted(edges_of(values), values))
    assert len(sizes) == ranges
    assert np.abs(sizes - rows / ranges).max() <= rows / ranges / 4 + 1


@pytest.mark.parametrize("unit", [1e-9, 0.01, 1, 1e7])
@pytest.mark.parametrize("start", [-500, 0])
def test_edges_are_the_roundest_numbers_near_the_quantiles(unit, start):
    edges = edges_of((start + np.arange(1000) + 0.5) * unit)
    assert edges == pytest.approx((start + np.arange(100, 1000, 100)) * unit, rel=1e-12, abs=0)


def test_a_value_with_many_rows_has_a_narrow_range_of_its_own():
    for heavy in (1, 123, 333, 456):
        values = np.concatenate([np.arange(1, 701), np.full(300, heavy)])
        ranges = np.searchsorted(edges_of(values), values)
        assert 300 < np.sum(ranges == ranges[-1]) < 340
        assert 8 <= ranges.max() + 1 <= 11
    assert edges_of(np.repeat([1, 2, 3, 4], [400, 300, 298, 2])) == [1, 2]


def test_values_that_differ_in_their_last_digit_are_still_cut():
    assert len(edges_of(np.repeat([0.3, 0.1 + 0.2], 50))) == 1


def test_a_cross_uses_the_five_ranges_nearest_the_fifths():
    terms = terms_of(np.arange(1000) + 0.5, binned=["x"], crosses=[("x", "z")])
    assert [re.sub(" × z|z × ", "", term) for term in terms if "×" in term] == [
        "x ≤ 200",
        "200 < x ≤ 400",
        "400 < x ≤ 600",
        "600 < x ≤ 800",
        "x > 800",
    ]


@pytest.mark.parametrize(
    ("sizes", "levels"),
    [
        ({"a": 9, "b": 5, "c": 4}, {"a", "b", "c"}),
        ({"a": 9, "b": 5, "c": 4, "d": 4}, {"a", "b", "(other)"}),
        ({"a": 9, "(other)": 5, "c": 4, "d": 4}, {"a", "(other)", "(other)*"}),
    ],
)
def test_pooling_takes_two_levels_below_the_count_and_a_name_that_is_free(sizes, levels):
    terms = terms_of(np.repeat(list(sizes), list(sizes.values())), min_count=5)
    assert {term[2:] for term in terms if term.startswith("x=")} == levels
