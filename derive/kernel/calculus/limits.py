"""Limits, read off a series. Where a sign is open, each case is taken in turn."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeAlias

from derive.kernel.algebra.factors import canonical
from derive.kernel.algebra.poly import Poly, of, to_term
from derive.kernel.calculus.asymptotics.expansion import Approach, UndefinedError
from derive.kernel.calculus.asymptotics.scales import UnknownSignError
from derive.kernel.calculus.asymptotics.series import ImpreciseError, NoExpansionError
from derive.kernel.integrals.ranges import seal
from derive.kernel.proofs import require
from derive.kernel.rules import RULES, Goal
from derive.kernel.scope import Scope
from derive.kernel.signs.conditions import positivity
from derive.kernel.tables import GAPS, VALUES
from derive.language.binding import contains, instantiate
from derive.language.functions import Piecewise, provided
from derive.language.logic import Eq, all_of, any_of, finite, negate
from derive.language.terms import FALSE, TRUE, Term, infinity_sign, oo

_MAX_SPLITS = 4  # nested
_SIDES = {"+": 1, "-": -1}

# Conditions, each with the answer where it holds, if one was found.
Cases: TypeAlias = list[tuple[Term, Term | None]]


def by_cases(scope: Scope, answer: Callable[[Scope], Term | None], depth: int = 0) -> Cases:
    """Cases that exclude one another and cover the scope."""
    try:
        return [(TRUE, answer(scope))]
    except UnknownSignError as error:
        poly = error.poly
    if depth == _MAX_SPLITS or scope.gaps(to_term(poly)):
        return [(TRUE, None)]
    above = positivity(scope, poly)
    signs = {"<=": above, ">=": positivity(scope, -poly), "!=": Eq(*above.args)}
    return [
        (all_of([condition, further]), found)
        for excluded, condition in signs.items()
        if not scope.has_sign(poly, excluded)
        for further, found in by_cases(scope.assume(condition).refreshed(), answer, depth + 1)
    ]


def ask(scope: Scope, limit: Term, question: Callable[[Term, Approach], Term]) -> Term | None:
    """The answer about the body of a one-sided limit, by a series whose order a hint gives.

    The limit's variable must be fresh.
    """
    body, x, target = limit.args

    def by_order(order: int) -> Term | Exception | None:
        require(isinstance(order, int) and order > 0, "a series has a positive order")
        try:
            return question(body, Approach(scope, x, target, _SIDES[limit.data], order))
        except ImpreciseError:
            return None
        except (UnknownSignError, UndefinedError) as error:
            return error  # an answer too, so its hint is kept

    with suppress(NoExpansionError):
        answer = scope.first(("expansion", limit), {"asymptotic expansion": by_order})
        if isinstance(answer, Exception):
            raise answer
        return answer
    return None


def _tendency(body: Term, near: Approach) -> Term:
    series = near(body)
    if side := series.escape():
        return oo if side > 0 else -oo
    return to_term(canonical(series.parts()[1]))


def _limit_in(term: Term, scope: Scope) -> Term | None:
    """An infinity, or a term that is the limit wherever it is defined."""
    x, target = scope.fresh(term.args[1], term), term.args[2]
    sides = (Term("limit", (instantiate(term, x), x, target), side) for side in term.data)
    try:
        first, *others = (ask(scope, side, _tendency) for side in sides)
    except UndefinedError as error:
        return provided(0, finite(error.part) & FALSE)
    if not others or others[0] is first:
        return first
    if first is None or others[0] is None or infinity_sign(first) or infinity_sign(others[0]):
        return None
    return provided(first, Eq(first, others[0]))


def _cases(scope: Scope, term: Term) -> Cases:
    target = term.args[2]
    is_sequence = term.args[1].data.kind == "integer"
    if not infinity_sign(target) and (is_sequence or scope.gaps(target)):
        return [(TRUE, None)]
    return scope.remember(("limit", term), lambda: by_cases(scope, partial(_limit_in, term)))


def _finite_cases(scope: Scope, term: Term) -> list[tuple[Term, Term]]:
    return [
        (value, condition)
        for condition, value in _cases(scope, term)
        if value is not None and not infinity_sign(value)
    ]


def _sealed(scope: Scope, limit: Term) -> Term:
    x = scope.fresh(limit.args[1], limit)
    return seal("limit", instantiate(limit, x), x, limit.args[2], data=limit.data)


@GAPS.on("limit")
def _unless_assumed(scope: Scope, term: Term) -> list[Term]:
    """An assumed limit exists whatever its variable is called."""
    assumed = (other for other in scope.defined if other.op == "limit")
    if any(_sealed(scope, other) is _sealed(scope, term) for other in assumed):
        return []
    return _limit_gaps(scope, term)


def _limit_gaps(scope: Scope, term: Term) -> list[Term]:
    if not infinity_sign(term.args[2]) and (gaps := scope.gaps(term.args[2])):
        return gaps
    if not (found := _finite_cases(scope, term)):
        return [finite(term)]
    if len(found) < len(_cases(scope, term)):
        return scope.needs(_union([condition for _, condition in found])) or [finite(term)]
    gaps = scope.gaps(_joined(found))
    return [gap if gap.free or contains(gap, "apply") else finite(term) for gap in gaps]


def _union(conditions: list[Term]) -> Term:
    match conditions:
        case [Term("relation", sides, "<" | ">" as sign), Term("relation", others, "=")]:
            if set(sides) == set(others):
                return Term("relation", sides, f"{sign}=")
        case [Term("relation", sides, "<" | ">"), Term("relation", others, "<" | ">")]:
            if set(sides) == set(others):
                return negate(Eq(*sides))
    return any_of(conditions)


def _joined(cases: list[tuple[Term, Term]]) -> Term:
    *others, (last, _) = cases
    return Piecewise(*others, (last, TRUE)) if others else last


@VALUES.on("limit")
def _limit(scope: Scope, term: Term) -> Poly:
    if not _limit_gaps(scope, term):
        return scope.value(_joined(_finite_cases(scope, term)))
    return of(_sealed(scope, term))


def _is_said_to_diverge(scope: Scope, limit: Term, side: int) -> bool:
    for fact in (fact for fact in scope.facts if fact.op == "relation" and fact.data == "="):
        other, end = sorted(fact.args, key=lambda part: abs(infinity_sign(part)))
        if other.op == "limit" and infinity_sign(end) == side and other.data == limit.data:
            x = scope.fresh(limit.args[1], limit, other)
            is_alike = other.args[2] is limit.args[2] and other.args[1].data.kind == x.data.kind
            if is_alike and scope.about(x).establishes(
                Eq(instantiate(other, x), instantiate(limit, x))
            ):
                return True
    return False


def diverges(scope: Scope, limit: Term, side: int) -> bool:
    """Whether the limit is ∞, for side 1, or -∞, for side -1."""
    if _is_said_to_diverge(scope, limit, side):
        return True
    values = (value for _, value in _cases(scope, limit))
    return all(value is not None and infinity_sign(value) == side for value in values)


@RULES.on("divergence")
def _divergence(goal: Goal) -> list[Goal]:
    """A limit is ∞ or -∞. This is the one place where an infinity counts as a value."""
    formula = goal.formula
    require(formula.op == "relation" and formula.data == "=", "it is not an equation")
    term, end = sorted(formula.args, key=lambda side: abs(infinity_sign(side)))
    require(term.op == "limit" and infinity_sign(end), "it does not say that a limit is infinite")
    require(diverges(goal.scope, term, infinity_sign(end)), "could not show that {}", formula)
    return []
