"""A category: one level for each value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from lrcore.arrays import Ints
from lrcore.errors import InputError
from lrcore.features.factors.base import Discrete, Sql
from lrcore.lazy import cached_property
from lrcore.observations import Observations
from lrcore.phrases import quote, quoted
from lrcore.spelling import ignores_case, level_key
from lrcore.tables.dates import MONTHS, WEEKDAYS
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
        tally = seen.tally(values.codes, len(values.labels)).tolist()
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
    def spellings(self) -> dict[str, int]:
        return {**self.aliases, **{level: code for code, level in enumerate(self.levels)}}

    @cached_property
    def keys(self) -> dict[str, int]:
        return {level_key(spelling): code for spelling, code in self.spellings.items()}

    def code(self, label: str) -> int:
        code = self.spellings.get(label)
        return self.keys.get(level_key(label), len(self.levels)) if code is None else code

    def codes(self, values: Levels) -> Ints:
        if tuple(values.labels) == self.levels:
            return values.codes
        return np.array([self.code(label) for label in values.labels], np.int32).take(values.codes)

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
        aliases = {alias: self.levels[code] for alias, code in self.aliases.items()}
        return f"category(levels={self.levels!r}, aliases={aliases!r})"

    def sql(self, value: str, sql: Sql) -> str:
        if self.kind != "category":
            names = MONTHS if self.kind == "month" else WEEKDAYS
            codes = {str(number): self.code(name) for number, name in enumerate(names)}
            return sql.case(value, codes, self.code(BLANK))
        exact, folded = dict(self.spellings), {}
        for spelling, code in self.spellings.items():
            key = level_key(spelling)
            # A database writes a stored 1 as 1 or 1.0, and SQLite stores true as 1.
            written = {"true": ["1"], "false": ["0"]}.get(key, [key])
            if key.removeprefix("-").isdecimal() and level_key(f"{key}.0") == key:
                written.append(f"{key}.0")
            if ignores_case(spelling):
                folded[spelling.lower()] = code
            for text in written:
                if text not in folded:
                    exact.setdefault(text, code)
        by_case = {sql.text(text): code for text, code in folded.items()}
        otherwise = sql.case(f"LOWER({value})", by_case, len(self.levels))
        return sql.case(value, {sql.text(text): code for text, code in exact.items()}, otherwise)
