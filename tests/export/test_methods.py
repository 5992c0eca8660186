"""The methods paragraph says what was done, and nothing that wasn't."""

import io

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.export.paper.layout import Layout
from lrcore.solvers.solve import Monitor
from lrcore.version import VERSION
from tests.paper import PATIENTS, SURVEY, study

GAPPY = PATIENTS.assign(
    age=PATIENTS.age.mask(PATIENTS.index < 7),
    arm=PATIENTS.arm.mask(PATIENTS.index % 10 == 9),
    y=PATIENTS.y.mask(PATIENTS.index >= 397),
)
DATED = PATIENTS.assign(
    arm=PATIENTS.arm.map({"a": "2024-01-31", "b": "2024-02-15", "c": "2024-03-20"})
)


def test_a_plain_fit():
    fit = study(features=["age", "arm", "smoker"]).labelled(labels={"y": "Died", "arm": "Arm"})
    assert lrcore.methods(fit) == (
        "A logistic regression of “Died = 1” was fitted on “age”, “Arm” and “smoker”. The log odds "
        "were taken as linear in “age”. All 400 rows were used, with 198 events (49.5%). None of "
        "the rows used had a missing value. Coefficients were estimated by maximum likelihood. "
        "Intervals (95%) and two-sided p-values are by Wald's method. The p-value of a whole "
        f"variable is from a likelihood-ratio test. The analysis was done in lrcore {VERSION}."
    )


@pytest.mark.parametrize(
    ("options", "pieces"),
    [
        (
            {"frame": GAPPY},
            [
                "Of 400 rows, 397 were used, after leaving out 3 with no target",
                "Blanks in “age” (7 rows) were replaced by the mean, with an indicator",
                "Blanks in “arm” (39 rows) were kept as a level of their own.",
            ],
        ),
        (
            {"frame": GAPPY, "missing": "drop"},
            ["351 were used, after leaving out 3 with no target and 46 with a blank value"],
        ),
        (
            {"frame": GAPPY, "binned": {"age": [50]}, "features": ["age"]},
            ["“age” was grouped as < 50 and ≥ 50.", "“age” (7 rows) were kept as a level"],
        ),
        ({"binned": ["age"]}, [", chosen from its distribution."]),
        ({"where": {"sex": ["f"]}}, ["kept where “sex” is “f”", "by that selection"]),
        (
            {"smooth": ["age"]},
            [
                "or for a curve Wald's.",
                "splines, with their smoothness chosen from the data, were used",
            ],
        ),
        (
            {"crosses": [("age", "arm")]},
            ["and on the interaction “age × arm”.", "its interactions"],
        ),
        ({"crosses": [("age", "arm"), ("age", "sex")]}, ["the interactions “age × arm” and "]),
        (
            {"features": []},
            ["fitted on an intercept alone. All 400 rows were used, with 198 events (49.5%). Coef"],
        ),
        (
            {"frame": DATED, "kinds": {"arm": "month"}},
            ["Of dates, the model used the month of “arm”."],
        ),
        ({"frame": GAPPY, "kinds": {"arm": "list"}}, ["“arm” (39 rows) were taken as no option."]),
        (
            {"frame": PATIENTS.replace({"age": {PATIENTS.age.max(): 1e6}}), "penalty": "ridge"},
            ["Far values of “age” were winsorised"],
        ),
        ({"intercept": False}, ["“arm”, without an intercept."]),
        ({"min_count": 2}, ["fewer than 2 cases were pooled"]),
        ({"target": "grade"}, ["multinomial", "3 classes and “high” as the reference"]),
        (SURVEY, ["weighted by “w”", "40 clusters", "pseudo-", "on 36 degrees", "Wald's F test"]),
        ({"counts": "site"}, [f"by “site” they stand for {PATIENTS.site.sum():,} cases"]),
        ({"trials": "site"}, ["regression of “y” was", "All 400 rows were used. "]),
        ({"intervals": "profile"}, ["p-values are from the profile likelihood."]),
        (
            {"penalty": "firth"},
            ["by Firth's penalised likelihood.", "profile penalised likelihood.", "a penalised"],
        ),
        (
            {"frame": PATIENTS.assign(y=PATIENTS.y * (PATIENTS.arm != "c")), "penalty": "auto"},
            ["likelihood, because of separation.", "few cases, and otherwise by Wald's method."],
        ),
        (
            {"frame": PATIENTS.assign(y=PATIENTS.y * (PATIENTS.arm != "c"))},
            ["have no finite value", "no confidence intervals"],
        ),
        ({"penalty": "ridge", "strength": 40}, ["(λ = 40)", "no p-values", "are left out."]),
        ({"penalty": "ridge"}, [", chosen from the data)."]),
        (
            {"penalty": "lasso", "max_weights": 1, "l1_ratio": 0.9},
            ["for at most 1 coefficient;", "L1 share of 0.9", "left out “arm”", "no intervals"],
        ),
        ({"monotone": {"age": "increasing"}}, ["“age” was constrained to be increasing"]),
        ({"iterations": 1}, ["before the estimates had converged", "no confidence intervals"]),
        ({"searched": True}, ["automatic search of these same rows"]),
    ],
)
def test_each_choice_is_stated(options, pieces):
    plain = lrcore.methods(study(features=["age", "arm"]))
    text = lrcore.methods(study(**{"features": ["age", "arm"]} | options))
    for piece in pieces:
        assert piece in text
        assert piece not in plain


def test_intervals_are_said_to_be_left_out_only_where_they_are():
    fit = study(
        PATIENTS.assign(months=12 * PATIENTS.age), features=["age", "months"], searched=True
    )
    assert len(fit.model_findings) > 1
    assert "left out" not in lrcore.methods(fit)


def test_what_the_reader_decided_is_stated():
    frame = PATIENTS[["age", "y"]].assign(age=PATIENTS.age.mask(PATIENTS.index < 9, -999))
    content = f"My study\n\n{frame.to_csv(index=False)}".encode()
    text = lrcore.methods(lrcore.fit(io.BytesIO(content), "y"))
    assert "Reading the file skipped 1 line (a title above the table)." in text
    assert "Codes for missing that were found in “age” were read as blank." in text


def test_thirty_columns_are_named_in_the_methods_and_eight_in_a_note():
    names = [f"x{n}" for n in range(31)]
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 31)), columns=names)
    fit = study(noise.assign(y=PATIENTS.y), features=names)
    assert "“x29” and 1 more. The log odds" in lrcore.methods(fit)
    fit = study(noise.assign(y=PATIENTS.y), features=names[:9])
    layout = Layout.of(fit.labelled(at=dict.fromkeys(names[:9], (0, 1))), Monitor())
    assert layout.notes[-1].endswith("“x7” and 1 more compare the stated values.")
