"""Every page and tab, run without a browser."""

import gc
import json
import weakref

import pytest
from streamlit.testing.v1 import AppTest

from lrcore.dashboard.text import code, sentence
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.samples import SAMPLES
from tests.support import CASES, ROOT, customers

TABS = {
    "data": ["Columns", "Preview"],
    "features": ["Encoded matrix", "One-hot vectors", "Crosses"],
    "train": [None],
    "evaluate": ["Decisions", "Curves", "Loss by iteration", "Compare runs"],
    "explain": ["Odds ratios", "One column", "What if", "Coefficients", "Tests"],
    "predict": ["Score a file", "Export the model"],
}


def start(content=None, **query):
    app = AppTest.from_file(str(ROOT / "streamlit_app.py"), default_timeout=60)
    app.query_params.update(query)
    app.run()
    if content is not None:
        app.file_uploader[0].upload("mine.csv", content).run()
    return app


def workspace(app):
    return app.session_state["held"].workspace


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def errors(app):
    assert not app.exception
    return [error.value for error in app.error]


def charts(app):
    return {chart.key: json.loads(chart.proto.spec) for chart in app.get("plotly_chart")}


def visit_everything(app):
    for page, tabs in TABS.items():
        app.switch_page(f"pages/{page}.py")
        for tab in tabs:
            for expander in ("weights", "history table", "formulas"):
                app.session_state[expander] = True
            app.session_state[f"{page} tab"] = tab
            app.run()
            assert app.title[0].value == page.title()
            assert not [error for error in errors(app) if "went wrong" in error], (page, tab)


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_view_of_every_sample(sample):
    visit_everything(start(sample=sample))


@pytest.mark.parametrize(
    "changes",
    [
        {"features": []},
        {"features": ["plan"], "intercept": False, "solver": "gd"},
        {
            "target": "plan",
            "binned": ["age"],
            "crosses": [("age", "region")],
            "solver": "newton-per-class",
        },
        {"features": [], "binned": ["age"], "crosses": [("age", "spend")], "penalty": "firth"},
        {"kinds": {"day": "days", "empty": "number"}, "crosses": [("day", "plan")], "counts": "n"},
        {"kinds": {"day": "month", "age": "category"}, "min_count": 3, "crosses": [("age", "day")]},
        {"solver": "gd", "alpha": 100, "penalty": "ridge", "strength": 1e4},
        {"iterations": 0},
    ],
    ids=range(8),
)
def test_every_view_of_unusual_models(changes):
    frame = customers(300).assign(empty=None, n=lambda frame: frame.index % 3)
    frame["day"] = [f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}" for n in range(300)]
    frame.loc[::9, ["spend", "region", "day"]] = None
    app = start(frame.to_csv(index=False).encode())
    workspace(app).change(**changes)
    visit_everything(app)


def test_no_slider_position_overflows():
    app = start(sample="penguins").switch_page("pages/train.py").run()
    labelled(app.segmented_control, "Solver").set_value("gd").run()
    labelled(app.select_slider, "Iterations").set_value(200).run()
    for penalty in ("none", "ridge"):
        labelled(app.segmented_control, "Penalty").set_value(penalty).run()
        if penalty == "ridge":
            labelled(app.select_slider, "Strength").set_value(1e4).run()
        for alpha in (1e-4, 1.0, 100.0):
            labelled(app.select_slider, "Alpha").set_value(alpha).run()
            assert all(error.startswith(("Diverged", "Separation")) for error in errors(app))
            assert workspace(app).runs[0].history.notna().all(axis=None)
    assert errors(app)
    labelled(app.button, "Set alpha to").click().run()
    assert not errors(app)


@pytest.mark.parametrize(
    ("x", "y", "kinds"),
    [
        ("bill_length_mm", "bill_depth_mm", {"heatmap", "contour", "scatter"}),
        ("island", "sex", {"heatmap", "scatter"}),
        ("island", "body_mass_g", {"scatter"}),
        ("island", None, {"scatter"}),
    ],
)
def test_the_decision_chart_suits_its_features_and_replays(x, y, kinds):
    app = start(sample="penguins")
    workspace(app).show(x=x, y=y or "")
    last = charts(app.switch_page("pages/train.py").run())["decision"]
    assert {trace["type"] for trace in last["data"]} == kinds
    labelled(app.select_slider, "Replay").set_value(1).run()
    assert charts(app)["decision"] != last


def test_a_bad_file_is_refused_and_the_settings_stay():
    app = start()
    before = workspace(app)
    app.file_uploader[0].upload("bad.csv", b"a,b\n1,2\n3,4,5\n6,7\n").run()
    assert "Line 3 has 3 fields" in errors(app)[0]
    assert workspace(app) is before


def test_a_bad_target_is_explained_and_can_be_undone():
    app = start()
    labelled(app.selectbox, "Target").set_value("monthly_fee").run()
    assert "continuous" in errors(app)[0]
    app.switch_page("pages/train.py").run()
    labelled(app.button, "Undo").click().run()
    assert "Converged" in app.success[0].value


def test_changing_the_target_drops_what_it_makes_meaningless():
    current = Workspace(Upload("a.csv", SAMPLES["churn"].content()), SAMPLES["churn"].settings)
    current.change(positive="no", penalty="firth")
    current.set_threshold(0.2)
    current.change(target="contract")
    assert (current.settings.crosses, current.settings.positive, current.threshold) == (
        (),
        None,
        0.5,
    )
    assert "churned" in current.selection.settings.features


def test_reading_overrides_apply_at_once():
    app = start((CASES / "20_reread_upload.csv").read_bytes())
    labelled(app.selectbox, "First row").set_value("is data").run()
    assert len(workspace(app).table) == 21
    labelled(app.selectbox, "First row").set_value("names the columns").run()
    assert "20 rows read, none left out, 20 used." in [caption.value for caption in app.caption]


def test_runs_are_bounded_compared_and_restored():
    app = start().switch_page("pages/train.py").run()
    for steps in (1, 2, 3, 4, 5, 7, 10, 20, 50, 200, 500):
        labelled(app.select_slider, "Iterations").set_value(steps).run()
    app.switch_page("pages/evaluate.py")
    app.session_state["evaluate tab"] = "Compare runs"
    table = app.run().dataframe[0].value
    assert (len(table), table["Log-loss"].notna().all()) == (10, True)
    assert table["Log-loss"].iloc[-1] > table["Log-loss"].iloc[0]
    labelled(app.button, "Restore run 3").click().run()
    assert workspace(app).settings.iterations == 2


def test_an_upload_releases_the_workspace_before_it():
    app = start()
    visit_everything(app)
    table = weakref.ref(workspace(app).table)
    app.switch_page("pages/data.py").run()
    app.file_uploader[0].upload("mine.csv", customers().to_csv(index=False).encode()).run()
    app.run()
    gc.collect()
    assert table() is None


def test_a_fault_of_our_own_logs_no_data(monkeypatch, caplog):
    secret = "Ann's salary"

    def fail(*_):
        raise KeyError(secret)

    monkeypatch.setattr("lrcore.dashboard.results.fit_selection", fail)
    app = start().switch_page("pages/train.py").run()
    assert "Your data and settings are still here" in errors(app)[0]
    assert "KeyError" in caplog.text
    assert secret not in caplog.text + errors(app)[0]


def test_a_damaged_link_still_opens():
    app = start(sample="xor", settings='{"target": "absent"}')
    assert "damaged" in errors(app)[0]
    assert workspace(app).settings == SAMPLES["xor"].settings


def test_text_goes_into_code_spans():
    assert code("a`b``c") == "``` a`b``c ```"
    assert sentence("In “*x*”, 2 > 1") == "In `*x*`, 2 \\> 1"


def test_a_file_with_no_room_is_refused_and_not_kept(monkeypatch):
    monkeypatch.setenv("LRCORE_MEMORY_MB", "64")
    app = start(b"a,y\n" + b"1,0\n2,1\n" * 900_000)
    assert "Reading this file needs about" in errors(app)[0]
    assert app.session_state["held"].refusal.upload is None
