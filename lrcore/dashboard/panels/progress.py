"""How training went: the loss curve, and the decision chart through the iterations."""

import streamlit as st

from lrcore.analysis.probing import Probe
from lrcore.charts.decision import decision_chart
from lrcore.charts.training import history_chart
from lrcore.dashboard import controls, display, results
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.phrases import listing, quote

_MOST_OVERLAID = 6
_MOST_HELD_NAMED = 6


def loss(current: Workspace) -> None:
    picture = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        against = controls.view(
            controls.one_of,
            "Draw the loss against",
            "against",
            "iteration",
            options=["iteration", "seconds"],
            format_func=str.capitalize,
            help="A Newton step costs more than a gradient step, so compare seconds too.",
        )
        runs = current.comparable_runs
        overlay = controls.view(
            st.toggle,
            "Earlier runs",
            "overlay",
            False,
            disabled=len(runs) < 2,
            help="Overlay this visit's earlier fits of this target.",
        )
    shown = runs[: _MOST_OVERLAID if overlay else 1]
    with picture:
        display.chart(
            history_chart([(run.number, run.name, run.history) for run in shown], against),
            "history",
        )


def decision(current: Workspace, trained: Result) -> None:
    probe, fit = trained.probe, trained.fit
    names = list(probe.sample.values)
    if not names:
        st.info("The model has only an intercept, so it predicts the same for every row.")
        return
    first, second = current.memo("usual axes", current.terms_key, lambda: _usual_axes(trained))
    picture = st.container()
    across, up = st.columns(2)
    with across:
        x = controls.view(
            st.selectbox,
            "First feature",
            "x",
            first,
            options=names,
            help="Along the chart's width.",
        )
    with up:
        others = [name for name in names if name != x]
        usual = next((name for name in (second, first) if name in others), None)
        y = controls.view(
            st.selectbox,
            "Second feature",
            "y",
            usual,
            options=[*others, None],
            index=None,
            placeholder="None",
            format_func=lambda name: "(none)" if name is None else name,
            help="Up the chart, or a curve for each level.",
        )
    iterations = list(fit.trained.run.snapshots)
    if current.view.get("replayed") != trained.version:
        current.view |= {"replayed": trained.version, "replay": iterations[-1]}
    iteration = iterations[-1]
    if len(iterations) > 1:
        hint = "Draw the model as it was after this many steps."
        iteration = controls.view(
            st.select_slider,
            "Replay to iteration",
            "replay",
            iteration,
            options=iterations,
            help=hint,
        )
    model = results.model(current, trained)
    if iteration != iterations[-1]:
        model = fit.model_at(iteration).with_threshold(current.threshold)
    chosen = [name for name in (x, y) if name is not None]
    with picture:
        display.chart(decision_chart(probe, chosen, model), "decision")
    held_values(trained, chosen)


def _usual_axes(trained: Result) -> tuple[str, str | None]:
    """The first cross, else two measurements among the leading columns, else the top two."""
    probe: Probe = trained.probe
    ranked = list(trained.importance.index)
    numbers = [
        name
        for name in ranked[:5]
        if name not in probe.categories and len(set(probe.numbers(name)[:500])) > 12
    ]
    first, *rest = next(iter(trained.fit.settings.crosses), None) or (
        numbers if len(numbers) > 1 else ranked
    )
    return first, next(iter(rest), None)


def held_values(trained: Result, varied: list[str]) -> None:
    probe = trained.probe
    held = [
        quote(f"{name} = {probe.written(name, probe.typical[name])}")
        for name in trained.importance.index
        if name not in varied
    ]
    if held:
        every = sentence(listing(held, 100)) if len(held) > _MOST_HELD_NAMED else None
        st.caption(
            sentence(
                f"Held at their median or most frequent value: {listing(held, _MOST_HELD_NAMED)}."
            ),
            help=every,
        )
