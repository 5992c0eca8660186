"""Why a row scores as it does: how far each column or cross moves it from an average row."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from lrcore.arrays import Floats, Ints
from lrcore.features.factors import Category, Option
from lrcore.features.terms import Rows
from lrcore.scoring.scorecard import Scorecard
from lrcore.tables.column import Values
from lrcore.tables.formats import Format
from lrcore.tables.levels import Levels, shown

_MOST_REASONS = 3


def reasons(card: Scorecard, rows: Rows, predicted: Ints) -> list[list[str]]:
    """The columns or crosses that speak most for each row's prediction, strongest first."""
    found = np.full((_MOST_REASONS, rows.length), "", object)
    _, changes = shares(card, rows)
    if changes:
        support = np.array([_towards(each, predicted) for each in changes.values()])
        strongest = np.argsort(-support, axis=0, kind="stable")[:_MOST_REASONS]
        helps = np.take_along_axis(support, strongest, axis=0) > 0
        for index, names in enumerate(changes):
            ranks, where = np.nonzero(helps & (strongest == index))
            parts = [_described(card.formats[name], rows.values[name][where]) for name in names]
            found[ranks, where] = reduce(lambda left, right: left + " × " + right, parts)
    return [list(rank) for rank in found]


def shares(card: Scorecard, rows: Rows) -> tuple[Floats, dict[tuple[str, ...], Floats]]:
    """An average row's scores, and how far each column or cross moves each row from them."""
    average = _average_row(card)
    base = np.zeros((len(card.target.scored), 1))
    changes: dict[tuple[str, ...], Floats] = {}
    for rule in card.rules:
        usual = rule.contribution(average)
        base += usual
        if rule.factors:
            changes[rule.columns] = changes.get(rule.columns, 0) + rule.contribution(rows) - usual
    return base, changes


def _average_row(card: Scorecard) -> Rows:
    values: dict[str, Values] = {}
    for factor in card.factors:
        if isinstance(factor, Category | Option):
            # A level that no training row had scores as its column's average, and lists no option.
            values[factor.column] = Levels(np.zeros(1, int), ["\0"])
        elif hasattr(factor, "mean"):
            values[factor.column] = np.array([factor.mean])
        else:  # the lasso may have kept only whether a number is blank
            values.setdefault(factor.column, np.zeros(1))
    return Rows(values, 1)


def _towards(changes: Floats, chosen: Ints) -> Floats:
    """Changes of score, as changes in favour of each row's chosen class."""
    if len(changes) == 1:
        return np.where(chosen, changes[0], -changes[0])
    return changes[chosen, np.arange(len(chosen))] - changes.mean(axis=0)


def _described(format: Format, values: Values) -> NDArray[np.object_]:
    levels = format.labelled(values)
    texts = [f"{format.column}={shown(label)}" for label in levels.labels]
    return np.array(texts, object)[levels.codes]
