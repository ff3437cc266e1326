"""The functions of machine learning: what is proved of them, refuted, and printed."""

import pytest
import sympy

from derive import (
    Derivative,
    ForAll,
    InputError,
    Max,
    Min,
    Sum,
    clip,
    exp,
    indexed,
    integer,
    log,
    log_softmax,
    logit,
    logsumexp,
    oo,
    positive,
    real,
    relu,
    sigmoid,
    softmax,
    softplus,
    to_sympy,
    vector,
)
from derive.language.calculus import kronecker
from derive.language.latex import to_latex
from derive.language.logic import between
from tests.claims import assert_conditional, assert_not_accepted, assert_proved, assert_refuted

x, c, t = real("x"), real("c"), positive("t")
i, j, k, K = (integer(name) for name in "ijkK")
u, v, over = indexed("u"), vector("v", K), (j, 1, K)
largest = Max(u[j], over)
PLACES = [i >= 1, i <= K, k >= 1, k <= K]


def share(at):
    return softmax(u[j], over, at=at)


# A side, a relation, the other side, a near miss for that, and the assumptions.
CLAIMS = {
    "mirror": (sigmoid(-x), "=", 1 - sigmoid(x), -sigmoid(x), []),
    "slope": (Derivative(sigmoid(x), x), "=", sigmoid(x) * sigmoid(-x), sigmoid(x) ** 2, []),
    "inverse": (logit(sigmoid(x)), "=", x, -x, []),
    "other inverse": (sigmoid(logit(x)), "=", x, 1 - x, [between(0, x, 1)]),
    "log": (log(sigmoid(x)), "=", -softplus(-x), -softplus(x), []),
    "ramp": (softplus(x), ">", relu(x), relu(x) + 0.5, []),
    "parts": (relu(x) - relu(-x), "=", x, abs(x), []),
    "clip": (abs(clip(x, 1 - t, 1 + t) - 1), "<=", t, t / 2, []),
    "total": (Sum(softmax(u[j], over), over), "=", 1, K, [K >= 1]),
    "shift": (softmax(u[j] + c, over, at=i), "=", share(i), exp(c) * share(i), PLACES),
    "log share": (log(share(i)), "=", log_softmax(u[j], over, at=i), u[i], PLACES),
    "gradient": (Derivative(logsumexp(u[j], over), u[k]), "=", share(k), share(i), PLACES),
    "jacobian": (
        Derivative(share(i), u[k]),
        "=",
        share(i) * (kronecker(i, k) - share(k)),
        share(i) * (1 - share(k)),
        PLACES,
    ),
    "vector": (Sum(softmax(v)[j], over), "=", 1, 2, []),
    "vector logs": (log_softmax(v)[i], "=", v[i] - logsumexp(v), v[i], PLACES),
    "common part": (Max(u[j] + c, over), "=", Max(u[k], (k, 1, K)) + c, largest, [K >= 1]),
    "least": (Min(-u[j], over), "=", -largest, -Min(u[j], over), [K >= 1]),
    "a bound": (largest, ">=", u[i], u[i] + u[k], PLACES),
    "the least bound": (largest, "<", c, c - 1, [K >= 1, ForAll(u[j] < c, over)]),
    "scale": (Max(t * u[j], over), "=", t * largest, largest, [K >= 1]),
    "mean": (Sum(u[j], over) / K, "<=", largest, largest / K, [K >= 1]),
    "weighted mean": (Sum(share(j) * u[j], over), "<=", largest, Min(u[j], over), [K >= 1]),
    "above": (logsumexp(u[j], over), ">=", largest, largest + log(K), [K >= 1]),
    "below": (logsumexp(u[j], over), "<=", largest + log(K), largest, [K >= 1]),
    "short range": (Max(x * j, (j, -1, 1)), "=", abs(x), x, []),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_fact_is_proved_and_its_near_miss_is_refuted(name):
    lhs, relation, rhs, miss, given = CLAIMS[name]
    assert_proved(lhs, relation, rhs, given)
    assert_refuted(lhs, relation, miss, given)


def test_a_share_needs_a_place_in_the_range():
    assert set(map(str, assert_conditional(share(i), ">", 0, [K >= 1]))) == {"1 ≤ i", "i ≤ K"}


def test_an_empty_range_has_no_greatest_term():
    assert_conditional(Max(c, over), "=", c, [K >= 0])
    assert_not_accepted(Max(c, (j, 1, 0)), "=", c)
    assert_conditional(Max(log(u[j]), over), "=", Max(log(u[j]), over), [K >= 1])


@pytest.mark.parametrize(
    ("term", "text", "latex"),
    [
        (sigmoid(2 * x), "sigmoid(2·x)", r"\operatorname{sigmoid}(2 x)"),
        (share(i), "softmax(u)_i", r"\operatorname{softmax}(u)_{i}"),
        (log_softmax(v), "log_softmax(v)", r"\operatorname{logsoftmax}(v)"),
        (
            logsumexp(t * u[j], over),
            "logsumexp_{1 ≤ j ≤ K}(t·u[j])",
            r"\operatorname{logsumexp}_{1 \le j \le K}(t u_{j})",
        ),
        (Max(u[j], over), "max_{j=1}^K u[j]", r"\max_{1 \le j \le K} u_{j}"),
    ],
)
def test_printing(term, text, latex):
    assert (str(term), to_latex(term)) == (text, latex)


def test_sympy_is_given_the_formula():
    s = sympy.Symbol("x", real=True)
    assert to_sympy(softplus(x)) == sympy.log(1 + sympy.exp(s))
    assert to_sympy(Min(x**j, (j, 1, 2))) == -sympy.Max(-s, -(s**2))
    assert to_sympy(softmax(j * x, (j, 0, 1), at=0)).doit() == 1 / (1 + sympy.exp(s))
    with pytest.raises(InputError, match="no counterpart"):
        to_sympy(Max(u[j], over))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: softmax(u[j]), "takes a vector alone"),
        (lambda: softmax(v, over), "takes a scalar"),
        (lambda: logsumexp(u[j], (j, 1, oo)), "finite range"),
        (lambda: Max(u[j], (j, K)), "index, first, last"),
        (lambda: clip(x, 1), "3 argument"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(InputError, match=message):
        build()
