"""A scored file holds statsmodels' probabilities, however it comes in and goes out."""

import codecs
import io

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

import lrcore
from lrcore.cli import main
from tests.oracle import Oracle
from tests.support import customers

TRAINING = customers()
ROWS = customers(30, seed=1).drop(columns="y")
COLUMNS = "age,spend,plan,region\n"


@pytest.fixture(scope="module")
def shares():
    return Oracle(TRAINING).probabilities(ROWS)["yes"]


@pytest.fixture
def predict(tmp_path):
    """Runs the command on some bytes, or a file's worth of text, with a model of `training`."""

    def run(content, *options, training=TRAINING, **fitting):
        model, rows = tmp_path / "model.json", tmp_path / "rows"
        lrcore.fit(training, "y", **fitting).model.save(model)
        rows.write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = ["predict", model, rows, *options]
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return run


@pytest.mark.parametrize(
    ("written", "expected"),
    [(",.", ",."), (";,", ";,"), (";.", ";."), ("\t,", "\t,"), ("|.", "|."), (" .", "\t.")],
)
def test_the_scores_follow_the_files_delimiter_and_mark(predict, shares, written, expected):
    delimiter, mark = written
    printed = predict(ROWS.to_csv(sep=delimiter, decimal=mark, index=False), "--decimal", mark)
    scored = pd.read_csv(io.StringIO(printed.stdout), sep=expected[0], decimal=expected[1])
    assert_allclose(scored["p_yes"], shares, atol=1e-6)
    assert scored[list(ROWS)].equals(ROWS)


@pytest.mark.parametrize(
    ("cells", "mark"), [("30,5;900", ","), ("30.5;900", "."), ("30;900", ","), ("30;1.200", ".")]
)
def test_unasked_the_mark_is_the_cells_or_else_trainings_or_the_delimiters(predict, cells, mark):
    training = io.BytesIO(TRAINING.to_csv(sep=";", index=False).encode())
    printed = predict(f"age;spend;plan;region\n{cells};pro;south\n", training=training)
    assert printed.stdout.splitlines()[1].split(";")[4].startswith(f"0{mark}")


def test_standard_input_is_scored(tmp_path, shares):
    lrcore.fit(TRAINING, "y").model.save(model := tmp_path / "model.json")
    printed = CliRunner().invoke(main, ["predict", str(model), "-"], ROWS.to_csv(index=False))
    assert_allclose(pd.read_csv(io.StringIO(printed.stdout))["p_yes"], shares, atol=1e-6)
    assert printed.stderr == "Scored 30 rows.\n"


def test_parquet_is_scored_a_batch_at_a_time(predict, shares, monkeypatch):
    monkeypatch.setattr("lrcore.tables.typed_files._CELLS_AT_ONCE", 28)
    scored = pd.read_csv(io.StringIO(predict(ROWS.to_parquet()).stdout))
    assert list(scored) == [*ROWS, "p_no", "p_yes", "prediction", "note"]
    assert_allclose(scored["p_yes"], shares, atol=1e-6)


def test_a_blank_row_keeps_its_place_and_names_stay_as_typed(predict, shares):
    first, second = ROWS[:2].to_csv(index=False, header=False).splitlines()
    printed = predict(f"age,spend,plan,region,,x,x\n{first},1,2,3\n,,,,,,\n{second},4,5,6\n")
    assert printed.stdout.startswith("age,spend,plan,region,,x,x,p_no,")
    scored = pd.read_csv(io.StringIO(printed.stdout))["p_yes"]
    assert_allclose(scored, [shares[0], float("nan"), shares[1]], atol=1e-6)
    assert "Scored 2 rows." in printed.stderr


@pytest.mark.parametrize("region", ["south", "süd"])
def test_only_a_file_beyond_ascii_gets_a_byte_order_mark(predict, tmp_path, region):
    printed = predict(content := f"{COLUMNS}30,900,pro,{region}\n").stdout_bytes
    predict(content, "--out", tmp_path / "out.csv")
    mark = b"" if region.isascii() else codecs.BOM_UTF8
    assert (tmp_path / "out.csv").read_bytes() == mark + printed


def test_a_workbook_has_numbers_as_numbers_and_all_else_as_text(predict, shares, tmp_path):
    typed = ["00501", "=1+1", "-3,5", "9" * 15, "9" * 16, "0", "", "x" * 32_767]
    rows = ROWS[:8].assign(remark=typed).to_csv(sep=";", decimal=",", index=False)
    predict(rows, "--out", tmp_path / "out.XLSX")
    sheet = openpyxl.load_workbook(io.BytesIO((tmp_path / "out.XLSX").read_bytes())).active
    names, *cells = sheet.values
    scored = pd.DataFrame(cells, columns=names, dtype=object)
    assert_allclose(scored["p_yes"].tolist(), shares[:8], atol=1e-6)
    assert scored["age"].tolist() == ROWS.age[:8].tolist()
    assert scored["remark"].tolist() == [*typed[:2], -3.5, 10**15 - 1, typed[4], 0, None, typed[7]]
    assert sheet["E3"].data_type == "s"
    assert (sheet.freeze_panes, sheet["A1"].font.bold, sheet["A2"].font.bold) == ("A2", True, False)


def test_what_a_workbook_cannot_hold_is_refused(predict, tmp_path, monkeypatch):
    out = tmp_path / "out.xlsx"
    long = ROWS[:3].assign(remark=["", "", "x" * 32_768]).to_csv(index=False)
    assert "32,767 characters at most, and one in row 4" in predict(long, "--out", out).stderr
    monkeypatch.setattr("lrcore.export.workbook.MOST_ROWS", 29)
    assert "holds 29 rows at most" in predict(ROWS.to_csv(index=False), "--out", out).stderr
    assert not out.exists()
    assert predict(ROWS[:29].to_csv(index=False), "--out", out).exit_code == 0


def test_far_means_half_the_training_range_beyond_either_end(predict):
    training = TRAINING.assign(age=TRAINING.age.clip(30, 60))
    rows = COLUMNS + "".join(f"{age},900,pro,south\n" for age in (14.9, 15, 75, 75.1))
    notes = pd.read_csv(io.StringIO(predict(rows, training=training).stdout))["note"]
    assert notes.fillna("").tolist() == [
        "age: far out of range 14.9",
        "",
        "",
        "age: far out of range 75.1",
    ]


def test_an_unseen_combination_is_noted_and_findings_come_by_their_rows(predict):
    training = TRAINING.query("plan != 'pro' or region != 'south'")
    rows = COLUMNS + "30,900,gold,south\n" + "30,900,pro,south\n" * 2 + "30,900,pro,north\n"
    printed = predict(rows, training=training, crosses=[("plan", "region")])
    assert pd.read_csv(io.StringIO(printed.stdout))["note"].fillna("").tolist() == [
        "plan: unseen level gold",
        *["plan × region: unseen combination pro × south"] * 2,
        "",
    ]
    assert [line.partition(" has ")[0] for line in printed.stderr.splitlines()[1:]] == [
        "warning: In 2 rows, “plan × region”",
        "warning: In 1 row, “plan”",
    ]
