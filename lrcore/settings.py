"""The one frozen description of a fit, shared by `fit`, the command line and the dashboard."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lrcore.conditions import Condition, EdgesByColumn, Label, Labels
from lrcore.errors import InputError

Kind = Literal["number", "category", "list", "days", "month", "weekday"]
Direction = Literal["increasing", "decreasing"]
SolverName = Literal["newton", "gd", "newton-per-class"]
PenaltyName = Literal["auto", "none", "ridge", "lasso", "firth"]

# The options that name a column which says what the rows stand for, and is no feature.
STUDY_ROLES = {
    "counts": "row count",
    "trials": "number of trials",
    "case_weights": "case weight",
    "cluster": "cluster",
}
SOLVER_OPTIONS = {"solver", "alpha", "iterations", "tolerance"}  # they leave the objective as it is
SHRINKING = ("ridge", "lasso")  # the penalties that have a strength


class Settings(BaseModel):
    """The target, and the keyword options of `fit`, `evaluate` and `suggest`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    target: Label | Annotated[tuple[Label, ...], Field(min_length=1)]
    where: dict[Label, Condition] = {}
    cut: float | None = None
    missing_codes: dict[Label, Labels] = {}
    features: tuple[Label, ...] | None = None
    crosses: tuple[tuple[Label, ...], ...] = ()
    kinds: dict[Label, Kind] = {}
    merge: dict[Label, dict[Label, Label]] = {}
    smooth: tuple[Label, ...] = ()
    binned: EdgesByColumn = {}
    monotone: dict[Label, Direction] = {}
    positive: Label | None = None
    reference: dict[Label, Label] = {}
    counts: Label | None = None
    trials: Label | None = None
    case_weights: Label | None = None
    cluster: Label | None = None
    prevalence: float | None = Field(default=None, gt=0, lt=1)
    intercept: bool = True
    missing: Literal["keep", "drop"] = "keep"
    min_count: int = Field(default=1, ge=1)
    solver: SolverName = "newton"
    penalty: PenaltyName = "auto"
    strength: float | None = Field(default=None, gt=0, le=1e12)
    l1_ratio: float = Field(default=1.0, gt=0, le=1)
    max_weights: int | None = Field(default=None, ge=0)
    alpha: float = Field(default=0.5, gt=0)
    iterations: int | None = Field(default=None, ge=0, le=1_000_000)
    tolerance: float | None = Field(default=None, ge=0)
    intervals: Literal["wald", "profile"] | None = None
    # The terms that a search of these rows found, in use or not. True is every cross and curve.
    searched: bool | tuple[tuple[Label, ...], ...] = False

    @classmethod
    def of(cls, target: str | Sequence[str], options: Mapping[str, Any]) -> Self:
        """From a caller's options, none of which may be one that would have no effect."""
        settings = cls._validated(target, options)
        if settings.strength and settings.penalty not in ("auto", *SHRINKING):
            raise InputError(
                f"strength is λ, and has no effect with the penalty {settings.penalty!r}. "
                "Leave it out, or use the penalty 'ridge' or 'lasso'."
            )
        for name in ("l1_ratio", "max_weights"):
            if name in settings.model_fields_set and settings.penalty != "lasso":
                raise InputError(
                    f"{name} belongs to the lasso, and has no effect with the penalty "
                    f"{settings.penalty!r}. Leave it out, or use the penalty 'lasso'."
                )
        if settings.strength and settings.max_weights is not None:
            raise InputError("max_weights chooses the strength. Give one of the two.")
        if settings.intervals and settings.penalty == "lasso":
            raise InputError(
                "The lasso has no intervals, as it chose its weights from these same rows. Use "
                "the penalty 'none' or 'firth'."
            )
        if "alpha" in settings.model_fields_set and settings.solver != "gd":
            raise InputError(
                "alpha is gradient descent's learning rate, and has no effect with the solver "
                f"{settings.solver!r}. Leave it out, or use the solver 'gd'. Ridge's λ is strength."
            )
        if settings.intervals == "profile" and settings.penalty == "ridge":
            raise InputError("Ridge has no profile intervals. Use the penalty 'firth' or 'none'.")
        if settings.intervals == "profile" and not settings.has_likelihood:
            raise InputError(
                "Profile intervals need a likelihood, and with case_weights or cluster there is "
                "none. Leave intervals out, to get Wald's from sandwich errors."
            )
        return settings

    def changed(self, **changes: Any) -> Self:
        fields = dict(self) | changes
        return self._validated(fields.pop("target"), fields)

    @classmethod
    def _validated(cls, target: str | Sequence[str], options: Mapping[str, Any]) -> Self:
        given = {name: value for name, value in options.items() if value is not None}
        try:
            return cls.model_validate({"target": target, **given})
        except ValidationError as error:
            raise InputError(_explain(error)) from None

    @property
    def crossed(self) -> set[str]:
        return {name for cross in self.crosses for name in cross}

    @property
    def shaped(self) -> tuple[str, ...]:
        """The numbers whose effect is no straight line."""
        return (*self.smooth, *self.binned)

    @property
    def has_sharp_curves(self) -> bool:
        """Finer knots and heavy tails predict better, but would widen intervals and spoil tests."""
        return bool(self.smooth) and self.penalty == "ridge"

    @property
    def searchable(self) -> tuple[tuple[str, ...], ...]:
        """The columns of each term that a search could have found: crosses, then curves."""
        return (*self.crosses, *((name,) for name in self.smooth))

    @property
    def found(self) -> tuple[tuple[str, ...], ...]:
        return self.searchable if self.searched is True else self.searched or ()

    def partners_of(self, name: str) -> list[str]:
        """The columns that this one is crossed with."""
        others = (other for cross in self.crosses if name in cross for other in cross)
        return [other for other in dict.fromkeys(others) if other != name]

    def terms_without(self, columns: Collection[str]) -> dict[str, Any]:
        """The crosses, curves and ranges that are left when these columns go."""
        return {
            "crosses": tuple(cross for cross in self.crosses if set(cross).isdisjoint(columns)),
            "smooth": tuple(name for name in self.smooth if name not in columns),
            "binned": {name: each for name, each in self.binned.items() if name not in columns},
            "monotone": {name: way for name, way in self.monotone.items() if name not in columns},
        }

    @property
    def study_columns(self) -> dict[str, str]:
        """Each column that says what the rows stand for, with its role."""
        named = {getattr(self, option): role for option, role in STUDY_ROLES.items()}
        return {name: role for name, role in named.items() if name}

    @property
    def has_likelihood(self) -> bool:
        return not (self.case_weights or self.cluster)

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.target,) if isinstance(self.target, str) else self.target

    @property
    def target_name(self) -> str:
        return self.targets[0] if len(self.targets) == 1 else "class"

    @property
    def options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"target"})


def _explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    name = fault["loc"][0]
    if fault["type"] == "extra_forbidden":
        options = ", ".join(each for each in Settings.model_fields if each != "target")
        return f"There is no option {name!r}. The options are {options}."
    if fault["type"] == "value_error":
        return f"{name} can't be {fault['input']!r}: {fault['ctx']['error']}."
    if name == "crosses":
        return "crosses must be a list of tuples of column names, such as [('plan', 'region')]."
    if name == "monotone":
        return (
            "monotone must give columns 'increasing' or 'decreasing', as in {'age': 'increasing'}."
        )
    if name == "searched":
        return "searched must be True, or a list of tuples of column names as from suggest."
    if fault["type"] == "tuple_type":
        return f"{name} must be a list of column names, not {fault['input']!r}."
    return f"{name} can't be {fault['input']!r}: {fault['msg'].replace('Input', 'it', 1)}."
