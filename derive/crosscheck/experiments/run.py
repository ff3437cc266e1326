"""Every experiment of a run, on every core."""

import pickle
from collections.abc import Callable, Sequence

from derive.codegen import module_source, proved_formulas
from derive.crosscheck.experiments.outcomes import Outcome
from derive.engine.workers import Crew, WorkerError
from derive.language.experiments import Experiment
from derive.results import DerivationResult

TIMEOUT = 120  # seconds for an experiment in a worker


def run_experiments(
    results: Sequence[DerivationResult],
    source: str,
    borrowed: Sequence[DerivationResult] = (),
    seed: int = 0,
    progress: Callable[[str], None] = lambda message: None,
    crew: Crew | None = None,
) -> dict[str, tuple[Outcome, ...]]:
    """Keyed by derivation. `source` holds the formulas of `results`; `borrowed` adds others."""
    listed = [experiment for result in results for experiment in result.derivation.experiments]
    if not listed:
        return {}
    from derive.crosscheck.experiments.performing import perform

    crew = crew or Crew()
    emitted = {f.name for result in (*results, *borrowed) for f in proved_formulas(result)}
    source += module_source(borrowed) if borrowed else ""

    def attempt(experiment: Experiment) -> Outcome | None:
        progress(f"running the experiment {experiment.name}")
        if missing := [name for name in experiment.needs if name not in emitted]:
            return Outcome(failure=f"no proved formula is named {', '.join(missing)}")
        return _in_a_worker(crew, experiment, source, seed)

    outcomes = iter(
        outcome or perform(experiment.run, source, seed)
        for experiment, outcome in zip(listed, list(crew.map(attempt, listed)), strict=True)
    )
    return {
        result.derivation.name: tuple(next(outcomes) for _ in result.derivation.experiments)
        for result in results
    }


def _in_a_worker(crew: Crew, experiment: Experiment, source: str, seed: int) -> Outcome | None:
    """None for a function that only this process has: a lambda, or one of a script."""
    try:
        run = pickle.dumps(experiment.run)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None
    function = "derive.crosscheck.experiments.performing:perform_pickled"
    try:
        outcome: Outcome | None = crew.call(function, run, source, seed, timeout=TIMEOUT)
    except TimeoutError:
        return Outcome(failure=f"it did not finish within {TIMEOUT} s")
    except WorkerError as error:
        return Outcome(failure=str(error))
    return outcome
