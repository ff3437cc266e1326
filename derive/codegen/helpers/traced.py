"""The text of the helpers for the libraries that take gradients.

None of them looks at a value to decide what to compute, so all of them can be traced.
"""

SHARED = '''
def _cases(inputs: tuple[Floats, ...], *cases: tuple) -> Floats:
    """The first branch whose condition holds, or NaN.

    Where a branch is not taken it is given safe inputs, so it adds no NaN to a gradient.
    """
    value = _like(np.nan, inputs[0])
    is_open = np.isnan(value)
    for condition, branch, safe in cases:
        is_taken, is_open = is_open & condition, is_open & (condition ^ True)
        own = [np.where(is_taken, x, point) for x, point in zip(inputs, safe, strict=True)]
        value = np.where(is_taken, _like(branch(*own), value), value)
    return np.broadcast_arrays(value, *inputs)[0]


def _product(above: list[ArrayLike], below: list[ArrayLike]) -> Floats:
    """The product of `above` over that of `below`, with no overflow or underflow on the way."""
    like = next(x for x in (*above, *below) if not isinstance(x, int | float))
    value, exponent = 1, 0
    for sign, factors in ((1, above), (-1, below)):
        for x in (_like(factor, like) for factor in factors):
            power = np.frexp(_constant(x))[1]
            fraction = _shifted(x, -power)
            value = value * fraction if sign > 0 else value / fraction
            exponent = exponent + sign * power
    return _shifted(value, exponent)


def _shifted(x: Floats, exponent: Floats) -> Floats:
    """x times 2 to a whole power, in steps that are in range themselves."""
    limit = 126 if x.dtype.itemsize < 8 else 1022
    for _ in range(2):
        step = np.clip(exponent, -limit, limit)
        x, exponent = x * np.ldexp(np.ones_like(x), step), exponent - step
    return x


def _binomial(n: Floats, k: Floats) -> Floats:
    """The binomial coefficient, by Gamma functions. For a whole k, n may be any real number."""
    is_mirrored = (n < 0) & (k == np.floor(k))
    sign = np.where(is_mirrored & (k % 2 == 1), -1, 1)
    n = np.where(is_mirrored, k - n - 1, n)
    is_zero = ((k < 0) & (k == np.floor(k))) | ((n < k) & (n - k == np.floor(n - k)))
    n, k = np.where(is_zero, 0, n), np.where(is_zero, 0, k)
    sign = sign * _gamma_sign(n + 1) * _gamma_sign(k + 1) * _gamma_sign(n - k + 1)
    size = special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
    return np.where(is_zero, 0, sign * np.exp(size))


def _gamma_sign(x: Floats) -> Floats:
    return np.where((x < 0) & (np.floor(x) % 2 == 1), -1, 1)


def _gamma(x: Floats) -> Floats:
    return _gamma_sign(x) * np.exp(special.gammaln(x))


def _beta(a: Floats, b: Floats) -> Floats:
    return np.exp(special.gammaln(a) + special.gammaln(b) - special.gammaln(a + b))
'''

TORCH = '''
def _floats(*values: ArrayLike) -> tuple[list[Floats], torch.dtype]:
    """The values as tensors of one dtype, single precision at least, and the result's dtype."""
    values = tuple(x if isinstance(x, Floats | int | float) else _tensor(x) for x in values)
    tensors = [x for x in values if isinstance(x, Floats)]
    if any(x.is_complex() for x in tensors):
        raise TypeError("the arguments must be real numbers, or tensors of them")
    dtypes = [x.dtype for x in tensors if x.is_floating_point()] or [torch.get_default_dtype()]
    dtype = dtypes[0]
    for other in dtypes:
        dtype = torch.promote_types(dtype, other)
    working = torch.promote_types(dtype, torch.float32)
    # Numbers, and tensors without axes, go to the device of the others.
    device = max(tensors, key=lambda x: (x.ndim > 0, not x.is_cpu)).device if tensors else None
    return [
        x.to(working)
        if isinstance(x, Floats) and x.ndim
        else torch.as_tensor(x, dtype=working, device=device)
        for x in values
    ], dtype


def _tensor(value: object) -> Floats:
    try:
        return torch.as_tensor(value)
    except (RuntimeError, ValueError) as error:
        raise TypeError("the arguments must be real numbers, or tensors of them") from error


def _result(
    value: ArrayLike,
    dtype: torch.dtype,
    *scalars: Floats,
    vectors: tuple[Floats, ...] = (),
    matrices: tuple[Floats, ...] = (),
    shape: tuple[int, ...] = (),
) -> Floats:
    """`value` in `dtype`, with the arguments' leading axes and then those of `shape`."""
    arguments = (*scalars, *vectors, *matrices)
    leading = [x.shape[:-1] for x in vectors] + [x.shape[:-2] for x in matrices]
    shape = (*torch.broadcast_shapes(*(x.shape for x in scalars), *leading), *shape)
    result = torch.as_tensor(value, dtype=dtype, device=arguments[0].device if arguments else None)
    return result.expand(shape).clone()


def _like(value: ArrayLike, like: Floats) -> Floats:
    if isinstance(value, Floats):
        return value.to(like.dtype)
    return torch.full((), value, dtype=like.dtype, device=like.device)


def _kind(like: Floats) -> dict:
    return {"dtype": like.dtype, "device": like.device}


def _constant(x: Floats) -> Floats:
    return x.detach()


def _divide(a: ArrayLike, b: Floats) -> Floats:
    """a / b. PyTorch's own derivative forms a / b**2, which can overflow on the way."""
    size = b.detach().abs().clamp(torch.finfo(b.dtype).tiny, torch.finfo(b.dtype).max)
    return _like(a, b) / size / (b / size)


def _solve_each(matrix: Floats, columns: Floats) -> Floats:
    """With equally many axes, `solve` cannot take `columns` for a batch of vectors."""
    return torch.linalg.solve(matrix, columns[(None,) * (matrix.ndim - columns.ndim)])


def _solve(matrix: Floats, vector: Floats) -> Floats:
    """The inverse of `matrix` times `vector`, where both may have leading axes."""
    return _solve_each(matrix, vector[..., None])[..., 0]


def _unit(size: int, index: ArrayLike, like: Floats) -> Floats:
    """The vector with a single 1, at an index counted from 1."""
    return _like(torch.arange(1, size + 1, **_kind(like)) == _like(index, like)[..., None], like)
'''

JAX = '''
def _floats(*values: ArrayLike) -> tuple[list[Floats], jnp.dtype]:
    """The values as arrays of one dtype, single precision at least, and the result's dtype."""
    values = tuple(jnp.asarray(float(x) if type(x) is int else x) for x in values)
    if any(jnp.iscomplexobj(x) for x in values):
        raise TypeError("the arguments must be real numbers, or arrays of them")
    dtype = jnp.result_type(float, *(x for x in values if jnp.issubdtype(x.dtype, jnp.floating)))
    return [x.astype(jnp.promote_types(dtype, jnp.float32)) for x in values], dtype


def _result(
    value: ArrayLike,
    dtype: jnp.dtype,
    *scalars: Floats,
    vectors: tuple[Floats, ...] = (),
    matrices: tuple[Floats, ...] = (),
    shape: tuple[int, ...] = (),
) -> Floats:
    """`value` in `dtype`, with the arguments' leading axes and then those of `shape`."""
    leading = [x.shape[:-1] for x in vectors] + [x.shape[:-2] for x in matrices]
    shape = jnp.broadcast_shapes(*(x.shape for x in scalars), *leading) + shape
    return jnp.broadcast_to(jnp.asarray(value, dtype), shape)


def _constant(x: Floats) -> Floats:
    return jax.lax.stop_gradient(x)


def _as_written(x: Floats) -> Floats:
    """The compiler may not regroup what is done to x with what x was made from."""
    return jax.lax.optimization_barrier(x)


def _divide(a: ArrayLike, b: Floats) -> Floats:
    """a / b. JAX's own derivative squares b, which can overflow where the true one does not."""
    divide = jax.custom_jvp(lambda a, b: _as_written(_as_written(a) / _as_written(b)))
    divide.defjvp(lambda at, by: (divide(*at), (by[0] - divide(*at) * by[1]) / at[1]))
    return divide(_like(a, b), b)
'''
