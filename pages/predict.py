"""Step 6: score new rows, and take the model away."""

import streamlit as st

from lrcore.dashboard import display, results, shell
from lrcore.dashboard.panels import exports, scoring

current = shell.begin(__file__, "Predict")
saved = current.view.get("saved model")
with st.container():
    scoring.name_saved_model(current)
    trained = None if saved else results.result(current)
    if trained:
        display.cautions(trained.fit)

model, version = None, ""
if saved:
    model, version = saved[1], saved[0].digest
elif trained:
    model, version = results.model(current, trained), trained.version

score, export = st.tabs(["Score a file", "Export the model"], key="predict tab", on_change="rerun")
if score.open:
    with score:
        scoring.choose_files(current)
        if model and (trained or "to score" in current.view):
            scoring.score(current, model, version)
        elif model:
            st.info("Upload a file for this model to score.")
if export.open and model:
    with export:
        exports.offer(current, model, version, trained)
