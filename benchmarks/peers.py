"""The other tools, each given the quickest encoding that we could write for it."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from glum import GeneralizedLinearRegressor
from scipy import sparse, special
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.workloads import Workload
from lrcore.arrays import Floats

Answer = tuple[Floats, Floats]  # weights as (classes, columns), and intercepts
TOLERANCES = [10.0 ** (-half / 2) for half in range(4, 19)]


def numbers(work: Workload) -> Floats:
    values = work.table[work.numeric].to_numpy(float, copy=True)
    values -= values.mean(axis=0)
    values /= np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
    return np.asarray(values)


def codes(work: Workload) -> Iterator[tuple[Any, int]]:
    """Each category's and each cross's codes, and how many there are."""
    columns = {name: pd.Categorical(work.table[name]) for name in work.categorical}
    for column in columns.values():
        yield column.codes, len(column.categories)
    for a, b in work.crosses:
        cells, seen = pd.factorize(
            columns[a].codes.astype(np.int64) * len(columns[b].categories) + columns[b].codes
        )
        yield cells, len(seen)


def matrix(work: Workload, dense: bool = False) -> Any:
    values = numbers(work)
    if not work.categorical:
        return values
    rows, start = values.shape
    width = start + len(work.categorical) + len(work.crosses)
    data, places = np.ones((rows, width)), np.empty((rows, width), np.int32)
    data[:, :start], places[:, :start] = values, np.arange(start)
    for column, (own, size) in enumerate(codes(work), start):
        places[:, column] = own
        places[:, column] += start
        start += size
    pointers = np.arange(0, data.size + 1, width, dtype=np.int32)
    built = sparse.csr_array((data.ravel(), places.ravel(), pointers), (rows, start))
    return built.toarray() if dense else built


def categorical_frame(work: Workload) -> Any:
    """glum's own format, which keeps categories as codes."""
    if not work.categorical:
        return numbers(work)
    frame = pd.DataFrame(numbers(work), columns=work.numeric)
    for place, (own, size) in enumerate(codes(work)):
        frame[f"k{place}"] = pd.Categorical.from_codes(own, range(size))
    return frame


def scikit_learn(work: Workload, solver: str, dense: bool, tolerance: float) -> Answer:
    # liblinear penalises the intercept, unless its column is scaled up.
    model = LogisticRegression(solver=solver, tol=tolerance, max_iter=2000, intercept_scaling=100)
    with warnings.catch_warnings(action="ignore"):
        model.fit(matrix(work, dense), work.table["y"].to_numpy())
    return model.coef_, model.intercept_


def glum(work: Workload, tolerance: float) -> Answer:
    model = GeneralizedLinearRegressor(
        family="binomial", alpha=1 / len(work.table), l1_ratio=0, gradient_tol=tolerance
    )
    with warnings.catch_warnings(action="ignore"):
        model.fit(categorical_frame(work), work.table["y"].to_numpy())
    return model.coef_[None], np.array([model.intercept_])


def contenders(name: str, work: Workload) -> dict[str, Callable[[float], Answer]]:
    """The solvers and formats that stand a chance on this workload."""
    solvers = {
        "small": ["liblinear", "lbfgs", "newton-cholesky"],
        "dense": ["lbfgs", "newton-cholesky"],
        "mixed": ["newton-cg", "newton-cholesky"],
        "survey": ["newton-cg", "newton-cholesky"],
        "softmax": ["lbfgs", "newton-cg"],
        "wide": ["newton-cg"],
    }[name]
    found: dict[str, Callable[[float], Answer]] = {
        f"scikit-learn {solver}": partial(scikit_learn, work, solver, False) for solver in solvers
    }
    if name in ("small", "softmax"):
        found |= {
            f"scikit-learn {solver}, dense": partial(scikit_learn, work, solver, True)
            for solver in solvers
        }
    if name not in ("softmax", "wide"):
        found["glum"] = partial(glum, work)
    return found


def objective(work: Workload, answer: Answer) -> float:
    """Summed log-loss + ½‖w‖², worked out without any contestant's code."""
    weights, intercepts = answer
    scores, labels = matrix(work) @ weights.T + intercepts, work.table["y"].to_numpy()
    if scores.shape[1] == 1:
        scores = np.hstack([0 * scores, scores])
    own = scores[np.arange(len(labels)), labels]
    return float(np.sum(special.logsumexp(scores, axis=1) - own) + np.sum(weights**2) / 2)


def with_crosses(frame: pd.DataFrame, crosses: list[tuple[str, str]]) -> pd.DataFrame:
    """Crosses as a scikit-learn user makes them: joined text in a new column."""
    return frame.assign(
        **{f"{a}*{b}": frame[a].astype("str") + "*" + frame[b].astype("str") for a, b in crosses}
    )


def pipeline(frame: pd.DataFrame, **options: Any) -> Pipeline:
    numeric = list(frame.select_dtypes("number"))
    others = [name for name in frame if name not in numeric]
    encoder = ColumnTransformer(
        [("n", StandardScaler(), numeric), ("c", OneHotEncoder(handle_unknown="ignore"), others)]
    )
    return make_pipeline(encoder, LogisticRegression(max_iter=1000, **options))
