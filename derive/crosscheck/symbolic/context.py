"""A chain's hypotheses as SymPy's assumptions, and seeded points at which they hold."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, TypeAlias

import sympy

from derive.crosscheck.nodes import Expression
from derive.errors import InputError
from derive.evaluation.points import LARGEST_INTEGER, ordinary_numerators
from derive.language.binding import free_symbols
from derive.language.logic import MIRRORED, conjuncts, relation, within
from derive.language.symbols import SIGNS
from derive.language.terms import TRUE, ZERO, Term
from derive.language.to_sympy import to_sympy

# A value for each symbol, and for each family of symbols a dict of them by index.
Point: TypeAlias = dict[Expression, Any]

_TRIES = 120
_MEMBERS = 2 * LARGEST_INTEGER  # of a family
_DENOMINATOR = 1009  # a prime, so that values seldom coincide
_DIGITS = 60
_QUALITIES = {sign: quality for quality, sign in SIGNS.items()}


class BeyondSympyError(Exception):
    """The message says what SymPy could not do."""


class Context:
    """A hypothesis that SymPy cannot use is left out, which only makes its task harder."""

    def __init__(self, terms: Sequence[Term], hypotheses: Iterable[Term]) -> None:
        facts = [fact for hypothesis in hypotheses for fact in conjuncts(hypothesis)]
        signs = {fact: _sign(fact, terms) for fact in facts}
        known = filter(None, signs.values())
        self._facts = [*facts, *(Term("relation", (x, ZERO), SIGNS[q]) for x, q in known)]
        self.symbols: dict[Term, Expression] = {}
        for symbol in free_symbols(*terms, *facts):
            own = [sign[1] for sign in signs.values() if sign and sign[0] is symbol]
            self.symbols[symbol] = _symbol(symbol, own)
        if len({symbol.data.name for symbol in self.symbols}) < len(self.symbols):
            raise BeyondSympyError("two symbols share a name")
        self.unused: list[Term] = []
        self.conditions: list[Expression] = []
        for fact in facts:
            try:
                self.conditions.append(to_sympy(fact, dict(self.symbols)))
            except InputError:
                self.unused += [] if signs[fact] else [fact]
        self.solved: dict[Expression, Expression] = {}  # what equations among them fix
        for condition in self.conditions:
            if isinstance(condition, sympy.Eq):
                self._solve((condition.lhs - condition.rhs).xreplace(self.solved))

    def _solve(self, zero: Expression) -> None:
        for x in sympy.ordered(zero.free_symbols & set(self.symbols.values())):
            if x.is_Symbol and (slope := zero.diff(x)).is_nonzero and not slope.has(x):
                value = {x: sympy.expand(x - zero / slope)}
                self.solved = {y: known.xreplace(value) for y, known in self.solved.items()} | value
                return

    def points(self, count: int) -> Iterator[Point]:
        """As many as were found, and always the same."""
        return islice(filter(self.allows, self._draws()), count if self.symbols else 1)

    def allows(self, point: Point) -> bool:
        if not all(can_be(x, value) for x, value in point.items() if x.is_Symbol):
            return False
        return all(is_true(condition, point) for condition in self.conditions)

    def _draws(self) -> Iterator[Point]:
        # A family takes its members from a run of ordinary points, and a symbol from the first.
        drawn = ordinary_numerators([*self.symbols], self._facts, _TRIES * _MEMBERS, _DENOMINATOR)
        count = min(map(len, drawn.values()), default=_MEMBERS)
        for start in range(0, count - _MEMBERS + 1, _MEMBERS):
            point: Point = {}
            for symbol, x in self.symbols.items():
                run = (sympy.Rational(n, _DENOMINATOR) for n in drawn[symbol][start:][:_MEMBERS])
                point[x] = next(run) if x.is_Symbol else dict(enumerate(run))
            yield point | {x: _at(value, point) for x, value in self.solved.items()}


def is_true(condition: Expression, point: Point) -> bool:
    try:
        return _at(condition, point) is sympy.true
    except (TypeError, KeyError):  # a side is not real, or an index is out of range
        return False


def number(expression: Expression, point: Point) -> Expression | None:
    """The value at a point, if SymPy finds it to be a real number."""
    try:
        rounded = {x: _rounded(value) if x.is_Symbol else value for x, value in point.items()}
        exact = _at(expression, rounded)
    except (TypeError, ValueError, KeyError):
        return None
    if exact.has(sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit):
        return None
    value = sympy.N(exact, _DIGITS, chop=True)
    return value if value.is_Number and value.is_finite else None


@lru_cache(maxsize=4096, typed=True)
def _rounded(value: Expression) -> Expression:
    """Exact roots and logarithms of fractions are slow."""
    return value if value.is_Integer else value.evalf(_DIGITS)


def breaks(lhs: Expression, sign: str, rhs: Expression, has_float: bool = False) -> bool:
    """Whether two numbers miss a relation by more than rounding."""
    margin = (1e-12 if has_float else 1e-20) * max(1, abs(lhs), abs(rhs))
    excess = abs(lhs - rhs) if sign == "=" else lhs - rhs if "<" in sign else rhs - lhs
    return bool(excess > margin)


def _at(expression: Expression, point: Point) -> Expression:
    """Sums over a family are added up here: SymPy's `doit` would first seek a closed form."""
    if isinstance(expression, sympy.Indexed):
        return point[expression.base][_at(expression.indices[0], point)]
    if not expression.has(sympy.Indexed):
        return sympy.sympify(expression.xreplace({x: v for x, v in point.items() if x.is_Symbol}))
    if not isinstance(expression, sympy.Sum | sympy.Product):
        return expression.func(*(_at(arg, point) for arg in expression.args))
    *inner, (k, first, last) = expression.limits
    body = expression.func(expression.function, *inner) if inner else expression.function
    indices = range(_at(first, point), _at(last, point) + 1)
    join = sympy.Add if isinstance(expression, sympy.Sum) else sympy.Mul
    return join(*(_at(body, point | {k: sympy.Integer(j)}) for j in indices))


def can_be(x: Expression, value: Expression) -> bool:
    """The value is known to be all that x is assumed to be."""
    qualities = (f"is_{quality}" for quality in ("real", "integer", *SIGNS))
    return all(getattr(value, quality) for quality in qualities if getattr(x, quality))


def _sign(fact: Term, terms: Sequence[Term]) -> tuple[Term, str] | None:
    """The symbol, or the family of symbols, whose sign a comparison with a number fixes."""
    match fact:
        case Term("relation", (Term("number" | "decimal") as bound, x), sign) if x.free:
            return _sign(relation(x, MIRRORED[sign], bound), terms)
        case Term("relation", (Term("symbol") as x, Term("number" | "decimal", _, bound)), sign):
            if bound == 0 and sign != "=":
                return x, _QUALITIES[sign]
            return (x, "positive") if bound > 0 and sign in (">", ">=", "=") else None
        case Term("forall", (body, j)):
            premise, conclusion = body.args if body.op == "implies" else (TRUE, body)
            match conclusion:
                case Term("relation", (Term("index", (family, index)), bound), sign):
                    if index is j and bound is ZERO and _covers(premise, j, family, terms):
                        return _sign(relation(family, sign, bound), terms)
    return None


def _covers(premise: Term, j: Term, family: Term, terms: Sequence[Term]) -> bool:
    """Every member of the family that the terms use has an index of which the premise holds."""

    def is_covered(part: Term, inside: frozenset[Term]) -> bool:
        if part.op == "index" and part.args[0] is family:
            return part.args[1] in inside
        if part.op in ("sum", "product", "independent"):
            is_range = within(j, part.args[2], part.args[3], "<=") is premise
            inside = inside | {part.args[1]} if is_range else inside - {part.args[1]}
        return all(is_covered(arg, inside) for arg in part.args if family in arg.free)

    return premise is TRUE or all(is_covered(term, frozenset()) for term in terms)


def _symbol(symbol: Term, qualities: list[str]) -> Expression:
    data = symbol.data
    if data.indices > 1:
        raise BeyondSympyError("it has a symbol with several indices")
    known = dict.fromkeys(["integer" if data.kind == "integer" else "real", *qualities], True)
    return (sympy.IndexedBase if data.indices else sympy.Symbol)(data.name, **known)
