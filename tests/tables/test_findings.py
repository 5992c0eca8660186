"""What the reader says of a table, word for word, and where each finding starts to apply."""

import io

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.limits import MB
from lrcore.tables import patterns, reader
from lrcore.tables.options import Reading
from tests.support import customers, file, found, read
from tests.tables.test_containers import FILES

HEIGHTS = [150 + n / 3 for n in range(100)]


def table_of(**columns):
    return lrcore.read_table(pd.DataFrame(columns))


@pytest.mark.parametrize(
    ("cells", "message", "changes"),
    [
        (
            ["a", "b", "c", "d", *HEIGHTS],
            "“x” is read as numbers, so 4 words in it (“a”, “b”, “c” and 1 more) count as missing: "
            "rows 1, 2, 3 and 4.",
            {"kinds": {"x": "category"}},
        ),
        (
            [*HEIGHTS, "<149", "<150", ">184", "185+"],
            "In “x”, only a limit (“<149”, “<150”, “>184” and 1 more) is given in 4 rows, and is "
            "read as that number: rows 101, 102, 103 and 104. Read as missing, those rows would "
            "get a weight of their own.",
            {"missing_codes": {"x": ["<149", "<150", ">184", "185+"]}},
        ),
        (
            [999, *HEIGHTS],
            "In “x”, “999” is unlike every other value, and read as missing in 1 row: row 1.",
            {"missing_codes": {"x": []}},
        ),
        (
            [None, 998, 999, *HEIGHTS],
            "In “x”, “998” and “999” are unlike every other value, and read as missing in 2 rows: "
            "rows 2 and 3.",
            {"missing_codes": {"x": []}},
        ),
        (
            [1750, 149.876, *HEIGHTS, 183.123],
            "In “x”, 1750 lies far from every other value, and may be a slip or a code: row 1. The "
            "rest run from 149.9 to 183.1.",
            {"missing_codes": {"x": ["1750"]}},
        ),
        (
            [0, 0, -1, *HEIGHTS],
            "In “x”, -1 and 0 lie far below every measurement, and may mean missing: rows 1, 2 and "
            "3. The rest run from 150 to 183.",
            {"missing_codes": {"x": ["-1", "0"]}},
        ),
        (
            ["a;b", "b;c", "c;a", "a"],
            "“x” lists several options in a cell, so each option gets a weight.",
            {"kinds": {"x": "category"}},
        ),
        (
            ["St", "St.", "St.", "AA", "aa", "aa"],
            "In “x”, “AA” and “aa” are kept apart, as they may be different codes. Merge them if "
            "they mean the same.",
            {"merge": {"x": {"AA": "aa", "St": "St."}}},
        ),
        (
            ["Oslo", "Oslo", "OSLO", "oslo", "OSlo", "osLO", "Rome"],
            "In “x”, spellings of one level are read alike: “OSLO” as “Oslo”, “oslo” as “Oslo”, "
            "“OSlo” as “Oslo” and 1 more.",
            None,
        ),
    ],
    ids=range(9),
)
def test_a_finding_about_one_column(cells, message, changes):
    (finding,) = table_of(x=cells).findings
    assert (finding.message, finding.columns) == (message, ("x",))
    assert [remedy.changes for remedy in finding.remedies] == ([changes] if changes else [])


def test_spaces_and_a_trailing_zero_are_no_other_spelling():
    assert table_of(x=["a b", "a  b", "1", "1.0", "c", "d", "e"]).findings == []


def test_levels_that_are_merged_are_no_longer_similar():
    frame = customers(60).assign(gene=["AA", "Aa", "b"] * 20)
    assert not found(lrcore.fit(frame, "y", merge={"gene": {"Aa": "AA"}}), "similar-levels")


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        ("a,b\n1,u\n2,v\n,\n", []),
        ("a,b\n1,u\n\n2,v\n,\n", ["2 rows left out as empty: lines 3 and 5."]),
        (
            "1,u\n2,v\n3,u\n",
            [
                "The first row looks like data, so the columns are named “column 1”, “column 2” "
                "and so on."
            ],
        ),
        (
            "a,a,a (2),\n1,2,3,4\n5,7,6,1\n",
            [
                "Blank or repeated names were changed: column 2 is “a (3)” and column 4 is "
                "“column 4”."
            ],
        ),
        (
            "a\tb\n1,234\tu\n5,678\tv\n",
            [
                "In “a”, “1,234” could have a decimal mark or a thousands mark. It was read as "
                "1234; if that is wrong, set the decimal mark."
            ],
        ),
    ],
    ids=range(5),
)
def test_a_finding_about_the_file(text, messages):
    assert [finding.message for finding in read(text).file_findings] == messages


def test_what_the_user_said_needs_no_finding():
    content = file("1,Zürich\n2,Besançon\n3,Zürich\n", "cp1252")
    assert {each.kind for each in lrcore.read_table(content).findings} == {"encoding", "no-header"}
    assert lrcore.read_table(content, encoding="cp1252", header=False).findings == []


ALL = {"encoding": "utf-8", "delimiter": ",", "header": True, "skip_rows": 0, "sheet": 0}


@pytest.mark.parametrize(
    ("data", "ignored"),
    [
        (FILES["gzip"], "sheet has no effect on a text file"),
        (FILES["xls"], "encoding and delimiter has no effect on a workbook"),
        (FILES["arff"], "delimiter, header, skip_rows and sheet has no effect on this ARFF file"),
        (customers(9).to_parquet(), "skip_rows and sheet has no effect on a Parquet file"),
        (customers(9), "header, skip_rows and sheet has no effect on a DataFrame"),
        (table_of(x=[1, 2]), "sheet and day_first has no effect on a table that has been read"),
    ],
    ids=range(6),
)
def test_an_override_that_has_no_effect_is_named(data, ignored):
    data = io.BytesIO(data) if isinstance(data, bytes) else data
    (finding,) = found(lrcore.read_table(data, **ALL, decimal=".", day_first=True), "no-effect")
    assert finding.message.endswith(f" {ignored}.")


def test_a_column_may_be_called_as_a_parquet_file_starts():
    assert list(read("PAR1,PAR2\n1,2\n3,5\n").frame) == ["PAR1", "PAR2"]


def test_a_table_may_have_five_thousand_columns():
    frame = pd.DataFrame(np.zeros((0, 5000)))
    assert repr(lrcore.read_table(frame)) == "<Table of 0 rows and 5,000 columns>"


def test_an_unknown_name_is_refused_with_twelve_of_the_names():
    table = lrcore.read_table(pd.DataFrame([range(13)], columns=[*"aAbcdefghijkl"]))
    assert (table["A"].name, table[" B"].name) == ("A", "b")
    with pytest.raises(lrcore.InputError, match=r"“j”, “k” and 1 more\.$"):
        table[" a"]


def test_reading_reserves_what_the_limits_state():
    reserved, text = [], "aa,bb\n" + "12,34\n" * 99

    def reserve(size):
        reserved.append(size)
        return io.BytesIO()

    reader.read(file(text), Reading(), reserve=reserve)
    assert reserved == [8.5 * 600 + 5 * 200]


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize("stream", [io.BytesIO, Pipe])
def test_a_file_may_be_as_large_as_the_limit(stream, monkeypatch):
    monkeypatch.setenv("LRCORE_MEMORY_MB", "8")
    assert len(reader.read_whole(stream(bytes(MB)))) == MB
    with pytest.raises(lrcore.InputError, match="1 MB, and the limit here is 1 MB"):
        reader.read_whole(stream(bytes(MB + 1)))


@pytest.mark.parametrize("data", [io.StringIO("a\n1\n"), [1], b"a\n1\n"], ids=type)
def test_data_of_another_type_is_refused(data):
    with pytest.raises(lrcore.InputError, match=f"binary mode, not {type(data).__name__}"):
        lrcore.read_table(data)


def test_a_path_that_cannot_be_opened_gives_the_cause():
    with pytest.raises(lrcore.InputError, match=r"“absent”: No such file or directory\. Check"):
        lrcore.read_table("absent")
    with pytest.raises(lrcore.InputError, match="null"):
        lrcore.read_table("a\0b")


def test_a_preview_has_five_lines_and_then_three_that_tell_of_the_encoding():
    lines = ["x" * 301, *"bcde", "é1", "f", "é2", "é3", "é4"]
    shown = reader.first_lines(file("\n".join(lines), "utf-8-sig"), Reading("utf-8"))
    assert shown.split("\n") == ["x" * 300, *"bcde", "é1", "é2", "é3"]
    for content in (FILES["xls"], FILES["arff"], FILES["gzip"][:50]):
        assert reader.first_lines(io.BytesIO(content), Reading()) == ""


@pytest.mark.parametrize(
    ("content", "sheets"),
    [(FILES["workbook in a zip"], ["Sheet"]), (FILES["gzip"], []), (FILES["ods"][:300], [])],
    ids=range(3),
)
def test_the_sheets_of_a_packed_or_damaged_file(content, sheets):
    assert reader.sheets_of(io.BytesIO(content)) == sheets


@pytest.mark.parametrize(
    ("before", "usable", "is_found"), [(4, 0, True), (5, 0, False), (1, 1, False)]
)
def test_merged_cells_are_looked_for_in_the_five_leading_columns(before, usable, is_found):
    leading = {f"c{n}": np.arange(8) % 3 * usable for n in range(before)}
    table = table_of(**leading, group=["a", None, "b", None, "c", None, "d", None])
    assert bool(found(table, "merged-cells")) == is_found


@pytest.mark.parametrize(
    ("blocks", "is_found"),
    [
        ("a. b. " * 5 + "a. a.", True),
        ("a. b. " * 5 + "b.", False),  # one block in ten repeats the name above it
        ("a... b... " * 4 + "a b", True),
        ("a... b... " * 3 + "a... b a b", False),  # three in ten are of one row
    ],
)
def test_how_regular_merged_blocks_must_be(blocks, is_found):
    cells = [cell.strip(".") for cell in blocks.replace(" ", "")]
    assert bool(found(table_of(group=cells), "merged-cells")) == is_found


@pytest.mark.parametrize(
    ("others", "start"),
    [
        ({"a": [1, None, None]}, "“a” is blank in every row that has “y”"),
        ({"a": [1, None, None], "b": [2, None, None]}, "“a” and “b” are blank in every"),
        ({"a": [1, 2, None], "b": [None] * 3}, None),
    ],
)
def test_columns_that_are_filled_only_where_the_target_is_not(others, start):
    table = table_of(y=[None, "u", "v"], **others)
    findings = patterns.blank_beside_target(table["y"], map(table.columns.get, others))
    assert [each.message.startswith(start) for each in findings] == ([True] if start else [])


EVENTS = [0, 1, 2, 3, 3]


@pytest.mark.parametrize(
    ("events", "name", "trials", "are_trials"),
    [
        (EVENTS, "n", [9, 8, 7, 9, 3], True),
        (EVENTS, "n", [9, 8, 7, 9, 2], False),
        (EVENTS, "n", [1, 8, 7, 9, 3], True),
        (EVENTS, "n", [0, 8, 7, 9, 3], False),
        (EVENTS, "n", [9, 8, 7, 9, 3.5], False),
        ([0, 1, 3, 3, 3], "n", [9] * 5, False),
        ([0, 1, 2, 3], "n", [9] * 4, True),
        ([0, 1, 2, 3] * 2, "n", [9] * 8, False),  # the levels of a design
        ([-1, 1, 2, 3, 3], "n", [9] * 5, False),
        ([0.5, 1, 2, 3, 3], "n", [9] * 5, False),
        (EVENTS, "sown", [3] * 5, True),
        (EVENTS, "sown", [4] * 5, False),
        ([1, 2, 3, 4, 4], "sown", [4] * 5, False),  # a scale
        ([*range(1, 21), 20], "sown", [20] * 21, True),
        ([*range(1, 20), 19], "sown", [19] * 20, False),
        # If rows were paired by chance, these would hold once in 26 and once in 13 times.
        ([0, 2, 4, 6, 8], "sown", [1, 3, 5, 7, 8], True),
        ([0, 2, 4, 6, 7], "sown", [1, 3, 5, 7, 7], False),
        ([0, 2, 4, 6, 8], "sown", [1, 3, 5, 7, 9], False),  # never all of them
        ([*EVENTS, None], "sown", [*[None] * 5, 7], False),
        ([*EVENTS, 1], "sown", [*[3] * 5, None], True),
        (EVENTS, "row", [3, 4, 5, 6, 7], False),
    ],
)
def test_whether_a_target_counts_events_out_of_a_column(events, name, trials, are_trials):
    table = table_of(y=np.array(events, float), **{name: np.array(trials, float)})
    column = patterns.trials_of(table["y"], table.columns.values())
    assert column is (table[name] if are_trials else None)
