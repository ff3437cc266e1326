"""One way to understand a step, in terms that the prover takes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

from derive.documents.names.choices import LAWS, SIZES, WEAKENINGS, Choices, ReconsiderError
from derive.documents.names.context import Said
from derive.documents.names.laws import is_placeholder
from derive.documents.names.roles import function_key
from derive.documents.names.sections import Names
from derive.documents.names.shorthand import written_out
from derive.documents.names.view import View
from derive.documents.syntax.nodes import Node, UnreadError
from derive.documents.syntax.trees import all_names, nodes_in
from derive.documents.terms.facts import add_facts, condition_of, curvature_of
from derive.documents.terms.frames import Frame, Framing
from derive.documents.terms.integrals import indefinite_variable, read_slope
from derive.documents.terms.reader import MisfitError, Reader
from derive.documents.terms.scope import Scope
from derive.errors import InputError
from derive.language.terms import TRUE, ZERO, Term

MOST_READINGS = 5
_MOST_TRIES = 8


@dataclass(frozen=True, eq=False)
class Passage:
    """The two sides of a step as written, and how to read them."""

    names: Names
    at: int
    nodes: tuple[Node, ...]
    moving: tuple[Node, ...] = ()  # further names that vary, as the θ of "∝ in θ" does
    taken: Mapping[str, int] = field(default_factory=dict)
    denied: frozenset[str] = frozenset()
    framing: Framing | None = None
    views: dict[object, View] = field(default_factory=dict)  # which all its readings share

    def read(self) -> Reading:
        """Raises `UnreadError`."""
        choices = Choices(self.taken, self.denied)
        trees = self.names.structured(self.nodes, choices)
        frame = self.frame_of(trees)
        is_alone = bool(self.taken.get(SIZES))
        shown = written_out(frame.trees if frame else trees, self.names, self.at, choices)
        view = self._view(tuple(shown), self.moving, not self.taken.get(LAWS), is_alone)
        try:
            reader = Reader(view, choices, may_refit=not is_alone)
            reading = Reading(self, reader, trees, shown, frame)
            lhs, rhs = reading.terms
            if lhs.shape != rhs.shape and ZERO not in reading.terms and not is_alone:
                raise ReconsiderError(SIZES)
        except MisfitError:
            if not choices.guesses:
                raise
            return replace(self, denied=self.denied.union(choices.guesses)).read()
        except ReconsiderError as error:
            return replace(self, taken={**self.taken, error.point: 1}).read()
        return reading

    def _view(self, *settings: Any) -> View:
        if settings not in self.views:
            self.views[settings] = View(self.names, self.at, *settings)
        view = copy(self.views[settings])
        view.varied = set(view.varied)  # a reading adds to these
        return view

    def frame_of(self, trees: Sequence[Node]) -> Frame | None:
        frame = self.framing(trees) if self.framing else None
        if self.framing and frame is None:
            raise UnreadError("it cannot be read so", trees[0].start)
        return frame

    def readings(self) -> Iterator[Reading]:
        """The likeliest first."""
        yield (first := self.read())
        taken, seen = first.passage.taken, {first.terms}
        ways = [{p: w} for p, n in first.choices.met.items() for w in range(1, n) if p not in taken]
        ways.sort(key=lambda way: way.keys().isdisjoint(WEAKENINGS))
        for way in [*ways, *(a | b for a, b in combinations(ways[:4], 2))][:_MOST_TRIES]:
            try:
                reading = replace(self, taken={**way, **taken}).read()
            except UnreadError:
                continue
            if (reading.terms not in seen or "divisor" in way) and len(seen) < MOST_READINGS:
                seen.add(reading.terms)
                yield reading


class Reading:
    def __init__(
        self,
        passage: Passage,
        scope: Scope,
        written: Sequence[Node],
        trees: Sequence[Node],
        frame: Frame | None = None,
    ) -> None:
        """`trees` are those `written`, or those of their frame, free of shorthand."""
        self.passage, self.choices, self.view = passage, scope.choices, scope.view
        self.written, self.trees, self.frame = written, trees, frame
        self._scope, self._others = scope, dict[tuple[Node, ...], Reading | None]()
        self.grounds, self.unstated = scope.grounds, scope.unstated
        self._weaker: dict[frozenset[str], Reading] = {}  # by the guesses that each does without
        self.regularity, self._is_variant = scope.regularity, False
        variable = indefinite_variable(trees, passage.names.densities.heads)
        self.terms = tuple(_operand(scope, tree, variable) for tree in trees)
        # What stands for notation whose meaning is more than derive knows. A proof that treats it
        # as arbitrary holds; a counterexample may not.
        self.opaque, self.labelled = scope.opaque, scope.labelled

    @cached_property
    def facts(self) -> tuple[Term, ...]:
        """What the page declares of its names. These may add to the guesses."""
        self._scope.may_refit = False
        for condition in self.frame.domain if self.frame else ():
            if self.frame and set(self.frame.variables) & set(all_names(condition)):
                fact = self.condition(condition)
                self._scope.assume(TRUE if fact is None else fact)
        add_facts(self._scope)
        return tuple(fact for fact in self._scope.facts if fact is not TRUE)

    def declared(self) -> tuple[list[Term], list[Said]]:
        """The facts that rest on no guess and on no formula, and those that it cannot state."""
        scope = self._scope.fork()
        scope.facts, scope.unstated = {}, []
        scope.choices = _Sure(self.choices.taken)
        add_facts(scope)
        return [fact for fact in scope.facts if fact is not TRUE], scope.unstated

    @cached_property
    def curvatures(self) -> list[Term]:
        """That a function is convex or L-smooth, which bears only on inequalities."""
        calls = dict.fromkeys(nodes_in(self.trees, "call"))
        with suppress(InputError, UnreadError, ReconsiderError):
            return [*{fact: None for call in calls for fact in curvature_of(self._scope, call)}]
        return []

    def condition(self, node: Node) -> Term | None:
        """None if derive cannot state it."""
        with suppress(InputError, UnreadError, ReconsiderError):
            return condition_of(self._scope, node) if node.kind == "relation" else None
        return None

    def unread_domain(self) -> list[Node]:
        """The conditions of its frame that derive cannot state."""
        return [c for c in (self.frame.domain if self.frame else ()) if self.condition(c) is None]

    @cached_property
    def _notation(self) -> set[Node]:
        return _notation(self.written)

    @cached_property
    def keys(self) -> list[Node]:
        found = map(self.view.names.survey.key, all_names(*self.trees))
        return list(dict.fromkeys([*found, *self._scope.used]))

    @property
    def is_excuse(self) -> bool:
        """Too far-fetched to accept a step by, though no step is refuted that holds so."""
        return not self.choices.unfair.isdisjoint(self.passage.taken)

    @cached_property
    def sources(self) -> dict[Term, Node]:
        """The names and calls on the page, by the terms that they became."""
        return {term: node for node, term in self.parts if node.is_name or node.kind == "call"}

    @property
    def parts(self) -> list[tuple[Node, Term]]:
        """All that it has read, the inner parts first."""
        return [(key[0], term) for key, term in self._scope.known.items()]

    @property
    def work(self) -> int:
        return len(self._scope.known)

    def variant(self, *trees: Node) -> Reading | None:
        """Of its own trees after a small change."""
        passage, scope = self.passage, self._scope.fork()
        try:
            frame = passage.frame_of(trees)
            # With the same names and calls, a step that had no shorthand still has none.
            is_plain = [*self.trees] == [*self.written] and _notation(trees) == self._notation
            sides = frame.trees if frame else trees
            shown = written_out(sides, scope.page, scope.at, scope.choices, is_step=not is_plain)
            other = Reading(passage, scope, trees, shown, frame)
        except (UnreadError, ReconsiderError):
            return None
        other._others, other._is_variant = self._others, True
        return other

    def without(self, guesses: Iterable[str]) -> Reading | None:
        """Raises `UnreadError`."""
        if (denied := self.passage.denied | set(guesses)) not in self._weaker:
            self._weaker[denied] = replace(self.passage, denied=denied).read()
        other = self._weaker[denied]
        return other.variant(*self.written) if self._is_variant else other

    def beside(self, *trees: Node, own: Said | None = None) -> Reading | None:
        """Of other trees, such as the premise `own`, in which each name means what it does here."""
        if trees not in self._others:
            reader = Reader(self.view, Choices(self.passage.taken, self.passage.denied))
            if own and own.subject.kind == "call":
                reader.expanding.append(function_key(own.subject))
            try:
                shown = written_out(trees, reader.page, reader.at, reader.choices, is_step=False)
                self._others[trees] = other = Reading(self.passage, reader, trees, shown)
                other._others = self._others
            except (UnreadError, ReconsiderError):
                self._others[trees] = None
        return self._others[trees]


class _Sure(Choices):
    def guess(self, words: str, source: object = None) -> bool:
        return False


def _notation(trees: Sequence[Node]) -> set[Node]:
    return {*all_names(*trees), *nodes_in(trees, "call", "derivative")}


def _operand(scope: Scope, tree: Node, indefinite: Node | None) -> Term:
    parts = [term.unsigned for term in tree.children] if tree.kind == "sum" else []
    placeholders = [one for part in parts for one in part.factors if is_placeholder(one)]
    try:
        if len(set(placeholders)) < len(placeholders):
            return scope.arbitrary(tree)
        return scope.read(tree) if indefinite is None else read_slope(scope, tree, indefinite)
    except InputError as error:
        raise UnreadError(str(error), tree.start) from None
    except RecursionError:
        raise UnreadError("it is nested too deeply", tree.start) from None
