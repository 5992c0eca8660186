"""Cases, their encoder and their design matrix: all that a fit needs except a penalty."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from lrcore.arrays import Floats, Mask
from lrcore.families import Family
from lrcore.features.assembly import build_design
from lrcore.features.cases import Cases
from lrcore.features.design import Design
from lrcore.features.encoder import Encoder
from lrcore.features.margins import closeness
from lrcore.features.terms import Rows
from lrcore.features.vocabulary import Vocabulary
from lrcore.fitting.basis import Basis
from lrcore.lazy import cached_property
from lrcore.observations import Observations
from lrcore.settings import Settings
from lrcore.solvers.hessians import MANY_CLASSES, MOST_EXACT, WIDE
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Penalty
from lrcore.tables.outliers import far_values


@dataclass(frozen=True, eq=False)
class Problem:
    cases: Cases
    encoder: Encoder
    settings: Settings
    pulled_in: Mapping[str, Floats] = field(default_factory=dict)  # far values, by column
    _bases: dict[bytes, Basis] = field(default_factory=dict)  # the last few, by order

    @classmethod
    def of(cls, cases: Cases, settings: Settings) -> "Problem":
        cases = cases.collapsed()
        return cls(cases, Vocabulary(cases, settings).encoder(settings), settings)

    @property
    def observations(self) -> Observations:
        return self.cases.observations

    @property
    def family(self) -> Family:
        return self.cases.target.family

    @cached_property
    def design(self) -> Design:
        return build_design(self.encoder, Rows(self.cases.values, len(self.cases)))

    @cached_property
    def gram(self) -> Floats:
        """With ridge on the curves' wiggles, which so are never redundant and explain nothing."""
        gram = self.design.gram(self.observations.sizes)
        gram[np.diag_indices_from(gram)] += self.encoder.wiggles * self.observations.total
        return gram

    @property
    def size(self) -> int:
        """The weights of all the classes but one."""
        return (self.family.classes - 1) * self.encoder.width

    @property
    def can_pin(self) -> bool:
        return self.size <= MOST_EXACT

    @property
    def is_wide(self) -> bool:
        return self.size > WIDE or self.family.classes > MANY_CLASSES

    @cached_property
    def far_columns(self) -> dict[str, Mask]:
        """The rows whose far value, such as a slip of entry, makes much of a column's variance."""
        numbers = {n.column: n for term in self.encoder.terms for n in term.numbers}
        suspects = (
            name
            for name, n in numbers.items()
            if max(n.high - n.mean, n.mean - n.low)
            > n.scale * (self.observations.total / 10) ** 0.5
        )
        far = {name: far_values(self.cases.numbers(name)) for name in suspects}
        return {name: rows for name, rows in far.items() if rows.any()}

    @cached_property
    def winsorised(self) -> "Problem":
        """With each far value pulled in to the nearest of the others, in scoring too."""
        if not self.far_columns:
            return self
        values = dict(self.cases.values)
        for name, far in self.far_columns.items():
            numbers = self.cases.numbers(name)
            values[name] = np.clip(numbers, np.nanmin(numbers[~far]), np.nanmax(numbers[~far]))
        cases = replace(self.cases, values=values)
        vocabulary = Vocabulary(cases, self.settings)
        for name in self.far_columns:
            vocabulary.numbers[name] = replace(vocabulary.numbers[name], bounded=True)
        far_ones = {name: self.cases.numbers(name)[far] for name, far in self.far_columns.items()}
        return Problem(cases, vocabulary.encoder(self.settings), self.settings, far_ones)

    def basis(self, reference: Mapping[str, str]) -> Basis:
        """Columns claim a weight term by term, with reference levels last."""
        order = np.lexsort((closeness(self.encoder, reference), self.encoder.owners))
        if order.tobytes() not in self._bases:
            if len(self._bases) > 2:
                self._bases.popitem()
            self._bases[order.tobytes()] = Basis.of(self.gram, order, self.observations.total)
        return self._bases[order.tobytes()]

    def objective(self, penalty: Penalty, basis: Basis | None = None) -> Objective:
        return Objective(self.design, self.observations, self.family, penalty, self.free(basis))

    def free(self, basis: Basis | None) -> Mask:
        """With a basis, the columns outside it are pinned at zero.

        So is softmax's largest class, since a fit never depends on the user's reference class.
        Wiggles are not, as their penalty must treat all the classes alike.
        """
        free = np.ones((len(self.family.scored), self.encoder.width), bool)
        if basis is not None:
            free &= basis.free
            if len(free) == self.family.classes:
                free[self.observations.class_sizes.argmax()] &= self.encoder.wiggles
        return free
