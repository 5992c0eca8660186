"""The solver up close: alpha's stable range, one step in numbers, and the race."""

from functools import partial

import numpy as np
import streamlit as st

from lrcore.analysis.optimiser.race import race
from lrcore.analysis.optimiser.routes import finished_newton
from lrcore.analysis.optimiser.stability import alpha_range
from lrcore.analysis.optimiser.step import Step, step_from, steps_of
from lrcore.analysis.optimiser.surface import Landscape
from lrcore.arrays import Floats
from lrcore.charts.optimiser import race_chart
from lrcore.dashboard import controls, display, results, session
from lrcore.dashboard.panels import solver
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.phrases import count

_RUNNING = "Running the solvers"
_MOST_WRITTEN_OUT = 4  # weights in a formula


def landscape_of(current: Workspace, trained: Result) -> Landscape | None:
    """None, and it says so, where finding the optimum would undo the user's Stop."""
    if _awaits_optimum(current, trained):
        st.info("This is drawn around the optimum, which training was stopped before finding.")
        return None

    def find() -> Landscape:
        if finished_newton(trained.fit):
            return Landscape(trained.fit)
        found = results.derived(
            current, "optimum", trained, partial(Landscape, trained.fit), _RUNNING
        )
        current.forget("optimum")  # the memo goes when the fit does, and takes the design along
        return found

    return current.memo("fit:landscape", trained, find)


def _awaits_optimum(current: Workspace, trained: Result) -> bool:
    return trained.fit.stop == "stopped" and current.is_large and not finished_newton(trained.fit)


def explain_alpha(current: Workspace, trained: Result) -> None:
    if current.settings.solver != "gd" or _awaits_optimum(current, trained):
        return
    if landscape := landscape_of(current, trained):
        st.caption(str(current.memo("fit:alphas", landscape, partial(alpha_range, landscape))))


def run_race(current: Workspace, trained: Result) -> None:
    if landscape := landscape_of(current, trained):
        key = (current.fit_key, landscape.newton.point.loss)
        outcome = results.derived(current, "race", key, partial(race, landscape), _RUNNING)
        for column, against in zip(st.columns(2), ("iteration", "seconds"), strict=True):
            with column:
                display.chart(race_chart(outcome, against), f"race by {against}")
        st.markdown(sentence(str(outcome)))


def open_step(current: Workspace, trained: Result) -> None:
    """The step that the player's button asked for."""
    if current.view.replay is not None and steps_of(trained.fit):
        close = controls.callback("close step", partial(current.show, replay=None))
        st.dialog("One step, in numbers", width="large", on_dismiss=close)(_step)()


def _step() -> None:
    """Streamlit keeps a dialog's arguments for the whole session, so this one takes none."""
    current = session.workspace()
    if not (trained := results.result(current, offers_continue=False)):
        return
    fit, steps = trained.fit, steps_of(trained.fit)
    iteration = steps[0]  # there is no step from the end, where the player rests
    if len(steps) > 1:
        hint = "A long run keeps only some of its iterations."
        slider = partial(st.select_slider, format_func=lambda each: f"{each:,} → {each + 1:,}")
        iteration = controls.view(slider, "Step", "replay", hint, iteration, options=steps)
    step = step_from(fit, iteration)
    st.latex(solver.STEPS[fit.settings.solver][0])
    if len(step.weights) <= _MOST_WRITTEN_OUT:
        st.latex(_written_out(step))
    before, after = step.losses
    st.markdown(sentence(f"The loss goes from {before:.8g} to {after:.8g}. {step.remark}"))
    titles = {"before": "Weight", "gradient": "Gradient", "step": "Step", "after": "New weight"}
    st.dataframe(step.weights, column_config=display.numbers("%.5g", **titles))
    caption = "These are the solver's own weights, with numbers standardised."
    if step.left_out:
        caption += f" Not listed: {count(step.left_out, 'weight')} that move less."
    st.caption(caption)
    if step.hessian is not None and len(step.hessian) > _MOST_WRITTEN_OUT:
        st.caption("The Hessian")
        number = st.column_config.NumberColumn(format="%.5g")
        st.dataframe(step.hessian, column_config=dict.fromkeys(step.hessian, number))


def _written_out(step: Step) -> str:
    before, gradient, move, after = (
        _matrix(step.weights[name].to_numpy()) for name in step.weights
    )
    terms = [rf"\underbrace{{{before}}}_{{w}}"]
    if step.multiple is not None:
        factor = rf"\underbrace{{{step.multiple:g}}}_{{\alpha}}"
        if step.hessian is not None:
            factor = "" if step.multiple == 1 else f"{step.multiple:g}"
            factor += rf"\underbrace{{{_matrix(step.hessian.to_numpy())}^{{-1}}}}_{{H^{{-1}}}}"
        terms.append(rf"- {factor} \underbrace{{{gradient}}}_{{\nabla L}} = {before}")
    terms.append(rf"+ \underbrace{{{move}}}_{{\text{{step}}}} = {after}")
    return " ".join(terms)


def _matrix(values: Floats) -> str:
    def written(value: float) -> str:
        digits, _, power = f"{value:.4g}".partition("e")
        return rf"{digits} \cdot 10^{{{int(power)}}}" if power else digits

    values = np.where(np.abs(values) > 1e-12 * np.abs(values).max(), values, 0)  # less is rounding
    rows = (" & ".join(map(written, np.atleast_1d(row))) for row in values)
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"
