"""A result step by step, as lines of text that a terminal may style."""

from collections.abc import Iterator

from rich.text import Text

from derive.display.prose import printable
from derive.display.theorems import ResultView, TheoremView, plain
from derive.verdicts import Verdict

_STYLES = {Verdict.PROVED: "green", Verdict.REFUTED: "bold red"}

Line = tuple[int, Text]  # its indent, and its text


def describe(result: ResultView) -> str:
    """The result step by step, as plain text."""
    return "\n".join((" " * indent + text.plain).rstrip() for indent, text in lines(result))


def styled(verdict: Verdict) -> Text:
    return Text(verdict.value, _STYLES.get(verdict, "yellow"))


def lines(result: ResultView) -> Iterator[Line]:
    derivation = result.derivation
    if derivation is None:
        yield from _theorem(result.theorems[0])
        return
    title = printable(derivation.title or derivation.name)
    yield 0, Text.assemble((title, "bold"), ": ", styled(result.verdict))
    if derivation.motivation:
        yield 0, Text(printable(derivation.motivation))
    for theorem in result.theorems:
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
            yield 2 if is_bare else 8, Text(plain(finding))
    used = {"rules": theorem.rules, "lemmas": [lemma.name for lemma in theorem.lemmas]}
    for label, names in used.items():
        if names:
            yield 2, Text(f"{label}: {', '.join(names)}", "dim")
    if not theorem.steps:
        yield 2, Text("Why: the chain has no steps.")
    if theorem.note:
        yield 2, Text(theorem.note, "italic")
