"""Where a page starts to cut short, fold away or refuse: each limit, from both sides."""

import io
import json
import re
import zipfile
from datetime import date
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.analysis.probing import Probe
from lrcore.analysis.splits import Scheme
from lrcore.dashboard import ledger, project_file, publication, results, tab
from lrcore.dashboard.misfits import fitted
from lrcore.dashboard.panels.path import sizes_below
from lrcore.dashboard.panels.stage import usual_axes
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.visit import Visit
from lrcore.dashboard.waiting import share_done
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.export.files import zipped
from lrcore.findings import Finding
from lrcore.limits import KEEP_SETTING, MB, SETTING
from lrcore.publishing import folder
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor
from tests.pages.driver import start
from tests.pages.outline import Drawing
from tests.support import customers

RIDGE = {"target": "y", "penalty": "ridge", "strength": 1}


def numbers(columns, rows=60):
    values = np.random.default_rng(0).normal(size=(rows, columns)).round(2)
    return pd.DataFrame(values).add_prefix("x").assign(y=np.resize(["no", "yes"], rows))


def levels(**sizes):
    """Categories with so many levels. Each level has two rows or more."""
    index = np.arange(2 * max(sizes.values()))
    columns = {name: [f"{name}{n % size}" for n in index] for name, size in sizes.items()}
    return pd.DataFrame(columns).assign(y=np.where(index < len(index) / 2, "no", "yes"))


def drawn(app):
    app.drawing = Drawing()
    return "\n".join(app.run().drawing.tree().lines())


def workspace(frame, **options):
    current = Workspace(Upload("mine.csv", frame.to_csv(index=False).encode()))
    current.change(**options)
    return current


@pytest.mark.parametrize(("columns", "height"), [(25, '"content"'), (26, "800")])
def test_a_long_table_of_columns_scrolls(columns, height):
    assert f"hide_index=True height={height} " in drawn(start(numbers(columns - 1)))


def test_three_warnings_are_in_the_open_and_thirty_more_are_folded():
    app = start(customers(50))
    for size, more in ((33, False), (34, True)):
        found = [Finding("odd", f"Number {n}.", severity="warning") for n in range(size)]
        with mock.patch("lrcore.dashboard.panels.columns.most_serious_first", return_value=found):
            app.configure(min_count=size).run()
        assert (len(app.warning), app.text.count("Number ")) == (3, 33)
        assert ("And 1 more of the same kinds." in app.text) == more
        assert ("more of the same" in app.text) == more


def test_four_classes_are_named_and_the_rest_counted():
    flags = pd.get_dummies(np.resize(list("abcdef"), 60), dtype=int)
    app = start(numbers(1).join(flags)).configure(target=list(flags)).run()
    assert "a, b, c, d (6 classes)" in app.text
    assert "10 of a, 10 of b, 10 of c, 10 of d and 2 more" in app.text


def test_a_cut_is_offered_from_three_values():
    app = start(numbers(1).assign(two=np.arange(60) % 2, three=np.arange(60) % 3))
    for target, is_offered in (("two", False), ("three", True)):
        assert ("Cut in two" in drawn(app.configure(target=target))) == is_offered


def test_a_thousand_levels_are_offered_and_others_can_be_typed():
    app = start(levels(a=1001, b=999)).open("Prepare")
    box = app.set("In the column", "a").widget("Keep rows with")
    assert (len(box.options), box.proto.accept_new_options) == (1000, True)
    assert not app.set("In the column", "b").widget("Keep rows with").proto.accept_new_options


def test_the_matrix_is_one_table_up_to_ten_columns_and_gives_few_raw_ones_little_room():
    app = start(levels(a=9, b=10, c=2, d=3)).go("features")
    layouts = {"a": 'key="matrix"', "b": "columns [1, 4]", "bc": "[1, 4]", "bcd": "columns [2, 3]"}
    for features, layout in layouts.items():
        assert layout in drawn(app.configure(target="y", features=list(features)))


def test_a_cross_scrolls_on_a_phone_from_five_levels_each_way():
    app = start(levels(a=4, b=5, c=6)).go("features", "Crosses")
    page = drawn(app.configure(target="y", crosses=[("a", "b"), ("b", "c")]))
    assert ("wide cross:0" in page, "wide cross:1" in page) == (False, True)


def test_all_pairs_is_off_where_it_would_not_fit(monkeypatch):
    app = start(numbers(2)).go("features")
    monkeypatch.setenv(SETTING, "100")
    for memory in (100 * MB, 100 * MB + 1):
        size = SimpleNamespace(memory=memory, weights=4)
        with mock.patch("lrcore.dashboard.panels.terms.footprint", return_value=size):
            assert app.run().widget("All pairs").disabled == (memory > 100 * MB)
        assert "about 100 MB" in app.text


def test_levels_can_be_labelled_up_to_twenty_and_chosen_as_reference_up_to_two_hundred():
    app = start(levels(a=20, b=21, c=201)).configure(**RIDGE).go("explain", "Labels and units")
    assert app.table("Per")["Column"].value_counts().to_dict() == {"a": 21, "y": 3, "b": 1, "c": 1}
    assert len(app.set("Category", "c").widget("Reference level").options) == 200
    assert len(app.go("train").widget("Surface over").options) == 1 + 200


@pytest.mark.parametrize(("lines", "height"), [(40, '"content"'), (41, "800")])
def test_a_long_table_of_ratios_scrolls_and_a_longer_has_no_picture(monkeypatch, lines, height):
    monkeypatch.setattr("lrcore.export.paper.forest.MOST_LINES", 40)
    app = start(levels(a=lines - 1)).configure(**RIDGE).go("explain")
    assert f"container height={height} border=False" in (page := drawn(app))
    assert ("SVG" in page) == (lines == 40)


def test_weights_can_be_searched_past_fifty_and_are_cut_past_a_thousand():
    app = start(levels(a=49, b=50, c=999)).configure(**RIDGE, features=["a"])
    app.go("explain", "Coefficients")
    assert "Find a term" not in drawn(app)
    assert "Find a term" in drawn(app.configure(features=["b"]))
    assert len(app.configure(features=["c"]).run().table("term")) == 1000
    assert "that cover most rows" not in app.text


def test_ten_columns_can_be_set_without_choosing_and_six_held_ones_are_named():
    app = start(numbers(11)).configure(**RIDGE).go("explain", "What if")
    assert len(app.widget("Columns to set").value) == 10
    assert "wrap=False" in drawn(app)
    assert len(app.set("Columns to set", ["x10"]).number_input) == 1
    names = [f"x{n}" for n in range(10)]
    assert "Columns to set" not in drawn(app.configure(features=names))
    app.open("One column")
    for held, listed in ((6, 0), (7, 7)):
        app.configure(features=names[: held + 1]).run()
        (caption,) = (each for each in app.caption if each.value.startswith("Held at"))
        assert caption.proto.help.count("=") == listed


@pytest.mark.parametrize(("weights", "is_written"), [(4, True), (5, False)])
def test_a_step_is_written_out_for_up_to_four_weights(weights, is_written):
    app = start(numbers(weights - 1)).configure(penalty="none").go("train")
    app.workspace.show(replay=0)
    page = drawn(app)
    assert ("bmatrix" in page, "The Hessian" in page) == (is_written, not is_written)


def test_a_surface_needs_two_weights_and_offers_a_choice_from_three():
    app = start(numbers(2)).configure(penalty="none").go("train")
    assert "Surface over" in drawn(app)
    assert "Surface over" not in drawn(app.configure(features=["x0"]))
    assert "a surface needs two" in app.configure(intercept=False).run().text


def test_the_lassos_slider_has_each_size_to_thirty_and_then_round_ones():
    assert sizes_below(4) == {1, 2, 3}
    rounds = [40, 50, 60, 80, 100, 150, 200, 250, 300, 400, 500, 600, 800, 1000, 1500]
    assert sorted(sizes_below(2000)) == [*range(1, 31), *rounds]


def test_training_waits_past_a_million_values_or_two_thousand_weights():
    rows = pd.DataFrame(np.arange(100_001 * 9).reshape(-1, 9) % 7).add_prefix("x")
    current = workspace(rows.assign(y=rows.index % 2, n=rows.index), target="y")
    current.change(features=list(rows), crosses=[("x0", "x1")])
    assert current.is_large
    current.change(where={"n": (1, None)})
    assert not current.is_large
    current = workspace(levels(a=1999, b=2000), target="y", features=["a"])
    assert not current.is_large
    current.change(features=["b"])
    assert current.is_large


@pytest.mark.parametrize(
    ("steps", "limit", "share"), [(10, 100, 0.5), (95, 100, 0.95), (10, 101, 10 / 101)]
)
def test_the_bar_of_a_short_run_creeps_towards_its_end(steps, limit, share):
    assert share_done(steps, limit) == share


@pytest.mark.parametrize(
    ("rows", "how", "needed"),
    [(99_999, Scheme(), 400), (100_000, Scheme(), 200), (9, Upload("test", bytes(MB)), 105)],
)
def test_the_memory_that_an_evaluation_asks_for(monkeypatch, rows, how, needed):
    monkeypatch.setenv(SETTING, "100")
    monkeypatch.setattr(results, "footprint", lambda *_: SimpleNamespace(memory=100 * MB))
    with pytest.raises(InputError, match=f"This evaluation needs about {needed} MB"):
        results.evaluate(SimpleNamespace(cases=range(rows), settings=None), how, Monitor())


@pytest.mark.parametrize(("size", "calls"), [(20 * MB, 0), (20 * MB + 1, 2)])
def test_memory_is_handed_back_around_work_of_over_a_twentieth(monkeypatch, size, calls):
    monkeypatch.setenv(SETTING, "400")
    monkeypatch.setattr(ledger, "_release_unused", release := mock.Mock())
    with ledger.Ledger().reserve("This", size):
        pass
    assert release.call_count == calls


@pytest.mark.parametrize(("extra", "is_scored"), [(0, True), (1, False)])
def test_the_open_table_is_scored_unasked_up_to_four_megabytes(extra, is_scored):
    text = customers(40).assign(remark="@").to_csv(index=False)
    short = 2**22 + extra - len(text)
    text = text.replace("@", "@" + "a" * (short // 40)).replace("@", "@" + "a" * (short % 40), 1)
    app = start(text.encode()).configure(target="y", features=["age"]).go("predict")
    assert ("Scored 40 rows" in app.text) == is_scored


@pytest.mark.parametrize(("reasons", "new_cells"), [(False, 3), (True, 6)])
def test_the_memory_that_a_scored_file_asks_for(monkeypatch, reasons, new_cells):
    app = start(customers(40)).go("predict").set("Give reasons", reasons)
    monkeypatch.setattr(ledger.shared, "reserve", reserve := mock.MagicMock())
    app.download("Scored file"), app.download("Excel")
    as_text = 3 * len(app.workspace.upload.content) + 25 * 40 * new_cells
    as_workbook = as_text + 350 * app.table("p_yes").size
    assert [call.args[1] for call in reserve.call_args_list] == [as_text, as_workbook]
    for most in (39, 40):
        monkeypatch.setattr("lrcore.dashboard.panels.scoring.MOST_ROWS", most)
        assert app.run().widget("Excel").disabled == (most < 40)


@pytest.mark.parametrize(("seconds", "said"), [(5, "1 minute after"), (6000, "100 minutes")])
def test_the_time_that_a_file_is_kept_is_said_in_minutes(monkeypatch, seconds, said):
    monkeypatch.setenv(KEEP_SETTING, str(seconds))
    assert f"for up to {said}" in start(numbers(1)).text


def test_a_dozen_misfits_are_named():
    asked = Settings(target="y", features=[f"x{n}" for n in range(15)])
    _, finding = fitted(asked, workspace(numbers(1)).table)
    assert "“x12” and 2 more." in finding.message


def test_a_published_title_and_notes_have_their_limits(tmp_path):
    numbers(1).to_csv(path := tmp_path / "mine.csv", index=False)
    assert publication.workspace_of(path, "a" * 200, "a" * 20_000, [], {}, {}).project.title
    for title, notes in (("a" * 201, None), (None, "a" * 20_001)):
        with pytest.raises(InputError, match=r"200 characters, and notes 20,000\."):
            publication.workspace_of(path, title, notes, [], {}, {})


def test_a_threshold_and_costs_have_their_bounds():
    current = workspace(numbers(1))
    current.show(false_alarm_cost=0, miss_cost=0)
    for threshold in (0, 1):
        current.set_threshold(threshold)
    for threshold in (-0.01, 1.01):
        with pytest.raises(ValueError, match="threshold"):
            current.set_threshold(threshold)
    for cost in ("false_alarm_cost", "miss_cost"):
        with pytest.raises(ValueError, match=cost):
            current.show(**{cost: -0.01})


def test_a_new_tab_is_asked_what_it_keeps_before_anything_is_drawn(monkeypatch):
    monkeypatch.setattr(tab, "is_there", lambda: True)
    app = start()
    (sent,) = (json.loads(node.proto.json) for node in app._tree if node.type == "bidi_component")
    assert sent["pages"] == ["features", "train", "evaluate", "explain", "predict", "data"]
    assert sent["question"]
    assert not app.title


def test_a_model_too_wide_for_intervals_says_so():
    app = start(levels(a=1300)).configure(**RIDGE).go("train", "Weights")
    assert "A model this wide has no intervals or p-values." in app.text


def test_the_decision_chart_starts_with_two_measurements_among_the_leading_five():
    frame = numbers(2).join(levels(a=30)[["a"]])
    probe = Probe(lrcore.fit(frame, "y", penalty="ridge", strength=1))
    for others, axes in ((3, ["x0", "x1"]), (4, ["x0", "a"])):
        ranking = pd.Series(0, ["x0", *["a"] * others, "x1"])
        assert usual_axes(SimpleNamespace(fit=probe.fit, probe=probe, importance=ranking)) == axes


def test_a_day_from_a_link_is_used_only_if_a_calendar_has_it():
    days = pd.date_range("2024-01-01", periods=60).strftime("%Y-%m-%d")
    app = start(numbers(1).assign(day=days)).configure(**RIDGE, kinds={"day": "days"})
    usual = app.go("explain", "What if").widget("day").value
    for last, past in ((date(1000, 1, 1), -1), (date.max, 1)):
        for step, shown in ((0, last), (past, usual)):
            app.workspace.show(what_if={"days:day": float((last - date(1970, 1, 1)).days + step)})
            assert app.run().widget("day").value == shown


def test_undo_names_three_changes_and_counts_the_rest():
    visit = Visit()
    visit.open_sample("xor")
    visit.record()
    visit.workspace.change(intercept=False, min_count=2, penalty="ridge", strength=1, solver="gd")
    visit.record()
    assert re.fullmatch(
        r"the change of [\w ]+, [\w ]+, [\w ]+ and 2 more", visit.history.change(-1)
    )


@pytest.mark.parametrize(
    ("name", "member"),
    [("a.parquet1", "table.parquet1"), ("a.parquet12", "table"), ("a.", "table")],
)
def test_a_projects_table_keeps_a_short_suffix(name, member):
    current = workspace(numbers(1))
    content = project_file.write(Upload(name, b"x"), current.project)
    assert member in zipfile.ZipFile(io.BytesIO(content)).namelist()


def test_a_projects_document_may_have_sixteen_megabytes_and_needs_twice_that(monkeypatch):
    text = project_file.dumps(workspace(numbers(1)).project)
    largest, larger = (
        zipped({"lrcore-project.json": text.ljust(16 * MB + extra), "table": "x"})
        for extra in (0, 1)
    )
    monkeypatch.setenv(SETTING, "31")
    with pytest.raises(InputError, match="Opening this project needs about 32 MB"):
        project_file.read(largest)
    with pytest.raises(InputError, match="Unpacked, this project is"):
        project_file.read(larger)


def test_a_download_of_a_table_that_has_gone_says_so():
    app = start(numbers(1))
    app.session_state["visit"].open_sample("xor")
    with pytest.raises(RuntimeError):
        app.download("Save project")
    with app.expecting("Its table is no longer open."):
        app.run()


def test_a_model_that_cannot_be_evaluated_is_published_without_held_out_results(monkeypatch):
    monkeypatch.setattr(results, "cross_validate", mock.Mock(side_effect=InputError("Too few.")))
    made, findings = publication.of(workspace(customers(100)), False, Monitor())
    assert findings[-1].message == "There are no held-out results. Too few."
    assert json.loads(made.files()[folder.SHOWCASE])["held_out"] is None
