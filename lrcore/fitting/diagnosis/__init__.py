"""Findings about a fit: what is wrong, where, and what to do."""

from collections.abc import Iterator

from lrcore.findings import Finding
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.diagnosis.codes import hidden_categories
from lrcore.fitting.diagnosis.leakage import leakage
from lrcore.fitting.diagnosis.penalty import missing_intervals, why_penalised
from lrcore.fitting.diagnosis.redundancy import near_redundancy, redundancy
from lrcore.fitting.diagnosis.scarcity import empty_cells, too_few_rows
from lrcore.fitting.diagnosis.shapes import held_flat, missing_margins, unshaped
from lrcore.fitting.diagnosis.study import study_findings
from lrcore.settings import Settings


def diagnose(coefficients: Coefficients, settings: Settings) -> Iterator[Finding]:
    trained = coefficients.trained
    yield from leakage(trained, settings)
    yield from why_penalised(trained, settings)
    yield from study_findings(coefficients)
    yield from missing_intervals(coefficients)
    yield from hidden_categories(trained, settings)
    yield from too_few_rows(trained)
    yield from redundancy(coefficients, settings)
    yield from near_redundancy(coefficients, settings)
    yield from empty_cells(trained)
    yield from unshaped(trained, settings)
    yield from missing_margins(trained, settings)
    yield from held_flat(trained, settings)
    if settings.searched:
        yield Finding(
            "searched",
            "Some terms were found by a search of these same rows, so p-values and intervals "
            "are optimistic.",
            severity="warning",
        )
