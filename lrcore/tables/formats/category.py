"""Categories: a cell is its text. Which level that spells is for the factor that has the levels."""

import re
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from lrcore.settings import Kind
from lrcore.spelling import NULL_WORDS, is_code, level_key, number_label
from lrcore.sql.expressions import when
from lrcore.sql.query import Query
from lrcore.tables.column import Column, MeasuredColumn
from lrcore.tables.formats.base import Cells, Convention, Format
from lrcore.tables.levels import BLANK, Levels, in_order
from lrcore.tables.text_column import TextColumn

_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_FRACTION = re.compile(r"-?\d{1,3}[.,]\d{1,3}", re.ASCII)  # within single precision
_RETYPED = re.compile(f"{_DATE.pattern}|{_FRACTION.pattern}", re.ASCII)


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
        coded = self._blank_conditions(query, text, query.number(text), set())
        return query.let(when({" OR ".join(coded): "''"}, text)) if coded else text


@dataclass(frozen=True)
class CategoryFormat(TextFormat):
    kind: Literal["category"]

    @classmethod
    def learn(cls, column: Column, kind: Kind, day_first: bool | None) -> tuple[Self, Levels]:
        """The levels get aliases for what a database or a DataFrame would make of them."""
        levels = column.levels
        has_commas = isinstance(column, TextColumn | MeasuredColumn) and column.decimal == ","
        retyped = filter(_RETYPED.fullmatch, levels.labels)
        stored = {form: label for label in retyped for form in _stored(label, has_commas)}
        if stored:
            taken = set(map(level_key, levels.labels))
            stored = {form: label for form, label in stored.items() if level_key(form) not in taken}

        # Programs turn `None` and `NA` into blanks and back, so each stands in for the other.
        nulls = [label for label in levels.labels if label.lower() in NULL_WORDS]
        blanks = column.blanks
        if BLANK in levels.labels:
            blanks = blanks if nulls else tuple(dict.fromkeys([*blanks, *NULL_WORDS]))
        elif len(nulls) == 1 and not blanks:
            stored[BLANK] = nulls[0]
        levels = replace(levels, aliases={**stored, **levels.aliases})
        return cls(column.name, "category", blanks=blanks), levels


@dataclass(frozen=True)
class ListFormat(TextFormat):
    """Which options a cell lists is for their factors to say."""

    kind: Literal["list"]

    @classmethod
    def learn(cls, column: Column, kind: Kind, day_first: bool | None) -> tuple[Self, Levels]:
        return cls(column.name, "list", blanks=column.blanks), in_order(column.spellings)


def _stored(label: str, has_commas: bool) -> list[str]:
    """A date as a timestamp; a fraction with either mark, and after single precision."""
    if _DATE.fullmatch(label):
        return [f"{label} 00:00:00"]
    if "," in label and not has_commas:
        return []
    plain = label.replace(",", ".")
    single = float(np.float32(plain))
    forms = [plain, number_label(single), f"{single:.15g}"]  # SQLite writes 15 digits
    return [*forms, plain.replace(".", ",")] if has_commas else forms
