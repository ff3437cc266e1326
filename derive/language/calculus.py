"""Derivatives, integrals, sums, products and limits."""

from functools import cache

from derive.errors import InputError
from derive.language.binding import all_symbols, fresh, substitute
from derive.language.functions import Piecewise, provided
from derive.language.logic import Eq, finite, rebind
from derive.language.symbols import as_symbol, integer
from derive.language.terms import (
    BINDERS,
    ZERO,
    Kind,
    Operand,
    Term,
    Variable,
    as_term,
    infinity_sign,
    oo,
    product,
)


def _over_range(op: str, kind: Kind, body: Operand, limits: Operand) -> Term:
    if not isinstance(limits, tuple) or len(limits) != 3:
        raise InputError(f"a {op} takes its limits as (variable, lower, upper)")
    inner, variable = rebind(as_term(body), as_symbol(limits[0]), kind)
    return Term(op, (inner, variable, as_term(limits[1]), as_term(limits[2])))


def Sum(body: Operand, limits: Operand) -> Term:
    """The sum over the integers of (index, first, last). It is 0 when last = first - 1."""
    return _over_range("sum", "integer", body, limits)


def Product(body: Operand, limits: Operand) -> Term:
    """The product over the integers of (index, first, last). It is 1 when last = first - 1."""
    return _over_range("product", "integer", body, limits)


def Integral(body: Operand, limits: Operand) -> Term:
    """The integral over (x, lower, upper) or, given a symbol alone, over its whole space."""
    if isinstance(limits, tuple):
        return _over_range("integral", "real", body, limits)
    variable = as_symbol(limits)
    if variable.shape:
        return Term("volume", (as_term(body), variable))
    if variable.data.kind == "point":
        return Term("measure", (as_term(body), variable))
    whole = (variable, -oo, oo)
    return Sum(body, whole) if variable.data.kind == "integer" else Integral(body, whole)


def Derivative(body: Operand, variable: Operand, at: Operand = None) -> Term:
    """The two-sided derivative in a symbol, there or at the point `at`, or in a member `x[k]`."""
    return _derivative(body, variable, at, "d")


def Grad(body: Operand, variable: Operand, at: Operand = None) -> Term:
    """A derivative that prints as ∇."""
    return _derivative(body, variable, at, "nabla")


def _derivative(body: Operand, variable: Operand, at: Operand, style: str) -> Term:
    member = as_term(variable)
    if member.op == "index" and member.args[0].data.kind in ("real", "matrix"):
        if at is not None:
            raise InputError(f"a derivative in `{member}` is taken at `{member}` itself")
        if member.shape:
            return _along(as_term(body), member, style)
        return Term("partial", (as_term(body), member), style)
    symbol = as_symbol(variable)
    if symbol.data.kind not in ("real", "matrix"):
        raise InputError(f"cannot differentiate in `{symbol}`: it is not a real variable")
    return Term("derivative", (as_term(body), symbol, symbol if at is None else as_term(at)), style)


def kronecker(i: Operand, j: Operand) -> Term:
    return Piecewise((1, Eq(i, j)), (0, True))


def along_member(partial: Term) -> Term:
    """The derivative in x[k] is that at t = 0, once x[i] has gained t wherever i = k."""
    body, member = partial.args
    return provided(_along(body, member, "d"), finite(member))


def _along(body: Term, member: Term, style: str) -> Term:
    family, *indices = member.args
    taken = all_symbols(body, member)
    t = fresh(Term("symbol", family.args, Variable("t", family.data.kind)), taken)
    # These stand for k until the end, as a sum in the body may have an index of the same name.
    holes = [fresh(integer(f"k{place}"), taken) for place in range(len(indices))]

    @cache
    def moved(part: Term) -> Term:
        if family not in part.free or part.op == "stop_gradient":
            return part
        if part is family:
            raise InputError(f"cannot differentiate in `{member}`, as `{family}` is used whole")
        is_member = part.op == "index" and part.args[0] is family
        kept = 2 if part.op in BINDERS and part.args[1] is family else int(is_member)
        same = part.with_args((*part.args[:kept], *map(moved, part.args[kept:])))
        return same + t * product(list(map(kronecker, same.args[1:], holes))) if is_member else same

    shifted = substitute(moved(body), dict(zip(holes, indices, strict=True)))
    return Term("derivative", (shifted, t, 0 * member if member.shape else ZERO), style)


def Limit(body: Operand, variable: Operand, target: Operand, side: str = "+-") -> Term:
    """The limit from above ("+"), below ("-") or both. An integer variable gives a sequence."""
    if side not in ("+", "-", "+-"):
        raise InputError(f"the side of a limit is '+', '-' or '+-', not {side!r}")
    inner, symbol, end = as_term(body), as_symbol(variable), as_term(target)
    if infinity_sign(end):
        side = "-" if infinity_sign(end) > 0 else "+"
    else:
        inner, symbol = rebind(inner, symbol, "real")
    return Term("limit", (inner, symbol, end), side)


def dominated(integral: Operand, parameter: Operand) -> Term:
    """The hypothesis of Leibniz's rule for an integral or an expectation.

    Near the parameter's value the integral is finite, its range is fixed, and the derivative of
    its integrand exists and is bounded by one integrable function.
    """
    return Term("dominated", (Derivative(integral, parameter),))
