"""The lasso's path: held-out loss against the number of weights."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from lrcore.charts import theme

_MOST_ON_A_PLAIN_AXIS = 60


def path_chart(path: pd.DataFrame, nonzero: int | None = None) -> go.Figure:
    """From `Fit.path`, with a line at the `nonzero` weights of the model in use."""
    across = theme.axis("Weights that aren't zero")
    if path["nonzero"].max() > _MOST_ON_A_PLAIN_AXIS:
        path = path[path["nonzero"] > 0]
        across = theme.axis("Weights that aren't zero (log scale)", type="log", dtick="D2")
    elif path["nonzero"].max() < 8:
        across["dtick"] = 1
    x, loss, error = (path[name].to_numpy() for name in ("nonzero", "loss", "std_error"))
    band = theme.line(
        np.concatenate([x, x[::-1]]),
        np.concatenate([loss + error, (loss - error)[::-1]]),
        "± 1 standard error",
        theme.ACCENT,
        line={"width": 0},
        fill="toself",
        fillcolor=theme.faded(theme.ACCENT, 0.15),
        hoverinfo="skip",
    )
    hover = "%{x:,} weights, λ = %{customdata:,}: %{y:.4f}<extra></extra>"
    line = theme.line(x, loss, "Held out", theme.ACCENT, mode="lines+markers", hovertemplate=hover)
    traces = [band, line | {"customdata": path["strength"].to_numpy()}]
    if nonzero is not None:
        ends = [(loss - error).min(), (loss + error).max()]
        traces.append(theme.guide([nonzero, nonzero], ends, "This model"))
    return theme.figure(traces, across, theme.axis("Held-out loss per row"), 320)
