"""What was observed in each row: its class, the cases that it stands for, and its cluster."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lrcore.arrays import Floats, Ints, Mask
from lrcore.lazy import cached_property


@dataclass(frozen=True, eq=False)
class Observations:
    labels: Ints  # each row's class, from 0
    classes: int
    counts: Floats | None = None  # None for one case a row, which spares a pass over the rows
    clusters: Ints | None = None  # rows of one cluster are not independent

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Ints | slice) -> Self:
        return replace(
            self,
            labels=self.labels[rows],
            counts=None if self.counts is None else self.counts[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
        )

    @cached_property
    def total(self) -> float:
        return len(self) if self.counts is None else float(self.counts.sum())

    @cached_property
    def sizes(self) -> Floats:
        """The cases in each row."""
        return np.ones(len(self)) if self.counts is None else self.counts

    @cached_property
    def class_sizes(self) -> Floats:
        return self.tally(self.labels, self.classes)

    def one_hot(self) -> Floats:
        """(classes, rows)."""
        return (self.labels == np.arange(self.classes)[:, None]).astype(float)

    def weighted(self, values: Floats) -> Floats:
        """Each row's value times its cases."""
        return values if self.counts is None else values * self.counts

    def tally(self, codes: Ints, length: int = 0) -> Floats:
        """The cases that have each code."""
        return np.bincount(codes, self.counts, length).astype(float)

    def sum(self, values: Floats) -> float:
        return float(np.add.reduce(values) if self.counts is None else self.counts.dot(values))

    def count(self, rows: Mask) -> float:
        """The cases in these rows."""
        return float(np.count_nonzero(rows) if self.counts is None else self.counts.dot(rows))

    def mean(self, values: Floats) -> float:
        return self.sum(values) / self.total

    def standard_error(self, values: Floats) -> float:
        """Of the mean of `values`. A cluster's cases move together."""
        gaps = values - self.mean(values)
        if self.clusters is None:
            units, squares = self.total, self.sum(gaps**2)
        else:
            sums = np.bincount(self.clusters, self.weighted(gaps))
            units, squares = len(np.unique(self.clusters)), float(sums @ sums)
        return float(np.sqrt(squares * units / max(units - 1, 1))) / self.total
