"""Step 2: choose the terms, and see how they are encoded."""

import streamlit as st

from lrcore.dashboard import display, shell
from lrcore.dashboard.panels import encoding, suggestions, terms
from lrcore.phrases import count

current = shell.begin(__file__, "Features")
answer = st.container()

with st.container(border=True):
    terms.choose(current)
    with st.container(horizontal=True, vertical_alignment="center"):
        suggestions.button(current)
        terms.more_options(current)
        terms.all_pairs(current)

cases, settings = current.selection.cases, current.selection.settings
with answer:
    columns = count(len(settings.features or ()), "column")
    crosses = count(len(settings.crosses), "cross", "crosses")
    display.lead(
        f"{columns} and {crosses} become a {len(cases):,} × "
        f"{encoding.first_rows(current)[2]:,} matrix."
    )
with st.container():
    suggestions.found(current)

matrix, vectors, crossed = st.tabs(
    ["Encoded matrix", "One-hot vectors", "Crosses"], key="features tab", on_change="rerun"
)
for tab, draw in (
    (matrix, encoding.matrix),
    (vectors, encoding.vectors),
    (crossed, encoding.heat_maps),
):
    if tab.open:
        with tab:
            draw(current)

shell.lead_to("train", "Next: train the model")
