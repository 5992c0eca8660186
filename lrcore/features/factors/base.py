"""What every factor can do. Its fields are its saved form, and `form` names its class there."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.settings import Kind
from lrcore.sql.query import Query


@dataclass(frozen=True, eq=False)
class Factor(ABC):
    column: str
    kind: Kind

    if TYPE_CHECKING:

        @property
        def form(self) -> str: ...

    @property
    def name(self) -> str:
        is_plain = self.kind in ("number", "category")
        return self.column if is_plain else f"{self.column} ({self.kind})"

    @property
    def is_indicator(self) -> bool:
        """Whether its columns in the design hold only 0 and 1."""
        return True

    @property
    def is_sound(self) -> bool:
        """Whether fields that were read from a file agree with each other."""
        return True

    def uncentred(self) -> Self:
        return self

    def in_users_units(self) -> Self:
        return self

    @abstractmethod
    def python(self) -> str:
        """An expression in the exported module for the function from a value to this factor."""

    @abstractmethod
    def sql(self, value: str, query: Query) -> str:
        """This factor of `value`, which is what the column's format gives in SQL."""


class Numeric(Factor):
    """Gives each row a value, which multiplies a weight."""

    @abstractmethod
    def values(self, values: Any, /, out: Floats) -> Floats: ...


class Discrete(Factor):
    """Gives each row a level, which picks a weight. The code just past the last means "unseen"."""

    if TYPE_CHECKING:

        @property
        def levels(self) -> tuple[str, ...]: ...
        @property
        def counts(self) -> tuple[float, ...]: ...

    is_ordered = False  # if so, no level can be unseen

    @abstractmethod
    def codes(self, values: Any) -> Ints: ...

    @abstractmethod
    def label(self, code: int) -> str: ...

    def reference(self, chosen: Mapping[str, str]) -> int:
        """The level that the others are compared with, given the user's choices by column."""
        return int(np.argmax(self.counts))

    def commonest(self, most: int | None) -> Ints:
        """The codes of the `most` most frequent levels, in the levels' own order."""
        return np.sort(np.argsort(np.negative(self.counts), kind="stable")[:most])
