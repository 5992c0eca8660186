"""Step 2: choose the terms, and see how they are encoded."""

import streamlit as st

from lrcore.dashboard import display, shell
from lrcore.dashboard.panels import encoding, shapes, suggestions, terms
from lrcore.phrases import count

current = shell.begin(__file__, "Features")
answer = st.container()

with st.container(border=True):
    terms.choose(current)
    with st.container(horizontal=True, vertical_alignment="center"):
        suggestions.button(current)
        terms.more_options(current)
        terms.all_pairs(current)

settings = current.selection.settings
with answer:
    columns = count(len(settings.features or ()), "column")
    crosses = count(len(settings.crosses), "cross", "crosses")
    _, _, width = encoding.first_rows(current)
    shape = f"{len(current.selection.cases):,} × {width:,}"
    display.lead(f"{columns} and {crosses} become a {shape} matrix.")
with st.container():
    suggestions.found(current)

views = {
    "Encoded matrix": encoding.matrix,
    "One-hot vectors": encoding.vectors,
    "Crosses": encoding.heat_maps,
    "Curves and ranges": shapes.choose,
}
display.tabs("features tab", views, current)
shell.lead_to("train", "Next: train the model")
