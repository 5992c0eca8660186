"""The dashboard in a real browser: from a click to the redrawn page."""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.files import write_mixed
from benchmarks.measure import heading, row, seconds
from benchmarks.public import public_file
from tests.browser import chromium
from tests.browser.driver import Visitor, serve, streamlit_run

_PAGES = ["Data", "Features", "Train", "Evaluate", "Explain", "Predict"]
_CHARTS = "[...document.querySelectorAll('.js-plotly-plot')]"
_VERSIONS = f"{_CHARTS}.map(chart => chart.calcdata && chart.layout.meta)"
_IDLE = """document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""


def _slide(visitor: Any, key: str) -> float:
    """Seconds until all four charts show new data."""
    page = visitor.page
    before, slider = (
        page.evaluate(_VERSIONS),
        visitor.widget("stSlider", "Iterations").get_by_role("slider"),
    )
    began = time.perf_counter()
    slider.press(key)
    page.wait_for_function(
        f"old => {_VERSIONS}.filter(each => each && each != old[0]).length == 4", arg=before
    )
    took = time.perf_counter() - began
    visitor.settle()
    return took


def _open(visitor: Any, name: str) -> float:
    began = time.perf_counter()
    visitor.sidebar.get_by_role("link", name=name).click()
    visitor.page.wait_for_function(
        f"document.querySelector('h1')?.innerText == '{name}' && {_IDLE}"
    )
    took = time.perf_counter() - began
    visitor.settle()
    return took


def _slider(browser: Any, url: str, table: Path, folder: str) -> None:
    ours, charts = Visitor(browser, url), {}
    ours.upload(table)
    ours.go("Train")
    ours.slide("Iterations", "Home")
    for steps in (2, 3):
        ours.slide("Iterations", "ArrowRight")
        charts[steps] = ours.page.evaluate(
            f"{_CHARTS}.map(c => "
            f"JSON.parse(JSON.stringify({{data: c.data, layout: c.layout}}, (k, v) => "
            "k[0] == '_' || k == 'template' ? undefined : v)))"
        )
    Path(folder, "charts.json").write_text(json.dumps(charts))
    command = streamlit_run(Path(__file__).with_name("bare_page.py"))
    with serve(command, log=subprocess.DEVNULL, CHARTS=str(Path(folder, "charts.json"))) as (
        bare_url,
        _,
    ):
        bare = Visitor(browser, bare_url)
        laps = [(_slide(ours, key), _slide(bare, key)) for key in ["ArrowLeft", "ArrowRight"] * 8]
    mine, theirs = map(statistics.median, zip(*laps, strict=True))
    row("slider to charts, Telco", seconds(mine), f"a bare page, {seconds(theirs)}", mine / theirs)


def _pages(browser: Any, url: str, seed: int, folder: str) -> None:
    visitors = []
    for rows in (1_000_000, 10_000):
        visitors.append(visitor := Visitor(browser, url))
        visitor.upload(write_mixed(folder, seed, rows))
        visitor.go("Train")
        if rows > 100_000:
            visitor.press("Train")
    laps = [[[_open(each, name) for each in visitors] for name in _PAGES] for _ in range(6)]
    for place, name in enumerate(_PAGES):
        large, small = map(statistics.median, zip(*(lap[place] for lap in laps[1:]), strict=True))
        row(f"{name}, 1M rows", seconds(large), f"10,000 rows, {seconds(small)}", large / small)
    for place, name in enumerate(_PAGES):
        if name not in ("Data", "Train"):  # these two have been seen on the way to training
            large, small = laps[0][place]
            row(
                f"{name}, 1M rows, first visit",
                seconds(large),
                f"10,000 rows, {seconds(small)}",
                large / small,
            )


def dashboard(seed: int) -> None:
    heading("The dashboard, in Chromium")
    with (
        sync_playwright() as playwright,
        serve(log=subprocess.DEVNULL) as (url, _),
        tempfile.TemporaryDirectory() as folder,
    ):
        browser = chromium.launch(playwright)
        if telco := public_file("Telco-Customer-Churn.csv"):
            _slider(browser, url, telco, folder)
        _pages(browser, url, seed, folder)
