"""Formulas that derive emitted from proved derivations. Do not edit: run it again.

Arguments broadcast against each other. The result has their floating dtype, which Python numbers
and integer arrays adopt without being rounded to it first. Assumptions are not checked.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.floating]
Function = type(lambda: None)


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


def _refuse_masks(value: object) -> None:
    for item in value if isinstance(value, (list, tuple)) else ():
        _refuse_masks(item)
    if hasattr(value, "filled") and value.mask.any():
        raise TypeError("an argument has masked entries: fill them in, or leave them out")


def _logaddexp(a: Floats, b: Floats) -> Floats:
    """log(exp(a) + exp(b)). Unlike `np.logaddexp`, it is vectorised."""
    return np.maximum(a, b) + np.log1p(np.exp(np.fmin(-np.abs(a - b), 0)))


def _largest(x: Floats) -> Floats:
    """A shift for exponents along the last axis: the largest, or 0 if that is not finite."""
    largest = _constant(np.amax(x, axis=-1) if x.shape[-1] else np.sum(x, axis=-1))
    return np.where(np.isfinite(largest), largest, 0)


def _logsumexp(x: Floats) -> Floats:
    """The log of the sum of exp(x) along the last axis."""
    largest = _largest(x)
    shifted = x - largest[..., None]
    # The 1 of the largest term is left to `log1p`.
    is_first = (shifted == 0) & (np.cumsum(shifted == 0, axis=-1) == 1)
    rest = _sum(np.where(is_first, np.expm1(shifted), np.exp(shifted)))
    return largest + np.log1p(np.where(np.any(is_first, axis=-1), rest, rest - 1))


def _softmax(x: Floats) -> Floats:
    weights = np.exp(x - np.expand_dims(_largest(x), -1))
    return weights / np.expand_dims(_sum(weights), -1)


def _loggamma_tail(x: Floats) -> Floats:
    """loggamma(x) - (x - 1/2) log(x) + x - log(2 pi)/2 for x > 0, by Stirling's series.

    The recurrence moves x to 8 or beyond. There the first term left out, which bounds the
    remainder, is under 2e-18 of the first term.
    """
    total = 0
    for _ in range(8):
        total = total + np.where(x < 8, (x + 1 / 2) * np.log1p(1 / x) - 1, 0)
        x = np.where(x < 8, x + 1, x)
    terms = (1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156)
    terms += (-3617 / 122400, 43867 / 244188, -174611 / 125400, 77683 / 5796)
    terms += (-236364091 / 1506960, 657931 / 300)
    return total + _series((1 / x) ** 2, terms, terms[:4]) / x


def _digamma_tail(x: Floats) -> Floats:
    """log(x) - 1/(2 x) - digamma(x) for x > 0, by the derivative of Stirling's series.

    The recurrence moves x to 8 or beyond. There the first term left out, which bounds the
    remainder, is under 1e-17 of the first term.
    """
    total = 0
    for _ in range(8):
        total = total + np.where(x < 8, (1 / x + 1 / (x + 1)) / 2 - np.log1p(1 / x), 0)
        x = np.where(x < 8, x + 1, x)
    terms = (1 / 12, -1 / 120, 1 / 252, -1 / 240, 1 / 132, -691 / 32760, 1 / 12, -3617 / 8160)
    terms += (43867 / 14364, -174611 / 6600, 77683 / 276, -236364091 / 65520, 657931 / 12)
    terms += (-3392780147 / 3480, 1723168255201 / 85932)
    return total + _series((1 / x) ** 2, terms, terms[:5]) / x / x


def _sizes(**arguments: tuple[Floats, tuple[str | int, ...]]) -> dict[str | int, int]:
    """The length that each size stands for, given each argument and the sizes of its last axes."""
    found: dict[str | int, int] = {}
    for name, (array, sizes) in arguments.items():
        shape, fits, before = tuple(array.shape), array.ndim >= len(sizes), dict(found)
        for size, length in zip(sizes[::-1], shape[::-1], strict=False):
            if not isinstance(size, int) and size not in found:
                found[size] = length
            fits = fits and length == found.get(size, size)
        if not fits:
            known = "".join(f", {size} = {before[size]}" for size in sizes if size in before)
            needed = ", ".join(map(str, sizes))
            raise ValueError(f"{name} has shape {shape}, but needs (..., {needed}){known}")
    return found


def _shape(*arguments: Floats, axes: tuple[int, ...], own: tuple[int, ...] = ()) -> tuple:
    """Of a result: what the arguments have before so many last axes, and then its own."""
    leading = [x.shape[: x.ndim - count] for x, count in zip(arguments, axes, strict=True)]
    return (*np.broadcast_shapes(*leading), *own)


def _matmul(a: Floats, b: Floats) -> Floats:
    """`a @ b`. BLAS adds term after term, so a long inner axis is cut up and added in pairs."""
    inner, batch = a.shape[-1], 1
    for length in np.broadcast_shapes(a.shape[:-2], b.shape[:-2]):
        batch *= length
    # The partial products take no more room than an operand, or than 2**22 entries.
    room = max(a.shape[-2] * inner, inner * b.shape[-1], 2**22)
    count = min(inner // 64, room // max(batch * a.shape[-2] * b.shape[-1], 1))
    if inner < 1024 or count < 2:
        return a @ b
    length = inner // count
    count = inner // length
    left = a[..., : count * length].reshape(*a.shape[:-1], count, length)
    right = b[..., : count * length, :].reshape(*b.shape[:-2], count, length, b.shape[-1])
    parts = np.moveaxis(np.swapaxes(left, -2, -3) @ right, -3, -1)
    return _sum(parts) + a[..., count * length :] @ b[..., count * length :, :]


def _apply(matrix: Floats, vector: Floats) -> Floats:
    """`matrix @ vector`, where both may have leading axes."""
    return _matmul(matrix, vector[..., None])[..., 0]


def _solve(matrix: Floats, vector: Floats) -> Floats:
    """The inverse of `matrix` times `vector`, where both may have leading axes."""
    return np.linalg.solve(matrix, vector[..., None])[..., 0]


def _multiply(*matrices: Floats) -> Floats:
    """The product, always taking next the two neighbours whose product is smallest."""
    chain = list(matrices)
    while len(chain) > 1:
        i = 0
        for k in range(1, len(chain) - 1):
            size = chain[k].shape[-2] * chain[k + 1].shape[-1]
            i = k if size < chain[i].shape[-2] * chain[i + 1].shape[-1] else i
        chain = [*chain[:i], _matmul(chain[i], chain[i + 1]), *chain[i + 2 :]]
    return chain[0]


def _logdet(matrix: Floats) -> Floats:
    """log det, without overflow. It is NaN for a negative determinant."""
    sign, magnitude = np.linalg.slogdet(matrix)
    return np.log(sign) + magnitude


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


def _sum(x: Floats) -> Floats:
    """Along the last axis. NumPy adds in pairs only along an axis that is contiguous."""
    return np.sum(np.ascontiguousarray(x), axis=-1)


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


def score_gradient_normal(mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """Gradient in mu of E[x^3] for x ~ N(mu, sigma^2).

        E_q[x³·∇_mu log(q(x))]
          = 3·(mu² + sigma²)

    where
        q = Normal(mu, sigma²)

    Assumes sigma > 0.
    """

    def block(mu: Floats, sigma: Floats) -> Floats:
        return 3 * (mu**2 + sigma**2)

    return _blockwise(block, mu, sigma)


def score_gradient_exponential(rate: ArrayLike) -> Floats:
    """Gradient in the rate of E[x^2] for an exponential x.

        E_q[x²·∇_rate log(q(x))]
          = -4/rate³

    where
        q = Exponential(rate)

    Assumes rate > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(rate: Floats) -> Floats:
        return -(4 / rate / rate / rate)

    return _blockwise(block, rate)


def score_gradient_bernoulli(p: ArrayLike, c: ArrayLike) -> Floats:
    """Gradient in p of E[(x - c)^2] for x ~ Bernoulli(p).

        E_q[(x - c)²·∇_p log(q(x))]
          = 1 - 2·c

    where
        q = Bernoulli(p)

    Assumes 0 < p < 1.
    """

    def block(p: Floats, c: Floats) -> Floats:
        return 1 - 2 * c

    return _blockwise(block, p, c)


def kl_normal(mu_q: ArrayLike, sigma_q: ArrayLike, mu_p: ArrayLike, sigma_p: ArrayLike) -> Floats:
    """KL(q || p) for two Gaussians, given by their means and standard deviations.

        KL(q ‖ p)
          = log(sigma_p/sigma_q) + (sigma_q² + (mu_q - mu_p)²)/(2·sigma_p²) - 1/2

    where
        q = Normal(mu_q, sigma_q²)
        p = Normal(mu_p, sigma_p²)

    Assumes sigma_q > 0, sigma_p > 0.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def branch(sigma_p: Floats, sigma_q: Floats) -> Floats:
        return np.log1p((sigma_p - sigma_q) / sigma_q)

    def branch_2(sigma_p: Floats, sigma_q: Floats) -> Floats:
        return np.log(sigma_p) - np.log(sigma_q)

    def branch_3(sigma_p: Floats, sigma_q: Floats) -> Floats:
        return np.log(sigma_p / sigma_q)

    def branch_4(sigma_q: Floats, sigma_p: Floats) -> Floats:
        part = sigma_p / sigma_q
        part_2 = _cases(
            (sigma_p, sigma_q),
            (np.abs((sigma_p - sigma_q) / sigma_q) < 1 / 2, branch),
            (part > 1000.0, branch_2),
            (part > 1e-15, branch_3),
            (True, branch_2),
        )
        return _product([1 / 2, sigma_q, sigma_q], [sigma_p, sigma_p]) - 1 / 2 + part_2

    def by_series(part_5: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            -1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7, -1 / 8, 1 / 9, -1 / 10, 1 / 11, -1 / 12,
            1 / 13, -1 / 14, 1 / 15, -1 / 16, 1 / 17, -1 / 18, 1 / 19, -1 / 20, 1 / 21, -1 / 22,
            1 / 23, -1 / 24, 1 / 25, -1 / 26, 1 / 27,
        )  # fmt: skip
        single = (
            -0.5000000001804984, 0.33333327766181947, -0.24999985646471173, 0.2000117794858542,
            -0.16668487520940542, 0.1421878338514127, -0.12419631453875908, 0.12500594746952287,
            -0.1142650193813352,
        )  # fmt: skip
        return _series(part_5, taylor, single) * part_5 * part_5

    def otherwise(part_5: Floats) -> Floats:
        return np.log1p(part_5) - part_5

    def otherwise_2(sigma_q: Floats, sigma_p: Floats) -> Floats:
        part_3 = sigma_q - sigma_p
        part_4 = [1 / 2, sigma_q + 2 * sigma_p, part_3, part_3]
        part_5 = -(part_3 / sigma_q)
        part_6 = _cases((part_5,), (np.abs(part_5) < 1 / 4, by_series), (True, otherwise))
        return _product(part_4, [sigma_q, sigma_p, sigma_p]) + part_6

    def block(mu_q: Floats, sigma_q: Floats, mu_p: Floats, sigma_p: Floats) -> Floats:
        part_7 = _cases(
            (sigma_q, sigma_p),
            (np.abs((sigma_p - sigma_q) / sigma_q) > 1 / 8, branch_4),
            (True, otherwise_2),
        )
        part_8 = mu_q - mu_p
        return part_7 + _product([1 / 2, part_8, part_8], [sigma_p, sigma_p])

    return _blockwise(block, mu_q, sigma_q, mu_p, sigma_p)


def kl_standard_normal(mu: ArrayLike, logvar: ArrayLike) -> Floats:
    """KL from N(mu, exp(logvar)) to N(0, 1), elementwise.

        KL(Normal(mu, exp(logvar)) ‖ Normal(0, 1))
          = (1/2)·(mu² + exp(logvar) - 1 - logvar)

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def by_series(logvar: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 2 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            1 / 4, 1 / 12, 1 / 48, 1 / 240, 1 / 1440, 1 / 10080, 1 / 80640, 1 / 725760,
            1.3778659611992944e-07, 1.252605419272086e-08, 1.043837849393405e-09,
            8.029521918410807e-11, 5.735372798864862e-12, 3.823581865909908e-13,
            2.3897386661936926e-14, 1.4057286271727603e-15, 7.809603484293113e-17,
            4.110317623312165e-18, 2.0551588116560824e-19, 9.786470531695631e-21,
            4.448395696225287e-22, 1.934085085315342e-23, 8.058687855480592e-25,
        )  # fmt: skip
        single = (
            0.24999999998789124, 0.08333333426768266, 0.020833333550965984, 0.0041666620053288006,
            0.000694443811006959, 9.921285328730268e-05, 1.2401467204423492e-05,
            1.3741700095362179e-06, 1.3746353823254592e-07, 1.3439775046228045e-08,
            1.114881354781049e-09,
        )  # fmt: skip
        return _series(logvar, taylor, single) * logvar * logvar

    def otherwise(logvar: Floats) -> Floats:
        return 1 / 2 * float(np.exp(1)) * np.exp(logvar - 1) - logvar / 2 - 1 / 2

    def block(mu: Floats, logvar: Floats) -> Floats:
        part = _cases((logvar,), (np.abs(logvar) < 2, by_series), (True, otherwise))
        return mu / 2 * mu + part

    return _blockwise(block, mu, logvar)


@np.errstate(all="ignore")
def kl_diagonal_normal(mu: ArrayLike, s: ArrayLike) -> Floats:
    """KL from N(mu, diag(s^2)) to N(0, I), summed over the last axis.

        KL(q ‖ p)
          = (1/2)·Σ_{j=1}^K (mu[j]² + s[j]² - 1 - log(s[j]²))

    where
        q_j = Normal(mu[j], s[j]²)
        p_j = Normal(0, 1)

    Assumes K ≥ 1, s[j] > 0 for all j with 1 ≤ j ≤ K.

    The last axis of mu has length K, and is reduced.
    The last axis of s has length K, and is reduced.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def by_series(s: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/8 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            1.0, -1 / 3, 1 / 4, -1 / 5, 1 / 6, -1 / 7, 1 / 8, -1 / 9, 1 / 10, -1 / 11, 1 / 12,
            -1 / 13, 1 / 14, -1 / 15, 1 / 16, -1 / 17, 1 / 18, -1 / 19,
        )  # fmt: skip
        single = (
            0.9999999999520413, -0.33333338085661074, 0.2500000980391313, -0.19997573491358633,
            0.1666353900789115, -0.14594604293842667, 0.12818317189057346,
        )  # fmt: skip
        part = s - 1
        return _series(part, taylor, single) * part * part

    def otherwise(s: Floats) -> Floats:
        return s / 2 * s - (2 * np.log(np.abs(s)) + 1) / 2

    [mu, s], dtype = _floats(mu, s)
    [mu, s] = np.broadcast_arrays(mu, s)
    part_2 = _cases((s,), (np.abs(s - 1) < 1 / 8, by_series), (True, otherwise))
    value = _sum(mu / 2 * mu + part_2)
    shape = _shape(mu, s, axes=(1, 1))
    return _result(value, dtype, mu, s, shape=shape)


def kl_gradient_mu(mu: ArrayLike, s: ArrayLike) -> Floats:
    """Gradient in mu of the KL from N(mu, s^2) to N(0, 1).

        ∂/∂mu KL(Normal(mu, s²) ‖ Normal(0, 1))
          = mu

    Assumes s > 0.
    """

    def block(mu: Floats, s: Floats) -> Floats:
        return mu

    return _blockwise(block, mu, s)


def kl_gradient_log_s(mu: ArrayLike, log_s: ArrayLike) -> Floats:
    """Gradient in log s of the KL from N(mu, s^2) to N(0, 1).

        ∂/∂log_s KL(Normal(mu, exp(log_s)²) ‖ Normal(0, 1))
          = exp(2·log_s) - 1

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal.
    """

    def block(mu: Floats, log_s: Floats) -> Floats:
        return np.expm1(2 * log_s)

    return _blockwise(block, mu, log_s)


def linear_vae_mse(a: ArrayLike, b: ArrayLike, s: ArrayLike, lam: ArrayLike) -> Floats:
    """Mean squared reconstruction error of the linear autoencoder.

        E_{p_x}[E_{z~Normal(a·x, s²)}[(x - b·z)²]]
          = lam·(1 - a·b)² + b²·s²

    where
        p_x = Normal(0, lam)

    Assumes lam > 0, s > 0.

    For accuracy, it is computed in a form proved equal.

    Accuracy falls short:
    - float32: 0.275% of the sampled points fail (some size is beyond 1e±9 and |a/b - 1| ≤
      1.2e-05). The worst is lam = 0.012445589, a = -5.2284375e+09, b = -5.2283796e+09, s =
      5.1822564e-05, with no digit right.
    """

    def block(a: Floats, b: Floats, s: Floats, lam: Floats) -> Floats:
        return lam * (1 - a * b) ** 2 + (b * s) ** 2

    return _blockwise(block, a, b, s, lam)


def linear_vae_kl(a: ArrayLike, s: ArrayLike, lam: ArrayLike) -> Floats:
    """Data-averaged KL from the linear encoder to the prior.

        E_{p_x}[KL(Normal(a·x, s²) ‖ p_z)]
          = (1/2)·(a²·lam + s² - 1 - log(s²))

    where
        p_z = Normal(0, 1)
        p_x = Normal(0, lam)

    Assumes lam > 0, s > 0.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def by_series(s: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/8 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            1.0, -1 / 3, 1 / 4, -1 / 5, 1 / 6, -1 / 7, 1 / 8, -1 / 9, 1 / 10, -1 / 11, 1 / 12,
            -1 / 13, 1 / 14, -1 / 15, 1 / 16, -1 / 17, 1 / 18, -1 / 19,
        )  # fmt: skip
        single = (
            0.9999999999520413, -0.33333338085661074, 0.2500000980391313, -0.19997573491358633,
            0.1666353900789115, -0.14594604293842667, 0.12818317189057346,
        )  # fmt: skip
        part = s - 1
        return _series(part, taylor, single) * part * part

    def otherwise(s: Floats) -> Floats:
        return s / 2 * s - (2 * np.log(np.abs(s)) + 1) / 2

    def block(a: Floats, s: Floats, lam: Floats) -> Floats:
        part_2 = _cases((s,), (np.abs(s - 1) < 1 / 8, by_series), (True, otherwise))
        return _product([a, a, lam], []) / 2 + part_2

    return _blockwise(block, a, s, lam)


def beta_vae_objective(lam: ArrayLike, beta: ArrayLike, sigma2: ArrayLike) -> Floats:
    """The greatest value of the objective.

        F(a*, b*, s*)
          = J(t*)

    where
        F(a, b, s) = -MSE(a, b, s)/(2·sigma2) - beta·KL(a, s)
        MSE(a, b, s) = E_{p_x}[E_{z~Normal(a·x, s²)}[(x - b·z)²]]
        b* = sqrt(lam·(1 - t*))
        t* = min(beta·sigma2/lam, 1)
        a* = sqrt((1 - t*)/lam)
        s* = sqrt(t*)
        p_x = Normal(0, lam)
        KL(a, s) = E_{p_x}[KL(Normal(a·x, s²) ‖ p_z)]
        p_z = Normal(0, 1)
        J(u) = -lam·u/(2·sigma2) + (beta/2)·log(u)

    Assumes lam > 0, beta > 0, sigma2 > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(beta: Floats, sigma2: Floats, lam: Floats) -> Floats:
        t_star = np.minimum(beta * sigma2 / lam, 1)
        return np.log(t_star)

    def otherwise(beta: Floats, sigma2: Floats, lam: Floats) -> Floats:
        return np.minimum(np.log(sigma2) + np.log(beta) - np.log(lam), 0)

    def block(lam: Floats, beta: Floats, sigma2: Floats) -> Floats:
        part = beta / 2
        part_2 = beta * sigma2
        part_3 = _cases(
            (beta, sigma2, lam),
            (np.abs((part_2 - lam) / lam) < 1, branch),
            (True, otherwise),
        )
        return -np.minimum(part, lam / 2 / sigma2) + part * part_3

    return _blockwise(block, lam, beta, sigma2)


def beta_vae_t(lam: ArrayLike, beta: ArrayLike, sigma2: ArrayLike) -> Floats:
    """Share of the optimal code's variance that is noise.

        (s*)²/((a*)²·lam + (s*)²)
          = min(beta·sigma2/lam, 1)

    where
        s* = sqrt(t*)
        t* = min(beta·sigma2/lam, 1)
        a* = sqrt((1 - t*)/lam)

    Assumes lam > 0, beta > 0, sigma2 > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(lam: Floats, beta: Floats, sigma2: Floats) -> Floats:
        return np.minimum(_product([beta, sigma2], [lam]), 1)

    return _blockwise(block, lam, beta, sigma2)


def beta_vae_mse(lam: ArrayLike, beta: ArrayLike, sigma2: ArrayLike) -> Floats:
    """Error at the optimum.

        MSE(a*, b*, s*)
          = min(beta·sigma2, lam)

    where
        MSE(a, b, s) = E_{p_x}[E_{z~Normal(a·x, s²)}[(x - b·z)²]]
        b* = sqrt(lam·(1 - t*))
        t* = min(beta·sigma2/lam, 1)
        a* = sqrt((1 - t*)/lam)
        s* = sqrt(t*)
        p_x = Normal(0, lam)

    Assumes lam > 0, beta > 0, sigma2 > 0.
    """

    def block(lam: Floats, beta: Floats, sigma2: Floats) -> Floats:
        return np.minimum(beta * sigma2, lam)

    return _blockwise(block, lam, beta, sigma2)


def beta_vae_kl(lam: ArrayLike, beta: ArrayLike, sigma2: ArrayLike) -> Floats:
    """Averaged KL at the optimum.

        KL(a*, s*)
          = -(1/2)·log(t*)

    where
        KL(a, s) = E_{p_x}[KL(Normal(a·x, s²) ‖ p_z)]
        a* = sqrt((1 - t*)/lam)
        t* = min(beta·sigma2/lam, 1)
        s* = sqrt(t*)
        p_z = Normal(0, 1)
        p_x = Normal(0, lam)

    Assumes lam > 0, beta > 0, sigma2 > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(beta: Floats, sigma2: Floats, lam: Floats) -> Floats:
        t_star = np.minimum(beta * sigma2 / lam, 1)
        return np.log(t_star)

    def otherwise(beta: Floats, sigma2: Floats, lam: Floats) -> Floats:
        return np.minimum(np.log(sigma2) + np.log(beta) - np.log(lam), 0)

    def block(lam: Floats, beta: Floats, sigma2: Floats) -> Floats:
        part = _cases(
            (beta, sigma2, lam),
            (np.abs((beta * sigma2 - lam) / lam) < 1, branch),
            (True, otherwise),
        )
        return -(1 / 2) * part

    return _blockwise(block, lam, beta, sigma2)


def beta_vae_gradient_a(
    a: ArrayLike,
    b: ArrayLike,
    s: ArrayLike,
    lam: ArrayLike,
    beta: ArrayLike,
    sigma2: ArrayLike,
) -> Floats:
    """Gradient of the objective in the encoder's weight.

        ∂/∂a F(a, b, s)
          = lam·b·(1 - a·b)/sigma2 - beta·lam·a

    where
        F(a, b, s) = -MSE(a, b, s)/(2·sigma2) - beta·KL(a, s)
        MSE(a, b, s) = E_{p_x}[E_{z~Normal(a·x, s²)}[(x - b·z)²]]
        p_x = Normal(0, lam)
        KL(a, s) = E_{p_x}[KL(Normal(a·x, s²) ‖ p_z)]
        p_z = Normal(0, 1)

    Assumes lam > 0, beta > 0, sigma2 > 0, s > 0.

    For accuracy, it is computed in a form proved equal.

    Accuracy falls short:
    - float32: 0.265% of the sampled points fail (some size is beyond 1e±38 and lam ≥ 13). The
      worst is lam = 13.715459, b = 1.3180175, a = 0.06603338, sigma2 = 56203.918, beta =
      3.0625412e+38, with no digit right.
    """

    def branch(lam: Floats, b: Floats, sigma2: Floats, a: Floats) -> Floats:
        return _product([lam, b], [sigma2]) - _product([lam, b, b, a], [sigma2])

    def otherwise(lam: Floats, b: Floats, sigma2: Floats, a: Floats) -> Floats:
        return _product([lam, b, 1 - b * a], [sigma2])

    def block(a: Floats, b: Floats, s: Floats, lam: Floats, beta: Floats, sigma2: Floats) -> Floats:
        part = _cases((lam, b, sigma2, a), (sigma2 > 1000.0, branch), (True, otherwise))
        return part - beta * lam * a

    return _blockwise(block, a, b, s, lam, beta, sigma2)


def beta_vae_gradient_b(
    a: ArrayLike,
    b: ArrayLike,
    s: ArrayLike,
    lam: ArrayLike,
    beta: ArrayLike,
    sigma2: ArrayLike,
) -> Floats:
    """Gradient of the objective in the decoder's weight.

        ∂/∂b F(a, b, s)
          = (lam·a·(1 - a·b) - b·s²)/sigma2

    where
        F(a, b, s) = -MSE(a, b, s)/(2·sigma2) - beta·KL(a, s)
        MSE(a, b, s) = E_{p_x}[E_{z~Normal(a·x, s²)}[(x - b·z)²]]
        p_x = Normal(0, lam)
        KL(a, s) = E_{p_x}[KL(Normal(a·x, s²) ‖ p_z)]
        p_z = Normal(0, 1)

    Assumes lam > 0, beta > 0, sigma2 > 0, s > 0.

    For accuracy, it is computed in a form proved equal.

    Accuracy falls short:
    - float32: 0.545% of the sampled points fail (some size is beyond 1e±31 and |a/b - 1| ≤
      0.037). The worst is lam = 6.805647e+37, a = -1.2337074, b = -1.2225287, s = 5.778128e+37,
      sigma2 = 2.3855045e+37, with no digit right.
    - float64: 1.07% of the sampled points fail (some size is beyond 1e±154 and |b| ≥ 0.53 and b
      ≥ -0.85). The worst is lam = 92085.89823113455, a = 45079.09422443216, b =
      2.649842684221917, s = 2.547483506689093e+154, sigma2 = 182738.5227473502, with no digit
      right.
    """

    def block(a: Floats, b: Floats, s: Floats, lam: Floats, beta: Floats, sigma2: Floats) -> Floats:
        return (lam * a * (1 - a * b) - _product([s, s, b], [])) / sigma2

    return _blockwise(block, a, b, s, lam, beta, sigma2)


def beta_vae_gradient_log_s(
    a: ArrayLike,
    b: ArrayLike,
    log_s: ArrayLike,
    lam: ArrayLike,
    beta: ArrayLike,
    sigma2: ArrayLike,
) -> Floats:
    """Gradient of the objective in the logarithm of the encoder's scale.

        ∂/∂log_s F(a, b, exp(log_s))
          = beta - (b²/sigma2 + beta)·exp(2·log_s)

    where
        F(a, b, s) = -MSE(a, b, s)/(2·sigma2) - beta·KL(a, s)
        MSE(a, b, s) = E_{p_x}[E_{z~Normal(a·x, s²)}[(x - b·z)²]]
        p_x = Normal(0, lam)
        KL(a, s) = E_{p_x}[KL(Normal(a·x, s²) ‖ p_z)]
        p_z = Normal(0, 1)

    Assumes lam > 0, beta > 0, sigma2 > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(
        a: Floats,
        b: Floats,
        log_s: Floats,
        lam: Floats,
        beta: Floats,
        sigma2: Floats,
    ) -> Floats:
        part = 2 * log_s
        return -(beta * np.expm1(part)) - _product([b, b, np.exp(part)], [sigma2])

    return _blockwise(block, a, b, log_s, lam, beta, sigma2)


def free_bits_objective(lam: ArrayLike, beta: ArrayLike, sigma2: ArrayLike, c: ArrayLike) -> Floats:
    """The greatest value of the objective.

        F_C(a*, b*, s*)
          = G(R*)

    where
        F_C(a, b, s) = -MSE(a, b, s)/(2·sigma2) - beta·max(KL(a, s), c)
        MSE(a, b, s) = E_{p_x}[E_{z~Normal(a·x, s²)}[(x - b·z)²]]
        b* = sqrt(lam·(1 - exp(-2·R*)))
        R* = max(c, (1/2)·log(lam/(beta·sigma2)), 0)
        a* = sqrt((1 - exp(-2·R*))/lam)
        s* = sqrt(exp(-2·R*))
        p_x = Normal(0, lam)
        KL(a, s) = E_{p_x}[KL(Normal(a·x, s²) ‖ p_z)]
        p_z = Normal(0, 1)
        G(rho) = -lam·exp(-2·rho)/(2·sigma2) - beta·max(rho, c)

    Assumes lam > 0, beta > 0, sigma2 > 0, c ≥ 0.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(lam: Floats, sigma2: Floats, beta: Floats) -> Floats:
        return np.log(lam) - np.log(sigma2) - np.log(beta)

    def otherwise(lam: Floats, sigma2: Floats, beta: Floats) -> Floats:
        return np.log(lam / beta / sigma2)

    def block(lam: Floats, beta: Floats, sigma2: Floats, c: Floats) -> Floats:
        part = lam / beta / sigma2
        part_2 = _cases(
            (lam, sigma2, beta),
            (part < 1e-30, branch),
            (part > 1000000000.0, branch),
            (True, otherwise),
        )
        part_3 = np.maximum(np.maximum(c, 1 / 2 * part_2), 0)
        part_4 = np.exp(-part_3)
        part_5 = -_product([1 / 2, lam, part_4, part_4], [sigma2])
        return part_5 - beta * np.maximum(part_3, c)

    return _blockwise(block, lam, beta, sigma2, c)


def free_bits_rate(lam: ArrayLike, beta: ArrayLike, sigma2: ArrayLike, c: ArrayLike) -> Floats:
    """Averaged KL at the optimum.

        KL(a*, s*)
          = max(c, (1/2)·log(lam/(beta·sigma2)), 0)

    where
        KL(a, s) = E_{p_x}[KL(Normal(a·x, s²) ‖ p_z)]
        a* = sqrt((1 - exp(-2·R*))/lam)
        R* = max(c, (1/2)·log(lam/(beta·sigma2)), 0)
        s* = sqrt(exp(-2·R*))
        p_z = Normal(0, 1)
        p_x = Normal(0, lam)

    Assumes lam > 0, beta > 0, sigma2 > 0, c ≥ 0.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(lam: Floats, sigma2: Floats, beta: Floats) -> Floats:
        return np.log(lam) - np.log(sigma2) - np.log(beta)

    def otherwise(lam: Floats, sigma2: Floats, beta: Floats) -> Floats:
        return np.log(lam / beta / sigma2)

    def block(lam: Floats, beta: Floats, sigma2: Floats, c: Floats) -> Floats:
        part = lam / beta / sigma2
        part_2 = _cases(
            (lam, sigma2, beta),
            (part < 1e-30, branch),
            (part > 1000000000.0, branch),
            (True, otherwise),
        )
        return np.maximum(np.maximum(c, 1 / 2 * part_2), 0)

    return _blockwise(block, lam, beta, sigma2, c)


def free_bits_mse(lam: ArrayLike, beta: ArrayLike, sigma2: ArrayLike, c: ArrayLike) -> Floats:
    """Error at the optimum.

        MSE(a*, b*, s*)
          = lam·exp(-2·R*)

    where
        MSE(a, b, s) = E_{p_x}[E_{z~Normal(a·x, s²)}[(x - b·z)²]]
        b* = sqrt(lam·(1 - exp(-2·R*)))
        R* = max(c, (1/2)·log(lam/(beta·sigma2)), 0)
        a* = sqrt((1 - exp(-2·R*))/lam)
        s* = sqrt(exp(-2·R*))
        p_x = Normal(0, lam)

    Assumes lam > 0, beta > 0, sigma2 > 0, c ≥ 0.

    For accuracy, it is computed in a form proved equal.

    Accuracy falls short:
    - float32: 0.286% of the sampled points fail (some size is beyond 1e±33 and |c/beta - 1| ≤
      2.4e-07). The worst is lam = 1.6951119e+33, c = 0.0019611018, beta = 0.0019611013, sigma2 =
      7.743614e-05, with 19.8 ulp.
    - float64: 5.83% of the sampled points fail (some size is beyond 1e±33 and beta ≤ 5.5 and lam
      ≥ 1.4e-32). The worst is lam = 1.0705010241221295e+306, c = 10.564911412757825, beta =
      1.5230398950735528e-202, sigma2 = 4.039136852179627e-17, with 216 ulp.
    """

    def branch(lam: Floats, c: Floats, sigma2: Floats, beta: Floats) -> Floats:
        part = np.exp(-np.maximum(np.maximum(c, np.log(lam / (sigma2 * beta)) / 2), 0))
        return lam * part * part

    def branch_2(lam: Floats, c: Floats, sigma2: Floats, beta: Floats) -> Floats:
        part_2 = np.log(lam)
        part_3 = -np.maximum(np.maximum(2 * c, part_2 - np.log(sigma2 * beta)), 0)
        return np.exp(part_2 + part_3)

    def branch_3(c: Floats, lam: Floats, beta: Floats, sigma2: Floats) -> Floats:
        part_5 = np.maximum(c, np.log(lam) / 2 - np.log(beta) / 2 - np.log(sigma2) / 2)
        return np.exp(-(2 * np.maximum(part_5, 0)))

    def branch_4(c: Floats, lam: Floats, beta: Floats, sigma2: Floats) -> Floats:
        part_6 = -np.maximum(np.maximum(2 * c, np.log1p(lam / beta / sigma2 - 1)), 0)
        return np.exp(part_6)

    def otherwise(c: Floats, lam: Floats, beta: Floats, sigma2: Floats) -> Floats:
        part_7 = -(2 * np.maximum(np.maximum(c, np.log(lam / sigma2 / beta) / 2), 0))
        return np.exp(part_7)

    def otherwise_2(lam: Floats, c: Floats, sigma2: Floats, beta: Floats) -> Floats:
        part_4 = np.maximum(np.maximum(2 * c, np.log1p(lam / beta / sigma2 - 1)), 0)
        part_8 = _cases(
            (c, lam, beta, sigma2),
            (part_4 > 1000.0, branch_3),
            (lam / sigma2 / beta > 1, branch_4),
            (True, otherwise),
        )
        return lam * part_8

    def block(lam: Floats, beta: Floats, sigma2: Floats, c: Floats) -> Floats:
        return _cases(
            (lam, c, sigma2, beta),
            (np.abs(lam / (sigma2 * beta) - 1) < 1, branch),
            (lam / beta > 1e30, branch_2),
            (True, otherwise_2),
        )

    return _blockwise(block, lam, beta, sigma2, c)


def free_bits_a(lam: ArrayLike, beta: ArrayLike, sigma2: ArrayLike, c: ArrayLike) -> Floats:
    """Encoder's weight at the optimum, >= 0.

        a*
          = sqrt(1 - exp(-2·R*))/sqrt(lam)

    where
        a* = sqrt((1 - exp(-2·R*))/lam)
        R* = max(c, (1/2)·log(lam/(beta·sigma2)), 0)

    Assumes lam > 0, beta > 0, sigma2 > 0, c ≥ 0.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(lam: Floats, sigma2: Floats, beta: Floats) -> Floats:
        return np.log(lam) - np.log(sigma2) - np.log(beta)

    def otherwise(lam: Floats, sigma2: Floats, beta: Floats) -> Floats:
        return np.log(lam / beta / sigma2)

    def block(lam: Floats, beta: Floats, sigma2: Floats, c: Floats) -> Floats:
        part = lam / beta / sigma2
        part_2 = _cases(
            (lam, sigma2, beta),
            (part < 1e-30, branch),
            (part > 1000000000.0, branch),
            (True, otherwise),
        )
        part_3 = np.sqrt(-np.expm1(-np.maximum(np.maximum(2 * c, part_2), 0)))
        return part_3 / np.sqrt(lam)

    return _blockwise(block, lam, beta, sigma2, c)


def unit_model_log_evidence(x: ArrayLike) -> Floats:
    """log p(x) for z ~ N(0, 1) and x | z ~ N(z, 1).

        log(E_{z~Normal(0, 1)}[Normal(x; z, 1)])
          = -log(4·π)/2 - x²/4

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal.
    """

    def block(x: Floats) -> Floats:
        return -float(np.log(4 * np.pi)) / 2 - x / 4 * x

    return _blockwise(block, x)


def unit_model_elbo(x: ArrayLike, m: ArrayLike, s: ArrayLike) -> Floats:
    """The ELBO of q = N(m, s^2) for z ~ N(0, 1) and x | z ~ N(z, 1).

        E_{z~Normal(m, s²)}[log(Normal(z; 0, 1)·Normal(x; z, 1)/Normal(z; m, s²))]
          = log(s) + (1 - log(2·π) - m² - (x - m)²)/2 - s²

    Assumes s > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(x: Floats, m: Floats, s: Floats) -> Floats:
        part = x - m
        part_2 = 1 / 2 - m / 2 * m - float(np.log(2 * np.pi)) / 2 - part / 2 * part
        return np.log(s) + part_2 - s**2

    return _blockwise(block, x, m, s)


def matched_aggregate_kl(a: ArrayLike) -> Floats:
    """Mean KL from N(a x, 1 - a^2) to N(0, 1), for x ~ N(0, 1).

        E_{x~Normal(0, 1)}[KL(Normal(a·x, 1 - a²) ‖ Normal(0, 1))]
          = -log(1 - a²)/2

    Assumes 0 < a < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(a: Floats) -> Floats:
        return np.log(-((a + 1) * (a - 1)))

    def otherwise(a: Floats) -> Floats:
        return np.log1p(-(a**2))

    def block(a: Floats) -> Floats:
        part = _cases((a,), (a > 1 / 2, branch), (True, otherwise))
        return -part / 2

    return _blockwise(block, a)


def pathwise_gradient_normal(mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """Gradient in sigma of E[z^4] for z ~ N(mu, sigma^2).

        ∇_sigma E_{z~Normal(mu, sigma²)}[z⁴]
          = 12·sigma·(mu² + sigma²)

    Assumes sigma > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(mu: Floats, sigma: Floats) -> Floats:
        return 12 * sigma**3 + _product([12, sigma, mu, mu], [])

    return _blockwise(block, mu, sigma)


def cdf_exponential(t: ArrayLike, rate: ArrayLike) -> Floats:
    """The chance that sample_exponential gives at most t.

        E_{u~Uniform(0, 1)}[at_most_t(g(u))]
          = 1 - exp(-rate·t)

    where
        at_most_t(z) = {1 if z ≤ t; 0 otherwise}
        g(u) = -log(1 - u)/rate

    Assumes rate > 0, t > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(t: Floats, rate: Floats) -> Floats:
        return -np.expm1(-(rate * t))

    return _blockwise(block, t, rate)


def sample_exponential(u: ArrayLike, rate: ArrayLike) -> Floats:
    """A draw from the exponential law, for a uniform u.

        g(u)
          = -log(1 - u)/rate

    where
        g(u) = -log(1 - u)/rate

    Assumes rate > 0, 0 < u < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def block(u: Floats, rate: Floats) -> Floats:
        return -np.log1p(-u) / rate

    return _blockwise(block, u, rate)


def cdf_cauchy(t: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """The chance that sample_cauchy gives at most t.

        E_{u~Uniform(0, 1)}[at_most_t(g(u))]
          = 1/2 + atan((t - mu)/sigma)/π

    where
        at_most_t(z) = {1 if z ≤ t; 0 otherwise}
        g(u) = mu + sigma·tan(π·(u - 1/2))

    Assumes sigma > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(part: Floats) -> Floats:
        return 1 / 2 + np.arctan(part) / np.pi

    def otherwise(part: Floats) -> Floats:
        return -(np.arctan(1 / part) / np.pi)

    def block(t: Floats, mu: Floats, sigma: Floats) -> Floats:
        part = (t - mu) / sigma
        return _cases((part,), (part > -1, branch), (True, otherwise))

    return _blockwise(block, t, mu, sigma)


def sample_cauchy(u: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """A draw from the Cauchy law, for a uniform u.

        g(u)
          = mu + sigma·tan(π·(u - 1/2))

    where
        g(u) = mu + sigma·tan(π·(u - 1/2))

    Assumes sigma > 0, 0 < u < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(part: Floats, u: Floats) -> Floats:
        return part / np.sin(-(np.pi * (u - 1)))

    def otherwise(part: Floats, u: Floats) -> Floats:
        return part / np.sin(np.pi * u)

    def block(u: Floats, mu: Floats, sigma: Floats) -> Floats:
        part = np.sin(np.pi * (u - 1 / 2))
        part_2 = _cases((part, u), (u > 1 / 2, branch), (True, otherwise))
        return mu + sigma * part_2

    return _blockwise(block, u, mu, sigma)


def cdf_logistic(t: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """The chance that sample_logistic gives at most t.

        E_{u~Uniform(0, 1)}[at_most_t(g(u))]
          = 1/(1 + exp(-(t - mu)/sigma))

    where
        at_most_t(z) = {1 if z ≤ t; 0 otherwise}
        g(u) = mu + sigma·log(u/(1 - u))

    Assumes sigma > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(part: Floats) -> Floats:
        return 1 / (1 + np.exp(-part))

    def otherwise(part: Floats) -> Floats:
        part_2 = np.exp(part)
        return part_2 / (part_2 + 1)

    def block(t: Floats, mu: Floats, sigma: Floats) -> Floats:
        part = (t - mu) / sigma
        return _cases((part,), (part > 0, branch), (True, otherwise))

    return _blockwise(block, t, mu, sigma)


def sample_logistic(u: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """A draw from the logistic law, for a uniform u.

        g(u)
          = mu + sigma·log(u/(1 - u))

    where
        g(u) = mu + sigma·log(u/(1 - u))

    Assumes sigma > 0, 0 < u < 1.
    """

    def block(u: Floats, mu: Floats, sigma: Floats) -> Floats:
        return mu + sigma * np.log(u / (1 - u))

    return _blockwise(block, u, mu, sigma)


def cdf_rayleigh(t: ArrayLike, sigma: ArrayLike) -> Floats:
    """The chance that sample_rayleigh gives at most t.

        E_{u~Uniform(0, 1)}[at_most_t(g(u))]
          = 1 - exp(-t²/(2·sigma²))

    where
        at_most_t(z) = {1 if z ≤ t; 0 otherwise}
        g(u) = sigma·sqrt(-2·log(1 - u))

    Assumes sigma > 0, t > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(t: Floats, sigma: Floats) -> Floats:
        return -np.expm1(-_product([1 / 2, t, t], [sigma, sigma]))

    return _blockwise(block, t, sigma)


def sample_rayleigh(u: ArrayLike, sigma: ArrayLike) -> Floats:
    """A draw from the Rayleigh law, for a uniform u.

        g(u)
          = sigma·sqrt(-2·log(1 - u))

    where
        g(u) = sigma·sqrt(-2·log(1 - u))

    Assumes sigma > 0, 0 < u < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def block(u: Floats, sigma: Floats) -> Floats:
        return sigma * np.sqrt(-2 * np.log1p(-u))

    return _blockwise(block, u, sigma)


def cdf_pareto(t: ArrayLike, k: ArrayLike, sigma: ArrayLike) -> Floats:
    """The chance that sample_pareto gives at most t.

        E_{u~Uniform(0, 1)}[at_most_t(g(u))]
          = 1 - (sigma/t)^k

    where
        at_most_t(z) = {1 if z ≤ t; 0 otherwise}
        g(u) = sigma·(1 - u)^(-1/k)

    Assumes k > 0, sigma > 0, t > sigma.

    For accuracy, it is computed in a form proved equal.

    Accuracy falls short:
    - float64: 0.25% of the sampled points fail (some size is beyond 1e±243 and sigma ≤ 2.3e-244
      and sigma ≥ 2.2e-244). The worst is sigma = 2.2875547022705855e-244, t =
      2.7441365989094786e+111, k = 3.671127021959364e-12, with no digit right.
    """

    def branch(part: Floats, k: Floats) -> Floats:
        return 1 - part**k

    def otherwise(part: Floats, k: Floats) -> Floats:
        return -np.expm1(k * np.log(part))

    def block(t: Floats, k: Floats, sigma: Floats) -> Floats:
        part = sigma / t
        return _cases((part, k), (k > 2, branch), (True, otherwise))

    return _blockwise(block, t, k, sigma)


def sample_pareto(u: ArrayLike, k: ArrayLike, sigma: ArrayLike) -> Floats:
    """A draw from the Pareto law, for a uniform u.

        g(u)
          = sigma·(1 - u)^(-1/k)

    where
        g(u) = sigma·(1 - u)^(-1/k)

    Assumes k > 0, sigma > 0, 0 < u < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def block(u: Floats, k: Floats, sigma: Floats) -> Floats:
        return sigma * np.exp(-(np.log1p(-u) / k))

    return _blockwise(block, u, k, sigma)


def cdf_weibull(t: ArrayLike, k: ArrayLike, sigma: ArrayLike) -> Floats:
    """The chance that sample_weibull gives at most t.

        E_{u~Uniform(0, 1)}[at_most_t(g(u))]
          = 1 - exp(-(t/sigma)^k)

    where
        at_most_t(z) = {1 if z ≤ t; 0 otherwise}
        g(u) = sigma·(-log(1 - u))^(1/k)

    Assumes k > 0, sigma > 0, t > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(t: Floats, sigma: Floats, k: Floats) -> Floats:
        return (t / sigma) ** k

    def otherwise(t: Floats, sigma: Floats, k: Floats) -> Floats:
        return np.exp(k * (np.log(t) - np.log(sigma)))

    def block(t: Floats, k: Floats, sigma: Floats) -> Floats:
        part = _cases((t, sigma, k), (k > 0.001, branch), (True, otherwise))
        return -np.expm1(-part)

    return _blockwise(block, t, k, sigma)


def sample_weibull(u: ArrayLike, k: ArrayLike, sigma: ArrayLike) -> Floats:
    """A draw from the Weibull law, for a uniform u.

        g(u)
          = sigma·(-log(1 - u))^(1/k)

    where
        g(u) = sigma·(-log(1 - u))^(1/k)

    Assumes k > 0, sigma > 0, 0 < u < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def block(u: Floats, k: Floats, sigma: Floats) -> Floats:
        return sigma * (-np.log1p(-u)) ** (1 / k)

    return _blockwise(block, u, k, sigma)


def cdf_gumbel(t: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """The chance that sample_gumbel gives at most t.

        E_{u~Uniform(0, 1)}[at_most_t(g(u))]
          = exp(-exp(-(t - mu)/sigma))

    where
        at_most_t(z) = {1 if z ≤ t; 0 otherwise}
        g(u) = mu - sigma·log(-log(u))

    Assumes sigma > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(t: Floats, mu: Floats, sigma: Floats) -> Floats:
        return np.exp(-np.expm1(-((t - mu) / sigma)) - 1)

    return _blockwise(block, t, mu, sigma)


def sample_gumbel(u: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """A draw from the Gumbel law, for a uniform u.

        g(u)
          = mu - sigma·log(-log(u))

    where
        g(u) = mu - sigma·log(-log(u))

    Assumes sigma > 0, 0 < u < 1.
    """

    def block(u: Floats, mu: Floats, sigma: Floats) -> Floats:
        return mu - sigma * np.log(-np.log(u))

    return _blockwise(block, u, mu, sigma)


def sample_normal(eps: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """A normal draw of location mu and scale sigma, for a standard one eps.

        g(eps)
          = mu + sigma·eps

    where
        g(eps) = mu + sigma·eps

    Assumes nothing more than real arguments.
    """

    def block(eps: Floats, mu: Floats, sigma: Floats) -> Floats:
        return mu + sigma * eps

    return _blockwise(block, eps, mu, sigma)


def mean_square_normal(mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """The mean square of sample_normal.

        E_{eps~Normal(0, 1)}[g(eps)²]
          = mu² + sigma²

    where
        g(eps) = mu + sigma·eps

    Assumes nothing more than real arguments.
    """

    def block(mu: Floats, sigma: Floats) -> Floats:
        return mu**2 + sigma**2

    return _blockwise(block, mu, sigma)


def sample_laplace(eps: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """A Laplace draw of location mu and scale sigma, for a standard one eps.

        g(eps)
          = mu + sigma·eps

    where
        g(eps) = mu + sigma·eps

    Assumes nothing more than real arguments.
    """

    def block(eps: Floats, mu: Floats, sigma: Floats) -> Floats:
        return mu + sigma * eps

    return _blockwise(block, eps, mu, sigma)


def mean_square_laplace(mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """The mean square of sample_laplace.

        E_{eps~Laplace(0, 1)}[g(eps)²]
          = mu² + 2·sigma²

    where
        g(eps) = mu + sigma·eps

    Assumes nothing more than real arguments.
    """

    def block(mu: Floats, sigma: Floats) -> Floats:
        return mu**2 + 2 * sigma**2

    return _blockwise(block, mu, sigma)


def sample_shifted_logistic(eps: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """A logistic draw of location mu and scale sigma, for a standard one eps.

        g(eps)
          = mu + sigma·eps

    where
        g(eps) = mu + sigma·eps

    Assumes nothing more than real arguments.
    """

    def block(eps: Floats, mu: Floats, sigma: Floats) -> Floats:
        return mu + sigma * eps

    return _blockwise(block, eps, mu, sigma)


def mean_square_shifted_logistic(mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """The mean square of sample_shifted_logistic.

        E_{eps~Logistic(0, 1)}[g(eps)²]
          = mu² + π²·sigma²/3

    where
        g(eps) = mu + sigma·eps

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal.
    """

    def block(mu: Floats, sigma: Floats) -> Floats:
        return mu**2 + float(np.pi / 3) * np.pi * sigma * sigma

    return _blockwise(block, mu, sigma)


def sample_student(eps: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """A Student's t draw of location mu and scale sigma, for a standard one eps.

        g(eps)
          = mu + sigma·eps

    where
        g(eps) = mu + sigma·eps

    Assumes nothing more than real arguments.
    """

    def block(eps: Floats, mu: Floats, sigma: Floats) -> Floats:
        return mu + sigma * eps

    return _blockwise(block, eps, mu, sigma)


def mean_square_student(mu: ArrayLike, sigma: ArrayLike, nu: ArrayLike) -> Floats:
    """The mean square of sample_student.

        E_{eps~Student(nu, 0, 1)}[g(eps)²]
          = mu² + sigma²·nu/(nu - 2)

    where
        g(eps) = mu + sigma·eps

    Assumes nu > 2.

    For accuracy, it is computed in a form proved equal.
    """

    def block(mu: Floats, sigma: Floats, nu: Floats) -> Floats:
        return mu**2 + _product([sigma, sigma, nu], [nu - 2])

    return _blockwise(block, mu, sigma, nu)


def sample_uniform(eps: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """A uniform draw of location mu and scale sigma, for a standard one eps.

        g(eps)
          = mu + sigma·eps

    where
        g(eps) = mu + sigma·eps

    Assumes nothing more than real arguments.
    """

    def block(eps: Floats, mu: Floats, sigma: Floats) -> Floats:
        return mu + sigma * eps

    return _blockwise(block, eps, mu, sigma)


def mean_square_uniform(mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """The mean square of sample_uniform.

        E_{eps~Uniform(0, 1)}[g(eps)²]
          = mu² + mu·sigma + sigma²/3

    where
        g(eps) = mu + sigma·eps

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal.

    Accuracy falls short:
    - float64: 0.259% of the sampled points fail (some size is beyond 1e±154 and sigma ≥
      1.6e+154). The worst is mu = 0.24195460194427423, sigma = 1.6089369515931113e+154, with no
      digit right.
    """

    def branch(mu: Floats, sigma: Floats) -> Floats:
        return mu * (mu + sigma) + sigma / 3 * sigma

    def otherwise(mu: Floats, sigma: Floats) -> Floats:
        return mu**2 + sigma * (3 * mu + sigma) / 3

    def block(mu: Floats, sigma: Floats) -> Floats:
        return _cases((mu, sigma), (np.abs(mu) > 4, branch), (True, otherwise))

    return _blockwise(block, mu, sigma)


def mean_log_normal(mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """The mean of sample_log_normal.

        E_{eps~Normal(0, 1)}[g(eps)]
          = exp(mu + sigma²/2)

    where
        g(eps) = exp(mu + sigma·eps)

    Assumes sigma > 0.
    """

    def block(mu: Floats, sigma: Floats) -> Floats:
        return np.exp(mu + sigma**2 / 2)

    return _blockwise(block, mu, sigma)


def sample_log_normal(eps: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """A log-normal draw, for a standard normal eps.

        g(eps)
          = exp(mu + sigma·eps)

    where
        g(eps) = exp(mu + sigma·eps)

    Assumes nothing more than real arguments.
    """

    def block(eps: Floats, mu: Floats, sigma: Floats) -> Floats:
        return np.exp(mu + sigma * eps)

    return _blockwise(block, eps, mu, sigma)


def sample_beta(x: ArrayLike, y: ArrayLike) -> Floats:
    """A Beta(a, b) draw, for independent Gamma draws x and y of shapes a and b and one rate.

        g(x, y)
          = x/(x + y)

    where
        g(x, y) = x/(x + y)

    Assumes x > 0, y > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(x: Floats, y: Floats) -> Floats:
        return 1 / (y / x + 1)

    return _blockwise(block, x, y)


@np.errstate(all="ignore")
def sample_gamma(u: ArrayLike, rate: ArrayLike) -> Floats:
    """A Gamma draw of shape n, for n independent uniform u along the last axis.

        g
          = Σ_{l=1}^n (-log(1 - u[l])/rate)

    where
        g = -(Σ_{l=1}^n log(1 - u[l]))/rate

    Assumes n ≥ 1, rate > 0, 0 < u[l] < 1 for all l with 1 ≤ l ≤ n.

    The last axis of u has length n, and is reduced.

    For accuracy, it is computed in a form proved equal.
    """
    [u, rate], dtype = _floats(u, rate)
    value = _sum(-np.log1p(-u) / np.expand_dims(rate, -1))
    shape = _shape(u, rate, axes=(1, 0))
    return _result(value, dtype, u, rate, shape=shape)


def laplace_transform_gamma(t: ArrayLike, n: ArrayLike, rate: ArrayLike) -> Floats:
    """The mean of exp(-t z) for a draw z of sample_gamma.

        E_{u~⊗_{l=1}^n Uniform(0, 1)}[exp(-t·g)]
          = (rate/(rate + t))^n

    where
        g = -(Σ_{l=1}^n log(1 - u[l]))/rate

    Assumes n ≥ 1, rate > 0, t > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(rate: Floats, t: Floats, n: Floats) -> Floats:
        return (rate / (rate + t)) ** n

    def otherwise(rate: Floats, t: Floats, n: Floats) -> Floats:
        return np.exp(-(n * np.log1p(t / rate)))

    def block(t: Floats, n: Floats, rate: Floats) -> Floats:
        return _cases((rate, t, n), (t / rate > 2, branch), (True, otherwise))

    return _blockwise(block, t, n, rate)


def baseline_variance_normal(mu: ArrayLike, sigma: ArrayLike, c: ArrayLike) -> Floats:
    """Total variance of the score estimator of E[z^2] in (mu, sigma), with the baseline c.

        Var_q((z² - c)·((z - mu)/sigma²)) + Var_q((z² - c)·(((z - mu)² - sigma²)/sigma³))
          = 3·(c - mu² - 13·sigma²/3)²/sigma² + 48·mu² + 98·sigma²/3

    where
        q = Normal(mu, sigma²)

    Assumes sigma > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(mu: Floats, sigma: Floats, c: Floats) -> Floats:
        part = mu**2
        part_2 = sigma**2
        part_3 = 3 * ((c - part - 13 * part_2 / 3) / sigma) ** 2
        return part_3 + 48 * part + 98 * part_2 / 3

    return _blockwise(block, mu, sigma, c)


def best_baseline_normal(mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """The baseline of least total variance for E[z^2], z ~ N(mu, sigma^2).

        E_q[z²·(((z - mu)/sigma²)² + (((z - mu)² - sigma²)/sigma³)²)]/E_q[((z - mu)/sigma²)² +
            (((z - mu)² - sigma²)/sigma³)²]
          = mu² + 13·sigma²/3

    where
        q = Normal(mu, sigma²)

    Assumes sigma > 0.
    """

    def block(mu: Floats, sigma: Floats) -> Floats:
        return mu**2 + 13 * sigma**2 / 3

    return _blockwise(block, mu, sigma)


def same_sample_gradient_normal(mu: ArrayLike, sigma: ArrayLike, n: ArrayLike) -> Floats:
    """Mean of the score estimator of E[z^2] in mu, if n samples are their own baseline.

        E_{z~⊗_{l=1}^n q}[(1/n)·Σ_{i=1}^n ((z[i]² - (Σ_{l=1}^n z[l]²)/n)·(z[i] - mu)/sigma²)]
          = (1 - 1/n)·2·mu

    where
        q = Normal(mu, sigma²)

    Assumes sigma > 0, n ≥ 1.
    """

    def block(mu: Floats, sigma: Floats, n: Floats) -> Floats:
        return (1 - 1 / n) * 2 * mu

    return _blockwise(block, mu, sigma, n)


@np.errstate(all="ignore")
def linear_gaussian_evidence(W: ArrayLike, b: ArrayLike, sigma2: ArrayLike, x: ArrayLike) -> Floats:
    """log p(x).

        log(∫ p_z(z)·p_lik(x) dz)
          = -D·log(2·π·sigma2)/2 - (log(det(P)) + Q)/2

    where
        p_z = MultivariateNormal(0, I_K)
        p_lik = MultivariateNormal(W·z + b, sigma2·I_D)
        P = I_K + Wᵀ·W/sigma2
        Q = ‖x - b‖²/sigma2 - muᵀ·P·mu
        mu = P⁻¹·Wᵀ·(x - b)/sigma2

    Assumes K ≥ 1, D ≥ 1, sigma2 > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D).

    For accuracy, it is computed in a form proved equal.
    """

    def branch(sigma2: Floats) -> Floats:
        return float(np.log(2)) + float(np.log(np.pi)) + np.log(sigma2)

    def otherwise(sigma2: Floats) -> Floats:
        return np.log(float(2 * np.pi) * sigma2)

    [W, b, sigma2, x], dtype = _floats(W, b, sigma2, x)
    sizes = _sizes(W=(W, ("D", "K")), b=(b, ("D",)), x=(x, ("D",)))
    D = sizes["D"]
    K = sizes["K"]
    part = _cases((sigma2,), (sigma2 > 1, branch), (True, otherwise))
    part_2 = _matmul(W.mT, W) / np.expand_dims(sigma2, (-2, -1))
    P = np.identity(K, W.dtype) + part_2
    mu = _solve(P, _apply(W.mT, x - b)) / np.expand_dims(sigma2, -1)
    Q = _sum(np.square(x - b)) / sigma2 - _sum(mu * _apply(P, mu))
    value = -(D * part / 2) - (_logdet(P) + Q) / 2
    shape = _shape(W, b, sigma2, x, axes=(2, 1, 0, 1))
    return _result(value, dtype, W, b, sigma2, x, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_posterior_mean(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
) -> Floats:
    """The mean of p(z|x).

        (∫ z·p_z(z)·p_lik(x) dz)/(∫ p_z(z)·p_lik(x) dz)
          = mu

    where
        p_z = MultivariateNormal(0, I_K)
        p_lik = MultivariateNormal(W·z + b, sigma2·I_D)
        mu = P⁻¹·Wᵀ·(x - b)/sigma2
        P = I_K + Wᵀ·W/sigma2

    Assumes K ≥ 1, D ≥ 1, sigma2 > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); the result (..., K).
    """
    [W, b, sigma2, x], dtype = _floats(W, b, sigma2, x)
    sizes = _sizes(W=(W, ("D", "K")), b=(b, ("D",)), x=(x, ("D",)))
    K = sizes["K"]
    part = _matmul(W.mT, W) / np.expand_dims(sigma2, (-2, -1))
    P = np.identity(K, W.dtype) + part
    value = _solve(P, _apply(W.mT, x - b)) / np.expand_dims(sigma2, -1)
    shape = _shape(W, b, sigma2, x, axes=(2, 1, 0, 1), own=(K,))
    return _result(value, dtype, W, b, sigma2, x, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_posterior_covariance(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
) -> Floats:
    """The covariance of p(z|x).

        (∫ (z - mu)·(z - mu)ᵀ·p_z(z)·p_lik(x) dz)/(∫ p_z(z)·p_lik(x) dz)
          = P⁻¹

    where
        mu = P⁻¹·Wᵀ·(x - b)/sigma2
        P = I_K + Wᵀ·W/sigma2
        p_z = MultivariateNormal(0, I_K)
        p_lik = MultivariateNormal(W·z + b, sigma2·I_D)

    Assumes K ≥ 1, D ≥ 1, sigma2 > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); the result (..., K, K).
    """
    [W, b, sigma2, x], dtype = _floats(W, b, sigma2, x)
    sizes = _sizes(W=(W, ("D", "K")), b=(b, ("D",)), x=(x, ("D",)))
    K = sizes["K"]
    part = _matmul(W.mT, W) / np.expand_dims(sigma2, (-2, -1))
    P = np.identity(K, W.dtype) + part
    value = np.linalg.inv(P)
    shape = _shape(W, b, sigma2, x, axes=(2, 1, 0, 1), own=(K, K))
    return _result(value, dtype, W, b, sigma2, x, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_elbo(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
    m: ArrayLike,
    s: ArrayLike,
) -> Floats:
    """The ELBO of q = N(m, diag(s^2)).

        E_q[log(p_z(z)·p_lik(x)/q(z))]
          = R - KL_prior

    where
        p_z = MultivariateNormal(0, I_K)
        p_lik = MultivariateNormal(W·z + b, sigma2·I_D)
        q = MultivariateNormal(m, diag(s²))
        R = -D·log(2·π·sigma2)/2 - (‖x - W·m - b‖² + tr(Wᵀ·W·diag(s²)))/(2·sigma2)
        KL_prior = (1/2)·Σ_{j=1}^K (m[j]² + s[j]² - 1 - log(s[j]²))

    Assumes K ≥ 1, D ≥ 1, sigma2 > 0, s > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); m (..., K); s (..., K).

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def branch(sigma2: Floats) -> Floats:
        return float(np.log(2)) + float(np.log(np.pi)) + np.log(sigma2)

    def otherwise(sigma2: Floats) -> Floats:
        return np.log(float(2 * np.pi) * sigma2)

    def by_series(s: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/8 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            1.0, -1 / 3, 1 / 4, -1 / 5, 1 / 6, -1 / 7, 1 / 8, -1 / 9, 1 / 10, -1 / 11, 1 / 12,
            -1 / 13, 1 / 14, -1 / 15, 1 / 16, -1 / 17, 1 / 18, -1 / 19,
        )  # fmt: skip
        single = (
            0.9999999999520413, -0.33333338085661074, 0.2500000980391313, -0.19997573491358633,
            0.1666353900789115, -0.14594604293842667, 0.12818317189057346,
        )  # fmt: skip
        part_3 = s - 1
        return _series(part_3, taylor, single) * part_3 * part_3

    def otherwise_2(s: Floats) -> Floats:
        return s / 2 * s - (2 * np.log(np.abs(s)) + 1) / 2

    [W, b, sigma2, x, m, s], dtype = _floats(W, b, sigma2, x, m, s)
    sizes = _sizes(W=(W, ("D", "K")), b=(b, ("D",)), x=(x, ("D",)), m=(m, ("K",)), s=(s, ("K",)))
    D = sizes["D"]
    part = _cases((sigma2,), (sigma2 > 1, branch), (True, otherwise))
    part_2 = _sum(np.square(x - _apply(W, m) - b)) + _sum(s**2 * _sum(W.mT * W.mT))
    R = -(D * part / 2) - part_2 / (2 * sigma2)
    part_4 = _cases((s,), (np.abs(s - 1) < 1 / 8, by_series), (True, otherwise_2))
    KL_prior = _sum(m / 2 * m + part_4)
    value = R - KL_prior
    shape = _shape(W, b, sigma2, x, m, s, axes=(2, 1, 0, 1, 1, 1))
    return _result(value, dtype, W, b, sigma2, x, m, s, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_reconstruction(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
    m: ArrayLike,
    s: ArrayLike,
) -> Floats:
    """The mean of log p(x|z) under q.

        E_q[log(p_lik(x))]
          = -D·log(2·π·sigma2)/2 - (‖x - W·m - b‖² + tr(Wᵀ·W·diag(s²)))/(2·sigma2)

    where
        p_lik = MultivariateNormal(W·z + b, sigma2·I_D)
        q = MultivariateNormal(m, diag(s²))

    Assumes D ≥ 1, K ≥ 1, sigma2 > 0, s > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); m (..., K); s (..., K).

    For accuracy, it is computed in a form proved equal.
    """

    def branch(sigma2: Floats) -> Floats:
        return float(np.log(2)) + float(np.log(np.pi)) + np.log(sigma2)

    def otherwise(sigma2: Floats) -> Floats:
        return np.log(float(2 * np.pi) * sigma2)

    [W, b, sigma2, x, m, s], dtype = _floats(W, b, sigma2, x, m, s)
    sizes = _sizes(W=(W, ("D", "K")), b=(b, ("D",)), x=(x, ("D",)), m=(m, ("K",)), s=(s, ("K",)))
    D = sizes["D"]
    part = _cases((sigma2,), (sigma2 > 1, branch), (True, otherwise))
    part_2 = _sum(np.square(x - _apply(W, m) - b)) + _sum(s**2 * _sum(W.mT * W.mT))
    value = -(D * part / 2) - part_2 / (2 * sigma2)
    shape = _shape(W, b, sigma2, x, m, s, axes=(2, 1, 0, 1, 1, 1))
    return _result(value, dtype, W, b, sigma2, x, m, s, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_kl_to_prior(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
    m: ArrayLike,
    s: ArrayLike,
) -> Floats:
    """The KL from q to N(0, I).

        KL(q ‖ p_z)
          = (1/2)·Σ_{j=1}^K (m[j]² + s[j]² - 1 - log(s[j]²))

    where
        q = MultivariateNormal(m, diag(s²))
        p_z = MultivariateNormal(0, I_K)

    Assumes K ≥ 1, s > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); m (..., K); s (..., K).

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def by_series(s: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/8 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            1.0, -1 / 3, 1 / 4, -1 / 5, 1 / 6, -1 / 7, 1 / 8, -1 / 9, 1 / 10, -1 / 11, 1 / 12,
            -1 / 13, 1 / 14, -1 / 15, 1 / 16, -1 / 17, 1 / 18, -1 / 19,
        )  # fmt: skip
        single = (
            0.9999999999520413, -0.33333338085661074, 0.2500000980391313, -0.19997573491358633,
            0.1666353900789115, -0.14594604293842667, 0.12818317189057346,
        )  # fmt: skip
        part = s - 1
        return _series(part, taylor, single) * part * part

    def otherwise(s: Floats) -> Floats:
        return s / 2 * s - (2 * np.log(np.abs(s)) + 1) / 2

    [W, b, sigma2, x, m, s], dtype = _floats(W, b, sigma2, x, m, s)
    _sizes(W=(W, ("D", "K")), b=(b, ("D",)), x=(x, ("D",)), m=(m, ("K",)), s=(s, ("K",)))
    part_2 = _cases((s,), (np.abs(s - 1) < 1 / 8, by_series), (True, otherwise))
    value = _sum(m / 2 * m + part_2)
    shape = _shape(W, b, sigma2, x, m, s, axes=(2, 1, 0, 1, 1, 1))
    return _result(value, dtype, W, b, sigma2, x, m, s, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_gap(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
    m: ArrayLike,
    s: ArrayLike,
) -> Floats:
    """The KL from q to the posterior.

        KL(q ‖ p_post)
          = (1/2)·(tr(P·diag(s²)) + (m - mu)ᵀ·P·(m - mu) - K - (log(det(P)) + Σ_{j=1}^K
            log(s[j]²)))

    where
        q = MultivariateNormal(m, diag(s²))
        p_post = MultivariateNormal(mu, P⁻¹)
        mu = P⁻¹·Wᵀ·(x - b)/sigma2
        P = I_K + Wᵀ·W/sigma2

    Assumes K ≥ 1, D ≥ 1, s > 0, sigma2 > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); m (..., K); s (..., K).

    For accuracy, it is computed in a form proved equal.
    """
    [W, b, sigma2, x, m, s], dtype = _floats(W, b, sigma2, x, m, s)
    sizes = _sizes(W=(W, ("D", "K")), b=(b, ("D",)), x=(x, ("D",)), m=(m, ("K",)), s=(s, ("K",)))
    K = sizes["K"]
    part = _matmul(W.mT, W) / np.expand_dims(sigma2, (-2, -1))
    P = np.identity(K, W.dtype) + part
    mu = _solve(P, _apply(W.mT, x - b)) / np.expand_dims(sigma2, -1)
    part_2 = _sum(s**2 * np.diagonal(P, axis1=-2, axis2=-1))
    part_3 = part_2 + _sum((m - mu) * _apply(P, m - mu))
    value = 1 / 2 * (part_3 - K - (_logdet(P) + _sum(2 * np.log(np.abs(s)))))
    shape = _shape(W, b, sigma2, x, m, s, axes=(2, 1, 0, 1, 1, 1))
    return _result(value, dtype, W, b, sigma2, x, m, s, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_gradient_m(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
    m: ArrayLike,
    s: ArrayLike,
) -> Floats:
    """The reconstruction gradient in m.

        ∇_m E_q[log(p_lik(x))]
          = Wᵀ·(x - W·m - b)/sigma2

    where
        p_lik = MultivariateNormal(W·z + b, sigma2·I_D)
        q = MultivariateNormal(m, diag(s²))

    Assumes K ≥ 1, D ≥ 1, sigma2 > 0, s > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); m (..., K); s (..., K); the result (..., K).
    """
    [W, b, sigma2, x, m, s], dtype = _floats(W, b, sigma2, x, m, s)
    sizes = _sizes(W=(W, ("D", "K")), b=(b, ("D",)), x=(x, ("D",)), m=(m, ("K",)), s=(s, ("K",)))
    K = sizes["K"]
    value = _apply(W.mT, x - _apply(W, m) - b) / np.expand_dims(sigma2, -1)
    shape = _shape(W, b, sigma2, x, m, s, axes=(2, 1, 0, 1, 1, 1), own=(K,))
    return _result(value, dtype, W, b, sigma2, x, m, s, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_elbo_variance(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
    m: ArrayLike,
    s: ArrayLike,
) -> Floats:
    """The variance of log p(x|z) under q.

        Var_q(log(p_lik(x)))
          = (‖s ⊙ Wᵀ·(x - W·m - b)‖² + tr(Wᵀ·W·diag(s²)·Wᵀ·W·diag(s²))/2)/sigma2²

    where
        p_lik = MultivariateNormal(W·z + b, sigma2·I_D)
        q = MultivariateNormal(m, diag(s²))

    Assumes D ≥ 1, K ≥ 1, sigma2 > 0, s > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); m (..., K); s (..., K).
    """
    [W, b, sigma2, x, m, s], dtype = _floats(W, b, sigma2, x, m, s)
    _sizes(W=(W, ("D", "K")), b=(b, ("D",)), x=(x, ("D",)), m=(m, ("K",)), s=(s, ("K",)))
    part = s**2 * _sum(W.mT * _multiply(W.mT, W, np.expand_dims(s**2, -1) * W.mT))
    part_2 = _sum(np.square(s * _apply(W.mT, x - _apply(W, m) - b))) + _sum(part) / 2
    value = part_2 / sigma2**2
    shape = _shape(W, b, sigma2, x, m, s, axes=(2, 1, 0, 1, 1, 1))
    return _result(value, dtype, W, b, sigma2, x, m, s, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_gradient_log_s(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
    m: ArrayLike,
    log_s: ArrayLike,
) -> Floats:
    """The reconstruction gradient in log s.

        ∇_{log_s} E_{z~MultivariateNormal(m, diag(exp(2·log_s)))}[log(p_lik(x))]
          = -(exp(2·log_s) ⊙ diag(Wᵀ·W))/sigma2

    where
        p_lik = MultivariateNormal(W·z + b, sigma2·I_D)

    Assumes K ≥ 1, D ≥ 1, sigma2 > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); m (..., K); log_s (..., K); the result (...,
    K).
    """
    [W, b, sigma2, x, m, log_s], dtype = _floats(W, b, sigma2, x, m, log_s)
    sizes = _sizes(
        W=(W, ("D", "K")),
        b=(b, ("D",)),
        x=(x, ("D",)),
        m=(m, ("K",)),
        log_s=(log_s, ("K",)),
    )
    K = sizes["K"]
    value = -np.exp(2 * log_s) * _sum(W.mT * W.mT) / np.expand_dims(sigma2, -1)
    shape = _shape(W, b, sigma2, x, m, log_s, axes=(2, 1, 0, 1, 1, 1), own=(K,))
    return _result(value, dtype, W, b, sigma2, x, m, log_s, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_log_likelihood(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
    z: ArrayLike,
) -> Floats:
    """log p(x|z).

        log(p_lik(x))
          = -D·log(2·π·sigma2)/2 - ‖x - W·z - b‖²/(2·sigma2)

    where
        p_lik = MultivariateNormal(W·z + b, sigma2·I_D)

    Assumes D ≥ 1, K ≥ 1, sigma2 > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); z (..., K).

    For accuracy, it is computed in a form proved equal.
    """

    def branch(sigma2: Floats) -> Floats:
        return float(np.log(2)) + float(np.log(np.pi)) + np.log(sigma2)

    def otherwise(sigma2: Floats) -> Floats:
        return np.log(float(2 * np.pi) * sigma2)

    [W, b, sigma2, x, z], dtype = _floats(W, b, sigma2, x, z)
    sizes = _sizes(W=(W, ("D", "K")), b=(b, ("D",)), x=(x, ("D",)), z=(z, ("K",)))
    D = sizes["D"]
    part = _cases((sigma2,), (sigma2 > 1, branch), (True, otherwise))
    value = -(D * part / 2) - _sum(np.square(x - _apply(W, z) - b)) / (2 * sigma2)
    shape = _shape(W, b, sigma2, x, z, axes=(2, 1, 0, 1, 1))
    return _result(value, dtype, W, b, sigma2, x, z, shape=shape)


@np.errstate(all="ignore")
def linear_gaussian_log_weight(
    W: ArrayLike,
    b: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
    m: ArrayLike,
    s: ArrayLike,
    z: ArrayLike,
) -> Floats:
    """log p(x, z) - log q(z).

        log(p_z(z)·p_lik(x)/q(z))
          = -D·log(2·π·sigma2)/2 - ‖x - W·z - b‖²/(2·sigma2) + (1/2)·Σ_{j=1}^K ((z[j] -
            m[j])²/s[j]² + log(s[j]²) - z[j]²)

    where
        p_z = MultivariateNormal(0, I_K)
        p_lik = MultivariateNormal(W·z + b, sigma2·I_D)
        q = MultivariateNormal(m, diag(s²))

    Assumes K ≥ 1, D ≥ 1, sigma2 > 0, s > 0.

    Shapes: W (..., D, K); b (..., D); x (..., D); m (..., K); s (..., K); z (..., K).

    For accuracy, it is computed in a form proved equal.

    Accuracy falls short:
    - (1/2)·((z[j] - m[j])²/s[j]² + log(s[j]²) - z[j]²) in float64: 0.267% of the sampled points
      fail (some size is beyond 1e±198 and z[j] ≤ -1 and z[j] ≥ -1). The worst is z[j] = -1.0,
      m[j] = -2.6936979674614407e-199, s[j] = 1.000044166459551, with 884 ulp.
    """

    def branch(sigma2: Floats) -> Floats:
        return float(np.log(2)) + float(np.log(np.pi)) + np.log(sigma2)

    def otherwise(sigma2: Floats) -> Floats:
        return np.log(float(2 * np.pi) * sigma2)

    def branch_2(part_2: Floats, z: Floats, s: Floats, part_3: Floats, m: Floats) -> Floats:
        part_4 = z * s
        return part_2 - _product([z + part_4 + part_3, part_4 + m - z], [s, s])

    def otherwise_2(part_2: Floats, z: Floats, s: Floats, part_3: Floats, m: Floats) -> Floats:
        return -(z**2) + ((z + part_3) / s) ** 2 + part_2

    def branch_3(s: Floats, z: Floats, m: Floats) -> Floats:
        part_2 = 2 * np.log(np.abs(s))
        part_3 = -m
        part_5 = _cases(
            (part_2, z, s, part_3, m),
            (np.abs(z) > 1000000000.0, branch_2),
            (True, otherwise_2),
        )
        return 1 / 2 * part_5

    def otherwise_3(s: Floats, z: Floats, m: Floats) -> Floats:
        part_6 = z - m
        part_7 = _product([1 / 2, part_6, part_6], [s, s])
        return -(z / 2 * z) + part_7 + 2 * np.log(np.abs(s)) / 2

    [W, b, sigma2, x, m, s, z], dtype = _floats(W, b, sigma2, x, m, s, z)
    sizes = _sizes(
        W=(W, ("D", "K")),
        b=(b, ("D",)),
        x=(x, ("D",)),
        m=(m, ("K",)),
        s=(s, ("K",)),
        z=(z, ("K",)),
    )
    D = sizes["D"]
    part = _cases((sigma2,), (sigma2 > 1, branch), (True, otherwise))
    part_8 = _cases((s, z, m), (np.abs(z) > 1000000000000000.0, branch_3), (True, otherwise_3))
    part_9 = -(_sum(np.square(x - _apply(W, z) - b)) / (2 * sigma2))
    value = -(D * part / 2) + part_9 + _sum(part_8)
    shape = _shape(W, b, sigma2, x, m, s, z, axes=(2, 1, 0, 1, 1, 1, 1))
    return _result(value, dtype, W, b, sigma2, x, m, s, z, shape=shape)


@np.errstate(all="ignore")
def kl_multivariate_normal(
    m_1: ArrayLike,
    S_1: ArrayLike,
    m_2: ArrayLike,
    S_2: ArrayLike,
) -> Floats:
    """KL from N(m_1, S_1) to N(m_2, S_2).

        KL(q_1 ‖ q_2)
          = (1/2)·(log(det(S_2)) - log(det(S_1)) - K + tr(S_2⁻¹·S_1) + (m_1 - m_2)ᵀ·S_2⁻¹·(m_1 -
            m_2))

    where
        q_1 = MultivariateNormal(m_1, S_1)
        q_2 = MultivariateNormal(m_2, S_2)

    Assumes K ≥ 1, S_1 is positive definite, S_2 is positive definite.

    Shapes: m_1 (..., K); S_1 (..., K, K); m_2 (..., K); S_2 (..., K, K).
    """
    [m_1, S_1, m_2, S_2], dtype = _floats(m_1, S_1, m_2, S_2)
    sizes = _sizes(
        m_1=(m_1, ("K",)),
        S_1=(S_1, ("K", "K")),
        m_2=(m_2, ("K",)),
        S_2=(S_2, ("K", "K")),
    )
    K = sizes["K"]
    part = _logdet(S_2) - _logdet(S_1)
    part_2 = part - K
    part_3 = _sum((m_1 - m_2) * _solve(S_2, m_1 - m_2))
    value = 1 / 2 * (part_2 + _sum(_sum(np.linalg.inv(S_2) * S_1.mT)) + part_3)
    shape = _shape(m_1, S_1, m_2, S_2, axes=(1, 2, 1, 2))
    return _result(value, dtype, m_1, S_1, m_2, S_2, shape=shape)


@np.errstate(all="ignore")
def mean_field_gap(mu: ArrayLike, P: ArrayLike) -> Floats:
    """The least KL from a diagonal Gaussian to N(mu, P^-1).

        KL(MultivariateNormal(mu, diag(1/diag(P))) ‖ p)
          = (1/2)·(Σ_{j=1}^K log(P[j, j]) - log(det(P)))

    where
        p = MultivariateNormal(mu, P⁻¹)

    Assumes K ≥ 1, P is positive definite.

    Shapes: mu (..., K); P (..., K, K).
    """
    [mu, P], dtype = _floats(mu, P)
    _sizes(mu=(mu, ("K",)), P=(P, ("K", "K")))
    value = 1 / 2 * (_sum(np.log(np.diagonal(P, axis1=-2, axis2=-1))) - _logdet(P))
    shape = _shape(mu, P, axes=(1, 2))
    return _result(value, dtype, mu, P, shape=shape)


@np.errstate(all="ignore")
def marginal_variances_gap(mu: ArrayLike, P: ArrayLike) -> Floats:
    """The KL to N(mu, P^-1) from the diagonal Gaussian with its mean and variances.

        KL(MultivariateNormal(mu, diag(diag(P⁻¹))) ‖ p)
          = (1/2)·(Σ_{j=1}^K (P[j, j]·(P⁻¹)[j, j] - 1 - log((P⁻¹)[j, j])) - log(det(P)))

    where
        p = MultivariateNormal(mu, P⁻¹)

    Assumes K ≥ 1, P is positive definite.

    Shapes: mu (..., K); P (..., K, K).
    """
    [mu, P], dtype = _floats(mu, P)
    _sizes(mu=(mu, ("K",)), P=(P, ("K", "K")))
    part = np.diagonal(np.linalg.inv(P), axis1=-2, axis2=-1)
    part_2 = -np.log(np.diagonal(np.linalg.inv(P), axis1=-2, axis2=-1))
    part_3 = _sum(np.diagonal(P, axis1=-2, axis2=-1) * part - 1 + part_2)
    value = 1 / 2 * (part_3 - _logdet(P))
    shape = _shape(mu, P, axes=(1, 2))
    return _result(value, dtype, mu, P, shape=shape)


@np.errstate(all="ignore")
def quadratic_mean(f_0: ArrayLike, g: ArrayLike, A: ArrayLike, s: ArrayLike) -> Floats:
    """Mean of f = f_0 + g'd - d'Ad/2, for d ~ N(0, diag(s^2)).

        E_n[f(s ⊙ epsilon)]
          = F

    where
        f(delta) = f_0 + gᵀ·delta - (1/2)·deltaᵀ·A·delta
        n = MultivariateNormal(0, I_K)
        F = f_0 - t/2
        t = tr(A·diag(s²))

    Assumes K ≥ 1, s > 0, A is symmetric.

    Shapes: g (..., K); A (..., K, K); s (..., K).
    """
    [f_0, g, A, s], dtype = _floats(f_0, g, A, s)
    _sizes(g=(g, ("K",)), A=(A, ("K", "K")), s=(s, ("K",)))
    t = _sum(s**2 * np.diagonal(A, axis1=-2, axis2=-1))
    value = f_0 - t / 2
    shape = _shape(f_0, g, A, s, axes=(0, 1, 2, 1))
    return _result(value, dtype, f_0, g, A, s, shape=shape)


@np.errstate(all="ignore")
def pathwise_variance(g: ArrayLike, A: ArrayLike, s: ArrayLike) -> Floats:
    """Total variance in (m, log s) of the pathwise gradient of a quadratic.

        tr(Var_n(g - A·(s ⊙ epsilon))) + tr(Var_n(s ⊙ epsilon ⊙ (g - A·(s ⊙ epsilon))))
          = v + u + w + ‖a‖²

    where
        n = MultivariateNormal(0, I_K)
        v = tr(A·diag(s²)·A)
        u = ‖s ⊙ g‖²
        w = tr(A·diag(s²)·A·diag(s²))
        a = s² ⊙ diag(A)

    Assumes K ≥ 1, A is symmetric, s > 0.

    Shapes: g (..., K); A (..., K, K); s (..., K).
    """
    [g, A, s], dtype = _floats(g, A, s)
    _sizes(g=(g, ("K",)), A=(A, ("K", "K")), s=(s, ("K",)))
    v = _sum(_sum(A * (A.mT * np.expand_dims(s**2, -2))))
    u = _sum(np.square(s * g))
    w = _sum(s**2 * _sum(A * (A.mT * np.expand_dims(s**2, -2))))
    a = s**2 * np.diagonal(A, axis1=-2, axis2=-1)
    value = v + u + w + _sum(np.square(a))
    shape = _shape(g, A, s, axes=(1, 2, 1))
    return _result(value, dtype, g, A, s, shape=shape)


@np.errstate(all="ignore")
def score_variance(
    f_0: ArrayLike,
    g: ArrayLike,
    A: ArrayLike,
    s: ArrayLike,
    c: ArrayLike,
) -> Floats:
    """Total variance in (m, log s) of the score gradient of a quadratic, with baseline c.

        T(c)
          = N·(F - c)² - 2·M·(F - c) + B

    where
        T(c) = E_n[(f(s ⊙ epsilon) - c)²·R] - ‖E_n[(f(s ⊙ epsilon) - c)·S_m]‖² - ‖E_n[(f(s ⊙
            epsilon) - c)·S_l]‖²
        f(delta) = f_0 + gᵀ·delta - (1/2)·deltaᵀ·A·delta
        R = ‖S_m‖² + ‖S_l‖²
        S_m = epsilon/s
        S_l = epsilon² - 1
        n = MultivariateNormal(0, I_K)
        N = ‖1/s‖² + 2·K
        F = f_0 - t/2
        t = tr(A·diag(s²))
        M = tr(A) + 4·t
        B = N·V + ‖g‖² + 2·v + 8·(u + w) + 5·‖a‖²
        V = u + w/2
        u = ‖s ⊙ g‖²
        w = tr(A·diag(s²)·A·diag(s²))
        v = tr(A·diag(s²)·A)
        a = s² ⊙ diag(A)

    Assumes K ≥ 1, s > 0, A is symmetric.

    Shapes: g (..., K); A (..., K, K); s (..., K).
    """
    [f_0, g, A, s, c], dtype = _floats(f_0, g, A, s, c)
    sizes = _sizes(g=(g, ("K",)), A=(A, ("K", "K")), s=(s, ("K",)))
    K = sizes["K"]
    N = _sum(np.square(1 / s)) + 2 * K
    t = _sum(s**2 * np.diagonal(A, axis1=-2, axis2=-1))
    F = f_0 - t / 2
    part = F - c
    M = _sum(np.diagonal(A, axis1=-2, axis2=-1)) + 4 * t
    u = _sum(np.square(s * g))
    w = _sum(s**2 * _sum(A * (A.mT * np.expand_dims(s**2, -2))))
    V = u + w / 2
    v = _sum(_sum(A * (A.mT * np.expand_dims(s**2, -2))))
    a = s**2 * np.diagonal(A, axis1=-2, axis2=-1)
    part_2 = N * V + _sum(np.square(g))
    B = part_2 + 2 * v + 8 * (u + w) + 5 * _sum(np.square(a))
    value = N * part**2 - 2 * M * part + B
    shape = _shape(f_0, g, A, s, c, axes=(0, 1, 2, 1, 0))
    return _result(value, dtype, f_0, g, A, s, c, shape=shape)


@np.errstate(all="ignore")
def best_score_baseline(f_0: ArrayLike, g: ArrayLike, A: ArrayLike, s: ArrayLike) -> Floats:
    """The constant baseline that makes score_variance least.

        E_n[f(s ⊙ epsilon)·R]/E_n[R]
          = F - M/N

    where
        f(delta) = f_0 + gᵀ·delta - (1/2)·deltaᵀ·A·delta
        R = ‖S_m‖² + ‖S_l‖²
        S_m = epsilon/s
        S_l = epsilon² - 1
        n = MultivariateNormal(0, I_K)
        F = f_0 - t/2
        t = tr(A·diag(s²))
        M = tr(A) + 4·t
        N = ‖1/s‖² + 2·K

    Assumes K ≥ 1, s > 0, A is symmetric.

    Shapes: g (..., K); A (..., K, K); s (..., K).
    """
    [f_0, g, A, s], dtype = _floats(f_0, g, A, s)
    sizes = _sizes(g=(g, ("K",)), A=(A, ("K", "K")), s=(s, ("K",)))
    K = sizes["K"]
    t = _sum(s**2 * np.diagonal(A, axis1=-2, axis2=-1))
    F = f_0 - t / 2
    M = _sum(np.diagonal(A, axis1=-2, axis2=-1)) + 4 * t
    N = _sum(np.square(1 / s)) + 2 * K
    value = F - M / N
    shape = _shape(f_0, g, A, s, axes=(0, 1, 2, 1))
    return _result(value, dtype, f_0, g, A, s, shape=shape)


@np.errstate(all="ignore")
def wave_pathwise_variance() -> Floats:
    """Variance of the pathwise gradient of E[sin 10z] under N(m, 1), at m = 0.

        Var_{q_0}(G_path)
          = 50·(1 - exp(-100))²

    where
        G_path = 10·cos(10·z)
        q_0 = Normal(0, 1²)

    Assumes nothing more than real arguments.
    """
    _, dtype = _floats()
    value = 50 * (1 - float(np.exp(-100))) ** 2
    return _result(value, dtype)


@np.errstate(all="ignore")
def wave_score_variance() -> Floats:
    """Variance of the score gradient of E[sin 10z] under N(m, 1), at m = 0.

        Var_{q_0}(G_score)
          = (1/2)·(1 + 399·exp(-200)) - 100·exp(-100)

    where
        G_score = z·sin(10·z)
        q_0 = Normal(0, 1²)

    Assumes nothing more than real arguments.
    """
    _, dtype = _floats()
    value = 1 / 2 * (1 + 399 * float(np.exp(-200))) - 100 * float(np.exp(-100))
    return _result(value, dtype)


def two_state_bound_1(r: ArrayLike) -> Floats:
    """L(1) for p(x) = 1, the posterior (1/2, 1/2) and q = (1 - r, r).

        E_q[log(1/(2·q(z_1)))]
          = r·log(1/(2·r)) + (1 - r)·log(1/(2·(1 - r)))

    where
        q = Bernoulli(r)

    Assumes 0 < r < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def block(r: Floats) -> Floats:
        return r * np.log1p((1 / 2 - r) / r) - (1 - r) * np.log1p(1 - 2 * r)

    return _blockwise(block, r)


def two_state_bound_2(r: ArrayLike) -> Floats:
    """L(2) for p(x) = 1, the posterior (1/2, 1/2) and q = (1 - r, r).

        E_{z_1~q}[E_q[log((1/(2·q(z_1)) + 1/(2·q(z_2)))/2)]]
          = r²·log(1/(2·r)) + 2·r·(1 - r)·log((1/(2·r) + 1/(2·(1 - r)))/2) + (1 - r)²·log(1/(2·(1
            - r)))

    where
        q = Bernoulli(r)

    Assumes 0 < r < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def block(r: Floats) -> Floats:
        part = 1 - r
        part_2 = 2 * r * part * np.log1p((2 * r - 1) ** 2 / (4 * r * part))
        part_3 = part**2 * np.log1p((r - 1 / 2) / part)
        return r**2 * np.log1p((1 / 2 - r) / r) + part_3 + part_2

    return _blockwise(block, r)


def two_state_bound_3(r: ArrayLike) -> Floats:
    """L(3) for p(x) = 1, the posterior (1/2, 1/2) and q = (1 - r, r).

        E_{z_1~q}[E_{z_2~q}[E_q[log((1/(2·q(z_1)) + 1/(2·q(z_2)) + 1/(2·q(z_3)))/3)]]]
          = r³·log(1/(2·r)) + 3·r²·(1 - r)·log((2·(1/(2·r)) + 1/(2·(1 - r)))/3) + 3·r·(1 -
            r)²·log((1/(2·r) + 2·(1/(2·(1 - r))))/3) + (1 - r)³·log(1/(2·(1 - r)))

    where
        q = Bernoulli(r)

    Assumes 0 < r < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def block(r: Floats) -> Floats:
        part = 1 - r
        part_2 = 2 * r - 1
        part_3 = 3 * r
        part_4 = 6 * r * part
        part_5 = 3 * r * part**2 * np.log1p(part_2 * (part_3 - 1) / part_4)
        part_6 = part_5 + r**3 * np.log1p((1 / 2 - r) / r)
        part_7 = _product([3, r, r, part, np.log1p(part_2 * (part_3 - 2) / part_4)], [])
        return part_6 + part**3 * np.log1p((r - 1 / 2) / part) + part_7

    return _blockwise(block, r)


def two_state_run(r: ArrayLike, k: ArrayLike) -> Floats:
    """Log of the mean of k weights in that model, if only the first draw is z = 1.

        R(k)
          = log((1/(2·r) + (k - 1)·(1/(2·(1 - r))))/k)

    where
        R(k) = log((1/(2·q(1)) + (k - 1)/(2·q(0)))/k)
        q = Bernoulli(r)

    Assumes 0 < r < 1, k ≥ 1.

    For accuracy, it is computed in a form proved equal.
    """

    def block(r: Floats, k: Floats) -> Floats:
        return np.log1p((2 * r - 1) * (r * k - 1) / (2 * r * k * (1 - r)))

    return _blockwise(block, r, k)


def unit_model_log_weight(x: ArrayLike, m: ArrayLike, epsilon: ArrayLike) -> Floats:
    """Log weight of z = m + epsilon, for z ~ N(0, 1), x | z ~ N(z, 1) and q = N(m, 1).

        log(Normal(m + epsilon; 0, 1)·Normal(x; m + epsilon, 1)/Normal(m + epsilon; m, 1))
          = (epsilon² - (m + epsilon)² - (x - m - epsilon)² - log(2·π))/2

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal.
    """

    def block(x: Floats, m: Floats, epsilon: Floats) -> Floats:
        part = x - epsilon - m
        part_2 = -(float(np.log(2 * np.pi)) / 2)
        return part_2 - m / 2 * (2 * epsilon + m) - part / 2 * part

    return _blockwise(block, x, m, epsilon)


def unit_model_log_weight_gradient(x: ArrayLike, m: ArrayLike, epsilon: ArrayLike) -> Floats:
    """Gradient in m of that log weight, at a fixed epsilon.

        ∇_m log(Normal(m + epsilon; 0, 1)·Normal(x; m + epsilon, 1)/Normal(m + epsilon; m, 1))
          = x - 2·(m + epsilon)

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(m: Floats, x: Floats, epsilon: Floats) -> Floats:
        return m * (x / m - 2 * epsilon / m - 2)

    def otherwise(m: Floats, x: Floats, epsilon: Floats) -> Floats:
        return x - 2 * (m + epsilon)

    def block(x: Floats, m: Floats, epsilon: Floats) -> Floats:
        return _cases((m, x, epsilon), (m > 2, branch), (True, otherwise))

    return _blockwise(block, x, m, epsilon)


def linear_vae_activity(a: ArrayLike, s: ArrayLike, lam: ArrayLike) -> Floats:
    """Variance over the data of the mean of the code.

        A(a, s)
          = a²·lam

    where
        A(a, s) = Var_{p_x}(E_{z~Normal(a·x, s²)}[z])
        p_x = Normal(0, lam)

    Assumes lam > 0, s > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(a: Floats, s: Floats, lam: Floats) -> Floats:
        return _product([a, a, lam], [])

    return _blockwise(block, a, s, lam)


def beta_vae_activity(lam: ArrayLike, beta: ArrayLike, sigma2: ArrayLike) -> Floats:
    """Activity at the optimum.

        A(a*, s*)
          = 1 - t*

    where
        A(a, s) = Var_{p_x}(E_{z~Normal(a·x, s²)}[z])
        a* = sqrt((1 - t*)/lam)
        t* = min(beta·sigma2/lam, 1)
        s* = sqrt(t*)
        p_x = Normal(0, lam)

    Assumes lam > 0, beta > 0, sigma2 > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(lam: Floats, beta: Floats, sigma2: Floats) -> Floats:
        return 1 - np.minimum(_product([beta, sigma2], [lam]), 1)

    return _blockwise(block, lam, beta, sigma2)


@np.errstate(all="ignore")
def live_dimensions(lam: ArrayLike, beta: ArrayLike, sigma2: ArrayLike) -> Floats:
    """How many coordinates with the variances lam stay alive at the optimum.

        Σ_{j=1}^K {1 if KL*(lam[j]) > 0; 0 otherwise}
          = Σ_{j=1}^K {1 if lam[j] > beta·sigma2; 0 otherwise}

    where
        KL*(lam) = -(1/2)·log(t*(lam))
        t*(lam) = min(beta·sigma2/lam, 1)

    Assumes K ≥ 1, beta > 0, sigma2 > 0, lam[j] > 0 for all j with 1 ≤ j ≤ K.

    The last axis of lam has length K, and is reduced.
    """
    [lam, beta, sigma2], dtype = _floats(lam, beta, sigma2)
    value = _sum(np.where(lam > np.expand_dims(beta * sigma2, -1), 1, 0))
    shape = _shape(lam, beta, sigma2, axes=(1, 0, 0))
    return _result(value, dtype, lam, beta, sigma2, shape=shape)


def entropy_exponential(rate: ArrayLike) -> Floats:
    """Exponential law: entropy, in nats.

        H(Exponential(rate))
          = 1 - log(rate)

    Assumes rate > 0.
    """

    def block(rate: Floats) -> Floats:
        return 1 - np.log(rate)

    return _blockwise(block, rate)


def kl_exponential(rate1: ArrayLike, rate2: ArrayLike) -> Floats:
    """Exponential laws: KL(first || second), in nats.

        KL(Exponential(rate1) ‖ Exponential(rate2))
          = log(rate1/rate2) + rate2/rate1 - 1

    Assumes rate1 > 0, rate2 > 0.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def by_series(part_2: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            -1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7, -1 / 8, 1 / 9, -1 / 10, 1 / 11, -1 / 12,
            1 / 13, -1 / 14, 1 / 15, -1 / 16, 1 / 17, -1 / 18, 1 / 19, -1 / 20, 1 / 21, -1 / 22,
            1 / 23, -1 / 24, 1 / 25, -1 / 26, 1 / 27,
        )  # fmt: skip
        single = (
            -0.5000000001804984, 0.33333327766181947, -0.24999985646471173, 0.2000117794858542,
            -0.16668487520940542, 0.1421878338514127, -0.12419631453875908, 0.12500594746952287,
            -0.1142650193813352,
        )  # fmt: skip
        return _series(part_2, taylor, single) * part_2 * part_2

    def otherwise(part_2: Floats) -> Floats:
        return np.log1p(part_2) - part_2

    def branch(rate1: Floats, rate2: Floats) -> Floats:
        part = rate1 - rate2
        part_2 = part / rate2
        part_3 = _cases((part_2,), (np.abs(part_2) < 1 / 4, by_series), (True, otherwise))
        return _product([part, part], [rate1, rate2]) + part_3

    def branch_2(rate1: Floats, rate2: Floats) -> Floats:
        return np.log1p((rate1 - rate2) / rate2)

    def branch_3(rate1: Floats, rate2: Floats) -> Floats:
        return np.log(rate1) - np.log(rate2)

    def branch_4(rate1: Floats, rate2: Floats) -> Floats:
        return np.log(rate1 / rate2)

    def otherwise_2(rate1: Floats, rate2: Floats) -> Floats:
        part_4 = rate1 / rate2
        part_5 = _cases(
            (rate1, rate2),
            (np.abs((rate1 - rate2) / rate2) < 1 / 2, branch_2),
            (part_4 > 1000.0, branch_3),
            (part_4 > 1e-15, branch_4),
            (True, branch_3),
        )
        return rate2 / rate1 - 1 + part_5

    def block(rate1: Floats, rate2: Floats) -> Floats:
        return _cases(
            (rate1, rate2),
            (np.abs((rate1 - rate2) / rate2) < 1, branch),
            (True, otherwise_2),
        )

    return _blockwise(block, rate1, rate2)


def entropy_gamma(a: ArrayLike, rate: ArrayLike) -> Floats:
    """Gamma law: entropy, in nats.

        H(Gamma(a, rate))
          = a - log(rate) + loggamma(a) + (1 - a)·digamma(a)

    Assumes a > 0, rate > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(a: Floats, rate: Floats) -> Floats:
        part = _digamma_tail(a)
        part_2 = float(np.log(2 * np.pi)) / 2 + a * part
        part_3 = part_2 + np.log(a) / 2 + _loggamma_tail(a)
        return part_3 + 1 / 2 - 1 / (2 * a) - part - np.log(rate)

    return _blockwise(block, a, rate)


def kl_gamma(a1: ArrayLike, rate1: ArrayLike, a2: ArrayLike, rate2: ArrayLike) -> Floats:
    """Gamma laws: KL(first || second), in nats.

        KL(Gamma(a1, rate1) ‖ Gamma(a2, rate2))
          = loggamma(a2) - loggamma(a1) + (a1 - a2)·digamma(a1) + a2·log(rate1/rate2) +
            a1·(rate2/rate1 - 1)

    Assumes a1 > 0, rate1 > 0, a2 > 0, rate2 > 0.

    For accuracy, it is computed in a form proved equal.

    Accuracy falls short:
    - float32: 4.05% of the sampled points fail (at three in four, some size is beyond 1e±1). The
      worst is a2 = 57.981266, a1 = 2.2867944e+31, rate1 = 1.148046e+32, rate2 = 1.9032209e+31,
      with no digit right.
    - float64: 6.3% of the sampled points fail (at three in four, some size is beyond 1e±10). The
      worst is a2 = 3.5953862697246315e+307, a1 = 1.557673115125293, rate1 = 1.5273131084447773,
      rate2 = 2.539291348794515e+306, with no digit right.
    """

    def branch(rate2: Floats, a1: Floats, rate1: Floats, a2: Floats, part: Floats) -> Floats:
        part_3 = _digamma_tail(a1)
        part_4 = rate2 * a1 / rate1 + a2 / (2 * a1) + a2 * np.log(rate1)
        part_5 = part_4 + a2 * part_3
        part_6 = part_5 + np.log(a1) * (1 / 2 + part) + np.log(a2) * (a2 - 1 / 2)
        part_7 = part_6 + _loggamma_tail(a2) + part
        return part_7 - a2 * np.log(rate2) - a1 * part_3 - _loggamma_tail(a1) - 1 / 2

    def branch_2(rate2: Floats, a1: Floats, rate1: Floats, a2: Floats, part: Floats) -> Floats:
        part_8 = a2 * (np.log(rate1) - np.log(rate2)) + a1 * (rate2 / rate1 - 1)
        part_9 = part_8 + special.gammaln(a2)
        return part_9 + special.digamma(a1) * (a1 + part) - special.gammaln(a1)

    def branch_3(rate2: Floats, a1: Floats, rate1: Floats, a2: Floats, part: Floats) -> Floats:
        part_10 = special.gammaln(a2) + special.digamma(a1) * (a1 + part)
        part_11 = a2 * np.log(rate1 / rate2) + a1 * (rate2 / rate1 - 1)
        return part_10 + part_11 - special.gammaln(a1)

    def branch_4(rate2: Floats, a1: Floats, rate1: Floats, a2: Floats, part: Floats) -> Floats:
        part_12 = rate1 / rate2
        part_13 = _product([rate2, a1, 1 - part_12], [rate1]) + special.gammaln(a2)
        part_14 = a2 * np.log(part_12) + special.digamma(a1) * (a1 + part)
        return part_13 + part_14 - special.gammaln(a1)

    def otherwise(rate2: Floats, a1: Floats, rate1: Floats, a2: Floats, part: Floats) -> Floats:
        part_15 = a1 * (rate2 / rate1 - 1) + special.gammaln(a2)
        part_16 = a2 * np.log(rate1 / rate2) - special.gammaln(a1)
        return part_15 + special.digamma(a1) * (a1 + part) + part_16

    def block(a1: Floats, rate1: Floats, a2: Floats, rate2: Floats) -> Floats:
        part = -a2
        part_2 = special.digamma(a1) * (a1 + part)
        return _cases(
            (rate2, a1, rate1, a2, part),
            (a1 * np.exp(part_2) > 1000.0, branch),
            (rate1 / rate2 > 2, branch_2),
            (rate1 > 2, branch_3),
            (np.abs(part_2) > 1e-09, branch_4),
            (True, otherwise),
        )

    return _blockwise(block, a1, rate1, a2, rate2)


def entropy_beta(a: ArrayLike, b: ArrayLike) -> Floats:
    """Beta law: entropy, in nats.

        H(Beta(a, b))
          = loggamma(a) + loggamma(b) - loggamma(a + b) - (a - 1)·digamma(a) - (b - 1)·digamma(b)
            + (a + b - 2)·digamma(a + b)

    Assumes a > 0, b > 0.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.

    Accuracy falls short:
    - float32: 0.5% of the sampled points fail (a ≥ 2.7 and b ≥ 2.5 and b ≤ 12). The worst is a =
      2.041694e+38, b = 11.697814, with 6.55e+04 ulp.
    - float64: 2.25% of the sampled points fail (b ≥ 0.92). The worst is a =
      1.6179238213760842e+308, b = 1.7040376715975936e+308, with 8.8e+12 ulp.
    """

    def branch(a: Floats, b: Floats, part: Floats) -> Floats:
        part_2 = special.gammaln(a) + special.gammaln(b)
        part_3 = part_2 + (a + b - 2) * special.digamma(part)
        part_4 = -(special.digamma(a) * (a - 1)) - special.gammaln(part)
        return part_3 + part_4 - special.digamma(b) * (b - 1)

    def branch_2(a: Floats, b: Floats, part: Floats) -> Floats:
        part_5 = _digamma_tail(a)
        part_6 = _digamma_tail(b)
        part_7 = 2 * a
        part_8 = 2 * b
        part_9 = part_7 + part_8
        part_10 = _digamma_tail(part)
        part_11 = float(np.log(2 * np.pi)) / 2 + a * part_5
        part_12 = part_11 + b * part_6 + _loggamma_tail(b) + np.log(a) / 2
        part_13 = part_12 + _loggamma_tail(a) + 2 / part_9 + 2 * part_10 + 1 - a / part_9
        part_14 = part_13 - a * part_10 - 1 / part_7 - b / part_9 - b * part_10
        part_15 = part_14 - 1 / part_8 - part_5
        part_16 = part_15 - np.log(b)
        return part_16 - part_6 - _loggamma_tail(part) - 3 * np.log1p(a / b) / 2

    def branch_3(a: Floats, b: Floats, part: Floats) -> Floats:
        part_17 = special.gammaln(a) + special.gammaln(b)
        part_18 = part_17 + (a + b - 2) * special.digamma(part)
        part_19 = -(special.digamma(b) * (b - 1)) - special.digamma(a) * (a - 1)
        return part_18 + part_19 - special.gammaln(part)

    def by_series(b: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/32 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            -0.8224670334241132, 0.8013712687730629, -0.8117424252833536, 0.8295422041146959,
            -0.847785884987041, 0.8642993806130768, -0.8785676866732013, 0.8906741269565175,
            -0.9008951176150363, 0.9095401714582905, -0.9168922460071991, 0.9231901969362263,
        )  # fmt: skip
        single = (
            -0.8224670334497277, 0.8013710108284591, -0.8117419532478942, 0.8305983730370284,
            -0.8490743545038578,
        )  # fmt: skip
        part_20 = b - 1
        return _series(part_20, taylor, single) * part_20 * part_20

    def branch_4(b: Floats) -> Floats:
        part_21 = _digamma_tail(b)
        part_22 = float(np.log(2 * np.pi)) / 2 + b * part_21
        part_23 = part_22 + np.log(b) / 2 + _loggamma_tail(b)
        return part_23 + 1 / 2 - b - 1 / (2 * b) - part_21

    def otherwise(b: Floats) -> Floats:
        return special.gammaln(b) - special.digamma(b) * (b - 1)

    def by_series_2(a: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/32 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor_2 = (
            -0.8224670334241132, 0.8013712687730629, -0.8117424252833536, 0.8295422041146959,
            -0.847785884987041, 0.8642993806130768, -0.8785676866732013, 0.8906741269565175,
            -0.9008951176150363, 0.9095401714582905, -0.9168922460071991, 0.9231901969362263,
        )  # fmt: skip
        single_2 = (
            -0.8224670334497277, 0.8013710108284591, -0.8117419532478942, 0.8305983730370284,
            -0.8490743545038578,
        )  # fmt: skip
        part_25 = a - 1
        return _series(part_25, taylor_2, single_2) * part_25 * part_25

    def branch_5(a: Floats) -> Floats:
        part_26 = _digamma_tail(a)
        part_27 = float(np.log(2 * np.pi)) / 2 + a * part_26
        part_28 = part_27 + np.log(a) / 2 + _loggamma_tail(a)
        return part_28 + 1 / 2 - a - 1 / (2 * a) - part_26

    def otherwise_2(a: Floats) -> Floats:
        return special.gammaln(a) - special.digamma(a) * (a - 1)

    def otherwise_3(a: Floats, b: Floats, part: Floats) -> Floats:
        part_24 = _cases(
            (b,),
            (np.abs(b - 1) < 1 / 32, by_series),
            (b > 2, branch_4),
            (True, otherwise),
        )
        part_29 = _cases(
            (a,),
            (np.abs(a - 1) < 1 / 32, by_series_2),
            (a > 2, branch_5),
            (True, otherwise_2),
        )
        part_30 = (a + b - 2) * special.digamma(part) + part_24
        return part_30 + part_29 - special.gammaln(part)

    def block(a: Floats, b: Floats) -> Floats:
        part = a + b
        return _cases(
            (a, b, part),
            (b < 1e-15, branch),
            (part > 4, branch_2),
            (a - b > 1 / 32, branch_3),
            (True, otherwise_3),
        )

    return _blockwise(block, a, b)


def kl_beta(a1: ArrayLike, b1: ArrayLike, a2: ArrayLike, b2: ArrayLike) -> Floats:
    """Beta laws: KL(first || second), in nats.

        KL(Beta(a1, b1) ‖ Beta(a2, b2))
          = loggamma(a2) + loggamma(b2) - loggamma(a2 + b2) - loggamma(a1) - loggamma(b1) +
            loggamma(a1 + b1) + (a1 - a2)·(digamma(a1) - digamma(a1 + b1)) + (b1 -
            b2)·(digamma(b1) - digamma(a1 + b1))

    Assumes a1 > 0, b1 > 0, a2 > 0, b2 > 0.

    For accuracy, it is computed in a form proved equal.

    Accuracy falls short:
    - float32: 7.79% of the sampled points fail (at three in four, some size is beyond 1e±4). The
      worst is a2 = 0.15569876, b2 = 0.36793375, a1 = 89.02284, b1 = 6.050467e-38, with no digit
      right.
    - float64: 9.6% of the sampled points fail (at three in four, some size is beyond 1e±9). The
      worst is a2 = 710.382712893384, b2 = 901.9447397164946, a1 = 1.6179238213760842e+308, b1 =
      8.1970099743709e-10, with no digit right.
    """

    def branch(b1: Floats, a1: Floats, b2: Floats, a2: Floats, part: Floats) -> Floats:
        part_2 = b1 + a1
        part_3 = _digamma_tail(part_2)
        part_4 = 2 * b1
        part_5 = 2 * a1
        part_6 = part_4 + part_5
        part_7 = _digamma_tail(a1)
        part_8 = _digamma_tail(b1)
        part_9 = a2 + b2
        part_10 = b1 * part_3 + b1 / part_6 + b2 / part_4
        part_11 = part_10 + a2 / part_5 + a2 * np.log(b1) + a2 * part_7
        part_12 = part_11 + b2 * part_8 + a1 * part_3 + a1 / part_6
        part_13 = part_12 + np.log(a1) * (1 / 2 + part)
        part_14 = part_13 + np.log(b2) * (b2 - 1 / 2)
        part_15 = part_14 + _loggamma_tail(b2) + np.log(a2) * (a2 - 1 / 2)
        part_16 = part_15 + _loggamma_tail(a2) + np.log1p(a1 / b1) * (a2 + b2 - 1 / 2)
        part_17 = part_16 + np.log(part_9) * (1 / 2 + part - b2)
        part_18 = part_17 + _loggamma_tail(part_2) - b1 * part_8 - a2 * part_3
        part_19 = part_18 - a2 / part_6 - b2 * part_3 - b2 / part_6
        part_20 = part_19 - a1 * part_7 - _loggamma_tail(b1)
        return part_20 - _loggamma_tail(a1) - _loggamma_tail(part_9) - 1

    def branch_2(b1: Floats, a1: Floats, b2: Floats, a2: Floats, part: Floats) -> Floats:
        part_21 = b1 + a1
        part_22 = special.gammaln(a2) + np.log(b2)
        part_23 = part_22 + special.gammaln(b2)
        part_24 = part_23 + special.gammaln(part_21) + np.log1p(a2 / b2)
        part_25 = (a1 + part) * (special.digamma(a1) - special.digamma(part_21))
        part_26 = (b1 - b2) * (special.digamma(b1) - special.digamma(part_21))
        part_27 = part_24 + part_25 + part_26
        part_28 = part_27 - special.gammaln(a1)
        return part_28 - special.gammaln(b1) - special.gammaln(a2 + b2 + 1)

    def branch_3(b1: Floats, a1: Floats, b2: Floats, a2: Floats, part: Floats) -> Floats:
        part_29 = b1 + a1
        part_30 = b2 * (b1 / b2 - 1) * (special.digamma(b1) - special.digamma(part_29))
        part_31 = part_30 + special.gammaln(a2)
        part_32 = part_31 + special.gammaln(b2) + special.gammaln(part_29)
        part_33 = part_32 + (a1 + part) * (special.digamma(a1) - special.digamma(part_29))
        part_34 = part_33 - special.gammaln(a1)
        return part_34 - special.gammaln(b1) - special.gammaln(a2 + b2)

    def otherwise(b1: Floats, a1: Floats, b2: Floats, a2: Floats, part: Floats) -> Floats:
        part_35 = a1 + b1
        part_36 = special.gammaln(a2) + special.gammaln(b2)
        part_37 = part_36 - special.gammaln(a2 + b2) - special.gammaln(a1)
        part_38 = part_37 - special.gammaln(b1)
        part_39 = part_38 + special.gammaln(part_35)
        part_40 = (a1 + part) * (special.digamma(a1) - special.digamma(part_35))
        part_41 = (b1 - b2) * (special.digamma(b1) - special.digamma(part_35))
        return part_39 + part_40 + part_41

    def block(a1: Floats, b1: Floats, a2: Floats, b2: Floats) -> Floats:
        part = -a2
        return _cases(
            (b1, a1, b2, a2, part),
            (a1 + b1 > 8, branch),
            (a1 > 2, branch_2),
            (b2 < 1 / 8, branch_3),
            (True, otherwise),
        )

    return _blockwise(block, a1, b1, a2, b2)


def entropy_laplace(mu: ArrayLike, b: ArrayLike) -> Floats:
    """Laplace law: entropy, in nats.

        H(Laplace(mu, b))
          = 1 + log(2·b)

    Assumes b > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(b: Floats) -> Floats:
        return float(np.log(2)) + np.log(b)

    def otherwise(b: Floats) -> Floats:
        return np.log(2 * b)

    def block(mu: Floats, b: Floats) -> Floats:
        part = _cases((b,), (b > 1, branch), (True, otherwise))
        return 1 + part

    return _blockwise(block, mu, b)


def kl_laplace(mu1: ArrayLike, b1: ArrayLike, mu2: ArrayLike, b2: ArrayLike) -> Floats:
    """Laplace laws: KL(first || second), in nats.

        KL(Laplace(mu1, b1) ‖ Laplace(mu2, b2))
          = log(b2/b1) + (|mu1 - mu2| + b1·exp(-|mu1 - mu2|/b1))/b2 - 1

    Assumes b1 > 0, b2 > 0.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def by_series(part: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            1 / 2, 1 / 6, 1 / 24, 1 / 120, 1 / 720, 1 / 5040, 1 / 40320, 1 / 362880,
            2.755731922398589e-07, 2.505210838544172e-08, 2.08767569878681e-09,
            1.6059043836821613e-10,
        )  # fmt: skip
        single = (
            0.5000000001894512, 0.1666666667403333, 0.04166661211208906, 0.008333323905148645,
            0.0013912159224551937, 0.00019871432687733676,
        )  # fmt: skip
        return _series(part, taylor, single) * part * part

    def otherwise(part: Floats) -> Floats:
        return np.expm1(part) - part

    def by_series_2(part_4: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor_2 = (
            -1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7, -1 / 8, 1 / 9, -1 / 10, 1 / 11, -1 / 12,
            1 / 13, -1 / 14, 1 / 15, -1 / 16, 1 / 17, -1 / 18, 1 / 19, -1 / 20, 1 / 21, -1 / 22,
            1 / 23, -1 / 24, 1 / 25, -1 / 26, 1 / 27,
        )  # fmt: skip
        single_2 = (
            -0.5000000001804984, 0.33333327766181947, -0.24999985646471173, 0.2000117794858542,
            -0.16668487520940542, 0.1421878338514127, -0.12419631453875908, 0.12500594746952287,
            -0.1142650193813352,
        )  # fmt: skip
        return _series(part_4, taylor_2, single_2) * part_4 * part_4

    def otherwise_2(part_4: Floats) -> Floats:
        return np.log1p(part_4) - part_4

    def branch(b1: Floats, mu1: Floats, mu2: Floats, b2: Floats) -> Floats:
        part = -(np.abs(mu1 - mu2) / b1)
        part_2 = _cases((part,), (np.abs(part) < 1 / 4, by_series), (True, otherwise))
        part_3 = b2 - b1
        part_4 = part_3 / b1
        part_5 = _cases((part_4,), (np.abs(part_4) < 1 / 4, by_series_2), (True, otherwise_2))
        return b1 * part_2 / b2 + _product([part_3, part_3], [b2, b1]) + part_5

    def branch_2(b2: Floats, b1: Floats) -> Floats:
        return np.log1p((b2 - b1) / b1)

    def branch_3(b2: Floats, b1: Floats) -> Floats:
        return np.log(b2) - np.log(b1)

    def branch_4(b2: Floats, b1: Floats) -> Floats:
        return np.log(b2 / b1)

    def otherwise_3(b1: Floats, mu1: Floats, mu2: Floats, b2: Floats) -> Floats:
        part_6 = np.abs(mu1 - mu2)
        part_7 = b2 / b1
        part_8 = _cases(
            (b2, b1),
            (np.abs((b2 - b1) / b1) < 1 / 2, branch_2),
            (part_7 > 1000.0, branch_3),
            (part_7 > 1e-15, branch_4),
            (True, branch_3),
        )
        return (b1 * (np.expm1(-(part_6 / b1)) + 1) + part_6) / b2 + part_8 - 1

    def block(mu1: Floats, b1: Floats, mu2: Floats, b2: Floats) -> Floats:
        return _cases((b1, mu1, mu2, b2), (np.abs((b2 - b1) / b1) < 1, branch), (True, otherwise_3))

    return _blockwise(block, mu1, b1, mu2, b2)


def entropy_log_normal(mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """Log-normal law: entropy, in nats.

        H(LogNormal(mu, sigma²))
          = mu + 1/2 + (1/2)·log(2·π·sigma²)

    Assumes sigma > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(mu: Floats, sigma: Floats) -> Floats:
        part = float(np.log(2)) + float(np.log(np.pi)) + 2 * np.log(np.abs(sigma))
        return mu + 1 / 2 + 1 / 2 * part

    return _blockwise(block, mu, sigma)


def kl_log_normal(mu1: ArrayLike, sd1: ArrayLike, mu2: ArrayLike, sd2: ArrayLike) -> Floats:
    """Log-normal laws: KL(first || second), in nats.

        KL(LogNormal(mu1, sd1²) ‖ LogNormal(mu2, sd2²))
          = log(sd2/sd1) + (sd1² + (mu1 - mu2)²)/(2·sd2²) - 1/2

    Assumes sd1 > 0, sd2 > 0.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def branch(sd2: Floats, sd1: Floats) -> Floats:
        return np.log1p((sd2 - sd1) / sd1)

    def branch_2(sd2: Floats, sd1: Floats) -> Floats:
        return np.log(sd2) - np.log(sd1)

    def branch_3(sd2: Floats, sd1: Floats) -> Floats:
        return np.log(sd2 / sd1)

    def branch_4(sd1: Floats, sd2: Floats) -> Floats:
        part = sd2 / sd1
        part_2 = _cases(
            (sd2, sd1),
            (np.abs((sd2 - sd1) / sd1) < 1 / 2, branch),
            (part > 1000.0, branch_2),
            (part > 1e-15, branch_3),
            (True, branch_2),
        )
        return _product([1 / 2, sd1, sd1], [sd2, sd2]) - 1 / 2 + part_2

    def by_series(part_4: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            -1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7, -1 / 8, 1 / 9, -1 / 10, 1 / 11, -1 / 12,
            1 / 13, -1 / 14, 1 / 15, -1 / 16, 1 / 17, -1 / 18, 1 / 19, -1 / 20, 1 / 21, -1 / 22,
            1 / 23, -1 / 24, 1 / 25, -1 / 26, 1 / 27,
        )  # fmt: skip
        single = (
            -0.5000000001804984, 0.33333327766181947, -0.24999985646471173, 0.2000117794858542,
            -0.16668487520940542, 0.1421878338514127, -0.12419631453875908, 0.12500594746952287,
            -0.1142650193813352,
        )  # fmt: skip
        return _series(part_4, taylor, single) * part_4 * part_4

    def otherwise(part_4: Floats) -> Floats:
        return np.log1p(part_4) - part_4

    def otherwise_2(sd1: Floats, sd2: Floats) -> Floats:
        part_3 = sd1 - sd2
        part_4 = -(part_3 / sd1)
        part_5 = _cases((part_4,), (np.abs(part_4) < 1 / 4, by_series), (True, otherwise))
        part_6 = _product([1 / 2, sd1 + 2 * sd2, part_3, part_3], [sd1, sd2, sd2])
        return part_6 + part_5

    def block(mu1: Floats, sd1: Floats, mu2: Floats, sd2: Floats) -> Floats:
        part_7 = _cases(
            (sd1, sd2),
            (np.abs((sd2 - sd1) / sd1) > 1 / 8, branch_4),
            (True, otherwise_2),
        )
        part_8 = mu1 - mu2
        return part_7 + _product([1 / 2, part_8, part_8], [sd2, sd2])

    return _blockwise(block, mu1, sd1, mu2, sd2)


def entropy_uniform(a: ArrayLike, b: ArrayLike) -> Floats:
    """Uniform law: entropy, in nats.

        H(Uniform(a, b))
          = log(b - a)

    Assumes a < b.
    """

    def block(a: Floats, b: Floats) -> Floats:
        return np.log(b - a)

    return _blockwise(block, a, b)


def kl_uniform(a1: ArrayLike, b1: ArrayLike, a2: ArrayLike, b2: ArrayLike) -> Floats:
    """Uniform laws: KL(first || second), in nats.

        KL(Uniform(a1, b1) ‖ Uniform(a2, b2))
          = log((b2 - a2)/(b1 - a1))

    Assumes a2 ≤ a1, a1 < b1, b1 ≤ b2.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(part: Floats, part_2: Floats) -> Floats:
        return np.log(part) - np.log(part_2)

    def otherwise(part: Floats, part_2: Floats) -> Floats:
        return np.log(part / part_2)

    def block(a1: Floats, b1: Floats, a2: Floats, b2: Floats) -> Floats:
        part = b2 - a2
        part_2 = b1 - a1
        return _cases((part, part_2), (part / part_2 > 1000.0, branch), (True, otherwise))

    return _blockwise(block, a1, b1, a2, b2)


def entropy_bernoulli(p: ArrayLike) -> Floats:
    """Bernoulli law: entropy, in nats.

        H(Bernoulli(p))
          = -p·log(p) - (1 - p)·log(1 - p)

    Assumes 0 < p < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def block(p: Floats) -> Floats:
        return -(p * np.log(p)) - (1 - p) * np.log1p(-p)

    return _blockwise(block, p)


def kl_bernoulli(p1: ArrayLike, p2: ArrayLike) -> Floats:
    """Bernoulli laws: KL(first || second), in nats.

        KL(Bernoulli(p1) ‖ Bernoulli(p2))
          = p1·log(p1/p2) + (1 - p1)·log((1 - p1)/(1 - p2))

    Assumes 0 < p1 < 1, 0 < p2 < 1.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def branch(p1: Floats, p2: Floats, part: Floats) -> Floats:
        return p1 * np.log(p1 / p2) + (1 - p1) * (np.log1p(-p1) - np.log1p(part))

    def by_series(part_3: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            -1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7, -1 / 8, 1 / 9, -1 / 10, 1 / 11, -1 / 12,
            1 / 13, -1 / 14, 1 / 15, -1 / 16, 1 / 17, -1 / 18, 1 / 19, -1 / 20, 1 / 21, -1 / 22,
            1 / 23, -1 / 24, 1 / 25, -1 / 26, 1 / 27,
        )  # fmt: skip
        single = (
            -0.5000000001804984, 0.33333327766181947, -0.24999985646471173, 0.2000117794858542,
            -0.16668487520940542, 0.1421878338514127, -0.12419631453875908, 0.12500594746952287,
            -0.1142650193813352,
        )  # fmt: skip
        return _series(part_3, taylor, single) * part_3 * part_3

    def otherwise(part_3: Floats) -> Floats:
        return np.log1p(part_3) - part_3

    def by_series_2(part_6: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor_2 = (
            -1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7, -1 / 8, 1 / 9, -1 / 10, 1 / 11, -1 / 12,
            1 / 13, -1 / 14, 1 / 15, -1 / 16, 1 / 17, -1 / 18, 1 / 19, -1 / 20, 1 / 21, -1 / 22,
            1 / 23, -1 / 24, 1 / 25, -1 / 26, 1 / 27,
        )  # fmt: skip
        single_2 = (
            -0.5000000001804984, 0.33333327766181947, -0.24999985646471173, 0.2000117794858542,
            -0.16668487520940542, 0.1421878338514127, -0.12419631453875908, 0.12500594746952287,
            -0.1142650193813352,
        )  # fmt: skip
        return _series(part_6, taylor_2, single_2) * part_6 * part_6

    def otherwise_2(part_6: Floats) -> Floats:
        return np.log1p(part_6) - part_6

    def otherwise_3(p1: Floats, p2: Floats, part: Floats) -> Floats:
        part_2 = p1 + part
        part_3 = part_2 / p2
        part_4 = _cases((part_3,), (np.abs(part_3) < 1 / 4, by_series), (True, otherwise))
        part_5 = 1 + part
        part_6 = -(part_2 / part_5)
        part_7 = _cases((part_6,), (np.abs(part_6) < 1 / 4, by_series_2), (True, otherwise_2))
        part_8 = _product([part_2, part_2], [p2, part_5])
        return p1 * part_4 + part_8 - (p1 - 1) * part_7

    def block(p1: Floats, p2: Floats) -> Floats:
        part = -p2
        return _cases((p1, p2, part), (np.abs((p2 - p1) / p1) > 1 / 2, branch), (True, otherwise_3))

    return _blockwise(block, p1, p2)


@np.errstate(all="ignore")
def entropy_categorical(u: ArrayLike) -> Floats:
    """Categorical law: entropy, in nats.

        H(Categorical(u, K))
          = -Σ_{k=1}^K {u[k]·log(u[k]) if u[k] > 0; 0 otherwise}

    Assumes K ≥ 1, u[k] ≥ 0 for all k with 1 ≤ k ≤ K, Σ_{k=1}^K u[k] = 1.

    The last axis of u has length K, and is reduced.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(u: Floats) -> Floats:
        return float(np.where(0 > 0, 0, 0))

    def branch_2(u: Floats) -> Floats:
        return u * np.log(u)

    def otherwise(u: Floats) -> Floats:
        return 0

    def otherwise_2(u: Floats) -> Floats:
        return _cases((u,), (u > 0, branch_2), (True, otherwise))

    [u], dtype = _floats(u)
    part_2 = _cases((u,), (u == 0, branch), (True, otherwise_2))
    value = -_sum(part_2)
    shape = _shape(u, axes=(1,))
    return _result(value, dtype, u, shape=shape)


@np.errstate(all="ignore")
def kl_categorical(u: ArrayLike, v: ArrayLike) -> Floats:
    """Categorical laws: KL(first || second), in nats.

        KL(Categorical(u, K) ‖ Categorical(v, K))
          = Σ_{k=1}^K {u[k]·log(u[k]/v[k]) if u[k] > 0; 0 otherwise}

    Assumes K ≥ 1, u[k] ≥ 0 for all k with 1 ≤ k ≤ K, Σ_{k=1}^K u[k] = 1, v[k] > 0 for all k with
    1 ≤ k ≤ K, Σ_{k=1}^K v[k] = 1.

    The last axis of u has length K, and is reduced.
    The last axis of v has length K, and is reduced.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(u: Floats, v: Floats) -> Floats:
        return float(np.where(0 > 0, 0, 0))

    def branch_2(u: Floats, v: Floats) -> Floats:
        return u * np.log(u / v)

    def otherwise(u: Floats, v: Floats) -> Floats:
        return 0

    def otherwise_2(u: Floats, v: Floats) -> Floats:
        return _cases((u, v), (u > 0, branch_2), (True, otherwise))

    [u, v], dtype = _floats(u, v)
    [u, v] = np.broadcast_arrays(u, v)
    part_2 = _cases((u, v), (u == 0, branch), (True, otherwise_2))
    value = _sum(part_2)
    shape = _shape(u, v, axes=(1, 1))
    return _result(value, dtype, u, v, shape=shape)


def kl_poisson(rate1: ArrayLike, rate2: ArrayLike) -> Floats:
    """Poisson laws: KL(first || second), in nats.

        KL(Poisson(rate1) ‖ Poisson(rate2))
          = rate1·log(rate1/rate2) + rate2 - rate1

    Assumes rate1 > 0, rate2 > 0.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def by_series(part_2: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            -1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7, -1 / 8, 1 / 9, -1 / 10, 1 / 11, -1 / 12,
            1 / 13, -1 / 14, 1 / 15, -1 / 16, 1 / 17, -1 / 18, 1 / 19, -1 / 20, 1 / 21, -1 / 22,
            1 / 23, -1 / 24, 1 / 25, -1 / 26, 1 / 27,
        )  # fmt: skip
        single = (
            -0.5000000001804984, 0.33333327766181947, -0.24999985646471173, 0.2000117794858542,
            -0.16668487520940542, 0.1421878338514127, -0.12419631453875908, 0.12500594746952287,
            -0.1142650193813352,
        )  # fmt: skip
        return _series(part_2, taylor, single) * part_2 * part_2

    def otherwise(part_2: Floats) -> Floats:
        return np.log1p(part_2) - part_2

    def branch(rate1: Floats, rate2: Floats) -> Floats:
        part = rate1 - rate2
        part_2 = part / rate2
        part_3 = _cases((part_2,), (np.abs(part_2) < 1 / 4, by_series), (True, otherwise))
        return rate1 * part_3 + _product([part, part], [rate2])

    def branch_2(rate1: Floats, rate2: Floats) -> Floats:
        return np.log1p((rate1 - rate2) / rate2)

    def branch_3(rate1: Floats, rate2: Floats) -> Floats:
        return np.log(rate1) - np.log(rate2)

    def branch_4(rate1: Floats, rate2: Floats) -> Floats:
        return np.log(rate1 / rate2)

    def otherwise_2(rate1: Floats, rate2: Floats) -> Floats:
        part_4 = rate1 / rate2
        part_5 = _cases(
            (rate1, rate2),
            (np.abs((rate1 - rate2) / rate2) < 1 / 2, branch_2),
            (part_4 > 1000.0, branch_3),
            (part_4 > 1e-15, branch_4),
            (True, branch_3),
        )
        return rate2 - rate1 + rate1 * part_5

    def block(rate1: Floats, rate2: Floats) -> Floats:
        return _cases(
            (rate1, rate2),
            (np.abs((rate1 - rate2) / rate2) < 1, branch),
            (True, otherwise_2),
        )

    return _blockwise(block, rate1, rate2)


def kl_geometric(p1: ArrayLike, p2: ArrayLike) -> Floats:
    """Geometric laws: KL(first || second), in nats.

        KL(Geometric0(p1) ‖ Geometric0(p2))
          = log(p1/p2) + ((1 - p1)/p1)·log((1 - p1)/(1 - p2))

    Assumes 0 < p1 < 1, 0 < p2 < 1.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def branch(p1: Floats, part: Floats, p2: Floats) -> Floats:
        return (1 - p1) * (np.log1p(-p1) - np.log1p(part)) / p1 + np.log(p1 / p2)

    def by_series(part_4: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            -1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7, -1 / 8, 1 / 9, -1 / 10, 1 / 11, -1 / 12,
            1 / 13, -1 / 14, 1 / 15, -1 / 16, 1 / 17, -1 / 18, 1 / 19, -1 / 20, 1 / 21, -1 / 22,
            1 / 23, -1 / 24, 1 / 25, -1 / 26, 1 / 27,
        )  # fmt: skip
        single = (
            -0.5000000001804984, 0.33333327766181947, -0.24999985646471173, 0.2000117794858542,
            -0.16668487520940542, 0.1421878338514127, -0.12419631453875908, 0.12500594746952287,
            -0.1142650193813352,
        )  # fmt: skip
        return _series(part_4, taylor, single) * part_4 * part_4

    def otherwise(part_4: Floats) -> Floats:
        return np.log1p(part_4) - part_4

    def by_series_2(part_6: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor_2 = (
            -1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7, -1 / 8, 1 / 9, -1 / 10, 1 / 11, -1 / 12,
            1 / 13, -1 / 14, 1 / 15, -1 / 16, 1 / 17, -1 / 18, 1 / 19, -1 / 20, 1 / 21, -1 / 22,
            1 / 23, -1 / 24, 1 / 25, -1 / 26, 1 / 27,
        )  # fmt: skip
        single_2 = (
            -0.5000000001804984, 0.33333327766181947, -0.24999985646471173, 0.2000117794858542,
            -0.16668487520940542, 0.1421878338514127, -0.12419631453875908, 0.12500594746952287,
            -0.1142650193813352,
        )  # fmt: skip
        return _series(part_6, taylor_2, single_2) * part_6 * part_6

    def otherwise_2(part_6: Floats) -> Floats:
        return np.log1p(part_6) - part_6

    def otherwise_3(p1: Floats, part: Floats, p2: Floats) -> Floats:
        part_2 = p1 + part
        part_3 = 1 + part
        part_4 = part_2 / p2
        part_5 = _cases((part_4,), (np.abs(part_4) < 1 / 4, by_series), (True, otherwise))
        part_6 = -(part_2 / part_3)
        part_7 = _cases((part_6,), (np.abs(part_6) < 1 / 4, by_series_2), (True, otherwise_2))
        part_8 = _product([part_2, part_2], [p1, p2, part_3])
        return part_8 + part_5 - (p1 - 1) * part_7 / p1

    def block(p1: Floats, p2: Floats) -> Floats:
        part = -p2
        return _cases((p1, part, p2), (np.abs((p2 - p1) / p1) > 1 / 2, branch), (True, otherwise_3))

    return _blockwise(block, p1, p2)


@np.errstate(all="ignore")
def logsumexp(u: ArrayLike) -> Floats:
    """The log of the sum of exp(u), over the last axis.

        max_{j=1}^K u[j] + logsumexp_{1 ≤ j ≤ K}(u[j] - max_{j=1}^K u[j])
          = logsumexp(u)

    where
        logsumexp(x) = log(Σ_{j=1}^n exp(x[j]))

    Assumes K ≥ 1.

    The last axis of u has length K, and is reduced.

    For accuracy, it is computed in a form proved equal.
    """
    [u], dtype = _floats(u)
    value = _logsumexp(u)
    shape = _shape(u, axes=(1,))
    return _result(value, dtype, u, shape=shape)


@np.errstate(all="ignore")
def softmax(u: ArrayLike) -> Floats:
    """Shares proportional to exp(u), along the last axis.

        ∇_u logsumexp(u)
          = softmax(u)

    where
        logsumexp(x) = log(Σ_{j=1}^n exp(x[j]))
        softmax(x) = exp(x)/(Σ_{j=1}^n exp(x[j]))

    Assumes K ≥ 1.

    Shapes: u (..., K); the result (..., K).

    For accuracy, it is computed in a form proved equal.
    """
    [u], dtype = _floats(u)
    sizes = _sizes(u=(u, ("K",)))
    K = sizes["K"]
    value = _softmax(u)
    shape = _shape(u, axes=(1,), own=(K,))
    return _result(value, dtype, u, shape=shape)


@np.errstate(all="ignore")
def softmax_cross_entropy(u: ArrayLike, y: ArrayLike) -> Floats:
    """Cross-entropy of the logits u against the probabilities y.

        E_{k~Categorical(y, K)}[-log(softmax(u)_k)]
          = -Σ_{j=1}^K y[j]·log_softmax(u)_j

    where
        softmax(x)_i = exp(x[i])/(Σ_{j=1}^n exp(x[j]))
        log_softmax(x)_i = x[i] - log(Σ_{j=1}^n exp(x[j]))

    Assumes K ≥ 1, y[j] ≥ 0 for all j with 1 ≤ j ≤ K, Σ_{j=1}^K y[j] = 1.

    The last axis of u has length K, and is reduced.
    The last axis of y has length K, and is reduced.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(y: Floats, centred: Floats, part: Floats) -> Floats:
        return 0

    def otherwise(y: Floats, centred: Floats, part: Floats) -> Floats:
        return y * (centred - part)

    [u, y], dtype = _floats(u, y)
    [u, y] = np.broadcast_arrays(u, y)
    largest = _largest(u)
    centred = u + np.expand_dims(-largest, -1)
    logsumexp = _logsumexp(centred)
    part = np.expand_dims(logsumexp, -1)
    part_2 = _cases(
        (y, centred, part),
        (np.logical_and(u == -np.inf, y == 0), branch),
        (True, otherwise),
    )
    value = -_sum(part_2)
    shape = _shape(u, y, axes=(1, 1))
    return _result(value, dtype, u, y, shape=shape)


@np.errstate(all="ignore")
def softmax_cross_entropy_gradient(u: ArrayLike, y: ArrayLike) -> Floats:
    """Gradient in the logits u of the cross-entropy against the probabilities y.

        ∇_u (-Σ_{j=1}^K y[j]·log_softmax(u)[j])
          = softmax(u) - y

    where
        log_softmax(x) = x - log(Σ_{j=1}^n exp(x[j]))
        softmax(x) = exp(x)/(Σ_{j=1}^n exp(x[j]))

    Assumes K ≥ 1, Σ_{j=1}^K y[j] = 1.

    Shapes: u (..., K); y (..., K); the result (..., K).

    For accuracy, it is computed in a form proved equal.
    """
    [u, y], dtype = _floats(u, y)
    sizes = _sizes(u=(u, ("K",)), y=(y, ("K",)))
    K = sizes["K"]
    value = _softmax(u) - y
    shape = _shape(u, y, axes=(1, 1), own=(K,))
    return _result(value, dtype, u, y, shape=shape)


@np.errstate(all="ignore")
def softmax_entropy(u: ArrayLike) -> Floats:
    """Entropy of softmax(u), over the last axis.

        logsumexp(u) - Σ_{j=1}^K softmax(u)_j·u[j]
          = -Σ_{j=1}^K softmax(u)_j·log_softmax(u)_j

    where
        logsumexp(x) = log(Σ_{j=1}^n exp(x[j]))
        softmax(x)_i = exp(x[i])/(Σ_{j=1}^n exp(x[j]))
        log_softmax(x)_i = x[i] - log(Σ_{j=1}^n exp(x[j]))

    Assumes K ≥ 1.

    The last axis of u has length K, and is reduced.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(centred: Floats, part: Floats) -> Floats:
        return 0

    def otherwise(centred: Floats, part: Floats) -> Floats:
        part_2 = centred - part
        return np.exp(part_2) * part_2

    [u], dtype = _floats(u)
    largest = _largest(u)
    centred = u + np.expand_dims(-largest, -1)
    logsumexp = _logsumexp(centred)
    part = np.expand_dims(logsumexp, -1)
    part_3 = _cases((centred, part), (centred == -np.inf, branch), (True, otherwise))
    value = -_sum(part_3)
    shape = _shape(u, axes=(1,))
    return _result(value, dtype, u, shape=shape)


def diffusion_posterior_mean(
    beta: ArrayLike,
    alpha_bar_prev: ArrayLike,
    x0: ArrayLike,
    xt: ArrayLike,
) -> Floats:
    """Mean of x_(t-1) given x_t and x_0, from beta_t and the product of 1 - beta before t.

        ∫ u·(Normal(xt; sqrt(1 - beta)·u, beta)·Normal(u; sqrt(alpha_bar_prev)·x0, 1 -
            alpha_bar_prev)/Normal(xt; sqrt((1 - beta)·alpha_bar_prev)·x0, 1 - (1 -
            beta)·alpha_bar_prev)) du
          = (sqrt(alpha_bar_prev)·beta·x0 + sqrt(1 - beta)·(1 - alpha_bar_prev)·xt)/(1 - (1 -
            beta)·alpha_bar_prev)

    Assumes 0 < beta < 1, 0 < alpha_bar_prev < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def block(beta: Floats, alpha_bar_prev: Floats, x0: Floats, xt: Floats) -> Floats:
        part = 1 - alpha_bar_prev
        part_2 = xt * np.sqrt(1 - beta) * part + np.sqrt(alpha_bar_prev) * beta * x0
        return part_2 / (alpha_bar_prev * beta + part)

    return _blockwise(block, beta, alpha_bar_prev, x0, xt)


def diffusion_posterior_variance(beta: ArrayLike, alpha_bar_prev: ArrayLike) -> Floats:
    """Variance of x_(t-1) given x_t and x_0, which depends on neither.

        ∫ u²·(Normal(0; sqrt(1 - beta)·u, beta)·Normal(u; sqrt(alpha_bar_prev)·0, 1 -
            alpha_bar_prev)/Normal(0; sqrt((1 - beta)·alpha_bar_prev)·0, 1 - (1 -
            beta)·alpha_bar_prev)) du
          = beta·(1 - alpha_bar_prev)/(1 - (1 - beta)·alpha_bar_prev)

    Assumes 0 < beta < 1, 0 < alpha_bar_prev < 1.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(beta: Floats, part: Floats, part_2: Floats, part_3: Floats) -> Floats:
        return beta * (1 + part) / part_2

    def otherwise(beta: Floats, part: Floats, part_2: Floats, part_3: Floats) -> Floats:
        return beta * (1 - part_3 / part_2)

    def block(beta: Floats, alpha_bar_prev: Floats) -> Floats:
        part = -alpha_bar_prev
        part_2 = beta * alpha_bar_prev + 1 + part
        part_3 = beta * alpha_bar_prev
        return _cases((beta, part, part_2, part_3), (beta > 0.001, branch), (True, otherwise))

    return _blockwise(block, beta, alpha_bar_prev)


@np.errstate(all="ignore")
def diffusion_step_kl(
    beta: ArrayLike,
    alpha_bar: ArrayLike,
    beta_tilde: ArrayLike,
    sigma2: ArrayLike,
    xt: ArrayLike,
    eps: ArrayLike,
    eps_theta: ArrayLike,
) -> Floats:
    """KL from the true step back to the model's, summed over the last axis.

        Σ_{j=1}^D KL(Normal((xt[j] - (beta/sqrt(1 - alpha_bar))·eps[j])/sqrt(1 - beta),
            beta_tilde) ‖ Normal((xt[j] - (beta/sqrt(1 - alpha_bar))·eps_theta[j])/sqrt(1 -
            beta), sigma2))
          = (beta²/(2·sigma2·(1 - beta)·(1 - alpha_bar)))·Σ_{j=1}^D (eps[j] - eps_theta[j])² +
            D·(1/2)·(beta_tilde/sigma2 - 1 - log(beta_tilde/sigma2))

    Assumes beta_tilde > 0, sigma2 > 0, 0 < beta < 1, 0 < alpha_bar < 1, D ≥ 1.

    The last axis of eps has length D, and is reduced.
    The last axis of eps_theta has length D, and is reduced.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.

    Accuracy falls short:
    - float32, with 2 terms: 1.37% of the sampled points fail (some size is beyond 1e±19 and
      |eps[2]| ≥ 0.11 and eps_theta[2] ≤ 0.46). The worst is beta = 2.0599841e-19, sigma2 =
      0.07517543, alpha_bar = 3.129961e-13, eps[1] = -7.311848e+19, eps_theta[1] =
      -1.1459393e-26, eps[2] = -0.34469345, eps_theta[2] = 0.45942327, beta_tilde =
      2.7982556e-13, with no digit right.
    - float64, with 2 terms: 0.538% of the sampled points fail (some size is beyond 1e±154 and
      |eps_theta[2]| ≥ 1.5e+20). The worst is beta = 0.13251117934931297, sigma2 =
      1.443637202797357e+17, alpha_bar = 0.012432562312566809, eps[1] = 1.4436438599692422e+17,
      eps_theta[1] = -0.06431881590871784, eps[2] = 1.3070037405692991e-267, eps_theta[2] =
      2.547483506689093e+154, beta_tilde = 0.024962054674881756, with no digit right.
    - float32, with 2048 terms: 2.86% of the sampled points fail (some size is beyond 1e±18 and
      |eps_theta[1]| ≥ 0.78 and eps_theta[1] ≥ -0.79). The worst is beta = 0.080417305, sigma2 =
      1.1600581e+32, alpha_bar = 0.0014605466, eps[1] = -1.849257, eps_theta[1] = 12.551515,
      eps[2] = 1.1600678e+32, eps_theta[2] = 0.24290559, beta_tilde = 1.1600735e+32, with no
      digit right.
    - float64, with 2048 terms: 2.16% of the sampled points fail (some size is beyond 1e±248 and
      alpha_bar ≤ 1.2e-93). The worst is beta = 6.360355719421752e-297, sigma2 =
      5.726806683445972, alpha_bar = 6.36035574147389e-297, eps[1] = -71.06346695475123,
      eps_theta[1] = -1.0576819846854244, eps[2] = 4.788965311452778e+281, eps_theta[2] =
      -1.07038820276594e-08, beta_tilde = 3.2543946625525376e-14, with no digit right.
    """

    def branch(beta_tilde: Floats, sigma2: Floats) -> Floats:
        return np.log1p((beta_tilde - sigma2) / sigma2)

    def branch_2(beta_tilde: Floats, sigma2: Floats) -> Floats:
        return np.log(beta_tilde) - np.log(sigma2)

    def branch_3(beta_tilde: Floats, sigma2: Floats) -> Floats:
        return np.log(beta_tilde / sigma2)

    def branch_4(beta_tilde: Floats, sigma2: Floats) -> Floats:
        part_2 = beta_tilde / sigma2
        part_3 = _cases(
            (beta_tilde, sigma2),
            (np.abs((beta_tilde - sigma2) / sigma2) < 1 / 2, branch),
            (part_2 > 1000.0, branch_2),
            (part_2 > 1e-15, branch_3),
            (True, branch_2),
        )
        return part_2 - 1 - part_3

    def by_series(part_4: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            -1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7, -1 / 8, 1 / 9, -1 / 10, 1 / 11, -1 / 12,
            1 / 13, -1 / 14, 1 / 15, -1 / 16, 1 / 17, -1 / 18, 1 / 19, -1 / 20, 1 / 21, -1 / 22,
            1 / 23, -1 / 24, 1 / 25, -1 / 26, 1 / 27,
        )  # fmt: skip
        single = (
            -0.5000000001804984, 0.33333327766181947, -0.24999985646471173, 0.2000117794858542,
            -0.16668487520940542, 0.1421878338514127, -0.12419631453875908, 0.12500594746952287,
            -0.1142650193813352,
        )  # fmt: skip
        return _series(part_4, taylor, single) * part_4 * part_4

    def otherwise(part_4: Floats) -> Floats:
        return np.log1p(part_4) - part_4

    def otherwise_2(beta_tilde: Floats, sigma2: Floats) -> Floats:
        part_4 = (beta_tilde - sigma2) / sigma2
        part_5 = _cases((part_4,), (np.abs(part_4) < 1 / 4, by_series), (True, otherwise))
        return -part_5

    [beta, alpha_bar, beta_tilde, sigma2, xt, eps, eps_theta], dtype = _floats(
        beta,
        alpha_bar,
        beta_tilde,
        sigma2,
        xt,
        eps,
        eps_theta,
    )
    [eps, eps_theta] = np.broadcast_arrays(eps, eps_theta)
    D = eps.shape[-1]
    part = _product([1 / 2, beta, beta], [sigma2, 1 - alpha_bar, 1 - beta])
    part_6 = _cases(
        (beta_tilde, sigma2),
        (np.abs((beta_tilde - sigma2) / sigma2) > 1 / 2, branch_4),
        (True, otherwise_2),
    )
    value = part * _sum((eps - eps_theta) ** 2) + D * (1 / 2) * part_6
    shape = _shape(
        beta,
        alpha_bar,
        beta_tilde,
        sigma2,
        xt,
        eps,
        eps_theta,
        axes=(0, 0, 0, 0, 1, 1, 1),
    )
    return _result(
        value,
        dtype,
        beta,
        alpha_bar,
        beta_tilde,
        sigma2,
        xt,
        eps,
        eps_theta,
        shape=shape,
    )


@np.errstate(all="ignore")
def trajectory_score_gaussian(
    theta: ArrayLike,
    sigma: ArrayLike,
    states: ArrayLike,
    actions: ArrayLike,
) -> Floats:
    """Gradient in theta of a trajectory's log-density, for actions N(theta s, sigma^2).

        ∇_theta log(Π_{t=1}^T Normal(actions[t]; theta·states[t], sigma²))
          = (Σ_{t=1}^T (actions[t] - theta·states[t])·states[t])/sigma²

    Assumes sigma > 0, T ≥ 1.

    The last axis of actions has length T, and is reduced.
    The last axis of states has length T, and is reduced.

    Accuracy falls short:
    - float32, with 2 terms: 3.05% of the sampled points fail (some size is beyond 1e±18 and
      actions[1] ≥ -1.1). The worst is actions[1] = -6.2675293e-38, theta = -1.8127663e-36,
      states[1] = -1.6857928e-36, actions[2] = -4.9264004e-37, states[2] = -1.7970232e-37, sigma
      = 8.2880835e-38, with no digit right.
    - float64, with 2 terms: 1.92% of the sampled points fail (some size is beyond 1e±154 and
      sigma ≥ 18 and |actions[1]| ≥ 2.8e-154). The worst is actions[1] =
      -2.8341694778560784e-154, theta = 0.9985825110711236, states[1] = 2.547483506689093e+154,
      actions[2] = -0.1866536493758896, states[2] = -3.0714971695810446e-09, sigma =
      18.551848281882815, with no digit right.
    - float32, with 2048 terms: 2.34% of the sampled points fail (some size is beyond 1e±19 and
      actions[1] ≥ 87). The worst is actions[1] = 9.960081e+24, theta = -1.6519564e-06, states[1]
      = 0.1049827, actions[2] = 6.805647e+37, states[2] = 10.090664, sigma = 9.960188e+24, with
      no digit right.
    - float64, with 2048 terms: 0.725% of the sampled points fail (some size is beyond 1e±197 and
      actions[1] ≥ 2.7e+197). The worst is actions[1] = 2.7048008264560145e+197, theta =
      2.705265350355759e+197, states[1] = 0.10445358888759297, actions[2] = -0.9999999998328887,
      states[2] = -0.635752991768836, sigma = 2.7048008268284515e+197, with 9.46e+14 ulp.
    """
    [theta, sigma, states, actions], dtype = _floats(theta, sigma, states, actions)
    [actions, states] = np.broadcast_arrays(actions, states)
    value = _sum((actions - np.expand_dims(theta, -1) * states) * states) / sigma**2
    shape = _shape(theta, sigma, states, actions, axes=(0, 0, 1, 1))
    return _result(value, dtype, theta, sigma, states, actions, shape=shape)


def kl_estimate(log_p: ArrayLike, log_q: ArrayLike) -> Floats:
    """r - 1 - log r for r = p/q, whose mean over draws from q is KL(q || p).

        exp(log_p)/exp(log_q) - 1 - log(exp(log_p)/exp(log_q))
          = exp(log_p - log_q) - 1 - (log_p - log_q)

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal, or by a series with a bounded rest.
    """

    def by_series(part: Floats) -> Floats:
        # Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within
        # 1/4 of the centre they miss under 2**-55 and 2**-27 of the value.
        taylor = (
            1 / 2, 1 / 6, 1 / 24, 1 / 120, 1 / 720, 1 / 5040, 1 / 40320, 1 / 362880,
            2.755731922398589e-07, 2.505210838544172e-08, 2.08767569878681e-09,
            1.6059043836821613e-10,
        )  # fmt: skip
        single = (
            0.5000000001894512, 0.1666666667403333, 0.04166661211208906, 0.008333323905148645,
            0.0013912159224551937, 0.00019871432687733676,
        )  # fmt: skip
        return _series(part, taylor, single) * part * part

    def otherwise(part: Floats) -> Floats:
        return np.expm1(part) - part

    def block(log_p: Floats, log_q: Floats) -> Floats:
        part = log_p - log_q
        return _cases((part,), (np.abs(part) < 1 / 4, by_series), (True, otherwise))

    return _blockwise(block, log_p, log_q)


def squared_log_ratio_mean(mu: ArrayLike) -> Floats:
    """Mean of (log r)^2 / 2 for q = N(0, 1) and p = N(mu, 1), whose KL is mu^2 / 2.

        E_q[(1/2)·log(p(x)/q(x))²]
          = mu²/2 + mu⁴/8

    where
        p = Normal(mu, 1²)
        q = Normal(0, 1²)

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal.
    """

    def block(mu: Floats) -> Floats:
        part = mu**2
        return part * (part / 8 + 1 / 2)

    return _blockwise(block, mu)


def dpo_loss(
    policy_chosen: ArrayLike,
    policy_rejected: ArrayLike,
    reference_chosen: ArrayLike,
    reference_rejected: ArrayLike,
    beta: ArrayLike,
) -> Floats:
    """The DPO loss of a pair, from the policy's and the reference's log-probabilities.

        -log(exp(beta·(policy_chosen - reference_chosen))/(exp(beta·(policy_chosen -
            reference_chosen)) + exp(beta·(policy_rejected - reference_rejected))))
          = -log(sigmoid(h))

    where
        sigmoid(x) = 1/(1 + exp(-x))
        h = beta·(policy_chosen - reference_chosen - (policy_rejected - reference_rejected))

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal.
    """

    def block(
        policy_chosen: Floats,
        policy_rejected: Floats,
        reference_chosen: Floats,
        reference_rejected: Floats,
        beta: Floats,
    ) -> Floats:
        part = -(policy_rejected - reference_rejected)
        h = beta * (policy_chosen - reference_chosen + part)
        return _logaddexp(-h, 0)

    return _blockwise(
        block,
        policy_chosen,
        policy_rejected,
        reference_chosen,
        reference_rejected,
        beta,
    )


def dpo_gradient(
    policy_chosen: ArrayLike,
    policy_rejected: ArrayLike,
    reference_chosen: ArrayLike,
    reference_rejected: ArrayLike,
    beta: ArrayLike,
) -> Floats:
    """Gradient of the DPO loss in policy_chosen. That in policy_rejected is its negative.

        ∂/∂policy_chosen (-log(exp(beta·(policy_chosen -
            reference_chosen))/(exp(beta·(policy_chosen - reference_chosen)) +
            exp(beta·(policy_rejected - reference_rejected)))))
          = -beta·sigmoid(-h)

    where
        sigmoid(x) = 1/(1 + exp(-x))
        h = beta·(policy_chosen - reference_chosen - (policy_rejected - reference_rejected))

    Assumes nothing more than real arguments.

    For accuracy, it is computed in a form proved equal.
    """

    def branch(h: Floats) -> Floats:
        part_2 = np.exp(-h)
        return part_2 / (part_2 + 1)

    def otherwise(h: Floats) -> Floats:
        return 1 / (np.exp(h) + 1)

    def block(
        policy_chosen: Floats,
        policy_rejected: Floats,
        reference_chosen: Floats,
        reference_rejected: Floats,
        beta: Floats,
    ) -> Floats:
        part = -(policy_rejected - reference_rejected)
        h = beta * (policy_chosen - reference_chosen + part)
        part_3 = _cases((h,), (h > 2, branch), (True, otherwise))
        return -beta * part_3

    return _blockwise(
        block,
        policy_chosen,
        policy_rejected,
        reference_chosen,
        reference_rejected,
        beta,
    )


def best_penalised_reward(a: ArrayLike, beta: ArrayLike) -> Floats:
    """The greatest E[a y] - beta KL, for the reference N(0, 1).

        beta·log(E_{y~Normal(0, 1)}[exp(a·y/beta)])
          = a²/(2·beta)

    Assumes beta > 0.

    For accuracy, it is computed in a form proved equal.
    """

    def block(a: Floats, beta: Floats) -> Floats:
        return _product([1 / 2, a, a], [beta])

    return _blockwise(block, a, beta)


# derive replaces this file only while its checksum is 964b4f867cd6e45c
