"""The model file. docs/model-format.md describes it."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from lrcore.errors import InputError
from lrcore.features.factors import Factor, SavedFactor
from lrcore.features.target import Target
from lrcore.features.terms import Product, grid_shape
from lrcore.scoring.migration import Origin1, formats_of_version_1
from lrcore.scoring.rules import Rule
from lrcore.scoring.scorecard import Origin, Scorecard
from lrcore.settings import Settings
from lrcore.tables.formats import AnyFormat

FORMAT = "lrcore-model"
VERSION = 2

_Index = Annotated[int, Field(ge=0, lt=2**31)]
_Weight = Annotated[float, Field(ge=-1e100, le=1e100)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _RuleEntry(_Strict):
    name: str
    factors: list[_Index]
    cells: list[list[_Index]] = Field(min_length=1)
    weights: list[list[_Weight]]

    def build(self, known: Sequence[Factor], scored: int) -> Rule:
        if max(self.factors, default=-1) >= len(known):
            raise ValueError(f"the rule {self.name!r} names a factor that isn't there")
        factors = tuple(known[index] for index in self.factors)
        shape, points = grid_shape(factors), Product(factors, np.zeros(0, int)).points
        if [len(row) for row in self.weights] != [len(self.cells) * points] * scored:
            raise ValueError(f"the rule {self.name!r} has the wrong number of weights")
        try:
            codes = np.array(self.cells, int).reshape(len(self.cells), len(shape)).T
            cells = np.ravel_multi_index(tuple(codes), shape) if shape else [0] * len(self.cells)
        except ValueError:
            raise ValueError(f"the rule {self.name!r} has a cell that isn't there") from None
        if (np.diff(cells) <= 0).any():
            raise ValueError(f"the cells of the rule {self.name!r} are out of order")
        return Rule(factors, np.asarray(cells), np.array(self.weights))


class _Document(_Strict):
    format: Literal["lrcore-model"]
    format_version: Literal[2]
    target: Target
    threshold: float = Field(ge=0, le=1)
    origin: Origin
    settings: Settings
    formats: list[Annotated[AnyFormat, Field(discriminator="kind")]]
    factors: list[Annotated[SavedFactor, Field(discriminator="form")]]
    rules: list[_RuleEntry] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        classes = self.target.classes
        are_distinct = len(set(classes)) == len(classes) > 1
        if not are_distinct or self.target.reference not in range(len(classes)):
            raise ValueError("the classes are incomplete")
        kinds = {format.column: format.kind for format in self.formats}
        if len(kinds) < len(self.formats) or not kinds.keys() <= set(self.origin.columns):
            raise ValueError("the formats don't match the columns")
        for factor in self.factors:
            if factor.kind != kinds.get(factor.column) or not factor.is_sound:
                raise ValueError(f"the factor for {factor.column!r} is inconsistent")
        return self


class _Version1(BaseModel):
    """The parts that its migration needs. The rest is checked afterwards."""

    origin: Origin1
    factors: list[Annotated[SavedFactor, Field(discriminator="form")]]


def _migrated(raw: dict[str, Any]) -> dict[str, Any]:
    if raw.get("format_version") != 1:
        return raw
    old = _Version1.model_validate(raw)
    origin = Origin(old.origin.columns, decimal=old.origin.decimal, percent_as_shown=False)
    formats = formats_of_version_1(old.origin, old.factors)
    return raw | {"format_version": 2, "origin": origin, "formats": formats}


def dumps(card: Scorecard) -> str:
    indexes = {factor: index for index, factor in enumerate(card.factors)}
    rules = [
        _RuleEntry.model_construct(
            name=rule.name,
            factors=[indexes[factor] for factor in rule.factors],
            cells=np.transpose(rule.codes).tolist() or [[]],
            weights=rule.weights.tolist(),
        )
        for rule in card.rules
    ]
    document = _Document.model_construct(
        format=FORMAT,
        format_version=VERSION,
        target=card.target,
        threshold=card.threshold,
        origin=card.origin,
        settings=card.settings,
        formats=list(card.formats.values()),
        factors=list(card.factors),
        rules=rules,
    ).model_dump(mode="json")

    def line(value: object) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    def block(value: object) -> str:
        """One factor or rule a line: readable, without a line for every number."""
        if isinstance(value, list):
            return "[" + ",".join(f"\n    {line(item)}" for item in value) + "\n  ]"
        return line(value)

    return "{\n" + ",\n".join(f"  {line(key)}: {block(v)}" for key, v in document.items()) + "\n}\n"


def loads(content: bytes) -> dict[str, Any]:
    """The fields of a scorecard."""
    try:
        raw = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(
            "This is not a model file, or it is cut short: it isn't valid JSON. Save it again."
        ) from None
    if not isinstance(raw, dict) or raw.get("format") != FORMAT:
        raise InputError("This JSON is not an lrcore model. Choose a file that lrcore saved.")
    version = raw.get("format_version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"This model has format version {version}, from a newer lrcore; this one reads up to "
            f"version {VERSION}. Upgrade lrcore."
        )
    try:
        document = _Document.model_validate(_migrated(raw))
        rules = [
            each.build(document.factors, len(document.target.scored)) for each in document.rules
        ]
    except ValueError as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            fault = error.errors()[0]
            cause = f"{'.'.join(map(str, fault['loc'])) or 'model'}: {fault['msg']}"
        raise InputError(f"This model file is damaged ({cause}). Save it again.") from None
    kept = ("target", "threshold", "origin", "settings")
    formats = {format.column: format for format in document.formats}
    return {name: getattr(document, name) for name in kept} | {
        "rules": tuple(rules),
        "formats": formats,
    }
