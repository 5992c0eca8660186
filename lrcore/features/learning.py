"""Learns each column's factors from the training cases."""

import math
from typing import Literal

import numpy as np

from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.features.factors import Category, Missing, Number, Ranges
from lrcore.phrases import quote
from lrcore.tables.levels import Levels

POOLED = "(other)"
_CHUNK = 2**16
MOST_STEPS = 64
RANGES_IN_A_CROSS = 5


def learn_number(
    name: str, kind: Literal["number", "days"], values: Floats, counts: Floats | None
) -> tuple[Number, Missing | None]:
    low, high, missing = float(values.min()), float(values.max()), None
    if math.isnan(low):
        missing, present = Missing(name, kind), ~np.isnan(values)
        values, counts = values[present], None if counts is None else counts[present]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if low == high:
        return Number(name, kind, low, low, abs(low) or 1.0, low, high), missing
    if max(-low, high) > 1e140 or high - low < 1e-140:
        raise InputError(f"The numbers in {quote(name)} are too large or too small. Rescale them.")

    total = len(values) if counts is None else float(counts.sum())
    mean = float(values.sum() if counts is None else counts @ values) / total
    squares = 0.0
    for start in range(0, len(values), _CHUNK):  # in chunks, which stay in the cache
        gaps = values[start : start + _CHUNK] - mean
        squares += gaps.dot(gaps if counts is None else gaps * counts[start : start + _CHUNK])
    return Number(name, kind, mean, mean, math.sqrt(squares / total), low, high), missing


def learn_category(
    name: str,
    kind: Literal["category", "month", "weekday"],
    values: Levels,
    counts: Floats | None,
    min_count: int,
) -> Category:
    tally = zip(values.labels, values.tally(counts).tolist(), strict=True)
    sizes = {label: size for label, size in tally if size}
    aliases = {alias: label for alias, label in values.aliases.items() if alias not in sizes}
    rare = [label for label, size in sizes.items() if size < min_count]
    if len(rare) > 1:
        pooled = POOLED
        while pooled in sizes:
            pooled += "*"
        sizes[pooled] = sum([sizes.pop(label) for label in rare])
        moved = dict.fromkeys(rare, pooled)
        aliases = moved | {alias: moved.get(label, label) for alias, label in aliases.items()}
    places = {label: place for place, label in enumerate(sizes)} if aliases else {}
    known = {alias: places[label] for alias, label in aliases.items() if label in places}
    return Category(name, kind, tuple(sizes), tuple(sizes.values()), known)


def learn_ranges(number: Number, values: Floats, counts: Floats | None) -> tuple[Ranges, Ranges]:
    """Fine ranges for a column's own steps, and a coarse selection of them for its crosses."""
    distinct, places = np.unique(
        np.where(np.isnan(values), number.mean, values), return_inverse=True
    )
    sizes = np.bincount(places, counts).astype(float)
    total = sizes.sum()
    wanted = int(np.clip(round(total ** (1 / 3)), 2, MOST_STEPS))
    edges = _edges(distinct, sizes, wanted)
    below = np.cumsum(sizes)[np.searchsorted(distinct, edges, side="right") - 1]

    def ranges(kept: list[int]) -> Ranges:
        tally = np.diff([0, *below[kept], total])
        return Ranges(
            number.column,
            number.kind,
            number.mean,
            tuple(edges[kept].tolist()),
            tuple(tally.tolist()),
        )

    shares = np.arange(1, RANGES_IN_A_CROSS) / RANGES_IN_A_CROSS
    coarse = {int(np.abs(below - share * total).argmin()) for share in shares if len(edges)}
    return ranges(list(range(len(edges)))), ranges(sorted(coarse))


def _edges(distinct: Floats, sizes: Floats, wanted: int) -> Floats:
    """Round numbers that cut the rows into about `wanted` ranges of like size."""
    # A value that fills most rows, such as 0, takes one range and leaves the rest to the others.
    fewest = max(2.0, math.sqrt(sizes.sum()) / 4)
    capped = sizes
    for _ in range(8):
        size = max(capped.sum() / wanted, fewest)
        capped = np.minimum(sizes, size)
    reached = np.cumsum(capped)
    cuts = np.arange(size, reached[-1] - size / 2, size)
    heavy = np.flatnonzero(sizes >= size)
    windows = [
        *zip(
            np.searchsorted(reached, cuts - size / 4), np.searchsorted(reached, cuts), strict=True
        ),
        *((place, place) for place in (*heavy, *(heavy[heavy > 0] - 1))),
    ]
    candidates = sorted(
        _roundest(distinct[first], distinct[last + 1])
        for first, last in windows
        if last + 1 < len(distinct)
    )
    edges, previous = [], 0.0
    for edge in candidates:
        here = reached[np.searchsorted(distinct, edge, side="right") - 1]
        if min(here - previous, reached[-1] - here) >= size / 2:
            edges.append(edge)
            previous = here
    return np.array(edges)


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    first = -math.ceil(math.log10(max(abs(low), abs(high))))
    for digits in range(first, first + 16):
        number = round(math.ceil(low * 10.0**digits - 1e-9) / 10.0**digits, digits)
        if low <= number < high:
            return float(number)
    return float(low)
