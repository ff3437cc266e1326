"""No command replaces or removes a file that derive did not write."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from derive import Chain, Derivation, catalogue, real
from derive.frontends.cli import app

x = real("x")
PAGES = ["index.html", "derivations.tex", "derivations.pdf"]
NAMES = [*PAGES, "results.json", "formulas.py", "derivations-figure-1.pdf"]
COMMANDS = [("all", "--out", "out"), ("check", "note.py", "--report", "out")]
SHIPPED = Path(__file__).parents[2] / "docs" / "sample-report"
FIRST_RESULTS = {
    "format": 1,
    "passed": True,
    "seed": 0,
    "samples": 1000,
    "digits": 50,
    "false_alarm_rate": 1e-06,
    "derivations": [{"name": "β", "experiments": [{"picture": "derivations-figure-1.pdf"}]}],
    "lemmas": [],
}
FIRST_RELEASE = {
    "derivations.tex": "% Written by derive. Build it with pdflatex; it needs no shell escape.\n",
    "formulas.py": '"""Formulas emitted by derive from proved derivations. Do not edit."""\n',
    "index.html": '<body class="derive">\n<h1>Derivations</h1>\n',
    "results.json": json.dumps(FIRST_RESULTS, indent=2, ensure_ascii=False) + "\n",
}


@pytest.fixture
def derive(monkeypatch, write):
    monkeypatch.setattr(catalogue, "CATALOGUE", {"d": Derivation("d", "D", [Chain(x).le(x + 1)])})
    write("open('ran', 'w').close()\nChain(x).le(x + 1)")
    Path("note.md").write_text("$$1 + 1 = 2$$")
    Path("out").mkdir()
    return lambda *words: CliRunner().invoke(app, words, catch_exceptions=False)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(derive, command, name):
    before = contents()
    result = derive(*command)
    assert result.exit_code == 2 and not result.stdout
    assert re.fullmatch(f"error: the report would replace .*{name}.*\n", result.stderr)
    assert contents() == before


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("content", [b"", b'{"format": 1}', b"%PDF-1.4\n\xff\n%%EOF"])
def test_a_users_file_stops_the_run_before_any_work(derive, command, name, content):
    Path("out", name).write_bytes(content)
    assert_refused(derive, command, name)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["derivations.tex", "derivations-figure-1.pdf"])
@pytest.mark.parametrize("target", ["../theirs", "../absent"])
def test_a_link_is_the_users_wherever_it_leads(derive, command, name, target):
    shutil.copy(SHIPPED / name, "theirs")
    Path("out", name).symlink_to(target)
    assert_refused(derive, command, name)
    assert os.readlink(Path("out", name)) == target


def test_the_file_being_checked_is_kept_even_if_derive_began_it(derive):
    Path("formulas.py").write_text('"""Formulas emitted by derive from proved derivations."""')
    assert_refused(derive, ("check", "formulas.py", "--report", "."), "formulas.py")


@pytest.mark.parametrize("name", PAGES)
def test_the_folder_for_documents_is_guarded_too(derive, name):
    Path("out/documents").mkdir()
    Path("out/documents", name).write_text("mine")
    assert_refused(derive, ("check", "note.py", "note.md", "--report", "out"), name)
    assert_refused(derive, ("check", "note.md", "--report", "out/documents"), name)


def test_files_that_a_report_does_not_need_are_no_obstacle(derive, monkeypatch):
    monkeypatch.setenv("TEXMF_OUTPUT_DIRECTORY", os.path.abspath("out"))
    names = [*NAMES[len(PAGES) :], "derivations.aux", "derivations.log", "derivations.out"]
    for name in names:
        Path("out", name).write_text("mine")
    for _ in range(2):
        assert derive("check", "note.md", "--report", "out").exit_code == 0
    assert {Path("out", name).read_text() for name in names} == {"mine"}


def without_checksum(content):
    if content.startswith(b"{"):
        return re.sub(rb',\n  "checksum": "\w+"', b"", content)
    return re.sub(rb".*derive replaces this file.*\n", b"", content)


def test_a_report_is_replaced_until_the_user_edits_it(derive):
    assert derive(*COMMANDS[0]).exit_code == 0
    for name in ("index.html", "derivations.tex", "formulas.py", "results.json"):
        path = Path("out", name)
        written = path.read_bytes()
        reworded = written.replace(b"proved", b"mine")
        for edited in (written + b"mine\n", reworded, without_checksum(reworded)):
            path.write_bytes(edited)
            assert_refused(derive, COMMANDS[0], name)
        path.write_bytes(written.replace(b"\n", b"\r\n"))
    assert derive(*COMMANDS[1]).exit_code == 0


@pytest.mark.parametrize("name", ["index.html", "derivations.tex"])
def test_a_report_on_documents_is_the_users_once_its_checksum_is_deleted(derive, name):
    command, path = ("check", "note.md", "--report", "out"), Path("out", name)
    assert derive(*command).exit_code == 0
    path.write_bytes(without_checksum(path.read_bytes()))
    assert_refused(derive, command, name)


def test_a_report_of_the_first_release_is_replaced_and_its_pictures_removed(derive):
    for name, text in FIRST_RELEASE.items():
        Path("out", name).write_text(text, encoding="utf-8")
    shutil.copy(SHIPPED / "derivations-figure-1.pdf", "out")
    shutil.copy("out/derivations-figure-1.pdf", mine := Path("out/derivations-figure-99.pdf"))
    assert_refused(derive, COMMANDS[0], mine.name)
    mine.unlink()
    assert derive(*COMMANDS[0]).exit_code == 0
    assert not list(Path("out").glob("*figure*"))


@pytest.mark.parametrize(("added", "indent"), [({"note": "mine"}, 2), ({}, 4)])
def test_results_that_the_first_release_cannot_have_written_are_kept(derive, added, indent):
    text = json.dumps(FIRST_RESULTS | added, indent=indent, ensure_ascii=False) + "\n"
    Path("out/results.json").write_text(text, encoding="utf-8")
    assert_refused(derive, COMMANDS[0], "results.json")


def test_the_shipped_report_is_replaced(derive):
    shutil.copytree(SHIPPED, "out", dirs_exist_ok=True)
    assert derive(*COMMANDS[0]).exit_code == 0
