"""Where the data comes from, and how its file was read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from lrcore.dashboard import controls, session
from lrcore.dashboard.text import code, sentence
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.model import load
from lrcore.phrases import count, on_lines, quote
from lrcore.samples import SAMPLES
from lrcore.tables.options import DELIMITERS, ENCODINGS, Reading

_CHOICES: dict[str, tuple[str, dict[Any, str], str]] = {
    "encoding": ("Encoding", ENCODINGS, "Change this if letters look garbled."),
    "delimiter": ("Delimiter", DELIMITERS, "What separates the fields of a row."),
    "decimal": (
        "Decimal mark",
        {".": "point: 1,234.5", ",": "comma: 1.234,5"},
        "How fractions are written.",
    ),
    "header": (
        "First row",
        {True: "names the columns", False: "is data"},
        "Whether the table has a header.",
    ),
    "day_first": (
        "Dates",
        {True: "day first", False: "month first"},
        "How to read 03/04/2024, where a column doesn't show it.",
    ),
}


def choose(current: Workspace) -> None:
    own, sample = st.columns(2, gap="medium")
    with own:
        hint = "CSV, TSV, text, .xlsx or .parquet, with a row for each case."
        controls.uploader("Upload your table", session.open_upload, help=hint)
    with sample:
        controls.bound(
            st.selectbox,
            "Or try a sample",
            current.upload.sample,
            lambda name: session.open_sample(name) if name else None,
            options=list(SAMPLES),
            format_func=lambda name: SAMPLES[name].title,
            index=None,
            placeholder="Choose a sample",
            help="Each comes with settings that suit it.",
        )
        if current.upload.sample:
            st.caption(SAMPLES[current.upload.sample].shows)
    with st.container():
        if refused := session.refusal():
            st.error(
                f"{code(refused.name)} was not loaded. {sentence(refused.reason)}",
                icon=":material/error:",
            )
        if refused and refused.upload:
            with st.expander("Say how to read it"):
                _overrides(current, refused.upload, Reading(), (), "refused")


def how_it_was_read(current: Workspace) -> None:
    table, reading = current.table, current.table.reading
    decided = ["Parquet"]
    if reading.delimiter:
        form = (
            f"{ENCODINGS.get(reading.encoding or '', reading.encoding)}, "
            f"{DELIMITERS.get(reading.delimiter)}"
        )
        line = 1 + (reading.skip_rows or 0)
        decided = [
            form if reading.sheet is None else f"sheet {code(str(reading.sheet))}",
            "decimal comma" if reading.decimal == "," else "decimal point",
            f"header on line {line}" if reading.header else "no header",
        ]
    with st.expander(f":gray[How the file was read: {', '.join(decided)}]", key="reading"):
        _overrides(current, current.upload, reading, table.sheets, "open")


def _overrides(
    current: Workspace, upload: Upload, decided: Reading, sheets: Sequence[str], key: str
) -> None:
    def read_again(name: str, value: Any) -> None:
        session.open_upload(replace(upload, reading=replace(upload.reading, **{name: value})))
        reopened = session.workspace()
        if upload is current.upload and list(reopened.table.columns) == list(current.table.columns):
            reopened.restore(current.settings)

    def choice(name: str, label: str, names: dict[Any, str], hint: str) -> None:
        found = names.get(getattr(decided, name))
        values = {f"Automatic ({found})" if found else "Automatic": None} | {
            text: value for value, text in names.items()
        }
        chosen = next(
            text for text, value in values.items() if value == getattr(upload.reading, name)
        )
        controls.bound(
            st.selectbox,
            label,
            chosen,
            lambda text: read_again(name, values[text]),
            options=list(values),
            key=f"{key}:{name}",
            help=hint,
            width=210,
        )

    with st.container(horizontal=True):
        if sheets:
            choice(
                "sheet", "Sheet", {name: name for name in sheets}, "Which sheet holds the table."
            )
        for name, about in _CHOICES.items():
            if not sheets or name not in ("encoding", "delimiter"):
                choice(name, *about)
        controls.bound(
            partial(st.number_input, value=None),
            "Lines to skip",
            upload.reading.skip_rows,
            partial(read_again, "skip_rows"),
            min_value=0,
            max_value=10_000,
            step=1,
            placeholder=f"Automatic ({decided.skip_rows or 0})",
            key=f"{key}:skip",
            help="Titles and notes above the table.",
            width=210,
        )


def account_of_rows(current: Workspace) -> str:
    """Rows read, left out and used, so that none goes missing unannounced."""
    table, selection = current.table, current.selection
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
    return f"{count(read, 'row')} read, {left_out}, {len(selection.cases):,} used."


def restore_settings(current: Workspace) -> None:
    def adopt(upload: Upload) -> None:
        current.adopt(load(upload.stream()))
        session.mention(f"The settings of {quote(upload.name)} are now in use.")

    with st.expander(":gray[Reuse a saved model's settings]"):
        hint = "Its target, columns, crosses, solver and threshold are applied to the open table."
        controls.uploader("Model file (JSON)", adopt, help=hint)
