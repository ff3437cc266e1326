"""Assumptions that one point cannot settle: `forall`, `finite` and `dominated`."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache, reduce
from typing import TypeAlias

from flint import arb, fmpq

from derive.evaluation.balls import Undecided, Undefined
from derive.language.binding import substitute, subterms
from derive.language.logic import ALLOWED_SIGNS, conjuncts
from derive.language.terms import Term
from derive.refuter.expansion import Expansion
from derive.refuter.flattening import flatten, index_range
from derive.refuter.limits import slope_nearby
from derive.refuter.quadratics import holds_everywhere
from derive.refuter.values import Values

Signs: TypeAlias = frozenset[int]
ANY, POSITIVE = frozenset({-1, 0, 1}), frozenset({1})
_HORIZON, _INTERVALS = 16, 200


def _plus(a: Signs, b: Signs) -> Signs:
    pairs = [(i, j) for i in a for j in b]
    return ANY if any(i * j < 0 for i, j in pairs) else frozenset(i or j for i, j in pairs)


def _times(a: Signs, b: Signs) -> Signs:
    return frozenset(i * j for i in a for j in b)


def _over(a: Signs, b: Signs) -> Signs:
    if 0 in b:
        raise Undecided
    return _times(a, b)


_ALWAYS = dict.fromkeys(("exp", "cosh", "erfc"), POSITIVE) | dict.fromkeys(("sin", "cos"), ANY)
_KEEPS_SIGN = ("sign", "sinh", "tanh", "atan", "asinh", "erf")
_FOLDS = {"add": _plus, "mul": _times, "div": _over}


def signs(term: Term, variables: Mapping[Term, Signs], value: Values) -> Signs:
    """The signs that a term can take as `variables` take theirs. It is defined throughout."""

    @cache
    def visit(part: Term) -> Signs:
        if part in variables:
            return variables[part]
        if part.free.isdisjoint(variables):
            x = value(part)
            return frozenset(s for s, no in ((-1, x >= 0), (0, x != 0), (1, x <= 0)) if not no)
        if part.op in _FOLDS:
            return reduce(_FOLDS[part.op], map(visit, part.args))
        if part.op in (*_ALWAYS, *_KEEPS_SIGN, "neg", "abs"):
            inner = visit(part.args[0])
            if part.op in ("neg", "abs"):
                return frozenset(-s if part.op == "neg" else abs(s) for s in inner)
            return _ALWAYS.get(part.op, inner)
        if part.op == "pow":
            base, exponent = visit(part.args[0]), part.args[1]
            if base == POSITIVE and visit(exponent):
                return POSITIVE
            if exponent.op == "number" and exponent.data > 0 and exponent.data % 1 == 0:
                return base if exponent.data % 2 else frozenset(map(abs, base))
        raise Undecided

    return visit(term)


def bounded_range(quantified: Term) -> tuple[Term, Term, Term] | None:
    """(condition, first, last) of a `forall` over finitely many integers."""
    body, index = quantified.args
    if index.data.kind == "integer" and body.op == "implies":
        match conjuncts(body.args[0]):
            case [Term("relation", (first, i), "<="), Term("relation", (j, last), "<=")]:
                if i is index is j and index not in first.free | last.free:
                    return body.args[1], first, last
    return None


def forall(term: Term, value: Values) -> bool:
    body, x = term.args
    if bounds := bounded_range(term):
        indices = index_range(bounds[1], bounds[2], value, value.budget.longest_sum)
        value.budget.spend(len(indices))
        return all(value.bind(x, fmpq(i))(bounds[0]) for i in indices)
    if x.data.indices:
        raise Undecided
    with suppress(Undecided):
        if _by_signs(term, {}, value):
            return True
    with suppress(Undecided):
        return holds_everywhere(term, value)
    if not value.bind(x, fmpq(0))(body):
        return False
    return _by_covering(flatten(body, x, value), x, value)


def _by_signs(formula: Term, variables: dict[Term, Signs], value: Values) -> bool:
    match formula:
        case Term("forall", (body, x)):
            return _by_signs(body, variables | {x: ANY}, value)
        case Term("and", parts):
            return all(_by_signs(part, variables, value) for part in parts)
        case Term("relation", (left, right), relation):
            return signs(left - right, variables, value) <= ALLOWED_SIGNS[relation]
        case Term("implies", (premise, Term("finite", (term,)))):
            return all(map(_is_entire, subterms(premise, term)))
    return False


def _is_entire(part: Term) -> bool:
    """Whether it is defined and smooth everywhere, if its arguments are."""
    if part.op == "pow":
        return part.args[1].op == "number" and part.args[1].data % 1 == 0 < part.args[1].data
    return part.op in ("and", "relation", "number", "symbol", "add", "neg", "mul", "derivative")


def _by_covering(condition: Term, x: Term, value: Values) -> bool:
    """Cover the line with two tails and finitely many balls, on each of which it holds."""
    for tail in (condition, substitute(condition, {x: -x})):
        if not Expansion(x, _HORIZON, value).holds(tail):
            return False
    pending = [(fmpq(0), fmpq(_HORIZON))]
    for _ in range(_INTERVALS):
        if not pending:
            return True
        centre, radius = pending.pop()
        value.budget.spend(1)
        with suppress(Undecided):
            if value.bind(x, arb(centre) + arb(0, radius))(condition):
                continue
            if x.data.kind == "real":
                return False
        pending += [(centre - radius / 2, radius / 2), (centre + radius / 2, radius / 2)]
    raise Undecided


def finite(term: Term, value: Values) -> bool:
    try:
        value.absolute(term)(term.args[0])
    except Undefined:
        return False
    if value.presumed:
        raise Undecided
    return True


def dominated(term: Term, value: Values) -> bool:
    derivative = term.args[0]
    body, parameter, at = derivative.args
    for part in subterms(body):
        if part.op == "integral" and parameter in part.args[2].free | part.args[3].free:
            return False
    value = value.absolute(term)
    value.bind(parameter, value(at))(body)
    slope_nearby(derivative, value)
    return True
