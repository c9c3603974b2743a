import pytest


@pytest.fixture
def _array_api(monkeypatch):
    """Without this variable, scikit-learn skips its check of array API dispatch."""
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
