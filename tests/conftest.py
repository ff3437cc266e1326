import os
from pathlib import Path
from tempfile import mkdtemp

import pytest

# The tests fill every core already, and a library's own threads would spin while they wait.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")
# They start hundreds of processes, and each would otherwise compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session")
def caches(tmp_path_factory):
    return tmp_path_factory.mktemp("caches")


@pytest.fixture(autouse=True)
def cache_folder(monkeypatch, caches):
    """No test reads or writes the user's cache."""
    folder = mkdtemp(dir=caches)  # pytest's own would list all the earlier folders each time
    monkeypatch.setenv("DERIVE_CACHE", folder)
    return Path(folder)
