"""The rows and columns of a table that a fit uses, read as the settings say."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from lrcore.arrays import Ints, Mask
from lrcore.errors import InputError
from lrcore.features import hints, preparation
from lrcore.features.cases import Cases, is_blank
from lrcore.features.shapes import check_cross, check_monotone, check_shapes
from lrcore.features.steps import steps
from lrcore.features.study import Study
from lrcore.features.target import decide_target, read_labels
from lrcore.findings import Finding, RemediableError
from lrcore.lazy import cached_property
from lrcore.phrases import count, quote
from lrcore.settings import STUDY_ROLES, Settings
from lrcore.tables import patterns
from lrcore.tables.column import Values
from lrcore.tables.formats import Format, learn
from lrcore.tables.guess import IS_ID, MOSTLY_DIFFERENT
from lrcore.tables.levels import BLANK, Levels
from lrcore.tables.notes import column_findings, found_blanks, unused_findings
from lrcore.tables.roles import named_as_id
from lrcore.tables.table import Table

T = TypeVar("T")

NOT_KEPT = "a value that is not kept"
SAME_WHERE_KEPT = "it has the same value in every row that is kept"


@dataclass(frozen=True, eq=False)
class Selection:
    """A table seen through the settings."""

    table: Table
    settings: Settings  # with every column named as the table names it, and `features` filled in
    cases: Cases
    left_out: Mapping[str, Mask]  # rows of the table, by reason
    asked: Settings  # the same, with `features` as they were given
    formats: Mapping[str, Format]
    rows: Ints | slice

    @cached_property
    def positions(self) -> Ints:
        """Where the cases stand in the table. A row of trials may stand behind two."""
        return np.arange(len(self.table))[self.rows]

    @property
    def chosen_by_user(self) -> bool:
        return self.asked.features is not None

    @property
    def rows_used(self) -> int:
        return len(self.table) - sum(int(rows.sum()) for rows in self.left_out.values())

    def findings(self) -> Iterator[Finding]:
        table, settings = self.table, self.settings
        yield from table.file_findings
        yield from patterns.merged_cells(table.columns.values())
        yield from steps(table, settings)
        for reason, rows in self.left_out.items():
            if reason != NOT_KEPT:
                message = (
                    f"{count(rows.sum(), 'row')} left out, with {reason}: {table.where(rows)}."
                )
                yield Finding("rows-left-out", message, settings.targets, "warning")
        kinds = dict(self.cases.kinds)
        if len(settings.targets) == 1 and table[settings.target_name].guess.kind == "category":
            kinds[settings.target_name] = "category"
        for name, kind in kinds.items():
            for finding in column_findings(
                table[name], kind, table.where, settings.merge.get(name, {})
            ):
                if not _is_settled(finding, settings):
                    yield finding
        yield from self._target_findings()
        if not self.chosen_by_user:
            used = {*kinds, *settings.targets, *settings.study_columns}
            unused = [table[name] for name in table.columns if name not in used]
            yield from unused_findings(unused)
            for name in (column.name for column in unused if not column.guess.unusable):
                yield Finding("left-out", f"{quote(name)} is left out: {SAME_WHERE_KEPT}.", (name,))
        yield from hints.study_findings(table, self.asked, self.cases, self.positions)

    def _target_findings(self) -> Iterator[Finding]:
        table, settings = self.table, self.settings
        features = [table[name] for name in self.cases.kinds]
        for target in (table[name] for name in settings.targets):
            is_settled = settings.trials or target.name in settings.missing_codes
            if target.guess.kind != "category" and not is_settled:
                yield from found_blanks(target, table.where)
            yield from patterns.blank_beside_target(target, features)


def _is_settled(finding: Finding, settings: Settings) -> bool:
    """Whether the user has already said how the column is to be read."""
    (name,) = finding.columns
    if finding.kind in ("codes", "lists"):
        return name in settings.kinds
    if finding.kind in ("far-values", "false-zeros"):
        return name in settings.missing_codes and not settings.missing_codes[name]
    return finding.kind == "missing-codes" and name in settings.missing_codes


def select(table: Table, asked: Settings) -> Selection:
    if not len(table):
        raise InputError("The table has no rows.")
    settings = named = _named_as_in(table, asked)
    table = preparation.with_missing_codes(table, settings.missing_codes)
    preparation.check_conditions(table, settings)
    settings = _with_features(table, settings)
    names = list(dict.fromkeys([*(settings.features or ()), *sum(settings.crosses, ())]))
    kinds = {name: settings.kinds.get(name) or table[name].guess.feature_kind for name in names}
    check_shapes(settings, kinds)
    formats, values = {}, {}
    for name, kind in kinds.items():
        formats[name], read = learn(table[name], kind, table.reading.day_first)
        values[name] = _merged(name, read, settings.merge.get(name))
    kept = preparation.kept_rows(table, settings)
    labels = read_labels(table, settings)
    unwanted = {NOT_KEPT: ~kept}
    if BLANK in labels.labels:
        unwanted["no target"] = is_blank(labels)
    study = Study.read(table, settings, ~np.any(list(unwanted.values()), axis=0))
    left_out = _rows_to_leave_out(unwanted | study.empty_rows, values, settings)
    rows: Ints | slice = slice(None)
    if left_out and not len(rows := np.flatnonzero(~np.any(list(left_out.values()), axis=0))):
        raise InputError(f"No rows are left: every one has {' or '.join(left_out)}.")
    rows, seen = study.observe(rows, labels)
    if settings.cluster and not np.ptp(np.asarray(seen.clusters)):
        raise InputError(
            f"Every row has the same {quote(settings.cluster)}, and one cluster is too few for "
            "standard errors. Choose a column that tells many apart."
        )
    try:
        target, classes = decide_target(replace(labels, codes=seen.labels), seen.counts, settings)
    except RemediableError as error:
        found = hints.events_and_trials(table, named)
        remedies = [remedy for each in found for remedy in each.remedies]
        message = " ".join(map(str, [error, *found]))
        raise RemediableError(message, *remedies, *error.remedies) from None
    seen = replace(seen, labels=classes, classes=len(target.classes))
    if not isinstance(rows, slice):
        values = {name: each[rows] for name, each in values.items()}
    cases = Cases(values, kinds, target, seen)
    check_monotone(settings, cases)
    return Selection(table, settings, cases, left_out, named, formats, rows)


def _named_as_in(table: Table, settings: Settings) -> Settings:
    def named(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(table[name].name for name in names))

    def keyed(by_column: Mapping[str, T]) -> dict[str, T]:
        """A one-hot target has a name, but no column."""
        group = settings.target_name if len(targets) > 1 else None
        return {
            name if name == group else table[name].name: each for name, each in by_column.items()
        }

    targets = named(settings.targets)
    study = {option: getattr(settings, option) for option in STUDY_ROLES}
    crosses: dict[frozenset[str], tuple[str, ...]] = {}
    for cross in map(named, settings.crosses):
        check_cross(cross)
        crosses.setdefault(frozenset(cross), cross)
    named_as_in_table = {
        "target": targets[0] if len(targets) == 1 else targets,
        "features": settings.features and named(settings.features),
        "crosses": tuple(crosses.values()),
        "monotone": {table[name].name: way for name, way in settings.monotone.items()},
        "smooth": named(settings.smooth),
        "binned": {table[name].name: edges for name, edges in settings.binned.items()},
        **{option: table[name].name if name else None for option, name in study.items()},
        "where": {table[name].name: each for name, each in settings.where.items()},
        "missing_codes": {table[name].name: each for name, each in settings.missing_codes.items()},
        "kinds": {table[name].name: kind for name, kind in settings.kinds.items()},
        "merge": keyed(settings.merge),
        "reference": keyed(settings.reference),
    }
    return settings.model_copy(update=named_as_in_table)


def _with_features(table: Table, settings: Settings) -> Settings:
    features = features_of(table, settings)
    roles = dict.fromkeys(settings.targets, "target")
    for option, role in STUDY_ROLES.items():
        if (name := getattr(settings, option)) and roles.setdefault(name, role) != role:
            raise InputError(f"{quote(name)} can't be both the {roles[name]} and the {role}.")
    for name in {*features, *settings.crossed, *settings.shaped, *settings.monotone} & roles.keys():
        raise InputError(f"{quote(name)} is the {roles[name]}, so it can't be a feature too.")
    if (
        not features
        and not settings.crosses
        and (settings.features is None or not settings.intercept)
    ):
        raise InputError(
            "There is no column to predict from. Choose at least one feature or cross."
        )
    return settings.model_copy(update={"features": features})


def features_of(table: Table, settings: Settings) -> tuple[str, ...]:
    """The main effects: those chosen, or else each column that is usable or named in an option."""
    crossed = settings.crossed
    if settings.features is not None:
        bent = (name for name in (*settings.shaped, *settings.monotone) if name not in crossed)
        return tuple(dict.fromkeys((*settings.features, *bent)))
    named = {*settings.kinds, *settings.shaped, *settings.monotone, *crossed}
    taken = {*settings.targets, *settings.study_columns}
    usable = {name for name, column in table.columns.items() if not column.guess.unusable}
    usable |= _repeated_by_counts(table, settings)
    usable -= preparation.constant_columns(table, settings, usable - taken)
    used = (usable | named) - taken
    return tuple(name for name in table.columns if name in used)


def _repeated_by_counts(table: Table, settings: Settings) -> set[str]:
    """Columns that look like IDs line by line, though each value stands for several cases."""
    if (counted := settings.trials or settings.counts) is None:
        return set()
    cases, repeated = np.nansum(table[counted].numbers), set()
    for name, column in table.columns.items():
        if column.guess.unusable in (IS_ID, MOSTLY_DIFFERENT) and not named_as_id(name):
            distinct = np.count_nonzero(column.levels.tally())
            numbers_the_lines = distinct == len(table) and column.guess.kind == "number"
            if distinct <= cases / 2 and not numbers_the_lines:
                repeated.add(name)
    return repeated


def _merged(name: str, values: Values, merge: Mapping[str, str] | None) -> Values:
    if not merge:
        return values
    if not isinstance(values, Levels):
        raise InputError(
            f"{quote(name)} is not read as categories, so it has no levels to merge. Make it "
            "a category with kinds."
        )
    return preparation.merged(values, merge)


def _rows_to_leave_out(
    reasons: dict[str, Mask], values: Mapping[str, Values], settings: Settings
) -> dict[str, Mask]:
    """Each row under the first reason that it has."""
    if settings.missing == "drop" and values:
        reasons["a blank value"] = np.any([is_blank(each) for each in values.values()], axis=0)
    left_out: dict[str, Mask] = {}
    for reason, rows in reasons.items():
        for earlier in left_out.values():
            rows = rows & ~earlier
        if rows.any():
            left_out[reason] = rows
    return left_out
