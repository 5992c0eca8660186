"""One column: readable as any kind, with a guess at the right one."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeGuard

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lrcore.arrays import Floats, Mask
from lrcore.lazy import cached_property
from lrcore.moments import SERIAL_EPOCH
from lrcore.numerals import Decimal
from lrcore.spelling import exact_number, is_code
from lrcore.tables import dates, levels
from lrcore.tables.guess import IS_DATE, Guess, are_serial_days, guess_numbers
from lrcore.tables.levels import BLANK, Levels
from lrcore.tables.outliers import Ends, ends_of

Values = Floats | Levels


class Column(ABC):
    def __init__(self, name: str) -> None:
        self.name = name
        self.blanks: tuple[str, ...] = ()  # the codes that are read as blank
        self.found_blanks = False  # whether those were detected, and not asked for
        self._original: Column | None = None

    @property
    @abstractmethod
    def guess(self) -> Guess: ...

    @property
    @abstractmethod
    def numbers(self) -> Floats:
        """NaN where a row is blank or holds no finite number."""

    @property
    @abstractmethod
    def levels(self) -> Levels: ...

    @property
    @abstractmethod
    def nbytes(self) -> int: ...

    @property
    def words(self) -> Levels | None:
        """The text of the rows that hold neither a number nor a mark for missing."""
        return None

    @property
    def ends(self) -> Ends:
        return ends_of(self.numbers)

    @property
    def is_blank(self) -> Mask:
        return np.isnan(self.numbers)

    @property
    def spellings(self) -> Levels:
        """The levels before any are merged or put in order."""
        return self.levels

    def days(self, day_first: bool | None, local: bool = False) -> Floats:
        if not self.serial:
            raise dates.no_dates(self.name)
        return self.numbers - SERIAL_EPOCH

    @property
    def serial(self) -> bool:
        """Whether its dates, if it is to hold any, are a spreadsheet's numbers for them."""
        return are_serial_days(self.numbers)

    @property
    def limits(self) -> Levels | None:
        """The text of the rows that give a limit, such as <5, and are read as that number."""
        return None

    @property
    def original(self) -> "Column":
        """The column before any codes were read as blank."""
        return self._original or self

    @property
    def as_entered(self) -> "Column":
        """With no guess at codes for missing: a row may count 999 cases, or be patient 999's."""
        return self.original if self.found_blanks else self

    def with_blanks(self, codes: Sequence[str]) -> "Column":
        """With these codes read as blank, in place of any others. Numbers match by value."""
        if not codes:
            return self.original
        column = self.original._without(tuple(codes))
        column.blanks = tuple(codes)
        column._original = self.original
        return column

    @abstractmethod
    def _without(self, codes: tuple[str, ...]) -> "Column": ...

    def as_written(self) -> "Column":
        """With each number as the decimal that it was stored for, where that costs time."""
        return self


def without_codes(values: Floats, codes: Sequence[str]) -> Floats:
    numbers = [number for number in map(exact_number, codes) if number is not None]
    return np.where(np.isin(values, numbers), np.nan, values) if numbers else values


def shortest(values: NDArray[np.float32]) -> Floats:
    """29.7, not 29.700000762939453."""
    return pa.array(values).cast(pa.string()).cast(pa.float64()).to_numpy()


class NumberColumn(Column):
    def __init__(self, name: str, values: NDArray[Any]) -> None:
        super().__init__(name)
        self.values = values

    @cached_property
    def guess(self) -> Guess:
        return guess_numbers(self.name, self.values)

    @cached_property
    def numbers(self) -> Floats:
        values = np.asarray(self.values, float)
        return np.where(np.isinf(values), np.nan, values) if self._has_infinity else values

    @property
    def ends(self) -> Ends:
        return super().ends if self._has_infinity else self._stored_ends

    @property
    def _has_infinity(self) -> bool:
        return any(map(math.isinf, self._stored_ends))

    @cached_property
    def _stored_ends(self) -> Ends:
        return ends_of(self.values)

    @cached_property
    def levels(self) -> Levels:
        if self.values.dtype.kind in "iu":
            return levels.from_numbers(self.values)
        return levels.from_numbers(self.as_written().numbers)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    def as_written(self) -> Column:
        if self.values.dtype != np.float32:
            return self
        return NumberColumn(self.name, shortest(self.values))

    def _without(self, codes: tuple[str, ...]) -> Column:
        return NumberColumn(self.name, without_codes(self.as_written().numbers, codes))


def holds_integers(column: Column) -> TypeGuard[NumberColumn]:
    """These have no gaps, and may never be needed as floats."""
    return isinstance(column, NumberColumn) and column.values.dtype.kind == "i"


class MeasuredColumn(NumberColumn):
    """Numbers that were read from text. `gaps` is what was typed in the rows that hold NaN.

    Rows typed with three decimals are `thousandths`, as the other mark would read them differently.
    """

    def __init__(
        self, name: str, values: Floats, gaps: pa.ChunkedArray, decimal: Decimal, thousandths: Mask
    ) -> None:
        super().__init__(name, values)
        self.decimal = decimal
        self.thousandths = thousandths
        self.gaps = gaps

    @cached_property
    def levels(self) -> Levels:
        typed = self.gaps.to_pylist()
        numbered = levels.from_numbers(self.values)
        if not any(typed):
            return numbered
        places, texts = pd.factorize(np.array(typed, object))
        codes = numbered.codes.copy()
        codes[np.isnan(self.values)] += places  # blank was the last label
        return levels.in_order(levels.merged(Levels(codes, [*numbered.labels[:-1], *texts])))

    def retyped(self) -> pa.Array:
        """Texts that either mark reads as it would have read the file's."""
        texts = pa.array(self.values, from_pandas=True).cast(pa.string()).fill_null(BLANK)
        texts = pc.replace_substring_regex(texts, r"\.\d{3}$", r"\00")
        if (rows := self.thousandths & ~np.isnan(self.values)).any():
            typed = pa.array([f"{value:.3f}" for value in self.values[rows].tolist()])
            texts = pc.replace_with_mask(texts, rows, typed)
        return pc.replace_substring(texts, ".", self.decimal)

    def _without(self, codes: tuple[str, ...]) -> Column:
        values = without_codes(self.values, codes)
        typed = np.full(len(values), BLANK, object)
        gaps = self.gaps.to_pylist()
        typed[np.isnan(self.values)] = [BLANK if is_code(gap, codes) else gap for gap in gaps]
        gaps = pa.chunked_array([typed[np.isnan(values)]], pa.string())
        return MeasuredColumn(self.name, values, gaps, self.decimal, self.thousandths)


class DateColumn(NumberColumn):
    """Moments that arrived already typed, held as days since 1970."""

    def __init__(self, name: str, days: Floats, local_days: Floats, zone: str | None) -> None:
        super().__init__(name, days)
        self.local_days = local_days
        self.zone = zone  # None if they have none

    @cached_property
    def guess(self) -> Guess:
        return Guess("date", IS_DATE)

    @cached_property
    def levels(self) -> Levels:
        codes, days = pd.factorize(self.values, sort=True, use_na_sentinel=False)
        return Levels(codes, dates.from_days(days).astype("str").fillna(BLANK).tolist())

    def days(self, day_first: bool | None, local: bool = False) -> Floats:
        return self.local_days if local else self.numbers

    def _without(self, codes: tuple[str, ...]) -> Column:
        coded = np.isin(self.local_days, dates.parse(pa.array(codes), None, local=True))
        days, local_days = np.where(coded, np.nan, [self.values, self.local_days])
        return DateColumn(self.name, days, local_days, self.zone)
