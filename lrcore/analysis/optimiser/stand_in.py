"""An objective that is quick to evaluate a thousand times, whatever the size of the table."""

from dataclasses import dataclass, fields, replace

import numpy as np

from lrcore.arrays import Floats
from lrcore.solvers.objective import Objective, Point
from lrcore.solvers.penalties import Ridge

_MOST_SCORES = 5_000  # rows × scored classes
_FEWEST_ROWS = 500
_MOST_WORK = 100_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Tilted(Objective):
    """With a plane added to it."""

    height: float
    slope: Floats

    def at(self, weights: Floats) -> Point:
        point = super().at(weights)
        return point._replace(
            loss=point.loss + self.height + float(np.vdot(self.slope, weights)),
            gradient=point.gradient + self.slope * self.free,
        )


def stand_in(objective: Objective, anchor: Floats) -> Objective:
    """The objective itself where that is quick enough.

    Otherwise it is a sample of the rows, tilted to have the true loss and gradient at `anchor`. So
    an optimum there stays where it is, and only the curvature is an estimate.
    """
    rough, rows = objective, objective.design.rows
    if rows > (most := max(_MOST_SCORES // len(objective.free), _FEWEST_ROWS)):
        rough = objective.on(np.sort(np.random.default_rng(0).choice(rows, most, replace=False)))
        rough = rough.counting(rough.observations.sizes * objective.total / rough.total)
    if rough.penalty.adds_cases and (rough is not objective or work(rough) > _MOST_WORK):
        rough = replace(rough, penalty=Ridge(rough.prior))  # the tilt takes Firth's place
    if rough is objective:
        return objective
    # Gradient descent may lift the pins, so the pinned weights need their slopes too.
    true, estimate = (
        replace(each, free=np.ones_like(each.free)).at(anchor) for each in (objective, rough)
    )
    slope = true.gradient - estimate.gradient
    height = true.loss - estimate.loss - float(np.vdot(slope, anchor))
    parts = {field.name: getattr(rough, field.name) for field in fields(rough)}
    return Tilted(**parts, height=height, slope=slope)


def work(objective: Objective) -> float:
    """Roughly what it costs to find the loss, counted in scores that could be found instead."""
    rows, weights = objective.design.rows, objective.free.size
    cost = 1_500 + rows * len(objective.free) + weights / 5
    if objective.penalty.adds_cases:  # which factorises a Hessian
        cost += 20_000 + rows * weights / 2 + weights**3 / 200
    return cost
