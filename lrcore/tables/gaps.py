"""Cells that stand for a missing value without saying so, and are read as blank."""

import re

import pyarrow.compute as pc

from lrcore.spelling import MISSING_WORDS, number_label
from lrcore.tables import outliers
from lrcore.tables.column import Column, holds_integers
from lrcore.tables.text_column import TextColumn

# A spreadsheet's errors in any language: #DIV/0!, #¿NOMBRE?, #Н/Д. Hashtags and colours differ.
_ERROR = re.compile(r"#([¡¿]?[\w/.]+[!?]|\w/\w|N[ABV])")
_FEW_LEVELS = 12


def with_gaps_found(column: Column) -> Column:
    codes = _errors(column)
    guess = column.with_blanks(codes).guess
    if guess.kind == "number" and not guess.unusable:
        values = column.values if holds_integers(column) else column.numbers
        codes += map(number_label, outliers.missing_codes(values, column.ends))
    elif isinstance(column, TextColumn) and not column.declared:
        codes += _nines_among_words(column)
    if not codes:
        return column
    column = column.with_blanks(codes)
    column.found_blanks = True
    return column


def _errors(column: Column) -> list[str]:
    if not isinstance(column, TextColumn):
        return []
    texts = set(column.texts.filter(pc.starts_with(column.texts, "#")).to_pylist())
    errors = (text for text in texts if text.isupper() and _ERROR.fullmatch(text))
    return sorted(error for error in errors if error.lower() not in MISSING_WORDS)


def _nines_among_words(column: TextColumn) -> list[str]:
    """As in yes, no and 99."""
    if len(column.texts) > _FEW_LEVELS:
        return []
    texts = set(column.texts.to_pylist())
    with_digits = {text for text in texts if re.search(r"\d", text)}
    words = {text for text in texts - with_digits if len(text) > 1}
    are_nines = all(re.fullmatch(r"-?9+", text) for text in with_digits)
    return sorted(with_digits) if are_nines and len(words) > 1 else []
