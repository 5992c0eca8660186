"""What a model says, in the user's units: importance, effects in sentences, one row's reasons."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.analysis.probing import Probe, Value
from lrcore.arrays import Floats
from lrcore.features.factors import Number
from lrcore.fitting.fit import Fit
from lrcore.fitting.inference import Z_95
from lrcore.phrases import figure, listing, quote
from lrcore.scoring import notes
from lrcore.scoring.rules import scores
from lrcore.solvers import links

_SHUFFLED_ROWS = 3_000
_LARGEST_LOG_ODDS = 50.0


def importance(probe: Probe) -> pd.Series:
    """How far shuffling each column moves a row's predicted probabilities, on average."""
    cases, rules = probe.sample.sample(_SHUFFLED_ROWS), probe.fit.model.rules
    random = np.random.default_rng(0)
    if cases.counts is not None:
        cases = cases[random.choice(len(cases), _SHUFFLED_ROWS, p=cases.counts / cases.total)]
    whole, order, moves = (
        scores(rules, cases.values, len(cases)),
        random.permutation(len(cases)),
        {},
    )
    for name, values in cases.values.items():
        own = [rule for rule in rules if name in rule.columns]
        needed = {column: cases.values[column] for rule in own for column in rule.columns}
        change = scores(own, needed | {name: values[order]}, len(cases)) - scores(
            own, needed, len(cases)
        )
        gaps = links.probabilities(whole + change) - links.probabilities(whole)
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
    sentence: str


def effect(probe: Probe, name: str, label: str) -> Effect:
    """A column's effect on the odds of a class, measured on the model itself.

    A crossed column has no one effect, so its partners are held at stated values.
    """
    fit, target = probe.fit, probe.fit.model.target
    partners = [b if a == name else a for a, b in fit.settings.crosses if name in (a, b)]
    held: dict[str, Value] = {
        other: factor.levels[fit.contrasts.references[factor]]
        if (factor := probe.categories.get(other))
        else probe.typical[other]
        for other in partners
    }
    direction = np.ones(1)
    odds = f"the odds of {quote(f'{target.name} = {label}')}"
    if not target.is_binary:
        reference = fit.contrasts.reference_class
        direction = (
            np.eye(len(target.classes))[target.classes.index(label)]
            - np.eye(len(target.classes))[reference]
        )
        odds = f"the odds of {quote(label)} against {quote(target.classes[reference])}"

    change, values = _change(probe, name, held, direction)
    rows = probe.rows({name: values}, held)
    log_odds = float(np.diff(direction @ scores(fit.model.rules, rows.values, 2))[0])
    sentence = f"{change} multiplies {odds} by {_ratio(log_odds)}"
    if fit.inference.covariance is not None:
        combination = np.outer(direction, np.diff(probe.design(rows), axis=0)).reshape(1, -1)
        if (error := fit.inference.standard_errors(combination)[0]) > 0:
            sentence += f" ({_ratio(log_odds - Z_95 * error)} to {_ratio(log_odds + Z_95 * error)})"
    if held:
        stated = [
            quote(f"{other} = {probe.written(other, value)}") for other, value in held.items()
        ]
        sentence += f", where {listing(stated)}; elsewhere it differs"
    return Effect(
        name, math.exp(np.clip(log_odds, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS)), sentence + "."
    )


def _change(
    probe: Probe, name: str, held: Mapping[str, Value], direction: Floats
) -> tuple[str, list[Value]]:
    """The change of a column that its sentence is about: in words, and as from and to."""
    fit = probe.fit
    if factor := probe.categories.get(name):
        # Of all its levels, the one that matters most: far from the reference, and common.
        rows, reference = probe.rows({name: factor.levels}, held), fit.contrasts.references[factor]
        own = direction @ scores(
            [r for r in fit.model.rules if name in r.columns], rows.values, rows.length
        )
        matters = np.abs(own - own[reference]) * np.sqrt(factor.counts)
        matters[reference] = -1
        start, end = factor.levels[reference], factor.levels[int(matters.argmax())]
        named = quote(f"{factor.name} = {probe.written(name, end)}")
        return f"{named} rather than {quote(probe.written(name, start))}", [start, end]
    number = notes.plain_factors(fit.model).get(name)
    if name in fit.settings.binned or not isinstance(number, Number):
        low, high = probe.quantiles(name, [0.1, 0.9]).tolist()
        if low == high:
            low, high = probe.quantiles(name, [0.01, 0.99]).tolist()
        span = f"from {probe.written(name, low)} to {probe.written(name, high)}"
        return f"The effect of {quote(name)} bends; going {span}", [low, high]
    if number.is_two_valued:
        named = quote(f"{name} = {probe.written(name, number.high)}")
        return f"{named} rather than {probe.written(name, number.low)}", [number.low, number.high]
    step = step_of(number)
    unit = " days" if number.kind == "days" else ""
    return f"Each extra {figure(step)}{unit} of {quote(name)}", [number.mean, number.mean + step]


def _ratio(log_odds: float) -> str:
    ratio = math.exp(np.clip(log_odds, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS))
    return f"{ratio:.2f}" if 0.1 <= ratio < 10 else figure(ratio, 2)


def odds_ratios(fit: Fit, label: str, most: int) -> pd.DataFrame:
    """The clearest contrasts as log odds ratios, each number's for a round amount of it."""
    table, terms = fit.contrasts.table, fit.trained.problem.encoder.terms
    numbers = [[f for f in term.factors if isinstance(f, Number)] for term in terms]
    steps = np.array([math.prod(map(step_of, own)) for own in numbers])
    spreads = np.array([math.prod(number.scale for number in own) for own in numbers])
    has_factors = np.array([bool(term.factors) for term in terms])
    rows = table[
        (table["class"] == label)
        & table["note"].isin(["", "penalised"])
        & has_factors[table["owner"]]
    ]
    size = rows["estimate"].abs() * spreads[rows["owner"]] * np.sqrt(rows["cases"])
    clarity = (rows["estimate"].abs() / rows["std_error"]).fillna(size)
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


def break_down(probe: Probe, row: Mapping[str, Value], label: str) -> Breakdown:
    fit, rows = probe.fit, probe.rows({}, row)
    model = fit.model
    base, moves = notes.shares(model, rows)

    def log_odds(values: Floats) -> float:
        if model.target.is_binary:
            return float(values[0, 0])
        return float(
            values[model.classes.index(label), 0] - values[fit.contrasts.reference_class, 0]
        )

    values = probe.typical | dict(row)
    names = [
        " × ".join(f"{n} = {probe.written(n, values[n])}" for n in columns) for columns in moves
    ]
    shares = pd.Series([log_odds(each) for each in moves.values()], names, float)
    probabilities = links.probabilities(scores(model.rules, rows.values, 1))[:, 0]
    return Breakdown(
        pd.Series(probabilities, model.classes),
        log_odds(base),
        shares.sort_values(key=abs, ascending=False),
    )
