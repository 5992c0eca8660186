"""Loss and accuracy through the iterations."""

from collections.abc import Sequence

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
    across = theme.axis(against.capitalize(), anchor="y2")
    shift = 0
    if max(lengths) > 20 * min(lengths) > 0:
        if against == "iteration":
            shift = 1  # or a log scale would lose the start that all runs share
        title = "Iteration + 1" if shift else against.capitalize()
        across = theme.axis(f"{title} (log scale)", anchor="y2", type="log", dtick=1)
    elif against == "iteration" and max(lengths) < 6:
        across["dtick"] = 1
    traces = []
    for index, (number, name, history) in enumerate(runs):
        x = history[against].to_numpy() + shift
        mode = "lines+markers" if len(history) <= 30 else "lines"
        dash = theme.DASHES[index % len(theme.DASHES)]
        line = theme.line(x, history["loss"].to_numpy(), name, theme.other_colour(number - 1), dash)
        line |= {"mode": mode, "legendgroup": name}
        below = {"y": history["accuracy"].to_numpy(), "yaxis": "y2", "showlegend": False}
        traces += [line, line | below]
    losses = np.concatenate([history["loss"] for _, _, history in runs])
    loss = theme.axis("Loss per row", domain=[0.4, 1])
    if losses.max() > 100 * losses.min() > 0:
        every = 1 + int(np.log10(losses.max() / losses.min()) // 6)
        loss |= theme.axis(
            "Loss per row (log scale)", type="log", exponentformat="power", dtick=every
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
