"""The emitted softmax formulas against SciPy, and as what an audit holds code against."""

import numpy as np
import pytest
from scipy import special, stats

from derive import Max, audit, formulas, indexed, integer, real, stop_gradient

LOGITS = np.array([[60000, 60000, -np.inf, 60000], [-3, 0.5, 2, -np.inf]])
LABELS = np.array([[0.5, 0.25, 0, 0.25], [0, 0, 1, 0]])
QUICK = {"dtypes": ["float32"]}


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_masked_logits_in_every_precision(dtype):
    u, y, p = LOGITS.astype(dtype), LABELS.astype(dtype), special.softmax(LOGITS, axis=-1)
    pairs = [
        (formulas.softmax(u), p),
        (formulas.logsumexp(u), special.logsumexp(LOGITS, axis=-1)),
        (formulas.softmax_entropy(u), stats.entropy(p, axis=-1)),
        (formulas.softmax_cross_entropy(u, y), -special.xlogy(LABELS, p).sum(axis=-1)),
        (formulas.softmax_cross_entropy_gradient(u, y), p - LABELS),
    ]
    for found, expected in pairs:
        assert found.dtype == dtype
        np.testing.assert_allclose(found, expected, 8 * np.finfo(dtype).eps, np.finfo(dtype).tiny)


def test_an_audit_tells_a_safe_cross_entropy_from_one_that_overflows():
    def safe(u, y):
        return -np.sum(y * special.log_softmax(u, axis=-1), axis=-1)

    def naive(u, y):
        return -np.sum(y * np.log(np.exp(u) / np.exp(u).sum(axis=-1, keepdims=True)), axis=-1)

    assert audit(safe, "softmax_cross_entropy", **QUICK)
    assert not audit(naive, "softmax_cross_entropy", **QUICK)


def test_an_audit_against_a_vector_and_against_a_maximum():
    assert audit(lambda u: special.softmax(u, axis=-1), "softmax", **QUICK)
    largest = Max(indexed("u")[integer("j")], (integer("j"), 1, integer("K")))
    assert audit(lambda u: np.max(u, axis=-1), largest, **QUICK)
    assert not audit(lambda u: np.min(u, axis=-1), largest, **QUICK)


def test_an_audit_expects_the_gradient_to_stop_where_the_formula_says():
    torch = pytest.importorskip("torch")
    formula = real("x") * stop_gradient(real("x"))
    assert audit(lambda x: torch.mul(x, x.detach()), formula, **QUICK)
    errors = audit(lambda x: torch.square(x), formula, **QUICK).errors
    assert {error.kind for error in errors} == {"gradient"}
