import subprocess
import sys

import pytest

from mercer import _mercer

# The extension alone starts in a moment, where the package would import scikit-learn.
_COMMAND = f"""
import sys
from importlib.util import module_from_spec, spec_from_file_location
extension = module_from_spec(spec_from_file_location("_mercer", {_mercer.__file__!r}))
extension.__spec__.loader.exec_module(extension)
sys.exit(extension.command(["mercer", *sys.argv[1:]]))
"""


@pytest.fixture
def _array_api(monkeypatch):
    """Without this variable, scikit-learn skips its check of array API dispatch."""
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")


@pytest.fixture
def command():
    """Runs the command, and gives its output, or else its error if it is meant to fail."""

    def run(*words, fails=False):
        line = [sys.executable, "-S", "-c", _COMMAND, *map(str, words)]
        done = subprocess.run(line, capture_output=True, encoding="utf-8")
        assert (done.returncode != 0) == fails, done.stderr
        return done.stderr if fails else done.stdout

    return run
