"""Numbers, in the notation that the training file had for them."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore import numerals
from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.numerals import AFTER_SIGN, PADDING, UNIT, Decimal, Notation, plain_characters
from lrcore.phrases import quote
from lrcore.settings import Kind
from lrcore.spelling import MISSING_WORDS, PLAIN_NUMBER, TRUTH
from lrcore.sql.expressions import real, when
from lrcore.sql.query import Query
from lrcore.tables import numbers
from lrcore.tables.column import Column, MeasuredColumn, without_codes
from lrcore.tables.formats.base import (
    NOT_A_NUMBER,
    TWO_WAYS,
    UNUSUAL,
    Cells,
    Convention,
    Doubt,
    Format,
    with_stray_words,
)
from lrcore.tables.guess import PEEK
from lrcore.tables.text_column import TextColumn

_LARGEST = "1.7976931348623157e308"
_THREE_DIGITS_AFTER_A_MARK = r"[.,][0-9]{3}([^0-9]|$)"


@dataclass(frozen=True)
class NumberFormat(Format):
    """See `Notation` for most of the fields."""

    kind: Literal["number"]
    decimal: Decimal = "."
    formatted: bool = False
    grouped: bool = False
    units: tuple[str, ...] = ()
    characters: str = ""  # those that stand for ASCII ones, since SQL must be told each
    flag: bool = False  # it held only 0 and 1, so true and false are those

    modules = (numerals,)

    def __post_init__(self) -> None:
        if "" in self.units or (self.decimal == "," and not self.formatted):
            raise ValueError(f"the format of {self.column!r} is inconsistent")

    @property
    def notation(self) -> Notation:
        return Notation(self.decimal, self.formatted, self.grouped, self.units)

    @classmethod
    def learn(cls, column: Column, kind: Kind, day_first: bool | None) -> tuple[Self, Floats]:
        values = without_codes(column.numbers, column.blanks)
        if column.words and np.isnan(values).all():
            raise InputError(f"{quote(column.name)} holds no numbers. Use it as a category.")
        notation, characters = Notation(), ""
        if isinstance(column, MeasuredColumn):
            notation = Notation(column.decimal, formatted=column.decimal == ",")
        elif isinstance(column, TextColumn) and column.notation.formatted:
            notation, characters = column.notation, _lookalikes(column.number_texts)
        blanks = with_stray_words(column.blanks, column.words) if column.words else column.blanks
        flag = _are_flags(values[:PEEK]) and _are_flags(values)
        return cls(column.name, "number", *notation, characters, flag, blanks=blanks), values

    def read(self, column: Column, convention: Convention) -> Cells:
        column = column.as_written()
        notation = self.notation
        if convention.decimal:
            notation = Notation(convention.decimal, True, True, self.units)
        is_disputed = notation.thousands in {convention.implied, *convention.shown}
        if isinstance(column, MeasuredColumn) and (
            is_disputed or column.decimal != notation.decimal
        ):
            codes = np.arange(len(column.values))
            column = TextColumn(self.column, codes, column.retyped(), self.decimal, declared=False)
        if not isinstance(column, TextColumn):
            return Cells(without_codes(column.numbers, self.blanks))

        texts = column.texts
        blank = self._are_blank_words(texts)
        values = numbers.read(texts, notation, blank)
        if self.flag:
            truths = pc.index_in(pc.utf8_lower(texts), pa.array(TRUTH))
            truths = pa.array(TRUTH.values(), pa.float64()).take(truths)
            values = np.where(np.isnan(values) & ~blank, truths, values)

        odd = np.isnan(values) & ~blank
        if is_disputed:
            odd |= numbers.matches(texts, _THREE_DIGITS_AFTER_A_MARK) & ~blank
        doubts: list[Doubt] = []
        shown: frozenset[str] = frozenset()
        if odd.any():
            which = np.flatnonzero(odd)
            second = _SecondLook(texts.take(which), values[which], notation, convention)
            values[which] = second.values
            if second.only_other and second.only_other >= _proofs(texts, notation.decimal):
                shown = frozenset({notation.thousands})
            for kind, cells in second.doubted.items():
                doubts += self._doubts(kind, column.codes, texts, which[cells], values)
        return Cells(without_codes(values, self.blanks).take(column.codes), doubts, shown)

    def python(self) -> str:
        arguments = f"notation={self.notation!r}, blanks={self.blanks!r}, flag={self.flag}"
        return f"partial(read_number, {arguments})"

    def sql(self, query: Query) -> str:
        dialect = query.dialect
        column = query.column(self.column)
        text = query.text(column)
        number = query.number(text)
        if self.formatted:
            number = self._formatted_sql(query, column, text)
        if dialect.stored_number:
            number = f"COALESCE({dialect.stored_number.format(column)}, {number})"
        if self.flag:
            meanings = {value: [word for word in TRUTH if TRUTH[word] == value] for value in (0, 1)}
            truths = {query.is_in(f"LOWER({text})", meanings[n]): real(n) for n in meanings}
            number = when(truths, number)
        number = query.let(number)

        blanks = self._blank_conditions(query, text, number, MISSING_WORDS)
        blank = query.let(when({" OR ".join(blanks): 1}, 0))
        value = query.let(when({f"{blank} = 0 AND ABS({number}) <= {_LARGEST}": number}))
        query.conditions.append(f"{blank} = 1 OR {value} IS NOT NULL")
        return value

    def _formatted_sql(self, query: Query, column: str, text: str) -> str:
        """`Notation.read`. A stored number is plain, whatever the notation."""
        notation = self.notation
        changes = [(character, plain_characters(character)) for character in self.characters]
        changes += [(unit, UNIT) for unit in self.units]
        bare = query.let(query.trim(query.replace(text, changes), PADDING))
        inside = query.trim(f"SUBSTR({bare}, 2, LENGTH({bare}) - 2)", PADDING)
        before = query.trim(f"SUBSTR({bare}, 1, LENGTH({bare}) - 1)", PADDING)
        signs = {f"{bare} LIKE '(%)'": f"'-' || {inside}", f"{bare} LIKE '%-'": f"'-' || {before}"}
        bare = query.let(query.replace(query.let(when(signs, bare)), AFTER_SIGN))

        choices = {f"NOT ({query.dialect.is_text.format(column)})": text}
        if not self.grouped:
            lone = f"{bare} GLOB '*[{notation.thousands}][0-9][0-9][0-9]'"
            short = f"LENGTH(LTRIM({bare}, '+-')) <= 7 AND NOT {bare} GLOB '*[{self.decimal}]*'"
            whole = f"LTRIM({bare}, '+-') GLOB '[1-9]*'"
            is_unclear = query.matches(bare, notation.lone_mark, f"{lone} AND {short} AND {whole}")
            choices[is_unclear] = "''"
        fits = query.matches(bare, notation.grammar, _marks_are_in_place(bare, notation))
        choices[fits] = query.replace(bare, notation.to_plain)
        return query.number(query.let(when(choices, text)))


def _marks_are_in_place(text: str, notation: Notation) -> str:
    """What the grammar says of thousands marks, in SQLite's patterns. Its cast checks the rest."""
    mark, digit = f"[ ''{notation.thousands}]", "[0-9]"
    misplaced = [
        f"*[^0-9]{mark}*",
        f"*[ '']*{notation.thousands}*",
        f"*{notation.thousands}*[ '']*",
        f"*{digit * 4}{mark}*",
        f"*[{notation.decimal}eE]*{mark}*",
        f"*[(+-]0*{mark}*",
        f"*{mark}{digit * 4}*",
        f"*{mark}[^0-9]*",
        f"*{mark}{digit}[^0-9]*",
        f"*{mark}{digit * 2}[^0-9{notation.thousands}]*",
    ]
    return " AND ".join(f"NOT '(' || {text} || ')' GLOB '{pattern}'" for pattern in misplaced)


class _SecondLook:
    """Texts that don't fit a notation, or that the other decimal mark would read differently.

    Each is read however it can be, and is doubted unless its file or a program wrote it so.
    """

    def __init__(
        self, texts: pa.Array, strict: Floats, notation: Notation, convention: Convention
    ) -> None:
        def read(how: Notation) -> Floats:
            return numbers.read(texts, how, np.zeros(len(texts), bool))

        mark = notation.thousands
        units = [*notation.units, *numbers.units_of(texts)]
        usual = read(numbers.any_notation(notation.decimal, units))
        other = read(numbers.any_notation(mark, units))
        only_other = np.isnan(usual) & ~np.isnan(other)
        two_ways = np.abs(usual - other) > 0
        is_implied = convention.implied == mark
        # A column that had thousands marks still has them, and one that had none still has none.
        switched = two_ways & is_implied & ((np.abs(other) > np.abs(usual)) == notation.grouped)

        self.values = np.where(
            only_other | switched, other, np.where(np.isnan(strict), usual, strict)
        )
        self.only_other = int(only_other.sum())
        expected = ~np.isnan(strict) | numbers.matches(texts, PLAIN_NUMBER)
        if is_implied:
            expected |= ~np.isnan(read(Notation(mark, True, True, notation.units)))
        is_shown = mark in convention.shown
        unsure = two_ways & np.where(switched, not is_shown, is_shown | np.isnan(strict))
        unread = np.isnan(self.values)
        self.doubted = {
            NOT_A_NUMBER: unread,
            TWO_WAYS: unsure,
            UNUSUAL: ~(expected | unread | unsure),
        }


def _proofs(texts: pa.Array, decimal: Decimal) -> int:
    """How many have this mark where it can't be one for thousands."""
    return int(numbers.matches(texts, rf"[{decimal}](\d\d?|\d{{4,}})\D*$").sum())


def _are_flags(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def _lookalikes(texts: pa.Array) -> str:
    foreign = pc.replace_substring_regex(texts, "[[:ascii:]]+", "").unique().to_pylist()
    return "".join(sorted(each for each in set().union(*foreign) if plain_characters(each) != each))
