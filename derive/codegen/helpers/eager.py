"""The text of the helpers that are NumPy's own."""

TEXT = '''
def _floats(*values: ArrayLike) -> tuple[list[Floats], np.dtype]:
    """The values in one dtype that rounds none of them, float32 at least, and the result's."""
    _refuse_masks(values)
    dtypes = [np.asarray(value).dtype for value in values if type(value) not in (int, float)]
    if any(own.kind not in "fiub" for own in dtypes):
        raise TypeError("the arguments must be real numbers, or arrays of them")
    dtype = np.result_type(*[own for own in dtypes if own.kind == "f"] or [np.float64])
    is_long = any(abs(x) > 2**16 or x * 256 % 1 for x in values if type(x) in (int, float))
    least = np.float64 if is_long else np.float32
    return [np.asarray(value, np.result_type(dtype, least, *dtypes)) for value in values], dtype


def _result(value: ArrayLike, dtype: np.dtype, *given: Floats, shape: object = None) -> Floats:
    """`value` in `dtype`, with `shape` or else the axes of the arguments, in its own memory."""
    shape = np.broadcast_shapes(*(x.shape for x in given)) if shape is None else shape
    result = np.asarray(value, dtype)
    is_new = result.shape == shape and not any(np.may_share_memory(result, x) for x in given)
    return (result if is_new else np.broadcast_to(result, shape).copy())[()]


@np.errstate(all="ignore")
def _blockwise(compute: Function, *values: ArrayLike) -> Floats:
    """An elementwise function, on blocks so small that what it makes on the way stays in cache."""
    arrays, dtype = _floats(*values)
    length = 2**16 // arrays[0].itemsize
    if np.broadcast(*arrays).size <= length:
        return _result(compute(*arrays), dtype, *arrays)
    with np.nditer(
        [*arrays, None],
        flags=["external_loop", "buffered"],
        op_dtypes=[*(x.dtype for x in arrays), dtype],
        buffersize=length,
    ) as blocks:
        for *parts, out in blocks:
            out[...] = compute(*(p if x.ndim else x for p, x in zip(parts, arrays, strict=True)))
        return blocks.operands[-1]


def _cases(inputs: tuple[Floats, ...], *cases: tuple) -> Floats:
    """The first branch whose condition holds, or NaN. One that no element takes is skipped."""
    value, taken = np.nan, []
    for condition, branch in cases:
        count = np.count_nonzero(condition)
        if count == np.size(condition):
            value = branch(*inputs)
            break
        if count:
            taken.append((condition, branch))
    for condition, branch in reversed(taken):
        value = _select(condition, branch(*inputs), value)
    shape = np.broadcast(*inputs, *(condition for condition, _ in cases)).shape
    return value if np.shape(value) == shape else np.full(shape, value, inputs[0].dtype)


def _select(condition: ArrayLike, a: ArrayLike, b: ArrayLike) -> Floats:
    """`np.where`, by masking bits: several times faster where the condition is hard to predict."""
    is_alike = np.shape(condition) == np.shape(a) == np.shape(b)
    if np.size(a) < 512 or not is_alike or a.dtype != b.dtype or a.itemsize > 8:
        return np.where(condition, a, b)
    bits = f"i{a.itemsize}"
    chosen = a.view(bits) ^ b.view(bits)
    chosen &= -condition.view(np.int8)
    chosen ^= b.view(bits)
    return chosen.view(a.dtype)


def _series(x: Floats, double: tuple[float, ...], single: tuple[float, ...]) -> Floats:
    """The polynomial for the precision of x, given by its coefficients, lowest power first."""
    *others, total = single if x.dtype.itemsize < 8 else double
    for coefficient in reversed(others):
        total *= x
        total += coefficient
    return total


def _logaddexp(a: Floats, b: Floats) -> Floats:
    """log(exp(a) + exp(b)). Unlike `np.logaddexp`, it is vectorised."""
    return np.maximum(a, b) + np.log1p(np.exp(np.fmin(-np.abs(a - b), 0)))


def _sum(x: Floats) -> Floats:
    """Along the last axis. NumPy adds in pairs only along an axis that is contiguous."""
    return np.sum(np.ascontiguousarray(x), axis=-1)


def _mean(x: Floats, count: float) -> Floats:
    """The sum along the last axis over `count`, even if the sum itself overflows."""
    total = _sum(x)
    is_finite = np.isfinite(total)
    return total / count if is_finite.all() else np.where(is_finite, total / count, _sum(x / count))


def _shifted(x: Floats, exponent: Floats) -> Floats:
    """x times 2 to a whole power."""
    return np.ldexp(x, np.clip(exponent, -(2**16), 2**16).astype(np.int32))


def _wide_det(matrix: Floats) -> tuple:
    sign, magnitude = np.linalg.slogdet(matrix.astype(np.float64))
    fraction, exponent = _wide_exp(magnitude)
    return _like(sign * fraction, matrix), _like(exponent, matrix)


def _choose(n: Floats, k: Floats) -> Floats:
    return special.binom(n, k)


def _constant(x: Floats) -> Floats:
    return x


def _product(above: list[ArrayLike], below: list[ArrayLike]) -> Floats:
    """The product of `above` over that of `below`, with no overflow or underflow on the way."""
    steps = [(np.multiply, 1, x) for x in above[1:]] + [(np.divide, -1, x) for x in below]
    try:
        with np.errstate(over="raise", under="raise"):
            value = above[0]
            for operation, _, x in steps:
                value = operation(value, x, dtype=np.result_type(*above, *below))
            return value
    except FloatingPointError:
        dtype = np.result_type(*above, *below)
    value, exponent = np.frexp(np.asarray(above[0], dtype))
    for operation, sign, x in steps:
        fraction, power = np.frexp(np.asarray(x, dtype))
        value, exponent = operation(value, fraction), exponent + sign * power
    return np.ldexp(value, exponent)
'''
