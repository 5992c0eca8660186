"""Held-out figures for a class against the rest: decisions, ranking, calibration and lift.

Each interval comes from the cases' influences on the figure, so it follows the study's design.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from lrcore.analysis.metrics import Estimate, Predictions, wald, wilson
from lrcore.arrays import Floats
from lrcore.families import Sigmoid
from lrcore.features.design import Block, Design
from lrcore.observations import Observations
from lrcore.solvers.newton import Newton
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Penalty
from lrcore.solvers.solve import solve

_UNKNOWN = Estimate(np.nan, np.nan, np.nan)
_LEAST_PROBABILITY = 1e-15


def decisions(held_out: Predictions, k: int, threshold: float) -> dict[str, Estimate]:
    seen = held_out.observations
    actual = (seen.labels == k).astype(float)
    flagged = (held_out.decided(threshold) == k).astype(float)
    found, cleared = actual * flagged, (1 - actual) * (1 - flagged)
    return {
        "sensitivity": _share(seen, found, actual),
        "specificity": _share(seen, cleared, 1 - actual),
        "precision": _share(seen, found, flagged),
        "npv": _share(seen, cleared, 1 - flagged),
        "f1": _share(seen, found, (actual + flagged) / 2),
    }


def _share(seen: Observations, part: Floats, whole: Floats) -> Estimate:
    if not (size := seen.mean(whole)):
        return _UNKNOWN
    share = seen.mean(part) / size
    error = seen.standard_error((part - share * whole) / size)
    return wilson(share, error, seen.unweighted.sum(whole))


def discrimination(held_out: Predictions, k: int) -> dict[str, Estimate]:
    seen, ranking = held_out.observations, held_out.rankings[k]
    cases = seen.unweighted.class_sizes
    fewest = min(cases[k], cases.sum() - cases[k])
    auc, average_precision = (
        wilson(value, seen.standard_error(influence), fewest)
        for value, influence in (held_out.auc_of(k), _average_precision(held_out, k))
    )
    gaps = ranking.found / ranking.found[-1] - ranking.false_alarms / ranking.false_alarms[-1]
    return {
        "auc": auc,
        "gini": Estimate(*(2 * each - 1 for each in auc)),
        "ks": Estimate(np.abs(gaps).max(), np.nan, np.nan),  # a maximum has no normal error
        "average_precision": average_precision,
    }


def _average_precision(held_out: Predictions, k: int) -> tuple[float, Floats]:
    """The area under the precision-recall curve's steps, with each case's influence."""
    seen, ranking = held_out.observations, held_out.rankings[k]
    flagged = (ranking.found + ranking.false_alarms)[1:]
    precision, steps = ranking.found[1:] / flagged, ranking.positives / ranking.found[-1]
    area = float(steps @ precision)
    # A case counts in the precision at its own probability, and at every lower one.
    lowered = np.cumsum((steps * precision / flagged)[::-1])[::-1]
    raised = np.cumsum((steps / flagged)[::-1])[::-1] + (precision - area) / ranking.found[-1]
    return area, seen.total * ((seen.labels == k) * raised[ranking.ranks] - lowered[ranking.ranks])


def calibration(held_out: Predictions, k: int) -> dict[str, Estimate]:
    """Of the outcome on the predicted log odds: the slope, and the intercept at a slope of 1."""
    seen, is_class = held_out.observations, held_out.observations.labels == k
    bounded = np.clip(held_out.probabilities[k], _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    log_odds, ones = special.logit(bounded), np.ones(len(seen))
    inside, outside = log_odds[is_class], log_odds[~is_class]
    overlap = inside.min() < outside.max() and outside.min() < inside.max()
    outcomes = Observations(is_class.astype(np.int8), 2).resized(seen.sizes)

    def last_weight(*columns: Floats, offsets: Floats | None = None) -> Estimate:
        design, free = Design([Block(np.array(columns))]), np.ones((1, len(columns)), bool)
        objective = Objective(design, outcomes, Sigmoid(2), Penalty(), free, offsets)
        solution = solve(objective, Newton())
        residuals = is_class - objective.probabilities(solution.weights)[1]
        influence = design.times(solution.hessian.inverse()[-1:])[0] * residuals
        return wald(solution.weights[0, -1], seen.standard_error(influence))

    return {
        "slope": last_weight(ones, log_odds - seen.mean(log_odds)) if overlap else _UNKNOWN,
        "intercept": last_weight(ones, offsets=log_odds[None]),
    }


class Tenth(NamedTuple):
    tenth: int
    cases: float
    events: float
    predicted: float  # the mean probability
    observed: float
    lift: float
    captured: float  # the share of all events that is in this tenth or an earlier one
    cumulative_lift: float


def lift(held_out: Predictions, k: int) -> Iterator[Tenth]:
    """The most probable first. Tied cases are shared between the tenths that they span."""
    ranking = held_out.rankings[k]
    taken = ranking.found + ranking.false_alarms
    size, masses = taken[-1] / 10, np.cumsum(ranking.probabilities * np.diff(taken))
    found = np.interp(size * np.arange(11), taken, ranking.found)
    expected = np.interp(size * np.arange(11), taken, np.insert(masses, 0, 0))
    for tenth in range(1, 11):
        events, captured = found[tenth] - found[tenth - 1], found[tenth] / found[-1]
        predicted = (expected[tenth] - expected[tenth - 1]) / size
        own, so_far = 10 * events / found[-1], 10 * captured / tenth
        yield Tenth(tenth, size, events, predicted, events / size, own, captured, so_far)
