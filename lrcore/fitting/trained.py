"""A solved problem, in the solver's own weights."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from lrcore.arrays import Floats
from lrcore.fitting.basis import Basis
from lrcore.fitting.problem import Problem
from lrcore.fitting.separation import Separation
from lrcore.scoring.rules import Rule, make_rules, sparse_rules
from lrcore.solvers.cone import Cone
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Penalty
from lrcore.solvers.solve import Solution, Stop


class PathPoint(NamedTuple):
    strength: float
    nonzero: int  # weights, apart from the intercepts
    loss: float  # held out
    std_error: float


@dataclass(frozen=True, eq=False)
class Trained:
    problem: Problem
    objective: Objective  # with every pin, some of which the solver may have lifted
    basis: Basis | None  # None where nothing is pinned
    solution: Solution
    strengths: Mapping[str, float] = field(default_factory=dict)  # λ, by group of weights
    separation: Separation | None = None  # of plain maximum likelihood
    gap: float | None = None  # where `auto` chose ridge: the share that the other fit would lose
    by_newton: Solution | None = None  # the run that chose the penalty, where it is not `solution`
    path: Sequence[PathPoint] = ()  # as much of the lasso's as it took to choose λ
    cone: Cone | None = None  # the weights that keep monotone terms to their directions
    uncorrected: Solution | None = None  # the run, before a prevalence moved its intercept

    @property
    def penalty(self) -> Penalty:
        return self.objective.penalty

    @property
    def weights(self) -> Floats:
        return self.solution.weights

    @property
    def nonzero(self) -> int:
        return self.objective.nonzero(self.weights)

    @property
    def as_solved(self) -> Solution:
        return self.uncorrected or self.solution

    @property
    def is_pinned(self) -> bool:
        """Whether reference levels were held at zero."""
        return self.basis is not None and not self.solution.objective.free.all()

    @property
    def is_separated(self) -> bool:
        return self.penalty.is_zero and self.separation is not None

    @property
    def stop(self) -> Stop:
        # Without an optimum, a small gradient only shows how flat the loss has become.
        stop = self.solution.stop
        return "separated" if self.is_separated and stop == "converged" else stop

    @property
    def rules_for(self) -> Callable[[Floats], tuple[Rule, ...]]:
        """From any of this run's weights to scoring rules. It doesn't keep the design alive."""
        encoder = self.problem.encoder
        if self.penalty.selects:
            return partial(sparse_rules, encoder)
        return partial(make_rules, encoder, pinned=self.is_pinned, shrunk=self.penalty.shrinks)
