"""A Streamlit page that does nothing but redraw Train's charts, ready-made, when a slider moves."""

import json
import os
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
st.title("Bare")
steps = st.select_slider("Iterations", [2, 3], value=3)
charts = json.loads(Path(os.environ["CHARTS"]).read_text())[str(steps)]
for place, (column, chart) in enumerate(zip(st.columns(len(charts)), charts, strict=True)):
    column.plotly_chart(go.Figure(chart), key=str(place), config={"displayModeBar": False})
