"""The design's columns summed by cluster, and how many clusters each estimate really rests on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from lrcore import parallel
from lrcore.arrays import Floats, Ints, Mask
from lrcore.features.design import Design
from lrcore.observations import Observations
from lrcore.solvers.objective import Objective

_VALUES_AT_ONCE = 2**23


class Sums(NamedTuple):
    """For some of the clusters, and the chosen columns of one class after another."""

    numbers: Floats  # (numbers, clusters)
    places: Ints  # of the numbers among the columns
    cells: sparse.csr_array  # (clusters, columns), with nothing at those places


def sums_by_cluster(
    design: Design, observations: Observations, factors: Floats, chosen: Mask, power: int = 1
) -> Iterator[Sums]:
    """Σ size · factor · x^power over each cluster. `factors` and `chosen` have a row a class."""
    seen, rows = observations.uncollapsed
    members = sparse.csr_array((seen.sizes, (seen.clusters, rows)))
    count = len(design.blocks[0].numbers)
    layout = sparse.eye_array(count, format="csr") if design.layout is None else design.layout
    cells = sparse.csr_array((design.rows, 0))
    if design.groups:
        cells = sparse.vstack([block.cells for block in design.blocks], "csr").power(power)
    classes, numbers = np.nonzero(chosen[:, layout[:count].indices])
    places = (np.cumsum(chosen) - 1).reshape(chosen.shape)[classes, layout.indices[numbers]]

    def summed(part: sparse.csr_array) -> Sums:
        mixing = [
            sparse.csr_array((part.data * row[part.indices], part.indices, part.indptr), part.shape)
            for row in factors
        ]

        def of_number(index: int) -> Floats:
            values = np.concatenate([block.numbers[numbers[index]] for block in design.blocks])
            sums: Floats = mixing[classes[index]] @ values**power
            return sums

        by_number = parallel.each(of_number, range(len(numbers)), rows=design.rows)
        by_class = [
            each @ cells @ layout[count:, own] for each, own in zip(mixing, chosen, strict=True)
        ]
        by_cell = sparse.hstack(by_class, "csr")
        return Sums(np.reshape(by_number, (len(numbers), part.shape[0])), places, by_cell)

    # A cluster has a sum for each number, and for each level that one of its rows has.
    filled = min(design.width, count + len(design.groups) * members.nnz // members.shape[0])
    at_once = _VALUES_AT_ONCE // (len(factors) * filled) + 1
    for start in range(0, members.shape[0], at_once):
        yield summed(members[start : start + at_once])


class Support:
    """From k equal clusters a sandwich finds (k - 1)/k of a variance, on k - 1 degrees of freedom.

    A level may lie in few clusters however many there are, so each estimate has a k of its own.
    """

    def __init__(self, objective: Objective, weights: Floats) -> None:
        design, seen, free = objective.design, objective.observations, objective.free
        curvatures = seen.weighted(objective.family.variances(objective.probabilities(weights)))
        self._information = (design.gram_diagonal(curvatures) + objective.prior)[free]
        columns = np.any(free, axis=0)[None]
        self._concentrations = _concentration(design, seen, columns)[np.nonzero(free)[1]]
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


def _concentration(design: Design, observations: Observations, chosen: Mask) -> Floats:
    """For each column, Σ share² of its sum of squares over the clusters: 1/k if k have it all."""
    moments = np.zeros((2, chosen.sum()))
    ones = np.ones((1, design.rows))
    for numbers, places, cells in sums_by_cluster(design, observations, ones, chosen, power=2):
        for moment, power in zip(moments, (1, 2), strict=True):
            moment[places] += np.sum(numbers**power, axis=1)
            moment += np.bincount(cells.indices, cells.data**power, len(moment))
    concentrations = np.zeros(design.width)
    concentrations[chosen[0]] = moments[1] / np.maximum(moments[0] ** 2, 1e-300)
    return concentrations
