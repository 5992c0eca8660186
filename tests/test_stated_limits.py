"""The manual states the limits and defaults that the code has."""

import pkgutil

import pytest

from lrcore.limits import MB
from tests.support import ROOT

WORDS = dict(
    enumerate(
        ["none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    )
)

# The constant's value goes into the phrase as a number, as a word, or in megabytes.
STATED = {
    "input.md": {
        "limits:MAX_COLUMNS": "| Columns | {number:,};",
        "limits:MAX_CLASSES": "options in a list | {number} |",
        "limits:MAX_OPTIONS": "options in a list | {number} |",
        "limits:_MAX_FILE_BYTES": "| File size | {megabytes:g} MB,",
        "tables.source:_PEAK_BYTES_PER_BYTE": "hold {number} bytes for each of its bytes",
        "tables.source:_PEAK_BYTES_PER_CELL": "and {number} for each cell",
        "tables.sniffing:ROW_BYTES": "text file | {megabytes:g} MB",
        "analysis.suggestion:MOST_COLUMNS": "for `suggest`, {number} |",
    },
    "maths.md": {
        "features.terms:SMALL_GRID": "A cross of up to {number} cells",
        "features.factors.ranges:_MOST_RANGES": "3 to {number} ranges",
        "features.factors.ranges:_MOST_IN_A_CROSS": "at most {number} if the column is crossed",
        "solvers.hessians:MOST_EXACT": "or beyond {number:,} weights",
        "solvers.hessians:WIDE": "Beyond {number:,} weights × classes",
        "solvers.hessians:MANY_CLASSES": "or {number} classes, a comparison",
        "solvers.newton:_LARGE_ROWS": "From {number:,} rows, Newton's first step",
        "solvers.newton:Newton.iterations": "is halved | {number} |",
        "solvers.newton:PerClassNewton.iterations": "it is Newton | {number} |",
        "solvers.descent:GradientDescent.iterations": "0.5 | {number:,} |",
        "solvers.solve:_SEPARATED_LOSS": "loss is below {number})",
        "fitting.training:_ROOM_FOR_LIKELIHOOD": "its held-out loss is within {number:.0%} of",
        "fitting.training:_ROOM_FOR_FIRTH": "Firth's fit is within {number:.1%} of",
        "fitting.training:_NO_NEED_TO_COMPARE": "Where that is under {number:.0%} of it",
        "fitting.training:_TOO_FEW_FOR_FIRTH": "where it is over {number:.0%},",
        "fitting.evidence:_CAUTION": "count up to {number} times",
        "fitting.evidence:_DEGREES": "t with {word} degrees",
        "fitting.strength:_RELAXATION": "every λ by {number} for",
        "fitting.strength:_FOLDS": "in as many of {word} folds as it takes to hold out 1,000",
        "fitting.strength:_ENOUGH_HELD_OUT": "hold out {number:,} cases outside",
        "fitting.ties:_MOST_SIMPLIFIED": "model of up to {number} weights",
        "fitting.intervals:_MANY_WEIGHTS": "With {number} or more weights",
        "fitting.intervals:_MOST_OVERFITTING": "adds over {number:.0%} to the loss",
        "fitting.intervals:_MOST_FROM_PRIOR": "supplies over {number:.0%} of the precision",
        "fitting.intervals:_LONGEST_MOVE": "score by more than {number:g},",
        "fitting.inference:_NEAR_ENOUGH": "more than {number} standard errors from",
        "fitting.diagnosis.codes:_MOST_VALUES": "up to {word} whole numbers",
        "fitting.diagnosis.scarcity:_CASES_PER_WEIGHT": "Fewer than {word} cases outside",
        "fitting.diagnosis.scarcity:_RARE_CLASS": "A class of under {number} cases",
        "findings:_MOST_APART": "More than {word} of a kind",
        "analysis.optimiser.stand_in:_MOST_SCORES": "Past {number:,} rows × scored classes",
        "analysis.optimiser.race:_MOST_ITERATIONS": "gets {number:,} iterations",
        "analysis.optimiser.race:_SECONDS": "and {word} seconds or",
        "analysis.optimiser.race:_TIMES_NEWTONS": "or {word} times Newton's time",
        "analysis.splits:ONE_SPLIT_FROM": "from {number:,} up",
        "analysis.curves:_CALIBRATION_BINS": "up to {word} bins",
        "analysis.search:MOST_ROWS": "on at most {number:,} rows",
        "analysis.search:_ROUNDS": "up to {word} rounds",
        "analysis.search:_MOST_CROSSED": "by one column, up to {word}.",
        "analysis.suggestion:_ENOUGH_HELD_OUT": "hold out {number:,} cases.",
    },
    "paper.md": {
        "codebook:_LONGEST_TITLE": "has at most {number} characters",
        "fitting.effects.variables:MOST_LEVELS": "up to the {number} commonest",
        "fitting.effects.variables:_MOST_STRATA": "their {word} commonest levels",
        "fitting.effects.odds_ratios:MOST_STRATA": "up to {number} strata",
        "fitting.effects.crude:MOST_WEIGHTS": "none past {number} weights",
        "fitting.checks.influence:_MOST_ROWS": "The {word} rows with the largest",
        "export.paper.forest:MOST_LINES": "holds {number} lines",
    },
    "study-design.md": {"fitting.diagnosis.study:_ENOUGH_CLUSTERS": "Below {number}, errors"},
    "exports.md": {
        "export.workbook:MOST_ROWS": "up to {number:,} rows",
        "export.report:_LEADING_COLUMNS": "The {word} most important columns",
        "export.report:_MOST_CURVES": "each curve, up to {number}",
        "scoring.sql:_MOST_LISTED": "from {number:,} weights",
    },
    "project-format.md": {
        "dashboard.project:MOST_TITLE": "up to {number} and",
        "dashboard.project:MOST_NOTES": "and {number:,} characters",
        "dashboard.project_file:_MOST_DOCUMENT_BYTES": "up to {megabytes:g} MB",
    },
    "guide.md": {"dashboard.workspace:_LARGE_WEIGHTS": "or over {number:,} weights"},
    "deployment.md": {
        "limits:_IDLE_PROCESS": "cap less {megabytes:g} MB",
        "dashboard.jobs:MOST_SHELVED": "up to {word} earlier",
    },
}


@pytest.mark.parametrize("page", STATED)
def test_the_manual_has_the_codes_figures(page):
    text = " ".join((ROOT / "docs" / page).read_text("utf-8").split())
    for name, phrase in STATED[page].items():
        value = pkgutil.resolve_name(f"lrcore.{name}")
        assert phrase.format(number=value, word=WORDS.get(value), megabytes=value / MB) in text
