"""Where a curve, ranges or a direction did not come out as asked."""

from collections.abc import Iterator

import numpy as np

from lrcore.features.factors import Number, Ranges
from lrcore.features.shapes import idle_edges
from lrcore.findings import Finding, Remedy
from lrcore.fitting.trained import Trained
from lrcore.phrases import quote
from lrcore.scoring.rules import scores
from lrcore.settings import Settings

_FLAT = 1e-6  # in log odds


def unshaped(trained: Trained, settings: Settings) -> Iterator[Finding]:
    for factor in dict.fromkeys(f for term in trained.problem.encoder.terms for f in term.factors):
        if isinstance(factor, Ranges):
            yield from idle_edges(factor, settings)
        elif isinstance(factor, Number) and (name := factor.column) in settings.smooth:
            message = f"{quote(name)} has too few values for a curve, so its effect is a line."
            yield Finding("no-curve", message, (name,))


def held_flat(trained: Trained, settings: Settings) -> Iterator[Finding]:
    if not settings.monotone or trained.stop != "converged":
        return
    cases, rules = trained.problem.cases.sample(1_000), trained.rules_for(trained.weights)
    for name, direction in settings.monotone.items():
        own = [rule for rule in rules if name in rule.columns]
        values = trained.problem.cases.numbers(name)
        if np.isnan(values).all():
            continue
        low, high = (
            scores(own, {**cases.values, name: np.full(len(cases), end)}, len(cases))
            for end in (np.nanmin(values), np.nanmax(values))
        )
        if np.abs(high - low).max() < _FLAT:
            others = {other: each for other, each in settings.monotone.items() if other != name}
            yield Finding(
                "held-flat",
                f"{quote(name)} is held to be {direction}, but the data show no such effect, so "
                "it has none.",
                (name,),
                "warning",
                (Remedy("Let it go either way", {"monotone": others}),),
            )
