"""`numpy.linalg` over arrays of mpmath numbers, for one matrix at a time."""

from typing import Any, NamedTuple

import mpmath
import numpy as np


class _Slogdet(NamedTuple):
    sign: Any
    logabsdet: Any


def _matrix(array: Any) -> Any:
    return mpmath.matrix(np.asarray(array, dtype=object).tolist())


def inv(array: Any) -> Any:
    return np.array(mpmath.inverse(_matrix(array)).tolist(), dtype=object)


def solve(array: Any, right: Any) -> Any:
    return inv(array) @ right


def det(array: Any) -> Any:
    return mpmath.mpf(mpmath.det(_matrix(array)))


def slogdet(array: Any) -> _Slogdet:
    value = det(array)
    return _Slogdet(mpmath.sign(value), mpmath.log(abs(value)))


def cholesky(array: Any) -> Any:
    return np.array(mpmath.cholesky(_matrix(array)).tolist(), dtype=object)


def matrix_power(array: Any, exponent: int) -> Any:
    return np.linalg.matrix_power(array if exponent >= 0 else inv(array), abs(exponent))
