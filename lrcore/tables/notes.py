"""Findings about single columns: what was merged, taken for missing, or left out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from lrcore.arrays import Mask
from lrcore.findings import Finding, Remedy
from lrcore.phrases import count, listing, quote, quoted
from lrcore.settings import Kind
from lrcore.tables.column import Column
from lrcore.tables.levels import Levels


def unused_findings(columns: Iterable[Column]) -> Iterator[Finding]:
    for column in columns:
        if reason := column.guess.unusable:
            message = f"{quote(column.name)} is left out: {reason}."
            yield Finding("left-out", message, (column.name,))


def column_findings(
    column: Column, kind: Kind, where: Callable[[Mask], str], merge: Mapping[str, str] = {}
) -> Iterator[Finding]:
    name = column.name
    if kind == "number" and (words := column.words):
        rows = words.codes > 0
        yield Finding(
            "words-among-numbers",
            f"{quote(name)} is read as numbers, so {count(rows.sum(), 'word')} in it "
            f"({quoted(words.labels[1:], 3)}) count as missing: {where(rows)}.",
            (name,),
            "warning",
            (Remedy("Read as categories", {"kinds": {name: "category"}}),),
        )
    if kind == "category":
        if column.guess.are_codes:
            yield Finding(
                "codes",
                f"{quote(name)} holds whole numbers that behave like codes, so it is read as "
                "categories.",
                (name,),
                remedies=(Remedy("Read as numbers", {"kinds": {name: "number"}}),),
            )
        yield from _spellings(name, column.levels, merge)


def _spellings(name: str, levels: Levels, merge: Mapping[str, str]) -> Iterator[Finding]:
    merged = [
        f"{quote(alias)} as {quote(label)}"
        for alias, label in levels.aliases.items()
        if " ".join(alias.split()) != label and not re.fullmatch(r"-?\d+\.0+", alias)
    ]
    if merged:
        message = f"In {quote(name)}, spellings of one level are read alike: {listing(merged, 3)}."
        yield Finding("merged-spellings", message, (name,))

    by_letters = defaultdict(list)
    for label in levels.labels:
        if label not in merge:
            by_letters[label.casefold().removesuffix(".")].append(label)
    if alike := [group for group in by_letters.values() if len(group) > 1]:
        tally = dict(zip(levels.labels, levels.tally(), strict=True))
        usual = {label: max(group, key=tally.__getitem__) for group in alike for label in group}
        changes = {label: other for label, other in usual.items() if label != other}
        yield Finding(
            "similar-levels",
            f"In {quote(name)}, {quoted(alike[0])} are kept apart, as they may be different "
            "codes. Merge them if they mean the same.",
            (name,),
            "warning",
            (Remedy("Merge them", {"merge": {name: changes}}),),
        )
