"""The library's options as flags. A new option of `fit` is one more line in `fit_options`."""

import csv
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from lrcore import Evaluation, Model
from lrcore.errors import InputError
from lrcore.phrases import quote, quoted
from lrcore.settings import PenaltyName, Settings
from lrcore.tables.reader import opened, read_whole

Command = Callable[..., None]
Decorator = Callable[[Command], Command]
Decider = TypeVar("Decider", Model, Evaluation)

FILE = click.Path(dir_okay=False, path_type=Path)


def _together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _flag(
    name: str,
    help: str,
    gives: Callable[[Any], dict[str, Any]] | None = None,
    *,
    each: str = "",
    into: str = "options",
    **attributes: Any,
) -> Decorator:
    """A flag that adds to a dictionary, which the command gets as its argument `into`.

    `gives` turns its value into options; without it, the option has the flag's name. With `each`,
    which names its values, the flag can be repeated.
    """

    def collect(context: click.Context, flag: click.Parameter, value: Any) -> None:
        options = context.params.setdefault(into, {})
        if value is not None:
            _add(options, gives(value) if gives else {flag.name: value})

    def collect_each(context: click.Context, flag: click.Parameter, values: Any) -> None:
        for value in values or [None]:
            collect(context, flag, value)

    if each:
        attributes |= {"multiple": True, "nargs": len(each.split()), "metavar": each}
    callback = collect_each if each else collect
    return click.option(
        name, help=help, default=None, expose_value=False, callback=callback, **attributes
    )


def _add(options: dict[Any, Any], more: dict[Any, Any], within: str = "") -> None:
    """Lists grow and dictionaries merge. Anything else may be said only one way."""
    for name, value in more.items():
        earlier = options.setdefault(name, value)
        if earlier == value:
            continue
        if isinstance(earlier, dict) and isinstance(value, dict):
            _add(earlier, value, within or name)
        elif isinstance(earlier, list) and isinstance(value, list) and earlier and value:
            earlier += value
        else:
            subject = f"{within} for {quote(name)}" if within else name
            raise InputError(f"{subject} is given in two ways: as {earlier!r} and as {value!r}.")


def _bound(text: str) -> float | str | None:
    with suppress(ValueError):
        return float(text)
    return None if text in ("", "-") else text


def _saved(path: Path) -> dict[str, Any]:
    with opened(path) as stream:
        content = read_whole(stream)
    try:
        options = {**json.loads(content)}
    except (ValueError, TypeError, RecursionError):
        raise InputError(
            f'{quote(str(path))} must hold options as JSON, such as {{"cut": 7}}.'
        ) from None
    if unknown := sorted(options.keys() - (Settings.model_fields.keys() - {"target"})):
        raise InputError(f"{quote(str(path))} holds {quoted(unknown)}, which is no option of fit.")
    return options


def at_threshold(result: Decider, threshold: float | None) -> Decider:
    if threshold is None:
        return result
    if len(result.classes) > 2:
        raise InputError(f"--threshold needs two classes, and there are {len(result.classes)}.")
    return result.with_threshold(threshold)


def show_option(tables: Sequence[str]) -> Decorator:
    help = f"The tables to print. By default, the {tables[0]}."
    return click.option(
        "--show", type=click.Choice(tables), multiple=True, default=tables[:1], help=help
    )


reading_options = _together(
    _flag("--encoding", "Such as utf-8 or cp1252.", into="reading"),
    _flag("--delimiter", "The character between fields.", into="reading"),
    _flag("--decimal", "The decimal mark.", into="reading", type=click.Choice([".", ","])),
    _flag("--header/--no-header", "Whether the first row names the columns.", into="reading"),
    _flag("--skip-rows", "Lines above the table.", into="reading", type=click.IntRange(0)),
    _flag("--sheet", "The workbook's sheet.", into="reading"),
    _flag("--day-first/--month-first", "How to read 03/04/2024.", into="reading"),
)

fit_options = _together(
    # Which rows, and what they mean
    _flag(
        "--keep",
        "Keep only the rows with these levels.",
        lambda given: {"where": {given[0]: [given[1]]}},
        each="COLUMN LEVEL",
    ),
    _flag(
        "--between",
        "Keep only the rows in this range. Write - for no bound.",
        lambda given: {"where": {given[0]: {"from": _bound(given[1]), "to": _bound(given[2])}}},
        each="COLUMN LOW HIGH",
    ),
    _flag("--cut", "Predict whether a numeric target is at least this.", type=float),
    _flag(
        "--merge",
        "Read a class or level as another.",
        lambda given: {"merge": {given[0]: {given[1]: given[2]}}},
        each="COLUMN LEVEL AS",
    ),
    _flag(
        "--missing-code",
        "Read this value as blank.",
        lambda given: {"missing_codes": {given[0]: [given[1]]}},
        each="COLUMN VALUE",
    ),
    _flag(
        "--no-missing-codes",
        "Take none of this column's values for a code.",
        lambda name: {"missing_codes": {name: []}},
        each="COLUMN",
    ),
    _flag(
        "--kind",
        "number, category, list, days, month or weekday.",
        lambda given: {"kinds": dict([given])},
        each="COLUMN KIND",
    ),
    _flag("--positive", "The positive one of two classes."),
    _flag("--counts", "A column of how many cases each row stands for."),
    _flag("--trials", "A column of trials, out of which the target counts events."),
    _flag("--case-weights", "A column of sampling weights."),
    _flag("--cluster", "A column that says which rows belong together."),
    _flag("--prevalence", "The positive class's true share.", type=float),
    _flag("--missing", "keep or drop."),
    # Terms
    _flag("--feature", "Use only these columns.", lambda name: {"features": [name]}, each="COLUMN"),
    _flag("--crosses-only", "Use no main effects.", lambda _: {"features": []}, is_flag=True),
    _flag("--cross", "Cross two columns.", lambda names: {"crosses": [names]}, each="A B"),
    _flag(
        "--cross-all",
        "Cross any number of columns. Quote a name as in a CSV.",
        lambda names: {"crosses": list(csv.reader([names], skipinitialspace=True))},
        each="A,B,C",
    ),
    _flag("--smooth", "Give a number a curve.", lambda name: {"smooth": [name]}, each="COLUMN"),
    _flag(
        "--bin",
        "Cut a number into flat ranges.",
        lambda name: {"binned": {name: []}},
        each="COLUMN",
    ),
    _flag(
        "--bin-at",
        "Cut a number at these edges, such as 30,50.",
        lambda given: {"binned": {given[0]: list(map(_bound, given[1].split(",")))}},
        each="COLUMN EDGES",
    ),
    _flag(
        "--monotone",
        "Hold a number's effect to be increasing or decreasing.",
        lambda given: {"monotone": dict([given])},
        each="COLUMN DIRECTION",
    ),
    _flag(
        "--reference",
        "A reference level or class.",
        lambda given: {"reference": dict([given])},
        each="COLUMN LEVEL",
    ),
    _flag("--intercept/--no-intercept", "Whether the model has one."),
    _flag("--min-count", "Pool rarer levels and cells.", type=int),
    # Estimation
    _flag("--solver", "newton, gd or newton-per-class."),
    _flag("--penalty", f"One of {', '.join(get_args(PenaltyName))}."),
    _flag("--strength", "The penalty's lambda.", type=float),
    _flag("--l1-ratio", "The lasso's share of its penalty; below 1, the elastic net.", type=float),
    _flag("--max-weights", "The best lasso model with no more non-zero weights.", type=int),
    _flag("--alpha", "Gradient descent's learning rate.", type=float),
    _flag("--iterations", "The most steps that the solver takes.", type=int),
    _flag("--tolerance", "How near the optimum the solver stops.", type=float),
    _flag("--intervals", "wald or profile. By default, whichever holds."),
    _flag("--options", "A JSON file of the library's options, as from suggest.", _saved, type=FILE),
)

codebook_options = _together(
    _flag(
        "--label",
        "What to call a column, or a level given as COLUMN=LEVEL.",
        lambda given: {"labels": dict([given])},
        each="COLUMN LABEL",
        into="codebook",
    ),
    _flag(
        "--per",
        "State a number's odds ratio for this amount.",
        lambda given: {"per": dict([given])},
        each="COLUMN AMOUNT",
        into="codebook",
    ),
    _flag(
        "--at",
        "State a number's odds ratios at these values, against the first.",
        lambda given: {"at": {given[0]: [given[1]]}},
        each="COLUMN VALUE",
        into="codebook",
    ),
)

modelling = _together(
    click.argument("file", type=FILE),
    click.option(
        "--target",
        required=True,
        multiple=True,
        help="The column to predict. Repeat it for a one-hot target.",
    ),
    fit_options,
    reading_options,
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
seed_option = click.option("--seed", default=0, help="For dealing the rows into folds.")
threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="Predict the positive class from this probability up.",
)
