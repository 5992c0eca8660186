"""The server's memory on a small host, while visitors upload, train, reload and leave."""

import tempfile
import threading
import time
import zipfile
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.files import write_mixed
from benchmarks.measure import heading, row
from lrcore.limits import MB
from tests.browser import chromium
from tests.browser.driver import Visitor, serve

_CAP = 1024
_BUDGET = "470"  # what lrcore allows itself under that cap
_KEEP = 90
_REFUSAL = "tables already open leave"
# The second party needs room that the first one's files still take.
_PARTIES = {"Eight visitors at once": [120_000] * 8, "Then three with large files": [280_000] * 3}


def _party(browser: Any, url: str, files: list[Path]) -> int:
    """How many got their model. Each must find their own file after a reload, and no other."""
    visitors = {file: Visitor(browser, url, expected=[_REFUSAL]) for file in files}
    for file, visitor in visitors.items():
        visitor.upload(file)
    admitted = {file: each for file, each in visitors.items() if not each.errors.count()}
    for visitor in admitted.values():
        visitor.go("Train")
    for visitor in admitted.values():
        if visitor.button("Train").count():
            visitor.button("Train").click()
    for visitor in admitted.values():
        visitor.page.reload(wait_until="commit")
    trained = 0
    for file, visitor in admitted.items():
        visitor.arrive()
        trained += visitor.button("Weights (CSV)").count()
        visitor.press("Project")
        saved = zipfile.ZipFile(visitor.download("Save project"))
        assert saved.read("table.csv") == file.read_bytes()
    for visitor in visitors.values():
        visitor.context.close()
    return trained


def visitors(seed: int) -> None:
    heading("The server's resident memory, with the budget of a 1 GB host")
    with (
        sync_playwright() as playwright,
        serve(LRCORE_MEMORY_MB=_BUDGET, LRCORE_KEEP_SECONDS=str(_KEEP)) as (url, server),
        tempfile.TemporaryDirectory() as folder,
    ):
        browser, process, sizes = chromium.launch(playwright), psutil.Process(server.pid), [0.0]

        def watch() -> None:
            while server.poll() is None:
                sizes.append(process.memory_info().rss / MB)
                time.sleep(0.02)

        def report(work: str, size: float) -> None:
            row(work, f"{size:,.0f} MB", "1 GB", size / _CAP)
            del sizes[:-1]

        parties = {
            work: [
                write_mixed(tempfile.mkdtemp(dir=folder), seed + index, rows)
                for index, rows in enumerate(party)
            ]
            for work, party in _PARTIES.items()
        }
        threading.Thread(target=watch, daemon=True).start()
        for work, files in parties.items():
            trained = _party(browser, url, files)
            time.sleep(25)
            each = files[0].stat().st_size / MB
            report(f"{work}, {each:.0f} MB each, {trained} trained: peak", max(sizes))
        time.sleep(_KEEP)
        report("After their time is up", sizes[-1])
