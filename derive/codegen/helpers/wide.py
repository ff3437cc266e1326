"""The text of the helpers for numbers beyond the range of their dtype, in NumPy's words."""

TEXT = '''
def _exponent(x: Floats) -> Floats:
    """Of the nearest power of 2, or 0. PyTorch's compiler fails on `frexp` in double precision."""
    power = np.round(np.log2(np.abs(_constant(x))))
    return np.where(np.isfinite(power), power, 0)


def _wide(x: Floats, exponent: ArrayLike = 0) -> tuple:
    """x times 2**exponent, as a fraction near 1 and a whole exponent. The pair cannot overflow."""
    power = _exponent(x)
    return _shifted(x, -power), exponent + power


def _narrow(a: tuple) -> Floats:
    return _shifted(*a)


def _wide_down(a: tuple) -> tuple:
    return a[0][..., None], a[1][..., None]


def _wide_product(a: tuple) -> tuple:
    """The product along the last axis, 16 fractions at a time."""
    fraction, exponent = a[0], _sum(a[1])
    while fraction.shape[-1] > 16:
        count = fraction.shape[-1] // 16
        groups = fraction[..., : 16 * count].reshape(*fraction.shape[:-1], count, 16)
        left = np.concatenate([np.prod(groups, axis=-1), fraction[..., 16 * count :]], axis=-1)
        fraction, powers = _wide(left)
        exponent = exponent + _sum(powers)
    return _wide(np.prod(fraction, axis=-1), exponent)


def _wide_det(matrix: Floats) -> tuple:
    sign, magnitude = np.linalg.slogdet(matrix)
    fraction, exponent = _wide_exp(magnitude)
    return sign * fraction, exponent


def _wide_any_det(matrix: Floats) -> tuple:
    """`slogdet` has no gradient at a singular matrix, so that one is left to `det`."""
    is_singular = np.linalg.slogdet(_constant(matrix))[0] == 0
    is_left = is_singular[..., None, None]
    identity = np.diag(np.ones_like(matrix.sum(axis=tuple(range(matrix.ndim - 1)))))
    fraction, exponent = _wide_det(np.where(is_left, identity, matrix))
    plain = np.linalg.det(np.where(is_left, matrix, identity))
    return np.where(is_singular & np.isfinite(plain), plain, fraction * ~is_singular), exponent


def _wide_exp(x: Floats) -> tuple:
    power = np.round(_constant(x) / 0.6931471805599453)
    power = np.where(np.isfinite(power), power, 0)
    rest = x - power * 0.6931471805599453
    # Of a huge x, what is left is rounding error.
    noise = np.where((power != 0) & (np.abs(rest) > 1), _constant(rest), 0)
    return _wide(np.exp(rest - noise), power)


def _wide_gamma(x: Floats) -> tuple:
    fraction, exponent = _wide_exp(special.gammaln(x))
    return _like(_gamma_sign(x), x) * fraction, exponent


def _wide_neg(a: tuple) -> tuple:
    return -a[0], a[1]


def _wide_abs(a: tuple) -> tuple:
    return np.abs(a[0]), a[1]


def _wide_mul(a: tuple, b: tuple) -> tuple:
    return _wide(a[0] * b[0], a[1] + b[1])


def _wide_div(a: tuple, b: tuple) -> tuple:
    return _wide(a[0] / b[0], a[1] - b[1])


def _wide_pow(a: tuple, power: Floats) -> tuple:
    size = np.abs(power * np.log(np.abs(_constant(a[0]))))
    is_far = np.isfinite(size) & (size > 32)
    near = np.where(is_far, np.sign(_constant(a[0])), a[0]) ** power
    far, exponent = _wide_exp(power * np.log(np.abs(np.where(is_far, a[0], 1))))
    whole = np.round(_constant(a[1] * power))
    return _wide(near * far * 2 ** (a[1] * power - whole), exponent + whole)


def _wide_join(operation: object, a: tuple, b: tuple) -> tuple:
    """A sum, a minimum or a maximum, at the exponent of the larger."""
    exponent = np.maximum(np.where(a[0] == 0, b[1], a[1]), np.where(b[0] == 0, a[1], b[1]))
    fractions = _shifted(a[0], a[1] - exponent), _shifted(b[0], b[1] - exponent)
    return _wide(operation(*fractions), exponent)


def _wide_sign(a: tuple) -> Floats:
    return np.sign(a[0])


def _wide_log(a: tuple) -> Floats:
    return np.log(a[0]) + a[1] * 0.6931471805599453


def _wide_log1p(a: tuple) -> Floats:
    shift = np.where((a[0] != 0) & (a[1] > 0), a[1], 0)
    return np.log1p(_shifted(a[0], a[1] - shift) + (2**-shift - 1)) + shift * 0.6931471805599453
'''
