"""Numbers as people type them: `1.234,5`, `1,957,170`, `24%`, `$12.50`, `(3)`, `12 kg`.

This is the definition. The reader applies it to whole columns, the SQL is written from it, and
exported Python modules embed this file, so it uses the standard library alone.
"""

import datetime
import math
import re
import unicodedata
from typing import Literal, NamedTuple

from lrcore.spelling import PLAIN_NUMBER, TRUTH, cell_text, is_blank

Decimal = Literal[".", ","]

UNIT = "¤"  # stands in for each currency or unit, until it is trimmed away
PADDING = f" {UNIT}"
AFTER_SIGN = ((f"-{UNIT} ", "-"), (f"-{UNIT}", "-"), (f"+{UNIT} ", "+"), (f"+{UNIT}", "+"))
LOOKALIKES = {"−": "-", "’": "'"}


def plain_characters(text: str) -> str:
    """Full-width digits, no-break spaces and the like, as their ASCII twins."""
    return unicodedata.normalize("NFKC", text).translate(str.maketrans(LOOKALIKES))


class Notation(NamedTuple):
    """How a column's numbers are written. By default, as a program writes them."""

    decimal: Decimal = "."
    formatted: bool = False  # they may have units, thousands marks, or brackets for a minus
    grouped: bool = False  # 1,234 is over a thousand; if not, it could as well be a fraction
    units: tuple[str, ...] = ()  # the longest first, as one may hold another

    @property
    def thousands(self) -> Decimal:
        return "," if self.decimal == "." else "."

    @property
    def grammar(self) -> str:
        """Like every pattern here, it keeps to what all databases' regular expressions share."""
        point, mark = f"[{self.decimal}]", f"[{self.thousands}]"
        groups = f"([ '][0-9]{{3}})+|({mark}[0-9]{{2}})*({mark}[0-9]{{3}})+"
        whole = f"([0-9]+|[1-9][0-9]{{0,2}}({groups}))"
        return f"^[-+]?({whole}({point}[0-9]*)?|{point}[0-9]+)([eE][-+]?[0-9]{{1,3}})?$"

    @property
    def lone_mark(self) -> str:
        """What is a fraction to those who use the other decimal mark."""
        return f"^[-+]?[1-9][0-9]{{0,2}}[{self.thousands}][0-9]{{3}}$"

    @property
    def to_plain(self) -> tuple[tuple[str, str], ...]:
        """The replacements that make a plain number of whatever fits the grammar."""
        return (" ", ""), ("'", ""), (self.thousands, ""), (",", ".")

    def bare(self, text: str) -> str:
        """The text without its units, and with any minus in front."""
        text = plain_characters(text)
        for unit in self.units:
            text = text.replace(unit, UNIT)
        text = text.strip(PADDING)
        if text.startswith("(") and text.endswith(")"):
            text = "-" + text[1:-1].strip(PADDING)
        elif text.endswith("-"):
            text = "-" + text[:-1].strip(PADDING)
        for old, new in AFTER_SIGN:
            text = text.replace(old, new)
        return text

    def read(self, text: str) -> float:
        """NaN for a text that doesn't fit."""
        if self.formatted and re.match(self.grammar, bare := self.bare(text)):
            if not self.grouped and re.match(self.lone_mark, bare):
                return math.nan
            for old, new in self.to_plain:
                bare = bare.replace(old, new)
            return float(bare)
        return float(text) if re.match(PLAIN_NUMBER, text) else math.nan


def read_number(
    cell: object, notation: Notation, blanks: tuple[str, ...], flag: bool
) -> float | None:
    """None for a blank. In a `flag`, which held only 0 and 1, true and yes are 1."""
    if isinstance(cell, datetime.timedelta):
        cell = cell / datetime.timedelta(days=1)
    text = cell_text(cell)
    if is_blank(text, blanks):
        return None
    if flag and text.lower() in TRUTH:
        return float(TRUTH[text.lower()])
    number = (notation if isinstance(cell, str) else Notation()).read(text)
    if not math.isfinite(number):
        raise ValueError(f"{cell!r} is not a number as training had them")
    return None if is_blank(repr(number), blanks) else number
