"""Estimators that fit landmark models on Dask arrays and frames, leaving the rows where they are.

They need the `dask` extra.
"""

from importlib.util import find_spec

if find_spec("dask") is None:
    raise ImportError(
        "mercer.dask needs Dask; install it with: pip install 'dask[array,dataframe]'"
    )

from mercer.dask._estimators import SVC, SVR, KernelRidge

__all__ = ["SVC", "SVR", "KernelRidge"]
