"""Gradient descent, against the plain dense NumPy loop that takes the same steps."""

import io
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import lrcore
from benchmarks.measure import against_fastest, agree, heading, race
from benchmarks.public import ADULT_TARGET, public_file
from benchmarks.workloads import make
from lrcore.samples import SAMPLES


def plain_loop(
    frame: pd.DataFrame,
    target: str,
    features: Sequence[str],
    crosses: Sequence[tuple[str, str]],
    alpha: float,
    steps: int,
) -> list[tuple[float, float]]:
    """Keeps the loss and the accuracy at each step, as `fit.history` does."""
    columns: list[Any] = [np.ones((len(frame), 1))]
    for name in features:
        own = frame[name]
        columns.append(
            ((own - own.mean()) / own.std(ddof=0)).to_frame()
            if own.dtype.kind == "f"
            else pd.get_dummies(own)
        )
    columns += [pd.get_dummies(frame.groupby(list(pair)).ngroup()) for pair in crosses]
    x, y = (
        np.hstack([np.asarray(each, float) for each in columns]),
        pd.factorize(frame[target], sort=True)[0] * 1.0,
    )
    weights, history = np.zeros(x.shape[1]), []
    for _ in range(steps + 1):
        p = 1 / (1 + np.exp(-(x @ weights)))
        history.append(
            (-np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)), np.mean((p >= 0.5) == y))
        )
        weights -= alpha * (x.T @ (p - y)) / len(y)
    return history


def descent(seed: int) -> None:
    heading("Gradient descent")
    five, survey = (
        lrcore.read_table(io.BytesIO(SAMPLES["gender-interest"].content())).frame,
        make("survey", seed),
    )
    _compare("five rows, 10,000 steps", five, "y", [], [("性别", "兴趣")], 0.01, 10_000)
    if (path := public_file("adult.data")) is not None:
        frame = lrcore.read_table(path).frame
        _compare(
            "adult with one cross, 1,000 steps",
            frame,
            ADULT_TARGET,
            list(frame)[:-1],
            [("column 4", "column 7")],
            0.5,
            1_000,
        )
    _compare("survey, 100 steps", survey.table, "y", survey.categorical, survey.crosses, 0.5, 100)


def _compare(
    label: str,
    frame: pd.DataFrame,
    target: str,
    features: list[str],
    crosses: list[tuple[str, str]],
    alpha: float,
    steps: int,
) -> None:
    def ours() -> pd.DataFrame:
        return lrcore.fit(
            frame,
            target,
            features=features,
            crosses=crosses,
            solver="gd",
            penalty="none",
            alpha=alpha,
            iterations=steps,
            tolerance=0,
        ).history

    theirs = partial(plain_loop, frame, target, features, crosses, alpha, steps)
    agree(label, np.abs(ours()["loss"] - np.array(theirs())[:, 0]).max(), 1e-9)
    against_fastest(label, race({"lrcore": ours, "the plain loop": theirs}))
