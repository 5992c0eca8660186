"""How options name the values in a column: one label, a list of them, a range, or edges."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, PlainSerializer, PlainValidator

from lrcore.spelling import number_label

Bound = float | str | None  # a number, a day written as 2024-01-31, or no bound
Range = tuple[Bound, Bound]

_FORMS = "give a list of values, such as ['A', 'B'], or a range as a tuple, such as (18, None)"


def _as_text(value: Any) -> object:
    """Labels are text, so `positive=1` and `positive=True` mean "1" and "True"."""
    if isinstance(value, bool | np.bool_):
        return str(value)
    return number_label(value) if isinstance(value, int | float | np.number) else value  # type: ignore[arg-type]


def _labels(values: Any) -> list[str]:
    """One value stands for a list of one."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    labels = [_as_text(value) for value in values]
    if not all(isinstance(label, str) for label in labels):
        raise ValueError("a list holds numbers and text, with '' for blank, and a range is a tuple")
    return list(dict.fromkeys(map(str, labels)))


def _bound(value: Any) -> Bound:
    if value is None:
        return None
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, str):
        return date.fromisoformat(value).isoformat()
    if isinstance(value, bool) or math.isnan(value):
        raise ValueError
    return None if math.isinf(value) else float(value)


def _range(bounds: Iterable[Any]) -> Range | None:
    with suppress(TypeError, ValueError):
        low, high = map(_bound, bounds)
        return low, high
    return None


def _condition(value: Any) -> list[str] | Range:
    if isinstance(value, Mapping):  # JSON has no tuples
        if not value.keys() <= {"from", "to"}:
            raise ValueError(_FORMS)
        bounds = _range([value.get("from"), value.get("to")])
    elif not isinstance(value, tuple) or (bounds := _range(value)) is None:
        if not (labels := _labels(value)):
            raise ValueError("that would keep no rows")
        return labels
    if bounds is None or len({type(bound) for bound in bounds if bound is not None}) != 1:
        raise ValueError("a range needs one or two numbers, or days written as 2024-01-31")
    return bounds


def _as_json(condition: list[str] | Range) -> object:
    return (
        dict(zip(("from", "to"), condition, strict=True))
        if isinstance(condition, tuple)
        else condition
    )


def _edges(values: Any) -> tuple[float, ...]:
    """Ascending, with a day as its count from 1970. None at all leaves them to lrcore."""
    if values is None:
        return ()
    try:
        if isinstance(values, str):
            raise TypeError
        bounds = [bound for bound in map(_bound, values) if bound is not None]
    except (TypeError, ValueError):
        raise ValueError(
            "edges are a list of numbers, such as [30, 50], or of days written as 2024-01-31"
        ) from None
    days = (
        np.datetime64(each, "D").astype(int) if isinstance(each, str) else each for each in bounds
    )
    return tuple(sorted(set(map(float, days))))


def _edges_by_column(value: Any) -> object:
    """A list of names stands for those columns, each with no edges given."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise ValueError("give a list of column names, or edges by column, as in {'age': [30, 50]}")
    return value if isinstance(value, Mapping) else dict.fromkeys(map(_as_text, value), ())


Label = Annotated[str, BeforeValidator(_as_text)]
Labels = Annotated[list[str], BeforeValidator(_labels)]
EdgesByColumn = Annotated[
    dict[Label, Annotated[tuple[float, ...], BeforeValidator(_edges)]],
    BeforeValidator(_edges_by_column),
    PlainSerializer(lambda edges: edges if any(edges.values()) else [*edges], when_used="json"),
]
Condition = Annotated[
    list[str] | Range, PlainValidator(_condition), PlainSerializer(_as_json, when_used="json")
]
