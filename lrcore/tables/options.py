"""How a file is read: the user's overrides going in, and the decisions coming out."""

import codecs
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

from lrcore.errors import InputError
from lrcore.findings import Finding
from lrcore.phrases import listing

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
DETECTED_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 with BOM",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "cp1252": "Windows-1252",
    "gb18030": "GBK",
    "big5hkscs": "Big5",
}
# A few words can't tell these from the ones above, so they are only used on request.
ENCODINGS = DETECTED_ENCODINGS | {
    "cp932": "Shift-JIS",
    "cp949": "Korean (cp949)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "mac_roman": "Mac Roman",
}
# The overrides that apply to columns that have types, to a workbook's sheet, and to text.
OF_TYPED = ("decimal", "day_first")
OF_SHEET = ("decimal", "header", "day_first", "skip_rows")
OF_TEXT = ("encoding", "delimiter", *OF_SHEET)


@dataclass(frozen=True)
class Reading:
    """In a request, None means "decide from the file". On a table, it means "doesn't apply"."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | int | None = None
    day_first: bool | None = None

    def __post_init__(self) -> None:
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, UnicodeError):
                raise InputError(f"There is no encoding {self.encoding!r}. Try 'utf-8'.") from None
        mark = self.delimiter
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise InputError("delimiter must be one ASCII character, such as ',' or ';'.")
        if self.decimal not in (None, ".", ","):
            raise InputError("decimal must be '.' or ','.")
        if not isinstance(self.header, bool | None):
            raise InputError("header must be True or False. Use skip_rows for lines above it.")
        if not isinstance(self.skip_rows, int | None) or (self.skip_rows or 0) < 0:
            raise InputError("skip_rows must be a whole number, 0 or more.")
        if self.day_first not in (None, True, False):
            raise InputError("day_first must be True or False.")

    @property
    def given(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def without_effect(self, on: str, applicable: Container[str]) -> list[Finding]:
        """A warning of any overrides that aren't among the `applicable` ones."""
        ignored = [name for name in self.given if name not in applicable]
        message = f"Giving {listing(ignored, len(ignored))} has no effect on {on}."
        return [Finding("no-effect", message, severity="warning")] if ignored else []


@dataclass(frozen=True)
class Expectation:
    """What a model knows about a file that it is asked to score, where the file is ambiguous."""

    names: frozenset[str] = frozenset()  # as name keys
    needed: frozenset[str] = frozenset()
    levels: frozenset[str] = frozenset()  # as level keys
    widths: frozenset[int] = frozenset()  # of a file with no header
    decimal: Literal[".", ","] | None = None  # if given, the cells have no vote
    percent_as_shown: bool = True  # a workbook's 12% is 12, and not the 0.12 that it stores
    every_row: bool = False  # none is left out for looking like a total or a note
