"""Whether a row of text names the columns, with and without a model that expects some."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from tests.support import customers, file, read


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
