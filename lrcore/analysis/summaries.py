"""Small summaries of a table and its encoding. None of them builds the full matrix."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.features.cases import Cases, is_blank
from lrcore.features.encoder import Encoder
from lrcore.features.factors import Category, Ranges
from lrcore.features.terms import Rows, Term, joint
from lrcore.features.vocabulary import Vocabulary
from lrcore.settings import Kind
from lrcore.tables import formats
from lrcore.tables.levels import BLANK, Levels, shown
from lrcore.tables.table import Table

_BARS = 12
_MOST_LEVELS = 20
_MOST_COMBINATIONS = 30


@dataclass(frozen=True)
class ColumnSummary:
    distinct: int
    blanks: int
    bars: list[int]  # a histogram, or the sizes of the most frequent levels


def summarise_column(table: Table, name: str, kind: Kind) -> ColumnSummary:
    column, values = table[name], None
    if kind != "category":
        with suppress(InputError):  # the kind doesn't suit it, which fitting will say
            _, values = formats.learn(column, kind, table.reading.day_first)
    if values is None:
        # Merging the spellings of a million IDs would take seconds.
        values = column.spellings if column.guess.unusable else column.levels
    blank = is_blank(values)
    if isinstance(values, Levels):
        sizes = np.sort(values[~blank].tally())[::-1].astype(int)
        return ColumnSummary(
            int(np.count_nonzero(sizes)), blank.sum(), sizes[sizes > 0][:_BARS].tolist()
        )
    distinct, sizes = np.unique(values[~blank], return_counts=True)
    if len(distinct) > _BARS:
        place = (distinct / 2 - distinct[0] / 2) / (distinct[-1] / 2 - distinct[0] / 2)
        sizes = np.histogram(place, _BARS, weights=sizes)[0]
    return ColumnSummary(len(distinct), blank.sum(), sizes.tolist())


def encoded_rows(encoder: Encoder, cases: Cases, most: int) -> tuple[pd.DataFrame, int]:
    """These cases' first `most` columns, in the user's units, and how many columns there are.

    A small cross shows its whole grid, so a cell that never occurs is a column of zeros.
    """
    rows, labels, parts, width = Rows(cases.values, len(cases)), list[str](), [], 0
    for term in encoder.terms:
        if term.factors:
            whole = _with_whole_grid(term)
            width += whole.width
            if (room := most - len(labels)) > 0:
                if whole.discrete and whole.width > most:
                    whole = _only_cells_of(whole, rows)
                labels += whole.labels(slice(room))
                matrix = whole.in_users_units().matrix(rows, room)
                parts.append(matrix.round(3) if term.curves else matrix)
    matrix = np.vstack(parts).T + 0.0 if parts else np.zeros((len(cases), 0))
    return pd.DataFrame(matrix, columns=labels), width


def _with_whole_grid(term: Term) -> Term:
    if not term.empty_cells or term.pooled:
        return term
    return _with_cells(term, np.union1d(term.cells, joint(term.empty_cells, term.shape)))


def _only_cells_of(term: Term, rows: Rows) -> Term:
    """Of thousands of columns, the few in which these rows have a 1."""
    cells = np.unique(joint([rows.codes(factor) for factor in term.discrete], term.shape))
    return term if term.pooled else _with_cells(term, cells)


def _with_cells(term: Term, cells: Ints) -> Term:
    return Term(term.factors, cells, np.zeros(len(cells)), np.arange(len(cells)))


def one_hot_vectors(factor: Category, most: int) -> pd.DataFrame:
    """A row for each of the first `most` levels, with its 1 among the column's weights."""
    codes = range(min(most, len(factor.levels)))
    vectors = pd.DataFrame(np.eye(len(codes), dtype=int), columns=list(map(factor.label, codes)))
    vectors.insert(0, "rows", list(map(int, factor.counts[:most])), allow_duplicates=True)
    return vectors.set_axis(list(map(shown, factor.levels[:most])))


@dataclass(frozen=True)
class CrossTable:
    """Cases by the most frequent levels along one or two axes, and by class."""

    names: list[str]
    levels: list[list[str]]
    cases: Floats  # (classes, levels of the first[, levels of the second])
    is_cut: bool  # whether rarer levels are left off


def cross_table(vocabulary: Vocabulary, names: tuple[str, ...]) -> CrossTable:
    seen, codes, levels, is_cut = vocabulary.cases.observations, list[Ints](), [], False
    for name in names:
        if factor := vocabulary.categories.get(name):
            kept = factor.commonest(_MOST_LEVELS if len(names) < 3 else _MOST_LEVELS // 2)
            renumbered = np.full(len(factor.levels), len(kept))
            renumbered[kept] = np.arange(len(kept))
            rows = Levels(
                renumbered.take(vocabulary.rows.codes(factor)),
                [factor.levels[code] for code in kept],
            )
            is_cut |= len(kept) < len(factor.levels)
        else:
            rows = _in_ranges(vocabulary, name, alone=len(names) == 1)
        codes.append(rows.codes)
        levels.append(list(map(shown, rows.labels)))
    shape = [seen.classes, *(len(each) + 1 for each in levels)]
    sizes = seen.unweighted.tally(joint([seen.labels, *codes], shape), math.prod(shape))
    shown_part = sizes.reshape(shape)[(slice(None), *(slice(-1),) * len(names))]
    table = CrossTable(list(names), levels, shown_part, is_cut)
    return _flattened(table) if len(names) > 2 else table


def _flattened(table: CrossTable) -> CrossTable:
    """All the columns but the last share an axis, which lists their commonest combinations."""
    *names, last = table.names
    cases = table.cases.reshape(len(table.cases), -1, len(table.levels[-1]))
    sizes = cases.sum(axis=(0, 2))
    kept = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_COMBINATIONS])
    codes = np.transpose(np.unravel_index(kept, table.cases.shape[1:-1]))
    labels = [" × ".join(table.levels[axis][code] for axis, code in enumerate(c)) for c in codes]
    is_cut = table.is_cut or np.count_nonzero(sizes) > len(kept)
    return CrossTable(
        [" × ".join(names), last], [labels, table.levels[-1]], cases[:, kept], bool(is_cut)
    )


def _in_ranges(vocabulary: Vocabulary, name: str, alone: bool) -> Levels:
    numbers = vocabulary.cases.numbers(name)
    if np.isnan(numbers).all():
        return Levels(np.zeros(len(numbers), int), [BLANK])
    if name in vocabulary.settings.binned:
        ranges = vocabulary.ranges(name, vocabulary.settings)
    else:
        wanted = _BARS if alone else 5
        ranges = Ranges.learn(vocabulary.numbers[name], vocabulary.spread(name), (), wanted)
    return Levels(ranges.codes(numbers), ranges.levels)
