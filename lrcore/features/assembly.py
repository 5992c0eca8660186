"""Builds the design matrix of an encoder's terms for some rows."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise, starmap

import numpy as np
from scipy import sparse

from lrcore import parallel
from lrcore.arrays import Ints
from lrcore.features.design import Block, Design, cut_into_blocks
from lrcore.features.encoder import Encoder
from lrcore.features.factors import Discrete
from lrcore.features.terms import Rows, Term, joint

# Below this many entries, one matrix product is quicker than the calls that codes would need.
_TINY = 2**16
# A curve takes a code for each of its shapes. With this few cells, numbers are quicker than those.
FEW_CELLS = 8


@dataclass
class _Group:
    """Terms that share one code a row, because the same few factors decide all their cells."""

    factors: list[Discrete]
    terms: list[Term]
    is_grid: bool  # whether every combination has a cell, or only those that occur

    @property
    def depth(self) -> int:
        """A row has a code for each of the curves' shapes, which differ only in their values."""
        return self.terms[0].depth

    def levels(self) -> dict[Discrete, Ints]:
        """Each factor's level in each cell."""
        codes = self.terms[0].codes
        if self.is_grid:
            shape = [len(factor.levels) for factor in self.factors]
            remaining, codes = np.arange(math.prod(shape)), ()
            for size in reversed(shape):
                remaining, last = np.divmod(remaining, size)
                codes = (last, *codes)
        return dict(zip(self.factors, codes, strict=True))

    def codes(self, rows: Rows) -> Ints:
        codes = [rows.codes(factor) for factor in self.factors]
        if self.is_grid:
            return joint(codes, [len(factor.levels) for factor in self.factors])
        return self.terms[0].find(codes)


def build_design(encoder: Encoder, rows: Rows) -> Design:
    """The rows must hold only levels and cells that the encoder was learned from."""
    if rows.length * encoder.width <= _TINY:
        return Design([Block(np.vstack([term.matrix(rows) for term in encoder.terms]))])
    numeric = [term for term in encoder.terms if _is_written_out(term)]
    # Larger groups mean fewer codes a row, but a larger table for each pair of them in a Gram.
    most_cells = max(16, math.isqrt(min(rows.length, 200_000)) // 2)
    groups = _groups([term for term in encoder.terms if not _is_written_out(term)], most_cells)
    dense = [weight for term in numeric for weight in range(encoder.width)[encoder.spans[term]]]
    spans, layout = _layout(encoder, dense, groups) if groups else ([], None)
    cells = spans[-1].stop if groups else 0
    cuts = cut_into_blocks(rows.length, len(dense), cells)
    rows.match_levels(encoder.terms)
    # One allocation gets huge pages, and fills in half the time of one for each block.
    memory = np.empty((rows.length, len(dense)))
    ones = np.ones((cuts[0].stop + 1, len(spans)))  # shared by all the blocks

    def block(cut: slice) -> Block:
        part = rows[cut]
        numbers = memory[cut].reshape(len(dense), part.length)
        for term, own in zip(numeric, _runs(term.width for term in numeric), strict=True):
            if term.discrete:
                numbers[own] = term.matrix(part)
            else:
                term.values(part, numbers[own])
        if not groups:
            return Block(numbers)
        codes, values = np.empty((part.length, len(spans)), np.int32), ones[: part.length]
        if not all(group.terms[0].is_discrete for group in groups):
            values = values.copy()
        for group, own in zip(groups, _runs(group.depth for group in groups), strict=True):
            starts = np.array([span.start for span in spans[own]], np.int32)
            np.add(group.codes(part)[:, None], starts, out=codes[:, own])
            if not group.terms[0].is_discrete:
                values[:, own] = group.terms[0].values(part).T
        return Block.of(numbers, codes, values, cells)

    return Design(parallel.each(block, cuts), spans, layout, list(_nestings(encoder)))


def _is_written_out(term: Term) -> bool:
    return not term.discrete or (bool(term.curves) and len(term.cells) <= FEW_CELLS)


def _runs(lengths: Iterable[int]) -> Iterator[slice]:
    return starmap(slice, pairwise(accumulate(lengths, initial=0)))


def _layout(
    encoder: Encoder, dense: list[int], groups: list[_Group]
) -> tuple[list[slice], sparse.csr_array]:
    """Where each code stands among the cells, and which weights each column of Z switches on."""
    columns: list[Ints] = [np.arange(len(dense))]
    weights: list[Ints] = [np.array(dense, int)]
    spans, start = [], 0
    for group in groups:
        levels = group.levels()
        for shape in range(group.depth):
            for term in group.terms:
                cells, firsts = term.entries(term.find([levels[f] for f in term.discrete]))
                columns.append(len(dense) + start + cells)
                weights.append(encoder.spans[term].start + firsts + shape)
            spans.append(slice(start, start + len(levels[group.factors[0]])))
            start = spans[-1].stop
    entries = np.concatenate(columns), np.concatenate(weights)
    size = len(dense) + start, encoder.width
    return spans, sparse.csr_array((np.ones(len(entries[0])), entries), shape=size)


def _cells(factors: list[Discrete] | tuple[Discrete, ...]) -> int:
    return math.prod(len(factor.levels) for factor in factors)


def _groups(terms: list[Term], most_cells: int) -> list[_Group]:
    """Largest first, each term joins the group that it enlarges least, if any has room."""
    groups: list[_Group] = []
    for term in sorted(terms, key=lambda term: -_cells(term.discrete)):
        options: list[tuple[int, int, _Group, list[Discrete]]] = []
        for group in groups:
            if (group.terms[0].numeric, group.terms[0].curves) == (term.numeric, term.curves):
                new = [factor for factor in term.discrete if factor not in group.factors]
                if not new or _cells(group.factors + new) <= most_cells:
                    options.append((_cells(new), len(options), group, new))
        if options:
            _, _, group, new = min(options)
            group.factors += new
            group.terms.append(term)
        else:
            is_grid = len(term.discrete) == 1 or _cells(term.discrete) <= most_cells
            groups.append(_Group(list(term.discrete), [term], is_grid))
    return groups


def _nestings(encoder: Encoder) -> Iterator[tuple[Ints, Ints]]:
    """A level lies within the intercept, and a crossed cell within each of its levels."""
    for term, span in encoder.spans.items():
        if not term.is_discrete or not term.factors:
            continue
        children = span.start + np.arange(len(term.unpooled))
        if not term.is_cross:
            if encoder.has_intercept:
                yield children, np.zeros_like(children)
            continue
        for factor, codes in zip(term.discrete, term.codes, strict=True):
            if main := encoder.term_of([factor]):
                yield children, encoder.spans[main].start + codes[term.unpooled]
