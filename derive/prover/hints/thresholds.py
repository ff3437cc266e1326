"""A condition on a monotone function of the variable, as a condition on the variable."""

from collections.abc import Iterator

from derive.kernel.integrals.ranges import enter
from derive.kernel.proofs import Hint
from derive.kernel.scope import Scope
from derive.language.binding import contains, substitute, subterms
from derive.language.functions import atan, exp, log, tan
from derive.language.terms import BINDERS, ONE, ZERO, Term, product, total

_INVERSES = {"exp": log, "log": exp, "tan": atan, "atan": tan}


def _guess(term: Term, level: Term, x: Term) -> Term | None:
    """Where `term` may equal `level`, by undoing one operation after another."""
    if term is x:
        return level
    moving = [arg for arg in term.args if x in arg.free]
    fixed = [arg for arg in term.args if x not in arg.free]
    if term.op == "div" and not fixed:  # right for a quotient of two lines
        start, end = (substitute(moving[0] - level * moving[1], {x: at}) for at in (ZERO, ONE))
        return start / (start - end)
    if len(moving) != 1:
        return None
    is_first = moving[0] is term.args[0]
    match term.op:
        case "add":
            level = level - total(fixed)
        case "neg":
            level = -level
        case "mul":
            level = level / product(fixed)
        case "div":
            level = level * fixed[0] if is_first else fixed[0] / level
        case "pow":
            level = level ** (1 / fixed[0]) if is_first else log(level) / log(fixed[0])
        case op if op in _INVERSES:
            level = _INVERSES[op](level)
        case _:
            return None
    return _guess(moving[0], level, x)


def thresholds(scope: Scope, integral: Term) -> Iterator[Hint]:
    if not contains(integral.args[0], "relation") or contains(integral.args[0], *BINDERS):
        return
    inside, x, body = enter(scope, integral)
    for condition in (part for part in subterms(body) if part.op == "relation"):
        lhs, rhs = condition.args
        if x is lhs or x is rhs or (x in lhs.free) == (x in rhs.free):
            continue
        point = _guess(lhs, rhs, x) if x in lhs.free else _guess(rhs, lhs, x)
        if point is None or inside.gaps(condition) or inside.value(lhs - rhs).coefficients(x):
            continue
        yield "threshold", x, condition, point
