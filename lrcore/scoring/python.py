"""A scorecard as a Python module. Users' text enters only through `repr`."""

import inspect
import re
from collections.abc import Iterator
from itertools import product
from types import ModuleType

import jinja2

from lrcore import spelling
from lrcore.features.factors import FARTHEST
from lrcore.scoring.rules import Rule
from lrcore.scoring.scorecard import Scorecard

_IMPORT = re.compile(r"^(?:import|from) .*\n", re.M)
_OWN_IMPORTS = ["import bisect\n", "import itertools\n", "import math\n", "import warnings\n"]


def to_python(card: Scorecard) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("lrcore.scoring", ""),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["python"] = repr
    modules = dict.fromkeys(module for each in card.formats.values() for module in each.modules)
    sources = [_source(module) for module in dict.fromkeys([spelling, *modules])]
    imports = {line for source in sources for line in _IMPORT.findall(source)}
    indexes = {factor: index for index, factor in enumerate(card.factors)}
    return templates.get_template("module.py.jinja").render(
        card=card,
        imports="".join(sorted(line for line in {*_OWN_IMPORTS, *imports} if "lrcore" not in line)),
        readers="\n\n\n".join(_IMPORT.sub("", source).strip() for source in sources),
        farthest=FARTHEST,
        cells=_cells,
        indexes=lambda factors: [indexes[factor] for factor in factors],
    )


def _source(module: ModuleType) -> str:
    """Without its docstring."""
    return inspect.getsource(module).split('"""', 2)[2]


def _cells(rule: Rule) -> Iterator[tuple[tuple[str | float | None, ...], list[float]]]:
    """By their levels, and then their knots."""
    labels = [(*factor.levels, None) for factor in rule.discrete]
    entries = product(range(len(rule.cells)), product(*(curve.knots for curve in rule.curves)))
    for (cell, knots), weights in zip(entries, rule.weights.T.tolist(), strict=True):
        if any(weights):
            levels = (names[codes[cell]] for names, codes in zip(labels, rule.codes, strict=True))
            yield (*levels, *knots), weights
