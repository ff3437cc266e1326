"""The state of one reading: what is bound, what is assumed, and what stays opaque."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from dataclasses import replace
from functools import lru_cache
from itertools import starmap
from typing import Any, NamedTuple, Self

from derive.documents.names.choices import LAWS, Choices
from derive.documents.names.context import Said
from derive.documents.names.indices import listed_range, wholes_of
from derive.documents.names.view import View
from derive.documents.syntax.nodes import SLOT, UNIT, Node
from derive.documents.syntax.spelling import label_of, spelled
from derive.documents.syntax.trees import is_name, mentions, names_in
from derive.errors import InputError
from derive.language.abstract import Signature, smooth
from derive.language.binding import fresh
from derive.language.symbols import Definition, integer
from derive.language.terms import ONE, Kind, Shape, Term, Variable

_MOST_EXPANSIONS = 400  # of definitions, in one reading
HIDDEN = "hidden"  # the space of a symbol that stands for nothing on the page


class UnknownError(InputError):
    """This notation has no meaning in the language of terms."""


class Average(NamedTuple):
    """An expectation, or a sum or an integral over points, that is being read."""

    variable: Term
    subjects: tuple[Node, ...] = ()  # what it is written to run over
    randoms: frozenset[Node] = frozenset()  # the keys of further names that vary with it
    held: frozenset[Node] | None = None  # those that do not; None if no other name does


class Scope:
    def __init__(self, view: View, choices: Choices, may_refit: bool = False) -> None:
        self.may_refit = may_refit  # whether shapes that clash may be solved again for this step
        self.view, self.page, self.at, self.choices = view, view.names, view.at, choices
        self.survey, self.context = view.names.survey, view.names.context
        self.bound: dict[Node, Term] = {}
        self.averages: list[Average] = []
        self.conditioned: frozenset[Node] = frozenset()  # bound only by the X = x after a bar
        self.bound_symbols: frozenset[Term] = frozenset()
        self.indefinite: Node | None = None  # the variable of its antiderivatives
        self.facts: dict[Term, None] = {}
        self.grounds: dict[Said, None] = {}  # what it takes from the page as sure
        self.regularity: set[str] = set()  # the guesses that authors make without a word
        self.unstated: list[Said] = []  # conditions on its names that it could not read
        self.opaque: set[Term] = set()
        self.labelled: set[Node] = set()  # names that became mere text in some term's label
        self.used: dict[Node, None] = {}  # the free names, without their indices
        self.expanding: list[Node] = []  # the names whose definitions are being read
        self.known: dict[tuple[Any, ...], Term] = {}  # what it has read, and under which bindings
        self._expansions = 0

    def fork(self) -> Self:
        """To read a variant of the same trees, most of whose parts it knows."""
        other = copy(self)
        other.choices = replace(self.choices, guesses=dict(self.choices.guesses), conventions={})
        other.facts, other.used, other.opaque = dict(self.facts), dict(self.used), set(self.opaque)
        other.known, other.may_refit, other._expansions = dict(self.known), False, 0
        return other

    def read(self, node: Node) -> Term:
        """Its meaning, or else something opaque."""
        raise NotImplementedError

    def drivers(self, name: Node) -> list[Term]:
        """The variables of the averages that it varies with."""
        raise NotImplementedError

    @contextmanager
    def changed(self, **values: Any) -> Iterator[None]:
        """With these of its attributes, for a while."""
        outer = {name: getattr(self, name) for name in values}
        vars(self).update(values)
        try:
            yield
        finally:
            vars(self).update(outer)

    def binding(
        self, values: Mapping[Node, Term], *averages: Average, is_substitution: bool = False
    ) -> AbstractContextManager[None]:
        """The symbols in a value that is only put in for a name stay free."""
        terms = () if is_substitution else (*values.values(), *(one.variable for one in averages))
        symbols = self.bound_symbols.union(*(term.free for term in terms))
        bound, inner = {**self.bound, **values}, [*self.averages, *averages]
        return self.changed(bound=bound, averages=inner, bound_symbols=symbols)

    def relies_on(self, said: Said) -> bool:
        """What the page does not surely say here is a guess."""
        if not said.is_sure(self.at):
            return self.choices.guess(said.words, said)
        self.grounds[said] = None
        return True

    def sayings(self, kind: str, key: Node) -> list[Said]:
        """What may be in force here, the nearest first."""
        return self.context.at(kind, key, self.at)

    def said(self, kind: str, key: Node) -> Said | None:
        return next(filter(self.relies_on, self.sayings(kind, key)), None)

    def has(self, kind: str, key: Node) -> bool:
        """Whether the page may say so. For what only makes a reading more cautious."""
        return bool(self.sayings(kind, key))

    def in_page_base(self, nats: Term) -> Term:
        """Where the page speaks of the base of its logarithms, a step must hold in any."""
        if self.at < self.page.page.customs.other_base:
            return nats
        unit = symbol_named("ln(the base of log)")
        self.opaque.add(unit)
        self.assume(unit > 0)
        return nats / unit

    def knows_laws(self) -> bool:
        """False in the weaker reading that takes each law for an arbitrary one."""
        return self.choices.prefers(LAWS, "", "")

    def assume(self, fact: Term, guess: str = "", is_regularity: bool = False) -> None:
        """A fact about a bound variable says nothing outside its operator, and is dropped."""
        if fact.free.isdisjoint(self.bound_symbols) and (not guess or self.choices.guess(guess)):
            self.facts[fact] = None
            self.regularity |= {guess} if is_regularity else set()

    def expanded(self, said: Said, key: Node, values: Mapping[Node, Term]) -> Term:
        """The right side of a definition, at these values of its parameters."""
        self._expansions += 1
        if key in self.expanding or self._expansions > _MOST_EXPANSIONS:
            raise UnknownError("the definitions go round in a circle")
        expanding = self.changed(expanding=[*self.expanding, key])
        with expanding, self.binding(values, is_substitution=True):
            return self.read(said.value)

    def kind_of(self, name: Node) -> Kind:
        key = self.survey.key(name)
        if name in self.view.varied:
            return "real"
        if key in self.view.integers or (key in self.page.integers and key in self.survey.indices):
            return "integer"
        sets = self.sayings("condition", key)
        said = [one for one in sets if _is_integer_set(one.value)]
        if any(map(self.relies_on, [*said, *self.sayings("integer", key)])):
            return "integer"
        is_likely = key in self.page.integers and not self.has("general", key)
        is_guessed = is_likely and self.choices.guess(f"{spelled(name)} is an integer")
        return "integer" if is_guessed else "real"

    def symbol(self, name: Node, kind: Kind | None = None, indices: int = 0) -> Term:
        """The symbol that stands for a name wherever it is free, unless `kind` is another."""
        if kind is None and not indices and (sizes := self.sizes(name)):
            return Term("symbol", sizes, replace(label_of(name), kind="matrix"))
        return _symbol(name, kind or self.kind_of(name), indices)

    def variable(self, name: Node, kind: Kind | None) -> Term:
        """A symbol to bind, which captures nothing that another name stands for."""
        symbol = self.symbol(name, kind)
        taken = frozenset().union(*(t.free for n, t in self.bound.items() if n != name))
        taken |= {average.variable for average in self.averages if average.subjects != (name,)}
        return fresh(symbol, taken) if symbol in taken else symbol

    def argument(self, node: Node) -> Term:
        """As an abstract function takes it: a point, where the name has one."""
        if node in self.bound:
            return self.bound[node]
        is_whole = any(node.stem == one.stem and node != one for one in self.view.varied)
        if not self.view.is_point(node) or self.varies(node) or (is_whole and node.kind != "sub"):
            return self.read(node)
        key, indices = self.survey.split(node)
        if not self.survey.is_running(node):
            return self.symbol(node, "point")
        return self.symbol(key, "point", len(indices))[tuple(map(self.read, indices))]

    def value_at(self, name: Node, source: Callable[..., Term]) -> Term:
        """The number, or the matrix of entries, that a function gives."""
        label, sizes = label_of(name), self.sizes(name)
        return tabulated(label, sizes, source) if sizes else shown_as(label, source())

    def sizes(self, node: Node) -> tuple[Term, Term] | None:
        if node.kind == "derivative" and node.children[1] in self.view.flat:
            node = node.children[0]
        sizes = None if node in self.view.flat else self.view.sizes(node)
        if sizes is None or (self.view.is_entrywise and sizes[1] == UNIT):
            return None
        with self.changed(bound={}, averages=[]):
            terms = [self.symbol(n, "integer") if n.is_name else self.read(n) for n in sizes]
        self.used |= dict.fromkeys(filter(is_name, sizes))
        return terms[0], terms[1]

    def definition(self, name: Node) -> Said | None:
        """What an equation was solved for holds at one point only, and is none."""
        key = self.survey.key(name)
        if key in self.expanding or not self.has("value", key):
            return None
        usable = self.page.usable(self.sayings("value", key))
        found = [said for said in usable if said.role != "solution" and said.subject.kind != "sup"]
        found = [said for said in found if len(said.links) == 1] or found
        return min(found, key=lambda said: said.words in self.choices.denied, default=None)

    def defined_whole(self, name: Node) -> Node | None:
        """The h of h_k after h = Wx, in a step that differentiates by something else."""
        survey, ranks = self.survey, self.view.shapes.ranks
        key, indices = survey.split(name)
        if not (self.view.varied and indices and survey.is_plain(key)) or name.kind != "sub":
            return None
        if key in map(survey.key, self.view.varied) or self.has("value", key) or self.sizes(name):
            return None
        wholes = (one for one in wholes_of(name)[:2] if sum(ranks.of(one)) == len(indices))
        return next((one for one in wholes if self.sizes(one) and self.definition(one)), None)

    def varies(self, node: Node, seen: frozenset[Node] = frozenset()) -> bool:
        """Whether it depends on a bound variable, if only through the page's definitions."""
        if not self.bound and not self.averages:
            return False
        if any(mentions(node, name) for name in self.bound if not self._is_index(name)):
            return True
        for name in dict.fromkeys(names_in(node)):
            if name in self.bound or any(name.stem == m.stem for m in self.varied_members):
                return True
            owner = self.defined_whole(name) or name
            said = None if name in seen or len(seen) > 5 else self.definition(owner)
            if (said and self.varies(said.value, seen | {name})) or self.drivers(name):
                return True
        return False

    def _is_index(self, name: Node) -> bool:
        return name in self.survey.indices and all(name not in a.subjects for a in self.averages)

    @property
    def varied_members(self) -> list[Node]:
        """Each x_k that a derivative is being taken by."""
        return [name.children[0] for name in self.bound if name.kind == "member"]

    def may_move(self, name: Node) -> bool:
        """Whether notation that holds it is a function of it."""
        is_free = name in self.view.moving or (name in self.survey.bound and not self.sizes(name))
        return name in self.bound or is_free

    def moving(self, name: Node) -> Term:
        """As a density takes it: a matrix that is not bound has a point to stand for it."""
        is_matrix = name not in self.bound and self.sizes(name)
        return self.symbol(name, "point") if is_matrix else self.argument(name)

    def note_label(self, node: Node) -> None:
        """It is spelled out in a label, which would stay the same at another index."""
        self.labelled |= {n for n in node.names() if not self.may_move(n) and mentions(node, n)}

    def arbitrary(self, node: Node) -> Term:
        """The same unknown for the same notation, and a function of whatever may vary in it."""
        parts = (part for part in dict.fromkeys(node.walk()) if part in self.bound or part.is_name)
        variables = [p for p in parts if p != node and self.may_move(p) and mentions(node, p)]
        arguments = list(map(self.argument, variables))
        arguments += [term for name, term in self.bound.items() if name.kind == "member"]
        for name in dict.fromkeys(names_in(node)):
            said = self.definition(name)
            if name not in self.bound and said and self.varies(said.value, frozenset({name})):
                arguments += [term for n, term in self.bound.items() if not self._is_index(n)]
                arguments += [average.variable for average in self.averages]
            elif name not in self.bound:
                arguments += self.drivers(name)
        self.note_label(node)
        arguments, sizes = list(dict.fromkeys(arguments)), self.sizes(node)
        if not arguments:
            self.opaque.add(symbol := symbol_named(spelled(node), sizes))
            return symbol
        label = Variable(spelled(node.replaced(dict.fromkeys(variables, SLOT))))
        return self.value_at(node, lambda *at: self.applied(label, [*arguments, *at]))

    def applied(
        self, label: Variable, arguments: Sequence[Term], is_opaque: bool = True, order: int = 0
    ) -> Term:
        """An abstract function, which is smooth in whatever a derivative moves."""
        orders = (order,) + (0,) * (len(arguments) - 1)
        term = Term("apply", tuple(arguments), Signature(label, orders))
        if is_opaque:
            self.opaque.add(term)
        holes = holes_for(arguments)
        if real := [h for h, a in zip(holes, arguments, strict=True) if order or self.is_varied(a)]:
            plain = Term("apply", holes, Signature(label, (0,) * len(holes)))
            self.assume(smooth(plain, real, max(2, order)), f"{label.name} is smooth", True)
        return term

    def is_varied(self, term: Term) -> bool:
        names = {spelled(name.stem) for name in self.view.varied}
        stems = {spelled(name)[:1] for name in self.view.varied} | names
        continuous = (s for s in term.free if s.data.kind in ("real", "matrix"))
        return any(s.data.name[:1] in stems or s.data.space == HIDDEN for s in continuous)


@lru_cache(maxsize=1 << 12)
def _symbol(name: Node, kind: Kind, indices: int) -> Term:
    label = label_of(name)
    if indices and name.kind == "sub" and set(name.below.items()) == {SLOT}:
        label = label_of(name.children[0])
    if kind == "point":  # it may stand beside the number or the vector of that name
        label = replace(label, space=spelled(name.stem), serial=1)
    return Term("symbol", (), replace(label, kind=kind, indices=indices))


def _is_integer_set(condition: Node) -> bool:
    space = condition.children[1]
    if condition.text != "in":
        return False
    if space.kind == "bracket" and space.text == "{}":
        items = space.children[0].items()
        are_digits = items and all(item.text.isdigit() for item in items)
        return bool(are_digits or listed_range(space.children[0]))
    return space.stem.text in ("N", "Z") and any(n.text == "mathbb" for n in space.walk())


def symbol_named(name: str, shape: Shape | None = None, **label: Any) -> Term:
    """A real number, or a matrix of that shape."""
    return Term("symbol", shape or (), Variable(name, "matrix" if shape else "real", **label))


def holes_for(values: Sequence[Term], start: int = 1) -> tuple[Term, ...]:
    """A new symbol of the same kind for each."""

    def hole(place: int, value: Term) -> Term:
        symbol = value.args[0] if value.op == "index" else value
        like = symbol.data if symbol.op == "symbol" else Variable("")
        kind = "matrix" if value.shape else like.kind
        space = like.space if kind == "point" else ""
        return Term("symbol", value.shape or (), Variable(f"u_{place}", kind, space=space))

    return tuple(starmap(hole, enumerate(values, start)))


def shown_as(label: Variable | Node, meaning: Term) -> Term:
    """A term that prints as a name, or as what was written."""
    label = Variable(spelled(label)) if isinstance(label, Node) else label
    return Term("named", (meaning,), Definition(label, (), meaning))


def tabulated(label: Variable | Node, sizes: Shape, entry: Callable[..., Term]) -> Term:
    """The matrix with these entries. Those of a column take one index."""
    i, j = integer("ι"), integer("ȷ")
    places = (i,) if sizes[1] is ONE else (i, j)
    column = Term("diagonal", (entry(*places), i, sizes[0])) @ Term("ones", sizes[:1])
    return shown_as(label, column if sizes[1] is ONE else Term("table", (column, j, sizes[1])))
