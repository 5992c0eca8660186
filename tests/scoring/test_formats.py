"""A format reads a cell alike in the library, in Python and in SQL, or says that it can't."""

import datetime
import random
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import lrcore
from lrcore import moments, numerals, spelling
from lrcore.sql.dialects import DIALECTS
from lrcore.sql.expressions import when
from lrcore.sql.lookups import Listed
from lrcore.sql.query import Query
from lrcore.tables import formats
from lrcore.tables.formats import CategoryFormat, Convention
from lrcore.tables.formats.date import DateFormat
from lrcore.tables.levels import Levels

UNREAD = "can't be read"
PORTABLE = {"partial": partial, **vars(spelling), **vars(numerals), **vars(moments)}


def column(cells):
    return lrcore.read_table(pd.DataFrame({"x": cells}))["x"]


def listed(values):
    if isinstance(values, Levels):
        return [values.labels[code] for code in values.codes]
    return [None if np.isnan(value) else value for value in values]


def in_library(format, cells):
    read = format.read(column(cells), Convention())
    doubted = {row for doubt in read.doubts for row in doubt.rows}
    return [UNREAD if row in doubted else value for row, value in enumerate(listed(read.values))]


def in_python(format, cells):
    read = eval(format.python(), PORTABLE)

    def attempt(cell):
        try:
            return read(cell)
        except ValueError:
            return UNREAD

    return [attempt(cell) for cell in cells]


def in_sql(engine, formats, columns):
    """Each format on its own column, in one query, as Spark takes a while to start on one."""
    table = {f"x{index}": pa.array(cells) for index, cells in enumerate(columns)}
    engine.load("cells", pa.table({"id": range(len(columns[0])), **table}))
    query = Query(DIALECTS[engine.dialect], Listed())
    outputs = {}
    for name, format in zip(table, formats, strict=True):
        outputs[f"{name}_value"] = type(format)(**vars(format) | {"column": name}).sql(query)
        outputs[f"{name}_fits"] = when({query.conditions[-1]: 1}, 0)
    found = engine.run(query.select("cells", outputs)).sort_values("id")
    return [
        [
            (None if pd.isna(value) else value) if fits else UNREAD
            for value, fits in zip(found[f"{name}_value"], found[f"{name}_fits"], strict=True)
        ]
        for name in table
    ]


def same(cells, found, expected):
    expected = [pytest.approx(x, rel=1e-13) if isinstance(x, float) else x for x in expected]
    assert [each for each in zip(cells, found, expected, strict=True) if each[1] != each[2]] == []


# What training held, then other cells with what they must give.
NUMBERS = {
    "plain": (
        {"1.5": 1.5, "-2": -2, "3e2": 300},
        {" 7\t": 7, "NA": None, "1,900": UNREAD, "2,45": UNREAD, "$3": UNREAD, "1e999": UNREAD},
    ),
    "dollars": (
        {"$1,250.00": 1250, "($3.50)": -3.5, "-$12": -12},
        {"1,900": 1900, "12.5": 12.5, "2,45": UNREAD, "€5": UNREAD, "$": UNREAD, "1$2": UNREAD},
    ),
    "fractions": (
        {"0,283": 0.283, "1,125": 1.125, "-7": -7},
        {"0.283": 0.283, "1.250": UNREAD, "1.234,5": 1234.5, "1,2,3": UNREAD},
    ),
    "euros": (
        {"1.234,5 €": 1234.5, "84.500 €": 84500, "12,5-": -12.5},
        {"1.250": 1250, "1,250": 1.25, "1,234.5": UNREAD},
    ),
    "spaces": ({"1\u202f234,5": 1234.5, "−3,5": -3.5}, {"12 345 678": 12345678, "1 23": UNREAD}),
    "lakhs": ({"₹12,34,567.5": 1234567.5, "₹8": 8}, {"1'234": 1234, "0,283": UNREAD}),
    "percent": ({"12%": 12, "2.5 %": 2.5}, {"12": 12, "$12": UNREAD}),
    "kilograms": ({"12 kg": 12, "7.5kg": 7.5}, {"12 lb": UNREAD, "12 g": UNREAD}),
    "full width": ({"１２．５": 12.5, "３": 3}, {"２３": 23}),
    "flags": ({"0": 0, "1": 1}, {"TRUE": 1, "no": 0, "maybe": UNREAD}),
    "strays": ({"1": 1, "2": 2, "Refusé": None}, {"refusé": None, "true": UNREAD}),
}


def learned(cells, kind="number"):
    return formats.learn(column(list(cells)), kind)


@pytest.mark.parametrize(("trained", "others"), NUMBERS.values(), ids=NUMBERS)
def test_numbers(trained, others):
    format, values = learned(trained)
    same(trained, listed(values), trained.values())
    cells = trained | others
    same(cells, in_python(format, cells), cells.values())
    same(cells, [in_library(format, [cell])[0] for cell in cells], cells.values())


def garbled(cells, count, alphabet):
    """The cells, and then copies with a character or two put in, taken out or changed."""
    draw = random.Random(0)
    found = dict.fromkeys(cells)
    while len(found) < count:
        text = draw.choice(cells)
        for _ in range(draw.randint(1, 2)):
            at = draw.randint(0, len(text))
            text = text[:at] + draw.choice(["", *alphabet]) + text[at + draw.randint(0, 1) :]
        found[text] = None
    return list(found)


def test_any_text_is_the_same_number_everywhere(engine):
    every = [learned(trained)[0] for trained, _ in NUMBERS.values()]
    columns = [garbled([*a, *b], 400, "0123,.-+e()$% ") for a, b in NUMBERS.values()]
    for format, cells, found in zip(every, columns, in_sql(engine, every, columns), strict=True):
        expected = in_python(format, cells)
        same(cells, found, expected)
        same(cells, in_library(format, cells), expected)


LAYOUTS = [
    *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%S.%f", "%Y%m%d", "%Y%m%dT%H%M%S"),
    *("%d/%m/%Y", "%d.%m.%y", "%d. %m. %Y, %H:%M", "%d-%b-%y", "%d%b%Y", "%Y %b %d"),
    *("%B %d, %Y %I:%M %p", "%a, %d %b %Y %H:%M:%S -0330", "%A %d %B %Y", "%Y年%m月%d日"),
    *("%Y-%m", "%m/%Y", "%b-%y", "%B %Y", "%Y-%m-%d %H:%M:%S+09:00"),
]


def written_dates():
    """Texts in each layout, and the moments that the standard library reads in them."""
    draw = random.Random(1)
    start = datetime.datetime(1970, 1, 1)
    for layout in LAYOUTS:
        for _ in range(15):
            text = (start + datetime.timedelta(seconds=draw.uniform(0, 2.4e9))).strftime(layout)
            reading = layout.replace("-0330", "%z").replace("+09:00", "%z")
            yield text, datetime.datetime.strptime(text, reading)


@pytest.mark.parametrize("kind", ["days", "month", "weekday"])
def test_dates_agree_with_the_standard_library(kind):
    cells, times = zip(*written_dates(), strict=True)
    expected = {
        "days": [
            time.replace(tzinfo=time.tzinfo or datetime.UTC).timestamp() / 86400 for time in times
        ],
        "month": [time.strftime("%b") for time in times],
        "weekday": [time.strftime("%a") for time in times],
    }[kind]
    format = DateFormat("x", kind, day_first=True)
    same(cells, in_python(format, cells), expected)
    same(cells, in_library(format, list(cells)), expected)


@pytest.mark.parametrize(
    "cell",
    [
        "2023-02-29",
        "31/04/2024",
        "2024-13-01",
        "2024.5",
        "Marketing 2024",
        "3 Okt 2024",
        "25:00",
        "7",
    ],
)
def test_text_that_is_no_date(cell):
    format = DateFormat("x", "days", day_first=True)
    assert in_python(format, [cell]) == in_library(format, [cell]) == [UNREAD]


def test_any_text_is_the_same_date_everywhere(engine):
    every = [
        DateFormat("x", "days", None, serial=True, blanks=("1900-01-01", "never", "0")),
        DateFormat("x", "month", True),
        DateFormat("x", "weekday", False),
    ]
    special = ["1900-01-01", "1 Jan 1900", "Never", "0.0", "45000.5", "12:30 am", "2100-02-29", ""]
    cells = garbled([*special, *(text for text, _ in written_dates())], 1200, "0123-/.: t")
    for format, found in zip(every, in_sql(engine, every, [cells] * 3), strict=True):
        expected = in_python(format, cells)
        same(cells, found, expected)
        if format.day_first is not None:  # among these, some show the other order
            readable = [pair for pair in zip(cells, expected, strict=True) if pair[1] != UNREAD]
            texts, values = zip(*readable, strict=True)
            same(texts, in_library(format, list(texts)), values)


def test_the_calendar_and_the_clock_at_their_edges(engine):
    readable = {
        **{
            f"{year:04}-{day}": None for year in (1, 1900, 2000, 9999) for day in ("03-01", "12-31")
        },
        "2000-02-29": None,
        "1900-02-28": None,
        "2024-01-31 23:59:59": None,
        "2024-01-31 12:05 am": "2024-01-31 00:05",
        "2024-01-31 12:05 pm": "2024-01-31 12:05",
        "2024-01-31 11:05 pm": "2024-01-31 23:05",
        "2024-01-31 05:00+05": "2024-01-31",
        "31.12.49": "2049-12-31",
        "01.01.50": "1950-01-01",
        "20240131t101112": None,
    }
    unread = ["1900-02-29", "0000-01-01", "2024-00-10", "2024-01-00", "12/11/2024", "11/12/2024"]
    unread += [f"2024-01-31 {clock}" for clock in ("24:00", "10:60", "10:00:60", "010:00")]
    times = [
        datetime.datetime.fromisoformat((iso or cell).upper()) for cell, iso in readable.items()
    ]
    expected = {
        "days": [
            pytest.approx(t.replace(tzinfo=datetime.UTC).timestamp() / 86400, abs=1e-8)
            for t in times
        ],
        "month": [time.strftime("%b") for time in times],
    }
    every, cells = [DateFormat("x", kind) for kind in expected], [*readable, *unread]
    for format, found in zip(every, in_sql(engine, every, [cells] * 2), strict=True):
        assert found == expected[format.kind] + [UNREAD] * len(unread) == in_python(format, cells)


def test_a_spreadsheets_days_run_from_0_to_the_end_of_9999(engine):
    format, cells = DateFormat("x", "days", serial=True), ["-1", "0", "2958465", "2958466"]
    expected = [UNREAD, -25_569, 2_932_896, UNREAD]
    assert in_library(format, cells) == in_python(format, cells) == expected
    assert in_sql(engine, [format], [cells]) == [expected]


def test_a_category_is_its_text_whatever_its_type():
    cells = [" a ", 2.0, 2.5, 7, True, None, np.nan, pd.NaT, pd.NA, 99.0, "REFUSED"]
    format = CategoryFormat("x", "category", blanks=("99", "Refused"))
    assert in_python(format, cells) == ["a", "2", "2.5", "7", "True", *[""] * 6]


def test_a_number_may_be_the_code_among_dates():
    format, cells = DateFormat("x", "days", blanks=("0",)), ["0.0", "7", "1970-01-03", "NA"]
    assert in_library(format, cells) == in_python(format, cells) == [None, UNREAD, 2, None]


@pytest.mark.parametrize(
    ("cells", "stored"),
    [
        (["1,5", "2.5", "3.5"], {}),  # the column's mark is the point, so 1,5 is no number
        (["0.1", "a"], {"0.10000000149011612": "0.1", "0.100000001490116": "0.1"}),
        (["NA", "a"], {"": "NA"}),
        (["NA", "None"], {}),
        (["NA", ""], {}),
    ],
)
def test_the_other_spellings_that_a_level_may_be_stored_with(cells, stored):
    format, levels = learned(cells, "category")
    assert (levels.aliases, format.blanks) == (stored, ())


def test_only_a_column_of_zeros_and_ones_takes_true_and_false():
    columns = [[0, 1, None], [0, 1, 2], [0, 1, -1], [0, 0.5, 1], [*[0, 1] * 200, 2]]
    assert [learned(cells)[0].flag for cells in columns] == [True, False, False, False, False]


@pytest.mark.parametrize("first_year", [1, 9900])
def test_two_digits_may_stand_for_any_century(first_year):
    format = DateFormat("x", "days", True, first_year)
    day = datetime.date(first_year + 98, 1, 1)
    assert in_library(format, [f"01.01.{day.year % 100}"]) == [(day - moments.EPOCH).days]


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        ("2,45", {","}),
        ("2,45 1.5", {","}),
        ("2,45 1.5 1.2345", set()),
        ("2,45 1.500", {","}),
        ("x", set()),
    ],
)
def test_a_column_shows_the_other_mark_unless_more_cells_prove_its_own(cells, shown):
    assert learned(["1.5"])[0].read(column(cells.split()), Convention()).shown == shown


def test_a_date_that_reads_alike_either_way_is_never_in_doubt():
    cells = column(["05/05/2024", "05/06/2024", "2024-05-06", "06/05/2024"])
    format, shown = DateFormat("x", "days", True), Convention(shown=frozenset({"month first"}))
    (doubt,) = format.read(cells, shown).doubts
    assert (doubt.kind, doubt.rows.tolist()) == ("two readings", [1, 3])


def test_the_users_date_order_overrides_the_models():
    read = DateFormat("x", "month", True).read(column(["03/04/2024"]), Convention(day_first=False))
    assert (listed(read.values), read.doubts) == (["Mar"], [])


@pytest.mark.parametrize(
    ("trained", "stored", "weekday"),
    [
        ("+09:00", "UTC", "Tue"),
        ("Asia/Tokyo", "-05:00", "Tue"),
        ("+09:00", None, "Mon"),
        (None, "UTC", "Mon"),
    ],
)
def test_a_typed_moment_moves_to_the_training_clock_if_both_have_a_zone(trained, stored, weekday):
    cells = pd.to_datetime(["2024-01-01 20:00"]).tz_localize(stored)
    assert in_library(DateFormat("x", "weekday", zone=trained), cells) == [weekday]


@pytest.mark.parametrize("zone", ["+09:00", "-03:30"])
def test_a_stored_instant_follows_a_fixed_offset(engine, zone):
    moments = pd.Series(pd.date_range("2024-01-01 00:15", periods=48, freq="30min", tz=zone))
    stored = moments if engine.dialect == "sqlite" else moments.dt.tz_convert("UTC")
    assert in_sql(engine, [DateFormat("x", "weekday", zone=zone)], [stored]) == [["Mon"] * 48]


def test_each_month_starts_and_ends_on_its_day_in_every_kind_of_year(engine):
    years = (2, 100, 1600, 1700, 1800, 1900, 2000, 2021, 2022, 2023, 2024, 2100, 9900, 9999)
    firsts = [datetime.date(year, month, 1) for year in years for month in range(1, 13)]
    days = [*firsts, *(first - datetime.timedelta(1) for first in firsts)]
    every = [DateFormat("x", "days"), DateFormat("x", "month")]
    assert in_sql(engine, every, [[day.isoformat() for day in days]] * 2) == [
        [(day - moments.EPOCH).days for day in days],
        [day.strftime("%b") for day in days],
    ]
