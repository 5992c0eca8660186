"""Each column of a model as a variable: the values that are compared, and the one they are
compared with."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

import numpy as np

from lrcore.arrays import Floats, Mask
from lrcore.codebook import Codebook
from lrcore.features.cases import Cases
from lrcore.features.factors import Category, Discrete, Factor, Missing, Number, Option
from lrcore.features.factors.ranges import written
from lrcore.features.terms import Rows, Term
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.effects.encoding import Value
from lrcore.tables.levels import BLANK, shown

MOST_LEVELS = 100
_MOST_STRATA = 10
_MOST_SORTED = 50_000
_STATED_QUANTILES = [0.1, 0.25, 0.5, 0.75, 0.9]
_STRATUM_QUANTILES = [0.1, 0.5, 0.9]


@dataclass(frozen=True, eq=False)
class Point:
    """One value of a column."""

    value: Value
    text: str
    term: str = ""  # as the coefficient table would name it
    rows: Callable[[], Mask] | None = None  # the cases that it stands for, if any do
    stretch: float = 1.0  # turns the change from the reference into the amount that `text` states
    option: Option | None = None


@dataclass(frozen=True)
class Amount:
    """How much of a number its slope is stated for."""

    term: str
    size: float
    step: float  # near its usual spread, which suits a sentence
    title: str
    unit: str

    @property
    def text(self) -> str:
        return f"per {self.size:,.12g} {self.unit}".strip() if self.size != 1 else "per unit"

    @property
    def heading(self) -> str:
        """`Age, per 10 years`, or for 1, `Age, years`."""
        return f"{self.title}, {self.unit if self.unit and self.size == 1 else self.text}"


@dataclass(frozen=True, eq=False)
class Variable:
    column: str
    form: Literal["levels", "options", "line", "curve"]
    reference: Point
    points: Sequence[Point]  # with the reference among them, where it has a row of its own
    strata: Sequence[Point]  # the values at which a column that it is crossed with is stated
    usual: Point  # the one of those at which it is held while another cross is stated
    unlisted: int = 0  # levels too rare to be among the points
    title: str = ""
    blank: Point | None = None  # of a number that has blanks
    amount: Amount | None = None  # of a number that the model doesn't cut into ranges

    @property
    def listed(self) -> list[Point]:
        return [*self.points, self.blank] if self.blank else list(self.points)

    @property
    def lacks_strata(self) -> bool:
        """Whether it has more levels than a cross is stated for."""
        return self.form != "curve" and len(self.strata) < len(self.points)

    def without(self, is_withheld: Callable[[Point], bool]) -> Self:
        """The reference stays."""

        def kept(points: Sequence[Point]) -> list[Point]:
            return [each for each in points if each is self.reference or not is_withheld(each)]

        return replace(self, points=kept(self.points), strata=kept(self.strata))

    def change(self, point: Point) -> str:
        """From the reference to this point, in words."""
        if self.amount and self.form == "line" and point is not self.blank:
            return self.amount.heading
        against = "" if point.option or point is self.reference else f" vs {self.reference.text}"
        return f"{self.title}: {point.text}{against}"


def variables(cases: Cases, model: Coefficients, codebook: Codebook) -> dict[str, Variable]:
    """By column, in the table's order."""
    factors: dict[str, list[Factor]] = {name: [] for name in cases.values}
    for term in model.kept:
        for factor in term.factors:
            factors[factor.column].append(factor)
    describer = _Describer(cases, model.reference, codebook)
    return {
        name: replace(describer.variable(name, own), title=codebook.title(name))
        for name, own in factors.items()
        if own
    }


class _Describer:
    def __init__(self, cases: Cases, reference: Mapping[str, str], codebook: Codebook) -> None:
        self.cases, self.reference, self.codebook = cases, reference, codebook
        self.rows = Rows(cases.values, len(cases))

    def variable(self, name: str, factors: list[Factor]) -> Variable:
        if options := {each.option: each for each in factors if isinstance(each, Option)}:
            return self._options(name, list(options.values()))
        missing = [factor for factor in factors if isinstance(factor, Missing)]
        others = [factor for factor in factors if factor not in missing]
        if others and isinstance(others[0], Discrete):
            return self._levels(others[0])
        if not missing:
            return self._number(others[0])
        numbers = self.cases.numbers(name)
        blank = Point(np.nan, shown(BLANK), missing[0].name, partial(np.isnan, numbers))
        if others:
            return replace(self._number(others[0]), blank=blank)
        # The lasso dropped the number, and kept only whether it is blank.
        filled = Point(self._learned(name).mean, "not blank", rows=partial(np.isfinite, numbers))
        return Variable(name, "levels", filled, [filled, blank], [filled, blank], filled)

    def _options(self, name: str, options: list[Option]) -> Variable:
        def having(option: Option) -> Mask:
            return self.rows.product([option]) > 0

        none = Point(BLANK, "no option")
        points = [
            Point(
                each.spellings[0],
                self.codebook.level(name, each.option),
                each.name,
                partial(having, each),
                option=each,
            )
            for each in options
        ]
        alone = [replace(each, text=f"{each.text} alone", rows=None) for each in points]
        return Variable(name, "options", none, points, [none, *alone][:_MOST_STRATA], none)

    def _levels(self, factor: Discrete) -> Variable:
        name, codes = factor.column, self.rows.codes(factor)

        def point(code: int) -> Point:
            level, rows = factor.levels[code], partial(np.equal, codes, code)
            value = (
                level
                if isinstance(factor, Category)
                else float(self.cases.numbers(name)[rows().argmax()])
            )
            return Point(value, self.codebook.level(name, shown(level)), factor.label(code), rows)

        reference = factor.reference(self.reference)
        listed = sorted({reference, *factor.commonest(MOST_LEVELS).tolist()})
        points = {code: point(code) for code in listed}
        strata = sorted({reference, *factor.commonest(_MOST_STRATA).tolist()})
        return Variable(
            name,
            "levels",
            points[reference],
            list(points.values()),
            [points[code] for code in strata],
            points[reference],
            len(factor.levels) - len(listed),
        )

    def _number(self, factor: Factor) -> Variable:
        name = factor.column
        title, unit = self.codebook.measure(name)
        unit = unit or ("days" if factor.kind == "days" else "")
        if isinstance(factor, Number):
            size = self.codebook.per.get(name) or _usual_amount(factor)
            amount = Amount(factor.name, size, _step(factor), title, unit)
            return replace(self._line(factor, amount), amount=amount)
        number = self._learned(name)
        amount = Amount(factor.name, _usual_amount(number), _step(number), title, unit)
        return replace(self._curve(name), amount=amount)

    def _learned(self, name: str) -> Number:
        """For a number that the model doesn't have as a line."""
        numbers = self.cases.numbers(name)
        present = np.flatnonzero(~np.isnan(numbers))
        return Number.learn(name, "number", numbers[present], self.cases.observations[present])

    def _line(self, number: Number, amount: Amount) -> Variable:
        name, numbers = number.column, self.cases.numbers(number.column)
        if number.is_two_valued:
            ends = [
                replace(self._at(name, end), rows=partial(np.equal, numbers, end))
                for end in (number.low, number.high)
            ]
            return Variable(name, "levels", ends[0], ends, ends, ends[0])
        if name in self.codebook.at and name not in self.codebook.per:
            return self._curve(name)
        # A bounded number has no effect past its range, so the line is measured inside that.
        reach = (number.high - number.mean) or 1.0
        present = partial(np.isfinite, numbers)
        step = Point(number.mean + reach, amount.text, number.name, present, amount.size / reach)
        return Variable(
            name,
            "line",
            Point(number.mean, "the mean"),
            [step],
            *self._stated(name, _STRATUM_QUANTILES),
        )

    def _curve(self, name: str) -> Variable:
        points, reference = self._stated(name, _STATED_QUANTILES)
        return Variable(name, "curve", reference, points, *self._stated(name, _STRATUM_QUANTILES))

    def _at(self, name: str, value: float) -> Point:
        text = written(float(value), "days" if self.cases.kinds[name] == "days" else "number")
        return Point(value, self.codebook.level(name, text), f"{name}={text}")

    def _stated(self, name: str, shares: list[float]) -> tuple[list[Point], Point]:
        """The user's values and their first, or round ones near these quantiles and the median."""
        values = self.codebook.at.get(name) or self._round_values(name, shares)
        points = {value: self._at(name, value) for value in sorted(values)}
        return list(points.values()), points[values[0]]

    def _round_values(self, name: str, shares: list[float]) -> list[float]:
        numbers, sizes = self.cases.numbers(name), self.cases.observations.sizes
        found = quantiles(numbers, sizes, shares)
        median, found = found[len(found) // 2], np.unique(found)
        if len(found) < 3 and (others := np.abs(numbers - median) > 0).any():  # one value is most
            found = np.union1d(found, quantiles(numbers[others], sizes[others], shares[1:-1]))
        values = rounded(found).tolist()
        return [values[np.searchsorted(found, median)], *values]


def term_title(term: Term, codebook: Codebook) -> str:
    return " × ".join(f.name.replace(f.column, codebook.title(f.column), 1) for f in term.factors)


def quantiles(values: Floats, sizes: Floats, shares: Sequence[float] | Floats) -> Floats:
    """Of the values that are not blank. They only place marks, so some rows can stand for all."""
    present = np.flatnonzero(~np.isnan(values))
    if not len(present):
        return np.zeros(len(shares))
    if len(present) > _MOST_SORTED:
        present = np.random.default_rng(0).choice(present, _MOST_SORTED)
    return np.quantile(values[present], shares, method="inverted_cdf", weights=sizes[present])


def rounded(values: Floats) -> Floats:
    """Ascending values, each with as few digits as keep it near its place among the others."""
    if len(values) < 2:
        return values
    gaps = np.diff(values)
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    digits = -np.floor(np.log10(nearest / 2)).astype(int)
    return np.array(list(map(round, values.tolist(), digits.tolist()))) + 0.0


def _step(number: Number) -> float:
    """A round amount of a number, near its usual spread, to state its effect for."""
    if number.is_two_valued:
        return number.high - number.low
    step = 10.0 ** math.floor(math.log10(number.scale))
    is_whole = number.low % 1 == number.high % 1 == 0 and number.high - number.low > 1
    return max(step, 1.0) if is_whole else step


def _usual_amount(number: Number) -> float:
    """1, as in other programs' tables, unless that is too little to show or more than there is."""
    return 1.0 if number.scale < 100 and number.high - number.low > 1 else _step(number)
