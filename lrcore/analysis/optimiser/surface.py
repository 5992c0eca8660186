"""The loss over a plane of weights, with the solvers' routes across it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lrcore.analysis.optimiser.routes import (
    Route,
    finished_newton,
    largest_weights,
    minimised,
    start_of,
    suited,
    weight_name,
)
from lrcore.analysis.optimiser.stand_in import Tilted, stand_in, work
from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.fitting.fit import Fit
from lrcore.lazy import cached_property
from lrcore.parallel import single_threaded_blas
from lrcore.phrases import quoted
from lrcore.solvers.descent import GradientDescent, brisk_alpha
from lrcore.solvers.newton import Newton
from lrcore.solvers.objective import Objective
from lrcore.solvers.solve import Monitor, solve

# As `work` counts it.
_WORK_FOR_CONTOURS = 6e6
_WORK_FOR_DESCENT = 8e6
_GRID_POINTS = (9, 41)
_REACH = 0.75  # how far a route is followed beyond the start and the optimum, in their distance


@dataclass(frozen=True, eq=False)
class Plane:
    origin: Floats  # flattened weights
    directions: Floats  # (2, weights): of unit length, at right angles

    @classmethod
    def of_weights(cls, pair: Sequence[int], optimum: Floats) -> Self:
        """The others stay at the optimum."""
        origin, directions = optimum.copy(), np.zeros((2, len(optimum)))
        origin[list(pair)], directions[[0, 1], pair] = 0, 1
        return cls(origin, directions)

    @classmethod
    def through(cls, start: Floats, optimum: Floats, points: Floats) -> Self | None:
        """Of the planes through both, the nearest to the points. None if they don't span one."""
        if (length := np.linalg.norm(optimum - start)) < 1e-9:
            return None
        along = (optimum - start) / length
        aside = (points - start) / length
        # A run that blows up would otherwise decide alone.
        aside /= np.maximum(np.linalg.norm(aside, axis=1, keepdims=True), 1)
        aside -= np.outer(aside @ along, along)
        spreads, mixtures = np.linalg.eigh(aside @ aside.T)  # the first principal component
        if spreads[-1] < 1e-12:
            return None
        across = mixtures[:, -1] @ aside / spreads[-1] ** 0.5
        return cls(start, np.array([along, across * np.copysign(1, mixtures[:, -1].sum())]))

    def places(self, weights: Floats) -> Floats:
        """(points, 2), from (points, weights)."""
        return (weights - self.origin) @ self.directions.T


@dataclass(frozen=True, eq=False)
class Surface:
    plane: Plane
    titles: tuple[str, str]
    x: Floats
    y: Floats
    losses: Floats  # (y, x)
    routes: list[Route]  # the fit's own comes first
    optimum: Floats | None  # its place; None under separation
    caption: str

    def places(self, route: Route) -> Floats:
        return self.plane.places(_flat(route))


class Landscape:
    """A fit's objective, and Newton's run to the optimum of it."""

    @single_threaded_blas()
    def __init__(self, fit: Fit, monitor: Monitor | None = None) -> None:
        self.fit, self._trained = fit, fit.trained
        self.whole = minimised(fit.trained.objective)
        self.newton = finished_newton(fit) or solve(
            self.whole, suited(Newton(), fit), start_of(fit), monitor
        )

    @cached_property
    def objective(self) -> Objective:
        return stand_in(self.whole, self.newton.weights)

    @cached_property
    def route(self) -> Route:
        """The fit's own."""
        return Route.of(self.fit.settings.solver, self._trained.solution).pinned(self._trained)

    @property
    def has_optimum(self) -> bool:
        return not self._trained.is_separated and self.newton.stop != "separated"

    def largest_weights(self, most: int) -> Ints:
        return largest_weights(self.newton.weights, self._trained.objective.free, most)

    @single_threaded_blas()
    def descent(self) -> tuple[Route, float]:
        """Gradient descent's route at an alpha that suits it, and that alpha."""
        alpha = brisk_alpha(self.objective)
        steps = np.clip(_WORK_FOR_DESCENT / work(self.objective), 3, GradientDescent.iterations)
        solver = suited(GradientDescent(int(steps), alpha=alpha), self.fit)
        solution = solve(self.objective, solver, start_of(self.fit))
        return Route.of("gd", solution).pinned(self._trained), alpha

    @single_threaded_blas()
    def surface(
        self, pair: Sequence[int] = (), descent: tuple[Route, float] | None = None
    ) -> Surface:
        """Over a `pair` of the flattened weights, or else the plane that shows the routes best."""
        fit, trained, solver = self.fit, self._trained, self.fit.settings.solver
        free = np.flatnonzero(trained.objective.free)
        if len(free) < 2:
            raise InputError("The model has one weight, and a surface needs two.")
        # Newton's whole route frames the picture, which so stays put as its limits change.
        routes, notes = [Route.of("newton", self.newton)], []
        if solver != "newton":
            routes.insert(0, self.route)
        if solver != "gd":
            route, alpha = descent or self.descent()
            routes.append(route)
            notes.append(f"Gradient descent is at alpha {alpha:g}.")

        points = np.vstack([_flat(route) for route in routes])
        ends = np.array([points[0], self.newton.weights.ravel()])
        plane = None if len(pair) or len(free) == 2 else Plane.through(ends[0], ends[1], points)
        if plane:
            end = "the optimum" if self.has_optimum else "Newton's last weights"
            titles = f"Towards {end}", "Across"
            view = (
                f"The loss depends on {len(free):,} weights. This is the plane through the start "
                f"and {end} that lies closest to the paths, which are projected onto it."
            )
        else:
            pair = pair or sorted(self.largest_weights(2).tolist())
            plane = Plane.of_weights(pair, ends[1])
            titles = weight_name(fit, pair[0]), weight_name(fit, pair[1])
            view = "The model has two weights, so this is its whole surface."
            if len(free) > 2:
                others = "weight" if len(free) == 3 else f"{len(free) - 2:,} weights"
                view = f"{quoted(titles)}, with the other {others} held where Newton ends."

        size = int(np.clip((_WORK_FOR_CONTOURS / work(self.objective)) ** 0.5, *_GRID_POINTS))
        low, high = _window(plane.places(ends), plane.places(points))
        x, y = np.linspace(low, high, size).T
        optimum = plane.places(ends[1]) if self.has_optimum else None
        losses = _losses(self.objective, plane, x, y)
        caption = " ".join([view, *notes, *self._cautions()])
        return Surface(plane, titles, x, y, losses, [self.route, *routes[1:]], optimum, caption)

    def _cautions(self) -> list[str]:
        objective, whole, cautions = self.objective, self.whole, []
        if not self.has_optimum:
            cautions.append("The classes are separated, so the valley has no bottom.")
        if self._trained.cone:
            cautions.append(
                "The optimum is the lowest point that keeps to the monotone directions."
            )
        if objective.design.rows < whole.design.rows:
            cautions.append(
                f"Away from the optimum, the loss is estimated from {objective.design.rows:,} rows."
            )
        elif objective is not whole:
            cautions.append("Away from the optimum, Firth's part of the loss is an estimate.")
        return cautions


def _flat(route: Route) -> Floats:
    return route.weights.reshape(len(route.weights), -1)


def _window(ends: Floats, places: Floats) -> tuple[Floats, Floats]:
    """Opposite corners, around the start, the optimum and the routes while they stay near."""
    length = np.linalg.norm(ends[1] - ends[0]) or 1.0
    reach = ends.min(axis=0) - _REACH * length, ends.max(axis=0) + _REACH * length
    near = np.clip(np.vstack([places, ends]), *reach)
    low, high = near.min(axis=0), near.max(axis=0)
    room = np.maximum(0.4 * (high - low), 0.3 * length)  # to show the bowl around the optimum
    margin = 0.08 * (high - low)
    return np.minimum(low - margin, ends[1] - room), np.maximum(high + margin, ends[1] + room)


def _losses(objective: Objective, plane: Plane, x: Floats, y: Floats) -> Floats:
    """Scores are linear in the weights, so three products with the design serve the whole grid."""
    origin, across, up = np.vstack([plane.origin, plane.directions]).reshape(
        3, *objective.free.shape
    )
    at_origin = objective.scores(origin)
    per_x, per_y = objective.design.times(across), objective.design.times(up)
    log_loss = objective.family.log_loss(objective.observations)
    losses = np.empty((len(y), len(x)))
    for row, b in enumerate(y):
        scores, weights = at_origin + b * per_y, origin + b * up
        for column, a in enumerate(x):
            penalty = objective.penalty_at(weights + a * across)
            losses[row, column] = (log_loss(scores + a * per_x)[0] + penalty) / objective.total
    if isinstance(objective, Tilted):
        level, tilt_x, tilt_y = (np.vdot(objective.slope, each) for each in (origin, across, up))
        losses += objective.height + level + tilt_x * x + tilt_y * y[:, None]
    return losses
