"""Training as it happened: four charts, and the player that moves them."""

from dataclasses import replace
from functools import partial

import streamlit as st

from lrcore.analysis.optimiser.replay import Replay
from lrcore.analysis.optimiser.routes import weight_name
from lrcore.analysis.optimiser.surface import Landscape, Surface
from lrcore.charts import decision, optimiser, training
from lrcore.dashboard import controls, results
from lrcore.dashboard.panels import progress
from lrcore.dashboard.panels.optimiser import landscape_of
from lrcore.dashboard.player import Player
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError

_MOST_OVERLAID = 6
_MOST_WEIGHTS_OFFERED = 200
_CHOICES = {"against", "overlay", "x", "y", "across", "up"}


def charts(current: Workspace, trained: Result) -> None:
    fit, history = trained.fit, trained.fit.trained.solution.history
    choices = current.view.model_dump(include=_CHOICES)
    player = Player(current, (trained.version, history[-1], current.threshold, choices))
    replay = current.memo("fit:replay", trained, partial(Replay, fit))
    bar = st.container(key="player")
    with st.container(key="stage"):
        left, middle, right = st.columns([4, 5, 5])
    with left:
        _loss_and_weights(current, trained, replay, player)
    with right:
        _decision(current, trained, replay, player)
    with middle:  # the dearest, so the others needn't wait for it
        _surface(current, trained, replay, player)
    if len(iterations := replay.iterations.tolist()) > 1:
        captions = [
            f"Iteration {each:,} of {iterations[-1]:,} · loss {history[each][0]:.5g}"
            for each in iterations
        ]
        with bar:
            player.bar(iterations, captions)


def _loss_and_weights(current: Workspace, trained: Result, replay: Replay, player: Player) -> None:
    pictures = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "A Newton step costs more than a gradient step, so compare seconds too."
        box = partial(controls.one_of, options=["iteration", "seconds"], format_func=str.capitalize)
        against = controls.view(box, "Draw the loss against", "against", hint)
        runs = current.comparable_runs
        hint = "Overlay this visit's earlier fits of this target."
        overlay = controls.view(st.toggle, "Earlier runs", "overlay", hint, disabled=len(runs) < 2)
    shown = [
        (run.number, run.name, run.history) for run in runs[: _MOST_OVERLAID if overlay else 1]
    ]
    frames = trained.fit.history.iloc[replay.iterations]
    colour, _ = optimiser.STYLES[current.settings.solver]
    loss, of_loss = training.history_film(shown, against, frames, colour)
    bars, of_bars = optimiser.weights_film(trained.fit, replay)
    with pictures:
        player.chart("history", loss, lambda: of_loss)
        player.chart("bars", bars, lambda: of_bars)


def _decision(current: Workspace, trained: Result, replay: Replay, player: Player) -> None:
    probe = trained.probe
    if not (names := list(probe.sample.values)):
        st.info("The model has only an intercept, so it predicts the same for every row.")
        return
    usual = current.memo("usual axes", current.terms_key, lambda: usual_axes(trained))
    picture = st.container()
    with st.container(horizontal=True):
        x = controls.pick("First feature", "x", names, "Along the chart's width.", usual=usual[0])
        y = controls.pick(
            "Second feature",
            "y",
            [name for name in [*names, ""] if name != x],
            "Up the chart, or a curve for each level.",
            usual=next(name for name in [*reversed(usual), ""] if name != x),
            format_func=lambda name: name or "(none)",
        )
    chosen, model = [x, y] if y else [x], results.model(current, trained)
    axes = decision.decision_axes(probe, chosen)
    figure = current.memo(
        "fit:decision", (model, x, y), partial(decision.decision_chart, probe, chosen, model)
    )
    with picture:
        player.chart(
            "decision", figure, partial(decision.decision_tracks, probe, axes, model, replay)
        )
    progress.held_values(trained, chosen, decision.about(probe, axes, model))


def usual_axes(trained: Result) -> list[str]:
    """The first cross, else two measurements among the leading columns, else the top two."""
    if crosses := trained.fit.settings.crosses:
        return list(crosses[0][:2])
    probe = trained.probe
    ranked = list(trained.importance.index)
    numbers = [
        name
        for name in ranked[:5]
        if name not in probe.categories and len(set(probe.sample.numbers(name)[:500])) > 12
    ]
    return numbers[:2] if len(numbers) > 1 else ranked[:2]


def _surface(current: Workspace, trained: Result, replay: Replay, player: Player) -> None:
    picture = st.container()
    with picture:
        if not (landscape := landscape_of(current, trained)):
            return
    pair = _choose_weights(landscape)
    try:
        surface = current.memo(
            "fit:surface", (landscape, *pair), partial(_surface_over, current, landscape, pair)
        )
    except InputError as error:
        picture.info(sentence(str(error)))
        return
    with picture:
        tracks = partial(optimiser.surface_tracks, surface, replay.iterations)
        player.chart("surface", optimiser.surface_chart(surface), tracks)
    st.caption(sentence(surface.caption))


def _choose_weights(landscape: Landscape) -> list[int]:
    """Two, or none for the plane that shows the paths best."""
    places = landscape.largest_weights(_MOST_WEIGHTS_OFFERED).tolist()
    if len(places) < 3:
        return []
    named = {weight_name(landscape.fit, place): place for place in places}
    with st.container(horizontal=True):
        hint = "Draw the loss over the plane that shows the paths best, or over two weights."
        across = controls.pick(
            "Surface over",
            "across",
            ["", *named],
            hint,
            format_func=lambda name: name or "The best plane",
        )
        if not across:
            return []
        others = [name for name in named if name != across]
        up = controls.pick("And over", "up", others, "The weight that runs up the chart.")
    return [named[across], named[up]]


def _surface_over(current: Workspace, landscape: Landscape, pair: list[int]) -> Surface:
    if current.settings.solver == "gd":
        return landscape.surface(pair)
    # The lowest loss tells objectives apart, so what follows outlives a change of the limits.
    objective = (current.terms_key, round(landscape.newton.point.loss, 10))
    descent = current.memo("descent", objective, landscape.descent)
    if current.settings.solver != "newton":
        return landscape.surface(pair, descent)
    whole = current.memo("surface", (objective, *pair), partial(landscape.surface, pair, descent))
    return replace(whole, routes=[landscape.route, *whole.routes[1:]])
