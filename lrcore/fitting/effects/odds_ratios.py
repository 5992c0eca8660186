"""The table of crude and adjusted odds ratios."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from lrcore.arrays import Floats
from lrcore.families import LARGEST_EXPONENT
from lrcore.features.selection import Selection
from lrcore.fitting.coefficients import NO_ROWS, REDUNDANT, REFERENCE, Coefficients
from lrcore.fitting.effects.crude import crude_fit
from lrcore.fitting.effects.encoding import encode, made_up
from lrcore.fitting.effects.variables import Point, Variable
from lrcore.fitting.term_tests import joint_test
from lrcore.lazy import cached_property
from lrcore.parallel import single_threaded_blas
from lrcore.phrases import equals
from lrcore.solvers.solve import Monitor

RATIO = ["odds_ratio", "ci_low", "ci_high", "p_value"]
CRUDE = [f"crude_{name}" for name in (*RATIO, "variable_p_value")]
COLUMNS = [
    *("class", "column", "variable", "stratum", "level", "term"),
    *("cases", "cases_percent", "events", "events_percent"),
    *CRUDE,
    *(*RATIO, "variable_p_value", "interaction_p_value", "note"),
]
_REFITTED = [*CRUDE, "variable_p_value", "interaction_p_value"]
MOST_STRATA = 30

Stratum = Mapping[Variable, Point]  # a value for each variable that another is crossed with


@dataclass(frozen=True, eq=False)
class Comparisons:
    """A variable's rows of the table: each of its points, in each of its strata."""

    variable: Variable
    strata: Sequence[Stratum]
    is_cut: bool = False  # whether some levels or strata were too many to list

    @cached_property
    def pairs(self) -> list[tuple[Stratum, Point]]:
        return list(product(self.strata, self.variable.listed))

    @property
    def key(self) -> Hashable:
        """Equal where the ratios are, whatever the labels."""
        values = [
            ([each.value for each in stratum.values()], point.value, point.stretch)
            for stratum, point in self.pairs
        ]
        return self.variable.column, self.variable.reference.value, repr(values)

    @property
    def terms(self) -> list[str]:
        """Each row in words that stand on their own."""
        return [
            self.variable.change(point) + (f" ({_in_words(stratum)})" if stratum else "")
            for stratum, point in self.pairs
        ]

    def contrasts(self, model: Coefficients) -> tuple[sparse.csr_array, list[str]]:
        """Each row's change from its reference, and a note where that has no ratio."""
        name, reference = self.variable.column, self.variable.reference
        held = [
            {other.column: each.value for other, each in stratum.items()}
            for stratum, _ in self.pairs
        ]
        points = [point for _, point in self.pairs]
        rows = [where | {name: point.value} for where, point in zip(held, points, strict=True)]
        ends, no_end = encode(model, name, made_up(rows))
        rows = [where | {name: reference.value} for where in held]
        starts, no_start = encode(model, name, made_up(rows))
        changes, is_redundant = model.identified(ends - starts)
        is_reference = np.array([point is reference for point in points])
        notes = np.select(
            [no_end | no_start, is_reference, is_redundant], [NO_ROWS, REFERENCE, REDUNDANT], ""
        )
        stretches = np.array([point.stretch for point in points]) * (notes == "")
        return changes.multiply(stretches[:, None]).tocsr(), notes.tolist()

    def ratios(self, model: Coefficients) -> tuple[Floats, list[str]]:
        """RATIO as (classes but the reference, rows, 4), and each row's note."""
        changes, notes = self.contrasts(model)
        combinations = model.of_each_class(changes)
        estimates = combinations @ model.trained.weights.ravel()
        spans = [1 / point.stretch for _, point in self.pairs] * len(model.compared_classes)
        _, low, high, p_values = model.intervals.best(combinations, np.array(spans))
        figures = np.vstack([as_ratios([estimates, low, high]), p_values])
        ratios = figures.T.reshape(-1, len(notes), len(RATIO))
        ratios[:, np.isin(notes, [NO_ROWS, REDUNDANT])] = np.nan
        return ratios, notes


class OddsRatios:
    """It remembers what took a refit, so that new labels cost nothing."""

    def __init__(self, selection: Selection, model: Coefficients) -> None:
        self.selection, self.model = selection, model
        self.crude_penalties: dict[str, str] = {}  # by column, for those worked out so far
        self._refitted: dict[Hashable, Floats] = {}

    def comparisons(self, every: Mapping[str, Variable]) -> list[Comparisons]:
        return [self._stratified(variable, every) for variable in every.values()]

    def adjusted(self, every: Mapping[str, Variable], names: Iterable[str]) -> pd.DataFrame:
        """These columns' rows of the table, with only the figures that take no refit."""
        return _joined([self._adjusted(self._stratified(every[name], every)) for name in names])

    @single_threaded_blas()
    def table(self, every: Mapping[str, Variable], monitor: Monitor) -> pd.DataFrame:
        parts = []
        for comparisons in monitor.over(self.comparisons(every), "Fitting each column alone"):
            parts.append(self._adjusted(comparisons))
            parts[-1][_REFITTED] = self._refit(comparisons)
        return _joined(parts)

    def combinations(self, every: Mapping[str, Variable]) -> tuple[list[str], sparse.csr_array]:
        """Each adjusted ratio's name, and the combination of the weights that is its logarithm."""
        model, listed = self.model, self.comparisons(every)
        terms = [term for each in listed for term in each.terms]
        changes = [each.contrasts(model)[0] for each in listed]
        if not model.target.positive:
            classes = [model.target.classes[k] for k in model.compared_classes]
            terms = [f"{term}, for {label}" for label in classes for term in terms]
        none = sparse.csr_array((0, model.encoder.width))
        return terms, model.of_each_class(sparse.vstack([none, *changes], "csr"))

    def _stratified(self, variable: Variable, every: Mapping[str, Variable]) -> Comparisons:
        """Each cross's strata, with the variable's other partners at their usual values."""
        name = variable.column
        partners = [every[other] for other in self.model.partners_of(name)]
        found: dict[tuple[Point, ...], None] = {}
        crosses = list(map(set, self.model.crosses_of(name)))
        for cross in (each for each in crosses if not any(each < other for other in crosses)):
            choices = (
                other.strata if other.column in cross else [other.usual] for other in partners
            )
            found |= dict.fromkeys(islice(product(*choices), MOST_STRATA + 1))
        strata = [dict(zip(partners, each, strict=True)) for each in islice(found, MOST_STRATA)]
        is_cut = len(found) > MOST_STRATA or any(other.lacks_strata for other in partners)
        return Comparisons(variable, strata or [{}], is_cut or variable.unlisted > 0)

    def _adjusted(self, comparisons: Comparisons) -> pd.DataFrame:
        model, name = self.model, comparisons.variable.column
        ratios, notes = comparisons.ratios(model)
        pairs, classes = comparisons.pairs, model.compared_classes
        cases, sizes = self._tallies(comparisons)
        with np.errstate(invalid="ignore"):
            shares = 100 * sizes / sizes.sum(axis=0)
        strata = [_in_words(stratum) for stratum, _ in pairs]
        whole = self.selection.cases.observations.total
        by_row = {
            "stratum": strata,
            "level": [point.text for _, point in pairs],
            "term": comparisons.terms,
            "cases": cases.sum(axis=0),
            "cases_percent": 100 * sizes.sum(axis=0) / whole,
            "note": notes,
        }
        frame = pd.DataFrame(ratios.reshape(-1, len(RATIO)), columns=RATIO)
        frame = frame.assign(**{key: list(each) * len(classes) for key, each in by_row.items()})
        order = np.repeat(classes, len(pairs))
        return frame.assign(
            order=order,
            column=name,
            variable=comparisons.variable.title,
            events=cases[classes].ravel(),
            events_percent=shares[classes].ravel(),
            **{"class": np.array(model.target.classes)[order]},
        )

    def _tallies(self, comparisons: Comparisons) -> Floats:
        """(counted and then weighted, classes, rows of the table); NaN at a stated value."""
        seen, points = self.selection.cases.observations, comparisons.variable.listed
        members = {}
        for i, stratum in enumerate(comparisons.strata):
            masks = [point.rows() for point in stratum.values() if point.rows]
            if len(masks) == len(stratum):
                members[i] = np.all([np.ones(len(seen), bool), *masks], axis=0)
        tallies = np.full((2, seen.classes, len(comparisons.strata), len(points)), np.nan)
        for j, point in enumerate(points):
            if point.rows:
                rows = np.flatnonzero(point.rows())
                for i, is_member in members.items():
                    within = seen[rows[is_member[rows]]]
                    tallies[:, :, i, j] = within.unweighted.class_sizes, within.class_sizes
        return tallies.reshape(2, seen.classes, -1)

    def _refit(self, comparisons: Comparisons) -> Floats:
        if (key := comparisons.key) not in self._refitted:
            model, name = self.model, comparisons.variable.column
            rows = len(model.compared_classes) * len(comparisons.pairs)
            found = np.full((rows, len(_REFITTED)), np.nan)
            if crude := crude_fit(self.selection, model, name):
                self.crude_penalties[name] = crude.trained.penalty.name
                found[:, : len(RATIO)] = comparisons.ratios(crude)[0].reshape(rows, -1)
                found[:, len(RATIO)] = _p_value(crude, name, least_factors=1)
            found[:, -2:] = [_p_value(model, name, least) for least in (1, 2)]
            self._refitted[key] = found
        return self._refitted[key]


def as_ratios(log_odds: ArrayLike) -> Floats:
    ratios: Floats = np.exp(np.clip(log_odds, -LARGEST_EXPONENT, LARGEST_EXPONENT))
    return ratios


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """In a block for each class."""
    if not parts:
        return pd.DataFrame(columns=COLUMNS)
    return (
        pd.concat(parts)
        .sort_values("order", kind="stable", ignore_index=True)
        .reindex(columns=COLUMNS)
    )


def _p_value(model: Coefficients, name: str, least_factors: int) -> float:
    """Of all the terms that hold this column and have so many factors, tested together."""
    terms = [
        index
        for index, term in enumerate(model.encoder.terms)
        if name in term.columns and len(term.factors) >= least_factors
    ]
    inference = model.inference
    return joint_test(inference, terms).p_value if terms and inference.has_tests else np.nan


def _in_words(stratum: Stratum) -> str:
    return ", ".join(equals(other.title, point.text) for other, point in stratum.items())
