"""Step 3: fit the model, watch it learn, and take its weights."""

from functools import partial

import streamlit as st

from lrcore.dashboard import display, results, shell
from lrcore.dashboard.panels import lessons, optimiser, path, progress, solver, stage, weights

current = shell.begin(__file__, "Train")
with st.container(key="bench"):  # a phone shows its two parts the other way round
    settings, outcome = st.container(border=True), st.container()
with settings:
    solver.choose(current)
with outcome:
    trained = results.result(current, offers_continue=False)  # `ending` does
    if not trained:
        path.choose(current, None)

if trained:
    fit = trained.fit
    leaks = [each for each in fit.model_findings if each.kind == "leakage"]
    with outcome:
        progress.ending(current, trained)
        display.findings(leaks, "Leaks")
        path.choose(current, trained)
        lessons.banner(current)
        stage.charts(current, trained)
    with settings:
        optimiser.explain_alpha(current, trained)
    optimiser.open_step(current, trained)

    display.findings(
        [each for each in fit.model_findings if each not in leaks], "Notes on this fit"
    )
    display.expander("Race the solvers", "race", partial(optimiser.run_race, current, trained))
    display.expander("Weights", "weights", partial(weights.table, current, trained))
    display.expander("History", "history table", partial(progress.history, current, trained))
    display.expander("Formulas", "formulas", partial(solver.formulas, fit))
    shell.lead_to("evaluate", "Next: see how good it is")
