"""A row for each column: its kind, its contents, and whether it is used."""

from collections.abc import Mapping
from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from lrcore.analysis.summaries import summarise_column
from lrcore.dashboard import controls
from lrcore.dashboard.workspace import Workspace
from lrcore.features.selection import features_of
from lrcore.settings import Kind

_KINDS = list(get_args(Kind))


def editor(current: Workspace) -> None:
    table = current.table
    names = list(table.columns)
    used = _used(current)
    rows = []
    for name, column in table.columns.items():
        kind = current.settings.kinds.get(name, column.guess.feature_kind)
        summary = current.memo(f"column:{name}", kind, partial(summarise_column, table, name, kind))
        note = _note(current, name, name in used)
        rows.append(
            (name in used, name, kind, summary.distinct, summary.blanks, summary.bars, note)
        )
    frame = pd.DataFrame(
        rows, columns=["Use", "Column", "Kind", "Distinct", "Blanks", "Distribution", "Note"]
    )
    key = f"columns#{current.serial}#{st.session_state.setdefault('edits', 0)}"

    def apply() -> None:
        edits = {
            names[int(row)]: edit for row, edit in st.session_state[key]["edited_rows"].items()
        }
        st.session_state["edits"] += 1  # a new key gives a fresh editor, with no edits pending
        current.change(kinds={name: edit["Kind"] for name, edit in edits.items() if "Kind" in edit})
        _set_use(current, {name: edit["Use"] for name, edit in edits.items() if "Use" in edit})

    config = st.column_config
    st.data_editor(
        frame,
        key=key,
        on_change=controls.callback("columns", apply),
        hide_index=True,
        height="content" if len(frame) <= 25 else 800,
        disabled=list(frame.columns.difference(["Use", "Kind"])),
        column_config={
            "Use": config.CheckboxColumn(width=65, help="Whether the model uses this column."),
            "Kind": config.SelectboxColumn(
                options=_KINDS,
                required=True,
                help="Click twice to change. Days, month and weekday are for dates.",
            ),
            "Distinct": config.NumberColumn(format="localized", width=75),
            "Blanks": config.NumberColumn(format="localized", width=70),
            "Distribution": config.BarChartColumn(
                y_min=0, color="gray", help="A histogram, or the most frequent levels."
            ),
            "Note": config.TextColumn(width="large"),
        },
    )
    _change_many(current)


def preview(current: Workspace) -> None:
    rows = current.memo("preview", 0, lambda: current.table.rows(slice(200)))
    st.dataframe(rows, hide_index=True, placeholder="")


def _note(current: Workspace, name: str, is_used: bool) -> str:
    if name in current.settings.targets:
        return "The target"
    if name == current.settings.counts:
        return "The row counts"
    if is_used:
        return ""
    reason = current.table[name].guess.unusable
    return f"Left out: {reason}" if reason else "Left out by you"


def _change_many(current: Workspace) -> None:
    names = [name for name in current.table.columns if name not in current.settings.targets]
    hint = "Set the kind or the use of several columns."
    with st.popover("Change many at once", icon=":material/edit:", help=hint):
        hint = "Leave this empty to change all those in use."
        key = f"many#{current.serial}"
        picked = st.multiselect(
            "Columns to change", names, placeholder="All in use", help=hint, key=key
        )
        chosen = picked or sorted(_used(current))

        def make(kind: Kind) -> None:
            current.change(kinds=dict.fromkeys(chosen, kind))

        def use(wanted: bool) -> None:
            _set_use(current, dict.fromkeys(chosen, wanted))

        with st.container(horizontal=True):
            controls.action("Make categories", lambda: make("category"), "A weight for each value.")
            controls.action("Make numbers", lambda: make("number"), "One weight for the column.")
            controls.action("Use", lambda: use(True), "Put them in the model.")
            controls.action("Leave out", lambda: use(False), "Take them out of the model.")


def _used(current: Workspace) -> set[str]:
    return {*features_of(current.table, current.settings), *sum(current.settings.crosses, ())}


def _set_use(current: Workspace, use: Mapping[str, bool]) -> None:
    if use:
        before = features_of(current.table, current.settings)
        kept = [name for name in current.table.columns if use.get(name, name in before)]
        current.use(kept, dropping=[name for name in use if not use[name]])
