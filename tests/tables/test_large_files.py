"""A long file is split batch by batch, and no cell's meaning may depend on where it falls."""

import io
import os
import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lrcore
from lrcore import moments, parallel
from lrcore.export import spreadsheet
from lrcore.export.scored import ScoredFile
from lrcore.tables import cells, dates, gathering, guess, marks, numbers, text_column
from tests.support import customers, file, found, read

ROWS = 1500
COLUMNS = {
    "fractions": lambda x: f"{x * 100:.4f}",
    "three decimals": lambda x: f"{1 + abs(x) * 100:.3f}",
    "decimal comma": lambda x: f"{x * 100:.2f}".replace(".", ","),
    "padded": lambda x: f" {x:.5f}",
    "whole": lambda x: f"{x * 1e5:.0f}",
    "levels": lambda x: f"level {x * 3:.0f}",
    "names": lambda x: f"name {x}",
}
STRAYS = ["", " ", "NA", "?", "inf", "refused", "1,234.5", "1.500", "007", "12.5", "é", "2\n3"]


@pytest.fixture(scope="module", autouse=True)
def small_batches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells, "_BATCH_BYTES", 2**12)
        yield


def text_of(columns):
    return pd.DataFrame(columns).to_csv(sep=";", index=False)


def drawn(kind, seed=0):
    return [COLUMNS[kind](x) for x in np.random.default_rng(seed).normal(size=ROWS)]


@settings(max_examples=60)
@given(st.data())
def test_the_short_cuts_give_what_the_plain_path_gives(data):
    kinds = data.draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=3, unique=True))
    columns = {kind: drawn(kind, seed) for seed, kind in enumerate(kinds)}
    for column in columns.values():
        for place in data.draw(st.lists(st.integers(0, ROWS - 1), max_size=2)):
            column[place] = data.draw(st.sampled_from(STRAYS))
    text = text_of({"y": ["no", "yes"] * (ROWS // 2), **columns})
    batched = read(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells, "_BATCH_BYTES", 2**20)
        patch.setattr(cells, "holds_any", lambda *_: True)
        patch.setattr(gathering, "_measured", lambda *_: None)
        patch.setattr(numbers, "_plainly_has_points", lambda *_: False)
        patch.setattr(marks, "_RUN_LENGTH", ROWS)
        patch.setattr(text_column, "PEEK", ROWS)
        patch.setattr(guess, "PEEK", ROWS)
        whole = read(text)
    pd.testing.assert_frame_equal(batched.frame, whole.frame)
    assert batched.lines.tolist() == whole.lines.tolist()
    assert found(batched, "words-among-numbers") == found(whole, "words-among-numbers")


def test_threads_give_what_one_thread_gives(monkeypatch):
    text = text_of({kind: drawn(kind) for kind in COLUMNS})
    alone = read(text).frame
    monkeypatch.setattr(parallel, "MANY_ROWS", 0)
    pd.testing.assert_frame_equal(read(text).frame, alone)


@given(st.lists(st.text(' \t\r\n=+-@＝＠",1a', max_size=4), min_size=1, max_size=4))
def test_a_look_at_the_bytes_misses_no_cell_that_needs_escaping(texts):
    quick = spreadsheet.Csv().lines([pa.array(texts)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spreadsheet, "holds_any", lambda *_: True)
        assert spreadsheet.Csv().lines([pa.array(texts)]) == quick


@pytest.mark.parametrize(
    "form", ["%Y-%m-%dT%H:%M:%S+02:00", "%d/%m/%Y %H:%M", "%b %d, %Y %I:%M %p"]
)
def test_days_and_clocks_read_apart_give_the_whole_moment(form):
    texts = pd.date_range("2023-12-25", periods=200, freq="25013s").strftime(form).tolist()
    whole = [moments.read_date(text, "days", (), True, 1950, None, False) for text in texts]
    assert not np.isnan(whole).any()
    np.testing.assert_allclose(dates.parse(pa.array(texts), True, False), whole, atol=1e-8, rtol=0)


@pytest.mark.parametrize(
    ("kind", "late", "value"),
    [
        ("fractions", "NA", np.nan),
        ("fractions", "refused", np.nan),
        ("fractions", "1,234.5", 1234.5),
        ("decimal comma", "1.234,5", 1234.5),
        ("whole", "12.5", 12.5),
        ("padded", " ? ", np.nan),
    ],
)
def test_a_late_cell_of_another_form(kind, late, value):
    column = drawn(kind)
    expected = [float(cell.replace(",", ".")) for cell in column]
    column[-20], expected[-20] = late, value
    table = read(text_of({"x": column, "y": 1}))
    np.testing.assert_array_equal(table.frame.x, expected)
    words = [finding.message for finding in found(table, "words-among-numbers")]
    assert any(f"line {ROWS - 18}" in message for message in words) == (late == "refused")


def test_a_late_decimal_comma_makes_thousands_of_the_points_above_it():
    column = drawn("three decimals")
    table = read(text_of({"x": column, "z": [""] * (ROWS - 2) + ["0,5", "1,25"], "y": 1}))
    assert table.frame.x.tolist() == [float(cell.replace(".", "")) for cell in column]


@pytest.mark.parametrize("place", [200, 337, 1100])
def test_one_cell_anywhere_proves_a_decimal_point(place):
    column = drawn("three decimals")
    column[place] = "12.5"
    table = read(text_of({"x": column, "z": drawn("decimal comma")}))
    assert table.frame.x.tolist() == list(map(float, column))


def test_a_late_leading_zero_keeps_every_code_as_typed():
    column = [f"{10_000 + row % 400}" for row in range(ROWS - 1)] + ["00501"]
    assert read(text_of({"x": column, "y": 1})).frame.x.tolist() == column


def test_dates_written_as_whole_numbers_stay_dates():
    days = pd.date_range("2020-01-01", periods=ROWS)
    assert read(text_of({"x": days.strftime("%Y%m%d"), "y": 1})).frame.x.tolist() == days.tolist()


def test_numbers_used_as_categories_keep_their_marks_for_missing():
    column = [f"{row % 400}.5" for row in range(ROWS - 3)] + ["?", "", "NA"]
    levels = read(text_of({"x": column, "y": 1}))["x"].levels
    assert [levels.labels[code] for code in levels.codes] == column


@pytest.mark.parametrize(
    ("encoding", "cities"),
    [
        ("gbk", ["北京市朝阳区", "上海市浦东新区"]),
        ("big5", ["臺北市中正區", "高雄市三民區"]),
        ("cp1252", ["Zürich", "Besançon"]),
        ("utf-16-le", ["Zürich", "北京市"]),
    ],
)
def test_an_encoding_is_found_however_late_it_shows(encoding, cities):
    text = "x,city\n" + "1,none\n" * 50_000 + "".join(f"2,{city}\n" for city in cities * 50)
    assert lrcore.read_table(file(text, encoding)).frame.city[-2:].tolist() == cities


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # Arrow's callback
@pytest.mark.parametrize("row", [b"2,Z\xfcrich\n", b"Z\xfcrich\n"], ids=["whole", "short"])
def test_late_bytes_of_another_encoding_are_refused(row):
    content = "x,city\n1,Málaga\n".encode() + b"1,none\n" * 200_000 + row
    with pytest.raises(lrcore.InputError, match="isn't valid UTF-8"):
        lrcore.read_table(io.BytesIO(content))


@pytest.mark.parametrize("stray", ["x;y", " x ;y", ";", "\u00a0; ", "Subtotal;12"])
def test_a_stray_row_deep_in_the_file(stray):
    lines = text_of({"x": drawn("fractions"), "y": 1}).splitlines()
    table = read("\n".join([*lines[:900], stray, *lines[900:]]))
    assert (len(table), *table.left_out.values()) == (ROWS, [901])


def test_a_file_to_score_with_whole_batches_of_empty_rows():
    rows = customers(100)
    model, lines = lrcore.fit(rows, "y").model, rows.to_csv(index=False).splitlines()
    scored = ScoredFile(model, file("\n".join([*lines[:50], *[",,,,"] * 5000, *lines[50:]])))
    shares = pd.read_csv(io.BytesIO(scored.whole()))["p_yes"]
    assert np.flatnonzero(shares.isna()).tolist() == list(range(49, 5049))
    np.testing.assert_allclose(shares.dropna(), model.predict_proba(rows)["yes"])


@pytest.mark.parametrize("stream", [io.BytesIO, pa.BufferReader])
def test_scoring_reports_its_progress(stream):
    model = lrcore.fit(customers(100), "y").model
    content, fractions = customers(15_000).to_csv(index=False).encode(), []
    ScoredFile(model, stream(content), progress=fractions.append).whole()
    assert fractions == sorted(fractions)
    assert fractions[0] < fractions[-1] == 1


def test_a_file_to_score_may_show_its_encoding_after_megabytes():
    model = lrcore.fit(customers(100), "y").model
    row = "40,900,pro,north,{}\n"
    text = (
        "age,spend,plan,region,who\n" + row.format("x" * 2000) * 4500 + row.format("Besançon") * 9
    )
    assert "Besançon".encode() in ScoredFile(model, file(text, "cp1252")).whole()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_path_may_be_a_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    threading.Thread(target=path.write_text, args=["x,y\n1,a\n2,b\n"], daemon=True).start()
    assert lrcore.read_table(path).frame.x.tolist() == [1, 2]


def test_only_the_empty_lines_that_end_a_file_to_score_are_no_rows():
    model = lrcore.fit(customers(), "y", features=["age", "spend"]).model
    scored = model.score(file("age,spend\n" + "40,100\n\n" * 2000 + "40,100\n\n\n"))
    assert scored["p_yes"].notna().tolist() == [True, False] * 2000 + [True]


def test_the_decimal_mark_is_judged_from_all_over_a_column():
    """The first rows were pasted in from elsewhere."""
    cells = [f"{row}.5" if row < 100 else f"{row},5" for row in range(4000)]
    table = read("price;y\n" + "".join(f"{cell};{len(cell) % 2}\n" for cell in cells))
    assert (table.reading.decimal, table.frame["price"].iloc[-1]) == (",", 3999.5)
