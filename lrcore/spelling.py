"""When two spellings mean the same thing.

Exported Python modules embed this file, so it uses the standard library alone.
"""

import re
import unicodedata

MISSING_WORDS = frozenset(
    {"", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "nan", "<na>", "null", "none", "\\n"}
    | {"inf", "+inf", "-inf", "infinity", "-infinity", "missing"}
    | {"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!"}
)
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


def level_key(text: str) -> str:
    """Spellings with the same key are one level."""
    text = tidy(unicodedata.normalize("NFKC", text))
    if _DECIMAL.fullmatch(text):
        return number_label(float(text))
    return text.casefold() if ignores_case(text) else text
