import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache for each test, so that every conversion really runs."""
    folder = tmp_path / "cache"
    monkeypatch.setenv("SIM_BRIDGE_CACHE", str(folder))
    return folder
