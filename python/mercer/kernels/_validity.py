"""The result of testing Mercer's condition."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Validity:
    """What `Kernel.check` found. It is true if the kernel is valid.

    Attributes
    ----------
    verdict : str
        The finding in words.
    valid : bool
        The algebra proves the kernel valid, or these rows do not show it to be invalid.
    by_construction : bool
        The algebra proves the kernel valid on all rows.
    symmetric : bool
        k(x, z) = k(z, x) on these rows, to within rounding.
    smallest_eigenvalue : float
        Of (K + Kᵀ) / 2, where K is the Gram matrix of the rows checked.
    witness : ndarray or None
        If that is negative beyond rounding, a unit vector c for which ``c @ K @ c`` equals it.
    rows_checked : int
        All the rows, or a sample of 3,000 (1,000 if `by_construction`).
    """

    verdict: str
    valid: bool
    by_construction: bool
    symmetric: bool
    smallest_eigenvalue: float
    witness: NDArray[np.float64] | None = field(repr=False)
    rows_checked: int

    def __bool__(self) -> bool:
        return self.valid
