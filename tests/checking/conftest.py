import pytest
from typer.testing import CliRunner

from derive.frontends.cli import app

HEADER = "from derive import *\nx, y = real('x'), real('y')\n"  # so a file's text starts on line 3


@pytest.fixture
def write(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def write_file(text, name="note.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(HEADER + text, encoding="utf-8")
        return name

    return write_file


@pytest.fixture
def check():
    return lambda *words: CliRunner().invoke(app, ["check", *words], catch_exceptions=False)
