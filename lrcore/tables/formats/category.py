"""Categories: a cell is its text. Which level that spells is for the factor that has the levels."""

from dataclasses import dataclass
from typing import Literal, Self

from lrcore.settings import Kind
from lrcore.spelling import NULL_WORDS, is_code
from lrcore.sql.expressions import real, when
from lrcore.sql.query import Query
from lrcore.tables.column import Column
from lrcore.tables.formats.base import Cells, Convention, Format
from lrcore.tables.levels import BLANK, Levels, in_order


@dataclass(frozen=True)
class TextFormat(Format):
    """A cell is its text, or blank if that is a code."""

    def read(self, column: Column, convention: Convention) -> Cells:
        levels = column.spellings
        coded = {label: BLANK for label in levels.labels if is_code(label, self.blanks)}
        return Cells(levels.renamed(coded) if coded else levels)

    def python(self) -> str:
        return f"partial(read_category, blanks={self.blanks!r})"

    def sql(self, query: Query) -> str:
        text = query.text(query.column(self.column))
        coded = {}
        if self._blank_words:
            coded[query.is_in(f"LOWER({text})", self._blank_words)] = "''"
        if self._blank_numbers:
            coded[f"{query.number(text)} IN ({', '.join(map(real, self._blank_numbers))})"] = "''"
        return query.let(when(coded, text)) if coded else text


@dataclass(frozen=True)
class CategoryFormat(TextFormat):
    kind: Literal["category"]

    @classmethod
    def learn(cls, column: Column, kind: Kind, day_first: bool | None) -> tuple[Self, Levels]:
        """Programs turn `None` and `NA` into blanks and back, so each stands in for the other."""
        levels = column.levels
        nulls = [label for label in levels.labels if label.lower() in NULL_WORDS]
        blanks = column.blanks
        if BLANK in levels.labels:
            blanks = blanks if nulls else tuple(dict.fromkeys([*blanks, *NULL_WORDS]))
        elif len(nulls) == 1 and not blanks:
            levels = Levels(levels.codes, levels.labels, {**levels.aliases, BLANK: nulls[0]})
        return cls(column.name, "category", blanks=blanks), levels


@dataclass(frozen=True)
class ListFormat(TextFormat):
    """Which options a cell lists is for their factors to say."""

    kind: Literal["list"]

    @classmethod
    def learn(cls, column: Column, kind: Kind, day_first: bool | None) -> tuple[Self, Levels]:
        return cls(column.name, "list", blanks=column.blanks), in_order(column.spellings)
