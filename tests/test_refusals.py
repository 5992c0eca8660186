"""Whatever a caller gets wrong, the library names it in an InputError."""

import numpy as np
import pandas as pd
import pytest

import lrcore
from tests.support import by_term, customers, file, found

FRAME = customers(200).assign(n=2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"alpha": 0}, "alpha can't be 0: it should be greater than 0"),
        ({"alpha": np.inf}, "alpha can't be inf"),
        ({"strength": 0}, "strength can't be 0"),
        ({"strength": 1e12 + 1}, "strength can't be"),
        ({"iterations": -1}, "iterations can't be -1"),
        ({"iterations": 1_000_001}, "iterations can't be"),
        ({"tolerance": -0.1}, "tolerance can't be"),
        ({"min_count": 0}, "min_count can't be 0"),
        ({"colour": 1}, "There is no option 'colour'. The options are where, "),
        ({"features": "age"}, "features must be a list of column names, not 'age'"),
        ({"crosses": ["age", "plan"]}, "crosses must be a list of"),
        ({"features": [], "intercept": False}, "no column to predict from"),
        ({"features": ["n"], "counts": "n"}, "“n” is the row count"),
        ({"counts": "y"}, "“y” can't be both the target and the row count"),
        ({"positive": "yes", "reference": {"y": "yes"}}, "both the positive and reference class"),
        ({"kinds": {"plan": "days"}}, "“plan” holds no dates"),
        ({"reference": {"age": "30"}}, "has no reference level"),
    ],
)
def test_a_bad_option(options, cause):
    with pytest.raises(lrcore.InputError, match=cause):
        lrcore.fit(FRAME, "y", **options)


@pytest.mark.parametrize(
    "options",
    [{"strength": 1e12}, {"strength": 0.5}, {"iterations": 1_000_000}, {"min_count": 1}],
    ids=str,
)
def test_an_option_at_its_limit_is_taken(options):
    assert lrcore.fit(FRAME, "y", penalty="ridge", **options).stop == "converged"


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (FRAME[:0], {}, "no rows"),
        (FRAME[["y"]], {}, "no column to predict from"),
        (FRAME.assign(n=0), {"counts": "n"}, "No rows are left: every one has a count of 0"),
        (FRAME.assign(n=-1), {"counts": "n"}, "whole numbers, 0 or more"),
        (FRAME.assign(n=2.0**53), {"counts": "n"}, "whole numbers, 0 or more"),
        (FRAME.assign(age=FRAME.age * 1e140), {}, "“age” are too large or too small"),
        (FRAME.assign(age=FRAME.age * -1e140), {}, "“age” are too large or too small"),
        (FRAME.assign(age=FRAME.age * 1e-143), {}, "“age” are too large or too small"),
    ],
)
def test_a_table_that_cannot_be_fitted(frame, options, cause):
    with pytest.raises(lrcore.InputError, match=cause):
        lrcore.fit(frame, "y", **options)


@pytest.mark.parametrize(
    ("labels", "rows", "cause"),
    [
        (np.arange(30), 60, None),
        (np.arange(31), 62, "continuous"),
        (np.arange(10) / 2, 60, None),
        (np.arange(11) / 2, 60, "continuous"),
        (np.arange(5), 9, None),
        (np.arange(6), 11, "continuous"),
        ([f"k{n}" for n in range(20)], 39, None),
        ([f"k{n}" for n in range(21)], 41, "has 21 classes"),
        ([f"k{n}" for n in range(100)], 200, None),
    ],
)
def test_how_many_classes_a_target_may_have(labels, rows, cause):
    frame = pd.DataFrame({"y": np.resize(labels, rows)})
    options = {"features": [], "penalty": "ridge", "strength": 1, "iterations": 0}
    if cause is None:
        assert len(lrcore.fit(frame, "y", **options).model.classes) == len(labels)
    else:
        with pytest.raises(lrcore.InputError, match=cause):
            lrcore.fit(frame, "y", **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "runes"}, "no encoding 'runes'"),
        ({"delimiter": ""}, "delimiter must be"),
        ({"decimal": ";"}, "decimal must be"),
        ({"header": 2}, "header must be True or False"),
        ({"encoding": "undefined"}, "no encoding 'undefined'"),
        ({"delimiter": ";;"}, "delimiter must be"),
        ({"delimiter": "§"}, "delimiter must be"),
        ({"delimiter": '"'}, "delimiter must be"),
        ({"day_first": "no"}, "day_first must be True or False"),
        ({"skip_rows": 10**30}, "empty below the skipped lines"),
        ({"skip_rows": -1}, "skip_rows must be a whole number"),
        ({"skip_rows": 1.5}, "skip_rows must be a whole number"),
    ],
)
def test_a_bad_way_to_read(options, cause):
    with pytest.raises(lrcore.InputError, match=cause):
        lrcore.read_table(file("a,b\n1,2\n"), **options)


def test_a_model_refuses_a_bad_threshold_or_path(tmp_path):
    model = lrcore.fit(FRAME, "y").model
    assert [model.with_threshold(each).threshold for each in (0, 1)] == [0, 1]
    for threshold in (-0.01, 1.01, np.nan):
        with pytest.raises(lrcore.InputError, match="between 0 and 1"):
            model.with_threshold(threshold)
    with pytest.raises(lrcore.InputError, match="Can't write"):
        model.save(tmp_path / "absent" / "model.json")


@pytest.mark.parametrize("megabytes", ["0", "4 GB", "1.5"])
def test_a_bad_memory_setting(monkeypatch, megabytes):
    monkeypatch.setenv("LRCORE_MEMORY_MB", megabytes)
    with pytest.raises(
        lrcore.InputError, match=r"must be a whole number of megabytes, such as 4000\."
    ):
        lrcore.read_table(file("a,b\n1,2\n"))


def test_a_name_or_a_class_in_another_case_or_type_is_no_mistake():
    expected = by_term(lrcore.fit(FRAME, "y", features=["age"], positive="no"))
    pd.testing.assert_series_equal(
        by_term(lrcore.fit(FRAME, "Y", features=["AGE"], positive="No")), expected
    )
    flags = FRAME.assign(y=FRAME.y == "yes")
    pd.testing.assert_series_equal(
        by_term(lrcore.fit(flags, "y", features=["age"], positive=False)), expected
    )


def test_a_column_named_like_row_counts_is_queried_until_it_is_one():
    frame = FRAME.assign(n=FRAME.index % 3 + 1)
    (finding,) = found(lrcore.fit(frame, "y"), "counts")
    assert not found(lrcore.fit(frame, "y", **finding.remedies[0].changes), "counts")
    assert not found(lrcore.fit(frame, "y", kinds={"n": "category"}), "counts")


@pytest.mark.parametrize(
    "refused",
    [
        lambda frame: lrcore.fit(frame, "y", features=["g"], reference={"g": "z"}),
        lambda frame: lrcore.fit(frame, "y", features=["g"]).labelled(labels={"g=z": "Z"}),
        lambda frame: lrcore.fit(frame, "g", features=[], reference={"g": "z"}),
        lambda frame: lrcore.fit(frame, "y", binned={"x": range(1, 12)}, reference={"x": "z"}),
    ],
    ids=["reference", "label", "class", "range"],
)
def test_a_refusal_lists_ten_of_the_levels_that_there_are(refused):
    frame = pd.DataFrame({"g": list("abcdefghijkl") * 4, "x": [*range(12)] * 4})
    with pytest.raises(lrcore.InputError, match=r"” and 2 more\.$"):
        refused(frame.assign(y=frame.index // 12 % 2))
