"""A cheap score for a term that isn't in the model, from the model's residuals alone.

Along independent directions with slope g and curvature h, a normal prior of precision λ gives a
log Bayes factor of Σ (g² / (h + λ) - log(1 + h / λ)) / 2. It charges a term for its size, so a
cross of 10,000 cells and one of 4 can be ranked together.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints
from lrcore.features.factors import Discrete, Factor, Number, Numeric, Ranges
from lrcore.features.terms import Rows, grid_shape, joint

_STRENGTHS = 4.0 ** np.arange(-1, 7)


@dataclass(frozen=True)
class Promise:
    evidence: float
    strength: float  # the λ that gives it


class Screen:
    def __init__(self, rows: Rows, numbers: dict[str, Number]) -> None:
        self.rows = rows
        # Always centred: the score should be for what a cross adds to its main effects.
        self.values = {name: rows.product([number]) for name, number in numbers.items()}

    def aim(self, probabilities: Floats, labels: Ints, counts: Floats) -> None:
        """Score against this model's residuals from now on."""
        residuals = probabilities - (labels == np.arange(len(probabilities))[:, None])
        own = slice(1, 2) if len(probabilities) == 2 else slice(None)
        self.slopes = counts * residuals[own]
        self.curvatures = counts * (probabilities * (1 - probabilities))[own]

    def promise(self, factors: tuple[Factor, ...]) -> Promise:
        if len(factors) == 1 and isinstance(factors[0], Ranges):
            slopes, curvatures = self._steps(factors[0])
        else:
            slopes, curvatures = self._cells(factors)
        strengths = _STRENGTHS[:, None]
        slopes, curvatures = slopes[curvatures > 0], curvatures[curvatures > 0]
        evidence = (slopes**2 / (curvatures + strengths) - np.log1p(curvatures / strengths)).sum(
            axis=1
        ) / 2
        classes = len(self.slopes)
        independent = 1 if classes == 1 else (classes - 1) / classes  # residuals sum to zero
        return Promise(float(evidence.max()) * independent, float(_STRENGTHS[evidence.argmax()]))

    def _cells(self, factors: tuple[Factor, ...]) -> tuple[Floats, Floats]:
        slopes, curvatures = self.slopes, self.curvatures
        for factor in factors:
            if isinstance(factor, Numeric):
                values = self.values[factor.column]
                slopes, curvatures = slopes * values, curvatures * values * values
        discrete = [factor for factor in factors if isinstance(factor, Discrete)]
        if not discrete:
            return slopes.sum(axis=1), curvatures.sum(axis=1)
        shape = grid_shape(discrete)
        key = joint([self.rows.codes(factor) for factor in discrete], shape)
        if math.prod(shape) > 4 * len(key):
            key = pd.factorize(key)[0]
        by_cell = np.array([np.bincount(key, row) for row in (*slopes, *curvatures)])
        return by_cell[: len(slopes)], by_cell[len(slopes) :]

    def _steps(self, ranges: Ranges) -> tuple[Floats, Floats]:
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
