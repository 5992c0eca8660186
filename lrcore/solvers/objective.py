"""What every solver minimises: (Σ sizeᵢ · log-lossᵢ + penalty) / Σ sizeᵢ.

Weights are (scored classes, width).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from lrcore import parallel
from lrcore.arrays import Floats, Ints, Mask
from lrcore.families import Family, LogLoss
from lrcore.features.design import Block, Design
from lrcore.lazy import cached_property
from lrcore.observations import Observations
from lrcore.solvers.penalties import Penalty


class Point(NamedTuple):
    weights: Floats
    loss: float
    accuracy: float
    gradient: Floats  # zero at pinned weights


@dataclass(frozen=True, eq=False)
class Objective:
    design: Design
    observations: Observations
    family: Family
    penalty: Penalty
    free: Mask  # the weights that may move; the others are pinned where they start
    offsets: Floats | None = None  # fixed additions to the scores

    @cached_property
    def total(self) -> float:
        return self.observations.total

    @cached_property
    def prior(self) -> Floats:
        """The penalty's curvature in each column."""
        return self.penalty.curvature(self.design.width)

    @cached_property
    def thresholds(self) -> Floats:
        """The multiple of |w| in each column. `at` leaves its slope out of the gradient."""
        return self.penalty.thresholds(self.design.width) / self.total

    @cached_property
    def is_unpenalised(self) -> Mask:
        return self.prior + self.thresholds == 0

    @cached_property
    def shifting(self) -> Mask:
        """Columns free in every class. Adding a constant to one changes no probability."""
        return np.count_nonzero(self.free, axis=0) == self.family.classes

    def zeros(self) -> Floats:
        return np.zeros(self.free.shape)

    def nonzero(self, weights: Floats) -> int:
        """How many of the penalised weights aren't zero."""
        return int(np.count_nonzero(weights[:, ~self.is_unpenalised]))

    def on(self, rows: Ints) -> Self:
        offsets = None if self.offsets is None else self.offsets[:, rows]
        return replace(
            self, design=self.design[rows], observations=self.observations[rows], offsets=offsets
        )

    def counting(self, sizes: Floats) -> Self:
        """With these sizes of the rows. A size of 0 holds a row out without copying the design."""
        return replace(self, observations=self.observations.resized(sizes))

    def at(self, weights: Floats) -> Point:
        """Loss, accuracy and gradient, in one pass over the rows."""
        values = self.design.spread(weights)

        def visit(rows: slice, block: Block) -> tuple[float, float, Floats]:
            scores = block.times(values)
            if self.offsets is not None:
                scores += self.offsets[:, rows]
            loss, right, residuals = self._log_losses[rows.start](scores)
            return loss, right, block.transposed_times(residuals)

        (loss, right, sums), *others = self.design.sweep(visit)
        for other in others:
            loss, right, sums = loss + other[0], right + other[1], sums + other[2]
        penalty, slope = self.penalty.at(self, weights)
        gradient = (self.design.gather(sums) + slope) * self._per_case
        return Point(weights, float(loss + penalty) / self.total, right / self.total, gradient)

    def starting_at(self, start: Floats | None) -> Point:
        return self.at(self.zeros() if start is None else start)

    def origin(self) -> Point:
        """The point at zero, without a pass over the rows and so without a gradient."""
        loss = math.log(self.family.classes) + self.penalty_at(self.zeros()) / self.total
        accuracy = self.family.accuracy_at_zero(self.observations)
        return Point(self.zeros(), loss, accuracy, self.zeros() * np.nan)

    def scores(self, weights: Floats) -> Floats:
        scores = self.design.times(weights)
        return scores if self.offsets is None else scores + self.offsets

    def probabilities(self, weights: Floats) -> Floats:
        return self.family.probabilities(self.scores(weights))

    def penalty_at(self, weights: Floats) -> float:
        """The penalty's part of the summed objective."""
        return self.penalty.at(self, weights)[0]

    def log_likelihood(self, point: Point) -> float:
        return min(0.0, self.penalty_at(point.weights) - point.loss * self.total)

    def overfitting(self, point: Point) -> float:
        """The share that estimating the weights adds to the held-out loss, at ½ for each.

        A curve's wiggles don't count, as their λ is chosen so that they don't overfit.
        """
        counted = self.free & (self.penalty.shrinks | (self.prior == 0))
        return float(counted.sum()) / 2 / max(-self.log_likelihood(point), 1e-9)

    def hessian(self, weights: Floats) -> Floats:
        """Over the free weights, in the order of `weights[free]`.

        Classes j and k meet in -Xᵀ·diag(pⱼpₖ)·X. As pₖ(1 - pₖ) = Σ pⱼpₖ, the diagonal blocks are
        sums of those same products, which also spares them the cancellation in 1 - pₖ.
        """
        is_moving = self.free.any(axis=1)
        classes = np.array(self.family.scored)[is_moving]
        every = self.probabilities(weights)
        moving, resting = every[classes], np.delete(every, classes, axis=0)

        def gram(first: Floats, second: Floats) -> Floats:
            return self.design.gram(self.observations.weighted(first * second))

        size, width = len(moving), self.design.width
        blocks = np.zeros((size, width, size, width))
        if len(resting):
            rest = resting.sum(axis=0)
            for j in range(size):
                blocks[j, :, j] = gram(moving[j], rest)
        pairs = list(combinations(range(size), 2))
        grams = parallel.each(
            lambda pair: gram(moving[pair[0]], moving[pair[1]]), pairs, rows=self.design.rows
        )
        for (j, k), each in zip(pairs, grams, strict=True):
            blocks[j, :, k] = blocks[k, :, j] = -each
            blocks[j, :, j] += each
            blocks[k, :, k] += each
        hessian = blocks.reshape(size * width, size * width)
        hessian.ravel()[:: len(hessian) + 1] += np.tile(self.prior, size)
        if not (free := self.free[is_moving].ravel()).all():
            hessian = hessian[free][:, free]
        hessian /= self.total
        return hessian

    def hessian_operator(self, weights: Floats) -> tuple[Callable[[Floats], Floats], Floats]:
        """v → H·v without forming H, and the diagonal of the summed log-loss's part of H."""
        probabilities, sizes = self.probabilities(weights), self.observations.sizes
        curvatures = {
            rows.start: self.family.curvature(probabilities[:, rows], sizes[rows])
            for rows in self.design.spans
        }

        def times(vector: Floats) -> Floats:
            values = self.design.spread(vector)
            product = self.design.total(
                lambda rows, block: block.transposed_times(
                    curvatures[rows.start](block.times(values))
                )
            )
            product += self.prior * vector
            product *= self._per_case
            return product

        return times, self.design.gram_diagonal(self.family.variances(probabilities) * sizes)

    @cached_property
    def _per_case(self) -> Floats:
        """Turns a sum over the cases into a mean, and a pinned weight's entry into zero."""
        return self.free / self.total

    @cached_property
    def _log_losses(self) -> dict[int, LogLoss]:
        return {
            rows.start: self.family.log_loss(self.observations[rows]) for rows in self.design.spans
        }
