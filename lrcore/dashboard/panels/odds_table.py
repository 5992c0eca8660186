"""The table of odds ratios for a paper, with its forest plot and its methods."""

from functools import partial

import streamlit as st

from lrcore.charts.results import MOST_RATIOS
from lrcore.dashboard import controls, display, results
from lrcore.dashboard.panels import labels
from lrcore.dashboard.results import Result
from lrcore.dashboard.workspace import Workspace
from lrcore.export.paper import FORMATS, forest
from lrcore.export.paper.layout import Layout
from lrcore.export.paper.markup import fragment

_MOST_UNSCROLLED = 40
# Findings that leave predictions sound, but could put wrong figures into a paper.
_DOUBTS = ("repeated-subjects", "few-clusters", "case-weights", "counts", "may-be-categories")
_TABLES = {
    ".docx": ("Word", "The table, its notes and the methods, ready for a manuscript."),
    ".xlsx": ("Excel", "The table as printed, and a sheet of its unrounded numbers."),
    ".tex": ("LaTeX", "A longtable to input, and the methods."),
    ".html": ("HTML", "The table and the methods as one page."),
}
_PICTURES = {
    ".svg": ("SVG", "The whole table's forest plot, for print at any size."),
    ".png": ("PNG", "The whole table's forest plot, at 300 dots an inch."),
}


def show(current: Workspace, trained: Result, label: str) -> None:
    for index, finding in enumerate(trained.fit.findings):
        if finding.kind in _DOUBTS:
            display.alert(finding, f"doubt:{index}")
    layout = _table(current, trained)
    display.expander("Labels and units", "labels", partial(labels.edit, current, trained))
    _forest(current, trained, label)
    if layout:
        if len(layout.lines) <= forest.MOST_LINES:
            _downloads(current, trained, layout, "forest", _PICTURES)
        st.markdown("**Methods**")
        st.code(layout.methods, language=None, wrap_lines=True)


def _table(current: Workspace, trained: Result) -> Layout | None:
    """None while a large model's table waits to be asked for."""
    asked: set[bool] = current.memo("fit:table asked", current.fit_key, set)
    if current.is_large and not asked:
        hint = "Its crude ratios and tests take two more fits for each column."
        controls.action("Build the table", lambda: asked.add(True), hint, icon=":material/table:")
        return None
    layout = results.derived(current, "table", trained.version, partial(Layout.of, trained.fit))
    _downloads(current, trained, layout, "odds-ratios", _TABLES)
    with st.container(
        height=800 if len(layout.lines) > _MOST_UNSCROLLED else "content", border=False
    ):
        st.html(current.memo("fit:table", layout, partial(fragment, layout)))
    return layout


def _downloads(
    current: Workspace,
    trained: Result,
    layout: Layout,
    stem: str,
    forms: dict[str, tuple[str, str]],
) -> None:
    with st.container(horizontal=True):
        for suffix, (name, hint) in forms.items():
            file = results.file_name(current, stem + suffix)
            controls.download(name, partial(FORMATS[suffix], layout), file, trained.version, hint)


def _forest(current: Workspace, trained: Result, label: str) -> None:
    draw = partial(trained.charts.odds_ratios, label)
    display.chart(current.memo("fit:forest", (trained, label), draw), "forest")
    st.caption(f"Adjusted odds ratios, up to {MOST_RATIOS}, with the most important columns first.")
