"""The design matrix X, held as numbers and integer codes, behind X·W, Xᵀ·R and Xᵀ·D·X.

X = Z·L. Z has a column for each number and for each cell of a few groups of categories. The
sparse layout L says which weights a cell switches on, so one lookup per group serves several terms.
Weights are (classes, width) and scores (classes, rows): each class's values are contiguous.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np
from scipy import sparse

from lrcore import parallel
from lrcore.arrays import Floats, Ints

T = TypeVar("T")

_BLOCK_VALUES = 2**19  # numbers in a block of rows: few enough to stay in the cache
_MOST_BLOCK_ROWS = 2**16
_MANY_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Group:
    """`size` columns of Z. Each row has one entry: at its code, and 1 unless `values` says."""

    codes: Ints
    size: int
    values: Floats | None = None

    def __getitem__(self, rows: slice | Ints) -> "Group":
        return Group(
            self.codes[rows], self.size, None if self.values is None else self.values[rows]
        )

    def scaled(self, vector: Floats) -> Floats:
        return vector if self.values is None else vector * self.values


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows of Z."""

    numbers: Floats  # (columns, rows)
    groups: tuple[Group, ...]

    def __getitem__(self, rows: slice | Ints) -> "Block":
        numbers = self.numbers[:, rows] if isinstance(rows, slice) else self.numbers.take(rows, 1)
        return Block(numbers, tuple(group[rows] for group in self.groups))

    @cached_property
    def spans(self) -> list[slice]:
        bounds = accumulate((group.size for group in self.groups), initial=len(self.numbers))
        return [slice(*bound) for bound in pairwise(bounds)]

    def times(self, values: Floats) -> Floats:
        if not self.groups:
            return values.dot(self.numbers)
        scores = values[:, : len(self.numbers)] @ self.numbers
        for group, span in zip(self.groups, self.spans, strict=True):
            scores += group.scaled(values[:, span].take(group.codes, axis=1, mode="clip"))
        return scores

    def transposed_times(self, residuals: Floats) -> Floats:
        sums = residuals.dot(self.numbers.T)
        if not self.groups:
            return sums
        by_cell = (
            [np.bincount(group.codes, row, group.size) for row in group.scaled(residuals)]
            for group in self.groups
        )
        return np.concatenate([sums, *by_cell], axis=1)


@dataclass(frozen=True, eq=False)
class Design:
    whole: Block
    layout: sparse.csr_array | None = None  # None where Z is X
    # (children, parents): the rows of each child column lie within those of its parent column.
    nestings: Sequence[tuple[Ints, Ints]] = ()

    @property
    def rows(self) -> int:
        return int(self.whole.numbers.shape[1])

    @property
    def width(self) -> int:
        return len(self.whole.numbers) if self.layout is None else int(self.layout.shape[1])

    def __getitem__(self, rows: slice | Ints) -> "Design":
        return replace(self, whole=self.whole[rows])

    @cached_property
    def blocks(self) -> list[tuple[slice, Block]]:
        """Depends on the data alone, so sums come out the same on any number of cores."""
        most = min(_MOST_BLOCK_ROWS, max(1024, _BLOCK_VALUES // (len(self.whole.numbers) or 1)))
        most = max([most, *(group.size for group in self.whole.groups)])
        count = -(-self.rows // most)
        bounds = np.linspace(0, self.rows, count + (count > 1 and count % 2) + 1).astype(int)
        return [(rows, self.whole[rows]) for rows in map(slice, bounds[:-1], bounds[1:])]

    def sweep(self, visit: Callable[[slice, Block], T]) -> list[T]:
        return parallel.each(lambda pair: visit(*pair), self.blocks)

    def spread(self, weights: Floats) -> Floats:
        """W·Lᵀ: from weights to a value for each column of Z."""
        return weights if self.layout is None else np.ascontiguousarray((self.layout @ weights.T).T)

    def gather(self, sums: Floats) -> Floats:
        """S·L: from sums over the columns of Z to sums over the columns of X."""
        return sums if self.layout is None else np.ascontiguousarray((self._transposed @ sums.T).T)

    def times(self, weights: Floats) -> Floats:
        values = self.spread(weights)
        return np.concatenate(self.sweep(lambda _, block: block.times(values)), axis=1)

    def transposed_times(self, residuals: Floats) -> Floats:
        sums = self.sweep(lambda rows, block: block.transposed_times(residuals[:, rows]))
        return self.gather(sum(sums[1:], sums[0]))

    def gram_diagonal(self, curvature: Floats) -> Floats:
        """The diagonal of Xᵀ·D·X, for each row of `curvature` as D."""

        def visit(rows: slice, block: Block) -> Floats:
            groups = tuple(
                replace(g, values=g.values**2) if g.values is not None else g for g in block.groups
            )
            return Block(block.numbers**2, groups).transposed_times(curvature[:, rows])

        sums = self.sweep(visit)
        return self.gather(sum(sums[1:], sums[0]))

    def gram(self, curvature: Floats) -> Floats:
        """Xᵀ·D·X, where D is the diagonal matrix of `curvature`."""
        count = len(self.whole.numbers)

        def numbers_by_all(rows: slice, block: Block) -> Floats:
            root = np.sqrt(curvature[rows])
            scaled = block.numbers * root
            square = scaled @ scaled.T  # a matrix by its own transpose costs BLAS half as much
            if not block.groups:
                return square
            scaled *= root
            return np.hstack([square / 2, Block(scaled[:0], block.groups).transposed_times(scaled)])

        parts = self.sweep(numbers_by_all)
        top = sum(parts[1:], parts[0])
        if self.layout is None:
            return top
        # Zᵀ·D·Z is U + Uᵀ, with half of each diagonal block in U. Each strip of U is reduced to
        # weights as soon as it is made.
        strips = parallel.each(
            lambda first: self.gather(self._strip(first, curvature)),
            range(len(self.whole.groups)),
            worthwhile=self.rows > _MANY_ROWS,
        )
        upper: Floats = self._transposed @ np.vstack([self.gather(top)[:count], *strips])
        return upper + upper.T

    def _strip(self, first: int, curvature: Floats) -> Floats:
        """One group's rows of U."""
        groups, spans = self.whole.groups, self.whole.spans
        group, strip = groups[first], np.zeros((groups[first].size, spans[-1].stop))
        weighted = group.scaled(curvature)
        diagonal = np.bincount(group.codes, group.scaled(weighted), group.size)
        np.fill_diagonal(strip[:, spans[first]], diagonal / 2)
        for other, span in zip(groups[first + 1 :], spans[first + 1 :], strict=True):
            pairs = np.multiply(group.codes, other.size, dtype=np.intp)
            pairs += other.codes
            table = np.bincount(pairs, other.scaled(weighted), group.size * other.size)
            strip[:, span] = table.reshape(group.size, other.size)
        return strip

    def dense(self) -> Floats:
        """Xᵀ in full, as (width, rows). For a few rows at a time."""
        if self.layout is None:
            return self.whole.numbers
        return self.whole.times(self._transposed.toarray())

    @cached_property
    def _transposed(self) -> sparse.csr_array:
        assert self.layout is not None
        return self.layout.T.tocsr()
