"""The target: its classes, each row's class, and which class is the positive one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lrcore import limits
from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.families import Family
from lrcore.features.preparation import cut_in_two, merged, middle_cut
from lrcore.features.study import trial_labels
from lrcore.findings import RemediableError, Remedy
from lrcore.phrases import quote, quoted
from lrcore.settings import Settings
from lrcore.spelling import MISSING_WORDS, level_key, number_label
from lrcore.tables import levels
from lrcore.tables.column import NumberColumn
from lrcore.tables.levels import BLANK, Levels
from lrcore.tables.table import Table

# "none", "missing" and "-" mark a missing number, but they are also honest names for a class.
_NO_CLASS = MISSING_WORDS - {"none", "missing", "-", "inf"}
_MOST_NUMBERED_CLASSES = 30
_PAIRS = [
    *(("否", "是"), ("ложь", "истина"), ("fałsz", "prawda"), ("falskt", "sant")),
    *(("无", "有"), ("nein", "ja"), ("non", "oui"), ("no", "sí"), ("no", "si"), ("não", "sim")),
    *(("negative", "positive"), ("neg", "pos"), ("-", "+"), ("absent", "present")),
    *(("fail", "pass"), ("failed", "passed"), ("failure", "success"), ("off", "on")),
]


@dataclass(frozen=True)
class Target:
    """With two classes, the second is the positive one."""

    name: str
    classes: tuple[str, ...]
    reference: int

    @property
    def family(self) -> Family:
        return Family.of(len(self.classes))

    @property
    def scored(self) -> tuple[str, ...]:
        """The classes that have weights, and that a chart draws: of two, the positive one."""
        return tuple(self.classes[k] for k in self.family.scored)

    @property
    def positive(self) -> str | None:
        """None with more than two classes, which also have no threshold."""
        return self.classes[1] if len(self.classes) == 2 else None

    def event(self, label: str, written: Callable[[str], str] = str) -> str:
        """`churned = yes`, or for the class of a cut, `quality ≥ 7`."""
        joint = " " if label.startswith(("< ", "≥ ")) else " = "
        return written(self.name) + joint + written(label)

    def odds(self, label: str, reference: int, written: Callable[[str], str]) -> str:
        """What an odds ratio is of, with the user's text as `written` puts it."""
        if self.positive:
            return written(self.event(label))
        return f"{written(label)} against {written(self.classes[reference])}"


def read_labels(table: Table, settings: Settings) -> Levels:
    """Each row's class, and BLANK for a row that has none."""
    name = settings.target_name
    if settings.trials:
        if len(settings.targets) > 1 or settings.cut is not None or settings.merge.get(name):
            raise InputError(
                "With trials, the target is one column that counts events, so it can't be "
                "one-hot, cut or merged."
            )
        return trial_labels(table[name])
    if settings.cut is None:
        return merged(unmerged_labels(table, settings), settings.merge.get(name, {}))
    if (
        len(settings.targets) > 1
        or table[name].guess.kind == "date"
        or np.isnan(table[name].numbers).all()
    ):
        raise InputError(
            f"Only a number can be cut, and {quote(name)} is not one. Merge its classes instead."
        )
    if settings.merge.get(name):
        raise InputError(
            f"A cut makes two classes of {quote(name)}, so there are none to merge. Give one "
            "of cut and merge."
        )
    return cut_in_two(table[name].numbers, settings.cut)


def unmerged_labels(table: Table, settings: Settings) -> Levels:
    if len(settings.targets) > 1:
        return _from_one_hot(table, settings.targets)
    column = table[settings.targets[0]]
    if column.guess.kind == "number" and not isinstance(column, NumberColumn):
        as_category = settings.kinds.get(column.name) == "category"
        labels = column.levels if as_category else levels.from_numbers(column.numbers)
    else:
        labels = column.levels
    # A merge of "NA" into a class says that it is no gap.
    named = set(map(level_key, settings.merge.get(column.name, {})))
    gaps = [label for label in labels.labels if label.lower() in _NO_CLASS]
    return labels.renamed({label: BLANK for label in gaps if level_key(label) not in named})


def _from_one_hot(table: Table, names: tuple[str, ...]) -> Levels:
    flags = np.array([_flags(table, name) for name in names])
    blank = np.isnan(flags).any(axis=0) | (flags.sum(axis=0) == 0)
    if (several := ~blank & (flags.sum(axis=0) > 1)).any():
        raise InputError(
            f"A one-hot target has a single 1 in each row, but there are more on "
            f"{table.where(several)}. Check that only the target's columns are chosen."
        )
    return Levels(np.where(blank, len(names), flags.argmax(axis=0)), [*names, BLANK])


def _flags(table: Table, name: str) -> Floats:
    column = table[name]
    meaning = levels.ANSWERS | dict.fromkeys(_NO_CLASS, np.nan)
    flags = np.array([meaning.get(level_key(label).lower(), -1) for label in column.levels.labels])
    values: Floats = flags.take(column.levels.codes)
    if (values < 0).any():
        raise InputError(
            f"A one-hot target's columns hold only 0 and 1, but {quote(name)} holds other values, "
            f"on {table.where(values < 0)}. Choose one column, or only 0/1 columns."
        )
    return values


def decide_target(labels: Levels, counts: Floats | None, settings: Settings) -> tuple[Target, Ints]:
    """The target, and each row's class as an index into its classes."""
    name, tally = settings.target_name, labels.tally(counts)
    sizes = {label: size for label, size in zip(labels.labels, tally, strict=True) if size}
    _check_classes(name, sizes, settings)
    classes = list(sizes)
    reference = _named_class(settings.reference.get(name), classes, name)
    positive = _named_class(settings.positive, classes, name)
    if len(classes) == 2:
        if positive is not None and positive == reference:
            raise InputError(f"{quote(positive)} can't be both the positive and reference class.")
        if positive is None and reference is not None:
            positive = next(label for label in classes if label != reference)
        elif positive is None:
            positive = _positive(sizes) if settings.cut is None else classes[1]
        classes.sort(key=lambda label: label == positive)
        reference = classes[0]
    elif positive is not None:
        raise InputError(
            f"{quote(name)} has {len(classes)} classes, and a positive class needs exactly two. "
            "Leave positive out, or merge classes."
        )
    if settings.prevalence and (len(classes) > 2 or not settings.intercept):
        lack = f"{quote(name)} has {len(classes)} classes" if len(classes) > 2 else "there is none"
        raise RemediableError(
            f"prevalence corrects the intercept of a positive class, and {lack}.",
            Remedy("Leave the prevalence out", {"prevalence": None}),
        )
    target = Target(
        name, tuple(classes), classes.index(reference or max(sizes, key=sizes.__getitem__))
    )
    indexes = [classes.index(label) if label in sizes else 0 for label in labels.labels]
    unchanged = indexes == list(range(len(indexes)))
    return target, labels.codes if unchanged else np.array(indexes, np.int8).take(labels.codes)


def _check_classes(name: str, sizes: dict[str, float], settings: Settings) -> None:
    if len(sizes) < 2 and settings.cut is not None:
        raise InputError(
            f"Every row of {quote(name)} is {quoted(sizes)}. Cut it between two of its values."
        )
    if len(sizes) < 2:
        raise InputError(
            f"The target {quote(name)} has only one class, {quoted(sizes)}, so there is nothing to "
            "predict. Choose a column with two or more."
        )
    numbers = _as_numbers(list(sizes))
    sparse = len(sizes) > 5 and 2 * len(sizes) > sum(sizes.values())
    if numbers and settings.kinds.get(name) != "category":
        fractions = len(sizes) > 10 and any(number % 1 for number in numbers)
        if fractions or sparse or len(sizes) > _MOST_NUMBERED_CLASSES:
            cut = middle_cut(np.array(numbers), np.array(list(sizes.values())))
            raise RemediableError(
                f"The target {quote(name)} is a continuous number, with {len(sizes):,} different "
                "values. Logistic regression predicts classes: choose another column, or set a "
                f"cut, such as {number_label(cut)}, to predict whether it reaches that.",
                Remedy(f"Cut at {number_label(cut)}", {"cut": cut}),
            )
    if len(sizes) > limits.MAX_CLASSES or (sparse and len(sizes) > 20):
        raise InputError(
            f"The target {quote(name)} has {len(sizes):,} classes. The limit is "
            f"{limits.MAX_CLASSES}, with a few rows in each: choose another column, or "
            "merge some."
        )


def _as_numbers(labels: list[str]) -> list[float]:
    try:
        return [float(label) for label in labels]
    except ValueError:
        return []


def _positive(sizes: dict[str, float]) -> str:
    by_word = {label.casefold(): label for label in sizes}
    by_truth = {levels.ANSWERS.get(word): label for word, label in by_word.items()}
    if by_truth.keys() == {0, 1}:
        return by_truth[1]
    for negative, positive in _PAIRS:
        if by_word.keys() == {negative, positive}:
            return by_word[positive]
    if _as_numbers(list(sizes)):
        return max(sizes, key=float)
    return min(sorted(sizes, reverse=True), key=sizes.__getitem__)  # the rarer, or else the later


def _named_class(label: str | None, classes: list[str], name: str) -> str | None:
    if label is None or label in classes:
        return label
    for other in classes:
        if level_key(other) == level_key(label):
            return other
    raise InputError(f"{quote(name)} has no class {quote(label)}, only {quoted(classes, 10)}.")
