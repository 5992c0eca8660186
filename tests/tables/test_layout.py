"""Which rows are data, and an account of those that aren't."""

import pandas as pd
import pytest

import lrcore
from tests.support import CASES, customers, file, found, read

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


def test_line_numbers_stay_true_across_batches_and_quoted_line_breaks(monkeypatch):
    monkeypatch.setattr("lrcore.tables.cells._BATCH_BYTES", 2**12)
    rows = ['"two\nlines",1,yes\n', "Bob,2,no,\n", "Cy,3,no\n"] * 2_000
    table = read(HEADER + "".join(rows))
    assert table.frame["size"].tolist() == [1, 2, 3] * 2_000
    with pytest.raises(lrcore.InputError, match="Line 8002 has 4 fields"):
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
        (
            "Dear Ann, here it is\nIt has no table in it\nSorry about that\nYours truly\nBob\n",
            "look like a table",
        ),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 fields"),
        ("%PDF-1.7\n%\0\0\0", "doesn't look like a table"),
        (HEADER + BODY.replace("Bob", "Bob\0"), "remove the NUL character on line 3"),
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


PEOPLE = customers(40).assign(visits=range(3, 43))
COLUMNS = PEOPLE.to_csv(index=False).partition("\n")[0] + "\n"
RECORDS = PEOPLE.to_csv(index=False, header=False)
SUMS = f"{PEOPLE.age.sum():.1f},{PEOPLE.spend.sum():.2f},{{}},,,{PEOPLE.visits.sum()}\n"


@pytest.mark.parametrize(
    "more",
    [
        "Wie alt?,Ausgaben,Tarif,Gegend,Dabei?,Besuche\n",
        'How old?,"Spend, in all",Plan,Region,Won?,Visits\nQ1,Q2,Q3,Q4,Q5,Q6\n',
        "c,c,d,d,d,c\n,,,,class,\n",
        "float,float,str,str,str,int\n",
    ],
)
def test_further_header_rows_are_left_out(more):
    table = read(COLUMNS + more + RECORDS)
    assert table.frame.equals(read(COLUMNS + RECORDS).frame)
    assert table.left_out == {"more of the header": list(range(2, 2 + more.count("\n")))}


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("age,Cost,Kind,,won,n\n,,plan,area,,\n", ["age", "Cost", "Kind: plan", "Kind: area"]),
        ("Pre,Pre,Post,Post,won,n\na,b,a,b,,\n", ["Pre: a", "Pre: b", "Post: a", "Post: b"]),
        ("Pre,,Post,,End,\na,b,a,b,a,b\n", ["Pre: a", "Pre: b", "Post: a", "Post: b"]),
    ],
)
def test_a_name_over_several_columns_is_joined_with_the_row_below(header, names):
    table = read(header + RECORDS)
    assert (list(table.frame)[:4], len(table)) == (names, 40)


def test_a_header_over_columns_that_are_all_text():
    rows = PEOPLE[["plan", "region", "y"]].to_csv(index=False, header=False)
    assert len(read("a,b,c\nResponse,Response,Response\n" + rows)) == 40
    assert len(read("a,b,c\ngold,north,no\n" + rows)) == 41


@pytest.mark.parametrize("label", ["", "Yhteensä", "Итого"])
@pytest.mark.parametrize("marks", [",.", ";,"])
def test_a_total_is_found_by_its_sums_at_either_end(label, marks):
    total = SUMS.format(label)
    for text, line in ((COLUMNS + total + RECORDS, 2), (COLUMNS + RECORDS + total, 42)):
        table = read(text.translate(str.maketrans(",.", marks)))
        assert (len(table), table.left_out) == (40, {"a total": [line]})


def test_the_total_of_a_file_that_takes_many_batches(monkeypatch):
    monkeypatch.setattr("lrcore.tables.cells._BATCH_BYTES", 2**12)
    table = read("town,n,y\n" + "Oslo,2,no\nRome,1,yes\n" * 1_500 + "Alle,4500,\n")
    assert table.left_out == {"a total": [3_002]}


@pytest.mark.parametrize("last", ["Max,7,2", "Min,2,0", "Count,4,1", "Mean,3,1", "Zed,17,1"])
def test_a_last_row_whose_numbers_are_no_summary_stays(last):
    assert len(read(f"who,size,won\nAnn,1,1\nBob,2,0\nCy,4,1\nDee,3,0\nEd,8,1\n{last}\n")) == 6


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (PEOPLE.to_csv(sep=" ", index=False), []),
        (PEOPLE.to_string(index=False), []),
        (PEOPLE.to_string(), ["row names"]),
        (PEOPLE.to_csv(sep=" ", index_label=False, quoting=2), ["row names"]),
        (PEOPLE.to_csv(index_label=False, quoting=2), ["row names"]),
        (PEOPLE.to_csv(sep="\t", index_label=False), ["row names"]),
    ],
    ids=range(6),
)
def test_spaces_between_fields_and_a_header_one_name_short(text, names):
    table = read(text)
    assert table.frame.drop(columns=names).equals(read(COLUMNS + RECORDS).frame)
    assert all(table[name].guess.unusable for name in names)


def test_a_file_to_score_starts_where_the_models_names_stand():
    model = lrcore.fit(PEOPLE, "y", features=["plan", "region"]).model
    scored = model.predict_proba(file("Customers,by plan\n\nplan,region\npro,north\n"))
    assert scored.equals(model.predict_proba(file("plan,region\npro,north\n")))


def test_one_column_is_not_split_at_its_spaces():
    assert read("town\nNew York\nSan Jose\nNew York\n").frame.town.iloc[0] == "New York"
    frame = pd.DataFrame({"home town": ["New York", "San Jose"] * 6, "y": list("aab") * 4})
    model = lrcore.fit(frame, "y").model
    scored = model.predict_proba(file("home town\nNew York\nSan Jose\n"))
    assert scored.equals(model.predict_proba(frame[:2]))


@pytest.mark.parametrize("cell", ["a, b, c\nd, e, f\ng, h, i\nj, k, l\n", "word " * 100_000])
@pytest.mark.parametrize("place", [0, 4])
def test_a_quoted_cell_may_be_long_and_hold_anything(cell, place):
    frame = pd.DataFrame({"x": range(5), "y": list("ababa"), "note": "fine"})
    frame.loc[place, "note"] = cell
    table = read(frame.to_csv(index=False))
    assert (table.frame.x.tolist(), table.file_findings) == ([0, 1, 2, 3, 4], [])


def test_two_stray_quotes_that_swallow_rows_are_named():
    table = read(HEADER + BODY.replace("Bob", '"Bob').replace("Dee", 'Dee"'))
    assert "line 3" in found(table, "nested-rows")[0].message


def test_an_open_quote_in_a_long_file_is_named():
    with pytest.raises(lrcore.InputError, match="opens on line 7"):
        read(HEADER + BODY + '"Flo,1,no\n' + BODY * 150_000)


def test_a_quoted_title_over_two_columns_is_no_header_of_rs():
    table = read('"Sales, by region"\n101,12\n205,31\n309,25\n', delimiter=",")
    assert (list(table.columns), len(table)) == (["column 1", "column 2"], 3)
    table = read('"sales"\n"North",12\n"South",31\n"East",25\n', delimiter=",")
    assert (list(table.columns), len(table)) == (["row names", "sales"], 3)
