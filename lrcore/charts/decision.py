"""What the model predicts as one or two features vary."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from lrcore.analysis.probing import Axis, Probe
from lrcore.arrays import Floats
from lrcore.charts import grids, theme
from lrcore.charts.theme import Trace, class_colour, faded, plain
from lrcore.model import Model
from lrcore.tables.dates import from_days

_MOST_POINTS = 800
_MOST_CURVES = 6
_MOST_LEVELS = 7


def decision_chart(probe: Probe, names: Sequence[str], model: Model) -> go.Figure:
    """Regions for two numbers, a grid for two categories, and curves otherwise."""
    axes = [probe.axis(name, _MOST_LEVELS) for name in names]
    continuous = [axis.labels is None for axis in axes]
    if continuous == [True, True]:
        return _regions(probe, axes, model)
    if continuous == [False, False]:
        levels = [axis.labels or [] for axis in axes]
        cases = probe.observed(axes)[1].sum(axis=0)
        cases *= probe.fit.selection.cases.observations.total / probe.sample.observations.total
        title = theme.chance_of(model.target)
        return grids.level_grid(
            probe.surface(axes, model), cases, [a.name for a in axes], levels, model.target, title
        )
    return curves(probe, names[::-1] if continuous == [False, True] else names, model)


def _along(axis: Axis, values: Any) -> Any:
    return from_days(np.array(values, float)) if axis.is_date else np.array(values, float)


def _regions(probe: Probe, axes: list[Axis], model: Model) -> go.Figure:
    surface = probe.surface(axes, model)
    target = model.target
    cases = probe.sample.sample(_MOST_POINTS)
    x, y = (_along(axis, axis.values) for axis in axes)
    hover = "%{fullData.name}: %{z:.0%}<extra></extra>"
    traces = grids.shading(
        surface, target, theme.chance_of(target), 0.5, x=x, y=y, hovertemplate=hover
    )
    leads = [surface[1] - model.threshold]
    if not target.positive:
        leads = [
            surface[k] - np.delete(surface, k, axis=0).max(axis=0)
            for k in np.unique(surface.argmax(axis=0))
        ]
    boundary = {"type": "contour", "x": x, "y": y, "name": "boundary", "hoverinfo": "skip"}
    boundary |= {
        "showscale": False,
        "showlegend": False,
        "line": {"color": theme.GREY, "width": 2.5},
    }
    boundary["contours"] = {"coloring": "none", "start": 0, "end": 0, "size": 2}
    traces += [boundary | {"z": lead.round(4)} for lead in leads if lead.min() < 0 < lead.max()]
    points = [
        _along(axis, _spread(cases.values[axis.column], seed)) for seed, axis in enumerate(axes)
    ]
    style = {"size": 6, "line": {"width": 0.5, "color": "rgba(255,255,255,0.7)"}}
    for k, label in enumerate(target.classes):
        across, up = (positions[cases.observations.labels == k] for positions in points)
        marker = style | {"color": class_colour(k), "symbol": theme.class_symbol(k)}
        traces.append(theme.dots(across, up, marker, name=plain(label)))
    return theme.figure(
        traces,
        theme.axis(plain(axes[0].name), range=[x[0], x[-1]], showgrid=False),
        theme.axis(plain(axes[1].name), range=[y[0], y[-1]], showgrid=False),
        height=420,
    )


def _spread(values: Any, seed: int) -> Floats:
    """Rows that share one of a few values are jittered, or one class would hide the other."""
    distinct = np.unique(values[~np.isnan(values)])
    if not 2 <= len(distinct) <= 12:
        return values
    jitter = np.random.default_rng(seed).uniform(-0.12, 0.12, len(values))
    return values + np.diff(distinct).min() * jitter


def curves(
    probe: Probe, names: Sequence[str], model: Model, *, band_for: str | None = None
) -> go.Figure:
    """Predictions along one feature, split by any second, with observed rates as rings."""
    target = model.target
    most = _MOST_CURVES if target.positive else 3
    axes = [probe.axis(names[0], 20), *(probe.axis(name, most, stepped=True) for name in names[1:])]
    surface = probe.surface(axes, model)
    limits = probe.band(axes) if band_for else None
    places, cases = probe.observed(axes)
    first = axes[0]
    totals = cases.sum(axis=0)
    series = [(k, split) for k in target.family.scored for split in range(surface.shape[1])]
    traces: list[Trace] = []
    for index, (k, split) in enumerate(series):
        name, colour, dash = plain(target.classes[k]), class_colour(k), "solid"
        if len(axes) > 1:
            level = plain(f"{axes[1].name} = {(axes[1].labels or [])[split]}")
            if target.positive:
                name, colour, dash = level, theme.other_colour(split), theme.DASHES[split]
            else:
                name, dash = f"{name}, {level}", theme.DASHES[split]
        band = None if limits is None or target.classes[k] != band_for else limits[:, k, split]
        aside = 0.0 if first.labels is None else 0.6 * (index + 0.5) / len(series) - 0.3
        group = {"legendgroup": str(index), "hovertemplate": "%{y:.1%}"}
        drawn = _predicted(first, surface[k, split], band, aside, name, colour, dash)
        seen = totals[split] > 0
        size = 5 + 9 * np.sqrt(totals[split, seen] / totals.max())
        ring = {"color": colour, "symbol": "circle-open", "size": size, "line": {"width": 1.5}}
        x = _along(first, places[seen] + aside)
        rates = cases[k, split, seen] / totals[split, seen]
        drawn.append(theme.dots(x, rates, ring, name=f"observed, {name}", showlegend=False))
        traces += [trace | group for trace in drawn]
    across = (
        theme.axis(plain(first.name))
        if first.labels is None
        else theme.level_axis(first.name, first.labels)
    )
    return theme.figure(
        traces, across, theme.share_axis(theme.chance_of(target)), 420, showlegend=len(series) > 1
    )


def _predicted(
    axis: Axis,
    shares: Floats,
    limits: Floats | None,
    aside: float,
    name: str,
    colour: str,
    dash: str,
) -> list[Trace]:
    if axis.labels is not None:
        diamond = {"color": colour, "symbol": "diamond", "size": 10}
        dots = theme.dots(np.arange(len(shares)) + aside, shares, diamond, name=name)
        if limits is not None:
            dots["error_y"] = theme.error_bars(shares, *limits)
        return [dots]
    x = _along(axis, axis.values)
    if limits is None:
        return [theme.line(x, shares, name, colour, dash)]
    edge: Trace = {"line": {"width": 0}, "showlegend": False, "fillcolor": faded(colour, 0.18)}
    return [
        theme.line(x, limits[0], "lower limit", colour, **edge),
        theme.line(x, limits[1], "upper limit", colour, fill="tonexty", **edge),
        theme.line(x, shares, name, colour, dash),
    ]
