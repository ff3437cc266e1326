"""SymPy expressions to terms, node by node, with nothing evaluated on the way."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import mpmath
import sympy
from sympy.core.function import AppliedUndef
from sympy.tensor.array.array_derivatives import ArrayDerivative

from derive.errors import InputError, TooLargeError
from derive.language import calculus
from derive.language.abstract import Function
from derive.language.binding import substitute
from derive.language.foreign import foreign
from derive.language.functions import Piecewise, exp, log, sqrt
from derive.language.logic import relation
from derive.language.operators import spellings
from derive.language.symbols import SIGNS
from derive.language.sympy_matrices import MATRIX_NODES, MATRIX_OPERATORS, Convert
from derive.language.terms import (
    FALSE,
    MAX_DEPTH,
    MAX_PARTS,
    TRUE,
    Term,
    Variable,
    check_size,
    euler_gamma,
    number,
    oo,
    pi,
    product,
)

CONSTANTS = {
    sympy.pi: pi,
    sympy.E: exp(1),
    sympy.EulerGamma: euler_gamma,
    sympy.GoldenRatio: (1 + sqrt(5)) / 2,
    sympy.oo: oo,
    -sympy.oo: -oo,
    sympy.true: TRUE,
    sympy.false: FALSE,
}
NODES: dict[Any, str] = {getattr(sympy, own): op for op, own in spellings("sympy").items()} | {
    sympy.Add: "add",
    sympy.And: "and",
    sympy.Or: "or",
    sympy.Not: "not",
    sympy.Implies: "implies",
}
_UNSUPPORTED_QUALITIES = ("prime", "composite", "irrational", "transcendental", "noninteger")


def from_sympy(expression: Any) -> Term:
    done: dict[int, tuple[Any, Term]] = {}  # by identity: SymPy's equality takes 0.5 for 0.50

    def convert(node: Any, depth: int) -> Term:
        if depth > MAX_DEPTH:
            raise TooLargeError(f"the expression is nested more than {MAX_DEPTH} levels deep")
        if len(done) > MAX_PARTS:
            raise TooLargeError(f"the expression has more than {MAX_PARTS:,} parts")
        if id(node) not in done:
            done[id(node)] = node, _node(node, lambda child: convert(child, depth + 1))
        return done[id(node)][1]

    return convert(expression, 0)


def _node(node: Any, convert: Convert) -> Term:
    if isinstance(node, sympy.Rational):
        check_size(max(node.p.bit_length(), node.q.bit_length()))
        return number(Fraction(node.p, node.q))
    if isinstance(node, sympy.Float):
        return Term("decimal", (), _shortest_decimal(node))
    if isinstance(node, sympy.Symbol):
        return _symbol(node)
    if isinstance(node, sympy.Basic) and not node.args and node in CONSTANTS:
        return CONSTANTS[node]
    if isinstance(node, sympy.core.relational.Relational):
        return relation(convert(node.lhs), node.rel_op.replace("==", "="), convert(node.rhs))
    if isinstance(node, AppliedUndef):
        return _function(node)(*map(convert, node.args))
    if type(node) in _OPERATORS:
        return _OPERATORS[type(node)](*map(convert, node.args))
    if type(node) in NODES:
        return Term(NODES[type(node)], tuple(map(convert, node.args)))
    if type(node) in _COMPOUND:
        return _COMPOUND[type(node)](node, convert)
    if isinstance(node, sympy.Function):
        return foreign(
            type(node).__name__, *map(convert, sympy.flatten(node.args, cls=sympy.Tuple))
        )
    if node is sympy.I:
        raise InputError("the claim holds the imaginary unit, but derive works over the reals")
    if node is sympy.nan or node is sympy.zoo:
        raise InputError(f"SymPy evaluated part of the claim to {node}: it is undefined as written")
    raise InputError(f"derive does not know SymPy's {type(node).__name__}")


def _shortest_decimal(value: Any) -> Fraction:
    _, _, exponent, bits = value._mpf_
    check_size(abs(exponent) + bits)
    if value._prec <= 53 and sympy.Float(float(value)) == sympy.Float(value, precision=53):
        return Fraction(repr(float(value)))
    return Fraction(mpmath.libmp.to_str(value._mpf_, mpmath.libmp.prec_to_dps(value._prec)))


def _function(node: Any) -> Function:
    plain = sympy.Function("f", real=True).default_assumptions
    for quality, value in node.func.default_assumptions.items():
        if value is not None and plain.get(quality) != value:
            raise InputError(
                f"derive cannot use what {node.name} is declared to be; leave it plain or real, "
                f"and give a hypothesis such as ForAll({node.name}(x) > 0, x)"
            )
    return Function(node.name)


def _index(node: Any, convert: Convert) -> Term:
    bounds = () if node.lower is None else (convert(node.lower), convert(node.upper))
    data = _symbol(node.label).data
    return Term("symbol", (), replace(data, kind="integer", bounds=bounds))


def _symbol(node: Any, indices: int = 0) -> Term:
    if node.is_real is False or (node.is_real is None and node.is_complex):
        raise InputError(f"{node} is not declared real, but derive works over the reals")
    name = f"{node.name}_{node.dummy_index}" if node.is_Dummy else node.name
    if node.is_real is None:  # for a real symbol, "not negative" means nonnegative
        try:
            node = sympy.Symbol(node.name, **node.assumptions0, real=True)
        except ValueError as error:
            raise InputError(f"{node} is declared to be what no real number is") from error
    if node.is_rational and not node.is_integer:
        raise InputError(f"{node} is declared rational, which derive cannot use")
    for quality in _UNSUPPORTED_QUALITIES:
        if getattr(node, f"is_{quality}"):
            raise InputError(f"{node} is declared {quality}, which derive cannot use")
    signs = [sign for sign in SIGNS if getattr(node, f"is_{sign}")]
    declared = signs if node.is_zero else signs[:1]
    declared += [parity for parity in ("even", "odd") if getattr(node, f"is_{parity}")]
    kind: Any = "integer" if node.is_integer else "real"
    return Term("symbol", (), Variable(name, kind, None, tuple(declared), indices))


def _product(node: Any, convert: Convert) -> Term:
    """Print as a fraction where SymPy would: factors with negative powers go below the bar."""
    above, below, negative = [], [], False
    for factor in node.args:
        if isinstance(factor, sympy.Rational):
            negative ^= factor.p < 0
            above += [number(abs(factor.p))] * (abs(factor.p) != 1)
            below += [number(factor.q)] * (factor.q != 1)
        elif (term := convert(factor)).op == "div" and factor.is_Pow:
            below.append(term.args[1])
        else:
            above.append(term)
    quotient = product(above) / product(below) if below else product(above)
    return -quotient if negative else quotient


def _power(base: Term, exponent: Term) -> Term:
    if exponent.op == "number" and exponent.data < 0:
        return 1 / (base if exponent.data == -1 else base ** number(-exponent.data))
    return base**exponent


def _iterated(build: Callable[[Term, Any], Term]) -> Callable[[Any, Convert], Term]:
    def convert_node(node: Any, convert: Convert) -> Term:
        term = convert(node.function)
        for limits in node.limits:
            if len(limits) != 3:
                raise InputError(f"{node} has no limits; give it as (variable, lower, upper)")
            term = build(term, tuple(map(convert, limits)))
        return term

    return convert_node


def _derivative(node: Any, convert: Convert) -> Term:
    term = convert(node.expr)
    for variable, count in node.variable_count:
        if not count.is_Integer:
            raise InputError(f"the order of a derivative must be a number, not {count}")
        for _ in range(count):
            term = calculus.Derivative(term, convert(variable))
    return term


def _substitution(node: Any, convert: Convert) -> Term:
    if any(value.has(*node.variables[place + 1 :]) for place, value in enumerate(node.point[:-1])):
        raise InputError(f"{node} may substitute at once or in turn; nest one Subs in another")
    pairs = zip(map(convert, node.variables), map(convert, node.point), strict=True)
    return substitute(convert(node.expr), dict(pairs))


def _delta(node: Any, convert: Convert) -> Term:
    if node.args[2:]:
        raise InputError("derive does not know a KroneckerDelta with a range; leave the range out")
    return calculus.kronecker(*map(convert, node.args))


def _indexed(node: Any, convert: Convert) -> Term:
    base = sympy.Symbol(node.base.name, **node.base.assumptions0)
    return _symbol(base, len(node.indices))[tuple(map(convert, node.indices))]


_OPERATORS: dict[Any, Callable[..., Term]] = {
    **MATRIX_OPERATORS,
    sympy.Pow: _power,
    sympy.log: lambda x, base=None: log(x) if base is None else log(x) / log(base),
    sympy.UnevaluatedExpr: lambda x: x,
}
_COMPOUND: dict[Any, Callable[[Any, Convert], Term]] = {
    **MATRIX_NODES,
    sympy.Mul: _product,
    sympy.Piecewise: lambda node, convert: Piecewise(
        *((convert(value), convert(condition)) for value, condition in node.args)
    ),
    sympy.Integral: _iterated(calculus.Integral),
    sympy.Sum: _iterated(calculus.Sum),
    sympy.Product: _iterated(calculus.Product),
    sympy.Derivative: _derivative,
    ArrayDerivative: _derivative,
    sympy.Subs: _substitution,
    sympy.Limit: lambda node, convert: calculus.Limit(
        convert(node.args[0]), convert(node.args[1]), convert(node.args[2]), str(node.args[3])
    ),
    sympy.Indexed: _indexed,
    sympy.KroneckerDelta: _delta,
    sympy.Idx: _index,
}
