"""A number as it is, and the indicator of its blanks."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.features.factors.base import Numeric
from lrcore.observations import Observations
from lrcore.phrases import quote
from lrcore.sql.expressions import real, when
from lrcore.sql.query import Query

NumericKind = Literal["number", "days"]

# Standardised values stop here, so that no product of them and a weight overflows.
FARTHEST = 1e100


@dataclass(frozen=True, eq=False)
class Number(Numeric):
    """(x - centre) / scale, with the training mean in place of a blank."""

    kind: NumericKind
    mean: float
    centre: float
    scale: float
    low: float
    high: float
    bounded: bool = False  # a value outside `low` and `high` is then read as the nearer one
    form: Literal["number"] = "number"

    @classmethod
    def learn(cls, name: str, kind: NumericKind, numbers: Floats, seen: Observations) -> Self:
        """From the rows that have a number."""
        low, high = (float(numbers.min()), float(numbers.max())) if len(numbers) else (0.0, 0.0)
        if low == high:
            return cls(name, kind, low, low, abs(low) or 1.0, low, high)
        if max(-low, high) > 1e140 or high - low < 1e-140:
            raise InputError(
                f"The numbers in {quote(name)} are too large or too small. Rescale them."
            )
        mean = seen.mean(numbers)
        gaps = numbers - mean
        scale = math.sqrt(gaps.dot(seen.weighted(gaps)) / seen.total)
        return cls(name, kind, mean, mean, scale, low, high)

    @property
    def is_indicator(self) -> bool:
        return False

    @property
    def is_sound(self) -> bool:
        return self.scale > 0 and self.low <= self.high

    @property
    def is_two_valued(self) -> bool:
        """Only a column of two values reaches the greatest variance that its range allows."""
        greatest = (self.mean - self.low) * (self.high - self.mean)
        return self.low < self.high and self.scale**2 > greatest * (1 - 1e-11)

    @property
    def span(self) -> float:
        """How much two rows usually differ."""
        return self.high - self.low if self.is_two_valued else self.scale

    def uncentred(self) -> Self:
        return replace(self, centre=0.0)

    def in_users_units(self) -> Self:
        return replace(self, centre=0.0, scale=1.0)

    def values(self, numbers: Floats, out: Floats) -> Floats:
        if self.bounded:
            numbers = np.clip(numbers, self.low, self.high)
        with np.errstate(over="ignore"):
            np.subtract(numbers, self.centre, out=out)
            out *= 1 / self.scale
            if out.dot(out) < FARTHEST:  # one quick pass rules out blanks and extremes
                return out
        out[np.isnan(out)] = (self.mean - self.centre) / self.scale
        return np.clip(out, -FARTHEST, FARTHEST, out=out)

    def python(self) -> str:
        bounds = f", low={self.low!r}, high={self.high!r}" if self.bounded else ""
        return f"number(mean={self.mean!r}, centre={self.centre!r}, scale={self.scale!r}{bounds})"

    def sql(self, value: str, query: Query) -> str:
        value = f"COALESCE({value}, {real(self.mean)})"
        if self.bounded:
            value = query.greatest(query.least(value, real(self.high)), real(self.low))
        gap = f"{value} - {real(self.centre)}"
        reach = FARTHEST * self.scale  # it is bounded before the division, which could overflow
        return f"{query.greatest(query.least(gap, real(reach)), real(-reach))} / {real(self.scale)}"


@dataclass(frozen=True, eq=False)
class Missing(Numeric):
    """1 where a number is blank, else 0."""

    kind: NumericKind
    form: Literal["missing"] = "missing"

    @property
    def name(self) -> str:
        return f"{self.column} is missing"

    def values(self, numbers: Floats, out: Floats) -> Floats:
        out[:] = np.isnan(numbers)
        return out

    def python(self) -> str:
        return "missing()"

    def sql(self, value: str, query: Query) -> str:
        return when({f"{value} IS NULL": "1e0"}, "0e0")
