"""The forms that options and labels may take, at their limits."""

import datetime
import re

import numpy as np
import pytest

import lrcore
from lrcore.codebook import Codebook
from lrcore.settings import Settings

NOON = datetime.datetime(2024, 1, 31, 12)
NO_RANGE = "a range needs one or two numbers, or days written as 2024-01-31"


@pytest.mark.parametrize(
    ("given", "read", "saved"),
    [
        ("A", ["A"], ["A"]),
        (2.0, ["2"], ["2"]),
        ([np.True_, np.int64(1), "1", ""], ["True", "1", ""], ["True", "1", ""]),
        (("A", "B"), ["A", "B"], ["A", "B"]),
        ((True, False), ["True", "False"], ["True", "False"]),
        ((1, 2, 3), ["1", "2", "3"], ["1", "2", "3"]),
        ((1, np.inf), (1, None), {"from": 1, "to": None}),
        ({"to": 2}, (None, 2), {"from": None, "to": 2}),
        ({"from": 1, "to": 2}, (1, 2), {"from": 1, "to": 2}),
        (
            (NOON, "20240229"),
            ("2024-01-31", "2024-02-29"),
            {"from": "2024-01-31", "to": "2024-02-29"},
        ),
    ],
)
def test_a_condition_is_a_list_or_a_range(given, read, saved):
    settings = Settings.of("y", {"where": {"x": given}})
    assert (settings.where["x"], settings.options) == (read, {"where": {"x": saved}})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"where": {"x": []}}, "where can't be []: that would keep no rows."),
        ({"where": {"x": [1, None]}}, "a list holds numbers and text, with '' for blank"),
        ({"where": {"x": (None, None)}}, NO_RANGE),
        ({"where": {"x": (1, NOON)}}, NO_RANGE),
        ({"where": {"x": {"from": np.nan}}}, NO_RANGE),
        ({"where": {"x": {"from": 1, "above": 2}}}, "give a list of values"),
        ({"binned": "x"}, "give a list of column names, or edges by column"),
        ({"binned": 3}, "give a list of column names, or edges by column"),
        ({"binned": {"x": "30"}}, "edges are a list of numbers"),
        ({"binned": {"x": [True]}}, "edges are a list of numbers"),
        ({"searched": "x"}, "searched must be True, or a list of tuples"),
        ({"prevalence": 0}, "prevalence can't be 0: it should be greater than 0."),
        ({"prevalence": 1}, "prevalence can't be 1: it should be less than 1."),
        ({"penalty": "lasso", "l1_ratio": 0}, "l1_ratio can't be 0"),
        ({"penalty": "lasso", "l1_ratio": 1.01}, "l1_ratio can't be 1.01"),
        ({"penalty": "lasso", "max_weights": -1}, "max_weights can't be -1"),
        ({"penalty": "lasso", "max_weights": 0, "strength": 1}, "Give one of the two."),
        ({"penalty": "lasso", "intervals": "wald"}, "The lasso has no intervals"),
        ({"penalty": "ridge", "l1_ratio": 1}, "l1_ratio belongs to the lasso"),
        ({"penalty": "auto", "max_weights": 1}, "max_weights belongs to the lasso"),
        ({"solver": "newton-per-class", "alpha": 1}, "no effect with the solver"),
    ],
)
def test_an_option_of_another_form_is_refused(options, cause):
    with pytest.raises(lrcore.InputError, match=re.escape(cause)):
        Settings.of("y", options)


def test_edges_are_sorted_and_a_day_counts_from_1970():
    given = {"x": [5, None, 2, 5], "day": ["1970-02-01"], "z": None}
    settings = Settings.of("y", {"binned": given})
    assert settings.options == {"binned": {"x": [2, 5], "day": [31], "z": []}}
    assert Settings.of("y", {"binned": ["x", 7]}).options == {"binned": ["x", "7"]}


def test_a_target_is_one_column_or_more():
    assert [Settings.of(each, {}).target_name for each in ("y", ["y"], ["a", "b"])] == [
        *("y", "y", "class")
    ]
    with pytest.raises(lrcore.InputError, match="target"):
        Settings.of([], {})


@pytest.mark.parametrize(
    ("option", "within", "beyond"),
    [
        ("labels", "x" * 200, "x" * 201),
        ("labels", "x", ""),
        ("per", 1e-9, 0),
        ("per", 1e300, np.inf),
        ("at", (1, 2), (1,)),
        ("at", tuple(range(20)), tuple(range(21))),
    ],
)
def test_the_limits_of_labels_and_amounts(option, within, beyond):
    assert getattr(Codebook.of(**{option: {"a": within}}), option) == {"a": within}
    with pytest.raises(lrcore.InputError, match=f"{option} can't hold"):
        Codebook.of(**{option: {"a": beyond}})


def test_a_title_is_a_label_that_fits_and_names_one_column():
    in_file = {"a": "x" * 40, "b": "x" * 41, "c": "Twin", "d": "Old"}
    labels = {"d": "Twin", "e": "Yes", "a=1": "Yes", "f": "y" * 41}
    codebook = Codebook.of(labels=labels).over(in_file)
    titles = ["x" * 40, "b", "c", "Twin (d)", "Yes", "y" * 41, "g"]
    assert [codebook.title(name) for name in "abcdefg"] == titles
    assert codebook.model_dump() == {"labels": labels, "per": {}, "at": {}}


def test_a_unit_is_one_word_after_the_last_comma_of_a_label():
    codebook = Codebook.of(labels={"a": "Age, at entry, years", "b": "Age, at entry"})
    assert [codebook.measure(name) for name in ("a", "b", "c, cm")] == [
        *(("Age, at entry", "years"), ("Age, at entry", ""), ("c, cm", ""))
    ]
