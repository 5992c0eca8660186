"""Each feature from a CSV file to its result, at a usual size and at ten times that."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import lrcore
from benchmarks.files import LRCORE
from benchmarks.measure import seconds
from benchmarks.simulations import OFFER_COLUMNS, offers

SIZES = (20_000, 200_000)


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
        paths = [Path(folder, f"offers-{rows}.csv") for rows in SIZES]
        for path, rows in zip(paths, SIZES, strict=True):
            offers(seed, rows).to_csv(path, index=False)
        in_library(paths[0], {}, "coefficients")  # for the imports
        for name, (options, shown) in FEATURES.items():
            options = {"features": OFFER_COLUMNS} | options
            jobs = (partial(way, path, options, shown) for way in WAYS for path in paths)
            print(f"| {name} | {' | '.join(map(_timed, jobs))} |", flush=True)


WAYS = (in_library, by_command)
