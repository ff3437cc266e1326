"""A condition on a monotone function of the variable, as a condition on the variable."""

from derive.kernel.lemmas import lemma
from derive.kernel.operators.ranges import enter
from derive.kernel.scope import Scope
from derive.language.binding import contains, substitute, subterms, transform
from derive.language.functions import atan, exp, log, tan
from derive.language.logic import Eq, relation, within
from derive.language.terms import BINDERS, ONE, ZERO, Term, product, total

THRESHOLD = lemma(
    "Threshold of a monotone function",
    r"h(x) \le h(c) \iff x \le c",
    "For x and c in an interval on which h′ > 0. The order is reversed if h′ < 0.",
)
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


def _solved(inside: Scope, condition: Term, x: Term, lower: Term, upper: Term) -> Term | None:
    lhs, rhs = condition.args
    if x is lhs or x is rhs or (x in lhs.free) == (x in rhs.free):
        return None
    point = _guess(lhs, rhs, x) if x in lhs.free else _guess(rhs, lhs, x)
    if point is None or inside.gaps(condition) or inside.value(lhs - rhs).coefficients(x):
        return None
    is_root = Eq(substitute(lhs - rhs, {x: point}), 0)
    if not (inside.establishes(within(point, lower, upper, "<")) and inside.establishes(is_root)):
        return None
    slope = Term("derivative", (lhs - rhs, x, x), "d")
    if inside.establishes(slope > 0):
        return relation(x, condition.data, point)
    return relation(point, condition.data, x) if inside.establishes(slope < 0) else None


def straightened(scope: Scope, integral: Term) -> Term | None:
    """The same integrand at every point, with one condition solved for the variable."""
    if not contains(integral.args[0], "relation"):
        return None
    inside, x, body = enter(scope, integral)
    if contains(body, *BINDERS):
        return None
    conditions = (part for part in subterms(body) if part.op == "relation")
    pairs = ((part, _solved(inside, part, x, *integral.args[2:])) for part in conditions)
    condition, solved = next((pair for pair in pairs if pair[1] is not None), (None, None))
    if solved is None:
        return None
    scope.uses(THRESHOLD)
    plain = transform(body, lambda part: solved if part is condition else part)
    return Term("integral", (plain, x, *integral.args[2:]))
