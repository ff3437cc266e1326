"""The state of one reading: what is bound, what is assumed, and what stays opaque."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from derive.errors import InputError
from derive.language.abstract import Signature, smooth
from derive.language.binding import fresh
from derive.language.matrices import settled, trace
from derive.language.symbols import Definition, integer
from derive.language.terms import ONE, Kind, Term, Variable
from derive.notes.meaning.choices import LAWS, Choices
from derive.notes.meaning.declarations import Said
from derive.notes.meaning.knowledge import Knowledge
from derive.notes.meaning.nodes import (
    SLOT,
    is_name,
    is_square,
    label_of,
    mentions,
    names_in,
    replaced,
    spelled,
    stem,
)
from derive.notes.syntax import Node

_MOST_EXPANSIONS = 400  # of definitions, in one reading


class UnknownError(InputError):
    """This notation has no meaning in the language of terms."""


class Scope:
    def __init__(self, page: Knowledge, index: int, choices: Choices) -> None:
        self.page, self.index, self.choices = page, index, choices
        self.trees: Sequence[Node] = ()  # of the statement
        self.bound: dict[Node, Term] = {}
        self.indefinite: Node | None = None  # the variable of its antiderivatives
        self.facts: dict[Term, None] = {}
        self.opaque: set[Term] = set()
        self.used: dict[Node, None] = {}  # the free names, without their indices
        self.expanding: list[Node] = []  # the names whose definitions are being read
        self.random: dict[Node, Term] = {}  # inside an expectation, the families that it varies
        self._expansions = 0

    def read(self, node: Node) -> Term:
        """Its meaning, or else something opaque."""
        raise NotImplementedError

    @contextmanager
    def binding(self, values: Mapping[Node, Term]) -> Iterator[None]:
        outer, self.bound = self.bound, {**self.bound, **values}
        try:
            yield
        finally:
            self.bound = outer

    def knows_laws(self) -> bool:
        """False in the weaker reading that takes each law for an arbitrary one."""
        return self.choices.prefers(LAWS, "", "the laws are taken as arbitrary ones")

    def point_for(self, name: Node) -> Term:
        """Abstract densities take no matrices, so they take a point that stands for one."""
        label = replace(label_of(name), kind="point", space=spelled(name), serial=1)
        return Term("symbol", (), label)

    def at_point(self, name: Node, point: Term) -> Term:
        """The value of a name whose variable is `point`."""
        if point.data.kind != "point" or not (sizes := self.sizes(name)):
            return point
        label = Variable(f"entry of {spelled(name)}")
        return tabulated(label_of(name), sizes, lambda *at: self.applied(label, [point, *at]))

    def expanded(self, said: Said, key: Node, values: Mapping[Node, Term]) -> Term:
        """The right side of a definition, at these values of its parameters."""
        self._expansions += 1
        if key in self.expanding or self._expansions > _MOST_EXPANSIONS:
            raise UnknownError("the definitions go round in a circle")
        self.expanding.append(key)
        try:
            with self.binding(values):
                return self.read(said.value)
        finally:
            self.expanding.pop()

    def assume(self, fact: Term, convention: str = "") -> None:
        """A fact about a bound variable says nothing outside its operator, and is dropped."""
        if fact.free.isdisjoint(self.bound_symbols):
            self.facts[fact] = None
            self.choices.note(convention)

    @property
    def bound_symbols(self) -> frozenset[Term]:
        return frozenset().union(*(term.free for term in self.bound.values()))

    def symbol(self, name: Node, kind: Kind | None = None, indices: int = 0) -> Term:
        """The symbol that stands for a name wherever it is free, unless `kind` is another."""
        if kind is None and not indices and (sizes := self.sizes(name)):
            return Term("symbol", sizes, replace(label_of(name), kind="matrix"))
        if kind is None and not indices and self.page.is_point(name):
            kind = "point"
        kind = kind or self.page.kind_of(name)
        label = label_of(name)
        if indices and name.kind == "sub" and set(name.children[1].children or [SLOT]) == {SLOT}:
            label = label_of(name.children[0])
        space = label.name if kind == "point" else ""
        return Term("symbol", (), replace(label, kind=kind, indices=indices, space=space))

    def variable(self, name: Node, kind: Kind | None) -> Term:
        """A symbol to bind, which captures nothing that another name stands for."""
        symbol = self.symbol(name, kind)
        taken = frozenset().union(*(t.free for n, t in self.bound.items() if n != name))
        return fresh(symbol, taken) if symbol in taken else symbol

    def sizes(self, node: Node) -> tuple[Term, Term] | None:
        sizes = self.page.shapes.sizes(node)
        if sizes is None:
            return None
        outer, self.bound = self.bound, {}
        try:
            rows, columns = (
                self.symbol(n, self.page.kind_of(n)) if is_name(n) else self.read(n) for n in sizes
            )
            self.used |= dict.fromkeys(filter(is_name, sizes))
            return rows, columns
        finally:
            self.bound = outer

    def definition(self, name: Node) -> Said | None:
        key = name if is_square(name) else self.page.survey.key(name)
        said = self.page.said.values.latest(key, self.index)
        return None if key in self.expanding else said

    def varies(self, node: Node, seen: frozenset[Node] = frozenset()) -> bool:
        """Whether it depends on a bound variable, if only through the page's definitions."""
        if not self.bound and not self.random:
            return False
        if any(mentions(node, name) for name in self.bound if name not in self.page.survey.indices):
            return True
        for name in set(names_in(node)) - seen:
            if name in self.bound or self.page.survey.key(name) in self.random:
                return True
            if any(stem(name) == stem(member) for member in self.varied_members):
                return True
            said = self.definition(name)
            if said and len(seen) < 6 and self.varies(said.value, seen | {name}):
                return True
        return False

    @property
    def varied_members(self) -> list[Node]:
        """Each x_k that a derivative is being taken by."""
        return [name for name, term in self.bound.items() if term.op == "index" and name.children]

    def arbitrary(self, node: Node) -> Term:
        """The same unknown for the same notation, and a function of whatever may vary in it."""
        variables = [
            part
            for part in dict.fromkeys(node.walk())
            if (part in self.bound or (part in self.page.survey.bound and is_name(part)))
            and mentions(node, part)
            and (part in self.bound or not self.page.shapes.sizes(part))
        ]
        hidden = [
            name
            for name in dict.fromkeys(names_in(node))
            if name not in variables and self._varies_unseen(name)
        ]
        sizes = self.sizes(node)
        if sizes and not hidden and not any(part in self.bound for part in variables):
            self.opaque.add(symbol := Term("symbol", sizes, Variable(spelled(node), "matrix")))
            return symbol
        template = replaced(node, dict.fromkeys(variables, SLOT)) if variables else node
        arguments = [self.read(part) for part in (*variables, *hidden)]
        arguments += [
            self.bound[member] for member in self.varied_members if member not in variables
        ]
        if not arguments:
            self.opaque.add(symbol := Term("symbol", (), Variable(spelled(node))))
            return symbol
        label = Variable(spelled(template))
        if sizes:
            return tabulated(
                Variable(spelled(node)), sizes, lambda *at: self.applied(label, [*arguments, *at])
            )
        return self.applied(label, arguments)

    def _varies_unseen(self, name: Node) -> bool:
        if self.page.survey.key(name) in self.random:
            return True
        said = self.definition(name)
        return said is not None and self.varies(said.value, frozenset({name}))

    def applied(
        self, label: Variable, arguments: Sequence[Term], is_opaque: bool = True, order: int = 0
    ) -> Term:
        """An abstract function. It sees a matrix through an arbitrary linear form."""
        scalars = tuple(self._as_scalar(argument, label) for argument in arguments)
        term = Term("apply", scalars, Signature(label, (order,) + (0,) * (len(scalars) - 1)))
        if is_opaque or scalars != tuple(arguments):
            self.opaque.add(term)
        if self.page.survey.varied or order:
            holes = [Term("symbol", (), Variable(f"x_{n + 1}")) for n in range(len(scalars))]
            plain = Term("apply", tuple(holes), Signature(label, (0,) * len(holes)))
            real = [h for h, s in zip(holes, scalars, strict=True) if self._is_varied(s) or order]
            if real:
                self.facts[smooth(plain, real, max(2, order))] = None
                self.choices.note(f"{label.name} is smooth")
        return term

    def _is_varied(self, term: Term) -> bool:
        names = {spelled(stem(name)) for name in self.page.survey.varied}
        return any(s.data.kind == "real" and s.data.name[:1] in names for s in term.free)

    def _as_scalar(self, argument: Term, label: Variable) -> Term:
        if argument.shape is None:
            return argument
        if not argument.free.isdisjoint(s for s in self.bound_symbols if s.shape):
            raise UnknownError(f"{label.name} is an unknown function of a matrix that varies")
        name = "form_{}×{}".format(*argument.shape)
        form = Term("symbol", argument.shape, Variable(name, "matrix"))
        self.opaque.add(form)
        return shown_as(Variable(repr(argument)), trace(settled(form.T @ argument)))


def shown_as(label: Variable, meaning: Term, *arguments: Term) -> Term:
    """A term that prints as a name, or as a call."""
    holes = tuple(Term("symbol", (), Variable(f"x_{n + 1}")) for n in range(len(arguments)))
    return Term("named", (meaning, *arguments), Definition(label, holes, meaning))


def tabulated(label: Variable, sizes: tuple[Term, Term], entry: Callable[..., Term]) -> Term:
    """The matrix with these entries. Those of a column take one index."""
    i, j = integer("ι"), integer("ȷ")
    places = (i,) if sizes[1] is ONE else (i, j)
    column = Term("diagonal", (entry(*places), i, sizes[0])) @ Term("ones", sizes[:1])
    return shown_as(label, column if sizes[1] is ONE else Term("table", (column, j, sizes[1])))
