"""Every form that the model can be taken away in."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from lrcore.analysis.evaluation import Evaluation
from lrcore.analysis.splits import Scheme
from lrcore.dashboard import controls, results
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.export.files import recipe, weights_csv, zipped
from lrcore.export.report import report
from lrcore.fitting.fit import Fit
from lrcore.model import Model
from lrcore.scoring.sql import is_too_wide_to_list
from lrcore.solvers.solve import Monitor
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
    "model.sql": ("SQL query", "One SELECT that scores a table inside your database."),
    "sql-weights.csv": ("Table for the query", "Load it as {weights}: the query joins it."),
    "refit.py": ("Code to refit", "The lines of Python that reproduce this exact fit."),
}


def offer(current: Workspace, model: Model, version: str, trained: Result | None) -> None:
    """Without `trained`, the model is a saved one, and only its scoring code can be made."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        everything = st.container(width="content")
        hint = "The database that will run the query."
        dialect = controls.pick(
            "SQL dialect",
            "dialect",
            DIALECTS,
            hint,
            format_func=lambda name: DIALECTS[name].title,
            width=180,
        )
        hint = "The table to score, such as sales.customers."
        table = controls.view(st.text_input, "SQL table", "sql_table", hint, width=220)
        hint = "This model has so many weights that a query which lists them may not run."
        joins = is_too_wide_to_list(model) and controls.view(
            st.toggle, "Join a table of weights", "joins_weights", hint
        )
    table = ".".join(part for part in table.strip().split(".") if part) or "data"
    builds: dict[str, Build] = {"model.json": model.to_json, "model.py": model.to_python}
    weights = f"{table}_weights"
    builds["model.sql"] = partial(model.to_sql, table, dialect, weights if joins else None)
    if joins:
        builds["sql-weights.csv"] = lambda: model.weights_table().to_csv(index=False)
    if trained:
        builds |= _about_the_fit(current, trained)
    held_out = results.how_held_out(current), current.project.view.costs, current.project.title
    state = version, model.threshold, dialect, table, joins, held_out

    def whole() -> bytes:
        return zipped({name: build() for name, build in builds.items()})

    with everything:
        file = results.file_name(current, "lrcore.zip")
        controls.download(
            "Everything (zip)", whole, file, state, "All the files below.", type="primary"
        )
    for name, (label, about) in _ABOUT.items():
        if name in builds:
            about = about.format(weights=code(weights))
            with st.container(horizontal=True, vertical_alignment="center"):
                file = results.file_name(current, name)
                controls.download(label, builds[name], file, state, about, width=190)
                st.caption(about)
    if trained:
        with st.expander("Show the code to refit"):
            st.code(builds["refit.py"](), language="python")


def held_out(current: Workspace, fit: Fit) -> Callable[[], Evaluation | str]:
    """For a download: gives the evaluation, or the reason why there is none."""
    how = results.how_held_out(current) or Scheme()
    job = current.job("evaluation", (current.fit_key, how))

    def evaluation() -> Evaluation | str:
        if fit.stop == "stopped":
            return "Training was stopped early."
        try:
            if job and not job.is_abandoned:
                return job.result()
            return results.evaluate(fit.selection, how, Monitor())
        except InputError as error:
            return str(error)

    return evaluation


def _about_the_fit(current: Workspace, trained: Result) -> dict[str, Build]:
    fit, project = trained.fit, current.project
    evaluation = held_out(current, fit)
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
