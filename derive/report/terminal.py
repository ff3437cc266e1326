"""Results for the terminal, styled or as plain text."""

from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from derive.display.prose import printable
from derive.display.text import Line, lines, styled
from derive.display.theorems import plain
from derive.report.checks import failure
from derive.report.view import Report, Section
from derive.results import DerivationResult, Verdict

MAX_PROBLEMS = 8  # per derivation; `show` and the report have them all


def show(console: Console, result: DerivationResult) -> None:
    _print(console, lines(result.view()))


def summarise(console: Console, report: Report) -> None:
    """What went wrong, if anything did, SymPy's main results, and a row for each derivation."""
    for section in report.sections:
        problems = [*_open_steps(section), *_failed_checks(section)]
        for problem in problems[:MAX_PROBLEMS]:
            _print(console, iter(problem))
        if len(problems) > MAX_PROBLEMS:
            console.print(Text(f"{section.name}: and {len(problems) - MAX_PROBLEMS} more"))
    for section in report.sections:
        _print(console, _main_by_sympy(section))
    table = Table("Derivation", "Verdict", box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("Steps proved", justify="right")
    table.add_column("Checks passed", justify="right")
    table.add_column("SymPy derived", justify="right")
    for section in report.sections:
        checks = Text(f"{section.checks_passed}/{len(section.checks)}")
        if section.checks_failed:
            checks = Text(f"failed: {checks}", "bold red")
        steps = f"{section.steps_proved}/{len(section.steps)}"
        derived = f"{section.sympy_derived}/{len(section.attempts)}"
        table.add_row(Text(section.name), styled(section.verdict), steps, checks, derived)
    console.print(table)
    console.print(Text(report.outcome, "" if report.passed else "bold red"))


def summarise_checks(console: Console, report: Report) -> None:
    """Each cross-check or experiment that failed, and then their number."""
    for section in report.sections:
        for problem in _failed_checks(section):
            _print(console, iter(problem))
    console.print(Text(report.checks_outcome))


def _print(console: Console, shown: Iterator[Line]) -> None:
    for indent, text in shown:
        if console.is_terminal:
            console.print(Padding(text, (0, 0, 0, indent), expand=False))
        else:
            console.print(Text(" " * indent) + text, soft_wrap=True)


def _open_steps(section: Section) -> Iterator[list[Line]]:
    for theorem in section.theorems:
        for position, step in enumerate(theorem.steps, start=1):
            if step.verdict is not Verdict.PROVED:
                place = f"{section.name}, {theorem.title or theorem.number}, step {position}: "
                findings = [(2, Text(plain(finding))) for finding in step.findings]
                yield [(0, Text(place) + styled(step.verdict)), *findings]


def _main_by_sympy(section: Section) -> Iterator[Line]:
    for view in section.attempts:
        is_main = view.theorem == section.main and not view.formula
        if is_main and view.outcome == "derived" and view.working:
            yield 0, Text.assemble(f"{section.name}, by SymPy ", (f"({view.operations})", "dim"))
            yield from ((2, Text(plain(line))) for line in view.working)


def _failed_checks(section: Section) -> Iterator[list[Line]]:
    titles = {theorem.number: theorem.title or theorem.number for theorem in section.theorems}
    for check in section.checks:
        subject = f"{check.formula}({', '.join(check.point)})"
        if check.method == "sympy":
            subject = f"{check.formula or titles[check.theorem or '']}, by SymPy"
        place = printable(f"{section.name}, {subject}: ")
        if check.warning:
            yield [(0, Text.assemble(place, ("warning", "yellow"))), (2, Text(check.warning))]
        if not check.passed:
            yield [(0, Text.assemble(place, ("failed", "bold red"))), (2, Text(failure(check)))]
    for view in section.experiments:
        if view.failure:
            place = f"{section.name}, experiment {view.name}: "
            yield [(0, Text.assemble(place, ("failed", "bold red"))), (2, Text(view.failure))]
