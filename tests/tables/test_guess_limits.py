"""Each rule that guesses what a column is, on both sides of its limit."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import lrcore

STEPS = np.arange(60)
CODES = np.array([1013, 1501, 1777, 2302, 2964, 3146, 4428, 5871, 6002, 7113, 8224])


def guess(values, name="x"):
    return lrcore.read_table(pd.DataFrame({name: values}))[name].guess


def role(values, name="x"):
    found = guess(values, name)
    return "id" if found.unusable else "code" if found.are_codes else "amount"


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("user_id", np.arange(30) % 16, "id"),
        ("user_id", np.arange(30) % 15, "code"),
        ("user_id", np.arange(29), "id"),
        ("user_id", np.arange(29) % 28, "code"),
        ("user_id", np.arange(200) // 10, "id"),  # twenty people and their visits
        ("user_id", np.arange(190) // 10, "code"),
        ("user_id", np.arange(220) // 11, "code"),
        ("ID card", np.arange(9), "id"),
        ("old ID card", np.arange(9), "amount"),
        ("OrderNo", np.arange(9), "id"),
        ("#", np.arange(9), "id"),
        ("zip", np.arange(9) % 3, "code"),
        ("zip", np.arange(9) % 2, "amount"),
        ("code reviews", np.arange(9) % 3, "amount"),
        ("pages of code", np.arange(9) % 3, "amount"),
        ("score", np.arange(30), "amount"),
    ],
)
def test_whole_numbers_by_their_name(name, values, expected):
    assert role(values, name) == expected


def returning(share):
    """Numbers handed out in turn, at a changing pace, with this share of people coming back."""
    values = 100_001 + np.arange(1000) ** 2 * 3
    return np.where(np.arange(1000) % round(1 / share) == 4, np.roll(values, 3), values)


@pytest.mark.parametrize(
    ("values", "is_id"),
    [
        (np.arange(30), True),
        (np.arange(29), False),
        (np.arange(30) - 1, False),
        ([*range(99), 109], True),
        ([*range(99), 111], False),
        ([*range(100), 7], False),
        (np.arange(1799, 1899), True),
        (np.arange(1800, 1900), False),
        (np.arange(2001, 2101), False),
        (np.arange(2002, 2102), True),
        (100_001 + 7919 * STEPS[:50], True),
        (100_001 + 7919 * STEPS[:49], False),
        (100_001 + 7919 * (np.arange(66) % 60), True),
        (100_001 + 7919 * (np.arange(67) % 60), False),
        (10_001 + 997 * STEPS, False),
        (900_001 + 7919 * STEPS, False),  # of two lengths
        (100_000 + 7910 * STEPS, False),  # round
        (100_000 + 7915 * STEPS, True),
        (100_001 + (11 * np.arange(400) ** 1.2).astype(int), True),
        (100_001 + (11 * np.arange(400) ** 1.3).astype(int), False),
        (norm.ppf((STEPS + 0.5) / 60, 500_000, 50_000).astype(int), False),
        (500_000_001 + 7919 * STEPS, True),
        (700_000_001 + 7919 * STEPS, False),  # seconds since 1970
        (2_400_000_000_001 + 7919 * STEPS, False),
        (2_400_000_000_000_001 + 7919 * STEPS, False),
        (2_600_000_001 + STEPS**4, True),
        (500_000_001 + STEPS**4, False),
        (returning(0.05), True),
        (returning(0.015), False),
        (np.sort(returning(0.05)), False),
        (np.random.default_rng(0).permutation(returning(0.05)), False),
    ],
    ids=lambda value: "" if np.ndim(value) else str(value),
)
def test_serial_numbers(values, is_id):
    assert role(values) == ("id" if is_id else "amount")


@pytest.mark.parametrize(
    ("values", "are_codes"),
    [
        (np.tile(CODES[:8], 5), True),
        (np.tile(CODES[:7], 5), False),
        (np.tile(CODES, 3), True),
        (np.tile(CODES, 3)[:-1], False),
        (np.tile(CODES[:9] - 1964, 5) % 10_000, True),
        (np.tile([11, 52, 103, 454, 1000, 1206, 1507, 1808, 2111], 5), True),
        (np.tile([11, 52, 103, 454, 999, 1206, 1507, 1808, 2111], 5), False),
        (np.tile(2 * CODES + 1, 3), False),  # on a grid
        (np.tile([*CODES[:3], 2000, 2505, 2999, 3500, 4005, 4999, 6000], 4), True),
        (np.tile([*CODES[:2], 1900, 2000, 2505, 2999, 3500, 4005, 4999, 6000], 4), False),
        (np.tile([*CODES[:6], *CODES[:2] + 1], 10), True),
        (np.tile([*CODES[:5], *CODES[:3] + 1], 10), False),
        (np.tile(1000 + np.cumsum(np.resize([3, 4], 3300)), 3), True),
        (np.tile(1000 + np.cumsum(np.resize([3, 4], 3400)), 3), False),
    ],
    ids=lambda value: "" if np.ndim(value) else str(value),
)
def test_codes(values, are_codes):
    assert role(values) == ("code" if are_codes else "amount")


def cells(form, distinct, rows=None):
    """`rows` cells, of `distinct` kinds."""
    return [
        form.format(n % distinct, word=chr(97 + n % distinct) * 3) for n in range(rows or distinct)
    ]


@pytest.mark.parametrize(
    ("numbers", "words", "kind"),
    [
        ((5, 10), (1, 2), "number"),
        ((5, 9), (1, 2), "category"),
        ((5, 20), (1, 3), "category"),
        ((5, 100), (1, 5), "number"),
        ((5, 100), (1, 6), "category"),
        ((10, 20), (1, 9), "category"),
        ((11, 20), (1, 20), "number"),
        ((11, 20), (1, 21), "category"),
        ((20, 20), (2, 9), "number"),
        ((19, 20), (2, 9), "category"),
        ((100, 100), (5, 50), "number"),
        ((100, 100), (6, 12), "number"),
        ((100, 100), (6, 13), "category"),
        ((2000, 2000), (6, 200), "number"),
    ],
)
def test_how_many_words_a_column_of_numbers_may_hold(numbers, words, kind):
    assert guess([*cells("{word}", *words), *cells("{}.5", *numbers)]).kind == kind


@pytest.mark.parametrize(
    ("dates", "others", "is_date"),
    [
        (8, cells("v{}", 2), True),
        (7, cells("v{}", 2), False),
        (5, cells("{word}", 5), True),
        (5, cells("{word}", 6), False),
    ],
)
def test_how_much_of_a_column_of_dates_must_be_dates(dates, others, is_date):
    assert (guess([*cells("2024-01-1{}", dates), *others]).kind == "date") == is_date


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("x", cells("v{}", 16, 30), "most of its values differ"),
        ("x", [*cells("v{}", 16, 30), *[""] * 99], "most of its values differ"),
        ("x", cells("v{}", 15, 30), None),
        ("x", cells("v{}", 29), None),
        ("name", cells("v{}", 29), "it is an ID"),
        ("name", cells("v{}", 28, 29), None),
        ("name", cells("v{}", 16, 30), "it is an ID"),
        ("name", cells("v{}", 15, 30), None),
        ("x", cells("we say so v{} times", 16, 100), "free text"),
        ("x", cells("we say so v{} times", 15, 100), None),
        ("x", cells("we say v{} times", 16, 100), None),
        ("x", cells("we say so v{} times", 6, 30), "free text"),
        ("x", cells("we say so v{} times", 5, 30), None),
        ("x", cells("we say so v{} times", 6, 29), None),
        ("x", ["same", "SAME "], "the same value"),
        ("x", [np.nan, np.nan], "empty"),
        ("x", [2.5, np.nan], None),
        ("x", [*[2.5] * 300, 3.5], None),
        ("x", 2**53 + np.arange(30) % 16 + 1, "it is an ID"),
        ("x", 2**53 + np.arange(30) % 15 + 1, None),
    ],
    ids=lambda value: "" if np.ndim(value) else str(value),
)
def test_why_a_column_is_left_out(name, values, reason):
    unusable = guess(values, name).unusable
    assert reason in unusable if reason else unusable is None


def test_levels_are_numbers_by_value_then_words_by_alphabet_and_named_as_most_often_typed():
    typed = [
        "pear",
        "10",
        "-2.5",
        "Zoo",
        "9",
        "apple",
        "APPLE",
        "APPLE",
        "7.0",
        "a.b",
        "007",
        "1.2.3",
    ]
    frame = pd.DataFrame({"x": typed, "y": ["b", "a"] * 6})
    fit = lrcore.fit(frame, "y", kinds={"x": "category"}, penalty="ridge", strength=1)
    levels = [term.removeprefix("x=") for term in fit.coefficients["term"][1:]]
    assert levels == ["-2.5", "007", "7", "9", "10", "1.2.3", "a.b", "APPLE", "pear", "Zoo"]
