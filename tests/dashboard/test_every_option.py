"""Every option is saved, opened, recalled and undone, and gives way where a table can't take it."""

import numpy as np
import pytest

import lrcore
from lrcore.codebook import Codebook
from lrcore.dashboard import project_file
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.visit import Visit
from lrcore.fitting.fit import fit_selection
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor
from tests.support import customers

ROWS = np.arange(240)
FRAME = customers(240).assign(n=1 + ROWS % 3, w=0.5 + ROWS % 4, site=ROWS % 40, sown=6 + ROWS % 2)
FRAME["grown"] = ROWS * 7 % 5
FEATURES = ["age", "spend", "plan", "region"]
CODEBOOK = Codebook(
    labels={"age": "Age, years", "plan=pro": "Pro"}, per={"age": 10}, at={"spend": (500, 900)}
)
USES = {
    "prepared": {
        "where": {"age": (20, None), "plan": ["basic", "plus", "pro"]},
        "merge": {"plan": {"plus": "basic"}},
        "missing_codes": {"region": ["south"]},
        "positive": "no",
        "reference": {"plan": "pro"},
        "counts": "n",
        "min_count": 2,
        "penalty": "firth",
        "intervals": "wald",
    },
    "shaped": {
        "smooth": ["spend"],
        "binned": {"age": [35, 50]},
        "monotone": {"spend": "decreasing"},
        "crosses": [("age", "plan", "region")],
        "searched": True,
        "penalty": "ridge",
        "strength": 2,
    },
    "designed": {"case_weights": "w", "cluster": "site", "prevalence": 0.1, "missing": "drop"},
    "trials": {"target": "grown", "trials": "sown", "intercept": False},
    "lasso": {"binned": ["age"], "penalty": "lasso", "l1_ratio": 0.5, "max_weights": 3},
    "descent": {
        "target": "spend",
        "cut": 900,
        "features": ["age", "plan", "n"],
        "kinds": {"n": "category"},
        "solver": "gd",
        "alpha": 0.1,
        "iterations": 5,
        "tolerance": 0,
    },
}


def opened(frame):
    visit = Visit()
    visit.open_file(Upload("mine.csv", frame.to_csv(index=False).encode()))
    return visit


def fitted(visit):
    current = visit.workspace
    fit = fit_selection(current.selection, Monitor()).with_reference(current.settings.reference)
    return fit.with_codebook(current.project.codebook)


@pytest.fixture(params=USES)
def options(request):
    return {"target": "y", "features": FEATURES} | USES[request.param]


@pytest.fixture
def visit(options):
    visit = opened(FRAME)
    visit.record()
    visit.workspace.restore(Settings(target="").changed(**options))
    visit.workspace.relabel(CODEBOOK)
    return visit


def test_no_option_is_left_out_here():
    assert {name for use in USES.values() for name in use} == set(Settings.model_fields)


def test_the_work_comes_back_by_every_road(visit, options):
    upload, project = visit.workspace.upload, visit.workspace.project
    saved, recalled, elsewhere = Visit(), Visit(), opened(FRAME.iloc[::-1])
    saved.open_file(Upload("a.lrcore", project_file.write(upload, project)))
    recalled.open_sample("xor")
    recalled.recall([project_file.loads(project_file.dumps(project))], reopen=True)
    recalled.open_file(upload)
    visit.move(-1)
    assert visit.workspace.project == opened(FRAME).workspace.project
    visit.move(1)
    assert [each.workspace.project for each in (saved, recalled, visit)] == [project] * 3
    elsewhere.workspace.resume(project)
    assert elsewhere.workspace.misfit is None
    assert elsewhere.workspace.project.settings == project.settings
    expected = lrcore.fit(FRAME, **options).coefficients["estimate"]
    np.testing.assert_allclose(fitted(saved).coefficients["estimate"], expected, atol=1e-9)


@pytest.mark.parametrize(
    "other",
    [
        FRAME[["region", "spend", "y"]],
        FRAME.assign(y=FRAME.y.where(ROWS % 3 > 0, "maybe"), plan=FRAME.plan.str[1]),
        FRAME.assign(age=FRAME.plan + FRAME.region, w=-FRAME.w, n=0.5, sown=2, site=1),
    ],
    ids=["fewer columns", "other levels", "other kinds"],
)
def test_no_setting_blocks_another_table_or_goes_unmentioned(visit, other):
    asked, elsewhere = visit.workspace.project, opened(other)
    elsewhere.workspace.resume(asked)
    fit = fitted(elsewhere)
    assert len(fit.coefficients)
    assert fit.table() is not None
    applied = elsewhere.workspace.project.settings
    for name in asked.settings.options.keys() - applied.options.keys() - {"searched"}:
        assert name.replace("_", " ") in str(elsewhere.workspace.misfit)
