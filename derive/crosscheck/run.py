"""Every check of a run, on every core. No result depends on which worker takes it, or when."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.codegen.modules import assembled, shared
from derive.codegen.specifications import Function, as_written, proved_formulas
from derive.crosscheck.outcomes import Accuracy, Check, Rederivation
from derive.crosscheck.routes import routes, unmeasured
from derive.crosscheck.settings import SAMPLES, SYMPY_SECONDS, TIMEOUT
from derive.engine.workers import Crew, WorkerError
from derive.language.derivations import Derivation, Formula, Point
from derive.results import DerivationResult

_WAIT_FOR_SYMPY = 12  # times its budget, on the wall's clock, which a busy machine hurries


def cross_check(
    results: Sequence[DerivationResult],
    source: str,
    seed: int = 0,
    progress: Callable[[str], None] = lambda message: None,
    crew: Crew | None = None,
) -> dict[str, tuple[Check, ...]]:
    """Check each proved formula's function in `source` at its points. Keyed by derivation."""
    crew = crew or Crew()
    by_derivation = {result.derivation.name: proved_formulas(result) for result in results}
    formulas = [formula for listed in by_derivation.values() for formula in listed]
    referee = (source, seed, sum(len(formula.points) for formula in formulas), SAMPLES)

    def check(formula: Formula, point: Point, route: str) -> Check:
        try:
            found: Check = crew.call(
                "derive.crosscheck.referee:check", referee, formula, point, route, timeout=TIMEOUT
            )
        except (TimeoutError, WorkerError) as error:
            return replace(unmeasured(formula, point, route), failure=_cause(error))
        return found

    def check_group(group: list[Formula]) -> dict[str, list[Check]]:
        found = {}
        for formula in group:
            progress(f"cross-checking {formula.name}")
            jobs = [(point, route) for point in formula.points for route in routes(formula)]
            found[formula.name] = [check(formula, *job) for job in jobs]
        return found

    groups = crew.map(check_group, _groups(formulas))
    checks = {name: listed for group in groups for name, listed in group.items()}
    return {
        name: tuple(check for formula in listed for check in checks[formula.name])
        for name, listed in by_derivation.items()
    }


def rederive(
    derivations: Sequence[Derivation], crew: Crew | None = None
) -> dict[str, tuple[Rederivation, ...]]:
    """What SymPy makes of each chain and each `Maximum`, proved or not. Keyed by derivation."""
    crew = crew or Crew()

    def attempt(function: str, *arguments: object) -> Rederivation:
        try:
            found: Rederivation = crew.call(
                f"derive.crosscheck.symbolic.route:{function}",
                *arguments,
                timeout=_WAIT_FOR_SYMPY * SYMPY_SECONDS,
            )
        except (TimeoutError, WorkerError):
            return Rederivation("could not", reason="it ran out of time or memory")
        return found

    def attempt_all(derivation: Derivation) -> tuple[Rederivation, ...]:
        maxima = [formula.maximum for formula in derivation.formulas if formula.maximum]
        chains = [chain for chain in dict.fromkeys(derivation.chains) if chain.steps]
        found = [replace(attempt("of_chain", chain, maxima), chain=chain) for chain in chains]
        for one in derivation.formulas:
            if one.maximum:
                found.append(replace(attempt("of_maximum", one), chain=one.chain, formula=one.name))
        return tuple(found)

    names = [derivation.name for derivation in derivations]
    return dict(zip(names, crew.map(attempt_all, derivations), strict=True))


def emit_and_measure(
    results: Sequence[DerivationResult], crew: Crew | None = None
) -> tuple[str, dict[str, tuple[Accuracy, ...]]]:
    """The text of `formulas.py`, and its functions' rounding errors keyed by derivation."""
    crew = crew or Crew()

    def assess(formula: Formula) -> tuple[Function, Accuracy]:
        try:
            found: tuple[Function, Accuracy] = crew.call(
                "derive.crosscheck.accuracy:assess", formula, timeout=TIMEOUT
            )
        except (TimeoutError, WorkerError) as error:
            failure = f"{_cause(error)}; its code is as written"
            return shared(as_written(formula)), Accuracy(formula.name, failure=failure)
        return found

    def assess_all(result: DerivationResult) -> tuple[str, list[tuple[Function, Accuracy]]]:
        """The formulas of a derivation share parts, which one worker then searches once."""
        return result.derivation.name, [assess(formula) for formula in proved_formulas(result)]

    longest_first = sorted(results, key=lambda one: -len(one.derivation.formulas))
    groups = {result.derivation.name: list[tuple[Function, Accuracy]]() for result in results}
    groups |= crew.map(assess_all, longest_first)
    source = assembled([function for group in groups.values() for function, _ in group])
    return source, {name: tuple(found for _, found in group) for name, group in groups.items()}


def _cause(error: Exception) -> str:
    return str(error) or f"no answer within {TIMEOUT:g} s"


def _groups(formulas: Sequence[Formula]) -> list[list[Formula]]:
    """Formulas with one objective stay on one worker, which then searches each point once."""
    groups: dict[object, list[Formula]] = {}
    for formula in formulas:
        key = formula.maximum.objective if formula.maximum else formula.name
        groups.setdefault(key, []).append(formula)
    return sorted(groups.values(), key=len, reverse=True)
