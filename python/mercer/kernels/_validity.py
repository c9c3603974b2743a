"""The result of testing Mercer's condition."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Validity:
    """The result of `Kernel.check`. In a condition, it is true if the kernel is valid.

    Attributes
    ----------
    verdict : str
        The finding, in words.
    valid : bool
        Whether the kernel is valid by construction, or at least not invalid on these rows.
    by_construction : bool
        Whether the way that the kernel is built proves it valid on any rows.
    symmetric : bool
        Whether k(x, z) = k(z, x) on these rows, up to rounding.
    smallest_eigenvalue : float
        The smallest eigenvalue of (K + Kᵀ) / 2, where K is the kernel matrix of the rows checked.
    witness : ndarray or None
        If that eigenvalue is negative beyond rounding, a unit vector c for which `c @ K @ c` equals
        it.
    rows_checked : int
        The number of rows used: all, or a sample of 3,000 (1,000 if `by_construction`).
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
