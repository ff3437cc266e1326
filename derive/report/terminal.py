"""Results for the terminal, styled or as plain text."""

from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from derive.report.checks import failure
from derive.report.prose import printable
from derive.report.theorems import Judged, TheoremView, theorems
from derive.report.view import Report, Section
from derive.results import DerivationResult, Verdict

MAX_PROBLEMS = 8  # per derivation; `show` and the report have them all
_STYLES = {Verdict.PROVED: "green", Verdict.REFUTED: "bold red"}

Line = tuple[int, Text]  # its indent, and its text


def describe(result: Judged) -> str:
    """The result step by step, as plain text."""
    return "\n".join((" " * indent + text.plain).rstrip() for indent, text in _lines(result))


def show(console: Console, result: Judged) -> None:
    _print(console, _lines(result))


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


def _print(console: Console, lines: Iterator[Line]) -> None:
    for indent, text in lines:
        if console.is_terminal:
            console.print(Padding(text, (0, 0, 0, indent), expand=False))
        else:
            console.print(Text(" " * indent) + text, soft_wrap=True)


def styled(verdict: Verdict) -> Text:
    return Text(verdict.value, _STYLES.get(verdict, "yellow"))


def _open_steps(section: Section) -> Iterator[list[Line]]:
    for theorem in section.theorems:
        for position, step in enumerate(theorem.steps, start=1):
            if step.verdict is not Verdict.PROVED:
                place = f"{section.name}, {theorem.title or theorem.number}, step {position}: "
                findings = [(2, Text("".join(map(str, finding)))) for finding in step.findings]
                yield [(0, Text(place) + styled(step.verdict)), *findings]


def _main_by_sympy(section: Section) -> Iterator[Line]:
    for view in section.attempts:
        is_main = view.theorem == section.main and not view.formula
        if is_main and view.outcome == "derived" and view.working:
            yield 0, Text.assemble(f"{section.name}, by SymPy ", (f"({view.operations})", "dim"))
            yield from ((2, Text("".join(map(str, line)))) for line in view.working)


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


def _lines(result: Judged) -> Iterator[Line]:
    if not isinstance(result, DerivationResult):
        yield from _theorem(theorems(result)[0])
        return
    derivation = result.derivation
    title = printable(derivation.title or derivation.name)
    yield 0, Text.assemble((title, "bold"), ": ", styled(result.verdict))
    if derivation.motivation:
        yield 0, Text(printable(derivation.motivation))
    for theorem in theorems(result):
        yield 0, Text()
        yield from _theorem(theorem)
    for remark in derivation.remarks:
        yield 0, Text()
        yield 0, Text.assemble(("Remark. ", "italic"), printable(remark))


def _theorem(theorem: TheoremView) -> Iterator[Line]:
    heading = ". ".join(filter(None, [theorem.number, theorem.title]))
    is_bare = not heading and len(theorem.steps) == 1 and not theorem.steps[0].reason
    if heading:
        yield 0, Text.assemble((heading, "bold"), ": ", styled(theorem.verdict))
    else:
        yield 0, Text.assemble(styled(theorem.verdict), f": {theorem.statement}")
    for name in theorem.introduced:
        yield 2, Text.assemble(("let ", "dim"), name.equation.text)
    if theorem.hypotheses:
        yield 2, Text.assemble(("given ", "dim"), "; ".join(map(str, theorem.hypotheses)))
    if not is_bare:
        yield 4, Text(theorem.start.text)
    for step in theorem.steps:
        if not is_bare:
            yield 2, Text(f"{step.relation} {step.rhs}")
            reason = f": {step.reason}" if step.reason else ""
            if step.cites:
                reason += f" (by {'; '.join(cited.number or cited.title for cited in step.cites)})"
            yield 8, Text.assemble(styled(step.verdict), (reason, "dim"))
        for finding in step.findings:
            yield 2 if is_bare else 8, Text("".join(map(str, finding)))
    used = {"rules": theorem.rules, "lemmas": [lemma.name for lemma in theorem.lemmas]}
    for label, names in used.items():
        if names:
            yield 2, Text(f"{label}: {', '.join(names)}", "dim")
    if not theorem.steps:
        yield 2, Text("Why: the chain has no steps.")
    if theorem.note:
        yield 2, Text(theorem.note, "italic")
