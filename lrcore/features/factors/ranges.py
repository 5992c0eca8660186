"""A number cut into flat ranges, each of which is a level."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import ClassVar, Literal, Self

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.features.factors.base import Discrete
from lrcore.features.factors.number import Number, NumericKind
from lrcore.features.factors.spread import Spread, in_single_precision
from lrcore.lazy import cached_property
from lrcore.phrases import quote, quoted
from lrcore.sql.expressions import real, when
from lrcore.sql.query import Query
from lrcore.tables import dates
from lrcore.tables.levels import BLANK, shown

_MOST_RANGES, _MOST_IN_A_CROSS = 10, 5
_MOST_DECIMALS = 2  # with more, a range is written as 1 to < 2, not as 1–1.999


def ranges_for(cases: float, is_crossed: bool) -> int:
    """About how many ranges a number gets where the user gives no edges."""
    most = _MOST_IN_A_CROSS if is_crossed else _MOST_RANGES
    return int(np.clip(round(cases ** (1 / 3) / 2), 3, most))


@dataclass(frozen=True, eq=False)
class Cut(Discrete):
    """How many of `edges` a number has passed.

    Blanks are one more level if training had any, and otherwise fall where the training mean does.
    """

    kind: NumericKind
    mean: float
    edges: tuple[float, ...]
    counts: tuple[float, ...]

    is_ordered = True
    side: ClassVar[Literal["left", "right"]]  # of an edge: where a number that equals it goes

    @property
    def is_sound(self) -> bool:
        ascends = all(low < high for low, high in pairwise(self.edges))
        is_named = len(set(self.levels)) == len(self.levels) == len(self.counts)
        return ascends and is_named and len(self.counts) - len(self.edges) in (1, 2)

    @cached_property
    def twins(self) -> dict[float, float]:
        """Edges, by what single precision makes of them, where that lies in another range."""
        twins = {in_single_precision(edge): edge for edge in self.edges}
        return {twin: edge for twin, edge in twins.items() if self._find(twin) != self._find(edge)}

    @cached_property
    def _blank(self) -> int:
        has_level = len(self.counts) == len(self.edges) + 2
        return len(self.edges) + 1 if has_level else int(self._find(self.mean))

    def _find(self, values: Floats | float) -> Ints:
        return np.asarray(np.searchsorted(self.edges, values, self.side))

    def codes(self, values: Floats) -> Ints:
        codes = np.where(np.isnan(values), self._blank, self._find(values))
        for twin, edge in self.twins.items():
            codes[values == twin] = self._find(edge)
        return codes

    def label(self, code: int) -> str:
        level = shown(self.levels[code])
        return f"{self.name}{' ' if level[0] in '<≥≤>' else '='}{level}"

    def python(self) -> str:
        return (
            f"ranges(bisect.bisect_{self.side}, edges={self.edges!r}, twins={self.twins!r}, "
            f"levels={self.levels!r}, blank={self.levels[self._blank]!r})"
        )

    def sql(self, value: str, query: Query) -> str:
        codes = {f"{value} IS NULL": self._blank}
        for twin, edge in self.twins.items():
            codes[f"{value} = {real(twin)}"] = int(self._find(edge))
        for code, edge in enumerate(self.edges):
            codes[f"{value} {'<' if self.side == 'right' else '<='} {real(edge)}"] = code
        return when(codes, len(self.edges))


@dataclass(frozen=True, eq=False)
class Ranges(Cut):
    """Each range starts at an edge."""

    levels: tuple[str, ...]
    low: float
    high: float
    form: Literal["bins"] = "bins"

    side = "right"

    @classmethod
    def learn(cls, number: Number, spread: Spread, given: Sequence[float], wanted: int) -> Self:
        """At the given edges, or else in about `wanted` ranges. None is left empty."""
        edges = tuple(given or spread.edges(wanted).tolist())
        draft = cls(number.column, number.kind, number.mean, edges, (), (), number.low, number.high)
        filled, firsts = np.unique(draft.codes(spread.values), return_index=True)
        edges = tuple(edges[code - 1] for code in filled[1:])
        levels = _labels(edges, np.split(spread.values, firsts[1:]), number.kind, bool(given))
        counts = [part.sum().item() for part in np.split(spread.sizes, firsts[1:])]
        if spread.blanks and spread.total:
            levels, counts = [*levels, BLANK], [*counts, 0.0]
        counts[-1] += spread.blanks
        return replace(draft, edges=edges, counts=tuple(counts), levels=tuple(levels))

    def code(self, label: str) -> int | None:
        """Of the range that has this label, or holds this number."""
        for code, level in enumerate(self.levels):
            if label in (level, shown(level), level.replace("–", "-")):
                return code
        with suppress(ValueError):
            return int(self.codes(np.array([float(label)]))[0])
        return None

    def reference(self, chosen: Mapping[str, str]) -> int:
        """The lowest range, unless the user names another."""
        if (label := chosen.get(self.column)) is None:
            return 0
        if (code := self.code(label)) is None:
            raise InputError(
                f"{quote(self.column)} has no range {quote(label)} to be its reference. Give a "
                f"number, or one of {quoted(map(shown, self.levels), 10)}."
            )
        return code


@dataclass(frozen=True, eq=False)
class Steps(Cut):
    """Each range ends at an edge. Only the files of earlier versions have these."""

    form: Literal["ranges"] = "ranges"

    side = "left"

    @cached_property
    def levels(self) -> tuple[str, ...]:
        if not self.edges:
            return ("any",)
        bounds = [written(edge, self.kind) for edge in self.edges]
        middle = (f"> {low}, ≤ {high}" for low, high in pairwise(bounds))
        return (f"≤ {bounds[0]}", *middle, f"> {bounds[-1]}")


def written(number: float, kind: NumericKind) -> str:
    """In full, so that no two edges look alike. A year has no thousands mark."""
    if kind == "days":
        return dates.label(number)
    if number and not 1e-6 <= abs(number) < 1e16:
        return repr(number)
    return format(Decimal(repr(number + 0.0)).normalize(), ",f" if abs(number) >= 1e4 else "f")


def _labels(
    edges: Sequence[float], members: list[Floats], kind: NumericKind, given: bool
) -> list[str]:
    """`< 18`, `18–29`, `30`, `≥ 31`, from the edges and each range's values."""
    if not edges:
        return ["any"]
    decimals = _decimals(np.concatenate([edges, *members]), 0 if kind == "days" else _MOST_DECIMALS)
    dash = " to " if edges[0] < 0 or kind == "days" else "–"

    def label(low: float | None, edge: float, values: Floats) -> str:
        high = edge if decimals is None else round(edge - 10.0**-decimals, decimals)
        is_single = len(values) == 1 and (not given or (low is None and values[0] == high))
        if is_single or low == high:
            return written(values[0].item(), kind)
        if low is None:
            return f"< {written(edge, kind)}"
        return f"{written(low, kind)}{' to < ' if high == edge else dash}{written(high, kind)}"

    last = f"≥ {written(edges[-1], kind)}"
    if len(members[-1]) == 1 and not given:
        last = written(members[-1].item(), kind)
    return [*map(label, [None, *edges], edges, members), last]


def _decimals(values: Floats, most: int) -> int | None:
    """The fewest with which they can all be written."""
    return next((n for n in range(most + 1) if np.array_equal(values.round(n), values)), None)
