"""Findings about single columns: what was merged, taken for missing, or left out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from lrcore.arrays import Mask
from lrcore.findings import Finding, Remedy
from lrcore.phrases import count, figure, listing, quote, quoted
from lrcore.settings import Kind
from lrcore.spelling import number_label
from lrcore.tables import outliers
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
    yield from found_blanks(column, where)
    if kind == "number":
        yield from _limits(column, where)
        yield from _outliers(column, where)
    if kind == "list" and column.guess.are_lists:
        yield Finding(
            "lists",
            f"{quote(name)} lists several options in a cell, so each option gets a weight.",
            (name,),
            remedies=(Remedy("Read each combination as a level", {"kinds": {name: "category"}}),),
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


def found_blanks(column: Column, where: Callable[[Mask], str]) -> Iterator[Finding]:
    if column.found_blanks:
        rows = column.is_blank & ~column.original.is_blank
        yield Finding(
            "missing-codes",
            f"In {quote(column.name)}, {quoted(column.blanks)} "
            f"{'is' if len(column.blanks) == 1 else 'are'} unlike every other value, and read as "
            f"missing in {count(rows.sum(), 'row')}: {where(rows)}.",
            (column.name,),
            "warning",
            (Remedy("Read as typed", {"missing_codes": {column.name: []}}),),
        )


def _limits(column: Column, where: Callable[[Mask], str]) -> Iterator[Finding]:
    if limits := column.limits:
        rows = limits.codes > 0
        yield Finding(
            "limits",
            f"In {quote(column.name)}, only a limit ({quoted(limits.labels[1:], 3)}) is given in "
            f"{count(rows.sum(), 'row')}, and is read as that number: {where(rows)}. Read as "
            "missing, those rows would get a weight of their own.",
            (column.name,),
            "warning",
            (_read_as_missing(column, limits.labels[1:]),),
        )


def _outliers(column: Column, where: Callable[[Mask], str]) -> Iterator[Finding]:
    zeros = outliers.false_zeros(numbers := column.numbers)
    measured = np.where(zeros, np.nan, numbers) if zeros.any() else numbers
    far = outliers.far_values(measured, column.ends)
    for kind, rows, meaning in (
        ("false-zeros", zeros, "far below every measurement, and may mean missing"),
        ("far-values", far, "far from every other value, and may be a slip or a code"),
    ):
        if rows.any():
            values = [number_label(value) for value in np.unique(column.numbers[rows]).tolist()]
            others = column.numbers[~(zeros | far)]
            yield Finding(
                kind,
                f"In {quote(column.name)}, {listing(values)} "
                f"{'lies' if len(values) == 1 else 'lie'} {meaning}: {where(rows)}. The rest run "
                f"from {figure(np.nanmin(others), 4)} to {figure(np.nanmax(others), 4)}.",
                (column.name,),
                "warning",
                (_read_as_missing(column, values),),
            )


def _read_as_missing(column: Column, codes: Sequence[str]) -> Remedy:
    return Remedy("Read as missing", {"missing_codes": {column.name: [*column.blanks, *codes]}})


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
