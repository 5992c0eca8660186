"""The routes that solvers take to the optimum, in weights that can be compared."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lrcore.arrays import Floats, Ints, Mask
from lrcore.errors import InputError
from lrcore.fitting.fit import Fit
from lrcore.fitting.trained import Trained
from lrcore.phrases import quote, quoted
from lrcore.settings import SolverName
from lrcore.solvers.cone import Held, keeping_to
from lrcore.solvers.newton import Newton
from lrcore.solvers.objective import Objective
from lrcore.solvers.solve import MOST_SNAPSHOTS, Solution, Solver

SOLVERS: dict[SolverName, str] = {
    "newton": "Newton",
    "gd": "Gradient descent",
    "newton-per-class": "Per-class Newton",
}
_MOST_VALUES = 2**20  # in one route


@dataclass(frozen=True, eq=False)
class Route:
    solver: SolverName
    iterations: Ints
    weights: Floats  # (iterations, scored classes, width)

    @classmethod
    def of(cls, solver: SolverName, solution: Solution, most: int = MOST_SNAPSHOTS) -> Self:
        """At most this many of a run's snapshots, and fewer of a wide model's."""
        most = max(min(most, _MOST_VALUES // solution.weights.size), 4)
        kept = np.array(list(solution.snapshots))
        kept = np.unique(kept[np.linspace(0, len(kept) - 1, most).round().astype(int)])
        return cls(solver, kept, np.array([solution.snapshots[each] for each in kept]))

    def pinned(self, trained: Trained) -> Self:
        """Where the solver lifted the fit's pins, the pinned weights that score the same."""
        free = trained.objective.free
        if not trained.basis or not self.weights[:, ~free].any():
            return self
        rows = self.weights.reshape(-1, free.shape[1])
        weights = (trained.basis.projection @ rows.T).T.reshape(self.weights.shape)
        weights -= weights[:, ~free.any(axis=1)].sum(axis=1, keepdims=True)
        return replace(self, weights=weights)


def minimised(objective: Objective) -> Objective:
    """As the solver saw it, without the term that a monotone fit is given afterwards."""
    penalty = objective.penalty
    return replace(objective, penalty=penalty.other) if isinstance(penalty, Held) else objective


def suited(solver: Solver, fit: Fit) -> Solver:
    """One that keeps to any monotone directions of the fit."""
    return keeping_to(fit.trained.cone, solver) if fit.trained.cone else solver


def start_of(fit: Fit) -> Floats | None:
    """None for zero, from which Newton may take a short cut through a large table."""
    start = fit.trained.solution.snapshots[0]
    return start if start.any() else None


def finished_newton(fit: Fit) -> Solution | None:
    """Newton's run from the fit's start to the optimum, if training made one."""
    own = fit.trained.solution
    made = fit.trained.by_newton or (own if fit.settings.solver == "newton" else None)
    if not made or not np.array_equal(made.snapshots[0], own.snapshots[0]):
        return None
    return made if made.stop == "separated" or made.distance <= Newton.tolerance else None


def weight_name(fit: Fit, index: int) -> str:
    """Of one of the flattened weights."""
    target, encoder = fit.selection.cases.target, fit.trained.problem.encoder
    row, column = divmod(index, encoder.width)
    label = encoder.label(column)
    return label if target.positive else f"{target.classes[row]}: {label}"


def weight_named(fit: Fit, name: str) -> int:
    """Its place among the flattened weights."""
    free = np.flatnonzero(fit.trained.objective.free).tolist()
    places = {weight_name(fit, place): place for place in free}
    if name not in places:
        raise InputError(f"No free weight is named {quote(name)}, only {quoted(places, 12)}.")
    return places[name]


def largest_weights(weights: Floats, free: Mask, most: int) -> Ints:
    """Their places among the flattened weights, the largest first."""
    places = np.flatnonzero(free)
    return places[np.argsort(-np.abs(weights.ravel()[places]), kind="stable")[:most]]
