"""Turn a table into a logistic regression."""

from lrcore.analysis.evaluation import Evaluation, evaluate
from lrcore.analysis.suggestion import Suggestions, suggest
from lrcore.errors import InputError, ScoringWarning
from lrcore.findings import Finding
from lrcore.fitting.fit import Fit, fit
from lrcore.model import Model, load
from lrcore.tables.reader import read_table
from lrcore.tables.table import Table

__all__ = [
    "Evaluation",
    "Finding",
    "Fit",
    "InputError",
    "Model",
    "ScoringWarning",
    "Suggestions",
    "Table",
    "evaluate",
    "fit",
    "load",
    "read_table",
    "suggest",
]
