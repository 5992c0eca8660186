"""Terms: products of factors, with a weight for each cell that occurs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints, code_type
from lrcore.features.factors import Discrete, Factor, Missing, Number, Numeric, Ranges
from lrcore.lazy import cached_property
from lrcore.tables.column import Values

INTERCEPT = "(Intercept)"
SMALL_GRID = 400  # a cross with at most this many cells lists the empty ones too
_DIRECT_LOOKUP = 2**18


class Rows:
    """Rows seen through factors. Each factor's codes are worked out once."""

    def __init__(self, values: Mapping[str, Values], length: int) -> None:
        self.values, self.length = values, length
        self._codes: dict[Discrete, Ints] = {}

    def codes(self, factor: Discrete) -> Ints:
        if factor not in self._codes:
            self._codes[factor] = factor.codes(cast(Any, self.values[factor.column]))
        return self._codes[factor]

    def __getitem__(self, rows: slice) -> "Rows":
        values = {name: each[rows] for name, each in self.values.items()}
        part = Rows(values, len(range(self.length)[rows]))
        part._codes = {factor: codes[rows] for factor, codes in self._codes.items()}
        return part

    def match_levels(self, products: "Iterable[Product]") -> None:
        """Call before cutting the rows into parts, so that labels are matched only once."""
        for product in products:
            for factor in product.discrete:
                self.codes(factor)

    def product(self, factors: Sequence[Numeric]) -> Floats | None:
        return self.write_product(factors, np.empty(self.length)) if factors else None

    def write_product(self, factors: Sequence[Numeric], out: Floats) -> Floats:
        if not factors:
            out[:] = 1
        for place, factor in enumerate(factors):
            numbers = cast(Floats, self.values[factor.column])
            if place == 0:
                factor.values(numbers, out)
            else:
                out *= factor.values(numbers, np.empty(self.length))
        return out


def joint(codes: Sequence[Ints], shape: Sequence[int]) -> Ints:
    """One code for each combination of codes, counted as `np.ravel_multi_index` counts."""
    if len(codes) == 1:
        return codes[0]
    key = codes[0].astype(code_type(math.prod(shape)))
    for own, size in zip(codes[1:], shape[1:], strict=True):
        key *= size
        key += own
    return key


@dataclass(frozen=True, eq=False)
class Product:
    """Factors multiplied together: the discrete ones pick a cell, the numeric ones a value."""

    factors: tuple[Factor, ...]
    cells: Ints  # the joint codes that have a weight, ascending; [0] with no discrete factor

    @cached_property
    def discrete(self) -> tuple[Discrete, ...]:
        return tuple(factor for factor in self.factors if isinstance(factor, Discrete))

    @cached_property
    def numeric(self) -> tuple[Numeric, ...]:
        return tuple(factor for factor in self.factors if isinstance(factor, Numeric))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(factor.column for factor in self.factors)

    @property
    def name(self) -> str:
        name = " × ".join(factor.name for factor in self.factors) or INTERCEPT
        return f"{name} (steps)" if self.steps else name

    @cached_property
    def steps(self) -> Ranges | None:
        """A binned column's own term is cumulative: range j adds up the first j weights."""
        alone = self.factors[0] if len(self.factors) == 1 else None
        return alone if isinstance(alone, Ranges) else None

    @property
    def is_cross(self) -> bool:
        return len(self.factors) > 1

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return grid_shape(self.discrete)

    @cached_property
    def places(self) -> tuple[Ints, ...]:
        """For each discrete factor, each cell's level."""
        return (
            np.divmod(self.cells, self.shape[1])
            if len(self.shape) == 2
            else (self.cells,) * len(self.shape)
        )

    def find(self, codes: Sequence[Ints]) -> Ints:
        """Which of `cells` these combinations of levels are, and -1 for none of them."""
        key = joint(codes, self.shape)
        if math.prod(self.shape) > _DIRECT_LOOKUP:
            return cast(Ints, self._index.get_indexer(key))
        return self._positions.take(key)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.cells)

    @cached_property
    def _positions(self) -> Ints:
        positions = np.full(math.prod(self.shape), -1, np.int32)
        positions[self.cells] = np.arange(len(self.cells))
        return positions

    def label(self, places: Sequence[int]) -> str:
        levels = dict(zip(self.discrete, places, strict=True))
        parts = (f.label(levels[f]) if isinstance(f, Discrete) else f.name for f in self.factors)
        return " × ".join(parts) or INTERCEPT


def grid_shape(factors: Sequence[Discrete]) -> tuple[int, ...]:
    """Each axis has room for one more level, the unseen one."""
    return tuple(len(factor.levels) + 1 for factor in factors)


@dataclass(frozen=True, eq=False)
class Term(Product):
    """A product as it is fitted."""

    counts: Floats  # the cases in each cell
    slots: Ints  # each cell's weight within the term; rare cells share the last
    pooled: bool = False

    @cached_property
    def width(self) -> int:
        return len(self.steps.edges) if self.steps else int(self.slots.max()) + 1

    @cached_property
    def sizes(self) -> Floats:
        """The cases that each weight applies to."""
        if self.steps:
            return np.cumsum(self.counts[::-1])[::-1][1:]
        return np.bincount(self.slots, self.counts).astype(float)

    def entries(self, cells: Ints) -> tuple[Ints, Ints]:
        """Where the ones are, as (row, weight), in rows that fall in these cells."""
        if self.steps:
            rows, weights = np.nonzero(cells[:, None] > np.arange(self.width))
            return rows, weights
        rows = np.flatnonzero(cells >= 0)
        return rows, self.slots[cells[rows]]

    def in_users_units(self) -> "Term":
        raw = (
            replace(f, centre=0.0, scale=1.0) if isinstance(f, Number) else f for f in self.factors
        )
        return replace(self, factors=tuple(raw))

    def effects(self, weights: Floats) -> Floats:
        """What each cell adds to a score, from the term's weights along the last axis."""
        if self.steps:
            return np.cumsum(np.insert(weights, 0, 0.0, axis=-1), axis=-1)
        return weights[..., self.slots]

    @cached_property
    def own_cells(self) -> Ints:
        """The cells that have a weight to themselves, in the order of those weights."""
        return np.flatnonzero(self.slots < self.width - self.pooled)

    def labels(self, weights: slice = slice(None)) -> list[str]:
        if self.steps:
            return [f"{self.steps.name} > {bound}" for bound in self.steps.bounds[weights]]
        if not self.discrete:
            return [self.name]
        cells = self.own_cells[weights]
        levels = zip(*(places[cells].tolist() for places in self.places), strict=True)
        pooled = len(range(self.width)[weights]) - len(cells)
        return [*map(self.label, levels), *[f"{self.name}=(other)"] * pooled]

    @cached_property
    def grid(self) -> tuple[Ints, ...] | None:
        """Every combination of a small cross's levels, whether or not it occurs."""
        sizes = [len(factor.levels) for factor in self.discrete]
        if len(sizes) < 2 or math.prod(sizes) > SMALL_GRID:
            return None
        return np.unravel_index(np.arange(math.prod(sizes)), sizes)


def learn_term(
    factors: tuple[Factor, ...], rows: Rows, counts: Floats | None, min_count: int
) -> Term:
    discrete = [factor for factor in factors if isinstance(factor, Discrete)]
    if len(discrete) < 2:
        total = rows.length if counts is None else counts.sum()
        if factors and isinstance(factors[0], Missing):
            blank = rows.write_product(factors[:1], np.empty(rows.length))  # type: ignore[arg-type]
            total = blank.sum() if counts is None else counts.dot(blank)
        sizes = np.array(discrete[0].counts if discrete else [total], float)
        return Term(factors, np.arange(len(sizes)), sizes, np.arange(len(sizes)))

    shape = grid_shape(discrete)
    key = joint([rows.codes(factor) for factor in discrete], shape)
    if math.prod(shape) <= max(4 * rows.length, 1000):
        sizes = np.bincount(key, counts).astype(float)
        cells = np.flatnonzero(sizes)
        sizes = sizes[cells]
    else:
        places, cells = pd.factorize(key, sort=True)
        sizes = np.bincount(places, counts).astype(float)
    common = sizes >= min_count
    pooled = np.count_nonzero(~common) > 1
    slots = (
        np.where(common, np.cumsum(common) - 1, common.sum()) if pooled else np.arange(len(cells))
    )
    return Term(factors, cells.astype(np.int64), sizes, slots, bool(pooled))
