"""Step 6: score new rows, and take the model away."""

import streamlit as st

from lrcore.dashboard import results, shell
from lrcore.dashboard.panels import exports, scoring

current = shell.begin(__file__, "Predict")
score, export = st.tabs(["Score a file", "Export the model"], key="predict tab", on_change="rerun")

with score if score.open else export:
    if score.open:
        scoring.choose_files(current)
    model, version, trained = None, "", None
    if saved := current.view.get("saved model"):
        model, version = saved[1], saved[0].digest
    elif trained := results.result(current):
        model, version = results.model(current, trained), trained.version

    if model and export.open:
        exports.offer(current, model, version, trained)
    elif model and (trained or "to score" in current.view):
        scoring.score(current, model, version)
    elif model:
        st.info("Upload a file for this model to score.")
