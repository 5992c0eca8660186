"""A guess at what a table's owner wants to predict."""

import numpy as np

from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.phrases import count, quote
from lrcore.tables.column import Column
from lrcore.tables.levels import BLANK
from lrcore.tables.roles import words_of
from lrcore.tables.table import Table

_ROWS = 2_000
_MOST_CLASSES = 12
_TARGET_WORDS = {"target", "label", "class", "y", "outcome"}
# The starts of words, so that "surviv" covers "survived" and "survival".
_OUTCOME_STEMS = (
    *("accept", "admit", "approv", "attrit", "cancel", "choice", "churn", "click", "convert"),
    *("dead", "death", "decision", "default", "diagnos", "died", "disease", "exited", "fail"),
    *("fraud", "purchas", "relaps", "renew", "resp", "result", "spam", "species", "status"),
    *("subscri", "success", "surviv", "vote"),
)
_BACKGROUND_WORDS = {
    *("age", "day", "education", "ethnicity", "female", "gender", "male", "marital", "married"),
    *("month", "race", "region", "sex", "site", "state", "treat", "treatment", "year"),
}


def check_is_table(table: Table) -> None:
    """Notes, letters and logs can be split into cells too, but none of them could be a target."""
    what = "This" if len(table.sheets) < 2 else quote(str(table.reading.sheet))
    if len(table.columns) < 2 or len(table) < 2:
        size = f"{count(len(table), 'row')} and {count(len(table.columns), 'column')}"
        raise InputError(
            f"{what} doesn't look like a table: it has {size}. A table has a row for each case, "
            "with a target and at least one other column."
        )
    if not any(map(_could_be_target, table.columns.values())):
        raise InputError(
            f"{what} doesn't look like a table: no column is filled with numbers or with values "
            "that recur, so there is nothing to predict."
        )


def _could_be_target(column: Column) -> bool:
    if column.guess.unusable:
        return False
    if column.guess.kind == "number":
        return True
    distinct = len(set(column.spellings.labels) - {BLANK})
    return bool(1 < distinct <= 0.7 * np.count_nonzero(~column.is_blank))


def likely_target(table: Table) -> str:
    """Targets have few classes, stand at one end of a table, and are often named as outcomes."""
    usable = [name for name, column in table.columns.items() if not column.guess.unusable]
    classes = {name: _classes(table[name]) for name in usable}

    def evidence(index: int) -> tuple[bool, float, int]:
        name = usable[index]
        score = _evidence_of_name(name)
        if len(classes[name]) == 2:
            score += 1.5
        if index in (0, len(usable) - 1):
            neighbour = usable[index - 1 if index else min(1, len(usable) - 1)]
            # The end of a run of like columns is only the last of the features.
            score += 1.25 if classes[neighbour] == classes[name] else 2
        return 2 <= len(classes[name]) <= _MOST_CLASSES, score, index

    return usable[max(range(len(usable)), key=evidence)] if usable else list(table.columns)[-1]


def _classes(column: Column) -> set[object]:
    """The distinct values in a sample of the rows. Of many numbers, just enough to show that."""
    if column.guess.kind == "category":
        levels = column.levels
        codes = np.unique(levels.codes[:: len(levels) // _ROWS + 1])
        return {levels.labels[code] for code in codes} - {BLANK, "NA"}
    numbers = column.numbers[:: len(column.numbers) // _ROWS + 1]
    return set(np.unique(numbers[~np.isnan(numbers)])[: _MOST_CLASSES + 1].tolist())


def _evidence_of_name(name: str) -> float:
    words = words_of(name)
    if _BACKGROUND_WORDS.intersection(words):
        return -2
    if " ".join(words) in _TARGET_WORDS:
        return 4
    if any(word in _TARGET_WORDS or word.startswith(_OUTCOME_STEMS) for word in words):
        return 2.5 if len(words) == 1 else 2
    return 0


def one_hot_group(table: Table, name: str) -> tuple[str, ...]:
    """The run of three or more 0/1 columns around this one that has a single 1 in every row."""
    names = list(table.columns)
    index = names.index(name)

    def flags(name: str) -> Floats | None:
        column = table[name]
        if column.guess.kind != "number" or not _classes(column) <= {0, 1}:
            return None
        return np.nan_to_num(column.numbers)

    if (total := flags(name)) is None:
        return ()
    group = [index]
    for side in (range(index - 1, -1, -1), range(index + 1, len(names))):
        for other in side:
            if (more := flags(names[other])) is None or (total + more).max() > 1:
                break
            total = total + more
            group.append(other)
    is_complete = len(group) > 2 and total.mean() > 0.95  # a few rows may have no class
    return tuple(names[each] for each in sorted(group)) if is_complete else ()
