"""Held-out predictions summarised for charts: a bounded number of points, whatever the rows."""

import math

import numpy as np
import pandas as pd

from lrcore.analysis.metrics import Predictions, Ranking
from lrcore.arrays import Floats
from lrcore.lazy import cached_property

_POINTS = 200
_CALIBRATION_BINS = 10


class Curves:
    def __init__(self, held_out: Predictions) -> None:
        self.held_out = held_out

    @cached_property
    def operating_points(self) -> dict[int, pd.DataFrame]:
        """For each class against the rest: what ROC, precision-recall and gains curves plot."""
        return {k: _operating_points(ranking) for k, ranking in self.held_out.rankings.items()}

    @cached_property
    def calibration(self) -> dict[int, pd.DataFrame]:
        """Predicted against observed shares, in bins whose counts are about equally certain.

        Bins of equal size would put nearly all of a rare class in the last.
        """
        seen, tables = self.held_out.observations, {}
        for k, ranking in self.held_out.rankings.items():
            cases = ranking.positives + ranking.negatives
            variances = cases * ranking.probabilities * (1 - ranking.probabilities) + 1e-9
            # A prevalence may have scaled the class down, but its cases are no less certain for it.
            scale = max(1, seen.unweighted.class_sizes[k] / seen.class_sizes[k])
            wanted = int(np.clip(scale * variances.sum() // 3, 2, _CALIBRATION_BINS))
            bins = ((np.cumsum(variances) - variances / 2) / variances.sum() * wanted).astype(int)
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

    @cached_property
    def thresholds(self) -> Floats:
        """Round ones to choose from: hundredths, and more where the probabilities are small."""
        ranking = self.held_out.rankings[1]
        lowest = max(1e-9, min(0.01, ranking.probabilities[ranking.positives > 0].min()))
        powers = range(math.floor(math.log10(lowest)), -2)
        small = [float(f"{digit}e{power}") for power in powers for digit in range(1, 10)]
        return np.array([0, *small, *(np.arange(1, 101) / 100)])

    def costs(self, false_alarm: float, miss: float, thresholds: Floats) -> Floats:
        """The cost per case at each threshold."""
        errors = self._errors(thresholds)
        return np.array([false_alarm, miss]) @ errors / self.held_out.observations.total

    def best_threshold(self, false_alarm: float = 1, miss: float = 1) -> float:
        """A round number among the cheapest; of equals, the nearest to what theory says."""
        highs = np.append(self._ascending, 1.0)  # each stands for all down to the one before
        costs = self.costs(false_alarm, miss, highs)
        theory = false_alarm / (false_alarm + miss or 1)
        cheapest = np.flatnonzero(costs <= costs.min() * (1 + 1e-12))
        lows, highs = np.insert(self._ascending, 0, -1e-300)[cheapest], highs[cheapest]
        nearest = int(np.abs(np.clip(theory, lows, highs) - theory).argmin())
        low, high = lows[nearest], highs[nearest]
        aim = np.clip(theory, low + (high - low) / 10, high - (high - low) / 10)
        rounded = (float(f"{aim:.{digits}g}") for digits in range(2, 18))
        return next((each for each in rounded if low < each <= high), float(high))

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
