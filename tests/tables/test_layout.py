"""Which rows are data, and an account of those that aren't."""

import pytest

import lrcore
from tests.support import CASES, found, read

BODY = "Ann,1.5,yes\nBob,2.5,no\nCy,4,yes\nDee,3,no\nEd,7,no\n"
HEADER = "who,size,won\n"
CLEAN = read(HEADER + BODY).frame


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("Results, final\n\n" + HEADER + BODY, {"a title above the table": [1]}),
        (
            "# Exported: 2024-01-01\nAuthor:,Ann,\n" + HEADER + BODY,
            {"a title above the table": [1, 2]},
        ),
        ("People,Measures,\n" + HEADER + BODY, {"a title above the table": [1]}),
        (HEADER + ",kg,\n" + BODY, {"a row of units": [2]}),
        (HEADER + BODY + "Total,18,\n", {"a total": [7]}),
        (HEADER + BODY + ",18,\n", {"a total": [7]}),
        (HEADER + BODY + "Source: our own survey\n", {"a note below the table": [7]}),
        (HEADER + BODY.replace("Cy", "\n ,,\nCy"), {"empty": [4, 5]}),
        (HEADER + BODY.replace("Cy", HEADER + "Cy"), {"a repeat of the header": [4]}),
        (HEADER + BODY.replace("no\n", "no,\n"), {}),
        (HEADER + BODY.replace("\n", ",\n"), {}),
        ((HEADER + BODY).replace(",", ", ").replace("yes", '"yes"'), {}),
        ("sep=|\n" + (HEADER + BODY).replace(",", "|"), {}),
    ],
)
def test_rows_that_hold_no_case(text, left_out):
    table = read(text)
    assert table.frame.equals(CLEAN)
    assert table.left_out == left_out
    assert len(found(table, "rows-left-out")) == len(left_out)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["column 1", "column 2", "column 3"], 5),
        ("1,2\n3,4\n5,6\n", ["column 1", "column 2"], 3),
        ("low,no\nhigh,yes\nlow,yes\nhigh,no\n", ["column 1", "column 2"], 4),
        ("risk,paid\nlow,no\nhigh,yes\nlow,yes\n", ["risk", "paid"], 3),
        (
            "land,2019,2020,2021\nDE,5,6,7\nFR,1,9,3\nDE,2,2,8\n",
            ["land", "2019", "2020", "2021"],
            3,
        ),
        ("female,age\nfemale,30\nmale,41\nfemale,28\n", ["female", "age"], 3),
        (",x,y\n0,1.5,a\n1,2.5,b\n2,1,a\n", ["column 1", "x", "y"], 3),
        ("y\na\nb\na\n", ["y"], 3),
    ],
)
def test_header(text, names, rows):
    table = read(text)
    assert (list(table.frame), len(table)) == (names, rows)


def test_overrides():
    table = read("junk;more\n1;2,5\n3;4,5\n", skip_rows=1, header=False, delimiter=";", decimal=",")
    assert table.frame.to_numpy().tolist() == [[1, 2.5], [3, 4.5]]
    assert list(read("1,2\n3,4\n", header=True).frame) == ["1", "2"]


def test_blank_and_repeated_names_are_all_kept():
    table = lrcore.read_table(CASES / "11_duplicate_headers.csv")
    assert list(table.frame) == ["score", "score (2)", "score.1", "column 4", "hired"]
    assert found(table, "renamed")[0].columns == ("score (2)", "column 4")


def test_a_short_row_is_padded_and_named():
    table = read(HEADER + BODY.replace("Cy,4,yes", "Cy,4"))
    assert table.frame.won.isna().tolist() == [False, False, True, False, False]
    assert "line 4" in found(table, "short-rows")[0].message


def test_line_numbers_stay_true_across_batches_and_quoted_line_breaks():
    rows = ['"two\nlines",1,yes\n', "Bob,2,no,\n", "Cy,3,no\n"] * 200_000
    table = read(HEADER + "".join(rows))
    assert table.frame["size"].tolist() == [1, 2, 3] * 200_000
    with pytest.raises(lrcore.InputError, match="Line 800002 has 4 fields"):
        read(HEADER + "".join(rows) + "Smith, Jo,4,no\nEd,1,no\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        (HEADER, "header but no rows"),
        (HEADER + BODY + "Smith, Jo,4,no\n", "Line 7 has 4 fields"),
        (HEADER + "Smith, Jo,4,no\n" + BODY, "Line 2 has 4 fields"),
        (HEADER + BODY.replace("\n", ",1\n"), "Line 2 has 4 fields"),
        (HEADER + BODY.replace("Bob", '"Bob'), "quotation mark opens on line 3"),
        (HEADER + BODY.replace("2.5,no", '2.5,"no'), "quotation mark opens on line 3"),
        ("%PDF-1.7\n%\0\0\0", "doesn't look like a table"),
        ('[{"a": 1}, {"a": 2}]', "doesn't look like a table"),
        ("<!DOCTYPE html>\n<html>", "doesn't look like a table"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(lrcore.InputError, match=cause):
        read(text)


def test_a_file_object_can_be_read_twice():
    with (CASES / "20_reread_upload.csv").open("rb") as stream:
        assert len(lrcore.read_table(stream)) == len(lrcore.read_table(stream)) == 20


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("smoker,churn\n" + "smoker,churn\nsmoker,stay\nnever,churn\nnever,stay\n" * 2, None, 8),
        (
            "dose,treated,cured\n1,treated,cured\n2,placebo,ill\n3,treated,cured\n",
            ["dose", "treated", "cured"],
            3,
        ),
        ("text,spam\nhello,ham\nbuy now,spam\nsee you,ham\n", ["text", "spam"], 3),
        (
            "400,410,420,430,kind\n1,7,3,2,a\n5,2,9,4,b\n3,3,1,8,a\n",
            ["400", "410", "420", "430", "kind"],
            3,
        ),
        (
            "who,2024-01,2024-02,won\nA,5,7,no\nB,2,9,yes\nC,3,1,no\n",
            ["who", "2024-01", "2024-02", "won"],
            3,
        ),
        ("top,Oslo,yes\nlow,Rome,yes\nlow,Rome,no\n", ["column 1", "column 2", "column 3"], 3),
        ("Customers, north, final\na,b,y\n1,2,0\n3,4,1\n5,6,0\n", ["a", "b", "y"], 3),
        (
            "By,Ann,\nOn,2024-01-02,\n,,\nhue,fit,won\nred,S,no\nred,M,no\ntan,S,yes\n",
            ["hue", "fit", "won"],
            3,
        ),
        (
            "who,crp,trop,ward\nAnn,<5,<0.2,ICU\nBob,7,1,A\nCy,9,2,A\nDee,6,3,B\n",
            ["who", "crp", "trop", "ward"],
            4,
        ),
        ("mark,x,y\n" + "good,1,0\npoor,3,1\n" * 4 + "average,2,1\n", ["mark", "x", "y"], 9),
        (HEADER + BODY + "Jo de Wit,,\n", ["who", "size", "won"], 6),
        (
            HEADER + BODY.replace("Cy", "Subtotal,4,\nCy") + "Mean,3.6,\nSD,2.1,\n",
            ["who", "size", "won"],
            5,
        ),
        ("a;b\n1,5;2\n2;4\n3;1\n4;8\n10,5;15\n", ["a", "b"], 4),
        (
            'note,y\n"Pros:\ncheap, light\nfast, quiet\nsmall, neat\nred, shiny",1\nok,0\nbad,0\n',
            ["note", "y"],
            3,
        ),
    ],
    ids=range(14),
)
def test_rows_that_only_look_like_something_else(text, names, rows):
    table = read(text, header=None if names else True)
    assert (list(table.frame), len(table)) == (names or ["smoker", "churn"], rows)


def test_an_empty_extra_field_that_could_hide_a_shift_is_named():
    table = read("age,income,y,note\n30,50.5,0,\n31,1,250,1,\n32,40.5,1,ok\n33,41.5,0,\n")
    assert "line 3" in found(table, "long-rows")[0].message
