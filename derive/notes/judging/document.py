"""Every step of a document: what kind it is, its verdict, and the row to blame."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from derive.errors import InputError
from derive.language.terms import Term
from derive.notes.document import Block, Maths
from derive.notes.findings import Finding, Question
from derive.notes.judging.attempts import Attempt
from derive.notes.judging.inquiry import bridge, inquire
from derive.notes.judging.premises import EQUALITIES, Premise, Premises, source_of
from derive.notes.judging.proportion import has_leeway, leeway_of
from derive.notes.judging.rewriting import head_of, names_in
from derive.notes.judging.roles import may_be_supposed
from derive.notes.judging.steps import ACCEPTED, Inquiry, Outcome, Step
from derive.notes.meaning import Entry, Page
from derive.notes.syntax import Node, UnreadError
from derive.results import Result, Verdict

DecideAll = Callable[[list[Question]], Sequence[Result | InputError]]
Key = tuple[int, int]  # a statement's index, and a link's

_ORDERS = ("<", "<=", ">", ">=")
_NO_VARIABLE = "it does not say what varies; open the chain with a function such as p(θ | x)"


def judge_document(blocks: Sequence[Block], decide_all: DecideAll) -> list[Finding]:
    page = Page(blocks)
    premises = Premises(page)
    findings: dict[Key, Finding] = {}
    inquiries: dict[Key, Inquiry[Outcome]] = {}
    for entry in page.entries:
        for link, finding, step in _steps(page, premises, entry):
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


def _operands(page: Page, entry: Entry) -> tuple[list[Node], str]:
    """And the first one's TeX. A chain that opens with its sign goes on from the one before."""
    first, *rest = entry.statement.operands
    for earlier in reversed(page.entries[max(entry.index - 6, 0) : entry.index]):
        if first.kind == "empty" and earlier.statement.links and not earlier.is_declaration:
            last = earlier.statement.operands[-1]
            return [last, *rest], source_of(earlier, last)
    return [first, *rest], source_of(entry, first)


def _steps(
    page: Page, premises: Premises, entry: Entry
) -> Iterator[tuple[int, Finding, Step | None]]:
    statement, places = entry.statement, entry.maths.places
    if entry.maths.is_declaration:  # written for derive alone, so it must not fail in silence
        for node in [node for node in statement.operands if node.kind == "unread"][:1]:
            place, reason = places[node.start], f"the declaration is ignored: {node.text}"
            yield (
                0,
                Finding(place, "unread", entry.index, "", "", "", None, reason, fault=place),
                None,
            )
    if entry.maths.is_skipped or entry.maths.is_declaration or entry.is_declaration:
        return
    nodes, first = _operands(page, entry)
    texts = [first, *(source_of(entry, node) for node in nodes[1:])]
    for number, link in enumerate(statement.links):
        if link.sign not in (*EQUALITIES, *_ORDERS, "approx", "propto"):
            continue
        relation = link.sign if link.sign in _ORDERS else "="
        blank = Finding(
            places[link.start],
            Verdict.UNKNOWN,
            entry.index,
            texts[number],
            link.sign,
            texts[number + 1],
        )
        is_named = number == 0 and page.function_defined_by(entry)
        if is_named or link.sign in (":=", "=:") or premises.defines(entry, number):
            yield number, replace(blank, verdict="definition"), None
            continue
        if link.sign == "approx":
            yield number, replace(blank, reason="derive does not judge approximations"), None
            continue
        is_own = nodes[0] is statement.operands[0]
        bare, faults = [], []
        for reading in page.readings(entry) if is_own else page.readings(entry, nodes):
            lhs, rhs = reading.terms[number : number + 2]
            if isinstance(lhs, Term) and isinstance(rhs, Term):
                bare.append(Attempt(reading, (lhs, rhs), relation, (lhs, rhs)))
            faults += [side for side in (lhs, rhs) if isinstance(side, UnreadError)]
        is_loose = bool(bare) and has_leeway(link, bare[0].sides)
        if is_loose and not (bare := _with_leeway(page, premises, entry, number, bare)):
            yield number, replace(blank, reason=_NO_VARIABLE), None
        elif bare:
            yield number, blank, Step(entry, number, bare, *_supposed(page, entry, number, bare[0]))
        else:
            fault = next(iter(faults), UnreadError("it has no plausible reading", link.start))
            place = places[min(fault.start, len(places) - 1)]
            yield number, replace(blank, verdict="unread", reason=fault.cause, fault=place), None


def _with_leeway(
    page: Page, premises: Premises, entry: Entry, number: int, bare: list[Attempt]
) -> list[Attempt]:
    """Only a chain's first step may be in the conditions: later, that would excuse a slip."""

    def values_of(name: Term) -> list[Term]:
        return [premise.rhs for premise in premises.about(name, entry)]

    link = entry.statement.links[number]
    return [
        replace(attempt, leeway=leeway_of(link, variables, attempt.sides, values_of))
        for variables in page.variables_of(entry)[: 1 if number else 2]
        for attempt in bare
    ]


def _supposed(page: Page, entry: Entry, link: int, bare: Attempt) -> tuple[bool, bool]:
    """Whether the link may be, and whether it surely is, something other than an identity."""
    count = len(entry.statement.links)
    is_first = link == 0 and entry.statement.operands[0].kind != "empty"
    left, right = map(names_in, bare.sides)
    is_constant = bool(left) != bool(right) and not all(side.args for side in bare.sides)
    if not is_first:
        return link == count - 1 and (is_constant or head_of(bare.sides[1]) is not None), False
    by_words = may_be_supposed(page.entries, entry.index)
    is_bare = is_constant or any(head_of(side) is not None for side in bare.sides)
    if count > 1:
        return by_words or is_bare, False
    is_loose = bare.relation != "=" or not entry.maths.is_display or left.keys() != right.keys()
    return by_words or is_bare or is_loose, is_bare or (by_words and not entry.maths.is_display)


def _unless_misled(outcome: Outcome, earlier: dict[Key, Finding]) -> Outcome:
    """A step is not to blame for disagreeing with an equation that is wrong itself."""
    if outcome.verdict is Verdict.REFUTED and outcome.attempt is not None:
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
