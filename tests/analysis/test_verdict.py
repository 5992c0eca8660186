"""What is said of held-out predictions, on second files whose figures can be worked out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.analysis import readable
from lrcore.analysis.curves import Curves
from lrcore.analysis.metrics import Predictions
from lrcore.analysis.verdict import verdict
from lrcore.observations import Observations
from tests.support import at_rates

RANKS = "ranks them better than chance, but its probabilities may not beat guessing"


def measured(rate, size):
    """A model that says 10% and 90%, on a file in which it is right at this rate."""
    test = at_rates([1 - rate, rate], size)
    return lrcore.evaluate(at_rates([0.1, 0.9], 100), "y", counts="n", test=test)


def curves_of(probabilities, labels):
    p = np.array(probabilities)
    return Curves(Predictions(np.array([1 - p, p]), Observations(np.array(labels), 2)))


@pytest.mark.parametrize(
    ("rate", "size", "standing"),
    [
        (0.8, 70, "beats guessing"),  # by 1.99 standard errors
        (0.8, 65, RANKS),  # by 1.91
        (0.7, 380, RANKS),
        (0.7, 390, "does worse than guessing"),
        (0.7, 10, "is not clearly better than guessing"),
    ],
)
def test_the_verdict_turns_at_196_standard_errors(rate, size, standing):
    assert verdict(measured(rate, size)) == (
        f"On rows that it has not seen, the model {standing}. Its most probable class is right for "
        f"{rate:.0%} of them, and the largest class for 50%. This was measured by a second file."
    )


def test_figures_are_rounded_for_reading():
    result = measured(0.8, 1005)
    assert readable.lift(result, "1").iloc[1].tolist() == [
        *("2", "201", "160.8", "90.0%", "80.0%", "1.60", "32.0%", "1.60")
    ]
    assert readable.decisions(result).iloc[0, :3].tolist() == [
        *("Sensitivity", "80.0%", "77.4% to 82.4%")
    ]
    table = readable.ranking_and_calibration(result).set_index("Figure")
    assert table.loc["KS"].tolist()[:2] == ["0.600", ""]
    assert table.loc["Calibration intercept", "Value"] == "0.000"


@pytest.mark.parametrize(
    ("lowest", "small"),
    [
        (0.3, []),
        (0.009, [n / 1000 for n in range(1, 10)]),
        (0, [n * 10.0**power for power in range(-9, -2) for n in range(1, 10)]),
    ],
)
def test_thresholds_reach_down_to_the_least_likely_positive(lowest, small):
    thresholds = curves_of([1e-12, lowest, 0.5], [0, 1, 1]).thresholds
    assert_allclose(thresholds, [0, *small, *np.linspace(0.01, 1, 100)])


@pytest.mark.parametrize(
    ("probabilities", "costs", "best"),
    [
        ([0.1, 0.4], (1, 1), 0.37),  # a tenth of the gap inside it, on theory's side
        ([0.6, 0.9], (1, 1), 0.63),
        ([0.1, 0.9], (1, 2), 0.33),
        ([0.1234, 0.1238], (1, 1), 0.1238),
        ([0.2, 0.8], (0, 0), 0.02),
    ],
)
def test_the_best_threshold_is_a_round_number_among_the_cheapest(probabilities, costs, best):
    assert curves_of(probabilities, [0, 1]).best_threshold(*costs) == best


def test_operating_points_start_where_nothing_is_flagged_and_number_two_hundred():
    points = curves_of([0.2, 0.4, 0.6], [1, 0, 1]).operating_points[1]
    expected = {
        "threshold": [1, 0.6, 0.4, 0.2],
        "recall": [0, 0.5, 0.5, 1],
        "false_alarm_rate": [0, 0, 1, 1],
        "precision": [np.nan, 1, 0.5, 2 / 3],
        "flagged": [0, 1 / 3, 2 / 3, 1],
    }
    assert_allclose(points[list(expected)].T, list(expected.values()))
    many = curves_of(np.linspace(0, 1, 2000), np.arange(2000) % 2)
    assert len(many.operating_points[1]) == 200
