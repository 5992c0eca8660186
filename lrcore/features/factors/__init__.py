"""Factors: the frozen forms of single columns, which terms multiply together."""

from lrcore.features.factors.base import Discrete, Factor, Numeric
from lrcore.features.factors.category import Category
from lrcore.features.factors.curve import Curve
from lrcore.features.factors.number import FARTHEST, Missing, Number
from lrcore.features.factors.option import Option
from lrcore.features.factors.ranges import Ranges, Steps

__all__ = [
    "FARTHEST",
    "Category",
    "Curve",
    "Discrete",
    "Factor",
    "Missing",
    "Number",
    "Numeric",
    "Option",
    "Ranges",
    "SavedFactor",
    "Steps",
]

# The forms that a model file may hold.
SavedFactor = Number | Missing | Category | Option | Ranges | Steps | Curve
