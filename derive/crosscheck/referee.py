"""One emitted function at one point, against sampling, quadrature and search."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import mpmath
import numpy as np
import sympy

from derive.codegen.modules import load
from derive.crosscheck.emitted import load_precise
from derive.crosscheck.lowering import Lowering
from derive.crosscheck.nodes import Expression
from derive.crosscheck.outcomes import Check
from derive.crosscheck.points import Setting
from derive.crosscheck.precise import Reference
from derive.crosscheck.routes import routes, unmeasured
from derive.crosscheck.sampling import Sampler
from derive.crosscheck.scalar_arrays import entries
from derive.crosscheck.settings import (
    CLOSED_FORM_DIGITS,
    DIGITS,
    FALSE_ALARM_RATE,
    REQUIRED_DIGITS,
    SAMPLES,
)
from derive.errors import InputError
from derive.language.derivations import Formula, Maximum, Point
from derive.language.symbols import as_symbol
from derive.language.terms import ONE, Term, as_term
from numeric import judgement
from numeric.montecarlo import heavy_tails
from numeric.quadrature import GUARD_DIGITS
from numeric.search import Optimum, maximise

_Compiled = TypeVar("_Compiled", Reference, Sampler)

_FLOAT_TOLERANCE = 1e-6  # of the float64 run, relative to max(1, |value|)


def check(
    referee: tuple[str, int, int, int], formula: Formula, point: Point, route: str, seconds: float
) -> Check:
    """In a worker. `referee` holds the arguments of the run's `Referee`."""
    return _referee(*referee).check_by(formula, point, route)


class Referee:
    """Checks the functions of one source, sharing compiled definitions and searches among them."""

    def __init__(self, source: str, seed: int, points: int, samples: int = SAMPLES) -> None:
        self._source, self._seed, self._points, self._samples = source, seed, points, samples
        self._compiled: dict[Any, Any] = {}
        self._lowerings: dict[Any, tuple[list[Expression], list[Expression]]] = {}
        self._optima: dict[Any, Optimum | ArithmeticError] = {}

    def check(self, formula: Formula, point: Point) -> list[Check]:
        return [self.check_by(formula, point, route) for route in routes(formula)]

    def check_by(self, formula: Formula, point: Point, route: str) -> Check:
        check = unmeasured(formula, point, route)
        measure = {"sampling": self._by_sampling, "search": self._by_search}.get(
            route, self._by_quadrature
        )
        try:
            setting = Setting(formula, point)
            rough, precise = self._emitted_values(formula, setting)
            values = list(precise.flat)
            blanks = [replace(check, symbolic=mpmath.nstr(value, DIGITS)) for value in values]
            largest = max(range(len(values)), key=lambda place: abs(values[place]))
            check = blanks[largest]
            measured = measure(blanks, formula, setting, values)
            return _joined(list(map(_with_floats, measured, rough.flat, values)), precise, largest)
        except Exception as error:  # whatever went wrong, the formula is not confirmed
            own = isinstance(error, InputError | ArithmeticError) and str(error)
            return replace(check, failure=own or f"{type(error).__name__}: {error}")

    @cached_property
    def _modules(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return load(self._source), load_precise(self._source)

    def _emitted_values(self, formula: Formula, setting: Setting) -> tuple[Any, Any]:
        """What the emitted function gives in float64, and in mpmath, as arrays."""
        if formula.name not in self._modules[0]:
            raise InputError(f"the emitted source has no function {formula.name}")
        rough, precise = (module[formula.name] for module in self._modules)
        with np.errstate(all="ignore"), mpmath.workdps(CLOSED_FORM_DIGITS):
            value = np.asarray(precise(*setting.arguments(_precisely)), dtype=object)
            floats = np.asarray(rough(*setting.arguments(float)), dtype=np.float64)
        sizes = [size for size in formula.chain.start.shape or () if size is not ONE]
        shape = tuple(int(Lowering().lower(size, setting.scope)) for size in sizes)
        if floats.shape != shape:
            raise InputError(f"the emitted function gives the shape {floats.shape}, not {shape}")
        return floats, np.broadcast_to(value, shape)

    def _by_sampling(
        self, checks: list[Check], formula: Formula, setting: Setting, values: list[Any]
    ) -> Iterator[Check]:
        samplers = self._compile(Sampler, formula.chain.start, setting)
        # The entries share the point's part of the false-alarm rate.
        critical = judgement.critical_value(FALSE_ALARM_RATE, self._points * len(values))
        failure = f"it lies more than {critical:.1f} standard errors from the estimate"
        # That bound needs no independence among the checks, so they share their points.
        seed = self._seed_for("sampling")
        for check, sampler, value in zip(checks, samplers, values, strict=True):
            found = sampler.estimate(setting.numbers(float), self._samples, seed, critical)
            verdict = judgement.judge_estimate(float(value), found, critical)
            check = replace(
                check,
                stderr=found.stderr,
                samples=found.samples,
                scrambles=found.scrambles,
                warning=None if found.tail_index is None else heavy_tails(found.tail_index),
            )
            yield _judged(check, verdict, found.mean + found.stderr, repr(found.mean), failure)

    def _by_quadrature(
        self, checks: list[Check], formula: Formula, setting: Setting, values: list[Any]
    ) -> list[Check]:
        references = self._compile(Reference, formula.chain.start, setting)
        # The point itself is given more finely, in case it lies on a border.
        with mpmath.workdps(CLOSED_FORM_DIGITS):
            numbers = setting.numbers(_precisely)
        is_costly = any(reference.is_costly for reference in references)
        with mpmath.workdps(DIGITS + GUARD_DIGITS if is_costly else CLOSED_FORM_DIGITS):
            return _by_digits(checks, values, [one.precise(numbers) for one in references])

    def _by_search(
        self, checks: list[Check], formula: Formula, setting: Setting, values: list[Any]
    ) -> list[Check]:
        references = self.at_maximum(formula, setting)
        with mpmath.workdps(2 * DIGITS):
            return _by_digits(checks, values, references)

    def at_maximum(self, formula: Formula, setting: Setting) -> list[Any]:
        """The entries of what the formula's `Maximum` observes."""
        maximum = formula.maximum
        assert maximum is not None
        optimum = self._optimum(maximum, setting)
        with mpmath.workdps(2 * DIGITS):
            if maximum.observed is None:
                return [optimum.value]
            observed = self._compile(Reference, as_term(maximum.observed), setting, maximum)
            numbers = [*setting.numbers(_precisely), *optimum.point]
            return [one.precise(numbers) for one in observed]

    def _optimum(self, maximum: Maximum, setting: Setting) -> Optimum:
        (reference,) = self._compile(Reference, as_term(maximum.objective), setting, maximum)
        box = [
            ends
            for symbol, ends in maximum.over.items()
            for _ in entries(Lowering().variables(as_symbol(symbol), setting.scope))
        ]
        rough = setting.numbers(float)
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
    ) -> list[_Compiled]:
        """Each entry as a function of the point's symbols, and then of those searched over."""
        over = tuple(map(as_symbol, maximum.over)) if maximum else ()
        key = (kind, term, setting.shape, over)
        if key not in self._compiled:
            lowered, symbols = self._lowered(term, setting, over)
            self._compiled[key] = [kind(entry, symbols) for entry in lowered]
        compiled: list[_Compiled] = self._compiled[key]
        return compiled

    def _lowered(
        self, term: Term, setting: Setting, over: tuple[Term, ...]
    ) -> tuple[list[Expression], list[Expression]]:
        """The entries and their symbols, which every route starts from."""
        if (key := (term, setting.shape, over)) not in self._lowerings:
            lowering = Lowering()
            variables = {symbol: lowering.variables(symbol, setting.scope) for symbol in over}
            searched: list[Expression] = [x for one in variables.values() for x in entries(one)]
            lowered = lowering.lower(term, setting.scope | variables)
            # A division by a density has 1/0 in the branch that lies outside its support.
            reals = [entry.xreplace({sympy.zoo: sympy.nan}) for entry in entries(lowered)]
            self._lowerings[key] = reals, [*setting.values, *searched]
        return self._lowerings[key]

    def _seed_for(self, *labels: object) -> int:
        """A check's numbers depend on the run's seed and on the check, not on what else runs."""
        return int.from_bytes(hashlib.sha256(repr((self._seed, labels)).encode()).digest()[:8])


_referee = lru_cache(maxsize=1)(Referee)


def _joined(checks: list[Check], values: Any, largest: int) -> Check:
    """One check from those of the entries."""
    if not values.shape:
        return checks[0]
    shown = next((place for place, check in enumerate(checks) if not check.passed), largest)
    return replace(
        checks[shown],
        detectable=max(check.detectable for check in checks),
        digits=min((check.digits for check in checks if check.digits is not None), default=None),
        warning=next((check.warning for check in checks if check.warning), None),
        entries=len(checks),
        entry=tuple(int(index) + 1 for index in np.unravel_index(shown, values.shape)),
    )


def _precisely(value: Expression) -> Any:
    if value.is_Rational:
        return mpmath.mpf(value.p) / value.q
    return mpmath.mpf(sympy.N(value, mpmath.mp.dps + 5)._mpf_)


def _by_digits(checks: list[Check], values: list[Any], references: list[Any]) -> list[Check]:
    if len(references) != len(values):
        raise InputError(f"the formula has {len(values)} entries, and the route {len(references)}")
    return list(map(_with_digits, checks, values, references))


def _with_digits(check: Check, value: Any, reference: Any) -> Check:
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
        return replace(
            check, passed=False, failure=f"in float64 the function gives {float(rough)!r}"
        )
    return check
