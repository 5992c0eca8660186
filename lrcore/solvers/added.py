"""Terms that are added to the penalty which the user chose."""

from dataclasses import dataclass, replace
from typing import Self

from lrcore.arrays import Floats, Mask
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Penalty, Ridge


@dataclass(frozen=True, eq=False)
class Added(Penalty):
    """It goes by the other penalty's name, and means the same for inference."""

    other: Penalty

    def __post_init__(self) -> None:
        for name in ("name", "title", "formulas", "is_zero", "shrinks", "adds_cases"):
            object.__setattr__(self, name, getattr(self.other, name))

    def curvature(self, width: int) -> Floats:
        return self.other.curvature(width)

    def within(self, free: Mask) -> Self:
        return replace(self, other=self.other.within(free))


@dataclass(frozen=True, eq=False)
class Smoothed(Added):
    """Ridge on the wiggles of curves, beside a penalty that shrinks nothing."""

    wiggles: Ridge

    def __post_init__(self) -> None:
        super().__post_init__()
        formulas = zip(self.other.formulas, self.wiggles.formulas, strict=True)
        object.__setattr__(self, "formulas", tuple(map("".join, formulas)))

    def at(self, objective: Objective, weights: Floats) -> tuple[float, Floats]:
        value, gradient = self.other.at(objective, weights)
        ridge, slope = self.wiggles.at(objective, weights)
        return value + ridge, gradient + slope

    def curvature(self, width: int) -> Floats:
        return self.wiggles.strengths
