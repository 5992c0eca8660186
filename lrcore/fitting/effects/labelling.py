"""A caller's labels and amounts, checked against the model, as none may be without effect."""

from dataclasses import replace

from lrcore.codebook import Codebook
from lrcore.errors import InputError
from lrcore.features.selection import Selection
from lrcore.features.target import Target
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.effects.variables import variables
from lrcore.phrases import quote, quoted


def labelled_target(target: Target, codebook: Codebook) -> Target:
    """For display. Its classes are in the same order."""
    classes = tuple(codebook.level(target.name, label) for label in target.classes)
    return replace(target, name=codebook.title(target.name), classes=classes)


def checked(given: Codebook, selection: Selection, model: Coefficients) -> Codebook:
    """With every column named as the table names it."""
    table, target = selection.table, model.target
    every = variables(selection.cases, model, Codebook())
    forms = {name: variable.form for name, variable in every.items()}
    levels = {name: [point.text for point in each.points] for name, each in every.items()}
    levels[target.name] = list(target.classes)

    def key(name: str) -> str:
        """A label may be for a column that this model doesn't use, so one set serves several."""
        column, mark, level = name.partition("=")
        if name in table.columns or not mark:
            return name if name == target.name else table[name].name
        column = key(column)
        is_known = (
            column not in levels
            or level in levels[column]
            or (column in every and every[column].unlisted)
        )
        if not is_known:
            raise InputError(
                f"{quote(column)} has no level {quote(level)} to label, only "
                f"{quoted(levels[column], 10)}."
            )
        return f"{column}={level}"

    per = {table[name].name: amount for name, amount in given.per.items()}
    at = {table[name].name: values for name, values in given.at.items()}
    for name in per:
        if forms.get(name) != "line":
            raise InputError(
                "per is for a number of three or more values that the model has as a straight "
                f"line, and {quote(name)} is not one. For a curve, state values with at."
            )
    for name in at:
        if forms.get(name) not in ("line", "curve"):
            raise InputError(
                "at is for a number of three or more values that the model has as a line or a "
                f"curve, and {quote(name)} is not one."
            )
        if name in per and name not in selection.settings.crossed:
            raise InputError(
                f"{quote(name)} is stated either per an amount or at values. Give one."
            )
    return Codebook(labels={key(name): each for name, each in given.labels.items()}, per=per, at=at)
