"""Whether a row of text names the columns, with and without a model that expects some."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.tables import sniffing
from lrcore.tables.head import Head
from lrcore.tables.layout import find_layout
from lrcore.tables.options import Expectation, Reading
from tests.support import customers, file, found, read


@pytest.mark.parametrize(
    ("text", "is_header"),
    [
        ("Ann,Oslo,Fiat,7 Bob,Rome,Audi,3 Cy,Bern,Kia,9 Di,Riga,Seat,5", False),
        ("who,town,car,7 Bob,Rome,Audi,3 Bob,Rome,Audi,9 Di,Riga,Seat,5", True),
        ("who,town,7 Bob,Rome,3 Bob,Rome,9 Di,Riga,5", False),
        ("who,town Bob,Rome Bob,Rome Di,Riga", True),
        ("who,Rome Bob,Rome Bob,Rome Di,Riga", False),
        ("who,town Ann,Oslo Bob,Rome Cy,Bern", True),
        ("who,12 Ann,Oslo Bob,Rome Cy,Bern", False),
        ("id,Rome Bob,Rome Bob,Rome Di,Riga", True),
        ("id,Rome id,Oslo Bob,Rome Di,Riga", False),
    ],
)
def test_a_first_row_above_text(text, is_header):
    assert len(read(text.replace(" ", "\n") + "\n", delimiter=",")) == 4 - is_header


@pytest.mark.parametrize(("words", "is_header"), [(3, True), (4, False)])
def test_a_column_is_one_of_numbers_if_seven_in_ten_of_its_cells_are(words, is_header):
    cells = [*"pqrs"[:words], *map(str, range(20, 30 - words))]
    rows = "".join(f"{cell},{'ab'[n % 2]}\n" for n, cell in enumerate(cells))
    assert len(read("size,a\n" + rows)) == 11 - is_header


@pytest.mark.parametrize(
    ("above", "others"),
    [
        ("", 0),
        ("plan\n", 0),
        ("Customers by\nregion\n", 0),
        ("", 6),
        ("plan\n", 6),
        ("Customers, by plan\n\n", 6),
        ("basic,north,,,\n", 6),
    ],
)
def test_a_model_finds_its_columns_below_a_title_and_among_others(above, others):
    frame = customers(40)[["plan", "region"]]
    model = lrcore.fit(customers(), "y", features=list(frame)).model
    wide = frame.join(pd.DataFrame("v", frame.index, [f"other {n}" for n in range(others)]))
    scored = model.predict_proba(file(above + wide.to_csv(index=False)))
    assert_allclose(scored, model.predict_proba(frame))


BODY = "".join(f"p{n % 3},{n % 7},{n % 4}.5,{'uv'[n % 2]}\n" for n in range(20))
NAMES = "who,size,cost,won\n"


@pytest.mark.parametrize(
    ("text", "header_line"),
    [
        ("a,b\n" + NAMES + BODY, 2),
        ("a,b,c,d\n" + NAMES + BODY, 1),
        ("a,b,c,d\n\n" + NAMES + BODY, 3),
        ("a, b, c, d\n" + NAMES + BODY, 2),
        ("a, b, c,d\n" + NAMES + BODY, 1),
        (("a,b,c,d\n" + NAMES + BODY).replace(",", ", "), 1),
        ("a:,b,c,d\n" + NAMES + BODY, 2),
        ("#a,b,c,d\n" + NAMES + BODY, 2),
        ("#" + NAMES + BODY, 1),
        ("a,1,c\n" + "note\n" * 8 + NAMES + BODY * 3, 10),
        ("a,1,c\n" + "note\n" * 9 + NAMES + BODY * 3, 1),
        ("Report\n" * 40 + NAMES + BODY * 8, 1),
        ("p1,3,,\n" + BODY, 1),
        ("Report\n" + NAMES + "p1,3,1.5,u\n", 2),
    ],
    ids=range(14),
)
def test_where_the_table_starts(text, header_line):
    records = sniffing.head_records(text, ",")
    layout = find_layout(records, ",", Reading(delimiter=","), Expectation())
    assert layout.start.line == header_line


@pytest.mark.parametrize(
    ("second", "rest", "is_data"),
    [
        ("A,B,,", BODY, False),
        ("A,,,", BODY, True),
        ("A,B,C,u", BODY, True),
        ("A,,,D", BODY, False),
        ("A,,,D", "".join(BODY.splitlines(True)[:15]), False),
        ("A,,,D", "".join(BODY.splitlines(True)[:14]), True),  # a level for every five rows
        ("A,B,C,D", "".join(BODY.splitlines(True)[:2]), False),
        ("A,B,C,D", "".join(BODY.splitlines(True)[:1]), True),
        (",kg,EUR,", "".join(BODY.splitlines(True)[:1]), True),
        (",lost,lost,", ",lost,lost,\n" * 3 + BODY, False),
        (",lost,lost,", "p1,lost,lost,u\n" * 3 + BODY, True),
        (",lost,lost,", "p1,lost,lost,u\n" * 2 + BODY, False),
    ],
    ids=range(12),
)
def test_whether_a_second_row_is_more_of_the_header(second, rest, is_data):
    assert (read(f"{NAMES}{second}\n{rest}", header=True, skip_rows=0).lines[0] == 2) == is_data


@pytest.mark.parametrize(("fitting", "is_data"), [(1, False), (2, True)])
def test_more_of_a_header_has_ten_cells_that_misfit_for_each_that_fits(fitting, is_data):
    rows = [[f"c{n}" for n in range(10 + fitting)], ["word"] * 10 + ["5"] * fitting]
    rows += [[str(n * n + k) for k in range(10 + fitting)] for n in (3, 1, 2)]
    assert len(read("\n".join(map(",".join, rows)))) == 3 + is_data


def test_a_third_header_row_needs_only_one_cell_that_misfits():
    assert read(f"{NAMES}A,B,C,D\nE,,,\n{BODY}").left_out == {"more of the header": [2, 3]}


@pytest.mark.parametrize(
    "second", ["p1,999,99.5,,In all", ",999,word,,In all", ",999,99.5,,7", ",999,99.5,,u"]
)
def test_a_row_with_a_field_too_many_is_a_total_only_if_nothing_may_have_shifted(second):
    assert read(f"{NAMES},999,99.5,,In all\n{BODY}").left_out == {"a total": [2]}
    with pytest.raises(lrcore.InputError, match="Line 2 has 5 fields"):
        read(f"{NAMES}{second}\n{BODY}")


@pytest.mark.parametrize(
    ("text", "has_row_names"),
    [
        ("a\tb r1\t1\t2 r2\t4\t3", True),
        ("#note a\tb r1\t1\t2 r2\t4\t3", True),
        ("a\tb r1\t1\t2 r1\t4\t3", False),
        ("a\t7 r1\t1\t2 r2\t4\t3", False),
        ("a\tb r1\t1\t r2\t4\t", False),
    ],
)
def test_a_header_is_one_name_short_if_the_first_fields_all_differ(text, has_row_names):
    records = sniffing.head_records(text.replace(" ", "\n"), "\t")
    names = find_layout(records, "\t", Reading(header=True), Expectation()).names
    assert (names[0] == "row names") == has_row_names


@pytest.mark.parametrize(
    ("usual", "odd", "cause"),
    [(4, 2, "has 3 fields"), (6, 3, "look like a table"), (7, 3, "has 3 fields")],
)
def test_text_is_no_table_if_three_rows_and_over_three_in_ten_are_ragged(usual, odd, cause):
    text = "a,b\n" + "1,2\n" * usual + "1,2,3\n" * odd
    with pytest.raises(lrcore.InputError, match=cause):
        read(text)
    with pytest.raises(lrcore.InputError, match="has 3 fields"):
        read(text, delimiter=",")


@pytest.mark.parametrize(
    ("cell", "is_named"), [("a,b\nc,d,e", True), ("a, b\nc,d,e", False), ("a,b\nc,d,e,f", False)]
)
def test_a_cell_holds_rows_if_it_has_just_their_delimiters(cell, is_named):
    table = read(f'{NAMES}{BODY}"{cell}",1,1.5,u\n')
    assert bool(found(table, "nested-rows")) == is_named
    assert not found(read('a,b,c\nu,1,2\nv,2,4\n"a,b\nc,d",3,1\n'), "nested-rows")


@pytest.mark.parametrize(("first", "is_header"), [("a,b,,", True), ("a,,,", False)])
def test_a_header_over_text_names_half_of_its_columns_or_more(first, is_header):
    assert len(read(f"{first}\n" + "p,q,r,s\nt,u,v,w\n" * 2, skip_rows=0)) == 5 - is_header


@pytest.mark.parametrize(("numbers", "is_header"), [(28, True), (27, False)])
def test_a_column_is_judged_by_its_first_forty_cells(numbers, is_header):
    cells = [*["word"] * (40 - numbers), *map(str, range(numbers)), *["word"] * 40]
    rows = "".join(f"{cell},{'ab'[n % 2]}\n" for n, cell in enumerate(cells))
    assert len(read("size,a\n" + rows, skip_rows=0)) == 81 - is_header


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("plan\npro\n", 1),
        ("PLAN,other\npro,u\n", 1),
        ("region\nplan,b,c,d,e\npro,1,2,3,4\npro,2,4,3,1\n", 2),
        ("30,900,pro,plan\n40,800,pro,north\n", 2),  # more levels than names
    ],
)
def test_a_model_of_one_column_finds_it(text, rows):
    model = lrcore.fit(customers(60), "y", features=["plan"]).model
    assert len(model.read(file(text))) == rows


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        ("Who?,kg,EUR,won?", "a row of units"),
        ("Who?,kg,price,won?", "more of the header"),
        (",weight,price,", "a row of units"),
        (",weight,price,won?", "more of the header"),
    ],
)
def test_a_row_is_of_units_if_half_are_known_or_it_stands_over_numbers_alone(second, reason):
    assert read(f"{NAMES}{second}\n{BODY}").left_out == {reason: [2]}


@pytest.mark.parametrize(
    ("first", "is_header"),
    [("1990,2005,a", False), ("2024-01,2024-02,7", True), ("2024-01,5,7", False)],
)
def test_numbers_and_dates_that_name_columns(first, is_header):
    assert len(read(f"{first}\n8,3,5\n6,4,1\n7,9,2\n")) == 4 - is_header


@pytest.mark.parametrize(("first", "is_header"), [("1990,2000,2005", True), ("1990,2000", False)])
def test_three_years_name_columns_of_text(first, is_header):
    rows = [first.split(","), *([f"{a}{b}" for b in "xyz"][: first.count(",") + 1] for a in "abc")]
    assert len(read("\n".join(map(",".join, rows)))) == 4 - is_header


@pytest.mark.parametrize(("short", "width"), [(6, 4), (7, 1)])
def test_the_table_is_as_wide_as_a_quarter_of_its_rows(short, width):
    records = sniffing.head_records("a\n" * short + "1,2,3,4\n" * (9 - short), ",")
    assert Head(records, Expectation()).width == width


@pytest.mark.parametrize(("title", "is_left_out"), [("7,8", True), ("7,8,1", False)])
def test_a_line_of_half_the_width_or_less_is_a_title(title, is_left_out):
    rows = "".join(f"{n * n % 7},{n % 5},{n % 3},{n % 4 * 2}\n" for n in range(1, 9))
    assert len(read(f"{title}\n{rows}")) == 9 - is_left_out


def test_an_open_quote_is_found_by_its_line_below_a_title():
    with pytest.raises(lrcore.InputError, match="opens on line 25 "):
        read(f'A "title\n\n{NAMES}{BODY}"a ""b"" c"x,1,2.5,u\n"p1,1,2.5,u\n{BODY}')


@pytest.mark.parametrize(("other", "is_header"), [("", True), ("Fax", False)])
def test_a_tick_boxs_option_may_be_both_its_name_and_its_value(other, is_header):
    assert len(read(f"Email,won\nEmail,u\n,v\n{other},u\n")) == 4 - is_header
