"""Reloads, other tabs, dropped connections, restarts and frames, as a browser really does them."""

import copy
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, Visitor, serve, streamlit_run
from tests.support import customers

pytestmark = pytest.mark.journey

SOCKETS = """window.sockets = [];
window.WebSocket = class extends WebSocket {
    constructor(...given) { super(...given); sockets.push(this); }
}"""


def work(visitor, path):
    visitor.upload(path)
    visitor.choose("Positive class", "no")
    visitor.go("Evaluate")
    visitor.slide("Threshold", "ArrowLeft")


def has_work(visitor, threshold="0.49"):
    expect(visitor.main.locator("h1")).to_have_text("Evaluate")
    expect(visitor.sidebar).to_contain_text("mine.csv")
    expect(visitor.sidebar).to_contain_text("y = no")
    expect(visitor.widget("stSlider", "Threshold")).to_contain_text(threshold)
    visitor.settle()


def reload(visitor):
    visitor.page.reload()
    visitor.arrive()


def in_tab(visitor, page):
    other = copy.copy(visitor)
    other.look_at(page)
    other.arrive()
    return other


def stored(visitor):
    return visitor.page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_a_tab_gets_its_own_work_back_and_no_other_tab_does(visit, saved, url):
    visitor = visit("?sample=xor")
    work(visitor, saved(customers()))
    reload(visitor)
    has_work(visitor)
    visitor.page.goto(f"{url}/_stcore/health")
    visitor.page.go_back()
    has_work(visitor)
    visitor.page.go_back()  # to the link that the visit began with, which must not open again
    reload(visitor)
    visitor.go("Evaluate")
    has_work(visitor)

    second = visitor.context.new_page()
    second.goto(visitor.page.url)
    expect(in_tab(visitor, second).sidebar).to_contain_text("Customer churn")
    second.close()

    with visitor.page.expect_popup() as popup:  # which copies the storage, as Duplicate does
        visitor.page.evaluate("open(location.href)")
    twin = in_tab(visitor, popup.value)
    has_work(twin)
    twin.slide("Threshold", "ArrowLeft")
    for tab, threshold in ((visitor, "0.49"), (twin, "0.48")):
        reload(tab)
        has_work(tab, threshold)

    visitor.page.goto(f"{url}/evaluate?sample=penguins")
    expect(visitor.sidebar).to_contain_text("Palmer penguins")
    visitor.press("Undo")
    has_work(visitor)

    assert "mine.csv" in stored(visitor)
    visitor.press("Forget my data")
    expect(visitor.sidebar).to_contain_text("Customer churn")
    visitor.settle()
    assert "mine.csv" not in stored(visitor)
    reload(twin)
    twin.says("The server no longer has mine.csv")


def test_work_outlasts_a_dropped_connection_its_time_and_a_restart(visit, saved):
    path = saved(customers())
    with serve(LRCORE_KEEP_SECONDS="4") as (url, _):
        visitor = visit(at=url)
        visitor.context.add_init_script(SOCKETS)
        reload(visitor)
        work(visitor, path)
        visitor.page.evaluate("sockets.forEach((socket) => socket.close())")
        visitor.page.wait_for_function("sockets.at(-1).readyState === WebSocket.OPEN")
        visitor.settle()
        visitor.slide("Threshold", "ArrowLeft")
        has_work(visitor, "0.48")

        visitor.press("Project")
        with visitor.page.expect_download() as download:
            visitor.button("Save project").click()
        assert zipfile.ZipFile(download.value.path()).read("table.csv") == path.read_bytes()
        visitor.page.goto(f"{url}/_stcore/health")
        visitor.page.wait_for_timeout(10_000)
        assert visitor.context.request.get(download.value.url).status == 404
        visitor.page.go_back()
        visitor.says("The server no longer has mine.csv")
        visitor.upload(path)
        has_work(visitor, "0.48")
    with serve(port=urlsplit(url).port):
        visitor.says("The server no longer has mine.csv")  # with no reload, and no click
        visitor.upload(path)
        has_work(visitor, "0.48")


def test_a_reload_keeps_the_work_in_a_sandboxed_frame_under_a_prefix(browser, saved, tmp_path):
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with (
        serve(prefix="/apps/mine", STREAMLIT_SERVER_BASE_URL_PATH="apps/mine") as (url, _),
        ThreadingHTTPServer(("127.0.0.1", 0), files) as host,
    ):
        threading.Thread(target=host.serve_forever, daemon=True).start()
        (tmp_path / "index.html").write_text(
            f'<iframe src="{url}/" width="1380" height="1280" '
            'sandbox="allow-scripts allow-same-origin allow-forms allow-downloads"></iframe>'
        )
        visitor = Visitor(browser, url)
        outer = visitor.page
        outer.goto(f"http://127.0.0.1:{host.server_port}")
        visitor.look_at(outer.frames[1])
        visitor.arrive()
        work(visitor, saved(customers()))
        outer.reload()
        visitor.look_at(outer.frames[1])
        has_work(visitor)
        visitor.context.close()
        host.shutdown()


def test_notes_that_were_just_typed_are_in_the_saved_project(visit):
    visitor = visit()
    visitor.press("Project")
    for notes in ("First thoughts", "Second thoughts"):
        visitor.widget("stTextArea", "Notes").locator("textarea").fill(notes)
        saved = zipfile.ZipFile(visitor.download("Save project"))
        assert notes in saved.read("lrcore-project.json").decode()


def test_a_download_that_fails_says_why_and_logs_no_data(visit, tmp_path):
    (script := tmp_path / "failing.py").write_text(
        "from pathlib import Path\nfrom lrcore.dashboard import project_file, shell\n"
        "project_file.write = lambda upload, project: {}[project.settings.target]\n"
        f"shell.run(Path({str(ROOT / 'pages')!r}))\n"
    )
    with (
        (tmp_path / "log").open("w") as log,
        serve(streamlit_run(script), log=log, PYTHONPATH=str(ROOT)) as (url, _),
    ):
        visitor = visit(at=url)
        visitor.press("Project")
        with visitor.expecting("This file could not be made. Something went wrong"):
            visitor.button("Save project").click()
    assert "KeyError" in (logged := (tmp_path / "log").read_text())
    assert "churned" not in logged
