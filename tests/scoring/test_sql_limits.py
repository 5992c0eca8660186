"""The sizes at which the SQL changes its form, and the names that it makes."""

import io
import json
import sqlite3
import warnings
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest

import lrcore
from lrcore.scoring.sql import is_too_wide_to_list
from lrcore.sql.dialects import DIALECTS, dialect_named
from lrcore.sql.expressions import case, real, total
from lrcore.sql.lookups import Joined, Listed, Lookup
from lrcore.sql.query import Query
from tests.support import customers

SQLITE = DIALECTS["sqlite"]


def value_of(expression):
    with closing(sqlite3.connect(":memory:")) as database:
        return database.execute(f"SELECT {expression}").fetchone()[0]


@pytest.mark.parametrize(("terms", "groups"), [(50, 0), (51, 2), (2500, 50), (2501, 53)])
def test_a_long_sum_is_nested_in_fifties(terms, groups):
    text = total([str(n) for n in range(terms)])
    assert (value_of(text), text.count("(")) == (terms * (terms - 1) // 2, groups)


def test_literals_and_empty_choices():
    assert [real(x) for x in (2, -0.5, 1e-7)] == ["2.0e0", "(-0.5e0)", "1e-07"]
    assert (case("x", {}, 7), case("x", {"1": 2})) == ("7", "CASE x WHEN 1 THEN 2 END")


@pytest.mark.parametrize(("keys", "chains"), [(32, 0), (33, 2), (1600, 40)])
def test_many_numbers_are_looked_up_in_two_steps(keys, chains):
    lookup = Lookup({float(n): (n + 0.5,) for n in reversed(range(keys))})
    (text,), _ = Listed().sql(SQLITE, lookup, "x")
    assert text.count("<=") == chains
    found = [value_of(f"{text} FROM (SELECT {x} AS x)") for x in (-1, 0, 31, keys - 1, keys)]
    assert found == [None, 0.5, 31.5, keys - 0.5, None]


def test_a_whole_number_is_written_short_while_that_is_exact():
    (text,), _ = Listed().sql(SQLITE, Lookup({1e15 - 1: (3.0,), 1e15: (-2.5,)}), "x")
    assert text == "CASE x WHEN 999999999999999 THEN 3 WHEN 1000000000000000.0e0 THEN (-2.5e0) END"


def test_a_few_spellings_and_late_short_lookups_stay_in_the_query():
    joined, duckdb = Joined("weights"), DIALECTS["duckdb"]

    def is_joined(keys, value=0.0):
        return joined.sql(duckdb, Lookup(dict.fromkeys(keys, (value,))), "x")[1] is not None

    assert [is_joined(map(str, range(size))) for size in (32, 33)] == [False, True]
    assert [is_joined([1.0], n) for n in range(40)] == [True] * 39 + [False]
    assert is_joined(range(33))


def test_the_table_of_weights_has_a_row_for_the_model_and_pads_with_zeros():
    joined = Joined("weights")
    joined.sql(SQLITE, Lookup({2.0: (0.5, 1.5)}), "x")
    joined.sql(SQLITE, Lookup({f"{n}|": (7.0,) for n in range(33)}), "x")
    frame = joined.frame()
    assert list(frame) == [
        "model_id",
        "lookup_name",
        "text_key",
        "number_key",
        "value_1",
        "value_2",
    ]
    assert frame.iloc[:3, 1:].to_numpy().tolist() == [
        ["model", ":", 0, 0, 0],
        ["lookup1", ":", 2, 0.5, 1.5],
        ["lookup2", ":0%7C:", 0, 7, 0],
    ]
    assert frame["model_id"].str.fullmatch("m[0-9a-f]{8}").all()
    assert list(Joined("weights").frame())[4:] == ["value_1"]


def test_an_escape_in_a_cell_is_not_taken_for_the_character_that_it_stands_for():
    levels = [f"k{n},x" for n in range(40)]
    model = lrcore.fit(customers(400).assign(plan=levels * 10), "y", features=["plan"]).model
    rows = pd.DataFrame({"plan": ["k1,x", "k1%2Cx", "new"]})
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("t", database)
        model.weights_table().to_sql("w", database)
        found = pd.read_sql(model.to_sql("t", weights_table="w"), database)
    assert found["p_yes"].tolist() == pytest.approx(model.score(rows)["p_yes"].tolist())


@pytest.mark.parametrize(("changes", "names"), [(9, 0), (10, 1), (19, 1), (20, 2)])
def test_replacements_nest_ten_deep_at_most(changes, names):
    query = Query(SQLITE, Listed())
    text = query.let(query.replace("x", [("a", "b")] * changes))
    assert text == f"lrcore_{names}"


@pytest.mark.parametrize(
    ("dialect", "longest"), [("postgres", 63), ("bigquery", 300), ("sqlite", 255)]
)
def test_new_names_are_cut_and_numbered(dialect, longest):
    names = DIALECTS[dialect].new_names(["p", "P", *["x" * 400] * 2], taken=["p"])
    assert names == ["p_2", "P_3", "x" * longest, "x" * (longest - 2) + "_2"]


def test_only_snowflake_has_capitals_and_only_where_that_spares_quotes():
    for name, dialect in DIALECTS.items():
        first = "P_YES" if name == "snowflake" else "p_yes"
        assert dialect.new_names(["p_yes", "p_a b", "p_é"], []) == [first, "p_a b", "p_é"]


def test_a_dialect_or_a_table_that_cannot_be_is_refused():
    assert dialect_named("PostgreSQL") is DIALECTS["postgres"]
    message = "no dialect “mysql”, only sqlite, duckdb, postgres, bigquery, snowflake and spark."
    with pytest.raises(lrcore.InputError, match=message):
        dialect_named("mysql")
    with pytest.raises(lrcore.InputError, match="Give the name of a table"):
        SQLITE.table("sales.")


def test_a_query_may_be_as_long_as_its_database_allows(monkeypatch):
    limits = {name: each.longest_query for name, each in DIALECTS.items() if each.longest_query}
    assert limits == {"bigquery": 1024 * 1000, "snowflake": 10**6}
    model = lrcore.fit(customers(50), "y", features=["age"]).model
    size = len(model.to_sql("t", weights_table="w").encode())
    with warnings.catch_warnings(record=True, action="always") as caught:
        for longest in (size, size - 1):
            monkeypatch.setitem(DIALECTS, "sqlite", replace(SQLITE, longest_query=longest))
            model.to_sql("t", weights_table="w")
    assert [(str(each.message), each.filename) for each in caught] == [
        ("This query is longer than SQLite allows. Use fewer columns.", __file__)
    ]


@pytest.mark.parametrize(
    ("levels", "classes", "is_too_wide"),
    [(1999, 2, False), (2000, 2, True), (665, 3, False), (666, 3, True)],
)
def test_two_thousand_weights_are_listed_and_no_more(levels, classes, is_too_wide):
    """An unseen level has a weight too."""
    rows = pd.DataFrame({"shop": [f"s{n}" for n in range(levels)]})
    rows = rows.assign(x=rows.index % 7 / 2, y=rows.index % classes)
    options = {"features": ["shop", "x"], "penalty": "ridge", "strength": 1, "iterations": 0}
    assert is_too_wide_to_list(lrcore.fit(rows, "y", **options).model) == is_too_wide


def test_a_probability_at_the_threshold_is_positive_and_a_rule_of_zeros_adds_nothing():
    saved = json.loads(lrcore.fit(customers(60), "y", features=["plan"]).model.to_json())
    for rule in saved["rules"]:
        rule["weights"] = [[0] * len(rule["cells"])]
    query = lrcore.load(io.BytesIO(json.dumps(saved).encode())).to_sql("t")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t AS SELECT 'pro' AS plan")
        assert database.execute(query).fetchall() == [("pro", "yes", 0.5, 0.5)]
