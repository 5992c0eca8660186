"""Columns that other columns determine, wholly or nearly."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lrcore.findings import Finding
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.diagnosis.remedies import RIDGE, leave_out
from lrcore.phrases import quoted
from lrcore.settings import Settings

_MOST_INFLATION = 100
_MOST_FINDINGS_OF_A_KIND = 4


def redundancy(coefficients: Coefficients, settings: Settings) -> Iterator[Finding]:
    trained, encoder, basis = coefficients.trained, coefficients.encoder, coefficients.basis
    if basis is None or encoder.width >= trained.problem.observations.total:
        return  # with more weights than rows, most are redundant by accident
    redundant = np.flatnonzero(~basis.free & ~coefficients.on_reference)
    recipes, by_source = basis.projection.tocsc(), defaultdict(list)
    for index in redundant.tolist():
        sources = recipes.indices[recipes.indptr[index] : recipes.indptr[index + 1]]
        sources = np.sort(sources[sources >= encoder.has_intercept])
        names = (
            [encoder.labels[p] for p in sources]
            if len(sources) < 3
            else encoder.columns_of(sources)
        )
        by_source[tuple(names)].append((index, sources))
    groups = sorted(by_source.items(), key=lambda group: -len(group[1]))
    effect = "no separate weight is fitted" if trained.is_pinned else "they share one effect"
    for names, members in groups[:_MOST_FINDINGS_OF_A_KIND]:
        indexes = np.array([index for index, _ in members])
        columns = encoder.columns_of(indexes)
        subject = quoted((encoder.labels[index] for index in indexes), 6)
        verb = "is" if len(indexes) == 1 else "are each"
        cause = f"fixed by {quoted(names)}" if names else "the same in every row"
        spent = tuple(
            c
            for c in columns
            if not any(basis.free[s].any() for t, s in encoder.spans.items() if c in t.columns)
        )
        yield Finding(
            "redundant",
            f"{subject} {verb} {cause}, so {effect}.",
            tuple(dict.fromkeys(columns + encoder.columns_of(members[0][1]))),
            remedies=(leave_out(spent, settings),) if spent else (),
        )
    if rest := [index for _, members in groups[_MOST_FINDINGS_OF_A_KIND:] for index, _ in members]:
        message = f"Other columns also fix {quoted(encoder.labels[index] for index in rest)}."
        yield Finding("redundant", message, encoder.columns_of(np.array(rest)))


def near_redundancy(coefficients: Coefficients, settings: Settings) -> Iterator[Finding]:
    """A number that the other main effects all but determine has a weight that means little."""
    trained, encoder, basis = coefficients.trained, coefficients.encoder, coefficients.basis
    if basis is None or trained.penalty.shrinks or not encoder.has_intercept:
        return
    is_main = np.array([not term.is_cross and not term.curves for term in encoder.terms])
    mains = np.flatnonzero(is_main[encoder.owners] & basis.free)
    if 10 * len(mains) > trained.problem.observations.total:
        return
    gram = trained.problem.gram[mains][:, mains]
    inflation = dict(
        zip(mains.tolist(), np.linalg.inv(gram).diagonal() * gram.diagonal(), strict=True)
    )
    names = tuple(
        number.column
        for index, number in encoder.plain_numbers.items()
        if inflation.get(index, 0) > _MOST_INFLATION
    )
    if names:
        yield Finding(
            "nearly-redundant",
            f"Other columns explain over 99% of {quoted(names)}. Predictions are sound, but the "
            "effects of those columns can't be told apart, so don't read them one by one.",
            names,
            "warning",
            (leave_out(names[-1:], settings), RIDGE),
        )
