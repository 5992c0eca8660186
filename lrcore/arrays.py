"""The array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]


def code_type(codes: int) -> np.dtype[np.signedinteger[Any]]:
    """The narrowest signed type that counts this many codes."""
    return np.min_scalar_type(-codes - 1)
