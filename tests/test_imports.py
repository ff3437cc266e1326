from pathlib import Path

from importlinter.cli import lint_imports


def test_imports_point_one_way():
    contracts = Path(__file__).parents[1] / "pyproject.toml"
    assert lint_imports(str(contracts), no_cache=True) == 0
