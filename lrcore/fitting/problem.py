"""Cases, their encoder and their design matrix: all that a fit needs except a penalty."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lrcore.arrays import Floats, Ints, Mask
from lrcore.features.assembly import build_design
from lrcore.features.cases import Cases
from lrcore.features.design import Design
from lrcore.features.encoder import Encoder, Vocabulary
from lrcore.features.margins import References
from lrcore.features.terms import Rows
from lrcore.fitting.basis import Basis
from lrcore.lazy import cached_property
from lrcore.settings import Settings
from lrcore.solvers.curvature import MOST_EXACT
from lrcore.solvers.objective import Objective


@dataclass(frozen=True, eq=False)
class Problem:
    cases: Cases
    encoder: Encoder

    @classmethod
    def of(cls, cases: Cases, settings: Settings) -> "Problem":
        cases = cases.collapsed()
        return cls(cases, Vocabulary(cases, settings).encoder(settings))

    @cached_property
    def design(self) -> Design:
        return build_design(self.encoder, Rows(self.cases.values, len(self.cases)))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.cases.target.scored), self.encoder.width

    @property
    def can_pin(self) -> bool:
        return (len(self.cases.target.classes) - 1) * self.encoder.width <= MOST_EXACT

    @cached_property
    def anchor(self) -> int:
        """The class that is pinned while fitting: the largest, whatever the user's reference."""
        return int(self.cases.class_sizes.argmax())

    @cached_property
    def gram(self) -> Floats:
        counts = self.cases.counts
        return self.design.gram(np.ones(len(self.cases)) if counts is None else counts)

    def order(self, reference: Mapping[str, str], first: Mask | None = None) -> Ints:
        """Columns by their claim to a weight: term by term, with reference levels last."""
        owners = self.encoder.owners
        if first is not None:
            owners = np.where(first, 0, owners + (owners >= self.encoder.has_intercept))
        return np.lexsort((References(reference).closeness(self.encoder), owners))

    def basis_in(self, order: Ints) -> Basis:
        if order.tobytes() not in self._bases:
            if len(self._bases) > 2:
                self._bases.popitem()
            self._bases[order.tobytes()] = Basis.of(self.gram, order, self.cases.total)
        return self._bases[order.tobytes()]

    def objective(self, strengths: Floats, basis: Basis | None = None) -> Objective:
        """With a basis, the columns outside it and the anchor class are pinned at zero."""
        free = np.ones(self.shape, bool)
        if basis is not None:
            free &= basis.free
            if len(free) > 1:
                free[self.anchor] = False
        return Objective(self.design, self.cases.labels, self.cases.counts, strengths, free)

    @cached_property
    def _bases(self) -> dict[bytes, Basis]:
        return {}
