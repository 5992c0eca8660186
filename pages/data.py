"""Step 1: choose a table and a target."""

import streamlit as st

from lrcore.dashboard import controls, display, shell
from lrcore.dashboard.panels import columns, prepare, reading, source, study, target
from lrcore.errors import InputError

current = shell.begin(__file__, "Data")
display.lead("Upload a table and choose what to predict. lrcore fits a logistic regression to it.")
source.choose(current)

refusal = None
with st.container(border=True):
    target.choose(current)
    try:
        st.caption(source.account_of_rows(current) + study.in_force(current))
        columns.findings(current)
        with st.container(horizontal=True):
            shell.lead_to("features", "Next: see the features")
            shell.lead_to("train", "Or train now")
    except InputError as error:  # the rest of the page is where it gets mended
        refusal = error
with st.container(key="in-view"):
    if refusal:
        display.refusal(refusal)
        controls.undo()

views = {
    "Columns": columns.show,
    "Prepare": prepare.show,
    "Study design": study.show,
    "Preview": columns.preview,
}
display.tabs("data tab", views, current)
reading.of_open(current)
source.restore_settings(current)
