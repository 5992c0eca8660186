"""The coefficient table, and the downloads of the weights."""

from functools import partial
from typing import Any

import streamlit as st

from lrcore.dashboard import controls, display, results
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import code, sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.export.files import covering_most_rows, tidied_weights, weights_csv
from lrcore.fitting.fit import Fit

UNCERTAINTY = {"std_error": "Std. error", "ci_low": "95% from", "ci_high": "to"}

_MOST_ROWS = 1_000
_MOST_UNSEARCHED = 50


def downloads(current: Workspace, trained: Result) -> None:
    model = results.model(current, trained)
    version = (trained.version, model.threshold)
    name = results.file_name(current, "weights.csv", trained.fit)
    hint = "A row for each weight, in your units, with its interval."
    build = partial(weights_csv, trained.fit)
    controls.download("Weights (CSV)", build, name, trained.version, hint, type="primary")
    name = results.file_name(current, "model.json", trained.fit)
    hint = "All that is needed to score new rows, here or in Python."
    controls.download("Model (JSON)", model.to_json, name, version, hint)


def p_value_column(fit: Fit) -> dict[str, Any]:
    label = "p-value (optimistic)" if fit.settings.searched else "p-value"
    return display.numbers("%.2g", p_value=label)


def about_intervals(fit: Fit) -> str:
    if not fit.inference.at_optimum:
        return "These weights are not an optimum, so they have no intervals or p-values."
    if fit.trained.penalty.selects:
        return "The lasso chose these weights from the same rows, so no interval would hold."
    if fit.inference.covariance is None:
        return "A model this wide has no intervals or p-values."
    if fit.trained.penalty.shrinks:
        return "Under ridge there are no p-values. Any intervals are 95%."
    if fit.settings.searched:
        return (
            "Intervals are 95%. Terms were found by a search, so these and the p-values are "
            "optimistic."
        )
    return "Intervals are 95%."


def missing_intervals(fit: Fit) -> None:
    for finding in fit.model_findings:
        if finding.kind == "no-intervals":
            st.caption(sentence(finding.message))
            display.remedies(finding.remedies, "intervals")


def _choose_intervals(current: Workspace) -> None:
    hint = (
        "Automatic gives only intervals that hold. Wald's are the estimate ± 1.96 errors. The "
        "profile of the likelihood is more exact, and slow on a large table."
    )
    controls.bound(
        partial(controls.one_of, options=["automatic", "wald", "profile"]),
        "Intervals",
        current.settings.intervals or "automatic",
        lambda new: current.change(intervals=None if new == "automatic" else new),
        hint,
        format_func=str.capitalize,
    )


def table(current: Workspace, trained: Result) -> None:
    fit = trained.fit
    rows = current.memo("fit:weights", trained, partial(tidied_weights, fit))
    if len(rows) > _MOST_UNSEARCHED:
        hint = "Show only the terms that contain this text."
        if wanted := controls.view(st.text_input, "Find a term", "term_filter", hint, width=320):
            rows = rows[rows["term"].str.contains(wanted, case=False, regex=False)]
    more = ""
    if len(rows) > _MOST_ROWS:
        more = (
            f" These are the {_MOST_ROWS:,} of {len(rows):,} that cover most rows; the CSV "
            "has them all."
        )
        rows = covering_most_rows(rows, _MOST_ROWS)
    columns = display.numbers("%.5g", weight="Weight", estimate="Estimate", **UNCERTAINTY)
    columns |= {"class": "Class", "term": "Term", "rows": "Rows", "note": "Note"}
    target = fit.model.target
    meaning = "An estimate is a contrast with the reference, in log-odds"
    if target.positive:
        rows = rows.drop(columns="class")
        meaning += f" of {code(target.event(target.classes[1]))}"
    else:
        meaning += f" against {code(target.classes[fit.contrasts.reference_class])}"
    if "weight" in rows:
        meaning += "; a weight is what the model scores with"
    display.table(rows, columns | p_value_column(fit))
    st.caption(f"{meaning}. {about_intervals(fit)}{more}")
    if current.settings.intervals or not fit.trained.penalty.shrinks:
        _choose_intervals(current)
