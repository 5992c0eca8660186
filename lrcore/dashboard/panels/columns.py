"""A row for each column: its kind, its contents, and whether it is used."""

from collections.abc import Mapping
from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from lrcore.analysis.summaries import summarise_column
from lrcore.dashboard import controls
from lrcore.dashboard.workspace import Workspace
from lrcore.features.cases import features_of
from lrcore.settings import Kind

_KINDS = list(get_args(Kind))


def editor(current: Workspace) -> None:
    settings, table = current.settings, current.table
    names, used = list(table.columns), _used(current)
    rows = []
    for name, column in table.columns.items():
        kind = settings.kinds.get(name, column.guess.feature_kind)
        summary = current.memo(f"column:{name}", kind, partial(summarise_column, table, name, kind))
        role = (
            "The target"
            if name in settings.targets
            else "The row counts"
            if name == settings.counts
            else ""
        )
        why_not = (
            f"Left out: {column.guess.unusable}" if column.guess.unusable else "Left out by you"
        )
        note = role or ("" if name in used else why_not)
        rows.append(
            (name in used, name, kind, summary.distinct, summary.blanks, summary.bars, note)
        )
    frame = pd.DataFrame(
        rows, columns=["Use", "Column", "Kind", "Distinct", "Blanks", "Distribution", "Note"]
    )
    key = f"columns#{current.serial}#{current.view.get('edits', 0)}"

    def apply() -> None:
        edits = {
            names[int(row)]: edit for row, edit in st.session_state[key]["edited_rows"].items()
        }
        # A new key gives a fresh editor, with no edits pending.
        current.view["edits"] = current.view.get("edits", 0) + 1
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


def change_many(current: Workspace) -> None:
    names = [name for name in current.table.columns if name not in current.settings.targets]
    with st.popover(
        "Change many at once",
        icon=":material/edit:",
        help="Set the kind or the use of several columns.",
    ):
        hint = "Leave this empty to change all those in use."
        picked = st.multiselect(
            "Columns to change",
            names,
            placeholder="All in use",
            help=hint,
            key=f"many#{current.serial}",
        )
        chosen = picked or sorted(_used(current))
        actions = {
            "Make categories": (
                partial(current.change, kinds=dict.fromkeys(chosen, "category")),
                "A weight for each value.",
            ),
            "Make numbers": (
                partial(current.change, kinds=dict.fromkeys(chosen, "number")),
                "One weight for the column.",
            ),
            "Use": (
                partial(_set_use, current, dict.fromkeys(chosen, True)),
                "Put them in the model.",
            ),
            "Leave out": (
                partial(_set_use, current, dict.fromkeys(chosen, False)),
                "Take them out of the model.",
            ),
        }
        with st.container(horizontal=True):
            for label, (run, hint) in actions.items():
                controls.action(label, run, help=hint)


def _used(current: Workspace) -> set[str]:
    return {*features_of(current.table, current.settings), *sum(current.settings.crosses, ())}


def _set_use(current: Workspace, use: Mapping[str, bool]) -> None:
    if use:
        before = features_of(current.table, current.settings)
        current.use(
            [name for name in current.table.columns if use.get(name, name in before)],
            dropping=[n for n in use if not use[n]],
        )
