"""A second table to test a model on, read and prepared as the training table was."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lrcore.arrays import Mask
from lrcore.errors import InputError
from lrcore.features.cases import Cases, is_blank
from lrcore.features.preparation import kept_rows, with_missing_codes
from lrcore.features.selection import NOT_KEPT
from lrcore.features.study import Study
from lrcore.features.target import read_labels
from lrcore.findings import Finding
from lrcore.model import Model
from lrcore.phrases import count, quote, quoted
from lrcore.scoring.scores import Scores
from lrcore.settings import STUDY_ROLES, Settings
from lrcore.spelling import Spellings
from lrcore.tables.levels import BLANK, Levels
from lrcore.tables.options import Reading
from lrcore.tables.reader import Data, read
from lrcore.tables.table import Table

_WITHOUT = {"case_weights": "its rows count alike", "cluster": "its rows are taken as independent"}


def read_test_file(
    test: Data, model: Model, training: Table
) -> tuple[Cases, Settings, pd.Index, list[Finding]]:
    """Its cases, the settings that apply to it, each case's index in it, and what was noticed."""
    table = read(test, Reading(), replace(model.expectation, every_row=False))
    aligned = _aligned(table, model, training)
    named = {option: getattr(model.settings, option) for option in STUDY_ROLES}
    lacking = {option: name for option, name in named.items() if name not in aligned.columns}
    settings = model.settings.changed(**dict.fromkeys(lacking))

    kept, labels = kept_rows(aligned, settings), read_labels(aligned, settings)
    classes, no_target = _classes(labels, kept, model), kept & is_blank(labels)
    study = Study.read(aligned, settings, kept & ~no_target)
    unused = np.any([~kept, no_target, *study.empty_rows.values()], axis=0)
    if unused.all():
        raise InputError("No row of the test file is kept and has a target to measure against.")
    rows, seen = study.observe(np.flatnonzero(~unused), labels)
    seen = replace(seen, labels=np.take(classes, seen.labels), classes=len(model.classes))
    scored = Scores(model, table)
    values = {name: each[rows] for name, each in scored.rows.values.items()}

    findings = [*table.file_findings, *filter(None, [scored.finding])]
    if not kept.all():
        message = (
            f"{count((~kept).sum(), 'test row')} left out, with {NOT_KEPT}: {table.where(~kept)}."
        )
        findings.append(Finding("prepared", message, tuple(settings.where)))
    if no_target.any():
        message = f"Test rows with no target were left out: {table.where(no_target)}."
        findings.append(Finding("rows-left-out", message, settings.targets, "warning"))
    for option, outcome in _WITHOUT.items():
        if name := lacking.get(option):
            message = f"The test file has no {quote(name)}, so {outcome}."
            findings.append(Finding("study", message, (name,), "warning"))
    return Cases(values, model.kinds, model.target, seen), settings, table.index[rows], findings


def _aligned(table: Table, model: Model, training: Table) -> Table:
    """With the training table's names for the columns, and its codes for missing."""
    aligned, settings = replace(table, columns=model.match(table)), model.settings
    outcomes = [*settings.targets, *filter(None, [settings.trials])]
    if absent := [name for name in outcomes if name not in aligned.columns]:
        raise InputError(f"The test file needs the target, {quoted(absent)}, to measure against.")
    if absent := [name for name in settings.where if name not in aligned.columns]:
        raise InputError(f"The test file needs {quoted(absent)}, by which rows are kept.")
    codes = {name: training[name].blanks for name in (*settings.targets, *settings.where)}
    if settings.trials:
        codes[settings.target_name] = training[settings.target_name].as_entered.blanks
    return with_missing_codes(aligned, codes)


def _classes(labels: Levels, kept: Mask, model: Model) -> list[int]:
    """Each label's place among the model's classes, or -1."""
    classes = Spellings({label: k for k, label in enumerate(model.classes)})
    # Some files end each label with a full stop.
    found = [
        (classes.find(label), classes.find(label.removesuffix("."))) for label in labels.labels
    ]
    indexes = [next((k for k in pair if k is not None), -1) for pair in found]
    tally = zip(labels.labels, indexes, labels[kept].tally(), strict=True)
    if strange := [label for label, k, size in tally if k < 0 and size and label != BLANK]:
        raise InputError(
            f"The test file has the class {quoted(strange)}, but the training file has only "
            f"{quoted(model.classes)}."
        )
    return indexes
