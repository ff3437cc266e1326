import numpy as np

from derive import Chain, integer, matrix, positive, vector
from derive.checking.points import choose


def floats(value):
    return np.array(list(map(floats, value))) if isinstance(value, list) else float(value.data)


def test_matrices_get_values_of_their_shapes_and_properties():
    D, K, v = integer("D"), integer("K"), positive("v")
    W, S, m = matrix("W", D, K), matrix("S", K, K, "positive_definite"), vector("m", K)
    points = choose(Chain(v * W @ S @ m), [W, S, m, v], {}, 10)
    assert points
    for point in points:
        weights, spread, mean, scale = (floats(value) for value in point)
        assert (weights @ spread @ mean).shape == (len(weights),) != mean.shape
        assert scale > 0 and np.linalg.eigvalsh(spread).min() > 0
