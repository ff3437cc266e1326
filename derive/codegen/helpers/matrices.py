"""The text of the helpers for matrices, in NumPy's words."""

TEXT = '''
def _sizes(**arguments: tuple[Floats, tuple[str | int, ...]]) -> dict[str | int, int]:
    """The length that each size stands for, given each argument and the sizes of its last axes."""
    found: dict[str | int, int] = {}
    for name, (array, sizes) in arguments.items():
        known = "".join(f", {size} = {found[size]}" for size in sizes if size in found)
        shape, fits = tuple(array.shape), array.ndim >= len(sizes)
        for size, length in zip(sizes[::-1], shape[::-1], strict=False):
            wanted = size if isinstance(size, int) else found.setdefault(size, length)
            fits = fits and length == wanted
        if not fits:
            needed = ", ".join(map(str, sizes))
            raise ValueError(f"{name} has shape {shape}, but needs (..., {needed}){known}")
    return found


def _apply(matrix: Floats, vector: Floats) -> Floats:
    """`matrix @ vector`, where both may have leading axes."""
    return (matrix @ vector[..., None])[..., 0]


def _solve(matrix: Floats, vector: Floats) -> Floats:
    """The inverse of `matrix` times `vector`, where both may have leading axes."""
    return np.linalg.solve(matrix, vector[..., None])[..., 0]


def _multiply(*matrices: Floats) -> Floats:
    """The product, always taking next the two neighbours whose product is smallest."""
    chain = list(matrices)
    while len(chain) > 1:
        i = min(range(len(chain) - 1), key=lambda i: chain[i].shape[-2] * chain[i + 1].shape[-1])
        chain[i : i + 2] = [chain[i] @ chain[i + 1]]
    return chain[0]


def _logdet(matrix: Floats) -> Floats:
    """log det, without overflow. It is NaN for a negative determinant."""
    sign, magnitude = np.linalg.slogdet(matrix)
    return np.log(sign) + magnitude


def _log_product(vector: Floats) -> Floats:
    """The log of the product of the entries, without overflow."""
    return np.log(np.prod(np.sign(vector), axis=-1)) + np.sum(np.log(np.abs(vector)), axis=-1)


def _unit(size: int, index: ArrayLike, like: Floats) -> Floats:
    """The vector with a single 1, at an index counted from 1."""
    return np.where(np.arange(1, size + 1) == np.expand_dims(index, -1), 1, 0).astype(like.dtype)


def _stacked(shape: int | tuple[int, int], like: Floats, *entries: ArrayLike) -> Floats:
    """The vector or matrix with these entries, row by row."""
    flat = np.stack(np.broadcast_arrays(*(_like(entry, like) for entry in entries)), axis=-1)
    return flat if isinstance(shape, int) else flat.reshape(*flat.shape[:-1], *shape)
'''
