"""Step 4: measure the model on rows that it has not seen."""

import streamlit as st

from lrcore.analysis import readable
from lrcore.analysis.verdict import verdict
from lrcore.dashboard import display, results, shell
from lrcore.dashboard.panels import holdout, threshold
from lrcore.dashboard.text import sentence
from lrcore.errors import InputError

current = shell.begin(__file__, "Evaluate")


def show() -> None:
    if not (trained := results.result(current)):
        return
    steps = None
    if trained.fit.stop == "stopped":
        steps = len(trained.fit.history) - 1
        st.info(f"Training was stopped early, so these are the results of iteration {steps:,}.")
    answer = st.container()
    holdout.choose(current)
    if not (how := results.how_held_out(current)):
        st.info("Choose the column or the file to hold rows out by.")
        return
    try:
        evaluation = results.evaluation(current, how, steps).with_threshold(current.threshold)
    except InputError as error:
        st.warning(sentence(str(error)), icon=":material/warning:")
        return
    target = trained.probe.named_target
    with answer:
        display.lead(verdict(evaluation))
        holdout.headline(evaluation.metrics)
        kinds = ("leakage", "rare-class", "few-clusters")
        doubts = [each for each in trained.fit.findings if each.kind in kinds]
        doubts += [each for each in evaluation.findings if each.kind != "repeated-subjects"]
        display.findings(doubts, "Notes on these results")
        for each in evaluation.findings:
            if each.kind == "repeated-subjects":
                holdout.offer_groups(current, each)

    def decisions() -> None:
        threshold.decisions(current, evaluation.curves, target)
        holdout.figures(readable.decisions(evaluation))

    views = {
        "Decisions": decisions,
        "Curves": lambda: holdout.curves(evaluation, target),
        "Lift": lambda: holdout.lift(evaluation, target),
        "Loss by iteration": lambda: holdout.loss_by_iteration(evaluation),
        "Compare runs": lambda: holdout.compare(current, how, evaluation),
    }
    display.tabs("evaluate tab", views)


show()
shell.lead_to("explain", "Next: read what it says")
