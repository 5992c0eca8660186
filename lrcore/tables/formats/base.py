"""What every format can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from types import ModuleType
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import Floats, Ints, Mask
from lrcore.numerals import Decimal
from lrcore.settings import Kind
from lrcore.spelling import MISSING_WORDS, ascii_lower, exact_number, number_label
from lrcore.sql.expressions import is_among
from lrcore.sql.query import Query
from lrcore.tables import numbers
from lrcore.tables.column import Column, Values
from lrcore.tables.levels import BLANK, Levels

NOT_A_NUMBER = "not a number"
NOT_A_DATE = "not a date"
UNUSUAL = "unusual form"
TWO_WAYS = "two readings"

_MOST_STRAY_WORDS = 100  # a model holds no rows, and each word lengthens the SQL


@dataclass(frozen=True)
class Convention:
    """What a file says of how it is written. Its cells have no say in how others are read."""

    decimal: Decimal | None = None  # by the user's word
    implied: Decimal | None = None  # by its delimiter, where that isn't the training file's
    day_first: bool | None = None  # by the user's word
    shown: frozenset[str] = frozenset()  # see `Cells.shown`; this only adds doubts


@dataclass(frozen=True)
class Doubt:
    """Some rows whose score rests on a stand-in, a guess or an extrapolation."""

    kind: str
    subject: str  # a column or a cross
    rows: Ints
    details: Levels  # for each of those rows, the value in question

    def sentences(self) -> list[str]:
        return [f"{self.subject}: {self.kind} {label}".rstrip() for label in self.details.labels]


@dataclass(frozen=True)
class Cells:
    """A column as its format read it."""

    values: Values
    doubts: Sequence[Doubt] = ()
    shown: frozenset[str] = frozenset()  # another mark or date order, if most telling cells need it


@dataclass(frozen=True)
class Format(ABC):
    column: str
    kind: Kind
    blanks: tuple[str, ...] = field(default=(), kw_only=True)  # codes, as numbers or words

    modules: ClassVar[tuple[ModuleType, ...]] = ()  # that `python` needs, besides `spelling`

    @classmethod
    @abstractmethod
    def learn(cls, column: Column, kind: Kind, day_first: bool | None) -> tuple[Self, Values]: ...

    @abstractmethod
    def read(self, column: Column, convention: Convention) -> Cells:
        """Each value depends on its own cell alone. A cell that doesn't fit gets a doubt."""

    @abstractmethod
    def python(self) -> str:
        """A function of one cell, which raises ValueError if that doesn't fit."""

    @abstractmethod
    def sql(self, query: Query) -> str:
        """The value: a double that is NULL for a blank, or text that is empty for one.

        It adds to the query's conditions that the cell fits.
        """

    @staticmethod
    def shown(value: float) -> str:
        """One of its numbers, for a reader."""
        return number_label(value)

    def labelled(self, values: Values) -> Levels:
        if isinstance(values, Levels):
            return values
        distinct, codes = np.unique(values, return_inverse=True)
        return Levels(codes, [BLANK if np.isnan(x) else self.shown(x) for x in distinct.tolist()])

    @property
    def _blank_words(self) -> set[str]:
        """Some databases fold only ASCII letters, so each is here both ways."""
        words = [code for code in self.blanks if exact_number(code) is None]
        return {lower for word in words for lower in (word.lower(), ascii_lower(word))}

    @property
    def _blank_numbers(self) -> list[float]:
        return [number for number in map(exact_number, self.blanks) if number is not None]

    def _are_blank_words(self, texts: pa.Array) -> Mask:
        words = pa.array(MISSING_WORDS | self._blank_words)
        return numbers.as_mask(pc.is_in(pc.utf8_lower(texts), words))

    def _blank_conditions(self, query: Query, text: str, number: str, words: Set[str]) -> list[str]:
        """In SQL, that a cell is a code or one of these `words`."""
        words = words | self._blank_words
        conditions = [query.is_in(f"LOWER({text})", words)] if words else []
        if self._blank_numbers:
            conditions.append(is_among(number, self._blank_numbers))
        return conditions

    def _doubts(
        self, kind: str, codes: Ints, texts: pa.Array, which: Ints, values: Floats
    ) -> Iterator[Doubt]:
        """For the rows that hold one of `which` texts, each with the value that it was read as."""
        if not len(rows := np.flatnonzero(np.isin(codes, which))):
            return
        labels = []
        for text, value in zip(texts.take(which).to_pylist(), values[which].tolist(), strict=True):
            read = text if np.isnan(value) else self.shown(value)
            labels.append(text if read == text else f"{text} → {read}")
        yield Doubt(kind, self.column, rows, Levels(np.searchsorted(which, codes[rows]), labels))


def with_stray_words(codes: Sequence[str], words: Levels) -> tuple[str, ...]:
    """Training read these words as blank, so scoring does too."""
    commonest = (words.labels[code] for code in np.argsort(-words.tally(), kind="stable"))
    strays = [word for word in commonest if word != BLANK][:_MOST_STRAY_WORDS]
    return tuple(dict.fromkeys([*codes, *sorted(strays)]))
