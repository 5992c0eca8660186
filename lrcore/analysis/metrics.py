"""Scores for held-out probabilities, each with an interval and a baseline."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints
from lrcore.families import Family, log_losses
from lrcore.fitting.profile import Z_95
from lrcore.lazy import cached_property
from lrcore.observations import Observations


class Estimate(NamedTuple):
    value: float
    ci_low: float
    ci_high: float


def wald(value: float, error: float, least: float = -np.inf) -> Estimate:
    return Estimate(value, max(least, value - Z_95 * error), value + Z_95 * error)


def wilson(share: float, error: float, cases: float) -> Estimate:
    """It stays inside 0 to 1, and has width even at either end, where it goes by the `cases`."""
    size = share * (1 - share) / error**2 if error > 1e-12 else cases
    prior = Z_95**2 / max(size, 1)
    reach = np.sqrt(prior * max(0, share * (1 - share)) + prior**2 / 4)
    return Estimate(share, *((share + prior / 2 + side * reach) / (1 + prior) for side in (-1, 1)))


@dataclass(frozen=True)
class Ranking:
    """One class against the rest, at each distinct probability from the highest down."""

    probabilities: Floats
    positives: Floats  # cases at exactly that probability
    negatives: Floats
    ranks: Ints  # each row's probability, as an index into the above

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
    observations: Observations

    @property
    def family(self) -> Family:
        return Family.of(self.observations.classes)

    @cached_property
    def rankings(self) -> dict[int, Ranking]:
        """For the positive class, or for each class that has rows on both sides."""
        present = np.flatnonzero(self.observations.class_sizes).tolist()
        return {k: self._rank(k) for k in self.family.scored if k in present and len(present) > 1}

    def _rank(self, k: int) -> Ranking:
        seen = self.observations
        distinct, ranks = np.unique(-self.probabilities[k], return_inverse=True)
        positives, negatives = (
            np.bincount(ranks, seen.sizes * rows).astype(float)
            for rows in (seen.labels == k, seen.labels != k)
        )
        return Ranking(-distinct, positives, negatives, ranks)

    def losses(self) -> Floats:
        return log_losses(self.probabilities, self.observations.labels)

    def decided(self, threshold: float) -> Ints:
        return self.family.decide(self.probabilities, threshold)

    def hits(self, threshold: float = 0.5) -> Floats:
        return (self.decided(threshold) == self.observations.labels).astype(float)

    def squared_errors(self) -> Floats:
        errors = self.probabilities - self.observations.one_hot()
        return (errors[self.family.scored] ** 2).sum(axis=0)

    def auc(self) -> tuple[float, Floats]:
        """Averaged over the classes, with each case's influence."""
        areas, influence = [], np.zeros(len(self.observations))
        for area, own in map(self.auc_of, self.rankings):
            areas.append(area)
            influence += own
        return (float(np.mean(areas)), influence / len(areas)) if areas else (np.nan, influence)

    def auc_of(self, k: int) -> tuple[float, Floats]:
        """With each case's influence as DeLong derives it."""
        seen, ranking = self.observations, self.rankings[k]
        positives, negatives = ranking.found[-1], ranking.false_alarms[-1]
        beaten = 1 - (ranking.false_alarms[1:] - ranking.negatives / 2) / negatives
        beating = (ranking.found[1:] - ranking.positives / 2) / positives
        area = float(ranking.positives @ beaten / positives)
        return area, seen.total * np.where(
            seen.labels == k,
            (beaten[ranking.ranks] - area) / positives,
            (beating[ranking.ranks] - area) / negatives,
        )


def score(held_out: Predictions, guesses: Predictions, threshold: float) -> pd.DataFrame:
    """`guesses` gives every row the class shares of the rows that its model was trained on."""
    seen = held_out.observations

    def mean(values: Floats) -> tuple[float, float]:
        return seen.mean(values), seen.standard_error(values)

    area, influence = held_out.auc()
    outside_largest = seen.total - seen.unweighted.class_sizes.max()
    rows = {
        "log_loss": [*wald(*mean(held_out.losses()), least=0), seen.mean(guesses.losses())],
        "auc": [*wilson(area, seen.standard_error(influence), outside_largest), 0.5],
        "accuracy": [
            *wilson(*mean(held_out.hits(threshold)), seen.total),
            seen.mean(guesses.hits()),
        ],
        "brier": [
            *wald(*mean(held_out.squared_errors()), least=0),
            seen.mean(guesses.squared_errors()),
        ],
    }
    return pd.DataFrame.from_dict(rows, "index", columns=[*Estimate._fields, "baseline"])
