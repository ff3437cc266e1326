import warnings

import numpy as np
import pytest

from numeric import HeavyTailWarning, expect
from numeric.tails import KEPT, largest

HEAVY = {
    "exp(0.4 e²)": lambda e: np.exp(0.4 * e**2),
    "a pole": lambda e: np.abs(e) ** -0.7,
    "a pole below an offset": lambda e: 1e6 - np.abs(e) ** -0.7,
    "a pole with no mean": lambda e: np.abs(e) ** -3.0,
    "both signs": lambda e: 1 / e,
    "weights of a distant proposal": lambda e: np.exp(4 * e - 8),
    "weights of a narrow proposal": lambda e: np.exp(e**2 * (1 - 1 / 25) / 2) / 5,
    "one output of two": lambda e: np.hstack([e, 1 / e]),
}
LIGHT = {
    "a constant": np.ones_like,
    "a line": lambda e: e,
    "a cubic": lambda e: e * e * e - 3 * e,
    "degree 4": lambda e: np.square(e * e),
    "degree 8": lambda e: np.square(np.square(e * e)),
    "a wave": np.sin,
    "a narrow bump": lambda e: np.exp(-50 * e**2),
    "an indicator": lambda e: e > 0,
    "a rare event": lambda e: e > 3.5,
    "a rare event over noise": lambda e: (e > 3.5) + e / 1000,
    "a hinge": lambda e: np.maximum(e - 3, 0),
    "a log-normal": np.exp,
    "a pole with a variance": lambda e: np.abs(e) ** -0.3,
}


@pytest.mark.parametrize("method", ["mc", "rqmc"])
@pytest.mark.parametrize("g", HEAVY.values(), ids=list(HEAVY))
def test_an_infinite_variance_is_warned_of(g, method):
    with pytest.warns(HeavyTailWarning, match="standard error is unreliable"):
        assert expect(g, 1, 2**17, 0, method).tail_index < 2


@pytest.mark.parametrize("method", ["mc", "rqmc"])
@pytest.mark.parametrize("g", LIGHT.values(), ids=list(LIGHT))
def test_an_ordinary_integrand_is_not(g, method):
    with warnings.catch_warnings(action="error"):
        assert expect(g, 1, 2**18, 0, method).tail_index is None


def test_the_index_is_that_of_the_law():
    with pytest.warns(HeavyTailWarning):
        assert expect(HEAVY["a pole"], 1).tail_index == pytest.approx(1 / 0.7, rel=0.15)


@pytest.mark.parametrize("decimals", [0, 9])
@pytest.mark.parametrize("lengths", [(5, 2000, 10), (3000, 3000), (300, 1500), (3, 4)])
def test_the_largest_values_do_not_depend_on_the_blocks(lengths, decimals):
    random = np.random.default_rng(0)
    blocks = [random.exponential(size=(3, length)).round(decimals) for length in lengths]
    known = np.empty((3, 0))
    for block in blocks:
        known = largest(block, known)
    np.testing.assert_array_equal(known, np.sort(np.hstack(blocks))[:, -KEPT:])
