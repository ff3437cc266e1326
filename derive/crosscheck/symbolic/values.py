"""The value of a term, with each derivative, integral, sum and limit carried out by SymPy."""

from collections.abc import Callable, Iterator
from itertools import count

import sympy
from sympy.core.function import AppliedUndef

from derive.crosscheck.nodes import Expression
from derive.crosscheck.symbolic.context import Context
from derive.crosscheck.symbolic.draws import by_draw
from derive.crosscheck.symbolic.integrals import integral, series, termwise
from derive.errors import InputError
from derive.language.binding import fresh, instantiate, substitute, subterms, transform
from derive.language.from_sympy import from_sympy
from derive.language.terms import BINDERS, Term
from derive.language.to_sympy import to_sympy
from derive.language.unfold import unfold

_Scope = dict[Term, Expression]

_MOST_UNROLLED = 16  # terms of a sum
_LETTERS = {"real": "zxuvwy", "integer": "jklimn"}


class Evaluation:
    """`operations` collects the names of the SymPy functions that did the work."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.operations: set[str] = set()
        self._densities: set[Expression] = set()  # the abstract functions of integral 1
        self._points: set[Term] = set()  # bound variables that range over a measure space

    def value(self, term: Term) -> Expression:
        return self._value(unfold(term), self.context.symbols)

    def term(self, expression: Expression) -> Term:
        """An expression in the author's symbols, for the report."""
        own = {}
        for symbol, x in self.context.symbols.items():
            own[from_sympy(x) if x.is_Symbol else from_sympy(x[1]).args[0]] = symbol

        def restored(part: Term) -> Term:
            is_measure = part.op == "integral" and part.args[1] in self._points
            return Term("measure", part.args[:2]) if is_measure else part

        return substitute(transform(from_sympy(expression), restored), own)

    def _value(self, term: Term, scope: _Scope) -> Expression:
        known = dict(scope)
        for part in _outermost(term):
            known[part] = self._operation(part, scope)
        return to_sympy(term, known)

    def _operation(self, term: Term, scope: _Scope) -> Expression:
        if term.op == "supported":  # 0·log 0 = 0 is a matter of definedness
            return self._value(term.args[0].args[0], scope)
        if term.op == "sample_expectation":
            return self._value(by_draw(term), scope)
        rest = [self._value(arg, scope) for arg in term.args[2:]]
        match term.op:
            case "derivative":
                self.operations.add("diff")
                if term.args[1] is term.args[2]:
                    return self._value(term.args[0], scope).diff(rest[0])
                x, body = self._body(term, scope, "positive" if rest[0].is_positive else "real")
                return body.diff(x).subs(x, rest[0])
            case "limit":
                self.operations.add("limit")
                x, body = self._body(term, scope, "positive" if rest[0] is sympy.oo else "real")
                return sympy.limit(body, x, rest[0], term.data)
            case "integral" | "measure":
                self.operations.add("integrate")
                return self._ranged(integral, term, scope, *rest or (-sympy.oo, sympy.oo))
            case "sum" | "product":
                return self._discrete(term, scope, *rest)
        raise InputError(f"SymPy has no counterpart of `{term}`")

    def _body(
        self, term: Term, scope: _Scope, quality: str = "real"
    ) -> tuple[Expression, Expression]:
        """Bound variables are named by depth, so that equal integrals are written alike."""
        data = term.args[1].data
        taken = {x.name for x in scope.values()}
        letters = (
            "t" if term.op in ("derivative", "limit") else _LETTERS.get(data.kind, [data.space])
        )
        names = (letter + str(serial or "") for serial in count() for letter in letters)
        qualities = dict.fromkeys(["integer" if data.kind == "integer" else "real", quality], True)
        x = sympy.Symbol(next(name for name in names if name not in taken), **qualities)
        if data.kind == "point":
            self._points.add(from_sympy(x))
        variable = fresh(term.args[1], frozenset(scope))
        body = instantiate(term, variable)
        for part in subterms(body):
            if part.op == "apply" and part.data.is_density and part.data.density_on:
                self._densities.add(to_sympy(part, dict.fromkeys(part.args, x)).func)
        return x, self._value(body, scope | {variable: x})

    def _discrete(
        self, term: Term, scope: _Scope, first: Expression, last: Expression
    ) -> Expression:
        if first.is_Integer and last.is_Integer and last - first < _MOST_UNROLLED:
            members = (instantiate(term, from_sympy(k)) for k in sympy.Range(first, last + 1))
            join = sympy.Add if term.op == "sum" else sympy.Mul
            return join(*(self._value(member, scope) for member in members))
        if term.op == "product":
            k, body = self._body(term, scope)
            return sympy.Product(body, (k, first, last))
        self.operations.add("summation")
        return self._ranged(series, term, scope, first, last)

    def _ranged(
        self,
        total: Callable[..., Expression],
        term: Term,
        scope: _Scope,
        lower: Expression,
        upper: Expression,
    ) -> Expression:
        is_sum = term.op == "sum"
        is_forward = is_sum or upper.is_extended_nonnegative
        sign = "nonnegative" if is_sum else "positive"
        x, body = self._body(term, scope, sign if is_forward and lower.is_nonnegative else "real")
        is_given = not {lower < upper, upper > lower}.isdisjoint(self.context.conditions)
        if is_sum or is_given or (upper - lower).is_extended_nonnegative:
            inside = [x >= lower, x <= upper, *([] if is_sum else [x > lower, x < upper])]
            forms = [form for one in inside if one.is_Relational for form in (one, one.reversed)]
            body = body.xreplace(dict.fromkeys(forms, sympy.true))
        # SymPy forgets that exp(max(a, b)) is positive, which it knows of a real symbol.
        masks = {
            kink: sympy.Symbol(
                f"mask {len(scope)} {place}", **{"positive" if kink.is_positive else "real": True}
            )
            for place, kink in enumerate(sympy.ordered(body.atoms(sympy.Max)))
            if not kink.has(x)
        }
        body = body.xreplace(masks)
        is_whole = (lower, upper) == (-sympy.oo, sympy.oo)
        result = sympy.S.Zero
        for part, coefficient in termwise(_split_logs(body), x).items():
            mass = self._mass(part, x) if is_whole else None
            if coefficient != 0:
                result += coefficient * (total(part, x, lower, upper) if mass is None else mass)
        return result.xreplace({mask: kink for kink, mask in masks.items()})

    def _mass(self, part: Expression, x: Expression) -> Expression | None:
        """By definition an abstract density has integral 1, whatever its parameters."""
        if isinstance(part, sympy.Derivative) and x not in part.variables:
            mass = self._mass(part.expr, x)
            return None if mass is None else mass.diff(*part.variables)
        if not isinstance(part, AppliedUndef) or part.func not in self._densities:
            return None
        return sympy.S.One if part.args[0] == x and not sympy.Tuple(*part.args[1:]).has(x) else None


def _split_logs(expression: Expression) -> Expression:
    """Every exponent is real, though SymPy may not see it, so log undoes exp."""

    def split(argument: Expression) -> Expression:
        factors = sympy.Mul.make_args(argument)
        waves = [factor for factor in factors if isinstance(factor, sympy.exp)]
        rest = sympy.Mul(*(factor for factor in factors if factor not in waves))
        return sympy.Add(*(wave.exp for wave in waves)) + sympy.expand_log(sympy.log(rest))

    return expression.replace(sympy.log, split)


def _outermost(term: Term) -> Iterator[Term]:
    """The parts that `to_sympy` would leave undone."""
    seen, pending = set(), [term]
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            if part.op in BINDERS or part.op == "supported":
                yield part
            else:
                pending += part.args[:1] if part.op == "provided" else part.args
