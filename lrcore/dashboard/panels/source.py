"""Where the data comes from, and how its file was read."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from lrcore.dashboard import controls, display, session
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.model import load
from lrcore.phrases import count, on_lines, quote
from lrcore.samples import SAMPLES
from lrcore.tables.options import DELIMITERS, ENCODINGS, Reading
from lrcore.tables.reader import first_lines, sheets_of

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
        hint = "CSV or other text, a workbook, Parquet, SPSS, Stata, SAS or ARFF, zipped or not."
        controls.uploader("Upload your table", session.open_upload, hint)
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
            display.error(f"{quote(refused.name)} was not loaded. {refused.reason}")
        if refused and refused.upload:
            with st.expander("Say how to read it", expanded=True):
                _overrides(current, refused.upload, refused.reading, is_open=False)


def how_it_was_read(current: Workspace) -> None:
    reading = current.table.reading
    decided = ["with its own types"]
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
        _overrides(current, current.upload, current.project.reading, is_open=True)


def _overrides(current: Workspace, upload: Upload, asked: Reading, is_open: bool) -> None:
    decided = current.table.reading if is_open else Reading()
    key = "open" if is_open else "refused"
    sheets, text = current.memo(
        f"start of {key}",
        (upload.digest, asked),
        lambda: (sheets_of(upload.stream()), first_lines(upload.stream(), asked)),
    )

    def read_again(name: str, value: Any) -> None:
        session.read_again(upload, replace(asked, **{name: value}))

    def choice(name: str, label: str, names: dict[Any, str], hint: str) -> None:
        found = names.get(getattr(decided, name))
        texts = {None: f"Automatic ({found})" if found else "Automatic"} | names
        values = {text: value for value, text in texts.items()}
        box = partial(st.selectbox, options=list(values), width=210)
        chosen = texts[getattr(asked, name)]
        controls.bound(
            box,
            label,
            chosen,
            lambda text: read_again(name, values[text]),
            hint,
            key=f"{key}:{name}",
        )

    with st.container(horizontal=True):
        if sheets:
            choice(
                "sheet", "Sheet", {each: each for each in sheets}, "Which sheet holds the table."
            )
        for name, about in _CHOICES.items():
            if text or name not in ("encoding", "delimiter"):
                choice(name, *about)
        controls.bound(
            partial(st.number_input, value=None),
            "Lines to skip",
            asked.skip_rows,
            partial(read_again, "skip_rows"),
            min_value=0,
            max_value=10_000,
            step=1,
            placeholder=f"Automatic ({decided.skip_rows or 0})",
            key=f"{key}:skip",
            help="Titles and notes above the table.",
            width=210,
        )
    if text:
        st.caption("The start of the file, in this encoding")
        st.code(text, language=None)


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
    return f"{count(read, 'row')} read, {left_out}, {len(selection.cases):,} used."


def restore_settings(current: Workspace) -> None:
    def adopt(upload: Upload) -> None:
        current.adopt(load(upload.stream()))
        session.mention(f"The settings of {quote(upload.name)} are now in use.")

    with st.expander(":gray[Reuse a saved model's settings]"):
        hint = "Its target, columns, crosses, solver and threshold are applied to the open table."
        controls.uploader("Model file (JSON)", adopt, hint)
