"""What a model says, in the user's units: importance, effects in sentences, one row's reasons."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.analysis.probing import ModelProbe, Probe, Value
from lrcore.arrays import Floats
from lrcore.fitting.effects.odds_ratios import as_ratios
from lrcore.fitting.fit import Fit
from lrcore.phrases import equals, figure, listing, quote
from lrcore.scoring import reasons
from lrcore.scoring.rules import scores

ABOUT_MARGINS = (
    "Each is the change in probability, averaged over all the cases: for a level, from the "
    "reference to it; for a number, its slope times the stated amount."
)
ABOUT_CURVES = (
    "Lines and diamonds are the model, with any 95% band, and the other columns at their median or "
    "most frequent value. Rings are the observed rates, in which the other columns vary too."
)

_SHUFFLED_ROWS = 3_000
_ROWS_IN_TURN = 4


def importance(probe: Probe) -> pd.Series:
    """How far shuffling each column moves a row's predicted probabilities, on average."""
    cases, model = probe.sample.sample(_SHUFFLED_ROWS), probe.fit.model
    random, seen = np.random.default_rng(0), cases.observations
    if np.ptp(seen.sizes):
        cases = cases[random.choice(len(seen), _SHUFFLED_ROWS, p=seen.sizes / seen.total)]
    whole, order = scores(model.rules, cases.values, len(cases)), random.permutation(len(cases))
    unshuffled, moves = model.target.family.probabilities(whole), {}
    for name, values in cases.values.items():
        if not (rules := [rule for rule in model.rules if name in rule.columns]):
            continue  # the lasso dropped it
        before = {column: cases.values[column] for rule in rules for column in rule.columns}
        after = before | {name: values[order]}
        change = scores(rules, after, len(cases)) - scores(rules, before, len(cases))
        gaps = model.target.family.probabilities(whole + change) - unshuffled
        moves[name] = np.abs(gaps).sum(axis=0).mean() / 2
    return pd.Series(moves, dtype=float).sort_values(ascending=False, kind="stable")


@dataclass(frozen=True)
class Effect:
    column: str
    is_clear: bool  # False where its interval includes no effect
    sentence: str


def main_effects(probe: Probe, ranking: pd.Series, label: str, most: int) -> list[Effect]:
    """Those of the most important columns, with the clear ones first."""
    # A level can be too rare to show in the ranking's sample, and still have an effect.
    rules = probe.fit.model.rules
    acting = {name for rule in rules if np.abs(rule.weights).max() > 1e-9 for name in rule.columns}
    names = [name for name in ranking.index if name in acting][: 2 * most]
    effects = [effect(probe, name, label) for name in names]
    return sorted(effects, key=lambda each: not each.is_clear)[:most]


def effect(probe: Probe, name: str, label: str) -> Effect:
    """A column's effect on the odds of a class, measured on the model itself.

    A crossed column has no one effect, so it is given for two values of its first partner.
    """
    fit, direction = probe.fit, _against_reference(probe, label)
    odds = f"the odds of {probe.odds(label, quote)}"
    kept = fit.contrasts.partners_of(name)
    partners = [other for other in fit.settings.partners_of(name) if other in kept]
    held = {other: _contrasting_values(probe, other)[0] for other in partners}
    change, values, stretch = _change(probe, name, held, direction)

    def log_odds(where: Mapping[str, Value]) -> float:
        rows = probe.rows({name: values}, where)
        return stretch * float(np.diff(direction @ scores(fit.model.rules, rows.values, 2))[0])

    def stated(where: Mapping[str, Value]) -> tuple[str, bool]:
        """In words, and whether it could be chance."""
        text, is_chance = _ratio(log_odds(where)), False
        if fit.inference.covariance is not None:
            change = np.diff(probe.design(probe.rows({name: values}, where)), axis=0)
            combination = np.outer(direction, stretch * change).reshape(1, -1)
            _, (low,), (high,), _ = fit.intervals.best(combination)
            if low < high:
                text += f" ({_ratio(low)} to {_ratio(high)})"
                is_chance = low < 0 < high
            else:
                error = fit.inference.standard_errors(combination)[0]
                is_chance = abs(log_odds(where)) < fit.inference.critical * error
        if partners:
            text += f" where {condition(partners[0], where)}"
        return text, is_chance

    def condition(other: str, where: Mapping[str, Value]) -> str:
        ranges = {point.value: point.text for point in probe.fit.variables[other].points}
        text = (
            ranges[where[other]]
            if other in fit.settings.binned
            else probe.written(other, where[other])
        )
        return quote(equals(probe.title(other), text))

    contexts, first = [held], log_odds(held)
    if partners and (others := _contrasting_values(probe, partners[0])[1:]):
        options = [held | {partners[0]: value} for value in others]
        contexts.append(max(options, key=lambda where: abs(log_odds(where) - first)))
    texts, chances = zip(*map(stated, contexts), strict=True)
    sentence = f"{change} multiplies {odds} by {', and by '.join(texts)}"
    if partners[1:]:
        sentence += f", given {listing([condition(other, held) for other in partners[1:]])}"
    sentence += ", which could be chance." if all(chances) else "."
    return Effect(name, not all(chances), sentence)


def _against_reference(probe: ModelProbe, label: str) -> Floats:
    """From scores to this class's log-odds against the reference class."""
    target = probe.model.target
    return target.family.contrasts(probe.reference_class)[target.classes.index(label)]


def _contrasting_values(probe: Probe, name: str) -> list[Value]:
    """A category's reference and then its common levels, or a number's low and high value."""
    if factor := probe.categories.get(name):
        reference = factor.levels[factor.reference(probe.fit.settings.reference)]
        return list(dict.fromkeys([reference, *probe.axis(name, 4).values]))
    if name in probe.fit.settings.binned:
        variable = probe.fit.variables[name]
        return list(dict.fromkeys(point.value for point in (variable.usual, *variable.strata)))
    return list(
        probe.fit.codebook.at.get(name) or dict.fromkeys(probe.quantiles(name, [0.1, 0.9]).tolist())
    )


def _change(
    probe: Probe, name: str, held: Mapping[str, Value], direction: Floats
) -> tuple[str, list[Value], float]:
    """The change that a column's sentence is about: in words, from and to, and how many times."""
    fit, title, variable = probe.fit, probe.title(name), probe.fit.variables[name]
    start, points = variable.reference, variable.points
    if variable.form == "line" and (amount := variable.amount):
        size = fit.codebook.per.get(name) or amount.step
        words = " ".join(filter(None, [f"{size:,.12g}", amount.unit, "of", quote(amount.title)]))
        stretch = points[0].stretch * size / amount.size
        return f"Each extra {words}", [start.value, points[0].value], stretch
    rows = probe.rows({name: [start.value, *(point.value for point in points)]}, held)
    rules = [rule for rule in fit.model.rules if name in rule.columns]
    first, *others = direction @ scores(rules, rows.values, rows.length)
    gaps = np.array(others) - first
    if variable.form == "curve":
        # From its lowest point to its highest, as the two ends of a U may be level.
        start, end = (points[index] for index in sorted([gaps.argmin(), gaps.argmax()]))
        taking = "Along its curve, taking" if name in fit.settings.smooth else "Taking"
        words = f"{taking} {quote(title)} from {start.text} to {end.text}"
        return words, [start.value, end.value], 1
    # Of all its levels, the one that matters most: far from the reference, and common.
    seen, is_list = fit.selection.cases.observations, variable.form == "options"
    shares = np.array([seen.count(point.rows()) / seen.total for point in points if point.rows])
    matters = np.abs(gaps) * np.sqrt(shares * (1 - shares) if is_list else shares)
    matters[[point is start for point in points]] = -1
    end = points[int(matters.argmax())]
    words = (
        f"{quote(end.text)} in {quote(title)}"
        if is_list
        else f"{quote(equals(probe.axis(name).name, end.text))} rather than {quote(start.text)}"
    )
    return words, [start.value, end.value], 1


def _ratio(log_odds: float) -> str:
    ratio = float(as_ratios(log_odds))
    if 0 < abs(log_odds) < 0.005:  # 1.00 would hide which way it goes
        return f"{ratio:.4f}"
    return f"{ratio:.2f}" if 0.1 <= ratio < 10 else figure(ratio, 2)


def _leading(rows: pd.DataFrame, sizes: pd.Series, ranking: pd.Series, most: int) -> pd.DataFrame:
    """By their columns' importance. A column of many levels leaves room for the others."""
    places = ranking.index.get_indexer(rows["column"])
    within = sizes.groupby(rows["column"]).rank(method="first", ascending=False).to_numpy()
    kept = np.sort(np.lexsort((within, places, (within - 1) // _ROWS_IN_TURN))[:most])
    return rows.iloc[kept[np.argsort(places[kept], kind="stable")]]


def odds_ratios(fit: Fit, ranking: pd.Series, label: str, most: int) -> pd.DataFrame:
    """The leading rows of `fit.table()` for this class, without what takes a refit."""
    names = [name for name in ranking.index if name in fit.variables][: 2 * most]
    table = fit.odds_ratios.adjusted(fit.variables, names)
    rows = table[(table["class"] == label) & (table["note"] == "")]
    sizes = np.log(rows["odds_ratio"].astype(float)).abs() * rows["cases"].fillna(1) ** 0.5
    return _leading(rows, sizes, ranking, most)


def margins_in_words(
    fit: Fit, effects: pd.DataFrame, ranking: pd.Series, label: str, most: int
) -> pd.DataFrame:
    """The leading marginal effects on this class, in points and for the stated amounts."""
    stated: dict[tuple[str, str], tuple[str, float]] = {}
    for name, variable in fit.variables.items():
        stated |= {(name, point.term): (variable.change(point), 1.0) for point in variable.listed}
        if amount := variable.amount:
            stated[name, amount.term] = amount.heading, amount.size
    rows = effects[effects["class"] == label].dropna(subset="effect")
    found = [stated[key] for key in zip(rows["column"], rows["term"], strict=True)]
    names, amounts = [name for name, _ in found], [amount for _, amount in found]
    figures = ["effect", "std_error", "ci_low", "ci_high"]
    rows = rows.assign(term=names, **rows[figures].mul(100 * np.array(amounts), axis=0))
    clarity = (rows["effect"] / rows["std_error"]).fillna(rows["effect"]).abs()
    return _leading(rows, clarity, ranking, most)


@dataclass(frozen=True)
class Breakdown:
    """One prediction's log-odds for a class, as an average row's plus each term's share."""

    probabilities: pd.Series
    base: float
    shares: pd.Series  # largest first


def break_down(probe: ModelProbe, row: Mapping[str, Value], label: str) -> Breakdown:
    model, rows = probe.model, probe.rows({}, row)
    base, moves = reasons.shares(model, rows)
    direction = _against_reference(probe, label)
    values = probe.typical | dict(row)
    names = [
        " × ".join(f"{probe.title(n)} = {probe.written(n, values[n])}" for n in columns)
        for columns in moves
    ]
    shares = pd.Series([direction @ each[:, 0] for each in moves.values()], names, float)
    return Breakdown(
        pd.Series(model.probabilities(dict(rows.values), 1)[:, 0], model.classes),
        float(direction @ base[:, 0]),
        shares.sort_values(key=abs, ascending=False),
    )
