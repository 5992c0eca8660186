"""Whether a column's cells are lists of options, such as `Email;Phone` or `1,3`."""

import re
from collections import Counter
from collections.abc import Sequence

from lrcore.limits import MAX_OPTIONS
from lrcore.spelling import MISSING_WORDS

SEPARATORS = ";|,"  # a comma comes last, as it may be part of an option


def separator_of(texts: Sequence[str]) -> str | None:
    """What separates the options in these distinct texts, if they are lists."""
    joined = "".join(texts)
    for separator in SEPARATORS:
        if joined.count(separator) < 3:
            continue
        cells = [cell for text in texts if (cell := options_in(text, separator))]
        has_marks = separator == "," and any(re.search(r"\d,\d", text) for text in texts)
        if _are_lists(cells) and not (has_marks and _may_be_amounts(cells)):
            return separator
    return None


def likeliest_separator(texts: Sequence[str]) -> str:
    """For a column that is to be read as lists, whether or not it looks like them."""
    return separator_of(texts) or max(SEPARATORS, key=lambda mark: sum(mark in t for t in texts))


def options_in(text: str, separator: str) -> list[str]:
    """Words for missing, such as None, are no options."""
    parts = map(str.strip, text.split(separator))
    return [part for part in parts if part.lower() not in MISSING_WORDS]


def options_among(texts: Sequence[str]) -> set[str]:
    separator = likeliest_separator(texts)
    return {option for text in texts for option in options_in(text, separator)}


def _are_lists(cells: list[list[str]]) -> bool:
    """A few options recur in many combinations, and in any position, unlike `Paris, France`."""
    uses = Counter(option for cell in cells for option in cell)
    first = {cell[0] for cell in cells}
    later = {option for cell in cells for option in cell[1:]}
    lengths = Counter(map(len, cells))
    if len(lengths) < 2 or len(cells) - lengths[1] < 3 or len(uses) > MAX_OPTIONS:
        return False
    if any(len(set(cell)) < len(cell) for cell in cells) or uses.total() < 2 * len(uses):
        return False
    mixed = sum(uses[option] for option in later & first)
    return 2 * mixed >= sum(uses[option] for option in later)


def _may_be_amounts(cells: list[list[str]]) -> bool:
    """Codes of ticked boxes are short and come out in order. Digits around a mark needn't."""
    if any(re.match(r"\d{3}", option) for cell in cells for option in cell[1:]):
        return True
    if max(map(len, cells)) > 2:
        return False
    pairs = [cell for cell in cells if len(cell) == 2]
    if not all(a.isdecimal() and b.isdecimal() and int(a) < int(b) for a, b in pairs):
        return True
    seconds = {high for _, high in pairs}
    return len(seconds) < 3 or len(seconds - {cell[0] for cell in cells}) > 1
