"""The SQL against each database's documented rules. BigQuery and Snowflake can't be run here."""

import json
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify

import lrcore
from lrcore.sql.dialects import DIALECTS
from tests.scoring.random_models import LEVELS, NAMES, random_case
from tests.scoring.test_exports import check, numbered, scored_by_sql
from tests.support import approved, customers, file

# Since neither is run, look a new function up in its reference before adding it here.
SHARED = "ABS CAST COALESCE COUNT EXP FLOOR GREATEST LEAST LENGTH LOWER LTRIM NULLIF REGEXP_REPLACE"
SHARED += " REPLACE RTRIM SUBSTR TRIM"
FUNCTIONS = {
    "bigquery": "DATETIME REGEXP_CONTAINS SAFE_CAST STRPOS TIMESTAMP TYPEOF UNIX_MICROS",
    "snowflake": "AS_DATE AS_DOUBLE AS_TIMESTAMP_LTZ AS_TIMESTAMP_NTZ AS_TIMESTAMP_TZ CHARINDEX "
    "CONVERT_TIMEZONE DATE_PART IS_VARCHAR REGEXP_LIKE TO_VARCHAR TO_VARIANT TRY_CAST",
}


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(("seed", "weights"), [(0, None), (1, "shop.weights")])
def test_one_select_with_the_text_intact(dialect, seed, weights):
    model = random_case(seed).model
    (query,) = sqlglot.parse(model.to_sql("shop.orders", dialect, weights), dialect)
    assert isinstance(query, exp.Select)
    assert set(model.kinds) <= {column.name for column in query.find_all(exp.Column)}
    texts = {literal.this.lower() for literal in query.find_all(exp.Literal) if literal.is_string}
    assert {level.lower() for level in LEVELS[:5]} <= texts


@pytest.mark.parametrize("dialect", FUNCTIONS)
def test_only_documented_functions_are_called_on_columns_that_exist(dialect):
    model = random_case(1).model
    text = model.to_sql("SHOP.ORDERS", dialect, "SHOP.WEIGHTS")
    assert set(re.findall(r"\b([A-Z_0-9]+)\(", text)) <= {
        *SHARED.split(),
        *FUNCTIONS[dialect].split(),
    }
    quoted = DIALECTS[dialect].identifier
    schema = {
        quoted("ORDERS"): dict.fromkeys(map(quoted, NAMES), "STRING"),
        quoted("WEIGHTS"): dict.fromkeys(model.weights_table(), "STRING"),
    }
    result = qualify(
        sqlglot.parse_one(text, dialect), dialect=dialect, schema={quoted("SHOP"): schema}
    )
    assert len(result.named_selects) == len(NAMES) + 1 + len(model.classes)


@pytest.fixture(scope="module")
def awkward():
    labels = ["Aa", "AA", "$5.00 (net)", "$5,00 (net)", "长" * 120 + "甲", "长" * 120 + "乙", "yes"]
    frame = customers(140).assign(y=labels * 20, Prediction="x", P_YES="x", id=range(140))
    return lrcore.fit(frame, "y", features=["age"]).model, frame


@pytest.mark.parametrize(
    ("dialect", "is_valid"),
    [
        (
            "bigquery",
            lambda name: len(name) <= 300 and not set(name) & set('!"$()*,./;?@[\\]^`{}~'),
        ),
        ("postgres", lambda name: len(name.encode()) <= 63),
        (
            "snowflake",
            lambda name: len(name) <= 255 and not re.fullmatch(r"\w*[a-z]\w*", name, re.A),
        ),
    ],
)
def test_output_names_are_valid_and_distinct(awkward, dialect, is_valid):
    model, frame = awkward
    query = sqlglot.parse_one(model.to_sql("t", dialect), dialect)
    outputs = query.find(exp.Lateral).this.this if dialect == "postgres" else query
    names = [each.alias for each in outputs.selects if each.alias]
    assert len({name.upper() for name in [*names, *frame]}) == 8 + frame.shape[1]
    assert all(map(is_valid, names))


def test_a_database_keeps_those_names_apart(engine, awkward):
    model, frame = awkward
    engine.load("t", pa.table(frame))
    found = engine.run(model.to_sql("t", engine.dialect)).sort_values("id")
    assert len({name.casefold() for name in found}) == 8 + frame.shape[1]
    assert found["prediction_2"].tolist() == model.predict(frame).tolist()


def test_a_query_past_a_warehouses_limit_is_warned_of():
    rows = pd.DataFrame({"shop": [f"{n:0400}x" for n in range(3000)], "y": [0, 1] * 1500})
    model = lrcore.fit(rows, "y", features=["shop"], penalty="ridge", strength=1).model
    with pytest.warns(lrcore.ScoringWarning, match="longer than BigQuery allows. Give weights_t"):
        model.to_sql("t", "bigquery")
    assert len(model.to_sql("t", "bigquery", "weights")) < 3000


def test_the_table_of_weights_needs_no_quotes_and_holds_no_formula(engine):
    levels = [f'{n}%;=1+1,"\n\t\\' for n in range(40)]
    rows = customers().assign(plan=levels * 15)
    model = lrcore.fit(rows, "y").model
    check(scored_by_sql(engine, model, numbered(rows), joined=True), model.score(rows))
    lines = model.weights_table().to_csv(index=False, lineterminator="\n").splitlines()
    assert len(lines) > 80
    assert all(len(line.split(",")) == 5 and not set(line) & set('";\t\\') for line in lines)


QUERIES = Path(__file__).with_name("queries")


@pytest.fixture(scope="module")
def small():
    """With round numbers, so that its query is the same on every machine."""
    fit = lrcore.fit(customers(classes=3), "y", features=["age", "region"], penalty="none")
    rounded = json.loads(fit.model.to_json(), parse_float=lambda text: round(float(text), 2) or 0)
    return lrcore.load(file(json.dumps(rounded)))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_query_is_as_it_was_when_last_checked(small, dialect):
    """After a change, write them again with APPROVE=1, read them, and run `make test-engines`."""
    path, query = QUERIES / f"{dialect}.sql", small.to_sql("my table", dialect, "weights") + "\n"
    assert query == approved(path, query)


def test_those_queries_give_the_models_scores(engine, small):
    rows = customers(20, seed=1)
    check(scored_by_sql(engine, small, numbered(rows), joined=True), small.score(rows))
