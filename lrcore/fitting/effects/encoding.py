"""Made-up rows, and their part of the design matrix."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from lrcore.arrays import Mask
from lrcore.features.terms import Rows
from lrcore.fitting.coefficients import Coefficients
from lrcore.tables.column import Values
from lrcore.tables.levels import Levels

Value = float | str


def as_values(column: Sequence[Value]) -> Values:
    if isinstance(column[0], str):
        codes, labels = pd.factorize(np.array(column, object))
        return Levels(codes, labels.tolist())
    return np.array(column, float)


def made_up(rows: Sequence[Mapping[str, Value]]) -> Rows:
    return Rows({name: as_values([row[name] for row in rows]) for name in rows[0]}, len(rows))


def encode(model: Coefficients, name: str, rows: Rows) -> tuple[sparse.csr_array, Mask]:
    """(rows, weights) for the terms that hold this column, and the rows in a cell that no case had.

    The other terms cancel out of any change of the column, so their values aren't needed.
    """
    weights, values, is_empty = [], [], np.zeros(rows.length, bool)
    for term, span in model.kept.items():
        if name in term.columns:
            own, firsts = term.values(rows), np.full(rows.length, span.start)
            if term.discrete:
                cells = term.locate(rows)
                is_empty |= cells < 0
                own *= cells >= 0
                firsts += term.slots[cells] * term.depth
            weights.append(firsts + np.arange(term.depth)[:, None])
            values.append(own)
    data, indexes = np.vstack(values).T, np.vstack(weights).T
    entries = data.ravel(), indexes.ravel(), np.arange(rows.length + 1) * data.shape[1]
    return sparse.csr_array(entries, shape=(rows.length, model.encoder.width)), is_empty
