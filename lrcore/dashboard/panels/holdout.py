"""Choosing how rows are held out, and comparing runs on the same rows."""

from functools import partial

import pandas as pd
import streamlit as st

from lrcore.analysis import readable
from lrcore.analysis.evaluation import Evaluation
from lrcore.analysis.splits import Scheme
from lrcore.analysis.verdict import METRIC_NAMES
from lrcore.charts.evaluation import CURVES
from lrcore.charts.training import held_out_chart
from lrcore.dashboard import controls, display, results, waiting
from lrcore.dashboard.runs import PastRun
from lrcore.dashboard.text import code, sentence
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.features.selection import select
from lrcore.features.target import Target
from lrcore.findings import Finding
from lrcore.phrases import percent
from lrcore.solvers.solve import Monitor
from lrcore.tables.table import Table

_WAYS = {"random": "At random", "group": "By group", "order": "By time", "test": "A second file"}
_HINTS = {
    "random": "Shuffled folds, or one split on a large table.",
    "group": "Keeps each customer's, patient's or site's rows together.",
    "order": "Predicts later rows from earlier ones.",
    "test": "Trains on this table, and tests on another.",
}


def choose(current: Workspace) -> None:
    table = current.table
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = " ".join(f"{_WAYS[way]}: {what.lower()}" for way, what in _HINTS.items())
        box = partial(controls.one_of, options=list(_WAYS), format_func=_WAYS.get)
        way = controls.view(box, "Hold rows out", "hold_out", hint)
        if way == "test":
            hint = "It needs the same columns, and the target."
            controls.uploader("Test file", partial(current.keep, "test"), hint)
            if file := current.files.get("test"):
                st.caption(code(file.name))
        elif way != "random":
            names = [name for name in table.columns if name not in current.settings.targets]
            if way == "order":
                names = [name for name in names if table[name].guess.kind != "category"]
            controls.view(
                st.selectbox, "Column", way, _HINTS[way], options=names, index=None, width=260
            )


def headline(metrics: pd.DataFrame) -> None:
    hints = {
        "log_loss": "How surprised the model is by the truth. Lower is better.",
        "auc": "How often a row of a class is ranked above a row of another. 0.5 is chance.",
        "accuracy": "The share of rows whose predicted class is right.",
        "brier": "The mean squared error of the probabilities. Lower is better.",
    }
    cards = st.container(horizontal=True)
    for name, row in metrics.iterrows():
        card = cards.container(border=True, gap=None)
        if pd.isna(row["value"]):
            card.metric(METRIC_NAMES[name], "n/a", help=hints[name])
            continue
        value, low, high, baseline = (
            percent(each, 1) if name == "accuracy" else f"{each:#.3g}" for each in row
        )
        card.metric(METRIC_NAMES[name], value, help=hints[name])
        card.caption(f"95%: {low} to {high}  \nGuessing: {baseline}")


def offer_groups(current: Workspace, finding: Finding) -> None:
    st.info(sentence(finding.message), icon=":material/group:")
    by_group, as_cluster = finding.remedies
    with st.container(horizontal=True):
        choose_it = partial(current.show, hold_out="group", **by_group.changes)
        controls.action(sentence(by_group.label), choose_it, _HINTS["group"])
        display.remedies([as_cluster], "subjects")


def curves(evaluation: Evaluation, target: Target) -> None:
    cells = [*st.columns(2), *st.columns(2)]
    for cell, (name, draw) in zip(cells, CURVES.items(), strict=True):
        with cell:
            st.markdown(f"**{name}**")
            display.chart(draw(evaluation.curves, target), name)
    figures(readable.ranking_and_calibration(evaluation))


def figures(table: pd.DataFrame) -> None:
    if len(table):
        display.table(table)
    if "Class" in table:
        st.caption("Each class is set against all the rest. In brackets are 95% intervals.")


def lift(evaluation: Evaluation, target: Target) -> None:
    if not (labels := list(evaluation.lift["class"].unique())):
        st.caption("Lift needs held-out rows of two classes.")
        return
    label = labels[0]
    if len(labels) > 1:
        label = controls.pick("Class", "lifted_class", labels, "The class to look for.", width=260)
    display.table(readable.lift(evaluation, label))
    event = target.event(target.classes[evaluation.target.classes.index(label)])
    st.caption(
        f"The held-out rows in tenths, from the most likely to have {code(event)} down. Lift is "
        "how many times as common the class is there as among all rows. A row on the edge of two "
        "tenths is shared between them."
    )


def loss_by_iteration(evaluation: Evaluation) -> None:
    display.chart(held_out_chart(evaluation.history), "held-out loss")
    st.caption(
        "From the first of the fits, on at most 20,000 rows each. A held-out loss that turns "
        "upwards is overfitting."
    )


def compare(current: Workspace, how: Scheme | Upload, evaluation: Evaluation) -> None:
    runs = current.comparable_runs
    key = how.digest if isinstance(how, Upload) else how
    runs[0].scores = {key: evaluation.with_threshold(0.5).metrics["value"]}
    pending = [run for run in runs if key not in run.scores]
    hint = "Refit them on the same folds, which takes a while on a table this large."
    if pending and (
        not current.is_large or st.button(f"Score the other {len(pending)}", help=hint)
    ):
        for run in pending:
            work = partial(_scores, current.table, run, how)
            run.scores = {key: waiting.computed(current, "comparison", (run, key), work)}
    rows = [
        {"Run": run.number, "Terms": run.terms, "Method": run.method, "Rows": run.rows}
        | run.scores.get(key, pd.Series()).rename(METRIC_NAMES).to_dict()
        for run in runs
    ]
    metrics = {name: name for name in METRIC_NAMES.values()}
    display.table(pd.DataFrame(rows), display.numbers("%.4f", **metrics))
    st.caption(
        "The current run is first. Runs that use the same rows are tested on the same folds. "
        "Accuracy is that of the most probable class."
    )
    with st.container(horizontal=True):
        for run in runs[1:]:
            restore = partial(current.restore, run.settings)
            controls.action(f"Restore run {run.number}", restore, "Go back to its settings.")


def _scores(table: Table, run: PastRun, how: Scheme | Upload, monitor: Monitor) -> pd.Series:
    try:
        return results.evaluate(select(table, run.settings), how, monitor).metrics["value"]
    except InputError as error:  # as when the table or the test file lacks one of its columns
        return pd.Series({"Note": str(error)})
