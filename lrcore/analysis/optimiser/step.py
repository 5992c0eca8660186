"""One iteration of a run, with the numbers that go into its formula."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from lrcore.analysis.optimiser.routes import largest_weights, minimised, suited, weight_name
from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.fitting.fit import Fit
from lrcore.fitting.training import solver_for
from lrcore.parallel import single_threaded_blas
from lrcore.phrases import listing
from lrcore.solvers.hessians import Factorised, can_factorise
from lrcore.solvers.objective import Objective, Point

_MOST_LISTED = 200
_MOST_IN_HESSIAN = 30
_MOST_HALVINGS = 20


@dataclass(frozen=True, eq=False)
class Step:
    iteration: int  # the one that it starts from
    weights: pd.DataFrame  # a row for each: before, gradient, step, after
    left_out: int  # weights that move less than those listed
    losses: tuple[float, float]  # before and after
    hessian: pd.DataFrame | None  # where Newton's is small
    # The step is this multiple of the gradient, or of H⁻¹·gradient. None where it is neither.
    multiple: float | None
    remark: str


def steps_of(fit: Fit) -> list[int]:
    """The iterations whose next step can be shown."""
    # A step whose end wasn't kept is taken again, but Newton's may have drawn on earlier ones.
    kept, can_repeat = fit.trained.solution.snapshots, fit.settings.solver != "newton"
    return [each for each in list(kept)[:-1] if can_repeat or each + 1 in kept]


@single_threaded_blas()
def step_from(fit: Fit, iteration: int) -> Step:
    solution, objective = fit.trained.solution, minimised(fit.trained.solution.objective)
    if iteration not in (steps := steps_of(fit)):
        recorded = listing(steps, len(steps)) or "none"
        raise InputError(f"No step from iteration {iteration} was kept. Those kept are {recorded}.")
    before = objective.at(solution.snapshots[iteration])
    if iteration + 1 in solution.snapshots:
        after = objective.at(solution.snapshots[iteration + 1])
    else:
        solver = suited(solver_for(fit.settings, objective.family.classes), fit)
        after, _ = next(islice(solver.path(objective, before.weights), 1, None))
    step = before.weights - after.weights

    places = np.sort(largest_weights(step, objective.free, _MOST_LISTED))
    names = [weight_name(fit, place) for place in places.tolist()]
    columns = {"before": before.weights, "gradient": before.gradient, "step": -step + 0.0}
    columns["after"] = after.weights
    table = pd.DataFrame({name: each.ravel()[places] for name, each in columns.items()}, names)
    hessian = None
    if fit.settings.solver == "newton" and len(places) <= _MOST_IN_HESSIAN:
        hessian = pd.DataFrame(objective.hessian(before.weights), names, names)
    left_out = int(objective.free.sum()) - len(places)
    multiple, remark = _explained(fit, objective, before, step)
    return Step(iteration, table, left_out, (before.loss, after.loss), hessian, multiple, remark)


def _explained(
    fit: Fit, objective: Objective, before: Point, step: Floats
) -> tuple[float | None, str]:
    """How the step that was taken compares with the textbook's."""
    solver = fit.settings.solver
    if solver == "newton-per-class" and objective.family.classes > 2:
        return None, "Each class stepped in turn, from the gradient that the one before left it."
    rounding = 1e-6 * np.abs(step).max() + 1e-12 * np.abs(before.weights).max()

    def is_step(textbook: Floats) -> bool:
        return np.allclose(step, textbook, rtol=0, atol=rounding)

    if solver == "gd":
        if is_step(fit.settings.alpha * before.gradient):
            return fit.settings.alpha, ""
    elif not objective.penalty.selects and can_factorise(objective):
        full = Factorised(objective, before.weights).solve(before.gradient)
        for parts in 2 ** np.arange(_MOST_HALVINGS):
            if is_step(full / parts):
                cut = f"The full step would have raised the loss, so it was cut to 1/{parts}."
                return float(1 / parts), cut if parts > 1 else ""
    if objective.penalty.selects:
        return None, (
            "The gradient leaves out the lasso's kink at zero. The step allows for it, which is "
            "how a weight comes to rest at exactly 0."
        )
    if fit.trained.cone:
        return None, (
            "The formula's step would break a monotone direction, so this one goes to the nearest "
            "weights that keep to it."
        )
    if not can_factorise(objective):
        return None, "The Hessian is too large to form, so conjugate gradients found the step."
    if objective.penalty.adds_cases:
        return None, (
            "The Hessian leaves out Firth's part, which Newton learns from its earlier steps, as "
            "in BFGS. So the step is not quite the formula's."
        )
    return None, (
        "On a table this large, the first step goes to a rough fit that was made beforehand, and "
        "later ones reuse a Hessian. So the step is not quite the formula's."
    )
