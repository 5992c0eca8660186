"""`Spellings.find` in SQL: a text is looked up as it is, then in lower case, then as a number."""

import unicodedata
from collections.abc import Container

from lrcore.spelling import Spellings, ascii_lower, exact_number, tidy
from lrcore.sql.lookups import Lookup
from lrcore.sql.query import Query

_SPACES = (("\u00a0", " "), ("  ", " "))


def find_level(
    query: Query, text: str, spellings: Spellings, unseen: int, wanted: Container[int]
) -> str:
    numbers = {float(number): code for number, code in spellings.numbers.items()}
    words = {}
    for spelling in [*spellings.exact, *spellings.truths]:
        code = spellings.find(spelling)
        # Whole numbers are most of a wide model's levels, and need only the one lookup.
        number = exact_number(spelling)
        if code is not None and (number is None or numbers.get(number) != code):
            words[spelling] = code

    exact: dict[str, tuple[float, ...]] = {}
    lower: dict[str, tuple[float, ...]] = {}
    for spelling, code in words.items():
        forms = _forms(spelling)
        if all(spellings.find(form) == code for form in forms) and spelling == tidy(spelling):
            # A word that is left out must not be found further on, as another level's number.
            if code in wanted or exact_number(spelling) is not None:
                folds = str.lower, ascii_lower
                lower |= {fold(form): (code,) for form in forms for fold in folds}
        else:
            alike = (form for form in [spelling, *forms] if spellings.find(form) == code)
            exact |= dict.fromkeys(alike, (code,))

    by_number = {number: (code,) for number, code in numbers.items() if code in wanted}
    found = []
    if exact:
        found += query.look_up(Lookup(exact), text)
    if lower:
        key = query.let(f"LOWER({query.replace(text, _SPACES)})")
        found += query.look_up(Lookup(lower), key)
    if by_number:
        found += query.look_up(Lookup(by_number), query.let(query.number(text)))
    return f"COALESCE({', '.join(found)}, {unseen})"


def _forms(spelling: str) -> list[str]:
    """In each letter case, with accents composed and not, as SQL can't be asked to compose them."""
    cases = [spelling, spelling.lower(), spelling.upper(), spelling.title()]
    return [unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")]
