from pathlib import Path

import pytest

from derive.checking.settings import Settings, settings_for
from derive.documents.formats import Project
from derive.errors import InputError


@pytest.fixture(autouse=True)
def project(monkeypatch, tmp_path):
    for folder in (".git", "notes/deep"):
        (tmp_path / "project" / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")


def test_the_nearest_settings_are_found_from_any_folder(monkeypatch):
    Path("pyproject.toml").write_text("[tool.derive]\npaths = ['notes']\nignore = ['guess']")
    Path("notes/pyproject.toml").write_text("[tool.other]\nkey = 1")
    assert settings_for(Path("notes/deep/a.md")) == Settings((Path("notes"),), (), ("guess",))
    monkeypatch.chdir("notes/deep")
    assert settings_for(Path()).paths == (Path(".."),)
    Path("../derive.toml").write_text(r"given = ['\sigma > 0']")
    assert settings_for(Path("a.md")) == Settings(given=(r"\sigma > 0",))


def test_settings_outside_the_project_are_not_read():
    Path("../derive.toml").write_text("given = ['x > 0']")
    assert settings_for(Path("a.md")) == Settings()
    Path("derive.toml").symlink_to("../derive.toml")
    assert settings_for(Path("notes/a.md"), Project(Path("notes").resolve())) == Settings()
    with pytest.raises(InputError, match="outside the project"):
        settings_for(Path("a.md"))


def test_without_a_repository_the_working_folder_is_the_project():
    Path(".git").rmdir()
    Path("derive.toml").write_text("given = ['x > 0']")
    assert settings_for(Path("notes/deep/a.md")).given == ("x > 0",)


def test_a_broken_pyproject_matters_only_if_it_has_our_table():
    Path("pyproject.toml").write_text("[project\n")
    assert settings_for(Path()) == Settings()
    Path("pyproject.toml").write_text("[tool.derive]\npaths = [\n")
    with pytest.raises(InputError, match=r"^pyproject\.toml: "):
        settings_for(Path())


@pytest.mark.parametrize(
    "text, message",
    [
        ("path = ['a']", "there is no setting 'path'; choose from paths"),
        ("ignore = ['gues']", "no message has the code 'gues'"),
        ("paths = 'notes'", "paths must be a list of strings"),
        ("baseline = 1", "baseline must be a string"),
        ("given = ['x > (1']", "cannot read given x >"),
        (r'given = ["\theta > 0"]', "single quotes"),
        ("paths = ['run.py']", "never has a Python file executed"),
        ("paths = ['RUN.PY/x/..']", "never has a Python file executed"),
        ("paths = ['..']", "outside the project"),
        ("baseline = '../baseline.json'", "outside the project"),
        ("paths = ", "Invalid value"),
    ],
)
def test_a_bad_setting_is_named(text, message):
    Path("derive.toml").write_text(text)
    with pytest.raises(InputError, match=rf"^derive\.toml: .*{message}"):
        settings_for(Path("a.md"))
