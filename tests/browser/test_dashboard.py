import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import lrcore
from tests.browser.driver import serve
from tests.support import SHARED, WORKED, by_term, customers


def weights_of(visitor):
    return pd.read_csv(visitor.download("Weights (CSV)"))


def real(name, target):
    return pytest.param(SHARED / "real" / name, target, marks=pytest.mark.shared, id=name)


@pytest.mark.parametrize(
    ("path", "target"),
    [
        (None, "plan"),
        real("Telco-Customer-Churn.csv", "Churn"),
        real("bank.csv", "y"),
        real("titanic_train.csv", "Survived"),
        real("penguins.csv", "species"),
        real("adult.data", "column 15"),
    ],
)
def test_from_upload_to_weights_choosing_only_the_target(visit, saved, path, target):
    path, visitor = path or saved(customers()), visit()
    visitor.upload(path)
    visitor.choose("Target", target)
    visitor.go("Train")
    visitor.says("Converged")
    np.testing.assert_allclose(
        weights_of(visitor)["weight"], lrcore.fit(path, target).coefficients["weight"], rtol=1e-12
    )
    ours = lrcore.load(visitor.download("Model (JSON)")).predict_proba(path)
    visitor.go("Predict")
    shown = [
        float(visitor.page.get_by_test_id(f"glide-cell-0-{row}").text_content()) for row in range(5)
    ]
    np.testing.assert_allclose(shown, ours.iloc[:5, 0], atol=1e-4)
    marks = {"sep": ";", "decimal": ","} if path.name == "bank.csv" else {}
    scored = pd.read_csv(visitor.download("Scored file (CSV)"), **marks)
    np.testing.assert_allclose(scored["p_" + ours.columns], ours, atol=1e-12)


@pytest.mark.journey
def test_the_worked_examples(visit):
    def losses(visitor):
        return pd.read_csv(visitor.download("History (CSV)"))["loss"]

    visitor = visit("train?sample=gender-interest", expected=["Separation"])
    expected = WORKED["gender_interest"]
    assert weights_of(visitor).set_index("term")["weight"].to_dict() == pytest.approx(
        expected["weights"], abs=1e-9
    )
    visitor.open("History")
    np.testing.assert_allclose(
        losses(visitor)[::1000], list(expected["loss_after_steps"].values()), atol=1e-9, rtol=0
    )

    visitor = visit("train?sample=wine")
    expected = WORKED["three_class_onehot"]
    visitor.open("History")
    np.testing.assert_allclose(178 * losses(visitor), expected["summed_loss_newton"], rtol=1e-6)
    visitor.press("Per-class Newton")
    np.testing.assert_allclose(
        178 * losses(visitor), expected["summed_loss_newton_per_class"], rtol=1e-6
    )
    visitor.go("Features")
    visitor.press("More options")
    visitor.page.get_by_text("Intercept", exact=True).click()
    visitor.page.keyboard.press("Escape")
    visitor.settle()
    visitor.go("Train")
    visitor.open("History")
    np.testing.assert_allclose(
        178 * losses(visitor), expected["summed_loss_newton_per_class_no_intercept"], rtol=1e-6
    )


@pytest.mark.parametrize("page", ["data", "predict"])
@pytest.mark.journey
def test_a_deep_link_to_a_cold_server(visit, page):
    with serve() as (cold, _):
        visitor = visit(f"{page}?sample=xor", at=cold)
        expect(visitor.main.locator("h1")).to_have_text(page.title())
        expect(visitor.sidebar.get_by_test_id("stSidebarNavLink")).to_have_count(6)
        expect(visitor.sidebar).to_contain_text("XOR (sample)")
        expect(visitor.page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.journey
def test_settings_survive_a_page_switch_and_travel_in_a_link(visit):
    visitor = visit("train")
    visitor.press("Gradient descent")
    visitor.slide("Iterations", "ArrowLeft", 2)
    visitor.says("after 200 iterations")
    weights = weights_of(visitor)
    visitor.go("Data")
    visitor.page.go_back()
    visitor.says("after 200 iterations")
    visitor.press("Share")
    link = visitor.page.get_by_test_id("stCode").text_content()
    pd.testing.assert_frame_equal(weights_of(visit(link.removeprefix(visitor.url + "/"))), weights)


@pytest.mark.journey
def test_a_new_upload_leaves_nothing_stale(visit, saved):
    visitor, frame = visit(), customers()
    visitor.upload(saved(frame))
    visitor.go("Features")
    visitor.cross("plan", "region")
    visitor.go("Train")
    assert weights_of(visitor)["term"].str.contains("×").any()
    frame.loc[0, "age"] = 99  # the same name and size, and one cell changed
    visitor.go("Data")
    visitor.upload(saved(frame))
    visitor.go("Train")
    np.testing.assert_allclose(
        weights_of(visitor)["weight"], by_term(lrcore.fit(frame, "y"), "weight"), rtol=1e-12
    )
    expect(
        visitor.page.get_by_role("switch", name="Earlier runs").or_(
            visitor.page.get_by_label("Earlier runs", exact=True)
        )
    ).to_be_disabled()


def test_a_column_can_be_left_out_in_the_table(visit):
    visitor = visit("features")
    visitor.press("Suggest")
    visitor.press("Accept all")
    visitor.go("Data")
    table = visitor.main.get_by_test_id("stDataFrame")
    expect(table.locator("td", has_text="support_calls")).to_have_count(1)
    visitor.page.wait_for_timeout(1000)  # the grid is a canvas, with no sign of being drawn
    table.click(position={"x": 6, "y": 148}, delay=100)  # the Use cell of the fourth row
    expect(table.locator("td[aria-selected=true]")).to_have_count(1)
    visitor.page.wait_for_timeout(300)
    visitor.page.keyboard.press("Space")
    expect(visitor.page.get_by_test_id("stToast")).to_contain_text("support_calls × contract")
    visitor.go("Features")
    visitor.says("6 columns and 0 crosses")


@pytest.mark.journey
def test_a_saved_model_restores_its_settings_and_scores_alone(visit, saved, tmp_path):
    options = {
        "crosses": [("age", "region")],
        "binned": ["spend"],
        "penalty": "ridge",
        "strength": 3,
    }
    model = lrcore.fit(customers(), "plan", **options).model
    model.save(tmp_path / "model.json")
    visitor, path = visit("predict"), saved(customers(seed=1))
    visitor.open("Score with a saved model instead")
    visitor.upload(tmp_path / "model.json", "Saved model")
    visitor.upload(path, "File to score")
    np.testing.assert_allclose(
        pd.read_csv(visitor.download("Scored file (CSV)"))["p_pro"],
        model.predict_proba(path)["pro"],
    )
    visitor.go("Data")
    visitor.upload(path)
    visitor.open("Reuse the settings of a saved model or project")
    visitor.upload(tmp_path / "model.json", "Model file (JSON) or project")
    visitor.go("Train")
    np.testing.assert_allclose(
        weights_of(visitor)["weight"], lrcore.fit(path, "plan", **options).coefficients["weight"]
    )


@pytest.mark.journey
def test_a_large_table_trains_on_a_button_and_stop_keeps_the_progress(visit, saved):
    visitor = visit()
    visitor.upload(saved(customers(300_000)))
    visitor.go("Train")
    visitor.press("Gradient descent")
    visitor.slide("Iterations", "End")
    visitor.slide("Tolerance", "Home")
    expect(visitor.button("Weights (CSV)")).to_have_count(0)
    visitor.button("Train").click()
    visitor.says(re.compile(r"Fitting: iteration \d{3}"))
    expect(visitor.main.get_by_test_id("stVegaLiteChart")).to_have_count(1)
    visitor.press("Stop")
    visitor.says(re.compile("Stopped by you after|Reached the optimum within"))
    assert weights_of(visitor).set_index("term")["estimate"]["age"] == pytest.approx(
        0.05, abs=0.002
    )
    visitor.press("Newton")
    expect(visitor.button("Weights (CSV)")).to_have_count(0)
