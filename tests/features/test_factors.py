"""Single factors at their limits, and what a saved one must hold."""

from dataclasses import replace

import numpy as np
import pytest

import lrcore
from lrcore.features.factors import Category, Curve, Number, Option, Ranges, Steps
from lrcore.features.factors.curve import ramps_for
from lrcore.features.factors.ranges import written
from lrcore.features.factors.spread import in_single_precision
from lrcore.observations import Observations
from lrcore.tables.levels import Levels

NUMBER = Number("x", "number", mean=3, centre=1, scale=4, low=0, high=9)
CATEGORY = Category("x", "category", ("a", "b"), (1, 2), {"A": 0, "B": 1})
CURVE = Curve("x", "number", 1, (0, 2), (1, 1), 0, 2)
OPTION = Option("x", "list", "a", ";", ("a",))
RANGES = Ranges("x", "number", 1.5, (1, 2), (1, 2, 3), ("< 1", "1–1.9", "≥ 2"), 0, 3)


def one_each(rows):
    return Observations(np.zeros(rows, int), 2)


def number_of(*values):
    return Number.learn("x", "number", np.array(values, float), one_each(len(values)))


def options_of(cells, min_count=1):
    levels = Levels(np.arange(len(cells)), cells)
    return [each.option for each in Option.learn("x", levels, one_each(len(cells)), min_count)]


@pytest.mark.parametrize(
    ("factor", "fields", "is_sound"),
    [
        (NUMBER, {"scale": 1e-9, "low": 9}, True),
        (NUMBER, {"scale": -1}, False),
        (NUMBER, {"low": 10}, False),
        (CATEGORY, {"levels": ("a",), "counts": (1,), "aliases": {}}, True),
        (CATEGORY, {"levels": (), "counts": (), "aliases": {}}, False),
        (CATEGORY, {"levels": ("a", "a")}, False),
        (CATEGORY, {"levels": ("a", "a"), "counts": (1,), "aliases": {}}, False),
        (CATEGORY, {"counts": (1, 2, 3)}, False),
        (CURVE, {"knots": (0, 0.5)}, True),
        (CURVE, {"knots": (2, 2)}, False),
        (CURVE, {"knots": (-1e308, 1e308)}, False),
        (CURVE, {"knots": (0,), "counts": (1,)}, False),
        (CURVE, {"counts": (1, 1, 1)}, False),
        (OPTION, {}, True),
        (OPTION, {"separator": ""}, False),
        (OPTION, {"separator": "x"}, False),
        (OPTION, {"spellings": ()}, False),
        (OPTION, {"spellings": ("a", "")}, False),
        (OPTION, {"spellings": ("a;b",)}, False),
        (RANGES, {"edges": (1, 1)}, False),
        (RANGES, {"levels": ("a", "b")}, False),
        (RANGES, {"levels": ("a", "b", "c", "d")}, False),
        (RANGES, {"levels": ("a", "b", "c", "c")}, False),
    ],
)
def test_the_fields_of_a_saved_factor_must_agree(factor, fields, is_sound):
    assert replace(factor, **fields).is_sound == is_sound


@pytest.mark.parametrize(
    ("values", "mean", "scale"), [((), 0, 1), ((0, 0), 0, 1), ((-5, -5), -5, 5), ((1, 5), 3, 2)]
)
def test_a_number_that_never_varies_has_its_size_as_its_scale(values, mean, scale):
    number = number_of(*values)
    assert (number.mean, number.centre, number.scale) == (mean, mean, scale)


@pytest.mark.parametrize("values", [(0, 1e140), (-1e140, 0), (0, 1e-140)])
def test_the_largest_and_smallest_numbers_that_can_be_fitted(values):
    assert number_of(*values).span == values[1] - values[0]


def test_two_values_are_told_from_nearly_two():
    numbers = [number_of(*each) for each in ((2, 2, 7), (2, 2.00001, 7), (2, 2))]
    assert [each.is_two_valued for each in numbers] == [True, False, False]
    assert numbers[1].span == pytest.approx(np.std([2, 2.00001, 7]))


@pytest.mark.parametrize(
    ("factor", "expected"),
    [
        (NUMBER, [0.5, -1, 5, 1e100, -1e100]),
        (replace(NUMBER, bounded=True), [0.5, -0.25, 2, 2, -0.25]),
        (NUMBER.uncentred(), [0.75, -0.75, 5.25, 1e100, -1e100]),
        (NUMBER.in_users_units(), [3, -3, 21, 1e100, -1e100]),
    ],
)
def test_a_blank_is_the_mean_and_an_extreme_is_cut_short(factor, expected):
    values = np.array([np.nan, -3, 21, 1e308, -np.inf])
    assert factor.values(values, np.empty(5)).tolist() == expected


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (-0.0, "0"),
        (1e-6, "0.000001"),
        (9e-7, "9e-07"),
        (9999.5, "9999.5"),
        (-1e4, "-10,000"),
        (9e15, "9,000,000,000,000,000"),
        (1e16, "1e+16"),
    ],
)
def test_an_edge_is_written_in_full(number, text):
    assert written(number, "number") == text


@pytest.mark.parametrize(
    ("number", "is_twin"), [(29.7, True), (-99_999.9, True), (0.1234567, False), (3.0, False)]
)
def test_a_short_decimal_has_a_twin_in_single_precision(number, is_twin):
    assert in_single_precision(number) == (float(np.float32(number)) if is_twin else number)


def test_a_reference_range_is_named_by_its_label_or_a_number_in_it():
    labels = ["≥ 2", "1-1.9", "1.0", "0.5"]
    assert [RANGES.reference({"x": label}) for label in labels] == [2, 1, 1, 0]
    with pytest.raises(lrcore.InputError, match=r"or one of “< 1”, “1–1\.9” and “≥ 2”"):
        RANGES.reference({"x": "low"})


def test_the_ranges_of_an_earlier_version_end_at_their_edges():
    steps = Steps("x", "number", 1.5, (1, 2, 5), (1, 1, 1, 1))
    assert list(map(steps.label, steps.codes(np.array([1, np.nan, 5, 6])))) == [
        *("x ≤ 1", "x > 1, ≤ 2", "x > 2, ≤ 5", "x > 5")
    ]
    assert Steps("x", "number", 1, (), (1,)).levels == ("any",)


def test_a_curve_has_fewer_ramps_in_a_larger_cross():
    assert [ramps_for(1000, columns, False) for columns in (1, 2, 3, 4)] == [10, 6, 4, 4]
    assert [ramps_for(cases, 1, False) for cases in (10, 1e9)] == [6, 24]


def test_options_are_in_order_under_their_commonest_spelling():
    cells = ["10;MAIL", "9;mail", "0;mail;fax", "Phone"]
    assert options_of(cells) == ["fax", "mail", "Phone", "0", "9", "10"]
    assert options_of(["a;b", "a;c", "a;b;d"], min_count=2) == ["a", "b", "(other)"]


def test_a_list_may_have_a_hundred_options():
    cells = [f"a;o{n}" for n in range(100)]
    assert len(options_of(cells[:99])) == 100
    with pytest.raises(lrcore.InputError, match="lists 101 different options"):
        options_of(cells)
