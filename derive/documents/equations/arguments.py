"""A page's names as Python names, and the values that it leaves open as arguments."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from derive.codegen.names import Names, identifier
from derive.documents.claims.rewriting import matched
from derive.documents.equations.columns import by_entries
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled, without_slots, written
from derive.documents.terms.reading import Reading
from derive.documents.terms.scope import symbol_named
from derive.errors import InputError
from derive.language.activations import name_of
from derive.language.binding import free_symbols, substitute, subterms, transform
from derive.language.calculus import Sum
from derive.language.logic import ForAll, conjuncts
from derive.language.symbols import integer
from derive.language.terms import BINDERS, ONE, RANGED, Shape, Term, Variable

_PLACE = integer("ι″")  # for the index of any sum


class _Run(NamedTuple):
    """A bound variable."""

    variable: Term
    place: Term | None  # the index that runs with it along an axis, if one does
    length: Term | None  # where the index ends, if it starts at 1
    law: Term | None = None  # if it is sampled


Bound = tuple[_Run, ...]


def plain(term: Term) -> Term:
    """Without the notation that its parts are shown as."""
    return transform(term, lambda t: t.args[0] if t.op == "named" and not name_of(t) else t)


def notation_of(readings: Iterable[Reading]) -> dict[Term, Node]:
    """What was written for each unknown."""
    found: dict[Term, Node] = {}
    for node, term in (pair for reading in readings for pair in reading.parts):
        core = _core(plain(term)) if term.op == "named" else term
        if core.op in ("apply", "symbol"):
            found.setdefault(core, node)
    return found


def unknown_notation(readings: Sequence[Reading], term: Term) -> list[Node]:
    """What derive took for an arbitrary value, though it is neither a name nor a call of one."""
    notation, parts = notation_of(readings), set(subterms(plain(term)))
    opaque = {plain(one) for reading in readings for one in reading.opaque} & parts
    nodes = (node for one, node in notation.items() if one in opaque)
    return [n for n in nodes if not n.uncalled.is_name]


def _core(term: Term) -> Term:
    """The entry of a vector or a matrix that is an unknown function of its places."""
    column = term.args[0] if term.op == "table" else term
    if column.op == "matmul" and [arg.op for arg in column.args] == ["diagonal", "ones"]:
        entry = column.args[0].args[0]
        return entry if entry.op == "apply" else term
    return term


def _as_mean(term: Term) -> Term:
    """(1/n)·Σ as Σ/n, whose code is right even where the sum itself overflows."""
    match term:
        case Term("mul", (Term("neg", (share,)), whole)):
            return -mean if (mean := _as_mean(share * whole)).op == "div" else term
        case Term("mul", (Term("div", (one, count)), Term("sum", (*_, last)) as whole)):
            return whole / count if one is ONE and count is last else term
    return term


def _is_column(term: Term) -> bool:
    """The reader holds the vectors x_1, …, x_n as the columns of a matrix named [x_i]."""
    is_picked = term.op == "matmul" and [arg.op for arg in term.args] == ["symbol", "unit"]
    return is_picked and term.args[0].data.name.startswith("[")


def wish_of(symbol: Term) -> str:
    name = re.sub(r"^\|(.*)\|$", r"size_\1", without_slots(symbol.data.name))
    return identifier(name)


class Arguments:
    """Each value such as π(y|x) or ᾱ_t becomes a symbol, or a family where a sum runs through it.

    A formula that is right for any values of these is right for those that the page means.
    """

    def __init__(self, value: Term, readings: Sequence[Reading], first: Sequence[str]) -> None:
        self._notation = notation_of(readings)
        self._stand_ins: dict[tuple[Term, Term | None], Term] = {}
        self._counts: dict[Term, Term] = {}  # of the samples of each law
        self._visit = cache(self._changed)
        self.remarks: list[str] = []
        term = self._visit(plain(value), ())
        self._symbols = self._named(term, first)
        self.term = substitute(term, self._symbols)

    def facts(self, stated: Iterable[Term]) -> tuple[Term, ...]:
        """Those that speak of the arguments alone."""
        found = []
        for fact in (part for whole in stated for part in conjuncts(plain(whole))):
            for instance in (fact, *self._instances(fact)):
                has_calls = any(part.op in ("apply", "smooth") for part in subterms(instance))
                if instance.free and instance.free <= self._symbols.keys() and not has_calls:
                    found.append(substitute(instance, self._symbols))
        return tuple(dict.fromkeys(found))

    def _instances(self, fact: Term) -> Iterator[Term]:
        general = set()
        while fact.op == "forall":
            general.add(fact.args[1])
            fact = fact.args[0]
        alike = [(v, one) for (v, _), one in self._stand_ins.items() if one.shape == v.shape]
        direct = {value: one for value, one in alike if not one.data.indices}
        for value, symbol in alike:
            for pattern in subterms(fact):
                places = {} if pattern is value else matched(pattern, value)
                if places is None or any(a not in general for a in places if places[a] is not a):
                    continue
                index = integer("i")
                own = direct | {value: symbol[index] if symbol.data.indices else symbol}
                with suppress(InputError):
                    instance = _swapped(substitute(fact, places), own)
                    yield ForAll(instance, index) if symbol.data.indices else instance

    def _changed(self, term: Term, bound: Bound) -> Term:
        if (symbol := self._stand_in(term, bound)) is not None:
            return symbol
        if term.op == "symbol" or _core(term).op == "apply":
            return term
        if term.op == "expectation" and (mean := self._mean(term, bound)) is not None:
            return mean
        if (mean := _as_mean(term)) is not term:
            return self._visit(mean, bound)
        if term.op not in BINDERS:
            return Term(term.op, tuple(self._visit(arg, bound) for arg in term.args), term.data)
        body, variable, *rest = term.args
        rest = [self._visit(arg, bound) for arg in rest]
        is_ranged = term.op in RANGED
        count = rest[1] if is_ranged and rest[0] is ONE else None
        body = self._visit(body, (*bound, _Run(variable, variable if is_ranged else None, count)))
        body = body if count is None else by_entries(body, variable, count)
        return Term(term.op, (body, variable, *rest), term.data)

    def _mean(self, term: Term, bound: Bound) -> Term | None:
        """Under a law that the page does not give, as that of its data."""
        body, variable, law = term.args
        if law.op != "distribution" or not law.data[0].is_abstract or term.shape:
            return None
        count = self._counts.setdefault(law, integer("samples" + "′" * len(self._counts)))
        index = Term("symbol", (), Variable("n", "integer", serial=1 + len(bound)))
        body = self._visit(body, (*bound, _Run(variable, index, count, law)))
        if variable in body.free or index not in body.free:
            return None
        self.remarks.append("an expectation is taken for the mean over an axis of samples")
        return Sum(by_entries(body, index, count), (index, 1, count)) / count

    def _stand_in(self, term: Term, bound: Bound) -> Term | None:
        runs = list({run.variable: run for run in bound if run.variable in term.free}.values())
        is_sample = term.op == "symbol" and any(run.law is not None for run in runs)
        is_member = term.op == "index" or (term.op == "entry" and term.args[0].op == "symbol")
        is_open = _core(term).op == "apply" or is_member or is_sample or _is_column(term)
        if runs[1:] or not is_open:
            return None
        if not runs:
            is_fixed = term.op == "entry" and not any(place.free for place in term.args[1:])
            return None if is_fixed else self._symbol(term, None, term.shape)
        [(variable, index, count, law)] = runs
        if index is None:
            return None
        general = substitute(term, {variable: _PLACE}) if law is None else term
        if node := self._notation.get(_core(term)):
            self._notation.setdefault(_core(general), node)
        if term.shape:  # the vectors are the rows of a matrix, as a batch holds them
            if count is None or term.shape[1] is not ONE or variable in term.shape[0].free:
                return None
            rows = self._symbol(general, law, (count, term.shape[0]))
            return rows.T @ Term("unit", (count, index)) if rows.args[0] is count else None
        if is_member and law is None:  # only x_{t,i}, for a t that stays the same, needs a name
            places = term.args[1:]
            running = [place for place in places if variable in place.free]
            if term.op == "entry" or not places[1:] or running != [variable]:
                return None
        return self._symbol(general, law, None, 1)[index]

    def _symbol(self, value: Term, law: Term | None, shape: Shape | None, indices: int = 0) -> Term:
        symbol = symbol_named("", shape, indices=indices, serial=1 + len(self._stand_ins))
        return self._stand_ins.setdefault((value, law), symbol)

    def _named(self, term: Term, first: Sequence[str]) -> dict[Term, Term]:
        values = {symbol: value for (value, _), symbol in self._stand_ins.items()}
        words = {symbol: self._words(value) for symbol, value in values.items()}
        wishes = {}
        for symbol in free_symbols(term):
            head, *items = words.get(symbol) or [wish_of(symbol)]
            akin = [own[1:] for one, own in words.items() if own[0] == head and one is not symbol]
            if any(wish_of(one) == head for one in term.free if one not in values):
                akin.append([])
            apart = [w for n, w in enumerate(items) if any(o[n : n + 1] != [w] for o in akin)]
            is_twin = symbol.data.indices and items and items in akin  # sim(u, v), sim(u, v_k)
            wishes[symbol] = identifier("_".join([head, *apart, *["each"] * bool(is_twin)]))
        names, found = Names(), dict[Term, Term]()
        for symbol in sorted(wishes, key=lambda s: (bool(s.args), wishes[s] not in first)):
            sizes = tuple(substitute(size, found) for size in symbol.args)
            label = replace(symbol.data, name=names.new(wishes[symbol]), latex=None, serial=0)
            found[symbol] = Term("symbol", sizes, label)
        for symbol, value in values.items():
            node = self._notation.get(_core(value))
            if symbol in found and node and node.kind == "call":
                shown = _shown(node, _core(value))
                self.remarks.append(f"the argument {found[symbol]} is the value of {shown}")
        return found

    def _words(self, value: Term) -> list[str]:
        """Its name, and then what may tell it from others of that name."""
        core = _core(value)
        node = self._notation.get(core)
        if core.op == "symbol":
            return [wish_of(core)]
        if core.op != "apply":
            name, places = wish_of(core.args[0]), core.args[1:]
            if core.op == "entry":
                sizes = core.args[0].args
                places = tuple(p for p, size in zip(places, sizes, strict=True) if size is not ONE)
            elif _is_column(core):
                name, places = re.sub("_[^_]+$", "", name), core.args[1].args[1:]
            return ["_".join([name, *(_word(place) for place in places if place is not _PLACE)])]
        if node is None or node.kind != "call":
            return [identifier(spelled(node) if node else without_slots(core.data.label.name))]
        items = core.args[: len(node.inside.arguments)]
        words = [_word(item) for item in items] or [identifier(spelled(node.inside))]
        return [identifier(_head(node)), *words]


def _head(call: Node) -> str:
    head = call.head
    return head.text if head.kind == "word" else spelled(head)


def _text(term: Term) -> str:
    """A sampled name is a function of the outcome ω, which the page does not show."""
    return re.sub(r"\(ω[^()]*\)", "", written(substitute(term, {_PLACE: integer("i")})))


def _word(term: Term) -> str:
    """Without the index of a sum, which the family as a whole does not have."""
    is_member = term.op == "index" and term.args[1:] == (_PLACE,)
    return identifier(f"x {term.args[0].data.name if is_member else _text(term)}")[2:]


def _shown(call: Node, value: Term) -> str:
    """As written, but with what a definition's parameters stand for here."""
    inside = call.inside
    items, text, done = inside.arguments, spelled(inside), 0
    if value.op != "apply" or len(value.args) < len(items):
        return spelled(call)
    for item, term in zip(items, value.args, strict=False):
        start, own = text.find(spelled(item), done), _text(term) if term.op == "symbol" else ""
        own = own if own and item.is_name else spelled(item)
        text, done = text[:start] + own + text[start + len(spelled(item)) :], start + len(own)
    return f"{_head(call)}({text})"


def _swapped(term: Term, values: Mapping[Term, Term]) -> Term:
    if term in values:
        return values[term]
    return Term(term.op, tuple(_swapped(arg, values) for arg in term.args), term.data)
