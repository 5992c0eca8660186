"""The scored file, from the page's side and the command's."""

import csv
import io
import re
import subprocess
import sys
import tempfile
from unittest import mock

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import lrcore
from lrcore.cli import main
from lrcore.export.scored import ScoredFile
from lrcore.export.spreadsheet import Csv, write_for_excel
from lrcore.export.workbook import MOST_ROWS
from lrcore.tables import typed_files
from tests.support import ROOT, customers, file


@pytest.fixture(scope="module")
def model():
    return lrcore.fit(customers(), "y").model


@pytest.fixture
def predict(model, tmp_path):
    model.save(tmp_path / "model.json")

    def run(content, *options):
        (tmp_path / "rows").write_bytes(content)
        arguments = ["predict", tmp_path / "model.json", tmp_path / "rows", *options]
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result

    return run


@pytest.mark.parametrize(("sep", "decimal"), [",.", ";,", ";.", "\t,", "\t.", "|.", ",,"])
def test_it_keeps_the_delimiter_and_the_decimal_mark(model, sep, decimal):
    rows = customers(20, seed=1)
    content = ScoredFile(model, file(rows.to_csv(sep=sep, decimal=decimal, index=False))).whole()
    scored = pd.read_csv(io.BytesIO(content), sep=sep, decimal=decimal, encoding="utf-8-sig")
    pd.testing.assert_frame_equal(scored[rows.columns], rows)
    assert_allclose(scored["p_yes"], model.predict_proba(rows)["yes"], rtol=1e-12)


def test_semicolons_with_only_whole_numbers_get_decimal_commas(model):
    content = ScoredFile(model, file("age;spend;plan;region\n30;900;pro;south\n")).whole()
    assert re.search(rb";south;0,\d+;0,\d+;", content)


@pytest.mark.parametrize("ending", ["", "\n", "\n\n\n"])
def test_rows_line_up_with_the_input(model, ending):
    lines = [
        "name,age,spend,plan,region",
        ",,,,",
        *(f"{name},30,200,pro,south" for name in "abcde"),
        "",
        "Total,31,,pro,south",
        "name,age,spend,plan,region",
        "Max,181,1000,,",
        ",,,,",
    ]
    text = "\n".join(lines) + ending
    written = ScoredFile(model, file(text)).whole().decode().splitlines()
    assert all(new.startswith(old) for old, new in zip(lines, written, strict=True))
    scored = pd.read_csv(io.StringIO("\n".join(written)))
    assert np.flatnonzero(scored["p_yes"].isna()).tolist() == [0, 6, 8, 10]
    assert_allclose(model.score(file(text))["p_yes"], scored["p_yes"])
    with pytest.warns(lrcore.ScoringWarning):
        assert_allclose(model.predict_proba(file(text))["yes"], scored["p_yes"].dropna())


def test_a_first_row_of_unseen_levels_is_no_header():
    model = lrcore.fit(customers(), "y", features=["plan", "region"]).model
    scored = model.score(file("plan,region\ntrial,east\n" + "pro,south\nplus,north\n" * 10))
    assert (len(scored), scored["note"][0].count("unseen")) == (21, 2)


@given(
    st.lists(st.text('=+-@,;\t|\r\n" a1', max_size=8), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from(",;\t|"),
)
def test_no_formula_starts_a_cell_whichever_delimiter_splits_it(cells, written, split):
    columns = [pa.array([cell]) for cell in ["id", *cells]]
    text = Csv(written).lines(columns).decode()
    for row in csv.reader(io.StringIO(text, newline=""), delimiter=split):
        for cell in row:
            start = re.split(rf'["{written}]', cell.lstrip())[0] or cell.lstrip()
            assert not re.match(r"[=@]|[-+](?![\d,\s]*$)", start), (text, cell)
    (back,) = csv.reader(io.StringIO(text, newline=""), delimiter=written)
    assert [cell.replace("'", "") for cell in back[1:]] == cells


def test_text_that_holds_no_formula_is_left_alone():
    cells = ["51.5; -0.12", "a;b", "x - y", "1,-2", "a, =b"]
    text = Csv().lines([pa.array(cells)]).decode()
    assert [row[0] for row in csv.reader(io.StringIO(text))] == cells


@pytest.mark.parametrize("chunks", [[b"a", b"b"], [b"a", "é".encode(), b"c"], ["é".encode()]])
def test_a_byte_order_mark_comes_first_if_any_text_needs_it(chunks):
    write_for_excel(chunks, sink := io.BytesIO(), io.BytesIO())
    text = b"".join(chunks).decode()
    assert sink.getvalue() == text.encode("ascii" if text.isascii() else "utf-8-sig")


ROWS = "id;age;spend;plan;region\n00501;30,5;900;pro;south\n=1+1;-4;;pro;Zürich\n;;;;\n".encode()


def test_out_has_the_pages_bytes_follows_a_link_and_keeps_permissions(model, predict, tmp_path):
    target, link = tmp_path / "private.csv", tmp_path / "link.csv"
    target.touch(0o600)
    link.symlink_to(target)
    predict(ROWS, "--out", link)
    assert target.read_bytes() == ScoredFile(model, io.BytesIO(ROWS)).whole()
    assert target.read_bytes() == b"\xef\xbb\xbf" + predict(ROWS).stdout_bytes
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_workbook_has_numbers_as_numbers_and_no_formula(model, predict, tmp_path):
    predict(ROWS, "--out", tmp_path / "scored.XLSX")
    sheet = openpyxl.load_workbook(tmp_path / "scored.XLSX").active
    header, first, second = sheet.iter_rows(max_row=3, values_only=True)
    assert header[5:] == ("p_no", "p_yes", "prediction", "note")
    assert (first[:3], second[:3]) == (("00501", 30.5, 900), ("=1+1", -4, None))
    assert sheet["A3"].data_type == "s"
    assert_allclose([first[6], second[6]], model.score(io.BytesIO(ROWS))["p_yes"][:2], rtol=1e-14)


def test_a_pipe_as_the_file_to_score(predict, tmp_path):
    expected = predict(ROWS).stdout_bytes
    command = [sys.executable, "-c", "from lrcore.cli import main; main()", "predict"]
    command += [tmp_path / "model.json", "/dev/stdin"]
    assert subprocess.check_output(command, input=ROWS, cwd=ROOT) == expected


def test_parquet_is_streamed_past_the_limit_on_size(model, predict, monkeypatch):
    rows = customers(40_000).assign(id=pd.array([2**53 + 1, None] * 20_000), x=np.float32(29.7))
    content = rows.to_parquet()
    whole = ScoredFile(model, io.BytesIO(content)).whole()
    monkeypatch.setattr(typed_files, "_CELLS_AT_ONCE", 30_000)
    monkeypatch.setenv("LRCORE_MEMORY_MB", "1")
    with pytest.raises(lrcore.InputError, match="limit"):
        ScoredFile(model, io.BytesIO(content)).whole()
    assert predict(content).stdout_bytes == whole
    assert b",9007199254740993,29.7," in whole.splitlines()[1]


def test_the_command_takes_a_date_order_and_gives_dates_as_reasons(predict, tmp_path):
    frame = customers().sort_values("y").assign(day=pd.date_range("2023-01-01", periods=600))
    fit = lrcore.fit(frame, "y", features=["day"], kinds={"day": "days"})
    fit.model.save(tmp_path / "model.json")
    printed = predict(b"day\n03/08/2024\n", "--day-first", "--reasons").stdout
    assert ",yes,,day=2024-08-03,," in printed


def test_a_file_with_no_row_to_score_is_refused(model, predict):
    with pytest.raises(lrcore.InputError, match="no rows of data"):
        ScoredFile(model, file("age,spend,plan,region\n" * 2)).whole()
    assert predict(customers(0).to_parquet()).stdout.endswith("y,p_no,p_yes,prediction,note\n")


def test_parquet_reports_the_share_of_its_rows_that_are_read(model, monkeypatch):
    monkeypatch.setattr(typed_files, "_CELLS_AT_ONCE", 10)
    content, fractions = io.BytesIO(customers(8).to_parquet()), []
    ScoredFile(model, content, trusted=True, progress=fractions.append).whole()
    assert fractions == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize("trusted", [False, True])
def test_only_the_users_own_workbook_may_touch_the_disk(model, trusted):
    with mock.patch("tempfile.mkstemp", wraps=tempfile.mkstemp) as on_disk:
        ScoredFile(model, io.BytesIO(ROWS), trusted=trusted).write_workbook(sink := io.BytesIO())
    assert on_disk.called == trusted
    (columns,) = openpyxl.load_workbook(sink).active.column_dimensions.values()
    assert (columns.min, columns.max, int(columns.width)) == (1, 9, 14)
    assert MOST_ROWS == openpyxl.xml.constants.MAX_ROW - 1


def test_a_workbook_of_many_batches_has_one_header(model, monkeypatch):
    monkeypatch.setattr("lrcore.tables.cells._BATCH_BYTES", 200)
    rows = customers(30)
    ScoredFile(model, file(rows.to_csv(index=False))).write_workbook(sink := io.BytesIO())
    assert pd.read_excel(sink, engine="openpyxl")["age"].tolist() == rows["age"].tolist()
