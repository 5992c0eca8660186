"""Linear maps that move effects between a term and its margins without changing any score.

A margin of a term is the product of some of its factors, down to none: the constant.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsmr

from lrcore.arrays import Floats, Ints
from lrcore.features.encoder import Encoder
from lrcore.features.factors import Factor
from lrcore.features.terms import Product, Term, grid_shape, joint

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Margin(Product):
    weights: sparse.csr_array  # (width, cells): the model's weights that add 1 in each cell

    def containing(self, term: Term, codes: Sequence[Ints] | None = None) -> Ints:
        """The cell that holds each of the term's cells, or each of these combinations."""
        codes = term.codes if codes is None else codes
        kept = [each for f, each in zip(term.discrete, codes, strict=True) if f in self.factors]
        return self.find(kept) if kept else np.zeros(len(codes[0]) if codes else 1, int)


def margin(encoder: Encoder, term: Term, dropped: Collection[Factor]) -> Margin | None:
    """The term without these factors, or None if the model has no such term."""
    factors = tuple(factor for factor in term.factors if factor not in dropped)
    kept = [each for f, each in zip(term.discrete, term.codes, strict=True) if f not in dropped]
    cells = np.unique(joint(kept, grid_shape(factors))) if kept else np.zeros(1, int)
    weights = _indicators(encoder, Product(factors, cells))
    return None if weights is None else Margin(factors, cells, weights)


def _indicators(encoder: Encoder, product: Product) -> sparse.csr_array | None:
    term = encoder.term_of(product.factors) if product.factors else encoder.constant
    if term is None or term.pooled:
        return None
    start, cells = encoder.spans[term].start, np.arange(len(product.cells))
    shape = encoder.width, len(cells)
    if not product.discrete:
        return _ones(start + np.arange(term.width), np.zeros(term.width, int), shape)
    codes = dict(zip(product.discrete, product.codes, strict=True))
    return _ones(start + term.find([codes[factor] for factor in term.discrete]), cells, shape)


def to_users_units(encoder: Encoder) -> sparse.csr_array:
    """The map from weights on standardised numbers to weights on the numbers as given."""
    units = sparse.eye_array(encoder.width, format="csr")
    centred = {index: n.centre for index, n in encoder.plain_numbers.items() if n.centre}
    if centred:  # all of these go to the constant, so one product serves them
        constant = _indicators(encoder, Product((), np.zeros(1, int)))
        entries = list(centred.values()), ([0] * len(centred), list(centred))
        units -= constant @ sparse.csr_array(entries, shape=(1, encoder.width))
    for term, span in encoder.spans.items():
        if term.curves or not term.is_cross:  # beside a curve, a number stays centred
            continue
        for dropped in _subsets([number for number in term.numbers if number.centre]):
            rest = margin(encoder, term, dropped)
            assert rest is not None  # a number is centred only where the model can absorb it
            shape = len(rest.cells), encoder.width
            gathered = _ones(rest.containing(term), span.start + term.slots, shape)
            units += math.prod(-number.centre for number in dropped) * (rest.weights @ gathered)
    scales = [math.prod(number.scale for number in term.numbers) for term in encoder.terms]
    return units @ sparse.diags_array(1 / np.array(scales)[encoder.owners])


def closeness(encoder: Encoder, reference: Mapping[str, str]) -> Ints:
    """For each weight, 0 unless it lies on a reference level; the highest is pinned first."""
    scores = np.zeros(encoder.width, int)
    for term, span in encoder.spans.items():
        if term.curves:
            continue
        unpooled = scores[span][: len(term.unpooled)]
        for factor, codes in zip(term.discrete, term.codes, strict=True):
            rest = [other for other in term.factors if other is not factor]
            is_absorbed = not rest or encoder.term_of(rest) is not None
            unpooled[codes[term.unpooled] == factor.reference(reference)] += 2 if is_absorbed else 1
    return scores


def to_contrasts(encoder: Encoder, reference: Mapping[str, str]) -> sparse.csr_array:
    """The map from weights in the user's units to their contrasts with the reference levels."""
    contrasts = sparse.eye_array(encoder.width, format="csr")
    for degree in range(encoder.degree, 0, -1):  # each passes effects down to the next
        change = sparse.csr_array(contrasts.shape)
        for term in encoder.terms:
            if len(term.factors) == degree and not term.curves and term is not encoder.constant:
                change = sum(_moves(encoder, term, reference), change)
        contrasts += change @ contrasts
    return contrasts


def _moves(
    encoder: Encoder, term: Term, reference: Mapping[str, str]
) -> Iterator[sparse.csr_array]:
    """Takes the effects along the reference levels out of a term, and gives them to its margins."""
    start = encoder.spans[term].start
    times: dict[frozenset[Factor], int] = {}
    for fixed in _subsets(term.discrete):
        if (rest := margin(encoder, term, fixed)) is None:
            continue
        # By inclusion and exclusion: where slices cross, the larger ones have moved that effect.
        key = frozenset(fixed)
        times[key] = 1 - sum(each for other, each in times.items() if other < key)
        size = len(rest.cells)
        codes = dict(zip(rest.discrete, rest.codes, strict=True))
        codes |= {factor: np.full(size, factor.reference(reference)) for factor in fixed}
        cells = term.find([codes[factor] for factor in term.discrete])
        sources = np.where(cells < 0, -1, start + term.slots[cells])
        within = rest.containing(term)[term.unpooled]
        losers = _ones(start + np.arange(len(within)), within, (encoder.width, size))
        picked = _ones(np.arange(size), sources, (size, encoder.width))
        yield times[key] * (rest.weights - losers) @ picked


@dataclass(frozen=True)
class AdditivePart:
    """What a cross's margins could say on their own: its weighted least-squares fit by them."""

    term: Term
    effects: dict[Margin, Floats]  # each (classes, the margin's cells)

    @classmethod
    def of(cls, encoder: Encoder, term: Term, effects: Floats) -> "AdditivePart":
        margins: list[Margin] = []
        for dropped in _subsets(term.discrete):
            rest = margin(encoder, term, dropped)
            if rest and not any(set(rest.factors) < set(other.factors) for other in margins):
                margins.append(rest)
        if not margins:
            return cls(term, {})
        cells, root = np.arange(len(term.cells)), np.sqrt(term.counts)
        ones = [_ones(cells, m.containing(term), (len(cells), len(m.cells))) for m in margins]
        matrix = sparse.diags_array(root) @ sparse.hstack(ones)
        norms = np.sqrt((matrix * matrix).sum(axis=0))
        matrix = (matrix @ sparse.diags_array(1 / norms)).tocsr()
        fits = [
            lsmr(matrix, root * row, atol=1e-15, btol=1e-15, maxiter=1000)[0] for row in effects
        ]
        ends = np.cumsum([len(each.cells) for each in margins])
        parts = np.split(np.array(fits) / norms, ends[:-1], axis=1)
        return cls(term, dict(zip(margins, parts, strict=True)))

    def at(self, codes: Sequence[Ints]) -> Floats | float:
        """Its value at these combinations of the term's levels."""
        total: Floats | float = 0.0
        for rest, effects in self.effects.items():
            cells = rest.containing(self.term, codes)
            total = total + np.where(cells < 0, 0, effects[:, cells])
        return total


def _subsets(items: Sequence[T]) -> Iterator[tuple[T, ...]]:
    """All but the empty one, smallest first."""
    for size in range(1, len(items) + 1):
        yield from combinations(items, size)


def _ones(
    rows: Sequence[int] | Ints, columns: Sequence[int] | Ints, shape: tuple[int, int]
) -> sparse.csr_array:
    """A matrix with a 1 at each (row, column), passing over columns of -1."""
    at = np.array([rows, columns], int).reshape(2, -1)
    at = at[:, at[1] >= 0]
    return sparse.csr_array((np.ones(at.shape[1]), tuple(at)), shape=shape)
