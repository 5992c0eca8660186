"""Asks a model about made-up rows: one or two columns vary, and the rest stay typical."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from lrcore.arrays import Floats, Ints
from lrcore.codebook import Codebook
from lrcore.features.cases import Cases
from lrcore.features.factors import Category
from lrcore.features.target import Target
from lrcore.features.terms import Rows
from lrcore.fitting.effects.encoding import Value as Value
from lrcore.fitting.effects.encoding import as_values
from lrcore.fitting.effects.labelling import labelled_target
from lrcore.fitting.effects.variables import quantiles
from lrcore.fitting.fit import Fit
from lrcore.lazy import cached_property
from lrcore.model import Model
from lrcore.phrases import figure
from lrcore.settings import Kind
from lrcore.tables.dates import from_days
from lrcore.tables.levels import BLANK, shown

_SAMPLE_ROWS = 20_000
_GRID_POINTS = 61


@dataclass(frozen=True)
class Axis:
    column: str
    name: str
    values: Sequence[Value]
    labels: list[str] | None  # None for a continuous axis
    is_date: bool = False


class ModelProbe(ABC):
    """The part of a probe that needs no training rows, and so can be published."""

    codebook = Codebook()

    def __init__(self, model: Model, kinds: Mapping[str, Kind], reference_class: int) -> None:
        self.model, self.kinds, self.reference_class = model, kinds, reference_class

    @property
    @abstractmethod
    def typical(self) -> dict[str, Value]: ...

    @property
    def named_target(self) -> Target:
        return labelled_target(self.model.target, self.codebook)

    def title(self, name: str) -> str:
        return self.codebook.title(name)

    def written(self, name: str, value: Value) -> str:
        if isinstance(value, str):
            text = shown(value)
        elif np.isnan(value):
            text = shown(BLANK)
        elif self.kinds[name] == "days":
            text = str(from_days(np.array([value]))[0].date())
        else:
            text = figure(value, 4)
        return self.codebook.level(name, text)

    def event(self, label: str, written: Callable[[str], str]) -> str:
        target = self.named_target
        return target.event(target.classes[self.model.classes.index(label)], written)

    def odds(self, label: str, written: Callable[[str], str]) -> str:
        """What this class's odds ratios are of."""
        target, index = self.named_target, self.model.classes.index(label)
        return target.odds(target.classes[index], self.reference_class, written)

    def rows(self, varied: Mapping[str, Sequence[Value]], held: Mapping[str, Value] = {}) -> Rows:
        length = len(next(iter(varied.values()))) if varied else 1
        usual = self.typical | dict(held)
        values = {name: as_values(varied.get(name, [usual[name]] * length)) for name in usual}
        return Rows(values, length)


class Probe(ModelProbe):
    def __init__(self, fit: Fit) -> None:
        super().__init__(fit.model, fit.selection.cases.kinds, fit.contrasts.reference_class)
        self.fit, self.codebook = fit, fit.codebook
        self.sample: Cases = fit.selection.cases.sample(_SAMPLE_ROWS)
        # The model itself lacks the columns that the lasso dropped.
        factors = (factor for term in fit.trained.problem.encoder.terms for factor in term.factors)
        self.categories = {each.column: each for each in factors if isinstance(each, Category)}
        for name, cells in self.sample.categories.items():
            if self.sample.kinds[name] == "list":  # shown by the combinations that occur
                seen = self.sample.observations
                self.categories[name] = Category.learn(name, "category", cells, seen, 1)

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
        return quantiles(self.sample.numbers(name), self.sample.observations.sizes, shares)

    def axis(self, name: str, most_levels: int = 12, *, stepped: bool = False) -> Axis:
        """`stepped` gives a number a few of its values, for use as a partner."""
        title = self.title(name)
        if factor := self.categories.get(name):
            kept = factor.commonest(most_levels)
            levels = [factor.levels[code] for code in kept]
            labels = [self.written(name, level) for level in levels]
            return Axis(name, factor.name.replace(name, title, 1), levels, labels)
        few = np.unique(self.quantiles(name, np.linspace(0, 1, 21)))
        numbers = self.sample.numbers(name)
        # A number that is mostly zero has few quantiles, but many values.
        is_two_valued = len(few) <= 2 and np.isin(numbers[~np.isnan(numbers)], few).all()
        if stepped or is_two_valued:
            values = (
                few if len(few) <= 3 else np.unique(self.quantiles(name, [0.1, 0.5, 0.9]))
            ).tolist()
            return Axis(name, title, values, [self.written(name, value) for value in values])
        low, high = self.quantiles(name, [0.001, 0.999])
        if low == high:
            low, high = few[0], few[-1]
        margin = (0.03 if len(few) > 12 else 0.07) * (high - low)
        grid = np.linspace(low - margin, high + margin, _GRID_POINTS).tolist()
        return Axis(name, title, grid, None, self.sample.kinds[name] == "days")

    def grid(self, axes: Sequence[Axis]) -> Rows:
        """Every combination of the axes' values, with the first axis changing fastest."""
        mesh = np.meshgrid(*(np.array(axis.values, object) for axis in axes))
        return self.rows(
            {axis.column: each.ravel().tolist() for axis, each in zip(axes, mesh, strict=True)}
        )

    def surface(self, axes: Sequence[Axis], model: Model | None = None) -> Floats:
        """Probabilities as (classes, second axis, first axis)."""
        rows, model = self.grid(axes), model or self.fit.model
        probabilities = model.probabilities(dict(rows.values), rows.length)
        return probabilities.reshape(len(model.classes), -1, len(axes[0].values))

    def design(self, rows: Rows) -> Floats:
        """(rows, weights); NaN for a row in an empty cell of a fit that has no prior for it."""
        terms = self.fit.trained.problem.encoder.terms
        matrix = np.vstack([term.matrix(rows) for term in terms]).T
        if not self.fit.trained.penalty.shrinks:
            for term in terms:
                if len(term.discrete) > 1:
                    matrix[term.locate(rows) < 0] = np.nan
        return matrix

    def band(self, axes: Sequence[Axis]) -> Floats | None:
        """95% limits as (2, classes, second axis, first axis), by the delta method on log-odds."""
        if self.fit.inference.covariance is None:
            return None
        surface, design = self.surface(axes), self.design(self.grid(axes))
        shares = np.clip(surface.reshape(len(surface), -1), 1e-12, 1 - 1e-12)
        family, intervals = self.fit.model.target.family, self.fit.intervals
        limits = np.full((2, *shares.shape), np.nan)
        for k in family.scored:
            slopes = ((np.arange(len(shares)) == k)[:, None] - shares) / (1 - shares[k])
            combinations = slopes[family.scored].T[:, :, None] * design[:, None]
            combinations = combinations.reshape(len(design), -1)
            find = intervals.wald if axes[0].labels is None else intervals.best
            reach = (
                np.array(find(combinations)[1:3]) - combinations @ self.fit.trained.weights.ravel()
            )
            limits[:, k] = special.expit(special.logit(shares[k]) + reach)
        limits = limits.reshape(2, *surface.shape)
        if axes[0].labels is None:  # a curve has its whole band, or none of it
            limits[np.isnan(limits).any(axis=-1)] = np.nan
        return limits

    def counts(self, axes: Sequence[Axis]) -> Floats:
        """The cases at each pair of levels, as (second axis, first axis), from all the rows."""
        cases = self.fit.selection.cases
        first, second = (self._bins(axis, cases) + np.intp(1) for axis in axes)
        height, width = len(axes[1].values) + 1, len(axes[0].values) + 1
        counts = cases.observations.unweighted.tally(second * width + first, height * width)
        return counts.reshape(height, width)[1:, 1:]

    def observed(self, axes: Sequence[Axis]) -> tuple[Floats, Floats]:
        """Positions along the first axis, and the cases there as (classes, second axis, first)."""
        seen = self.sample.observations.at_prevalence(self.fit.settings.prevalence)
        first = self._bins(axes[0], self.sample)
        second = self._bins(axes[1], self.sample) if len(axes) > 1 else np.zeros_like(first)
        positions = np.arange(len(axes[0].values), dtype=float)
        if axes[0].labels is None:
            bins, values = first[first >= 0], self.sample.numbers(axes[0].column)[first >= 0]
            positions = np.bincount(bins, values) / np.maximum(np.bincount(bins), 1)
        cases = np.zeros(
            (seen.classes, len(axes[1].values) if len(axes) > 1 else 1, len(positions))
        )
        kept = (first >= 0) & (second >= 0)
        np.add.at(cases, (seen.labels[kept], second[kept], first[kept]), seen.sizes[kept])
        return positions, cases

    def _bins(self, axis: Axis, cases: Cases) -> Ints:
        """Each row's level, nearest value or decile along an axis; -1 where it has none."""
        if factor := self.categories.get(axis.column):
            bins = np.full(len(factor.levels) + 1, -1)
            bins[[factor.code(str(value)) for value in axis.values]] = range(len(axis.values))
            return bins[factor.codes(cases.categories[axis.column])]
        values, marks = cases.numbers(axis.column), np.array(axis.values, float)
        cuts = (marks[1:] + marks[:-1]) / 2
        if axis.labels is None:
            cuts = np.unique(self.quantiles(axis.column, np.arange(1, 10) / 10))
        return np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
