"""A body as a plain formula in its variable, ready for quadrature or expansion."""

from contextlib import suppress
from functools import cache, lru_cache

from flint import fmpq

from derive.evaluation.balls import Undecided, Undefined
from derive.language.binding import instantiate
from derive.language.functions import exp, log
from derive.language.terms import BINDERS, ONE, ZERO, Term, number, product, total
from derive.refuter.differentiation import formula_for, needs_neighbourhood
from derive.refuter.moments import by_moments, gathered
from derive.refuter.values import Values

_LONGEST = 40


def whole(term: Term, value: Values) -> int:
    found = value(term)
    if type(found) is not fmpq or found.q != 1:
        raise Undecided
    return int(found.p)


def index_range(first: Term, last: Term, value: Values, longest: int) -> range:
    """Conventions differ on a range that runs backwards, so nothing is said of one."""
    start, stop = whole(first, value), whole(last, value) + 1
    if not 0 <= stop - start <= longest:
        raise Undecided
    return range(start, stop)


def written_out(term: Term, value: Values) -> Term:
    """A short finite sum or product, term by term."""
    indices = index_range(term.args[2], term.args[3], value, _LONGEST)
    value.budget.spend(len(indices))
    return (total if term.op == "sum" else product)([instantiate(term, number(i)) for i in indices])


def flatten(body: Term, x: Term, value: Values) -> Term:
    """No binder in the result mentions x. Where the result is defined, it equals `body`."""

    @cache
    def visit(term: Term) -> Term:
        if x not in term.free:
            return term
        if term.op == "derivative" and not needs_neighbourhood(term):
            return visit(formula_for(term))
        if term.op in ("sum", "product") and x not in term.args[2].free | term.args[3].free:
            with suppress(Undecided):
                return visit(written_out(term, value))
        if term.op in ("integral", "sum") and (formula := by_moments(term)) is not None:
            return visit(gathered(formula, x))
        if term.op in BINDERS:
            raise Undecided
        args = tuple(map(visit, term.args))
        if term.op == "log":  # a ball around a steep exponential reaches below zero
            exponent, rest = _exponential_part(args[0])
            return log(rest) if exponent is ZERO else exponent + log(rest)
        if term.op == "pow" and x in args[1].free:  # a ball around log(exp(1)) cancels nothing
            exponent, rest = _exponential_part(args[0])
            if exponent is not ZERO:
                return exp(exponent * args[1]) * rest ** args[1]
        return term.with_args(args)

    try:
        return visit(body)
    except Undefined:  # perhaps in a case that never applies
        raise Undecided from None


@lru_cache(maxsize=1024)
def _exponential_part(term: Term) -> tuple[Term, Term]:
    """`exponent` and `rest` such that term = exp(exponent) · rest."""
    if term.op == "exp":
        return term.args[0], ONE
    if term.op == "provided":
        exponent, rest = _exponential_part(term.args[0])
        return exponent, Term("provided", (rest, term.args[1]))
    if term.op not in ("mul", "div"):
        return ZERO, term
    exponents, rests = zip(*map(_exponential_part, term.args), strict=True)
    if term.op == "div" and exponents[1] is not ZERO:
        exponents = exponents[0], -exponents[1]
    return total([u for u in exponents if u is not ZERO]), Term(term.op, rests)
