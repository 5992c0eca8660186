"""Held-out predictions summarised for charts: a bounded number of points, whatever the rows."""

import numpy as np
import pandas as pd

from lrcore.analysis.metrics import Predictions, Ranking
from lrcore.arrays import Floats
from lrcore.lazy import cached_property

_POINTS = 200
_CALIBRATION_BINS = 10
THRESHOLDS = np.arange(1, 1000) / 1000


class Curves:
    def __init__(self, held_out: Predictions) -> None:
        self.held_out = held_out

    @cached_property
    def operating_points(self) -> dict[int, pd.DataFrame]:
        """For each class against the rest: what ROC, precision-recall and gains curves plot."""
        return {k: _operating_points(ranking) for k, ranking in self.held_out.rankings.items()}

    @cached_property
    def calibration(self) -> dict[int, pd.DataFrame]:
        """Predicted against observed shares, in bins of equal numbers of cases."""
        tables = {}
        for k, ranking in self.held_out.rankings.items():
            cases = ranking.positives + ranking.negatives
            wanted = int(np.clip(self.held_out.observations.total // 15, 2, _CALIBRATION_BINS))
            bins = ((np.cumsum(cases) - cases / 2) / cases.sum() * wanted).astype(int)
            sizes, expected, observed = (
                np.bincount(bins, values)[np.unique(bins)]
                for values in (cases, cases * ranking.probabilities, ranking.positives)
            )
            tables[k] = pd.DataFrame(
                {"predicted": expected / sizes, "observed": observed / sizes, "cases": sizes}
            )
        return tables

    def confusion(self, threshold: float = 0.5) -> Floats:
        """Cases by (actual, predicted) class. The threshold matters only with two classes."""
        if not self.has_threshold:
            return self._confusion
        alarms, misses = self._errors(np.array([threshold]))[:, 0]
        ranking = self.held_out.rankings[1]
        return np.array(
            [[ranking.false_alarms[-1] - alarms, alarms], [misses, ranking.found[-1] - misses]]
        )

    @property
    def has_threshold(self) -> bool:
        return len(self.held_out.probabilities) == 2 and 1 in self.held_out.rankings

    def costs(self, false_alarm: float, miss: float) -> Floats:
        """The cost per case at each of THRESHOLDS."""
        return (
            np.array([false_alarm, miss])
            @ self._errors(THRESHOLDS)
            / self.held_out.observations.total
        )

    def best_threshold(self, false_alarm: float = 1, miss: float = 1) -> float:
        """The cheapest threshold; of equals, the nearest to what theory says for these costs."""
        costs = self.costs(false_alarm, miss)
        cheapest = THRESHOLDS[costs <= costs.min() * (1 + 1e-12)]
        return float(cheapest[np.abs(cheapest - false_alarm / (false_alarm + miss or 1)).argmin()])

    def _errors(self, thresholds: Floats) -> Floats:
        ranking = self.held_out.rankings[1]
        flagged = len(ranking.probabilities) - np.searchsorted(self._ascending, thresholds)
        return np.array([ranking.false_alarms[flagged], ranking.found[-1] - ranking.found[flagged]])

    @cached_property
    def _ascending(self) -> Floats:
        return self.held_out.rankings[1].probabilities[::-1].copy()

    @cached_property
    def _confusion(self) -> Floats:
        seen = self.held_out.observations
        predicted = self.held_out.probabilities.argmax(axis=0)
        pairs = seen.labels.astype(np.intp) * seen.classes + predicted
        return seen.tally(pairs, seen.classes**2).reshape(seen.classes, -1)


def _operating_points(ranking: Ranking) -> pd.DataFrame:
    recall = ranking.found / ranking.found[-1]
    alarm_rate = ranking.false_alarms / ranking.false_alarms[-1]
    # Evenly spaced along the ROC curve, so that its steep start keeps its detail.
    kept = np.unique(np.searchsorted(recall + alarm_rate, np.linspace(0, 2, _POINTS)))
    flagged = (ranking.found + ranking.false_alarms)[kept]
    return pd.DataFrame(
        {
            "threshold": np.concatenate([[1], ranking.probabilities])[kept],
            "recall": recall[kept],
            "false_alarm_rate": alarm_rate[kept],
            "precision": ranking.found[kept] / np.where(flagged, flagged, np.nan),
            "flagged": flagged / flagged[-1],
        }
    )
