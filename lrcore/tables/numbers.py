"""Numbers as people type them: `1.234,5`, `1,957,170`, `24%`, `$12.50`, `(3)`, `12 kg`."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import Floats, Mask
from lrcore.spelling import MISSING_WORDS

Decimal = Literal[".", ","]

_MISSING = pa.array(sorted(MISSING_WORDS))
_SYMBOL = r"(?:US\$|R\$|[$€£¥₹₩%])"
_UNIT = re.compile(r"[-+]?[\d.,]*\d(?: ([^\W\d_]{1,8}|°[CF]?)|(kg|mg|g|km|cm|mm|ml|lbs?|°[CF]?))")
# Digits that are a label, not a quantity: leading zeros, a hash, more than a float can hold.
_CODE = r"^(0\d+|\d{3,}[eE]\d+|9\d{15}|\d{17,})$"


def _grammar(decimal: Decimal) -> str:
    point, comma = (r"\.", ",") if decimal == "." else (",", r"\.")
    grouped = rf"[1-9]\d{{0,2}}(([ ']\d{{3}})+|({comma}\d{{2}})*({comma}\d{{3}})+)"
    return rf"^[-+]?((\d+|{grouped})({point}\d*)?|{point}\d+)([eE][-+]?\d+)?$"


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
    missing = is_missing(texts)
    values = plain(texts, decimal, missing)
    if values is None:
        bare = _bare(texts)
        fits = as_mask(pc.match_substring_regex(bare, _grammar(decimal)))
        for mark in " '" + ("," if decimal == "." else "."):
            bare = pc.replace_substring(bare, mark, "")
        values = plain(bare, decimal, ~fits)
        assert values is not None  # whatever fits the grammar can be cast
    return Parsed(np.where(np.isfinite(values), values, np.nan), np.isnan(values) & ~missing)


def _bare(texts: pa.Array) -> pa.Array:
    """The texts without currency, percent signs or a shared unit, and with ordinary signs."""
    texts = pc.utf8_normalize(texts, "NFKC")
    texts = pc.replace_substring(pc.replace_substring(texts, "−", "-"), "’", "'")
    sample = texts[:100].to_pylist()
    units = Counter(match[1] or match[2] for text in sample if (match := _UNIT.fullmatch(text)))
    suffix = _SYMBOL
    if len(units) == 1 and units.total() > 0.8 * len(sample):
        suffix = f"(?:{_SYMBOL}|{next(iter(units))})"
    for pattern, replacement in (
        (r"^\((.*)\)$|^([^-]+)-$", r"-\1\2"),
        (rf"^([-+]?){_SYMBOL} ?", r"\1"),
        (rf" ?{suffix}$", ""),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


@dataclass(frozen=True)
class DecimalEvidence:
    """The columns that hold numbers with a point or a comma in them, by what they prove."""

    point: list[str]
    comma: list[str]
    either: dict[str, str]  # with an example, such as 1,234


def decimal_evidence(samples: Iterable[tuple[str, pa.Array]]) -> DecimalEvidence:
    evidence = DecimalEvidence([], [], {})
    for name, texts in samples:
        has_mark = as_mask(pc.match_substring_regex(texts, "[.,]"))
        if not has_mark.any():
            continue
        bare = _bare(texts)
        point = as_mask(pc.match_substring_regex(bare, _grammar(".")))
        comma = as_mask(pc.match_substring_regex(bare, _grammar(",")))
        if (point | comma).sum() < 0.7 * (~is_missing(texts)).sum():
            continue
        only_point, only_comma = (point & ~comma).sum(), (comma & ~point).sum()
        if only_point or only_comma:
            (evidence.point if only_point >= only_comma else evidence.comma).append(name)
        elif (both := point & comma & has_mark).any():
            evidence.either[name] = texts[int(both.argmax())].as_py()
    return evidence
