"""Asks a model about made-up rows: one or two columns vary, and the rest stay typical."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from lrcore.arrays import Floats, Ints
from lrcore.features.assembly import term_matrix
from lrcore.features.cases import Cases
from lrcore.features.factors import Category, commonest
from lrcore.features.terms import Rows
from lrcore.fitting.fit import Fit
from lrcore.fitting.inference import Z_95
from lrcore.lazy import cached_property
from lrcore.model import Model
from lrcore.phrases import figure
from lrcore.scoring.rules import scores
from lrcore.solvers import links
from lrcore.tables.column import Values
from lrcore.tables.dates import from_days
from lrcore.tables.levels import Levels, shown

Value = float | str

_SAMPLE_ROWS = 20_000
_GRID_POINTS = 61


@dataclass(frozen=True)
class Axis:
    column: str
    name: str
    values: Sequence[Value]
    labels: list[str] | None  # None for a continuous axis
    is_date: bool = False


class Probe:
    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self.sample: Cases = fit.selection.cases.sample(_SAMPLE_ROWS)
        self.categories = {f.column: f for f in fit.model.factors if isinstance(f, Category)}

    @cached_property
    def typical(self) -> dict[str, Value]:
        """Each column's most frequent level, or its median."""
        return {
            name: factor.levels[int(np.argmax(factor.counts))]
            if (factor := self.categories.get(name))
            else float(self.quantiles(name, [0.5])[0])
            for name in self.sample.values
        }

    def quantiles(self, name: str, shares: Sequence[float] | Floats) -> Floats:
        values, counts = self.numbers(name), self.sample.counts
        present = ~np.isnan(values)
        if not present.any():
            return np.zeros(len(shares))
        weights = None if counts is None else counts[present]
        return np.quantile(values[present], shares, method="inverted_cdf", weights=weights)

    def numbers(self, name: str) -> Floats:
        values = self.sample.values[name]
        assert not isinstance(values, Levels)
        return values

    def written(self, name: str, value: Value) -> str:
        if isinstance(value, str):
            return shown(value)
        if self.sample.kinds[name] == "days":
            return str(from_days(np.array([value]))[0].date())
        return figure(value, 4)

    def axis(self, name: str, most_levels: int = 12, *, stepped: bool = False) -> Axis:
        """`stepped` gives a number a few of its values, for use as a partner."""
        if factor := self.categories.get(name):
            kept = commonest(factor, most_levels)
            levels = [factor.levels[place] for place in kept]
            return Axis(name, factor.name, levels, list(map(shown, levels)))
        few = np.unique(self.quantiles(name, np.linspace(0, 1, 21)))
        if stepped or len(few) <= 2:
            values = (
                few if len(few) <= 3 else np.unique(self.quantiles(name, [0.1, 0.5, 0.9]))
            ).tolist()
            return Axis(name, name, values, [self.written(name, value) for value in values])
        low, high = self.quantiles(name, [0.001, 0.999])
        margin = (0.03 if len(few) > 12 else 0.07) * (high - low)
        grid = np.linspace(low - margin, high + margin, _GRID_POINTS).tolist()
        return Axis(name, name, grid, None, self.sample.kinds[name] == "days")

    def rows(self, varied: Mapping[str, Sequence[Value]], held: Mapping[str, Value] = {}) -> Rows:
        length = len(next(iter(varied.values()))) if varied else 1
        values: dict[str, Values] = {}
        for name, usual in (self.typical | dict(held)).items():
            own = varied.get(name, [usual] * length)
            if name in self.categories:
                codes, labels = pd.factorize(np.array(own, object))
                values[name] = Levels(codes, labels.tolist())
            else:
                values[name] = np.array(own, float)
        return Rows(values, length)

    def grid(self, axes: Sequence[Axis]) -> Rows:
        """Every combination of the axes' values, with the first axis changing fastest."""
        mesh = np.meshgrid(*(np.array(axis.values, object) for axis in axes))
        return self.rows(
            {axis.column: own.ravel().tolist() for axis, own in zip(axes, mesh, strict=True)}
        )

    def surface(self, axes: Sequence[Axis], model: Model | None = None) -> Floats:
        """Probabilities as (classes, second axis, first axis)."""
        rows, model = self.grid(axes), model or self.fit.model
        probabilities = links.probabilities(scores(model.rules, rows.values, rows.length))
        return probabilities.reshape(len(model.classes), -1, len(axes[0].values))

    def design(self, rows: Rows) -> Floats:
        """(rows, weights); NaN for a row in an empty cell of a fit that has no prior for it."""
        terms = self.fit.trained.problem.encoder.terms
        matrix = np.vstack([term_matrix(term, rows) for term in terms]).T
        for term in terms if self.fit.penalty != "ridge" else ():
            if len(term.discrete) == 2:
                matrix[term.find([rows.codes(factor) for factor in term.discrete]) < 0] = np.nan
        return matrix

    def band(self, axes: Sequence[Axis]) -> Floats | None:
        """95% limits as (2, classes, second axis, first axis), by the delta method on log-odds."""
        if self.fit.inference.covariance is None:
            return None
        surface, design = self.surface(axes), self.design(self.grid(axes))
        shares = np.clip(surface.reshape(len(surface), -1), 1e-12, 1 - 1e-12)
        errors = np.empty_like(shares)
        for k, own in enumerate(shares):
            slopes = ((np.arange(len(shares)) == k)[:, None] - shares) / (1 - own)
            slopes = slopes[1:] if len(shares) == 2 else slopes
            combinations = (slopes.T[:, :, None] * design[:, None]).reshape(len(design), -1)
            errors[k] = self.fit.inference.standard_errors(combinations)
        limits = [special.expit(special.logit(shares) + side * Z_95 * errors) for side in (-1, 1)]
        return np.reshape(limits, (2, *surface.shape))

    def observed(self, axes: Sequence[Axis]) -> tuple[Floats, Floats]:
        """Places along the first axis, and the cases there as (classes, second axis, places)."""
        first, counts = self._places(axes[0]), self.sample.counts
        second = self._places(axes[1]) if len(axes) > 1 else np.zeros_like(first)
        places = np.arange(len(axes[0].values), dtype=float)
        if axes[0].labels is None:
            inside = first >= 0
            sizes = np.bincount(first[inside])
            places = np.bincount(first[inside], self.numbers(axes[0].column)[inside]) / np.maximum(
                sizes, 1
            )
        cases = np.zeros(
            (
                len(self.sample.target.classes),
                len(axes[1].values) if len(axes) > 1 else 1,
                len(places),
            )
        )
        kept = (first >= 0) & (second >= 0)
        np.add.at(
            cases,
            (self.sample.labels[kept], second[kept], first[kept]),
            1 if counts is None else counts[kept],
        )
        return places, cases

    def _places(self, axis: Axis) -> Ints:
        """Each sampled row's level, nearest value or decile along an axis; -1 where it has none."""
        if factor := self.categories.get(axis.column):
            places = np.full(len(factor.levels) + 1, -1)
            places[[factor.place(str(value)) for value in axis.values]] = np.arange(
                len(axis.values)
            )
            return places[Rows(self.sample.values, len(self.sample)).codes(factor)]
        values, marks = self.numbers(axis.column), np.array(axis.values, float)
        cuts = (marks[1:] + marks[:-1]) / 2
        if axis.labels is None:
            cuts = np.unique(self.quantiles(axis.column, np.arange(1, 10) / 10))
        return np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
