"""Each rule that takes a row for something other than a case, on both sides of its limit."""

import pytest

import lrcore
from tests.support import found, read

HEADER = "who,size,cost\n"
BODY = "Ann,10,1.5\nBob,20,2.5\nCy,41,4.25\nDee,30,3.5\nEd,72,7.5\n"
FILLER = "".join(f"p{n % 7},{n % 9 + 1},{n % 4}.5\n" for n in range(60))


def left_out(text, **options):
    return {reason: list(lines) for reason, lines in read(text, **options).left_out.items()}


@pytest.mark.parametrize(
    ("row", "is_total"),
    [
        ("Grand total,,", True),
        ("Mean,34.6,3.85", True),
        ("Mean,35,3.9", True),
        ("Mean,34,3.9", False),
        ("Mean,35,4", False),
        ("Mean,35,3.83", False),
        ("SD,23.9,2.29", True),
        ("SD,21.4,2.05", False),
        (" median: ,30,3.5", True),
        ("Count,5,5", True),
        ("Zed,173,1", True),
        ("Zed,174,1", False),
        ("Zed,1,19.26", True),
        ("Zed,1,19.28", False),
        ("Ann,173,1", False),
        ("Ann,173,19.25", True),
        ("Zed,,", False),
    ],
)
def test_a_last_row_that_sums_up_the_others(row, is_total):
    assert left_out(f"{HEADER}{BODY}{row}\n") == ({"a total": [7]} if is_total else {})


@pytest.mark.parametrize(
    ("rows", "is_total"),
    [
        ("1,5,7 2,6,7 3,5,8 4,9,7 10,1,1", False),
        ("10,5,7 20,6,7 30,5,8 40,9,7 100,1,1", True),
        ("1,5,7 2,6,7 " * 4 + "12,1,1", True),
        ("1,5,7 2,6,7 " * 3 + "1,5,7 10,1,1", False),
        ("10,5,7 20,6,7 30,5,8 39,9,7 99,1,1", False),  # two digits could be a case's
        ("10,5,7 20,6,7 30,5,8 39,9,7 99,1,", True),
        ("10,5,7 20,6,7 70,5,8 100,1,1", False),
        ("1,5,7 2,6,7 0,5,8 4,9,7 7,1,1", False),
        ("1,5,7 2,6,7 4,5,8 7,16,1", True),
        ("1,5,7 2,6,7 3,11,1", False),
        ("1,5,7 2,6,7 3,11,14", True),
        ("1,5 2,6 3,11", False),
        ("-1,5,7 -2,6,7 -3,5,8 -4,9,7 -10,1,1", False),
        ("9,5,7 -2,6,7 -3,5,8 4,9,7 8,1,1", False),
    ],
)
def test_a_row_of_numbers_alone_needs_several_terms_or_several_sums(rows, is_total):
    table = read("\n".join(rows.split()) + "\n", header=False)
    assert len(table) == len(rows.split()) - is_total


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HEADER + BODY + "* a note\n# another\n", {"a note below the table": [7, 8]}),
        (
            HEADER + BODY + "".join(f"* {n}\n" for n in range(11)),
            {"a note below the table": range(8, 18)},
        ),
        (HEADER + BODY + "* a note,1,\n", {}),
        (HEADER + BODY + "* a note\n" * 2, {}),
        (HEADER + "Ann,10,1.5\nBob,20,2.5\n* a note\n", {"a note below the table": [4]}),
        (HEADER + "Ann,10,1.5\n* a note\n", {}),
        ("who\nAnn\nBob\nAnn\n* a note\n", {}),
        ("who,n\nAnn,1\nBob,5\nAnn,2\n* a note\n", {"a note below the table": [5]}),
        (HEADER + BODY + "Total,9,\n" + BODY, {"a total": [7]}),
        (HEADER + BODY + "Total,9,1\n" + BODY, {}),
        (HEADER + BODY + "Total,9,\nFlo,3,\n" + BODY, {}),
        ("who\nAnn\nwho\nBob\n", {}),
        ("who,n\nAnn,1\nwho,n\nBob,5\nCy,2\n", {"a repeat of the header": [3]}),
        ("Report\n" * 39 + HEADER + FILLER * 3, {"a title above the table": range(1, 40)}),
        (HEADER + ",kg,EUR\n" + BODY, {"a row of units": [2]}),
        (HEADER + ",-,-\n" + BODY, {"a row of units": [2]}),
        (HEADER + "-,-,-\n" + BODY, {}),
        (HEADER + ",stones,\n" + BODY, {"a row of units": [2]}),
        (HEADER + "Flo,stones,\n" + BODY, {}),
        (HEADER + "Flo,kg,\n" + BODY, {"a row of units": [2]}),
        (HEADER + ",kg,2\n" + BODY, {}),
        (HEADER + "Ann,kg,EUR\n" + BODY, {}),
        (HEADER + ",kg,EUR\nAnn,10,1.5\nBob,20,2.5\n", {"a row of units": [2]}),
        (HEADER + "A,B,C\nD,E,F\nU,V,W\nJ,K,L\n" + FILLER, {"more of the header": [2, 3, 4]}),
        (HEADER + ",999,99.5,In all\n" + BODY, {"a total": [2]}),
    ],
    ids=lambda value: "" if isinstance(value, str) else str(value),
)
def test_notes_titles_and_units(text, expected):
    lines = {reason: sorted(lines) for reason, lines in left_out(text).items()}
    assert lines == {reason: list(lines) for reason, lines in expected.items()}


@pytest.mark.parametrize(
    ("first", "is_header"),
    [
        ("1,2,3", True),
        ("5,10,15", True),
        ("1,2,4", False),
        ("3,2,1", False),
        ("2,2,2", False),
        ("1001,1002,1003", True),
        ("10001,10002,10003", False),
        ("1990,2000,2005", True),
        ("2005,2000,1990", False),
        ("a,7,9", False),
        ("a,b,9", True),
        ("id,7,9", True),
        ("NA,unknown,9", False),
        ("a,,", True),
    ],
)
def test_whether_a_first_row_above_numbers_is_a_header(first, is_header):
    assert len(read(f"{first},new\n" + "8,3,5,p\n6,4,1,q\n7,9,2,p\n8,1,3,q\n")) == 5 - is_header


@pytest.mark.parametrize(("filled", "width"), [(2, 3), (3, 4)])
def test_an_unnamed_last_column_is_real_if_over_a_tenth_of_it_is_filled(filled, width):
    rows = [f"p{n % 3},{n % 7},{n % 4}.5,{'x' if n < filled else ''}\n" for n in range(20)]
    text = "who,size,cost,\n" + "".join(reversed(rows))
    if width == 4:
        assert list(read(text).frame) == ["who", "size", "cost", "column 4"]
    else:
        with pytest.raises(lrcore.InputError, match="Line 20 has 4 fields, but the table has 3"):
            read(text)


@pytest.mark.parametrize(
    ("first", "is_merged"),
    [
        ("a.b.", True),
        ("a..b..c..", True),
        (".a.b.", False),
        ("a...", False),
        ("a.b.c", False),
        ("a.a.b.", False),
        ("a.b.cd....", True),
        ("a.bc....", False),
    ],
)
def test_blocks_that_name_their_group_only_once(first, is_merged):
    rows = "".join(f"{cell.strip('.')},{n * n % 7}.5\n" for n, cell in enumerate(first))
    assert bool(found(read("group,x\n" + rows, header=True), "merged-cells")) == is_merged


def test_a_row_may_take_two_megabytes_and_no_more():
    assert len(read(HEADER + FILLER * 9 + "x" * 2_000_000 + ",1,2\n")) == 541
    with pytest.raises(lrcore.InputError, match="A row is longer than 2 MB"):
        read(HEADER + FILLER * 9 + "x" * 4_300_000 + ",1,2\n")


def test_an_empty_file_says_whether_lines_were_skipped():
    with pytest.raises(lrcore.InputError, match="empty below the skipped lines"):
        read(HEADER, skip_rows=1)
    with pytest.raises(lrcore.InputError, match=r"The file is empty\."):
        read("\n")


@pytest.mark.parametrize(
    ("text", "value", "is_doubtful"),
    [
        ("a,b\n1.234,x\n5.678,y\n", 1.234, False),
        ("a;b\n1.234;x\n5.678;y\n", 1234, True),
        ("a;b\n1,234;x\n5,678;y\n", 1.234, True),
        ("a\tb\n1,234\tx\n5,678\ty\n", 1234, True),
        ('a,b\n"1,234",x\n"5,678",y\n', 1234, True),
        ("a;b\n1.234;0,5\n5.678;1,5\n", 1234, False),
        ("a;b;c\n1.234;0,5;0.5\n5.678;1,5;1.5\n", 1.234, True),
        ("a;b;c;d\n1.234;0,5;0.5;0,5\n5.678;1,5;1.5;1,5\n", 1234, True),
    ],
)
def test_a_mark_that_could_be_either_follows_the_other_columns_or_the_delimiter(
    text, value, is_doubtful
):
    table = read(text)
    assert (table.frame.a[0], bool(found(table, "decimal-mark"))) == (value, is_doubtful)


@pytest.mark.parametrize("rows", [1000, 7128])
@pytest.mark.parametrize("place", [0, -1])
def test_one_decimal_comma_at_either_end_of_a_long_column_is_seen(rows, place):
    cells = [str(n % 50) for n in range(rows)]
    cells[place] = "2,5"
    assert read("a;b\n" + "".join(f"{cell};x\n" for cell in cells)).frame.a.iloc[place] == 2.5


@pytest.mark.parametrize(
    ("sizes", "mean", "is_total"),
    [
        ("9 10 10", "10", True),
        ("8 9 9", "9", False),  # as a rating may be
        ("9 9 9", "9", True),
        ("1.25 1.26", "1.255", True),
        ("10 11", "10", True),
        ("10 11.04", "10", False),
        ("7 NA", "7", False),
    ],
)
def test_a_mean_may_be_rounded_unless_it_is_a_small_whole_number(sizes, mean, is_total):
    rows = "".join(f"p{n},{size}\n" for n, size in enumerate(sizes.split()))
    assert bool(left_out(f"who,size\n{rows}Mean,{mean}\n")) == is_total


@pytest.mark.parametrize(("agreeing", "is_total"), [(19, False), (20, True)])
def test_twenty_columns_are_enough_to_tell_a_mean(agreeing, is_total):
    rows = [["who", *(f"c{n}" for n in range(21))], ["Ann", *"1" * 21], ["Bob", *"3" * 21]]
    rows.append(["Mean", *"2" * agreeing, *"7" * (21 - agreeing)])
    assert bool(left_out("\n".join(map(",".join, rows)))) == is_total


def test_a_header_and_its_repeat_are_no_rows():
    with pytest.raises(lrcore.InputError, match="header but no rows"):
        read(HEADER * 2, header=True, skip_rows=0)
