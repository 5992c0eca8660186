import numpy as np
import pytest

import lrcore
from lrcore.solvers.solve import MOST_SNAPSHOTS
from tests.support import SAMPLES, WORKED, by_term


def test_gradient_descent_on_gender_and_interest():
    expected, path = WORKED["gender_interest"], SAMPLES / "gender_interest.csv"
    fit = lrcore.fit(
        path,
        "y",
        features=[],
        crosses=[("性别", "兴趣")],
        solver="gd",
        penalty="none",
        alpha=0.01,
        iterations=10_000,
    )
    losses = {step: fit.history["loss"][int(step)] for step in expected["loss_after_steps"]}
    assert losses == pytest.approx(expected["loss_after_steps"], abs=1e-9)
    assert by_term(fit, "weight").to_dict() == pytest.approx(expected["weights"], abs=1e-9)
    np.testing.assert_allclose(
        fit.model.predict_proba(path)["1"], expected["probabilities"], atol=1e-9
    )
    assert fit.stop == "iteration-limit"
    assert fit.coefficients["std_error"].isna().all()
    assert len(fit.trained.solution.snapshots) <= MOST_SNAPSHOTS


@pytest.mark.parametrize(
    ("trace", "options"),
    [
        ("summed_loss_newton", {}),
        ("summed_loss_newton_per_class", {"solver": "newton-per-class"}),
        (
            "summed_loss_newton_per_class_no_intercept",
            {"solver": "newton-per-class", "intercept": False},
        ),
    ],
)
def test_newton_on_three_classes(trace, options):
    target = ["column 1", "column 2", "column 3"]
    fit = lrcore.fit(SAMPLES / "three_class_onehot.csv", target, penalty="none", **options)
    np.testing.assert_allclose(
        fit.history["loss"] * 178, WORKED["three_class_onehot"][trace], rtol=1e-6
    )
    assert fit.stop == "separated"
