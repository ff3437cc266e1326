"""The whole run over any derivations: prove, emit, cross-check, experiment, report."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from derive import crosscheck
from derive.crosscheck import run_experiments
from derive.engine import dispatch
from derive.engine.workers import Crew, cores, renew
from derive.errors import InputError
from derive.language.derivations import Derivation
from derive.report import html, json, latex
from derive.report.folder import HTML, PAGES, ensure_writable, pictures_in, write_files
from derive.report.view import Report, Settings, build_report
from derive.results import DerivationResult

RESULTS, FORMULAS = "results.json", "formulas.py"
_STEP_TIMEOUT = 30  # seconds; a report's verdicts should not depend on how busy the machine is

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Run:
    report: Report
    written: Sequence[str] = ()  # the names of the files
    no_pdf: str = ""  # why a report was written without one


def run(
    derivations: Sequence[Derivation],
    out: Path | None = None,
    seed: int = 0,
    progress: Progress = lambda message: None,
) -> Run:
    """Without `out` nothing is written. With it, nothing there changes until all is ready."""
    for name, count in Counter(derivation.name for derivation in derivations).items():
        if count > 1:
            raise InputError(f"{count} derivations are named {name!r}")
    if out is not None:
        prepare(out)
    progress(f"proving {', '.join(derivation.name for derivation in derivations)}")
    prove = partial(dispatch.check_derivations, derivations, _STEP_TIMEOUT)
    return _run(derivations, prove, out, seed, progress)


def prepare(out: Path) -> None:
    """Find out, before any work, whether a report could be written."""
    ensure_writable(out, [*PAGES, RESULTS, FORMULAS])


def report_on(
    results: Sequence[DerivationResult],
    out: Path | None = None,
    seed: int = 0,
    progress: Progress = lambda message: None,
    inferred: Container[str] = (),
) -> Run:
    """The run from its verdicts on.

    No author asked for the `inferred` formulas, so a route that cannot measure one is left out.
    """
    derivations = [result.derivation for result in results]
    return _run(derivations, lambda: results, out, seed, progress, inferred)


def _run(
    derivations: Sequence[Derivation],
    prove: Callable[[], Sequence[DerivationResult]],
    out: Path | None,
    seed: int,
    progress: Progress,
    inferred: Container[str] = (),
) -> Run:
    # SymPy needs no verdict, so it starts at once and fills the pauses between the other stages.
    # It and the experiments keep to a few workers, as each new one would load the same libraries.
    with ThreadPoolExecutor(2) as threads, Crew() as crew, Crew(max(1, cores() // 2)) as few:
        rederived = threads.submit(crosscheck.rederive, derivations, few)
        results = prove()
        borrowed = _borrowed(results)
        renew()
        progress("emitting the formulas")
        source, accuracies = crosscheck.emit_and_measure(results, crew)
        performed = threads.submit(run_experiments, results, source, borrowed, seed, progress, few)
        found = crosscheck.cross_check(results, source, seed, progress, crew)
        progress("deriving the results with SymPy")
        outcomes, by_sympy = performed.result(), rederived.result()
    checks = {
        name: [check for check in listed if check.measured or check.formula not in inferred]
        for name, listed in found.items()
    }
    settings = Settings(seed, crosscheck.SAMPLES, crosscheck.DIGITS, crosscheck.FALSE_ALARM_RATE)
    report = build_report(results, checks, settings, outcomes, accuracies, by_sympy)
    if out is None:
        return Run(report)
    progress("writing the report")
    others = {
        HTML: lambda: html.document(report),
        RESULTS: lambda: json.document(report),
        FORMULAS: lambda: source,
    }
    written = write_files(out, latex.document(report), others, report.pictures, pictures_in(out))
    return Run(report, *written)


def _borrowed(results: Sequence[DerivationResult]) -> list[DerivationResult]:
    """The verdicts on the catalogue's formulas that experiments need and the run lacks."""
    derivations = [result.derivation for result in results]
    needed = {name for one in derivations for each in one.experiments for name in each.needs}
    needed -= {formula.name for one in derivations for formula in one.formulas}
    if not needed:
        return []
    from derive.catalogue import CATALOGUE

    parts = [
        replace(one, chains=[formula.chain for formula in formulas], formulas=formulas)
        for one in CATALOGUE.values()
        if (formulas := [formula for formula in one.formulas if formula.name in needed])
    ]
    return dispatch.check_derivations(parts, _STEP_TIMEOUT)
