"""A scorecard as a Python module. Users' text enters only through `repr`."""

import inspect
from collections.abc import Iterator

import jinja2

from lrcore import spelling
from lrcore.features.factors import FARTHEST
from lrcore.scoring.rules import Rule
from lrcore.scoring.scorecard import Scorecard
from lrcore.tables.dates import MONTHS, WEEKDAYS


def to_python(card: Scorecard) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("lrcore.scoring", ""),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["python"] = repr
    source = inspect.getsource(spelling)
    return templates.get_template("module.py.jinja").render(
        card=card,
        spelling=source[source.index("import re") :],
        farthest=FARTHEST,
        names={"month": MONTHS, "weekday": WEEKDAYS},
        cells=_cells,
        places=lambda factors: [card.factors.index(factor) for factor in factors],
    )


def _cells(rule: Rule) -> Iterator[tuple[tuple[str | None, ...], list[float]]]:
    labels = [(*factor.levels, None) for factor in rule.discrete]
    for cell, weights in enumerate(rule.weights.T.tolist()):
        yield (
            tuple(own[places[cell]] for own, places in zip(labels, rule.codes, strict=True)),
            weights,
        )
