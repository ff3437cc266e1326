"""Whether an inequality of degree two holds for all real values, in exact arithmetic.

So a quadratic function can stand for one that is assumed convex, or to have a Lipschitz gradient.
"""

from __future__ import annotations

from functools import cache, reduce
from typing import TYPE_CHECKING, TypeAlias

from flint import fmpq

from derive.budget import Cost, count
from derive.evaluation.balls import Undecided
from derive.language.binding import substitute, subterms
from derive.language.terms import Term, half, product
from derive.refuter.differentiation import differentiate

if TYPE_CHECKING:
    from derive.refuter.evaluator import Evaluator

# By the places of a monomial's variables, counted from 1 and in rising order.
Polynomial: TypeAlias = dict[tuple[int, ...], fmpq]


def holds_everywhere(formula: Term, value: Evaluator) -> bool:
    """For P ≤ Q and c·√P ≤ d·√Q under `forall`s. Raises `Undecided` for anything else."""
    variables: list[Term] = []
    while formula.op == "forall" and formula.args[1].data.kind == "real":
        formula, x = formula.args
        variables.append(x)
    if any(x.data.indices for x in variables) or len(set(variables)) < len(variables):
        raise Undecided
    if formula.op != "relation" or formula.data not in ("<=", ">="):
        raise Undecided
    sides = [_as_root(side, variables, value) for side in formula.args]
    if all(side is not None for side in sides):
        parts = [side for side in sides if side is not None]
    else:
        parts = [_expanded(side, variables, value) for side in formula.args]
    lower, upper = parts if formula.data == "<=" else parts[::-1]
    return _is_nonnegative(_plus(upper, _times({(): fmpq(-1)}, lower)), len(variables))


def _as_root(side: Term, variables: list[Term], value: Evaluator) -> Polynomial | None:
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
    if scale < 0 or not _is_nonnegative(radicand, len(variables)):
        raise Undecided
    return _times({(): scale * scale}, radicand)


def _exact(term: Term, value: Evaluator) -> fmpq:
    if type(number := value(term)) is not fmpq:
        raise Undecided
    return number


def _expanded(term: Term, variables: list[Term], value: Evaluator) -> Polynomial:
    @cache
    def visit(part: Term) -> Polynomial:
        count(Cost.STEP)
        if part in variables:
            return {(1 + variables.index(part),): fmpq(1)}
        if part.free.isdisjoint(variables):
            return _plus({}, {(): _exact(part, value)})
        match part:
            case Term("add" | "mul", args):
                return reduce(_plus if part.op == "add" else _times, map(visit, args))
            case Term("neg", (inner,)):
                return _times({(): fmpq(-1)}, visit(inner))
            case Term("div", (above, below)) if below.free.isdisjoint(variables):
                return _times(visit(1 / below), visit(above))
            case Term("pow", (base, Term("number") as n)) if n.data in (1, 2):
                return reduce(_times, [visit(base)] * int(n.data))
            case Term("derivative", (body, t, at)):
                return visit(_slope(body, t, at))
        raise Undecided

    return visit(term)


def _slope(body: Term, t: Term, at: Term) -> Term:
    """Of a polynomial, which is differentiable everywhere."""
    for part in subterms(body):
        is_power = part.op == "pow" and part.args[1].op == "number" and part.args[1].data == 2
        if t in part.free and not is_power and part.op not in ("symbol", "add", "mul", "neg"):
            raise Undecided
    return substitute(differentiate(body, t) + 0 * body, {t: at})


def _plus(one: Polynomial, other: Polynomial) -> Polynomial:
    sums = {key: one.get(key, 0) + other.get(key, 0) for key in one | other}
    return {key: number for key, number in sums.items() if number}


def _times(one: Polynomial, other: Polynomial) -> Polynomial:
    result: Polynomial = {}
    for left, a in one.items():
        for right, b in other.items():
            if len(key := tuple(sorted(left + right))) > 2:
                raise Undecided
            result[key] = result.get(key, 0) + a * b
    return _plus(result, {})


def _is_nonnegative(quadratic: Polynomial, size: int) -> bool:
    """Whether its matrix, with a row for the constant 1, is positive semidefinite."""
    rows = [[fmpq(0)] * (size + 1) for _ in range(size + 1)]
    for key, number in quadratic.items():
        i, j = (0, 0, *key)[-2:]
        rows[i][j] += number / 2
        rows[j][i] += number / 2
    while rows:
        (pivot, *first), *others = rows
        if pivot < 0 or (pivot == 0 and any(first)):
            return False
        rows = [
            [x - row[0] * y / (pivot or 1) for x, y in zip(row[1:], first, strict=True)]
            for row in others
        ]
    return True
