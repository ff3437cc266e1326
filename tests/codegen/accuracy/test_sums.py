import numpy as np
import pytest
from scipy import special

from derive import Product, Sum, emit, exp, indexed, integer, log
from derive.codegen.accuracy.sums import rearrangements

v, w, j, k, K = indexed("v"), indexed("w"), integer("j"), integer("k"), integer("K")
total = Sum(exp(v[k]), (k, 1, K))
share = exp(v[j]) / total
LOGITS = np.array([[1000, 1001, 999], [-1000, -1000, -2000], [0.5, -1, 2]])
WEIGHTS = np.array([0.25, 2, 1])


def over_j(body):
    return Sum(body, (j, 1, K))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (log(total), special.logsumexp(LOGITS, -1)),
        (log(total / K), special.logsumexp(LOGITS, -1) - np.log(3)),
        (log(over_j(w[j] * exp(v[j]))), special.logsumexp(LOGITS, -1, WEIGHTS)),
        (over_j(w[j] * exp(v[j])) / total, special.softmax(LOGITS, -1) @ WEIGHTS),
        (over_j(w[j] * log(share)), special.log_softmax(LOGITS, -1) @ WEIGHTS),
        (-over_j(share * log(share)), special.entr(special.softmax(LOGITS, -1)).sum(-1)),
    ],
)
def test_sums_of_exponentials_do_not_overflow(expr, expected, dtype):
    values = emit(expr, [v, w])(LOGITS.astype(dtype), WEIGHTS.astype(dtype))
    assert values.dtype == dtype
    np.testing.assert_allclose(values, expected, rtol=8 * np.finfo(dtype).eps)


def test_a_small_term_beside_the_largest_is_kept():
    assert emit(log(total), [v])([0, -50]) == pytest.approx(np.exp(-50), rel=1e-15, abs=0)
    loss = emit(-over_j(w[j] * log(share)), [v, w])
    assert loss([30, -20], [1, 0]) == pytest.approx(np.exp(-50), rel=1e-15, abs=0)


def test_masked_infinite_and_missing_entries():
    function, inf = emit(log(total), [v]), np.inf
    rows = [[-inf, 3], [-inf, -inf], [inf, 0], [np.nan, 0]]
    np.testing.assert_array_equal(function(rows), [3, -inf, inf, np.nan])
    assert function(np.zeros(0)) == -inf


def test_a_sum_that_is_not_linear_in_its_exponential_is_not_shifted():
    expr = log(over_j(exp(v[j]) * (1 + exp(v[j]))))
    assert rearrangements(expr, ()) == [expr]


def test_the_log_of_a_product_is_a_sum_only_for_positive_factors():
    assert emit(log(Product(v[j] ** 2 + 1, (j, 1, K))), [v])([1e100] * 4) == pytest.approx(
        800 * np.log(10)
    )
    assert emit(log(Product(v[j], (j, 1, K))), [v])([-2, -3]) == pytest.approx(np.log(6))


def test_what_cancels_between_sums_is_a_shortfall():
    variance = over_j(v[j] ** 2) / K - (over_j(v[j]) / K) ** 2
    assert {one.dtype for one in emit(variance, [v]).shortfalls} == {"float32", "float64"}
