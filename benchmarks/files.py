"""Work that starts or ends with a file: evaluating, scoring, and the command line."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import lrcore
from benchmarks import peers
from benchmarks.measure import MB, against_fastest, agree, heading, peak_of, race, row, seconds
from benchmarks.public import ADULT_TARGET, public_file
from benchmarks.workloads import make

LRCORE = str(Path(sys.executable).with_name("lrcore"))
_PEER_SCRIPT = """
import sys, pandas as pd
from sklearn.linear_model import LogisticRegression
frame = pd.read_csv(sys.argv[1])
labels = frame.pop("y")
print(LogisticRegression(max_iter=1000).fit(pd.get_dummies(frame), labels).coef_)
"""


def write_mixed(folder: str, seed: int, rows: int) -> Path:
    path = Path(folder, f"mixed-{rows}.csv")
    make("mixed", seed, rows / 500_000).table.round(6).to_csv(path, index=False)
    return path


def evaluating(seed: int) -> None:
    heading("From a CSV file to an evaluated model, on the same five folds")
    if adult := public_file("adult.data"):
        _evaluate("adult", adult, ADULT_TARGET, [], names=[f"column {n}" for n in range(1, 16)])
    with tempfile.TemporaryDirectory() as folder:
        crosses = make("mixed", seed, 0.001).crosses
        _evaluate("mixed", write_mixed(folder, seed, 500_000), "y", crosses)
        _evaluate("mixed, 10,000 rows", write_mixed(folder, seed, 10_000), "y", [])


def _evaluate(
    label: str,
    path: Path,
    target: str,
    crosses: list[tuple[str, str]],
    names: list[str] | None = None,
) -> None:
    def ours() -> lrcore.Evaluation:
        return lrcore.evaluate(path, target, crosses=crosses, folds=5)

    result = ours()

    def theirs() -> tuple[float, float]:
        frame = peers.with_crosses(pd.read_csv(path, names=names), crosses)
        labels, folds = frame.pop(target), PredefinedSplit(result.folds)
        shares = cross_val_predict(
            peers.pipeline(frame), frame, labels, cv=folds, method="predict_proba"
        )
        return log_loss(labels, shares), roc_auc_score(labels, shares[:, 1])

    agree(
        f"{label}'s held-out log-loss", result.metrics["value"]["log_loss"] / theirs()[0] - 1, 0.01
    )
    against_fastest(label, race({"lrcore": ours, "pandas + scikit-learn": theirs}))


def scoring(seed: int) -> None:
    heading("Scoring")
    work = make("mixed", seed, 2)
    training, rows = work.table[:50_000], work.table.drop(columns="y")
    model = lrcore.fit(training, "y", crosses=work.crosses, penalty="ridge", strength=1).model
    # The peer is handed its crosses ready-made, as integer codes, which is its quickest input.
    crossed = rows.assign(
        **{
            a + b: (rows[a].cat.codes.astype(int) * 100 + rows[b].cat.codes).astype("category")
            for a, b in work.crosses
        }
    )
    pipeline = peers.pipeline(crossed, solver="newton-cholesky", tol=1e-10).fit(
        crossed[:50_000], training["y"]
    )
    agree(
        "the probabilities",
        np.abs(model.predict_proba(rows[:50_000]) - pipeline.predict_proba(crossed[:50_000])).max(
            axis=None
        ),
        1e-6,
    )
    for size in (1_000_000, 100):
        times = race(
            {
                "lrcore": partial(model.predict_proba, rows[:size]),
                "scikit-learn pipeline": partial(pipeline.predict_proba, crossed[:size]),
            }
        )
        against_fastest(f"predict_proba, {size:,} rows", times)

    with tempfile.TemporaryDirectory() as folder:
        header, body = write_mixed(folder, seed, 500_000).read_bytes().split(b"\n", 1)
        large, saved = Path(folder, "large.csv"), Path(folder, "model.json")
        with large.open("wb") as file:
            file.writelines([header + b"\n", *[body] * (1 + 1024 * MB // len(body))])
        model.save(saved)
        began = time.perf_counter()
        process = psutil.Popen(
            [LRCORE, "predict", saved, large, "--out", Path(folder, "out.csv")],
            stderr=subprocess.DEVNULL,
        )
        peak = peak_of(process, process.wait)
        agree("lrcore predict's exit code", abs(process.returncode), 0)
        took = f"{peak / MB:.0f} MB, in {seconds(time.perf_counter() - began)}"
        row(
            f"`lrcore predict`, {large.stat().st_size / MB:,.0f} MB: memory",
            took,
            "500 MB",
            peak / (500 * MB),
        )


def command_line(seed: int) -> None:
    heading("The command line, start-up included")
    run = partial(subprocess.run, check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (2_000, 500_000):
            path = write_mixed(folder, seed, rows)
            contestants: dict[str, Callable[[], object]] = {
                "lrcore": partial(run, [LRCORE, "fit", path, "--target", "y"]),
                "a pandas + scikit-learn script": partial(
                    run, [sys.executable, "-c", _PEER_SCRIPT, path]
                ),
            }
            against_fastest(f"`lrcore fit`, {rows:,} rows", race(contestants))
