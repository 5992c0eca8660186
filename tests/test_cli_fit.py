"""What `lrcore fit` prints, against statsmodels, and that each of its options arrives."""

import io
import re

import pandas as pd
import pytest
from click.testing import CliRunner

import lrcore
from lrcore.cli import main
from tests import checks
from tests.oracle import Oracle
from tests.support import customers


def fit(path, arguments=""):
    result = CliRunner().invoke(
        main, ["fit", str(path), *arguments.split()], catch_exceptions=False
    )
    assert result.exit_code == 0, result.stderr
    return result


@pytest.mark.parametrize("classes", [2, 3])
def test_the_printed_table_and_summary(classes, tmp_path):
    frame = customers(1200, classes).replace("class ", "c", regex=True)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    result, oracle = fit(tmp_path / "rows.csv", "--target y"), Oracle(frame)
    checks.check_coefficients(pd.read_fwf(io.StringIO(result.stdout)), oracle)
    summary = f"1,200 rows, penalty none, log-likelihood {oracle.result.llf:.6f}. Converged in "
    assert result.stderr.startswith(summary)
    header, first, *_ = result.stdout.splitlines()
    assert header.index("term") == first.index("(Intercept)")
    assert header.index("p_value") + len("p_value") == len(first)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("--feature age --feature plan", {"features": ["age", "plan"]}),
        ("--crosses-only --cross age plan", {"features": [], "crosses": [("age", "plan")]}),
        ("--bin age --kind n category", {"binned": ["age"], "kinds": {"n": "category"}}),
        ("--reference plan pro --positive no", {"reference": {"plan": "pro"}, "positive": "no"}),
        ("--counts n --no-intercept", {"counts": "n", "intercept": False}),
        ("--missing drop --min-count 150", {"missing": "drop", "min_count": 150}),
        ("--penalty ridge --strength 2.5", {"penalty": "ridge", "strength": 2.5}),
        ("--solver gd --alpha 0.1 --iterations 0", {"solver": "gd", "alpha": 0.1, "iterations": 0}),
        ("--tolerance 0 --iterations 9", {"tolerance": 0, "iterations": 9}),
    ],
)
def test_each_option_gives_the_librarys_model(arguments, options, tmp_path):
    path, out = tmp_path / "rows.csv", tmp_path / "model.json"
    customers().assign(n=lambda frame: frame.index % 3 + 1).to_csv(path, index=False)
    fit(path, f"--target y --out {out} {arguments}")
    assert out.read_text(encoding="utf-8") == lrcore.fit(path, "y", **options).model.to_json()


def test_the_options_for_reading_arrive(tmp_path):
    frame = customers()
    text = "1|2|3|4|5\n" + frame.to_csv(index=False, header=False, sep="|", decimal=",")
    (tmp_path / "rows.txt").write_text(text, encoding="utf-16")
    arguments = "--encoding utf-16 --delimiter | --decimal , --skip-rows 1 --no-header --target"
    result = CliRunner().invoke(
        main, ["fit", str(tmp_path / "rows.txt"), *arguments.split(), "column 5"]
    )
    assert (
        f"600 rows, penalty none, log-likelihood {Oracle(frame).result.llf:.6f}." in result.stderr
    )


def test_a_bad_ending_is_told_once_and_control_characters_are_escaped(tmp_path):
    customers().replace("pro", "p\x1bro").to_csv(tmp_path / "rows.csv", index=False)
    result = fit(tmp_path / "rows.csv", "--target y --iterations 1")
    assert len(re.findall("optimum after 1 iteration", result.stderr)) == 1
    assert r"plan=p\x1bro " in result.stdout
