"""Ways to hold rows out that aren't independent: as whole groups, or as the future."""

import numpy as np

from lrcore.errors import InputError
from lrcore.features.cases import Selection
from lrcore.features.parts import Parts
from lrcore.phrases import count, quote
from lrcore.tables.levels import BLANK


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
