"""The kernel on time series."""

from __future__ import annotations

from mercer.kernels._base import Kernel


class GlobalAlignment(Kernel):
    """The global alignment kernel on time series.

    It sums over all the ways to align two series in time, and is normalised so that k(x, x) = 1. A
    series is an array of steps, or of steps by channels. `X` is a list of series, which may differ
    in length, or a 2-D or 3-D array.

    Parameters
    ----------
    sigma : float or None, default=None
        The distance within which two steps count as similar. The default is the median distance
        between steps of the training series, times the square root of their median length.
    band : int or None, default=None
        Steps that are this far apart in time are never aligned, and nearer ones count for less the
        further apart they are. The time then grows with the length, instead of its square.

    Examples
    --------
    >>> GlobalAlignment(sigma=1)([[0, 1, 0, 0]], [[0, 0, 1, 0], [1, 1, 1, 1, 1]]).round(2)
    array([[0.7 , 0.03]])
    """

    _name = "alignment"

    def __init__(self, sigma: float | None = None, band: int | None = None) -> None:
        self.sigma, self.band = sigma, band
