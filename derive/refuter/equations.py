"""Solving an equation for one symbol, so that it holds by construction."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from derive.language.binding import substitute
from derive.language.functions import exp, log, provided
from derive.language.logic import Ne, finite
from derive.language.terms import ONE, ZERO, Term, number, product, total


@lru_cache(maxsize=4096)
def is_affine(term: Term, x: Term) -> bool:
    moving = [arg for arg in term.args if x in arg.free]
    if term is x or x not in term.free:
        return True
    if term.op in ("add", "neg") or (term.op == "mul" and len(moving) == 1):
        return all(is_affine(arg, x) for arg in moving)
    return term.op == "div" and x not in term.args[1].free and is_affine(term.args[0], x)


def _unpower(target: Term, others: list[Term], position: int) -> Term | None:
    if position == 1:
        return log(target) / log(others[0])
    exponent = others[0]
    if exponent.op != "number" or exponent is ZERO:
        return None
    return provided(target ** number(1 / exponent.data), target >= 0)


# By operator: what the moving argument must be, from the target and the other arguments.
_INVERSES: dict[str, Callable[[Term, list[Term], int], Term | None]] = {
    "add": lambda target, others, _: target - total(others),
    "mul": lambda target, others, _: target / product(others),
    "neg": lambda target, *_: -target,
    "div": lambda target, others, position: provided(
        others[0] / target if position else target * others[0], Ne(others[0], 0)
    ),
    "exp": lambda target, *_: log(target),
    "log": lambda target, *_: exp(target),
    "abs": lambda target, *_: provided(target, target >= 0),
    "pow": _unpower,
}


@lru_cache(maxsize=4096)  # or else a shared part is visited once for each way to it
def _by_power(term: Term, x: Term) -> dict[int, Term] | None:
    """The coefficient of each power of x, if it is a sum of such terms as a·x² and b/x."""
    if term in (ZERO, -ZERO):
        return {}
    if x not in term.free or term is x:
        return {int(term is x): ONE if term is x else term}
    if term.op == "provided":
        return _by_power(term.args[0], x)
    parts = [_by_power(arg, x) for arg in term.args]
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        return None
    if term.op in ("add", "neg"):
        powers = dict.fromkeys(power for part in known for power in part)
        return {p: Term(term.op, tuple(part[p] for part in known if p in part)) for p in powers}
    if any(len(part) != 1 for part in known):
        return None
    exponents, factors = zip(*(next(iter(part.items())) for part in known), strict=True)
    match term:
        case Term("mul"):
            return {sum(exponents): Term("mul", factors)}
        case Term("div"):
            return {exponents[0] - exponents[1]: Term("div", factors)}
        case Term("pow", (_, Term("number") as n)) if n.data.denominator == 1:
            return {exponents[0] * int(n.data): Term("pow", factors)}
    return None


def positive_root(term: Term, x: Term) -> Term | None:
    """As `solve`, for a·xᵖ + b·x^q, which is what a stationary variance satisfies."""
    if len(powers := _by_power(term, x) or {}) != 2 or is_affine(term, x):
        return None
    (p, a), (q, b) = powers.items()
    root = (-b / a) ** number(Fraction(1, p - q))
    return provided(root, (-b / a > 0) & finite(substitute(term, {x: root})))


def solve(term: Term, x: Term) -> Term | None:
    """A value of x. Wherever that value is defined, `term` is defined there and is 0."""
    target = ZERO
    while term is not x:
        moving = [i for i, arg in enumerate(term.args) if x in arg.free]
        if len(moving) > 1 and is_affine(term, x):
            at_zero, at_one = (substitute(term, {x: value}) for value in (ZERO, ONE))
            return (target - at_zero) / (at_one - at_zero)
        if len(moving) != 1 or term.op not in _INVERSES:
            return None
        others = [arg for i, arg in enumerate(term.args) if i != moving[0]]
        inverse = _INVERSES[term.op](target, others, moving[0])
        if inverse is None:
            return None
        term, target = term.args[moving[0]], inverse
    return target
