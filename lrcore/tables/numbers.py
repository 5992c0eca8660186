"""Whole columns of text read as numbers, by the definition in `numerals`."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import Floats, Mask
from lrcore.numerals import AFTER_SIGN, LOOKALIKES, PADDING, UNIT, Decimal, Notation
from lrcore.spelling import MISSING_WORDS, PLAIN_NUMBER
from lrcore.tables import lists

_LIST_SAMPLE = 256
_MISSING = pa.array(sorted(MISSING_WORDS))
SYMBOLS = ("US$", "R$", "$", "€", "£", "¥", "₹", "₩", "%")
_UNIT = re.compile(r"[-+]?[\d.,]*\d(?: ([^\W\d_]{1,8}|°[CF]?)|(kg|mg|g|km|cm|mm|ml|lbs?|°[CF]?))")
_UNIT_SAMPLE = 100
# A value past what could be measured, as in <0.5 or 90+, is read as that limit.
LIMIT = r"^[<>≤≥]|\d ?\+$"
_LIMIT_SIGNS = ("<=", ">=", "<", ">", "≤", "≥", "+")
# Digits that are a label, not a quantity: leading zeros, a hash, more than a float can hold.
_CODE = r"^(0\d+|\d{3,}[eE]\d+|9\d{15}|\d{17,})$"


@dataclass(frozen=True)
class Parsed:
    """A column's distinct texts, read as numbers."""

    values: Floats  # NaN where a text is missing or a word
    is_word: Mask


def as_mask(flags: pa.Array) -> Mask:
    return flags.to_numpy(zero_copy_only=False)


def is_missing(texts: pa.Array) -> Mask:
    return as_mask(pc.is_in(pc.ascii_lower(texts), _MISSING))


def are_whole(values: Floats) -> bool:
    return bool(np.all(values == np.floor(values)))


def has_codes(texts: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, _CODE)).as_py())


def plain(texts: pa.Array, decimal: Decimal, missing: Mask) -> Floats | None:
    """The numbers, if every text is missing or is written the way a program would write it."""
    texts = pc.if_else(missing, None, texts)
    if decimal == ",":
        if pc.any(pc.match_substring(texts, ".")).as_py():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    try:
        return pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def parse(texts: pa.Array, decimal: Decimal) -> Parsed:
    """In whatever notation has this decimal mark."""
    missing = is_missing(texts)
    values = read(texts, _widest(texts, decimal), missing)
    return Parsed(values, np.isnan(values) & ~missing)


def read(texts: pa.Array, notation: Notation, missing: Mask) -> Floats:
    """NaN where a text is missing or doesn't fit."""
    values = plain(texts, notation.decimal, missing)
    if values is None:
        if notation.formatted:
            texts = _bare(texts, notation)
            fits = matches(texts, notation.grammar)
            if not notation.grouped:
                fits &= ~matches(texts, notation.lone_mark)
            texts = _replaced(texts, notation.to_plain)
        else:
            fits = matches(texts, PLAIN_NUMBER)
        values = plain(texts, ".", missing | ~fits)
        assert values is not None  # whatever fits can be cast
    return np.where(np.isfinite(values), values, np.nan)


def notation_of(texts: pa.Array, decimal: Decimal) -> Notation:
    """The narrowest notation that reads these texts, each of which `parse` has read."""
    if decimal == "." and matches(texts, PLAIN_NUMBER).all():
        return Notation()
    texts = _plain_characters(texts)
    units = []
    for unit in _with_symbols([*units_of(texts[:_UNIT_SAMPLE]), *_limit_signs(texts)]):
        if pc.match_substring(texts, unit).true_count:
            units.append(unit)
            texts = pc.replace_substring(texts, unit, UNIT)
    notation = Notation(decimal, formatted=True, units=tuple(units))
    return notation._replace(grouped=pc.match_substring(texts, notation.thousands).true_count > 0)


def any_notation(decimal: Decimal, units: Iterable[str]) -> Notation:
    return Notation(decimal, formatted=True, grouped=True, units=_with_symbols(units))


def _with_symbols(units: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({*SYMBOLS, *units}, key=lambda unit: (-len(unit), unit)))


def units_of(texts: pa.Array) -> Counter[str]:
    """The words that follow numbers, and how often each does."""
    found = map(_UNIT.fullmatch, _plain_characters(texts).to_pylist())
    return Counter(match[1] or match[2] for match in found if match)


def _widest(texts: pa.Array, decimal: Decimal) -> Notation:
    """A word is a unit if it is the only one, and follows most of the numbers."""
    sample = texts[:_UNIT_SAMPLE]
    units = units_of(sample)
    is_shared = len(units) == 1 and units.total() > 0.8 * len(sample)
    signs = _limit_signs(texts)
    return any_notation(decimal, [*units, *signs] if is_shared else signs)


def _limit_signs(texts: pa.Array) -> list[str]:
    limits = " ".join(texts.filter(matches(texts, LIMIT)).to_pylist())
    return [sign for sign in _LIMIT_SIGNS if sign in limits]


def matches(texts: pa.Array, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(texts, pattern))


def _replaced(texts: pa.Array, changes: Iterable[tuple[str, str]]) -> pa.Array:
    for old, new in changes:
        texts = pc.replace_substring(texts, old, new)
    return texts


def _plain_characters(texts: pa.Array) -> pa.Array:
    return _replaced(pc.utf8_normalize(texts, "NFKC"), LOOKALIKES.items())


def _bare(texts: pa.Array, notation: Notation) -> pa.Array:
    """`Notation.bare`, for many texts."""
    texts = _replaced(_plain_characters(texts), [(unit, UNIT) for unit in notation.units])
    inner = f"[{PADDING}]*(.*?)[{PADDING}]*"
    texts = pc.utf8_trim(texts, PADDING)
    texts = pc.replace_substring_regex(texts, rf"^\({inner}\)$|^{inner}-$", r"-\1\2")
    return _replaced(texts, AFTER_SIGN)


@dataclass(frozen=True)
class DecimalEvidence:
    """The columns that hold numbers with a point or a comma in them, by what they prove."""

    point: list[str]
    comma: list[str]
    either: dict[str, str]  # with an example, such as 1,234

    @property
    def usual(self) -> Decimal | None:
        """The mark that most of those columns prove, if any does."""
        if len(self.comma) > len(self.point):
            return ","
        return "." if self.point else None


def decimal_evidence(samples: Iterable[tuple[str, pa.Array]]) -> DecimalEvidence:
    evidence = DecimalEvidence([], [], {})
    for name, texts in samples:
        has_mark = matches(texts, "[.,]")
        if not has_mark.any() or lists.separator_of(texts[:_LIST_SAMPLE].to_pylist()):
            continue
        if _plainly_has_points(texts, has_mark):
            evidence.point.append(name)
            continue
        bare = _bare(texts, _widest(texts, "."))
        point = matches(bare, Notation(".").grammar)
        comma = matches(bare, Notation(",").grammar)
        if (point | comma).sum() < 0.7 * (~is_missing(texts)).sum():
            continue
        only_point, only_comma = (point & ~comma).sum(), (comma & ~point).sum()
        if only_point or only_comma:
            (evidence.point if only_point >= only_comma else evidence.comma).append(name)
        elif (both := point & comma & has_mark).any():
            evidence.either[name] = texts[int(both.argmax())].as_py()
    return evidence


def _plainly_has_points(texts: pa.Array, has_mark: Mask) -> bool:
    """The usual case, which a table of a thousand columns can't afford to look at closely."""
    may_be_thousands = matches(texts.filter(has_mark), Notation(",").lone_mark).all()
    return not may_be_thousands and plain(texts, ".", is_missing(texts)) is not None
