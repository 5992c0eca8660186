"""Where knots and edges fall, and a curve's shapes, on examples small enough to do by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lrcore.features.factors import Curve, Ranges
from lrcore.features.factors.spread import Spread


def spread(values, sizes=1):
    return Spread(np.array(values, float), np.ones(len(values)) * sizes, 0)


def curve(knots, counts=None, kind="number"):
    return Curve("x", kind, knots[0], knots, counts or (1,) * len(knots), knots[0], knots[-1])


@pytest.mark.parametrize(
    ("values", "sizes", "knots"),
    [
        (range(1, 101), 1, [1, 25, 50, 75, 100]),
        ([1, 2, 3], [1, 1, 98], [1, 2, 3]),
        ([1, 2, 3, 4], [1, 1, 1, 1], [1, 2, 4]),
        (range(61), [900, *[1] * 60], [0, 1, 21, 41, 60]),
        (range(61), [*[1] * 30, 900, *[1] * 30], [0, 20, 29, 30, 31, 41, 60]),
        ([-1e9, *range(2, 200), 1e9], 1, [-96, 50, 100, 150, 296]),
    ],
    ids=["even", "three values", "four cases", "mostly 0", "mostly 30", "far ends"],
)
def test_the_knots_of_four_ramps(values, sizes, knots):
    assert spread(values, np.array(sizes)).knots(4).tolist() == knots


@pytest.mark.parametrize(
    ("sizes", "edges"),
    [([100, 100, 100, 20], [1, 2, 3]), ([100, 100, 100, 2], [1, 2]), ([2, 100, 100, 100], [2, 3])],
)
def test_a_value_with_very_few_cases_joins_its_neighbour(sizes, edges):
    assert spread(range(4), np.array(sizes)).edges(4).tolist() == edges


def test_ranges_have_a_quarter_of_the_root_of_the_cases_at_least():
    assert len(spread(range(161), np.array([6240, *[1] * 160])).edges(100)) == 160 / 20


def test_the_shapes_average_zero_and_the_lines_have_unit_variance():
    knots, shares = np.array([0, 1, 10.0]), np.array([0.5, 0.25, 0.25])
    line, ranks, *ramps = curve(tuple(knots.tolist()), (4, 2, 2)).shapes(alone=True)
    for shape, raw in ((line, knots), (ranks, np.array([2, 5, 7]))):
        gaps = raw - shares @ raw
        assert_allclose(shape.heights, gaps / np.sqrt(shares @ gaps**2))
    assert [ramp.label for ramp in ramps] == ["0 to 1", "1 to 10"]
    assert_allclose([ramp.heights for ramp in ramps], [[-0.5, 0.5, 0.5], [-0.25, -0.25, 0.75]])


@pytest.mark.parametrize(
    ("counts", "middle"),
    [
        ((10, 20, 20, 20, 20, 10), (1, 4)),
        ((40, 10, 10, 10, 10, 20), (0, 4)),
        ((1, 1, 995, 1, 1, 1), (1, 3)),
    ],
)
def test_the_middle_runs_between_the_knots_nearest_the_quartiles(counts, middle):
    assert curve((0, 1, 2, 3, 4, 5), counts).middle == middle


def test_knots_are_written_to_four_digits_of_their_range():
    assert curve((100.0, 100.5, 107.0)).written(100.123456) == "100.123"
    assert curve((0.0, 5.0, 90_000.0)).written(12_345.678) == "12,350"
    assert curve((0.0, 1.0, 3.0), kind="days").written(1.2) == "1970-01-02"


@pytest.mark.parametrize(
    ("levels", "is_sound"), [("ab", False), ("abc", True), ("abcd", True), ("abcde", False)]
)
def test_two_edges_make_three_ranges_and_perhaps_the_blanks(levels, is_sound):
    ranges = Ranges("x", "number", 0, (1, 2), (1,) * len(levels), tuple(levels), 0, 3)
    assert ranges.is_sound == is_sound
