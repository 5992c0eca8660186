"""A number cut into ranges at round edges."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.features.factors.base import Discrete
from lrcore.features.factors.number import Number, NumericKind
from lrcore.lazy import cached_property
from lrcore.observations import Observations
from lrcore.sql.expressions import real, when
from lrcore.sql.query import Query
from lrcore.tables import dates

MOST_STEPS = 64
RANGES_IN_A_CROSS = 5


@dataclass(frozen=True, eq=False)
class Ranges(Discrete):
    """How many of `edges` a number exceeds, with the training mean in place of a blank."""

    kind: NumericKind
    mean: float
    edges: tuple[float, ...]
    counts: tuple[float, ...]
    form: Literal["ranges"] = "ranges"

    is_ordered = True

    @classmethod
    def learn(cls, number: Number, numbers: Floats, seen: Observations) -> "tuple[Ranges, Ranges]":
        """Fine ranges for a column's own steps, and a coarse selection of them for its crosses."""
        filled = np.where(np.isnan(numbers), number.mean, numbers)
        distinct, ranks = np.unique(filled, return_inverse=True)
        sizes = seen.tally(ranks)
        edges = _edges(distinct, sizes, int(np.clip(round(seen.total ** (1 / 3)), 2, MOST_STEPS)))
        reach = [max(edge, _twin(edge)) for edge in edges]
        below = np.cumsum(sizes)[np.searchsorted(distinct, reach, side="right") - 1]

        def at(kept: list[int]) -> Ranges:
            counts = tuple(np.diff([0, *below[kept], sizes.sum()]).tolist())
            return cls(number.column, number.kind, number.mean, tuple(edges[kept].tolist()), counts)

        quantiles = np.arange(1, RANGES_IN_A_CROSS) / RANGES_IN_A_CROSS * seen.total
        coarse = {int(np.abs(below - each).argmin()) for each in quantiles if len(edges)}
        return at(list(range(len(edges)))), at(sorted(coarse))

    @property
    def is_sound(self) -> bool:
        ascends = all(low < high for low, high in pairwise(self.edges))
        return ascends and len(self.counts) == len(self.edges) + 1

    @cached_property
    def bounds(self) -> list[str]:
        if self.kind == "days":
            return [dates.label(edge) for edge in self.edges]
        return [f"{edge:,.12g}" for edge in self.edges]

    @cached_property
    def twins(self) -> dict[float, float]:
        """Edges, by what single precision makes of them, where that lies in the next range."""
        return {_twin(edge): edge for edge in self.edges if _twin(edge) > edge}

    @cached_property
    def levels(self) -> tuple[str, ...]:
        if not self.edges:
            return ("any",)
        middle = (f"> {low}, ≤ {high}" for low, high in pairwise(self.bounds))
        return (f"≤ {self.bounds[0]}", *middle, f"> {self.bounds[-1]}")

    def codes(self, values: Floats) -> Ints:
        codes = np.searchsorted(self.edges, np.where(np.isnan(values), self.mean, values))
        return codes - np.isin(values, list(self.twins)) if self.twins else codes

    def label(self, code: int) -> str:
        if 0 < code < len(self.edges):
            return f"{self.bounds[code - 1]} < {self.name} ≤ {self.bounds[code]}"
        return f"{self.name} {self.levels[code]}"

    def step_labels(self) -> list[str]:
        return [f"{self.name} > {bound}" for bound in self.bounds]

    def python(self) -> str:
        edges = f"edges={self.edges!r}, twins={self.twins!r}"
        return f"ranges(mean={self.mean!r}, {edges}, levels={self.levels!r})"

    def sql(self, value: str, query: Query) -> str:
        codes = {f"{value} IS NULL": sum(edge < self.mean for edge in self.edges)}
        for twin, edge in self.twins.items():
            codes[f"{value} = {real(twin)}"] = self.edges.index(edge)
        for code, edge in enumerate(self.edges):
            codes[f"{value} <= {real(edge)}"] = code
        return when(codes, len(self.edges))


def _twin(edge: float) -> float:
    """29.7, once stored in single precision, comes back as 29.700000762939453."""
    is_short = edge % 1 != 0 and abs(edge) < 1e6 and float(f"{edge:.6g}") == edge
    return float(np.float32(edge)) if is_short else edge


def _edges(distinct: Floats, sizes: Floats, wanted: int) -> Floats:
    """Round numbers that cut the rows into about `wanted` ranges of like size."""
    # A value that fills most rows, such as 0, takes one range and leaves the rest to the others.
    fewest = max(2.0, math.sqrt(sizes.sum()) / 4)
    capped = sizes
    for _ in range(8):
        size = max(capped.sum() / wanted, fewest)
        capped = np.minimum(sizes, size)
    reached = np.cumsum(capped)
    cuts = np.arange(size, reached[-1] - size / 2, size)
    heavy = np.flatnonzero(sizes >= size)
    windows = [
        *zip(
            np.searchsorted(reached, cuts - size / 4), np.searchsorted(reached, cuts), strict=True
        ),
        *((rank, rank) for rank in (*heavy, *(heavy[heavy > 0] - 1))),
    ]
    candidates = sorted(
        _roundest(distinct[first], distinct[last + 1])
        for first, last in windows
        if last + 1 < len(distinct)
    )
    edges, previous = [], 0.0
    for edge in candidates:
        here = reached[np.searchsorted(distinct, edge, side="right") - 1]
        if min(here - previous, reached[-1] - here) >= size / 2:
            edges.append(edge)
            previous = here
    return np.array(edges)


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    first = -math.ceil(math.log10(max(abs(low), abs(high))))
    for digits in range(first, first + 16):
        number = round(math.ceil(low * 10.0**digits - 1e-9) / 10.0**digits, digits)
        if low <= number < high and _twin(number) != high:
            return float(number)
    return float(low)
