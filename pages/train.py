"""Step 3: fit the model, watch it learn, and take its weights."""

from dataclasses import replace
from functools import partial

import streamlit as st

from lrcore.dashboard import display, results, shell
from lrcore.dashboard.panels import progress, solver, weights

current = shell.begin(__file__, "Train")
with st.container(border=True):
    solver.choose(current)

if trained := results.result(current):
    fit = trained.fit
    loss, accuracy, _ = fit.trained.solution.history[-1]
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch", key="ending"):
            figures = (
                f" Loss {loss:.5g}, accuracy {accuracy:.1%} on its own rows, "
                f"{fit.trained.penalty.title}."
            )
            display.alert(replace(fit.ending, message=fit.ending.message + figures), "ending")
        weights.downloads(current, trained)
    leaks = [each for each in fit.model_findings if each.kind == "leakage"]
    display.findings(leaks, "Leaks")

    left, right = st.columns(2, gap="medium")
    with left:
        progress.loss(current)
    with right:
        progress.decision(current, trained)

    display.findings(
        [each for each in fit.model_findings if each not in leaks], "Notes on this fit"
    )
    display.expander("Weights", "weights", partial(weights.table, current, trained))
    display.expander("History", "history table", partial(progress.history, current, trained))
    display.expander("Formulas", "formulas", partial(solver.formulas, fit))
    shell.lead_to("evaluate", "Next: see how good it is")
