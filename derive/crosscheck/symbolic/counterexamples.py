"""When a difference fails the check. SymPy can be wrong, so mpmath must find it too."""

from collections.abc import Collection, Iterable
from contextlib import suppress

import mpmath
import sympy
from sympy.core.function import AppliedUndef

from derive.crosscheck.lowering import Lowering
from derive.crosscheck.nodes import Expression
from derive.crosscheck.precise import Reference
from derive.crosscheck.settings import DIGITS
from derive.crosscheck.symbolic.context import (
    BeyondSympyError,
    Context,
    Point,
    breaks,
    is_true,
    number,
)
from derive.crosscheck.symbolic.draws import by_draw
from derive.crosscheck.symbolic.values import Evaluation
from derive.errors import InputError
from derive.language.binding import contains, subterms, transform
from derive.language.claims import Claim
from derive.language.foreign import is_foreign
from derive.language.functions import exp, sqrt
from derive.language.operators import OPERATORS, Interval
from derive.language.terms import Term, oo, pi, total
from derive.language.unfold import unfold

_PARTIAL = ("div", "pow", *(op for op, one in OPERATORS.items() if one.domain != Interval()))
_ROUGH = ("piecewise", "abs", "min", "max", "sign", "floor", "ceiling")


def counterexample(
    claim: Claim, context: Context, lhs: Expression, rhs: Expression, points: Iterable[Point]
) -> str:
    """Where SymPy's values of the sides break the claim, in words; empty if they nowhere do."""
    if context.unused or lhs == rhs or sympy.Tuple(lhs, rhs, *context.conditions).has(AppliedUndef):
        return ""
    has_float = contains(claim.formula, "decimal")
    for point in points:
        left, right = number(lhs, point), number(rhs, point)
        if left is None or right is None or not breaks(left, claim.relation, right, has_float):
            continue
        if not _is_defined(claim.formula, context, point):
            continue
        first, last = (_by_mpmath(side, context, point) for side in (claim.lhs, claim.rhs))
        place = described(context, point, claim.formula.free)
        if not breaks(first, claim.relation, last, has_float):
            raise BeyondSympyError(f"its value is wrong{place}, where mpmath bears out the claim")
        return f"SymPy gives {float(left):.12g}{place}, but the last line is {float(right):.12g}"
    return ""


def _is_defined(formula: Term, context: Context, point: Point) -> bool:
    """SymPy gives √−1·√−1 a real value, and a law a mean at any parameters."""
    value = Evaluation(context).value
    for part in subterms(unfold(formula)):
        if part.op == "provided" and (condition := part.args[1]).free <= context.symbols.keys():
            with suppress(InputError):
                if not is_true(value(condition), point):
                    return False
        elif part.op in _PARTIAL and part.free <= context.symbols.keys():
            risky = 1 / part.args[1] if part.op == "div" else part
            if number(value(risky), point) is None:
                return False
    return True


def _by_mpmath(term: Term, context: Context, point: Point) -> Expression:
    scope = {symbol: point[x] for symbol, x in context.symbols.items()}
    with suppress(InputError, ArithmeticError), mpmath.workdps(DIGITS):
        value = Reference(Lowering().lower(term, scope), []).precise([])
        if mpmath.isfinite(value):
            return value
    raise BeyondSympyError("its value differs at a point where mpmath finds none")


def described(context: Context, point: Point, symbols: Collection[Term]) -> str:
    def text(value: Expression) -> str:
        if isinstance(value, dict):
            return f"[{', '.join(text(value[index]) for index in range(1, 5))}, …]"
        return f"{float(value):.6g}"

    values = [f"{s} = {text(point[x])}" for s, x in context.symbols.items() if s in set(symbols)]
    return f" at {', '.join(values)}" if values else ""


def on_example(claim: Claim) -> str:
    """The same for an abstract claim, on functions that are known to meet its hypotheses."""
    if not contains(unfold(claim.formula), "apply"):
        return ""
    with suppress(BeyondSympyError, InputError):
        facts = [_concrete(fact) for fact in claim.facts if fact.op != "smooth"]
        case = Claim(_concrete(claim.lhs), claim.relation, _concrete(claim.rhs))
        general = [fact for fact in facts if fact.op in ("dominated", "finite", "forall")]
        if all(map(_is_met, general)):
            context = Context([case.formula], [fact for fact in facts if fact not in general])
            lhs, rhs = map(Evaluation(context).value, (case.lhs, case.rhs))
            if found := counterexample(case, context, lhs, rhs, context.points(2)):
                return f"with each density a Gaussian and each function a cubic, {found}"
    return ""


def _is_met(fact: Term) -> bool:
    while fact.op == "forall":
        fact = fact.args[0]
    evaluation = Evaluation(Context([fact], []))
    if fact.op in ("dominated", "finite"):
        return not contains(fact, *_ROUGH) and bool(evaluation.value(fact.args[0]).is_real)
    return evaluation.value(fact) is sympy.true


def _concrete(term: Term) -> Term:
    return transform(transform(unfold(term), by_draw), _example)


def _example(term: Term) -> Term:
    if term.op == "measure":
        return Term("integral", (*term.args, -oo, oo))
    if term.op != "apply":
        return term
    data = term.data
    is_discrete = data.density_on is not None and data.density_on[0] == "integer"
    if is_foreign(term) or data.margin or is_discrete:
        raise BeyondSympyError(f"there is no example of `{term}`")
    if data.density_on:
        return exp(-((term.args[0] - total(list(term.args[1:]))) ** 2) / 2) / sqrt(2 * pi)
    x = total([place * arg for place, arg in enumerate(term.args, start=1)])
    return x**3 + x + sum(map(ord, data.label.name)) % 7 + 1  # so that f is seldom g
