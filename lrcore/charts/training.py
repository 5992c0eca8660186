"""Loss and accuracy through the iterations."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from lrcore.charts import theme

_MOST_POINTS = 300


def thinned(history: Sequence[tuple[float, float, float]]) -> pd.DataFrame:
    """A run's history with a bounded number of rows, denser at the start, where it moves most."""
    spaced = np.linspace(0, 1, _MOST_POINTS // 2) ** 2 * (len(history) - 1)
    # Iterations come in pairs, so that a loss that bounces between two values still shows it.
    kept = np.unique(np.minimum(spaced.round()[:, None] + [0, 1], len(history) - 1)).astype(int)
    rows = [history[iteration] for iteration in kept.tolist()]
    return pd.DataFrame(rows, columns=["loss", "accuracy", "seconds"]).assign(iteration=kept)


def history_chart(runs: Mapping[str, pd.DataFrame], against: str = "iteration") -> go.Figure:
    """The first run is the current one."""
    traces = []
    for place, (name, history) in enumerate(runs.items()):
        colour, dash = theme.other_colour(place), theme.DASHES[place % len(theme.DASHES)]
        style = {
            "mode": "lines+markers" if len(history) <= 30 else "lines",
            "legendgroup": str(place),
        }
        x = history[against].to_numpy()
        traces += [
            theme.line(x, history["loss"].to_numpy(), name, colour, dash, **style),
            theme.line(
                x,
                history["accuracy"].to_numpy(),
                name,
                colour,
                dash,
                yaxis="y2",
                showlegend=False,
                **style,
            ),
        ]
    losses = np.concatenate([history["loss"] for history in runs.values()])
    lengths = [history[against].max() for history in runs.values()]
    spans_decades = losses.min() > 0 and losses.max() > 50 * losses.min()
    across = theme.axis(against.capitalize(), anchor="y2")
    if max(lengths) > 20 * min(lengths) > 0:
        across = theme.axis(f"{against.capitalize()} (log scale)", anchor="y2", type="log", dtick=1)
    loss = theme.axis("Loss per row", domain=[0.4, 1])
    if spans_decades:
        loss = theme.axis(
            "Loss per row (log scale)",
            domain=[0.4, 1],
            type="log",
            exponentformat="power",
            nticks=6,
        )
    accuracy = theme.axis("Accuracy", domain=[0, 0.32], tickformat=".0%")
    return theme.figure(traces, across, loss, 420, yaxis2=accuracy, showlegend=len(runs) > 1)


def held_out_chart(history: pd.DataFrame) -> go.Figure:
    x = history["iteration"]
    traces = [
        theme.line(
            x, history["training"], "Training rows", theme.GREY, "dash", mode="lines+markers"
        ),
        theme.line(x, history["held_out"], "Held-out rows", theme.ACCENT, mode="lines+markers"),
    ]
    return theme.figure(traces, theme.axis("Iteration"), theme.axis("Log-loss per row"))
