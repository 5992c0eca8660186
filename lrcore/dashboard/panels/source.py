"""Where the data comes from, and what became of its rows."""

import streamlit as st

from lrcore.dashboard import controls, display, project_file, session
from lrcore.dashboard.panels import keeping, reading
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.workspace import Workspace
from lrcore.model import load
from lrcore.phrases import count, on_lines, quote
from lrcore.samples import SAMPLES


def choose(current: Workspace) -> None:
    keeping.about(current)
    own, sample = st.columns(2, gap="medium")
    with own:
        hint = "CSV or other text, a workbook, Parquet, SPSS, Stata, SAS, ARFF, a zip or a project."
        controls.uploader("Upload your table", session.visit().open_file, hint)
    with sample:
        controls.bound(
            st.selectbox,
            "Or try a sample",
            current.upload.sample,
            lambda name: session.visit().open_sample(name) if name else None,
            options=list(SAMPLES),
            format_func=lambda name: SAMPLES[name].title,
            index=None,
            placeholder="Choose a sample",
            help="Each comes with settings that suit it.",
        )
        if current.upload.sample:
            st.caption(SAMPLES[current.upload.sample].shows)


def refusal(current: Workspace) -> None:
    visit = session.visit()
    if refused := visit.refusal:
        display.error(f"{quote(refused.name)} was not loaded. {refused.reason}")
        if refused.upload:
            reading.of_refused(current, refused.upload, refused.reading)
        hint = "Put this message away. The open table and its settings are as they were."
        controls.action("Keep the open table", visit.dismiss_refusal, hint)


def account_of_rows(current: Workspace) -> str:
    """Rows read, left out and used, so that none goes missing unannounced."""
    selection = current.selection
    table = selection.table
    reasons = [
        f"{len(lines):,} as {reason} ({on_lines(lines)})"
        for reason, lines in table.left_out.items()
    ]
    reasons += [
        f"{rows.sum():,} with {reason} ({table.where(rows)})"
        for reason, rows in selection.left_out.items()
    ]
    read = len(table) + sum(map(len, table.left_out.values()))
    left_out = f"left out {'; '.join(reasons)}" if reasons else "none left out"
    return f"{count(read, 'row')} read, {left_out}, {selection.rows_used:,} used."


def restore_settings(current: Workspace) -> None:
    def adopt(upload: Upload) -> None:
        if project_file.is_project(upload):
            current.resume(project_file.read(upload.content)[1])
        else:
            current.adopt(load(upload.stream()))
        session.mention(f"The settings of {quote(upload.name)} are now in use.")

    with st.expander(":gray[Reuse the settings of a saved model or project]"):
        hint = "Its target, columns, crosses, solver and threshold are applied to the open table."
        controls.uploader("Model file (JSON) or project", adopt, hint)
