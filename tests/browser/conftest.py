import pytest
from playwright.sync_api import sync_playwright

from tests.browser import chromium
from tests.browser.driver import Visitor, serve


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture(scope="session")
def url():
    with serve() as (address, _):
        yield address


@pytest.fixture
def visit(browser, url):
    """Opens a new visitor's session."""
    yield lambda path="", at=url, **context: Visitor(browser, at, path, **context)
    for context in browser.contexts:
        context.close()


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="mine.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save
