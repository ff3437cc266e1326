"""Numbers, symbols and the four operations."""

from derive.kernel.algebra.factors import canonical, whole_power
from derive.kernel.algebra.poly import Poly, add_all, constant, multiply_all, of, to_term
from derive.kernel.scope import Scope
from derive.kernel.tables import DOMAINS, VALUES
from derive.language.logic import Ne, all_of, is_integer
from derive.language.terms import Term, half


def argument(scope: Scope, term: Term) -> Term:
    """The form in which a term stands inside an atom."""
    return to_term(canonical(scope.value(term)))


def power_of(scope: Scope, term: Term, exponent: int) -> Poly:
    """Products are raised factor by factor, which spares expanding and factoring them again."""
    match term:
        case Term("mul", factors):
            return multiply_all(power_of(scope, factor, exponent) for factor in factors)
        case Term("pow", (base, Term("number") as n)) if n.data.denominator == 1:
            return power_of(scope, base, int(n.data) * exponent)
        case Term("pow", (base, n)) if n is half and exponent % 2 == 0:
            return power_of(scope, base, exponent // 2)
    return whole_power(scope.value(term), exponent)


@VALUES.on("number", "decimal")
def _number(scope: Scope, term: Term) -> Poly:
    return constant(term.data)


@VALUES.on("symbol", "constant")
def _symbol(scope: Scope, term: Term) -> Poly:
    return of(term)


@VALUES.on("index")
def _index(scope: Scope, term: Term) -> Poly:
    return of(Term("index", (term.args[0], *(argument(scope, arg) for arg in term.args[1:]))))


@DOMAINS.on("index")
def _index_domain(term: Term) -> Term:
    return all_of(map(is_integer, term.args[1:]))


@VALUES.on("add")
def _add(scope: Scope, term: Term) -> Poly:
    return add_all(map(scope.value, term.args))


@VALUES.on("neg")
def _neg(scope: Scope, term: Term) -> Poly:
    return -scope.value(term.args[0])


@VALUES.on("mul")
def _mul(scope: Scope, term: Term) -> Poly:
    return multiply_all(map(scope.value, term.args))


@VALUES.on("div")
def _div(scope: Scope, term: Term) -> Poly:
    return scope.value(term.args[0]) * power_of(scope, term.args[1], -1)


@DOMAINS.on("div")
def _div_domain(term: Term) -> Term:
    return Ne(term.args[1], 0)


@VALUES.on("group", "radicand")
def _transparent(scope: Scope, term: Term) -> Poly:
    return scope.value(term.args[0])
