"""Scoring a file."""

from functools import partial

import pandas as pd
import streamlit as st

from lrcore.dashboard import controls, display, results
from lrcore.dashboard.text import code, sentence
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.errors import InputError
from lrcore.export.files import file_stem
from lrcore.export.scored import ScoredFile
from lrcore.export.spreadsheet import for_excel
from lrcore.model import Model, load
from lrcore.phrases import count, listing, quote
from lrcore.solvers.run import Monitor

_PREVIEW_ROWS = 100
_MOST_SCORED_AT_ONCE = 2**23  # bytes of the open table, which nobody has asked to score


def choose_files(current: Workspace) -> None:
    def keep_model(upload: Upload) -> None:
        current.view["saved model"] = upload, load(upload.stream())

    rows, model = st.columns(2, gap="medium")
    with rows:
        controls.uploader(
            "File to score",
            partial(current.keep, "to score"),
            help="It needs the model's columns, in any order.",
        )
    with model:
        controls.uploader(
            "Saved model (optional)",
            keep_model,
            help="A model JSON from earlier. No training data is needed.",
        )


def name_saved_model(current: Workspace) -> None:
    if saved := current.view.get("saved model"):
        upload, model = saved
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(
                f"This page is using {code(upload.name)}, which predicts {code(model.target.name)}."
            )
            controls.action(
                "Use the current model",
                lambda: current.view.pop("saved model"),
                help="Forget the saved one.",
            )


def score(current: Workspace, model: Model, version: str) -> None:
    upload: Upload = current.view.get("to score", current.upload)
    summary, notices, row = (
        st.container(),
        st.container(),
        st.container(horizontal=True, vertical_alignment="center"),
    )
    with row:
        button = st.container(width="content")
        hint = "Adds the three columns that speak most for each row's prediction."
        reasons = controls.view(st.toggle, "Give reasons", "reasons", False, help=hint)
    whole = upload is not current.upload or len(upload.content) < _MOST_SCORED_AT_ONCE
    key = upload, version, model.threshold, reasons
    try:
        scored, preview = results.computed(
            current, "scoring", key, partial(_survey, model, upload, reasons, whole)
        )
    except InputError as error:
        summary.error(
            f"{code(upload.name)} can't be scored. {sentence(str(error))}", icon=":material/error:"
        )
        return
    with summary:
        name = "the open table" if upload is current.upload else quote(upload.name)
        if whole:
            tally = listing(
                [
                    f"{size:,.0f} as {quote(f'{model.target.name} = {label}')}"
                    for label, size in zip(model.classes, scored.predicted, strict=True)
                ]
            )
            at = f" at a threshold of {model.threshold:g}" * model.target.is_binary
            display.lead(f"Scored {count(scored.rows, 'row')} of {name}{at}: {tally}.")
        else:
            display.lead(f"These are the first rows of {name}. The download scores them all.")
    with notices:
        display.findings(
            scored.findings if upload is not current.upload else [], "Notes on these rows"
        )
    with button:
        controls.download(
            "Scored file (CSV)",
            lambda: for_excel(
                b"".join(ScoredFile(model, upload.stream(), reasons, upload.reading).csv())
            ),
            f"{file_stem(upload.name)}-scored.csv",
            (upload.digest, *key[1:]),
            type="primary",
            help="Your columns as typed, then the probabilities, the prediction and any note.",
        )
    added = len(model.classes) + 2 + 3 * reasons
    st.dataframe(
        preview,
        hide_index=True,
        column_order=[*preview.columns[-added:], *preview.columns[:-added]],
    )


def _survey(
    model: Model, upload: Upload, reasons: bool, whole: bool, monitor: Monitor
) -> tuple[ScoredFile, pd.DataFrame]:
    """Scores the file for its tallies, keeping only its first rows."""
    monitor.stage = "Scoring"
    scored, preview = ScoredFile(model, upload.stream(), reasons, upload.reading), pd.DataFrame()
    for rows in scored:
        preview = preview if len(preview) else rows.head(_PREVIEW_ROWS)
        monitor.fraction, scored.reasons = scored.fraction, False
        if not whole or monitor.interrupt.is_set():
            break
    return scored, preview
