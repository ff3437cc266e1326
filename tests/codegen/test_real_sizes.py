"""Emitted code at the sizes and with the arguments of real work, in all three libraries."""

import math
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special, stats

import derive as d
from derive import Product, Sum, det, emit, exp, log, pi, sqrt
from derive.codegen import ShortfallWarning
from derive.language.functions import factorial, gamma
from derive.language.terms import call

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::derive.codegen.ShortfallWarning"),
]

x, a, b, c = map(d.real, "xabc")
j, k, K, n = map(d.integer, "jkKn")
v, w, p = d.indexed("v"), d.indexed("w"), d.indexed("p", sign="positive")
P, A, X, u = (d.matrix("P", n, n), d.matrix("A", n, n), d.matrix("X", n, k), d.vector("u", n))
yes, no = Product(p[j], (j, 1, K)), Product(1 - p[j], (j, 1, K))
below_1 = [d.ForAll(p[j] < 1, (j, 1, K))]


def over_j(body):
    return Sum(body, (j, 1, K))


def softmax(logits):
    return exp(logits[j]) / Sum(exp(logits[k]), (k, 1, K))


@pytest.fixture(params=["numpy", "torch", "jax"])
def library(request):
    """JAX is as it comes, without double precision."""
    name = request.param
    module = pytest.importorskip("jax.numpy" if name == "jax" else name)

    def array(values):
        values = np.asarray(values)
        values = values.astype(np.float32 if values.dtype.kind == "f" else np.int32, copy=False)
        return module.asarray(values)

    def gradient(function, first, *rest):
        if name == "jax":
            import jax

            return jax.jit(jax.grad(lambda at: function(at, *rest).sum()))(first)
        function(first.requires_grad_(), *rest).sum().backward()
        return first.grad

    return SimpleNamespace(name=name, array=array, gradient=gradient)


traced = pytest.mark.parametrize("library", ["torch", "jax"], indirect=True)


def value_of(library, term, arguments, given=()):
    function = emit(term, list(arguments), given, library.name)
    arrays = [
        one if type(one) in (int, float) else library.array(one) for one in arguments.values()
    ]
    if library.name == "jax" and not any(type(one) is float or type(one) is int for one in arrays):
        function = pytest.importorskip("jax").jit(function)  # sooner than operation by operation
    found = np.asarray(function(*arrays))
    assert found.dtype == np.float32
    return found


EYE, HALVES = np.eye(500), np.full(2000, 0.5)
DATA = np.float32([*np.linspace(-3, 3, 1999), 40]).astype(float)
LONG = {
    "log of a root": (log(sqrt(det(2 * pi * P))), {P: EYE}, 250 * math.log(2 * math.pi)),
    "with a power": (log((2 * pi) ** n * det(P)), {P: EYE / 8}, 500 * math.log(math.pi / 4)),
    "ratio": (det(P) / det(A), {P: 8 * EYE, A: np.diag([-16.0] + [8] * 499)}, -0.5),
    "root": (det(P) ** (1 / n), {P: 8 * EYE}, 8),
    "absolute": (log(abs(det(P))), {P: np.diag([-8.0] + [8] * 499)}, 500 * math.log(8)),
    "there and back": (det(P), {P: np.diag([1024.0] * 250 + [1 / 1024] * 250)}, 1),
    "diagonal": (det(d.diag(u)) / det(c * d.identity(n)), {u: HALVES, c: 0.5}, 1),
    "density": (
        log(d.MultivariateNormal(u, d.zeros(n, 1), P)(u)),
        {u: np.ones(500), P: EYE},
        500 * stats.norm.logpdf(1),
    ),
    "ellipsoid": (
        log(pi ** (n / 2) / gamma(n / 2 + 1) * sqrt(det(P))),
        {P: EYE},
        250 * math.log(math.pi) - math.lgamma(251),
    ),
    "posterior": (yes / (yes + no), {p: [*HALVES, 0.75]}, 0.75),
    "with a prior": (c * yes / (c * yes + (1 - c) * no), {p: HALVES, c: 0.25}, 0.25),
    "evidence": (log(yes + no), {p: HALVES}, -1999 * math.log(2)),
    "larger": (log(d.Max(yes, no)), {p: HALVES / 2}, 2000 * math.log(0.75)),
    "decision": (d.Piecewise((1, yes > no), (0, True)), {p: [*HALVES, 0.75]}, 1),
    "geometric mean": (yes ** (1 / K), {p: HALVES / 4}, 0.125),
    "signs": (Product(v[j], (j, 1, K)), {v: [-4.0] * 1001 + [0.25] * 1000}, -4),
    "zero": (Product(v[j], (j, 1, K)), {v: [4.0] * 1000 + [0]}, 0),
    "small": (log(1 + yes), {p: HALVES[:100]}, 2.0**-100),
    "large": (log(1 + 1 / yes), {p: HALVES}, 2000 * math.log(2)),
    "in a sum": (over_j(p[j] * Product(p[k], (k, 1, K)) ** (1 / K)), {p: HALVES}, 500),
    "noisy or": (1 - no, {p: np.full(2000, 2.0**-40)}, 2000 * 2.0**-40),
    "likelihood": (
        log(Product(exp(-(v[j] ** 2) / 2) / sqrt(2 * pi), (j, 1, K)) / 2),
        {v: DATA},
        stats.norm.logpdf(DATA).sum() - math.log(2),
    ),
    "counts": (
        log(Product(c ** v[j] * exp(-c) / factorial(v[j]), (j, 1, K))),
        {v: np.full(2000, 50.0), c: 40},
        2000 * stats.poisson.logpmf(50, 40),
    ),
}


@pytest.mark.parametrize("name", LONG)
def test_long_products_and_determinants(library, name):
    term, arguments, expected = LONG[name]
    found = value_of(library, term, arguments, below_1 * (p in arguments))
    np.testing.assert_allclose(found, expected, rtol=5e-4 if P in arguments else 1e-4)


@traced
def test_gradients_of_long_products(library):
    def gradient(term, symbol, at):
        return library.gradient(emit(term, [symbol], target=library.name), library.array(at))

    np.testing.assert_allclose(gradient(yes / (yes + no), p, HALVES), 1, rtol=1e-5)
    np.testing.assert_allclose(gradient(log(sqrt(det(P))), P, 8 * EYE), EYE / 16, rtol=1e-5)
    np.testing.assert_allclose(gradient(Product(v[j], (j, 1, K)), v, [3.0, 0, 5]), [0, 15, 0])
    np.testing.assert_allclose(gradient(det(P), P, np.diag([2.0, 4])), np.diag([4, 2]), rtol=1e-6)


TENTHS = np.full((10**6, 2), 0.1, np.float32)
SUMS = {
    "mean": (over_j(v[j]) / K, {v: TENTHS.T}, 0.1),
    "mean of large": (over_j(v[j]) / K, {v: np.full(2000, 1e37)}, 1e37),
    "logsumexp": (log(over_j(exp(v[j])) / K), {v: np.float32(TENTHS + 9.9).T}, 10),
    "norm": (d.squared_norm(u), {u: TENTHS.T}, 1e4),
    "norm of a matrix": (d.squared_norm(X), {X: TENTHS}, 2e4),
    "dot": (u.T @ u, {u: TENTHS.T}, 1e4),
    "column means": (X.T @ d.ones(n) / n, {X: TENTHS}, 0.1),
    "gram": (X.T @ X, {X: TENTHS[1:]}, 1e4 - 0.01),
}


@pytest.mark.parametrize("name", SUMS)
def test_long_sums_along_a_strided_axis(library, name):
    term, arguments, expected = SUMS[name]
    np.testing.assert_allclose(value_of(library, term, arguments), expected, rtol=2e-6)


def test_a_long_matrix_product_broadcasts(library):
    rng = np.random.default_rng(0)
    table, column = rng.random((3, 1, 1500, 2)), rng.random((4, 1500))
    found = value_of(library, X.T @ u, {X: table, u: column})
    np.testing.assert_allclose(found, (table.mT @ column[..., None])[..., 0], rtol=1e-6)


EXACT = {
    "number": (x / (1 - b), {x: [1.0], b: 0.99999999}, 1e8),
    "in a function": (x * log(b), {x: [1.0], b: 0.99999999}, -1e-8),
    "beside an array": (x - b, {x: [1.0], b: 0.99999999}, 1e-8),
    "out of range": (x * a / b, {x: [1.0], a: 1e-60, b: 1e-61}, 10),
    "integers": (x * (a - b), {x: [1.0], a: 1700000060, b: 1700000000}, 60),
    "arrays": (x * (a - b), {x: [1.0], a: [1700000060], b: [1700000000]}, 60),
    "in a sum": (over_j(v[j]) / (1 - b), {v: [0.5, 0.5], b: 0.99999999}, 1e8),
    "in a matrix": (P / (1 - b), {P: [[1.0]], b: 0.99999999}, 1e8),
}


@pytest.mark.parametrize("name", EXACT)
def test_numbers_and_integers_are_not_rounded_first(library, name):
    term, arguments, expected = EXACT[name]
    np.testing.assert_allclose(value_of(library, term, arguments), expected, rtol=2e-7)


@traced
def test_nor_are_they_rounded_in_a_gradient(library):
    times = [library.array([1700000060, 1700000001]), library.array([1700000000])]
    function = emit(x**2 * (a - b), [x, a, b], target=library.name)
    np.testing.assert_allclose(library.gradient(function, library.array([1.0]), *times), [122])
    function = emit(over_j(v[j] ** 2) / (1 - b), [v, b], target=library.name)
    found = library.gradient(function, library.array([[1.0, 2]]), 0.99999999)
    np.testing.assert_allclose(found, [[2e8, 4e8]], rtol=1e-6)


def test_jax_transforms_what_works_in_double():
    jax = pytest.importorskip("jax")
    function = emit(x**3 * a + b, [x, a, b], target="jax")
    count = jax.numpy.array([3, 4])

    def of_x(at):
        return jax.jit(lambda at, count: function(at, count, 0.1))(at, count)

    np.testing.assert_allclose(jax.jacfwd(of_x)(2.0), [36, 48])
    np.testing.assert_allclose(jax.hessian(of_x)(2.0), [36, 48])
    np.testing.assert_allclose(jax.vmap(jax.jacrev(of_x))(jax.numpy.ones(1)), [[9, 12]])
    scaled = emit(P * c, [P, c], target="jax")
    np.testing.assert_allclose(jax.grad(lambda at: scaled(at, 0.1).sum())(np.eye(2)), 0.1, 1e-6)


def test_binomials(library):
    cases = [(-1, 2, 1), (-1, 3, -1), (-3, 2, 6), (-2, 0, 1), (-2, -1, 0), (3, -1, 0), (2, 5, 0)]
    cases += [(5, 2, 10), (0, 0, 1), (-0.5, 2, 0.375), (0.5, 3, 0.0625), (10**6, 2, 499999500000)]
    tops, bottoms, expected = np.array(cases).T
    found = value_of(library, d.binomial(a, b), {a: tops, b: bottoms})
    np.testing.assert_allclose(found, expected, rtol=1e-5)
    assert list(found[:9]) == list(expected[:9])
    np.testing.assert_allclose(
        value_of(library, call("beta", a, b), {a: [1e6], b: [2.0]}), 1e-12, 1e-5
    )


def test_a_mask_is_not_dropped(library):
    function = emit(over_j(v[j]), [v], target=library.name)
    masked = np.ma.array([1, 2, 1e9], mask=[0, 0, 1])
    for argument in (masked, [masked, masked], [1, np.ma.masked]):
        with pytest.raises(TypeError, match="masked"):
            function(argument)
    assert function(np.ma.array([1.0, 2])) == 3


LOGITS, OTHERS, LABELS = [0, 1, -np.inf], [2, 0.5, -np.inf], [0.25, 0.75, 0]
SHARES, OTHER_SHARES = special.softmax([0, 1]), special.softmax([2, 0.5])
total = over_j(exp(v[j]))
MASKED = {
    "entropy": (-over_j(softmax(v) * log(softmax(v))), {}, stats.entropy(SHARES)),
    "by the mean logit": (log(total) - over_j(v[j] * exp(v[j])) / total, {}, stats.entropy(SHARES)),
    "by log-softmax": (over_j(softmax(v) * (log(total) - v[j])), {}, stats.entropy(SHARES)),
    "of log-probabilities": (-over_j(exp(v[j]) * v[j]), {}, -math.e),
    "cross-entropy": (-over_j(w[j] * log(softmax(v))), {w: LABELS}, -np.log(SHARES) @ LABELS[:2]),
    "in two sums": (log(total) - over_j(w[j] * v[j]), {w: LABELS}, -np.log(SHARES) @ LABELS[:2]),
    "of two": (-over_j(softmax(v) * log(softmax(w))), {w: OTHERS}, -np.log(OTHER_SHARES) @ SHARES),
    "kl": (
        over_j(softmax(v) * log(softmax(v) / softmax(w))),
        {w: OTHERS},
        stats.entropy(SHARES, OTHER_SHARES),
    ),
}


@pytest.mark.parametrize("name", MASKED)
def test_a_masked_logit_adds_nothing(library, name):
    term, others, expected = MASKED[name]
    np.testing.assert_allclose(value_of(library, term, {v: LOGITS} | others), expected, rtol=2e-6)
    if library.name != "numpy":
        function = emit(term, [v, *others], target=library.name)
        arrays = [library.array(one) for one in (LOGITS, *others.values())]
        without = library.gradient(function, *(one[:2] * 1 for one in arrays))
        found = library.gradient(function, *arrays)
        np.testing.assert_allclose(found, [*without, 0], rtol=1e-5, atol=1e-7)


@traced
def test_a_masked_logit_adds_nothing_to_the_gradient_of_a_temperature(library):
    share = exp(v[j] / c) / Sum(exp(v[k] / c), (k, 1, K))
    function = emit(-over_j(share * log(share)), [c, v], [c > 0], library.name)
    found = library.gradient(function, library.array(1.0), library.array(LOGITS))
    np.testing.assert_allclose(found, SHARES.prod(), rtol=1e-5)


def test_a_label_on_a_masked_logit_is_an_infinite_loss(library):
    assert value_of(library, MASKED["cross-entropy"][0], {v: LOGITS, w: [0, 0, 1.0]}) == np.inf


def test_the_entropy_of_a_certain_coin(library):
    q = d.named("q", 1 / (1 + exp(-x)))
    found = value_of(library, -q * log(q) - (1 - q) * log(1 - q), {x: [-np.inf, 0, np.inf]})
    np.testing.assert_allclose(found, [0, math.log(2), 0], rtol=1e-6)


def test_exponents_that_are_held_apart_span_double_precision():
    torch = pytest.importorskip("torch")
    function = emit(a * b / c**2, [a, b, c], target="torch")
    points = torch.tensor([[1e50, 1, 1], [1e300, 1e300, 1e200]], dtype=torch.float64)
    np.testing.assert_allclose(function(*points.T), [1e50, 1e200], rtol=1e-15)


COMPILED = {
    "number": (x * a / b**2, {x: [1.0, 2], a: 0.3, b: 2}),
    "branches": ((x**2 + exp(a) - 1 - a) / 2, {x: [0.0, 1], a: [1e-3, 2]}),
    "binomial": (d.binomial(a, b), {a: [-1.0, 5], b: [2, 2]}),
    "product": (yes / (yes + no), {p: HALVES}),
    "entropy": (MASKED["entropy"][0], {v: LOGITS}),
    "matrices": (P @ A @ P.T * det(P) + d.inverse(A), {P: np.eye(3) + 1, A: np.eye(3)}),
    "long": (X.T @ u / n, {X: TENTHS[:2000], u: HALVES}),
}


@pytest.mark.parametrize("library", ["torch"], indirect=True)
@pytest.mark.parametrize("name", COMPILED)
def test_torch_compiles_it_as_one_graph(library, name):
    import torch

    term, arguments = COMPILED[name]
    function = emit(term, list(arguments), target="torch")
    arrays = [
        one if type(one) in (int, float) else library.array(one) for one in arguments.values()
    ]
    compiled = torch.compile(function, fullgraph=True, backend="eager")
    torch.testing.assert_close(compiled(*arrays), function(*arrays))


def test_a_compiled_function_does_not_round_a_number_that_changes():
    torch = pytest.importorskip("torch")
    function = emit(x / (1 - b), [x, b], target="torch")
    compiled = torch.compile(function, fullgraph=True, backend="eager")
    found = [compiled(torch.ones(()), number).item() for number in (0.5, 0.75, 0.99999999)]
    assert found == [2, 4, 1e8]


def test_emit_warns_of_a_shortfall_and_of_nothing_else():
    with pytest.warns(ShortfallWarning, match="float32") as caught:
        emit(gamma(x + 0.5) / gamma(x), [x], [x > 0])
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        for term, symbol in [(log(1 + exp(x)), x), (over_j(v[j]) / K, v), (log(total), v)]:
            assert emit(term, [symbol]).shortfalls == ()


def test_an_error_that_only_a_long_axis_shows_is_a_shortfall():
    # Each factor is rounded, although the product hardly depends on a small v[j].
    found = emit(Product(1 + v[j], (j, 1, K)), [v]).shortfalls
    assert {one.length for one in found} == {2048}
