from pathlib import Path

import pytest

from derive.errors import InputError
from derive.report.folder import ensure_writable, publish
from derive.report.ownership import sealed

TEX, FORMULAS, PAGE = "derivations.tex", "formulas.py", "index.html"
OLD = {name: sealed(name, b"old\n") for name in (TEX, FORMULAS, PAGE)}
BEFORE = {**OLD, "mine": b"a user's"}
FILES = {TEX: b"new\n", PAGE: None, "extra": b"new", FORMULAS: b"new\n"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    for name, content in BEFORE.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


def test_files_are_replaced_and_others_left_alone(folder):
    publish(folder, FILES)
    new = {name: sealed(name, b"new\n") for name in (TEX, FORMULAS)}
    assert contents(folder) == {**new, "extra": b"new", "mine": b"a user's"}


@pytest.mark.parametrize("name", [TEX, PAGE, "extra"])
def test_a_file_that_appeared_during_the_work_is_kept(folder, name):
    (folder / name).write_bytes(b"a user's")
    with pytest.raises(InputError, match=f"would replace .*{name}"):
        publish(folder, FILES)
    assert contents(folder) == {**BEFORE, name: b"a user's"}


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
@pytest.mark.parametrize("failing_call", [1, 2, 3])
@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, InputError)]
)
def test_a_fault_at_any_moment_leaves_the_folder_as_it_was(
    folder, monkeypatch, method, failing_call, fault, raised
):
    original, calls = getattr(Path, method), []

    def faulty(*arguments):
        calls.append(arguments)
        if len(calls) == failing_call:
            raise fault
        return original(*arguments)

    monkeypatch.setattr(Path, method, faulty)
    with pytest.raises(raised):
        publish(folder, FILES)
    assert contents(folder) == BEFORE


@pytest.mark.parametrize("place", ["mine", "mine/below"])
def test_a_file_is_no_folder(folder, place):
    with pytest.raises(InputError, match="cannot write the report to"):
        ensure_writable(folder / place, [])


def test_a_folder_in_the_place_of_a_file_is_found(tmp_path):
    (tmp_path / "a").mkdir()
    with pytest.raises(InputError, match=r"would replace .*a, which"):
        ensure_writable(tmp_path, ["a"])
