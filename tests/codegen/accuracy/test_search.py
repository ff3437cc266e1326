"""What the search may use: proved forms, and series with a bounded remainder."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

from derive import exp, log, real, sqrt
from derive.codegen.accuracy import proofs, taylor
from derive.codegen.accuracy.algebra import tidy
from derive.codegen.accuracy.assembly import Assembly
from derive.codegen.accuracy.operations import expm1, log1p
from derive.codegen.accuracy.pool import Pool
from derive.codegen.accuracy.reference import Reference
from derive.codegen.accuracy.sampling import draw
from derive.codegen.accuracy.shortfalls import region
from derive.language.functions import cos, sin, sinh
from derive.language.terms import ZERO

x, y, t = real("x"), real("y"), taylor.STEP


@pytest.mark.parametrize(
    ("form", "term", "facts", "near_miss"),
    [
        (expm1(x), exp(x) - 1, [], expm1(x) * (1 + Fraction(1, 10**30))),
        (x + log1p(exp(-x)), log(1 + exp(x)), [], x + log1p(exp(x))),
        (log(x) - log(y), log(x / y), [y > 0], log(-x) - log(-y)),
        (1 / (sqrt(x**2 + 1) + x), sqrt(x**2 + 1) - x, [], x / (x * sqrt(x**2 + 1) + x**2)),
    ],
)
def test_a_form_must_be_equal_and_defined(form, term, facts, near_miss):
    assert proofs.is_same(form, term, facts)
    assert not proofs.is_same(near_miss, term, facts)


@pytest.mark.parametrize("is_true", [True, False])
def test_a_false_form_is_not_used_however_well_it_measures(is_true):
    term, two = 1 - cos(x), 2 if is_true else Fraction(2 * 10**17 + 1, 10**17)
    form = two * sin(x / 2) ** 2
    with np.errstate(all="ignore"):
        reference = Reference(term, draw(term, [x], [abs(x) < 3], 100, seed=0))
        pool = Pool(reference, 10, {})
        pool.add(term)
        assert pool.add(form) > 0
        assert Assembly(reference, (), pool).best([], fallback=ZERO) is (form if is_true else term)


@pytest.mark.parametrize(
    ("function", "exact", "radius"),
    [
        (exp(t) - 1 - t, lambda t: mpmath.expm1(t) - t, Fraction(2)),
        (log(1 + t) / t, lambda t: mpmath.log1p(t) / t, Fraction(1, 8)),
        ((sinh(t) - t) / t**4, lambda t: (mpmath.sinh(t) - t) / t**4, Fraction(1)),
    ],
)
def test_a_series_keeps_its_bound_up_to_its_radius(function, exact, radius):
    found = taylor.certified(function, radius)
    double, single = found.polynomial.coefficients, found.polynomial.single

    def error(coefficients, at):
        value = at**found.order * mpmath.polyval(coefficients[::-1], at**found.stride)
        return abs(value / exact(at) - 1)

    with mpmath.workprec(200):
        points = [mpmath.mpf(float(radius)) * k / 64 for k in range(-64, 65) if k]
        assert max(error(double, at) for at in points) < 2**-52  # they are rounded too
        assert max(error(single, at) for at in points) < 2**-27
        assert max(error(double[: len(single) - 1], at) for at in points) > 2**-26


@pytest.mark.parametrize(
    "function",
    [abs(t), sqrt(t), log(1 + t), 1 + Fraction(1, 10**60) / (t - Fraction(9, 10)), t * (2 * t - 1)],
)
def test_no_series_passes_a_kink_a_pole_or_a_zero(function):
    assert taylor.certified(function, Fraction(1)) is None


def test_a_division_by_zero_stays_as_it_is():
    assert tidy(x * y / ZERO).op == "div"


def test_a_region_names_what_the_failures_share():
    a, b = np.meshgrid(np.linspace(-5, 5, 41), np.linspace(1, 9, 9))
    columns = {"a": a.ravel(), "b": b.ravel()}
    assert region(columns, np.abs(columns["a"]) > 4.1) == "|a| ≥ 4.2"
    assert region(columns, (columns["a"] < -3.9) & (columns["b"] > 6)) == "a ≤ -4 and b ≥ 7"


def test_scattered_failures_are_placed_by_their_sizes():
    a = np.array([0.5, 1, 2, 3, 1.5, 2e-3, 4e4, -5e5, -7e-4, 1])
    assert region({"a": a, "b": np.ones(10)}, np.arange(10) >= 5) == (
        "at three in four, some size is beyond 1e±2"
    )
