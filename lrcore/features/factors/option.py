"""One of the options that a cell may list, such as the Phone of `Email;Phone`."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from lrcore import limits
from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.features.factors.base import Numeric
from lrcore.features.factors.category import POOLED
from lrcore.observations import Observations
from lrcore.phrases import quote
from lrcore.spelling import has_option, level_key, tidy
from lrcore.sql.expressions import when
from lrcore.sql.query import Query
from lrcore.tables import lists
from lrcore.tables.levels import Levels


@dataclass(frozen=True, eq=False)
class Option(Numeric):
    """1 where the cell lists it, else 0."""

    kind: Literal["list"]
    option: str
    separator: str
    spellings: tuple[str, ...]  # without spaces
    form: Literal["option"] = "option"

    @classmethod
    def learn(cls, name: str, cells: Levels, seen: Observations, min_count: int) -> list[Self]:
        """One for each option that occurs. The aliases of `cells` merge options."""
        separator = lists.likeliest_separator(cells.labels)
        if any(separator in old + new for old, new in cells.aliases.items()):
            raise InputError(f"{quote(name)} holds lists. Merge single options, not whole cells.")
        merges = {level_key(old): new for old, new in cells.aliases.items()}
        sizes: dict[str, Counter[str]] = defaultdict(Counter)  # by key, then by label
        spellings: dict[str, set[str]] = defaultdict(set)
        tally = seen.unweighted.tally(cells.codes, len(cells.labels)).tolist()
        for cell, size in zip(cells.labels, tally, strict=True):
            for typed in lists.options_in(cell, separator) if size else ():
                label = merges.get(level_key(typed), tidy(typed))
                key = level_key(label).replace(" ", "")
                sizes[key][label] += size
                spellings[key] |= _spellings(typed)
        for old, new in cells.aliases.items():
            spellings[level_key(new).replace(" ", "")] |= _spellings(old)

        options = {sizes[key].most_common(1)[0][0]: key for key in sorted(sizes, key=_in_order)}
        found = {label: spellings[key] for label, key in options.items()}
        rare = [label for label, key in options.items() if sizes[key].total() < min_count]
        if len(rare) > 1:
            found[POOLED] = set().union(*map(found.pop, rare), found.get(POOLED, ()))
        if len(found) > limits.MAX_OPTIONS:
            raise InputError(
                f"{quote(name)} lists {len(found):,} different options, and the limit is "
                f"{limits.MAX_OPTIONS}. Pool the rare ones with min_count, or leave it out."
            )
        return [
            cls(name, "list", label, separator, tuple(sorted(texts)))
            for label, texts in found.items()
        ]

    @property
    def name(self) -> str:
        return f"{self.column} has {self.option}"

    @property
    def is_sound(self) -> bool:
        are_single = all(text and self.separator not in text for text in self.spellings)
        return self.separator in tuple(lists.SEPARATORS) and bool(self.spellings) and are_single

    def values(self, cells: Levels, out: Floats) -> Floats:
        flags = [has_option(cell, self.separator, self.spellings) for cell in cells.labels]
        return np.array(flags, float).take(cells.codes, out=out)

    def python(self) -> str:
        return f"partial(has_option, separator={self.separator!r}, spellings={self.spellings!r})"

    def sql(self, value: str, query: Query) -> str:
        mark = query.literal(self.separator)
        cell = f"{mark} || {query.replace(value, [(' ', '')])} || {mark}"
        parts = (self.separator + text + self.separator for text in self.spellings)
        return when({f"{query.position(f'({cell})', part)} > 0": "1e0" for part in parts}, "0e0")


def _spellings(typed: str) -> set[str]:
    """A column whose cells each hold one code may be stored as floats."""
    text = typed.replace(" ", "")
    return {text, f"{text}.0"} if text.isdecimal() else {text}


def _in_order(key: str) -> tuple[int, str]:
    return int(key) if key.isdecimal() else -1, key.casefold()
