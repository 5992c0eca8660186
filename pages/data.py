"""Step 1: choose a table and a target."""

import streamlit as st

from lrcore.dashboard import controls, display, shell
from lrcore.dashboard.panels import columns, prepare, source, target
from lrcore.errors import InputError
from lrcore.findings import most_serious_first

current = shell.begin(__file__, "Data")
display.lead("Upload a table and choose what to predict. lrcore fits a logistic regression to it.")
source.choose(current)

with st.container(border=True):
    target.choose(current)
    try:
        selection = current.selection
        st.caption(source.account_of_rows(current))
        found = current.memo(
            "data findings", current.terms_key, lambda: most_serious_first(selection.findings())
        )
        display.findings(
            [each for each in found if each.kind not in ("left-out", "prepared")],
            "Decided while reading",
        )
        with st.container(horizontal=True):
            shell.lead_to("features", "Next: see the features")
            shell.lead_to("train", "Or train now")
    except InputError as error:  # the rest of the page is where it gets mended
        display.refusal(error)
        controls.undo()

display.tabs(
    "data tab",
    {"Columns": columns.editor, "Prepare": prepare.show, "Preview": columns.preview},
    current,
)
source.how_it_was_read(current)
source.restore_settings(current)
