"""Choosing what to predict."""

import streamlit as st

from lrcore.charts.grids import class_balance
from lrcore.dashboard import controls, display
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.phrases import listing, quote


def choose(current: Workspace) -> None:
    """Draws the choice even when it is a bad one, so that it can be changed."""
    settings, names = current.settings, list(current.table.columns)
    is_one_hot = len(settings.targets) > 1 or current.view.get("one_hot", False)

    def set_one_hot(wanted: bool) -> None:
        current.view["one_hot"] = wanted
        current.change(target=settings.targets[0])

    def set_columns(chosen: list[str]) -> None:
        if chosen:
            current.view["one_hot"] = True
            current.change(target=chosen[0] if len(chosen) == 1 else chosen)

    which, positive, balance = st.columns([2, 1.4, 3.6], vertical_alignment="top")
    with which:
        if is_one_hot:
            controls.bound(
                st.multiselect,
                "Target columns",
                list(settings.targets),
                set_columns,
                options=names,
                select_all=False,
                help="One 0/1 column for each class, with a single 1 in each row.",
            )
        else:
            controls.setting(
                st.selectbox, "Target", "target", options=names, help="The column to predict."
            )
        hint = "For a target that is spread over several 0/1 columns."
        controls.bound(st.checkbox, "One-hot target", is_one_hot, set_one_hot, help=hint)
    try:
        cases = current.selection.cases
    except InputError:
        return
    if cases.target.is_binary:
        with positive:
            controls.bound(
                st.selectbox,
                "Positive class",
                cases.target.classes[1],
                lambda label: current.change(positive=label),
                options=sorted(cases.target.classes),
                help="The class whose probability the model gives.",
            )
    with balance:
        sizes = zip(cases.target.classes, cases.class_sizes, strict=True)
        st.caption(
            sentence(
                "Rows by class: "
                f"{listing([f'{size:,.0f} of {quote(label)}' for label, size in sizes], 4)}"
            )
        )
        display.chart(class_balance(cases.target, cases.class_sizes), "balance")
