"""A number whose effect is a continuous curve: straight between knots, and flat outside them."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple, Self

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.features.factors.base import Factor
from lrcore.features.factors.number import Number, NumericKind
from lrcore.features.factors.ranges import written
from lrcore.features.factors.spread import Spread
from lrcore.sql.expressions import real, when
from lrcore.sql.query import Query

Part = Literal["constant", "line", "ranks", "ramp"]

_MOST_RAMPS, _MOST_SHARP_RAMPS = 24, 32
_FEWEST_RAMPS = 6


def ramps_for(cases: float, columns: int, is_sharp: bool) -> int:
    """About how many ramps a curve has, alone or in a cross of this many columns."""
    if columns > 1:
        return _FEWEST_RAMPS if columns == 2 else 4
    ramps = max(round(cases ** (1 / 3)), _FEWEST_RAMPS)
    return int(min(2 * ramps, _MOST_SHARP_RAMPS) if is_sharp else min(ramps, _MOST_RAMPS))


class Shape(NamedTuple):
    """One column of the design. A curve is a weighted sum of them."""

    part: Part
    label: str
    heights: Floats  # at the knots


@dataclass(frozen=True, eq=False)
class Curve(Factor):
    """Shares each row between the two knots around it, with the training mean for a blank."""

    kind: NumericKind
    mean: float
    knots: tuple[float, ...]
    counts: tuple[float, ...]  # each knot's share of the cases
    low: float
    high: float
    has_constant: bool = False  # where no other term can raise or lower the whole curve
    form: Literal["curve"] = "curve"

    @classmethod
    def learn(cls, number: Number, spread: Spread, knots: Floats) -> Self:
        kept = tuple(knots.tolist())
        draft = cls(number.column, number.kind, number.mean, kept, (), number.low, number.high)
        lower, share = draft.between(spread.values)
        counts = np.bincount(lower, spread.sizes * (1 - share), len(knots))
        counts = counts + np.bincount(lower + 1, spread.sizes * share, len(knots))
        return replace(draft, counts=tuple(counts.tolist()))

    @property
    def is_indicator(self) -> bool:
        return False

    @property
    def is_sound(self) -> bool:
        ascends = all(0 < high - low < np.inf for low, high in pairwise(self.knots))
        return ascends and len(self.counts) == len(self.knots) > 1

    @property
    def middle(self) -> tuple[float, float]:
        """The knots nearest the quartiles, or the ends where one value is both."""
        ranks = (np.cumsum(self.counts) - np.divide(self.counts, 2)) / sum(self.counts)
        low, high = (self.knots[np.abs(ranks - share).argmin()] for share in (0.25, 0.75))
        return (low, high) if low < high else (self.knots[0], self.knots[-1])

    def uncentred(self) -> Self:
        return replace(self, has_constant=True)

    def between(self, numbers: Floats) -> tuple[Ints, Floats]:
        """The knot below each number, and how far the number is towards the next, from 0 to 1."""
        filled = np.where(np.isnan(numbers), self.mean, numbers)
        position = np.interp(filled, self.knots, np.arange(len(self.knots)))
        lower = np.minimum(position.astype(np.intp), len(self.knots) - 2)
        return lower, position - lower

    def at(self, heights: Floats, numbers: Floats) -> Floats:
        """From (shapes, knots) to (shapes, rows)."""
        lower, share = self.between(numbers)
        values: Floats = heights.take(lower, axis=1) + np.diff(heights).take(lower, axis=1) * share
        return values

    def shapes(self, alone: bool) -> list[Shape]:
        """Ramps that each rise by 1 between two knots, so that ridge on them calms the curve.

        A main effect also has a line, and a line in the ranks, which fits a skewed column with one
        weight. All average zero over the cases, and so leave the other terms their meaning.
        """
        knots, shares = np.array(self.knots), np.array(self.counts) / sum(self.counts)

        def standardised(heights: Floats) -> Floats:
            gaps = heights - shares @ heights
            return gaps / np.sqrt(shares @ gaps**2)

        shapes = [Shape("constant", "constant", np.ones(len(knots)))] if self.has_constant else []
        if alone:
            shapes.append(Shape("line", "line", standardised(knots)))
            shapes.append(Shape("ranks", "ranks", standardised(np.cumsum(shares) - shares / 2)))
        for index, (low, high) in enumerate(pairwise(map(self.written, self.knots))):
            ramp = np.arange(len(knots)) > index
            shapes.append(Shape("ramp", f"{low} to {high}", ramp - shares @ ramp))
        return shapes

    def written(self, value: float) -> str:
        """With as many digits as tell it from values a ten-thousandth of the range away."""
        digits = 3 - int(np.floor(np.log10(self.knots[-1] - self.knots[0])))
        return written(round(value, 0 if self.kind == "days" else digits), self.kind)

    def python(self) -> str:
        return f"curve(mean={self.mean!r}, knots={self.knots!r})"

    def sql(self, value: str, query: Query) -> str:
        """The position among the knots: 2.25 is a quarter of the way from knot 2 to knot 3."""
        value = query.let(f"COALESCE({value}, {real(self.mean)})")
        positions = {f"{value} <= {real(self.knots[0])}": "0e0"}
        for index, (low, high) in enumerate(pairwise(self.knots)):
            share = f"({value} - {real(low)}) / {real(high - low)}"
            positions[f"{value} < {real(high)}"] = f"{index} + {share}"
        return when(positions, real(len(self.knots) - 1))
