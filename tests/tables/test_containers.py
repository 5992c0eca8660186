"""A table reads the same from every kind of file, and no file unpacks past the limit."""

import gzip
import io
import json
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest
import xlwt
from odf import opendocument, table, text

import lrcore
from lrcore import limits
from lrcore.export.scored import ScoredFile
from lrcore.tables import containers, reader
from lrcore.tables.options import Reading
from tests.support import DATA, customers, file, found, read

FRAME = customers(60)
CSV = FRAME.to_csv(index=False).encode()
WRITERS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport}


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def statistical(folder, suffix, frame, **about):
    WRITERS[suffix](frame, path := folder / f"table.{suffix}", **about)
    return path


def sheet(suffix, rows, percentages=(), merged=()):
    """`merged` holds (top, bottom, left, right), counted from 0."""
    cells = {(r, c): x for r, row in enumerate(rows) for c, x in enumerate(row) if x is not None}
    write = {"xlsx": _xlsx, "xls": _xls, "ods": _ods}[suffix]
    write(cells, percentages, merged).save(content := io.BytesIO())
    return content.getvalue()


def _xlsx(cells, percentages, merged):
    book = openpyxl.Workbook()
    for (r, c), value in cells.items():
        cell = book.active.cell(r + 1, c + 1, value)
        cell.number_format = "0.0%" if (r, c) in percentages else '0.0"%"'
    for top, bottom, left, right in merged:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return book


def _xls(cells, percentages, merged):
    book = xlwt.Workbook()
    page = book.add_sheet("Sheet")
    percent, plain = (xlwt.easyxf(num_format_str=form) for form in ("0.0%", '0.0"%"'))
    for (r, c), value in cells.items():
        page.write(r, c, value, percent if (r, c) in percentages else plain)
    for area in merged:
        page.merge(*area)
    return book


def _ods(cells, percentages, merged):
    book, page = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Sheet")
    book.spreadsheet.addElement(page)
    heights = {(top, left): bottom - top + 1 for top, bottom, left, _ in merged}
    height, width = np.max(list(cells), axis=0) + 1
    for r in range(height):
        page.addElement(row := table.TableRow())
        for c in range(width):
            value = cells.get((r, c))
            if value is None:
                cell = table.TableCell()
            elif isinstance(value, str):
                cell = table.TableCell(valuetype="string", numberrowsspanned=heights.get((r, c), 1))
                cell.addElement(text.P(text=value))
            else:
                kind = "percentage" if (r, c) in percentages else "float"
                cell = table.TableCell(valuetype=kind, value=value)
            row.addElement(cell)
    return book


def from_bytes(content, **options):
    return lrcore.read_table(io.BytesIO(content), **options)


ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
ARFF = (
    "% é\n@RELATION r\n@attribute age real\n@attribute 'spend' NUMERIC\n@attribute plan "
    "{basic, plus, pro}\n@attribute region string\n@attribute y {no,yes}\n@data\n"
) + FRAME.to_csv(index=False, header=False)
FILES = {
    "gzip": gzip.compress(CSV, mtime=0),
    "zip": zipped({"d/T.CSV": CSV, "__MACOSX/d/._T.CSV": "x", ".DS_Store": "x", "a.pdf": "x"}),
    "workbook in a zip": zipped({"t.xlsx": sheet("xlsx", ROWS)}),
    "xls": sheet("xls", ROWS),
    "ods": sheet("ods", ROWS),
    "arff": ARFF.encode(),
}


@pytest.mark.parametrize("kind", [*FILES, *WRITERS])
def test_every_container_reads_and_scores_as_the_csv(kind, tmp_path):
    content = FILES.get(kind) or statistical(tmp_path, kind, FRAME).read_bytes()
    ours = from_bytes(content)
    pd.testing.assert_frame_equal(ours.frame, from_bytes(CSV).frame)
    assert ours.findings == []
    model = lrcore.fit(FRAME, "y").model
    scored = pd.read_csv(io.BytesIO(ScoredFile(model, io.BytesIO(content)).whole()))
    np.testing.assert_allclose(scored["p_yes"], model.predict_proba(FRAME)["yes"])


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labels_of_values_and_variables(suffix, tmp_path):
    frame = pd.DataFrame({"plan": [2, 1, 3, 1, 2], "mood": [1, 2, 3, 4, 5]}, dtype="int32")
    labels = {"plan": {1: "small", 2: "medium"}, "mood": {1: "awful", 5: "great"}}
    about = {"variable_value_labels": labels, "column_labels": {"plan": "Size of plan"}}
    ours = lrcore.read_table(statistical(tmp_path, suffix, frame, **about))
    assert ours.frame.plan.tolist() == ["medium", "small", "3", "small", "medium"]
    assert list(ours.frame.plan.cat.categories) == ["small", "medium", "3"]
    assert ours.frame.mood.tolist() == [1, 2, 3, 4, 5]
    assert ours.labels == {"plan": "Size of plan"}


def test_declared_missing_values_and_dates(tmp_path):
    frame = pd.DataFrame({"x": [1.5, 7, 2, 8], "day": pd.date_range("2024-01-30", periods=4)})
    path = statistical(tmp_path, "sav", frame, missing_ranges={"x": [{"lo": 7, "hi": 8}]})
    ours = lrcore.read_table(path).frame
    np.testing.assert_array_equal(ours.x, [1.5, np.nan, 2, np.nan])
    assert ours.day.tolist() == frame.day.tolist()


def test_arff_with_dates_quotes_gaps_and_sparse_rows():
    ours = read(
        "@relation r\n@attribute 'the day' date \"yyyy-MM-dd\"\n@attribute x numeric\n"
        "@attribute town {'São Paulo',Oslo}\n@data\n2024-01-31,?,Oslo\n{0 2024-02-01}\n"
    ).frame
    assert ours["the day"].dt.day.tolist() == [31, 1]
    np.testing.assert_array_equal(ours.x, [np.nan, 0])
    assert ours.town.tolist() == ["Oslo", "São Paulo"]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_merged_and_percent_cells(suffix):
    rows = [
        [None, "Results"],
        [None, "site", "share", "plain"],
        [None, "North", 0.07, 0.5],
        [None, None, "12.5%", 1.5],
        [None, None, 0.01125, 2.5],
        [None, "South", 1.5, 3.5],
        [None, None, None, 4.5],
    ]
    percentages, merged = [(2, 2), (4, 2), (5, 2)], [(0, 0, 1, 3), (2, 4, 1, 1), (5, 6, 1, 1)]
    ours = from_bytes(sheet(suffix, rows, percentages, merged)).frame
    assert ours.site.tolist() == ["North"] * 3 + ["South"] * 2
    np.testing.assert_array_equal(ours.share, [7, 12.5, 1.125, 150, np.nan])
    assert ours.plain.tolist() == [0.5, 1.5, 2.5, 3.5, 4.5]


def test_a_version_1_model_reads_a_percent_cell_as_it_did():
    rows = FRAME[["age", "y"]].assign(age=FRAME.age / 100)
    workbook = sheet("xlsx", [list(rows), *rows.to_numpy()], [(r + 1, 0) for r in rows.index])
    saved = json.loads(lrcore.fit(rows, "y").model.to_json())
    del saved["formats"]
    saved |= {"format_version": 1, "origin": {"columns": list(rows)}}
    old = lrcore.load(file(json.dumps(saved)))
    for model in (old, lrcore.load(file(old.to_json()))):
        expected = model.predict_proba(rows)["yes"]
        np.testing.assert_allclose(model.predict_proba(io.BytesIO(workbook))["yes"], expected)
        scored = ScoredFile(model, io.BytesIO(workbook)).whole()
        np.testing.assert_allclose(pd.read_csv(io.BytesIO(scored))["p_yes"], expected)


def test_statas_short_floats_are_the_decimals_that_were_typed():
    pd.DataFrame({"x": np.float32([5.1, np.nan, 0.2])}).to_stata(content := io.BytesIO())
    np.testing.assert_array_equal(lrcore.read_table(content).frame.x, [5.1, np.nan, 0.2])


def test_sheets_are_offered_when_the_first_is_refused():
    with pd.ExcelWriter(content := io.BytesIO(), engine="openpyxl") as writer:
        pd.DataFrame({"Read me": ["Ask Ann", "or Bob"]}).to_excel(
            writer, sheet_name="Notes", index=False
        )
        pd.DataFrame([["a", "b", None], *[[1, 2, None]] * 20, [1, 2, 3]]).to_excel(
            writer, sheet_name="Ragged", index=False, header=False
        )
        FRAME.to_excel(writer, sheet_name="Data", index=False)
    with pytest.raises(lrcore.InputError, match="“Notes”, “Ragged” and “Data”, “Ragged” was read"):
        lrcore.read_table(content)
    assert reader.sheets_of(content) == ["Notes", "Ragged", "Data"]
    assert len(lrcore.read_table(content, sheet="Data")) == len(FRAME)


def test_a_zip_offers_its_tables_and_opens_the_largest():
    content = zipped({"README.txt": "About the data", "train.csv": CSV, "test.csv": "a,b\n1,2\n"})
    ours = from_bytes(content)
    assert (len(ours), ours.reading.sheet, len(found(ours, "sheet"))) == (60, "train.csv", 1)
    assert reader.sheets_of(io.BytesIO(content)) == ours.sheets
    assert list(from_bytes(content, sheet="test.csv").frame) == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"word/document.xml": "<a/>"}), "holds no CSV file"),
        (gzip.compress(gzip.compress(CSV)), "holds another archive"),
        (gzip.compress(CSV)[:-40], "gzip file is damaged"),
        (ARFF.replace("pro}", "gold}").encode(), "ARFF file can't be read, at line"),
    ],
    ids=range(4),
)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(lrcore.InputError, match=cause):
        from_bytes(content)


@pytest.mark.parametrize("kind", ["gzip", "zip", "xls", "ods", *WRITERS])
def test_a_file_that_was_cut_short_is_refused(kind, tmp_path):
    content = FILES.get(kind) or statistical(tmp_path, kind, FRAME).read_bytes()
    with pytest.raises(lrcore.InputError):
        from_bytes(content[:300])


def test_nothing_unpacks_past_the_limit(monkeypatch, tmp_path):
    monkeypatch.setenv(limits.SETTING, "16")
    large = b"a,b\n" + b"1,2\n" * limits.MB
    with zipfile.ZipFile(DATA / "forms" / "50_open_document.ods") as source:
        parts = {name: source.read(name) for name in source.namelist()}
    parts["content.xml"] = parts["content.xml"].replace(
        b"<table:table-row", b'<table:table-row table:number-rows-repeated="9999"'
    )
    attributes = "".join(f"@attribute a{n} numeric\n" for n in range(1000))
    zeros = pd.DataFrame(np.zeros((60_000, 10))).add_prefix("x")
    for content in (
        gzip.compress(large),
        zipped({"a.csv": large}),
        zipped(parts),
        sheet("xls", [[1], *[[]] * 60_000, [None] * 200 + [1]]),
        statistical(tmp_path, "sav", zeros, compress=True).read_bytes(),
        ("@relation r\n" + attributes + "@data\n" + "{0 1}\n" * 1000).encode(),
    ):
        assert len(content) < limits.MB / 4
        with pytest.raises(limits.NoRoomError, match=r"(Unpacked|farthest cell), "):
            from_bytes(content)


def test_parquet_keeps_far_dates_and_long_whole_numbers():
    days, ids = [datetime(1600, 1, 1), None, datetime(2400, 5, 6)], [2**53 + 1, None, 2**53]
    columns = pa.table({"day": pa.array(days, pa.timestamp("us")), "code": ids})
    pyarrow.parquet.write_table(
        columns, content := io.BytesIO(), use_deprecated_int96_timestamps=True
    )
    ours = lrcore.read_table(content).frame.dropna()
    assert ours.day.dt.year.tolist() == [1600, 2400]
    assert ours.code.tolist() == ["9007199254740993", "9007199254740992"]


@pytest.mark.parametrize(
    ("encoding", "town"),
    [
        ("cp932", "東京"),
        ("cp949", "서울"),
        ("cp1250", "Łódź"),
        ("cp1251", "Омск"),
        ("mac_roman", "Köln"),
    ],
)
def test_an_encoding_on_request_and_its_preview(encoding, town):
    content = file("x,town\n" + "1,Oslo\n" * 50 + f"2,{town}\n", encoding)
    assert lrcore.read_table(content, encoding=encoding).frame.town.iloc[-1] == town
    assert reader.first_lines(content, Reading(encoding)).endswith(f"1,Oslo\n2,{town}")
    assert "\ufffd" in reader.first_lines(content, Reading("utf-8"))


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.csv": content})])
def test_an_archive_may_unpack_to_the_limit(pack, monkeypatch):
    monkeypatch.setenv(limits.SETTING, "8")
    unpacked = containers.unpack(pa.BufferReader(pack(b"a" * limits.MB)), Reading())
    assert unpacked.data.size() == limits.MB
    with pytest.raises(limits.NoRoomError, match="Unpacked, "):
        containers.unpack(pa.BufferReader(pack(b"a" * (limits.MB + 1))), Reading())


@pytest.mark.parametrize(
    ("kind", "size"),
    [
        ("parquet", 8 * 2 * 1000),
        ("dta", 8 * 2 * 1000),
        ("xpt", 8 * 2 * 1000),
        ("arff", 32 * 2 * 1004),
    ],
)
def test_a_typed_file_may_unpack_to_the_limit(kind, size, monkeypatch, tmp_path):
    frame = pd.DataFrame({"a": np.arange(1000) % 2, "b": 1}, dtype="int32")
    if kind == "arff":
        content = b"@relation r\n@attribute a real\n@attribute b real\n@data\n" + b"0,1\n" * 1000
    else:
        content = (
            statistical(tmp_path, kind, frame).read_bytes()
            if kind in WRITERS
            else frame.to_parquet()
        )
    monkeypatch.setattr(limits, "max_unpacked_bytes", lambda: size)
    assert len(from_bytes(content)) == 1000
    monkeypatch.setattr(limits, "max_unpacked_bytes", lambda: size - 1)
    with pytest.raises(limits.NoRoomError, match="Unpacked, "):
        from_bytes(content)


@pytest.mark.parametrize(("codes", "kind"), [([1, 2, 3, 4], "number"), ([1, 2, 3], "category")])
def test_codes_are_categories_if_most_have_labels(codes, kind, tmp_path):
    about = {"variable_value_labels": {"x": {1: "low", 2: "high", 7: "unused"}}}
    path = statistical(tmp_path, "sav", pd.DataFrame({"x": codes}, dtype=float), **about)
    assert lrcore.read_table(path)["x"].guess.kind == kind


def test_a_parquet_file_leaves_out_an_unnamed_index():
    assert list(from_bytes(FRAME.iloc[[5, 1, 2]].to_parquet()).frame) == list(FRAME)


def test_an_arff_file_in_another_encoding_is_refused():
    with pytest.raises(lrcore.InputError, match="isn't valid UTF-8 text"):
        from_bytes(ARFF.encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_merged_range_fills_its_own_rows_and_a_percentage_keeps_its_digits(suffix):
    rows = [["x", "site"], [0.123456789012345, "a"], [1, None], [2, None], [3, "b"], [4, None]]
    ours = from_bytes(sheet(suffix, rows, [(1, 0)], [(1, 2, 1, 1)])).frame
    assert ours.site.isna().tolist() == [False, False, True, False, True]
    assert ours.x.tolist() == [12.3456789012345, 1, 2, 3, 4]


def test_a_zip_of_two_tables_offers_both_and_a_refusal_names_the_one_read():
    content = zipped({"a.csv": "x,y\n" * 9, "b.csv": "x,y\n1,2\n"})
    assert reader.sheets_of(io.BytesIO(content)) == ["a.csv", "b.csv"]
    with pytest.raises(lrcore.InputError, match=r"“a.csv” was read\.$"):
        from_bytes(zipped({"a.csv": "x,y\n" + "\n" * 9, "b.csv": "x,y\n1,2\n"}))
    assert from_bytes(content, sheet=1).findings == from_bytes(b"x,y\n1,2\n").findings
