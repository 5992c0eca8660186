"""Average marginal effects: the mean change in probability, with errors by the delta method."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from lrcore.arrays import Floats, Mask
from lrcore.codebook import Codebook
from lrcore.features.design import Block
from lrcore.features.factors import Option
from lrcore.features.terms import Rows
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.effects.encoding import Value, as_values, encode
from lrcore.fitting.effects.variables import Variable, variables
from lrcore.parallel import single_threaded_blas
from lrcore.solvers.solve import Monitor
from lrcore.spelling import has_option
from lrcore.tables.column import Values
from lrcore.tables.levels import Levels

COLUMNS = ["class", "term", "effect", "std_error", "ci_low", "ci_high", "p_value"]
_NUDGE = 1e-4  # of about a number's spread, for its derivative


@single_threaded_blas()
def marginal_effects(model: Coefficients, monitor: Monitor) -> pd.DataFrame:
    """COLUMNS, then each row's `column`."""
    population, classes = _Population(model), model.target.scored
    rows, gradients = [], []
    every = list(variables(population.cases, model, Codebook()).values())
    for variable in monitor.over(every, "Changing each column in every row"):
        for term, effects, slopes in population.effects(variable):
            rows += [(k, term, effects[k], variable.column) for k in range(len(classes))]
            gradients.append(slopes)
    frame = pd.DataFrame(rows, columns=["class", "term", "effect", "column"])
    if rows:
        limits = model.intervals.wald(np.vstack(gradients), frame["effect"].to_numpy())
        frame[COLUMNS[3:]] = np.transpose(limits)
    frame = frame.sort_values("class", kind="stable", ignore_index=True)
    frame["class"] = [classes[k] for k in frame["class"]]
    return frame.reindex(columns=[*COLUMNS, "column"])


class _Counterfactual(NamedTuple):
    """Some cases, with other values of one column."""

    moves: sparse.csr_array  # of their encoded rows
    probabilities: Floats
    slopes: Floats  # of class k's probability in class j's score, weighted, as (k and j, rows)
    is_empty: Mask


class _Population:
    """The cases that effects are averaged over."""

    def __init__(self, model: Coefficients) -> None:
        problem = model.trained.problem
        self.model, self.cases, self.design = model, problem.cases, problem.design
        self.sizes = problem.observations.at_prevalence(problem.settings.prevalence).sizes
        self.weights = (model.projection @ model.trained.weights.T).T
        self.scores = self.design.times(self.weights)
        self.rows = Rows(self.cases.values, len(self.cases))

    def effects(self, variable: Variable) -> Iterator[tuple[str, Floats, Floats]]:
        """Each term, with its effect on each class and the gradients of those."""
        name, changed = variable.column, variable.listed
        if variable.amount:
            numbers = self.cases.numbers(name)
            nudge, sizes = _NUDGE * variable.amount.step, self.sizes * ~np.isnan(numbers)
            effects, slopes = self._change(name, numbers - nudge / 2, numbers + nudge / 2, sizes)
            yield variable.amount.term, effects / nudge, slopes / nudge
            changed = [variable.blank] if variable.blank else []
        start = self._everywhere(variable.reference.value)
        for point in (point for point in changed if point is not variable.reference):
            end = self._everywhere(point.value)
            if point.option:  # each case keeps its other options
                start, end = _without_and_with(point.option, self.cases.categories[name])
            yield point.term, *self._change(name, start, end, self.sizes)

    def _everywhere(self, value: Value) -> Values:
        return as_values([value])[np.zeros(len(self.cases), np.int8)]

    def _change(
        self, name: str, start: Values, end: Values, sizes: Floats
    ) -> tuple[Floats, Floats]:
        """The mean change of each scored class's probability, and its gradient in the weights."""
        model, family = self.model, self.model.target.family
        scored = len(family.scored)

        def visit(span: slice, block: Block) -> tuple[Floats, Floats, Floats, bool]:
            rows, own = self.rows[span], sizes[span]
            actual, _ = encode(model, name, rows)

            def at(values: Values) -> _Counterfactual:
                changed = Rows({**rows.values, name: values[span]}, rows.length)
                encoded, is_empty = encode(model, name, changed)
                moves = encoded - actual
                scores = self.scores[:, span] + (moves @ self.weights.T).T
                p = family.probabilities(scores)[family.scored]
                slopes = own * p[:, None] * (np.eye(scored)[:, :, None] - p)
                return _Counterfactual(moves, p, slopes.reshape(-1, len(own)), is_empty)

            before, after = at(start), at(end)
            gradient = self.design.gather(block.transposed_times(after.slopes - before.slopes))
            return (
                (after.probabilities - before.probabilities) @ own,
                gradient + after.slopes @ after.moves - before.slopes @ before.moves,
                own @ after.moves - own @ before.moves,
                bool(np.any(before.is_empty | after.is_empty)),
            )

        parts = zip(*self.design.sweep(visit), strict=True)
        total, gradient, contrast, is_empty = (np.sum(each, axis=0) for each in parts)
        _, (is_redundant,) = model.identified(sparse.csr_array(contrast[None]))
        if is_redundant or (is_empty and not model.trained.penalty.shrinks) or not sizes.any():
            return np.full(scored, np.nan), np.zeros((scored, self.weights.size))
        return total / sizes.sum(), (gradient @ model.projection).reshape(scored, -1) / sizes.sum()


def _without_and_with(option: Option, cells: Levels) -> tuple[Levels, Levels]:
    mark = option.separator
    others = [
        [each for each in cell.split(mark) if not has_option(each, mark, option.spellings)]
        for cell in cells.labels
    ]
    return (
        Levels(cells.codes, [mark.join(each) for each in others]),
        Levels(cells.codes, [mark.join([*each, option.spellings[0]]) for each in others]),
    )
