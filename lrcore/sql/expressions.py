"""Expressions that every database spells alike."""

from collections.abc import Mapping, Sequence

_MOST_ADDED = 50


def real(value: float) -> str:
    """With an exponent, a literal is never taken for an integer or a short decimal."""
    text = repr(float(value))
    text = text if "e" in text else f"{text}e0"
    return f"({text})" if text.startswith("-") else text


def total(parts: Sequence[str]) -> str:
    """In nested groups, as databases limit the depth of an expression."""
    while len(parts) > _MOST_ADDED:
        starts = range(0, len(parts), _MOST_ADDED)
        parts = [f"({total(parts[start : start + _MOST_ADDED])})" for start in starts]
    return "\n    + ".join(parts)


def when(results: Mapping[str, object], otherwise: object = "NULL") -> str:
    """The result of the first condition that holds."""
    return case("", results, otherwise)


def case(subject: str, results: Mapping[str, object], otherwise: object = "NULL") -> str:
    if not results:
        return str(otherwise)
    whens = [f"WHEN {key} THEN {result}" for key, result in results.items()]
    ending = "END" if otherwise == "NULL" else f"ELSE {otherwise} END"
    return " ".join(filter(None, ["CASE", subject, *whens, ending]))


def modulo(value: str, divisor: int) -> str:
    """Never negative, and for doubles too, which no database's own operator promises."""
    return f"({value} - {divisor} * FLOOR({value} / {real(divisor)}))"


def is_among(number: str, values: Sequence[float]) -> str:
    return f"{number} IN ({', '.join(map(real, values))})"
