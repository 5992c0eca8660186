"""Choosing what to predict."""

from functools import partial

import pandas as pd
import streamlit as st

from lrcore.charts.grids import class_balance
from lrcore.dashboard import controls, display
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.phrases import listing, quote


def choose(current: Workspace) -> None:
    """Draws the choice even when it is a bad one, so that it can be changed."""
    targets = list(current.settings.targets)
    names = list(current.table.columns)
    is_one_hot = len(targets) > 1 or current.view.one_hot

    def set_one_hot(wanted: bool) -> None:
        current.show(one_hot=wanted)
        group = current.project.choices.one_hot
        if targets[0] not in group:
            group = current.settled.companions
        current.change(target=group if wanted and group else targets[0])

    def set_columns(chosen: list[str]) -> None:
        if chosen:
            current.show(one_hot=True)
            current.change(target=chosen[0] if len(chosen) == 1 else chosen)

    which, positive, balance = st.columns([2, 1.4, 3.6], vertical_alignment="top")
    with which:
        if is_one_hot:
            hint = "One 0/1 column for each class, with a single 1 in each row."
            box = partial(
                st.multiselect, options=names, format_func=current.titled, select_all=False
            )
            controls.bound(box, "Target columns", targets, set_columns, hint)
        else:
            controls.setting(
                st.selectbox,
                "Target",
                "target",
                "The column to predict.",
                options=names,
                format_func=current.titled,
            )
        hint = "For a target that is spread over several 0/1 columns."
        controls.bound(st.checkbox, "One-hot target", is_one_hot, set_one_hot, hint)
    with positive:
        _cut(current)
    try:
        cases = current.selection.cases
    except InputError:
        return
    if cases.target.positive:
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
        by_class = cases.observations.unweighted.class_sizes
        sizes = zip(cases.target.classes, by_class, strict=True)
        rows = [f"{size:,.0f} of {quote(label)}" for label, size in sizes]
        noun = "Trials" if current.settings.trials else "Rows"
        st.caption(sentence(f"{noun} by class: {listing(rows, 4)}"))
        display.chart(class_balance(cases.target, by_class), "balance")


def _cut(current: Workspace) -> None:
    """Offered for a number with more than two values."""
    settings = current.settings
    column = current.table[settings.targets[0]]
    if len(settings.targets) > 1 or settings.trials or column.guess.kind != "number":
        return
    values = current.memo("target values", column, lambda: pd.Series(column.numbers).nunique())
    if values > 2 or settings.cut is not None:
        hint = "Predict whether the target is at least this."
        box = partial(st.number_input, value=None, step=1.0, format="%.15g", placeholder="Not cut")
        controls.setting(box, "Cut in two at", "cut", hint)
