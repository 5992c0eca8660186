import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import lrcore
from lrcore.cli import main
from tests.support import CASES, customers


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def model(tmp_path):
    lrcore.fit(customers(), "y").model.save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_fit_prints_the_table_and_its_findings_apart(tmp_path):
    path, out = CASES / "07b_empty_cross_cell.csv", tmp_path / "model.json"
    result = run(
        "fit",
        path,
        "--target",
        "fault",
        "--cross",
        "site",
        "shift",
        "--no-header",
        "--header",
        "--out",
        out,
    )
    assert result.exit_code == 0
    assert "site=B × shift=night   -1.82813" in " ".join(result.stdout.splitlines()).replace(
        "    ", "   "
    )
    assert "No rows have “site=C × shift=night”" in result.stderr
    assert "No rows have" not in result.stdout
    assert (
        out.read_text(encoding="utf-8")
        == lrcore.fit(path, "fault", crosses=[("site", "shift")]).model.to_json()
    )


def test_predict(model, tmp_path):
    rows = customers(20, seed=1)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    printed = run("predict", model, tmp_path / "rows.csv").stdout
    scored = pd.read_csv(io.StringIO(printed))
    assert list(scored) == [*rows, "p_no", "p_yes", "prediction", "note"]
    np.testing.assert_allclose(scored["p_yes"], lrcore.load(model).predict_proba(rows)["yes"])
    run("predict", model, tmp_path / "rows.csv", "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == printed


def test_a_late_fault_leaves_no_half_file(model, tmp_path, monkeypatch):
    monkeypatch.setattr("lrcore.tables.cells._BATCH_BYTES", 2**12)
    rows, out = tmp_path / "rows.csv", tmp_path / "out.csv"
    rows.write_text("age,spend,plan,region\n" + "30,900,pro,south\n" * 800 + "30,9,00,pro,south\n")
    out.write_text("earlier")
    result = run("predict", model, rows, "--out", out)
    assert (result.exit_code, out.read_text()) == (1, "earlier")
    assert "Line 802 has 5 fields" in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"model.json", "rows.csv", "out.csv"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "absent.csv", "--target", "y"], "Can't open"),
        (["fit", CASES / "14_rare_class.csv", "--target", "y"], "no column “y”"),
        (
            ["fit", CASES / "14_rare_class.csv", "--target", "outcome", "--out", "/absent/m.json"],
            "Can't write",
        ),
        (["predict", CASES / "14_rare_class.csv", CASES / "14_rare_class.csv"], "not a model file"),
    ],
)
def test_errors_go_to_standard_error(arguments, cause):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_the_input_is_never_overwritten(model, tmp_path):
    customers(20).to_csv(rows := tmp_path / "rows.csv")
    assert "is also being read" in run("predict", model, rows, "--out", rows).stderr


def test_importing_lrcore_loads_no_slow_library_that_few_jobs_need():
    slow = {"streamlit", "plotly", "sklearn", "matplotlib", "sqlglot", "clevercsv"}
    slow |= {"scipy.optimize"}
    code = f"import sys, lrcore.cli; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
