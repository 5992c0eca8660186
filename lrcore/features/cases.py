"""The rows that a fit uses: their values, and what was observed in each."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from lrcore.arrays import Floats, Ints, Mask
from lrcore.features.target import Target
from lrcore.features.terms import joint
from lrcore.folds import Folds
from lrcore.observations import Observations
from lrcore.settings import Kind
from lrcore.tables.column import Values
from lrcore.tables.levels import BLANK, Levels


@dataclass(frozen=True, eq=False)
class Cases:
    values: Mapping[str, Values]
    kinds: Mapping[str, Kind]
    target: Target
    observations: Observations

    def __len__(self) -> int:
        return len(self.observations)

    def __getitem__(self, rows: Ints | slice) -> Self:
        values = {name: each[rows] for name, each in self.values.items()}
        return replace(self, values=values, observations=self.observations[rows])

    def dealt(self, folds: Folds, chosen: Mask) -> Self:
        """These of the folds' entries."""
        entries = np.flatnonzero(chosen)
        return replace(self[folds.rows[entries]], observations=folds.observations[entries])

    def numbers(self, name: str) -> Floats:
        return cast(Floats, self.values[name])

    @property
    def categories(self) -> dict[str, Levels]:
        return {name: each for name, each in self.values.items() if isinstance(each, Levels)}

    def sample(self, most: int) -> Self:
        """At most this many rows, from all over the table, and the same ones every time."""
        if len(self) <= most:
            return self
        return self[np.sort(np.random.default_rng(0).choice(len(self), most, replace=False))]

    def collapsed(self) -> Self:
        """Identical rows as one row with a count, where few combinations of levels are possible."""
        columns, seen = self.categories, self.observations
        shape = [seen.classes, *(len(each.labels) for each in columns.values())]
        if len(columns) < len(self.values) or math.prod(shape) > len(self) or len(shape) > 32:
            return self
        cells = joint([seen.labels, *(each.codes for each in columns.values())], shape)
        counts = seen.tally(cells)
        occurring = np.flatnonzero(counts)
        labels, *codes = np.unravel_index(occurring, shape)
        values = {
            name: replace(levels, codes=each)
            for (name, levels), each in zip(columns.items(), codes, strict=True)
        }
        if seen.is_simple:
            seen = Observations(labels, seen.classes, counts[occurring])
        else:
            seen = seen.collapsed((np.cumsum(counts > 0) - 1).take(cells), labels)
        return replace(self, values=values, observations=seen)


def is_blank(values: Values) -> Mask:
    if isinstance(values, Levels):
        return np.array([label == BLANK for label in values.labels]).take(values.codes)
    return np.isnan(values)
