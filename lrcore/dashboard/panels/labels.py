"""The user's own names for columns and levels, and the amounts that effects are stated for."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from lrcore.codebook import Codebook
from lrcore.dashboard.editor import Cells, editor
from lrcore.dashboard.results import Result
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.fitting.effects.labelling import checked
from lrcore.fitting.effects.variables import variables
from lrcore.phrases import quote

_MOST_LEVELS = 20
_FIELDS = {"Label": "labels", "Per": "per", "At": "at"}


class _Entry(NamedTuple):
    column: str
    level: str = ""

    @property
    def key(self) -> str:
        return f"{self.column}={self.level}" if self.level else self.column


def edit(current: Workspace, trained: Result) -> None:
    entries = current.memo("fit:entries", trained, partial(_entries, trained))

    def frame() -> pd.DataFrame:
        book = current.project.codebook
        rows = [
            (
                *entry,
                book.labels.get(entry.key, ""),
                _typed([book.per[entry.key]] if entry.key in book.per else []),
                _typed(book.at.get(entry.key, ())),
            )
            for entry in entries
        ]
        return pd.DataFrame(rows, columns=["Column", "Level", *_FIELDS])

    def apply(cells: Cells) -> None:
        fields = current.project.codebook.model_dump()
        for (row, heading), text in cells.items():
            field, entry = _FIELDS[heading], entries[row]
            fields[field].pop(entry.key, None)
            if text := (text or "").strip():
                given = Codebook.of(**{field: {entry.key: _read(field, entry, text)}})
                fields[field] |= getattr(
                    checked(given, trained.fit.selection, trained.fit.contrasts), field
                )
        current.relabel(Codebook(**fields))

    text = st.column_config.TextColumn
    editor(
        f"labels {hash(tuple(entries))}",  # its edits are by row, so other rows get another editor
        frame,
        apply,
        hide_index=True,
        disabled=["Column", "Level"],
        column_config={
            "Label": text(width="large", max_chars=200, help="What to call it in the results."),
            "Per": text(help="The amount of a number that its ratio is for, such as 10."),
            "At": text(
                help="Values of a number to compare, such as 40 20 60. The first is the reference."
            ),
        },
    )
    st.caption(
        "Click a cell twice to type. A unit goes after a comma: `Age, years` with a Per of 10 "
        "reads “Age, per 10 years”. Labels are saved with the project."
    )


def _entries(trained: Result) -> list[_Entry]:
    fit, entries = trained.fit, []
    for name, variable in variables(fit.selection.cases, fit.contrasts, Codebook()).items():
        entries.append(_Entry(name))
        if variable.form in ("levels", "options") and len(variable.points) <= _MOST_LEVELS:
            entries += [_Entry(name, point.text) for point in variable.points]
    target = fit.model.target
    return [*entries, *(_Entry(target.name, label) for label in ("", *target.classes))]


def _typed(values: Any) -> str:
    return " ".join(f"{value:.12g}" for value in values)


def _read(field: str, entry: _Entry, text: str) -> object:
    if field == "labels":
        return text
    if entry.level:
        raise InputError("Per and At are for a number, and a level has only a label.")
    try:
        return (
            float(text) if field == "per" else [float(part.rstrip(",;")) for part in text.split()]
        )
    except ValueError:
        raise InputError(
            f"{quote(text)} can't be read. Per takes one number, such as 0.5, and At several, with "
            "spaces between them."
        ) from None
