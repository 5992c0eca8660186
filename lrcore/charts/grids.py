"""Probabilities or observed shares over two axes, shaded in the classes' colours."""

from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from lrcore.analysis.summaries import CrossTable
from lrcore.arrays import Floats
from lrcore.charts import theme
from lrcore.charts.theme import Trace, class_colour, faded, plain
from lrcore.features.target import Target
from lrcore.phrases import count, percent

MOST_ACROSS_A_PHONE = 4

_MOST_WRITTEN_CELLS = 150
_SMALL = {"size": 11}


def shading(
    shares: Floats, target: Target, title: str, strongest: float, **options: Any
) -> list[Trace]:
    """`shares` is (classes, y, x). With more than two classes, each place shows its leader."""
    common = {"type": "heatmap", "hoverongaps": False, "zmax": 1, "showscale": False} | options
    if target.positive:
        low, high = class_colour(0), class_colour(1)
        scale = [
            [0, faded(low, strongest)],
            [0.5, faded(low, 0.02)],
            [0.5, faded(high, 0.02)],
            [1, faded(high, strongest)],
        ]
        common |= {"zmin": 0, "colorscale": scale, "name": title}
        return [common | {"z": shares[1].round(4), "meta": "shading-1"}]
    common |= {"zmin": 1 / len(shares)}
    leader = np.nan_to_num(shares, nan=-1).argmax(axis=0)
    traces = []
    for k in np.unique(leader).tolist():
        z = np.where(leader == k, shares[k].round(4), np.nan)
        scale = [[0, faded(class_colour(k), 0.02)], [1, faded(class_colour(k), strongest)]]
        name = plain(target.classes[k])
        traces.append(common | {"z": z, "colorscale": scale, "name": name, "meta": f"shading-{k}"})
    return traces


def level_grid(
    shares: Floats,
    cases: Floats,
    names: list[str],
    levels: list[list[str]],
    target: Target,
    title: str,
) -> go.Figure:
    """`shares` is (classes, y, x), and `cases` (y, x)."""
    ys, xs = (each.ravel().tolist() for each in np.indices(cases.shape))
    texts = cell_figures(shares, cases, target)
    hovers = [
        f"{plain(levels[0][x])} × {plain(levels[1][y])}<br>"
        f"{plain(target.classes[_written_class(shares[:, y, x], target)])}: {text}"
        for y, x, text in zip(ys, xs, texts, strict=True)
    ]
    written = len(texts) <= _MOST_WRITTEN_CELLS and len(levels[0]) <= 10
    labels = theme.cell_texts(
        xs, ys, texts, written, hovertext=hovers, hoverinfo="text", showlegend=False, meta="cells"
    )
    square = {"symbol": "square", "size": 12}
    keys = [
        theme.dots([None], [None], square | {"color": class_colour(k)}, name=plain(label))
        for k, label in enumerate(() if target.positive else target.classes)
    ]
    cells = shading(shares, target, title, 0.8, xgap=3, ygap=3, hoverinfo="skip")
    if target.positive:  # above the grid, which needs all the width that there is
        bar = {"title": {"text": title, "side": "top"}, "tickformat": ".0%", "thickness": 8}
        cells[0] |= {"showscale": True, "colorbar": bar | {"orientation": "h", "outlinewidth": 0}}
    across = theme.level_axis(names[0], levels[0], range=[-0.5, len(levels[0]) - 0.5])
    up = theme.level_axis(names[1], levels[1], range=[len(levels[1]) - 0.5, -0.5])
    if len(levels[0]) <= MOST_ACROSS_A_PHONE:  # long names would leave no room for the cells
        across |= {"ticktext": list(map(_wrapped, levels[0])), "tickangle": 0, "tickfont": _SMALL}
        up |= {"ticktext": list(map(_wrapped, levels[1])), "tickfont": _SMALL}
        labels["textfont"] = _SMALL
    return theme.figure(
        [*cells, labels, *keys],
        across,
        up,
        height=max(300, 150 + (42 if written else 22) * len(levels[1])),
    )


def _wrapped(label: str) -> str:
    lines = wrap(label, 10)
    return "<br>".join(map(plain, lines if len(lines) <= 3 else [*lines[:2], f"…{lines[-1]}"]))


def cell_figures(shares: Floats, cases: Floats, target: Target) -> list[str]:
    """Each cell's share and rows, in reading order."""
    texts = []
    for cell, size in zip(shares.reshape(len(shares), -1).T, cases.ravel(), strict=True):
        share = cell[_written_class(cell, target)]
        rows = count(size, "row") if size else "no rows"
        texts.append(rows if np.isnan(share) else f"<b>{percent(share)}</b><br>{rows}")
    return texts


def _written_class(shares: Floats, target: Target) -> int:
    return 1 if target.positive else int(np.nan_to_num(shares).argmax())


def observed_rates(table: CrossTable, target: Target) -> go.Figure:
    """The target's rate and the rows in each cell of a cross, or each range of a number."""
    cases = table.cases.sum(axis=0)
    shares = table.cases / np.where(cases, cases, np.nan)
    title = (
        f"Share with {target.event(target.classes[1], plain)}"
        if target.positive
        else "Share of rows"
    )
    if len(table.names) == 1:
        x = np.arange(len(cases))
        lines = [
            theme.line(
                x, shares[k], plain(target.classes[k]), class_colour(k), mode="lines+markers"
            )
            for k in target.family.scored
        ]
        across = theme.level_axis(table.names[0], table.levels[0])
        return theme.figure(lines, across, theme.axis(title, tickformat=".0%"))
    # The column with more levels runs down the page, where there is room.
    if len(table.levels[0]) > len(table.levels[1]):
        return level_grid(shares, cases, table.names[::-1], table.levels[::-1], target, title)
    return level_grid(shares.transpose(0, 2, 1), cases.T, table.names, table.levels, target, title)


def class_balance(target: Target, sizes: Floats) -> go.Figure:
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": [size],
            "y": [0],
            "name": plain(label),
            "marker": {"color": class_colour(k)},
            "textfont": {"color": "#10151C"},
            "text": [f"{plain(label)}: {size:,.0f} ({percent(size / sizes.sum())})"],
            "insidetextanchor": "middle",
            "textposition": "inside",
            "textangle": 0,
            "hoverinfo": "text",
        }
        for k, (label, size) in enumerate(zip(target.classes, sizes, strict=True))
    ]
    return theme.figure(
        bars,
        {"visible": False, "range": [0, sizes.sum()]},
        {"visible": False},
        height=56,
        barmode="stack",
        uniformtext={"minsize": 12, "mode": "hide"},
        showlegend=False,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )
