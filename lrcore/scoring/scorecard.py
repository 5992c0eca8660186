"""Everything that scoring needs to know, and how a table's columns are matched to it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from lrcore import parallel
from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.features.cases import is_blank
from lrcore.features.factors import Category, Factor, Option
from lrcore.features.target import Target
from lrcore.lazy import cached_property
from lrcore.numerals import Decimal
from lrcore.phrases import quote, quoted
from lrcore.scoring.rules import Rule, scores
from lrcore.settings import Kind, Settings
from lrcore.spelling import level_key, name_key
from lrcore.tables.column import Column, Values
from lrcore.tables.formats import Cells, Convention, Format
from lrcore.tables.formats.base import NOT_A_DATE, NOT_A_NUMBER
from lrcore.tables.options import Expectation, Reading
from lrcore.tables.reader import Data, read
from lrcore.tables.table import Table

MARK_OF_DELIMITER: dict[str | None, Decimal] = {",": ".", ";": ","}
_NEEDED = {NOT_A_NUMBER: "numbers", NOT_A_DATE: "dates"}


@dataclass(frozen=True)
class Origin:
    """How the training file was laid out, which settles what a file to score leaves open."""

    columns: tuple[str, ...]
    delimiter: str | None = None
    decimal: Decimal | None = None
    percent_as_shown: bool = True  # format version 1 read a workbook's 12% as 0.12


@dataclass(frozen=True, eq=False, repr=False)
class Scorecard:
    target: Target
    rules: tuple[Rule, ...]
    settings: Settings
    origin: Origin
    formats: Mapping[str, Format]  # of the columns that a row needs
    threshold: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError("threshold must be between 0 and 1.")

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @property
    def is_sparse(self) -> bool:
        """Whether its rules leave out cells that training did see, as their weights are zero."""
        return self.settings.penalty == "lasso"

    def weighted_levels(self, factor: Category) -> set[int]:
        """The codes that some rule has a weight for."""
        return {
            code
            for rule in self.rules
            if factor in rule.discrete
            for code in rule.codes[rule.discrete.index(factor)].tolist()
        }

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(dict.fromkeys(factor for rule in self.rules for factor in rule.factors))

    @cached_property
    def categories(self) -> dict[str, Category]:
        return {factor.column: factor for factor in self.factors if isinstance(factor, Category)}

    @cached_property
    def options(self) -> dict[str, list[Option]]:
        """Of each column of lists."""
        found = defaultdict(list)
        for factor in self.factors:
            if isinstance(factor, Option):
                found[factor.column].append(factor)
        return dict(found)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {name: format.kind for name, format in self.formats.items()}

    @cached_property
    def expectation(self) -> Expectation:
        levels = frozenset(map(level_key, self.classes)).union(
            *(factor.spellings.keys for factor in self.categories.values())
        )
        return Expectation(
            frozenset(map(name_key, self.origin.columns)),
            frozenset(self.kinds),
            levels,
            frozenset(map(len, self._layouts)),
            self.origin.decimal or ".",
            percent_as_shown=self.origin.percent_as_shown,
            every_row=True,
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
        # Where training had both Age and age, neither may stand in for the other.
        others = table.columns.keys() - set(names)
        by_key = {
            name_key(name): table.columns[name]
            for name in reversed(list(table.columns))
            if name in others
        }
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

    def cells(self, table: Table) -> dict[str, Cells]:
        """The needed columns, each read by its format and not guessed afresh."""
        columns = self.match(table)

        def read_all(convention: Convention) -> list[Cells]:
            return parallel.each(
                lambda name: self.formats[name].read(columns[name].original, convention),
                list(self.formats),
                rows=len(table),
            )

        convention = self._convention(table)
        cells = read_all(convention)
        if shown := frozenset[str]().union(*(each.shown for each in cells)):
            cells = read_all(replace(convention, shown=shown))  # the same values, with more doubts
        for doubt in (doubt for each in cells for doubt in each.doubts):
            if doubt.kind in _NEEDED and len(doubt.rows) == len(table) > 2:
                raise InputError(
                    f"The model needs {_NEEDED[doubt.kind]} in {quote(doubt.subject)}, but here "
                    f"it holds text such as {quote(doubt.details.labels[0])}."
                )
        return dict(zip(self.formats, cells, strict=True))

    def _convention(self, table: Table) -> Convention:
        delimiter = table.reading.delimiter
        is_new = delimiter != self.origin.delimiter and not table.is_sheet
        implied = MARK_OF_DELIMITER.get(delimiter) if is_new else None
        return Convention(table.asked_decimal, implied, table.reading.day_first)

    def probabilities(self, values: Mapping[str, Values], length: int) -> Floats:
        """(classes, rows)."""
        return self.target.family.probabilities(scores(self.rules, values, length))

    def decide(self, probabilities: Floats) -> Ints:
        return self.target.family.decide(probabilities, self.threshold)
