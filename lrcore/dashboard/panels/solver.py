"""The solver's controls, and its formulas."""

from functools import partial
from typing import get_args

import streamlit as st

from lrcore.dashboard import controls
from lrcore.dashboard.runs import SOLVERS
from lrcore.dashboard.workspace import Workspace
from lrcore.fitting.fit import Fit
from lrcore.fitting.training import solver_for
from lrcore.settings import PenaltyName, SolverName


def _one_two_five(lowest: int, highest: int) -> list[float]:
    """A log scale of round numbers, from 10^lowest to 10^highest."""
    below = [float(f"{digit}e{power}") for power in range(lowest, highest) for digit in (1, 2, 5)]
    return [*below, 10.0**highest]


# Each slider's steps, and how it shows 0.
_SLIDERS: dict[str, tuple[list[float], str]] = {
    "alpha": (_one_two_five(-4, 2), "0"),
    "iterations": ([1, 2, 3, 4, 5, 7, *map(int, _one_two_five(1, 5))], "0"),
    "tolerance": ([0.0, *(float(f"1e{power}") for power in range(-12, 0))], "off"),
    "strength": ([0.0, *_one_two_five(-3, 4)], "from the data"),
}
_STEPS: dict[SolverName, tuple[str, str]] = {
    "gd": (
        r"w \leftarrow w - \alpha\,\nabla L",
        "Each step goes downhill by the learning rate α times the slope.",
    ),
    "newton": (
        r"w \leftarrow w - H^{-1}\nabla L",
        "The Hessian H holds the loss's curvature, so each step goes straight to the bottom of the "
        "bowl that best fits the loss there. A step that doesn't lower the loss is halved.",
    ),
    "newton-per-class": (
        r"w_k \leftarrow w_k - H_{kk}^{-1}\nabla_k L \quad \text{for each class } k "
        r"\text{ in turn}",
        "Each class takes Newton's step from its own block of the Hessian. With two "
        "classes, that is Newton.",
    ),
}


def choose(current: Workspace) -> None:
    settings, target = current.settings, current.selection.cases.target
    solver = solver_for(settings, len(target.classes))

    def slider(label: str, name: str, value: float, hint: str, unused: str = "") -> None:
        """`unused` says why the slider is off. Its steps make room for a value from a link."""
        steps, zero = _SLIDERS[name]
        controls.bound(
            st.select_slider,
            f"{label}: {unused}" if unused else label,
            value,
            lambda new: current.change(**{name: None if name == "strength" and not new else new}),
            hint,
            options=sorted({*steps, value}),
            disabled=bool(unused),
            key=name,
            format_func=lambda step: f"{step:,g}" if step else zero,
        )

    with st.container(horizontal=True, gap="medium"):
        hint = "All minimise the same loss. Newton gets there in a few steps."
        box = partial(controls.one_of, options=list(SOLVERS), format_func=SOLVERS.get)
        controls.setting(box, "Solver", "solver", hint)
        hint = (
            "Auto keeps p-values, with no penalty or with Firth's correction of bias, unless ridge "
            "would predict clearly better."
        )
        box = partial(controls.one_of, options=get_args(PenaltyName), format_func=str.capitalize)
        controls.setting(box, "Penalty", "penalty", hint)
    alpha, iterations, tolerance, strength = st.columns([1.4, 1, 1, 1.1], gap="medium")
    with alpha:
        unused = "" if settings.solver == "gd" else "Newton needs none"
        hint = "How far each step of gradient descent goes."
        slider("Alpha (learning rate)", "alpha", settings.alpha, hint, unused)
    with iterations:
        slider("Iterations", "iterations", solver.iterations, "The most steps to take.")
    with tolerance:
        hint = "Stop once the gradient, or Newton's decrement, is this small."
        slider("Tolerance", "tolerance", solver.tolerance, hint)
    with strength:
        unused = "" if settings.penalty == "ridge" else "for Ridge only"
        hint = "How hard the weights are pulled towards zero."
        slider("Strength (λ)", "strength", settings.strength or 0.0, hint, unused)


def formulas(fit: Fit) -> None:
    model, step = st.columns(2)
    solver, (link, hessian, curvature) = fit.settings.solver, fit.model.target.family.formulas
    added, first, second = fit.trained.penalty.formulas
    model.caption("The model and its loss")
    model.latex(link)
    model.latex(rf"L = \frac1n\Big(-\sum_i \log P(y_i \mid x_i){added}\Big)")
    update, why = _STEPS[solver]
    step.caption("One iteration")
    step.latex(rf"\nabla L = \tfrac1n\big(X^\top (p - y){first}\big)")
    if solver != "gd":
        step.latex(
            rf"{hessian} = \tfrac1n\big(X^\top D X{second}\big),\quad "
            rf"D = \mathrm{{diag}}\,{curvature}"
        )
    step.latex(update)
    st.caption(why)
