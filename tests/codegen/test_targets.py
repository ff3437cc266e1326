"""Code for PyTorch and JAX, run by the real libraries. Each is skipped where it is missing."""

import importlib.util
import re
import shutil

import mpmath
import numpy as np
import pytest
import sympy

import derive
from derive import InputError, emit
from derive.catalogue import CATALOGUE
from derive.codegen import emit_formula
from derive.crosscheck.points import Setting

x, y = sympy.symbols("x y", real=True)
KL = (x**2 + sympy.exp(y) - 1 - y) / 2


class Torch:
    name = "torch"

    def __init__(self):
        self.library = pytest.importorskip("torch")

    def array(self, values, dtype):
        return self.library.tensor(values, dtype=getattr(self.library, dtype))

    def gradients(self, function, *arrays):
        leaves = [array.requires_grad_() for array in arrays]
        return self.library.autograd.grad(function(*leaves).sum(), leaves)

    def curvature(self, function, at):
        return self.library.func.grad(self.library.func.grad(function))(at)


class Jax:
    name = "jax"

    def __init__(self):
        self.library = pytest.importorskip("jax")

    def array(self, values, dtype):
        return self.library.numpy.asarray(values, dtype)

    def gradients(self, function, *arrays):
        gradient = self.library.grad(lambda *at: function(*at).sum(), range(len(arrays)))
        return self.library.jit(gradient)(*arrays)

    def curvature(self, function, at):
        return self.library.jit(self.library.hessian(function))(at)


@pytest.fixture(params=[Torch, Jax])
def target(request):
    found = request.param()
    if found.name == "torch":
        yield found
    else:
        with found.library.enable_x64(True):
            yield found


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_the_dtype_is_kept(target, dtype):
    function, column = emit(KL, [x, y], target=target.name), target.array([[0], [2**-6]], dtype)
    for other, shape in [(1, (2, 1)), (0.5, (2, 1)), (target.array([1, 2, 3], "int32"), (2, 3))]:
        result = function(other, column)
        assert (result.dtype, tuple(result.shape)) == (column.dtype, shape)
    assert float(function(0, column)[1, 0]) == pytest.approx(6.1354e-5, rel=0.01)


def test_the_source_needs_only_its_library(target):
    source = emit(KL + sympy.loggamma(x), [x, y], [x > 0], target.name).source
    assert set(re.findall(r"^(?:import|from) (\w+)", source, re.MULTILINE)) == {target.name}
    namespace = {}
    exec(source, namespace)
    assert float(namespace["formula"](target.array(2, "float64"), 0)) == pytest.approx(2)


def test_the_device_is_kept():
    torch = pytest.importorskip("torch")
    for expr in (KL, sympy.log(sympy.exp(x) + sympy.exp(y)), sympy.Max(x, 1) / y, sympy.S.Half):
        function = emit(expr, [x, y], target="torch")
        for other in (2, torch.tensor(2.0)):
            assert function(other, torch.ones(3, device="meta")).device.type == "meta"


def test_the_kl_is_within_8_ulp(target):
    logvar = np.float32([*np.linspace(-6, 6, 2000), *np.geomspace(1e-4, 89.3, 2000)])
    truth = (np.expm1(logvar.astype(float)) - logvar) / 2
    function = emit(KL, [x, y], target=target.name)
    compiled = [target.library.jit(function)] if target.name == "jax" else []
    for run in (function, *compiled):
        values = np.asarray(run(0, target.array(logvar, "float32")))
        assert np.max(np.abs(values - truth) / np.spacing(np.float32(truth))) <= 8


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("g++"), reason="PyTorch's compiler needs a C++ compiler")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_compiled_kl_keeps_its_accuracy_and_its_gradient():
    torch = pytest.importorskip("torch")
    logvar = torch.cat([torch.linspace(-90, 80, 2000), torch.logspace(-6, 0.5, 2000)])
    exact = logvar.double().numpy()
    compiled = torch.compile(emit(KL, [x, y], target="torch"), fullgraph=True)
    values = compiled(torch.zeros_like(logvar), logvar.requires_grad_())
    [slopes] = torch.autograd.grad(values.sum(), logvar)
    for found, truth in ((values, (np.expm1(exact) - exact) / 2), (slopes, np.expm1(exact) / 2)):
        errors = np.abs(found.detach().numpy() - truth)
        assert np.max(errors / np.spacing(np.abs(np.float32(truth)))) <= 8


SIZES = [0, 1e-20, 1e-6, 1 / 32, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, 32, 80]


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("(exp(x) - 1 - x)/2", True),
        ("log(1 + exp(x))", True),
        ("log(1/(1 + exp(-9*x)))", True),
        ("log(1 - exp(-x))", x > 0),
        ("(exp(x) - 1)/x", True),
        ("-x*log(x) - (1 - x)*log(1 - x)", (x > 0) & (x < 1)),
        ("log(cosh(x))", True),
    ],
)
def test_gradients_are_right_at_the_branch_points(target, text, given):
    expr = sympy.sympify(text, {"x": x})
    function = emit(expr, [x], [given] * (given is not True), target.name)
    points = [p for size in SIZES for p in (size, -size) if sympy.S(given).subs(x, p)]
    slope = sympy.lambdify(x, expr.diff(x), "mpmath")
    with mpmath.workprec(1500):
        expected = [float(slope(mpmath.mpf(p) + mpmath.mpf(2) ** -400)) for p in points]
    for dtype, tolerance in (("float32", 1e-5), ("float64", 1e-13)):
        [found] = target.gradients(function, target.array(points, dtype))
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance / 100)


def test_gradients_where_arguments_tie(target):
    pair = emit(sympy.log(sympy.exp(x) + sympy.exp(y)), [x, y], target=target.name)
    ties = [target.array([0, 3, -500, 500], "float32") for _ in range(2)]
    np.testing.assert_allclose(np.array(target.gradients(pair, *ties)), 0.5, rtol=1e-6)
    v, j, K = derive.indexed("v"), derive.integer("j"), derive.integer("K")
    many = emit(derive.log(derive.Sum(derive.exp(v[j]), (j, 1, K))), [v], target=target.name)
    [found] = target.gradients(many, target.array([900, 900, -np.inf], "float32"))
    np.testing.assert_allclose(found, [0.5, 0.5, 0], rtol=1e-6)


def test_second_derivatives_are_right_at_a_branch_point(target):
    for expr, expected in [(sympy.log(1 + sympy.exp(x)), 1 / 4), ((sympy.exp(x) - 1) / x, 1 / 3)]:
        found = target.curvature(emit(expr, [x], target=target.name), target.array(0, "float64"))
        assert float(found) == pytest.approx(expected)


def test_a_branch_that_is_not_taken_adds_no_nan(target):
    expr = sympy.Piecewise((x * sympy.log(x), x > 0), (0, True))
    [found] = target.gradients(
        emit(expr, [x], target=target.name), target.array([-1, 0, 1], "float32")
    )
    np.testing.assert_allclose(found, [0, 0, 1])


FORMULAS = {f.name: f for derivation in CATALOGUE.values() for f in derivation.formulas}
OF_EACH_KIND = "kl_normal kl_categorical beta_vae_kl linear_gaussian_gap marginal_variances_gap"


@pytest.mark.slow
@pytest.mark.parametrize("name", OF_EACH_KIND.split())
def test_the_catalogue_agrees_with_numpy(target, name):
    formula = FORMULAS[name]
    arguments = Setting(formula, formula.points[0]).arguments(float)
    found = emit_formula(formula, target.name)(*(target.array(x, "float64") for x in arguments))
    np.testing.assert_allclose(found, emit_formula(formula)(*arguments), rtol=1e-11, atol=1e-13)


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install jax"):
        emit(x, [x], target="jax")


@pytest.mark.parametrize(
    ("expr", "safe"), [((sympy.exp(y) - 1 - y) / 2, "()"), ((sympy.exp(y) - 1) / y, "(0.5,)")]
)
def test_only_a_branch_that_is_smooth_under_the_series_goes_unguarded(target, expr, safe):
    assert f"(True, otherwise, {safe})" in emit(expr, [y], target=target.name).source
