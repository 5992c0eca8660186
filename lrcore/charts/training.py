"""Loss and accuracy through the iterations."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from lrcore.arrays import Floats, Ints
from lrcore.charts import theme
from lrcore.charts.film import Tracks

_MOST_POINTS = 300


def spaced(length: int) -> Ints:
    """A bounded number of a run's iterations, denser at the start, where it moves most."""
    spread = np.linspace(0, 1, _MOST_POINTS // 2) ** 2 * (length - 1)
    # Iterations come in pairs, so that a loss that bounces between two values still shows it.
    return np.unique(np.minimum(spread.round()[:, None] + [0, 1], length - 1)).astype(int)


def thinned(history: Sequence[tuple[float, float, float]]) -> pd.DataFrame:
    kept = spaced(len(history))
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
        dash = theme.DASHES[index % len(theme.DASHES)]
        line = theme.line(x, history["loss"].to_numpy(), name, theme.other_colour(number - 1), dash)
        line |= {"mode": theme.history_mode(len(history)), "legendgroup": name}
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


def history_film(
    runs: Sequence[tuple[int, str, pd.DataFrame]], against: str, frames: pd.DataFrame, colour: str
) -> tuple[go.Figure, Tracks]:
    """With a dot that moves through these rows of the current run's history.

    A run that is drawn alone takes this `colour`.
    """
    figure = history_chart(runs, against)
    tracks: dict[tuple[str, str], Floats] = {}
    if len(runs) == 1:
        figure.update_traces(line_color=colour)
    shift = figure.data[0].x[0] - runs[0][2][against].iloc[0]
    marker = theme.head(figure.data[0].line.color)
    for name, axis in (("loss", "y"), ("accuracy", "y2")):
        x, y = frames[[against]].to_numpy() + shift, frames[[name]].to_numpy()
        options = {"meta": name, "yaxis": axis, "showlegend": False, "hoverinfo": "skip"}
        figure.add_trace(theme.dots(x[-1], y[-1], marker, cliponaxis=False, **options))
        tracks |= {(name, "x"): x, (name, "y"): y}
    return figure.update_layout(height=290), tracks


def held_out_chart(history: pd.DataFrame) -> go.Figure:
    x = history["iteration"]
    traces = [
        theme.line(
            x, history["training"], "Training rows", theme.GREY, "dash", mode="lines+markers"
        ),
        theme.line(x, history["held_out"], "Held-out rows", theme.ACCENT, mode="lines+markers"),
    ]
    return theme.figure(traces, theme.axis("Iteration"), theme.axis("Log-loss per row"))
