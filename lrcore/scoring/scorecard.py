"""Everything that scoring needs to know, and how a table's columns are matched to it."""

from dataclasses import dataclass
from typing import Literal

from lrcore import parallel
from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.features.cases import is_blank
from lrcore.features.factors import Category, Factor
from lrcore.features.target import Target
from lrcore.lazy import cached_property
from lrcore.phrases import quote, quoted
from lrcore.scoring.rules import Rule, scores
from lrcore.settings import Kind, Settings
from lrcore.spelling import level_key, name_key
from lrcore.tables.column import Column, Values
from lrcore.tables.options import Expectation, Reading
from lrcore.tables.reader import Data, read
from lrcore.tables.table import Table


@dataclass(frozen=True)
class Origin:
    """How the training file was laid out, which settles what a file to score leaves open."""

    columns: tuple[str, ...]
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Scorecard:
    target: Target
    rules: tuple[Rule, ...]
    settings: Settings
    origin: Origin
    threshold: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError("threshold must be between 0 and 1.")

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(dict.fromkeys(factor for rule in self.rules for factor in rule.factors))

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """The columns that a row needs, and how each is read."""
        return {factor.column: factor.kind for factor in self.factors}

    @cached_property
    def expectation(self) -> Expectation:
        categories = (factor for factor in self.factors if isinstance(factor, Category))
        levels = frozenset(map(level_key, self.classes)).union(
            *(factor.keys for factor in categories)
        )
        return Expectation(
            frozenset(map(name_key, self.origin.columns)),
            frozenset(self.kinds),
            levels,
            frozenset(map(len, self._layouts)),
            self.origin.decimal,
        )

    @property
    def _layouts(self) -> tuple[list[str], list[str]]:
        """The training file's columns, with and without the target."""
        names = list(self.origin.columns)
        return names, [name for name in names if name not in self.settings.targets]

    def read(self, data: Data) -> Table:
        return read(data, Reading(), self.expectation)

    def match(self, table: Table) -> dict[str, Column]:
        """The table's columns under their training names: all that are needed, and any others."""
        if table.reading.header is False:
            return self._match_by_position(table)
        names = self.origin.columns
        by_key = {name_key(name): column for name, column in reversed(list(table.columns.items()))}
        found = {name: table.columns.get(name) or by_key.get(name_key(name)) for name in names}
        if absent := [name for name in self.kinds if not found[name]]:
            raise InputError(
                f"The model needs {quoted(absent, 10)}, which this table lacks. Its columns are "
                f"{quoted(table.columns, 10)}."
            )
        return {name: column for name, column in found.items() if column}

    def _match_by_position(self, table: Table) -> dict[str, Column]:
        (every, features), columns = self._layouts, list(table.columns.values())
        advice = f"Add a header that names {quoted(self.kinds)}."
        if len(columns) not in (len(every), len(features)):
            raise InputError(
                f"This file has no header and {len(columns)} columns, but the training file had "
                f"{len(every)}, or {len(features)} without the target. {advice}"
            )
        could_be_either = len(columns) == len(every) == len(features) + 1 and every[:-1] != features
        if could_be_either and is_blank(columns[-1].levels).all():
            raise InputError(
                "This file has no header and its last column is empty, so it isn't clear whether "
                f"it holds the target. {advice}"
            )
        return dict(zip(every if len(columns) == len(every) else features, columns, strict=True))

    def values(self, table: Table) -> dict[str, Values]:
        """The needed columns, read with the model's kinds and not guessed afresh."""
        columns, asked = self.match(table), table.reading.day_first
        day_first = self.origin.day_first if asked is None else asked

        def read_column(name: str) -> Values:
            column, kind = columns[name], self.kinds[name]
            if kind == "number" and len(table) > 2 and column.words and column.words.codes.all():
                raise InputError(
                    f"The model needs numbers in {quote(name)}, but here it holds text such as "
                    f"{quote(column.words.labels[1])}."
                )
            return column.read(kind, day_first)

        values = parallel.each(read_column, list(self.kinds), rows=len(table))
        return dict(zip(self.kinds, values, strict=True))

    def probabilities(self, values: dict[str, Values], length: int) -> Floats:
        """(classes, rows)."""
        return self.target.family.probabilities(scores(self.rules, values, length))

    def decide(self, probabilities: Floats) -> Ints:
        return self.target.family.decide(probabilities, self.threshold)
