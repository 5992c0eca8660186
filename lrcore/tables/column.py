"""One column: readable as any kind, with a guess at the right one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.lazy import cached_property
from lrcore.phrases import quote
from lrcore.settings import Kind
from lrcore.tables import dates, levels, numbers, roles
from lrcore.tables.levels import BLANK, Levels

Values = Floats | Levels

_PEEK = 256  # values looked at before deciding whether the whole column needs a look
_IS_ID = "it is an ID, a name or a row number"
_IS_DATE = "it holds dates; choose days, month or weekday to use it"
_IS_EMPTY = "it is empty"
_IS_CONSTANT = "it has the same value in every row"


@dataclass(frozen=True)
class Guess:
    kind: Literal["number", "category", "date"]
    unusable: str | None = None  # why the column is left out unless the user names it
    are_codes: bool = False  # whole numbers that were taken for categories

    @property
    def feature_kind(self) -> Kind:
        return "days" if self.kind == "date" else self.kind


class Column(ABC):
    def __init__(self, name: str) -> None:
        self.name = name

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
    def every_level_occurs(self) -> bool:
        """Whether that is known without counting."""
        return False

    @property
    def day_first(self) -> bool | None:
        """The order of day and month, where the column's dates prove it."""
        return None

    def days(self, day_first: bool | None, local: bool = False) -> Floats:
        raise InputError(f"{quote(self.name)} holds no dates. Use it as a number or a category.")

    def read(self, kind: Kind, day_first: bool | None = None) -> Values:
        if kind in ("number", "category"):
            return self.numbers if kind == "number" else self.levels
        days = self.days(day_first, local=kind != "days")  # Monday in Tokyo is Monday
        if kind == "days":
            return days
        moments = dates.from_days(days)
        part, names = (
            (moments.month - 1, dates.MONTHS)
            if kind == "month"
            else (moments.day_of_week, dates.WEEKDAYS)
        )
        return Levels(np.nan_to_num(part, nan=len(names)).astype(np.int8), [*names, BLANK])


class NumberColumn(Column):
    def __init__(self, name: str, values: NDArray[Any]) -> None:
        super().__init__(name)
        self.values = values

    @cached_property
    def guess(self) -> Guess:
        return _guess_numbers(self.name, self.values)

    @cached_property
    def numbers(self) -> Floats:
        values = np.asarray(self.values, float)
        with np.errstate(all="ignore"):
            clean = np.isfinite(values.dot(values))  # one quick pass, and no temporary array
        return values if clean else np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def levels(self) -> Levels:
        return levels.from_numbers(self.values if self.values.dtype.kind in "iu" else self.numbers)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes


class MeasuredColumn(NumberColumn):
    """Numbers that were read from text. `gaps` is what was typed in the rows that hold NaN."""

    def __init__(self, name: str, values: Floats, gaps: list[pa.Array]) -> None:
        super().__init__(name, values)
        self.numbers, self.gaps = values, gaps

    @cached_property
    def levels(self) -> Levels:
        typed = [text for gaps in self.gaps for text in gaps.to_pylist()]
        numbered = levels.from_numbers(self.values)
        if not any(typed):
            return numbered
        places, texts = pd.factorize(np.array(typed, object))
        codes = numbered.codes.copy()
        codes[np.isnan(self.values)] += places  # blank was the last label
        return levels.in_order(levels.from_texts(codes, [*numbered.labels[:-1], *texts]))


class DateColumn(NumberColumn):
    """Moments that arrived already typed, held as days since 1970."""

    def __init__(self, name: str, days: Floats, local_days: Floats) -> None:
        super().__init__(name, days)
        self.local_days = local_days

    @cached_property
    def guess(self) -> Guess:
        return Guess("date", _IS_DATE)

    @cached_property
    def levels(self) -> Levels:
        codes, days = pd.factorize(self.values, sort=True, use_na_sentinel=False)
        return Levels(codes, dates.from_days(days).astype("str").fillna(BLANK).tolist())

    def days(self, day_first: bool | None, local: bool = False) -> Floats:
        return self.local_days if local else self.numbers


class TextColumn(Column):
    """Row i holds `texts[codes[i]]`, so each distinct text is cleaned and typed once."""

    def __init__(
        self, name: str, codes: Ints, texts: pa.Array, decimal: numbers.Decimal, declared: bool
    ) -> None:
        super().__init__(name)
        self.codes, self.texts, self.decimal = codes, texts, decimal
        self.declared = declared  # a categorical already, with its levels in the owner's order

    @cached_property
    def _parsed(self) -> numbers.Parsed:
        return numbers.parse(self.texts, self.decimal)

    @cached_property
    def _tally(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def numbers(self) -> Floats:
        return self._parsed.values.take(self.codes)

    @cached_property
    def levels(self) -> Levels:
        merged = levels.from_texts(self.codes, self.texts.to_pylist())
        return merged if self.declared else levels.in_order(merged)

    @property
    def every_level_occurs(self) -> bool:
        return not self.declared

    @property
    def nbytes(self) -> int:
        # The codes, and the levels or numbers that are kept once they have been asked for.
        return int(2 * self.codes.nbytes + 8 * len(self.codes) + self.texts.nbytes)

    def as_typed(self, rows: slice | Ints) -> pd.api.extensions.ExtensionArray:
        filled = pc.if_else(pc.equal(self.texts, BLANK), None, self.texts)
        return pd.array(filled.take(self.codes[rows]), "str")

    @cached_property
    def words(self) -> Levels | None:
        is_word = self._parsed.is_word
        if not is_word.any():
            return None
        codes = (np.cumsum(is_word) * is_word).astype(np.int32).take(self.codes)
        return Levels(codes, [BLANK, *self.texts.filter(is_word).to_pylist()])

    @cached_property
    def day_first(self) -> bool | None:
        return dates.proven_day_first(self.name, self.texts)

    def days(self, day_first: bool | None, local: bool = False) -> Floats:
        texts = self.texts
        days = dates.parse(texts, dates.decide_day_first(self.name, texts, day_first), local)
        unread = np.isnan(days) & ~numbers.is_missing(self.texts)
        if self._tally[unread].sum() > len(self.codes) / 10:
            example = quote(texts[unread.argmax()].as_py())
            raise InputError(
                f"{quote(self.name)} holds no dates that can be read: one is {example}. "
                "Write them as 2024-01-31, or use the column as a category."
            )
        return days.take(self.codes)

    @cached_property
    def guess(self) -> Guess:
        peek = [text for text in self.texts[:_PEEK].to_pylist() if text]
        if not self.declared:
            with_digits = [text for text in peek if any(map(str.isdigit, text))]
            are_dates = sum(bool(dates.DATE.fullmatch(text)) for text in with_digits)
            if are_dates and are_dates >= 0.8 * len(with_digits) and 2 * are_dates >= len(peek):
                return Guess("date", _IS_DATE)
            amounts = [text for text in with_digits if not text[0].isalpha() or "$" in text]
            if amounts and self._holds_numbers():
                return _guess_numbers(self.name, self.numbers)
            if numbers.is_missing(self.texts).all() and len(peek) < 2:
                return Guess("category", _IS_EMPTY)
        return Guess("category", self._why_unusable(peek))

    def _holds_numbers(self) -> bool:
        many = len(self.texts) > 4 * _PEEK
        if many and numbers.parse(self.texts[:_PEEK], self.decimal).is_word.mean() > 0.5:
            return False
        parsed = self._parsed
        is_number = ~np.isnan(parsed.values)
        if not np.any(parsed.values[is_number] % 1) and numbers.has_codes(self.texts):
            return False
        in_numbers, in_words = self._tally[is_number].sum(), self._tally[parsed.is_word].sum()
        distinct_numbers, distinct_words = is_number.sum(), parsed.is_word.sum()
        if distinct_numbers <= 10:  # in 0, 1, 2, 3+ the word is a level like the others
            open_ended = any(
                word[0].isdigit() for word in self.texts.filter(parsed.is_word)[:5].to_pylist()
            )
            return bool(
                in_numbers
                and not open_ended
                and in_words <= max(min(2, in_numbers // 5), 0.05 * in_numbers)
            )
        few_kinds = distinct_words <= min(5, distinct_numbers / 10)
        return bool(in_words <= max(1, in_numbers * (1 if few_kinds else 0.12)))

    def _why_unusable(self, peek: list[str]) -> str | None:
        rows = len(self.codes)
        if 20 * len(self.texts) > rows or len(self.texts) > 1000:
            filled = self._tally[numbers.as_mask(pc.not_equal(self.texts, ""))]
            distinct, enough = np.count_nonzero(filled), filled.sum() >= roles.ENOUGH_ROWS
            if roles.named_as_id(self.name) and distinct > (0.5 if enough else 0.99) * rows:
                return _IS_ID
            if enough and distinct > 0.5 * filled.sum():
                return "most of its values differ, as names and IDs do"
            wordy = peek and np.mean([text.count(" ") for text in peek]) >= 4
            if wordy and distinct > max(5, 0.15 * filled.sum()) and rows >= roles.ENOUGH_ROWS:
                return "it is free text"
        codes = self.levels.codes
        if _is_constant(codes):
            return _IS_EMPTY if self.levels.labels[codes[0]] == BLANK else _IS_CONSTANT
        return None


def _is_constant(values: NDArray[Any]) -> bool:
    return bool((values[:_PEEK] == values[0]).all() and (values == values[0]).all())


def _guess_numbers(name: str, values: NDArray[Any]) -> Guess:
    if values.dtype.kind in "iu" and values[:_PEEK].max(initial=0) > 2**53:
        mostly_distinct = len(pd.unique(values)) > max(roles.ENOUGH_ROWS, len(values)) / 2
        return Guess("category", _IS_ID if mostly_distinct else None)
    peek = values[:_PEEK]
    peek = peek[np.isfinite(peek)]
    if np.any(peek % 1) and peek.min() < peek.max():
        return Guess("number")
    present = values if (finite := np.isfinite(values)).all() else values[finite]
    if not len(present):
        return Guess("number", _IS_EMPTY)
    if _is_constant(present):
        return Guess("number", _IS_CONSTANT if len(present) == len(values) else None)
    if values.dtype.kind == "f" and (np.any(present != np.floor(present)) or present.max() > 2**53):
        return Guess("number")
    role = roles.integer_role(name, present)
    if role == "id":
        return Guess("number", _IS_ID)
    return Guess("category", are_codes=True) if role == "code" else Guess("number")
