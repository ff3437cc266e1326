import pytest


@pytest.fixture(autouse=True)
def cache_folder(monkeypatch, tmp_path_factory):
    """No test reads or writes the user's cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("DERIVE_CACHE", str(folder))
    return folder
