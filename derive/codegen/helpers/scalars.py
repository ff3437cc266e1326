"""The text of the elementwise helpers that every target shares, in NumPy's words."""

TEXT = '''
def _is_short(number: float) -> bool:
    """Whether it has so few digits that single precision is sure to hold it."""
    return abs(number) <= 2**16 and number * 256 == int(number * 256)


def _refuse_masks(value: object) -> None:
    for item in value if isinstance(value, (list, tuple)) else ():
        _refuse_masks(item)
    if hasattr(value, "filled") and value.mask.any():
        raise TypeError("an argument has masked entries: fill them in, or leave them out")


def _like(value: ArrayLike, like: Floats) -> Floats:
    return np.asarray(value, like.dtype)


def _logaddexp(a: Floats, b: Floats) -> Floats:
    """log(exp(a) + exp(b))."""
    larger, smaller = np.where(a > b, a, b), np.where(a > b, b, a)
    gap = np.where(np.isinf(larger), -np.inf, smaller - larger)
    return larger + np.log1p(np.exp(gap))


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


def _log_softmax(x: Floats) -> Floats:
    centred = x - np.expand_dims(_largest(x), -1)
    return centred - np.expand_dims(_logsumexp(centred), -1)


def _softmax(x: Floats) -> Floats:
    weights = np.exp(x - np.expand_dims(_largest(x), -1))
    return weights / np.expand_dims(_sum(weights), -1)


def _sigmoid(x: Floats) -> Floats:
    small = np.exp(np.where(x > 0, -x, x))
    return np.where(x > 0, 1, small) / (1 + small)


def _logit(x: Floats) -> Floats:
    return np.log(x) - np.log1p(-x)


def _softplus(x: Floats) -> Floats:
    return np.where(x > 0, x, 0) + np.log1p(np.exp(np.where(x > 0, -x, x)))


def _binomial(n: Floats, k: Floats) -> Floats:
    """The binomial coefficient. For a whole k, n may be any real number."""
    is_whole = k == np.floor(k)
    is_mirrored = is_whole & (n < 0)
    n = np.where(is_mirrored, k - n - 1, n)
    is_zero = (is_whole & (k < 0)) | ((n < k) & (n >= 0) & (n - k == np.floor(n - k)))
    value = _choose(np.where(is_zero, 0, n), np.where(is_zero, 0, k))
    return np.where(is_zero, 0, np.where(is_mirrored & (k % 2 == 1), -value, value))


def _gamma_sign(x: Floats) -> Floats:
    return np.where((x < 0) & (np.floor(x) % 2 == 1), -1, 1)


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
'''
