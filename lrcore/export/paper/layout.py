"""The table's rows and notes as text, rounded as journals do. Every format writes these."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, Self
from unicodedata import category

import numpy as np
import pandas as pd

from lrcore import phrases
from lrcore.export.paper.methods import (
    about_intervals,
    about_search,
    about_tests,
    dropped_columns,
    methods,
    outcome,
)
from lrcore.fitting.coefficients import NO_ROWS, REDUNDANT, REFERENCE
from lrcore.fitting.effects import crude
from lrcore.fitting.effects.odds_ratios import RATIO
from lrcore.fitting.effects.variables import Variable
from lrcore.fitting.fit import Fit
from lrcore.phrases import count, quoted
from lrcore.solvers.solve import Monitor

Row = dict[str, Any]  # of `fit.table()`

# To an epidemiologist a case is an event, so a paper's table avoids that word.
STACKED_HEADINGS = [
    *("Variable", "Total,\nn (%)", "Events,\nn (%)"),
    *("Crude OR\n(95% CI)", "p", "Adjusted OR\n(95% CI)", "p"),
]
HEADINGS = [heading.replace("\n", " ") for heading in STACKED_HEADINGS]
_NOTES = {REFERENCE: "1 (reference)", NO_ROWS: "No data", REDUNDANT: "Not estimable"}


@dataclass(frozen=True)
class Line:
    style: Literal["class", "variable", "stratum", "level"]
    cells: tuple[str, ...]  # under HEADINGS
    indent: int = 0
    row: Row | None = None  # where it has a ratio of its own

    @property
    def is_bold(self) -> bool:
        return self.style in ("class", "variable")

    @property
    def is_italic(self) -> bool:
        return self.style in ("class", "stratum")


@dataclass(frozen=True, eq=False)
class Layout:
    title: str
    odds: str  # what the ratios are of
    lines: list[Line]
    notes: list[str]
    methods: str
    frame: pd.DataFrame

    @classmethod
    def of(cls, fit: Fit, monitor: Monitor) -> Self:
        frame = fit.odds_ratios.table(fit.variables, monitor)
        target, lines = fit.named_target, []
        for k in fit.contrasts.compared_classes:
            if not target.positive:
                heading = target.odds(target.classes[k], fit.contrasts.reference_class, str)
                lines.append(Line("class", _cells(heading)))
            own = frame[frame["class"] == fit.model.classes[k]].to_dict("records")
            for name, rows in groupby(own, key=lambda row: row["column"]):
                lines += _lines(fit.variables[name], list(rows))
        odds = outcome(fit)
        notes = list(filter(None, _notes(fit, frame)))
        return cls(f"Odds ratios of {odds}", odds, lines, notes, methods(fit), frame)


def _lines(variable: Variable, rows: list[Row]) -> Iterator[Line]:
    first, is_line = rows[0], variable.form == "line"
    if is_line and len(rows) == 1 and not first["stratum"]:
        yield _line("variable", first["term"], first, 0)
        return
    is_single = is_line and len(variable.listed) == 1
    heading = variable.change(variable.points[0]) if is_single else variable.title
    tests = first["crude_variable_p_value"], first["variable_p_value"]
    yield Line("variable", _cells(heading, *tests))
    for stratum, within in groupby(rows, key=lambda row: row["stratum"]):
        if is_single:
            yield from (_line("level", stratum, row, 1) for row in within)
            continue
        if stratum:
            yield Line("stratum", _cells(stratum), 1)
        yield from (_line("level", row["level"], row, 2 if stratum else 1) for row in within)
    if not np.isnan(first["interaction_p_value"]):
        yield Line("stratum", _cells("Interaction", adjusted=first["interaction_p_value"]), 1)


def _cells(heading: str, crude: float = np.nan, adjusted: float = np.nan) -> tuple[str, ...]:
    return heading, "", "", "", phrases.p_value(crude), "", phrases.p_value(adjusted)


def _line(style: Literal["variable", "level"], heading: str, row: Row, indent: int) -> Line:
    cells = [heading, _counted(row, "cases"), _counted(row, "events")]
    crude_note = "" if row["note"] == REDUNDANT else row["note"]  # alone, it repeats no other
    for prefix, note in (("crude_", crude_note), ("", row["note"])):
        *ratios, p_value = (row[prefix + name] for name in RATIO)
        cells += [_NOTES[note] if note else with_interval(*ratios), phrases.p_value(p_value)]
    return Line(style, tuple(cells), indent, row)


def _counted(row: Row, name: str) -> str:
    number, share = row[name], row[f"{name}_percent"]
    if np.isnan(number):
        return ""
    return f"{number:,.0f}" if np.isnan(share) else f"{number:,.0f} ({share:.1f})"


def with_interval(ratio: float, low: float, high: float) -> str:
    """`2.52 (1.15–5.52)`, with more decimals if the limits would look alike or seem to hold 1."""
    if np.isnan(ratio):
        return "—"
    if not low < high:
        return phrases.ratio(ratio)

    def is_clear(extra: int) -> bool:
        first, last, one = (phrases.ratio(each, extra) for each in (low, high, 1))
        return first != last and (low < 1 < high or one not in (first, last))

    extra = next(filter(is_clear, range(3)), 3)
    return "{} ({}–{})".format(*(phrases.ratio(each, extra) for each in (ratio, low, high)))


def _notes(fit: Fit, frame: pd.DataFrame) -> Iterator[str]:
    every = fit.odds_ratios.comparisons(fit.variables)
    settings, seen = fit.settings, fit.selection.cases.observations.unweighted
    target, codebook = fit.named_target, fit.codebook

    def titles(columns: list[str]) -> str:
        return quoted(map(codebook.title, columns), 8)

    events = (
        f", of which {seen.class_sizes[1]:,.0f} are events ({outcome(fit)})"
        if target.positive
        else "; events are those in each block's class"
    )
    yield f"OR, odds ratio; CI, confidence interval. {count(seen.total, 'observation')}{events}."
    weighted = " Percentages are weighted, and counts are not." if settings.case_weights else ""
    yield f"Totals are a percentage of all, and events of their row's total.{weighted}"
    crossed = ", with any that it is crossed with" if settings.crosses else ""
    yield (
        f"A crude ratio is from a model of that variable alone{crossed}. An adjusted ratio is from "
        "the model of them all."
    )
    yield about_intervals(fit)
    stated = frame[frame["note"] == ""]
    crude_lacks = stated["crude_ci_low"].count() < stated["crude_odds_ratio"].count()
    # Where no adjusted ratio has an interval, the note before has said why.
    if crude_lacks or 0 < stated["ci_low"].count() < stated["odds_ratio"].count():
        yield "Where a ratio stands alone, its interval would not hold."
    yield about_tests(fit)
    yield about_search(fit)
    yield dropped_columns(fit)
    if fit.trained.penalty.shrinks:
        yield "Crude ratios are not shrunk."
    penalties = fit.odds_ratios.crude_penalties
    corrected = [name for name, penalty in penalties.items() if penalty == "firth"]
    if corrected and settings.penalty != "firth":
        yield f"For separation, the crude ratios of {titles(corrected)} have Firth's correction."
    columns = [each.variable.column for each in every]
    if lacking := [name for name in columns if name not in penalties]:
        yield (
            f"There are no crude ratios for {titles(lacking)}: they would need over "
            f"{crude.MOST_WEIGHTS} weights, or have no finite value."
        )
    forms = {
        "options": "Each option of {} is compared with its absence.",
        "curve": "The ratios of {} compare the stated values.",
    }
    for form, note in forms.items():
        if own := [each.variable.column for each in every if each.variable.form == form]:
            yield note.format(titles(own))
    lines = (each.variable for each in every if each.variable.form == "line")
    if blanks := [variable.column for variable in lines if variable.blank]:
        yield f"A blank in {titles(blanks)} is compared with the mean."
    if cut := [each.variable.column for each in every if each.is_cut]:
        yield f"Only the commonest levels or strata of {titles(cut)} are listed."


def one_line(text: str) -> str:
    """On one line, and without the control characters that a document can't hold."""
    return " ".join("".join(" " if category(c) in ("Cc", "Cs", "Cn") else c for c in text).split())
