"""Predictions along one feature, with a curve for each level of a second."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from lrcore.analysis.probing import Axis, Probe
from lrcore.arrays import Floats
from lrcore.charts import theme
from lrcore.charts.theme import Trace, class_colour, faded, plain
from lrcore.model import Model
from lrcore.phrases import count, quote, quoted
from lrcore.tables.dates import from_days
from lrcore.tables.levels import shown

_MOST_CURVES = 6
_MOST_ALONG = 20


def curve_axes(probe: Probe, names: Sequence[str]) -> list[Axis]:
    most = _MOST_CURVES if probe.model.target.positive else 3
    splits = (probe.axis(name, most, stepped=True) for name in names[1:])
    return [probe.axis(names[0], _MOST_ALONG), *splits]


def levels_left_out(probe: Probe, axes: Sequence[Axis]) -> list[str]:
    sentences = []
    for axis in axes:
        if factor := probe.categories.get(axis.column):
            rarer = np.argsort(np.negative(factor.counts), kind="stable")[len(axis.values) :]
            if hidden := [shown(factor.levels[code]) for code in rarer]:
                sentences.append(
                    f"{quote(axis.name)} has {count(len(hidden), 'rarer level')} not shown: "
                    f"{quoted(hidden, 8)}."
                )
    return sentences


def positions_on(axis: Axis, values: Any) -> Any:
    return from_days(np.array(values, float)) if axis.is_date else np.array(values, float)


def curves(
    probe: Probe, names: Sequence[str], model: Model, *, band_for: str | None = None
) -> go.Figure:
    """Predictions along one feature, split by any second, with observed rates as rings."""
    target = probe.named_target
    axes = curve_axes(probe, names)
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
        band = None if limits is None or model.classes[k] != band_for else limits[:, k, split]
        aside = 0.0 if first.labels is None else 0.6 * (index + 0.5) / len(series) - 0.3
        group = {"legendgroup": str(index), "hovertemplate": "%{y:.1%}"}
        drawn = _predicted(first, surface[k, split], band, aside, name, colour, dash)
        drawn[-1]["meta"] = f"curve-{k}-{split}"
        seen = totals[split] > 0
        size = 5 + 9 * np.sqrt(totals[split, seen] / totals.max())
        ring = {"color": colour, "symbol": "circle-open", "size": size, "line": {"width": 1.5}}
        x = positions_on(first, places[seen] + aside)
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
    x = positions_on(axis, axis.values)
    if limits is None:
        return [theme.line(x, shares, name, colour, dash)]
    edge: Trace = {"line": {"width": 0}, "showlegend": False, "fillcolor": faded(colour, 0.18)}
    return [
        theme.line(x, limits[0], "lower limit", colour, **edge),
        theme.line(x, limits[1], "upper limit", colour, fill="tonexty", **edge),
        theme.line(x, shares, name, colour, dash),
    ]
