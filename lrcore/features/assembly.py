"""Builds the design matrix of an encoder's terms for some rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lrcore import parallel
from lrcore.arrays import Floats, Ints
from lrcore.features.cases import MANY_ROWS
from lrcore.features.design import Block, Design, Group
from lrcore.features.encoder import Encoder
from lrcore.features.factors import Category, Discrete
from lrcore.features.terms import Rows, Term, joint

# Below this many entries, one matrix product is quicker than the calls that codes would need.
_TINY = 2**16
_CHUNK = 2**16


@dataclass
class _Bundle:
    """Terms that share a group, because the same few factors decide all their cells."""

    factors: list[Discrete]
    terms: list[Term]


def build_design(encoder: Encoder, rows: Rows) -> Design:
    """The rows must hold only levels and cells that the encoder was learned from."""
    if rows.length * encoder.width <= _TINY:
        return Design(Block(np.vstack([term_matrix(term, rows) for term in encoder.terms]), ()))
    numeric = [term for term in encoder.terms if not term.discrete]
    numbers = _numbers(numeric, rows)
    if len(numeric) == len(encoder.terms):
        return Design(Block(numbers, ()))

    most_cells = max(16, math.isqrt(rows.length) // 2)  # keeps a pair of groups' table small
    bundles = _bundles([term for term in encoder.terms if term.discrete], most_cells)
    built = parallel.each(
        lambda each: _group(each, rows, most_cells), bundles, worthwhile=rows.length > MANY_ROWS
    )
    slots: list[Ints] = [np.arange(len(numeric))]
    weights: list[Ints] = [np.array([encoder.spans[term].start for term in numeric], int)]
    start = len(numeric)
    for bundle, (group, places) in zip(bundles, built, strict=True):
        for term in bundle.terms:
            cells, own = term.entries(term.find([places[factor] for factor in term.discrete]))
            slots.append(start + cells)
            weights.append(encoder.spans[term].start + own)
        start += group.size
    entries = np.concatenate(slots), np.concatenate(weights)
    layout = sparse.csr_array((np.ones(len(entries[0])), entries), shape=(start, encoder.width))
    groups = tuple(group for group, _ in built)
    return Design(Block(numbers, groups), layout, list(_nestings(encoder)))


def term_matrix(term: Term, rows: Rows, most: int | None = None) -> Floats:
    """A term's first `most` columns written out, as (weights, rows). For small jobs only."""
    values = rows.product(term.numeric)
    if not term.discrete:
        return np.ones((1, rows.length)) if values is None else values[None]
    matrix = np.zeros((min(term.width, most or term.width), rows.length))
    where, weights = term.entries(term.find([rows.codes(factor) for factor in term.discrete]))
    wanted = weights < len(matrix)
    matrix[weights[wanted], where[wanted]] = 1
    return matrix if values is None else matrix * values


def _numbers(terms: list[Term], rows: Rows) -> Floats:
    numbers = np.empty((len(terms), rows.length))

    def fill(place: int) -> None:
        term = terms[place]
        for start in range(0, rows.length, _CHUNK):  # in chunks, which stay in the cache
            chunk = numbers[place, start : start + _CHUNK]
            part = {name: rows.values[name][start : start + _CHUNK] for name in term.columns}
            chunk[:] = term_matrix(term, Rows(part, len(chunk)))[0]

    parallel.each(fill, range(len(terms)), worthwhile=rows.length > MANY_ROWS)
    return numbers


def _cells(factors: list[Discrete] | tuple[Discrete, ...]) -> int:
    return math.prod(len(factor.levels) for factor in factors)


def _bundles(terms: list[Term], most_cells: int) -> list[_Bundle]:
    bundles: list[_Bundle] = []
    for term in sorted(terms, key=lambda term: -_cells(term.discrete)):
        options = []
        for bundle in bundles:
            if bundle.terms[0].numeric == term.numeric:
                new = [factor for factor in term.discrete if factor not in bundle.factors]
                if not new or _cells(bundle.factors + new) <= most_cells:
                    options.append((_cells(new), len(options), bundle, new))
        if options:
            _, _, bundle, new = min(options)
            bundle.factors += new
            bundle.terms.append(term)
        else:
            bundles.append(_Bundle(list(term.discrete), [term]))
    return bundles


def _group(bundle: _Bundle, rows: Rows, most_cells: int) -> tuple[Group, dict[Discrete, Ints]]:
    """A bundle's group, and each factor's level in each of the group's cells."""
    codes, first = [rows.codes(factor) for factor in bundle.factors], bundle.terms[0]
    shape = [len(factor.levels) for factor in bundle.factors]
    places: tuple[Ints, ...]
    if math.prod(shape) <= most_cells or len(shape) == 1:
        key = joint(codes, shape)
        remaining, places = np.arange(math.prod(shape)), ()
        for size in reversed(shape):
            remaining, level = np.divmod(remaining, size)
            places = (level, *places)
    else:  # a large cross: only the cells that occur
        key, places = first.find(codes), first.places
    group = Group(key.astype(np.intp), len(places[0]), rows.product(first.numeric))
    return group, dict(zip(bundle.factors, places, strict=True))


def _nestings(encoder: Encoder) -> Iterator[tuple[Ints, Ints]]:
    """A level lies within the intercept, and a crossed cell within each of its levels."""
    for term, span in encoder.spans.items():
        if term.numeric or term.steps or not term.discrete:
            continue
        children = span.start + np.arange(len(term.own_cells))
        if not term.is_cross:
            if encoder.has_intercept:
                yield children, np.zeros_like(children)
            continue
        for factor, places in zip(term.discrete, term.places, strict=True):
            if isinstance(factor, Category) and (main := encoder.main_effect(factor)):
                yield children, encoder.spans[main].start + places[term.own_cells]
