"""A lowered definition as unbiased estimators, which are functions of standard normals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sympy
from scipy.special import logsumexp
from sympy.printing.numpy import SciPyPrinter

from derive.crosscheck.nodes import (
    INTEGRALS,
    JUMPS,
    Area,
    Expression,
    NormalMean,
    Series,
    Slope,
    degree,
    landmarks,
    logarithm,
    opened,
)
from derive.crosscheck.precise import Reference
from derive.errors import InputError
from numeric.estimates import Estimate, Floats
from numeric.judgement import combine
from numeric.margins import cautious_estimate
from numeric.proposals import Proposal
from numeric.quadrature import hermite_rule

_PILOT = 16  # draws of the outer variables, over which an inner law's table is averaged
_MAX_INNER_DEGREE = 12


class _Mean(sympy.Function):  # type: ignore[misc]
    """Marks an estimator whose mean is meant. A derivative passes through it."""

    is_real = True

    def _eval_derivative(self, t: Expression) -> Expression:
        return _Mean(self.args[0].diff(t))

    def _eval_evalf(self, precision: int) -> None:
        return None


@dataclass(frozen=True)
class _Table:
    """A variable that is drawn from a tabulated proposal, and the symbol of its weight."""

    weight: Expression
    log_density: Expression
    ends: Expression  # a `Tuple` of the two
    discrete: bool


class Sampler:
    """Estimates `expr`: each outermost expectation from its own samples, then what joins them."""

    def __init__(self, expr: Expression, symbols: Sequence[Expression]) -> None:
        self._draws: dict[Expression, _Table | None] = {}  # outermost first; None is a normal
        joined = self._marked(expr)
        means = sorted(joined.atoms(_Mean), key=sympy.default_sort_key)
        slots = [sympy.Symbol(f"mean{index}", real=True) for index in range(len(means))]
        joined = joined.xreplace(dict(zip(means, slots, strict=True)))
        self._join = Reference(joined, [*symbols, *slots])
        self._estimators = [_Estimator(mean.args[0], symbols, self._draws) for mean in means]

    def estimate(
        self, values: Sequence[float], samples: int, seed: int, critical: float
    ) -> Estimate:
        parts = [
            estimator.estimate(values, samples, seed + index, critical)
            for index, estimator in enumerate(self._estimators)
        ]
        if not parts:  # every integrand was constant
            return Estimate(self._join.rough(values), 0.0, samples)
        return combine(lambda *means: self._join.rough([*values, *means]), parts, critical)

    def _marked(self, expr: Expression) -> Expression:
        """`expr` with each outermost integral replaced by the mean of an estimator."""
        if not expr.has(*INTEGRALS):
            return expr
        if expr.func in INTEGRALS:
            return _Mean(self._estimator(expr))
        if expr.func == Slope:
            return self._slope(expr, self._marked)
        return expr.func(*map(self._marked, expr.args))

    def _estimator(self, expr: Expression) -> Expression:
        """An expression in the draws whose mean is `expr`."""
        if not expr.has(*INTEGRALS):
            return expr
        if expr.is_Add or expr.is_Mul:  # the factors use different draws, so are independent
            return expr.func(*map(self._estimator, expr.args))
        if expr.func == Slope:
            return self._slope(expr, self._estimator)
        if expr.func == NormalMean:
            return self._estimator(self._draw(expr.args[0])[1])
        if expr.func in (Area, Series):
            return self._weighted(expr)
        try:
            return _exactly(expr)
        except InputError:
            if not (expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= _MAX_INNER_DEGREE):
                raise
            return self._estimator(sympy.Mul(*[expr.base] * int(expr.exp), evaluate=False))

    def _draw(self, function: Expression) -> tuple[Expression, Expression]:
        """A variable that is not drawn yet, and the function at it."""
        x, body = opened(function)
        if x in self._draws:  # another integral has this variable, and must be independent
            other = sympy.Symbol(f"draw{len(self._draws)}", **x.assumptions0)
            x, body = other, body.xreplace({x: other})
        self._draws[x] = None
        return x, body

    def _weighted(self, expr: Expression) -> Expression:
        y, weight = self._draw(expr.args[0])
        body = expr.args[1].expr.xreplace({expr.args[1].variables[0]: y})
        lower, upper = expr.args[2:]
        scale, discrete = sympy.S.One, expr.func == Series
        if not discrete:
            # On a fixed range the draws need not move with the parameters, and the derivative of
            # the weighted body is unbiased even though the support moves.
            x = y
            if not (lower.is_infinite or upper.is_infinite):
                x, scale, lower, upper = lower + (upper - lower) * y, upper - lower, 0, 1
            elif not lower.is_infinite:
                x, lower = lower + y, 0
            elif not upper.is_infinite:
                x, upper = upper + y, 0
            weight, body = weight.xreplace({y: x}), body.xreplace({y: x})
        importance = sympy.Symbol(f"{y}_weight", real=True)
        log_density = logarithm(weight).replace(sympy.log, lambda u: sympy.log(abs(u)))
        self._draws[y] = _Table(importance, log_density, sympy.Tuple(lower, upper), discrete)
        return importance * scale * weight * self._estimator(body)

    def _slope(self, expr: Expression, convert: Callable[[Expression], Expression]) -> Expression:
        t, body = opened(expr.args[0])
        at, inner = expr.args[1], convert(body)
        if at.has(*INTEGRALS):
            raise InputError("a derivative at a point that is an expectation cannot be sampled")
        for jump in inner.atoms(*JUMPS):
            places = [case.cond for case in jump.args] if jump.is_Piecewise else [jump]
            if any(t in x.free_symbols and x.free_symbols & set(self._draws) for x in places):
                raise InputError("a derivative across a jump that moves cannot be sampled")
        for drawn, table in self._draws.items():
            if table is not None:
                moved = table.log_density.xreplace({t: at}), table.ends.xreplace({t: at})
                self._draws[drawn] = _Table(table.weight, *moved, table.discrete)
        return inner.diff(t).xreplace({t: at})


def _exactly(expr: Expression) -> Expression:
    """A nonlinear function of an inner mean has no unbiased estimator, so that mean is computed."""
    if not expr.has(*INTEGRALS):
        return expr
    if expr.func == Slope:
        t, body = opened(expr.args[0])
        return _exactly(body).diff(t).xreplace({t: _exactly(expr.args[1])})
    if expr.func not in INTEGRALS:
        return expr.func(*map(_exactly, expr.args))
    x, body = opened(expr.args[0])
    if expr.func == Series and (count := expr.args[3] - expr.args[2] + 1).is_Integer:
        term = _exactly(body * expr.args[1].expr)
        return sympy.Add(*(term.xreplace({x: expr.args[2] + k}) for k in range(count)))
    order = degree(body, x) if expr.func == NormalMean else None
    if order is None or order > _MAX_INNER_DEGREE:
        raise InputError(
            "a nonlinear function of an inner expectation can be sampled only if that is a "
            "finite sum, or the mean of a polynomial under a Gaussian"
        )
    body = _exactly(body)
    rule = ((sympy.Float(node, 20), sympy.Float(w, 20)) for node, w in hermite_rule(order, 70))
    return sympy.Add(*(weight * body.xreplace({x: node}) for node, weight in rule))


class _Printer(SciPyPrinter):  # type: ignore[misc]
    """It spends no time on sorting terms."""

    def __init__(self) -> None:
        plain = {"fully_qualified_modules": False, "allow_unknown_functions": True}
        super().__init__({"order": "none", **plain})

    def _print_Pow(self, expr: Expression, rational: bool = False) -> str:
        """NumPy's power of a negative number takes as long as a hundred products."""
        if expr.exp.is_Integer and 2 < expr.exp <= _MAX_INNER_DEGREE:
            return f"(lambda u: {'*'.join('u' * int(expr.exp))})({self._print(expr.base)})"
        return str(super()._print_Pow(expr, rational))


def _compile(symbols: Sequence[Expression], expr: Expression) -> Callable[..., Any]:
    cse = partial(sympy.cse, order="none", list=False)
    function: Callable[..., Any] = sympy.lambdify(
        symbols, expr, ["scipy", "numpy"], _Printer(), use_imps=False, docstring_limit=0, cse=cse
    )
    return function


class _Estimator:
    """One estimator, compiled."""

    def __init__(
        self,
        expr: Expression,
        symbols: Sequence[Expression],
        draws: dict[Expression, _Table | None],
    ) -> None:
        used = set(expr.free_symbols)
        for drawn, table in reversed(draws.items()):
            if table is not None and used & {drawn, table.weight}:
                used |= {drawn} | table.log_density.free_symbols
        known = list(symbols)
        self._tables: list[Callable[[list[Any]], Proposal] | None] = []
        for drawn, table in draws.items():
            if drawn in used:
                tabulate = None if table is None else _tabulator(table, drawn, known, len(symbols))
                self._tables.append(tabulate)
                known += [drawn] if table is None else [drawn, table.weight]
        self._function = _compile(known, expr)

    def estimate(
        self, values: Sequence[float], samples: int, seed: int, critical: float
    ) -> Estimate:
        proposals: list[Proposal | None] = []

        def arguments(normals: Floats) -> list[Any]:
            known: list[Any] = [np.float64(value) for value in values]
            for column, proposal in zip(normals.T, proposals, strict=False):
                known += [column] if proposal is None else proposal.draw(column)
            return known

        def integrand(normals: Floats) -> Floats:
            return np.broadcast_to(self._function(*arguments(normals)), len(normals))

        with np.errstate(all="ignore"):
            pilot = np.random.default_rng(seed).standard_normal((_PILOT, len(self._tables)))
            for tabulate in self._tables:
                proposals.append(tabulate and tabulate(arguments(pilot)))
            return cautious_estimate(integrand, max(1, len(proposals)), samples, seed, critical)


def _tabulator(
    table: _Table, x: Expression, known: list[Expression], fixed: int
) -> Callable[[list[Any]], Proposal]:
    """From the values of `known`, of which all but the first `fixed` are pilot draws, a table."""
    if table.ends.free_symbols - set(known[:fixed]):
        raise InputError("a sum whose range is itself random cannot be sampled")
    places = _compile(known, [*table.ends, *landmarks(table.log_density, x)])
    log_density = _compile([*known, x], table.log_density)

    def tabulate(values: list[Any]) -> Proposal:
        def mixture(points: Floats) -> Floats:
            columns = (np.expand_dims(value, -1) for value in values)
            heights = np.atleast_2d(log_density(*columns, points) + np.zeros_like(points))
            return np.asarray(logsumexp(heights, axis=0))

        lower, upper, *marks = (float(np.mean(place)) for place in places(*values))
        return Proposal(mixture, lower, upper, marks, table.discrete)

    return tabulate
