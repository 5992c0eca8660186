"""A real server on the loopback address, and a visitor who uses it as a person would."""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
expect.set_options(timeout=90_000)

_LOCAL = re.compile(r"data:|(blob:)?http://(127\.0\.0\.1|localhost)[:/]")
# The browser fetches a tab's icon by itself, and reports no request for it.
_REPORT_ICONS = """new MutationObserver((changes) => changes.forEach(
    ({ target }) => target.tagName === "LINK" && window.requested(target.href)
)).observe(document, { subtree: true, attributeFilter: ["href"] })"""


def streamlit_run(script):
    return [sys.executable, "-m", "streamlit", "run", str(script), "--server.address=127.0.0.1"]


@contextmanager
def serve(
    command=None, port_flag="--server.port", log=None, cwd=ROOT, prefix="", port=0, **environment
):
    """Yields the server's address and its process."""
    with socket.socket() as free:
        free.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # for a restart
        free.bind(("127.0.0.1", port))
        port = free.getsockname()[1]
    server = subprocess.Popen(
        [*(command or streamlit_run(ROOT / "streamlit_app.py")), f"{port_flag}={port}"],
        cwd=cwd,
        env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | environment,
        stdout=log or subprocess.DEVNULL,
        stderr=log,
    )
    url = f"http://127.0.0.1:{port}{prefix}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(600):
            assert server.poll() is None, "the server ended"
            try:
                direct.open(f"{url}/_stcore/health", timeout=1).close()
                break
            except OSError:
                time.sleep(0.1)
        yield url, server
    finally:
        server.kill()
        server.wait()


class Visitor:
    def __init__(self, browser, url, path="", expected=(), **context):
        """`expected` holds pieces of the errors that this visit may show. Any other fails it."""
        self.expected = list(expected)
        context = {"viewport": {"width": 1400, "height": 1300}} | context
        self.context = browser.new_context(**context)
        self.context.set_default_timeout(90_000)
        self.requests = []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.context.expose_function("requested", lambda address: self.requests.append(address))
        self.context.add_init_script(_REPORT_ICONS)
        self.url = url
        self.look_at(self.context.new_page())
        self.page.goto(f"{url}/{path}")
        self.arrive()

    def look_at(self, page):
        self.page = page
        self.main = page.get_by_test_id("stMain")
        self.sidebar = page.get_by_test_id("stSidebar")
        self.errors = page.get_by_test_id("stAlertContentError")

    def arrive(self):
        self.main.locator("h1").wait_for()
        self.settle()

    def settle(self):
        """Wait until the script has run and nothing on the page is left over from before."""
        self.page.wait_for_timeout(250)
        self.page.wait_for_function(
            """() => document.querySelector('[data-test-script-state="notRunning"]')
                && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""
        )
        self.check_errors()

    def check_errors(self):
        unexpected = self.errors
        for piece in self.expected:
            unexpected = unexpected.filter(has_not_text=piece)
        expect(unexpected).to_have_count(0, timeout=5000)
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        outside = [address for address in self.requests if not _LOCAL.match(address)]
        assert not outside, f"Requests to other sites: {outside}"

    @contextmanager
    def expecting(self, piece):
        """What is done inside must end with an error box that holds this text."""
        self.expected.append(piece)
        yield
        expect(self.errors.filter(has_text=piece).first).to_be_visible()
        self.expected.remove(piece)

    def go(self, name):
        if (unfold := self.page.get_by_test_id("stExpandSidebarButton")).is_visible():
            unfold.click()
        self.sidebar.get_by_role("link", name=name).click()
        expect(self.main.locator("h1")).to_have_text(name)
        self.settle()

    def widget(self, kind, label):
        named = self.page.get_by_test_id("stWidgetLabel").filter(
            has_text=re.compile(f"^{re.escape(label)}$")
        )
        return self.page.get_by_test_id(kind).filter(has=named).filter(visible=True)

    def upload(self, path, label="Upload your table"):
        self.widget("stFileUploader", label).locator("input").set_input_files(path)
        if label == "Upload your table":
            expect(self.page.get_by_test_id("stApp")).to_contain_text(Path(path).name)
        self.page.wait_for_timeout(300)
        expect(self.page.get_by_test_id("stFileChip")).to_have_count(0)
        self.settle()

    def choose(self, label, option, kind="stSelectbox"):
        field = self.widget(kind, label).locator("input")
        field.click()
        field.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def cross(self, first, second):
        for name in (first, second):
            self.choose("Add a cross", name, "stMultiSelect")
            self.page.keyboard.press("Escape")

    def button(self, name):
        return (
            self.page.locator("button")
            .filter(has=self.page.get_by_text(name, exact=isinstance(name, str)))
            .filter(visible=True)
            .first
        )

    def press(self, name):
        self.button(name).click()
        self.settle()

    def open(self, name):
        """A tab, an expander or a switch."""
        self.main.get_by_text(name, exact=True).filter(visible=True).last.click()
        self.settle()

    def type(self, label, text, kind="stNumberInput"):
        field = self.widget(kind, label).locator("input")
        field.fill(text)
        field.press("Enter")
        self.settle()

    def slide(self, label, key, times=1):
        for _ in range(times):
            self.widget("stSlider", label).get_by_role("slider").press(key)
        self.page.wait_for_timeout(250)
        self.settle()

    def download(self, name):
        with self.page.expect_download() as download:
            self.button(name).click()
        return Path(download.value.path())

    def says(self, text):
        expect(self.main).to_contain_text(text)
        self.check_errors()
