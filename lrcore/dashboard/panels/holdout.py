"""Choosing how rows are held out, and comparing runs on the same rows."""

from functools import partial

import pandas as pd
import streamlit as st

from lrcore.analysis.evaluation import Evaluation, Scheme
from lrcore.analysis.verdict import METRIC_NAMES
from lrcore.dashboard import controls, results
from lrcore.dashboard.runs import PastRun
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.features.cases import select
from lrcore.solvers.run import Monitor
from lrcore.tables.table import Table

_WAYS = {
    "At random": "Shuffled folds, or one split on a large table.",
    "By group": "Keeps each customer's, patient's or site's rows together.",
    "By time": "Predicts later rows from earlier ones.",
    "A second file": "Trains on this table, and tests on another.",
}


def choose(current: Workspace) -> Scheme | Upload | None:
    """None until the choice is complete."""
    columns = {
        name: column
        for name, column in current.table.columns.items()
        if name not in current.settings.targets
    }
    how: Scheme | Upload | None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = " ".join(f"{way}: {what[0].lower()}{what[1:]}" for way, what in _WAYS.items())
        way = controls.view(
            controls.one_of, "Hold rows out", "way", "At random", options=list(_WAYS), help=hint
        )
        if way == "At random":
            how = Scheme()
        elif way == "A second file":
            controls.uploader(
                "Test file",
                partial(current.keep, "test file"),
                help="It needs the same columns, and the target.",
            )
            if how := current.view.get("test file"):
                st.caption(code(how.name))
        else:
            by_time = way == "By time"
            names = [
                name
                for name, column in columns.items()
                if not by_time or column.guess.kind != "category"
            ]
            name = controls.view(
                st.selectbox,
                "Column",
                way,
                None,
                options=names,
                index=None,
                width=260,
                help=_WAYS[way],
            )
            how = None if name is None else Scheme(order=name) if by_time else Scheme(group=name)
    current.view["held_out"] = how or Scheme()
    return how


def headline(evaluation: Evaluation) -> None:
    hints = {
        "log_loss": "How surprised the model is by the truth. Lower is better.",
        "auc": "How often a row of a class is ranked above a row of another. 0.5 is chance.",
        "accuracy": "The share of rows whose most probable class is right.",
        "brier": "The mean squared error of the probabilities. Lower is better.",
    }
    cards = st.container(horizontal=True)
    for name, row in evaluation.metrics.iterrows():
        form, card = ".1%" if name == "accuracy" else ".3f", cards.container(border=True, gap=None)
        card.metric(METRIC_NAMES[name], f"{row['value']:{form}}", help=hints[name])
        card.caption(
            f"95%: {row['ci_low']:{form}} to {row['ci_high']:{form}}  \nGuessing: "
            f"{row['baseline']:{form}}"
        )


def compare(current: Workspace, how: Scheme | Upload, evaluation: Evaluation) -> None:
    runs, key = current.comparable_runs, how.digest if isinstance(how, Upload) else how
    runs[0].scores = {key: evaluation.metrics["value"]}
    waiting = [run for run in runs if key not in run.scores]
    hint = "Refit them on the same folds, which takes a while on a table this large."
    if waiting and (
        not current.is_large or st.button(f"Score the other {len(waiting)}", help=hint)
    ):
        for run in waiting:
            work = partial(_scores, current.table, run, how)
            run.scores = {key: results.computed(current, "comparison", (run, key), work)}
    rows = [
        {"Run": run.number, "Terms": run.terms, "Method": run.method, "Rows": run.rows}
        | run.scores.get(key, pd.Series()).rename(METRIC_NAMES).to_dict()
        for run in runs
    ]
    formats = {name: st.column_config.NumberColumn(format="%.4f") for name in METRIC_NAMES.values()}
    st.dataframe(pd.DataFrame(rows), hide_index=True, column_config=formats, placeholder="")
    st.caption(
        "The current run is first. Runs that use the same rows are tested on the same folds."
    )
    with st.container(horizontal=True):
        for run in runs[1:]:
            controls.action(
                f"Restore run {run.number}",
                partial(current.restore, run.settings),
                help="Go back to its settings.",
            )


def _scores(table: Table, run: PastRun, how: Scheme | Upload, monitor: Monitor) -> pd.Series:
    return results.evaluate(select(table, run.settings), how, monitor).metrics["value"]
