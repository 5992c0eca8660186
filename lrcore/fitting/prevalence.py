"""The intercept for a population whose classes have other shares than the table's."""

from dataclasses import replace

import numpy as np
from scipy import special

from lrcore.fitting.trained import Trained
from lrcore.solvers.objective import Objective
from lrcore.solvers.solve import Solution


def at_prevalence(trained: Trained, prevalence: float | None) -> Trained:
    """Sampling by class moves every row's log odds by the same amount (Prentice and Pyke, 1979).

    The intercept takes that move back, and an offset makes it again. So the weights describe the
    population, while the objective still fits the table, with the same likelihood and errors.
    """
    if prevalence is None:
        return trained
    negatives, positives = trained.problem.observations.class_sizes
    move = np.zeros_like(trained.weights)
    move[0, 0] = special.logit(prevalence) - np.log(positives / negatives)

    def moved(objective: Objective) -> Objective:
        return replace(objective, offsets=np.broadcast_to(-move[0, 0], (1, objective.design.rows)))

    objective = moved(trained.objective)

    def moved_run(run: Solution) -> Solution:
        return replace(
            run,
            objective=objective if run.objective is trained.objective else moved(run.objective),
            point=run.point._replace(weights=run.weights + move),
            snapshots={iteration: each + move for iteration, each in run.snapshots.items()},
        )

    return replace(
        trained,
        objective=objective,
        solution=moved_run(trained.solution),
        by_newton=moved_run(trained.by_newton) if trained.by_newton else None,
        uncorrected=trained.solution,
    )
