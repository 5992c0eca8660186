"""A column of text, which may turn out to hold numbers, dates or categories."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import Floats, Ints, Mask
from lrcore.lazy import cached_property
from lrcore.numerals import Decimal, Notation
from lrcore.spelling import is_code
from lrcore.tables import dates, levels, lists, numbers, roles
from lrcore.tables.column import Column, without_codes
from lrcore.tables.guess import (
    IS_CONSTANT,
    IS_DATE,
    IS_EMPTY,
    IS_ID,
    MOSTLY_DIFFERENT,
    PEEK,
    Guess,
    guess_numbers,
    is_constant,
)
from lrcore.tables.levels import BLANK, Levels


class TextColumn(Column):
    """Row i holds `texts[codes[i]]`, so each distinct text is cleaned and typed once."""

    def __init__(
        self, name: str, codes: Ints, texts: pa.Array, decimal: Decimal, declared: bool
    ) -> None:
        super().__init__(name)
        self.codes = codes
        self.texts = texts
        self.decimal = decimal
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

    @property
    def is_blank(self) -> Mask:
        return numbers.is_missing(self.texts).take(self.codes)

    @property
    def number_texts(self) -> pa.Array:
        return self.texts.filter(~np.isnan(self._parsed.values))

    @cached_property
    def notation(self) -> Notation:
        return numbers.notation_of(self.number_texts, self.decimal)

    def _without(self, codes: tuple[str, ...]) -> Column:
        coded = np.array([is_code(text, codes) for text in self.texts.to_pylist()], bool)
        if self.guess.kind == "number":
            values = self._parsed.values
            coded |= np.isnan(without_codes(values, codes)) & ~np.isnan(values)
        texts = pc.if_else(coded, BLANK, self.texts)
        return TextColumn(self.name, self.codes, texts, self.decimal, self.declared)

    @property
    def spellings(self) -> Levels:
        return levels.from_texts(self.codes, self.texts.to_pylist())

    @cached_property
    def levels(self) -> Levels:
        merged = levels.merged(self.spellings)
        return merged if self.declared else levels.in_order(merged)

    @property
    def nbytes(self) -> int:
        # The codes, and the levels or numbers that are kept once they have been asked for.
        return int(2 * self.codes.nbytes + 8 * len(self.codes) + self.texts.nbytes)

    def as_typed(self, rows: slice | Ints) -> pd.api.extensions.ExtensionArray:
        filled = pc.if_else(pc.equal(self.texts, BLANK), None, self.texts)
        return pd.array(filled.take(self.codes[rows]), "str")

    @cached_property
    def words(self) -> Levels | None:
        return self._only(self._parsed.is_word)

    @cached_property
    def limits(self) -> Levels | None:
        return self._only(
            numbers.matches(self.texts, numbers.LIMIT) & ~np.isnan(self._parsed.values)
        )

    def _only(self, texts: Mask) -> Levels | None:
        """The rows as these texts, and blank where they hold another."""
        if not texts.any():
            return None
        codes = levels.renumbered(self.codes, np.where(texts, np.cumsum(texts), 0))
        return Levels(codes, [BLANK, *self.texts.filter(texts).to_pylist()])

    @property
    def serial(self) -> bool:
        return self.guess != Guess("date", IS_DATE) and super().serial

    def days(self, day_first: bool | None, local: bool = False) -> Floats:
        if self.serial:
            return super().days(day_first)
        texts = self.texts
        days = dates.parse(texts, dates.decide_day_first(self.name, texts, day_first), local)
        unread = np.isnan(days) & ~numbers.is_missing(self.texts)
        if unread.any():
            share = self._tally[unread].sum() / len(self.codes)
            dates.check_few_unread(self.name, share, texts[unread.argmax()].as_py())
        return days.take(self.codes)

    @cached_property
    def guess(self) -> Guess:
        peek = [text for text in self.texts[:PEEK].to_pylist() if text]
        if not self.declared:
            with_digits = [text for text in peek if any(map(str.isdigit, text))]
            are_dates = sum(bool(dates.DATE.fullmatch(text)) for text in with_digits)
            if are_dates and are_dates >= 0.8 * len(with_digits) and 2 * are_dates >= len(peek):
                return Guess("date", IS_DATE)
            if lists.separator_of(peek):
                return Guess("category", are_lists=True)
            amounts = [text for text in with_digits if not text[0].isalpha() or "$" in text]
            if amounts and self._holds_numbers():
                return guess_numbers(self.name, self.numbers)
            if numbers.is_missing(self.texts).all() and len(peek) < 2:
                return Guess("category", IS_EMPTY)
        return Guess("category", self._why_unusable(peek))

    def _holds_numbers(self) -> bool:
        many = len(self.texts) > 4 * PEEK
        if many and numbers.parse(self.texts[:PEEK], self.decimal).is_word.mean() > 0.5:
            return False
        parsed = self._parsed
        is_number = ~np.isnan(parsed.values)
        if numbers.are_whole(parsed.values[is_number]) and numbers.has_codes(self.texts):
            return False
        in_numbers, in_words = self._tally[is_number].sum(), self._tally[parsed.is_word].sum()
        distinct_numbers, distinct_words = is_number.sum(), parsed.is_word.sum()
        if distinct_numbers <= 10:  # in 0, 1, 2, 3+ the word is a level like the others
            open_ended = self.limits is not None or any(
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
                return IS_ID
            if roles.named_as_id(self.name) and roles.are_subjects(self.codes, len(self.texts)):
                return IS_ID
            if enough and distinct > 0.5 * filled.sum():
                return MOSTLY_DIFFERENT
            wordy = peek and np.mean([text.count(" ") for text in peek]) >= 4
            if wordy and distinct > max(5, 0.15 * filled.sum()) and rows >= roles.ENOUGH_ROWS:
                return "it is free text"
        codes = self.levels.codes
        if is_constant(codes):
            return IS_EMPTY if self.levels.labels[codes[0]] == BLANK else IS_CONSTANT
        return None
