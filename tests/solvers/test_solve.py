"""How a run is recorded, and how it is said to have ended, on paths that are given."""

from dataclasses import dataclass
from itertools import count

import numpy as np
import pytest

import lrcore
from lrcore.solvers.solve import Monitor, Solver, solve
from tests.support import customers


@dataclass(frozen=True)
class Scripted(Solver):
    """Its losses are a function of the iteration, and its distance to go is their square."""

    loss_at: object = None

    def path(self, objective, start):
        point = objective.at(objective.zeros())
        for iteration in count():
            loss = self.loss_at(iteration)
            yield point._replace(loss=loss, weights=point.weights + iteration), loss**2


@pytest.fixture(scope="module")
def objective():
    return lrcore.fit(customers(100), "y", penalty="none").trained.objective


@pytest.mark.parametrize(
    ("solver", "stop", "iterations"),
    [
        (Scripted(9, 1 / 64, lambda n: 2.0**-n), "converged", 3),
        (Scripted(3, 1 / 64, lambda n: 2.0**-n), "converged", 3),
        (Scripted(2, 1 / 64, lambda n: 2.0**-n), "iteration-limit", 2),
        (Scripted(0, 1 / 64, lambda n: 2.0**-n), "iteration-limit", 0),
        (Scripted(99, 0, lambda n: 2.0**-n), "separated", 17),  # summed over 100 rows, below 0.001
        (Scripted(5, 0, lambda n: 3 + n * 1e-13), "iteration-limit", 5),
        (Scripted(5, 0, lambda n: 3 + n * 1e-11), "diverged", 5),
        (Scripted(99, 0, lambda n: 1e30**n), "diverged", 3),
    ],
)
def test_how_a_run_ends(objective, solver, stop, iterations):
    solution = solve(objective, solver)
    assert (solution.stop, len(solution.history) - 1) == (stop, iterations)
    assert [loss for loss, _, _ in solution.history] == [
        *map(solver.loss_at, range(iterations + 1))
    ]
    seconds = [seconds for _, _, seconds in solution.history]
    assert seconds == sorted(seconds)
    assert seconds[0] >= 0
    assert seconds[-1] < 60


def test_a_run_that_is_interrupted_at_once_still_takes_a_step(objective):
    monitor = Monitor()
    monitor.interrupt.set()
    solution = solve(objective, Scripted(9, 0, lambda n: 2.0**-n), monitor=monitor)
    assert (solution.stop, len(solution.history)) == ("stopped", 2)


def test_snapshots_grow_sparser_and_fall_on_odd_and_even_iterations_in_turn(objective):
    snapshots = solve(objective, Scripted(35, 0, lambda n: 1 / (n + 1))).snapshots
    assert list(snapshots) == [*range(17), 19, 22, 25, 30, 35]
    assert all((weights == iteration).all() for iteration, weights in snapshots.items())


def test_too_many_snapshots_are_thinned_where_the_loss_is_flat(objective, monkeypatch):
    monkeypatch.setattr("lrcore.solvers.solve.MOST_SNAPSHOTS", 20)
    snapshots = solve(objective, Scripted(900, 0, lambda n: np.clip(3 - n / 100, 1, 2))).snapshots
    assert len(snapshots) == 20
    assert {0, 92, 113, 140, 173, 214, 900} <= set(snapshots)
