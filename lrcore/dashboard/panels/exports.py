"""Every form that the model can be taken away in."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from lrcore.dashboard import controls, results
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.export.files import recipe, weights_csv, zipped
from lrcore.export.report import report
from lrcore.model import Model
from lrcore.scoring.sql import is_too_wide_to_list
from lrcore.sql.dialects import DIALECTS

Build = Callable[[], str | bytes]

_ABOUT = {
    "report.html": (
        "Report (HTML)",
        "Odds ratios, checks, held-out results and methods, in one file that opens offline.",
    ),
    "weights.csv": ("Weights (CSV)", "A row for each weight, in your units, with its interval."),
    "model.json": ("Model (JSON)", "For this page, `lrcore.load` and `lrcore predict`."),
    "model.py": ("Python module", "Scores a row with the standard library alone."),
    "refit.py": ("Code to refit", "The lines of Python that reproduce this exact fit."),
    "model.sql": ("SQL query", "One SELECT that scores a table inside your database."),
    "sql-weights.csv": ("Table for the query", "Load it as {weights}: the query joins it."),
}


def offer(current: Workspace, model: Model, version: str, trained: Result | None) -> None:
    """Without `trained`, the model is a saved one, and only its scoring code can be made."""
    files = st.container()
    dialect, table, joins = _choose_sql(current, model)
    weights = f"{table}_weights"
    builds: dict[str, Build] = {
        "model.json": model.to_json,
        "model.py": model.to_python,
        "model.sql": partial(model.to_sql, table, dialect, weights if joins else None),
    }
    if joins:
        builds["sql-weights.csv"] = lambda: model.weights_table().to_csv(index=False)
    if trained:
        builds |= _about_the_fit(current, trained)
    held_out = results.how_held_out(current), current.view.costs, current.project.title
    state = version, model.threshold, dialect, table, joins, held_out

    def download(label: str, build: Build, name: str, hint: str, **options: Any) -> None:
        file = results.file_name(current, name, trained.fit if trained else None)
        with st.container(horizontal=True, vertical_alignment="center"):
            controls.download(label, build, file, state, hint, width=190, **options)
            st.caption(hint)

    def whole() -> bytes:
        return zipped({name: build() for name, build in builds.items()})

    with files:
        download("Everything (zip)", whole, "lrcore.zip", "All the files below.", type="primary")
        for name, (label, about) in _ABOUT.items():
            if name in builds:
                download(label, builds[name], name, about.format(weights=code(weights)))
    if trained:
        with st.expander("Show the code to refit"):
            st.code(builds["refit.py"](), language="python")


def _choose_sql(current: Workspace, model: Model) -> tuple[str, str, bool]:
    """The dialect, the table to score, and whether the query joins a table of weights."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "The database that will run the query."
        titles = {name: dialect.title for name, dialect in DIALECTS.items()}
        dialect = controls.pick(
            "SQL dialect", "dialect", titles, hint, format_func=titles.get, width=190
        )
        hint = "The table to score, such as sales.customers."
        typed = controls.view(st.text_input, "SQL table", "sql_table", hint, width=220)
        hint = "This model has so many weights that a query which lists them may not run."
        joins = is_too_wide_to_list(model) and controls.view(
            st.toggle, "Join a table of weights", "joins_weights", hint
        )
    return dialect, ".".join(part for part in typed.strip().split(".") if part) or "data", joins


def _about_the_fit(current: Workspace, trained: Result) -> dict[str, Build]:
    fit, project = trained.fit, current.project
    evaluation = results.held_out(current, fit)
    return {
        "report.html": lambda: report(
            fit,
            evaluation(),
            project.source.name,
            project.threshold,
            project.view.costs,
            project.title,
        ),
        "weights.csv": partial(weights_csv, fit),
        "refit.py": partial(recipe, fit, project.source.name, project.reading, project.threshold),
    }
