"""Each feature from a CSV file to its result, at a usual size and at ten times that."""

import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import sync_playwright

import lrcore
from benchmarks.files import LRCORE
from benchmarks.measure import seconds
from benchmarks.simulations import OFFER_COLUMNS, offers
from lrcore.dashboard import project_file
from lrcore.dashboard.project import Project, Source
from lrcore.dashboard.upload import Upload
from lrcore.settings import Settings
from tests.browser import chromium
from tests.browser.driver import Visitor, serve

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
    "Profile intervals": Feature({"intervals": "profile"}, "table"),
    "Term tests": Feature({}, "term-tests"),
    "Marginal effects": Feature({}, "margins"),
    "Checks": Feature({}, "checks"),
    "The odds-ratio table": Feature({}, "table"),
    "Evaluate": Feature({}, "evaluate"),
    "Suggest": Feature({}, "suggest"),
}
_PLACES = {
    "term-tests": ["Explain", "Tests"],
    "margins": ["Explain", "Marginal effects"],
    "checks": ["Explain", "Checks"],
    "table": ["Explain"],
    "curves": ["Explain", "Curves"],
    "evaluate": ["Evaluate"],
    "suggest": ["Features"],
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


def on_page(browser: Any, url: str, path: Path, options: dict[str, Any], shown: str) -> float:
    """Seconds from the first click on an open project, with the driver's pause after each."""
    upload = Upload.of_path(path)
    saved = Project(
        source=Source(name=upload.name, digest=upload.digest), settings=Settings.of("y", options)
    )
    (project := path.with_suffix(".lrcore")).write_bytes(project_file.write(upload, saved))
    visitor = Visitor(browser, url)
    visitor.widget("stFileUploader", "Upload your table").locator("input").set_input_files(project)
    visitor.says(path.name)
    visitor.settle()
    began, (page, *tabs) = time.perf_counter(), _PLACES.get(shown, ["Train"])
    visitor.go(page)
    button = visitor.main.get_by_role("button", name=re.compile("(Train|Suggest)$")).first
    if button.is_visible():
        button.click()
        visitor.settle()
    for tab in tabs:
        visitor.open(tab)
    taken = time.perf_counter() - began
    visitor.context.close()
    return taken


def _timed(way: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    way(*arguments)
    return time.perf_counter() - began


def features(seed: int) -> None:
    print("\n## Each feature\n\n| Feature | Library | 10× | Command | 10× | Page | 10× |")
    print("|---" * 7 + "|")
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        serve(log=subprocess.DEVNULL) as (url, _),
    ):
        paths = [Path(folder, f"offers-{rows}.csv") for rows in SIZES]
        for path, rows in zip(paths, SIZES, strict=True):
            offers(seed, rows).to_csv(path, index=False)
        page = partial(on_page, chromium.launch(playwright), url)
        ways = [partial(_timed, in_library), partial(_timed, by_command), page]
        for way in ways:
            way(paths[0], {}, "coefficients")  # for the imports
        for name, (options, shown) in FEATURES.items():
            options = {"features": OFFER_COLUMNS} | options
            times = (way(path, options, shown) for way in ways for path in paths)
            print(f"| {name} | {' | '.join(map(seconds, times))} |", flush=True)
