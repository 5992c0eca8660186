"""What every solver minimises: (Σ countᵢ · log-lossᵢ + ½ Σ λⱼ wⱼ²) / Σ countᵢ.

Weights are (1, width) for two classes and (classes, width) otherwise.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from lrcore import parallel
from lrcore.arrays import Floats, Ints, Mask
from lrcore.features.design import Block, Design
from lrcore.lazy import cached_property
from lrcore.solvers import links


class Point(NamedTuple):
    weights: Floats
    loss: float
    accuracy: float
    gradient: Floats  # zero at pinned weights


@dataclass(frozen=True, eq=False)
class Objective:
    design: Design
    labels: Ints
    counts: Floats | None
    strengths: Floats  # λ for each column of the design
    free: Mask  # the weights that may move; the others are pinned
    offsets: Floats | None = None  # fixed additions to the scores

    @cached_property
    def total(self) -> float:
        return len(self.labels) if self.counts is None else float(self.counts.sum())

    @cached_property
    def is_penalised(self) -> bool:
        return bool(self.strengths.any())

    @cached_property
    def is_ridge(self) -> bool:
        """Whether every column but an intercept is penalised."""
        return bool(np.count_nonzero(self.strengths) >= len(self.strengths) - 1 > 0)

    @cached_property
    def shifting(self) -> Mask:
        """Columns free in every class. Adding a constant to one changes no probability."""
        return np.logical_and.reduce(self.free) & (len(self.free) > 1)

    def zeros(self) -> Floats:
        return np.zeros(self.free.shape)

    def on(self, rows: Ints) -> Self:
        return replace(
            self,
            design=self.design[rows],
            labels=self.labels[rows],
            counts=None if self.counts is None else self.counts[rows],
            offsets=None if self.offsets is None else self.offsets[:, rows],
        )

    def at(self, weights: Floats) -> Point:
        """Loss, accuracy and gradient, in one pass over the rows."""
        values = self.design.spread(weights)

        def visit(rows: slice, block: Block) -> tuple[float, float, Floats]:
            scores = block.times(values)
            if self.offsets is not None:
                scores += self.offsets[:, rows]
            loss, right, residuals = self._losses[rows.start](scores)
            return loss, right, block.transposed_times(residuals)

        (loss, right, sums), *others = self.design.sweep(visit)
        for other in others:
            loss, right, sums = loss + other[0], right + other[1], sums + other[2]
        gradient = self.design.gather(sums)
        if self.is_penalised:
            pull = self.strengths * weights
            loss += np.vdot(pull, weights) / 2
            gradient += pull
        gradient *= self._share
        return Point(weights, float(loss) / self.total, float(right) / self.total, gradient)

    def at_zero(self) -> Point:
        """The start of the history, without a pass over the design and so without a gradient."""
        classes = max(2, len(self.free))
        right = np.average(self.labels, weights=self.counts) if classes == 2 else 1 / classes
        return Point(self.zeros(), math.log(classes), float(right), self.zeros() * np.nan)

    def scores(self, weights: Floats) -> Floats:
        scores = self.design.times(weights)
        return scores if self.offsets is None else scores + self.offsets

    def probabilities(self, weights: Floats) -> Floats:
        return links.probabilities(self.scores(weights))

    def penalty(self, weights: Floats) -> float:
        """The penalty's part of the summed objective."""
        return float(np.vdot(self.strengths * weights, weights)) / 2

    def weighted(self, values: Floats) -> Floats:
        """Each row's value times its count."""
        return values if self.counts is None else values * self.counts

    def hessian(self, weights: Floats) -> Floats:
        """Over the free weights, in the order of `weights[free]`.

        Classes j and k meet in -Xᵀ·diag(pⱼpₖ)·X. As pₖ(1 - pₖ) = Σ pⱼpₖ, the diagonal blocks are
        sums of those same products, which also spares them the cancellation in 1 - pₖ.
        """
        shares = self.probabilities(weights)
        is_moving = self.free.any(axis=1)
        moving = np.flatnonzero(is_moving)
        places = moving + (len(self.free) == 1)
        resting = shares[0] if len(self.free) == 1 else shares[~is_moving].sum(axis=0)
        width = self.design.width
        blocks = np.zeros((len(moving), width, len(moving), width))
        for j, place in enumerate(places):
            if len(places) < len(shares):
                blocks[j, :, j] += self.design.gram(self.weighted(shares[place] * resting))
        pairs = list(combinations(range(len(moving)), 2))
        grams = parallel.each(
            lambda pair: self.design.gram(
                self.weighted(shares[places[pair[0]]] * shares[places[pair[1]]])
            ),
            pairs,
            rows=self.design.rows,
        )
        for (j, k), gram in zip(pairs, grams, strict=True):
            blocks[j, :, k] = blocks[k, :, j] = -gram
            blocks[j, :, j] += gram
            blocks[k, :, k] += gram
        hessian = blocks.reshape(len(moving) * width, len(moving) * width)
        hessian.ravel()[:: len(hessian) + 1] += np.tile(self.strengths, len(moving))
        if not (free := self.free[moving].ravel()).all():
            hessian = hessian[free][:, free]
        hessian /= self.total
        return hessian

    def hessian_operator(self, weights: Floats) -> tuple[Callable[[Floats], Floats], Floats]:
        """v → H·v without forming H, and the diagonal of the summed log-loss's part of H."""
        shares = self.probabilities(weights)
        is_binary = len(self.free) == 1
        curvature = self.weighted(shares[:1] * shares[1:] if is_binary else shares * (1 - shares))
        counted = self.weighted(shares)

        def times(vector: Floats) -> Floats:
            values = self.design.spread(vector)

            def visit(rows: slice, block: Block) -> Floats:
                change = block.times(values)
                if not is_binary:
                    change -= np.einsum("kn,kn->n", shares[:, rows], change)
                change *= (curvature if is_binary else counted)[:, rows]
                return block.transposed_times(change)

            product = self.design.total(visit)
            product += self.strengths * vector
            product *= self._share
            return product

        return times, self.design.gram_diagonal(curvature)

    @cached_property
    def _share(self) -> Floats:
        """Turns a sum over the cases into a mean, and a pinned weight's entry into zero."""
        return self.free / self.total

    @cached_property
    def _losses(self) -> dict[int, links.Sigmoid | links.Softmax]:
        link = links.Sigmoid if len(self.free) == 1 else links.Softmax
        return {
            rows.start: link(self.labels[rows], None if self.counts is None else self.counts[rows])
            for rows in self.design.spans
        }
