"""Loss and accuracy through the iterations."""

from collections.abc import Sequence
from functools import partial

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


def history_chart(
    runs: Sequence[tuple[int, str, pd.DataFrame]], against: str = "iteration"
) -> go.Figure:
    """Each run's number, name and history. A run keeps its colour, and the first is the current."""
    lengths = [history[against].max() for _, _, history in runs]
    across, shift = theme.axis(against.capitalize(), anchor="y2"), 0
    if max(lengths) > 20 * min(lengths) > 0:
        shift = against == "iteration"  # or a log scale would lose the start that all runs share
        across = theme.axis(
            f"{against.capitalize()}{' + 1' * shift} (log scale)", anchor="y2", type="log", dtick=1
        )
    elif against == "iteration" and max(lengths) < 6:
        across["dtick"] = 1
    traces = []
    for place, (number, name, history) in enumerate(runs):
        line = partial(
            theme.line,
            history[against].to_numpy() + shift,
            name=name,
            colour=theme.other_colour(number - 1),
            dash=theme.DASHES[place % len(theme.DASHES)],
        )
        style: theme.Trace = {
            "mode": "lines+markers" if len(history) <= 30 else "lines",
            "legendgroup": name,
        }
        traces += [
            line(history["loss"].to_numpy(), **style),
            line(history["accuracy"].to_numpy(), yaxis="y2", showlegend=False, **style),
        ]
    losses = np.concatenate([history["loss"] for _, _, history in runs])
    loss = theme.axis("Loss per row", domain=[0.4, 1])
    if losses.max() > 100 * losses.min() > 0:
        every = 1 + int(np.log10(losses.max() / losses.min()) // 6)
        loss = theme.axis(
            "Loss per row (log scale)",
            domain=[0.4, 1],
            type="log",
            exponentformat="power",
            dtick=every,
        )
    accuracy = theme.axis("Accuracy", domain=[0, 0.32], tickformat=".1~%")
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
