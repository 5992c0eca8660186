"""What a model-only app holds, and above all what it doesn't."""

import io
import json
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.publishing import folder
from lrcore.publishing.disclosure import of_model_only
from lrcore.publishing.redaction import redact
from lrcore.publishing.showcase import HeldOut, showcase
from tests.figures import Chart
from tests.support import by_term, customers


def with_secrets(classes=2):
    """Every text with `secret` in it is in fewer than five rows, or in a column that is unused."""
    random = np.random.default_rng(1)
    frame = customers(400, classes).astype({"spend": object})
    frame["tags"] = random.choice(["web", "shop", "web;shop", "mail;web"], 400)
    frame["secret ID"] = [f"secret {row}" for row in range(400)]
    frame.loc[:3, "plan"] = "secret four"
    frame.loc[10:14, "plan"] = "five"
    frame.loc[20, ["plan", "spend", "tags"]] = "secret one", "secretword", "web;secret tag"
    frame.loc[21:22, ["region", "tags"]] = "secret place", "secret pair"
    frame["secret flag"] = frame.index.isin([0, 1, 2, 20]).astype(int)
    frame.loc[:22, "y"] = frame["y"].max()
    return frame


def own_text(app):
    names = ("README.md", folder.MODEL, folder.SHOWCASE)
    return "".join((app / name).read_text("utf-8") for name in names)


def public_model(fit):
    return lrcore.load(io.BytesIO(redact(fit).model.to_json().encode()))


@pytest.mark.parametrize(
    ("classes", "flags"),
    [
        (2, []),
        (3, ["--cross", "plan", "region", "--cross", "age", "plan"]),
        (2, ["--min-count", "4", "--cross", "tags", "region"]),
        (2, ["--min-count", "5", "--penalty", "ridge", "--bin", "age", "--cross", "age", "plan"]),
        (2, ["--cross", "secret flag", "age", "--smooth", "spend", "--cross", "spend", "plan"]),
        (2, ["--penalty", "lasso", "--strength", "0.2", "--cross", "plan", "region"]),
        (2, ["--max-weights", "9", "--penalty", "lasso", "--cross", "age", "region"]),
        (2, ["--reference", "plan", "secret four", "--merge", "plan", "secret one", "pro"]),
        (2, ["--keep", "region", "north", "--keep", "region", "secret place", "--penalty", "none"]),
    ],
)
def test_nothing_that_few_rows_have_is_named(publish, classes, flags):
    app, _ = publish(with_secrets(classes), "--target", "y", "--kind", "tags", "list", *flags)
    text = own_text(app)
    assert "secret" not in text
    assert "private-name" not in text
    assert "observed, " not in text
    assert all(f'"{name}"' in text for name in ("basic", "age"))
    assert {path.suffix for path in app.rglob("*.*")}.isdisjoint({".csv", ".lrcore"})


def test_only_rows_with_what_is_withheld_score_differently():
    frame = with_secrets()
    frame.loc[30:32, ["plan", "region"]] = "five", "south"
    fit = lrcore.fit(frame, "y", crosses=[("plan", "region")], kinds={"tags": "list"})
    sizes = frame.groupby(["plan", "region"])["y"].transform("size")
    is_rare = (sizes < 5) | frame["tags"].str.contains("secret")
    theirs, ours = (each.score(frame)["p_yes"] for each in (fit.model, public_model(fit)))
    assert ((theirs - ours).abs() > 1e-12).equals(is_rare)
    redaction = redact(fit)
    assert (redaction.rows, redaction.rows_scored_differently) == (400, is_rare.sum())
    assert redaction.cells == len(frame[sizes < 5].groupby(["plan", "region"]))
    assert (redaction.levels, redaction.columns, redaction.thinned) == (6, 1, {"plan", "region"})
    (cross,) = (rule for rule in redaction.model.rules if rule.is_cross)
    assert len(cross.cells) == len(frame[sizes >= 5].groupby(["plan", "region"]))


def test_five_rows_are_enough_and_a_count_stands_for_its_rows():
    frame = with_secrets().assign(n=1, weight=np.linspace(50, 1, 400))
    levels = redact(lrcore.fit(frame, "y", case_weights="weight")).model.categories["plan"].levels
    assert levels == ("basic", "five", "plus", "pro")
    frame.loc[20, "n"] = 5
    assert (
        "secret one" in redact(lrcore.fit(frame, "y", counts="n")).model.categories["plan"].levels
    )


@pytest.mark.parametrize("options", [{}, {"binned": {"age": [40]}}, {"smooth": ["age"]}])
@pytest.mark.parametrize("rows", [4, 5])
def test_a_few_blanks_or_a_few_ones_have_no_weight_of_their_own(options, rows):
    frame = customers().assign(flag=(np.arange(600) >= 600 - rows) * 7 + 1)
    frame.loc[: rows - 1, "age"] = None
    fit = lrcore.fit(frame, "y", crosses=[("flag", "spend")], penalty="ridge", **options)
    stand_in = frame.fillna({"age": frame["age"].mean()}).assign(flag=1) if rows < 5 else frame
    np.testing.assert_allclose(
        public_model(fit).predict_proba(frame), fit.model.predict_proba(stand_in)
    )


def test_calibration_has_no_bin_of_a_few_rows():
    frame = pd.DataFrame({"x": np.arange(40) / 7, "y": [0] * 19 + [1, 0] + [1] * 19})
    evaluation = lrcore.evaluate(frame[frame.index < 23], "y", penalty="firth")
    (bins,) = evaluation.curves.calibration.values()
    assert bins["cases"].min() < 5
    drawn = Chart(HeldOut.of(evaluation).charts["Calibration"]).named("y = 1")
    np.testing.assert_allclose(drawn["x"], bins["predicted"][bins["cases"] >= 5])


def test_the_lassos_zeros_are_not_taken_for_unseen_combinations():
    fit = lrcore.fit(
        frame := customers(), "y", crosses=[("plan", "region")], penalty="lasso", strength=1
    )
    assert 0 < len(fit.model.rules[-1].cells) < 6
    pd.testing.assert_frame_equal(public_model(fit).score(frame), fit.model.score(frame))


@pytest.mark.parametrize("rows", [4, 5])
def test_each_rule_turns_at_five_rows(rows):
    frame, is_enough = customers(200), rows == 5
    few = frame.index < rows

    def redacted(frame, **options):
        return redact(lrcore.fit(frame, "y", penalty="ridge", strength=1, **options))

    spelled = frame.assign(plan=frame["plan"].mask(few, "premium"))
    aliases = redacted(spelled, merge={"plan": {"premium": "pro"}}).model.categories["plan"].aliases
    assert ("premium" in aliases) == is_enough
    seldom = frame.assign(dose=np.where(few, 2.5, np.nan))
    assert ("dose" in redacted(seldom, kinds={"dose": "number"}).model.kinds) == is_enough
    tags = np.where(few | (frame.index >= 100), "web;mail", "mail")
    listed = frame.assign(tags=tags, region=np.where(frame.index < 100, "north", "south"))
    crossed = redacted(listed, kinds={"tags": "list"}, crosses=[("tags", "region")])
    assert crossed.cells == (not is_enough)
    with nullcontext() if is_enough else pytest.raises(lrcore.InputError, match="the class"):
        redacted(frame.assign(y=frame["y"].mask(few, "maybe")))


@pytest.mark.parametrize("rows", [4, 5])
def test_a_cross_that_lost_a_cell_has_no_intervals(rows):
    frame = customers()
    frame = frame.drop(frame.query("plan == 'pro' and region == 'south'").index[rows:])
    fit = lrcore.fit(frame, "y", crosses=[("plan", "region")], penalty="firth")
    shown = showcase(fit, redaction := redact(fit), None, "", "")
    effects, is_whole = shown.effects["yes"], rows == 5
    assert ("plan" in " ".join(effects.sentences)) == ("plan" in str(effects.ratios)) == is_whole
    assert ("error_y" in str(shown.profiles["plan"])) == is_whole
    assert "upper limit" in str(shown.profiles["age"])
    assert "Of each cross, the combinations" in " ".join(of_model_only(redaction))


def test_a_common_spelling_that_was_merged_still_scores_as_its_level():
    fit = lrcore.fit(frame := customers(), "y", merge={"plan": {"plus": "pro"}})
    pd.testing.assert_frame_equal(public_model(fit).score(frame), fit.model.score(frame))


def test_the_figures_are_the_authors_own(publish):
    app, told = publish(frame := customers(), "--target", "y", "--title", "Who stays")
    shown = json.loads((app / folder.SHOWCASE).read_text("utf-8"))
    fit, evaluation = lrcore.fit(frame, "y"), lrcore.evaluate(frame, "y")
    pd.testing.assert_frame_equal(pd.DataFrame(shown["held_out"]["metrics"]), evaluation.metrics)
    assert shown["typical"] == {
        "age": frame["age"].quantile(0.5, "lower"),
        "spend": frame["spend"].quantile(0.5, "lower"),
        "plan": "basic",
        "region": "north",
    }
    ratio = np.exp(by_term(fit)["plan=pro"])
    assert f"by {ratio:.2f} (" in " ".join(shown["effects"]["yes"]["sentences"])
    line = Chart(shown["profiles"]["age"]).named("yes")
    rows = pd.DataFrame(shown["typical"] | {"age": line["x"]})
    np.testing.assert_allclose(line["y"], fit.model.predict_proba(rows)["yes"])
    assert (shown["title"], shown["rows"], shown["cautions"]) == ("Who stays", 600, [])
    assert "Of “age” and “spend”: " in told
    assert "Of “plan” and “region”: " in told
    assert "5 levels by name" in told
    assert "Withheld" not in told
    assert "Of each cross" not in told


def test_the_author_and_the_readme_say_what_is_withheld(publish):
    app, told = publish(with_secrets(), "--target", "y", "--feature", "plan", "--iterations", "1")
    for text in (told, (app / "README.md").read_text("utf-8")):
        assert "fewer than 5 rows: 2 levels. " in text
        assert "5 of the 400 training rows (1%)" in text
    assert "did not reach an optimum" in own_text(app)
    assert "Much of the model" not in own_text(app)


def test_a_model_that_loses_much_says_so(publish):
    shops = [f"shop {row if row < 25 else row % 4}" for row in range(200)]
    app, told = publish(customers(200).assign(shop=shops), "--target", "y")
    assert "21 of the 200 training rows" in told
    assert "Much of the model is withheld" in told
    assert "Much of the model is withheld" in (app / folder.SHOWCASE).read_text("utf-8")


def test_a_model_with_nothing_left_is_refused():
    frame = pd.DataFrame(
        {"a": [*"pqrst"] * 5, "b": np.repeat([*"vwxyz"], 5), "y": [0, 1] * 12 + [0]}
    )
    fit = lrcore.fit(frame, "y", features=[], crosses=[("a", "b")], intercept=False)
    with pytest.raises(lrcore.InputError, match="have each combination"):
        redact(fit)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--target", "region"], "Fewer than 5 rows have the class “secret place”"),
        (["--target", "y", "--feature", "secret ID"], "have each level of “secret ID”"),
        (["--target", "y", "--bin-at", "age", "15,40"], "fall in a range of “age”"),
        (["--target", "y", "--bin", "secret flag"], "differ from the rest in “secret flag”"),
    ],
)
def test_a_model_that_would_give_rows_away_is_refused(publish, flags, cause):
    app, told = publish(with_secrets(), *flags, exit_code=1)
    assert cause in told
    assert not app.exists()
