"""The commands other than `fit` and `predict`, JSON, and progress."""

import io
import json
import sys
import time
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import metrics

import lrcore
from lrcore.cli import main
from lrcore.cli.output import progress
from tests.oracle import Oracle
from tests.support import customers


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers().to_csv("rows.csv", index=False)
    customers(300, 3).to_csv("three.csv", index=False)


def run(arguments, exit_code=0):
    result = CliRunner().invoke(main, arguments.split(), catch_exceptions=False)
    assert result.exit_code == exit_code, result.stderr
    return result


def as_json(arguments):
    return json.loads(run(f"{arguments} --json").stdout, parse_constant=pytest.fail)


def test_read_says_what_each_column_is():
    customers().assign(site="A").to_csv("rows.csv", index=False, sep=";")
    printed = as_json("read rows.csv")
    assert (printed["rows"], printed["reading"]["delimiter"]) == (600, ";")
    kinds = {each["column"]: (each["kind"], each["left_out_as"]) for each in printed["columns"]}
    assert kinds["age"] == ("number", None)
    assert kinds["site"] == ("category", "it has the same value in every row")
    text = run("read rows.csv")
    assert text.stdout.splitlines()[3].split() == ["plan", "category"]
    assert text.stderr.startswith("600 rows, read with encoding 'utf-8', delimiter ';'")


def test_a_fit_as_json():
    printed = as_json("fit rows.csv --target y --show coefficients --show statistics")
    oracle = Oracle(customers()).result
    assert printed["log_likelihood"] == pytest.approx(oracle.llf)
    assert {"statistic": "aic", "value": pytest.approx(oracle.aic)} in printed["statistics"]
    by_term = {row["term"]: row for row in printed["coefficients"]}
    assert by_term["plan=basic"]["std_error"] is None
    assert (printed["stop"], printed["rows_used"]) == ("converged", 600)


def test_a_table_that_does_not_apply_is_said_to_be_empty():
    assert run("fit rows.csv --target y --show path --show history").stderr.count("has no") == 1


def test_findings_carry_their_remedies():
    customers().assign(n=np.arange(600) % 3 + 1).to_csv("rows.csv", index=False)
    (finding,) = [
        each for each in as_json("fit rows.csv --target y")["findings"] if each["kind"] == "counts"
    ]
    assert finding["remedies"] == [{"label": "Use as row counts", "changes": {"counts": "n"}}]


def test_evaluate_prints_the_figures_of_the_probabilities_that_it_saves():
    frame = customers()
    frame.loc[4, "y"] = None
    frame.to_csv("rows.csv", index=False)
    flags = "--folds 3 --threshold 0.3 --out held.csv --show decisions"
    printed = as_json(f"evaluate rows.csv --target y {flags}")
    held = pd.read_csv("held.csv")
    truth = frame["y"][held["row"] - 1].to_numpy() == "yes"
    assert (len(held), held["fold"].nunique()) == (599, 3)
    values = {name: row["value"] for name, row in printed["metrics"].items()}
    assert values["log_loss"] == pytest.approx(metrics.log_loss(truth, held["p_yes"]))
    assert values["accuracy"] == pytest.approx(np.mean((held["p_yes"] >= 0.3) == truth))
    f1 = metrics.f1_score(truth, held["p_yes"] >= 0.3)
    assert printed["decisions"][-1]["value"] == pytest.approx(f1)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--seed 3 --feature age", {"seed": 3, "features": ["age"]}),
        ("--order age", {"order": "age"}),
        ("--group plan", {"group": "plan"}),
        ("--test rows.csv", {"test": "rows.csv"}),
    ],
)
def test_each_way_of_holding_out_arrives(flags, options):
    printed = pd.read_fwf(io.StringIO(run(f"evaluate rows.csv --target y {flags}").stdout))
    expected = lrcore.evaluate("rows.csv", "y", **options).metrics["value"]
    np.testing.assert_allclose(printed["value"], expected, rtol=1e-5)


def test_costs_pick_the_cheapest_threshold():
    threshold = as_json("evaluate rows.csv --target y --costs 1 4 --out held.csv")["threshold"]
    shares, truth = pd.read_csv("held.csv")["p_yes"], customers()["y"] == "yes"

    def cost(at):
        return ((shares >= at) & ~truth).sum() + 4 * ((shares < at) & truth).sum()

    assert cost(threshold) == min(map(cost, shares))


def test_what_suggest_finds_goes_on_to_fit():
    frame = pd.DataFrame(np.random.default_rng(0).choice(["u", "v"], (400, 3)), columns=[*"abc"])
    flipped = np.arange(400) % 7 == 0
    frame.assign(y=(frame.a == frame.b) ^ flipped).to_csv("xor.csv", index=False)
    printed = as_json("suggest xor.csv --target y --min-count 2 --out found.json")
    assert printed["items"][0]["columns"] == ["a", "b"]
    assert printed["loss_after"] < printed["loss_before"]
    run("fit xor.csv --target y --options found.json --cross a c --threshold 0.2 --out model.json")
    model = lrcore.load("model.json")
    assert set(model.settings.crosses) == {("a", "b"), ("a", "c")}
    assert (model.settings.min_count, model.threshold) == (2, 0.2)
    assert model.settings.searched


def test_export_gives_the_librarys_forms(tmp_path):
    model = lrcore.fit("rows.csv", "y").model
    model.save("model.json")
    assert run("export model.json sql").stdout == model.to_sql("data")
    assert run("export model.json sql --table t --dialect duckdb --weights-table w").stdout == (
        model.to_sql("t", "duckdb", "w")
    )
    table = pd.read_csv(io.StringIO(run("export model.json weights-table").stdout))
    assert table.shape == model.weights_table().shape
    run("export model.json python --threshold 0.1 --out scorer.py")
    assert (tmp_path / "scorer.py").read_text("utf-8") == model.with_threshold(0.1).to_python()
    scored = pd.read_csv(io.StringIO(run("predict model.json rows.csv --threshold 0.2").stdout))
    assert ((scored["p_yes"] >= 0.2) == (scored["prediction"] == "yes")).all()


@pytest.mark.parametrize(
    ("arguments", "exit_code", "cause"),
    [
        ("fit rows.csv --target y --keep age 3 --between age 1 2", 1, "where for “age” is given"),
        ("fit rows.csv --target y --missing-code age 3 --no-missing-codes age", 1, "two ways"),
        ("fit rows.csv --target y --feature age --crosses-only", 1, "features is given in two"),
        ("fit rows.csv --target y --options rows.csv", 1, "must hold options as JSON"),
        ("fit rows.csv --target y --options odd.json", 1, "“target”, which is no option"),
        ("fit rows.csv --target y --threshold 0.2", 2, "needs --out"),
        ("evaluate three.csv --target y --threshold 0.2", 1, "needs two classes"),
        ("evaluate rows.csv --target y --test three.csv --order age", 1, "in one way"),
        ("evaluate three.csv --target y --costs 1 2", 1, "needs two classes"),
        ("evaluate rows.csv --target y --costs 1 2 --threshold 0", 2, "only one of the two"),
        ("export odd.json python --dialect duckdb", 2, "for sql alone"),
    ],
)
def test_flags_that_clash_or_would_do_nothing_are_refused(arguments, exit_code, cause, tmp_path):
    (tmp_path / "odd.json").write_text('{"target": "y"}')
    assert cause in run(arguments, exit_code).stderr


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_alone(is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    with mock.patch.object(sys, "stderr", stream), progress("Sorting") as monitor:
        monitor.fraction = 0.25
        for _ in range(100 if is_terminal else 6):
            time.sleep(0.05)
            if "25%" in stream.getvalue():
                break
    assert ("Sorting" in stream.getvalue()) == ("25%" in stream.getvalue()) == is_terminal


def test_an_interruption_stops_the_other_threads():
    with pytest.raises(KeyboardInterrupt), progress("Sorting") as monitor:
        raise KeyboardInterrupt
    assert monitor.interrupt.is_set()
