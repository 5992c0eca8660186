"""The evidence for a term that isn't in the model, from the model's residuals alone.

Along independent directions with slope g and curvature h, a normal prior of precision λ gives a
log Bayes factor of Σ (g² / (h + λ) - log(1 + h / λ)) / 2. It charges a term for its size, so a
cross of 10,000 cells and one of 4 can be ranked together.
"""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from lrcore import parallel
from lrcore.arrays import Floats, Ints
from lrcore.families import Family
from lrcore.features.design import Design
from lrcore.features.factors import Curve, Discrete, Factor
from lrcore.features.terms import Rows, grid_shape, joint
from lrcore.features.vocabulary import Vocabulary

Forms = tuple[Factor, ...]  # how a column enters a cross: one factor, or a list's options

_STRENGTHS = 4.0 ** np.arange(-1, 7)
_MOST_LEVELS = 16  # a category with more is summed by its codes, and not written out


class Evidence(NamedTuple):
    log_factor: float  # averaged over the strengths
    strength: float  # the likeliest λ
    fit: float  # what the term takes off the summed loss and penalty, at that λ
    spread: float  # the standard error of that

    @classmethod
    def of(cls, slopes: Floats, curvatures: Floats, share: float, new: float = 1) -> "Evidence":
        """`share` of the directions are independent, and `new` of those are not in the model."""
        slopes, curvatures = slopes[curvatures > 0], curvatures[curvatures > 0]
        strengths = _STRENGTHS[:, None]
        steps = slopes / (curvatures + strengths)
        fits = share * (steps @ slopes) / 2
        factors = fits - share * new * np.log1p(curvatures / strengths).sum(axis=1) / 2
        best = factors.argmax()
        return cls(
            float(_mean_of_logs(factors)),
            float(_STRENGTHS[best]),
            float(fits[best]),
            math.sqrt(share * steps[best] ** 2 @ curvatures),
        )


class Screen:
    """Slopes and curvatures are (scored classes, rows), and each class is scored on its own."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.rows = vocabulary, vocabulary.rows
        self.seen = vocabulary.cases.observations
        self._directions: dict[Forms, Floats] = {}

    def aim(self, probabilities: Floats) -> None:
        """Score against this model's residuals from now on."""
        seen, family = self.seen, Family.of(self.seen.classes)
        residuals = (probabilities - seen.one_hot())[family.scored]
        slopes, curvatures = (
            seen.weighted(residuals),
            seen.weighted(family.variances(probabilities)),
        )
        # A model with many weights has already absorbed some of the noise in its own rows.
        left = np.clip(np.vdot(slopes, residuals) / max(curvatures.sum(), 1e-300), 0.1, 1)
        self.design_effect = max(1.0, *map(seen.design_effect, residuals))
        self.slopes = slopes / self.design_effect
        self.curvatures = curvatures * left / self.design_effect
        self.share = (seen.classes - 1) / len(family.scored)  # residuals sum to zero

    def exactly(self, design: Design, scales: Floats, prior: Floats, weights: Floats) -> Evidence:
        """For the design's new columns, once its others, with this ridge on them, have adjusted.

        `scales` is 0 for those others, and says how large each new weight is expected to be.
        """
        prior, is_new, is_known = prior / self.design_effect, scales > 0, scales == 0
        scales = scales[is_new]
        gradients = design.transposed_times(self.slopes) + prior * weights
        slopes, curvatures = [], []
        for gradient, curvature in zip(gradients, self.curvatures, strict=True):
            hessian = design.gram(curvature) + np.diag(is_known * (prior + 1e-6))
            between = hessian[is_known][:, is_new]
            overlap = np.linalg.solve(hessian[is_known][:, is_known], between)
            left = hessian[is_new][:, is_new] - between.T @ overlap
            sizes, directions = np.linalg.eigh(left * np.outer(scales, scales))
            slopes.append((gradient[is_new] - gradient[is_known] @ overlap) * scales @ directions)
            curvatures.append(sizes * (sizes > 1e-9))
        return Evidence.of(np.array(slopes), np.array(curvatures), self.share)

    def extensions(
        self, parents: Sequence[tuple[str, ...]], forms: Mapping[str, Forms]
    ) -> dict[tuple[str, ...], dict[str, float]]:
        """Rough log Bayes factors of each parent times each column, of those that are not wide.

        The products of the columns' directions are taken to be independent, as they are when the
        columns are. Two matrix products then score all the extensions of a parent.
        """
        narrow = {name: self.directions(own) for name, own in forms.items() if not is_wide(own)}
        if not narrow:
            return {}
        starts = np.cumsum([0, *map(len, narrow.values())])[:-1]
        right = np.vstack(list(narrow.values())).T
        squares = right**2
        slopes, curvatures = _single(self.slopes), _single(self.curvatures)
        strengths = _STRENGTHS.astype(np.float32)[:, None, None]

        def extend(parent: tuple[str, ...]) -> dict[str, float]:
            left = self._product([forms[name] for name in parent])
            g, h = _products(slopes, left).dot(right), _products(curvatures, left**2).dot(squares)
            sums = (g**2 / (h + strengths) - np.log1p(h / strengths)).sum(axis=1)
            factors = _mean_of_logs(self.share * np.add.reduceat(sums, starts, axis=1) / 2)
            return dict(zip(narrow, factors.tolist(), strict=True))

        parents = [parent for parent in parents if narrow.keys() >= set(parent)]
        return dict(zip(parents, parallel.each(extend, parents, rows=len(right)), strict=True))

    def by_cells(self, columns: Sequence[Forms]) -> Evidence:
        """For a cross that is too wide to write out. Its cells are taken to be independent."""
        discrete = [own[0] for own in columns if isinstance(own[0], Discrete)]
        others = [own for own in columns if not isinstance(own[0], Discrete)]
        cells = _cells(discrete, self.rows)
        slopes, sizes = _by_cell(cells, self.slopes), _by_cell(cells, self.curvatures)
        if not others:
            margins = (_by_cell(self.rows.codes(factor), self.curvatures) for factor in discrete)
            covered = sum(np.sum(h / (h + 1)) for h in margins) - len(slopes)
            new = max(0.1, 1 - covered / max(1, int(np.count_nonzero(sizes))))
            return Evidence.of(slopes, sizes, self.share, new)
        own_slopes, own_curvatures = [], []
        for values in self._product(others):  # a slope for each cell, about the cell's own mean
            sums = _by_cell(cells, self.curvatures * values)
            means = sums / (sizes + 1)  # shrunk, as a level's own weight is
            own_slopes.append(_by_cell(cells, self.slopes * values) - means * slopes)
            own_curvatures.append(_by_cell(cells, self.curvatures * values**2) - means * sums)
        return Evidence.of(np.array(own_slopes), np.array(own_curvatures), self.share)

    def directions(self, column: Forms) -> Floats:
        """Its values in a cross, centred and rotated to be uncorrelated, as (directions, rows)."""
        if column not in self._directions:
            values = np.vstack([self._written_out(factor) for factor in column])
            values -= (values @ self.seen.sizes / self.seen.total)[:, None]
            variances, rotation = np.linalg.eigh(self.seen.weighted(values) @ values.T)
            kept = variances >= 1e-9 * variances[-1]
            self._directions[column] = _single(rotation.T[kept] @ values)
        return self._directions[column]

    def _written_out(self, factor: Factor) -> Floats:
        if isinstance(factor, Curve):
            heights = np.array([shape.heights for shape in factor.shapes(alone=False)])
            return factor.at(heights, self.vocabulary.cases.numbers(factor.column))
        return self.vocabulary.term((factor,)).matrix(self.rows)

    def _product(self, columns: Sequence[Forms]) -> Floats:
        return reduce(_products, map(self.directions, columns))


def is_wide(column: Forms) -> bool:
    return math.prod(grid_shape(column)) > _MOST_LEVELS + 1


def _single(values: Floats) -> Floats:
    """Single precision is enough to rank by, and twice as quick."""
    return cast(Floats, values.astype(np.float32))


def _products(first: Floats, second: Floats) -> Floats:
    """Every row of one times every row of the other."""
    return (first[:, None] * second).reshape(-1, first.shape[1])


def _mean_of_logs(logs: Floats) -> Floats:
    """The log of the mean, along the first axis."""
    mean: Floats = np.logaddexp.reduce(logs) - math.log(len(logs))
    return mean


def _cells(factors: Sequence[Discrete], rows: Rows) -> Ints:
    if not (shape := grid_shape(factors)):
        return np.zeros(rows.length, np.intp)
    key = joint([rows.codes(factor) for factor in factors], shape)
    return pd.factorize(key)[0] if math.prod(shape) > 4 * len(key) else key


def _by_cell(cells: Ints, values: Floats) -> Floats:
    return np.array([np.bincount(cells, row) for row in values])
