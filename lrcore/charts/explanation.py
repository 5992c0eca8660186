"""Charts of what a model says."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from lrcore.analysis.explanation import Breakdown
from lrcore.analysis.probing import Probe
from lrcore.arrays import Floats
from lrcore.charts import theme
from lrcore.charts.profiles import curves
from lrcore.charts.ratios import log_axis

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
    middle, low, high = ratios[["odds_ratio", "ci_low", "ci_high"]].to_numpy(float).T
    ends, marks = log_axis(middle, low, high)
    ticks = {"tickvals": marks, "ticktext": [f"{mark:,g}" for mark in marks]}
    across = theme.axis(f"Odds ratio of {odds}", type="log", range=np.log10(ends).tolist(), **ticks)
    names = [
        [term.removesuffix(f" ({stratum})"), stratum] if stratum else [term]
        for term, stratum in zip(ratios["term"], ratios["stratum"], strict=True)
    ]
    return _intervals(names, (middle, low, high), 1, across, colour)


def marginal_chart(effects: pd.DataFrame, event: str, colour: str) -> go.Figure:
    middle, low, high = effects[["effect", "ci_low", "ci_high"]].to_numpy(float).T
    across = theme.axis(f"Average change in P({event}),<br>percentage points")
    return _intervals([[term] for term in effects["term"]], (middle, low, high), 0, across, colour)


def _intervals(
    names: list[list[str]],
    values: tuple[Floats, Floats, Floats],
    null: float,
    across: dict[str, Any],
    colour: str,
) -> go.Figure:
    """Each name is one or two lines."""
    dots = theme.dots(values[0], np.arange(len(names)), {"color": colour, "size": 9})
    dots |= {"hovertemplate": "%{x:.3g}<extra></extra>", "error_x": theme.error_bars(*values)}
    ends = [len(names) - 0.3, -0.7]
    traces = [theme.guide([null, null], ends, "No effect"), dots]
    down = theme.level_axis("", [first for first, *_ in names], range=ends)
    down["ticktext"] = ["<br>".join(map(theme.plain, lines)) for lines in names]
    rows = len(names) * (3 if any(len(lines) > 1 for lines in names) else 2) // 2
    return theme.figure(traces, across, down, _height(rows), showlegend=False)


def small_curve(probe: Probe, name: str, label: str) -> go.Figure:
    """One of many side by side. They share the probability's axis, so a flat one looks flat."""
    names = [name, *probe.fit.settings.partners_of(name)[:1]]
    return curves(probe, names, probe.fit.model, band_for=label).update_layout(height=280)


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
