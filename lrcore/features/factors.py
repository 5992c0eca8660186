"""Factors: the frozen forms of single columns, which terms multiply together."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.lazy import cached_property
from lrcore.spelling import level_key
from lrcore.tables.levels import Levels, shown

# Standardised values stop here, so that no product of two of them and a weight overflows.
FARTHEST = 1e100


def _named(column: str, kind: str) -> str:
    return column if kind in ("number", "category") else f"{column} ({kind})"


@dataclass(frozen=True, eq=False)
class Number:
    """(x - centre) / scale, with the training mean in place of a blank."""

    column: str
    kind: Literal["number", "days"]
    mean: float
    centre: float
    scale: float
    low: float
    high: float
    form: Literal["number"] = "number"

    @property
    def name(self) -> str:
        return _named(self.column, self.kind)

    @property
    def is_two_valued(self) -> bool:
        """Only a column of two values reaches the greatest variance that its range allows."""
        greatest = (self.mean - self.low) * (self.high - self.mean)
        return self.low < self.high and self.scale**2 > greatest * (1 - 1e-11)

    def values(self, numbers: Floats, out: Floats) -> Floats:
        with np.errstate(over="ignore"):
            np.subtract(numbers, self.centre, out=out)
            out *= 1 / self.scale
            if out.dot(out) < FARTHEST:  # one quick pass rules out blanks and extremes
                return out
        out[np.isnan(out)] = (self.mean - self.centre) / self.scale
        return np.clip(out, -FARTHEST, FARTHEST, out=out)


@dataclass(frozen=True, eq=False)
class Missing:
    """1 where a number is blank, else 0."""

    column: str
    kind: Literal["number", "days"]
    form: Literal["missing"] = "missing"

    @property
    def name(self) -> str:
        return f"{self.column} is missing"

    def values(self, numbers: Floats, out: Floats) -> Floats:
        out[:] = np.isnan(numbers)
        return out


@dataclass(frozen=True, eq=False)
class Category:
    """A level's place in `levels`. The place just past the last means "unseen"."""

    column: str
    kind: Literal["category", "month", "weekday"]
    levels: tuple[str, ...]
    counts: tuple[float, ...]
    aliases: Mapping[str, int] = field(default_factory=dict)  # merged and pooled spellings
    form: Literal["category"] = "category"

    @property
    def name(self) -> str:
        return _named(self.column, self.kind)

    @cached_property
    def spellings(self) -> dict[str, int]:
        return {**self.aliases, **{level: place for place, level in enumerate(self.levels)}}

    @cached_property
    def keys(self) -> dict[str, int]:
        return {level_key(spelling): place for spelling, place in self.spellings.items()}

    def place(self, label: str) -> int:
        place = self.spellings.get(label)
        return self.keys.get(level_key(label), len(self.levels)) if place is None else place

    def codes(self, levels: Levels) -> Ints:
        if tuple(levels.labels) == self.levels:
            return levels.codes
        return np.array([self.place(label) for label in levels.labels], np.int32).take(levels.codes)

    def label(self, place: int) -> str:
        return f"{self.name}={shown(self.levels[place])}"


@dataclass(frozen=True, eq=False)
class Ranges:
    """How many of `edges` a number exceeds, with the training mean in place of a blank."""

    column: str
    kind: Literal["number", "days"]
    mean: float
    edges: tuple[float, ...]
    counts: tuple[float, ...]
    form: Literal["ranges"] = "ranges"

    @property
    def name(self) -> str:
        return _named(self.column, self.kind)

    @cached_property
    def bounds(self) -> list[str]:
        return [f"{edge:,.12g}" for edge in self.edges]

    @cached_property
    def levels(self) -> tuple[str, ...]:
        if not self.edges:
            return ("any",)
        middle = (f"> {low}, ≤ {high}" for low, high in pairwise(self.bounds))
        return (f"≤ {self.bounds[0]}", *middle, f"> {self.bounds[-1]}")

    def codes(self, numbers: Floats) -> Ints:
        return np.searchsorted(self.edges, np.where(np.isnan(numbers), self.mean, numbers))

    def label(self, place: int) -> str:
        if 0 < place < len(self.edges):
            return f"{self.bounds[place - 1]} < {self.name} ≤ {self.bounds[place]}"
        return f"{self.name} {self.levels[place]}"


Numeric = Number | Missing
Discrete = Category | Ranges
Factor = Numeric | Discrete


def commonest(factor: Discrete, most: int | None) -> Ints:
    """The places of the `most` most frequent levels, in the levels' own order."""
    return np.sort(np.argsort(np.negative(factor.counts), kind="stable")[:most])
