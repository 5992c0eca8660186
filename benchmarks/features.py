"""Each feature from a CSV file to its result, at a usual size and at ten times that."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import lrcore
from benchmarks.files import LRCORE
from benchmarks.measure import seconds

SIZES = (20_000, 200_000)
_COLUMNS = ["age", "income", "visits", "score", "plan", "region", "shop", "contact"]


class Feature(NamedTuple):
    options: dict[str, Any]
    shown: str = "coefficients"  # the fit's table, or another job


FEATURES = {
    "The default fit": Feature({}),
    "Firth": Feature({"penalty": "firth"}),
    "Tuned ridge": Feature({"penalty": "ridge"}),
    "Kept rows and merges": Feature({"where": {"age": [25, 70]}, "merge": {"plan": {"c": "b"}}}),
    "Curves": Feature({"smooth": ["age", "income"]}, "curves"),
    "Monotone": Feature({"smooth": ["age", "income"], "monotone": {"age": "increasing"}}),
    "Ranges": Feature({"binned": ["age", "income"]}),
    "A cross of three": Feature({"crosses": [["plan", "region", "visits"]]}),
    "The lasso's path": Feature({"penalty": "lasso"}, "path"),
    "12 weights": Feature({"penalty": "lasso", "max_weights": 12}),
    "Case weights": Feature({"case_weights": "weight"}),
    "Clusters": Feature({"cluster": "household"}),
    "Trials": Feature({"trials": "offers"}),
    "Prevalence": Feature({"prevalence": 0.02}),
    "Profile intervals": Feature({"intervals": "profile"}),
    "Term tests": Feature({}, "term-tests"),
    "Marginal effects": Feature({}, "margins"),
    "Checks": Feature({}, "checks"),
    "The odds-ratio table": Feature({}, "table"),
    "Evaluate": Feature({}, "evaluate"),
    "Suggest": Feature({}, "suggest"),
}


def write_offers(folder: str, seed: int, rows: int) -> Path:
    """Skew, gaps, rare levels, lists and households."""
    random, shares = np.random.default_rng(seed), 1 / np.arange(1, 41)
    age, income = random.integers(18, 80, rows), random.lognormal(10, 0.8, rows).round()
    visits, score = random.poisson(2, rows), random.normal(size=rows).round(3)
    plan, shop = random.integers(0, 3, rows), random.choice(40, rows, p=shares / shares.sum())
    log_odds = np.log(income / 9e4) / 2 + np.tanh((age - 40) / 8) / 2 + 0.2 * visits * (plan == 1)
    log_odds += score / 2 + random.normal(0, 0.3, 40)[shop]
    columns = {
        "age": age,
        "income": np.where(random.random(rows) < 0.05, np.nan, income),
        "visits": visits,
        "score": score,
        "plan": np.array(list("abc"))[plan],
        "region": random.choice(["North", "South", "East", "West", "Isles"], rows),
        "shop": np.char.add("Shop ", shop.astype(str)),
        "contact": random.choice(["Email", "Email; Phone", "Phone; Post", "Post; Email"], rows),
        "weight": random.lognormal(0, 0.5, rows).round(2),
        "household": random.integers(0, rows // 3, rows),
        "offers": 1 + random.poisson(1, rows),
        "y": (random.random(rows) < expit(log_odds)) * 1,
    }
    pd.DataFrame(columns).to_csv(path := Path(folder, f"offers-{rows}.csv"), index=False)
    return path


def in_library(path: Path, options: dict[str, Any], shown: str) -> object:
    if shown == "evaluate":
        return lrcore.evaluate(path, "y", **options).summary()
    if shown == "suggest":
        return lrcore.suggest(path, "y", **options).summary()
    fit = lrcore.fit(path, "y", **options)
    return fit.findings, fit.table() if shown == "table" else getattr(fit, shown.replace("-", "_"))


def by_command(path: Path, options: dict[str, Any], shown: str) -> object:
    (saved := path.with_name("options.json")).write_text(json.dumps(options))
    job = [shown] if shown in ("table", "evaluate", "suggest") else ["fit", "--show", shown]
    command = [LRCORE, *job, str(path), "--target", "y", "--options", str(saved)]
    return subprocess.run(command, check=True, capture_output=True)


def _timed(work: Callable[[], object]) -> str:
    began = time.perf_counter()
    work()
    return seconds(time.perf_counter() - began)


def features(seed: int) -> None:
    print("\n## Each feature\n\n| Feature | Library | 10× | Command | 10× |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        paths = [write_offers(folder, seed, rows) for rows in SIZES]
        in_library(paths[0], {}, "coefficients")  # for the imports
        for name, (options, shown) in FEATURES.items():
            options = {"features": _COLUMNS} | options
            jobs = (partial(way, path, options, shown) for way in WAYS for path in paths)
            print(f"| {name} | {' | '.join(map(_timed, jobs))} |", flush=True)


WAYS = (in_library, by_command)
