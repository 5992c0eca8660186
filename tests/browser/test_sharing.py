"""Many visitors on one server, with files that mean trouble."""

import csv
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

import lrcore
from lrcore.version import VERSION
from tests.browser.driver import serve
from tests.support import ROOT, customers


@pytest.mark.journey
def test_awkward_names_stay_text(visit, saved, url):
    image, link = f"![x]({url}/leak.png)", "<a href='/leak'>go</a>"
    names = {
        "age": image,
        "spend": "a*b*c :red[d] $e$",
        "plan": "=1+1",
        "region": link,
        "y": "`y` _z_",
    }
    levels = {
        "yes": ">50K",
        "no": "<img src=/leak>",
        "pro": "@SUM(A1)",
        "plus": "007",
        "basic": "7",
        "south": "%{x}”**b**",
    }
    visitor, fetched = visit(), []
    visitor.page.on("request", lambda request: fetched.append(request.url))
    visitor.upload(saved(customers().replace(levels).rename(columns=names), "[a](b) *c*.csv"))
    expect(visitor.sidebar).to_contain_text(f"{names['y']} = ")
    visitor.choose("Positive class", ">50K")
    visitor.go("Features")
    visitor.cross("=1+1", link)
    visitor.open("Crosses")
    expect(visitor.main.locator(".js-plotly-plot")).to_contain_text(re.compile(r"007.*7.*@SUM"))
    for page, text in (
        ("Train", link),
        ("Evaluate", "<img src=/leak>"),
        ("Explain", names["spend"]),
    ):
        visitor.go(page)
        visitor.says(text)
        visitor.says(">50K")
        expect(visitor.main.locator("img, a[href*=leak], a[*|href*=leak], .katex")).to_have_count(0)
    visitor.open("What if")
    visitor.says(image)
    visitor.go("Predict")
    downloads = [visitor.download("Scored file (CSV)")]
    visitor.open("Export the model")
    for path in (*downloads, visitor.download("Weights (CSV)")):
        cells = [
            cell
            for row in csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
            for cell in row
        ]
        assert any(cell.startswith("'=1+1") for cell in cells)
        assert not [cell for cell in cells if re.match(r"[=@+]|-[^\d]", cell)]
    assert not [
        address
        for address in fetched
        if "leak" in address or not re.match(f"(blob:)?{url}|data:", address)
    ]


@pytest.mark.journey
def test_eight_visitors_at_once_each_get_their_own_model(visit, saved, tmp_path):
    frames = [
        customers(2000, 2 + seed % 2, seed).replace("pro", f"secret{seed}") for seed in range(8)
    ]
    with (tmp_path / "log").open("w") as log, serve(log=log) as (url, _):
        visitors = [visit(at=url) for _ in frames]
        for visitor, frame in zip(visitors, frames, strict=True):
            visitor.upload(saved(frame))
        for visitor in visitors:
            visitor.sidebar.get_by_role("link", name="Train").click()
        for visitor, frame in zip(visitors, frames, strict=True):
            theirs, ours = (
                pd.read_csv(visitor.download("Weights (CSV)")),
                lrcore.fit(frame, "y").coefficients,
            )
            assert theirs["term"].tolist() == ours["term"].tolist()
            np.testing.assert_allclose(theirs["weight"], ours["weight"], rtol=1e-12)
    assert "secret" not in (tmp_path / "log").read_text()


@pytest.mark.journey
def test_a_departed_visitors_memory_goes_to_the_next(visit, saved):
    path = saved(customers(340_000))  # one fits the budget, and two do not
    with serve(LRCORE_MEMORY_MB="99", LRCORE_KEEP_SECONDS="2") as (url, _):
        first, second = visit(at=url), visit(at=url, expected=["tables already open leave"])
        first.upload(path)
        first.go("Features")
        second.upload(path)
        second.says("tables already open leave")
        first.context.close()
        for _ in range(20):
            second.upload(path)
            if "340,000 rows" in second.sidebar.inner_text():
                break
        expect(second.sidebar).to_contain_text("340,000 rows")


@pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX environment's layout")
@pytest.mark.journey
def test_a_wheel_gives_a_working_app_from_any_folder(visit, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--target",
        site,
        *tmp_path.glob("*.whl"),
    ]
    subprocess.run(install, check=True, capture_output=True)
    assert {path.name for path in site.iterdir()} == {
        "bin",
        "lrcore",
        f"lrcore-{VERSION}.dist-info",
    }
    customers().to_csv(tmp_path / "rows.csv", index=False)
    publish = [site / "bin" / "lrcore", "publish", "rows.csv", "published", "--with-data"]
    subprocess.run(publish, check=True, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})
    assert (tmp_path / "published" / "pages" / "train.py").is_file()
    assert not (tmp_path / "published" / "lrcore" / "app").exists()
    with serve([site / "bin" / "lrcore", "app"], "--port", cwd=tmp_path, PYTHONPATH=str(site)) as (
        url,
        server,
    ):
        listening = psutil.Process(server.pid).net_connections()
        assert {each.laddr.ip for each in listening if each.status == "LISTEN"} == {"127.0.0.1"}
        visitor = visit("train?sample=wine", at=url)
        expect(visitor.button("Weights (CSV)")).to_have_css("background-color", "rgb(0, 114, 178)")
        visitor.go("Predict")
        visitor.open("Export the model")
        assert visitor.download("Everything (zip)").stat().st_size > 1_000_000
