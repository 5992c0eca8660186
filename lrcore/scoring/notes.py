"""What a reader should know about scored rows: a note for each, and findings for them all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import numpy as np

from lrcore.arrays import Mask
from lrcore.features.factors import Curve, Number, Option, Ranges
from lrcore.features.terms import Rows, joint
from lrcore.findings import Finding, Severity
from lrcore.phrases import count, listing, quote, quoted
from lrcore.scoring.rules import Rule
from lrcore.scoring.scorecard import Scorecard
from lrcore.tables.formats import Doubt
from lrcore.tables.formats.base import NOT_A_DATE, NOT_A_NUMBER, TWO_WAYS, UNUSUAL
from lrcore.tables.levels import Levels, shown
from lrcore.tables.lists import options_in

UNSEEN = "unseen level"
UNSEEN_CELL = "unseen combination"
UNSEEN_OPTION = "unseen option"
BLANK = "blank"
FAR = "far out of range"

_EXAMPLES = 4
_TREATMENT = {
    UNSEEN: "a level that training never saw, scored as the column's average",
    UNSEEN_CELL: "a combination that training never saw, scored by its levels alone",
    UNSEEN_OPTION: "an option that training never saw, which adds nothing to the score",
    BLANK: "a blank, scored as missing",
    NOT_A_NUMBER: "text in place of a number, scored as missing",
    NOT_A_DATE: "text in place of a date, scored as missing",
    UNUSUAL: "a value that isn't written as in training",
    TWO_WAYS: "a value that could be read in two ways",
    FAR: "a value far outside the training range, so the score is an extrapolation",
}
_REMEDY = dict.fromkeys(
    [UNUSUAL, TWO_WAYS], " If the file has another decimal mark or date order, say so."
)
# The doubts that `predict_proba` warns of, as the model never had the row's true value.
_UNFAITHFUL = {
    UNSEEN: "an unseen level",
    UNSEEN_OPTION: "an unseen option",
    NOT_A_NUMBER: "an unreadable number",
    NOT_A_DATE: "an unreadable date",
    UNUSUAL: "a value not written as in training",
    TWO_WAYS: "a value that could be read in two ways",
}


def unseen_levels(card: Scorecard, rows: Rows) -> Iterator[Doubt]:
    for name, factor in card.categories.items():
        values = rows.values[name]
        assert isinstance(values, Levels)
        if (unseen := rows.codes(factor) == len(factor.levels)).any():
            used, codes = np.unique(values.codes[unseen], return_inverse=True)
            labels = [shown(values.labels[code]) for code in used]
            yield Doubt(UNSEEN, name, np.flatnonzero(unseen), Levels(codes, labels))
    for name, options in card.options.items():
        yield from _unseen_options(name, options, cast(Levels, rows.values[name]))


def _unseen_options(name: str, options: list[Option], cells: Levels) -> Iterator[Doubt]:
    known = {text for option in options for text in option.spellings}
    strangers = [
        ", ".join(
            x for x in options_in(cell, options[0].separator) if x.replace(" ", "") not in known
        )
        for cell in cells.labels
    ]
    rows = np.flatnonzero(np.array(list(map(bool, strangers)), bool).take(cells.codes))
    if len(rows):
        used, codes = np.unique(cells.codes[rows], return_inverse=True)
        yield Doubt(UNSEEN_OPTION, name, rows, Levels(codes, [strangers[code] for code in used]))


def lesser_doubts(card: Scorecard, rows: Rows, others: Sequence[Doubt]) -> Iterator[Doubt]:
    """Where the row was read faithfully, but training had none like it."""
    ranges = {f.column: f for f in card.factors if isinstance(f, Number | Ranges | Curve)}
    for name, values in rows.values.items():
        if isinstance(values, Levels):
            continue
        blank = np.isnan(values)
        for doubt in others:
            if doubt.subject == name:
                blank[doubt.rows] = False
        if blank.any():
            details = Levels(np.zeros(blank.sum(), int), [""])
            yield Doubt(BLANK, name, np.flatnonzero(blank), details)
        if number := ranges.get(name):
            reach = (number.high - number.low) / 2
            if (far := (values < number.low - reach) | (values > number.high + reach)).any():
                details = card.formats[name].labelled(values[far])
                yield Doubt(FAR, name, np.flatnonzero(far), details)
    for rule in () if card.is_sparse else card.rules:
        if len(rule.discrete) > 1 and (unlisted := _unlisted(rule, rows)).any():
            yield Doubt(
                UNSEEN_CELL, rule.name, np.flatnonzero(unlisted), _cells(rule, rows, unlisted)
            )


def _unlisted(rule: Rule, rows: Rows) -> Mask:
    unlisted = rule.locate(rows) < 0
    for factor in rule.discrete:
        unlisted &= rows.codes(factor) < len(factor.levels)  # an unseen level has its own note
    return unlisted


def _cells(rule: Rule, rows: Rows, which: Mask) -> Levels:
    cells = joint([rows.codes(factor)[which] for factor in rule.discrete], rule.shape)
    distinct, codes = np.unique(cells, return_inverse=True)
    labels = [
        " × ".join(shown(f.levels[code]) for f, code in zip(rule.discrete, cell, strict=True))
        for cell in np.transpose(np.unravel_index(distinct, rule.shape)).tolist()
    ]
    return Levels(codes, labels)


def notes(doubts: Iterable[Doubt], length: int) -> list[str]:
    """One note for each row; most are empty."""
    text = np.full(length, "", object)
    for doubt in doubts:
        sentences = np.array(doubt.sentences(), object)[doubt.details.codes]
        before = text[doubt.rows]
        text[doubt.rows] = np.where(before == "", sentences, before + "; " + sentences)
    return list(text)


def summary(doubts: Iterable[Doubt]) -> Finding | None:
    """One finding that counts, by column, the values that the model couldn't take as they were."""
    counts = defaultdict(list)
    for doubt in doubts:
        if doubt.kind in _UNFAITHFUL:
            rows = f"{count(len(doubt.rows), 'row')} (such as {quote(doubt.details.labels[0])})"
            counts[doubt.subject].append(f"{_UNFAITHFUL[doubt.kind]} in {rows}")
    if not counts:
        return None
    columns = "; ".join(f"{quote(name)} has {listing(parts)}" for name, parts in counts.items())
    message = (
        f"Some scores rest on a stand-in or a guess: {columns}. An unseen level scores as its "
        "column's average, or as zero under the lasso, and an unreadable value as a blank."
    )
    return Finding("unseen-or-unreadable", message, tuple(counts), "warning")


class Tally:
    """The doubts of a whole file, counted a batch at a time."""

    def __init__(self) -> None:
        self._rows: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)

    def add(self, doubts: Iterable[Doubt]) -> None:
        for doubt in doubts:
            key = doubt.kind, doubt.subject
            self._rows[key] += len(doubt.rows)
            if len(self._examples[key]) < _EXAMPLES:
                self._examples[key] |= dict.fromkeys(doubt.details.labels[:_EXAMPLES])

    def findings(self) -> Iterator[Finding]:
        for (kind, subject), rows in self._rows.most_common():
            examples = [text for text in self._examples[kind, subject] if text]
            such_as = f" (such as {quoted(examples[:_EXAMPLES])})" if examples else ""
            message = f"In {count(rows, 'row')}, {quote(subject)} has {_TREATMENT[kind]}{such_as}."
            severity: Severity = "note" if kind == BLANK else "warning"
            yield Finding(kind, message + _REMEDY.get(kind, ""), (subject,), severity)
