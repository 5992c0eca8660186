"""Each rule that reads a cell as a date, number, list or level, on both sides of its limit."""

import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import lrcore
from lrcore import numerals, spelling
from lrcore.tables import convert, dates, formats, lists, numbers
from lrcore.tables.formats import Convention, DateFormat
from tests.scoring.test_formats import column, learned
from tests.support import read


@pytest.mark.parametrize(
    ("cells", "otherwise", "day_first"),
    [
        ("13/12/24", False, True),
        ("31/01/24", False, True),
        ("12/13/24", True, False),
        ("01/31/24", True, False),
        ("32/01/24 13/13/24 12/01/24", False, False),
        ("01/32/24 13/13/24 01/12/24", True, True),
        ("05/05/24 2024-03-04", None, None),
        ("03.04.2024", None, None),  # with points, the day always comes first
    ],
)
def test_the_order_of_day_and_month_is_shown_by_a_day_past_twelve(cells, otherwise, day_first):
    assert dates.decide_day_first("x", pa.array(cells.split()), otherwise) is day_first


def test_dates_in_both_orders_are_refused_and_stay_as_typed():
    cells = ["13/01/2024", "01/13/2024"]
    with pytest.raises(lrcore.InputError, match="some dates day first and some month first"):
        learned(cells, "days")
    assert lrcore.read_table(pd.DataFrame({"x": cells})).frame.x.tolist() == cells


@pytest.mark.parametrize("strays", [1, 2])
def test_a_frame_has_dates_if_nine_in_ten_can_be_read(strays):
    cells = ["2024-02-30"] * strays + [f"2024-03-1{n}" for n in range(10 - strays)]
    assert (lrcore.read_table(pd.DataFrame({"x": cells})).frame.x.dtype.kind == "M") == (
        strays == 1
    )


def test_a_day_is_written_as_a_date_from_the_year_1_to_9999():
    first, last = (
        (day - datetime.date(1970, 1, 1)).days for day in (datetime.date.min, datetime.date.max)
    )
    assert list(map(dates.label, [first - 1, first, 0.75, last, last + 1])) == [
        "-719163 days from 1970",
        "0001-01-01",
        "1970-01-01 18:00:00",
        "9999-12-31",
        "2.9329e+06 days from 1970",
    ]


@pytest.mark.parametrize(
    ("zone", "name"),
    [
        (None, None),
        (ZoneInfo("Asia/Tokyo"), "Asia/Tokyo"),
        (datetime.UTC, "+00:00"),
        (datetime.timezone(datetime.timedelta(hours=-9, minutes=-30)), "-09:30"),
        (datetime.timezone(datetime.timedelta(hours=13, minutes=45)), "+13:45"),
    ],
)
def test_a_typed_column_keeps_its_zone(zone, name):
    assert formats.learn(column(pd.date_range("2024", periods=2, tz=zone)), "month")[0].zone == name


@pytest.mark.parametrize(
    ("clocks", "zone"),
    [
        ("08:00+09:00 09:00+0900", "+09:00"),
        ("08:00+09:00 09:00+01:00", None),
        ("08:00Z 09:00", None),
        ("08:00+23:59", "+23:59"),
        ("08:00+24:00", None),
    ],
)
def test_text_has_a_zone_if_every_time_gives_the_same(clocks, zone):
    cells = ["2024-01-02", *(f"2024-01-01 {clock}" for clock in clocks.split())]
    assert learned(cells, "month")[0].zone == zone


@pytest.mark.parametrize(
    ("others", "is_doubted"), [("", True), ("20/01/2024", True), ("20/01/2024 21/01/2024", False)]
)
def test_dates_have_two_readings_unless_most_that_tell_are_as_in_training(others, is_doubted):
    cells = column(["01/30/2024", "03/04/2024", *others.split()])
    shown = DateFormat("x", "days", True).read(cells, Convention()).shown
    assert shown == ({"month first"} if is_doubted else set())


@pytest.mark.parametrize(
    ("name", "days", "are_dates"),
    [
        ("date", [0, 25_001, 73_050], True),
        ("date", [0, 25_000, 73_050], False),
        ("date", [-1, 45_000, 45_001], False),
        ("date", [45_000, 45_001, 73_051], False),
        ("joined", [32_874, 51_136] * 15, True),
        ("joined", [32_873, 51_136] * 15, False),
        ("joined", [32_874, 51_137] * 15, False),
        ("joined", [32_874, 51_136] * 14 + [40_000], False),
    ],
)
def test_which_numbers_may_be_a_spreadsheets_days(name, days, are_dates):
    guess = lrcore.read_table(pd.DataFrame({name: days}))[name].guess
    assert (guess.kind == "date") == are_dates


def test_a_model_keeps_the_hundred_commonest_stray_words():
    words = [f"w{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(101)]
    assert learned([1.5, *words, *words[1:]])[0].blanks == tuple(words[1:])
    with pytest.raises(lrcore.InputError, match="“x” holds no numbers"):
        learned(words)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1 kg"] * 9 + ["2"], [1] * 9 + [2]),
        (["1 kg"] * 8 + ["2"] * 2, [np.nan] * 8 + [2] * 2),
        (["1 kg"] * 9 + ["2 lb"], [np.nan] * 10),
    ],
)
def test_a_word_is_a_unit_if_it_is_the_only_one_and_follows_over_four_in_five(cells, values):
    np.testing.assert_array_equal(numbers.parse(pa.array(cells), ".").values, values)


@pytest.mark.parametrize(
    ("cells", "mark"),
    [
        (["1,5"] * 7 + ["word"] * 3 + ["NA"] * 9, ","),
        (["1,5"] * 6 + ["word"] * 3, None),
        (["1,5", "2.5"], "."),
        (["1,5", "1,5", "2.5"], ","),
        (["$2.5", "$1,234"], "."),
    ],
)
def test_a_column_shows_a_mark_if_seven_in_ten_of_its_cells_are_numbers(cells, mark):
    assert numbers.decimal_evidence([("x", pa.array(cells))]).usual == mark


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        ("a;b b;c c;a a", ";"),
        ("a;b;c b;a a b c", None),  # two cells hold several
        ("a;b b;c c;a", None),  # all of one length
        ("a;b b;c c;a a;a a", None),
        ("a;b b;c c;a d;a d", ";"),
        ("a;b b;c c;d e;a a", None),  # too few recur
        ("a;b b;a a;c b;c a", ";"),
        ("a;b a;c b;c d;c a d", None),  # most that come later never come first
        ("1,2 1,3 2,4 1 2 3", ","),
        ("1,2 1,3 2,4 2,5 3,4 1,5 1,2,3 1", ","),
        ("1,2 1,3 2,3 1 2 3", None),  # like fractions, they end in few ways
        ("1,2 1,3 2,4 1,5 1 2 3", None),
        ("1,2 1,3 4,2 1,4 1 2 3", None),  # out of order
        ("1,200 1,300 200,400 1,200,300 300 400", None),
    ],
)
def test_which_cells_are_lists(cells, separator):
    assert lists.separator_of(cells.split()) == separator


@pytest.mark.parametrize(("options", "separator"), [(100, "|"), (101, None)])
def test_a_list_has_a_hundred_options_at_most(options, separator):
    cells = [f"o{n}|o{(n + 1) % options}" for n in range(options)]
    assert lists.separator_of([*cells, "o0"]) == separator


def test_cells_that_are_to_be_lists_are_split_at_their_commonest_separator():
    assert lists.options_among(["a, b", "c,None", "d;e"]) == {"a", "b", "c", "d;e"}


@pytest.mark.parametrize(
    ("words", "codes", "blanks"),
    [
        (["no", "ok"], ["99", "-9"], ("-9", "99")),
        (["no", "ok"], ["99", "98"], ()),
        (["no", "k"], ["99"], ()),
        ([letter * 3 for letter in "abcdefghijk"], ["99"], ("99",)),
        ([letter * 3 for letter in "abcdefghijkl"], ["99"], ()),
    ],
)
def test_nines_among_a_few_words_are_blank(words, codes, blanks):
    assert column([*words * 3, *codes]).blanks == blanks


@pytest.mark.parametrize(
    ("cells", "distinct"),
    [
        ("Red R Blue B Green Pink", 4),
        ("Red R Blue B Green Pink White", 7),
        ("Yes Y", 2),
        ("Red R Blue", 3),
        ("t f 1 0", 2),
        ("y f 1 0", 4),
        ("Yes 1 NA", 3),
        ("Yes 1 No NA", 3),
    ],
)
def test_when_a_letter_or_a_digit_is_short_for_a_word(cells, distinct):
    assert len(column(cells.split()).levels.labels) == distinct


@pytest.mark.parametrize(
    ("first", "second", "are_alike"),
    [
        ("abc", "ABC", True),
        ("aab", "AAB", False),
        ("ok", "OK", True),
        ("abc1", "ABC1", False),
        ("abc 1", "ABC 1", True),
        ("1.50", "1.5", True),
        ("01.50", "1.5", False),
    ],
)
def test_which_spellings_are_one_level(first, second, are_alike):
    assert (spelling.level_key(first) == spelling.level_key(second)) == are_alike


def test_numbers_as_text_and_back_at_the_limits_of_a_float():
    assert list(map(spelling.number_label, [-3.0, 9e19, 1e20])) == ["-3", "9" + "0" * 19, "1e+20"]
    assert list(map(spelling.exact_number, ["9" * 15, "1e15", "-1e15"])) == [1e15 - 1, None, None]


def test_the_exported_reader_takes_a_duration_in_days_and_a_code_in_any_notation():
    dollars = numerals.Notation(formatted=True, units=("$",))
    assert numerals.read_number(datetime.timedelta(hours=36), dollars, (), False) == 1.5
    assert numerals.read_number("$9.00", dollars, ("9",), False) is None
    with pytest.raises(ValueError, match="not a number"):
        numerals.read_number("1,234", dollars, (), False)
    with pytest.raises(ValueError, match="not a number"):
        numerals.read_number("$9", numerals.Notation(units=("$",)), (), False)


def test_quotes_after_a_space_are_taken_off():
    table = read('a, b\n1, "say ""hi"""\n2,x""y\n3,x""y\n')
    assert table.frame.b.tolist() == ['say "hi"', 'x""y', 'x""y']


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([2**53, 1, 1], "number"),
        ([2**53 + 1, 1, 1], "category"),
        (pd.array([2**53, None, 1], "Int64"), "number"),
        (pd.array([-(2**53) - 1, None, 10**17], "Int64"), "category"),
    ],
    ids=range(4),
)
def test_whole_numbers_that_a_float_cannot_hold_are_categories(cells, kind):
    assert column(cells).guess.kind == kind


def test_typed_dates_as_levels_and_with_a_code():
    days = column(pd.to_datetime(["2024-02-01", None, "1900-01-01"]))
    assert [days.levels.labels[code] for code in days.levels.codes] == [
        "2024-02-01",
        "",
        "1900-01-01",
    ]
    assert days.levels.labels[0] == "1900-01-01"
    assert days.with_blanks(["1 Jan 1900"]).is_blank.tolist() == [False, True, True]


def test_serial_days_may_be_text_and_other_numbers_are_no_dates():
    assert read("date,y\n45000,a\n45001,b\n").frame.date[1] == pd.Timestamp("2023-03-16")
    with pytest.raises(lrcore.InputError, match="“x” holds no dates"):
        learned([1.5, 2.5], "days")


@pytest.mark.parametrize("cells", [[True, False], [datetime.datetime(2024, 1, 1)], ["a", "b"]])
def test_a_categorical_has_the_same_levels_however_they_are_stored(cells):
    stored = pd.Index(cells, dtype=pd.ArrowDtype(pa.array(cells).type))
    assert column(pd.Categorical(stored, stored)).levels.labels == list(map(str, cells))


def test_a_table_counts_the_memory_of_its_columns_and_line_numbers():
    table = read("x,y\n" + "".join(f"{n}.5,{'ab'[n % 2]}\n" for n in range(300)))
    codes, levels, numbers, texts = 300, 300, 8 * 300, pa.array(["a", "b"]).nbytes
    assert table["x"].nbytes == numbers
    assert table["y"].nbytes == pytest.approx(codes + levels + numbers + texts, abs=8)
    assert table.nbytes == table["x"].nbytes + table["y"].nbytes + 8 * 300


@pytest.mark.parametrize(
    ("value", "cell"),
    [(1.125, "1.1250"), (1.25, "1.25"), (1.0625, "1.0625"), ("1.125", "1.125"), ("a\ud800", "a?")],
    ids=range(5),
)
def test_only_a_fraction_of_three_digits_gets_a_fourth(value, cell):
    assert convert.as_cell(value) == cell
