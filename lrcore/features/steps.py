"""A finding for each step of preparation: what it does, to how many rows, and how to undo it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from lrcore.conditions import Bound, Range
from lrcore.features import preparation
from lrcore.features.target import unmerged_labels
from lrcore.findings import Finding, Remedy, Severity
from lrcore.phrases import count, quote, quoted
from lrcore.settings import Settings
from lrcore.spelling import level_key, number_label
from lrcore.tables.formats import learn
from lrcore.tables.levels import Levels, shown
from lrcore.tables.table import Table


def steps(table: Table, settings: Settings) -> Iterator[Finding]:
    """In the order in which they apply. Counts are of the whole table, but for a cut's."""
    for name, codes in settings.missing_codes.items():
        yield _codes(table, name, codes)
    for name in settings.merge:
        yield from _merges(table, name, settings)
    for name in settings.where:
        yield _condition(table, name, settings)
    if settings.cut is not None:
        yield _cut(table, settings, settings.cut)


def _step(message: str, name: str, undo: dict[str, Any], is_idle: bool = False) -> Finding:
    severity: Severity = "warning" if is_idle else "note"
    return Finding("prepared", message, (name,), severity, (Remedy("Undo", undo),))


def _codes(table: Table, name: str, codes: list[str]) -> Finding:
    undo = {"missing_codes": {name: None}}
    if not codes:
        return _step(f"In {quote(name)}, no value is taken as a code for missing.", name, undo)
    rows = preparation.coded_rows(table[name]).sum()
    verb = "is" if len(codes) == 1 else "are"
    message = f"In {quote(name)}, {quoted(codes)} {verb} read as blank: {count(rows, 'row')}."
    return _step(message, name, undo, is_idle=not rows)


def unmerged(table: Table, name: str, settings: Settings) -> Levels:
    """The classes or levels that a merge under this name starts from."""
    if name == settings.target_name:
        return unmerged_labels(table, settings)
    column = table[name]
    if (kind := settings.kinds.get(name)) in ("month", "weekday"):
        return cast(Levels, learn(column, kind, table.reading.day_first)[1])
    return column.levels


def _merges(table: Table, name: str, settings: Settings) -> Iterator[Finding]:
    levels = unmerged(table, name, settings)
    groups = defaultdict(list)
    for old, new in preparation.destinations(settings.merge[name]).items():
        groups[new].append(old)
    for new, olds in groups.items():
        moved = [old for old in olds if level_key(old) != level_key(new)] or olds
        rows = preparation.among(levels, moved, preparation.is_list(table, name, settings)).sum()
        message = (
            f"In {quote(name)}, {quoted(map(shown, moved))} {'is' if len(moved) == 1 else 'are'} "
            f"read as {quote(shown(new))}: {count(rows, 'row')}."
        )
        yield _step(message, name, {"merge": {name: dict.fromkeys(olds)}}, is_idle=not rows)


def _condition(table: Table, name: str, settings: Settings) -> Finding:
    condition = settings.where[name]
    left_out = np.sum(~preparation.meeting(table, name, settings))
    outcome = f"{left_out:,} of {count(len(table), 'row')}"
    if isinstance(condition, list):
        wanted = quoted(map(shown, condition)).replace("” and “", "” or “")
    else:
        wanted = _range_in_words(condition)
        if blanks := np.isnan(preparation.measured(table, name, condition)).sum():
            outcome += f", {blanks:,} of them for a blank"
    verb = "has" if preparation.is_list(table, name, settings) else "is"
    message = f"Rows are kept where {quote(name)} {verb} {wanted}. That leaves out {outcome}."
    return _step(message, name, {"where": {name: None}})


def _range_in_words(bounds: Range) -> str:
    def written(bound: Bound) -> str:
        return number_label(bound) if isinstance(bound, float) else str(bound)

    low, high = bounds
    if low is not None and high is not None:
        return f"from {written(low)} to {written(high)}"
    if isinstance(low or high, str):
        return f"{low} or later" if high is None else f"{high} or earlier"
    return f"at least {written(low)}" if high is None else f"at most {written(high)}"


def _cut(table: Table, settings: Settings, cut: float) -> Finding:
    name = settings.target_name
    labels = preparation.cut_in_two(table[name].numbers, cut)
    below, above, _ = labels[preparation.kept_rows(table, settings)].tally()
    message = (
        f"{quote(name)} is cut in two: {quote(labels.labels[1])} in {count(above, 'row')}, and "
        f"{quote(labels.labels[0])} in {below:,.0f}."
    )
    return _step(message, name, {"cut": None})
