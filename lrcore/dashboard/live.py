"""The loss curve of a run in progress. Plotly's would blink: Streamlit remounts it for new data."""

from collections.abc import Sequence

from streamlit.delta_generator import DeltaGenerator

from lrcore.charts import theme
from lrcore.charts.training import thinned

_ALONG = {"type": "quantitative", "scale": {"zero": False}}
_SPEC = {
    "mark": {"type": "line", "color": theme.ACCENT, "strokeWidth": 2.5},
    "encoding": {
        "x": _ALONG | {"field": "iteration", "title": "Iteration", "axis": {"tickMinStep": 1}},
        "y": _ALONG | {"field": "loss", "title": "Loss per row"},
    },
}


def loss_curve(slot: DeltaGenerator, history: Sequence[tuple[float, float, float]]) -> None:
    slot.vega_lite_chart(thinned(history), _SPEC, height=360)
