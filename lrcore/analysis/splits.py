"""Ways to hold rows out: shuffled folds, whole groups, or the future."""

from dataclasses import dataclass, replace

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.features.cases import Cases, Selection
from lrcore.phrases import count, quote
from lrcore.tables.levels import BLANK

_MOST_EXPANDED = 5_000_000


@dataclass(frozen=True)
class Parts:
    """The cases dealt into parts. A counted row may be shared among several."""

    rows: Ints
    part: Ints
    counts: Floats | None
    groups: Ints | None = None  # entries of one group are not independent

    def cases(self, cases: Cases, entries: Ints) -> Cases:
        chosen = cases[self.rows[entries]]
        return chosen if self.counts is None else replace(chosen, counts=self.counts[entries])


def shuffled(cases: Cases, parts: int, seed: int) -> Parts:
    """Each class is spread evenly. Counted rows are dealt exactly as their copies would be."""
    random, rows = np.random.default_rng(seed), np.arange(len(cases))
    if cases.counts is None:
        return Parts(rows, _deal(cases.labels, parts, random), None)
    counts = cases.counts.astype(np.int64)
    if cases.total <= _MOST_EXPANDED:
        copies = np.repeat(rows, counts)
        dealt = _deal(cases.labels[copies], parts, random)
        shares = np.bincount(copies * parts + dealt, minlength=len(rows) * parts)
    else:
        shares = random.multinomial(counts, np.full(parts, 1 / parts)).ravel()
    held = np.flatnonzero(shares)
    return Parts(held // parts, held % parts, shares[held].astype(float))


def _deal(labels: Ints, parts: int, random: np.random.Generator) -> Ints:
    order = random.permutation(len(labels))
    order = order[np.argsort(labels.astype(np.int8)[order], kind="stable")]
    part = np.empty(len(labels), np.int32)
    part[order] = np.arange(len(labels)) % parts
    return part


def by_group(selection: Selection, name: str, parts: int, seed: int) -> Parts:
    """No group is on both sides. Groups go largest first to the part that is smallest so far."""
    cases, levels = selection.cases, selection.table[name].levels[selection.positions]
    groups = levels.codes.astype(np.int64)
    if BLANK in levels.labels:  # rows with no group have nothing in common
        blank = groups == levels.labels.index(BLANK)
        groups[blank] = len(levels.labels) + np.arange(blank.sum())
    sizes = np.bincount(groups, cases.counts)
    present = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
    if len(present) < 2:
        raise InputError(f"{quote(name)} has only one group, so none can be held out.")
    filled, part_of = [0.0] * min(parts, len(present)), np.zeros(len(sizes), np.int32)
    for group in present[np.argsort(-sizes[present], kind="stable")].tolist():
        part_of[group] = smallest = filled.index(min(filled))
        filled[smallest] += sizes[group]
    return Parts(np.arange(len(cases)), part_of[groups], cases.counts, groups)


def by_order(selection: Selection, name: str, parts: int, first_share: float) -> Parts:
    """Part 0 is the earliest `first_share` of the cases. Rows of one moment stay together."""
    table, cases = selection.table, selection.cases
    column = table[name]
    every = column.days(table.reading.day_first) if column.guess.kind == "date" else column.numbers
    moments = every[selection.positions]
    if np.isnan(moments).any():
        raise InputError(
            f"To order the rows, {quote(name)} needs a date or a number in each, and it has none "
            f"on {table.where(np.isnan(every))}."
        )
    distinct, which = np.unique(moments, return_inverse=True)
    sizes = np.bincount(which, cases.counts)
    middles = (np.cumsum(sizes) - sizes / 2) / cases.total
    period = np.searchsorted(np.linspace(first_share, 1, parts + 1)[:-1], middles)
    if len(np.unique(period)) < 2:
        values = count(len(distinct), "value")
        raise InputError(f"{quote(name)} has {values}, too few to set later rows aside.")
    return Parts(
        np.arange(len(cases)), np.unique(period, return_inverse=True)[1][which], cases.counts
    )
