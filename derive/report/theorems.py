"""The view of a chain: its statement, its steps and what came of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

from derive.kernel.lemmas import Lemma
from derive.language.chains import Chain, Step
from derive.language.terms import Term
from derive.report.definitions import Notation, notation
from derive.report.maths import Maths
from derive.report.prose import printable
from derive.results import ChainResult, DerivationResult, Result, Verdict

Sentence: TypeAlias = tuple[str | Maths, ...]
Judged: TypeAlias = Result | ChainResult | DerivationResult
T = TypeVar("T")


@dataclass(frozen=True)
class StepView:
    relation: Maths
    rhs: Maths
    reason: str
    findings: tuple[Sentence, ...]  # what comes with a verdict short of `proved`
    result: Result

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict


@dataclass(frozen=True)
class TheoremView:
    number: str  # "2.1"; empty outside a derivation
    title: str
    note: str
    verdict: Verdict
    notation: tuple[Notation, ...]  # every name that it uses
    introduced: tuple[Notation, ...]  # those that no earlier theorem left with this meaning
    notation_from: tuple[str, ...]  # the numbers of the theorems that introduced the others
    hypotheses: tuple[Maths, ...]
    statement: Maths
    start: Maths
    steps: tuple[StepView, ...]

    @property
    def kind(self) -> str:
        return "Theorem" if self.verdict is Verdict.PROVED else "Claim"

    @property
    def setting(self) -> Sentence:
        """The words that lead up to the statement."""
        parts: list[str | Maths] = []
        if self.introduced:
            parts += ["Let ", *listing([name.equation for name in self.introduced]), ". "]
        if self.hypotheses:
            parts += ["Assume ", *listing(self.hypotheses), ". "]
        return (*parts, "Then") if parts else ()

    @property
    def starts_inline(self) -> bool:
        """Whether the first line is short enough to stand to the left of the relations."""
        widest = max((step.rhs.width for step in self.steps), default=0)
        return self.start.width <= 8 or (self.start.width <= 20 and self.start.width + widest <= 46)

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule for step in self.steps for rule in step.result.rules))

    @property
    def lemmas(self) -> tuple[Lemma, ...]:
        return tuple(dict.fromkeys(lemma for step in self.steps for lemma in step.result.lemmas))


def listing(items: Sequence[T]) -> Iterator[T | str]:
    """a, b and c."""
    for position, item in enumerate(items):
        if position:
            yield " and " if position == len(items) - 1 else ", "
        yield item


def theorems(result: Judged, prefix: str = "") -> tuple[TheoremView, ...]:
    """A derivation's theorems are numbered, and define each name where it first appears."""
    if isinstance(result, Result):
        claim = result.claim
        chain = Chain(claim.lhs, claim.given, steps=(Step(claim.relation, claim.rhs, ""),))
        result = ChainResult(chain, (result,))
    if isinstance(result, ChainResult):
        return (_theorem(result),)
    views: list[TheoremView] = []
    in_force: dict[Maths, tuple[Maths, str]] = {}  # by name: its meaning, and who gave it
    for position, view in enumerate(map(_theorem, result.chains), start=1):
        number = f"{prefix}{position}"
        known = [n for n in view.notation if in_force.get(n.name, (None,))[0] == n.meaning]
        sources = {in_force[name.name][1] for name in known}
        new = tuple(name for name in view.notation if name not in known)
        in_force |= {name.name: (name.meaning, number) for name in new}
        earlier = tuple(other.number for other in views if other.number in sources)
        views.append(replace(view, number=number, introduced=new, notation_from=earlier))
    return tuple(views)


def _theorem(result: ChainResult) -> TheoremView:
    chain = result.chain
    conditions = [condition for step in result.steps for condition in step.conditions]
    names = tuple(notation([*chain.lines, *chain.given, *conditions]))
    start = Maths.of(chain.start)
    return TheoremView(
        number="",
        title=printable(chain.title),
        note=printable(chain.note),
        verdict=result.verdict,
        notation=names,
        introduced=names,
        notation_from=(),
        hypotheses=tuple(map(Maths.of, chain.hypotheses)),
        statement=Maths.join(start, Maths.sign(chain.relation), Maths.of(chain.end)),
        start=start,
        steps=tuple(map(_step, chain.steps, result.steps)),
    )


def _step(step: Step, result: Result) -> StepView:
    relation, rhs = Maths.sign(step.relation), Maths.of(step.rhs)
    return StepView(relation, rhs, printable(step.reason), tuple(_findings(result)), result)


def _findings(result: Result) -> Iterator[Sentence]:
    if result.conditions:
        yield ("Holds provided ", *listing([Maths.of(c) for c in result.conditions]), ".")
    if witness := result.witness:
        point = [_assignment(*pair) for pair in witness.point]
        place = ("False at ", *listing(point)) if point else ("False",)
        lhs, rhs = printable(witness.lhs), printable(witness.rhs)
        yield (*place, f": the left side is {lhs} and the right side is {rhs}.")
    if reason := printable(result.reason).strip():
        yield (f"Why: {reason.removesuffix('.')}.",)


def _assignment(name: Term, value: Term) -> Maths:
    return Maths.join(Maths.of(name), Maths.sign("="), Maths.of(value))
