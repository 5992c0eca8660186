"""The rows that the fit rests on most, by Cook's distance, and the fit without them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints
from lrcore.features.selection import Selection
from lrcore.fitting.checks.check import Check, obstacle
from lrcore.fitting.effects.odds_ratios import OddsRatios, as_ratios
from lrcore.fitting.effects.variables import Variable
from lrcore.fitting.inference import Inference
from lrcore.phrases import figure, quote, ratio
from lrcore.solvers.leverage import score_covariances
from lrcore.solvers.newton import Thrifty
from lrcore.solvers.objective import Objective
from lrcore.solvers.solve import Monitor, solve

_TITLE = "Influential rows"
_MOST_ROWS = 5
_LARGE_MOVE = 1.0  # in standard errors, by one row


def influence(ratios: OddsRatios, variables: Mapping[str, Variable], monitor: Monitor) -> Check:
    selection, inference = ratios.selection, ratios.model.inference
    if reason := obstacle(inference):
        return Check(_TITLE, reason)
    names, combinations = ratios.combinations(variables)
    errors, weights = inference.standard_errors(combinations), inference.trained.weights
    if not np.any(errors > 0):
        return Check(_TITLE, "There is no odds ratio for a row to move.")
    objective, positions = _uncollapsed(selection, inference), selection.positions
    distances = _cooks_distances(objective, inference, positions)
    leading = np.argsort(-distances, kind="stable")[: min(_MOST_ROWS, selection.rows_used // 4 + 1)]

    def without(rows: Ints) -> tuple[str, float, float, float]:
        """The ratio that moves most: its name, its value before and after, and its move."""
        sizes = objective.observations.sizes * ~np.isin(positions, rows)
        solver = Thrifty(hessian=inference.hessian)
        refitted = solve(objective.counting(sizes), solver, weights).weights
        before, after = combinations @ weights.ravel(), combinations @ refitted.ravel()
        moves = np.abs(after - before) / np.where(errors > 0, errors, np.inf)
        most = int(moves.argmax())
        values = as_ratios([before[most], after[most]])
        return names[most], values[0], values[1], moves[most]

    lines = selection.table.lines
    table = pd.DataFrame(
        [without(row) for row in monitor.over(leading.tolist(), "Refitting without single rows")],
        columns=["term", "odds_ratio", "without", "move"],
    )
    table.insert(0, "line", leading + 1 if lines is None else lines[leading])
    table.insert(1, "cooks_distance", distances[leading])

    def where(rows: Ints) -> str:
        return selection.table.where(np.isin(np.arange(len(selection.table)), rows))

    def change(name: str, before: float, after: float, move: float) -> str:
        return (
            f"moves the odds ratio of {quote(name)} most, from {ratio(before)} to {ratio(after)}, "
            f"which is {figure(move, 2)} standard errors"
        )

    is_large = bool(table["move"].max() > _LARGE_MOVE)
    worst = int(table["move"].argmax())
    message = (
        f"Some results rest on a single row, so check {where(leading[table['move'] > _LARGE_MOVE])}"
        " for slips."
        if is_large
        else "None of the most influential rows moves a result by over one standard error."
    )
    message += (
        f" The largest Cook's distance is {figure(distances[leading[0]], 2)}, on "
        f"{where(leading[:1])}. Leaving out {where(leading[[worst]])} "
        f"{change(*table.iloc[worst, 2:])}. Leaving out all these rows {change(*without(leading))}."
    )
    return Check(_TITLE, message, table, is_large)


def _uncollapsed(selection: Selection, inference: Inference) -> Objective:
    """With a row for each of the selection's cases."""
    objective, problem = inference.objective, inference.trained.problem
    if len(problem.cases) == len(selection.cases):
        return objective
    whole = replace(problem, cases=selection.cases)
    offsets = objective.offsets
    if offsets is not None:  # of a prevalence, which are the same in every row
        offsets = np.broadcast_to(offsets[:, :1], (len(offsets), len(whole.cases)))
    return replace(objective, design=whole.design, observations=whole.observations, offsets=offsets)


def _cooks_distances(objective: Objective, inference: Inference, positions: Ints) -> Floats:
    """For each row of the table, which may hold cases of both classes.

    Without it, one Newton step moves the weights by H⁻¹·xᵀ·u, where u = (I - D·M)⁻¹·residuals. The
    distance is that move's squared length uᵀ·M·u, over the number of weights.
    """
    assert inference.hessian is not None
    seen, scored = objective.observations, objective.family.scored
    probabilities = objective.probabilities(inference.trained.weights)[scored]
    each = seen.weighted(seen.one_hot()[scored] - probabilities)
    residuals = np.array([np.bincount(positions, row)[positions] for row in each]).T
    sizes, identity = seen.tally(positions)[positions], np.eye(len(scored))
    distances = np.zeros(positions.max() + 1)
    for rows, covariances in score_covariances(objective, inference.hessian):
        p = probabilities[:, rows].T[:, :, None]
        curvatures = sizes[rows, None, None] * p * (identity - p.transpose(0, 2, 1))
        # A trace more than I, for the row that alone determines a weight.
        remaining = identity * (1 + 1e-9) - curvatures @ covariances.T
        steps = np.linalg.solve(remaining, residuals[rows, :, None])[:, :, 0]
        distances[positions[rows]] = np.einsum("nj,jkn,nk->n", steps, covariances, steps)
    return distances / inference.statistics["parameters"]
