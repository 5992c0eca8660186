"""Charts of what a model says."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from lrcore.analysis.explanation import Breakdown
from lrcore.charts import theme

_MOST_BARS = 15
_MOST_STEPS = 10


def _height(rows: int) -> int:
    return max(200, 80 + 24 * rows)


def importance_chart(importance: pd.Series) -> go.Figure:
    top = importance.iloc[:_MOST_BARS]
    bars = {"type": "bar", "orientation": "h", "x": 100 * top.to_numpy(), "y": np.arange(len(top))}
    style = {"marker": {"color": theme.ACCENT}, "hovertemplate": "%{x:.1f} points<extra></extra>"}
    return theme.figure(
        [bars | style],
        theme.axis("Change in probability when shuffled (points)"),
        theme.level_axis("", list(top.index), autorange="reversed"),
        _height(len(top)),
    )


def forest(ratios: pd.DataFrame, odds: str, colour: str) -> go.Figure:
    middle, low, high = (
        np.exp(ratios[name].to_numpy()) for name in ("estimate", "ci_low", "ci_high")
    )
    dots = theme.dots(middle, np.arange(len(middle)), {"color": colour, "size": 9})
    dots |= {
        "hovertemplate": "%{x:.3g}<extra></extra>",
        "error_x": theme.error_bars(middle, low, high),
    }
    # One very wide interval runs off the side, and doesn't squeeze all the others.
    centres = np.log10([*middle, 1.0])
    ends = np.log10([*middle, *low, *high, 1.0])
    left = max(np.nanmin(ends), centres.min() - 0.7)
    right = min(np.nanmax(ends), centres.max() + 0.7)
    decades = right - left
    digits = (1, 1.2, 1.5, 2, 3, 5, 7) if decades < 1.2 else (1, 2, 5) if decades < 3.5 else (1,)
    powers = range(-24, 25, max(1, int(decades // 6)))
    marks = [float(f"{digit}e{power}") for power in powers for digit in digits]
    ticks = {"tickvals": marks, "ticktext": [f"{mark:,g}" for mark in marks]}
    return theme.figure(
        [theme.guide([1, 1], [-0.7, len(middle) - 0.3], "No effect"), dots],
        theme.axis(f"Odds ratio of {odds}", type="log", range=[left - 0.05, right + 0.05], **ticks),
        theme.level_axis("", list(ratios["term"]), range=[-0.7, len(middle) - 0.3]),
        _height(len(middle)),
        showlegend=False,
    )


def waterfall(breakdown: Breakdown, odds: str, towards: str, away: str) -> go.Figure:
    shares, rest = breakdown.shares.iloc[:_MOST_STEPS], breakdown.shares.iloc[_MOST_STEPS:]
    names, steps = list(shares.index), shares.tolist()
    if len(rest):
        names.append(f"{len(rest):,} other terms")
        steps.append(rest.sum())
    reached = np.cumsum([0, breakdown.base, *steps])
    room = 0.2 * np.ptp(reached) + 0.01  # for the figures beside the bars
    names = ["An average row", *names, "This row"]
    bars = {
        "type": "waterfall",
        "orientation": "h",
        "y": np.arange(len(names)),
        "x": [breakdown.base, *steps, 0],
        "measure": ["absolute", *["relative"] * len(steps), "total"],
        "text": [f"{value:+.2f}" for value in (breakdown.base, *steps, reached[-1])],
        "increasing": {"marker": {"color": towards}},
        "decreasing": {"marker": {"color": away}},
        "totals": {"marker": {"color": theme.GREY}},
        "connector": {"line": {"color": theme.GREY, "width": 1}},
        "hoverinfo": "text",
        "textposition": "outside",
    }
    return theme.figure(
        [bars],
        theme.axis(f"Log-odds of {odds}", range=[reached.min() - room, reached.max() + room]),
        theme.level_axis("", names, autorange="reversed"),
        _height(len(names)) + 60,
    )
