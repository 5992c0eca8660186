"""The design's columns summed by cluster, and how many clusters each estimate really rests on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from lrcore import parallel
from lrcore.arrays import Floats, Ints
from lrcore.features.design import Design
from lrcore.observations import Observations
from lrcore.solvers.objective import Objective

_VALUES_AT_ONCE = 2**23
_SPARSE = 0.05  # with more of its entries filled, a matrix multiplies quicker written out


class Sums(NamedTuple):
    """For some of the clusters. Columns run through the design's for one class after another."""

    numbers: Floats  # (classes × numbers, clusters)
    places: Ints  # of the numbers among the columns
    cells: sparse.csr_array | Floats | None  # (clusters, columns), with nothing at those places


def sums_by_cluster(
    design: Design, observations: Observations, factors: Floats, power: int = 1
) -> Iterator[Sums]:
    """Σ size · factor · x^power over each cluster's rows, for each class's row of `factors`."""
    seen, rows = observations.uncollapsed
    members = sparse.csr_array((seen.sizes, (seen.clusters, rows)))
    count = len(design.blocks[0].numbers)
    places, cells = np.arange(count), None
    if design.layout is not None:
        places = design.layout[:count].indices
        cells = sparse.vstack([block.cells for block in design.blocks], "csr").power(power)
    places = (design.width * np.arange(len(factors))[:, None] + places).ravel()

    def numbers_summed(mixing: sparse.csr_array) -> Floats:
        def summed(column: int) -> Floats:
            values = np.concatenate([block.numbers[column] for block in design.blocks])
            sums: Floats = mixing @ values**power
            return sums

        by_column = parallel.each(summed, range(count), rows=design.rows)
        return np.reshape(by_column, (count, mixing.shape[0]))

    at_once = _VALUES_AT_ONCE // (len(factors) * design.width) + 1
    for start in range(0, members.shape[0], at_once):
        part = members[start : start + at_once]
        by_class = [
            sparse.csr_array((part.data * row[part.indices], part.indices, part.indptr), part.shape)
            for row in factors
        ]
        numbers, summed = np.vstack([numbers_summed(each) for each in by_class]), None
        if design.layout is not None:
            by_column = [each @ cells @ design.layout[count:] for each in by_class]
            summed = sparse.hstack(by_column, "csr")
            if summed.nnz > _SPARSE * np.prod(summed.shape):
                summed = summed.toarray()
        yield Sums(numbers, places, summed)


class Support:
    """From k equal clusters a sandwich finds (k - 1)/k of a variance, on k - 1 degrees of freedom.

    A level may lie in few clusters however many there are, so each estimate has a k of its own.
    """

    def __init__(self, objective: Objective, weights: Floats) -> None:
        design, seen, free = objective.design, objective.observations, objective.free
        curvatures = seen.weighted(objective.family.variances(objective.probabilities(weights)))
        self._information = (design.gram_diagonal(curvatures) + objective.prior)[free]
        self._concentrations = np.broadcast_to(_concentration(design, seen), free.shape)[free]
        self._clusters = seen.units

    def coverage(
        self, combinations: sparse.csr_array | Floats, variances: Floats, critical: float
    ) -> Floats:
        """Of each interval, by Satterthwaite's rule. `variances` are those of a simple sample."""
        parts = combinations**2 * (1 / self._information)  # each weight's own part of the variance
        whole = np.maximum(variances, parts.sum(axis=1))
        with np.errstate(divide="ignore", invalid="ignore"):
            k = np.clip(whole**2 / (parts**2 @ self._concentrations), 1 + 1e-9, self._clusters)
        found = (k - 1) / k * self._clusters / (self._clusters - 1)
        shares: Floats = 2 * special.stdtr(k - 1, critical * np.sqrt(found)) - 1
        return shares


def _concentration(design: Design, observations: Observations) -> Floats:
    """For each column, Σ share² of its sum of squares over the clusters: 1/k if k have it all."""
    moments = np.zeros((2, design.width))
    ones = np.ones((1, design.rows))
    for numbers, places, cells in sums_by_cluster(design, observations, ones, power=2):
        for moment, power in zip(moments, (1, 2), strict=True):
            moment[places] += np.sum(numbers**power, axis=1)
            if cells is not None:
                moment += (cells**power).sum(axis=0)
    return moments[1] / np.maximum(moments[0] ** 2, 1e-300)
