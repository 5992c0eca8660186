"""Scores for held-out probabilities, each with an interval and a baseline."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints
from lrcore.fitting.inference import Z_95
from lrcore.lazy import cached_property
from lrcore.scoring.scorecard import decide
from lrcore.solvers import links


@dataclass(frozen=True)
class Ranking:
    """One class against the rest, at each distinct probability from the highest down."""

    probabilities: Floats
    positives: Floats  # cases at exactly that probability
    negatives: Floats
    places: Ints  # each row's probability, as a place in the above

    @cached_property
    def found(self) -> Floats:
        """True positives when the first 0, 1, 2... probabilities count as positive."""
        return np.concatenate([[0], np.cumsum(self.positives)])

    @cached_property
    def false_alarms(self) -> Floats:
        return np.concatenate([[0], np.cumsum(self.negatives)])


@dataclass(frozen=True, eq=False)
class Predictions:
    probabilities: Floats  # (classes, rows)
    labels: Ints
    counts: Floats
    groups: Ints | None = None

    @cached_property
    def total(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def rankings(self) -> dict[int, Ranking]:
        """For the positive class, or for each class that has rows on both sides."""
        classes = [1] if len(self.probabilities) == 2 else range(len(self.probabilities))
        return {
            k: self._rank(k) for k in classes if 0 < np.sum(self.labels == k) < len(self.labels)
        }

    def _rank(self, k: int) -> Ranking:
        distinct, places = np.unique(-self.probabilities[k], return_inverse=True)
        own = self.counts * (self.labels == k)
        positives, negatives = (
            np.bincount(places, each).astype(float) for each in (own, self.counts - own)
        )
        return Ranking(-distinct, positives, negatives, places)

    def losses(self) -> Floats:
        return links.log_losses(self.probabilities, self.labels)

    def hits(self) -> Floats:
        return (decide(self.probabilities, 0.5) == self.labels).astype(float)

    def squared_errors(self) -> Floats:
        errors = self.probabilities - (self.labels == np.arange(len(self.probabilities))[:, None])
        return (errors**2).sum(axis=0) / (2 if len(errors) == 2 else 1)

    def mean(self, values: Floats) -> float:
        return float(self.counts @ values) / self.total

    def standard_error(self, influence: Floats) -> float:
        """Of a statistic, from each case's influence on it. A group's cases move together."""
        if self.groups is None:
            units, squares = self.total, self.counts @ influence**2
        else:
            sums = np.bincount(self.groups, self.counts * influence).astype(float)
            units, squares = len(np.unique(self.groups)), sums @ sums
        return float(np.sqrt(squares * units / max(units - 1, 1))) / self.total

    def auc(self) -> tuple[float, Floats]:
        """Averaged over the classes, with each case's influence as DeLong derives it."""
        areas, influence = [], np.zeros(len(self.labels))
        for k, ranking in self.rankings.items():
            positives, negatives = ranking.found[-1], ranking.false_alarms[-1]
            beaten = 1 - (ranking.false_alarms[1:] - ranking.negatives / 2) / negatives
            beating = (ranking.found[1:] - ranking.positives / 2) / positives
            areas.append(area := ranking.positives @ beaten / positives)
            influence += self.total * np.where(
                self.labels == k,
                (beaten[ranking.places] - area) / positives,
                (beating[ranking.places] - area) / negatives,
            )
        return (float(np.mean(areas)), influence / len(areas)) if areas else (np.nan, influence)


def score(held_out: Predictions, guesses: Predictions) -> pd.DataFrame:
    """`guesses` gives every row the class shares of the rows that its model was trained on."""

    def mean(values: Floats) -> tuple[float, float]:
        return held_out.mean(values), held_out.standard_error(values - held_out.mean(values))

    def plain(value: float, error: float) -> list[float]:
        return [value, max(0, value - Z_95 * error), value + Z_95 * error]

    def share(value: float, error: float, fewest: float) -> list[float]:
        """Wilson's interval, which stays inside 0 to 1 and has width even at either end."""
        size = value * (1 - value) / error**2 if error > 1e-12 else fewest
        pull = Z_95**2 / max(size, 1)
        reach = np.sqrt(pull * max(0, value * (1 - value)) + pull**2 / 4)
        return [value, *((value + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))]

    area, influence = held_out.auc()
    outside_largest = held_out.total - np.bincount(held_out.labels, held_out.counts).max()
    rows = {
        "log_loss": [*plain(*mean(held_out.losses())), guesses.mean(guesses.losses())],
        "auc": [*share(area, held_out.standard_error(influence), outside_largest), 0.5],
        "accuracy": [*share(*mean(held_out.hits()), held_out.total), guesses.mean(guesses.hits())],
        "brier": [*plain(*mean(held_out.squared_errors())), guesses.mean(guesses.squared_errors())],
    }
    return pd.DataFrame.from_dict(rows, "index", columns=["value", "ci_low", "ci_high", "baseline"])
