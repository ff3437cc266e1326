"""Integrals, series and limits that the kernel can evaluate, which spares the quadrature."""

from dataclasses import replace

from derive.evaluation.balls import precision
from derive.kernel import closed_form
from derive.language.binding import contains, fresh, instantiate, subterms, transform
from derive.language.logic import conjuncts, within
from derive.language.terms import BINDERS, ZERO, Term, infinity_sign
from derive.refuter.budget import BITS, Budget
from derive.refuter.differentiation import needs_neighbourhood
from derive.refuter.evaluator import Evaluator
from derive.refuter.problems import Problem
from derive.refuter.roots import rational
from derive.refuter.trials import Point
from derive.refuter.zeros import is_zero


def has_regimes(problem: Problem) -> bool:
    """Whether a parameter of an integral is a min or a max, which is slow to treat symbolically."""
    return any(
        part.op in ("min", "max") and part.free <= binder.free
        for binder in subterms(problem.lhs, problem.rhs)
        if binder.op == "integral"
        for part in subterms(binder.args[0])
    )


def with_closed_forms(problem: Problem, budget: Budget) -> Problem:
    """The same problem, at every point that its facts allow."""
    if not problem.has_binders:
        return problem
    facts = [fact for fact in problem.facts if not contains(fact, *BINDERS)]
    lhs, rhs = (_closed(side, facts, budget) for side in (problem.lhs, problem.rhs))
    return replace(problem, lhs=lhs, rhs=rhs)


def with_closed_forms_at(point: Point, problem: Problem, budget: Budget) -> Problem:
    """The same problem, at this point alone."""
    there = problem.with_values({x: rational(number) for x, number in point.items()})
    lhs, rhs = (_closed(side, [], budget) for side in (there.lhs, there.rhs))
    return replace(problem, lhs=lhs, rhs=rhs)


def with_exact_zeros_at(point: Point, problem: Problem, budget: Budget) -> Problem:
    """The same problem at this point, with 0 for each sum or difference that is exactly 0."""
    if problem.has_binders or problem.has_decimals:
        return problem
    value = Evaluator(point, budget)

    def exact(term: Term) -> Term:
        if term.op == "relation" and is_zero(term.args[0] - term.args[1], value):
            return Term("relation", (ZERO, ZERO), term.data)
        return ZERO if term.op in ("add", "sin", "cos", "log") and is_zero(term, value) else term

    with precision(BITS):
        lhs, rhs, *facts = (transform(t, exact) for t in (problem.lhs, problem.rhs, *problem.facts))
        rhs = lhs if is_zero(lhs - rhs, value) else rhs
    return replace(problem, lhs=lhs, rhs=rhs, facts=tuple(facts))


def _closed(side: Term, facts: list[Term], budget: Budget) -> Term:
    # A closed form would hide the decimals, whose rounding a witness must survive.
    if contains(side, "decimal"):
        return side
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if budget.is_spent or not (needs_neighbourhood(term) or contains(term, "limit")):
            return term
        if term not in done:
            if term.op not in BINDERS:
                done[term] = Term(term.op, tuple(map(visit, term.args)), term.data)
            elif (found := closed_form(term, facts)) is not None:
                done[term] = found
            else:
                done[term] = _closed_inside(term, facts, budget)
        return done[term]

    return visit(side)


def _closed_inside(binder: Term, facts: list[Term], budget: Budget) -> Term:
    body, variable, *rest = binder.args
    if not contains(body, *BINDERS):
        return binder
    x = fresh(variable, binder.free.union(*(fact.free for fact in facts)))
    if binder.op in ("sum", "product"):
        facts = [*facts, *conjuncts(within(x, rest[0], rest[1], "<="))]
    elif binder.op == "integral" and (infinity_sign(rest[0]) < 0 or infinity_sign(rest[1]) > 0):
        facts = [*facts, *conjuncts(within(x, rest[0], rest[1], "<"))]  # the ends are in order
    return Term(binder.op, (_closed(instantiate(binder, x), facts, budget), x, *rest), binder.data)
