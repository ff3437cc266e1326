"""∝ and "+ const": the sides need only change alike from one point to another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.documents.names.context import sources_of
from derive.documents.names.densities import use_of
from derive.documents.names.laws import is_statistic
from derive.documents.names.sections import Names
from derive.documents.outline import Entry
from derive.documents.syntax.nodes import Link, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, mentions, names_in, weights_of
from derive.documents.terms.reading import Reading
from derive.documents.terms.scope import symbol_named
from derive.errors import InputError
from derive.language.binding import substitute, subterms, transform
from derive.language.terms import Term

_CONSTANTS = ("const", "const.", "constant", "constants", "cst", "Const", "konst", "常数")
_ADDITIVE = re.compile(r"\+\s*[cC]?|[cC]|\\\w+\{(c|const\.?)\}")
_FAMILY = re.compile(r"^\[([^_^]+)[_^].*\]$|^(.+)\^\(·\)$")  # the labels of x_i and x^(i)
_LONGEST_CHAIN = 12  # formulas that go on from one another


@dataclass(frozen=True)
class Leeway:
    is_factor: bool  # or else an offset
    variables: tuple[Node, ...]
    is_excuse: bool = False  # too far-fetched to accept a step by
    is_unusual: bool = False
    fixed: tuple[Node, ...] = ()  # parts that must not vary

    @property
    def words(self) -> str:
        names = ", ".join(map(spelled, self.variables))
        return f"∝ is in {names}" if self.is_factor else f"the constant is free of {names}"

    def compared(
        self, sides: tuple[Term, Term], given: list[Term], readings: Sequence[Reading]
    ) -> tuple[tuple[Term, Term], list[Term]]:
        """Cross-multiplied at two points, or each side as its change between them."""
        names, members = self._varying(readings)
        free = frozenset().union(*(term.free for term in (*sides, *given)))
        points = readings[0].view.names.densities.variables  # the first p of p(p | y) is another
        if functions := _functions_in(sides) & {spelled(v) for v in {*self.variables} - {*points}}:
            raise InputError(f"what varies is the function {min(functions)}, and not a number")
        primed = {
            symbol: Term("symbol", symbol.args, replace(symbol.data, name=f"{symbol}″", latex=None))
            for symbol in free
            if symbol.data.name in names or _FAMILY.sub(r"\1\2", symbol.data.name) in names
        }

        def there(term: Term) -> Term:
            return substitute(transform(term, lambda part: members.get(part, part)), primed)

        (lhs, rhs), (lhs_there, rhs_there) = sides, map(there, sides)
        if (lhs, rhs) == (lhs_there, rhs_there):
            raise InputError(f"neither side is written in terms of {spelled(self.variables[0])}")
        for node in self.fixed:
            part = readings[0].beside(node, node)
            if part is None or there(part.terms[0]) is not part.terms[0]:
                raise InputError(f"{spelled(node)} varies with {spelled(self.variables[0])}")
        facts = list(dict.fromkeys([*given, *map(there, given)]))
        if self.is_factor:
            return (lhs * rhs_there, rhs * lhs_there), facts
        return (lhs - lhs_there, rhs - rhs_there), facts

    def _varying(self, readings: Sequence[Reading]) -> tuple[set[str], dict[Term, Term]]:
        """The variables, what is defined by them, and what they fix, as τ = 1/σ² fixes σ."""
        view, members = readings[0].view, {}
        survey, context = view.names.survey, view.names.context
        found = set(self.variables)
        for name in self.variables:
            member = readings[0].beside(name, name) if survey.split(name)[1] else None
            if member and member.terms[0].op == "index" and not survey.is_running(name):
                members[member.terms[0]] = symbol_named(f"{spelled(name)}″", member.terms[0].shape)
            for said in context.at("value", survey.key(name), view.at):
                found |= sources_of(said, view.trees) if said.role != "solution" else set()
        written = dict.fromkeys(name for one in readings for name in all_names(*one.trees))
        for name in [*written] * 3:
            values = [said.value for said in context.at("value", survey.key(name), view.at)]
            is_entry = survey.split(name)[1] and name.children[0] in self.variables
            if is_entry or any(mentions(v, one) for v in values for one in tuple(found)):
                found.add(name)
        whole = (n for n in found if not (members and n in self.variables and survey.split(n)[1]))
        bases = (name.children[0] if survey.split(name)[1] else name for name in whole)
        return {spelled(name) for name in (*found, *bases)}, members


def _functions_in(sides: Sequence[Term]) -> set[str]:
    parts = list(subterms(*sides))
    laws = {part.data[0].name.name for part in parts if part.op == "distribution"}
    return laws | {part.data.label.name for part in parts if part.op == "apply"}


def leeway_marked(links: Sequence[Link], sides: Sequence[Node]) -> str:
    """ "factor" or "offset" if the step surely has one, and "near" or "far" if it may have."""
    if any(link.sign == "propto" for link in links):
        return "factor"
    is_named = any(name.stem.text in _CONSTANTS for name in all_names(*sides))
    if links[0].sign != "=":
        return ""
    if is_named or _ADDITIVE.fullmatch(links[0].over):
        return "offset"
    ends = [side.children[-1].children[0] for side in sides if side.kind == "sum"]
    rest = [t for side in sides for t in (side.children[:-1] if side.kind == "sum" else [side])]
    free = {end.stem.text for end in ends if end.kind != "sup" and end not in all_names(*rest)}
    return "near" if free & {"C", "c"} else "far" if "K" in free else ""


def variables_of(names: Names, entry: Entry) -> list[tuple[Node, ...]]:
    """What the function that opens its chain is a function of, and then its conditions."""
    for _ in range(_LONGEST_CHAIN):
        entry = entry.continues if entry.continues in names.trees and entry.continues else entry
    opener, topics = names.trees[entry][0], names.page.hints[entry.index].topics
    for node in opener.walk():
        if node.kind == "call" and not is_statistic(node.head):
            found = [tuple(n for item in side for n in names_in(item)) for side in use_of(node)]
            weights = tuple(weights_of(node.head))
            is_loss = node is not opener and weights not in found  # as log p_θ(x) is
            found = found[:: -1 if "likelihood" in topics and "posterior" not in topics else 1]
            singles = [(name,) for name in found[0][::-1][:3] if found[0][1:]]
            return list(filter(None, [weights, *found] if is_loss else [*found, weights, *singles]))
    return []
