"""Scoring a file."""

import io
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from lrcore.dashboard import controls, display, ledger, waiting
from lrcore.dashboard.panels.reading import of_file_to_score
from lrcore.dashboard.text import code
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.export.files import file_stem
from lrcore.export.scored import ScoredFile
from lrcore.export.workbook import MOST_ROWS
from lrcore.model import Model, load
from lrcore.phrases import count, listing, quote
from lrcore.solvers.solve import Monitor
from lrcore.tables.formats.base import TWO_WAYS, UNUSUAL
from lrcore.tables.options import Reading
from lrcore.tables.source import unique_names

_PREVIEW_ROWS = 100
_BYTES_PER_NEW_CELL = 25
_BYTES_PER_WORKBOOK_CELL = 350
_MOST_SCORED_UNASKED = 2**22  # bytes of the open table


def choose_rows(current: Workspace) -> None:
    def keep(upload: Upload) -> None:
        current.keep("to score", upload)
        current.show(scored_reading=Reading())

    controls.uploader("File to score", keep, "It needs the model's columns, in any order.")


def choose_model(current: Workspace) -> None:
    def keep_model(upload: Upload) -> None:
        _load(current, upload)  # so that a damaged one is refused
        current.keep("model", upload)

    with st.expander(":gray[Score with a saved model instead]"):
        hint = "A model JSON from earlier. No training data is needed."
        controls.uploader("Saved model", keep_model, hint)


def _load(current: Workspace, upload: Upload) -> Model:
    return current.memo("saved model", upload, lambda: load(upload.stream()))


def saved_model(current: Workspace, upload: Upload) -> Model:
    """Says that it is in use, and offers the way back."""
    model = _load(current, upload)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(
            f"This page is using {code(upload.name)}, which predicts {code(model.target.name)}."
        )
        forget = partial(current.files.pop, "model")
        controls.action("Use the current model", forget, "Forget the saved one.")
    return model


def score(current: Workspace, model: Model, version: str) -> None:
    upload = current.files.get("to score", current.upload)
    is_own = upload is current.upload
    reading = current.project.reading if is_own else current.view.scored_reading
    summary = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="content")
        hint = "Adds the three columns that speak most for each row's prediction."
        reasons = controls.view(st.toggle, "Give reasons", "reasons", hint)
    key = (upload.digest, reading, version, model.threshold, reasons)

    def scored_file(**options: Any) -> ScoredFile:
        return ScoredFile(model, upload.buffer(), reasons, reading, **options)

    widths = {}
    with summary:
        if is_own and len(upload.content) > _MOST_SCORED_UNASKED:
            display.lead("These are the open table's first rows. The download scores them all.")
            rows, preview = len(current.table), _first_rows(current, model)
        else:
            try:
                work = partial(_survey, scored_file)
                scored, preview = waiting.computed(current, "scoring", key, work)
            except InputError as error:
                display.error(f"{quote(upload.name)} can't be scored. {error}")
                if not is_own:
                    of_file_to_score(current, upload, is_in_doubt=True)
                return
            rows = scored.rows
            if preview[note := preview.columns[len(model.classes) + 1]].any():
                widths[note] = st.column_config.TextColumn(width=260)
            _summarise(scored, upload.name, with_notes=not is_own)
            if not is_own:
                kinds = {finding.kind for finding in scored.findings}
                of_file_to_score(current, upload, is_in_doubt=bool(kinds & {TWO_WAYS, UNUSUAL}))
    with buttons:
        new_cells = rows * (len(model.classes) + (4 if reasons else 1))
        _downloads(scored_file, upload, key, rows, new_cells, preview.shape[1])
    display.table(preview, widths)


def _downloads(
    scored_file: Callable[[], ScoredFile],
    upload: Upload,
    key: Hashable,
    rows: int,
    new_cells: int,
    columns: int,
) -> None:
    """Each is built in memory, on a click."""
    csv_bytes = 3 * len(upload.content) + _BYTES_PER_NEW_CELL * new_cells
    workbook_bytes = csv_bytes + _BYTES_PER_WORKBOOK_CELL * rows * columns

    def csv() -> bytes:
        with ledger.shared.reserve("This download", csv_bytes):
            return scored_file().whole()

    def workbook() -> bytes:
        with ledger.shared.reserve("This download", workbook_bytes):
            scored_file().write_workbook(content := io.BytesIO())
            return content.getvalue()

    if not ledger.shared.has_room(csv_bytes):
        st.warning(
            "There isn't enough free memory here for the scored file. Try again later, or use "
            "`lrcore predict`."
        )
        return
    name = f"{file_stem(upload.name)}-scored"
    hint = "Your columns as typed, then the probabilities, the prediction and any note."
    controls.download("Scored file (CSV)", csv, f"{name}.csv", key, hint, type="primary")
    fits = rows <= MOST_ROWS and ledger.shared.has_room(workbook_bytes)
    hint = "The same rows, as a workbook." if fits else "This file is too large for a workbook."
    controls.download("Excel", workbook, f"{name}.xlsx", key, hint, disabled=not fits)


def _summarise(scored: ScoredFile, name: str, with_notes: bool) -> None:
    model = scored.model
    labels = (quote(model.target.event(label)) for label in model.classes)
    tally = listing(
        [f"{size:,.0f} as {label}" for label, size in zip(labels, scored.predicted, strict=True)]
    )
    at = f" at a threshold of {model.threshold:g}" if model.target.positive else ""
    display.lead(f"Scored {count(scored.rows, 'row')} of {quote(name)}{at}: {tally}.")
    display.findings(scored.findings if with_notes else [], "Notes on these rows")


def _first_rows(current: Workspace, model: Model) -> pd.DataFrame:
    """From the cases in memory, so that a large file isn't read again."""
    # A row of trials may stand behind two cases.
    places, firsts = np.unique(current.selection.positions[: 2 * _PREVIEW_ROWS], return_index=True)
    cases = current.selection.cases[firsts[:_PREVIEW_ROWS]]
    shares = model.probabilities(dict(cases.values), len(cases))
    added = pd.DataFrame(shares.T, columns=[f"p_{label}" for label in model.classes])
    typed = current.table.rows(places[:_PREVIEW_ROWS])
    rows = pd.concat([added, typed.reset_index(drop=True)], axis=1)
    return rows.set_axis(unique_names(list(rows.columns))[0], axis=1)


def _survey(
    scored_file: Callable[..., ScoredFile], monitor: Monitor
) -> tuple[ScoredFile, pd.DataFrame]:
    """Scores the file for its tallies. Keeps only its first rows, with the new columns first."""
    monitor.stage = "Scoring"
    scored = scored_file(progress=partial(setattr, monitor, "fraction"))
    added = len(scored.model.classes) + (5 if scored.reasons else 2)
    preview = pd.DataFrame()
    for rows in scored:
        preview = preview if len(preview) else rows.head(_PREVIEW_ROWS)
        scored.reasons = False  # only the preview shows them
        if monitor.interrupt.is_set():
            break
    return scored, preview[[*preview.columns[-added:], *preview.columns[:-added]]]
