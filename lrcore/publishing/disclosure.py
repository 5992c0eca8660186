"""What each kind of app makes public, in sentences for its author."""

from lrcore.features.factors import Category, Option
from lrcore.phrases import count, listing, percent, quote, quoted
from lrcore.publishing.redaction import FEWEST_ROWS, Redaction
from lrcore.tables.table import Table

FAR_FROM_WHOLE = (
    "Much of the model is withheld, so it may predict worse than the held-out results say: they "
    "measure the whole one."
)

_MOST_NAMED = 30


def of_model_only(redaction: Redaction) -> list[str]:
    model = redaction.model
    numbers = [name for name, kind in model.kinds.items() if kind in ("number", "days")]
    levels = sum(len(each.levels) for each in model.factors if isinstance(each, Category))
    options = sum(isinstance(each, Option) for each in model.factors)
    told = [
        "The title and the notes.",
        f"The target {quote(model.target.name)}, its classes, the rows in each, and the threshold.",
        "The model's weights and their penalty, with its effects and their intervals.",
    ]
    if numbers:
        told.append(
            f"Of {quoted(numbers, _MOST_NAMED)}: the name, label and unit, any codes for missing, "
            "the mean, spread and percentiles, and the lowest and highest value. Each such value "
            "is some row's, but nothing says which."
        )
    if named := [name for name in model.kinds if name not in numbers]:
        told.append(
            f"Of {quoted(named, _MOST_NAMED)}: the name and label, any codes for missing, and "
            f"{count(levels + options, 'level')} by name, with the rows in each."
        )
    if any(len(rule.discrete) > 1 for rule in model.rules):
        told.append(f"Of each cross, the combinations that {FEWEST_ROWS} rows or more have.")
    told += [
        "The held-out figures with their intervals, their curves and the counts of right and "
        "wrong predictions, with the name of any column that rows were held out by.",
        "Nothing else: no row, and neither the file's name nor its other columns.",
    ]
    amounts = {
        "level": redaction.levels,
        "combination": redaction.cells,
        "column": redaction.columns,
    }
    if withheld := [count(amount, noun) for noun, amount in amounts.items() if amount]:
        told.append(
            f"Withheld, as each would point at fewer than {FEWEST_ROWS} rows: {listing(withheld)}. "
            f"{scored_differently(redaction.rows_scored_differently, redaction.rows)}"
        )
    if redaction.is_far_from_whole:
        told.append(f"{FAR_FROM_WHOLE} Try it without the terms that have rare levels.")
    return told


def scored_differently(some: float, rows: float) -> str:
    return (
        f"Rows with such values score as if training never saw them, which changes the scores of "
        f"{some:,.0f} of the {rows:,.0f} training rows ({percent(some / rows)})."
    )


def with_data(name: str, table: Table) -> list[str]:
    has_sheets = len(table.sheets) > 1
    sheets = f", and the sheets {quoted(table.sheets, _MOST_NAMED)}" if has_sheets else ""
    return [
        f"The whole of {quote(name)}, byte for byte: {count(len(table), 'row')} and "
        f"{count(len(table.columns), 'column')}{sheets}. That includes the rows and columns that "
        "the model leaves out. Any visitor can download it.",
        "The title, the notes, your settings, and your choices on each page.",
    ]
