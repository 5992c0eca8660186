"""Retakes the guide's pictures: `python -m docs.screenshots`."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser import chromium
from tests.browser.driver import Visitor, serve

FOLDER = Path(__file__).with_name("images")
HEIGHTS = {
    "data": 860,
    "features": 880,
    "train": 900,
    "evaluate": 980,
    "explain": 980,
    "predict": 800,
}

if __name__ == "__main__":
    with serve() as (url, _), sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for page, height in HEIGHTS.items():
            address = "train?sample=penguins" if page == "train" else page
            visitor = Visitor(browser, url, address, viewport={"width": 1280, "height": height})
            if page == "features":
                visitor.open("Crosses")
            visitor.page.wait_for_timeout(1500)
            visitor.page.screenshot(path=FOLDER / f"{page}.png")
