"""Small summaries of a table and its encoding, at the sizes where they are cut short."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.analysis.summaries import cross_table, encoded_rows, one_hot_vectors, summarise_column
from lrcore.features.selection import select
from lrcore.features.vocabulary import Vocabulary
from lrcore.settings import Settings


def vocabulary_of(frame, **options):
    table = lrcore.read_table(frame.assign(y=np.arange(len(frame)) % 2))
    selection = select(table, Settings.of("y", {"features": list(frame), **options}))
    return Vocabulary(selection.cases, selection.settings)


def grid(*sizes):
    """Two rows of each combination of so many levels."""
    cells = itertools.product(*([f"v{n:02}" for n in range(size)] for size in sizes))
    frame = pd.DataFrame(cells, columns=list("abc")[: len(sizes)])
    return frame.loc[frame.index.repeat(2)]


@pytest.mark.parametrize(
    ("values", "kind", "distinct", "bars"),
    [
        ([0, 0, *range(1, 11), 120], "number", 12, [2, *[1] * 11]),
        ([0, 0, *range(1, 12), 120], "number", 13, [11, 2, *[0] * 9, 1]),
        ([-1e308, *range(11), 1e308], "number", 13, [1, *[0] * 5, 11, *[0] * 4, 1]),
        ([*np.repeat(list("abcdefghijklm"), range(1, 14))], "category", 13, [*range(13, 1, -1)]),
        (list("abb"), "number", 2, [2, 1]),
    ],
)
def test_a_column_has_at_most_twelve_bars(values, kind, distinct, bars):
    summary = summarise_column(lrcore.read_table(pd.DataFrame({"x": [*values, None]})), "x", kind)
    assert (summary.distinct, summary.blanks, summary.bars) == (distinct, 1, bars)


@pytest.mark.parametrize(
    ("sizes", "shape", "is_cut"),
    [
        ((20, 2), (20, 2), False),
        ((21, 2), (20, 2), True),
        ((3, 10, 10), (30, 10), False),
        ((2, 2, 11), (4, 10), True),
        ((4, 8, 2), (30, 2), True),
    ],
)
def test_a_cross_table_has_room_for_so_many_levels(sizes, shape, is_cut):
    frame = grid(*sizes)
    table = cross_table(vocabulary_of(frame), tuple(frame))
    assert (tuple(map(len, table.levels)), table.is_cut) == (shape, is_cut)
    assert_allclose(table.cases, np.ones((2, *shape)))


def test_of_three_columns_the_commonest_combinations_share_an_axis():
    frame = grid(4, 8, 2).query("a != 'v00' or b > 'v01' or c == 'v00'")
    table = cross_table(vocabulary_of(frame), ("a", "b", "c"))
    assert (table.names, table.levels[0][:2]) == (["a × b", "c"], ["v00 × v02", "v00 × v03"])


def test_a_number_is_counted_in_ranges():
    frame = pd.DataFrame({"x": np.arange(1200.0), "g": list("ab") * 600, "z": np.arange(1200.0)})
    vocabulary = vocabulary_of(frame, binned={"z": [100]})
    levels = [cross_table(vocabulary, names).levels[0] for names in (("x",), ("x", "g"), ("z",))]
    assert [len(levels[0]), len(levels[1]), levels[2]] == [12, 5, ["< 100", "≥ 100"]]


def test_a_number_that_is_always_blank_is_one_level():
    vocabulary = vocabulary_of(
        pd.DataFrame({"x": [*[np.nan] * 4, 1, 2], "z": range(6)}), where={"z": (0, 3)}
    )
    table = cross_table(vocabulary, ("x",))
    assert (table.levels, table.cases.tolist()) == ([["(blank)"]], [[2], [2]])


def test_one_hot_vectors_of_the_first_levels():
    factor = vocabulary_of(pd.DataFrame({"x": list("aaabbc")})).categories["x"]
    assert one_hot_vectors(factor, 2).T.to_dict() == {
        "a": {"rows": 3, "x=a": 1, "x=b": 0},
        "b": {"rows": 2, "x=a": 0, "x=b": 1},
    }


@pytest.mark.parametrize(
    ("most", "labels"), [(1, []), (5, ["a=v03", "a=v04"]), (6, [f"a=v0{n}" for n in range(5)])]
)
def test_a_wide_term_shows_only_the_columns_that_these_rows_use(most, labels):
    vocabulary = vocabulary_of(grid(6).assign(x=np.arange(12) / 7)[["x", "a"]])
    encoder = vocabulary.encoder(vocabulary.settings)
    matrix, width = encoded_rows(encoder, vocabulary.cases[7:9], most)
    assert (list(matrix), width, matrix["x"].tolist()) == (
        ["x", *labels],
        7,
        pytest.approx([1, 8 / 7]),
    )
