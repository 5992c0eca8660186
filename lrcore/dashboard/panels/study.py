"""Saying what the rows stand for: counts, trials, case weights, clusters and a prevalence."""

from functools import partial

import streamlit as st

from lrcore.dashboard import controls
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.phrases import listing

_WIDTH = 195
# For each option: its label, what it means to leave it empty, and its help.
_COLUMNS = {
    "case_weights": (
        "Case weights",
        "All count alike",
        "Sampling weights, as a survey has. Only their ratios matter.",
    ),
    "cluster": (
        "Cluster",
        "Independent rows",
        "Rows that belong together, such as one patient's visits or one school's pupils.",
    ),
    "counts": ("Row counts", "One case a row", "How many cases each row stands for."),
    "trials": (
        "Trials",
        "The target is a class",
        "Where the target counts events: how many trials they came out of.",
    ),
}


def show(current: Workspace) -> None:
    st.caption("Rows are taken as independent cases that count alike, unless you say otherwise.")
    with st.container(horizontal=True):
        for option, (label, otherwise, hint) in _COLUMNS.items():
            box = partial(
                st.selectbox,
                options=_candidates(current, option),
                format_func=current.titled,
                index=None,
                placeholder=otherwise,
                disabled=option == "trials" and len(current.settings.targets) > 1,
                width=_WIDTH,
            )
            controls.setting(box, label, option, hint)
        _prevalence(current)


def in_force(current: Workspace) -> str:
    """For the top of the page, since the controls are in a tab."""
    settings = current.settings
    parts = [f"{code(name)} is the {role}" for name, role in settings.study_columns.items()]
    if settings.prevalence:
        parts.append(f"the true prevalence is {100 * settings.prevalence:g}%")
    return f" By the study's design, {listing(parts)}." if parts else ""


def _candidates(current: Workspace, option: str) -> list[str]:
    settings = current.settings
    taken = {*settings.targets, *settings.study_columns}
    return [
        name
        for name, column in current.table.columns.items()
        if name == getattr(settings, option)
        or (name not in taken and (option == "cluster" or column.guess.kind == "number"))
    ]


def _prevalence(current: Workspace) -> None:
    share = current.settings.prevalence
    controls.bound(
        partial(st.number_input, value=None, min_value=1e-6, max_value=100 - 1e-6, step=1.0),
        "True prevalence, %",
        share and _tidy(100 * share),
        lambda percent: current.change(prevalence=percent and _tidy(percent / 100)),
        "The positive class's real share, where the table has more or less of it, as in a "
        "case-control study. It needs two classes.",
        format="%.12g",
        placeholder="As in the table",
        width=_WIDTH,
    )


def _tidy(number: float) -> float:
    """7, not 7.000000000000001."""
    return float(f"{number:.12g}")
