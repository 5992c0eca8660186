"""Terms: products of any number of factors, with a weight for each cell that occurs."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints, code_type
from lrcore.features.factors import Curve, Discrete, Factor, Number, Numeric
from lrcore.features.factors.curve import Part, Shape
from lrcore.lazy import cached_property
from lrcore.observations import Observations
from lrcore.tables.column import Values

INTERCEPT = "(Intercept)"
SMALL_GRID = 400  # a cross with at most this many cells lists the empty ones too
_LARGEST_GRID = 2**18  # that is held as an array; a larger one is hashed


class Rows:
    """Rows seen through factors. Each factor's codes are worked out once."""

    def __init__(self, values: Mapping[str, Values], length: int) -> None:
        self.values, self.length = values, length
        self._codes: dict[Discrete, Ints] = {}

    def codes(self, factor: Discrete) -> Ints:
        if factor not in self._codes:
            self._codes[factor] = factor.codes(self.values[factor.column])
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

    def product(self, factors: Sequence[Numeric], out: Floats | None = None) -> Floats:
        out = np.empty(self.length) if out is None else out
        if not factors:
            out[:] = 1
            return out
        factors[0].values(self.values[factors[0].column], out)
        for factor in factors[1:]:
            out *= self.product([factor])
        return out

    def between(self, curve: Curve) -> tuple[Ints, Floats]:
        return curve.between(cast(Floats, self.values[curve.column]))


def joint(codes: Sequence[Ints], shape: Sequence[int]) -> Ints:
    """One code for each combination of codes, counted as `np.ravel_multi_index` counts."""
    if len(codes) == 1:
        return codes[0]
    key = codes[0].astype(code_type(math.prod(shape)))
    for each, size in zip(codes[1:], shape[1:], strict=True):
        key *= size
        key += each
    return key


def grid_shape(factors: Iterable[Factor]) -> tuple[int, ...]:
    """An axis for each discrete factor, with room for one more level: the unseen one."""
    return tuple(len(factor.levels) + 1 for factor in _discrete(factors))


def _discrete(factors: Iterable[Factor]) -> tuple[Discrete, ...]:
    return tuple(factor for factor in factors if isinstance(factor, Discrete))


def identity(factors: Iterable[Factor]) -> frozenset[tuple[str, str]]:
    """Equal for products of the same forms of the same columns, however ordered or centred."""
    return frozenset((factor.name, factor.form) for factor in factors)


@dataclass(frozen=True, eq=False)
class Product:
    """Factors multiplied together: the discrete ones pick a cell, the numeric ones a value.

    With curves, a cell has a height at each point of their knots' grid, and rows lie in between.
    """

    factors: tuple[Factor, ...]
    cells: Ints  # the joint codes that have a weight, ascending; [0] with no discrete factor

    @cached_property
    def discrete(self) -> tuple[Discrete, ...]:
        return _discrete(self.factors)

    @cached_property
    def numeric(self) -> tuple[Numeric, ...]:
        return tuple(factor for factor in self.factors if isinstance(factor, Numeric))

    @cached_property
    def numbers(self) -> tuple[Number, ...]:
        """The factors that have units."""
        return tuple(factor for factor in self.factors if isinstance(factor, Number))

    @cached_property
    def curves(self) -> tuple[Curve, ...]:
        return tuple(factor for factor in self.factors if isinstance(factor, Curve))

    @cached_property
    def points(self) -> int:
        return math.prod(len(curve.knots) for curve in self.curves)

    @property
    def is_discrete(self) -> bool:
        """Whether a row's levels alone say what it adds."""
        return len(self.discrete) == len(self.factors)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(factor.column for factor in self.factors)

    @property
    def name(self) -> str:
        return " × ".join(factor.name for factor in self.factors) or INTERCEPT

    @property
    def is_cross(self) -> bool:
        return len(self.factors) > 1

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return grid_shape(self.factors)

    @cached_property
    def codes(self) -> tuple[Ints, ...]:
        """For each discrete factor, each cell's level."""
        return np.unravel_index(self.cells, self.shape) if self.shape else ()

    def find(self, codes: Sequence[Ints]) -> Ints:
        """Which of `cells` these combinations of levels are, and -1 for none of them."""
        key = joint(codes, self.shape)
        if math.prod(self.shape) > _LARGEST_GRID:
            return cast(Ints, self._hashed.get_indexer(key))
        return self._grid.take(key)

    def locate(self, rows: Rows) -> Ints:
        """Each row's cell, as `find` gives it."""
        return self.find([rows.codes(factor) for factor in self.discrete])

    def label(self, codes: Sequence[int], shapes: Sequence[Shape] = ()) -> str:
        labels: dict[Factor, str] = {
            factor: factor.label(code) for factor, code in zip(self.discrete, codes, strict=True)
        }
        for curve, shape in zip(self.curves, shapes, strict=False):
            labels[curve] = f"{curve.name} ({shape.label})"
        return " × ".join(labels.get(f) or f.name for f in self.factors) or INTERCEPT

    @cached_property
    def _hashed(self) -> pd.Index:
        index = pd.Index(self.cells)
        index.get_indexer(self.cells[:1])  # builds its hash table, which threads must not race to
        return index

    @cached_property
    def _grid(self) -> Ints:
        grid = np.full(math.prod(self.shape), -1, np.int32)
        grid[self.cells] = np.arange(len(self.cells))
        return grid


@dataclass(frozen=True, eq=False)
class Term(Product):
    """A product as it is fitted. A slot has one weight, or one for each of its curves' shapes."""

    counts: Floats  # the cases in each cell
    slots: Ints  # each cell's slot; rare cells share the last
    pooled: bool = False

    @classmethod
    def learn(
        cls, factors: tuple[Factor, ...], rows: Rows, seen: Observations, min_count: int
    ) -> Self:
        discrete = _discrete(factors)
        if len(discrete) < 2:
            total = seen.total
            if factors and not discrete and all(factor.is_indicator for factor in factors):
                total = seen.sum(rows.product(cast(Sequence[Numeric], factors)))
            counts = np.array(discrete[0].counts if discrete else [total], float)
            return cls(factors, np.arange(len(counts)), counts, np.arange(len(counts)))

        shape = grid_shape(discrete)
        key = joint([rows.codes(factor) for factor in discrete], shape)
        if math.prod(shape) > _LARGEST_GRID:
            ranks, cells = pd.factorize(key, sort=True)
            counts = seen.tally(ranks)
        else:
            cells = np.flatnonzero(counts := seen.tally(key))
            counts = counts[cells]
        common, slots = counts >= min_count, np.arange(len(cells))
        if pooled := bool(np.count_nonzero(~common) > 1):
            slots = np.where(common, np.cumsum(common) - 1, common.sum())
        return cls(factors, cells.astype(np.int64), counts, slots, pooled)

    @cached_property
    def shapes(self) -> list[tuple[Shape, ...]]:
        """For each weight of a slot, the shape of each curve."""
        return list(itertools.product(*self._shapes_by_curve))

    @cached_property
    def _shapes_by_curve(self) -> list[list[Shape]]:
        return [curve.shapes(alone=not self.is_cross) for curve in self.curves]

    @cached_property
    def _heights(self) -> list[Floats]:
        """For each curve, (shapes, knots)."""
        return [np.array([shape.heights for shape in own]) for own in self._shapes_by_curve]

    @property
    def depth(self) -> int:
        """The weights in each slot."""
        return len(self.shapes)

    @cached_property
    def width(self) -> int:
        return (int(self.slots.max()) + 1) * self.depth

    @cached_property
    def parts(self) -> list[Part]:
        """Of a term with curves: what each weight is for. In a cross they are all ramps."""
        return ["ramp"] * self.width if self.is_cross else [own.part for (own,) in self.shapes]

    @cached_property
    def sizes(self) -> Floats:
        """The cases that each weight applies to."""
        return np.bincount(self.slots, self.counts).astype(float).repeat(self.depth)

    def entries(self, cells: Ints) -> tuple[Ints, Ints]:
        """The rows that fall in one of the term's cells, and their slots' first weights."""
        rows = np.flatnonzero(cells >= 0)
        return rows, self.slots[cells[rows]] * self.depth

    def values(self, rows: Rows, out: Floats | None = None) -> Floats:
        """What multiplies each weight of a row's slot, as (depth, rows)."""
        out = np.empty((self.depth, rows.length)) if out is None else out
        rows.product(self.numeric, out[0])
        values = out[:1]
        for curve, heights in zip(self.curves, self._heights, strict=True):
            own = curve.at(heights, cast(Floats, rows.values[curve.column]))
            values = (values[:, None] * own).reshape(-1, rows.length)
        if self.curves:
            out[:] = values
        return out

    def matrix(self, rows: Rows, most: int | None = None) -> Floats:
        """Its first `most` columns written out, as (weights, rows). For small jobs only."""
        values = self.values(rows)
        if not self.discrete:
            return values[:most]
        width = min(self.width, most or self.width)
        matrix = np.zeros((width + self.depth, rows.length))
        where, firsts = self.entries(self.locate(rows))
        where, firsts = where[firsts < width], firsts[firsts < width]
        matrix[firsts + np.arange(self.depth)[:, None], where] = values[:, where]
        return matrix[:width]

    def in_users_units(self) -> Self:
        return replace(self, factors=tuple(factor.in_users_units() for factor in self.factors))

    def effects(self, weights: Floats) -> Floats:
        """From (classes, weights) to what each cell adds to a score, at each of its points."""
        if not self.curves:
            return weights[..., self.slots]
        by_cell = weights.reshape(len(weights), -1, self.depth)[:, self.slots]
        heights = np.ones((1, 1))
        for each in self._heights:
            heights = np.kron(heights, each).astype(float)
        return (by_cell @ heights).reshape(len(weights), -1)

    @cached_property
    def unpooled(self) -> Ints:
        """The cells that have a slot to themselves, in the order of those slots."""
        return np.flatnonzero(self.slots <= self.slots.max() - self.pooled)

    def labels(self, weights: slice = slice(None)) -> list[str]:
        slots, shapes = np.divmod(np.arange(*weights.indices(self.width)), self.depth)
        cells = self.unpooled[slots[slots < len(self.unpooled)]]
        levels = np.array([codes[cells] for codes in self.codes]).reshape(
            len(self.codes), len(cells)
        )
        labels = list(map(self.label, levels.T.tolist(), map(self.shapes.__getitem__, shapes)))
        return labels + [f"{self.name}=(other)"] * (len(slots) - len(cells))

    @cached_property
    def empty_cells(self) -> tuple[Ints, ...]:
        """The codes of a small cross's combinations that no row has; () if there are none."""
        sizes = [len(factor.levels) for factor in self.discrete]
        if self.curves or not len(self.cells) < math.prod(sizes) <= SMALL_GRID:
            return ()
        grid = np.unravel_index(np.arange(math.prod(sizes)), sizes)
        return tuple(codes[self.find(grid) < 0] for codes in grid)

    def empty_labels(self) -> list[str]:
        return [self.label(codes) for codes in np.transpose(self.empty_cells).tolist()]
