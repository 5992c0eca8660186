"""A fit's model, less whatever would point at a few of its rows.

A level that one row has is that row's own text, and its weight tells the row's outcome. The cells
of a cross list the combinations that occur. So those that few rows share are withheld.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Mask
from lrcore.errors import InputError
from lrcore.features.factors import Category, Discrete, Factor, Option
from lrcore.features.terms import Rows, grid_shape, joint
from lrcore.fitting.fit import Fit
from lrcore.model import Model
from lrcore.phrases import quote, quoted
from lrcore.scoring.rules import Rule
from lrcore.settings import Settings
from lrcore.spelling import level_key
from lrcore.tables.formats import Format
from lrcore.tables.lists import options_in

FEWEST_ROWS = 5


@dataclass(frozen=True, eq=False)
class Redaction:
    model: Model
    levels: int  # how many levels and options are withheld
    cells: int  # and how many combinations
    thinned: frozenset[str]  # the columns of the crosses that lost any
    rows: float  # that it was fitted to
    rows_scored_differently: float


def redact(fit: Fit) -> Redaction:
    model, cases = fit.model, fit.selection.cases
    seen, rows = cases.observations.unweighted, Rows(cases.values, len(cases))
    if few := [k for k, n in zip(model.classes, seen.class_sizes, strict=True) if n < FEWEST_ROWS]:
        raise InputError(
            f"Fewer than {FEWEST_ROWS} rows have the class {quoted(few)}, so the model's weights "
            "would give them away. Merge or leave out that class, or publish with the data."
        )
    factors = {factor: _public_factor(factor, fit) for factor in model.factors}
    rules, cells, thinned = [], 0, set[str]()
    for rule in model.rules:
        sizes = _cell_sizes(rule, rows, seen.sizes)
        kept = np.ones(len(rule.cells), bool)
        if rare := np.count_nonzero((sizes > 0) & (sizes < FEWEST_ROWS)):
            # An unseen level's cells go too: they are averages, from which the others would follow.
            kept = sizes >= FEWEST_ROWS
            cells += int(rare)
            thinned |= set(rule.columns)
        if public := _public_rule(rule, kept, factors):
            rules.append(public)

    needed = {name for rule in rules for name in rule.columns}
    named = needed | set(model.settings.targets)
    columns = [n if n in named else f"unused {i}" for i, n in enumerate(model.origin.columns, 1)]
    public_model = replace(
        model,
        rules=tuple(rules),
        settings=Settings(target=model.settings.target),
        origin=replace(model.origin, columns=tuple(columns)),
        formats={n: _without_strays(f, fit) for n, f in model.formats.items() if n in needed},
    )
    before, after = (each.probabilities(cases.values, len(cases)) for each in (model, public_model))
    return Redaction(
        public_model,
        sum(_names(old) - _names(new) for old, new in factors.items()),
        cells,
        frozenset(thinned),
        seen.total,
        seen.count(np.abs(after - before).max(axis=0) > 1e-12),
    )


def common_levels(factor: Category, is_common: Callable[[str], bool] = lambda _: False) -> Category:
    """Without its rare levels, and with only the other spellings that are common."""
    kept = [code for code, size in enumerate(factor.counts) if size >= FEWEST_ROWS]
    codes = {old: new for new, old in enumerate(kept)}
    return replace(
        factor,
        levels=tuple(factor.levels[code] for code in kept),
        counts=tuple(factor.counts[code] for code in kept),
        aliases={
            alias: codes[code]
            for alias, code in factor.aliases.items()
            if code in codes and is_common(alias)
        },
    )


def _public_factor(factor: Factor, fit: Fit) -> Factor | None:
    if isinstance(factor, Option):
        is_common = _common_texts(
            fit, factor.column, partial(options_in, separator=factor.separator)
        )
        spellings = tuple(filter(is_common, factor.spellings))
        return replace(factor, spellings=spellings) if spellings else None
    if not isinstance(factor, Category):
        return factor
    public = common_levels(factor, _common_texts(fit, factor.column, lambda cell: [cell]))
    if not public.levels:
        raise InputError(
            f"Every level of {quote(factor.column)} has fewer than {FEWEST_ROWS} rows, which it "
            "would give away. Leave that column out, or publish with the data."
        )
    return public


def _common_texts(fit: Fit, name: str, split: Callable[[str], list[str]]) -> Callable[[str], bool]:
    """Whether enough rows have a text in this column, as it was before any merging or pooling."""

    def key(text: str) -> str:
        return level_key(text).replace(" ", "").casefold()

    selection = fit.selection
    cells = selection.table[name].spellings[selection.positions]
    tally = selection.cases.observations.unweighted.tally(cells.codes, len(cells.labels))
    sizes: Counter[str] = Counter()
    for cell, size in zip(cells.labels, tally.tolist(), strict=True):
        sizes.update(dict.fromkeys(map(key, split(cell)), size))
    return lambda text: sizes[key(text)] >= FEWEST_ROWS


def _names(factor: Factor | None) -> int:
    return len(factor.levels) if isinstance(factor, Category) else int(isinstance(factor, Option))


def _cell_sizes(rule: Rule, rows: Rows, sizes: Floats) -> Floats:
    """The rows in each cell of a cross of levels or options, and zeros for any other rule."""
    options = [factor for factor in rule.factors if isinstance(factor, Option)]
    if len(rule.discrete) + len(options) < 2:
        return np.zeros(len(rule.cells))
    cells = rule.locate(rows) if rule.discrete else np.zeros(rows.length, int)
    return np.bincount(cells + 1, sizes * rows.product(options), len(rule.cells) + 1)[1:].astype(
        float
    )


def _public_rule(rule: Rule, kept: Mask, public: dict[Factor, Factor | None]) -> Rule | None:
    """Its `kept` cells, over the public factors' own numbering of their levels."""
    factors = tuple(filter(None, (public[factor] for factor in rule.factors)))
    codes = []
    for factor, old_codes in zip(rule.discrete, rule.codes, strict=True):
        levels = pd.Index(
            [*cast(Discrete, public[factor]).levels, None]
        )  # the last is the unseen one
        codes.append(levels.get_indexer([*factor.levels, None])[old_codes])
        kept = kept & (codes[-1] >= 0)
    if len(factors) < len(rule.factors) or not kept.any():
        return None
    cells = joint([each[kept] for each in codes], grid_shape(factors)) if codes else rule.cells
    weights = rule.weights.reshape(len(rule.weights), len(rule.cells), -1)[:, kept]
    return Rule(factors, cells.astype(np.int64), weights.reshape(len(weights), -1))


def _without_strays(format: Format, fit: Fit) -> Format:
    """Words that were met among numbers or dates are some row's own. They still score as blank."""
    if format.kind in ("category", "list"):
        return format
    return replace(format, blanks=fit.selection.table[format.column].blanks)
