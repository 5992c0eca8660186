"""A published app that has a model and its results, but no table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from lrcore.dashboard import controls, display, session, shell
from lrcore.dashboard.panels import holdout, keeping, references, scoring, share, what_if
from lrcore.dashboard.panels.effects import HELD_FIXED
from lrcore.dashboard.project import View
from lrcore.dashboard.text import code
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.visit import Visit
from lrcore.dashboard.workspace import Workspace
from lrcore.model import load
from lrcore.phrases import count
from lrcore.publishing import folder
from lrcore.publishing.disclosure import scored_differently
from lrcore.publishing.redaction import FEWEST_ROWS
from lrcore.publishing.showcase import PublishedProbe, Showcase

# The panels keep a visitor's choices and files in a workspace, which needs a table. None shows it.
_NO_TABLE = b"x,y\n1,no\n2,yes\n3,no\n4,yes\n"
_LINKED = {"explained_class", "profile", "what_if_columns", "what_if"}


@dataclass(frozen=True)
class _Pages:
    shown: Showcase
    probe: PublishedProbe

    def explain(self, current: Workspace) -> None:
        keeping.about(current)
        label = references.choose_class(self.probe)
        effects = self.shown.effects[label]
        words, ranking = st.columns([3, 2], gap="medium")
        with words:
            display.bullets(effects.sentences)
            st.caption(f"{HELD_FIXED} Any intervals are 95%.")
        with ranking:
            st.markdown("**Columns by importance**")
            display.chart(go.Figure(self.shown.importance), "importance")
        views: dict[str, Callable[[], None]] = {}
        if effects.ratios:
            views["Odds ratios"] = lambda: display.chart(go.Figure(effects.ratios), "forest")
        if self.shown.profiles:
            views["One column"] = self._profile
        if views:
            display.tabs("explain tab", views)

    def _profile(self) -> None:
        profiles, hint = self.shown.profiles, "The column to vary."
        name = controls.pick(
            "Column", "profile", profiles, hint, format_func=self.probe.title, width=280
        )
        display.chart(go.Figure(profiles[name]), "profile")
        st.caption("The other columns are held at their median or most frequent value.")

    def evaluate(self, current: Workspace) -> None:
        if not (held_out := self.shown.held_out):
            st.info("This model was published without held-out results.")
            return
        display.lead(held_out.verdict)
        holdout.headline(pd.DataFrame(held_out.metrics, dtype=float))
        sides = st.columns(2)
        for index, (name, chart) in enumerate(held_out.charts.items()):
            with sides[index % 2]:
                st.markdown(f"**{name}**")
                display.chart(go.Figure(chart), name)
        for table in held_out.tables:
            holdout.figures(pd.DataFrame(table))

    def what_if(self, current: Workspace) -> None:
        what_if.show(current, self.probe, self.shown.columns, references.choose_class(self.probe))

    def predict(self, current: Workspace) -> None:
        model = self.probe.model
        scoring.choose_rows(current)
        st.caption(f"The model needs {', '.join(map(code, model.kinds)) or 'no column'}.")
        if model.target.positive:
            hint = f"Predict {code(model.target.event(model.target.positive))} from here up."
            box = partial(st.number_input, min_value=0.0, max_value=1.0, step=0.05, format="%g")
            controls.bound(
                box, "Threshold", current.threshold, current.set_threshold, hint, width=180
            )
        if "to score" in current.files:
            scoring.score(current, model.with_threshold(current.threshold), "published")


@cache
def _published(home: Path, version: float) -> _Pages:
    """All visitors share it, and none can change it."""
    shown = Showcase.model_validate_json((home / folder.SHOWCASE).read_bytes())
    return _Pages(shown, PublishedProbe(load(home / folder.MODEL), shown))


def run(home: Path) -> None:
    published = _published(home, (home / folder.SHOWCASE).stat().st_mtime)
    shown = published.shown

    def page(title: str, icon: str, draw: Callable[[Workspace], None], **options: Any) -> st.Page:
        def run_page() -> None:
            current = shell.heading(title)
            for caution in shown.cautions:
                st.warning(caution, icon=":material/warning:")
            draw(current)

        return st.Page(run_page, title=title, icon=f":material/{icon}:", **options)

    pages = [
        page("Explain", "lightbulb", published.explain, url_path="home", default=True),
        page("Explain", "lightbulb", published.explain, url_path="explain", visibility="hidden"),
        page("Evaluate", "fact_check", published.evaluate, url_path="evaluate"),
        page("What if", "tune", published.what_if, url_path="what-if"),
        page("Predict", "rocket_launch", published.predict, url_path="predict"),
    ]
    chosen = shell.frame(pages, shown.title or "lrcore", partial(_start, published))
    _sidebar(published, session.workspace())
    shell.draw(chosen)


def _start(published: _Pages, visit: Visit) -> None:
    shown = published.shown
    if visit.workspace is None:
        visit.open_file(Upload("Published model", _NO_TABLE))
    current = visit.workspace
    assert current is not None
    current.note(title=shown.title, notes=shown.notes)
    current.set_threshold(published.probe.model.threshold)
    try:
        view = View.model_validate_json(st.query_params.get("view", "{}"))
        threshold = st.query_params.get("threshold", current.threshold)
        current.project = current.project.changed(view=view, threshold=threshold)
    except ValueError:
        visit.message = "This link's settings are damaged, so the model opened with its own."


def _sidebar(published: _Pages, current: Workspace) -> None:
    shown, target = published.shown, published.probe.named_target
    outcome = code(target.event(target.positive) if target.positive else target.name)
    query = {}
    if (view := current.view.model_dump_json(include=_LINKED, exclude_defaults=True)) != "{}":
        query["view"] = view
    if current.threshold != published.probe.model.threshold:
        query["threshold"] = str(current.threshold)
    with st.sidebar:
        st.markdown(f"**Target**  \n{outcome}  \n:gray[Fitted to {count(shown.rows, 'row')}]")
        share.offer(query, "A link to this page, with your choices and what-if values.")
        note = "The author's rows are not part of this app."
        if some := shown.rows_scored_differently:
            note += (
                f" Nor are values that fewer than {FEWEST_ROWS} rows have. "
                f"{scored_differently(some, shown.rows)}"
            )
        st.caption(note)
        keeping.privacy()
