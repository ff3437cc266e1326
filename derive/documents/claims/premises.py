"""The page's equations, as premises for its steps."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from derive.documents.claims.rewriting import head_of, names_in, unwrapped
from derive.documents.names.context import Said
from derive.documents.names.sections import Names
from derive.documents.names.shifts import at_other_steps
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, nodes_in, subjects_of
from derive.documents.terms.reading import Reading
from derive.language.terms import Term

GIVEN = ("definition", "assumption")  # the roles that claim nothing
_RESTRICTING = ("value", "draw", "positive", "negative", "nonnegative", "integer", "qualified")
_NEAREST = 4  # equations for one name, or about one


class Premise(NamedTuple):
    said: Said
    reading: Reading
    lhs: Term
    rhs: Term

    @property
    def is_recursive(self) -> bool:
        return head_of(self.lhs) in names_in(self.rhs)

    @property
    def hides_an_index(self) -> bool:
        """In unknown notation such as ‖x‖_k, which would stay the same at another k."""
        return not self.reading.labelled.isdisjoint(self.reading.view.names.survey.indices)


def premise_of(said: Said, reading: Reading) -> Premise | None:
    other = reading.beside(said.subject, said.value, own=said)
    return Premise(said, other, unwrapped(other.terms[0]), other.terms[1]) if other else None


def _read(sayings: Iterable[Said], reading: Reading) -> list[Premise]:
    return [premise for said in sayings if (premise := premise_of(said, reading))]


@lru_cache(maxsize=1024)  # each attempt at a step asks again
def in_force(kind: str, key: Node, names: Names, at: int) -> list[Said]:
    """The nearest first. A theorem's statement also has the results of its proof."""
    context, entry = names.context, names.page.entries[at]
    found = [s for s in context.at(kind, key, at) if s.entry is not entry or s.role in GIVEN]
    proofs = [part.proof for part in entry.parts if part.proof and names.page.hints[at].is_asserted]
    for proof in proofs:
        results = context.at(kind, key, proof.end - 1) + context.every(kind, key)[-_NEAREST:]
        inside = (said for said in results if proof.start <= said.entry.index < proof.end)
        found += [said for said in inside if said.role == "claim"]
    return [said for said in names.usable(dict.fromkeys(found)) if names.is_current(said, at)]


@lru_cache(maxsize=256)
def values_of(key: Node, reading: Reading) -> list[Premise]:
    """The equations that give a name's value, back to its definition."""
    names, at = reading.view.names, reading.view.at
    found = in_force("value", key, names, at)
    if key not in names.survey.families:
        last = next((p for p, said in enumerate(found) if said.role == "definition"), len(found))
        found = found[: last + 1]
    # A rule for numbers matches any index, but one for vectors or for λ_{t|0} only its own.
    members = [name for name in all_names(*reading.trees) if names.survey.key(name) == key]
    members = [name for name in members if name == key or reading.view.sizes(name)]
    shifted = [said for name in members for said in at_other_steps(names, name, at)[:1]]
    shifted = [said for said in shifted if said.entry.index != at]
    return _read(dict.fromkeys([*found[:_NEAREST], *found[-1:], *shifted]), reading)


def equations_among(keys: Iterable[Node], reading: Reading) -> list[Premise]:
    """The other equations whose left side has only these names, and indices."""
    names, known = reading.view.names, set(keys)
    indices = names.survey.bound | names.survey.indices

    def is_close(said: Said) -> bool:
        return all(names.survey.key(n) in known or n in indices for n in all_names(said.subject))

    found = (in_force("equation", key, names, reading.view.at)[: 2 * _NEAREST] for key in keys)
    return _latest(filter(is_close, chain(*found)), 2 * _NEAREST, reading)


def general_among(keys: Iterable[Node], reading: Reading) -> list[Premise]:
    """The equations and inequalities about these names that hold at any argument."""
    names = reading.view.names
    found = (said for key in keys for said in in_force("equation", key, names, reading.view.at))
    return _latest((said for said in found if arbitrary_in(said, names)), _NEAREST, reading)


def _latest(sayings: Iterable[Said], count: int, reading: Reading) -> list[Premise]:
    return _read(sorted(dict.fromkeys(sayings), key=lambda s: -s.entry.index)[:count], reading)


def arbitrary_in(said: Said, names: Names) -> list[Node]:
    """The arguments of which the page says "for all", with no condition but on their size."""
    at, context, hints = said.entry.index, names.context, names.page.hints
    quantified = (one for one in said.entry.sentence.entries if hints[one.index].is_general)
    named = [name for one in quantified for name in subjects_of(one.operands[0])]
    calls = nodes_in((said.subject, said.value), "call") if named else []

    def is_arbitrary(name: Node) -> bool:
        spaces = [one.value.children[1].scripts for one in context.at("condition", name, at)]
        others = (one for one in context.at("equation", name, at) if one.role == "assumption")
        return (
            any(name in call.inside.arguments for call in calls)
            and all(spelled(s) == "ℝ" and a == EMPTY and b.kind != "mark" for s, a, b in spaces)
            and not any(context.at(kind, name, at) for kind in _RESTRICTING)
            and all(hints[one.entry.index].extent == "all" for one in others)
        )

    return list(filter(is_arbitrary, named))


def cited(labels: Iterable[str], reading: Reading) -> list[Premise]:
    names, at = reading.view.names, reading.view.at

    def is_usable(said: Said) -> bool:
        hints = names.page.hints[said.entry.index]
        return said.entry.index != at and (not hints.is_asserted or at >= hints.lasts.since)

    found = (names.context.every("label", Node("tag", label))[::-1] for label in labels)
    return _read(names.usable(filter(is_usable, chain(*found))), reading)
