"""Published apps as Community Cloud runs them: new libraries, a cold link, a frame and a prefix."""

import html
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import lrcore
from lrcore.cli import main
from tests.browser.driver import serve
from tests.support import customers

pytestmark = [
    pytest.mark.journey,
    pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX environment's layout"),
]

PREFIX = "/~/+"
SANDBOX = "allow-scripts allow-same-origin allow-forms allow-downloads allow-popups"


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    """Installs a folder's requirements where there is no lrcore, and serves it."""
    environment = tmp_path_factory.mktemp("environment")
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, environment], check=True)

    @contextmanager
    def host(folder):
        install = ["pip", "install", "--python", environment, "-r", "requirements.txt"]
        subprocess.run([*uv, *install], cwd=folder, check=True)
        run = [environment / "bin" / "streamlit", "run", "streamlit_app.py"]
        flags = ["--server.address=127.0.0.1", f"--server.baseUrlPath={PREFIX}"]
        with serve([*run, *flags], cwd=folder, prefix=PREFIX, PYTHONPATH="") as (url, _):
            yield url

    return host


@contextmanager
def framed(browser, url, path):
    """A new visitor, whose address is that of a page with the app in its frame, as on Cloud."""
    origin, requests = url.removesuffix(PREFIX), []
    context = browser.new_context(
        viewport={"width": 1400, "height": 1000}, permissions=["clipboard-read"]
    )
    context.set_default_timeout(90_000)
    context.on("request", lambda request: requests.append(request.url))
    frame = f'<iframe src="{html.escape(url + path)}" sandbox="{SANDBOX}" width=1380 height=980>'
    page = context.new_page()
    page.route(
        lambda address: address == origin + path,
        lambda route: route.fulfill(body=f"{frame}</iframe>", content_type="text/html"),
    )
    page.goto(origin + path)
    app = page.frame_locator("body > iframe")
    yield page, app
    expect(app.get_by_test_id("stAlertContentError")).to_have_count(0)
    expect(app.get_by_role("dialog").filter(has_text="Page not found")).to_have_count(0)
    assert not [each for each in requests if not each.startswith((origin, "data:", "blob:"))]
    context.close()


def copied_path(page, app, url):
    app.get_by_test_id("stSidebar").get_by_text("Share").first.click()
    app.get_by_role("button", name="Copy the link").click()
    expect(app.get_by_role("button", name="Copied")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")
    assert link == app.get_by_test_id("stCode").text_content()
    page.keyboard.press("Escape")
    return link.removeprefix(url.removesuffix(PREFIX)).removeprefix(PREFIX)


def test_a_model_alone_from_the_pages_download(browser, visit, saved, hosted, tmp_path):
    frame, author = customers(), visit()
    author.upload(saved(frame))
    author.go("Predict")
    author.open("Publish")
    author.says("Nothing else: no row")
    zipfile.ZipFile(author.download("App to publish (zip)")).extractall(tmp_path / "app")
    model = lrcore.fit(frame, "y").model
    row = pd.DataFrame([{"age": 70, "spend": 500, "plan": "basic", "region": "north"}])
    probability = f"{model.predict_proba(row)['yes'][0]:.1%}"

    with hosted(tmp_path / "app") as url:
        with framed(browser, url, "/what-if") as (page, app):
            for name in ("age", "spend"):
                before = app.get_by_test_id("stMetricValue").text_content()
                field = app.get_by_test_id("stNumberInput").filter(has_text=name).locator("input")
                field.fill(str(row[name][0]))
                field.press("Enter")
                expect(app.get_by_test_id("stMetricValue")).not_to_have_text(before)
            expect(app.get_by_test_id("stMetricValue")).to_have_text(probability)
            path = copied_path(page, app, url)
        with framed(browser, url, path) as (page, app):
            expect(app.get_by_test_id("stMetricValue")).to_have_text(probability)
            app.get_by_role("link", name="Evaluate").click()
            expect(app.locator(".js-plotly-plot")).to_have_count(5)

        visitor, rows = visit("explain", at=url), customers(40, seed=3)
        visitor.says("multiplies the odds")
        visitor.go("Predict")
        visitor.upload(saved(rows, "theirs.csv"), "File to score")
        scored = pd.read_csv(visitor.download("Scored file (CSV)"))
        assert scored["p_yes"].tolist() == pytest.approx(model.predict_proba(rows)["yes"].tolist())


def test_with_the_data_from_the_command(browser, visit, saved, hosted, tmp_path):
    arguments = ["publish", str(saved(customers())), str(tmp_path / "app"), "--with-data"]
    arguments += ["--target", "y", "--cross", "age", "plan"]
    arguments += ["--title", "Who stays", "--notes", "From the spring survey"]
    assert CliRunner().invoke(main, arguments).exit_code == 0

    with hosted(tmp_path / "app") as url:
        with framed(browser, url, "/train") as (page, app):
            expect(app.get_by_test_id("stMain")).to_contain_text("Who stays")
            expect(app.get_by_test_id("stMain")).to_contain_text("Converged")
            app.get_by_text("Gradient descent", exact=True).first.click()
            expect(app.get_by_test_id("stSidebar")).to_contain_text("Undo")
            path = copied_path(page, app, url)
        with framed(browser, url, path) as (page, app):
            chosen = app.locator("button[aria-checked=true], button[aria-pressed=true]")
            expect(chosen.filter(has_text="Gradient descent")).to_have_count(1)
            expect(app.get_by_test_id("stMain")).to_contain_text("Who stays")

        visitor = visit(at=url)
        visitor.says("From the spring survey")
        visitor.go("Train")
        weights = pd.read_csv(visitor.download("Weights (CSV)"))["weight"]
        expected = lrcore.fit(customers(), "y", crosses=[("age", "plan")]).coefficients["weight"]
        assert weights.tolist() == pytest.approx(expected.tolist())
