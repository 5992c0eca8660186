"""The lasso against glum, liblinear and glmnet, which needs R and its glmnet package."""

import subprocess
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import lrcore
from benchmarks import peers
from benchmarks.measure import against_fastest, agree, heading, race, row, seconds
from benchmarks.workloads import Workload, make
from lrcore.arrays import Floats

# The share of each workload's rows, and λ.
WORK = {"dense": (0.2, 50), "mixed": (0.2, 10), "survey": (0.2, 10), "wide": (0.1, 3)}


def lasso(seed: int) -> None:
    heading("The lasso at one λ, to within 1e-6 of the best objective")
    for name, (scale, strength) in WORK.items():
        _one_strength(name, make(name, seed, scale), strength)
    heading("The lasso with λ tuned on four fifths of the rows")
    for name, (scale, _) in WORK.items():
        _tuned(name, make(name, seed, scale))


def _ours(work: Workload, strength: float | None = None) -> lrcore.Fit:
    fit = lrcore.fit(work.table, "y", crosses=work.crosses, penalty="lasso", strength=strength)
    assert fit.model.rules
    return fit


def _one_strength(name: str, work: Workload, strength: float) -> None:
    matrix, labels = peers.matrix(work), work.table["y"].to_numpy()
    best = _ours(work, strength).history["loss"].iloc[-1] * len(labels)

    def is_close(weights: Floats) -> bool:
        scores = weights[0] + matrix @ weights[1:]
        loss = np.logaddexp(0, scores).sum() - labels @ scores
        gap = (loss + strength * np.abs(weights[1:]).sum()) / best - 1
        agree(f"{name}, where a peer did better", -gap, 1e-9)
        return bool(gap <= 1e-6)

    contestants: dict[str, Callable[[], object]] = {"lrcore": partial(_ours, work, strength)}
    # liblinear takes seconds where there are categories, and glum minutes where there are many.
    solvers = {"dense": [_glum, _liblinear], "wide": [_liblinear]}.get(name, [_glum])
    for solve in solvers:
        trials = (partial(solve, work, strength, tolerance) for tolerance in peers.TOLERANCES)
        if enough := next((trial for trial in trials if is_close(trial())), None):
            contestants[solve.__name__.lstrip("_")] = enough
    times = race(contestants | {"encoding": partial(peers.matrix, work)})
    encoding = times.pop("encoding")
    for power in range(6, 13):
        taken, weights = _glmnet(matrix, labels, strength, 10.0**-power)
        if is_close(weights) or taken > 2 * max(times.values()):
            times["glmnet"] = encoding + taken
            break
    against_fastest(name, times)


def _tuned(name: str, work: Workload) -> None:
    held, matrix = np.arange(len(work.table)) % 5 == 0, peers.matrix(work)
    training, labels = replace(work, table=work.table[~held]), work.table["y"].to_numpy()
    ours = race({"lrcore": partial(_ours, training)})["lrcore"]
    taken, weights = _glmnet(matrix[~held], labels[~held], 0, 0)
    row(name, seconds(ours), f"cv.glmnet, {seconds(taken)}", taken / ours)
    loss = log_loss(labels[held], _ours(training).model.score(work.table[held])["p_1"])
    scores = weights[0] + matrix[held] @ weights[1:]
    theirs = np.mean(np.logaddexp(0, scores) - labels[held] * scores)
    row(f"{name}: held-out loss", f"{loss:.5f}", f"{theirs:.5f}", loss / theirs)


def _glum(work: Workload, strength: float, tolerance: float) -> Floats:
    model = GeneralizedLinearRegressor(
        family="binomial", alpha=strength / len(work.table), l1_ratio=1, gradient_tol=tolerance
    )
    with warnings.catch_warnings(action="ignore"):
        model.fit(peers.categorical_frame(work), work.table["y"].to_numpy())
    return np.append(model.intercept_, model.coef_)


def _liblinear(work: Workload, strength: float, tolerance: float) -> Floats:
    """It penalises the intercept, unless that column is scaled up."""
    model = LogisticRegression(
        C=1 / strength, l1_ratio=1, solver="liblinear", tol=tolerance, intercept_scaling=1000
    )
    with warnings.catch_warnings(action="ignore"):
        model.fit(peers.matrix(work), work.table["y"].to_numpy())
    return np.append(model.intercept_, model.coef_)


def _glmnet(matrix: Any, labels: Floats, strength: float, threshold: float) -> tuple[float, Floats]:
    """Its seconds, as R timed them, and its intercept and weights."""
    arrays = {"y": labels.astype(np.int32)}
    if sparse.issparse(matrix):
        columns = sparse.csc_array(matrix)
        arrays |= {"i": columns.indices, "p": columns.indptr, "x": columns.data}
    else:
        arrays["x"] = matrix.T
    with tempfile.TemporaryDirectory() as folder:
        for name, values in arrays.items():
            values.tofile(Path(folder, name))
        script = Path(__file__).with_name("glmnet.R")
        subprocess.run(["Rscript", script, folder, str(strength), str(threshold)], check=True)
        answer = np.fromfile(Path(folder, "answer"))
    return float(answer[0]), answer[1:]
