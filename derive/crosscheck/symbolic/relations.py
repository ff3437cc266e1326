"""Whether SymPy can show that a difference is zero, or has a sign. `False` means not shown."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import sympy
from sympy.core.function import AppliedUndef

from derive.crosscheck.nodes import Expression
from derive.crosscheck.symbolic.context import BeyondSympyError, can_be

KINKS = (sympy.Min, sympy.Max, sympy.Abs, sympy.Piecewise)

_LARGEST = 400  # operations in an expression
_LARGEST_SIMPLIFIED = 80
_MOST_KINKS = 4
_OPAQUE = (AppliedUndef, sympy.Indexed, sympy.Sum, sympy.Product, sympy.Integral)


@lru_cache(maxsize=1024)
def normal(expression: Expression) -> Expression:
    """Multiplied out, with each logarithm and root split over its factors."""
    if sympy.count_ops(expression) > _LARGEST:
        raise BeyondSympyError(f"an expression has more than {_LARGEST} operations")
    factored = expression.replace(
        lambda part: isinstance(part, sympy.log) or (part.is_Pow and not part.exp.is_Integer),
        lambda part: part.func(sympy.factor(sympy.expand(part.args[0])), *part.args[1:]),
    )
    return sympy.expand(factored)


@lru_cache(maxsize=256)
def tidy(expression: Expression) -> Expression:
    """The shortest of a few forms, for the reader."""
    expanded = normal(expression)
    forms = [expanded, expression]
    if sympy.count_ops(expanded) <= _LARGEST_SIMPLIFIED and not expanded.has(*KINKS, *_OPAQUE):
        constant, rest = expanded.as_coeff_Add()
        forms += [_gathered(rest) + constant, sympy.simplify(expanded)]
    return min(forms, key=sympy.count_ops)


def _gathered(expanded: Expression) -> Expression:
    """The logarithms, and the rest as one fraction."""
    terms = sympy.Add.make_args(expanded)
    logs, others = sympy.sift(terms, lambda term: term.has(sympy.log), binary=True)
    return sympy.Add(*logs) + sympy.factor(sympy.Add(*others))


def holds(difference: Expression, sign: str, facts: Sequence[Expression] = ()) -> bool:
    """Whether `difference sign 0` wherever the facts hold, for the signs =, >= and >."""
    kinks = difference.atoms(*KINKS)
    if not kinks and _is_evident(difference, sign):
        return True
    if len(kinks) > _MOST_KINKS:
        return False
    for place, fact in enumerate(facts):
        if _truth(fact) is False:
            return True
        if fact.free_symbols & difference.free_symbols and (change := _built_in(fact)):
            others = [other.xreplace(change) for other in facts[place + 1 :]]
            return holds(difference.xreplace(change), sign, others)
    if not kinks:
        return False
    kink = min(sympy.ordered(kinks), key=sympy.count_ops)
    cases = list(branches(kink))
    certain = [case for case in cases if all(map(_truth, case[1]))]
    return all(
        holds(difference.xreplace({kink: value}), sign, conditions)
        for value, conditions in certain[:1] or cases
    )


def branches(kink: Expression) -> Iterator[tuple[Expression, list[Expression]]]:
    """Each value that it may take, and the conditions under which it does."""
    if isinstance(kink, sympy.Piecewise):
        for place, (value, condition) in enumerate(kink.args):
            yield value, [condition, *(~earlier for _, earlier in kink.args[:place])]
        return
    values = (kink.args[0], -kink.args[0]) if isinstance(kink, sympy.Abs) else kink.args
    wins = sympy.Le if isinstance(kink, sympy.Min) else sympy.Ge
    for value in values:
        yield value, [wins(value, other, evaluate=False) for other in values if other != value]


def _is_evident(difference: Expression, sign: str) -> bool:
    expanded = normal(difference)
    if sign != "=":
        expanded = _gathered(expanded) if expanded.has(sympy.log) else expanded
        return any(_has_sign(form, sign) for form in (difference, expanded)) or _is_convex(
            expanded, sign
        )
    if expanded == 0 or sympy.expand(sympy.numer(sympy.together(expanded))) == 0:
        return True
    is_worth_it = sympy.count_ops(expanded) <= _LARGEST_SIMPLIFIED and not expanded.has(*_OPAQUE)
    return is_worth_it and sympy.simplify(expanded) == 0


@lru_cache(maxsize=1024)
def _has_sign(value: Expression, sign: str) -> bool:
    quality = "is_positive" if sign == ">" else "is_nonnegative"
    if value.has(sympy.log):
        scale, joined = sympy.factor_terms(value).as_coeff_Mul()
        if isinstance(joined := sympy.logcombine(joined), sympy.log):
            value = scale * (joined.args[0] - 1)
    return bool(getattr(value, quality) or getattr(sympy.factor(value), quality))


def _is_convex(value: Expression, sign: str) -> bool:
    """It is convex in a variable, and has the sign where that derivative vanishes."""
    if value.has(*_OPAQUE) or sympy.count_ops(value) > _LARGEST_SIMPLIFIED:
        return False
    for x in sympy.ordered(value.free_symbols):
        if not x.is_integer and _has_sign(value.diff(x, 2), ">"):
            for root in _roots(value.diff(x), x):
                if can_be(x, sympy.factor(root)):
                    return _is_evident(value.xreplace({x: root}), sign)
    return False


def _roots(zero: Expression, x: Expression) -> list[Expression]:
    """Only where `solve` is quick and finds them all: a low degree in x, or in its exp or log."""
    numerator = sympy.numer(sympy.together(zero))
    for unknown in (x, *sympy.ordered(numerator.atoms(sympy.exp, sympy.log))):
        u = sympy.Dummy()
        plain = numerator.xreplace({unknown: u})
        if not plain.has(x) and plain.is_polynomial(u) and sympy.degree(plain, u) in (1, 2):
            return list(sympy.solve(numerator, x, simplify=False))
    return []


def _excess(fact: Expression) -> tuple[Expression, str] | None:
    """An inequality as `excess > 0` or `excess >= 0`."""
    if not fact.is_Relational or fact.rel_op in ("==", "!="):
        return None
    return fact.gts - fact.lts, fact.rel_op.replace("<", ">")


def _truth(fact: Expression) -> bool | None:
    if (found := _excess(fact)) is None:
        return {sympy.true: True, sympy.false: False}.get(fact)
    excess, sign = normal(found[0]), found[1]
    if _has_sign(excess, sign):
        return True
    return False if _has_sign(-excess, ">=" if sign == ">" else ">") else None


@lru_cache(maxsize=256)
def _built_in(fact: Expression) -> dict[Expression, Expression]:
    """SymPy knows only the signs of symbols. So a ≥ b becomes a = b + d, with a symbol d ≥ 0."""
    if (found := _excess(fact)) is None or fact.has(*KINKS, *_OPAQUE) or _truth(fact):
        return {}
    slack = sympy.Symbol(
        f"slack of {fact}", **{"positive" if found[1] == ">" else "nonnegative": True}
    )
    zeros = [normal(found[0]) - slack]
    if fact.lts.is_positive:
        zeros.append(fact.gts - fact.lts * (1 + slack))
    for zero in zeros:
        for x in sympy.ordered(fact.free_symbols):
            roots = [] if x.is_integer else _roots(zero, x)
            if len(roots) == 1 and can_be(x, sympy.factor(roots[0])):
                return {x: roots[0]}
    return {}
