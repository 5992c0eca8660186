"""Linear maps that move effects between a term and its margins without changing any score."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsmr

from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.features.encoder import Encoder
from lrcore.features.factors import Category, Discrete, Factor, Number, Ranges
from lrcore.features.terms import Term
from lrcore.phrases import quote, quoted
from lrcore.tables.levels import BLANK, shown


def _ones(
    rows: Sequence[int] | Ints, columns: Sequence[int] | Ints, shape: tuple[int, int]
) -> sparse.csr_array:
    """A matrix with a 1 at each (row, column), passing over columns of -1."""
    at = np.array([rows, columns], int).reshape(2, -1)
    at = at[:, at[1] >= 0]
    return sparse.csr_array((np.ones(at.shape[1]), tuple(at)), shape=shape)


def _carrier(encoder: Encoder) -> Term | None:
    """The term that can add a constant: the intercept, or else the first category."""
    for term in encoder.terms:
        if not term.is_cross and not term.numeric and not term.steps:
            return term
    return None


def margin(encoder: Encoder, factor: Factor | None) -> sparse.csr_array | None:
    """The weights, as (width, levels), that add 1 for each level of a factor, or for every row.

    None if the model can't do that.
    """
    term = _carrier(encoder) if factor is None else encoder.main_effect(factor)
    if term is None:
        return None
    start, own = encoder.spans[term].start, np.arange(term.width)
    if factor is None:
        return _ones(start + own, 0 * own, (encoder.width, 1))
    if not isinstance(factor, Ranges):
        return _ones(start + own, own, (encoder.width, term.width))
    constant = margin(encoder, None)
    if constant is None or term.steps is None:
        return None
    # A range is the step at its lower edge less the step at its upper edge.
    steps = start + np.searchsorted(term.steps.edges, factor.edges)
    shape, upper = (encoder.width, len(factor.levels)), np.arange(len(steps))
    lowest = constant @ _ones([0], [0], (1, shape[1]))
    return lowest + _ones(steps, upper + 1, shape) - _ones(steps, upper, shape)


def to_users_units(encoder: Encoder) -> sparse.csr_array:
    """The map from weights on standardised numbers to weights on the numbers as given."""
    scales = [
        math.prod(f.scale for f in term.factors if isinstance(f, Number)) for term in encoder.terms
    ]
    units = sparse.eye_array(encoder.width, format="csr")
    for term, span in encoder.spans.items():
        centred = [f for f in term.factors if isinstance(f, Number) and f.centre]
        own = (
            _ones(
                np.arange(term.width), np.arange(span.start, span.stop), (term.width, encoder.width)
            )
            if centred
            else None
        )
        for dropped in (*combinations(centred, 1), *combinations(centred, 2)):
            rest = next((factor for factor in term.factors if factor not in dropped), None)
            into = margin(encoder, rest)
            assert into is not None  # a number is centred only where the model can absorb it
            units += math.prod(-number.centre for number in dropped) * (into @ own)
    return units @ sparse.diags_array(1 / np.array(scales)[encoder.owners])


class References:
    """Each discrete factor's reference level: the user's choice, or else the most frequent."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._chosen = chosen

    def __getitem__(self, factor: Discrete) -> int:
        label = self._chosen.get(factor.column)
        if label is None or not isinstance(factor, Category):
            return int(np.argmax(factor.counts))
        place = factor.place(BLANK if label == shown(BLANK) else label)
        if place == len(factor.levels):
            raise InputError(
                f"{quote(factor.column)} has no level {quote(label)} to be its reference, only "
                f"{quoted(map(shown, factor.levels), 10)}."
            )
        return place

    def closeness(self, encoder: Encoder) -> Ints:
        """For each weight, 0 unless it lies on a reference level; the highest is pinned first."""
        closeness = np.zeros(encoder.width, int)
        for term, span in encoder.spans.items():
            if term.steps:
                continue
            own = closeness[span][: len(term.own_cells)]
            for factor, places in zip(term.discrete, term.places, strict=True):
                partner = next((other for other in term.factors if other is not factor), None)
                absorbed = partner is None or encoder.main_effect(partner) is not None
                own += (places[term.own_cells] == self[factor]) * (2 if absorbed else 1)
        return closeness


def to_contrasts(encoder: Encoder, references: References) -> sparse.csr_array:
    """The map from weights in the user's units to their contrasts with the reference levels."""
    crosses = sparse.eye_array(encoder.width, format="csr")
    mains = crosses.copy()
    for term in encoder.terms:
        if term.discrete and not term.steps and term is not _carrier(encoder):
            change = _contrast(encoder, term, references)
            if term.is_cross:
                crosses += change
            else:
                mains += change
    return mains @ crosses


def _contrast(encoder: Encoder, term: Term, references: References) -> sparse.csr_array:
    """Takes the effects along the reference levels out of a term, and gives them to its margins."""
    width, start = encoder.width, encoder.spans[term].start
    own = start + np.arange(len(term.own_cells))

    def moved(kept: Factor | None, into: sparse.csr_array) -> sparse.csr_array:
        """The move of the cells where every factor but `kept` is at its reference."""
        levels = np.arange(into.shape[1])
        cells = term.find(
            [levels if f is kept else np.full_like(levels, references[f]) for f in term.discrete]
        )
        weights = np.where(cells < 0, -1, start + term.slots[cells])
        places = [
            p[term.own_cells] for f, p in zip(term.discrete, term.places, strict=True) if f is kept
        ]
        out_of = _ones(own, places[0] if places else 0 * own, (width, len(levels)))
        return (into - out_of) @ _ones(levels, weights, (len(levels), width))

    change, margins = sparse.csr_array((width, width)), 0
    for kept in term.factors if term.is_cross else ():
        has_other_levels = any(factor is not kept for factor in term.discrete)
        if has_other_levels and (into := margin(encoder, kept)) is not None:
            change += moved(kept, into)
            margins += 1
    if not term.numeric and (constant := margin(encoder, None)) is not None:
        change += (1 - margins) * moved(None, constant)  # the corner has been moved that often
    return change


def additive_part(encoder: Encoder, term: Term, effects: Floats) -> dict[Discrete | None, Floats]:
    """What a cross's margins could say on their own: its weighted least-squares fit by them.

    Effects are (classes, cells). The answer is (classes, levels) for each margin in the model.
    """
    levels: dict[Discrete | None, Ints] = {
        factor: places
        for factor, places in zip(term.discrete, term.places, strict=True)
        if margin(encoder, factor) is not None
    }
    if not levels and margin(encoder, None) is not None:
        levels = {None: np.zeros_like(term.cells)}
    if not levels:
        return {}
    sizes, cells = (
        [len(factor.levels) if factor else 1 for factor in levels],
        np.arange(len(term.cells)),
    )
    ones = [
        _ones(cells, places, (len(cells), size))
        for places, size in zip(levels.values(), sizes, strict=True)
    ]
    root = np.sqrt(term.counts)
    matrix = sparse.diags_array(root) @ sparse.hstack(ones)
    norms = np.sqrt((matrix * matrix).sum(axis=0))
    matrix = (matrix @ sparse.diags_array(1 / norms)).tocsr()
    fitted = [lsmr(matrix, root * row, atol=1e-15, btol=1e-15, maxiter=1000)[0] for row in effects]
    parts = np.split(np.array(fitted) / norms, np.cumsum(sizes)[:-1], axis=1)
    return dict(zip(levels, parts, strict=True))


def added_up(
    term: Term, parts: Mapping[Discrete | None, Floats], places: Sequence[Ints]
) -> Floats | float:
    """An additive part's value at these combinations of the term's levels."""
    levels: dict[Discrete | None, Ints] = dict(zip(term.discrete, places, strict=True))
    levels[None] = 0 * places[0]
    return sum((part[:, levels[factor]] for factor, part in parts.items()), 0.0)
