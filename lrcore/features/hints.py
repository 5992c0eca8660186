"""Columns that seem to say what the rows stand for, each with the option that says so."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from lrcore.arrays import Ints
from lrcore.features.cases import Cases
from lrcore.features.study import lacks_group
from lrcore.findings import Finding, Remedy
from lrcore.phrases import count, quote
from lrcore.settings import Settings
from lrcore.tables import patterns, roles
from lrcore.tables.table import Table

_COUNTS = ("freq", "count", "n")
_WEIGHT = re.compile(r"(sampl\w*|survey|design|final|case|p|ip)? ?(weights?|wgt|wght|wt)")


def study_findings(
    table: Table, settings: Settings, cases: Cases, positions: Ints
) -> Iterator[Finding]:
    yield from events_and_trials(table, settings)
    for name in (name for name, kind in cases.kinds.items() if kind == "number"):
        if not (settings.counts or settings.trials) and name.lower() in _COUNTS:
            remedy = Remedy("Use as row counts", _giving("counts", name, settings))
            message = f"{quote(name)} is used as a feature, but may count each row's cases."
            yield Finding("counts", message, (name,), "warning", (remedy,))
        if not settings.case_weights and _are_case_weights(name, cases):
            remedy = Remedy("Use as case weights", _giving("case_weights", name, settings))
            message = f"{quote(name)} is used as a feature, but may hold sampling weights."
            yield Finding("case-weights", message, (name,), "warning", (remedy,))
    if settings.cluster:
        yield from _without_cluster(table, settings.cluster, positions)
    elif found := repeated_subjects(table, settings, positions, skipping=set(cases.kinds)):
        name, subjects = found
        yield Finding(
            "repeated-subjects",
            f"{quote(name)} looks like an ID with several rows for each of its {subjects:,} "
            "values. Unless it is made the cluster, p-values take those rows as independent.",
            (name,),
            "warning",
            (as_cluster(name, settings),),
        )


def events_and_trials(table: Table, settings: Settings) -> list[Finding]:
    is_asked_for = settings.cut is not None or settings.target_name in settings.kinds
    if is_asked_for or settings.trials or len(settings.targets) > 1:
        return []
    if not (column := patterns.trials_of(table[settings.target_name], table.columns.values())):
        return []
    name = column.name
    message = (
        f"{quote(settings.target_name)} looks like a count of events out of the trials in "
        f"{quote(name)}, and not like a class. To model the chance of an event, give that column "
        "as trials."
    )
    changes = {"positive": None, **_giving("trials", name, settings)}
    remedy = Remedy(f"Use {quote(name)} as the trials", changes)
    return [
        Finding("events-and-trials", message, (settings.target_name, name), "warning", (remedy,))
    ]


def repeated_subjects(
    table: Table, settings: Settings, positions: Ints, skipping: set[str]
) -> tuple[str, int] | None:
    """A column that looks like the ID of subjects with several rows each, and how many it names."""
    rows = np.unique(positions) if settings.trials else positions
    taken = {*settings.targets, *settings.study_columns, *skipping}
    for name, column in table.columns.items():
        is_named, is_text = roles.named_as_subject(name), column.guess.kind == "category"
        if name in taken or not (is_named or is_text):
            continue
        values = (column.spellings.codes if is_text else column.numbers)[rows]
        subjects = len(pd.unique(values))
        recur = 10 <= subjects < len(values) / 1.5
        if recur and (is_named or roles.are_subjects(values, subjects)):
            return name, subjects
    return None


def as_cluster(name: str, settings: Settings) -> Remedy:
    changes = _giving("cluster", name, settings)
    if settings.intervals == "profile":
        changes["intervals"] = None
    return Remedy(f"Make {quote(name)} the cluster", changes)


def _giving(option: str, name: str, settings: Settings) -> dict[str, Any]:
    """The changes that give a column to this option, and take it out of the terms."""
    changes: dict[str, Any] = {option: name}
    if name in (features := settings.features or ()):
        changes["features"] = tuple(other for other in features if other != name)
    rest = settings.terms_without([name])
    return changes | {key: each for key, each in rest.items() if each != getattr(settings, key)}


def _are_case_weights(name: str, cases: Cases) -> bool:
    """A plain "weight" is usually a body's, unless its values average 1."""
    if not (match := _WEIGHT.fullmatch(" ".join(roles.words_of(name)))):
        return False
    values = cases.numbers(name)
    return bool(np.all(values >= 0) and (match[1] or abs(values.mean() - 1) < 0.05))


def _without_cluster(table: Table, name: str, positions: Ints) -> Iterator[Finding]:
    blank = np.zeros(len(table), bool)
    blank[positions] = lacks_group(table[name])[positions]
    if blank.any():
        message = (
            f"{quote(name)} is blank in {count(blank.sum(), 'row')}, and each is taken as a "
            f"cluster of its own: {table.where(blank)}."
        )
        yield Finding("blank-clusters", message, (name,), "warning")
