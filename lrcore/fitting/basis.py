"""Finds the columns of a design that earlier columns already determine."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import solve_triangular

from lrcore.arrays import Floats, Ints, Mask
from lrcore.lazy import cached_property

# A column is redundant when the earlier ones leave less than this share of its square unexplained.
_UNEXPLAINED = 1e-10
_PANEL = 64


@dataclass(frozen=True, eq=False)
class Basis:
    """A Cholesky factorisation of XᵀX that passes over dependent columns, as R's QR does."""

    order: Ints  # the columns that were offered, in order of preference
    root: Floats  # in that order; a dependent column's own column is zero
    width: int

    @classmethod
    def of(cls, gram: Floats, order: Ints, total: float) -> "Basis":
        root = gram[order][:, order]
        # Rounding in a rare level's column is as large as in the common columns that explain it.
        floor = _UNEXPLAINED * np.maximum(root.diagonal(), min(total / 100, 1e8))
        for start in range(0, len(order), _PANEL):
            panel = slice(start, start + _PANEL)
            root[start:, panel] -= root[start:, :start] @ root[panel, :start].T
            for j in range(start, min(start + _PANEL, len(order))):
                rest = root[j:, j] - root[j:, start:j] @ root[j, start:j]
                root[j:, j] = rest / rest[0] ** 0.5 if rest[0] > floor[j] else 0
        return cls(order, np.tril(root), len(gram))

    @cached_property
    def free(self) -> Mask:
        free = np.zeros(self.width, bool)
        free[self.order] = self.root.diagonal() > 0
        return free

    @cached_property
    def projection(self) -> sparse.csr_array:
        """The map to weights that give the same scores and are zero outside the basis."""
        kept = self.free[self.order]
        within = self.root[kept][:, kept]
        recipes = solve_triangular(within, self.root[~kept][:, kept].T, lower=True, trans="T")
        # A recipe is mostly whole numbers and zeros, blurred by rounding.
        whole = np.round(recipes)
        recipes = np.where(np.abs(recipes - whole) < 1e-8, whole, recipes)
        rows, columns = np.nonzero(recipes)
        entries = self.order[kept][rows], self.order[~kept][columns]
        moved = sparse.csr_array((recipes[rows, columns], entries), shape=(self.width, self.width))
        return moved + sparse.diags_array(self.free.astype(float))
