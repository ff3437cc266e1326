import ast

import numpy as np
import pytest
from typer.testing import CliRunner

from derive.frontends.cli import app

PAPER = (
    r"""\section{Losses}
\begin{equation}\label{eq:softplus} \operatorname{softplus}(x) = \log(1 + e^x) \end{equation}
\begin{align}
  g(u) &= (u+1)^2 \label{eq:defined} \\
  &= u^2 + 2u + 1 \label{eq:right} \\
  &= u^2 + 3u + 1 \label{eq:wrong}
\end{align}
\begin{equation}\label{eq:root} h(a) = \sqrt{a^2} = a \end{equation}
\begin{equation}\label{eq:gate} k(v) = v \sigma(v) \end{equation}
\begin{equation}\label{eq:integral} Z = \int_0^1 e^{-c t^2} dt \end{equation}
\begin{equation}\label{"""
    + '"""'
    + r"""; raise SystemExit; \N} m(b) = 2b \end{equation}
"""
)


@pytest.fixture
def emit(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.tex").write_text(PAPER, "utf-8")
    (tmp_path / "program.py").write_text("open('ran', 'w')")
    return lambda *words: CliRunner().invoke(app, ["emit", *words], catch_exceptions=False)


def loaded(result, name):
    assert result.exit_code == 0, result.stderr
    namespace = {}
    exec(result.stdout, namespace)
    return namespace[name]


@pytest.mark.parametrize(("target", "most"), [("numpy", 60), ("torch", 95), ("jax", 95)])
def test_a_softplus_is_a_small_accurate_module(emit, target, most):
    library = pytest.importorskip("jax.numpy" if target == "jax" else target)
    result = emit("paper.tex:eq:softplus", "--target", target)
    x = np.float32([-50, 0, 1000])
    found = loaded(result, "softplus")(library.asarray(x))
    np.testing.assert_allclose(found, np.logaddexp(0, x), rtol=1e-6)
    assert "it was proved" in result.stderr
    assert len(result.stdout.splitlines()) <= most
    defined = [n.name for n in ast.parse(result.stdout).body if isinstance(n, ast.FunctionDef)]
    assert all(result.stdout.count(name) > 1 for name in defined)


def test_the_verdict_is_that_of_the_chain_up_to_the_row(emit):
    assert "is a definition" in emit("paper.tex:eq:defined").stderr
    right = emit("paper.tex:eq:right")
    assert "it was proved" in right.stderr
    assert loaded(right, "g")(2) == 9


def test_a_refuted_equation_is_not_emitted_unless_asked_for(emit):
    result = emit("paper.tex:eq:wrong")
    assert (result.exit_code, result.stdout) == (1, "")
    assert all(words in result.stderr for words in ("line 6 is refuted", "u = ", "write 2 for 3"))
    function = loaded(emit("paper.tex:eq:wrong", "--allow-refuted"), "g")
    assert function(2) == 11
    assert "refuted" in function.__doc__


def test_a_declaration_reaches_the_verdict_and_the_code(emit):
    result = emit("paper.tex:eq:root", "--given", "a > 0")
    assert result.stderr.strip().endswith("it was proved")
    assert "Assumes a > 0" in loaded(result, "h").__doc__


def test_a_guess_is_shown_twice(emit):
    result = emit("paper.tex:eq:gate")
    assert "σ is the logistic function" in result.stderr
    assert "σ is the logistic function" in loaded(result, "k").__doc__


def test_a_label_stays_text(emit):
    function = loaded(emit(r'paper.tex:"""; raise SystemExit; \N'), "m")
    assert function(4) == 8
    assert "raise SystemExit" in function.__doc__


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["paper.tex:eq:sofplus"], "nearest labels are eq:softplus"),
        (["paper.tex:eq:integral"], "no array code for `∫"),
        (["paper.tex"], "DOCUMENT:LABEL"),
        (["missing.tex:1"], "cannot read it"),
        (["program.py:1"], "a document is needed"),
        (["paper.tex:2", "--target", "keras"], "choose from numpy"),
        (["paper.tex:2", "--given", r"\unheardof > 0"], "cannot read --given"),
    ],
)
def test_bad_input_is_an_error(emit, tmp_path, words, message):
    result = emit(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not (tmp_path / "ran").exists()
