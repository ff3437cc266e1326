import ast
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from derive import Chain, Derivation, Formula, InputError, Piecewise, Verdict, formulas, real
from derive.catalogue import CATALOGUE
from derive.codegen import module_source
from derive.language.functions import gamma

x = real("x")
double = Chain(x + x).eq(2 * x)


def holding(*listed):
    return Derivation("d", "D", [formula.chain for formula in listed], listed)


def functions_of(source):
    names = [node.name for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return [name for name in names if not name.startswith("_")]


@pytest.fixture(scope="module")
def source(judged):
    return module_source([judged(derivation) for derivation in CATALOGUE.values()])


@pytest.mark.slow
def test_the_module_holds_every_formula_and_imports_only_numpy(source):
    assert functions_of(source) == formulas.__all__
    imports = [line for line in source.splitlines() if line.startswith(("import ", "from "))]
    assert {line.split()[1].split(".")[0] for line in imports} <= {"numpy", "scipy"}


@pytest.mark.slow
@pytest.mark.parametrize("command", [["check", "--select=E,F,W,I,B"], ["format", "--check"]])
def test_the_module_is_clean(source, judged, command, tmp_path):
    pytest.importorskip("ruff")
    many = [real(f"parameter_number_{k}") for k in range(9)]
    long = Piecewise((sum(-(p**2) * gamma(p) ** -1 for p in many), many[0] > 1), (0, True))
    formula = Formula("long", many, Chain(long).eq(long), 'A "long" \\ summary. ' * 12)
    (tmp_path / "long.py").write_text(module_source([judged(holding(formula))]), "utf-8")
    (tmp_path / "formulas.py").write_text(source, "utf-8")
    ruff = [sys.executable, "-m", "ruff", *command, "--isolated", "--line-length=100", "."]
    run = subprocess.run(ruff, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("verdict", [v for v in Verdict if v != Verdict.PROVED])
def test_only_proved_chains_are_emitted(judged, verdict):
    assert functions_of(module_source([judged(holding(Formula("f", [x], double)), verdict)])) == []


def test_a_chain_that_was_never_checked_is_not_emitted(judged):
    stray = Formula("g", [x], Chain(x).eq(3 * x))
    derivation = holding(Formula("f", [x], double))
    derivation = replace(derivation, formulas=[*derivation.formulas, stray])
    assert functions_of(module_source([judged(derivation)])) == ["f"]


@pytest.mark.parametrize("text", ['"""\nraise SystemExit\n"""', "\\N{x} \\", '"', "a\0\rb\x0c"])
def test_an_authors_text_stays_in_the_docstring(judged, text):
    odd = real(text)
    formula = Formula("f", [odd], Chain(odd + odd, given=[odd > 0]).eq(2 * odd), text)
    namespace = {}
    exec(module_source([judged(holding(formula))]), namespace)
    assert namespace["f"](4) == 8
    assert "Assumes" in namespace["f"].__doc__


@pytest.mark.parametrize(
    "listed",
    [
        [Formula("f(): pass\ndef g", [x], double)],
        [Formula("np", [x], double)],
        [Formula("any", [x], double)],
        [Formula("f", [x], double)] * 2,
        [Formula("bound", [x], Chain(x).le(x + 1))],
    ],
)
def test_bad_formulas_are_refused(judged, listed):
    with pytest.raises(InputError):
        module_source([judged(holding(*listed))])


def test_an_unknown_formula_lists_the_known_ones():
    with pytest.raises(AttributeError, match="kl_normal"):
        formulas.kl_abnormal  # noqa: B018


def test_the_table_of_the_beta_vae():
    lam, beta = np.array([[4], [1], [0.25], [0.0625]]), np.array([0.5, 1, 2, 4])
    table = [[0.125, 0.25, 0.5, 1], [0.125, 0.25, 0.5, 1], [0.125, 0.25, 0.25, 0.25], [0.0625] * 4]
    collapsed = [[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 1, 1], [1, 1, 1, 1]]
    np.testing.assert_array_equal(formulas.beta_vae_mse(lam, beta, 0.25), table)
    np.testing.assert_array_equal(formulas.beta_vae_t(lam, beta, 0.25) == 1, collapsed)
    np.testing.assert_array_equal(formulas.beta_vae_kl(lam, beta, 0.25) == 0, collapsed)


def test_the_table_of_free_bits():
    arguments = ([[1], [0.25]], 4, 0.25, [0, 0.05, 0.2])
    columns = (formulas.free_bits_a, formulas.free_bits_rate, formulas.free_bits_mse)
    table = [
        [(0, 0, 1), (0.308, 0.05, 0.905), (0.574, 0.2, 0.670)],
        [(0, 0, 0.25), (0.617, 0.05, 0.226), (1.148, 0.2, 0.168)],
    ]
    np.testing.assert_allclose(np.stack([f(*arguments) for f in columns], -1), table, atol=5e-4)
