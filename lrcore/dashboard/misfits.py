"""Settings that were made for another table: as much of them as fits, and a list of the rest.

Nothing here knows one option from another. Settings are taken to pieces, and a piece fits if the
library accepts it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from lrcore.analysis.likely_target import likely_target
from lrcore.dashboard.choices import SCOPES
from lrcore.dashboard.settling import references_that_occur
from lrcore.errors import InputError
from lrcore.features.selection import select
from lrcore.findings import Finding
from lrcore.phrases import listing, quote
from lrcore.settings import Settings
from lrcore.spelling import name_key
from lrcore.tables.table import Table

_MOST_NAMED = 12


@dataclass(frozen=True, eq=False)
class _Piece:
    """One value of an option: a column, a cross, a column's reference level, a level to keep."""

    path: tuple[str, ...]  # the option, and any keys within it
    value: Any
    is_item: bool = False  # of a list

    def __str__(self) -> str:
        value = " × ".join(map(str, self.value)) if isinstance(self.value, list) else self.value
        words = [*self.path[1:], *([] if value in (None, "") else [str(value)])]
        return quote(": ".join(words))


def fitted(asked: Settings, table: Table) -> tuple[Settings, Finding | None]:
    """The settings that apply to this table, and a finding if they are not all that was asked."""
    pieces = list(_pieces((), asked.options))
    # Features may be thousands, and those that the table lacks need no trial.
    columns = set(map(name_key, table.columns))
    absent = {name for name in asked.features or () if name_key(name) not in columns}
    tried = [each for each in pieces if each.path[0] != "features" or str(each.value) not in absent]
    if found := _most_of(asked.target, tried, table):
        settings, kept = found
        return settings, _finding(piece for piece in pieces if piece not in kept)
    guess = likely_target(table)
    free = [piece for piece in tried if piece.path[0] not in SCOPES["target"]]
    settings, kept = _most_of(guess, free, table) or (Settings(target=guess), set())
    targets = [_Piece(("target",), name) for name in asked.targets]
    return settings, _finding([*targets, *(piece for piece in pieces if piece not in kept)])


def _most_of(
    target: str | Sequence[str], pieces: list[_Piece], table: Table
) -> tuple[Settings, set[_Piece]] | None:
    """None if no choice of the pieces makes this target work."""
    kept: set[_Piece] = set()
    best = None

    def add(some: list[_Piece]) -> None:
        """By halves, so that a few misfits among thousands of columns take few tries."""
        nonlocal best
        trial = kept.union(some)
        if settings := _accepted(target, [piece for piece in pieces if piece in trial], table):
            kept.update(some)
            best = settings
        elif len(some) > 1:
            add(some[: len(some) // 2])
            add(some[len(some) // 2 :])

    size = -1
    while size < len(kept) < len(pieces):  # a piece may need a later one, as a bin needs its kind
        size = len(kept)
        add([piece for piece in pieces if piece not in kept])
    best = best or _accepted(target, [], table)
    return (best, kept) if best else None


def _accepted(target: str | Sequence[str], pieces: list[_Piece], table: Table) -> Settings | None:
    try:
        selection = select(table, Settings(target="").changed(target=target, **_options(pieces)))
    except InputError:
        return None
    settings, found = selection.settings, selection.cases.target
    reference = dict(settings.reference)
    # Classes are named as this table spells them, and of two, by the positive one.
    if reference.pop(found.name, None) is not None or settings.positive is not None:
        settings = settings.changed(positive=found.positive)
        if not found.positive:
            reference[found.name] = found.classes[found.reference]
    settings = settings.changed(reference=reference)
    # `select` leaves the other references for the fit to check.
    return settings if references_that_occur(selection.cases, settings) == reference else None


def _pieces(path: tuple[str, ...], value: Any) -> Iterator[_Piece]:
    if isinstance(value, dict) and (value or not path):
        for key, inner in value.items():
            yield from _pieces((*path, key), inner)
    elif isinstance(value, list) and value:
        yield from (_Piece(path, item, is_item=True) for item in value)
    else:
        yield _Piece(path, value)


def _options(pieces: Iterable[_Piece]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for piece in pieces:
        *outer, last = piece.path
        within = options
        for key in outer:
            within = within.setdefault(key, {})
        if piece.is_item:
            within.setdefault(last, []).append(piece.value)
        else:
            within[last] = piece.value
    return options


def _finding(misfits: Iterable[_Piece]) -> Finding | None:
    named = [
        f"{option.replace('_', ' ')} {listing(list(pieces), _MOST_NAMED)}"
        for option, pieces in groupby(misfits, key=lambda piece: piece.path[0])
    ]
    if not named:
        return None
    message = f"These saved settings don't fit this table: {'; '.join(named)}. The rest apply."
    return Finding("misfit", message, severity="warning")
