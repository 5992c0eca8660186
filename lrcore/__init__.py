"""Turn a table into a logistic regression."""

from typing import TYPE_CHECKING

from lrcore.analysis.evaluation import Evaluation, evaluate
from lrcore.analysis.suggestion import Suggestions, suggest
from lrcore.errors import InputError, ScoringWarning
from lrcore.export.paper import save_table
from lrcore.export.paper.methods import methods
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
    "methods",
    "read_table",
    "save_table",
    "suggest",
]

# Classifier needs scikit-learn, which is optional and slow to import. So it loads on first use,
# and `from lrcore import *` leaves it out.
if TYPE_CHECKING:
    from lrcore.classifier import Classifier as Classifier
else:

    def __getattr__(name):
        if name != "Classifier":
            raise AttributeError(f"module 'lrcore' has no attribute {name!r}")
        try:
            from lrcore.classifier import Classifier
        except ImportError as error:
            raise ImportError(
                "lrcore.Classifier needs scikit-learn 1.6 or later: pip install -U scikit-learn"
            ) from error
        return Classifier
