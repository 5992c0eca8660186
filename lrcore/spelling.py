"""When two spellings mean the same thing.

Exported Python modules embed this file, so it uses the standard library alone.
"""

import functools
import re
import unicodedata
from collections.abc import Mapping

MISSING_WORDS = frozenset(
    {"", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "nan", "<na>", "null", "none", "\\n"}
    | {"inf", "+inf", "-inf", "infinity", "-infinity", "missing"}
    | {"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!"}
)
# What pandas and its like make a blank of, even among categories.
NULL_WORDS = ("#n/a", "<na>", "n/a", "na", "nan", "none", "null")
TRUTH = {
    **dict.fromkeys(["true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar"], 1),
    "verdadeiro": 1,
    **dict.fromkeys(["false", "f", "no", "n", "falsch", "faux", "falso", "onwaar"], 0),
}
PLAIN_NUMBER = "^[-+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([eE][-+]?[0-9]{1,3})?$"
_SHORT_WORDS = frozenset({"no", "ja", "si", "sí", "ok", "on", "off", "non", "all"})
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,14})\.[0-9]+")


def tidy(text: str) -> str:
    """Text with composed accents, plain spaces and no padding."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def name_key(name: str) -> str:
    """Column names match whatever their letter case or padding."""
    return tidy(unicodedata.normalize("NFKC", name)).casefold()


def number_label(value: float) -> str:
    """The one way to write a number as a level: `1`, never `1.0`."""
    return str(int(value)) if value % 1 == 0 and abs(value) < 1e20 else repr(float(value))


def ignores_case(text: str) -> bool:
    """Words ignore letter case. Codes don't: `AA` and `Aa` are different genotypes."""
    folded = text.casefold()
    is_word = " " in text or not any(map(str.isdigit, text))
    return folded in _SHORT_WORDS or (is_word and len(set(filter(str.isalpha, folded))) > 2)


def ascii_lower(text: str) -> str:
    """What SQL's LOWER does in some databases."""
    return text.encode().lower().decode()


def level_key(text: str) -> str:
    """Spellings with the same key are one level."""
    text = tidy(unicodedata.normalize("NFKC", text))
    if "." in text and _DECIMAL.fullmatch(text):
        return number_label(float(text))
    folded = text.casefold()
    return folded if folded == text or ignores_case(text) else text


def cell_text(cell: object) -> str:
    """A cell of any type as text, which is empty where it holds nothing."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or str(cell) in ("nan", "NaN", "NaT", "<NA>"):
        return ""
    return number_label(cell) if isinstance(cell, float) else str(cell)


def exact_number(text: str) -> float | None:
    """The number that a text spells plainly, unless it is too long for a float to tell apart."""
    return float(text) if re.match(PLAIN_NUMBER, text) and abs(float(text)) < 1e15 else None


@functools.lru_cache(256)
def blank_keys(codes: tuple[str, ...]) -> frozenset[str | float]:
    """Codes for blank match whatever their letter case, or by value if they are numbers."""
    return frozenset(map(_code_key, codes))


def _code_key(text: str) -> str | float:
    number = exact_number(text)
    return text.lower() if number is None else number


def is_code(text: str, codes: tuple[str, ...]) -> bool:
    return bool(codes) and _code_key(text) in blank_keys(codes)


def is_blank(text: str, codes: tuple[str, ...]) -> bool:
    """Among numbers and dates, where the usual words for missing need no code."""
    return text.lower() in MISSING_WORDS or is_code(text, codes)


def read_category(cell: object, blanks: tuple[str, ...]) -> str:
    text = cell_text(cell)
    return "" if is_code(text, blanks) else text


def has_option(text: str, separator: str, spellings: tuple[str, ...]) -> bool:
    """Whether a list such as `Email; Phone` holds one of these. Spaces don't count."""
    return not set(spellings).isdisjoint(text.replace(" ", "").split(separator))


class Spellings:
    """Finds a text's level: as training spelled it, or else as a program may have stored it.

    Programs make 501 of `00501`, and true or 1 of `Yes`. Where that could be either of two levels,
    it is neither.
    """

    def __init__(self, exact: Mapping[str, int]) -> None:
        self.exact = exact

    def find(self, text: str) -> int | None:
        if text in self.exact:
            return self.exact[text]
        key = level_key(text)
        if key in self.keys:
            return self.keys[key]
        number = self.truths.get(key.lower(), exact_number(key))
        return None if number is None else self.numbers.get(number)

    @functools.cached_property  # noqa: TID251
    def keys(self) -> dict[str, int]:
        return {level_key(text): code for text, code in self.exact.items()}

    @functools.cached_property  # noqa: TID251
    def truths(self) -> Mapping[str, float]:
        """The words that mean 1 and 0 here. The F of F and M is no false."""
        keys = (key.lower() for key in self.keys if key.lower() not in MISSING_WORDS)
        meanings = {TRUTH.get(key, exact_number(key)) for key in keys}
        return TRUTH if meanings >= {0, 1} or meanings <= {0, 1} else {}

    @functools.cached_property  # noqa: TID251
    def numbers(self) -> dict[float, int]:
        found: dict[float, set[int]] = {}
        for key, code in self.keys.items():
            number = exact_number(key)
            if number is None or ("e" in key.lower() and key != repr(number)):  # a hash: 153e12
                number = self.truths.get(key.lower())
            if number is not None:
                found.setdefault(number, set()).add(code)
        alone = {number: min(codes) for number, codes in found.items() if len(codes) == 1}
        plain = (number for number in found if number_label(number) in self.keys)
        return alone | {number: self.keys[number_label(number)] for number in plain}
