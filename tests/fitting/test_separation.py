import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import lrcore
from tests.support import CASES, by_term, customers, found


def is_separated(frame):
    """Whether some direction lowers no row's margin over any other class, and raises one."""
    matrix = pd.get_dummies(frame.drop(columns="y"), dtype=float).assign(one=1.0).to_numpy()
    labels, classes = pd.factorize(frame.y)
    eye = np.eye(len(classes))
    margins = np.array(
        [
            np.kron(eye[own] - other, row)
            for row, own in zip(matrix, labels, strict=True)
            for other in eye
        ]
    )
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return -best.fun > 1e-7


def small_table(seed):
    random = np.random.default_rng(seed)
    rows, classes = random.integers(8, 45), random.choice([2, 2, 3])
    frame = pd.DataFrame(
        {
            f"x{j}": random.integers(-3, 4, rows) * 1.0 if seed % 2 else random.normal(size=rows)
            for j in range(random.integers(1, 4))
        }
    )
    scores = frame.to_numpy() @ random.normal(0, 1.6, (frame.shape[1], classes))
    if seed % 3 == 0:
        frame["group"] = random.choice(["a", "b", "c"], rows)
    labels = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    labels[:2] = 0, 1
    return frame.assign(y=np.array(["p", "q", "r"])[labels])


def test_the_verdict_agrees_with_a_linear_program():
    verdicts = []
    for seed in range(400):
        frame = small_table(seed)
        verdicts.append(is_separated(frame))
        plain, auto = lrcore.fit(frame, "y", penalty="none"), lrcore.fit(frame, "y")
        assert plain.stop == ("separated" if verdicts[-1] else "converged"), seed
        assert bool(found(auto, "separation")) == verdicts[-1], seed
        assert auto.stop == "converged", seed
        assert auto.penalty in ("ridge", "firth" if verdicts[-1] else "none"), seed
    assert 100 < sum(verdicts) < 300


def test_a_number_that_separates_is_named_and_each_remedy_works():
    path = CASES / "08a_complete_separation.csv"
    fit = lrcore.fit(path, "responded", penalty="none")
    (finding,) = found(fit, "separation")
    assert (fit.stop, finding.columns, fit.findings[0]) == ("separated", ("dose",), finding)
    assert fit.coefficients["std_error"].isna().all()
    assert [lrcore.fit(path, "responded", **each.changes).stop for each in finding.remedies] == [
        "converged"
    ] * 2


def test_a_combination_is_named():
    frame = customers()
    frame["y"] = frame.age / 12 + frame.spend / 500 > 6
    assert set(found(lrcore.fit(frame, "y"), "separation")[0].columns) == {"age", "spend"}


def test_a_crossed_cell_is_named():
    frame = customers()
    frame.loc[(frame.plan == "pro") & (frame.region == "south"), "y"] = "yes"
    fit = lrcore.fit(frame, "y", crosses=[("plan", "region")])
    assert "plan=pro × region=south" in found(fit, "separation")[0].message
    assert fit.penalty == "firth"
    assert by_term(fit, "p_value")["plan=pro × region=south"] < 1e-6
    assert by_term(fit, "ci_low")["age"] < by_term(fit)["age"]


@pytest.mark.parametrize("cause", ["plan=rare", "flag", "age is missing"])
def test_a_few_one_sided_rows_cost_no_one_their_p_values(cause):
    frame = customers(1000).assign(flag=0)
    column, value = {
        "plan=rare": ("plan", "rare"),
        "flag": ("flag", 1),
        "age is missing": ("age", np.nan),
    }[cause]
    frame.loc[:3, [column, "y"]] = [value, "yes"]
    fit = lrcore.fit(frame, "y")
    assert (fit.penalty, fit.stop) == ("firth", "converged")
    assert cause in found(fit, "separation")[0].message
    p_values = by_term(fit, "p_value")
    assert (
        p_values[["(Intercept)", "age", "spend", "plan=pro", "region=south", cause]].notna().all()
    )
    # Firth's correction adds half a case of each class to those four rows.
    assert fit.model.predict_proba(frame[:4])["yes"].mean() == pytest.approx(4.5 / 5, abs=0.01)


def test_a_strong_but_finite_effect_is_not_separation():
    x = np.linspace(-50, 50, 2001)
    y = x > 0
    y[[999, 1002]] = True, False
    fit = lrcore.fit(pd.DataFrame({"x": x, "y": y}), "y")
    assert (fit.penalty, found(fit, "separation")) == ("none", [])
    assert by_term(fit)["x"] > 10


def test_a_far_outlier_is_not_separation():
    frame = customers()
    frame.loc[0, ["age", "y"]] = [1e9, "yes"]
    fit, without = lrcore.fit(frame, "y"), lrcore.fit(frame[1:], "y")
    assert fit.penalty == "none"
    assert by_term(fit)["age"] == pytest.approx(by_term(without)["age"], rel=1e-5)
