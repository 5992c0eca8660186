"""Finding crosses, against InterpretML's Explainable Boosting Machine."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

import lrcore
from benchmarks.measure import MB, against_fastest, heading, peak_memory, race, row
from benchmarks.public import ADULT_TARGET, public_file


def _training_rows(path: Path) -> pd.DataFrame:
    frame = lrcore.read_table(path).frame
    return frame[frame.index % 5 > 0]


def _suggest_and_fit(frame: pd.DataFrame, target: str) -> lrcore.Model:
    return lrcore.fit(frame, target, **lrcore.suggest(frame, target).options).model


def _prepare(path: Path) -> Callable[[], object]:
    return partial(_suggest_and_fit, _training_rows(path), "ACTION")


def searching(seed: int) -> None:
    from interpret.glassbox import ExplainableBoostingClassifier  # kept out of the memory figure

    heading("Suggest, then fit")
    if path := public_file("adult.data"):
        frame = _training_rows(path)
        boosting = ExplainableBoostingClassifier(outer_bags=4, n_jobs=2, random_state=seed)
        theirs = partial(boosting.fit, frame.drop(columns=ADULT_TARGET), frame[ADULT_TARGET])
        against_fastest(
            "adult", race({"lrcore": partial(_suggest_and_fit, frame, ADULT_TARGET), "EBM": theirs})
        )
    if path := public_file("amazon_access_train.csv"):
        peak = peak_memory(_prepare, path)[1]
        row("amazon: memory of the process", f"{peak / MB:.0f} MB", "1 GB", peak / (1024 * MB))
