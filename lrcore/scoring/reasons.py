"""Why a row scores as it does: how far each column or cross moves it from an average row."""

from collections import defaultdict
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


def shares(card: Scorecard, rows: Rows) -> tuple[Floats, dict[tuple[str, ...], Floats]]:
    """An average row's scores, and how far each column or cross moves each row from them."""
    average: dict[str, Values] = {}
    for factor in card.factors:
        if isinstance(factor, Category | Option):
            # A level that no training row had scores as its column's average, and lists no option.
            average[factor.column] = Levels(np.zeros(1, int), ["\0"])
        elif hasattr(factor, "mean"):
            average[factor.column] = np.array([factor.mean])
    base, moves = (
        np.zeros((len(card.target.scored), 1)),
        defaultdict[tuple[str, ...], Floats](lambda: np.zeros((1, 1))),
    )
    for rule in card.rules:
        usual = rule.contribution(Rows(average, 1))
        base += usual
        if rule.factors:
            moves[rule.columns] = moves[rule.columns] + rule.contribution(rows) - usual
    return base, dict(moves)


def towards(moves: Floats, chosen: Ints) -> Floats:
    """Changes of score, as changes in favour of each row's chosen class."""
    if len(moves) == 1:
        return moves[0] * (2 * chosen - 1)
    own = moves[chosen, np.arange(len(chosen))]
    return own - (moves.sum(axis=0) - own) / (len(moves) - 1)


def reasons(card: Scorecard, rows: Rows, predicted: Ints, most: int = 3) -> list[list[str]]:
    """The columns or crosses that speak most for each row's prediction, strongest first."""
    _, moves = shares(card, rows)
    found = np.full((most, rows.length), "", object)
    if moves:
        pushes = np.array([towards(each, predicted) for each in moves.values()])
        strongest = np.argsort(-pushes, axis=0, kind="stable")[:most]
        helps = np.take_along_axis(pushes, strongest, axis=0) > 0
        for place, names in enumerate(moves):
            ranks, where = np.nonzero(helps & (strongest == place))
            parts = [_described(card.formats[name], rows.values[name][where]) for name in names]
            found[ranks, where] = reduce(lambda left, right: left + " × " + right, parts)
    return [list(rank) for rank in found]


def _described(format: Format, values: Values) -> NDArray[np.object_]:
    levels = format.labelled(values)
    texts = [f"{format.column}={shown(label)}" for label in levels.labels]
    return np.array(texts, object)[levels.codes]
