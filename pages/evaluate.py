"""Step 4: measure the model on rows that it has not seen."""

import streamlit as st

from lrcore.analysis.verdict import verdict
from lrcore.charts.evaluation import CURVES
from lrcore.charts.training import held_out_chart
from lrcore.dashboard import display, results, shell
from lrcore.dashboard.panels import holdout, threshold
from lrcore.dashboard.text import sentence
from lrcore.errors import InputError

current = shell.begin(__file__, "Evaluate")


def show() -> None:
    if not (trained := results.result(current)):
        return
    if trained.fit.stop == "stopped":
        st.info("Training was stopped early. Train to the end to see held-out results.")
        return
    answer = st.container()
    if not (how := holdout.choose(current)):
        st.info("Choose the column or the file to hold rows out by.")
        return
    try:
        evaluation = results.evaluation(current, how)
    except InputError as error:
        st.warning(sentence(str(error)), icon=":material/warning:")
        return
    target = trained.fit.model.target
    with answer:
        display.lead(verdict(evaluation))
        holdout.headline(evaluation)
        doubts = [
            each
            for each in trained.fit.findings
            if each.kind in ("leakage", "rare-class", "searched")
        ]
        display.findings([*doubts, *evaluation.findings], "Notes on these results")

    tabs = ["Decisions", "Curves", "Loss by iteration", "Compare runs"]
    decisions, curves, learning, runs = st.tabs(tabs, key="evaluate tab", on_change="rerun")
    if decisions.open:
        with decisions:
            threshold.decisions(current, evaluation.curves, target)
    if curves.open:
        cells = [*curves.columns(2), *curves.columns(2)]
        for cell, (name, draw) in zip(cells, CURVES.items(), strict=True):
            with cell:
                st.markdown(f"**{name}**")
                display.chart(draw(evaluation.curves, target), name)
    if learning.open:
        with learning:
            display.chart(held_out_chart(evaluation.history), "held-out loss")
            st.caption(
                "From the first of the fits. A held-out loss that turns upwards is overfitting."
            )
    if runs.open:
        with runs:
            holdout.compare(current, how, evaluation)


show()
shell.lead_to("explain", "Next: read what it says")
