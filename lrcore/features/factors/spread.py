"""How a number's cases are spread over its values, which says where ranges end and curves turn."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lrcore.arrays import Floats
from lrcore.observations import Observations

_FEW = 6  # ramps, as in a cross, where a tail's cases are too few to share out further


@dataclass(frozen=True)
class Spread:
    values: Floats  # distinct and ascending, without blanks
    sizes: Floats  # the cases that have each
    blanks: float

    @classmethod
    def of(cls, numbers: Floats, seen: Observations) -> Self:
        values, ranks = np.unique(numbers, return_inverse=True)
        sizes, is_present = seen.tally(ranks), ~np.isnan(values)
        return cls(values[is_present], sizes[is_present], float(sizes[~is_present].sum()))

    @property
    def total(self) -> float:
        return float(self.sizes.sum())

    def edges(self, wanted: int) -> Floats:
        """Round numbers that start about `wanted` ranges of like size, but for the first."""
        if len(self.values) < 2:
            return np.zeros(0)
        reached, size = self._capped(wanted)
        cuts, heavy = np.arange(size, reached[-1] - size / 2, size), self.sizes >= size
        windows = [
            *np.searchsorted(reached, np.transpose([cuts - size / 4, cuts + size / 8])),
            *((rank, rank) for rank in np.flatnonzero(heavy[:-1] | heavy[1:])),
        ]
        candidates = sorted(
            _roundest(self.values[first], self.values[min(last + 1, len(reached) - 1)])
            for first, last in windows
            if first + 1 < len(reached)
        )
        edges, previous = [], 0.0
        for edge in candidates:
            here = reached[np.searchsorted(self.values, edge) - 1]
            if min(here - previous, reached[-1] - here) >= size / 2:
                edges.append(edge)
                previous = here
        return np.array(edges)

    def knots(self, ramps: int) -> Floats:
        """Values spread among the cases, and a tail's end unless that is far."""
        if len(self.values) <= 3:
            return self.values
        reached, size = self._capped(ramps)
        cuts, heavy = np.arange(size, reached[-1] - size / 2, size), self.sizes >= size
        # The curve may jump at a value that many rows share, such as a spend of 0.
        beside = np.convolve(heavy, [1, 1, 1], "same") > 0
        low, high = self.values[np.searchsorted(reached, reached[-1] * np.array([0.01, 0.99]))]
        ends = np.clip(self.values[[0, -1]], low - (high - low) / 2, high + (high - low) / 2)
        if ramps > _FEW:  # a third by distance, as a long tail needs more than its few cases give
            reached = (2 * reached + np.interp(self.values, ends, [0, reached[-1]])) / 3
        inner = np.searchsorted(reached, cuts)
        return np.union1d(np.append(self.values[inner], self.values[beside]).clip(*ends), ends)

    def _capped(self, parts: int) -> tuple[Floats, float]:
        """The cases up to each value, and in each part.

        A value that fills most rows, such as 0, counts as one part and leaves the rest to others.
        """
        fewest, capped = max(2.0, math.sqrt(self.total) / 4), self.sizes
        for _ in range(8):
            size = max(capped.sum() / parts, fewest)
            capped = np.minimum(self.sizes, size)
        return np.cumsum(capped), size


def in_single_precision(number: float) -> float:
    """29.7, once stored in single precision, comes back as 29.700000762939453."""
    is_short = number % 1 != 0 and abs(number) < 1e6 and float(f"{number:.6g}") == number
    return float(np.float32(number)) if is_short else number


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits above `low`, up to and including `high`."""
    first = -math.ceil(math.log10(max(abs(low), abs(high))))
    for digits in range(first, first + 16):
        number = round(math.floor(high * 10.0**digits + 1e-9) / 10.0**digits, digits)
        if low < number <= high and in_single_precision(number) != low:
            return float(number)
    return float(high)
