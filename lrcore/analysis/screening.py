"""A cheap score for a term that isn't in the model, from the model's residuals alone.

Along independent directions with slope g and curvature h, a normal prior of precision λ gives a
log Bayes factor of Σ (g² / (h + λ) - log(1 + h / λ)) / 2. It charges a term for its size, so a
cross of 10,000 cells and one of 4 can be ranked together.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints
from lrcore.families import Family
from lrcore.features.factors import Curve, Discrete, Factor, Number, Steps
from lrcore.features.terms import Product, Rows, grid_shape, joint
from lrcore.observations import Observations

_STRENGTHS = 4.0 ** np.arange(-1, 7)


@dataclass(frozen=True)
class Candidate:
    factors: tuple[Factor, ...]
    evidence: float
    strength: float  # the λ that gives it


class Screen:
    def __init__(self, rows: Rows, numbers: dict[str, Number]) -> None:
        self.rows = rows
        # Always centred: the score should be for what a cross adds to its main effects.
        self.values = {name: rows.product([number]) for name, number in numbers.items()}

    def aim(self, probabilities: Floats, seen: Observations) -> None:
        """Score against this model's residuals from now on."""
        family = Family.of(seen.classes)
        residuals = (probabilities - seen.one_hot())[family.scored]
        self.slopes = seen.weighted(residuals)
        curvatures = seen.weighted(family.variances(probabilities))
        # A model with many weights has already absorbed some of the noise in its own rows.
        left = np.vdot(self.slopes, residuals) / max(curvatures.sum(), 1e-300)
        self.curvatures = curvatures * np.clip(left, 0.1, 1)
        self.independent = (seen.classes - 1) / len(family.scored)  # residuals sum to zero

    def score(self, factors: tuple[Factor, ...]) -> Candidate:
        product = Product(tuple(map(_in_steps, factors)), np.zeros(0, int))
        discrete, values = product.discrete, [self.values[n.column] for n in product.numbers]
        new = 1.0  # the share of the directions that the main effects don't already cover
        if len(factors) == 1:
            slopes, curvatures = self._steps(discrete[0])
        elif not discrete:
            slopes, curvatures = self._product(*values)
        elif values:
            slopes, curvatures = self._slopes(discrete[0], values[0])
            new = 1 - 1 / len(discrete[0].levels)
        else:
            slopes, curvatures = self._cells(discrete)
            covered = sum(
                np.sum(h / (h + 1))
                for f in discrete
                for h in _by_cell(self.rows.codes(f), self.curvatures)
            )
            new = max(0.1, 1 - (covered - len(slopes)) / np.count_nonzero(curvatures))
        strengths = _STRENGTHS[:, None]
        slopes, curvatures = slopes[curvatures > 0], curvatures[curvatures > 0]
        fits, sizes = slopes**2 / (curvatures + strengths), np.log1p(curvatures / strengths)
        evidence = self.independent * (fits - new * sizes).sum(axis=1) / 2
        return Candidate(factors, float(evidence.max()), float(_STRENGTHS[evidence.argmax()]))

    def _cells(self, factors: tuple[Discrete, ...]) -> tuple[Floats, Floats]:
        shape = grid_shape(factors)
        key = joint([self.rows.codes(factor) for factor in factors], shape)
        if math.prod(shape) > 4 * len(key):
            key = pd.factorize(key)[0]
        return _by_cell(key, self.slopes), _by_cell(key, self.curvatures)

    def _slopes(self, factor: Discrete, values: Floats) -> tuple[Floats, Floats]:
        """A slope for each level, about the level's own mean."""
        codes, weighted = self.rows.codes(factor), self.curvatures * values
        sizes, sums = _by_cell(codes, self.curvatures), _by_cell(codes, weighted)
        means = sums / (sizes + 1)  # shrunk, as a level's own weight is
        slopes = _by_cell(codes, self.slopes * values) - means * _by_cell(codes, self.slopes)
        return slopes, _by_cell(codes, weighted * values) - means * sums

    def _product(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        product = first * second
        weighted = self.curvatures * product
        about_mean = weighted @ product - weighted.sum(axis=1) ** 2 / self.curvatures.sum(axis=1)
        return self.slopes @ product, about_mean

    def _steps(self, ranges: Discrete) -> tuple[Floats, Floats]:
        """Steps overlap each other and the straight line, so rotate to what they add to it."""
        codes, size, line = self.rows.codes(ranges), len(ranges.levels), self.values[ranges.column]
        above = np.arange(size) > np.arange(size - 1)[:, None]  # (steps, ranges)
        slopes, curvatures = [], []
        for slope, curvature in zip(self.slopes, self.curvatures, strict=True):
            sums = np.array(
                [np.bincount(codes, each, size) for each in (curvature, curvature * line)]
            )
            with_line = above @ sums.T
            line_alone = [sums.sum(axis=1), [sums[1].sum(), curvature @ (line * line)]]
            hessian = (above * sums[0]) @ above.T - with_line @ np.linalg.pinv(
                line_alone
            ) @ with_line.T
            sizes, directions = np.linalg.eigh(hessian)
            slopes.append(directions.T @ (above @ np.bincount(codes, slope, size)))
            curvatures.append(sizes * (sizes > 1e-9 * sums[0].sum()))
        return np.array(slopes), np.array(curvatures)


@lru_cache(1024)
def _in_steps(factor: Factor) -> Factor:
    """A curve is screened as the ranges between its knots."""
    if not isinstance(factor, Curve):
        return factor
    return Steps(factor.column, factor.kind, factor.mean, factor.knots[:-1], factor.counts)


def _by_cell(cells: Ints, values: Floats) -> Floats:
    return np.array([np.bincount(cells, row) for row in values])
