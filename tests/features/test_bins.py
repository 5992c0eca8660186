"""Where a binned number is cut, and how rare levels are pooled."""

import numpy as np
import pandas as pd
import pytest

import lrcore
from tests.support import in_range

UNTRAINED = {"penalty": "ridge", "strength": 1, "iterations": 0}


def terms_of(values, **options):
    frame = pd.DataFrame({"x": values}).assign(y=lambda frame: frame.index % 2)
    frame["z"] = np.sin(frame.index)
    return lrcore.fit(frame, "y", **UNTRAINED, **options).coefficients["term"].tolist()


def labels_of(values, edges=None, **options):
    terms = terms_of(values, binned={"x": edges}, **options)
    return [term[2:] for term in terms if term.startswith("x") and "×" not in term]


def sizes_of(values, **options):
    """By the labels, which must put each value in one range."""
    members = np.array([in_range(pd.Series(values), x) for x in labels_of(values, **options)])
    assert (members.sum(axis=0) == 1).all()
    return members.sum(axis=1)


@pytest.mark.parametrize(("rows", "ranges"), [(60, 3), (1000, 5), (4100, 8), (30_000, 10)])
def test_more_rows_get_more_ranges_and_of_like_size(rows, ranges):
    sizes = sizes_of(np.random.default_rng(0).lognormal(size=rows))
    assert len(sizes) == ranges
    assert np.abs(sizes - rows / ranges).max() <= rows / ranges * 0.4


def test_a_crossed_number_has_five_ranges_at_most():
    assert len(sizes_of(np.arange(9000) + 0.5, crosses=[("x", "z")])) == 5


@pytest.mark.parametrize("unit", [1e-9, 0.01, 1, 1e7])
@pytest.mark.parametrize("start", [-400, 0])
def test_edges_are_the_roundest_numbers_near_the_quantiles(unit, start):
    frame = pd.DataFrame({"x": (start + np.arange(1000) + 0.5) * unit, "y": [0, 1] * 500})
    (ranges,) = lrcore.fit(frame, "y", binned=["x"], **UNTRAINED).model.factors
    assert ranges.edges == pytest.approx((start + np.arange(200, 999, 200)) * unit, 1e-12, 0)


@pytest.mark.parametrize(
    ("values", "edges", "labels"),
    [
        (range(10, 90), [65, 18, 30, 30], ["< 18", "18–29", "30–64", "≥ 65"]),
        (range(9), [1, 2, 5], ["0", "1", "2–4", "≥ 5"]),
        ([0, 10, 20, 30], [5, 15, 25], ["< 5", "5–14", "15–24", "≥ 25"]),
        ([0, 10, 20], None, ["0", "10", "20"]),
        (np.arange(150, 350) / 10, [18.5, 25, 30], ["< 18.5", "18.5–24.9", "25–29.9", "≥ 30"]),
        ([0.125, 1.5, 3], [1, 2], ["< 1", "1 to < 2", "≥ 2"]),
        ([0.25, 1.5, 3], [1, 2], ["< 1", "1–1.99", "≥ 2"]),
        (np.arange(40) / 7, [1, 2.5], ["< 1", "1 to < 2.5", "≥ 2.5"]),
        (range(-9, 9), [-5, 0, 5], ["< -5", "-5 to -1", "0 to 4", "≥ 5"]),
        (range(1980, 2020), [1990, 2000], ["< 1990", "1990–1999", "≥ 2000"]),
        (range(0, 90_000, 999), [1e4, 5e4], ["< 10,000", "10,000–49,999", "≥ 50,000"]),
        ([1, 2, 7, 8, np.nan], [5], ["< 5", "≥ 5", "(blank)"]),
        ([1, 2, 7, 8], [0, 3, 5, 9], ["< 5", "≥ 5"]),
    ],
)
def test_ranges_are_labelled_as_people_write_them(values, edges, labels):
    values = np.repeat(np.array(values, float), 10)
    assert labels_of(values, edges, kinds={"x": "number"}) == labels


def test_a_value_with_many_rows_has_a_range_of_its_own_and_leaves_ranges_for_the_rest():
    for heavy in (0, 123, 333, 456):
        sizes = sizes_of(np.concatenate([np.arange(1, 701), np.full(7000, heavy)]))
        assert 7000 <= sizes.max() < 7040
        assert 8 <= len(sizes) <= 11
    assert sizes_of(np.repeat([1, 2, 3, 4], [400, 300, 298, 2])).tolist() == [400, 300, 300]


def test_values_that_differ_in_their_last_digit_are_still_cut():
    assert sizes_of(np.repeat([0.3, 0.1 + 0.2], 50)).tolist() == [50, 50]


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
