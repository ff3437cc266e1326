import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from derive import Chain, Derivation, catalogue, crosscheck, real
from derive.crosscheck.outcomes import Check
from derive.frontends.cli import app

x = real("x")
RIGHT = Derivation("right", "A square", [Chain((x + 1) ** 2).eq(x**2 + 2 * x + 1, "expand")])
WRONG = Derivation("wrong", "A slip", [Chain((x + 1) ** 2).eq(x**2 + 1, "expand")])


@pytest.fixture
def derive(monkeypatch, tmp_path):
    """The command, in an empty folder and with a small catalogue."""
    monkeypatch.setattr(catalogue, "CATALOGUE", {"right": RIGHT, "wrong": WRONG})
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_list(derive):
    assert derive("list").stdout == "right  A square\nwrong  A slip\n"


def test_show(derive):
    result = derive("show", "right")
    assert result.exit_code == 0
    assert "= x² + 2·x + 1\n        proved: expand" in result.stdout
    assert derive("show", "wrong").exit_code == 1


def test_named_derivations_write_only_where_told(derive, tmp_path):
    result = derive("all", "right", "right")
    assert result.exit_code == 0
    assert "1 of 1 step proved" in result.stdout and "proving" not in result.stdout
    assert "proving right" in result.stderr
    assert not list(tmp_path.iterdir())
    assert derive("all", "right", "--out", "a/b", "--seed", "5").exit_code == 0
    assert json.loads((tmp_path / "a/b/results.json").read_bytes())["seed"] == 5


def test_a_failed_proof_is_reported_and_exits_1(derive, tmp_path):
    assert derive("all").exit_code == 1
    derivations = json.loads((tmp_path / "reports/results.json").read_bytes())["derivations"]
    assert [derivation["verdict"] for derivation in derivations] == ["proved", "refuted"]


def test_a_failed_check_exits_1(derive, monkeypatch):
    failed = Check("f", ("1",), "mpmath", "quadrature", False, "1", "2", 1e-30)
    monkeypatch.setattr(crosscheck, "cross_check", lambda *arguments: {"right": (failed,)})
    result = derive("all", "right")
    assert result.exit_code == 1
    assert "quadrature gives 2, the formula 1" in result.stdout


@pytest.mark.parametrize("command", ["all", "show"])
def test_an_unknown_name_lists_the_valid_ones(derive, command):
    result = derive(command, "rihgt")
    assert result.exit_code == 2
    assert result.stderr == "error: no derivation is named 'rihgt'; choose from right, wrong\n"


def test_an_unwritable_folder_is_a_one_line_error(derive, tmp_path):
    (tmp_path / "file").touch()
    result = derive("all", "--out", "file")
    assert result.exit_code == 2
    assert result.stderr == "error: cannot write the report to file: it is not a folder\n"


def test_a_negative_seed_is_bad_usage(derive):
    assert derive("all", "--seed", "-1").exit_code == 2


def test_list_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "derive", "list"]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.split("|")[-1].strip() for line in finished.stderr.splitlines()}
    assert "gaussian-kl" in finished.stdout and "typer" in loaded
    assert not loaded & {"sympy", "numpy", "scipy", "z3", "jinja2"}
