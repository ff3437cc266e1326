"""The rounding error of an emitted function and of plain `lambdify`, against mpmath.

A formula of scalars, or of sums over an axis, is run on every scale of each dtype. Ball arithmetic
finds the worst point quickly, and mpmath measures it. Any other is run at the formula's own points.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

import mpmath
import numpy as np
import sympy

from derive.codegen.accuracy.activations import as_sums
from derive.codegen.accuracy.outcomes import DTYPES, PROMISED_ULPS
from derive.codegen.accuracy.problems import Problem, arrays_at, fresh_reference, whole_problems
from derive.codegen.accuracy.reference import LOST
from derive.codegen.accuracy.shortfalls import written
from derive.codegen.modules import accurate, assembled, load, plain_source, shared
from derive.codegen.specifications import Function, as_written
from derive.crosscheck.emitted import load_precise
from derive.crosscheck.outcomes import Accuracy, Rounding, Worst
from derive.crosscheck.points import Setting
from derive.crosscheck.precise import bounded_exp
from derive.crosscheck.routes import unmeasured
from derive.errors import InputError
from derive.language.derivations import Formula
from derive.language.symbols import as_symbol
from derive.language.to_sympy import to_sympy

_Code: TypeAlias = Callable[..., Any]

_GUARD_BITS = 192
_STEP = 2.0**-20  # relative, of the differences that give a condition number


def assess(formula: Formula, seconds: float) -> tuple[Function, Accuracy]:
    """In a worker: the formula's text in `formulas.py`, and the error of that code."""
    specification = accurate(as_written(formula))
    function = shared(specification)
    found = Accuracy(formula.name, shortfalls=specification.improved.shortfalls)
    source = assembled([function])
    try:
        return function, replace(found, roundings=measure(formula, source))
    except (ArithmeticError, InputError, ValueError) as error:
        return function, replace(found, failure=str(error) or type(error).__name__)


def measure(formula: Formula, source: str) -> tuple[Rounding, ...]:
    """For each dtype in which the value is a normal number at some point."""
    plain, function = plain_source(formula), load(source)[formula.name]
    precise = load_precise(plain, _exp_of_any_float)[formula.name]
    with np.errstate(all="ignore"):
        if problems := whole_problems(as_sums(formula.chain.end), formula.chain.hypotheses):
            found = [
                x for one in problems for x in _on_every_scale(formula, one, function, precise)
            ]
            by_dtype = ([x for x in found if x.dtype == dtype] for dtype in DTYPES)
            return tuple(_together(own) for own in by_dtype if own)
        return tuple(_at_own_points(formula, function, load(plain)[formula.name], precise))


def _together(roundings: list[Rounding]) -> Rounding:
    """Those of one dtype at several lengths, as one."""
    counts = [one.points for one in roundings]

    def worst(listed: list[Worst]) -> Worst:
        most = max(listed, key=lambda one: one.ulps)
        return _worst(most.ulps, most.point, np.average([x.share for x in listed], weights=counts))

    ours, theirs = [one.emitted for one in roundings], [one.lambdify for one in roundings]
    return Rounding(roundings[0].dtype, sum(counts), worst(ours), worst(theirs))


def _on_every_scale(
    formula: Formula, problem: Problem, function: _Code, precise: _Code
) -> Iterator[Rounding]:
    reference = fresh_reference(problem)
    columns = {leaf: reference.sample.columns[x] for x, leaf in problem.sources}
    places = np.arange(reference.sample.count)
    arguments = [arrays_at(problem, as_symbol(x), places) for x in formula.arguments]
    symbols = [to_sympy(x) for x, _ in problem.sources]
    lambdified = sympy.lambdify(symbols, to_sympy(problem.term), ["scipy", "numpy"])

    def worst(run: _Code, inputs: list[Any], dtype: str) -> Worst:
        own, values = reference.normal_places(dtype), reference.values.copy()
        values[own] = np.asarray(run(*(x[own].astype(dtype) for x in inputs))).real.astype(dtype)
        # Condition numbers are slow, and matter only where the error may be the worst.
        for above in (PROMISED_ULPS, 2, 1, 0):
            if (excess := reference.excess(values, above))[own].max() > above:
                break
        place = own[excess[own].argmax()]
        with mpmath.workprec(int(reference.bits[place]) + _GUARD_BITS):
            truth = precise(*(_exactly(x[place]) for x in arguments))
            ulps = _ulps(values[place], truth, dtype)
        ulps /= reference.allowance(places == place)[place]
        point = written({str(leaf): x[place] for leaf, x in columns.items()}, dtype)
        point += f", with {problem.length} terms" * bool(problem.length)
        return _worst(ulps, point, float(np.mean(excess[own] > PROMISED_ULPS)))

    for dtype in DTYPES:
        if count := len(reference.normal_places(dtype)):
            ours = worst(function, arguments, dtype)
            yield Rounding(dtype, count, ours, worst(lambdified, list(columns.values()), dtype))


def _at_own_points(
    formula: Formula, function: _Code, plain: _Code, precise: _Code
) -> Iterator[Rounding]:
    for dtype in DTYPES:
        info, errors = np.finfo(dtype), {}
        for point in formula.points:
            arguments = [np.array(x, dtype) for x in Setting(formula, point).arguments(float)]
            with mpmath.workprec(_GUARD_BITS):
                truth = precise(*map(_exactly, arguments))
                size = float(np.max(np.abs(truth)))
                if not float(info.tiny) <= size <= float(info.max):
                    continue
                pair = [_ulps(run(*arguments), truth, dtype) for run in (function, plain)]
            number = _sensitivity(formula, function, arguments) / size
            if number * float(info.eps) <= 1 / 16:  # or else rounding an argument changes all
                label = ", ".join(unmeasured(formula, point, "evaluation").point)
                errors[label] = [x / max(number, 1) for x in pair]
        if errors:
            ours, theirs = (
                _worst(own.max(), list(errors)[own.argmax()], np.mean(own > PROMISED_ULPS))
                for own in np.array(list(errors.values())).T
            )
            yield Rounding(dtype, len(errors), ours, theirs)


def _sensitivity(formula: Formula, function: _Code, arguments: list[Any]) -> float:
    """Σ |x ∂f/∂x| over the entries of the arguments, for the entry of f where that is largest."""
    wide = [x.astype(float) for x in arguments]
    value = function(*wide)
    total = np.zeros_like(value)
    for place, (symbol, x) in enumerate(zip(formula.arguments, wide, strict=True)):
        if as_symbol(symbol).data.kind != "integer":
            moved = x * (1 + _STEP * np.eye(x.size).reshape(-1, *x.shape))
            changes = function(*wide[:place], moved, *wide[place + 1 :]) - value
            total = total + np.nansum(np.abs(changes), axis=0)
    return float(np.max(total)) / _STEP


def _exp_of_any_float(x: Any) -> Any:
    """A logit may be the largest float, whose exponential a logarithm brings back."""
    return mpmath.exp(x) if mpmath.mag(x) <= 1030 else bounded_exp(x)


def _exactly(values: Any) -> Any:
    return np.frompyfunc(cache(mpmath.mpf), 1, 1)(np.asarray(values, float))


def _ulps(values: Any, truth: Any, dtype: str) -> float:
    """The largest error, in ulps of the largest entry."""
    size = float(np.max(np.abs(truth)))
    if not 0 < size < np.inf:
        raise ArithmeticError(f"mpmath gives {size} where the value is a normal number")
    ulp = np.ldexp(float(np.finfo(dtype).eps), np.frexp(size)[1] - 1)
    errors = np.array(np.abs(_exactly(values) - truth) / mpmath.mpf(ulp), float)
    return float(np.fmin(errors.max(), LOST))


def _worst(ulps: float, point: str, share: float) -> Worst:
    return Worst(float(f"{ulps:.3g}"), point, float(f"{share:.3g}"))
