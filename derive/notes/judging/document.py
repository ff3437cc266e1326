"""Every step of a document: its verdict, and the row to blame."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.errors import InputError
from derive.notes.document import Block, Maths
from derive.notes.findings import Finding, Question
from derive.notes.judging.inquiry import bridge, inquire
from derive.notes.judging.links import steps_of
from derive.notes.judging.premises import Premise, Premises
from derive.notes.judging.steps import ACCEPTED, Inquiry, Outcome
from derive.notes.meaning import Page
from derive.results import Result, Verdict

DecideAll = Callable[[list[Question]], Sequence[Result | InputError]]
Key = tuple[int, int]  # a statement's index, and a link's


def judge_document(blocks: Sequence[Block], decide_all: DecideAll) -> list[Finding]:
    page = Page(blocks)
    premises = Premises(page)
    findings: dict[Key, Finding] = {}
    inquiries: dict[Key, Inquiry[Outcome]] = {}
    for entry in page.entries:
        for link, finding, step in steps_of(page, premises, entry):
            findings[entry.index, link] = finding
            if step is not None:
                inquiries[entry.index, link] = inquire(step, premises)
    outcomes = _together(inquiries, decide_all)
    for key, outcome in outcomes.items():
        outcomes[key] = _unless_misled(outcome, findings)
        findings[key] = _finding(findings[key], outcomes[key], findings)
    refuted = [key for key, outcome in outcomes.items() if outcome.verdict is Verdict.REFUTED]
    pairs = [(index, link) for index, link in refuted if (index, link - 1) in refuted]
    bridges = {(i, k): bridge(outcomes[i, k - 1], outcomes[i, k]) for i, k in pairs}
    bridged = _together(bridges, decide_all)
    for key in refuted:
        finding, before = findings[key], findings.get((key[0], key[1] - 1))
        suspect = finding.position
        # A wrong row breaks the step into it and the step out of it, but not the bridge over it.
        if before is not None and key in bridged:
            if bridged[key].verdict is not Verdict.REFUTED and before.suspect == before.position:
                suspect = before.position
                if not outcomes[key].blames_left:
                    finding = replace(finding, suggestion="")
        elif before is not None and outcomes[key].blames_left and before.verdict not in ACCEPTED:
            suspect = before.position
        findings[key] = replace(finding, suspect=suspect)
    faults = (block for block in blocks if isinstance(block, Maths) and block.fault)
    unread = [
        Finding(m.places[0], "unread", -1, "", "", "", reason=m.fault, fault=m.places[0])
        for m in faults
    ]
    return [*findings.values(), *unread]


def _together(inquiries: dict[Key, Inquiry[Outcome]], decide_all: DecideAll) -> dict[Key, Outcome]:
    """Run the inquiries in rounds, so that each round's claims are decided side by side."""
    outcomes: dict[Key, Outcome] = {}
    answers: dict[Key, list[Result | InputError] | None] = dict.fromkeys(inquiries)
    while answers:
        asked: dict[Key, list[Question]] = {}
        for key, answer in answers.items():
            try:
                asked[key] = next(inquiries[key]) if answer is None else inquiries[key].send(answer)
            except StopIteration as stop:
                outcomes[key] = stop.value
            except InputError as error:
                outcomes[key] = Outcome(Verdict.UNKNOWN, reason=str(error))
        results = iter(decide_all([one for questions in asked.values() for one in questions]))
        answers = {key: [next(results) for _ in questions] for key, questions in asked.items()}
    return dict(sorted(outcomes.items()))


def _unless_misled(outcome: Outcome, earlier: dict[Key, Finding]) -> Outcome:
    """A step is neither blamed nor accepted on the word of an equation that is wrong itself."""
    if outcome.verdict in (Verdict.REFUTED, *ACCEPTED) and outcome.attempt is not None:
        for premise in outcome.attempt.premises:
            if any(step and step.verdict is Verdict.REFUTED for step in _spanned(premise, earlier)):
                reason = f"it rests on {premise.text}, which is refuted"
                return Outcome(Verdict.UNKNOWN, outcome.attempt, reason=reason)
    return outcome


def _spanned(premise: Premise, findings: dict[Key, Finding]) -> list[Finding | None]:
    return [findings.get((premise.entry.index, link)) for link in premise.links]


def _finding(blank: Finding, outcome: Outcome, earlier: dict[Key, Finding]) -> Finding:
    finding = replace(
        blank,
        verdict=outcome.verdict,
        result=outcome.result,
        reason=outcome.reason,
        suggestion=outcome.suggestion,
    )
    attempt = outcome.attempt
    if attempt is None:
        return finding
    used = [f"with {premise.text}" for premise in attempt.premises]
    conventions = [words for reading in attempt.readings for words in reading.conventions]
    conventions += [attempt.leeway.convention] if attempt.leeway else []
    finding = replace(finding, conventions=tuple(dict.fromkeys([*conventions, *used])))
    if outcome.result is None or outcome.verdict not in ACCEPTED:
        return finding
    unproved = [premise.text for premise in attempt.premises if not _is_settled(premise, earlier)]
    conditions = (*map(str, (*attempt.signs, *outcome.result.conditions)), *unproved)
    conditions += attempt.reading.provisos
    return replace(
        finding,
        verdict=Verdict.CONDITIONAL if conditions else Verdict.PROVED,
        conditions=conditions,
    )


def _is_settled(premise: Premise, findings: dict[Key, Finding]) -> bool:
    if premise.is_definition or premise.entry.maths.is_declaration:
        return True
    steps = _spanned(premise, findings)
    return all(step and step.verdict in (Verdict.PROVED, "definition") for step in steps)
