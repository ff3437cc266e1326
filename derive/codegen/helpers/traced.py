"""The text of the helpers for the libraries that take gradients.

None of them looks at a value to decide what to compute, so all of them can be traced.
"""

SHARED = '''
def _cases(inputs: tuple[Floats, ...], *cases: tuple) -> Floats:
    """The first branch whose condition holds, or NaN.

    Where a branch is not taken it is given safe inputs, if it needs any, so it adds no NaN to a
    gradient. No mask is made of a constant: PyTorch's compiler would convert it at every element.
    """
    values, is_earlier = [], False
    for condition, branch, safe in cases:
        pairs = zip(inputs, safe, strict=False)
        own = [_where(is_earlier, at, _where(condition, x, at, x), x) for x, at in pairs]
        values.append((condition, branch(*own or inputs)))
        is_earlier = condition if is_earlier is False else is_earlier | condition
    value = _like(np.nan, inputs[0])
    for condition, taken in values[::-1]:
        value = _where(condition, taken, value, value)
    masks = [condition for condition, _ in values if not isinstance(condition, bool)]
    return np.broadcast_arrays(value, *inputs, *masks)[0]


def _where(condition: Floats | bool, a: ArrayLike, b: ArrayLike, like: Floats) -> Floats:
    if isinstance(condition, bool):
        return _like(a if condition else b, like)
    return np.where(condition, _like(a, like), _like(b, like))


def _series(x: Floats, double: tuple[float, ...], single: tuple[float, ...]) -> Floats:
    """The polynomial for the precision of x, given by its coefficients, lowest power first.

    The small terms are summed in pairs, which a processor does side by side (Estrin's scheme).
    """
    terms = single if x.dtype.itemsize < 8 else double
    small, power = terms[2:], x
    while len(small) > 1:
        pairs = [small[k] + power * small[k + 1] for k in range(0, len(small) - 1, 2)]
        small, power = (*pairs, *small[2 * len(pairs) :]), power * power
    *others, total = (*terms[:2], *small)
    for coefficient in reversed(others):
        total = total * x + coefficient
    return total


def _product(above: list[ArrayLike], below: list[ArrayLike]) -> Floats:
    """The product of `above` over that of `below`, with no overflow or underflow on the way."""
    like = [x for x in (*above, *below) if not isinstance(x, (int, float))][0]
    value, exponent = 1, 0
    for sign, factors in ((1, above), (-1, below)):
        for x in (_like(factor, like) for factor in factors):
            power = _exponent(x)
            fraction = _shifted(x, -power)
            value = value * fraction if sign > 0 else value / fraction
            exponent = exponent + sign * power
    return _shifted(value, exponent)


def _shifted(x: Floats, exponent: Floats) -> Floats:
    """x times 2 to a whole power, in steps that are in range themselves."""
    limit = 126 if x.dtype.itemsize < 8 else 1022
    for _ in range(2):
        step = np.clip(exponent, -limit, limit)
        x, exponent = x * 2**step, exponent - step
    return x


def _sum(x: Floats) -> Floats:
    return np.sum(x, axis=-1)


def _mean(x: Floats, count: float) -> Floats:
    """The sum along the last axis over `count`, even if the sum itself overflows."""
    total = _sum(x)
    return np.where(np.isfinite(total), total / count, _sum(x / count))


def _choose(n: Floats, k: Floats) -> Floats:
    """The binomial coefficient, where no Gamma function has a pole."""
    is_plain = (k > -1) & (n - k > -1) & (n > -1)
    a, b = np.where(is_plain, k + 1, 1), np.where(is_plain, n - k + 1, 1)
    size = special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
    size = np.where(is_plain, -_logbeta(a, b) - np.log1p(np.where(is_plain, n, 0)), size)
    value = _gamma_sign(n + 1) * _gamma_sign(k + 1) * _gamma_sign(n - k + 1) * np.exp(size)
    is_count = (n == np.floor(n)) & (k == np.floor(k)) & np.isfinite(value)
    return value + _constant(np.where(is_count, np.round(value) - value, 0))


def _gamma(x: Floats) -> Floats:
    return _gamma_sign(x) * np.exp(special.gammaln(x))


def _beta(a: Floats, b: Floats) -> Floats:
    return np.exp(_logbeta(a, b))


def _logbeta(a: Floats, b: Floats) -> Floats:
    """By Stirling's formula, so that the large terms of three Gamma functions cancel exactly."""
    tails = _loggamma_tail(a) + _loggamma_tail(b) - _loggamma_tail(a + b)
    shares = (a - 1 / 2) * np.log1p(b / a) + (b - 1 / 2) * np.log1p(a / b)
    return tails - shares - np.log((a + b) / (2 * np.pi)) / 2
'''

TORCH = '''
def _floats(*values: ArrayLike) -> tuple[list[Floats], torch.dtype]:
    """The values in one dtype that rounds none of them, float32 at least, and the result's."""
    dtypes, device, is_double, given = [], None, False, []
    for value in values:
        if isinstance(value, (int, float)):
            is_double = is_double or not _is_short(value)
            given.append(value)
            continue
        x, is_list = _tensor(value), isinstance(value, (list, tuple))
        dtypes += [x.dtype] if x.is_floating_point() else []
        is_double = is_double or is_list or (not x.is_floating_point() and x.dtype.itemsize > 2)
        # Numbers, and tensors without axes, go to the device of the others.
        device = x.device if device is None or device.type == "cpu" else device
        given.append(torch.as_tensor(value, dtype=torch.float64) if is_list else x)
    dtype = dtypes[0] if dtypes else torch.get_default_dtype()
    for other in dtypes:
        dtype = torch.promote_types(dtype, other)
    is_double = is_double and (device is None or device.type != "mps")  # which has no float64
    working = torch.promote_types(dtype, torch.float64 if is_double else torch.float32)
    kind = {"dtype": working, "device": device}
    return [
        x.to(working if x.ndim else torch.empty((), **kind))
        if isinstance(x, Floats)
        else torch.ones((), **kind) * (x if abs(x) < 2**63 else float(x))
        for x in given
    ], dtype


def _tensor(value: object) -> Floats:
    for item in value if isinstance(value, (list, tuple)) else ():
        if not isinstance(item, (int, float)):
            _tensor(item)
    is_masked = not isinstance(value, Floats) and hasattr(value, "filled") and value.mask.any()
    if is_masked or isinstance(value, torch.masked.MaskedTensor):
        raise TypeError("an argument has masked entries: fill them in, or leave them out")
    try:
        x = value if isinstance(value, Floats) else torch.as_tensor(value)
    except (RuntimeError, ValueError):
        x = None
    if x is None or x.is_complex():
        raise TypeError("the arguments must be real numbers, or tensors of them")
    return x


def _result(value: ArrayLike, dtype: torch.dtype, *given: Floats, shape: object = None) -> Floats:
    """`value` in `dtype`, with `shape` or else the axes of the given arguments."""
    shape = torch.broadcast_shapes(*(x.shape for x in given)) if shape is None else shape
    result = torch.as_tensor(value, dtype=dtype, device=given[0].device if given else None)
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


def _unit(size: int, index: ArrayLike, like: Floats) -> Floats:
    """The vector with a single 1, at an index counted from 1."""
    return _like(torch.arange(1, size + 1, **_kind(like)) == _like(index, like)[..., None], like)
'''

JAX = '''
def _floats(*values: ArrayLike) -> tuple[list[Floats], jnp.dtype]:
    """The values in one dtype that rounds none of them, if JAX allows it, and the result's."""
    _refuse_masks(values)
    values = tuple(x.filled() if hasattr(x, "filled") else x for x in values)
    least = jnp.result_type(float) if any(map(_is_long, values)) else jnp.float32
    values = tuple(jnp.asarray(float(x) if type(x) is int else x) for x in values)
    if any(jnp.iscomplexobj(x) for x in values):
        raise TypeError("the arguments must be real numbers, or arrays of them")
    dtype = jnp.result_type(float, *(x for x in values if jnp.issubdtype(x.dtype, jnp.floating)))
    return [x.astype(jnp.promote_types(dtype, least)) for x in values], dtype


def _is_long(value: ArrayLike) -> bool:
    """Whether single precision may round it."""
    if isinstance(value, (list, tuple)):
        return any(map(_is_long, value))
    if isinstance(value, (int, float)):
        return not _is_short(value)
    dtype = getattr(value, "dtype", jnp.dtype(bool))
    return dtype.itemsize > (2 if jnp.issubdtype(dtype, jnp.integer) else 4)


def _in_double(compute: object, values: tuple, axes: tuple[int, ...] | None) -> Floats:
    """`compute(*values)`, with double precision enabled for as long as a value needs it.

    `axes` says how many last axes of each value are reduced. It is None for matrix algebra.
    """
    is_needed = not jax.config.jax_enable_x64 and any(map(_is_long, values))
    if not is_needed or jax.default_backend() not in ("cpu", "gpu"):
        return compute(*values)
    values = tuple(jnp.asarray(x) if _is_traced(x) else x for x in values)
    dtype = _floats(*values)[1]
    places = [place for place, x in enumerate(values) if isinstance(x, Floats)]
    fixed = [None if isinstance(x, Floats) else x for x in values]

    def of_arrays(*arrays: Floats) -> Floats:
        given = dict(zip(places, arrays, strict=True))
        return compute(*(given.get(place, x) for place, x in enumerate(fixed)))

    # JAX transposes a derivative after double precision is off again. So the slopes are found
    # here, and what is left to transpose is their product with the tangents.
    def derivative(at: tuple, by: tuple) -> tuple[Floats, Floats]:
        value, own = run(*at), [min(axes[p], x.ndim) for p, x in zip(places, at, strict=True)]
        shapes = [value.shape + x.shape[x.ndim - n :] for x, n in zip(at, own, strict=True)]
        gradient = jax.grad(lambda *arrays: of_arrays(*arrays).sum(), range(len(at)))
        slopes = _doubled(gradient, jnp.float32)(*map(jnp.broadcast_to, at, shapes))
        change = jnp.zeros(value.shape)
        for slope, tangent, n in zip(slopes, by, own, strict=True):
            if isinstance(tangent, Floats) and tangent.dtype != jax.dtypes.float0:
                change += jnp.sum(slope * tangent, axis=tuple(range(-n, 0)))
        return value, change.astype(dtype)

    run = _doubled(of_arrays, dtype)
    if axes is not None:
        run.defjvp(derivative, symbolic_zeros=True)
    return run(*(values[place] for place in places))


def _alone_in_double(compute: object, value: ArrayLike) -> Floats:
    """`compute(value)`, in double precision if that needs it. Such a value has no gradient."""
    value = jnp.asarray(value) if isinstance(value, (list, tuple)) and _is_traced(value) else value
    is_needed = not jax.config.jax_enable_x64 and _is_long(value)
    if not is_needed or jax.default_backend() not in ("cpu", "gpu"):
        return compute(value)
    dtype = _floats(value)[1]
    with jax.enable_x64(True):
        return compute(value).astype(dtype)


def _is_traced(value: ArrayLike) -> bool:
    return any(isinstance(x, Floats) for x in jax.tree.leaves(value))


def _doubled(function: object, dtype: jnp.dtype) -> object:
    """The function in double precision, with its derivative in single."""

    def in_dtype(working: jnp.dtype, *arrays: Floats) -> Floats:
        found = function(*(x.astype(working) for x in arrays))
        return jax.tree.map(lambda x: x.astype(dtype), found)

    @jax.custom_jvp
    def run(*arrays: Floats) -> Floats:
        with jax.enable_x64(True):
            return in_dtype(jnp.float64, *arrays)

    run.defjvp(lambda at, by: (run(*at), jax.jvp(lambda *x: in_dtype(float, *x), at, by)[1]))
    return run


def _result(value: ArrayLike, dtype: jnp.dtype, *given: Floats, shape: object = None) -> Floats:
    """`value` in `dtype`, with `shape` or else the axes of the given arguments."""
    shape = jnp.broadcast_shapes(*(x.shape for x in given)) if shape is None else shape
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
