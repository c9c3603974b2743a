"""The progress bar of a verbose fit."""

from __future__ import annotations

import sys

from mercer._report import Report

_WIDTH = 24
_SECONDS_BETWEEN_LOG_LINES = 10.0


class ProgressBar:
    """Redraws one line in a terminal or a notebook, and writes a line now and then to a log."""

    def __init__(self, title: str, *, suggest_landmarks: bool = False) -> None:
        # A notebook shows standard error as an alarm.
        in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
        self._stream = sys.stdout if in_notebook else sys.stderr
        self._redraws = in_notebook or (self._stream is not None and self._stream.isatty())
        self._title = title
        self._suggest_landmarks = suggest_landmarks
        self._drawn = 0
        self._logged_at = 0.0

    def __call__(
        self, stage: str, fraction: float, seconds: float, violation: float | None, is_slow: bool
    ) -> None:
        if self._suggest_landmarks and is_slow:
            self._suggest_landmarks = False
            self.clear()
            print(
                f"{self._title}: at this pace the exact fit will take hours; landmarks=2000 gives "
                "an approximate one far sooner",
                file=self._stream,
                flush=True,
            )
        filled = round(_WIDTH * fraction)
        line = f"{self._title}: {stage} [{'#' * filled:-<{_WIDTH}}] {fraction:4.0%} {seconds:.1f} s"
        if violation is not None:
            line += f", violation {violation:.1e}"
        if self._redraws:
            print(f"\r{line:<{self._drawn}}", end="", file=self._stream, flush=True)
            self._drawn = len(line)
        elif seconds >= self._logged_at + _SECONDS_BETWEEN_LOG_LINES:
            print(line, file=self._stream, flush=True)
            self._logged_at = seconds

    def clear(self) -> None:
        """Wipe the bar."""
        if self._drawn:
            print(f"\r{'':<{self._drawn}}\r", end="", file=self._stream, flush=True)
            self._drawn = 0

    def summarise(self, report: Report) -> None:
        """Write the line that stays."""
        line = f"{self._title}: {report.status} after {report.seconds:.2f} s"
        if report.objective is not None:
            line += f", objective {report.objective:.6g}"
        print(line, file=self._stream, flush=True)
