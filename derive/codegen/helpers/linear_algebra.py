"""The text of the helpers for matrices, in NumPy's words."""

TEXT = '''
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


def _log_product(vector: Floats) -> Floats:
    """The log of the product of the entries, without overflow."""
    return np.log(np.prod(np.sign(vector), axis=-1)) + _sum(np.log(np.abs(vector)))


def _unit(size: int, index: ArrayLike, like: Floats) -> Floats:
    """The vector with a single 1, at an index counted from 1."""
    return np.where(np.arange(1, size + 1) == np.expand_dims(index, -1), 1, 0).astype(like.dtype)


def _stacked(shape: int | tuple[int, int], like: Floats, *entries: ArrayLike) -> Floats:
    """The vector or matrix with these entries, row by row."""
    flat = np.stack(np.broadcast_arrays(*(_like(entry, like) for entry in entries)), axis=-1)
    return flat if isinstance(shape, int) else flat.reshape(*flat.shape[:-1], *shape)
'''
