"""Step 3: fit the model, watch it learn, and take its weights."""

import streamlit as st

from lrcore.dashboard import controls, display, results, shell
from lrcore.dashboard.panels import progress, solver, weights
from lrcore.export.spreadsheet import frame_csv

current = shell.begin(__file__, "Train")
with st.container(border=True):
    solver.choose(current)

if trained := results.result(current):
    fit = trained.fit
    with st.container():
        display.alert(fit.ending, "ending")
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        loss, accuracy, seconds = fit.trained.run.history[-1]
        st.metric(
            "Loss per row",
            f"{loss:.5g}",
            help="What the solver minimises, with any penalty.",
            width="content",
        )
        st.metric(
            "Training accuracy",
            f"{accuracy:.1%}",
            help="On the rows that it learned from.",
            width="content",
        )
        st.metric(
            "Penalty used", fit.penalty.capitalize(), help="The findings say why.", width="stretch"
        )
        weights.downloads(current, trained)
    display.findings(fit.model_findings, "Notes on this fit")

    left, right = st.columns(2, gap="medium")
    with left:
        progress.loss(current)
    with right:
        progress.decision(current, trained)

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
