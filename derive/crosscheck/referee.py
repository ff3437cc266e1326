"""One emitted function at one point, against sampling, quadrature and search."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import mpmath
import numpy as np
import sympy

from derive.crosscheck import emitted
from derive.crosscheck.lowering import Lowering
from derive.crosscheck.nodes import Expression
from derive.crosscheck.outcomes import Check
from derive.crosscheck.points import Setting, describe
from derive.crosscheck.precise import Reference
from derive.crosscheck.sampling import Sampler
from derive.crosscheck.settings import DIGITS, FALSE_ALARM_RATE, REQUIRED_DIGITS, SAMPLES
from derive.errors import InputError
from derive.language.binding import contains
from derive.language.derivations import Formula, Maximum, Point
from derive.language.symbols import as_symbol
from derive.language.terms import Term, as_term
from derive.language.unfold import unfold
from numeric import judgement
from numeric.quadrature import GUARD_DIGITS
from numeric.search import Optimum, maximise

_Compiled = TypeVar("_Compiled", Reference, Sampler)

# A closed form is cheap, and on a border its square root halves the digits of a rounding error.
_CLOSED_FORM_DIGITS = 4 * DIGITS
_FLOAT_TOLERANCE = 1e-6  # of the float64 run, relative to max(1, |value|)


class Referee:
    """Checks the functions of one source, sharing compiled definitions and searches among them."""

    def __init__(self, source: str, seed: int, points: int) -> None:
        self._source, self._seed = source, seed
        self._critical = judgement.critical_value(FALSE_ALARM_RATE, points)
        self._compiled: dict[Any, Any] = {}
        self._optima: dict[Any, Optimum | ArithmeticError] = {}

    def check(self, formula: Formula, point: Point) -> list[Check]:
        blank = Check(formula.name, describe(point), "mpmath", "", False, "", "", math.inf)
        random = contains(unfold(formula.chain.start), "integral", "sum", "sample_expectation")
        routes = [("quadrature" if random else "evaluation", self._by_quadrature)]
        if random:
            routes.insert(0, ("sampling", self._by_sampling))
        if formula.maximum is not None:
            routes.append(("search", self._by_search))
        checks = []
        for route, measure in routes:
            check = replace(blank, route=route)
            if route == "sampling":
                check = replace(check, method="monte-carlo")
            try:
                setting = Setting(formula, point)
                rough, precise = self._emitted_values(formula, setting)
                check = replace(check, symbolic=mpmath.nstr(precise, DIGITS))
                checks.append(
                    _with_floats(measure(check, formula, setting, precise), rough, precise)
                )
            except Exception as error:  # whatever went wrong, the formula is not confirmed
                own = isinstance(error, InputError | ArithmeticError) and str(error)
                checks.append(replace(check, failure=own or f"{type(error).__name__}: {error}"))
        return checks

    @cached_property
    def _modules(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return emitted.load(self._source), emitted.load_precise(self._source)

    def _emitted_values(self, formula: Formula, setting: Setting) -> tuple[float, Any]:
        """What the emitted function gives in float64, and in mpmath."""
        if formula.name not in self._modules[0]:
            raise InputError(f"the emitted source has no function {formula.name}")
        rough, precise = (module[formula.name] for module in self._modules)
        with np.errstate(all="ignore"), mpmath.workdps(_CLOSED_FORM_DIGITS):
            value = mpmath.mpf(precise(*setting.arguments(_precisely)))
            return float(rough(*setting.arguments(float))), value

    def _by_sampling(self, check: Check, formula: Formula, setting: Setting, value: Any) -> Check:
        sampler = self._compile(Sampler, formula.chain.start, setting)
        seed = self._seed_for(formula.name, check.point)
        estimate = sampler.estimate(setting.numbers(float), SAMPLES, seed, self._critical)
        verdict = judgement.judge_estimate(float(value), estimate, self._critical)
        check = replace(check, stderr=estimate.stderr, samples=estimate.samples)
        failure = f"it lies more than {self._critical:.1f} standard errors from the estimate"
        return _judged(
            check, verdict, estimate.mean + estimate.stderr, repr(estimate.mean), failure
        )

    def _by_quadrature(self, check: Check, formula: Formula, setting: Setting, value: Any) -> Check:
        reference = self._compile(Reference, formula.chain.start, setting)
        # The point itself is given more finely, in case it lies on a border.
        with mpmath.workdps(_CLOSED_FORM_DIGITS):
            numbers = setting.numbers(_precisely)
        with mpmath.workdps(DIGITS + GUARD_DIGITS if reference.is_costly else _CLOSED_FORM_DIGITS):
            return _by_digits(check, value, reference.precise(numbers))

    def _by_search(self, check: Check, formula: Formula, setting: Setting, value: Any) -> Check:
        maximum = formula.maximum
        assert maximum is not None
        optimum = self._optimum(maximum, setting)
        with mpmath.workdps(2 * DIGITS):
            if maximum.observed is None:
                return _by_digits(check, value, optimum.value)
            observed = self._compile(Reference, as_term(maximum.observed), setting, maximum)
            numbers = [*setting.numbers(_precisely), *optimum.point]
            return _by_digits(check, value, observed.precise(numbers))

    def _optimum(self, maximum: Maximum, setting: Setting) -> Optimum:
        reference = self._compile(Reference, as_term(maximum.objective), setting, maximum)
        box, rough = list(maximum.over.values()), setting.numbers(float)
        key = (reference, repr(box), *setting.values.values())

        def objective(point: Sequence[Any], larger: Callable[[Any, Any], Any]) -> Any:
            if isinstance(point[0], float):
                return reference.rough([*rough, *point], larger)
            return reference.precise([*setting.numbers(_precisely), *point], larger)

        if key not in self._optima:
            try:
                self._optima[key] = maximise(objective, box, self._seed_for(*key[1:]), DIGITS)
            except ArithmeticError as error:
                self._optima[key] = error
        if isinstance(found := self._optima[key], ArithmeticError):
            raise found
        return found

    def _compile(
        self, kind: type[_Compiled], term: Term, setting: Setting, maximum: Maximum | None = None
    ) -> _Compiled:
        """`term` as a function of the point's symbols, and then of the variables searched over."""
        over = tuple(map(as_symbol, maximum.over)) if maximum else ()
        key = (kind, term, setting.shape, over)
        if key not in self._compiled:
            lowering = Lowering()
            variables: dict[Term, Expression] = {symbol: lowering.variable() for symbol in over}
            lowered = lowering.lower(term, setting.scope | variables)
            self._compiled[key] = kind(lowered, [*setting.values, *variables.values()])
        compiled: _Compiled = self._compiled[key]
        return compiled

    def _seed_for(self, *labels: object) -> int:
        """A check's numbers depend on the run's seed and on the check, not on what else runs."""
        return int.from_bytes(hashlib.sha256(repr((self._seed, labels)).encode()).digest()[:8])


def _precisely(value: Expression) -> Any:
    if value.is_Rational:
        return mpmath.mpf(value.p) / value.q
    return mpmath.mpf(sympy.N(value, mpmath.mp.dps + 5)._mpf_)


def _by_digits(check: Check, value: Any, reference: Any) -> Check:
    digits = judgement.agreeing_digits(value, reference, DIGITS)
    verdict = judgement.judge_digits(value, reference, REQUIRED_DIGITS)
    failure = f"{digits} digits agree, but {REQUIRED_DIGITS} must"
    measured = mpmath.nstr(reference, DIGITS)
    return _judged(replace(check, digits=digits), verdict, reference, measured, failure)


def _judged(
    check: Check, verdict: judgement.Judgement, reference: Any, measured: str, failure: str
) -> Check:
    if not mpmath.isfinite(reference):
        return replace(check, stderr=None, failure="the definition is not finite at this point")
    return replace(
        check,
        passed=verdict.passed,
        measured=measured,
        detectable=verdict.detectable,
        failure="" if verdict.passed else failure,
    )


def _with_floats(check: Check, rough: float, precise: Any) -> Check:
    """Users run the function in floats, so it must be right there too."""
    if not mpmath.isfinite(precise):
        return replace(check, passed=False, failure=f"the emitted function gives {precise}")
    if not abs(rough - precise) <= _FLOAT_TOLERANCE * max(1, abs(precise)):
        return replace(check, passed=False, failure=f"in float64 the function gives {rough!r}")
    return check
