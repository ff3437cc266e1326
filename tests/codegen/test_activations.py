"""Emitted code for the functions of machine learning, in every library."""

import numpy as np
import pytest
from scipy import special

import derive as d
from derive import emit, stop_gradient
from tests.codegen.test_targets import Jax, Torch

x, j, K = d.real("x"), d.integer("j"), d.integer("K")
u, over = d.indexed("u"), (j, 1, K)
v, w = d.vector("v", K), d.vector("w", K)
WIDE = [-60.0, -3.0, 0.0, 3.0, 60.0, 1000.0]
LOGITS, LABELS = [1000.0, 999.0, -np.inf], [0.25, 0.75, 0.0]
P, LOG_P = special.softmax(LOGITS), special.log_softmax(LOGITS)
LOSS = -LOG_P[:2] @ LABELS[:2]
SLOPES = special.expit(WIDE)

# A formula, its arguments with their values, its value, and the gradient of that value's sum.
CASES = {
    "softplus": (d.softplus(x), {x: WIDE}, np.logaddexp(0, WIDE), SLOPES),
    "of a vector": (d.softplus(v), {v: WIDE}, np.logaddexp(0, WIDE), SLOPES),
    "sigmoid": (d.sigmoid(v), {v: WIDE}, SLOPES, SLOPES * (1 - SLOPES)),
    "log sigmoid": (d.log(d.sigmoid(v)), {v: WIDE}, special.log_expit(WIDE), 1 - SLOPES),
    "logit": (d.logit(v), {v: [0.25, 0.5]}, special.logit([0.25, 0.5]), [16 / 3, 4]),
    "clip": (d.clip(x, -1, 1) + d.relu(x), {x: [-2.0, 0.5, 2.0]}, [-1, 1, 3], [0, 2, 1]),
    "logsumexp": (d.logsumexp(u[j], over), {u: LOGITS}, special.logsumexp(LOGITS), P),
    "softmax": (d.softmax(v), {v: LOGITS}, P, [0, 0, 0]),
    "log softmax": (d.log(d.softmax(v)), {v: LOGITS}, LOG_P, 1 - 3 * P),
    "cross-entropy": (-w.T @ d.log_softmax(v), {v: LOGITS, w: LABELS}, LOSS, P - LABELS),
    "range": (d.Max(u[j], over) - d.Min(u[j], over), {u: [1.0, 4.0, 2.0]}, 3, [-1, 1, 0]),
    "stopped": (x * stop_gradient(x**2), {x: [1.0, 3.0]}, [1, 27], [1, 9]),
    "straight through": (d.exp(x - stop_gradient(x)), {x: [1.0, 1000.0]}, [1, 1], [1, 1]),
    "self-distillation": (
        -d.Sum(stop_gradient(d.softmax(u[j], over)) * d.log_softmax(u[j], over), over),
        {u: LOGITS},
        -P[:2] @ LOG_P[:2],
        [0, 0, 0],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_numpy_values_in_every_precision(name):
    formula, point, value, _ = CASES[name]
    function = emit(formula, list(point))
    for dtype in (np.float16, np.float32, np.float64):
        found, kind = function(*(np.array(at, dtype) for at in point.values())), np.finfo(dtype)
        assert found.dtype == dtype
        np.testing.assert_allclose(found, value, rtol=8 * kind.eps, atol=kind.tiny)


def test_a_users_function_of_the_same_name_keeps_its_own_meaning():
    own = d.define("sigmoid", [x], d.tanh(x))
    np.testing.assert_allclose(emit(own(v), [v])(WIDE), np.tanh(WIDE))


@pytest.mark.slow
@pytest.mark.parametrize("make", [Torch, Jax])
@pytest.mark.parametrize("name", CASES)
def test_values_and_gradients(name, make):
    (formula, point, value, gradient), library = CASES[name], make()
    function = emit(formula, list(point), target=library.name)
    arrays = [library.array(at, "float32") for at in point.values()]
    np.testing.assert_allclose(function(*arrays), value, rtol=1e-6, atol=1e-37)
    np.testing.assert_allclose(library.gradients(function, *arrays)[0], gradient, atol=1e-6)
