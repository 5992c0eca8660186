"""A SELECT built from named values, each worked out once for a row, in as few steps as can be."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from lrcore.spelling import PLAIN_NUMBER
from lrcore.sql.dialects import Dialect
from lrcore.sql.lookups import Lookup, Lookups

_NAME = re.compile(r"\blrcore_\d+\b")
_MOST_VALUES = 1000  # in one step: PostgreSQL allows 1,664 columns, and SQLite 2,000
_MOST_NESTED = 10  # calls, as SQLite's parser has a small stack


@dataclass
class _Step:
    values: dict[str, str] = field(default_factory=dict)
    joins: list[str] = field(default_factory=list)
    fenced: set[str] = field(default_factory=set)

    @property
    def uses(self) -> list[str]:
        return _NAME.findall(" ".join([*self.values.values(), *self.joins]))


class Query:
    """`let` names a value, and `select` writes the query. The rest make expressions."""

    def __init__(self, dialect: Dialect, lookups: Lookups) -> None:
        self.dialect = dialect
        self.conditions: list[str] = []  # which a row must meet to be read at all
        self._lookups = lookups
        self._steps: list[_Step] = []
        self._step_of: dict[str, int] = {}
        self._first_step = 0

    def let(self, expression: str) -> str:
        return self._add(expression, self._step_for(expression))

    def _step_for(self, expression: str) -> int:
        after = (self._step_of.get(name, -1) + 1 for name in _NAME.findall(expression))
        step = max([self._first_step, *after])
        while len(self._steps) <= step:
            self._steps.append(_Step())
        return step

    def _add(self, expression: str, step: int) -> str:
        name = f"lrcore_{len(self._step_of)}"
        self._steps[step].values[name] = expression
        self._step_of[name] = step
        return name

    def _fence(self, name: str) -> str:
        """For a value that a join or a filter may use, whose origin a planner would then trace."""
        self._steps[self._step_of[name]].fenced.add(name)
        return name

    @property
    def is_crowded(self) -> bool:
        values = sum(len(step.values) for step in self._steps[self._first_step :])
        return self.dialect.works_beside_rows and values > _MOST_VALUES

    def start_afresh(self) -> None:
        """Later values wait for all the earlier ones, of which most can then be dropped."""
        self._first_step = len(self._steps)
        self.conditions.clear()

    def column(self, name: str) -> str:
        return self.let(f"scored.{self.dialect.identifier(name)}")

    def text(self, column: str, cast: str | None = None) -> str:
        """A column of any type as text, without padding, and empty for NULL."""
        dialect = self.dialect
        text = (cast or dialect.text).format(column)
        return self.let(f"COALESCE({dialect.trim.format(text, dialect.spaces)}, '')")

    def literal(self, text: str) -> str:
        return self.dialect.literal(text)

    def is_in(self, text: str, texts: Iterable[str]) -> str:
        return f"{text} IN ({', '.join(map(self.literal, sorted(texts)))})"

    def number(self, text: str) -> str:
        """The double that a text spells plainly, or NULL."""
        return self.dialect.number.format(text, plain=self.matches(text, PLAIN_NUMBER, ""))

    def matches(self, text: str, pattern: str, otherwise: str) -> str:
        """`otherwise` says the same without a regular expression, for SQLite."""
        template = self.dialect.matches
        return template.format(text, self.literal(pattern)) if template else otherwise

    def trim(self, text: str, characters: str) -> str:
        return self.dialect.trim.format(text, self.literal(characters))

    def ltrim(self, text: str, characters: str) -> str:
        return self.dialect.ltrim.format(text, self.literal(characters))

    def rtrim(self, text: str, characters: str) -> str:
        return self.dialect.rtrim.format(text, self.literal(characters))

    def position(self, text: str, part: str) -> str:
        """From 1, or 0 if `part` isn't there."""
        return self.dialect.position.format(text, self.literal(part))

    def replace(self, text: str, changes: Iterable[tuple[str, str]]) -> str:
        for depth, (old, new) in enumerate(changes, 1):
            text = f"REPLACE({text}, {self.literal(old)}, {self.literal(new)})"
            if depth % _MOST_NESTED == 0:
                text = self.let(text)
        return text

    def replace_words(self, text: str, words: Sequence[str], new: str) -> str:
        """In one call where that can be, as Spark gives up on calls a hundred deep."""
        if template := self.dialect.replace_all:
            return template.format(text, self.literal("|".join(words)), self.literal(new))
        return self.let(self.replace(text, [(word, new) for word in words]))

    def greatest(self, *values: str) -> str:
        return self.dialect.greatest.format(", ".join(values))

    def least(self, *values: str) -> str:
        return self.dialect.least.format(", ".join(values))

    def look_up(self, lookup: Lookup, key: str) -> list[str]:
        """Each of the values listed for the named value `key`, or NULL."""
        values, join = self._lookups.sql(self.dialect, lookup, key)
        if join is None:
            return values
        self._fence(key)
        step = self._step_for(join)
        self._steps[step].joins.append(join)
        return [self._add(value, step) for value in values]

    def select(self, table: str, outputs: Mapping[str, str]) -> str:
        """The table's own columns and then the outputs, with none of the named values."""
        dialect = self.dialect
        source = f"{dialect.table(table)} AS scored"
        values = {
            dialect.identifier(name): self._fence(self.let(value))
            for name, value in outputs.items()
        }
        shared = self._lookups.shared(dialect)
        last = f"lrcore_step{len(self._steps) - 1}"

        if dialect.plan in ("exclude", "except"):
            kept = [["*"] if not step.joins else ["step.*"] for step in self._steps]
            originals = f"* {dialect.plan.upper()} ({', '.join(self._step_of)})"
            return _with([*shared, *self._written(kept, source)]) + _select(
                [originals], values, last
            )

        kept = self._still_needed(_Step(values))
        if dialect.plan == "struct":
            kept = [["STRUCT(*) AS lrcore_row"], *(["lrcore_row", *names] for names in kept[1:])]
            steps = self._written(kept, source)
            return _with([*shared, *steps]) + _select(["lrcore_row.*"], values, last)

        beside = _with(self._written(kept, None))
        if dialect.plan == "lateral":
            beside += _select([], values, last)
            source += f" CROSS JOIN LATERAL (\n{beside}\n) AS p"
            return _with(shared) + _select(["scored.*, p.*"], {}, source)

        # Only one value comes out of SQLite's subquery, so the outputs are packed.
        beside += _select([f"JSON_ARRAY(JSON_ARRAY({', '.join(values.values())}))"], {}, last)
        unpacked = {name: f"JSON_EXTRACT(p.value, '$[{n}]')" for n, name in enumerate(values)}
        source += f", JSON_EACH((\n{beside}\n)) AS p"
        return _with(shared) + _select(["scored.*"], unpacked, source)

    def _still_needed(self, outputs: _Step) -> list[list[str]]:
        """For each step, the earlier values that a later one uses."""
        last_use = {name: n for n, step in enumerate([*self._steps, outputs]) for name in step.uses}
        return [
            [name for name, made in self._step_of.items() if made < n < last_use.get(name, 0)]
            for n in range(len(self._steps))
        ]

    def _written(self, kept: list[list[str]], source: str | None) -> list[str]:
        written = []
        for number, (step, names) in enumerate(zip(self._steps, kept, strict=True)):
            columns = [", ".join(names)] if names else []
            values = dict(step.values)
            if step.fenced and (fence := self.dialect.value_fence):
                fenced = {name: values.pop(name) for name in sorted(step.fenced)}
                named = ",\n    ".join(f"{value} AS {name}" for name, value in fenced.items())
                packed = ",\n    ".join(f"{name} := {value}" for name, value in fenced.items())
                columns.append(fence.format(named=named, packed=packed))
            select = _select(columns, values, source)
            body = "\n".join([select, *step.joins]) + self.dialect.step_fence
            written.append(f"lrcore_step{number} AS (\n{body}\n)")
            source = f"lrcore_step{number} AS step"
        return written


def _select(kept: list[str], values: Mapping[str, str], source: str | None) -> str:
    columns = ",\n  ".join([*kept, *(f"{value} AS {name}" for name, value in values.items())])
    return f"SELECT\n  {columns}" + (f"\nFROM {source}" if source else "")


def _with(tables: Sequence[str]) -> str:
    return f"WITH {', '.join(tables)}\n" if tables else ""
