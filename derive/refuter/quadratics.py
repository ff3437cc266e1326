"""Whether an inequality of degree two holds for all real values, in exact arithmetic.

So a quadratic function can stand for one that is assumed convex, or to have a Lipschitz gradient.
"""

from functools import cache, reduce
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from derive.budget import Cost, count
from derive.evaluation.balls import Undecided
from derive.language.binding import subterms
from derive.language.terms import Term, half, number, product
from derive.refuter.differentiation import formula_for
from derive.refuter.values import Values

Polynomial: TypeAlias = Any  # an fmpq_mpoly in the quantified variables


def holds_everywhere(formula: Term, value: Values) -> bool:
    """For P ≤ Q and c·√P ≤ d·√Q under `forall`s. Raises `Undecided` for anything else."""
    variables: list[Term] = []
    while formula.op == "forall" and formula.args[1].data.kind == "real":
        formula, x = formula.args
        variables.append(x)
    if any(x.data.indices for x in variables) or len(set(variables)) < len(variables):
        raise Undecided
    if formula.op != "relation" or formula.data not in ("<=", ">="):
        raise Undecided
    roots = [_as_root(side, variables, value) for side in formula.args]
    parts = [root for root in roots if root is not None]
    if len(parts) < 2:
        parts = [_expanded(side, variables, value) for side in formula.args]
    lower, upper = parts if formula.data == "<=" else parts[::-1]
    return _is_nonnegative(upper - lower)


def _as_root(side: Term, variables: list[Term], value: Values) -> Polynomial | None:
    """The square of c·√P or c·|P|, if the side is defined and not negative everywhere."""
    factors = side.args if side.op == "mul" else (side,)
    moving = [factor for factor in factors if not factor.free.isdisjoint(variables)]
    match moving:
        case [Term("pow", (square, exponent))] if exponent is half:
            pass
        case [Term("abs", (inner,))]:
            square = inner * inner
        case _:
            return None
    scale = _exact(product([factor for factor in factors if factor not in moving]), value)
    radicand = _expanded(square, variables, value)
    if scale < 0 or not _is_nonnegative(radicand):
        raise Undecided
    return scale * scale * radicand


def _exact(term: Term, value: Values) -> fmpq:
    if type(found := value(term)) is not fmpq:
        raise Undecided
    return found


def _expanded(term: Term, variables: list[Term], value: Values) -> Polynomial:
    ring = fmpq_mpoly_ctx.get(("x", len(variables)))

    @cache
    def visit(part: Term) -> Polynomial:
        count(Cost.STEP)
        if part in variables:
            return ring.gen(variables.index(part))
        if part.free.isdisjoint(variables):
            return ring.constant(_exact(part, value))
        match part:
            case Term("add", args):
                return sum(map(visit, args))
            case Term("mul", args):
                return reduce(_times, map(visit, args))
            case Term("neg", (inner,)):
                return -visit(inner)
            case Term("div", (above, below)) if below.free.isdisjoint(variables):
                return visit(1 / below) * visit(above)
            case Term("pow", (base, Term("number") as n)) if n.data in (1, 2):
                return reduce(_times, [visit(base)] * int(n.data))
            case Term("derivative", (body, t, _)) if _is_polynomial(body, t):
                return visit(formula_for(part))
        raise Undecided

    return visit(term)


def _is_polynomial(body: Term, t: Term) -> bool:
    """If so, it is differentiable everywhere."""
    return all(
        part.op in ("symbol", "add", "mul", "neg")
        or (part.op == "pow" and part.args[1] is number(2))
        for part in subterms(body)
        if t in part.free
    )


def _times(one: Polynomial, other: Polynomial) -> Polynomial:
    if (found := one * other).total_degree() > 2:
        raise Undecided
    return found


def _is_nonnegative(quadratic: Polynomial) -> bool:
    """Whether its matrix, with a row for the constant 1, is positive semidefinite."""
    size = 1 + quadratic.context().nvars()
    rows = [[fmpq(0)] * size for _ in range(size)]
    for exponents, c in quadratic.terms():
        places = [place for place, n in enumerate(exponents, 1) for _ in range(n)]
        i, j = (0, 0, *places)[-2:]
        rows[i][j] += c / 2
        rows[j][i] += c / 2
    while rows:
        (pivot, *first), *others = rows
        if pivot < 0 or (pivot == 0 and any(first)):
            return False
        rows = [
            [x - row[0] * y / (pivot or 1) for x, y in zip(row[1:], first, strict=True)]
            for row in others
        ]
    return True
