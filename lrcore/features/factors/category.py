"""A category: one level for each value."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from lrcore.arrays import Ints
from lrcore.errors import InputError
from lrcore.features.factors.base import Discrete
from lrcore.lazy import cached_property
from lrcore.observations import Observations
from lrcore.phrases import quote, quoted
from lrcore.spelling import Spellings
from lrcore.sql.query import Query
from lrcore.sql.spellings import find_level
from lrcore.tables.levels import BLANK, Levels, shown

CategoryKind = Literal["category", "month", "weekday"]

POOLED = "(other)"


@dataclass(frozen=True, eq=False)
class Category(Discrete):
    kind: CategoryKind
    levels: tuple[str, ...]
    counts: tuple[float, ...]
    aliases: Mapping[str, int] = field(default_factory=dict)  # merged and pooled spellings
    form: Literal["category"] = "category"

    @classmethod
    def learn(
        cls, name: str, kind: CategoryKind, values: Levels, seen: Observations, min_count: int
    ) -> Self:
        tally = seen.unweighted.tally(values.codes, len(values.labels)).tolist()
        sizes = {label: size for label, size in zip(values.labels, tally, strict=True) if size}
        aliases = {alias: label for alias, label in values.aliases.items() if alias not in sizes}
        rare = [label for label, size in sizes.items() if size < min_count]
        if len(rare) > 1:
            pooled = POOLED
            while pooled in sizes:
                pooled += "*"
            sizes[pooled] = sum([sizes.pop(label) for label in rare])
            moved = dict.fromkeys(rare, pooled)
            aliases = moved | {alias: moved.get(label, label) for alias, label in aliases.items()}
        codes = {label: code for code, label in enumerate(sizes)}
        known = {alias: codes[label] for alias, label in aliases.items() if label in codes}
        return cls(name, kind, tuple(sizes), tuple(sizes.values()), known)

    @property
    def is_sound(self) -> bool:
        codes = range(len(self.levels))
        is_complete = len(set(self.levels)) == len(self.counts) == len(self.levels) > 0
        return is_complete and all(code in codes for code in self.aliases.values())

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings({**self.aliases, **{level: n for n, level in enumerate(self.levels)}})

    def code(self, label: str) -> int:
        code = self.spellings.find(label)
        return len(self.levels) if code is None else code

    def codes(self, values: Levels) -> Ints:
        if tuple(values.labels) == self.levels:
            return values.codes
        # Matching other spellings is slow, and of no use for a label that no row has.
        exact = self.spellings.exact
        codes = np.array([exact.get(label, -1) for label in values.labels], np.int32)
        if (unmatched := codes < 0).any():
            for place in np.flatnonzero(unmatched & (values.tally() > 0)).tolist():
                codes[place] = self.code(values.labels[place])
        return codes.take(values.codes)

    def label(self, code: int) -> str:
        return f"{self.name}={shown(self.levels[code])}"

    def reference(self, chosen: Mapping[str, str]) -> int:
        if (label := chosen.get(self.column)) is None:
            return super().reference(chosen)
        code = self.code(BLANK if label == shown(BLANK) else label)
        if code == len(self.levels):
            raise InputError(
                f"{quote(self.column)} has no level {quote(label)} to be its reference, only "
                f"{quoted(map(shown, self.levels), 10)}."
            )
        return code

    def python(self) -> str:
        return f"category({self.column!r}, levels={self.levels!r}, aliases={dict(self.aliases)!r})"

    def sql(self, value: str, query: Query, wanted: Container[int] | None = None) -> str:
        """Levels that aren't `wanted` may come out as unseen."""
        unseen = len(self.levels)
        return find_level(query, value, self.spellings, unseen, wanted or range(unseen))
