from pathlib import Path

import pytest
from typer.testing import CliRunner

from derive.frontends.cli import app

FOLDER = Path(__file__).parents[1] / "examples"
# model.py holds no steps, only the code of paper.tex.
EXAMPLES = sorted({*FOLDER.glob("*.py"), FOLDER / "paper.tex"} - {FOLDER / "model.py"})


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_every_step_of_an_example_is_proved(path):
    result = CliRunner().invoke(app, ["check", str(path), "--strict", "--timeout", "60"])
    assert result.exit_code == 0, result.output
    assert "proved" in result.stdout
