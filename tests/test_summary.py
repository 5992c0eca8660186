"""How a result's table is written as text."""

import numpy as np
import pandas as pd
import pytest

from lrcore.summary import Summary, as_text


def test_text_is_to_the_left_and_numbers_to_the_right():
    table = pd.DataFrame({"name": ["a\tbcd", "e"], "n": [1, 200], "share": [1 / 3, np.nan]})
    assert as_text(table).splitlines() == [
        "name      n     share",
        "a\\tbcd    1  0.333333",
        "e       200",
    ]


@pytest.mark.parametrize(
    ("value", "text"),
    [(123.456, "123.5"), (9999.6, "10000"), (-123456.7, "-123457"), (1e15, "1e+15")],
)
def test_a_summary_has_four_digits_and_no_exponent_at_everyday_sizes(value, text):
    summary = Summary("Heading", pd.DataFrame({"x": [value]}), ["One.", "Two."])
    assert summary.text() == f"Heading\n\n{'x':>{len(text)}}\n{text}\n\nOne.\nTwo."


@pytest.mark.parametrize(
    ("rows", "notes"), [(30, []), (31, ["These are the first 30 of 31 rows."])]
)
def test_thirty_rows_are_shown(rows, notes):
    summary = Summary("Heading", pd.DataFrame({"x": range(rows)}))
    _, table, *rest = summary.text().split("\n\n")
    assert (len(table.splitlines()), summary.html().count("<td>"), rest) == (31, 30, notes)


def test_an_empty_table_is_left_out():
    summary = Summary("Heading", pd.DataFrame({"x": []}))
    assert (summary.text(), "<table" in summary.html()) == ("Heading", False)
