"""Other forms of the sums in a formula. The kernel proves each for every length."""

from collections.abc import Iterator, Sequence

from derive.accuracy import proofs
from derive.accuracy.operations import is_elementwise, replaced
from derive.accuracy.problems import unnamed
from derive.language.binding import substitute, subterms, transform
from derive.language.functions import exp
from derive.language.symbols import real
from derive.language.terms import Term

_SHIFT = real("the shift of a sum")


def rearranged(value: Term, assumptions: Sequence[Term]) -> Term:
    """With sums of exponentials in log space, and constant factors inside their sums."""
    logs: dict[Term, Term] = {}  # for each exponent, at a standard index, its log-sum-exp
    for one in _scale_free_sums(value):
        if (steep := _exponential(one)) is not None:
            exponents = Term("sum", (steep.args[0], *one.args[1:]))
            logs.setdefault(_key(one, steep), Term("logsumexp", (exponents,)))
    shifted = {
        one: form
        for one in subterms(value)
        if (steep := _exponential(one)) is not None and _key(one, steep) in logs
        if (form := _shifted(one, steep, logs[_key(one, steep)])) is not None
    }
    return transform(replaced(value, shifted), lambda part: _with_factor_inside(part, assumptions))


def _scale_free_sums(value: Term) -> Iterator[Term]:
    """Those that may overflow where the value does not: in a logarithm or a divisor."""
    for part in subterms(value):
        if part.op in ("log", "div", "pow"):
            yield from (x for x in subterms(part.args[part.op == "div"]) if x.op == "sum")


def _exponential(term: Term) -> Term | None:
    """The first factor of a sum's body that is the exponential of something with its index."""
    if term.op != "sum" or term.shape:
        return None
    factors = [term.args[0]]
    for factor in factors:
        if factor.op == "exp" and is_elementwise(factor) and term.args[1] in factor.free:
            return factor
        if factor.op in ("mul", "div", "neg", "named", "group"):
            factors += factor.args if factor.op == "mul" else factor.args[:1]
    return None


def _key(one: Term, steep: Term) -> Term:
    return Term("add", (substitute(steep, {one.args[1]: _SHIFT}), *one.args[2:]))


def _shifted(one: Term, steep: Term, logsumexp: Term) -> Term | None:
    if (body := unnamed(one.args[0])) is (steep := unnamed(steep)):
        return exp(logsumexp)  # this is what `logsumexp` means
    body = replaced(body, {steep: exp(steep.args[0] - _SHIFT)})
    form = exp(_SHIFT) * Term("sum", (body, *one.args[1:]))
    return replaced(form, {_SHIFT: logsumexp}) if proofs.is_same(form, one, ()) else None


def _with_factor_inside(term: Term, assumptions: Sequence[Term]) -> Term:
    varying = [arg for arg in term.args if arg.free]
    is_multiple = term.op == "mul" or (term.op == "div" and varying == [term.args[0]])
    if not is_multiple or term.shape or len(varying) != 1 or varying[0].op != "sum":
        return term
    [one] = varying
    form = Term("sum", (replaced(term, {one: one.args[0]}), *one.args[1:]))
    return form if proofs.is_same(form, term, assumptions) else term
