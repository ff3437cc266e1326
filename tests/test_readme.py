import doctest
import re
from pathlib import Path

from typer.testing import CliRunner

from derive.frontends.cli import app

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")


def test_its_examples_print_what_they_say():
    outcome = doctest.testfile(str(ROOT / "README.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed


def test_ci_runs_its_test_command():
    [command] = [line for line in README.splitlines() if "bin/pytest" in line]
    script = (ROOT / ".ci" / "run").read_text("utf-8")
    assert command in script and "pytest -n auto -m slow" in script


def test_it_links_to_every_page_and_to_nothing_missing():
    links = set(re.findall(r"\]\(([^)#]+)", README))
    assert all((ROOT / link).exists() for link in links)
    assert {f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")} <= links


def test_its_note_is_caught_as_it_shows(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert Path("examples/kl_note.md").read_text("utf-8") in README
    command, *shown = README.split("```console\n")[1].split("```")[0].splitlines()
    output = CliRunner().invoke(app, [*command.split()[2:], "--timeout", "60"]).stdout
    assert set(shown) - {"  ..."} <= set(output.splitlines())
