"""Checks of the options that shape a number's effect, and of crosses."""

from collections.abc import Iterator, Mapping, Sequence

from lrcore import limits
from lrcore.errors import InputError
from lrcore.features.cases import Cases
from lrcore.features.factors.ranges import Ranges, written
from lrcore.findings import Finding, RemediableError, Remedy
from lrcore.phrases import listing, quote, quoted
from lrcore.settings import Kind, Settings

EITHER_WAY = Remedy("Let effects go either way", {"monotone": {}})


def check_cross(names: Sequence[str]) -> None:
    if len(names) < 2:
        hint = f" To let {quote(names[0])} bend, make it smooth." if names else ""
        raise InputError(f"A cross needs two columns or more.{hint}")
    if len(names) > limits.MAX_CROSSED:
        raise InputError(
            f"A cross takes at most {limits.MAX_CROSSED} columns, and that of {quoted(names, 3)} "
            f"has {len(names)}."
        )


def check_shapes(settings: Settings, kinds: Mapping[str, Kind]) -> None:
    for option in ("smooth", "binned", "monotone"):
        for name in getattr(settings, option):
            if kinds[name] not in ("number", "days"):
                raise InputError(f"Only numbers can be {option}, and {quote(name)} is a category.")
    for name, edges in settings.binned.items():
        if len(edges) > limits.MAX_EDGES:
            raise InputError(
                f"{quote(name)} has {len(edges):,} edges, and the limit is {limits.MAX_EDGES}."
            )
    for cross in settings.crosses:
        curves = [name for name in cross if name in settings.smooth]
        if len(curves) > limits.MAX_CROSSED_CURVES:
            raise InputError(
                f"A cross takes at most {limits.MAX_CROSSED_CURVES} smooth columns, and one has "
                f"{quoted(curves)}."
            )
    if both := [name for name in settings.smooth if name in settings.binned]:
        raise InputError(f"{quoted(both)} can be smooth or binned, but not both.")


def check_monotone(settings: Settings, cases: Cases) -> None:
    if not settings.monotone:
        return
    lists = [
        other
        for name in settings.monotone
        for other in settings.partners_of(name)
        if cases.kinds[other] == "list"
    ]
    if (classes := len(cases.target.classes)) > 2:
        cause = (
            f"monotone needs two classes, and there are {classes}: with no order, an effect "
            "has no one direction. Merge them into two, or leave monotone out."
        )
    elif lists:
        cause = (
            f"A monotone column can't be crossed with {quote(lists[0])}, which holds lists. Leave "
            "out that cross, or monotone."
        )
    else:
        return
    raise RemediableError(cause, EITHER_WAY)


def idle_edges(ranges: Ranges, settings: Settings) -> Iterator[Finding]:
    name = ranges.column
    if idle := sorted({*settings.binned[name]} - {*ranges.edges}):
        edges = listing([written(edge, ranges.kind) for edge in idle])
        message = f"{quote(name)} is not cut at {edges}, as that would leave a range without rows."
        yield Finding("empty-range", message, (name,), "warning")
    elif not ranges.edges:
        message = f"{quote(name)} is not cut, as nearly all its rows have one value. Give it edges."
        yield Finding("empty-range", message, (name,), "warning")
