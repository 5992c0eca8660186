"""How training went: the loss curve, and the decision chart through the iterations."""

from dataclasses import replace
from functools import partial

import streamlit as st

from lrcore.charts.decision import decision_chart
from lrcore.charts.training import history_chart
from lrcore.dashboard import controls, display, results
from lrcore.dashboard.panels import weights
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.export.spreadsheet import frame_csv
from lrcore.phrases import listing, quote

_MOST_OVERLAID = 6
_MOST_HELD_NAMED = 6


def ending(current: Workspace, trained: Result) -> None:
    fit = trained.fit
    loss, accuracy, _ = fit.trained.solution.history[-1]
    figures = (
        f" Loss {loss:.5g}, accuracy {accuracy:.1%} on its own rows, {fit.trained.penalty.title}."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch", key="ending"):
            display.alert(replace(fit.ending, message=fit.ending.message + figures), "ending")
        weights.downloads(current, trained)


def charts(current: Workspace, trained: Result) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        loss(current)
    with right:
        decision(current, trained)


def loss(current: Workspace) -> None:
    picture = st.container()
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
    with picture:
        display.chart(history_chart(shown, against), "history")


def decision(current: Workspace, trained: Result) -> None:
    names = list(trained.probe.sample.values)
    if not names:
        st.info("The model has only an intercept, so it predicts the same for every row.")
        return
    usual = current.memo("usual axes", current.terms_key, lambda: _usual_axes(trained))
    picture = st.container()
    across, up = st.columns(2)
    with across:
        x = controls.pick("First feature", "x", names, "Along the chart's width.", usual=usual[0])
    with up:
        others = [name for name in [*names, ""] if name != x]
        second = next(name for name in [*reversed(usual), ""] if name != x)
        hint = "Up the chart, or a curve for each level."
        y = controls.pick(
            "Second feature",
            "y",
            others,
            hint,
            usual=second,
            format_func=lambda name: name or "(none)",
        )
    model = results.model(current, trained)
    steps = list(trained.fit.trained.solution.snapshots)
    if len(steps) > 1:
        hint = "Draw the model as it was after this many steps."
        slider = st.select_slider
        step = controls.view(
            slider, "Replay to iteration", "replay", hint, steps[-1], options=steps
        )
        if step != steps[-1]:
            model = trained.fit.model_at(step).with_threshold(current.threshold)
    chosen = [x, y] if y else [x]
    with picture:
        display.chart(decision_chart(trained.probe, chosen, model), "decision")
    held_values(trained, chosen)


def _usual_axes(trained: Result) -> list[str]:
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


def held_values(trained: Result, varied: list[str]) -> None:
    probe = trained.probe
    held = [
        quote(f"{name} = {probe.written(name, probe.typical[name])}")
        for name in trained.importance.index
        if name not in varied
    ]
    if held:
        every = sentence(listing(held, 100)) if len(held) > _MOST_HELD_NAMED else None
        named = sentence(listing(held, _MOST_HELD_NAMED))
        st.caption(f"Held at their median or most frequent value: {named}.", help=every)


def history(current: Workspace, trained: Result) -> None:
    frame = trained.fit.history
    formats = {"loss": st.column_config.NumberColumn(format="%.12g")}
    st.dataframe(frame, hide_index=True, column_config=formats)
    name = results.file_name(current, "history.csv")
    version = (trained.version, frame["seconds"].iloc[-1])
    hint = "Every iteration, at full precision."
    controls.download("History (CSV)", partial(frame_csv, frame), name, version, hint)
