"""Every solver on one objective, from one start."""

import time
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from lrcore.analysis.optimiser.routes import SOLVERS, start_of, suited
from lrcore.analysis.optimiser.surface import Landscape
from lrcore.arrays import Floats
from lrcore.fitting.training import solver_for
from lrcore.parallel import single_threaded_blas
from lrcore.phrases import count, figure
from lrcore.settings import SolverName
from lrcore.solvers.descent import GradientDescent, brisk_alpha
from lrcore.solvers.objective import Objective
from lrcore.solvers.solve import Monitor, Solver

FINISH = 1e-9  # the loss per row above the optimum's
_MOST_ITERATIONS = 10_000
_SECONDS = 2.0  # for each solver, or else this many times what Newton took:
_TIMES_NEWTONS = 5
_MOST_EIGENVALUES = 500


@dataclass(frozen=True, eq=False)
class Lap:
    solver: SolverName
    name: str
    history: pd.DataFrame  # iteration, seconds, and the distance to the optimum

    def __str__(self) -> str:
        iteration, seconds, distance = self.history.iloc[-1]
        spent = f"{count(iteration, 'iteration')} ({figure(seconds, 2)} s)"
        if distance <= FINISH:
            return f"{self.name} arrived in {spent}."
        if distance > self.history["distance"].iloc[0]:
            return f"{self.name} was further off than it began after {spent}."
        return f"{self.name} was still {distance:.1g} short after {spent}."


@dataclass(frozen=True, eq=False)
class Race:
    laps: list[Lap]
    has_optimum: bool  # or else distances are to the loss at which Newton gave up
    condition: float | None  # the steepest curvature at the optimum over the flattest

    def __str__(self) -> str:
        sentences = [str(lap) for lap in self.laps]
        if not self.has_optimum:
            sentences.append("There is no optimum, so the finish is where Newton gives up.")
        elif self.condition and self.condition > 2:
            sentences.append(
                f"The bowl curves {figure(self.condition, 2)} times as much one way as another. "
                "Gradient descent must keep its steps short for the steep way, and so crawls along "
                "the flat one. Newton scales each way by its own curvature."
            )
        return " ".join(sentences)


@single_threaded_blas()
def race(landscape: Landscape, monitor: Monitor | None = None) -> Race:
    """On all the rows. Gradient descent has the fit's own alpha, or else one that suits it."""
    fit, monitor = landscape.fit, monitor or Monitor()
    objective, classes = landscape.whole, landscape.whole.family.classes
    alpha = fit.settings.alpha if fit.settings.solver == "gd" else brisk_alpha(landscape.objective)
    names: list[SolverName] = ["newton", "gd"]
    if classes > 2 and not objective.penalty.selects:
        names.append("newton-per-class")
    laps: list[Lap] = []
    lowest, allowed = landscape.newton.point.loss, np.inf
    for name in monitor.over(names, "Racing the solvers"):
        solver = suited(solver_for(fit.settings.changed(solver=name, alpha=alpha), classes), fit)
        history = _run(objective, solver, start_of(fit), lowest, allowed, monitor)
        title = SOLVERS[name] + (f" at alpha {alpha:g}" if name == "gd" else "")
        laps.append(Lap(name, title, history))
        allowed = max(_SECONDS, _TIMES_NEWTONS * laps[0].history["seconds"].iloc[-1])
    return Race(laps, landscape.has_optimum, _condition(landscape))


@np.errstate(all="ignore")  # a diverging run may overflow
def _run(
    objective: Objective,
    solver: Solver,
    start: Floats | None,
    lowest: float,
    seconds: float,
    monitor: Monitor,
) -> pd.DataFrame:
    began, rows = time.perf_counter(), []
    path = solver.path(solver.unpinned(objective), start)
    for iteration, (point, _) in enumerate(islice(path, _MOST_ITERATIONS + 1)):
        distance, spent = point.loss - lowest, time.perf_counter() - began
        rows.append((iteration, spent, max(distance, FINISH)))
        if not FINISH < distance < 1e6 or spent > seconds or monitor.interrupt.is_set():
            break
    return pd.DataFrame(rows, columns=["iteration", "seconds", "distance"])


def _condition(landscape: Landscape) -> float | None:
    objective, is_held = landscape.whole, landscape.fit.trained.cone
    if is_held or objective.penalty.selects or objective.free.size > _MOST_EIGENVALUES:
        return None
    hessian = GradientDescent().unpinned(objective).hessian(landscape.newton.weights)
    curvatures = np.linalg.eigvalsh(hessian)
    # Along a direction that changes no probability there is nowhere to go.
    return float(curvatures[-1] / curvatures[curvatures > 1e-10 * curvatures[-1]][0])
