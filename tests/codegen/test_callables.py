import math

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import (
    InputError,
    Integral,
    Max,
    Piecewise,
    Product,
    Sum,
    emit,
    exp,
    half,
    indexed,
    integer,
    log,
    real,
    sqrt,
)
from derive.language.terms import as_term

x, y, j, K, v, w = real("x"), real("y"), integer("j"), integer("K"), indexed("v"), indexed("w")


def test_sympy_input_and_standalone_source():
    a, b = sympy.symbols("a b")
    f = emit(sympy.log(a) * b / 3 + sympy.pi, [a, b], given=[a > 0])
    namespace = {}
    exec(f.source, namespace)
    assert f(2, b=6) == namespace["formula"](2, 6) == pytest.approx(2 * math.log(2) + math.pi)
    assert "Assumes a > 0." in f.__doc__


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.longdouble])
@pytest.mark.parametrize(
    "expr", [x * log(2) + y, half, x, Piecewise((1, x > 0), (0, True)), Max(x, 1, y)]
)
def test_results_have_the_dtype_and_the_shape_of_all_the_arguments(expr, dtype):
    f, column = emit(expr, [x, y]), np.ones((3, 1), dtype)
    for other, shape in [(np.ones(4, dtype), (3, 4)), (2.5, (3, 1)), (np.arange(2), (3, 2))]:
        result = f(column, other)
        assert (result.dtype, result.shape) == (dtype, shape)
        assert result.flags.writeable and not np.shares_memory(result, column)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.longdouble])
def test_blocks_give_what_single_rows_give(dtype):
    f = emit(Piecewise((x * y, x > y), (y - 1, x > -1), (2, x > -2)), [x, y])
    rng = np.random.default_rng(0)
    table, row = rng.normal(size=(300, 401)).astype(dtype).T, rng.normal(size=300).astype(dtype)
    for other in (row, 0.5):
        whole = f(table, other)
        assert whole.dtype == dtype
        np.testing.assert_array_equal(whole, [f(one, other) for one in table])


def test_integers_are_computed_as_floats():
    f = emit(x**-1 + x**30, [x])
    assert f(10) == f(np.int8(10)) == f([10])[0] == pytest.approx(1e30)
    assert isinstance(f(10), float)


def test_complex_numbers_are_refused():
    with pytest.raises(TypeError, match="real"):
        emit(x, [x])(1j)


def test_nothing_is_simplified_away():
    with np.errstate(all="ignore"):
        assert all(np.isnan(emit(e, [x])(-1)) for e in (sqrt(x) ** 2, exp(log(x)), log(x) - log(x)))


def test_a_branch_that_is_not_taken_is_silent():
    f = emit(Piecewise((x * log(x), x > 0), (0, x >= 0)), [x])
    with np.errstate(all="raise"):
        np.testing.assert_allclose(f([-1, 0, 2]), [np.nan, 0, 2 * math.log(2)])


def trees(children):
    pairs = st.tuples(
        st.sampled_from(["{} + {}", "{} - {}", "{} * {}", "{} / {}"]), children, children
    )
    singles = st.tuples(st.sampled_from(["-{}", "{}**2", "{}**-1", "abs({})"]), children)
    return (pairs | singles).map(lambda parts: f"({parts[0].format(*parts[1:])})")


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.recursive(st.sampled_from(["x", "y", "n", "h"]), trees, max_leaves=30))
def test_the_code_computes_what_was_written(text):
    try:
        expected = eval(text, {"x": 1.37, "y": -0.61, "n": -3.0, "h": 0.5})
    except ZeroDivisionError:
        return
    term = eval(text, {"x": x, "y": y, "n": as_term(-3), "h": half})
    assert emit(term, [x, y])(1.37, -0.61) == pytest.approx(expected, rel=1e-9)


def test_indexed_arguments_reduce_their_last_axis():
    mean = Sum(v[j], (j, 1, K)) / K
    f = emit(Sum(x * j * (v[j] - mean) * w[j] + 1, (j, 1, K)), [v, w, x])
    rows, weights, scales = np.arange(6.0).reshape(2, 3) ** 2, np.array([1, 2, 5]), np.array([2, 3])
    centred = rows - rows.mean(axis=1, keepdims=True)
    np.testing.assert_allclose(f(rows, weights, scales), scales * (centred @ [1, 4, 15]) + 3)
    assert f(rows.astype(np.float32), 1, np.ones((4, 1), np.float32)).shape == (4, 2)
    assert emit(Product(v[j] + j, (j, 0, K - 1)), [v])([2, 3]) == 8


def test_awkward_names_become_distinct_identifiers():
    symbols = [real(name) for name in ("lambda", "np", "σ²", "a b", "a_b", "value", "1")]
    f = emit(sum(10**k * exp(s) for k, s in enumerate(symbols)), symbols)
    assert f(*map(math.log, range(1, 8))) == pytest.approx(7654321)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((x + y, [x]), "uses y"),
        ((x, [x, x]), "twice"),
        ((x, x), "list"),
        ((x, [x + 1]), "symbol"),
        ((x > 0, [x]), "condition"),
        ((Integral(exp(x), (x, 0, y)), [y]), "closed form"),
        ((Sum(v[j], (j, 2, K)), [v]), "whole of v"),
        ((Sum(1 / j, (j, 1, K)), [K]), "not an axis"),
        ((x, [x], (), "fortran"), "numpy"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        emit(*arguments)
