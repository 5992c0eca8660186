"""A fit's model, less whatever would point at a few of its rows.

A level that one row has is that row's own text, and its weight tells the row's outcome. The cells
of a cross list the combinations that occur. A column that is 1 in a single row is such a level by
another name. So those that few rows share are withheld.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Mask
from lrcore.errors import InputError
from lrcore.features.factors import Category, Discrete, Factor, Missing, Numeric, Option, Ranges
from lrcore.features.terms import Rows, grid_shape, joint
from lrcore.fitting.fit import Fit
from lrcore.model import Model
from lrcore.observations import Observations
from lrcore.phrases import quote, quoted
from lrcore.scoring.rules import Rule
from lrcore.settings import Settings
from lrcore.spelling import level_key
from lrcore.tables.column import Values
from lrcore.tables.formats import Format
from lrcore.tables.levels import Levels
from lrcore.tables.lists import options_in

FEWEST_ROWS = 5


@dataclass(frozen=True, eq=False)
class Redaction:
    model: Model
    levels: int  # how many are withheld, with options and blanks
    cells: int
    columns: int
    thinned: frozenset[str]  # the columns of the crosses that lost cells or a factor
    rows: float  # that it was fitted to
    rows_scored_differently: float

    @property
    def is_far_from_whole(self) -> bool:
        """Whether the whole model's held-out results may no longer describe it."""
        return self.rows_scored_differently > self.rows / 10


def redact(fit: Fit) -> Redaction:
    model, cases = fit.model, fit.selection.cases
    seen, rows = cases.observations.unweighted, Rows(cases.values, len(cases))
    if few := [k for k, n in zip(model.classes, seen.class_sizes, strict=True) if n < FEWEST_ROWS]:
        raise _too_few(f"have the class {quoted(few)}", "Merge it or leave it out")
    lone = {name for name in model.kinds if _hardly_varies(cases.values[name], seen)}
    factors = {
        factor: _usual(factor, rows) if factor.column in lone else _public_factor(factor, fit, rows)
        for factor in model.factors
    }
    rules, cells, thinned = [], 0, set[str]()
    for rule in model.rules:
        sizes = _cell_sizes(rule, rows, seen.sizes)
        rare = int(np.count_nonzero((sizes > 0) & (sizes < FEWEST_ROWS)))
        cells += rare
        if rare or (rule.is_cross and lone.intersection(rule.columns)):
            thinned |= set(rule.columns)
        # An unseen level's cells go too: they are averages, from which the others would follow.
        kept = sizes >= FEWEST_ROWS if rare else np.ones(len(sizes), bool)
        if public := _public_rule(rule, kept, factors):
            rules.append(public)

    if not rules:
        raise _too_few("have each combination", "Give it main effects")
    needed = {name for rule in rules for name in rule.columns}
    named = needed | set(model.settings.targets)
    columns = [n if n in named else f"unused {i}" for i, n in enumerate(model.origin.columns, 1)]
    public_model = replace(
        model,
        rules=tuple(rules),
        settings=Settings(target=model.settings.target, penalty=model.settings.penalty),
        origin=replace(model.origin, columns=tuple(columns)),
        formats={n: _without_strays(f, fit) for n, f in model.formats.items() if n in needed},
    )
    before, after = (each.probabilities(cases.values, len(cases)) for each in (model, public_model))
    return Redaction(
        public_model,
        sum(_names(old) - _names(new) for old, new in factors.items() if old.column not in lone),
        cells,
        len(lone),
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


def _hardly_varies(values: Values, seen: Observations) -> bool:
    """Whether it is a number that few rows have, or one that differs in only a few."""
    if isinstance(values, Levels):
        return False
    sizes = seen.tally(pd.factorize(values)[0] + 1, 2)[1:]  # of each value but blank
    return sizes.sum() < FEWEST_ROWS or 0 < sizes.sum() - sizes.max() < FEWEST_ROWS


def _usual(factor: Factor, rows: Rows) -> float:
    """The value that nearly every row has, which takes the place of a withheld factor."""
    if not isinstance(factor, Numeric):
        raise _too_few(f"differ from the rest in {quote(factor.column)}", "Leave that column out")
    return float(np.median(rows.product([factor])))


def _public_factor(factor: Factor, fit: Fit, rows: Rows) -> Factor | float:
    seen, name = fit.selection.cases.observations.unweighted, factor.column
    match factor:
        case Option():
            is_common = _common_texts(fit, name, partial(options_in, separator=factor.separator))
            spellings = tuple(filter(is_common, factor.spellings))
            return replace(factor, spellings=spellings) if spellings else 0.0
        case Missing() if seen.sum(rows.product([factor])) < FEWEST_ROWS:
            return 0.0
        case Category():
            public = common_levels(factor, _common_texts(fit, name, lambda cell: [cell]))
            if not public.levels:
                raise _too_few(f"have each level of {quote(name)}", "Leave that column out")
            return public
        case Ranges() if min(factor.counts) < FEWEST_ROWS:
            ranges = len(factor.edges) + 1  # any level past them is blank
            if min(factor.counts[:ranges]) < FEWEST_ROWS:
                raise _too_few(f"fall in a range of {quote(name)}", "Make its ranges wider")
            return replace(factor, levels=factor.levels[:ranges], counts=factor.counts[:ranges])
    return factor


def _too_few(what: str, remedy: str) -> InputError:
    return InputError(
        f"Fewer than {FEWEST_ROWS} rows {what}, so the model would give them away. {remedy}, or "
        "publish with the data."
    )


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


def _names(factor: Factor | float) -> int:
    return len(factor.levels) if isinstance(factor, Discrete) else int(isinstance(factor, Factor))


def _cell_sizes(rule: Rule, rows: Rows, sizes: Floats) -> Floats:
    """The rows in each cell of a cross of levels or options, and zeros for any other rule."""
    options = [factor for factor in rule.factors if isinstance(factor, Option)]
    if len(rule.discrete) + len(options) < 2:
        return np.zeros(len(rule.cells))
    cells = rule.locate(rows) if rule.discrete else np.zeros(rows.length, int)
    tally = np.bincount(cells + 1, sizes * rows.product(options), len(rule.cells) + 1)
    return tally[1:].astype(float)  # the first is of rows in no cell


def _public_rule(rule: Rule, kept: Mask, public: dict[Factor, Factor | float]) -> Rule | None:
    """Its `kept` cells, over the public factors' own numbering of their levels."""
    parts = [public[factor] for factor in rule.factors]
    factors = tuple(part for part in parts if isinstance(part, Factor))
    scale = math.prod(part for part in parts if isinstance(part, float))
    codes = []
    for factor, old_codes in zip(rule.discrete, rule.codes, strict=True):
        levels = pd.Index([*cast(Discrete, public[factor]).levels, None])  # None is unseen
        codes.append(levels.get_indexer([*factor.levels, None])[old_codes])
        kept = kept & (codes[-1] >= 0)
    if not scale or not kept.any():
        return None
    cells = joint([each[kept] for each in codes], grid_shape(factors)) if codes else rule.cells
    weights = rule.weights.reshape(len(rule.weights), len(rule.cells), -1)[:, kept]
    return Rule(factors, cells.astype(np.int64), scale * weights.reshape(len(weights), -1))


def _without_strays(format: Format, fit: Fit) -> Format:
    """Words that were met among numbers or dates are some row's own. They still score as blank."""
    if format.kind in ("category", "list"):
        return format
    return replace(format, blanks=fit.selection.table[format.column].blanks)
