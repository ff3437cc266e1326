import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from derive.frontends.cli import app

ROOT = Path(__file__).parents[2]
AGAINST = "--against kl_standard_normal"


@pytest.fixture
def command(monkeypatch):
    monkeypatch.chdir(ROOT)
    return lambda line: CliRunner().invoke(app, ["audit", *line.split()])


def test_a_module_in_the_current_folder_that_prints(tmp_path):
    (tmp_path / "losses.py").write_text(
        "import numpy as np\n"
        "print('loading')\n"
        "def kl(mu, logvar):\n"
        "    print(mu)\n"
        "    return np.log(mu - mu) * np.nan\n"
    )
    done = subprocess.run(
        [sys.executable, "-P", "-m", "derive", "audit", "losses:kl", *AGAINST.split(), "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, "loading\n")
    document = json.loads(done.stdout)
    assert (document["format"], document["passed"]) == (1, False)
    assert document["findings"][0]["example"]["got"] == "nan"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        (f"examples/losses.py:kl {AGAINST}", 0),
        (f"examples/losses.py:kl {AGAINST} --strict", 1),
        (f"examples/losses.py:kl_mixed_up {AGAINST}", 1),
        (f"examples/losses.py:kl_images {AGAINST} --dtype float16 --shape 2,4,3,8,8", 0),
        ("examples/losses.py:reinforce --against score_gradient_normal", 1),
        ("examples/losses.py:logistic_loss --against examples/losses.py:softplus --strict", 0),
        (f"tests/auditing/zoo_numpy.py:needs_beta {AGAINST} --set beta=1", 0),
        (f"tests/auditing/zoo_numpy.py:pair {AGAINST} --output 1", 1),
    ],
)
def test_the_exit_status(command, line, status):
    result = command(line)
    assert result.exit_code == status, result.output
    assert result.stdout.splitlines()[-1].startswith("failed" if status else "passed")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"losses.kl {AGAINST}", "expected MODULE:NAME"),
        (f"no_such_module:kl {AGAINST}", "cannot import no_such_module"),
        (f"no_such_file.py:kl {AGAINST}", "there is no file"),
        ("examples/losses.py:kl --against gaussian-kl", "kl_standard_normal"),
        ("examples/losses.py:kl --against examples/losses.py:kl", "not a Formula"),
        (f"examples/losses.py:kl {AGAINST} --shape 2x3", "--shape takes"),
        (f"examples/losses.py:kl {AGAINST} --set beta", "--set takes"),
    ],
)
def test_bad_usage_is_one_line(command, line, words):
    result = command(line)
    assert (result.exit_code, result.stdout) == (2, "")
    (error,) = result.stderr.splitlines()
    assert words in error


def test_an_inconclusive_audit_exits_as_a_failed_one(command):
    result = command("tests/auditing/zoo_estimators.py:drowned --against score_gradient_normal")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (1, "inconclusive: 1 error")


def test_a_gradient_is_stopped_on_purpose_by_name(command, tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "stopped.py").write_text(
        "def kl(mu, logvar):\n    return (mu.detach() ** 2 + logvar.expm1() - logvar) / 2\n"
    )
    line = f"{tmp_path / 'stopped.py'}:kl {AGAINST} --library torch --shape 3 --dtype float64"
    assert command(line).exit_code == 1
    assert command(f"{line} --constant mu").exit_code == 0


def test_a_module_that_raises_is_located(command, tmp_path):
    (tmp_path / "broken.py").write_text("\n1 / 0\n")
    result = command(f"{tmp_path / 'broken.py'}:kl {AGAINST}")
    assert result.exit_code == 2
    assert "ZeroDivisionError: division by zero (broken.py, line 2)" in result.stderr


def test_the_formulas_are_listed():
    assert (
        "kl_standard_normal(mu, logvar)" in CliRunner().invoke(app, ["list", "--formulas"]).stdout
    )
