"""Newton's method: on all the classes at once, or on one class at a time."""

import math
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from lrcore.arrays import Floats
from lrcore.solvers.curvature import Fresh, Kept, decrement
from lrcore.solvers.hessians import WIDE, Factorised, can_factorise, hessian_at
from lrcore.solvers.objective import Objective, Point
from lrcore.solvers.penalties import Ridge
from lrcore.solvers.proximal import Proximal
from lrcore.solvers.solve import Monitor, Path, Solver, solve

_MOST_HALVINGS = 50
_ROUNDING = 1e-14  # the last steps gain less than the summed loss can show
_LARGE_ROWS = 20_000
_DEAR = 10**9  # operations for a Hessian, as with many curves, which count as many rows do
_NEIGHBOURS = 16  # rows that share cache lines, and so are sampled together


def newton(objective: Objective, point: Point, curvature: Fresh | Kept | Proximal) -> Path:
    """Each point, with the decrement of the step that reached it."""
    yield point, math.inf
    while True:
        step = curvature.step(point)  # H⁻¹·gradient
        point = line_search(objective, point, step)
        yield point, curvature.decrement


def line_search(objective: Objective, point: Point, step: Floats) -> Point:
    """Take the step, halving it until it lowers the loss."""
    for _ in range(_MOST_HALVINGS):
        trial = objective.at(point.weights - step)
        if trial.loss <= point.loss + _ROUNDING * abs(point.loss):
            return trial
        step = step / 2
    return point


@dataclass(frozen=True)
class Newton(Solver):
    """With many rows, it starts from a sample's optimum and keeps a Hessian for several steps."""

    iterations: int = 100
    tolerance: float = 1e-6
    guess: Floats | None = field(default=None, compare=False)  # serves in place of that optimum

    def path(self, objective: Objective, start: Floats | None) -> Path:
        rows, guess, sample = objective.design.rows, self.guess, None
        is_large = rows >= _LARGE_ROWS or (guess is not None and rows * guess.size**2 >= _DEAR)
        keeps = is_large and can_factorise(objective)
        may_jump = is_large and start is None and objective.offsets is None
        if may_jump and keeps and guess is None:
            _, guess = sample = _sample_fit(objective)
        if may_jump and guess is not None:
            yield (origin := objective.origin()), math.inf
            point = _jump(objective, origin, guess)
        else:
            point = objective.starting_at(start)
        yield from newton(objective, point, _curvature(objective, keeps, sample))


@dataclass(frozen=True)
class Thrifty(Newton):
    """With one Hessian for as long as it serves, however few the rows are."""

    hessian: Factorised | None = None  # of a like objective, to begin with

    def path(self, objective: Objective, start: Floats | None) -> Path:
        if (start is None and objective.design.rows >= _LARGE_ROWS) or not can_factorise(objective):
            return super().path(objective, start)
        point = objective.starting_at(start)
        return newton(objective, point, Kept(objective, self.hessian))


def roughly(
    objective: Objective,
    start: Floats | None,
    monitor: Monitor | None = None,
    hessian: Factorised | None = None,
) -> Point:
    """The optimum to within a fraction of a standard error, which is enough to compare models."""
    errors = 0.5 * max(1, objective.free.size / WIDE) ** 0.5  # in all, among very many weights
    solver = Thrifty(30, errors / objective.total**0.5, hessian=hessian)
    return solve(objective, solver, start, monitor).point


@dataclass(frozen=True)
class Constrained(Solver):
    """Newton's method among the weights whose `combination` has the value that it starts with."""

    combination: Floats

    def path(self, objective: Objective, start: Floats | None) -> Path:
        point = objective.starting_at(start)
        return newton(objective, point, Kept(objective, constraint=self.combination))


def _curvature(
    objective: Objective, keeps: bool, sample: tuple[Objective, Floats] | None
) -> Fresh | Kept | Proximal:
    penalty = objective.penalty
    if penalty.selects:
        return Proximal(objective, keeps, sample and Objective.hessian(*sample))
    if not keeps and not penalty.adds_cases:
        return Fresh(objective)
    hessian = sample and Factorised(*sample)
    if penalty.adds_cases:  # BFGS learns the curvature of Firth's term too
        return Kept(objective, hessian, margin=100)
    if not penalty.shrinks:  # there will be p-values
        return Kept(objective, hessian, ends_exactly=True)
    steps_are_cheap = objective.design.rows < 4 * _LARGE_ROWS
    return Kept(objective, hessian, margin=30 if steps_are_cheap else 1)


def _jump(objective: Objective, origin: Point, guess: Floats) -> Point:
    point = line_search(objective, origin, -guess)
    return objective.at(origin.weights) if point is origin else point  # which had no gradient


def _sample_fit(objective: Objective) -> tuple[Objective, Floats]:
    """Rows from all over the table, and roughly their optimum."""
    rows = objective.design.rows
    size = min(rows // 4, max(rows // 32, 40 * int(objective.free.sum()), 4096))
    runs = np.random.default_rng(0).choice(rows // _NEIGHBOURS, size // _NEIGHBOURS, replace=False)
    sample = objective.on((np.sort(runs)[:, None] * _NEIGHBOURS + np.arange(_NEIGHBOURS)).ravel())
    # Ridge keeps the levels and classes that the sample misses or separates in bounds. Its optimum
    # is nearer the whole table's with more of that than its Hessian should have.
    floor = np.where(objective.penalty.shrinks & objective.is_unpenalised, 0.001, 0.3)
    prior = objective.prior * sample.total / objective.total
    sample = replace(sample, penalty=Ridge(np.maximum(prior, 10 * floor)))
    path = newton(sample, sample.at(sample.zeros()), Kept(sample))
    for rough, promised in islice(path, 50):  # noqa: B007
        if promised < 0.01:
            break
    return replace(sample, penalty=Ridge(np.maximum(prior, floor))), rough.weights


@dataclass(frozen=True)
class PerClassNewton(Solver):
    iterations: int = 500
    tolerance: float = 1e-8

    def unpinned(self, objective: Objective) -> Objective:
        # A penalised column keeps its pinned class, or the objective would be another one.
        freed = objective.free.any(axis=0) & (objective.prior == 0)
        return replace(objective, free=objective.free | freed)

    def path(self, objective: Objective, start: Floats | None) -> Path:
        """Each point after a step for every class in turn, with the steps' combined decrement."""
        classes = np.arange(len(objective.free))[:, None]
        parts = [replace(objective, free=objective.free & (classes == k)) for k in classes]
        # The penalty alone decides where a column's weights are centred. One class at a time would
        # take thousands of sweeps to get there, so they are centred after each sweep.
        centred = objective.shifting & (objective.prior > 0)
        point = objective.starting_at(start)
        yield point, math.inf
        while True:
            decrements = []
            for part in parts:
                step = hessian_at(part, point.weights).solve(point.gradient * part.free, 0.1)
                decrements.append(decrement(point, step))
                point = line_search(objective, point, step)
            if centred.any():
                point = objective.at(point.weights - centred * point.weights.mean(axis=0))
            yield point, math.hypot(*decrements)
