"""Whether an unfolded term is a polynomial in a vector."""

from functools import lru_cache

from derive.language.terms import Term, infinity_sign

_LINEAR = ("neg", "transpose", "trace", "entry", "div", "provided", "diagonal", "table", "sum")


@lru_cache(maxsize=1 << 13)
def degree(term: Term, z: Term) -> int | None:
    """A bound on its degree, if it is a polynomial in z and z has no say in where it is defined."""
    if z not in term.free or term is z:
        return int(term is z)
    if term.op == "log":
        return _degree_of_log(term.args[0], z)
    if term.op in ("add", "explicit", "mul", "matmul"):
        degrees = [found for arg in term.args if (found := degree(arg, z)) is not None]
        if len(degrees) < len(term.args):
            return None
        return sum(degrees) if "mul" in term.op else max(degrees)
    first, *rest = term.args
    if any(z in arg.free or infinity_sign(arg) for arg in rest):
        return None
    if term.op == "pow" and rest[0].op == "number" and rest[0].data % 1 == 0 <= rest[0].data:
        base = degree(first, z)
        return None if base is None else base * int(rest[0].data)
    return degree(first, z) if term.op in _LINEAR else None


def _degree_of_log(term: Term, z: Term) -> int | None:
    if z not in term.free:
        return 0
    if term.op == "exp":
        return degree(term.args[0], z)
    if term.op not in ("mul", "div", "provided"):
        return None
    degrees = [found for arg in term.args if (found := _degree_of_log(arg, z)) is not None]
    return max(degrees) if len(degrees) == len(term.args) else None
