"""Making a table ready: codes for missing, merged levels, the rows to keep, and a cut target."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints, Mask
from lrcore.conditions import Bound, Range
from lrcore.errors import InputError
from lrcore.phrases import quote, quoted
from lrcore.settings import Settings
from lrcore.spelling import level_key, number_label
from lrcore.tables import lists
from lrcore.tables.column import Column
from lrcore.tables.levels import BLANK, Levels, shown
from lrcore.tables.table import Table

_EPOCH = date(1970, 1, 1)


def with_missing_codes(table: Table, codes: Mapping[str, Sequence[str]]) -> Table:
    """The table with these values read as blank, in place of any that were detected."""
    changed = {
        name: column.with_blanks(codes[name])
        for name, column in table.columns.items()
        if name in codes and set(codes[name]) != set(column.blanks)
    }
    return replace(table, columns={**table.columns, **changed}) if changed else table


def coded_rows(column: Column) -> Mask:
    """The rows that are blank because they hold a code for missing."""
    return column.is_blank & ~column.original.is_blank


def destinations(merge: Mapping[str, str]) -> dict[str, str]:
    """Where each level ends: if a is read as b, and b as c, then a is read as c."""
    moves = {level_key(old): new for old, new in merge.items()}
    ends = {}
    for old, new in merge.items():
        passed = {level_key(old)}
        while level_key(new) not in passed and level_key(new) in moves:
            passed.add(level_key(new))
            new = moves[level_key(new)]
        if level_key(moves.get(level_key(new), new)) != level_key(new):
            raise InputError(f"The merges of {quote(old)} go round in a circle. Remove one.")
        ends[old] = new
    return ends


def merged(levels: Levels, merge: Mapping[str, str]) -> Levels:
    """Levels are found however they are spelled, and keep the table's spelling."""
    if not merge:
        return levels
    spelling = {level_key(label): label for label in levels.labels}
    names = {}
    for old, new in destinations(merge).items():
        if level_key(old) != level_key(new):
            new = spelling.setdefault(level_key(new), new)
        names[spelling.get(level_key(old), old)] = new
    return levels.renamed(names)


def is_list(table: Table, name: str, settings: Settings) -> bool:
    return (
        name != settings.target_name
        and settings.kinds.get(name, table[name].guess.feature_kind) == "list"
    )


def _held(levels: Levels, as_lists: bool) -> list[list[str]]:
    """What each label holds: itself, or the options that it lists."""
    if not as_lists:
        return [[label] for label in levels.labels]
    separator = lists.likeliest_separator(levels.labels)
    return [lists.options_in(label, separator) or [label] for label in levels.labels]


def rows_by_value(levels: Levels, as_lists: bool) -> dict[str, int]:
    """For each level that occurs, or each option."""
    rows: Counter[str] = Counter()
    for values, size in zip(
        _held(levels, as_lists), levels.tally().astype(int).tolist(), strict=True
    ):
        rows.update(dict.fromkeys(values, size))
    return {value: size for value, size in rows.items() if size}


def among(levels: Levels, wanted: Iterable[str], as_lists: bool) -> Mask:
    keys = set(map(level_key, wanted))
    found = [not keys.isdisjoint(map(level_key, values)) for values in _held(levels, as_lists)]
    return np.array(found).take(levels.codes)


def meeting(table: Table, name: str, settings: Settings) -> Mask:
    """The rows that meet one column's condition. A level counts as typed and as merged."""
    condition = settings.where[name]
    if isinstance(condition, list):
        keys = set(map(level_key, condition))
        ends = destinations(settings.merge.get(name, {}))
        wanted = [*condition, *(old for old, new in ends.items() if level_key(new) in keys)]
        return among(table[name].levels, wanted, is_list(table, name, settings))
    values = measured(table, name, condition)
    low, high = condition
    return (values >= _position(low, -np.inf)) & (values <= _position(high, np.inf))


def measured(table: Table, name: str, bounds: Range) -> Floats:
    """A column on the scale of these bounds. A day includes all of its hours."""
    column = table[name]
    if any(isinstance(bound, str) for bound in bounds):
        return np.floor(column.days(table.reading.day_first, local=True))
    if column.guess.kind == "date":
        raise InputError(f"{quote(name)} holds dates, so write its range in days, as 2024-01-31.")
    return column.numbers


def _position(bound: Bound, otherwise: float) -> float:
    if isinstance(bound, str):
        return (date.fromisoformat(bound) - _EPOCH).days
    return otherwise if bound is None else bound


def kept_rows(table: Table, settings: Settings) -> Mask:
    kept = np.ones(len(table), bool)
    for name in settings.where:
        kept &= meeting(table, name, settings)
    return kept


def check_conditions(table: Table, settings: Settings) -> None:
    """A misspelt level would otherwise lose its rows unnoticed."""
    for name, condition in settings.where.items():
        if isinstance(condition, list):
            labels = rows_by_value(table[name].levels, is_list(table, name, settings))
            known = set(map(level_key, [*labels, *settings.merge.get(name, {}).values()]))
            if absent := [label for label in condition if level_key(label) not in known]:
                raise InputError(
                    f"No row has {quoted(map(shown, absent))} in {quote(name)}, which holds "
                    f"{quoted(map(shown, labels), 10)}. Keep rows by values that it has."
                )
        elif _position(condition[0], -np.inf) > _position(condition[1], np.inf):
            raise InputError(f"The range of {quote(name)} runs backwards. Put its lower end first.")
        elif np.isnan(measured(table, name, condition)).all():
            raise InputError(
                f"{quote(name)} holds no numbers, so it has no range. List its levels."
            )


def constant_columns(table: Table, settings: Settings, names: Iterable[str]) -> set[str]:
    """Those of these columns that have one value in all the rows that are kept."""
    if not settings.where or not len(rows := np.flatnonzero(kept_rows(table, settings))):
        return set()

    def is_constant(name: str) -> bool:
        column = table[name]
        values: Floats | Ints
        if column.guess.kind == "number":
            values = column.numbers
        else:
            values = merged(column.levels, settings.merge.get(name, {})).codes
        # The first few rows rule most columns out.
        return all(len(pd.unique(values[some])) == 1 for some in (rows[:100], rows))

    return set(filter(is_constant, names))


def cut_in_two(numbers: Floats, cut: float) -> Levels:
    codes = np.where(np.isnan(numbers), 2, numbers >= cut).astype(np.int8)
    return Levels(codes, [f"< {number_label(cut)}", f"≥ {number_label(cut)}", BLANK])


def middle_cut(values: Floats, sizes: Floats) -> float:
    """A round number that splits these distinct values nearly as evenly as any can."""

    def imbalance(cut: float) -> float:
        return float(abs(sizes[values >= cut].sum() / sizes.sum() - 0.5))

    order = np.argsort(values)
    below = np.cumsum(sizes[order])[:-1] / sizes.sum()
    best = float(values[order][1 + np.abs(below - 0.5).argmin()])
    rounded = (float(f"{best:.{digits}g}") for digits in range(1, 18))
    return next(
        cut
        for cut in rounded
        if values.min() < cut <= values.max() and imbalance(cut) <= imbalance(best) + 0.05
    )
