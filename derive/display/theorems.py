"""The view of a chain: its statement, its steps and what came of each."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from derive.display.definitions import Notation, notation
from derive.display.maths import Maths
from derive.display.prose import printable
from derive.evidence import RULES, Lemma
from derive.language.chains import Chain, Step
from derive.language.derivations import Derivation
from derive.language.terms import Term
from derive.verdicts import Decision, Verdict, Witness, weakest

Sentence: TypeAlias = tuple[str | Maths, ...]

_KINDS = ("Counterexample", "Example")  # a title may start with one of these and a colon


class Citation(NamedTuple):
    number: str  # empty if the result is not in the report
    title: str


class StepView:
    def __init__(self, step: Step, result: Decision, numbers: Mapping[Chain, str]) -> None:
        self.relation, self.rhs = Maths.sign(step.relation), Maths.of(step.rhs)
        self.reason, self.result, self.verdict = printable(step.reason), result, result.verdict
        self.findings = tuple(findings(result))  # what comes with a verdict short of `proved`
        cited = (Citation(numbers.get(chain, ""), printable(chain.title)) for chain in step.using)
        self.cites = tuple(dict.fromkeys(filter(any, cited)))


@dataclass(frozen=True)
class TheoremView:
    number: str  # "2.1"; empty outside a derivation
    title: str
    note: str
    verdict: Verdict
    notation: tuple[Notation, ...]  # every name that it uses
    shown: tuple[Notation, ...]  # those that its own lines and hypotheses show
    introduced: tuple[Notation, ...]  # those that no earlier theorem left with this meaning
    recalled: tuple[tuple[Sentence, str], ...]  # the other names shown, by who introduced them
    hypotheses: tuple[Maths, ...]
    statement: Maths
    start: Maths
    steps: tuple[StepView, ...]

    @property
    def kind(self) -> str:
        own = (kind for kind in _KINDS if self.title.startswith(f"{kind}: "))
        return next(own, "Theorem") if self.is_proved else "Claim"

    @property
    def is_proved(self) -> bool:
        return self.verdict is Verdict.PROVED

    @property
    def heading(self) -> str:
        """The title, less what `kind` says."""
        rest = self.title.removeprefix(f"{self.kind}: ")
        first = rest.partition(" ")[0]
        is_word = first.isascii() and first.isalpha() and (len(first) > 1 or first == "a")
        return rest[0].upper() + rest[1:] if is_word and rest != self.title else rest

    @property
    def displayed(self) -> tuple[Maths, ...]:
        """The new definitions, if they are too many to run into a sentence."""
        return tuple(name.equation for name in self.introduced) if len(self.introduced) > 2 else ()

    @property
    def setting(self) -> Sentence:
        """The words that lead up to the statement."""
        parts: list[str | Maths] = []
        if self.introduced and not self.displayed:
            parts += ["Let ", *listing([name.equation for name in self.introduced]), ". "]
        if self.hypotheses:
            is_wordy = any(r"\text" in hypothesis.latex for hypothesis in self.hypotheses)
            parts += ["Assume ", *listing(self.hypotheses, is_wordy), ". "]
        return (*parts, "Then") if parts or self.displayed else ()

    @property
    def starts_inline(self) -> bool:
        """Whether the first line is short enough to stand to the left of the relations."""
        widest = max((step.rhs.width for step in self.steps), default=0)
        return self.start.width <= 8 or (self.start.width <= 20 and self.start.width + widest <= 46)

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule for step in self.steps for rule in step.result.rules))

    @cached_property
    def lemmas(self) -> tuple[Lemma, ...]:
        return tuple(dict.fromkeys(lemma for step in self.steps for lemma in step.result.lemmas))


def plain(sentence: Iterable[object]) -> str:
    return "".join(map(str, sentence))


def listing(items: Sequence[Maths], semicolons: bool = False) -> Iterator[Maths | str]:
    """a, b and c."""
    comma, last = ("; ", "; and ") if semicolons and items[2:] else (", ", " and ")
    for position, item in enumerate(items):
        if position:
            yield last if position == len(items) - 1 else comma
        yield item


class ResultView(NamedTuple):
    theorems: tuple[TheoremView, ...]
    derivation: Derivation | None = None

    @property
    def verdict(self) -> Verdict:
        return weakest(theorem.verdict for theorem in self.theorems)


def numbering(chains: Iterable[Chain], prefix: str) -> dict[Chain, str]:
    return {chain: f"{prefix}{place}" for place, chain in enumerate(chains, start=1)}


def claim_view(decision: Decision) -> ResultView:
    claim = decision.claim
    chain = Chain(claim.lhs, claim.given, steps=(Step(claim.relation, claim.rhs, ""),))
    return ResultView((theorem_view(chain, [decision]),))


def derivation_view(
    derivation: Derivation,
    checked: Sequence[tuple[Chain, Sequence[Decision]]],
    prefix: str,
    elsewhere: Mapping[Chain, str],
) -> ResultView:
    """Its theorems are numbered, and define each name where it first appears."""
    views: list[TheoremView] = []
    in_force: dict[Maths, tuple[Maths, str]] = {}  # by name: its meaning, and who gave it
    numbers = {**elsewhere, **numbering((chain for chain, _ in checked), prefix)}
    for position, (chain, steps) in enumerate(checked, start=1):
        view, number = theorem_view(chain, steps, numbers), f"{prefix}{position}"
        known = {
            n.name: in_force[n.name][1]
            for n in view.notation
            if n.name in in_force and in_force[n.name][0] == n.meaning
        }
        recalled = tuple(
            (tuple(listing(names)), earlier.number)
            for earlier in views
            if (names := [n.name for n in view.shown if known.get(n.name) == earlier.number])
        )
        new = tuple(
            n for n in view.notation if n.name not in known or in_force[n.name][0] != n.meaning
        )
        in_force |= {name.name: (name.meaning, number) for name in new}
        views.append(replace(view, number=number, introduced=new, recalled=recalled))
    return ResultView(tuple(views), derivation)


def theorem_view(
    chain: Chain, steps: Sequence[Decision], numbers: Mapping[Chain, str] = {}
) -> TheoremView:
    conditions = [condition for step in steps for condition in step.conditions]
    terms = [*chain.lines, *chain.given, *conditions]
    names = tuple(notation(terms))
    return TheoremView(
        number="",
        title=printable(chain.title),
        note=printable(chain.note),
        verdict=weakest(step.verdict for step in steps),
        notation=names,
        shown=tuple(notation(terms, deep=False)),
        introduced=names,
        recalled=(),
        hypotheses=tuple(map(Maths.of, chain.hypotheses)),
        statement=_statement(chain),
        start=Maths.of(chain.start),
        steps=tuple(StepView(*pair, numbers) for pair in zip(chain.steps, steps, strict=False)),
    )


def _statement(chain: Chain) -> Maths:
    """The first line against the last; but 0 < t ≤ 1 stays whole, as 0 < 1 would say nothing."""
    ends = [Step(chain.relation, chain.end, "")]
    steps = ends if chain.start.free | chain.end.free else chain.steps
    rest = [part for step in steps for part in (Maths.sign(step.relation), Maths.of(step.rhs))]
    return Maths.join(Maths.of(chain.start), *rest)


def findings(result: Decision) -> Iterator[Sentence]:
    if result.conditions:
        yield ("Holds provided ", *listing([Maths.of(c) for c in result.conditions]), ".")
    if result.witness:
        yield falsity(result.witness)
    if reason := printable(result.reason).strip():
        yield (f"Why: {reason.removesuffix('.')}.",)


def falsity(witness: Witness, shown: Callable[[Term], Maths] = Maths.of) -> Sentence:
    point = [
        Maths.join(shown(name), Maths.sign("="), shown(value)) for name, value in witness.point
    ]
    place = ("False at ", *listing(point)) if point else ("False",)
    lhs, rhs = printable(witness.lhs), printable(witness.rhs)
    return (*place, f": the left side is {lhs} and the right side is {rhs}.")


def explained(theorems: Iterable[TheoremView]) -> dict[str, str]:
    """The meaning of each rule that their proofs used."""
    used = {rule for theorem in theorems for rule in theorem.rules}
    return {rule: RULES[rule] for rule in sorted(used & RULES.keys(), key=str.lower)}
