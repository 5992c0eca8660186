"""Where a curve, ranges, a direction or a large cross may not be what was meant."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from lrcore.features.factors import Number, Ranges
from lrcore.features.shapes import idle_edges
from lrcore.findings import Finding, Remedy
from lrcore.fitting.trained import Trained
from lrcore.phrases import quote, quoted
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


def missing_margins(trained: Trained, settings: Settings) -> Iterator[Finding]:
    """Without its smaller crosses, a cross of numbers changes with where their zeros lie."""
    crosses = set(map(frozenset, settings.crosses))
    lacking, named = {}, dict[tuple[str, ...], None]()
    for term in trained.problem.encoder.terms:
        if len(term.factors) > 2 and term.numbers and not term.curves:
            sizes = range(2, len(term.columns))
            smaller = (each for size in sizes for each in combinations(term.columns, size))
            for cross in smaller:
                if frozenset(cross) not in crosses:
                    lacking[frozenset(cross)], named[term.columns] = cross, None
    if lacking and not settings.searched:
        yield Finding(
            "missing-crosses",
            f"The model has {quoted(map(' × '.join, named))} but not "
            f"{quoted(map(' × '.join, lacking.values()))}. As a rule the smaller crosses belong in "
            "it too, or its effects depend on where a number's zero lies.",
            tuple(dict.fromkeys(sum(named, ()))),
            remedies=(Remedy("Add them", {"crosses": (*settings.crosses, *lacking.values())}),),
        )


def held_flat(trained: Trained, settings: Settings) -> Iterator[Finding]:
    if not settings.monotone or trained.stop != "converged":
        return
    cases, rules = trained.problem.cases.sample(1_000), trained.rules_for(trained.weights)

    def is_flat(name: str) -> bool:
        own = [rule for rule in rules if name in rule.columns]
        values = trained.problem.cases.numbers(name)
        if np.isnan(values).all():
            return False
        low, high = (
            scores(own, {**cases.values, name: np.full(len(cases), end)}, len(cases))
            for end in (np.nanmin(values), np.nanmax(values))
        )
        return bool(np.abs(high - low).max() < _FLAT)

    flat = list(filter(is_flat, settings.monotone))
    # One remedy for them all: many findings become one, and their remedies would undo each other.
    others = {name: way for name, way in settings.monotone.items() if name not in flat}
    remedy = Remedy(f"Let {quoted(flat, 2)} go either way", {"monotone": others})
    for name in flat:
        yield Finding(
            "held-flat",
            f"{quote(name)} is held to be {settings.monotone[name]}, but the data show no such "
            "effect, so it has none.",
            (name,),
            "warning",
            (remedy,),
        )
