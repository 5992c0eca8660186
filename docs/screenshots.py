"""Retakes the pictures: `python -m docs.screenshots [NAME...]`."""

import io
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser import chromium
from tests.browser.driver import Visitor, serve

FOLDER = Path(__file__).with_name("images")
HEIGHTS = {
    "data": 860,
    "features": 880,
    "train": 1080,
    "evaluate": 980,
    "explain": 980,
    "predict": 800,
}

_SCRUB = "(input, to) => { input.value = to; input.dispatchEvent(new Event('input')) }"


def still(browser, url, page):
    address = "train?sample=penguins" if page == "train" else page
    visitor = Visitor(browser, url, address, viewport={"width": 1280, "height": HEIGHTS[page]})
    if page == "features":
        visitor.press("Suggest")
        visitor.press("Accept all")
        visitor.open("Crosses")
    visitor.page.wait_for_timeout(1500)
    visitor.page.screenshot(path=FOLDER / f"{page}.png")


def film(browser, url):
    """The player's bar and its charts, through a run that zigzags."""
    viewport = {"width": 1360, "height": 1300}
    visitor = Visitor(
        browser, url, "train?lesson=alpha", viewport=viewport, reduced_motion="reduce"
    )
    page, scrub = visitor.page, visitor.page.get_by_label("Iteration shown")
    page.locator(".st-key-surface .main-svg").first.wait_for()
    page.add_style_tag(content="[data-testid=stSelectbox] { display: none }")
    bar, last = (page.locator(f".st-key-{key}").bounding_box() for key in ("player", "bars"))
    clip = bar | {"height": last["y"] + last["height"] - bar["y"] - 6}
    # The first steps are the long ones, so they get frames between them.
    positions = [each / 4 for each in range(24)] + list(
        range(6, int(scrub.get_attribute("max")) + 1)
    )
    frames = []
    for position in positions:
        scrub.evaluate(_SCRUB, position)
        frames.append(Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB"))
    palette = frames[20].quantize(255, Image.Quantize.MEDIANCUT)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    milliseconds = [110] * len(rest) + [2000]
    first.save(
        FOLDER / "training.gif", save_all=True, append_images=rest, duration=milliseconds, loop=0
    )


if __name__ == "__main__":
    with serve() as (url, _), sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for name in sys.argv[1:] or [*HEIGHTS, "training"]:
            if name == "training":
                film(browser, url)
            else:
                still(browser, url, name)
