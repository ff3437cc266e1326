"""The emitted code itself against mpmath, at points that owe nothing to the search's sampler."""

import os
import subprocess
import sys

import mpmath
import numpy as np
import pytest
import sympy

import derive
from derive.formulas import kl_normal, kl_standard_normal

DTYPES = [np.float32, np.float64]
x, y = sympy.symbols("x y", real=True)
EXPRESSIONS = {
    "log(1 + exp(x))": [],
    "log(1/(1 + exp(-x)))": [],
    "log(1 - exp(-x))": [x > 0],
    "(exp(x) - 1)/x": [],
    "log(exp(x) + exp(y))": [],
    "-x*log(x) - (1 - x)*log(1 - x)": [x > 0, x < 1],
    "log(exp(x) - exp(y))": [x > y],
    "exp(x)/(exp(x) + exp(y))": [],
    "log(log(1 + exp(x)))": [],
    "log(1 - tanh(x)**2)": [],
    "log(cosh(x))": [],
    "x - 1 - log(x)": [x > 0],
    "sqrt(x**2 + 1) - x": [],
    "(1 - cos(x))/x**2": [abs(x) < 100],
    "cosh(x)/sinh(x) - 1/x": [],
    "tan(pi*(x - 1/2))": [x > 0, x < 1],
    "log(gamma(x))": [x > 0],
    "log((1 + erf(x/sqrt(2)))/2)": [abs(x) < 30],
}


def spread(rng, count, dtype):
    """Tiny, ordinary and large sizes of both signs, and some just under 1."""
    top = np.log(np.finfo(dtype).max)
    bands = [(-0.45 * top, -8), (-8, 0), (-1, 3), (2, np.log(1.9 * top))]
    sizes = [np.exp(rng.uniform(*band, count)) for band in bands]
    sizes.append(1 - np.exp(rng.uniform(-15, -1, count)))
    return rng.permutation(np.concatenate(sizes) * rng.choice([-1, 1], 5 * count)).astype(dtype)


def ulps(value, truth, dtype):
    """None where the truth is not a normal number."""
    info = np.finfo(dtype)
    if not float(info.tiny) <= abs(truth) <= float(info.max):
        return None
    error = abs(float(value) - truth) / float(np.spacing(dtype(float(abs(truth)))))
    return float(error) if np.isfinite(value) else np.inf


def worst_error(function, text, dtype):
    expr = sympy.sympify(text, {"x": x, "y": y})
    symbols, rng = sorted(expr.free_symbols, key=str), np.random.default_rng(5)
    exact = sympy.lambdify(symbols, expr, "mpmath")
    is_allowed = sympy.lambdify(symbols, sympy.And(*EXPRESSIONS[text]), "math")
    points = [
        p for p in zip(*(spread(rng, 24, dtype) for _ in symbols), strict=True) if is_allowed(*p)
    ]
    with np.errstate(all="ignore"):
        values = function(*np.array(points).T)
    assert values.dtype == dtype
    errors = []
    for point, value in zip(points, values, strict=True):
        at, step = [mpmath.mpf(float(one)) for one in point], mpmath.mpf(2) ** -80
        with mpmath.workprec(1400 + 3 * int(max(map(abs, at))) * ("gamma" not in text)):
            truth = exact(*at)
            moved = ([*at[:k], at[k] * (1 + step), *at[k + 1 :]] for k in range(len(at)))
            if (error := ulps(value, truth, dtype)) is not None:
                number = sum(abs(exact(*one) / truth - 1) for one in moved) / step
                errors.append(error / max(1, float(number)))
    assert len(errors) > 20
    return max(errors)


@pytest.mark.slow
@pytest.mark.parametrize("text", EXPRESSIONS)
def test_the_error_is_within_16_ulp_times_the_condition_number(text):
    expr = sympy.sympify(text, {"x": x, "y": y})
    symbols = sorted(expr.free_symbols, key=str)
    function = derive.emit(expr, symbols, given=EXPRESSIONS[text])
    assert function.shortfalls == ()
    assert max(worst_error(function, text, dtype) for dtype in DTYPES) <= 16
    plain = sympy.lambdify(symbols, expr, ["scipy", "numpy"])
    assert worst_error(lambda *at: plain(*at).astype(np.float32), text, np.float32) > 16


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_kl_is_within_8_ulp(dtype):
    rng, top = np.random.default_rng(0), np.log(np.finfo(dtype).max)
    extremes = [top + 0.6, top - 0.1, -np.finfo(dtype).max, 1, -1, 2, -2, 0]
    logvar = np.concatenate([spread(rng, 200, dtype), rng.uniform(-4, 4, 1500), extremes])
    mu = rng.choice(spread(rng, 200, dtype), len(logvar)) * (rng.random(len(logvar)) < 0.4)
    mu[-1] = 1.3 * np.sqrt(np.finfo(dtype).max)
    mu, logvar = mu.astype(dtype), logvar.astype(dtype)
    values = kl_standard_normal(mu, logvar)
    assert values.dtype == dtype and np.all(values >= 0)
    with mpmath.workprec(700):
        errors = [
            ulps(value, (mpmath.mpf(m) ** 2 + (mpmath.expm1(v) - v)) / 2, dtype)
            for value, m, v in zip(values, mu.tolist(), logvar.tolist(), strict=True)
        ]
    assert None not in errors[-len(extremes) :]
    assert max(error for error in errors if error is not None) <= 8


def test_the_kl_is_within_8_ulp_on_a_fine_grid_of_float32():
    first, last = np.float32([2**-8, 89.4]).view(np.int32)
    sizes = np.arange(first, last, 37, dtype=np.int32).view(np.float32)
    logvar = np.concatenate([sizes, -sizes])
    truth = (np.expm1(logvar.astype(float)) - logvar) / 2
    errors = np.abs(kl_standard_normal(0, logvar) - truth) / np.spacing(truth.astype(np.float32))
    assert errors.max() <= 8


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_kl_of_nearly_equal_normals_keeps_its_digits(dtype):
    near = dtype(3) + np.spacing(dtype(3)) * np.array([-999, -5, -1, 1, 2, 999], dtype)
    gaps = (near.astype(float) - 3) / 3
    np.testing.assert_allclose(kl_normal(1, near, 1, 3), gaps**2 - gaps**3 / 3, rtol=1e-6)


def test_limits_fill_the_holes_and_the_ends():
    assert derive.emit((sympy.exp(x) - 1) / x, [x])(0) == 1
    entropy = derive.emit(-x * sympy.log(x) - (1 - x) * sympy.log(1 - x), [x])
    np.testing.assert_array_equal(entropy([0, 1, 2]), [0, 0, np.nan])
    assert not np.isfinite(derive.emit(sympy.exp(x) / x, [x])(0))


def test_a_shortfall_has_its_region_and_its_error():
    function = derive.emit(sympy.gamma(x + sympy.S.Half) / sympy.gamma(x), [x], given=[x > 0])
    single, double = function.shortfalls
    assert (single.dtype, double.dtype) == ("float32", "float64")
    at, least = float(double.point.removeprefix("x = ")), float(double.region.removeprefix("x ≥ "))
    assert 1e6 < least <= at and double.ulps > 16
    assert abs(function(at) / np.sqrt(at) - 1) > 16 * 2**-53
    assert double.region in " ".join(function.__doc__.split())


@pytest.mark.slow
def test_every_process_emits_the_same_text():
    code = "from derive.formulas import kl_normal; print(ascii(kl_normal.source))"
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == ascii(kl_normal.source)
