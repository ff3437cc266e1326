"""Other forms of the sums in a formula. The kernel proves each for every length.

A sum of exponentials is shifted by its `largest` exponent, and a `centred` exponent is the
difference. The search takes both for plain symbols, so what it finds holds for any shift.
"""

from collections.abc import Iterator, Sequence

from derive.codegen.accuracy import proofs
from derive.codegen.accuracy.operations import leaves, replaced
from derive.codegen.accuracy.problems import unnamed
from derive.language.binding import contains, substitute, subterms, transform
from derive.language.functions import exp, log
from derive.language.symbols import real
from derive.language.terms import Term

_SHIFT = real("the shift of a sum")


def rearrangements(value: Term, assumptions: Sequence[Term]) -> list[Term]:
    """`value`, and then forms of it that are ever safer from overflow."""
    moved = transform(value, lambda part: _moved_inside(part, assumptions))
    # For each exponent, as a sum: those of sums that may overflow where the value does not.
    exponents: list[Term] = []
    for one in _scale_free_sums(moved):
        steep = _exponential(one)
        if steep is not None and not any(_at(other, one) is steep.args[0] for other in exponents):
            exponents.append(_with_body(one, steep.args[0]))
    in_logs, shifted = moved, moved
    for exponent in exponents:
        in_logs = _in_logs(in_logs, exponent)
        shifted = _shifted(shifted, exponent, assumptions)
    return list(dict.fromkeys([value, moved, in_logs, shifted]))


def products_in_logs(value: Term, assumptions: Sequence[Term]) -> Term:
    """Products of positive factors as sums of logs, in which a factor near 1 keeps its digits."""

    def change(one: Term) -> Term:
        if one.op != "product" or one.shape:
            return one
        logs = _with_body(one, log(one.args[0]))
        return exp(logs) if proofs.is_same(logs, log(one), assumptions) else one

    return transform(value, change)


def _with_body(one: Term, body: Term) -> Term:
    return Term("sum", (body, *one.args[1:]))


def _at(exponent: Term, one: Term) -> Term | None:
    """The exponent at the index of another sum, if that has the same range."""
    is_alike = one.op == "sum" and not one.shape and one.args[2:] == exponent.args[2:]
    return substitute(exponent.args[0], {exponent.args[1]: one.args[1]}) if is_alike else None


def _moved_inside(term: Term, assumptions: Sequence[Term]) -> Term:
    """A constant times a sum, or the logarithm of a product, as a sum."""
    varying = [arg for arg in term.args if arg.free]
    if len(varying) != 1 or term.shape or (term.op == "div" and term.args[1].free):
        return term
    [one] = varying
    if (term.op, one.op) in (("mul", "sum"), ("div", "sum")):
        form = _with_body(one, replaced(term, {one: one.args[0]}))
    elif (term.op, one.op) == ("log", "product"):
        form = _with_body(one, log(one.args[0]))
    else:
        return term
    return form if proofs.is_same(form, term, assumptions) else term


def _scale_free_sums(value: Term) -> Iterator[Term]:
    for part in subterms(value):
        if part.op in ("log", "div", "pow"):
            inside = part.args[part.op == "div"]
            yield from (x for x in subterms(inside) if x.op == "sum" and not x.shape)


def _exponential(one: Term) -> Term | None:
    """The first factor of a sum's body that is the exponential of something with its index."""
    factors = [unnamed(one.args[0])]
    for factor in factors:
        if factor.op == "exp" and one.args[1] in factor.free and not contains(factor, "sum"):
            return factor
        if factor.op in ("mul", "div", "neg"):
            factors += factor.args if factor.op == "mul" else factor.args[:1]
    return None


def _in_logs(value: Term, exponent: Term) -> Term:
    def change(one: Term) -> Term:
        is_plain = (u := _at(exponent, one)) is not None and unnamed(one.args[0]) is exp(u)
        return exp(Term("logsumexp", (exponent,))) if is_plain else one

    return transform(value, change)


def _shifted(value: Term, exponent: Term, assumptions: Sequence[Term]) -> Term:
    largest = Term("largest", (exponent,))

    def change(one: Term) -> Term:
        if (u := _at(exponent, one)) is None:
            return one
        body, centred = unnamed(one.args[0]), Term("centred", (u, largest))
        kept = {leaf: leaf for leaf in leaves(body)}
        if largest in kept:  # a share of the whole, in which the shift will cancel
            return _with_body(one, replaced(body, kept | {u: largest + centred}))
        if _exponential(one) is not exp(u) or contains(body, "largest"):
            return one
        claimed = exp(_SHIFT) * _with_body(one, replaced(body, {exp(u): exp(u - _SHIFT)}))
        if not proofs.is_same(claimed, one, assumptions):
            return one
        if body is exp(u):
            inner = _with_body(exponent, Term("centred", (exponent.args[0], largest)))
            return exp(largest) * exp(Term("logsumexp", (inner,)))
        return exp(largest) * _with_body(one, replaced(body, {exp(u): exp(centred)}))

    return transform(value, change)
