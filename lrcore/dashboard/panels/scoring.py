"""Scoring a file."""

from functools import partial

import pandas as pd
import streamlit as st

from lrcore.dashboard import controls, display, ledger, results
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.errors import InputError
from lrcore.export.files import file_stem
from lrcore.export.scored import ScoredFile
from lrcore.model import Model, load
from lrcore.phrases import count, listing, quote
from lrcore.solvers.solve import Monitor
from lrcore.tables.options import Reading
from lrcore.tables.source import unique_names

_PREVIEW_ROWS = 100
_MOST_SCORED_UNASKED = 2**22  # bytes of the open table


def choose_files(current: Workspace) -> None:
    def keep_model(upload: Upload) -> None:
        _load(current, upload)  # so that a damaged one is refused
        current.keep("model", upload)

    rows, model = st.columns(2, gap="medium")
    with rows:
        hint = "It needs the model's columns, in any order."
        controls.uploader("File to score", partial(current.keep, "to score"), hint)
    with model:
        hint = "A model JSON from earlier. No training data is needed."
        controls.uploader("Saved model (optional)", keep_model, hint)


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
    reading = current.project.reading if upload is current.upload else Reading()
    summary = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        hint = "Adds the three columns that speak most for each row's prediction."
        reasons = controls.view(st.toggle, "Give reasons", "reasons", hint)
    key = (upload.digest, reading, version, model.threshold, reasons)
    rows = len(current.table)

    def size() -> int:
        """The download is built in memory: the file's cells, and 25 bytes for each new one."""
        return 3 * len(upload.content) + 25 * rows * (len(model.classes) + (4 if reasons else 1))

    def whole_file() -> bytes:
        with ledger.shared.reserve("This download", size()):
            return ScoredFile(model, upload.buffer(), reasons, reading).whole()

    with summary:
        if upload is current.upload and len(upload.content) > _MOST_SCORED_UNASKED:
            display.lead("These are the open table's first rows. The download scores them all.")
            preview = _first_rows(current, model)
        else:
            try:
                work = partial(_survey, model, upload, reasons, reading)
                scored, preview = results.computed(current, "scoring", key, work)
            except InputError as error:
                display.error(f"{quote(upload.name)} can't be scored. {error}")
                return
            rows = scored.rows
            _summarise(scored, upload.name, with_notes=upload is not current.upload)
    with button:
        name = f"{file_stem(upload.name)}-scored.csv"
        hint = "Your columns as typed, then the probabilities, the prediction and any note."
        if ledger.shared.has_room(size()):
            controls.download("Scored file (CSV)", whole_file, name, key, hint, type="primary")
        else:
            st.warning(
                "There isn't enough free memory here for the scored file. Try again "
                "later, or use `lrcore predict`."
            )
    st.dataframe(preview, hide_index=True, placeholder="")


def _summarise(scored: ScoredFile, name: str, with_notes: bool) -> None:
    model = scored.model
    labels = (quote(f"{model.target.name} = {label}") for label in model.classes)
    tally = listing(
        [f"{size:,.0f} as {label}" for label, size in zip(labels, scored.predicted, strict=True)]
    )
    at = f" at a threshold of {model.threshold:g}" if model.target.positive else ""
    display.lead(f"Scored {count(scored.rows, 'row')} of {quote(name)}{at}: {tally}.")
    display.findings(scored.findings if with_notes else [], "Notes on these rows")


def _first_rows(current: Workspace, model: Model) -> pd.DataFrame:
    """From the cases in memory, so that a large file isn't read again."""
    cases = current.selection.cases[:_PREVIEW_ROWS]
    shares = model.probabilities(dict(cases.values), len(cases))
    added = pd.DataFrame(shares.T, columns=[f"p_{label}" for label in model.classes])
    typed = current.table.rows(current.selection.positions[:_PREVIEW_ROWS])
    rows = pd.concat([added, typed.reset_index(drop=True)], axis=1)
    return rows.set_axis(unique_names(list(rows.columns))[0], axis=1)


def _survey(
    model: Model, upload: Upload, reasons: bool, reading: Reading, monitor: Monitor
) -> tuple[ScoredFile, pd.DataFrame]:
    """Scores the file for its tallies. Keeps only its first rows, with the new columns first."""
    monitor.stage = "Scoring"
    progress = partial(setattr, monitor, "fraction")
    scored = ScoredFile(model, upload.buffer(), reasons, reading, progress=progress)
    preview = pd.DataFrame()
    for rows in scored:
        preview = preview if len(preview) else rows.head(_PREVIEW_ROWS)
        scored.reasons = False  # only the preview shows them
        if monitor.interrupt.is_set():
            break
    added = len(model.classes) + (5 if reasons else 2)
    return scored, preview[[*preview.columns[-added:], *preview.columns[:-added]]]
