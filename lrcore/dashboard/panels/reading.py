"""How a file was read, and the controls that override it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from lrcore.dashboard import controls, session
from lrcore.dashboard.text import code
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.workspace import Workspace
from lrcore.tables.options import DELIMITERS, ENCODINGS, OF_SHEET, OF_TEXT, OF_TYPED, Reading
from lrcore.tables.reader import first_lines, sheets_of
from lrcore.tables.table import Table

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


def of_open(current: Workspace) -> None:
    table = current.table
    asked = current.project.reading
    fields = OF_TYPED if not table.reading.delimiter else OF_SHEET if table.is_sheet else OF_TEXT
    title = f":gray[How the file was read: {', '.join(_decisions(table))}]"
    with st.expander(title, key="reading"):
        again = partial(session.visit().read_again, current.upload)
        _overrides(again, asked, table.reading, table.sheets, fields, "open")
        if "encoding" in fields:
            _preview(
                current.memo(
                    "open text", asked, partial(first_lines, current.upload.stream(), asked)
                )
            )


def of_refused(current: Workspace, upload: Upload, asked: Reading) -> None:
    sheets, text = _start_of(current, upload, asked, "refused file")
    with st.expander("Say how to read it", expanded=len(sheets) > 1 or asked != Reading()):
        again = partial(session.visit().read_again, upload)
        _overrides(again, asked, Reading(), sheets, OF_TEXT if text else OF_SHEET, "refused")
        _preview(text)


def of_file_to_score(current: Workspace, upload: Upload, is_in_doubt: bool) -> None:
    def again(reading: Reading) -> None:
        current.show(scored_reading=reading)

    asked = current.view.scored_reading
    sheets, text = _start_of(current, upload, asked, "file to score")
    with st.expander(":gray[How the file was read]", expanded=is_in_doubt or asked != Reading()):
        _overrides(again, asked, Reading(), sheets, OF_TEXT if text else OF_SHEET, "scored")


def _start_of(
    current: Workspace, upload: Upload, asked: Reading, role: str
) -> tuple[list[str], str]:
    """Its sheets, and its first lines if it is text."""

    def look() -> tuple[list[str], str]:
        return sheets_of(upload.stream()), first_lines(upload.stream(), asked)

    return current.memo(role, (upload.digest, asked), look)


def _decisions(table: Table) -> list[str]:
    reading = table.reading
    decided = []
    if reading.sheet is not None:
        name = code(str(reading.sheet))
        decided.append(f"sheet {name}" if table.is_sheet else name)
    if not reading.delimiter:
        return [*decided, "with its own names and types"]
    if not table.is_sheet:
        decided += [
            ENCODINGS.get(reading.encoding or "", str(reading.encoding)),
            DELIMITERS.get(reading.delimiter, code(reading.delimiter)),
        ]
    line = 1 + (reading.skip_rows or 0)
    return [
        *decided,
        "decimal comma" if reading.decimal == "," else "decimal point",
        f"header on line {line}" if reading.header else "no header",
    ]


def _overrides(
    apply: Callable[[Reading], object],
    asked: Reading,
    decided: Reading,
    sheets: Sequence[str],
    fields: Sequence[str],
    key: str,
) -> None:
    def read_again(name: str, value: Any) -> None:
        apply(replace(asked, **{name: value}))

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
        if len(sheets) > 1:
            hint = "Which sheet of a workbook, or which file in a zip, holds the table."
            choice("sheet", "Sheet or table", {each: each for each in sheets}, hint)
        for name in fields:
            if name in _CHOICES:
                choice(name, *_CHOICES[name])
        if "skip_rows" in fields:
            usual = f"Automatic ({decided.skip_rows or 0})"
            box = partial(
                st.number_input,
                value=None,
                min_value=0,
                max_value=10_000,
                placeholder=usual,
                width=210,
            )
            skip = partial(read_again, "skip_rows")
            hint = "Titles and notes above the table."
            controls.bound(box, "Lines to skip", asked.skip_rows, skip, hint, key=f"{key}:skip")


def _preview(text: str) -> None:
    if text:
        st.caption("Lines of the file, in this encoding")
        st.code(text, language=None)
