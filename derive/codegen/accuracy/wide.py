"""Long products, determinants and what is made of them, marked to keep their exponents apart.

Such a number leaves the range of a dtype at a few hundred factors, although the formula's value, a
log or a ratio of them, is an ordinary one. A `wide` term has the operator that it stands for as its
data. The search takes it for a plain symbol.
"""

from functools import cache

from derive.codegen.accuracy.problems import unnamed
from derive.language.terms import ONE, ZERO, Term, total
from derive.language.unfold import DEFINITIONS

_MONOMIAL = ("mul", "div", "neg", "abs")
_JOINED = ("add", "min", "max")


def widened(value: Term, sizes: frozenset[Term] = frozenset()) -> Term:
    """A power counts as a long product if its exponent has one of `sizes` in it."""

    @cache
    def is_long(term: Term) -> bool:
        if (term := _opened(term)).shape:
            return False
        if term.op == "pow":
            return is_long(term.args[0]) or bool(term.args[1].free & sizes)
        is_passed_on = term.op in (*_MONOMIAL, *_JOINED) and any(map(is_long, term.args))
        return is_passed_on or term.op in ("product", "det")

    @cache
    def is_steep(term: Term) -> bool:
        """Whether it may be out of range too, where it stands beside a long product."""
        if (term := _opened(term)).op == "pow":
            return is_steep(term.args[0]) or bool(term.args[1].free)
        if term.op in (*_MONOMIAL, *_JOINED):
            return is_long(term) or (any if term.op in _MONOMIAL else all)(map(is_steep, term.args))
        return is_long(term) or (term.op in ("exp", "gamma", "factorial") and bool(term.free))

    @cache
    def inside(term: Term) -> Term:
        if not is_steep(term):
            return visit(term)
        term = _opened(term)
        first, *rest = term.args
        match term.op:
            case "product" if rest[0] not in first.free:
                return _wide("pow", inside(first), rest[2] - rest[1] + 1)
            case "product":
                return _wide("product", Term("product", (inside(first), *rest)))
            case "det":
                return _wide("det", Term("det", (visit(first),)))
            case "pow":
                return _wide("pow", inside(first), visit(rest[0]))
            case "exp" | "gamma":
                return _wide(term.op, visit(first))
            case "factorial":
                return _wide("gamma", visit(first + 1))
        return _wide(term.op, *map(inside, term.args))

    @cache
    def visit(term: Term) -> Term:
        if is_long(term):
            return inside(term)
        if term.op == "log" and is_long(term.args[0]):
            return logarithm(_opened(term.args[0]))
        if term.op == "relation" and any(map(is_long, term.args)):
            difference = inside(term.args[0] - term.args[1])
            return Term("relation", (_wide("sign", difference), ZERO), term.data)
        if term.op in ("symbol", "distribution"):
            return term
        if term.op == "named":
            return Term("named", (visit(term.args[0]), *term.args[1:]), term.data)
        return Term(term.op, tuple(map(visit, term.args)), term.data)

    def logarithm(term: Term) -> Term:
        if term.op == "det":  # the libraries have this one
            return Term("log", (Term("det", (visit(term.args[0]),)),))
        if term.op == "add" and term.args.count(ONE) == 1:
            return _wide("log1p", inside(total([x for x in term.args if x is not ONE])))
        return _wide("log", inside(term))

    return visit(value)


def _wide(op: str, *args: Term) -> Term:
    return Term("wide", args, op)


def _opened(term: Term) -> Term:
    """Without the names and marks at its top, and with a density written out."""
    if term.op in ("named", "group", "radicand", "provided") and not term.shape:
        return _opened(term.args[0])
    if term.op == "density":
        return _opened(DEFINITIONS["density"](term) if term.args[1].shape else unnamed(term))
    return term
