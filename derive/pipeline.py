"""The whole run over any derivations: prove, emit, cross-check, report."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from derive import codegen, crosscheck, decide
from derive.errors import InputError
from derive.language.derivations import Derivation
from derive.report import html, json, latex
from derive.report.folder import ensure_writable, publish
from derive.report.pdf import PdfError, compile_pdf
from derive.report.view import Report, Settings, build_report
from derive.results import DerivationResult

TEX, PDF, FORMULAS = "derivations.tex", "derivations.pdf", "formulas.py"
_DOCUMENTS = {TEX: latex.document, "index.html": html.document, "results.json": json.document}

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Run:
    report: Report
    written: tuple[str, ...] = ()  # the names of the files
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
    return report_on(decide.check_derivations(derivations), out, seed, progress)


def prepare(out: Path) -> None:
    """Find out, before any work, whether a report could be written."""
    ensure_writable(out, [*_DOCUMENTS, PDF, FORMULAS])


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
    progress("emitting the formulas")
    source = codegen.module_source(results)
    checks = {
        name: [check for check in listed if check.measured or check.formula not in inferred]
        for name, listed in crosscheck.cross_check(results, source, seed, progress).items()
    }
    settings = Settings(seed, crosscheck.SAMPLES, crosscheck.DIGITS, crosscheck.FALSE_ALARM_RATE)
    report = build_report(results, checks, settings)
    if out is None:
        return Run(report)
    progress("writing the report")
    return _write(report, source, out)


def _write(report: Report, source: str, out: Path) -> Run:
    texts = {name: document(report) for name, document in _DOCUMENTS.items()} | {FORMULAS: source}
    files: dict[str, bytes | None] = {name: text.encode() for name, text in texts.items()}
    try:
        files[PDF], no_pdf = compile_pdf(texts[TEX])[0], ""
    except PdfError as error:
        files[PDF], no_pdf = None, str(error)  # an earlier PDF would contradict the rest
    publish(out, files)
    return Run(report, tuple(sorted(name for name in files if files[name] is not None)), no_pdf)
