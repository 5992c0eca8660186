"""Keys with their values: listed in the query, or joined from a table that is loaded beside it."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd

from lrcore.sql.dialects import Dialect
from lrcore.sql.expressions import case, real, when

_LONGEST_CHAIN = 32
_MANY_JOINS = 40
# With these escaped, the table's CSV needs no quotes, loads anywhere and holds no formula.
_ESCAPES = {character: f"%{ord(character):02X}" for character in '%,;"\\\t\r\n|'}


@dataclass(frozen=True)
class Lookup:
    """The keys are all texts or all numbers, and each has as many values as the others."""

    entries: Mapping[Any, tuple[float, ...]]

    def __hash__(self) -> int:
        return hash(tuple(self.entries.items()))

    @property
    def by_text(self) -> bool:
        return isinstance(next(iter(self.entries)), str)

    @property
    def width(self) -> int:
        return len(next(iter(self.entries.values())))


class Lookups(Protocol):
    def sql(self, dialect: Dialect, lookup: Lookup, key: str) -> tuple[list[str], str | None]:
        """An expression for each of the key's values, and any join that they need."""

    def shared(self, dialect: Dialect) -> list[str]:
        """Tables for the query's WITH."""

    def conditions(self, dialect: Dialect) -> list[str]:
        """What must hold for the values to be the right ones."""


class Listed:
    """Each lookup is a CASE."""

    def sql(self, dialect: Dialect, lookup: Lookup, key: str) -> tuple[list[str], None]:
        entries = sorted(lookup.entries.items())
        keys = [
            dialect.literal(each) if isinstance(each, str) else _short(each) for each, _ in entries
        ]
        columns = zip(*(values for _, values in entries), strict=True)
        # Texts can't be searched by halves, as each database has its own order for them.
        find = case if lookup.by_text else _in_two_steps
        results = (dict(zip(keys, map(_short, column), strict=True)) for column in columns)
        return [find(key, each) for each in results], None

    def shared(self, dialect: Dialect) -> list[str]:
        return []

    def conditions(self, dialect: Dialect) -> list[str]:
        return []


def _short(number: float) -> str:
    return str(int(number)) if number % 1 == 0 and abs(number) < 1e15 else real(number)


def _in_two_steps(key: str, results: Mapping[str, str]) -> str:
    """Few comparisons, and no deeper than SQLite's parser goes. The keys are in order."""
    items = list(results.items())
    size = max(_LONGEST_CHAIN, math.isqrt(len(items)))
    chains = [items[start : start + size] for start in range(0, len(items), size)]
    if len(chains) == 1:
        return case(key, results)
    return when({f"{key} <= {chain[-1][0]}": case(key, dict(chain)) for chain in chains})


class Joined:
    """Each lookup is some rows of one table, which `frame` gives once the query is written."""

    def __init__(self, table: str) -> None:
        self.table = table
        self._names: dict[Lookup, str] = {}
        self._joins = 0

    def sql(self, dialect: Dialect, lookup: Lookup, key: str) -> tuple[list[str], str | None]:
        # A few spellings aren't worth a join, and a planner is slow with hundreds of joins.
        is_short = len(lookup.entries) <= _LONGEST_CHAIN
        if is_short and (lookup.by_text or len(self._names) >= _MANY_JOINS):
            return Listed().sql(dialect, lookup, key)
        name = self._names.setdefault(lookup, f"lookup{len(self._names) + 1}")
        column = "number_key"
        if lookup.by_text:
            column = "text_key"
            for old, new in _escapes(lookup).items():
                key = f"REPLACE({key}, {dialect.literal(old)}, '{new}')"
            key = f"':' || {key} || ':'"
        values = _value_names(lookup.width)

        if dialect.plan == "lateral":
            # A subquery for each row would scan the table each time; a JSONB object is searched.
            key = key if lookup.by_text else f"CAST({dialect.double.format(key)} AS TEXT)"
            found = f"(SELECT entries -> '{name}' FROM lrcore_lookups) -> ({key})"
            return [dialect.double.format(f"{found} ->> {n}") for n in range(lookup.width)], None
        if dialect.plan == "json":
            rows = f"lrcore_lookups WHERE lookup_name = '{name}' AND {column} = {key}"
            return [f"(SELECT {value} FROM {rows})" for value in values], None
        self._joins += 1
        alias = f"join{self._joins}"
        join = (
            f"LEFT JOIN (SELECT * FROM lrcore_lookups WHERE lookup_name = '{name}') "
            f"AS {alias} ON {alias}.{column} = {key}"
        )
        return [f"{alias}.{value}" for value in values], join

    def conditions(self, dialect: Dialect) -> list[str]:
        """The table holds this model's rows, once each."""
        rows = 1 + sum(len(lookup.entries) for lookup in self._names)
        return [f"(SELECT COUNT(*) FROM {self._rows(dialect)}) = {rows}"]

    def _rows(self, dialect: Dialect) -> str:
        return f"{dialect.table(self.table)} WHERE model_id = '{self._model_id()}'"

    def shared(self, dialect: Dialect) -> list[str]:
        numbers = ["number_key", *_value_names(self._width)]
        casts = ", ".join(f"{dialect.double.format(name)} AS {name}" for name in numbers)
        rows = f"SELECT lookup_name, text_key, {casts}\n  FROM {self._rows(dialect)}"
        if dialect.plan == "lateral":
            key = "CASE WHEN text_key = ':' THEN CAST(number_key AS TEXT) ELSE text_key END"
            values = f"TO_JSONB(ARRAY[{', '.join(numbers[1:])}])"
            rows = (
                "SELECT JSONB_OBJECT_AGG(lookup_name, entries) AS entries FROM (\n"
                f"  SELECT lookup_name, JSONB_OBJECT_AGG({key}, {values}) AS entries\n"
                f"  FROM ({rows}) AS typed GROUP BY lookup_name) AS grouped"
            )
        once = "MATERIALIZED " if dialect.works_beside_rows else ""
        return [f"lrcore_lookups AS {once}(\n  {rows}\n)"]

    @property
    def _width(self) -> int:
        return max((lookup.width for lookup in self._names), default=1)

    def _model_id(self) -> str:
        digest = hashlib.sha256(repr(list(self._names)).encode())
        return f"m{digest.hexdigest()[:8]}"

    def frame(self) -> pd.DataFrame:
        """No cell is empty or looks like another type, so that any loader guesses right."""
        rows = [("model", ":", 0.0, *[0.0] * self._width)]
        for lookup, name in self._names.items():
            escapes = str.maketrans(_escapes(lookup)) if lookup.by_text else {}
            padding = [0.0] * (self._width - lookup.width)
            for key, values in lookup.entries.items():
                keys = (f":{key.translate(escapes)}:", 0.0) if isinstance(key, str) else (":", key)
                rows.append((name, *keys, *values, *padding))
        columns = ["lookup_name", "text_key", "number_key", *_value_names(self._width)]
        frame = pd.DataFrame(rows, columns=columns)
        frame.insert(0, "model_id", self._model_id())
        return frame


def _value_names(width: int) -> list[str]:
    return [f"value_{number}" for number in range(1, width + 1)]


def _escapes(lookup: Lookup) -> dict[str, str]:
    """Only those that its keys need, as the query must make them in every row."""
    used = set().union(*map(str, lookup.entries)) & _ESCAPES.keys()
    return {old: new for old, new in _ESCAPES.items() if old in used or (used and old == "%")}
