"""The study's design on the Data page, and the figures for each class on Evaluate."""

import pytest

import lrcore
from tests.fitting.test_study import BOTH, PUPILS, seeds
from tests.pages.driver import start
from tests.support import customers


def test_a_design_reaches_the_evaluation_and_can_be_taken_back():
    app = start(PUPILS).configure(target="y").open("Study design")
    assert app.widget("Case weights").options == ["age", "size", "w"]
    assert not any(app.widget(label).disabled for label in ("Trials", "Cluster"))
    app.set("Case weights", "w").set("Cluster", "school").set("True prevalence, %", 7)
    assert app.workspace.settings.options == {**BOTH, "prevalence": 0.07}
    assert app.widget("True prevalence, %").value == 7
    assert app.widget("Row counts").options == ["age", "size"]
    assert f"{(PUPILS.y == 'yes').sum()} of yes" in app.text
    assert "school is the cluster and the true prevalence is 7%." in app.text
    text = app.go("evaluate").text
    assert "keeping each school whole, with rows weighted by w, at a prevalence of 7%" in text
    app.go("data", "Study design").set("Cluster", None).set("True prevalence, %", None)
    assert app.workspace.settings.options == {"case_weights": "w"}


@pytest.mark.journey
def test_every_view_works_with_the_whole_design():
    design = {"trials": "sown", "case_weights": "w", "cluster": "tray", "prevalence": 0.1}
    start(seeds()[0]).configure(target="grew").configure(**design).visit_everything()


def test_trials_are_one_click_away_and_go_with_their_target():
    frame = seeds()[0][["dose", "sown", "grew"]].query("sown > 0")
    app = start(frame).configure(target="grew").run().press("Use sown as the trials")
    assert f"{len(frame)} used. By the study's design, sown is the number of trials." in app.text
    assert "Trials by class: " in app.text
    shown = app.go("predict").table("p_yes")
    assert list(shown["sown"].astype(int)) == list(frame.sown[: len(shown)])
    assert app.configure(target="dose").workspace.settings.trials is None
    assert app.configure(target="grew").workspace.settings.trials == "sown"


def test_refusals_of_a_design_have_a_way_out():
    app = start(customers(classes=3).assign(share=customers().spend)).configure(target="y")
    with app.open("Study design").expecting("give the column as case_weights"):
        app.set("Row counts", "share")
    assert app.press("Use as case weights").workspace.settings.options == {"case_weights": "share"}
    with app.expecting("has 3 classes"):
        app.set("True prevalence, %", 5)
    assert app.press("Leave the prevalence out").workspace.settings.prevalence is None


def test_the_figures_follow_the_threshold():
    frame = customers()
    app = start(frame).go("evaluate").set("Threshold", 0.3)
    result = lrcore.evaluate(frame, "y").with_threshold(0.3)
    shown = app.table("Figure").set_index("Figure")
    _, _, value, low, high = result.decisions.iloc[1]
    assert list(shown.loc["Specificity"])[:2] == [f"{value:.1%}", f"{low:.1%} to {high:.1%}"]
    shown = app.open("Curves").table("Figure").set_index("Figure")["Value"].astype(float)
    expected = [*result.discrimination["value"], *result.calibration["value"]]
    assert list(shown) == pytest.approx(expected, abs=5e-4)


def test_each_of_several_classes_has_its_figures_and_lift():
    frame = customers(classes=3)
    app, result = start(frame).go("evaluate"), lrcore.evaluate(frame, "y")
    _, _, value, low, high = result.decisions.iloc[-1]
    assert app.table("Class")["F1"].iloc[-1] == f"{value:.3f} ({low:.3f} to {high:.3f})"
    shown = app.open("Lift").set("Class", "class 2").table("Tenth")
    expected = result.lift[20:]
    assert list(shown["Lift"]) == [f"{each:.2f}" for each in expected["lift"]]
    assert list(shown["Found so far"]) == [f"{each:.1%}" for each in expected["captured"]]
