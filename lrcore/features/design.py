"""The design matrix X, held as numbers and integer codes, behind the few products of a fit.

X = Z·L. Z has a column for each number and for each cell of a few groups of categories. The
sparse layout L says which weights a cell switches on, so one code per group serves several terms.
Weights are (classes, width) and scores (classes, rows): each class's values are contiguous.

Products use `dot` and SciPy's sparse kernels because they release the GIL, so blocks of rows run
on all cores. `@` and `bincount` don't.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np
from scipy import sparse

from lrcore import parallel
from lrcore.arrays import Floats, Ints
from lrcore.lazy import cached_property

T = TypeVar("T")

_BLOCK_VALUES = 2**20  # numbers in a block of rows: few enough to stay in the cache
_MOST_BLOCK_ROWS = 2**16
_GRAM_ROWS = 2**12  # scaled at a time, as fresh memory for more costs as much as the product


def cut_into_blocks(rows: int, numbers: int, cells: int) -> list[slice]:
    """Depends on the data alone, so sums come out the same on any number of cores."""
    most = max(min(_MOST_BLOCK_ROWS, _BLOCK_VALUES // (numbers or 1)), 1024, cells)
    count = -(-rows // most)
    count += count > 1 and count % 2
    return [slice(rows * part // count, rows * (part + 1) // count) for part in range(count)]


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows of Z."""

    numbers: Floats  # (columns, rows)
    cells: sparse.csr_array | None = None  # (rows, cells), with one entry a row for each group

    @classmethod
    def of(cls, numbers: Floats, codes: Ints, values: Floats, width: int) -> "Block":
        """`codes` and `values` are (rows, groups)."""
        starts = np.arange(0, codes.size + 1, codes.shape[1], dtype=np.int32)
        entries = values.ravel(), codes.ravel(), starts
        return cls(numbers, sparse.csr_array(entries, shape=(len(codes), width)))

    @property
    def rows(self) -> int:
        return int(self.numbers.shape[1])

    def __getitem__(self, rows: Ints) -> "Block":
        return Block(
            self.numbers.take(rows, axis=1), None if self.cells is None else self.cells[rows]
        )

    def times(self, values: Floats) -> Floats:
        if self.cells is None:
            return values.dot(self.numbers)
        scores = values[:, : len(self.numbers)].dot(self.numbers)
        scores += (self.cells @ values[:, len(self.numbers) :].T).T
        return scores

    def transposed_times(self, residuals: Floats) -> Floats:
        sums = residuals.dot(self.numbers.T)
        return sums if self.cells is None else np.hstack([sums, (self._by_cell @ residuals.T).T])

    def numbers_gram(self, curvature: Floats) -> Floats:
        """The numbers' rows of Zᵀ·D·Z."""
        root, square = np.sqrt(curvature), np.zeros((len(self.numbers), len(self.numbers)))
        for start in range(0, self.rows, _GRAM_ROWS):
            scaled = self.numbers[:, start : start + _GRAM_ROWS] * root[start : start + _GRAM_ROWS]
            square += scaled.dot(scaled.T)  # a matrix by its own transpose costs BLAS half as much
        if self.cells is None:
            return square
        weighted = np.multiply(self.numbers.T, curvature[:, None], order="C")
        return np.hstack([square, (self._by_cell @ weighted).T])

    def cells_gram(
        self, curvature: Floats, spans: Sequence[slice], group: int, strip: Floats
    ) -> None:
        """Adds a group's rows of Zᵀ·D·Z, from the diagonal rightwards, to `strip`."""
        codes, values = self._by_group
        levels = codes[group] - np.intp(spans[group].start)
        weighted = curvature * values[group]
        diagonal = np.arange(len(strip)), np.arange(spans[group].start, spans[group].stop)
        strip[diagonal] += np.bincount(levels, weighted * values[group], len(strip))
        for other, span in enumerate(spans[group + 1 :], group + 1):
            size = span.stop - span.start
            pairs = levels * size
            pairs += codes[other]
            table = np.bincount(pairs, weighted * values[other], len(strip) * size + span.start)
            strip[:, span] += table[span.start :].reshape(-1, size)

    def numbers_forms(self, top: Floats) -> Floats:
        """The terms of zᵀ·A·z that hold a number, from the numbers' rows of A."""
        doubled = top * np.where(np.arange(top.shape[1]) < len(top), 1, 2)
        return np.einsum("jn,jn->n", self.times(doubled), self.numbers)

    def cells_forms(self, strip: Floats, group: int, start: int) -> Floats:
        """The terms that pair a group with itself or a later one, from its rows of A."""
        codes, values = self._by_group
        offsets = (codes[group] - np.intp(start)) * strip.shape[1]
        entries = strip.take(offsets + codes[group:]) * values[group:]
        return values[group] * (2 * entries.sum(axis=0) - entries[0])

    @property
    def _by_group(self) -> tuple[Ints, Floats]:
        """Each row's cell and value, as (groups, rows)."""
        assert self.cells is not None
        return self.cells.indices.reshape(self.rows, -1).T, self.cells.data.reshape(self.rows, -1).T

    @cached_property
    def squared_cells(self) -> sparse.csr_array | None:
        if self.cells is None or (self.cells.data == 1).all():
            return self.cells
        return self.cells.power(2)

    @cached_property
    def _by_cell(self) -> sparse.csc_array:
        assert self.cells is not None
        return self.cells.T


@dataclass(frozen=True, eq=False)
class Design:
    blocks: Sequence[Block]
    groups: Sequence[slice] = ()  # where each group's cells stand among the cells
    layout: sparse.csr_array | None = None  # None where Z is X
    # (children, parents): the rows of each child column lie within those of its parent column.
    nestings: Sequence[tuple[Ints, Ints]] = ()

    @cached_property
    def spans(self) -> list[slice]:
        """Each block's rows."""
        return [
            slice(*ends) for ends in pairwise(accumulate((b.rows for b in self.blocks), initial=0))
        ]

    @property
    def rows(self) -> int:
        return int(self.spans[-1].stop)

    @property
    def width(self) -> int:
        return len(self.blocks[0].numbers) if self.layout is None else int(self.layout.shape[1])

    @cached_property
    def nests(self) -> tuple[sparse.csr_array, Ints]:
        """A nest is one parent in one nesting. Which nests each column is in, and their parents."""
        children, nests, parents = [], [], np.zeros(0, int)
        for own, above in self.nestings:
            children.append(own)
            nests.append(above - above.min() + len(parents))
            parents = np.append(parents, np.arange(above.min(), above.max() + 1))
        entries = np.concatenate(children), np.concatenate(nests)
        shape = self.width, len(parents)
        return sparse.csr_array((np.ones(len(entries[0])), entries), shape), parents

    def __getitem__(self, rows: Ints) -> "Design":
        """These rows, which must ascend."""
        parts = self.sweep(
            lambda span, block: block[
                rows[slice(*np.searchsorted(rows, [span.start, span.stop]))] - span.start
            ]
        )

        def joined(parts: list[Block]) -> Block:
            if len(parts) == 1:
                return parts[0]
            cells = sparse.vstack([part.cells for part in parts], "csr") if self.groups else None
            return Block(np.hstack([part.numbers for part in parts]), cells)

        halves = [parts[: len(parts) // 2], parts[len(parts) // 2 :]]
        return replace(self, blocks=[joined(half) for half in halves if sum(b.rows for b in half)])

    def restricted(self, columns: Ints) -> "Design":
        """These columns alone. Cells that none of them tells apart become one."""
        if self.layout is None:
            return Design([Block(block.numbers[columns]) for block in self.blocks])
        count, keys = len(self.blocks[0].numbers), np.random.default_rng(0).random(len(columns))
        layout = self._transposed[columns].T
        signatures = layout @ keys
        numbers = np.flatnonzero(signatures[:count])
        merged, sources = np.empty(len(signatures) - count, np.int32), [numbers]
        groups, start = [], 0
        for span in self.groups:
            among = signatures[count:][span]
            used = np.flatnonzero(among)  # the others, which are most, share the first place
            _, firsts, ranks = np.unique(among[used], return_index=True, return_inverse=True)
            idle = np.flatnonzero(among == 0)[:1]
            merged[span] = start
            merged[span][used] += len(idle) + ranks
            sources.append(count + span.start + np.append(idle, used[firsts]))
            groups.append(slice(start, start + len(sources[-1])))
            start = groups[-1].stop

        def narrowed(_: slice, block: Block) -> Block:
            assert block.cells is not None
            entries = block.cells.data, merged.take(block.cells.indices), block.cells.indptr
            return Block(block.numbers[numbers], sparse.csr_array(entries, (block.rows, start)))

        return Design(self.sweep(narrowed), groups, layout.tocsr()[np.concatenate(sources)])

    def sweep(self, visit: Callable[[slice, Block], T]) -> list[T]:
        if len(self.blocks) == 1:
            return [visit(self.spans[0], self.blocks[0])]
        pairs = list(zip(self.spans, self.blocks, strict=True))
        return parallel.each(lambda pair: visit(*pair), pairs)

    def total(self, visit: Callable[[slice, Block], Floats]) -> Floats:
        """Adds up sums over the columns of Z, and turns them into sums over the columns of X."""
        first, *others = self.sweep(visit)
        for other in others:
            first += other
        return self.gather(first)

    def spread(self, weights: Floats) -> Floats:
        """W·Lᵀ: from weights to a value for each column of Z."""
        return weights if self.layout is None else (self.layout @ weights.T).T

    def gather(self, sums: Floats) -> Floats:
        """S·L: from sums over the columns of Z to sums over the columns of X."""
        return sums if self.layout is None else np.ascontiguousarray((self._transposed @ sums.T).T)

    def times(self, weights: Floats) -> Floats:
        values = self.spread(weights)
        return np.concatenate(self.sweep(lambda _, block: block.times(values)), axis=1)

    def transposed_times(self, residuals: Floats) -> Floats:
        return self.total(lambda rows, block: block.transposed_times(residuals[:, rows]))

    def gram_diagonal(self, curvature: Floats) -> Floats:
        """The diagonal of Xᵀ·D·X, for each row of `curvature` as D."""

        def visit(rows: slice, block: Block) -> Floats:
            return Block(block.numbers**2, block.squared_cells).transposed_times(curvature[:, rows])

        return self.total(visit)

    def gram(self, curvature: Floats) -> Floats:
        """Xᵀ·D·X, where D is the diagonal matrix of `curvature`."""
        parts = self.sweep(lambda rows, block: block.numbers_gram(curvature[rows]))
        top = sum(parts[1:], parts[0])
        if self.layout is None:
            return top
        # Zᵀ·D·Z is U + Uᵀ, with half of each diagonal block in U. Each group's strip of U is
        # reduced to weights as soon as it is made, as there may be far more cells than weights.
        count = len(top)
        top[:, :count] /= 2

        def reduced_strip(group: int) -> Floats:
            span = self.groups[group]
            strip = np.zeros((span.stop - span.start, top.shape[1]))
            for rows, block in zip(self.spans, self.blocks, strict=True):
                block.cells_gram(curvature[rows], self.groups, group, strip[:, count:])
            strip[:, count:][:, span] /= 2
            return self.gather(strip)

        strips = parallel.each(reduced_strip, range(len(self.groups)), rows=self.rows)
        upper: Floats = self._transposed @ np.vstack([self.gather(top), *strips])
        return upper + upper.T

    def quadratic_forms(self, matrix: Floats) -> Floats:
        """xᵀ·A·x for each row x of X, where A is symmetric."""
        count = len(self.blocks[0].numbers)

        def strip(columns: slice) -> Floats:
            """These rows of L·A·Lᵀ, which may be too large to hold whole."""
            return matrix if self.layout is None else self.spread(self.layout[columns] @ matrix)

        top = strip(slice(count))
        forms = np.concatenate(self.sweep(lambda _, block: block.numbers_forms(top)))
        for group, span in enumerate(self.groups):
            forms += self._cells_forms(group, strip(slice(count + span.start, count + span.stop)))
        return forms

    def _cells_forms(self, group: int, strip: Floats) -> Floats:
        among_cells = np.ascontiguousarray(strip[:, len(self.blocks[0].numbers) :])
        start = self.groups[group].start
        return np.concatenate(self.sweep(lambda _, b: b.cells_forms(among_cells, group, start)))

    @cached_property
    def _transposed(self) -> sparse.csr_array:
        assert self.layout is not None
        return self.layout.T.tocsr()
