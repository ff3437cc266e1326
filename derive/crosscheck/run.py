"""Every check and experiment of a run. No result depends on which worker takes it, or when."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import TypeVar, cast

from derive.codegen.modules import assembled, module_source, shared
from derive.codegen.specifications import Function, as_written, proved_formulas
from derive.crosscheck.outcomes import Accuracy, Check, Outcome, Rederivation
from derive.crosscheck.routes import routes, unmeasured
from derive.crosscheck.settings import EXPERIMENT_TIMEOUT, SAMPLES, SYMPY_SECONDS, TIMEOUT
from derive.engine.workers import Crew, WorkerError
from derive.language.derivations import Derivation, Formula
from derive.language.experiments import Experiment
from derive.results import DerivationResult

_Found = TypeVar("_Found")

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

    def check(formula: Formula) -> Iterator[Check]:
        progress(f"cross-checking {formula.name}")
        for job in product([formula], formula.points, routes(formula)):
            yield _ask(crew, "referee:check", [referee, *job], TIMEOUT, partial(unmeasured, *job))

    groups = crew.map(lambda group: {x.name: list(check(x)) for x in group}, _groups(formulas))
    checks = {name: listed for group in groups for name, listed in group.items()}
    return {
        name: tuple(check for formula in listed for check in checks[formula.name])
        for name, listed in by_derivation.items()
    }


def rederive(
    derivations: Sequence[Derivation], crew: Crew | None = None
) -> dict[str, tuple[Rederivation, ...]]:
    """What SymPy makes of each chain and each `Maximum`, proved or not. Keyed by derivation."""
    crew, patience = crew or Crew(), _WAIT_FOR_SYMPY * SYMPY_SECONDS
    stopped = Rederivation("could not", reason="it ran out of time or memory")

    def attempt(function: str, *arguments: object) -> Rederivation:
        return _ask(crew, f"symbolic.route:{function}", arguments, patience, lambda cause: stopped)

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

    def plain(formula: Formula, cause: str) -> tuple[Function, Accuracy]:
        failure = f"{cause}; its code is as written"
        return shared(as_written(formula)), Accuracy(formula.name, failure=failure)

    def assess(result: DerivationResult) -> tuple[str, list[tuple[Function, Accuracy]]]:
        """The formulas of a derivation share parts, which one worker then searches once."""
        return result.derivation.name, [
            _ask(crew, "accuracy:assess", [formula], TIMEOUT, partial(plain, formula))
            for formula in proved_formulas(result)
        ]

    found = dict(crew.map(assess, sorted(results, key=lambda x: -len(x.derivation.formulas))))
    groups = {result.derivation.name: found[result.derivation.name] for result in results}
    source = assembled([function for group in groups.values() for function, _ in group])
    return source, {name: tuple(one for _, one in group) for name, group in groups.items()}


def run_experiments(
    results: Sequence[DerivationResult],
    source: str,
    borrowed: Sequence[DerivationResult] = (),
    seed: int = 0,
    progress: Callable[[str], None] = lambda message: None,
    crew: Crew | None = None,
) -> dict[str, tuple[Outcome, ...]]:
    """Keyed by derivation. `source` holds the formulas of `results`; `borrowed` adds others."""
    crew = crew or Crew()
    emitted = {f.name for result in (*results, *borrowed) for f in proved_formulas(result)}
    source += module_source(borrowed) if borrowed else ""

    def attempt(experiment: Experiment) -> Outcome | None:
        """None for a function that only this process has: a lambda, or one of a script."""
        progress(f"running the experiment {experiment.name}")
        if missing := [name for name in experiment.needs if name not in emitted]:
            return Outcome(f"no proved formula is named {', '.join(missing)}")
        try:
            arguments = [pickle.dumps(experiment.run), source, seed]
        except (pickle.PicklingError, AttributeError, TypeError):
            return None
        return _ask(crew, "experiments:perform_pickled", arguments, EXPERIMENT_TIMEOUT, Outcome)

    def here(experiment: Experiment) -> Outcome:
        from derive.crosscheck.experiments import perform  # which loads NumPy

        return perform(experiment.run, source, seed)

    listed = {result.derivation.name: result.derivation.experiments for result in results}
    found = iter(list(crew.map(attempt, [one for own in listed.values() for one in own])))
    return {name: tuple(next(found) or here(one) for one in own) for name, own in listed.items()}


def _ask(
    crew: Crew,
    function: str,
    arguments: Sequence[object],
    timeout: float,
    failed: Callable[[str], _Found],
) -> _Found:
    """What a function of this package gives in a worker, or else `failed` of the cause."""
    try:
        return cast(_Found, crew.call(f"derive.crosscheck.{function}", *arguments, timeout=timeout))
    except (TimeoutError, WorkerError) as error:
        return failed(str(error) or f"no answer within {timeout:g} s")


def _groups(formulas: Sequence[Formula]) -> list[list[Formula]]:
    """Formulas with one objective stay on one worker, which then searches each point once."""
    groups: dict[object, list[Formula]] = {}
    for formula in formulas:
        key = formula.maximum.objective if formula.maximum else formula.name
        groups.setdefault(key, []).append(formula)
    return sorted(groups.values(), key=len, reverse=True)
