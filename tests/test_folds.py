import numpy as np
import pytest

from lrcore.folds import shuffled
from lrcore.observations import Observations


@pytest.mark.parametrize("scale", [1_000, 1_000_000], ids=["as copies", "by a draw"])
def test_counted_rows_are_dealt_evenly_and_none_is_lost(scale):
    counts = scale * np.array([5.0, 1, 3, 2])
    folds = shuffled(Observations(np.array([0, 1, 0, 1]), 2, counts), 4, seed=0)
    dealt = np.zeros((4, 4))
    dealt[folds.rows, folds.fold] = folds.observations.counts
    np.testing.assert_array_equal(dealt.sum(axis=1), counts)
    np.testing.assert_allclose(dealt / counts[:, None], 1 / 4, rtol=5 / scale**0.5)
    np.testing.assert_array_equal(folds.observations.labels, folds.rows % 2)
