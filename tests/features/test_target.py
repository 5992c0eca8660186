import numpy as np
import pandas as pd
import pytest

import lrcore
from tests.support import customers, found, read


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [
        ("1", "0", "1"),
        ("Yes", "No", "Yes"),
        ("TRUE", "FALSE", "TRUE"),
        ("是", "否", "是"),
        ("10", "9", "10"),
        ("stayed", "left", "left"),
        ("none", "mild", "mild"),
    ],
)
def test_positive_class(common, rare, positive):
    rows = "".join(f"{x},{rare if x % 3 == 0 else common}\n" for x in range(20))
    assert lrcore.fit(read("x,y\n" + rows), "y").model.classes[1] == positive


def test_positive_class_may_be_given_as_a_number_or_by_its_reference():
    frame = customers().assign(y=lambda frame: (frame.y == "yes").astype(int))
    assert lrcore.fit(frame, "y", positive=0).model.classes == ("1", "0")
    assert lrcore.fit(frame, "y", reference={"y": "1"}).model.classes == ("1", "0")


def test_rows_with_no_target_are_left_out_and_named():
    fit = lrcore.fit(read("x,y\n1,a\n2,NA\n3,b\n4,?\n5,a\n6,\n7,b\n"), "y")
    assert (fit.rows_used, set(fit.model.classes)) == (4, {"a", "b"})
    assert "lines 3, 5 and 7" in found(fit, "rows-left-out")[0].message


def test_a_one_hot_row_with_no_one_or_with_a_blank_has_no_class():
    frame = customers(classes=3)
    spread = frame.drop(columns="y").join(pd.get_dummies(frame.y, dtype=float))
    classes = ["class 0", "class 1", "class 2"]
    spread.loc[:1, classes] = [[0, 0, 0], [1, np.nan, 0]]
    expected = lrcore.fit(frame[2:], "y").coefficients
    pd.testing.assert_frame_equal(lrcore.fit(spread, classes).coefficients, expected)


def test_one_hot_target_is_the_same_as_one_column():
    frame = customers(classes=3)
    spread = frame.drop(columns="y").join(pd.get_dummies(frame.y))
    fit = lrcore.fit(spread, ["class 0", "class 1", "class 2"])
    pd.testing.assert_frame_equal(fit.coefficients, lrcore.fit(frame, "y").coefficients)


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("absent", {}, "no column “absent”"),
        ("age", {}, "continuous"),
        ("same", {}, "only one class"),
        (["flag", "other"], {}, "single 1"),
        (["flag", "age"], {}, "only 0 and 1"),
        ("y", {"positive": "maybe"}, "no class “maybe”"),
        ("plan", {"positive": "pro"}, "exactly two"),
        ("y", {"features": ["y"]}, "is the target"),
        ("y", {"features": "age"}, "list of column names"),
        ("y", {"crosses": ["age", "plan"]}, "tuples"),
        ("y", {"crosses": [("age", "age")]}, "two columns"),
        ("y", {"binned": ["plan"]}, "Only numbers"),
        ("y", {"kinds": {"plan": "number"}}, "holds no numbers"),
        ("y", {"kinds": {"plan": "month"}}, "holds no dates"),
        ("y", {"kinds": {"plan": "text"}}, "kinds can't be 'text'"),
        ("y", {"reference": {"plan": "gold"}}, "no level “gold”"),
        ("y", {"reference": {"age": "40"}}, "read as numbers"),
        ("y", {"counts": "age"}, "whole numbers"),
        ("y", {"alpha": -1}, "alpha"),
        ("y", {"alpha": np.nan}, "alpha"),
        ("y", {"solver": "adam"}, "newton"),
        ("y", {"colour": 1}, "no option 'colour'"),
        ("y", {"alpha": 0.5}, "no effect with the solver 'newton'"),
        ("y", {"penalty": "firth", "strength": 1}, "no effect with the penalty 'firth'"),
        ("y", {"penalty": "ridge", "intervals": "profile"}, "Ridge has no profile"),
    ],
)
def test_bad_settings_name_their_cause(target, options, cause):
    frame = customers().assign(
        same="x", flag=np.arange(600) % 2, other=(np.arange(600) % 3 == 0) * 1
    )
    with pytest.raises(lrcore.InputError, match=cause):
        lrcore.fit(frame, target, **options)


@pytest.mark.parametrize("classes", [[0, 1], [0, 2, 7], [0, 255, 256], [-1, 0, 1]])
def test_whole_numbers_are_the_same_classes_as_their_text(classes):
    frame = customers(classes=len(classes))
    frame["y"] = np.array(classes)[pd.factorize(frame.y)[0]]
    pd.testing.assert_frame_equal(
        lrcore.fit(frame, "y").coefficients,
        lrcore.fit(frame.astype({"y": "str"}), "y").coefficients,
    )


@pytest.mark.parametrize(
    ("labels", "positive"), [(["b", "a"], "b"), (["B", "a"], "a"), (["On", "OFF", "On"], "On")]
)
def test_of_two_classes_of_one_size_the_later_is_positive_unless_they_are_a_pair(labels, positive):
    assert (
        lrcore.fit(pd.DataFrame({"y": labels * 5}), "y", features=[]).model.classes[1] == positive
    )


@pytest.mark.parametrize(
    ("kinds", "classes"), [({}, ("5", "7", "9")), ({"y": "category"}, ("$5", "$5.00", "$7", "$9"))]
)
def test_amounts_are_classes_by_value_unless_read_as_categories(kinds, classes):
    table = read("x,y\n" + "1,$5\n2,$5.00\n3,$7\n4,$9\n" * 5)
    assert lrcore.fit(table, "y", features=[], kinds=kinds).model.classes == classes


def test_a_word_for_missing_is_a_class_once_it_is_merged_into_one():
    rows = "x,y\n" + "1,a\n2,b\n3,NA\n" * 5
    fits = [lrcore.fit(read(rows), "y", merge=merge) for merge in ({}, {"y": {"NA": "b"}})]
    assert [fit.rows_used for fit in fits] == [10, 15]
