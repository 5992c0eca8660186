"""Step 6: score new rows, and take the model away."""

import streamlit as st

from lrcore.dashboard import display, results, shell
from lrcore.dashboard.panels import exports, publish, scoring

current = shell.begin(__file__, "Predict")
model, trained = None, None
with st.container():
    if saved := current.files.get("model"):
        model = scoring.saved_model(current, saved)
        version = saved.digest
    elif trained := results.result(current):
        display.cautions(trained.fit)
        model = results.model(current, trained)
        version = trained.version


def score() -> None:
    scoring.choose_rows(current)
    if model and (trained or "to score" in current.files):
        scoring.score(current, model, version)
    elif model:
        st.info("Upload a file for this model to score.")
    scoring.choose_model(current)


def export() -> None:
    if model:
        exports.offer(current, model, version, trained)


views = {
    "Score a file": score,
    "Export the model": export,
    "Publish": lambda: publish.offer(current, trained),
}
display.tabs("predict tab", views)
