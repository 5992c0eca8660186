"""A scorecard as one SELECT. sqlglot quotes every name and level, and translates the functions.

The query works in layers: read the columns, make the factors, add up the scores, normalise.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import sqlglot
from sqlglot import exp

from lrcore.errors import InputError
from lrcore.phrases import listing, quote
from lrcore.scoring.rules import Rule
from lrcore.scoring.scorecard import Scorecard
from lrcore.settings import Kind

DIALECTS = {
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "postgres": "PostgreSQL",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
    "spark": "Spark",
}

# How a column x is read, in DuckDB's words, and in a dialect's own where sqlglot has no equivalent.
_TEXT = "COALESCE(TRIM(CAST(x AS TEXT)), '')"
_DAY = f"SUBSTRING({_TEXT}, 1, 10)"  # the day by the local clock, whatever zone follows it
_READ = {
    "category": _TEXT,
    "number": "TRY_CAST(x AS DOUBLE)",
    "days": "EPOCH(TRY_CAST(CAST(x AS TEXT) AS TIMESTAMP)) / 864e2",
    "month": f"EXTRACT(MONTH FROM TRY_CAST({_DAY} AS DATE)) - 1",
    "weekday": f"ISODOW(TRY_CAST({_DAY} AS DATE)) - 1",
}
_PG_DAY = f"CAST(NULLIF({_DAY}, '') AS DATE)"
_NATIVE_READ = {
    ("sqlite", "number"): "CASE WHEN TYPEOF(x) <> 'text' OR (x GLOB '*[0-9]*' AND NOT TRIM(x) "
    "GLOB '*[^0-9.eE+-]*') THEN CAST(x AS REAL) END",
    ("sqlite", "days"): "(STRFTIME('%s', x) + STRFTIME('%f', x) - STRFTIME('%S', x)) / 864e2",
    ("sqlite", "month"): f"STRFTIME('%m', {_DAY}) - 1",
    ("sqlite", "weekday"): f"(STRFTIME('%w', {_DAY}) + 6) % 7",
    ("postgres", "number"): f"CASE WHEN {_TEXT} ~ '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)"
    "([eE][-+]?[0-9]+)?$' THEN CAST(x AS DOUBLE PRECISION) END",
    ("postgres", "days"): f"DATE_PART('epoch', CAST(NULLIF({_TEXT}, '') AS TIMESTAMP)) / 864e2",
    ("postgres", "month"): f"EXTRACT(MONTH FROM {_PG_DAY}) - 1",
    ("postgres", "weekday"): f"EXTRACT(ISODOW FROM {_PG_DAY}) - 1",
    ("snowflake", "number"): "TRY_CAST(CAST(x AS VARCHAR) AS DOUBLE)",
    ("bigquery", "days"): "UNIX_MICROS(SAFE_CAST(x AS TIMESTAMP)) / 864e8",
    ("bigquery", "weekday"): f"MOD(EXTRACT(DAYOFWEEK FROM SAFE_CAST({_DAY} AS DATE)) + 5, 7)",
    ("spark", "days"): "UNIX_MICROS(TRY_CAST(x AS TIMESTAMP)) / 864e8",
    ("spark", "weekday"): f"WEEKDAY(TRY_CAST({_DAY} AS DATE))",
}
_LONGEST_CHAIN = 32


def to_sql(card: Scorecard, table: str, dialect: str) -> str:
    dialect = dialect.lower().replace("postgresql", "postgres")
    if dialect not in DIALECTS:
        raise InputError(
            f"There is no dialect {quote(dialect)}, only {listing(list(DIALECTS), 6)}."
        )
    if not all(table.split(".")):
        raise InputError(
            "Give the name of the table to score, such as customers or sales.customers."
        )
    return _Writer(card, dialect).query(table)


def _real(value: float) -> str:
    """With an exponent, a literal is a double in every dialect, and never a short decimal."""
    text = repr(float(value))
    text = text if "e" in text else f"{text}e0"
    return f"({text})" if text.startswith("-") else text


def _sum(parts: Sequence[str]) -> str:
    """In nested groups, as databases limit the depth of an expression."""
    while len(parts) > 50:
        parts = [f"({_sum(parts[start : start + 50])})" for start in range(0, len(parts), 50)]
    return "\n    + ".join(parts)


def _case(subject: str, results: Mapping[str, object], otherwise: object) -> str:
    whens = " ".join(f"WHEN {key} THEN {result}" for key, result in results.items())
    return f"CASE {subject} {whens} ELSE {otherwise} END" if results else str(otherwise)


def _lookup(code: str, results: Sequence[tuple[int, str]]) -> str:
    """A long lookup takes two steps: few comparisons, and no deeper than SQLite's parser goes."""
    size = max(_LONGEST_CHAIN, math.isqrt(len(results)))
    chains = {
        results[start : start + size][-1][0]: _case(
            code, {str(k): v for k, v in results[start : start + size]}, "0e0"
        )
        for start in range(0, len(results), size)
    }
    if len(chains) == 1:
        return next(iter(chains.values()))
    whens = " ".join(f"WHEN {code} <= {last} THEN {chain}" for last, chain in chains.items())
    return f"CASE {whens} ELSE 0e0 END"


def _nested_lookup(codes: Sequence[str], cells: Sequence[tuple[Any, ...]]) -> str:
    """Each cell is its levels, and then its weight."""
    if not codes:
        return cells[0][0]
    groups = groupby(cells, key=lambda cell: cell[0])
    inner = [(first, _nested_lookup(codes[1:], [c[1:] for c in group])) for first, group in groups]
    return _lookup(codes[0], inner)


class _Writer:
    def __init__(self, card: Scorecard, dialect: str) -> None:
        self.card, self.dialect = card, dialect
        self.generator = sqlglot.Dialect.get_or_raise(dialect).generator()
        self.inputs = {name: f"lrcore_x{place}" for place, name in enumerate(card.kinds)}
        self.factors = {factor: f"lrcore_f{place}" for place, factor in enumerate(card.factors)}
        self.greatest, self.least = ("MAX", "MIN") if dialect == "sqlite" else ("GREATEST", "LEAST")

    def query(self, table: str) -> str:
        source = ".".join(map(self.name, table.split("."))) + " AS scored"
        layers = [layer for layer in self.layers() if layer]
        probabilities = self.probabilities()
        named = [self.name(f"p_{label}") for label in self.card.classes]
        outputs = dict(zip(named, probabilities, strict=True))
        if self.dialect not in ("sqlite", "postgres"):
            query = source
            for layer in layers:
                query = f"({self.select(layer, query, '*')}) AS scored"
            helpers = ", ".join(name for layer in layers for name in layer)
            word = "EXCLUDE" if self.dialect in ("duckdb", "snowflake") else "EXCEPT"
            return self.select(outputs, query, f"* {word} ({helpers})")

        # These two can't drop helper columns from a *, so the layers run beside each row instead.
        # An OFFSET keeps the planner from pasting a layer's work into each use of it.
        fence = "LIMIT -1 OFFSET 0" if self.dialect == "sqlite" else "OFFSET 0"
        query = ""
        for layer in layers:
            query = f"({self.select(layer, query)} {fence}) AS layer"
        if self.dialect == "postgres":
            lateral = f"{source} CROSS JOIN LATERAL ({self.select(outputs, query)}) AS p"
            return self.select({}, lateral, "scored.*, p.*")
        packed = f"SELECT JSON_ARRAY(JSON_ARRAY({', '.join(probabilities)}))\nFROM {query}"
        unpacked = {
            name: f"JSON_EXTRACT(p.value, '$[{place}]')" for place, name in enumerate(named)
        }
        return self.select(unpacked, f"{source}, JSON_EACH(({packed})) AS p", "scored.*")

    def select(self, columns: Mapping[str, str], source: str, *kept: str) -> str:
        listed = ",\n  ".join([*kept, *(f"{value} AS {name}" for name, value in columns.items())])
        return f"SELECT\n  {listed}" + (f"\nFROM {source}" if source else "")

    def layers(self) -> list[dict[str, str]]:
        card = self.card
        scores = {f"lrcore_s{k}": "0e0" for k in range(len(card.classes))}
        for row, k in enumerate(card.target.family.scored):
            scores[f"lrcore_s{k}"] = _sum([self.rule(rule, row) for rule in card.rules])
        top = f"{self.greatest}({', '.join(scores)})"
        return [
            {alias: self.read(name, card.kinds[name]) for name, alias in self.inputs.items()},
            {alias: f.sql(self.inputs[f.column], self) for f, alias in self.factors.items()},
            scores,
            # PostgreSQL raises an error where EXP would underflow.
            {f"{name}_odds": f"EXP({self.greatest}({name} - {top}, -7e2))" for name in scores},
        ]

    def probabilities(self) -> list[str]:
        odds = [f"lrcore_s{place}_odds" for place in range(len(self.card.classes))]
        return [f"{own} / ({' + '.join(odds)})" for own in odds]

    def name(self, name: str) -> str:
        return self.generator.generate(exp.to_identifier(name, quoted=True))

    def text(self, text: str) -> str:
        return self.generator.generate(exp.Literal.string(text), copy=False)

    def read(self, name: str, kind: Kind) -> str:
        native = _NATIVE_READ.get((self.dialect, kind))
        tree = sqlglot.parse_one(native or _READ[kind], self.dialect if native else "duckdb")
        column = exp.column(exp.to_identifier(name, quoted=True), "scored")
        placed = tree.transform(
            lambda node: column.copy() if isinstance(node, exp.Column) else node
        )
        return self.generator.generate(placed)

    real, case = staticmethod(_real), staticmethod(_case)

    def is_finite(self, value: str) -> str:
        return f"ABS({value}) <= 1.7976931348623157e308"

    def clip(self, value: str, reach: float) -> str:
        return f"{self.greatest}({self.least}({value}, {_real(reach)}), {_real(-reach)})"

    def rule(self, rule: Rule, place: int) -> str:
        weights = list(map(_real, rule.weights[place].tolist()))
        codes = [self.factors[factor] for factor in rule.discrete]
        cells = list(zip(*(each.tolist() for each in rule.codes), weights, strict=True))
        weight = _nested_lookup(codes, cells)
        return " * ".join([weight, *(self.factors[factor] for factor in rule.numeric)])
