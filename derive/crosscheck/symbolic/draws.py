"""A mean over independent draws, as means over one draw each."""

from derive.crosscheck.symbolic.context import BeyondSympyError
from derive.language.binding import fresh, instantiate, substitute, subterms, transform
from derive.language.symbols import real
from derive.language.terms import Term
from derive.language.unfold import average


def by_draw(term: Term) -> Term:
    """By linearity, where each term sees one draw. Any other operator is left as it is."""
    if term.op != "sample_expectation":
        return term
    body, draws, laws = term.args

    def mean(part: Term) -> Term:
        varying = [arg for arg in part.args if draws in arg.free]
        if not varying:
            return part
        members = {x for x in subterms(part) if x.op == "index" and x.args[0] is draws}
        if len(members) == 1 and (member := members.pop()).free <= part.free:
            x = fresh(real("x"), frozenset(one for one in subterms(term) if one.op == "symbol"))
            plain = transform(part, lambda one: x if one is member else one)
            law = instantiate(laws, member.args[1])
            return average(law, lambda value: substitute(plain, {x: value}), part.free)
        if part.op == "sum" and varying == [part.args[0]]:
            return Term("sum", (mean(part.args[0]), *part.args[1:]))
        is_scaled = len(varying) == 1 and (part.op == "mul" or varying[0] is part.args[0])
        if part.op in ("add", "neg") or (part.op in ("mul", "div") and is_scaled):
            return Term(part.op, tuple(map(mean, part.args)))
        raise BeyondSympyError("an expectation joins several draws")

    return mean(transform(body, _log_of_product))


def _log_of_product(term: Term) -> Term:
    match term:
        case Term("log", (Term("product", (factor, *limits)),)):
            return Term("sum", (Term("log", (factor,)), *limits))
        case Term("log", (Term("div", (Term("product") as above, Term("product") as below)),)):
            return _log_of_product(Term("log", (above,))) - _log_of_product(Term("log", (below,)))
    return term
