"""A scorecard as one SELECT: read the columns, make the factors, add up the scores, normalise."""

import warnings
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from lrcore.errors import ScoringWarning
from lrcore.features.factors import Category, Curve, Factor
from lrcore.scoring.rules import Rule
from lrcore.scoring.scorecard import Scorecard
from lrcore.sql.dialects import DIALECTS, Dialect, dialect_named
from lrcore.sql.expressions import real, total, when
from lrcore.sql.lookups import Joined, Listed, Lookup, Lookups
from lrcore.sql.query import Query

_MOST_LISTED = 2000  # weights: Spark compiles a query with that many in seconds, not minutes
_SMALLEST_EXPONENT = "-7e2"  # PostgreSQL raises an error where EXP would underflow


def to_sql(card: Scorecard, table: str, dialect_name: str, weights_table: str | None) -> str:
    dialect = dialect_named(dialect_name)
    lookups = Listed() if weights_table is None else Joined(weights_table)
    text = _Writer(card, dialect, lookups).select(table)
    if dialect.longest_query and len(text.encode()) > dialect.longest_query:
        remedy = "Use fewer columns." if weights_table else "Give weights_table for a short one."
        message = f"This query is longer than {dialect.title} allows. {remedy}"
        warnings.warn(message, ScoringWarning, stacklevel=3)
    return text


def weights_table(card: Scorecard) -> pd.DataFrame:
    """Every dialect looks up the same things, so any one of them tells which."""
    lookups = Joined("weights")
    _Writer(card, DIALECTS["duckdb"], lookups).select("rows")
    return lookups.frame()


def is_too_wide_to_list(card: Scorecard) -> bool:
    spellings = sum(
        len(card.weighted_levels(factor) if card.is_sparse else factor.spellings.exact)
        for factor in card.categories.values()
    )
    weights = sum(rule.weights.size for rule in card.rules if rule.discrete or rule.curves)
    return max(spellings, weights) > _MOST_LISTED


class _Writer:
    def __init__(self, card: Scorecard, dialect: Dialect, lookups: Lookups) -> None:
        self.card = card
        self.lookups = lookups
        self.query = Query(dialect, lookups)
        self._columns: dict[str, str] = {}
        self._factors: dict[Factor, str] = {}

    def select(self, table: str) -> str:
        card, query, dialect = self.card, self.query, self.query.dialect
        scored, misfits = self._scores()
        scores = ["0e0"] * len(card.classes)
        for index, score in zip(card.target.family.scored, scored, strict=True):
            scores[index] = score
        top = query.let(query.greatest(*scores))
        gaps = [query.greatest(f"{score} - {top}", _SMALLEST_EXPONENT) for score in scores]
        odds = [query.let(f"EXP({gap})") for gap in gaps]
        is_read = " AND ".join([f"{misfits} = 0", *self.lookups.conditions(dialect)])
        whole = query.let(when({is_read: total(odds)}))
        probabilities = [f"{each} / {whole}" for each in odds]

        labels = [query.literal(label) for label in card.classes]
        if card.target.positive is not None:
            choices = {f"{probabilities[1]} >= {real(card.threshold)}": labels[1]}
        else:
            choices = {f"{each} = 1": label for each, label in zip(odds, labels, strict=True)}
        prediction = when({f"{whole} IS NULL": "NULL", **choices}, labels[0])
        wanted = ["prediction", *(f"p_{label}" for label in card.classes)]
        names = dialect.new_names(wanted, card.origin.columns)
        return query.select(table, dict(zip(names, [prediction, *probabilities], strict=True)))

    def _scores(self) -> tuple[list[str], str]:
        """The score of each class that has weights, and how many cells couldn't be read."""
        query = self.query
        parts = [["0e0"] for _ in self.card.target.scored]
        misfits = "0"
        for rule in self.card.rules:
            for terms, part in zip(parts, self._contributions(rule), strict=True):
                terms.append(part)
            if query.is_crowded or rule is self.card.rules[-1]:
                parts = [[query.let(query.dialect.double.format(total(terms)))] for terms in parts]
                failures = [when({condition: 0}, 1) for condition in query.conditions]
                misfits = query.let(total([misfits, *failures]))
                query.start_afresh()
                self._columns.clear()
                self._factors.clear()
        return [terms[0] for terms in parts], misfits

    def _contributions(self, rule: Rule) -> list[str]:
        values = [self._factor(factor) for factor in rule.numeric]
        return [" * ".join([weight, *values]) for weight in self._weights(rule)]

    def _weights(self, rule: Rule) -> Sequence[str]:
        if not rule.discrete and not rule.curves:
            return [real(weight) for weight in rule.weights[:, 0]]
        keys = (rule.cells[:, None] * rule.points + np.arange(rule.points)).ravel()
        pairs = zip(keys.tolist(), rule.weights.T.tolist(), strict=True)
        listed = {float(key): tuple(weights) for key, weights in pairs if any(weights)}
        if not listed:
            return ["0e0"] * len(rule.weights)
        shape = [*rule.shape, *(len(curve.knots) for curve in rule.curves)]
        levels, corners = [self._factor(factor) for factor in rule.discrete], []
        for corner in product(*map(self._around, rule.curves)):
            cell, *others = (*levels, *(knot for knot, _ in corner))
            for code, size in zip(others, shape[1:], strict=True):
                cell = f"({cell} * {real(size)} + {code})"
            found = self.query.look_up(Lookup(listed), self.query.let(cell) if others else cell)
            shares = [share for _, share in corner]
            corners.append([" * ".join([f"COALESCE({each}, 0e0)", *shares]) for each in found])
        by_class = zip(*corners, strict=True)
        return [f"({total(terms)})" if rule.curves else terms[0] for terms in by_class]

    def _around(self, curve: Curve) -> list[tuple[str, str]]:
        """The knots on either side of a row, each with its share."""
        position = self._factor(curve)
        lower = self.query.let(f"FLOOR({position})")
        share = f"({position} - {lower})"
        upper = self.query.let(self.query.least(f"{lower} + 1", real(len(curve.knots) - 1)))
        return [(lower, f"(1 - {share})"), (upper, share)]

    def _factor(self, factor: Factor) -> str:
        if factor.column not in self._columns:
            self._columns[factor.column] = self.card.formats[factor.column].sql(self.query)
        if factor not in self._factors:
            value = self._columns[factor.column]
            if self.card.is_sparse and isinstance(factor, Category):
                encoded = factor.sql(value, self.query, self.card.weighted_levels(factor))
            else:
                encoded = factor.sql(value, self.query)
            self._factors[factor] = self.query.let(encoded)
        return self._factors[factor]
