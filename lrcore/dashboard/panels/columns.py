"""A row for each column: its kind, its contents, and whether it is used."""

from collections.abc import Mapping
from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from lrcore.analysis.summaries import summarise_column
from lrcore.dashboard import controls, display
from lrcore.dashboard.editor import Cells, editor
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.features.selection import SAME_WHERE_KEPT
from lrcore.findings import most_serious_first
from lrcore.settings import Kind

_UNUSED_DATE = "date"  # as a kind; choosing it for any column takes the chosen kind back
_KINDS = [*get_args(Kind), _UNUSED_DATE]


def show(current: Workspace) -> None:
    names = list(current.table.columns)

    def apply(cells: Cells) -> None:
        kinds = {names[row]: kind for (row, heading), kind in cells.items() if heading == "Kind"}
        use = {names[row]: use for (row, heading), use in cells.items() if heading == "Use"}
        if kinds:
            current.change(
                kinds={name: None if kind == _UNUSED_DATE else kind for name, kind in kinds.items()}
            )
        for name, kind in kinds.items():
            # A date is used by giving it a kind, even if its box was once unticked.
            if current.table[name].guess.kind == "date" and name in current.project.choices.use:
                use.setdefault(name, kind != _UNUSED_DATE)
        _use(current, use)
        st.session_state["ticking"] = not kinds

    config = st.column_config
    editor(
        "columns",
        partial(_frame, current),
        apply,
        hide_index=True,
        height="content" if len(names) <= 25 else 800,
        disabled=["Column", "Label", "Distinct", "Blanks", "Distribution", "Note"],
        column_config={
            "Use": config.CheckboxColumn(width=65, help="Whether the model uses this column."),
            "Kind": config.SelectboxColumn(
                options=_KINDS,
                required=True,
                width=110,
                help="Click twice to change. A list has several options in a cell. Days, month and "
                "weekday are for dates.",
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


def findings(current: Workspace) -> None:
    """They stand above the table, so they hold still while its boxes are being ticked."""
    if not st.session_state.pop("ticking", False):
        st.session_state["findings for"] = current.terms_key
    key = st.session_state.get("findings for")
    found = current.memo(
        "data findings", key, lambda: most_serious_first(current.selection.findings())
    )
    shown = [finding for finding in found if finding.kind not in ("left-out", "prepared")]
    display.findings(shown, "Decided while reading")


def preview(current: Workspace) -> None:
    rows = current.memo("preview", current.table, lambda: current.table.rows(slice(200)))
    labels = {
        name: st.column_config.Column(help=code(label))
        for name, label in current.table.labels.items()
    }
    display.table(rows, labels)


def _frame(current: Workspace) -> pd.DataFrame:
    used = _used(current)
    rows = []
    for name, column in current.table.columns.items():
        kind = current.settled.kind(name)
        summarise = partial(summarise_column, current.table, name, kind)
        summary = current.memo(f"column:{name}", (kind, column.blanks), summarise)
        is_unused_date = column.guess.kind == "date" and kind == "days" and name not in used
        rows.append(
            {
                "Use": name in used,
                "Column": name,
                "Label": current.codebook.label(name),
                "Kind": _UNUSED_DATE if is_unused_date else kind,
                "Distinct": summary.distinct,
                "Blanks": summary.blanks,
                "Distribution": summary.bars,
                "Note": _note(current, name, name in used),
            }
        )
    frame = pd.DataFrame(rows)
    return frame if frame["Label"].any() else frame.drop(columns="Label")


def _note(current: Workspace, name: str, is_used: bool) -> str:
    settings = current.settings
    if name in settings.targets:
        return "The target"
    if role := settings.study_columns.get(name):
        return f"The {role}"
    if is_used:
        if settings.features is None or name in settings.features:
            return ""
        return "In crosses only" if name in settings.crossed else "Unused while Crosses only is on"
    if name in current.settled.companions:
        return "Left out: it would give the target away"
    if reason := current.table[name].guess.unusable:
        return f"Left out: {reason}"
    choices = current.project.choices
    is_chosen = name in choices.use or name in choices.only_in_crosses
    return "Left out by you" if is_chosen else f"Left out: {SAME_WHERE_KEPT}"


def _change_many(current: Workspace) -> None:
    names = [name for name in current.table.columns if name not in current.settings.targets]
    hint = "Set the kind or the use of several columns."
    with st.popover("Change many at once", icon=":material/edit:", help=hint):
        hint = "Leave this empty to change all those in use."
        key = f"many#{current.serial}"
        picked = st.multiselect(
            "Columns to change",
            names,
            format_func=current.titled,
            placeholder="All in use",
            help=hint,
            key=key,
        )
        chosen = picked or sorted(_used(current))

        def make(kind: Kind) -> None:
            current.change(kinds=dict.fromkeys(chosen, kind))

        def use(wanted: bool) -> None:
            _use(current, dict.fromkeys(chosen, wanted))

        with st.container(horizontal=True):
            controls.action("Make categories", lambda: make("category"), "A weight for each value.")
            controls.action("Make numbers", lambda: make("number"), "One weight for the column.")
            controls.action("Use", lambda: use(True), "Put them in the model.")
            controls.action("Leave out", lambda: use(False), "Take them out of the model.")


def _used(current: Workspace) -> set[str]:
    return {*current.settled.main_effects, *current.settings.crossed}


def _use(current: Workspace, use: Mapping[str, bool]) -> None:
    taken = {*current.settings.targets, *current.settings.study_columns}
    current.use({name: wanted for name, wanted in use.items() if name not in taken})
