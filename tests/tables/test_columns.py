"""Each column's kind and values."""

import io
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import lrcore
from lrcore.tables import formats
from tests.support import found, read

RANDOM = np.random.default_rng(0)


def column(cells, name="x", **options):
    lines = (f'"{cell}";{"ab"[place % 2]}\n' for place, cell in enumerate(cells))
    return read(f"{name};y\n" + "".join(lines), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,283", "1,298"], [0.283, 1.298]),
        (["1.234,5", "12"], [1234.5, 12]),
        (["1,957,170", "1,200"], [1957170, 1200]),
        (["1 234,5", "2\xa0000"], [1234.5, 2000]),
        (["1'234.5", "1,00,000.25"], [1234.5, 100000.25]),
        (["24%", "3.5 %"], [24, 3.5]),
        (["$12.50", "-$3", "($1,200.00)"], [12.5, -3, -1200]),
        (["１２．５", "−3", "4-", "+1e3"], [12.5, -3, -4, 1000]),
        (["12.5 kg", "7 kg"], [12.5, 7]),
        (["1", "", " ", "NA", "N/A", "?", "null", "#DIV/0!", "inf", "2"], [1, *[np.nan] * 8, 2]),
    ],
)
def test_numbers(cells, values):
    table = column(cells)
    np.testing.assert_array_equal(table.frame.x, values)
    assert table.findings == []


def test_where_both_decimal_marks_fit_there_is_a_finding():
    table = column(["1,234", "5,678"])
    assert (table.frame.x[0], len(found(table, "decimal-mark"))) == (1.234, 1)
    assert column(["1,234", "5,678"], decimal=".").frame.x[0] == 1234


def test_a_few_words_among_numbers():
    table = column([*range(0, 40, 3), "about 5", *range(20)])
    assert table.frame.x.isna().sum() == 1
    assert "(“about 5”) count as missing: line 16" in found(table, "words-among-numbers")[0].message


@pytest.mark.parametrize(
    "cells",
    [
        ["2", "4", "5more"],
        ["NA", "None", "EU"],
        ["00501", "10001"],
        ["15363e12", "20480e31"],
        ["10000169349117863715", "10000169349117863716"],
        ["9007199254740993", "9007199254740992"],
    ],
)
def test_categories_stay_as_typed(cells):
    assert column(cells * 4).frame.x.tolist() == cells * 4


def zipf(values, rows=5000):
    shares = 1 / np.arange(1, len(values) + 1)
    return RANDOM.choice(values, rows, p=shares / shares.sum())


@pytest.mark.parametrize(
    ("name", "values", "kind", "is_used"),
    [
        ("dept", zipf(RANDOM.integers(100_000, 130_000, 300)), "category", True),
        ("store_id", RANDOM.integers(1, 40, 500), "category", True),
        ("x", RANDOM.normal(3000, 400, 50_000).astype(int), "number", True),
        (
            "x",
            np.where(RANDOM.random(5000) < 0.9, 0, zipf(RANDOM.integers(100, 99_999, 100))),
            "number",
            True,
        ),
        ("x", zipf([1299, 1499, 1999, 2499, 2999, 3500, 4990, 5000, 9999]), "number", True),
        ("x", zipf(np.arange(1990, 2024)), "number", True),
        ("x", RANDOM.integers(1, 4, 500), "number", True),
        ("x", RANDOM.choice(10**7, 500, replace=False), "number", True),
        ("x", np.sort(RANDOM.integers(1.7e9, 1.8e9, 500)), "number", True),
        ("x", np.arange(1, 21), "number", True),
        ("x", np.arange(1, 101), "number", False),
        ("x", RANDOM.permutation(100) + 500, "number", False),
        ("x", np.sort(RANDOM.integers(1e6, 2e6, 500)), "number", False),
        ("Fallnummer", RANDOM.choice(10**5, 60, replace=False), "number", False),
        ("visit number", np.arange(60) % 4, "number", True),
        ("PassengerId", [7, 3, 90, 12], "number", False),
        ("x", [f"person {n}" for n in range(50)], "category", False),
        ("x", [f"I would like to say {n % 20} things here" for n in range(80)], "category", False),
        ("x", [0.1] * 50, "number", False),
        ("x", [""] * 50, "category", False),
    ],
    ids=range(20),
)
def test_codes_amounts_and_ids(name, values, kind, is_used):
    for table in (column(values, name), lrcore.read_table(pd.DataFrame({name: values}))):
        guess = table[name].guess
        assert (guess.kind, not guess.unusable) == (kind, is_used)
        assert bool(found(table, "left-out")) != is_used


def test_a_column_that_the_user_names_is_used():
    table = column(range(1, 101))
    assert "x" in lrcore.fit(table, "y", features=["x"]).model.kinds
    assert "x" in lrcore.fit(table, "y", kinds={"x": "number"}).model.kinds


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
        "%Y年%m月%d日",
        "%Y-%m-%dT%H:%M:%SZ",
        "%m/%d/%Y %I:%M %p",
        "%a, %d %b %Y %H:%M:%S +0000",
    ],
)
def test_dates_are_recognised_left_out_and_read_on_request(form):
    days = pd.date_range("2024-01-03", periods=40, freq="5D")
    table = column([day.strftime(form) for day in days.to_pydatetime()])
    assert "dates" in found(table, "left-out")[0].message
    assert table.frame.x.tolist() == days.tolist()
    for kind, name in (("month", "%b"), ("weekday", "%a")):
        _, levels = formats.learn(table["x"], kind)
        assert [levels.labels[code] for code in levels.codes] == days.strftime(name).tolist()


def test_an_unclear_order_of_day_and_month_is_asked():
    cells = ["03/04/2024", "05/06/2024"]
    with pytest.raises(lrcore.InputError, match="day first or month first"):
        lrcore.fit(column(cells), "y", kinds={"x": "month"})
    assert column(cells, day_first=True).frame.x.dt.month.tolist() == [4, 6]
    assert column(cells, day_first=False).frame.x.dt.month.tolist() == [3, 5]


def test_any_dtype_of_a_dataframe():
    frame = pd.DataFrame(
        {
            "nullable": pd.array([1, None, 3], "Int64"),
            "arrow": pd.array([1.5, None, 3], "float64[pyarrow]"),
            "flag": pd.array([True, None, False], "boolean"),
            "declared": pd.Categorical([10, None, 2], [10, 2]),
            "mixed": [1, "2.5", None],
            7: pd.to_datetime(["2024-01-01", None, "2024-01-03"], utc=True),
        }
    )
    typed = lrcore.read_table(frame).frame
    assert typed.iloc[0].tolist() == [1, 1.5, "True", "10", 1, pd.Timestamp("2024-01-01")]
    assert typed.isna().sum().tolist() == [1] * 6


def test_typed_numbers_never_follow_another_columns_decimal_comma():
    frame = pd.DataFrame({"typed": [1.125, 2.125], "text": ["0,5", "1,5"]}, dtype=object)
    frame.to_excel(workbook := io.BytesIO(), index=False)
    for table in map(lrcore.read_table, (frame, workbook)):
        assert table.frame.to_numpy().tolist() == [[1.125, 0.5], [2.125, 1.5]]


def test_the_decimal_mark_of_a_nearly_blank_column():
    assert column([""] * 200 + ["3,5", "4,25"] * 20 + [""] * 3000).frame.x.sum() == 155


def test_the_decimal_mark_among_many_spellings_of_missing():
    gaps = ["", "NA", "N/A", "?", "null", "-", "nan", "none", "#N/A"]
    assert column(gaps * 33 + ["0,5", "1,25"] + gaps * 500).frame.x.sum() == 1.75


@pytest.mark.parametrize(
    ("cell", "day"),
    [
        ("Nov-23", "2023-11-01"),
        ("01/2024", "2024-01-01"),
        ("Jan-05-2024", "2024-01-05"),
        ("2024-Jan-05", "2024-01-05"),
        ("05. 01. 2024", "2024-01-05"),
        ("20240105", "2024-01-05"),
        ("2024-01-05 00:00:00 EST", "2024-01-05"),
    ],
)
def test_rarer_spellings_of_dates(cell, day):
    assert column([cell] * 3).frame.x[0] == pd.Timestamp(day)


@pytest.mark.parametrize(
    "cells", [["Market 10", "Junior 12"], ["1:40", "1:80"], ["1.2.10", "1.3.11"]]
)
def test_text_that_is_no_date(cells):
    assert column(cells * 3).frame.x.tolist() == cells * 3


def test_a_weekday_follows_the_local_clock():
    moment = "2024-01-01T08:00:00+09:00"
    for table in (
        column([moment] * 2),
        lrcore.read_table(pd.DataFrame({"x": pd.to_datetime([moment])})),
    ):
        _, levels = formats.learn(table["x"], "weekday")
        assert levels.labels[levels.codes[0]] == "Mon"


def test_unusual_columns_of_a_dataframe_or_parquet_file():
    lists = pd.Series([[1], [2], [1]], dtype=pd.ArrowDtype(pa.list_(pa.int8())))
    frame = pd.DataFrame(
        {
            "tags": lists,
            "big": 10**18 + np.array([0, 1, 0]),
            "wait": pd.to_timedelta([12, 24, 36], "h"),
        }
    )
    for data in (frame, io.BytesIO(frame.to_parquet())):
        typed = lrcore.read_table(data).frame
        assert (typed.tags.nunique(), typed.big.nunique(), typed.wait.tolist()) == (
            2,
            2,
            [0.5, 1, 1.5],
        )


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S.%f",
        "%Y-%m-%dT%H:%M:%S,%fZ",
        "%d.%m.%Y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%b %d, %Y, %I:%M:%S%p",
        "%a, %d %b %Y %H:%M:%S -0530",
        "%d OCT %Y %H:%M:%S",
    ],
)
def test_moments_agree_with_the_standard_library(form):
    seconds = np.random.default_rng(0).integers(0, 27 * 86_400_000, 300) / 1000
    texts = [(datetime(2024, 10, 1) + timedelta(seconds=each)).strftime(form) for each in seconds]
    form = form.replace("-0530", "%z").replace("OCT", "%b")
    expected = pd.to_datetime([datetime.strptime(text, form) for text in texts], utc=True)
    assert column(texts).frame.x.tolist() == expected.tz_localize(None).tolist()


def test_ids_stay_as_typed_in_the_frame():
    cells = [*(f"user{n}" for n in range(40)), "Bob", "BOB"]
    frame = column(cells).frame
    assert (frame.x.tolist(), frame.x.dtype) == (cells, "str")


def test_a_file_with_both_marks_names_the_columns_that_either_fits():
    table = read("a;b;c\n1,5;2.25;110.532\n2,5;3.5;95.092\n")
    (finding,) = found(table, "decimal-mark")
    assert finding.columns == ("a", "c")
    assert "In “c” either mark fits" in finding.message
