"""A number made of the i-th vectors of some matrices, as the i-th entry of one product.

In that form, code computes it for every i at once.
"""

from derive.codegen.structure import factors, transposed
from derive.language.binding import transform
from derive.language.terms import ONE, Term


def by_entries(body: Term, index: Term, count: Term) -> Term:
    """The body of a sum in which `index` runs from 1 to `count`."""
    unit = Term("unit", (count, index))

    def change(part: Term) -> Term:
        if index not in part.free or part.op not in ("scalar", "squared_norm"):
            return part
        [inner] = part.args
        chain = factors(inner) if part.op == "scalar" else [transposed(inner), inner]
        cut = 2 if transposed(chain[0]) is unit else 1  # after the row that opens it
        if cut >= len(chain):
            return part
        halves = transposed(_product(chain[:cut])), _product(chain[cut:])
        left, right = (_columns(half, unit) if index in half.free else half for half in halves)
        if left is None or right is None:
            return part
        places = (index if index in half.free else ONE for half in halves)
        return Term("entry", (transposed(left) @ right, *places))

    return transform(body, change)


def _product(chain: list[Term]) -> Term:
    return Term("matmul", tuple(chain)) if chain[1:] else chain[0]


def _columns(vector: Term, unit: Term) -> Term | None:
    """The matrix whose product with `unit` is the vector."""
    count, index = unit.args
    if not vector.shape or vector.shape[1] is not ONE:
        return None
    if index not in vector.free:
        return vector @ Term("ones", (count,)).T
    *others, last = factors(vector)
    if others:
        rest = _product(others)
        if index in rest.free or last is unit:
            return None if index in rest.free else rest
        return None if (inner := _columns(last, unit)) is None else rest @ inner
    scalars = [arg for arg in vector.args if not arg.shape]
    is_scaled = vector.op == "mul" or (vector.op == "div" and not vector.args[1].shape)
    is_scaled &= len(scalars) == len(vector.args) - 1 and all(index not in x.free for x in scalars)
    if not (is_scaled or (vector.op in ("add", "neg") and not scalars)):
        return None
    parts = [_columns(arg, unit) if arg.shape else arg for arg in vector.args]
    found = tuple(part for part in parts if part is not None)
    return Term(vector.op, found) if len(found) == len(parts) else None
