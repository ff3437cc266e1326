from pathlib import Path

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")


def test_ci_runs_its_test_command():
    [command] = [line for line in README.splitlines() if "bin/pytest" in line]
    script = (ROOT / ".ci" / "run").read_text("utf-8")
    assert command in script and "pytest -n auto -m slow" in script
