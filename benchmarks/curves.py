"""Curves: how near the truth they come, whether their intervals and tests hold, and their cost."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

import lrcore
from benchmarks.measure import race, seconds

_TABLES = 200
_SLOPE = 0.7
_EFFECTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "none": lambda ranks: 0 * ranks,
    "a line": lambda ranks: 3 * ranks - 1.5,
    "a wave": lambda ranks: 1.5 * np.sin(2 * np.pi * ranks),
    "a step": lambda ranks: np.sign(ranks - 0.6),
}


def curves(seed: int) -> None:
    print("\n## Curves\n")
    print("| Effect of the rank of x | Rows | Error in probability | z covers | p < 0.05 for x |")
    print("|---|---|---|---|---|")
    for name, effect in _EFFECTS.items():
        for rows in (300, 3_000):
            trials = [_trial(effect, rows, seed + each) for each in range(_TABLES)]
            error, covers, is_found = np.mean(trials, axis=0)
            print(
                f"| {name} | {rows:,} | {error:.3f} | {covers:.0%} | {is_found:.0%} |", flush=True
            )

    print("\n| Rows | Curves | As lines | As curves | All monotone |\n|---|---|---|---|---|")
    for rows, columns in [(20_000, 5), (200_000, 5), (5_000, 50)]:
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
        chances = expit(np.sin(2 * frame) @ (3 / np.arange(3, columns + 3)))
        fit = partial(lrcore.fit, frame.assign(y=random.random(rows) < chances), "y")
        smooth = partial(fit, smooth=list(frame))
        held = partial(smooth, monotone=dict.fromkeys(frame, "increasing"))
        times = race({"lines": fit, "curves": smooth, "monotone": held})
        print(f"| {rows:,} | {columns} | {' | '.join(map(seconds, times.values()))} |", flush=True)


def _trial(effect: Callable[[np.ndarray], np.ndarray], rows: int, seed: int) -> list[float]:
    """x is log-normal. z has a straight effect, and over half its variance is a wave in x."""
    random = np.random.default_rng(seed)
    ranks = random.random(rows)
    z = random.normal(0, 0.6, rows) + np.sin(2 * np.pi * ranks)
    chances = expit(effect(ranks) + _SLOPE * z)
    frame = pd.DataFrame({"x": np.exp(ndtri(ranks)), "z": z, "y": random.random(rows) < chances})
    fit = lrcore.fit(frame, "y", smooth=["x"], penalty="none")
    slope = fit.coefficients.set_index("term").loc["z"]
    return [
        np.abs(fit.model.predict_proba(frame).iloc[:, 1] - chances).mean(),
        slope["ci_low"] < _SLOPE < slope["ci_high"],
        fit.term_tests.set_index("term").loc["x", "p_value"] < 0.05,
    ]
