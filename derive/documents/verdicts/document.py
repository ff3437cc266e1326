"""Every step of a document: its verdict, and the row to blame."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from derive.documents.claims.plans import with_all_that_is_given
from derive.documents.claims.steps import Step, blanks_of, steps_of
from derive.documents.document import Block, Maths
from derive.documents.findings import ACCEPTED, Finding, Question
from derive.documents.names.roles import Link
from derive.documents.names.sections import Names, Page
from derive.documents.outline import SILENCING, Entry, entries_of
from derive.documents.syntax.nodes import UnreadError
from derive.documents.syntax.spelling import without_slots
from derive.documents.syntax.trees import all_names
from derive.documents.terms.reader import MisfitError
from derive.documents.verdicts.dependencies import Dependencies
from derive.documents.verdicts.explanations import never_refuted
from derive.documents.verdicts.guesses import decided
from derive.documents.verdicts.inquiry import inquire
from derive.documents.verdicts.outcomes import Inquiry, Outcome, refuted, unknown
from derive.errors import InputError, explain
from derive.results import Result, Verdict

_PYTHON_HINT = re.compile(r"declare random_variable\(.*")
# The questions are made as it takes them, so it may start on each at once.
DecideAll = Callable[[Iterable[Question]], Sequence[Result]]


def judge_document(blocks: Sequence[Block], decide_all: DecideAll) -> list[Finding]:
    page = Page(entries_of(blocks))
    findings, steps = dict[Link, Finding](), dict[Link, Step]()
    for section in page.sections():
        blanks, own = section_steps(section, page.names_of)
        findings |= blanks
        steps |= own
    dependencies = Dependencies(steps, inquired_into(steps, decide_all))
    return finished(blocks, page, judged(findings, dependencies))


def inquired_into(
    steps: Mapping[Link, Step], decide_all: DecideAll, pause: Callable[[], None] = lambda: None
) -> dict[Link, Outcome]:
    """`pause` is called between pieces of work, and may raise to end it."""
    together = partial(_together, decide_all=decide_all, pause=pause)
    outcomes = together({key: inquire(step) for key, step in steps.items()})
    failing = {k for k, one in outcomes.items() if one.is_false or one.verdict is Verdict.REFUTED}
    spans = {(i, k + 1): replace(steps[i, k], span=2) for i, k in failing if (i, k + 1) in failing}
    bridges = together({key: inquire(spans[key], may_refute=False) for key in sorted(spans)})
    spanned = ((i, k - 1) for (i, k), bridge in bridges.items() if bridge.verdict in ACCEPTED)
    strays = (key for key in spanned if outcomes[key].verdict is not Verdict.REFUTED)
    outcomes |= together({key: _stray_row(steps[key], outcomes[key]) for key in strays})
    return outcomes | {key: replace(outcomes[key], bridge=one) for key, one in bridges.items()}


def judged(blanks: Mapping[Link, Finding], dependencies: Dependencies) -> dict[Link, Finding]:
    findings = dict(blanks)
    for key in (key for key in blanks if key in dependencies.steps):
        step, outcome = dependencies.steps[key], dependencies.outcomes[key]
        try:
            findings[key] = dependencies.finding(key, findings[key])
        except Exception as error:
            findings[key] = replace(findings[key], code="internal", reason=explain(error))
        if outcome.fault:
            findings[key] = _unread(findings[key], step, outcome.fault)
        if findings[key].verdict is Verdict.REFUTED:
            findings[key] = _blamed(findings[key], findings.get((key[0], key[1] - 1)), outcome)
    return {key: _worded(finding) for key, finding in findings.items()}


def finished(
    blocks: Sequence[Block], page: Page, findings: Mapping[Link, Finding]
) -> list[Finding]:
    """With the formulas that have no text, and with what comments silence."""
    silenced = _silenced(blocks)
    found = [(page.entries[index].maths, finding) for (index, _), finding in findings.items()]
    for maths in (block for block in blocks if isinstance(block, Maths) and block.fault):
        place = maths.places[0]
        unread = Finding(place, "unread", -1, code="notation", reason=maths.fault, fault=place)
        found.append((maths, _worded(unread)))
    return [replace(one, is_silenced=one.code in silenced[id(maths)]) for maths, one in found]


def _worded(finding: Finding) -> Finding:
    reason = _PYTHON_HINT.sub("say which name is random", finding.reason)
    return replace(finding, reason=reason).reworded(without_slots)


def _silenced(blocks: Sequence[Block]) -> dict[int, set[str]]:
    """The codes that comments silence for each formula, by its identity."""
    found, lasting, once = {}, set[str](), set[str]()
    for maths in (block for block in blocks if isinstance(block, Maths)):
        if maths.is_declaration and (comment := SILENCING.fullmatch(maths.text)):
            codes = set(re.findall(r"[a-z-]+", comment[1]))
            lasting, once = lasting | codes if "everywhere" in codes else lasting, once | codes
        found[id(maths)] = lasting | once
        once = once if maths.is_declaration else set()
    return found


def section_steps(
    section: list[Entry], names_of: Callable[[list[Entry]], Names]
) -> tuple[dict[Link, Finding], dict[Link, Step]]:
    """A finding for each link, as yet without a verdict where there is a step to decide."""
    findings, steps = dict[Link, Finding](), dict[Link, Step]()
    try:
        names = names_of(section)
    except Exception as error:
        return {key: one for entry in section for key, one in _failed(entry, error)}, {}
    for entry in section:
        try:
            for link, finding, step in steps_of(names, entry):
                findings[entry.index, link] = finding
                steps |= {(entry.index, link): step} if step else {}
        except Exception as error:
            findings |= dict(_failed(entry, error))
    return findings, steps


def _failed(entry: Entry, error: Exception) -> Iterator[tuple[Link, Finding]]:
    for link, blank in blanks_of(entry):
        yield (entry.index, link), replace(blank, code="internal", reason=explain(error))


def _together(
    inquiries: Mapping[Link, Inquiry[Outcome]], decide_all: DecideAll, pause: Callable[[], None]
) -> dict[Link, Outcome]:
    """Run the inquiries in rounds, so that each round's claims are decided side by side."""
    outcomes: dict[Link, Outcome] = {}

    def questions(answers: Mapping[Link, Result | None]) -> Iterator[Question]:
        for key, answer in answers.items():
            pause()
            try:
                yield next(inquiries[key]) if answer is None else inquiries[key].send(answer)
            except StopIteration as stop:
                outcomes[key] = stop.value
            except UnreadError as error:
                outcomes[key] = replace(unknown("notation", error.cause), fault=error)
            except InputError as error:
                outcomes[key] = unknown("undeclared", str(error))
            except Exception as error:
                outcomes[key] = unknown("internal", explain(error))

    answers: Mapping[Link, Result | None] = dict.fromkeys(inquiries)
    while answers:
        results = decide_all(questions(answers))
        answers = dict(zip((key for key in answers if key not in outcomes), results, strict=True))
    return dict(sorted(outcomes.items()))


def _stray_row(step: Step, outcome: Outcome) -> Inquiry[Outcome]:
    """The rows above and below are equal, and this one differs, though it has no new name."""
    before, row, after = step.names.trees[step.entry][step.link : step.link + 3]
    is_new = not set(all_names(row)) <= set(all_names(before, after))
    if not outcome.attempt or is_new or step.sign != "=" or never_refuted(step, outcome.attempt):
        return outcome
    attempt, result = yield from decided(with_all_that_is_given(outcome.attempt), is_close=True)
    return refuted(attempt, result) if result.witness else outcome


def _unread(finding: Finding, step: Step, fault: UnreadError) -> Finding:
    is_elsewhere = step.link == 0 and step.entry.continues is not None
    place = finding.position if is_elsewhere else step.entry.place(fault.start)
    code = "shapes" if isinstance(fault, MisfitError) else finding.code
    return replace(finding, verdict="unread", fault=place, code=code)


def _blamed(finding: Finding, before: Finding | None, outcome: Outcome) -> Finding:
    """A wrong row breaks the step into it and the step out of it, but not the bridge over it."""
    if before and outcome.bridge and before.verdict is Verdict.REFUTED:
        if not outcome.bridge.is_false and before.suspect == before.position:
            kept = finding if outcome.blames_left else replace(finding, suggestion="", change=None)
            return replace(kept, suspect=before.position)
    elif before and outcome.blames_left and before.verdict not in ACCEPTED:
        return replace(finding, suspect=before.position)
    return replace(finding, suspect=finding.position)
