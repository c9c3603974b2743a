"""Warnings that point at the user's own line."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn from the nearest caller outside mercer and scikit-learn."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("mercer.", "sklearn.")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_of(notices: Iterable[str]) -> None:
    """Pass on each of the library's notices as a warning."""
    for notice in notices:
        warn(notice)
