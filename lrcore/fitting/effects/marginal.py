"""Average marginal effects: the mean change in probability, with errors by the delta method."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from lrcore.arrays import Floats, Ints
from lrcore.codebook import Codebook
from lrcore.features.cases import Cases
from lrcore.features.factors import Numeric
from lrcore.features.terms import Rows
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.effects.encoding import Value, as_values, encode
from lrcore.fitting.effects.variables import Variable, variables
from lrcore.parallel import single_threaded_blas
from lrcore.solvers.solve import Monitor
from lrcore.tables.column import Values

COLUMNS = ["class", "term", "effect", "std_error", "ci_low", "ci_high", "p_value"]
_NUDGE = 1e-4  # of about a number's spread, for its derivative


@single_threaded_blas()
def marginal_effects(model: Coefficients, monitor: Monitor) -> pd.DataFrame:
    """COLUMNS, then each row's `column`."""
    every = list(variables(model.trained.problem.cases, model, Codebook()).values())
    changes = [
        (variable.column, term, *change)
        for variable in monitor.over(every, "Changing each column in every row")
        for term, change in _Counterfactuals(model, variable).changes()
    ]
    if not changes:
        return pd.DataFrame(columns=[*COLUMNS, "column"])
    columns, terms, effects, gradients, contrasts = zip(*changes, strict=True)
    _, is_redundant = model.identified(sparse.vstack(contrasts, "csr"))
    by_class = np.where(is_redundant, np.nan, np.transpose(effects)).ravel()
    combinations = np.concatenate(np.stack(gradients, axis=1))
    combinations[np.isnan(by_class)] = 0
    frame = pd.DataFrame(product(model.target.scored, terms), columns=COLUMNS[:2])
    frame[COLUMNS[2:]] = np.transpose([by_class, *model.intervals.wald(combinations, by_class)])
    return frame.assign(column=columns * len(model.target.scored))


class _Mean(NamedTuple):
    """Over the cases, with other values of one column."""

    probabilities: Floats  # of the scored classes; NaN if that needs a cell that no case had
    gradients: Floats  # of each of those in the flattened weights; empty if they have no errors
    encoded: sparse.csr_array  # row, in the terms that hold the column

    def less(self, start: "_Mean", step: float = 1.0) -> "_Mean":
        return _Mean(*((own - other) / step for own, other in zip(self, start, strict=True)))


class _Counterfactuals:
    """The cases with other values of one variable. Only the terms that hold it are encoded anew."""

    def __init__(self, model: Coefficients, variable: Variable) -> None:
        problem, name = model.trained.problem, variable.column
        self.model, self.variable, self.design = model, variable, problem.design
        self.sizes = problem.observations.at_prevalence(problem.settings.prevalence).sizes
        self.weights = (model.projection @ model.trained.weights.T).T
        is_unchanged = np.array([name not in term.columns for term in model.encoder.terms])
        self.is_unchanged = is_unchanged[model.encoder.owners]
        self.unchanged_scores = self.design.times(self.weights * self.is_unchanged)
        # A level replaces the row's own value, but a nudge or a further option builds on it.
        own = [name] if variable.amount or variable.form == "options" else []
        self.patterns, self.rows = _distinct(problem.cases, [*own, *model.partners_of(name)])

    def changes(self) -> Iterator[tuple[str, _Mean]]:
        variable, points, sizes = self.variable, self.variable.listed, self.sizes
        if variable.form == "options":  # each case keeps its other options
            flags = {p.term: self.rows.product([p.option]) for p in points if p.option}
            for term in flags:
                ends = (_Flagged(self.rows, flags | {term: x}) for x in (0, 1))
                start, end = (self._mean(rows, sizes) for rows in ends)
                yield term, end.less(start)
            return
        if variable.amount:
            numbers, nudge = self.rows.values[variable.column], _NUDGE * variable.amount.step
            assert isinstance(numbers, np.ndarray)
            filled = sizes * ~np.isnan(numbers)
            start, end = (self._mean(self._with(numbers + x * nudge), filled) for x in (-0.5, 0.5))
            yield variable.amount.term, end.less(start, nudge)
            points = [variable.blank] if variable.blank else []
        if others := [point for point in points if point is not variable.reference]:
            start = self._mean(self._all_at(variable.reference.value), sizes)
            for point in others:
                yield point.term, self._mean(self._all_at(point.value), sizes).less(start)

    def _with(self, values: Values) -> Rows:
        return Rows({**self.rows.values, self.variable.column: values}, self.rows.length)

    def _all_at(self, value: Value) -> Rows:
        return self._with(as_values([value])[np.zeros(self.rows.length, np.int8)])

    def _mean(self, rows: Rows, sizes: Floats) -> _Mean:
        model, family = self.model, self.model.target.family
        total = sizes.sum() or np.nan
        encoded, is_empty = encode(model, self.variable.column, rows)

        def summed(values: Floats) -> Floats:
            sums: Floats = np.bincount(self.patterns, values) @ encoded
            return sums

        scores = (encoded @ self.weights.T).T.take(self.patterns, axis=1)
        scores += self.unchanged_scores
        p = family.probabilities(scores)[family.scored.start :]

        def gradient(k: int) -> Floats:
            slopes = np.eye(len(p))[:, [k]] - p  # of class k's probability, in each class's score
            slopes *= sizes * p[k]
            sums = self.design.transposed_times(slopes) * self.is_unchanged
            sums += [summed(each) for each in slopes]
            return np.ravel(sums @ model.projection)

        has_errors = model.inference.covariance is not None
        gradients = np.array([gradient(k) if has_errors else [] for k in range(len(p))])
        is_unknown = is_empty.any() and not model.trained.penalty.shrinks
        means = np.where(is_unknown, np.nan, p @ sizes / total)
        return _Mean(means, gradients / total, sparse.csr_array(summed(sizes)[None]))


def _distinct(cases: Cases, columns: Sequence[str]) -> tuple[Ints, Rows]:
    """Each case's combination of these columns' values, and a row for each combination."""
    patterns = examples = np.arange(len(cases))  # numbers hardly repeat
    if (categories := cases.categories).keys() >= set(columns):
        patterns = np.zeros(len(cases), np.intp)
        for levels in (categories[name] for name in columns):
            patterns, _ = pd.factorize(patterns * len(levels.labels) + levels.codes)
        examples = np.empty(patterns.max() + 1, np.intp)
        examples[patterns] = np.arange(len(cases))
    return patterns, Rows({name: cases.values[name][examples] for name in columns}, len(examples))


class _Flagged(Rows):
    """With given values for a list's options, by name, in place of what the cells say."""

    def __init__(self, rows: Rows, flags: Mapping[str, Floats | int]) -> None:
        super().__init__(rows.values, rows.length)
        self.flags = flags

    def product(self, factors: Sequence[Numeric], out: Floats | None = None) -> Floats:
        out = super().product([each for each in factors if each.name not in self.flags], out)
        for factor in factors:
            out *= self.flags.get(factor.name, 1)
        return out
