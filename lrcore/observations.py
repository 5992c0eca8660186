"""What was observed in each row: its class, the cases it stands for, and how they were drawn."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lrcore.arrays import Floats, Ints, Mask
from lrcore.lazy import cached_property


@dataclass(frozen=True, eq=False)
class Observations:
    """Sums and means go by `sizes`. For numbers of cases, ask `unweighted`."""

    labels: Ints  # each row's class, from 0
    classes: int
    counts: Floats | None = None  # None for one case a row, which spares a pass over the rows
    clusters: Ints | None = None  # rows of one cluster are not independent
    case_weights: Floats | None = None  # of each of a row's cases
    fixed_shares: bool = False  # the classes' shares were given, so chance has no part in them
    # Where collapsing rows hid their clusters and case weights: those rows, and where each went.
    origin: "tuple[Observations, Ints] | None" = None

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Ints | slice) -> Self:
        return replace(
            self,
            labels=self.labels[rows],
            counts=None if self.counts is None else self.counts[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
            case_weights=None if self.case_weights is None else self.case_weights[rows],
            origin=None,
        )

    @property
    def is_simple(self) -> bool:
        """Whether the cases are independent and count alike, as a likelihood assumes."""
        return self.clusters is None and self.case_weights is None and self.origin is None

    @cached_property
    def total(self) -> float:
        return len(self) if self._sizes is None else float(self._sizes.sum())

    @cached_property
    def sizes(self) -> Floats:
        """The cases in each row, times their case weight."""
        return np.ones(len(self)) if self._sizes is None else self._sizes

    @cached_property
    def _sizes(self) -> Floats | None:
        if self.case_weights is None:
            return self.counts
        return self.case_weights if self.counts is None else self.counts * self.case_weights

    @cached_property
    def class_sizes(self) -> Floats:
        return self.tally(self.labels, self.classes)

    @cached_property
    def units(self) -> float:
        """How many were drawn independently: clusters, or else cases."""
        seen = self.uncollapsed[0]
        if seen.clusters is None:
            return seen.unweighted.total
        return float(np.count_nonzero(np.bincount(seen.clusters)))

    @property
    def unweighted(self) -> Self:
        return self if self.case_weights is None else replace(self, case_weights=None, origin=None)

    @property
    def uncollapsed(self) -> "tuple[Observations, Ints]":
        """The rows with their own clusters and case weights, and where each stands among these."""
        return self.origin or (self, np.arange(len(self)))

    def collapsed(self, rows: Ints, labels: Ints) -> "Observations":
        """Each row added to the one that `rows` names, which has that one of `labels`."""
        counts, (seen, before) = self.unweighted.tally(rows), self.uncollapsed
        means = None if self.case_weights is None else self.tally(rows) / counts
        origin = seen, rows[before] if self.origin else rows
        return Observations(labels, self.classes, counts, case_weights=means, origin=origin)

    def resized(self, sizes: Floats) -> Self:
        return replace(self, counts=sizes, case_weights=None, origin=None)

    def normalised(self) -> Self:
        """With case weights that average 1, so that a penalty weighs as much as without them."""
        if self.case_weights is None:
            return self
        shares = np.maximum(self.case_weights / self.case_weights.max(), 1e-100)  # none becomes 0
        return replace(self, case_weights=shares / self.unweighted.mean(shares))

    def at_prevalence(self, prevalence: float | None) -> Self:
        """Weighted so that the positive class has this share."""
        if prevalence is None or not self.class_sizes.all():
            return self
        factors = np.array([1 - prevalence, prevalence]) * self.total / self.class_sizes
        weights = factors[self.labels] * (1 if self.case_weights is None else self.case_weights)
        return replace(self, case_weights=weights, fixed_shares=True, origin=None)

    def one_hot(self) -> Floats:
        """(classes, rows)."""
        return (self.labels == np.arange(self.classes)[:, None]).astype(float)

    def weighted(self, values: Floats) -> Floats:
        """Each row's value times its size."""
        return values if self._sizes is None else values * self._sizes

    def tally(self, codes: Ints, length: int = 0) -> Floats:
        """The size of the rows that have each code."""
        return np.bincount(codes, self._sizes, length).astype(float)

    def sum(self, values: Floats) -> float:
        return float(np.add.reduce(values) if self._sizes is None else self._sizes.dot(values))

    def count(self, rows: Mask) -> float:
        """The size of these rows."""
        return float(np.count_nonzero(rows) if self._sizes is None else self._sizes.dot(rows))

    def mean(self, values: Floats) -> float:
        return self.sum(values) / self.total

    def standard_error(self, values: Floats) -> float:
        """Of the mean of `values`. A cluster's cases move together."""
        squares = self._squares(values)
        return float(np.sqrt(squares * self.units / max(self.units - 1, 1))) / self.total

    def design_effect(self, values: Floats) -> float:
        """The variance of the mean of `values`, over what it would be in a simple sample."""
        if self.is_simple or not (plain := self.sum((values - self.mean(values)) ** 2)):
            return 1.0
        return self._squares(values) / plain

    def _squares(self, values: Floats) -> float:
        """The sum over the independent units of their squared parts in the sum of `values`."""
        if self.origin:
            seen, rows = self.origin
            return seen._squares(values[rows])
        if self.fixed_shares:
            means = np.bincount(self.labels, self.weighted(values)) / self.class_sizes
            gaps = values - means[self.labels]
        else:
            gaps = values - self.mean(values)
        if self.clusters is None:
            return self.sum(gaps**2 if self.case_weights is None else gaps**2 * self.case_weights)
        sums = np.bincount(self.clusters, self.weighted(gaps))
        return float(sums @ sums)
