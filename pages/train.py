"""Step 3: fit the model, watch it learn, and take its weights."""

from dataclasses import replace

import streamlit as st

from lrcore.dashboard import controls, display, results, shell
from lrcore.dashboard.panels import progress, solver, weights
from lrcore.export.spreadsheet import frame_csv
from lrcore.fitting.penalty import PENALTIES

current = shell.begin(__file__, "Train")
with st.container(border=True):
    solver.choose(current)

if trained := results.result(current):
    fit = trained.fit
    loss, accuracy, seconds = fit.trained.run.history[-1]
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch", key="ending"):
            figures = (
                f" Loss {loss:.5g}, accuracy {accuracy:.1%} on its own rows, "
                f"{PENALTIES[fit.penalty]}."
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
    if (shown := st.expander("Weights", key="weights", on_change="rerun")).open:
        with shown:
            weights.table(current, trained)
    if (shown := st.expander("History", key="history table", on_change="rerun")).open:
        with shown:
            st.dataframe(
                fit.history,
                hide_index=True,
                column_config={"loss": st.column_config.NumberColumn(format="%.12g")},
            )
            name, hint = (
                results.file_name(current, "history.csv"),
                "Every iteration, at full precision.",
            )
            controls.download(
                "History (CSV)",
                lambda: frame_csv(fit.history),
                name,
                (trained.version, seconds),
                help=hint,
            )
    if (shown := st.expander("Formulas", key="formulas", on_change="rerun")).open:
        with shown:
            solver.formulas(fit.settings.solver, fit.model.target.is_binary, fit.penalty)
    shell.lead_to("evaluate", "Next: see how good it is")
