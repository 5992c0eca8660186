"""Where there are too few rows: for the weights, for a class, or in a crossed cell."""

from collections.abc import Iterator

from lrcore.findings import Finding
from lrcore.fitting.diagnosis.remedies import RIDGE
from lrcore.fitting.trained import Trained
from lrcore.phrases import count, listing, quote, quoted

_CASES_PER_WEIGHT = 2  # of the smaller classes; below this, estimates are mostly noise
_RARE_CLASS = 10


def too_few_rows(trained: Trained) -> Iterator[Finding]:
    cases, basis = trained.problem.cases, trained.basis
    sizes, name = cases.observations.unweighted.class_sizes, cases.target.name
    plain = ~trained.problem.encoder.wiggles
    weights = (plain & basis.free if basis else plain).sum() * (len(sizes) - 1)
    if trained.penalty.selects:
        weights = trained.nonzero
    if (smaller := cases.observations.total - sizes.max()) < _CASES_PER_WEIGHT * weights:
        is_shrunk = trained.penalty.shrinks
        yield Finding(
            "few-rows",
            f"There are {count(weights, 'weight')} but only {count(smaller, 'row')} outside the "
            "largest class, so single weights are unreliable.",
            severity="note" if is_shrunk or trained.is_separated else "warning",
            remedies=() if is_shrunk else (RIDGE,),
        )
    rare = [
        f"{quote(label)} ({count(size, 'row')})"
        for label, size in zip(cases.target.classes, sizes, strict=True)
        if size < _RARE_CLASS and size < sizes.max() / 5
    ]
    if rare:
        message = (
            f"Too few rows to learn or to test a class: {listing(rare)}. Merge it into "
            "another, or add rows."
        )
        yield Finding("rare-class", message, (name,), "warning")


def empty_cells(trained: Trained) -> Iterator[Finding]:
    named, columns = list[str](), dict[str, None]()
    for term in trained.problem.encoder.terms:
        if term.empty_cells:
            named += term.empty_labels()
            columns |= dict.fromkeys(term.columns)
    if named:
        yield Finding(
            "empty-cells",
            f"No rows have {quoted(named, 3)}, so {'it is' if len(named) == 1 else 'they are'} not "
            "estimable. A new row there is scored by its levels, without the cross.",
            tuple(columns),
        )
