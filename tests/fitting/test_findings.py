"""The figures in findings, the limits at which they appear, and the remedies that they offer."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.solvers.solve import Monitor
from tests.oracle import MAIN_EFFECTS, column
from tests.support import customers, found

RIDGE = {"penalty": "ridge", "strength": 1}


def changes(finding):
    return [dict(remedy.changes) for remedy in finding.remedies]


def counted(sizes):
    """Classes of these sizes, and a number that says nothing about them."""
    labels = np.repeat(list("abc")[: len(sizes)], sizes)
    return pd.DataFrame({"x": np.sin(np.arange(len(labels)) * 2), "y": labels})


@pytest.mark.parametrize(
    ("sizes", "figures"),
    [
        ([20, 3], "2 weights but only 3 rows"),
        ([20, 4], None),
        ([20, 4, 3], "4 weights but only 7 rows"),
        ([20, 4, 4], None),
    ],
)
def test_few_rows_means_under_two_for_each_weight(sizes, figures):
    findings = found(lrcore.fit(counted(sizes), "y", penalty="none"), "few-rows")
    assert [(figures in each.message, each.severity) for each in findings] == (
        [(True, "warning")] if figures else []
    )


def test_few_rows_offers_ridge_unless_it_is_in_use():
    plain, ridge = (
        found(lrcore.fit(counted([20, 3]), "y", **options), "few-rows")[0]
        for options in ({"penalty": "none"}, RIDGE)
    )
    assert (changes(plain), changes(ridge), ridge.severity) == ([{"penalty": "ridge"}], [], "note")


@pytest.mark.parametrize(
    ("sizes", "is_rare"), [([46, 9], True), ([45, 9], False), ([200, 9], True), ([200, 10], False)]
)
def test_a_rare_class_has_under_ten_rows_and_a_fifth_of_the_largest(sizes, is_rare):
    findings = found(lrcore.fit(counted(sizes), "y", **RIDGE), "rare-class")
    assert ["“b” (9 rows)." in each.message for each in findings] == ([True] if is_rare else [])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("share", "is_leak"), [(0.019, True), (0.021, False)])
def test_a_leak_removes_over_98_in_100_errors(classes, share, is_leak):
    frame = pd.DataFrame({"status": np.arange(3000) % classes})
    is_wrong = frame.index < share * len(frame) * (1 - 1 / classes)
    frame["y"] = (frame.status + is_wrong) % classes
    fit = lrcore.fit(frame, "y", kinds={"status": "category"}, **RIDGE)
    assert bool(found(fit, "leakage")) == is_leak


@pytest.mark.parametrize("order", [[0, 1], [1, 0], [0, 2, 1], [2, 0, np.nan]])
def test_a_number_leaks_whatever_the_order_of_its_classes(order):
    frame = pd.DataFrame({"y": np.arange(3000) % len(order)})
    frame["amount"] = np.take(order, frame.y) + np.random.default_rng(0).random(3000)
    frame.loc[:5, "y"] = 0
    assert found(lrcore.fit(frame, "y", **RIDGE), "leakage")


@pytest.mark.parametrize(("rows", "is_leak"), [(14, False), (15, True), (20_000, True)])
def test_a_leak_needs_enough_rows_to_show(rows, is_leak):
    frame = counted([2 * rows, rows]).assign(status=lambda frame: frame.y)
    assert bool(found(lrcore.fit(frame, "y", **RIDGE), "leakage")) == is_leak


def test_a_level_for_each_row_is_no_leak():
    frame = counted([40, 40]).assign(name=[f"n{n}" for n in range(80)])
    fit = lrcore.fit(frame, "y", features=["name"], penalty="ridge", strength=0.01)
    assert not found(fit, "leakage")


@pytest.mark.parametrize(("explained", "names"), [(0.9895, []), (0.9905, [("age", "echo")])])
def test_nearly_redundant_means_over_99_in_100_explained(explained, names):
    frame = customers()
    design = np.column_stack([np.ones(600), *(column(frame, term) for term in MAIN_EFFECTS)])
    noise = np.random.default_rng(1).normal(size=600)
    noise -= design @ np.linalg.lstsq(design, noise)[0]
    noise *= frame.age.std(ddof=0) / noise.std() * np.sqrt(1 / explained - 1)
    frame["echo"] = frame.age + noise
    findings = found(lrcore.fit(frame, "y", penalty="none"), "nearly-redundant")
    assert [each.columns for each in findings] == names
    for finding in findings:
        assert changes(finding)[0]["features"] == ("age", "spend", "plan", "region")
    assert not found(lrcore.fit(frame, "y", **RIDGE), "nearly-redundant")


def test_redundant_columns_are_named_in_groups_and_the_rest_together():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 6)), columns=list("abcdef"))
    frame = frame.join(2 * frame.add_suffix("2")).assign(f3=3 * frame.f, y=frame.index % 2)
    findings = found(lrcore.fit(frame, "y", penalty="none"), "redundant")
    assert [each.message for each in findings] == [
        "“f2” and “f3” are each fixed by “f”, so no separate weight is fitted.",
        *(f"“{name}2” is fixed by “{name}”, so no separate weight is fitted." for name in "abc"),
        "Other columns also fix “d2” and “e2”.",
    ]
    assert set(frame) - set(changes(findings[0])[0]["features"]) == {"f2", "f3", "y"}
    assert "share one effect" in found(lrcore.fit(frame, "y", **RIDGE), "redundant")[0].message


def test_empty_cells_are_named_up_to_three():
    frame = customers().assign(shop=lambda frame: frame.plan + " shop")
    (finding,) = found(lrcore.fit(frame, "y", crosses=[("plan", "shop")], **RIDGE), "empty-cells")
    assert finding.columns == ("plan", "shop")
    assert finding.message.startswith(
        "No rows have “plan=basic × shop=plus shop”, “plan=basic × shop=pro shop”, "
        "“plan=plus × shop=basic shop” and 3 more, so they are not estimable."
    )


@pytest.mark.parametrize(
    ("classes", "lack"), [(2, "only one class occurs"), (3, "a class is absent")]
)
def test_separation_names_the_largest_one_sided_levels_with_their_rows(classes, lack):
    frame, sizes = customers(classes=classes), range(9, 1, -1)
    frame.loc[:43, "plan"] = np.repeat([f"p{size}" for size in sizes], sizes)
    frame.loc[:43, "y"] = frame.y[0]
    (finding,) = found(lrcore.fit(frame, "y", penalty="none"), "separation")
    named = ", ".join(f"“plan=p{size}” ({size} rows)" for size in sizes[:6])
    assert finding.message.startswith(f"Separation: {lack} where {named} and 2 more.")
    assert (finding.severity, finding.columns) == ("problem", ("plan",))
    assert {"min_count": 10} in changes(finding)
    assert {"penalty": "firth", "strength": None} in changes(finding)
    for remedy in changes(finding):
        if "min_count" not in remedy:
            assert lrcore.fit(frame, "y", **{"penalty": "none"} | remedy).stop == "converged"


def test_separation_by_blanks_offers_to_drop_them():
    frame = customers()
    frame.loc[:29, ["age", "y"]] = [np.nan, "yes"]
    (finding,) = found(lrcore.fit(frame, "y", penalty="none"), "separation")
    assert "“age is missing” (30 rows)" in finding.message
    assert finding.message.endswith("use ridge, use Firth's correction or drop rows with blanks.")


def test_a_model_too_wide_for_maximum_likelihood_says_which_ridge_it_got():
    frame = customers(8200).assign(shop=[f"s{n // 2}" for n in range(8200)], y=[0, 1] * 4100)
    fit = lrcore.fit(frame, "y", features=["shop"], strength=2.5)
    (finding,) = found(fit, "too-wide")
    assert "more than 4,000 weights" in finding.message
    assert "(λ = 2.5)" in finding.message
    assert changes(finding) == [{"min_count": 20}]


@pytest.mark.parametrize(
    ("options", "opening", "remedies"),
    [
        ({"iterations": 1}, "Not at the optimum after 1 iteration:", ["Allow 100 iterations"]),
        ({"iterations": 2}, "Nearly at the optimum after 2 iterations;", ["Allow 100 iterations"]),
        (
            {"solver": "gd", "alpha": 0.01, "iterations": 30},
            "Not at the optimum after 30 iterations:",
            ["Set alpha to 2", "Allow 300 iterations", "Use Newton"],
        ),
        ({"solver": "gd", "tolerance": 0.05}, "Met the tolerance", ["Use the default tolerance"]),
        ({"iterations": 8, "tolerance": 0}, "Reached the optimum within 8 iterations.", []),
    ],
)
def test_the_ending_counts_the_iterations_and_offers_what_helps(options, opening, remedies):
    ending = lrcore.fit(customers(3000), "y", **options).ending
    assert ending.message.startswith(opening)
    assert [remedy.label for remedy in ending.remedies] == remedies


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("strength", [1, 1000])
def test_the_alpha_on_offer_is_the_largest_round_one_that_is_safe(classes, strength):
    frame, options = customers(classes=classes), {"penalty": "ridge", "strength": strength}
    ending = lrcore.fit(frame, "y", solver="gd", alpha=100, **options).ending
    numbers = frame[["age", "spend"]].apply(lambda own: (own - own.mean()) / own.std(ddof=0))
    design = numbers.join(pd.get_dummies(frame[["plan", "region"]], dtype=float)).assign(one=1)
    curvature = np.linalg.norm(design, 2) ** 2 * (1 / 4 if classes == 2 else 1 / 2) + strength
    alpha = max(each for each in (0.1, 0.2, 0.5, 1, 2, 5) if each <= len(frame) / curvature)
    assert re.search(rf"Diverged.* an alpha of {alpha:g} will work", ending.message)
    assert changes(ending)[0] == {"alpha": alpha}


def test_a_small_alpha_is_raised_to_one_at_which_the_loss_still_only_falls():
    frame, options = customers(), {"solver": "gd", "iterations": 30}
    slow = lrcore.fit(frame, "y", alpha=0.001, **options)
    assert "raise alpha to 2, as its steps are needlessly short" in slow.ending.message
    quick = lrcore.fit(frame, "y", **options, **changes(slow.ending)[0])
    assert quick.history["loss"].is_monotonic_decreasing
    assert quick.history["loss"].iloc[-1] < slow.history["loss"].iloc[-1]
    assert "alpha" not in quick.ending.message


def test_a_bouncing_loss_asks_for_a_lower_alpha():
    ending = lrcore.fit(customers(), "y", solver="gd", alpha=4.9, iterations=50).ending
    assert "as the loss is bouncing" in ending.message
    assert changes(ending)[0]["alpha"] < 4.9


@pytest.mark.parametrize(("low", "high"), [(0, 1), (2, 7), (-5, -1)])
@pytest.mark.parametrize("side", [0, 1])
def test_a_two_valued_number_is_named_by_its_one_sided_value(low, high, side):
    frame = customers()
    rare, usual = ([low, high], [high, low])[side]
    frame["flag"] = np.where(frame.index < 30, rare, usual)
    frame.loc[:29, "y"] = "yes"
    findings = lrcore.fit(frame, "y", penalty="none").findings
    assert f"only one class occurs where “flag={rare}”" in findings[0].message
    frame.loc[0, "y"] = "no"
    assert lrcore.fit(frame, "y", penalty="none").findings == []


def test_a_wide_model_gets_plain_likelihood_only_with_rows_to_spare(monkeypatch):
    def table(repeats):
        cells = itertools.product(range(30), [0, 1], range(repeats))
        return pd.DataFrame(cells, columns=["shop", "y", "n"]).astype({"shop": "category"})

    monkeypatch.setattr("lrcore.fitting.problem.WIDE", 30)
    # 31 weights add 1% to the loss at 2,236 rows.
    assert lrcore.fit(table(38), "y", features=["shop"]).penalty == "none"
    fit = lrcore.fit(table(37), "y", features=["shop"])
    (finding,) = found(fit, "too-wide")
    assert "has 31 weights, a great many for these rows. Ridge was used" in finding.message
    assert fit.inference.covariance is None
    plain = lrcore.fit(table(37), "y", features=["shop"], **finding.remedies[1].changes)
    assert plain.coefficients["p_value"].count() == 30
    asked = lrcore.fit(table(37), "y", features=["shop"], intervals="wald")
    assert (asked.penalty, asked.coefficients["std_error"].count()) == ("ridge", 30)
    lone = pd.concat([table(100), pd.DataFrame({"shop": ["new"], "y": 1})]).astype({"shop": "str"})
    assert lrcore.fit(lone, "y", features=["shop"], kinds={"shop": "category"}).penalty == "ridge"


def test_many_separated_classes_get_ridge_without_a_plain_fit():
    labels = np.repeat(np.arange(41), 8)
    x = labels + np.random.default_rng(0).normal(0, 0.1, len(labels))
    fit = lrcore.fit(pd.DataFrame({"x": x, "y": [f"class {label}" for label in labels]}), "y")
    (finding,) = found(fit, "separation")
    assert "“x” alone splits" in finding.message
    assert (fit.penalty, fit.stop, fit.inference.covariance) == ("ridge", "converged", None)


def test_a_wide_model_that_makes_no_error_is_separated(monkeypatch):
    monkeypatch.setattr("lrcore.fitting.problem.WIDE", 2)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["x", "z"])
    frame = frame.assign(y=frame.x > frame.z)[(frame.x - frame.z).abs() > 0.3]
    (finding,) = found(lrcore.fit(frame, "y"), "separation")
    assert "together can split" in finding.message
    assert set(finding.columns) == {"x", "z"}


@pytest.mark.parametrize(("flat", "named"), [(1, "“x0”"), (5, "“x0”, “x1” and 3 more")])
def test_one_remedy_frees_every_column_that_is_held_flat(flat, named):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(400, flat + 1))).add_prefix("x")
    monotone = dict.fromkeys(frame, "decreasing") | {f"x{flat}": "increasing"}
    frame["y"] = frame.sum(axis=1) > random.logistic(size=400)
    (finding,) = found(lrcore.fit(frame, "y", monotone=monotone, penalty="none"), "held-flat")
    assert finding.remedies[0].label == f"Let {named} go either way"
    assert changes(finding) == [{"monotone": {f"x{flat}": "increasing"}}]


@pytest.mark.parametrize(
    ("sizes", "options", "min_count"),
    [
        ([3, 8, 200], {}, 9),  # the next rarest joins it
        ([99, 8, 200], {}, 100),
        ([100, 8, 200], {}, None),
        ([3, 200], {}, None),
        ([3, 8, 200], {"min_count": 8}, 9),
    ],
)
def test_pooling_is_offered_for_a_one_sided_level_of_under_a_hundred(sizes, options, min_count):
    frame = pd.DataFrame({"x": np.repeat(list("abc")[: len(sizes)], sizes)})
    frame["y"] = (frame.x == "a") | (frame.index % 2 == 0)
    (finding,) = found(lrcore.fit(frame, "y", penalty="none", **options), "separation")
    pooling = [{"min_count": min_count}] if min_count else []
    assert changes(finding)[2:] == pooling  # after ridge and Firth; the only column can't go


@pytest.mark.parametrize(
    ("rows", "severity", "ending"),
    [
        (600, "note", "which keeps intervals and p-values. You can instead use ridge or leave out"),
        (20, "warning", "no p-values. You can instead use Firth's correction or leave out"),
    ],
)
def test_separation_is_as_serious_as_what_it_costs(rows, severity, ending):
    frame = customers(rows)[["age", "spend", "y"]].assign(flag=0)
    frame.loc[:7, ["flag", "y"]] = 1, "yes"
    (finding,) = found(lrcore.fit(frame, "y"), "separation")
    assert (finding.severity, finding.message.endswith(f"{ending} “flag”.")) == (severity, True)


@pytest.mark.parametrize(("rows", "is_found"), [(29, False), (30, True)])
def test_near_redundancy_needs_ten_rows_for_each_weight(rows, is_found):
    frame = customers(rows)[["age", "y"]].assign(echo=lambda f: f.age + np.sin(f.index) / 10)
    assert bool(found(lrcore.fit(frame, "y", penalty="none"), "nearly-redundant")) == is_found


@pytest.mark.parametrize(
    ("values", "message", "features"),
    [
        (lambda f: f.age * 0 + 2, "“z” is the same in every row", ("age", "spend", "plan")),
        (lambda f: f.age + f.spend, "“z” is fixed by “age” and “spend”", ("age", "spend", "plan")),
        (
            lambda f: f.age + (f.plan == "pro"),
            "“z” is fixed by “age” and “plan=pro”",
            ("age", "spend", "plan"),
        ),
        (
            lambda f: f.age + f.spend + (f.plan == "pro"),
            "“z” is fixed by “age”, “spend” and “plan”",
            ("age", "spend", "plan"),
        ),
        (
            lambda f: np.where(f.plan == "pro", "c", np.where(f.index % 4, "a", "b")),
            "“z=c” is fixed by “plan=pro”",
            None,  # its other levels still say something
        ),
    ],
)
def test_what_fixes_a_redundant_column_is_named_by_level_up_to_two(values, message, features):
    fit = lrcore.fit(customers().assign(z=values), "y", features=["age", "spend", "plan", "z"])
    (finding,) = found(fit, "redundant")
    assert finding.message == f"{message}, so no separate weight is fitted."
    assert [each["features"] for each in changes(finding)] == ([features] if features else [])


def test_a_far_value_that_was_pulled_in_is_named_to_six_digits():
    frame = customers(200)
    frame.loc[0, "age"] = 12_345.678
    (finding,) = found(lrcore.fit(frame, "y", **RIDGE), "pulled-in")
    assert finding.message.startswith("“age” holds 12345.7, far from all its other values.")


def test_six_redundant_columns_are_named_and_two_in_the_remedy():
    frame = customers(100)[["age", "y"]]
    frame = frame.assign(**{f"x{n}": n * frame.age for n in range(2, 9)})
    (finding,) = found(lrcore.fit(frame, "y"), "redundant")
    assert finding.message.startswith("“x2”, “x3”, “x4”, “x5”, “x6”, “x7” and 1 more are each")
    assert finding.remedies[0].label == "Leave out “x2”, “x3” and 5 more"


@pytest.mark.parametrize(("rows", "is_found"), [(3, False), (4, True)])
def test_redundancy_is_no_news_without_more_rows_than_weights(rows, is_found):
    frame = counted([rows - 1, 1]).assign(z=lambda frame: 2 * frame.x)
    assert bool(found(lrcore.fit(frame, "y", **RIDGE), "redundant")) == is_found


def test_a_model_that_is_too_wide_though_pooled_is_offered_twice_the_count(monkeypatch):
    monkeypatch.setattr("lrcore.fitting.problem.WIDE", 3)
    (finding,) = found(lrcore.fit(customers(200), "y", min_count=15), "too-wide")
    assert changes(finding)[0] == {"min_count": 30}


@pytest.mark.parametrize(("alpha", "is_offered"), [(1, True), (1.01, False)])
def test_a_higher_alpha_is_offered_if_it_is_twice_as_high(alpha, is_offered):
    ending = lrcore.fit(customers(), "y", solver="gd", alpha=alpha, iterations=3).ending
    assert ({"alpha": 2} in changes(ending)) == is_offered


@pytest.mark.parametrize(
    ("alpha", "ending", "remedies"),
    [(2, ".", []), (0.1, ": raise alpha to 2, as its steps are needlessly short.", [{"alpha": 2}])],
)
def test_a_run_that_the_user_stopped_is_only_offered_a_better_alpha(alpha, ending, remedies):
    monitor = Monitor()
    monitor.interrupt.set()
    finding = lrcore.fit(
        customers(), "y", solver="gd", alpha=alpha, monitor=monitor, **RIDGE
    ).ending
    assert finding.message == f"Stopped by you after 1 iteration, short of the optimum{ending}"
    assert changes(finding) == remedies


def test_a_monotone_number_that_is_always_blank_is_not_said_to_be_held_flat():
    frame = customers(100).assign(x=lambda rows: rows.age.where(rows.plan == "pro"))
    options = {"features": ["age", "x"], "where": {"plan": ["basic"]}, "penalty": "none"}
    assert not found(lrcore.fit(frame, "y", monotone={"x": "increasing"}, **options), "held-flat")
