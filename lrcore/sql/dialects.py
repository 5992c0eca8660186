"""What differs between databases. A query keeps to these few functions, and to arithmetic."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from lrcore.errors import InputError
from lrcore.lazy import cached_property
from lrcore.phrases import listing, quote


@dataclass(frozen=True, eq=False)
class Dialect:
    """Each template's `{0}`, `{1}` are its arguments. It must compile whatever a column's type."""

    name: str  # sqlglot's, which quotes every name and text
    title: str
    # How helper columns are kept out of the result: see `Query.select`.
    plan: Literal["exclude", "except", "struct", "lateral", "json"]

    text: str = "CAST({0} AS STRING)"
    double: str = "CAST({0} AS DOUBLE)"
    spaces: str = r"'\t\n\r \u00a0\u3000'"
    trim: str = "TRIM({0}, {1})"
    ltrim: str = "LTRIM({0}, {1})"
    rtrim: str = "RTRIM({0}, {1})"
    position: str = "INSTR({0}, {1})"
    greatest: str = "GREATEST({0})"
    least: str = "LEAST({0})"
    matches: str | None = None  # these two take a regular expression
    replace_all: str | None = "REGEXP_REPLACE({0}, {1}, {2})"

    # Text as a double, or NULL. The pattern is there because casts differ in what else they take.
    number: str = "CASE WHEN {plain} THEN TRY_CAST({0} AS DOUBLE) END"
    # Whether a column is text, and its value if it is a number whose text would lose digits.
    is_text: str = "TRUE"
    stored_number: str | None = None
    # A column as text, with any date or time in ISO 8601.
    iso_text: str | None = None
    # For a timestamp that holds an instant, seconds since 1970 on the clock of the zone `{1}`.
    instant: str | None = None

    # These keep a planner from pasting a value's work into every later use of it, which can take
    # for ever. One ends each step; the other yields some values as columns of a one-row table.
    step_fence: str = ""
    value_fence: str | None = None

    longest_name: int = 255  # in bytes
    not_in_names: str = r"\x00"
    folds_to_upper: bool = False
    longest_query: int | None = None  # in bytes

    @property
    def works_beside_rows(self) -> bool:
        """Those that can't drop helper columns from a * work in a subquery for each row."""
        return self.plan in ("lateral", "json")

    @cached_property
    def _generator(self):  # type: ignore[no-untyped-def]
        import sqlglot  # slow to import, and seldom needed

        return sqlglot.Dialect.get_or_raise(self.name).generator()

    def identifier(self, name: str) -> str:
        from sqlglot import exp

        return str(self._generator.generate(exp.to_identifier(name, quoted=True)))

    def literal(self, text: str) -> str:
        from sqlglot import exp

        written = str(self._generator.generate(exp.Literal.string(text), copy=False))
        # Spark would put one of its settings in place of ${name}, even inside quotes.
        return written.replace("${", r"\u0024{") if self.name == "spark" else written

    def table(self, name: str) -> str:
        if not all(name.split(".")):
            raise InputError("Give the name of a table, such as customers or sales.customers.")
        return ".".join(map(self.identifier, name.split(".")))

    def new_names(self, wanted: Iterable[str], taken: Iterable[str]) -> list[str]:
        """Valid names, which differ from each other and from `taken` in more than letter case."""
        used = {self._cut(name).casefold() for name in taken}
        names = []
        for name in wanted:
            stem = re.sub(self.not_in_names, "_", name)
            if self.folds_to_upper and re.fullmatch(r"\w+", stem, re.ASCII):
                stem = stem.upper()  # so that it can be used without quotes
            name, copy = self._cut(stem), 1
            while name.casefold() in used:
                copy += 1
                name = self._cut(stem, f"_{copy}")
            used.add(name.casefold())
            names.append(name)
        return names

    def _cut(self, name: str, ending: str = "") -> str:
        return name.encode()[: self.longest_name - len(ending)].decode(errors="ignore") + ending


_DIALECTS = [
    Dialect(
        "sqlite",
        "SQLite",
        "json",
        text="CAST({0} AS TEXT)",
        double="CAST({0} AS REAL)",
        spaces="CHAR(9, 10, 13, 32, 160, 12288)",
        greatest="MAX({0})",
        least="MIN({0})",
        replace_all=None,
        # Beside a REAL, text that is wholly a number is compared as that number.
        number="CASE WHEN CAST({0} AS REAL) = {0} AND NOT {0} GLOB '*[eE]*[0-9][0-9][0-9][0-9]' "
        "THEN CAST({0} AS REAL) END",
        is_text="TYPEOF({0}) = 'text'",
        stored_number="CASE WHEN TYPEOF({0}) = 'real' THEN {0} END",
        step_fence=" LIMIT -1 OFFSET 0",
    ),
    Dialect(
        "duckdb",
        "DuckDB",
        "exclude",
        spaces=r"E'\t\n\r ' || CHR(160) || CHR(12288)",
        matches="REGEXP_MATCHES({0}, {1})",
        replace_all="REGEXP_REPLACE({0}, {1}, {2}, 'g')",
        is_text="TYPEOF({0}) = 'VARCHAR' OR TYPEOF({0}) LIKE 'ENUM%'",
        instant="CASE WHEN TYPEOF({0}) = 'TIMESTAMP WITH TIME ZONE' THEN "
        "EPOCH(TIMEZONE({1}, TRY_CAST(CAST({0} AS STRING) AS TIMESTAMPTZ))) END",
        value_fence="UNNEST([STRUCT_PACK({packed})], max_depth := 2)",
    ),
    Dialect(
        "postgres",
        "PostgreSQL",
        "lateral",
        text="CAST({0} AS TEXT)",
        double="CAST({0} AS DOUBLE PRECISION)",
        spaces=r"E'\t\n\r \u00a0\u3000'",
        trim="BTRIM({0}, {1})",
        position="STRPOS({0}, {1})",
        matches="{0} ~ {1}",
        replace_all="REGEXP_REPLACE({0}, {1}, {2}, 'g')",
        # A number too large or too small for a double would be an error, as would its products.
        number="CASE WHEN {plain} THEN CASE WHEN ABS(CAST({0} AS NUMERIC)) < 1.797e308 "
        "THEN CAST(ROUND(CAST({0} AS NUMERIC), 150) AS DOUBLE PRECISION) END END",
        is_text="JSONB_TYPEOF(TO_JSONB({0})) = 'string'",
        iso_text="TO_JSONB({0}) #>> '{{}}'",
        instant="CASE WHEN CAST(PG_TYPEOF({0}) AS TEXT) = 'timestamp with time zone' THEN "
        "DATE_PART('epoch', TIMEZONE({1}, CAST(TO_JSONB({0}) #>> '{{}}' AS TIMESTAMPTZ))) END",
        step_fence=" OFFSET 0",
        longest_name=63,
    ),
    Dialect(
        "bigquery",
        "BigQuery",
        "except",
        double="CAST({0} AS FLOAT64)",
        position="STRPOS({0}, {1})",
        matches="REGEXP_CONTAINS({0}, {1})",
        number="CASE WHEN {plain} THEN SAFE_CAST({0} AS FLOAT64) END",
        is_text="TYPEOF({0}) = 'STRING'",
        instant="CASE WHEN TYPEOF({0}) = 'TIMESTAMP' THEN UNIX_MICROS(TIMESTAMP(DATETIME("
        "SAFE_CAST(CAST({0} AS STRING) AS TIMESTAMP), {1}))) / 1e6 END",
        longest_name=300,
        not_in_names=r"[^\w &%=+:'<>#|-]",
        longest_query=1_024_000,
    ),
    Dialect(
        "snowflake",
        "Snowflake",
        "exclude",
        position="CHARINDEX({1}, {0})",
        matches="REGEXP_LIKE({0}, {1})",
        is_text="IS_VARCHAR(TO_VARIANT({0}))",
        stored_number="AS_DOUBLE(TO_VARIANT({0}))",
        iso_text="COALESCE(TO_VARCHAR(AS_DATE(TO_VARIANT({0})), 'YYYY-MM-DD'), "
        "TO_VARCHAR(AS_TIMESTAMP_NTZ(TO_VARIANT({0})), 'YYYY-MM-DD HH24:MI:SS.FF6'), "
        "CAST({0} AS STRING))",
        instant="DATE_PART(EPOCH_MICROSECOND, CAST(CONVERT_TIMEZONE({1}, COALESCE("
        "AS_TIMESTAMP_TZ(TO_VARIANT({0})), CAST(AS_TIMESTAMP_LTZ(TO_VARIANT({0})) AS TIMESTAMP_TZ)"
        ")) AS TIMESTAMP_NTZ)) / 1e6",
        folds_to_upper=True,
        longest_query=1_000_000,
    ),
    Dialect(
        "spark",
        "Spark",
        "struct",
        trim="TRIM(BOTH {1} FROM {0})",
        ltrim="TRIM(LEADING {1} FROM {0})",
        rtrim="TRIM(TRAILING {1} FROM {0})",
        matches="{0} RLIKE {1}",
        is_text="TYPEOF({0}) = 'string' OR TYPEOF({0}) LIKE '%char(%'",
        instant="CASE WHEN TYPEOF({0}) = 'timestamp' THEN UNIX_MICROS(FROM_UTC_TIMESTAMP("
        "TRY_CAST({0} AS TIMESTAMP), {1})) / 1e6 END",
        value_fence="INLINE(ARRAY(STRUCT({named})))",
    ),
]
DIALECTS = {dialect.name: dialect for dialect in _DIALECTS}


def dialect_named(name: str) -> Dialect:
    key = name.lower().replace("postgresql", "postgres")
    if key not in DIALECTS:
        raise InputError(f"There is no dialect {quote(name)}, only {listing(list(DIALECTS), 6)}.")
    return DIALECTS[key]
