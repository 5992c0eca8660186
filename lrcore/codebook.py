"""What the user calls columns and levels, and the amounts that effects are stated for."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from lrcore.conditions import Label
from lrcore.errors import InputError

_LONGEST_TITLE = 40  # of a file's label, which is often a whole question
_FORMS = {
    "labels": "give text of up to 200 characters for a column or level, such as {'age': 'Age'}",
    "per": "give an amount above 0 for a number, such as {'age': 10}",
    "at": "give 2 to 20 values of a number, such as {'age': [40, 20, 60]}",
}

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Codebook(BaseModel):
    """It changes how results read, and never a fit."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    labels: dict[Label, Text] = {}  # by column, or by `column=level`
    per: dict[Label, Annotated[float, Field(gt=0)]] = {}
    at: dict[Label, Annotated[tuple[float, ...], Field(min_length=2, max_length=20)]] = {}
    in_file: dict[str, str] = Field(default={}, exclude=True)  # from SPSS, Stata or SAS

    @classmethod
    def of(cls, **entries: Any) -> Self:
        try:
            return cls.model_validate({k: v for k, v in entries.items() if v is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            raise InputError(f"{name} can't hold {fault['input']!r}: {_FORMS[name]}.") from None

    def over(self, in_file: Mapping[str, str]) -> Self:
        """With a file's labels for the columns that the user has given none."""
        return self.model_copy(update={"in_file": dict(in_file)})

    def __or__(self, later: Self) -> Self:
        fields = {name: each | getattr(later, name) for name, each in self}
        return self.model_copy(update=fields)

    def label(self, name: str) -> str:
        return self.labels.get(name) or self.in_file.get(name, "")

    def title(self, name: str) -> str:
        """For sentences, charts and tables: the label, if it is this column's alone and fits."""
        label = self.label(name)
        every = self.in_file | self.labels
        is_shared = [*every.values()].count(label) > 1 and any(
            each == label and other != name and "=" not in other  # levels may share a label
            for other, each in every.items()
        )
        if name in self.labels:
            return self.with_name(name) if is_shared else label
        return label if 0 < len(label) <= _LONGEST_TITLE and not is_shared else name

    def with_name(self, name: str) -> str:
        """For a list of columns to choose from."""
        return f"{label} ({name})" if (label := self.label(name)) else name

    def level(self, name: str, level: str) -> str:
        return self.labels.get(f"{name}={level}", level)

    def measure(self, name: str) -> tuple[str, str]:
        """A number's title and unit. The unit is one word after a comma, as in `Age, years`."""
        title = self.title(name)
        parts = re.fullmatch(r"(.+), (\S+)", title)
        return (parts[1], parts[2]) if parts and title != name else (title, "")
