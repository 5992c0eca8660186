"""What a reader should know about a scored row: its doubts, and the reasons for its score."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from lrcore.arrays import Floats, Ints, Mask
from lrcore.features.factors import Category, Number
from lrcore.features.terms import Rows
from lrcore.scoring.scorecard import Scorecard
from lrcore.tables import levels
from lrcore.tables.column import Column, Values
from lrcore.tables.levels import Levels, shown

UNSEEN, UNSEEN_CELL, BLANK, FAR = "unseen level", "unseen combination", "blank", "far out of range"
WORD = "not a number"


@dataclass(frozen=True)
class Doubt:
    """Some rows whose score rests on a stand-in or an extrapolation."""

    kind: str
    subject: str  # a column or a cross
    rows: Ints
    details: Levels  # for each of those rows, the value in question

    def sentences(self) -> list[str]:
        return [
            f"{self.subject}: {self.kind}" + (f" {label}" if label else "")
            for label in self.details.labels
        ]


def doubts(card: Scorecard, columns: Mapping[str, Column], rows: Rows) -> Iterator[Doubt]:
    for name, factor in plain_factors(card).items():
        values = rows.values[name]
        if isinstance(values, Levels):
            assert isinstance(factor, Category)
            unseen = rows.codes(factor) == len(factor.levels)
            if unseen.any():
                yield _doubt(UNSEEN, name, unseen, values)
        else:
            assert isinstance(factor, Number)
            yield from _number_doubts(factor, values, columns[name])
    for rule in card.rules:
        if len(rule.discrete) > 1:
            codes = [rows.codes(factor) for factor in rule.discrete]
            unlisted = rule.find(codes) < 0
            for own, size in zip(codes, rule.shape, strict=True):
                unlisted &= own < size - 1  # an unseen level has its own note
            if unlisted.any():
                cells = np.ravel_multi_index([own[unlisted] for own in codes], rule.shape)
                distinct, which = np.unique(cells, return_inverse=True)
                places = np.transpose(np.unravel_index(distinct, rule.shape)).tolist()
                labels = [
                    " × ".join(shown(f.levels[p]) for f, p in zip(rule.discrete, pair, strict=True))
                    for pair in places
                ]
                yield Doubt(UNSEEN_CELL, rule.name, np.flatnonzero(unlisted), Levels(which, labels))


def _doubt(kind: str, name: str, rows: Mask, values: Levels) -> Doubt:
    used, codes = np.unique(values.codes[rows], return_inverse=True)
    labels = [shown(values.labels[code]) for code in used]
    return Doubt(kind, name, np.flatnonzero(rows), Levels(codes, labels))


def _number_doubts(factor: Number, values: Floats, column: Column) -> Iterator[Doubt]:
    blank = np.isnan(values)
    if factor.kind == "number" and blank.any() and (words := column.words):
        yield _doubt(WORD, factor.column, words.codes > 0, words)
        blank &= words.codes == 0
    if blank.any():
        yield Doubt(
            BLANK, factor.column, np.flatnonzero(blank), Levels(np.zeros(blank.sum(), int), [""])
        )
    reach = (factor.high - factor.low) / 2
    if (far := (values < factor.low - reach) | (values > factor.high + reach)).any():
        yield Doubt(FAR, factor.column, np.flatnonzero(far), levels.from_numbers(values[far]))


def notes(found: list[Doubt], length: int) -> list[str]:
    """One note for each row; most are empty."""
    text = np.full(length, "", object)
    for doubt in found:
        sentences = np.array(doubt.sentences(), object)[doubt.details.codes]
        before = text[doubt.rows]
        text[doubt.rows] = np.where(before == "", sentences, before + "; " + sentences)
    return list(text)


def plain_factors(card: Scorecard) -> dict[str, Number | Category]:
    """One factor for each column. A number that is only ever binned has none."""
    return {f.column: f for f in card.factors if isinstance(f, Number | Category)}


def shares(card: Scorecard, rows: Rows) -> tuple[Floats, dict[tuple[str, ...], Floats]]:
    """An average row's scores, and how far each column or cross moves each row from them."""
    average: dict[str, Values] = {}
    for factor in card.factors:
        if isinstance(factor, Category):
            # A level that no training row had scores as its column's average.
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
            parts = [_described(name, rows.values[name][where]) for name in names]
            found[ranks, where] = reduce(lambda left, right: left + " × " + right, parts)
    return [list(rank) for rank in found]


def _described(name: str, values: Values) -> np.ndarray[tuple[int, ...], np.dtype[np.object_]]:
    own = values if isinstance(values, Levels) else levels.from_numbers(values)
    return np.array([f"{name}={shown(label)}" for label in own.labels], object)[own.codes]
