"""Each option of `fit` gives the library's model in the command, the estimator and both apps."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.base import clone

import lrcore
from lrcore.cli import main
from lrcore.dashboard import project_file
from lrcore.dashboard.visit import Visit
from lrcore.publishing import folder
from lrcore.samples import SAMPLES
from tests.support import customers

ROWS = np.arange(600)
OPTIONS = [
    (
        "--smooth age --monotone age increasing --bin-at spend 800,1200",
        {"smooth": ["age"], "monotone": {"age": "increasing"}, "binned": {"spend": [800, 1200]}},
        {},
    ),
    ("--cross-all plan,region,age", {"crosses": [("plan", "region", "age")]}, {}),
    (
        "--penalty lasso --l1-ratio 0.5 --max-weights 2",
        {"penalty": "lasso", "l1_ratio": 0.5, "max_weights": 2},
        {},
    ),
    (
        "--case-weights w --cluster home --prevalence 0.1",
        {"case_weights": "w", "cluster": "home", "prevalence": 0.1},
        {"w": ROWS % 7 / 3 + 0.1, "home": ROWS // 4},
    ),
    ("--trials sown", {"trials": "sown"}, {"sown": 3 + ROWS % 4, "y": ROWS % 3}),
]


@pytest.mark.parametrize(
    ("flags", "options", "columns"), OPTIONS, ids=[each[0] for each in OPTIONS]
)
def test_every_way_in_gives_the_same_model(flags, options, columns, publish, tmp_path):
    frame, flags = customers().assign(**columns), ["--target", "y", *flags.split()]
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    expected = lrcore.fit(frame, "y", **options).model.predict_proba(frame)

    CliRunner().invoke(main, ["fit", str(path), *flags, "--out", str(tmp_path / "model.json")])
    models = [lrcore.load(tmp_path / "model.json")]
    models.append(lrcore.load(publish(path, *flags)[0] / folder.MODEL))
    project = publish(path, *flags, "--with-data")[0] / folder.PROJECT
    (visit := Visit()).take_up(*project_file.read(project.read_bytes()))
    settings = visit.workspace.settings
    table = io.BytesIO(visit.workspace.upload.content)
    models.append(lrcore.fit(table, settings.target, **settings.options).model)
    for model in models:
        np.testing.assert_allclose(model.predict_proba(frame), expected, rtol=1e-7)

    if "trials" not in options:
        estimator = lrcore.Classifier(**options).fit(rows := frame.drop(columns="y"), frame["y"])
        np.testing.assert_allclose(estimator.predict_proba(rows), expected)


def test_what_suggest_finds_goes_into_the_estimator_and_an_app(publish, tmp_path):
    (path := tmp_path / "xor.csv").write_bytes(SAMPLES["xor"].content())
    frame, saved = pd.read_csv(path), str(tmp_path / "options.json")
    options = lrcore.suggest(path, "colour").options
    expected = lrcore.fit(path, "colour", **options).model.predict_proba(frame).sort_index(axis=1)
    assert options["crosses"]

    estimator = clone(lrcore.Classifier(**options))
    estimator.fit(rows := frame.drop(columns="colour"), frame["colour"])
    np.testing.assert_allclose(estimator.predict_proba(rows), expected, atol=1e-6)

    CliRunner().invoke(main, ["suggest", str(path), "--target", "colour", "--out", saved])
    app, _ = publish(path, "--target", "colour", "--options", saved)
    published = lrcore.load(app / folder.MODEL).predict_proba(frame)
    np.testing.assert_allclose(published[expected.columns], expected, atol=1e-9)
    assert "found by a search" in (app / folder.SHOWCASE).read_text("utf-8")
