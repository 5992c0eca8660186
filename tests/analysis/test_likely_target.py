"""Which column is guessed to be the target, where two kinds of evidence pull apart."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.analysis.likely_target import check_is_table, likely_target, one_hot_group


def table(columns, rows=240):
    """From names and numbers of classes, such as `a:2 b:99`."""
    random, frame = np.random.default_rng(0), pd.DataFrame()
    for name, size in (column.split(":") for column in columns.split()):
        frame[name] = random.permutation(np.arange(rows) % int(size))
    return lrcore.read_table(frame)


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ("a:99 b:2 c:3", "c"),  # an end outweighs two classes
        ("a:99 b:2 c:3 d:3", "b"),  # but not the end of a run
        ("a:3 b:3 c:2 d:99", "c"),
        ("a:3 b:4 c:2 d:99", "a"),
        ("a:3 b:4 c:4", "a"),
        ("a:3 b:4 c:5", "c"),
        ("a:99 b:3 c:4 d:4", "d"),
        ("a:99 label:3 c:2", "label"),
        ("a:99 status:3 c:2", "c"),
        ("a:99 status:3 c:4", "status"),
        ("a:99 loan_status:3 c:4", "c"),
        ("a:99 loan_status:3 c:2 d:99", "loan_status"),
        ("a:99 b:3 c:99 sex:3", "sex"),
        ("a:99 b:2 c:99 sex:3", "b"),
        ("a:99 b:3 sex:2 c:99", "b"),
        ("a:99 b:12 label:13", "b"),
        ("a:99 status:3 c:2 d:2", "d"),
        ("a:99 label:3 status:2 d:99", "status"),  # a tie goes to the later
        ("a:99 label:3 loan_status:2 d:99", "label"),
        ("a:99 class_of:3 c:2 d:99", "class_of"),
        ("a:3 b:3 c:3 sex:2", "sex"),
        ("a:3", "a"),
        ("a:1 b:1", "b"),
        ("a:99 b:1", "a"),
    ],
)
@pytest.mark.parametrize("rows", [240, 24_000])
def test_the_guess(columns, target, rows):
    assert likely_target(table(columns, rows)) == target


@pytest.mark.parametrize("name", ["p", "q", "r"])
@pytest.mark.parametrize(("unlabelled", "group"), [(4, ("p", "q", "r")), (5, ())])
def test_a_one_hot_target_is_a_run_of_flags_with_a_single_one_in_nearly_every_row(
    name, unlabelled, group
):
    flags = pd.get_dummies(np.resize(list("pqr"), 100), dtype=int)
    flags.iloc[:unlabelled] = 0
    frame = pd.concat([pd.DataFrame({"a": 1 - flags.p * flags.index % 2}), flags], axis=1)
    assert one_hot_group(lrcore.read_table(frame.assign(x=flags.index % 3)), name) == group


def test_two_flags_or_another_number_are_no_one_hot_target():
    data = lrcore.read_table(pd.DataFrame({"p": [0, 1] * 9, "q": [1, 0] * 9, "x": [0, 2] * 9}))
    assert [one_hot_group(data, name) for name in "pqx"] == [(), (), ()]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"a": [1, 2], "b": [1.5, 2.5]}, None),
        ({"a": [1, 2, 3]}, "it has 3 rows and 1 column"),
        ({"a": [1], "b": [2]}, "it has 1 row and 2 columns"),
        ({"a": list("abcdefgabc"), "b": "x"}, None),
        ({"a": list("abcdefghab"), "b": "x"}, "nothing to predict"),
        ({"a": list("ababababab"), "b": "x"}, None),
    ],
)
def test_a_table_has_two_rows_two_columns_and_numbers_or_values_that_recur(columns, cause):
    data = lrcore.read_table(pd.DataFrame(columns))
    with pytest.raises(lrcore.InputError, match=cause) if cause else nullcontext():
        check_is_table(data)
