"""The solver's controls, and its formulas."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

import streamlit as st

from lrcore.analysis.optimiser.routes import SOLVERS
from lrcore.dashboard import controls
from lrcore.dashboard.panels import lessons
from lrcore.dashboard.workspace import Workspace
from lrcore.fitting.fit import Fit
from lrcore.fitting.training import solver_for
from lrcore.settings import PenaltyName, SolverName


def _one_two_five(lowest: int, highest: int) -> list[float]:
    """A log scale of round numbers, from 10^lowest to 10^highest."""
    below = [float(f"{digit}e{power}") for power in range(lowest, highest) for digit in (1, 2, 5)]
    return [*below, 10.0**highest]


_SLIDERS: dict[str, list[float]] = {
    "alpha": _one_two_five(-4, 2),
    "iterations": [1, 2, 3, 4, 5, 7, *map(int, _one_two_five(1, 5))],
    "tolerance": [0.0, *(float(f"1e{power}") for power in range(-12, 0))],
    "l1_ratio": [tenths / 10 for tenths in range(1, 11)],
    "strength": [0.0, *_one_two_five(-3, 4)],
}
_ZERO_MEANS = {"tolerance": "off", "strength": "from the data"}
STEPS: dict[SolverName, tuple[str, str]] = {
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
        "Each class takes Newton's step from its own block of the Hessian, as if the "
        "others stood still. They don't, so its last steps gain less than Newton's.",
    ),
}


def choose(current: Workspace) -> None:
    settings, classes = current.settings, len(current.selection.cases.target.classes)
    solver = solver_for(settings, classes)
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        # With two classes there is one set of weights, so per-class Newton is Newton.
        solvers = [
            name
            for name in SOLVERS
            if name != "newton-per-class" or classes > 2 or name == settings.solver
        ]
        hint = "All minimise the same loss. Newton gets there in a few steps."
        box = partial(controls.one_of, options=solvers, format_func=SOLVERS.get)
        controls.setting(box, "Solver", "solver", hint)
        hint = (
            "Auto keeps p-values, with no penalty or with Firth's correction of bias, unless ridge "
            "would predict clearly better. The lasso leaves out the weights that matter least."
        )
        box = partial(controls.one_of, options=get_args(PenaltyName), format_func=str.capitalize)
        controls.setting(box, "Penalty", "penalty", hint)
        st.space("stretch")
        lessons.menu()
    of_penalty = _PENALTY_CONTROLS.get(settings.penalty, ())
    alpha, iterations, tolerance, *others = st.columns(
        [1.4, 1, 1, *[1] * len(of_penalty)], gap="medium"
    )
    with alpha:
        is_used = settings.solver == "gd"
        label = "Alpha (learning rate)" + ("" if is_used else ": Newton needs none")
        hint = "How far each step of gradient descent goes."
        _slider(current, label, "alpha", settings.alpha, hint, disabled=not is_used)
    with iterations:
        _slider(current, "Iterations", "iterations", solver.iterations, "The most steps to take.")
    with tolerance:
        hint = "Stop once the gradient, or Newton's decrement, is this small."
        _slider(current, "Tolerance", "tolerance", solver.tolerance, hint)
    for column, control in zip(others, of_penalty, strict=True):
        with column:
            control(current)


def _slider(
    current: Workspace, label: str, name: str, value: float, hint: str, disabled: bool = False
) -> None:
    """Its steps make room for a value from a link."""
    controls.bound(
        st.select_slider,
        label,
        value,
        lambda new: current.change(**_changes(name, new)),
        hint,
        options=sorted({*_SLIDERS[name], value}),
        disabled=disabled,
        key=name,
        format_func=lambda step: f"{step:,g}" if step else _ZERO_MEANS.get(name, "0"),
    )


def _changes(name: str, value: float) -> dict[str, float | None]:
    if name == "strength":  # it takes over from the path's slider
        return {"strength": value or None, "max_weights": None}
    return {name: value}


def _strength(current: Workspace) -> None:
    hint = "How hard the weights are pulled towards zero."
    _slider(current, "Strength (λ)", "strength", current.settings.strength or 0.0, hint)


def _l1_ratio(current: Workspace) -> None:
    hint = "Below 1, the rest of the penalty is ridge, so similar columns share their weight."
    _slider(current, "Lasso's share", "l1_ratio", current.settings.l1_ratio, hint)


# Each takes up room only while its penalty is chosen.
_PENALTY_CONTROLS: dict[PenaltyName, Sequence[Callable[[Workspace], None]]] = {
    "ridge": [_strength],
    "lasso": [_strength, _l1_ratio],
}


def formulas(fit: Fit) -> None:
    model, step = st.columns(2)
    solver, (link, hessian, curvature) = fit.settings.solver, fit.model.target.family.formulas
    added, first, second = fit.trained.penalty.formulas
    model.caption("The model and its loss")
    model.latex(link)
    model.latex(rf"L = \frac1n\Big(-\sum_i \log P(y_i \mid x_i){added}\Big)")
    update, why = STEPS[solver]
    step.caption("One iteration")
    step.latex(rf"\nabla L = \tfrac1n\big(X^\top (p - y){first}\big)")
    if solver != "gd":
        step.latex(
            rf"{hessian} = \tfrac1n\big(X^\top D X{second}\big),\quad "
            rf"D = \mathrm{{diag}}\,{curvature}"
        )
    step.latex(update)
    if fit.trained.penalty.selects and solver == "gd":
        why += " Under the lasso each weight then moves αλ/n towards zero, and stops there."
    elif fit.trained.penalty.selects:
        why += " Under the lasso that bowl has the kinks of |w|, so its bottom has exact zeros."
    if fit.trained.cone:
        why += " It then goes to the nearest weights that keep to the monotone directions."
    st.caption(why)
