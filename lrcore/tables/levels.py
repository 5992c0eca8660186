"""Categories as integer codes, with the spellings of each level brought together."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lrcore.arrays import Floats, Ints, code_type
from lrcore.spelling import (
    MISSING_WORDS,
    TRUTH,
    ignores_case,
    level_key,
    name_key,
    number_label,
    tidy,
)

BLANK = ""
ANSWERS = TRUTH | {"0": 0, "1": 1}
_MOST_ANSWERS = 100  # spellings of them, and of blanks


def shown(level: str) -> str:
    return level or "(blank)"


@dataclass(frozen=True, eq=False)
class Levels:
    """Row i holds `labels[codes[i]]`. A label need not occur."""

    codes: Ints
    labels: Sequence[str]
    aliases: Mapping[str, str] = field(default_factory=dict)  # other spellings of the labels

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Levels":
        return Levels(self.codes[rows], self.labels, self.aliases)

    def tally(self, counts: Floats | None = None) -> Floats:
        if counts is None and len(self.labels) == 2:  # ten times as quick, for most targets
            second = np.count_nonzero(self.codes)
            return np.array([len(self) - second, second], float)
        return np.bincount(self.codes, counts, len(self.labels)).astype(float)

    def renamed(self, names: Mapping[str, str]) -> "Levels":
        """Levels that end with the same name become one."""
        renamed = [names.get(label, label) for label in self.labels]
        indexes = {label: index for index, label in enumerate(dict.fromkeys(renamed))}
        codes = self.codes
        if len(indexes) < len(renamed):
            codes = np.array([indexes[label] for label in renamed], np.int32).take(codes)
        aliases = {alias: names.get(label, label) for alias, label in self.aliases.items()}
        aliases |= {old: new for old, new in names.items() if old != new}
        return Levels(codes, list(indexes), aliases)


def renumbered(codes: Ints, indexes: Ints) -> Ints:
    """`indexes[codes]`, in the narrowest type."""
    return indexes.astype(code_type(len(indexes))).take(codes)


def from_numbers(values: NDArray[Any]) -> Levels:
    if values.dtype.kind == "i" and len(values) and values.min() == 0 and values.max() < 256:
        return Levels(values, [str(n) for n in range(values.max() + 1)])  # already codes
    codes, distinct = pd.factorize(values, sort=True, use_na_sentinel=False)
    return Levels(codes, [BLANK if x != x else number_label(x) for x in distinct.tolist()])


def from_texts(codes: Ints, texts: list[str]) -> Levels:
    """Texts may repeat once their padding has gone."""
    levels = Levels(codes, texts)
    return levels.renamed({}) if len(set(texts)) < len(texts) else levels


def merged(levels: Levels) -> Levels:
    """One level for each key, named by its most frequent spelling."""
    if len(levels.labels) > _MOST_ANSWERS and _are_plainly_apart(levels.labels):
        return levels
    keys = [level_key(text) for text in levels.labels]
    answers = _answers(set(keys)) if len(keys) <= _MOST_ANSWERS else {}
    if not answers and keys == levels.labels:
        return levels
    spellings = defaultdict(list)
    for index, key in enumerate(keys):
        spellings[answers.get(key, key)].append(index)
    tally = levels.tally() if len(spellings) < len(levels.labels) else None
    names: dict[str, str] = {}
    for indexes in spellings.values():
        usual = levels.labels[indexes[0] if tally is None else max(indexes, key=tally.__getitem__)]
        key = level_key(usual) if "." in usual else usual
        label = key if key.lstrip("-").isdecimal() else tidy(usual)
        names |= {levels.labels[index]: label for index in indexes if levels.labels[index] != label}
    return levels.renamed(names) if names else levels


def _are_plainly_apart(labels: Sequence[str]) -> bool:
    """Tidy, no decimals, and different in more than case. One look at them all is far quicker."""
    texts = [*filter(None, labels)]
    joined = " \0 ".join(texts)
    folded = name_key(joined)
    is_plain = "." not in joined and folded == joined.casefold()
    return is_plain and len(set(folded.split(" \0 "))) == len(texts)


def _answers(keys: set[str]) -> dict[str, str]:
    """One key for each answer, where a few are given in several ways: Y and Yes, or True and 1."""
    keys = {key for key in keys if key.lower() not in MISSING_WORDS}
    letters = {key for key in keys if len(key) == 1 and key.isalpha()}
    words = {key for key in keys - letters if key.isalpha() and ignores_case(key)}
    meant = {letter: [word for word in words if word[0] == letter.lower()] for letter in letters}
    answers = {}
    if 2 <= len(words) <= 4 and all(len(each) == 1 for each in meant.values()):
        answers = {letter: word for letter, (word,) in meant.items()}
        if len(answers) == 1 and not TRUTH.keys() >= set(answers.values()):
            answers = {}  # one letter may well be a level of its own
    truths = {key: ANSWERS.get(answers.get(key, key).lower()) for key in keys}
    alone = {letter.lower() for letter in letters - answers.keys()}
    if set(truths.values()) == {0, 1} and (alone <= {"y", "n"} or alone <= {"t", "f"}):
        return {key: f"truth {truth}" for key, truth in truths.items()}
    return answers


def in_order(levels: Levels) -> Levels:
    """Numbers by value, then words by alphabet, then blank: an order that no shuffle changes."""

    def position(index: int) -> tuple[int, float, str, str]:
        label = levels.labels[index]
        if label.removeprefix("-").replace(".", "", 1).isdecimal():
            return 0, float(label), label, label
        return 1 + (label == BLANK), 0, label.casefold(), label

    order = sorted(range(len(levels.labels)), key=position)
    codes = renumbered(levels.codes, np.argsort(order))
    return Levels(codes, [levels.labels[index] for index in order], levels.aliases)
