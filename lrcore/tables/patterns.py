"""Patterns in a table's shape: merged cells, rows of two kinds, and events out of trials."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from lrcore.arrays import Floats
from lrcore.findings import Finding
from lrcore.phrases import quote, quoted
from lrcore.tables.column import Column
from lrcore.tables.guess import IS_ID

_TRIALS = re.compile(
    r"n|(n|num|no)?[ _.]?(of[ _.])?(trials|attempts|tested|total|impressions)", re.I
)
_MOST_LEADING_COLUMNS = 5
_FIRST_ROWS = 2_000


def merged_cells(columns: Iterable[Column]) -> Iterator[Finding]:
    """Leading columns that name a group on its first row only."""
    names = []
    for column, _ in zip(columns, range(_MOST_LEADING_COLUMNS), strict=False):
        if _heads_blocks(column):
            names.append(column.name)
        elif not column.guess.unusable:
            break
    if names:
        yield Finding(
            "merged-cells",
            f"In {quoted(names)}, only the first row of each block is filled, as when merged cells "
            "are saved as CSV. The other rows are read as blank. If they belong to the value "
            "above them, use the workbook itself, or fill the values down.",
            tuple(names),
            "warning",
        )


def _heads_blocks(column: Column) -> bool:
    blank = column.is_blank[:_FIRST_ROWS]
    if blank[0] or blank.mean() < 0.5 or (~blank).sum() < 2:
        return False
    starts = np.flatnonzero(~blank)
    sizes = np.diff(starts, append=len(blank))
    heads = column.spellings.codes[starts]
    return bool(np.mean(heads[1:] != heads[:-1]) > 0.9 and np.mean(sizes > 1) > 0.7)


def blank_beside_target(target: Column, features: Iterable[Column]) -> Iterator[Finding]:
    has_target = ~target.is_blank
    if has_target.all():
        return
    blanks = {column.name: column.is_blank for column in features}
    names = [name for name, blank in blanks.items() if blank[has_target].all() and not blank.all()]
    if names:
        yield Finding(
            "blank-beside-target",
            f"{quoted(names)} {'is' if len(names) == 1 else 'are'} blank in every row that has "
            f"{quote(target.name)}, and filled only in others, as when a file has a row for each "
            "person and more rows for their visits. To predict from those columns, copy their "
            f"values to the rows that have {quote(target.name)}.",
            tuple(names),
            "warning",
        )


def trials_of(target: Column, columns: Iterable[Column]) -> Column | None:
    """The column of trials, if the target seems to count events out of one."""
    if target.guess.kind != "number" or not _are_counts(events := target.numbers):
        return None
    sizes = np.unique(events[~np.isnan(events)], return_counts=True)[1]
    if len(sizes) < 4 or sizes.min() == sizes.max() > 1:  # too few, or the levels of a design
        return None
    for column in columns:
        is_number = column.guess.kind == "number" and column.guess.unusable != IS_ID
        if column is not target and is_number and _are_trials(column.name, column.numbers, events):
            return column
    return None


def _are_counts(values: Floats) -> bool:
    present = values[~np.isnan(values)]
    return len(present) > 0 and present.max() > 2 and present.min() >= 0 and not np.any(present % 1)


def _are_trials(name: str, trials: Floats, events: Floats) -> bool:
    """Never fewer than the events, and named so or too close to them for that to be chance."""
    if np.any(trials < events) or np.any(trials < 1) or not _are_counts(trials):
        return False
    if _TRIALS.fullmatch(name):
        return True
    both = ~np.isnan(trials + events)
    trials, events = trials[both], events[both]
    if not len(events) or (events.min() > 0 and len(np.unique(events)) < 20):
        return False  # a scale, more likely
    if np.ptp(trials) == 0:
        return bool(events.max() == trials[0])
    at_least = 1 - np.searchsorted(np.sort(trials), events) / len(trials)
    return bool(np.log(at_least).sum() < -3 and np.any(trials == events))
