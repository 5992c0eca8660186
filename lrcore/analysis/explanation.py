"""What a model says, in the user's units: importance, effects in sentences, one row's reasons."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.analysis.probing import ModelProbe, Probe, Value
from lrcore.arrays import Floats
from lrcore.features.factors import Number
from lrcore.features.terms import Rows
from lrcore.fitting.fit import Fit
from lrcore.fitting.profile import Z_95
from lrcore.phrases import figure, listing, quote
from lrcore.scoring import reasons
from lrcore.scoring.rules import scores

_SHUFFLED_ROWS = 3_000
_LARGEST_LOG_ODDS = 50.0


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


def step_of(number: Number) -> float:
    """A round amount of a number, near its usual spread, to state its effect for."""
    if number.is_two_valued:
        return number.high - number.low
    step = 10.0 ** math.floor(math.log10(number.scale))
    return (
        max(step, 1.0)
        if number.low % 1 == number.high % 1 == 0 and number.high - number.low > 1
        else step
    )


@dataclass(frozen=True)
class Effect:
    column: str
    odds_ratio: float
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
    fit, target = probe.fit, probe.fit.model.target
    direction = _against_reference(probe, label)
    odds = f"the odds of {target.odds(label, fit.contrasts.reference_class, quote)}"
    partners = fit.settings.partners_of(name)
    held = {other: _contrasting_values(probe, other)[0] for other in partners}
    change, values = _change(probe, name, held, direction)

    def log_odds(where: Mapping[str, Value]) -> float:
        rows = probe.rows({name: values}, where)
        return float(np.diff(direction @ scores(fit.model.rules, rows.values, 2))[0])

    def stated(where: Mapping[str, Value]) -> tuple[str, bool]:
        """In words, and whether it could be chance."""
        text, is_chance = _ratio(log_odds(where)), False
        if fit.inference.covariance is not None:
            change = np.diff(probe.design(probe.rows({name: values}, where)), axis=0)
            combination = np.outer(direction, change).reshape(1, -1)
            _, (low,), (high,), _ = fit.intervals.best(combination)
            if low < high:
                text += f" ({_ratio(low)} to {_ratio(high)})"
                is_chance = low < 0 < high
            else:
                error = fit.inference.standard_errors(combination)[0]
                is_chance = abs(log_odds(where)) < Z_95 * error
        if partners:
            text += f" where {condition(partners[0], where)}"
        return text, is_chance

    def condition(other: str, where: Mapping[str, Value]) -> str:
        return quote(f"{probe.title(other)} = {probe.written(other, where[other])}")

    contexts, first = [held], log_odds(held)
    if partners and (others := _contrasting_values(probe, partners[0])[1:]):
        options = [held | {partners[0]: value} for value in others]
        contexts.append(max(options, key=lambda where: abs(log_odds(where) - first)))
    texts, chances = zip(*map(stated, contexts), strict=True)
    sentence = f"{change} multiplies {odds} by {', and by '.join(texts)}"
    if partners[1:]:
        sentence += f", given {listing([condition(other, held) for other in partners[1:]])}"
    sentence += ", which could be chance." if all(chances) else "."
    ratio = math.exp(np.clip(first, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS))
    return Effect(name, ratio, not all(chances), sentence)


def _against_reference(probe: ModelProbe, label: str) -> Floats:
    """From scores to this class's log-odds against the reference class."""
    target = probe.model.target
    return target.family.contrasts(probe.reference_class)[target.classes.index(label)]


def _contrasting_values(probe: Probe, name: str) -> list[Value]:
    """A category's reference and then its common levels, or a number's low and high value."""
    if factor := probe.categories.get(name):
        reference = factor.levels[factor.reference(probe.fit.settings.reference)]
        return list(dict.fromkeys([reference, *probe.axis(name, 4).values]))
    return list(dict.fromkeys(probe.quantiles(name, [0.1, 0.9]).tolist()))


def _change(
    probe: Probe, name: str, held: Mapping[str, Value], direction: Floats
) -> tuple[str, list[Value]]:
    """The change of a column that its sentence is about: in words, and as from and to."""
    fit, title = probe.fit, probe.title(name)
    if options := fit.model.options.get(name):
        # Of all its options, the one that moves the scores most.
        cells = ["", *(option.spellings[0] for option in options)]
        rows = probe.rows({name: cells}, held)
        log_odds = direction @ scores(fit.model.rules, rows.values, rows.length)
        sample = Rows(probe.sample.values, len(probe.sample))
        spreads = [sample.product([option]).std() for option in options]
        chosen = int(np.argmax(np.abs(log_odds[1:] - log_odds[0]) * spreads))
        return f"{quote(options[chosen].option)} in {quote(title)}", ["", cells[1 + chosen]]
    if factor := probe.categories.get(name):
        # Of all its levels, the one that matters most: far from the reference, and common.
        rows, reference = (
            probe.rows({name: factor.levels}, held),
            factor.reference(fit.settings.reference),
        )
        log_odds = direction @ scores(
            [r for r in fit.model.rules if name in r.columns], rows.values, rows.length
        )
        matters = np.abs(log_odds - log_odds[reference]) * np.sqrt(factor.counts)
        matters[reference] = -1
        start, end = factor.levels[reference], factor.levels[int(matters.argmax())]
        named = quote(f"{probe.axis(name).name} = {probe.written(name, end)}")
        return f"{named} rather than {quote(probe.written(name, start))}", [start, end]
    if name in fit.settings.shaped:
        low, high = probe.quantiles(name, [0.1, 0.9]).tolist()
        if low == high:
            low, high = probe.quantiles(name, [0.01, 0.99]).tolist()
        span = f"from {probe.written(name, low)} to {probe.written(name, high)}"
        return f"The effect of {quote(title)} bends; going {span}", [low, high]
    number = next(n for rule in fit.model.rules for n in rule.numbers if n.column == name)
    if number.is_two_valued:
        named = quote(f"{title} = {probe.written(name, number.high)}")
        return f"{named} rather than {probe.written(name, number.low)}", [number.low, number.high]
    step = step_of(number)
    unit = " days" if number.kind == "days" else ""
    low = min(number.mean, number.high - step)  # a bounded number has no effect past its range
    return f"Each extra {figure(step)}{unit} of {quote(title)}", [low, low + step]


def _ratio(log_odds: float) -> str:
    ratio = math.exp(np.clip(log_odds, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS))
    if 0 < abs(log_odds) < 0.005:  # 1.00 would hide which way it goes
        return f"{ratio:.4f}"
    return f"{ratio:.2f}" if 0.1 <= ratio < 10 else figure(ratio, 2)


def odds_ratios(fit: Fit, label: str, most: int) -> pd.DataFrame:
    """The clearest contrasts as log odds ratios, each number's for a round amount of it."""
    table, terms = fit.contrasts.table, fit.trained.problem.encoder.terms
    steps = np.array([math.prod(map(step_of, term.numbers)) for term in terms])
    spreads = np.array([math.prod(number.scale for number in term.numbers) for term in terms])
    has_factors = np.array([bool(term.factors) for term in terms])
    rows = table[(table["class"] == label) & (table["note"] == "") & has_factors[table["owner"]]]
    size = rows["estimate"].abs() * spreads[rows["owner"]] * np.sqrt(rows["cases"])
    clarity = (rows["estimate"].abs() / rows["std_error"]).fillna(size * 0.4)  # about √(p(1 - p))
    rows = rows.loc[clarity.nlargest(most).index]
    step = steps[rows["owner"]]
    scaled = rows[["estimate", "ci_low", "ci_high"]].mul(step, axis=0)
    names = [
        term if each == 1 else f"{term} (per {figure(each)})"
        for term, each in zip(rows["term"], step, strict=True)
    ]
    return (
        scaled.clip(-_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS)
        .assign(term=names)
        .sort_values("estimate")
    )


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
