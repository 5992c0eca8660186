"""What the model predicts as one or two features vary."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy import special

from lrcore.analysis.optimiser.replay import Replay
from lrcore.analysis.probing import Axis, Probe
from lrcore.arrays import Floats, Mask
from lrcore.charts import grids, theme
from lrcore.charts.film import Cuts, Tracks
from lrcore.charts.profiles import curve_axes, curves, levels_left_out, positions_on
from lrcore.charts.theme import class_colour, faded, plain
from lrcore.features.cases import Cases
from lrcore.model import Model

_MOST_POINTS = 800
_MOST_IN_GRID = grids.MOST_ACROSS_A_PHONE, 8  # levels across and down


def decision_chart(probe: Probe, names: Sequence[str], model: Model) -> go.Figure:
    """Regions for two numbers, a grid for two categories, and curves otherwise."""
    axes = decision_axes(probe, names)
    if _are_regions(axes):
        return _regions(probe, axes, model)
    if _are_grid(axes):
        titles, levels = [axis.name for axis in axes], [axis.labels or [] for axis in axes]
        shares, target = probe.surface(axes, model), model.target
        return grids.level_grid(
            shares, probe.counts(axes), titles, levels, target, theme.chance_of(target)
        )
    return curves(probe, [axis.column for axis in axes], model)


def decision_axes(probe: Probe, names: Sequence[str]) -> list[Axis]:
    """The first runs across the chart."""
    axes = [probe.axis(name, _MOST_IN_GRID[1]) for name in names]
    if _are_regions(axes):
        return axes
    if not _are_grid(axes):  # a number runs along the curves
        return curve_axes(probe, [a.column for a in sorted(axes, key=lambda a: bool(a.labels))])
    if len(axes[0].values) > max(len(axes[1].values), _MOST_IN_GRID[0]):
        axes.reverse()
    return [probe.axis(axes[0].column, _MOST_IN_GRID[0]), axes[1]]


def _are_regions(axes: Sequence[Axis]) -> bool:
    return len(axes) == 2 and all(axis.labels is None for axis in axes)


def _are_grid(axes: Sequence[Axis]) -> bool:
    return len(axes) == 2 and all(axis.labels is not None for axis in axes)


def about(probe: Probe, axes: Sequence[Axis], model: Model) -> list[str]:
    """Sentences on what a decision chart marks, and what it leaves out."""
    if not _are_regions(axes):
        return levels_left_out(probe, axes)
    cases, rows = _drawn_rows(probe, axes)[0], len(probe.fit.selection.cases)
    drawn = (
        f"these {rows:,} rows"
        if rows == len(cases)
        else f"the {len(cases)} rows drawn, of {rows:,}"
    )
    errors = int(_are_wrong(cases, model).sum())
    sentences = [f"Rings mark the model's errors: {errors or 'none'} among {drawn}."]
    if len(probe.typical) > 2:
        sentences.append("The regions are a slice, so a row outside its own may still be right.")
    return sentences


def _are_wrong(cases: Cases, model: Model) -> Mask:
    """On all their own values, and not just the two that are drawn."""
    return model.decide(model.probabilities(cases.values, len(cases))) != cases.observations.labels


def decision_tracks(probe: Probe, axes: Sequence[Axis], model: Model, replay: Replay) -> Tracks:
    """How a decision chart's traces change through a run."""
    if _are_regions(axes):
        return _region_tracks(probe, axes, model, replay)
    shares = replay.probabilities(_scores_over(probe, axes, replay))
    if _are_grid(axes):
        cases = probe.counts(axes)
        texts = [grids.cell_figures(each, cases, model.target) for each in shares.swapaxes(0, 1)]
        return _shading_tracks(shares) | {("cells", "text"): texts}
    return {
        (f"curve-{k}-{split}", "y"): shares[k, :, split]
        for k in model.target.family.scored
        for split in range(shares.shape[2])
    }


def _scores_over(probe: Probe, axes: Sequence[Axis], replay: Replay) -> Floats:
    """(classes, frames, second axis, first axis)."""
    rows = probe.grid(axes)
    scores = replay.scores(rows.values, rows.length)
    return scores.reshape(*scores.shape[:2], -1, len(axes[0].values))


def _shading_tracks(shares: Floats) -> dict[tuple[str, str], Any]:
    return {(f"shading-{k}", "z"): each for k, each in enumerate(shares)}


def _region_tracks(probe: Probe, axes: Sequence[Axis], model: Model, replay: Replay) -> Tracks:
    """On every other point of the grid. Leads in log-odds blend as the weights do."""
    coarse = [replace(axis, values=axis.values[::2]) for axis in axes]
    scores = _scores_over(probe, coarse, replay)
    tracks = _shading_tracks(replay.probabilities(scores))
    for k, lead in enumerate(_leads(scores, model)):
        tracks[f"boundary-{k}", "z"] = lead
        for name, axis in zip("xy", coarse, strict=True):
            along = [positions_on(axis, axis.values)] * len(replay.iterations)
            tracks[f"shading-{k}", name] = tracks[f"boundary-{k}", name] = along
    cases, points = _drawn_rows(probe, axes)
    shares = replay.probabilities(replay.scores(cases.values, len(cases)))
    errors = [model.decide(each) != cases.observations.labels for each in shares.swapaxes(0, 1)]
    for name, positions in zip("xy", points, strict=True):
        tracks["errors", name] = Cuts(_ringed(positions, wrong) for wrong in errors)
    return tracks


def _leads(scores: Floats, model: Model) -> list[Floats]:
    """Each class's log-odds against its nearest rival, less what it needs to be predicted."""
    needed = np.clip(special.logit(model.threshold), -40, 40) if model.target.positive else 0
    return [
        scores[k] - np.delete(scores, k, axis=0).max(axis=0) - needed for k in range(len(scores))
    ]


def _ringed(positions: Any, wrong: Mask) -> Any:
    """With a blank, or the legend would lose its entry and shift the chart when none is wrong."""
    return pd.Series(positions).reindex([*np.flatnonzero(wrong), -1]).to_numpy()


def _drawn_rows(probe: Probe, axes: Sequence[Axis]) -> tuple[Cases, list[Any]]:
    cases = probe.sample.sample(_MOST_POINTS)
    return cases, [
        positions_on(axis, _spread(cases.values[axis.column], seed))
        for seed, axis in enumerate(axes)
    ]


def _regions(probe: Probe, axes: list[Axis], model: Model) -> go.Figure:
    surface = probe.surface(axes, model)
    target = model.target
    x, y = (positions_on(axis, axis.values) for axis in axes)
    hover = "%{fullData.name}: %{z:.0%}<extra></extra>"
    traces = grids.shading(
        surface, target, theme.chance_of(target), 0.5, x=x, y=y, hovertemplate=hover, zsmooth="fast"
    )
    leads = _leads(np.log(np.maximum(surface, 1e-300)), model)
    bounded = [1] if target.positive else np.unique(surface.argmax(axis=0)).tolist()
    boundary = {
        "type": "contour",
        "x": x,
        "y": y,
        "name": "boundary",
        "hoverinfo": "skip",
        "contours": {"coloring": "none", "start": 0, "end": 0, "size": 2},
        "showscale": False,
        "showlegend": False,
        "line": {"color": theme.GREY, "width": 2.5},
    }
    traces += [boundary | {"z": leads[k].round(4), "meta": f"boundary-{k}"} for k in bounded]
    cases, points = _drawn_rows(probe, axes)
    style = {"size": 6, "line": {"width": 0.5, "color": "rgba(255,255,255,0.7)"}}
    for k, label in enumerate(target.classes):
        across, up = (positions[cases.observations.labels == k] for positions in points)
        marker = style | {"color": class_colour(k), "symbol": theme.class_symbol(k)}
        traces.append(theme.dots(across, up, marker, name=plain(label)))
    wrong = _are_wrong(cases, model)
    ring = {
        "symbol": "circle-open",
        "size": 9,
        "color": faded(theme.ALARM, 0.75),
        "line": {"width": 1},
    }
    across, up = (_ringed(positions, wrong) for positions in points)
    traces.append(theme.dots(across, up, ring, name="wrong", meta="errors", hoverinfo="skip"))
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
