"""From a term about sizes, tables and abstract functions to one about a few real numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product as cartesian

from derive.evaluation.balls import Undecided
from derive.language.abstract import Margin, Signature
from derive.language.binding import (
    all_symbols,
    contains,
    fresh,
    instantiate,
    substitute,
    subterms,
    transform,
)
from derive.language.functions import Piecewise
from derive.language.logic import Eq, all_of
from derive.language.processes import PATH, Draw, Factorisation, Marginal, is_drawn_or_free, law_of
from derive.language.random_variables import CHANCE, OUTCOME, Conditioning, known_under
from derive.language.terms import (
    TRUE,
    ZERO,
    Kind,
    Term,
    Variable,
    infinity_sign,
    number,
    product,
    total,
)
from derive.language.unfold import average, unfold
from derive.refuter import examples
from derive.refuter.differentiation import differentiate
from derive.refuter.evaluator import Evaluator
from derive.refuter.flattening import index_range, whole
from derive.refuter.hypotheses import bounded_range

ABSTRACT = ("index", "apply", "measure", "sample_expectation")
_CHANCE = CHANCE(OUTCOME).data
_LONGEST = 24
_MAX_NODES = 20000


@dataclass
class Grounding:
    """One choice of examples. Call it on terms whose sizes are numbers."""

    variant: int
    value: Evaluator
    counts: frozenset[Term] = frozenset()  # tables whose entries are sizes, as in Σ_{j=1}^{n[i]}
    places: frozenset[Term] = frozenset()  # tables of points that no sample draws
    positive: frozenset[Variable] = frozenset()  # functions that are assumed to be, everywhere
    independent: frozenset[Signature] = frozenset()  # random variables that are said to be
    entries: dict[Term, Term] = field(default_factory=dict)  # x[1] and the symbol in its place
    functions: dict[str, tuple[Term, Term]] = field(default_factory=dict)  # f(u) and its formula
    joints: dict[Variable, int] = field(default_factory=dict)  # the rank of each joint density
    randoms: dict[Term, Term] = field(default_factory=dict)  # X and its formula in the tosses
    _done: dict[Term, Term] = field(default_factory=dict)

    @property
    def points(self) -> int:
        """An abstract space becomes 0, 1, ..., points - 1, under the counting measure."""
        return 3 if self.variant % 3 else 2

    def __call__(self, term: Term) -> Term:
        if term not in self._done:
            if len(self._done) > _MAX_NODES or self.value.budget.is_spent:
                raise Undecided
            self._done[term] = _RULES.get(term.op, Grounding._inside)(self, term)
        return self._done[term]

    def _inside(self, term: Term) -> Term:
        return term.with_args(tuple(map(self, term.args)))

    def _each(self, body: Term, variable: Term, indices: range) -> list[Term]:
        return [self(substitute(body, {variable: number(i)})) for i in indices]

    def _range(self, first: Term, last: Term) -> range:
        return index_range(self(first), self(last), self.value, _LONGEST)

    def _sum(self, term: Term) -> Term:
        body, index, first, last = term.args
        if not contains(body, *ABSTRACT) or infinity_sign(first) or infinity_sign(last):
            return self._inside(term)
        parts = self._each(body, index, self._range(first, last))
        if term.op == "greatest":
            empty = Term(term.op, (number(0), index, number(1), number(0)))
            return Term("max", tuple(parts)) if parts else empty
        return total(parts) if term.op == "sum" else product(parts)

    def _space(self, variable: Term) -> range:
        is_outcome = variable.data.space == OUTCOME.data.space
        return range(2 ** len(examples.COINS) if is_outcome else self.points)

    def _measure(self, term: Term) -> Term:
        if term.args[1].data.space == PATH.data.space:
            return self._over_paths(term)
        return total(self._each(term.args[0], term.args[1], self._space(term.args[1])))

    def _over_paths(self, term: Term) -> Term:
        """One expectation inside another, from the first draw to the last."""
        body, path = term.args
        weight = body.args[0] if body.op == "mul" else body
        if not isinstance(weight.data, Factorisation) or weight.args[0] is not path:
            raise Undecided
        times = self._range(number(weight.data.first), weight.args[1])
        draws = [
            (own.draw(path, number(time + own.offset)), time < times.start)
            for time in range(times.start - 1, times.stop)
            for own in weight.data.sequences
            if time >= times.start or own.initial is not None
        ]
        result = self(product(list(body.args[1:])))
        for draw, is_initial in reversed(draws):
            law = law_of(weight, draw, is_initial)
            result = self._averaged(law, self(draw), result)
        own_label = path.data.space, path.data.serial
        if any((x.data.space, x.data.serial) == own_label for x in result.free):
            raise Undecided  # a member that is not drawn
        return result

    def _averaged(self, law: Term, draw: Term, body: Term) -> Term:
        """The body is ground already. Going through it again for every draw would be slow."""
        mean = average(law, lambda x: Term("body at", (x,)), all_symbols(body))
        ground = self(examples.for_examples(mean))
        return transform(ground, lambda at: substitute(body, {draw: at.args[0]}), ["body at"])

    def _cases(self, term: Term) -> Term:
        """A member is either drawn or free, and the other must not become an unknown."""
        if not is_drawn_or_free(term) or (condition := self(term.args[1])).free:
            return self._inside(term)
        return self(term.args[0] if self.value(condition) else term.args[2])

    def _draw(self, term: Term) -> Term:
        """A symbol, until the expectation over its path takes it away."""
        path, index = term.args
        if path.op != "symbol":
            raise Undecided
        name = f"{term.data.label.name}[{whole(self(index), self.value)}]"
        kind: Kind = "integer" if term.data.kind == "integer" else "real"
        return Term("symbol", (), replace(path.data, name=name, kind=kind))

    def _marginal(self, term: Term) -> Term:
        """The mean, over the earlier draws, of this draw's density."""
        (value, index, *parameters), data = term.args, term.data
        path = fresh(PATH, all_symbols(term))
        own, place = data.process.sequences[data.place], whole(self(index), self.value)
        if place < own.lowest:
            raise Undecided
        weight = Term("apply", (path, number(place - own.offset), *parameters), data.process)
        law = law_of(weight, own.draw(path, number(place)), place < own.lowest_step)
        density = unfold(Term("density", (law, value)))
        return self(Term("measure", (weight * examples.for_examples(density), path)))

    def _conditioned(self, term: Term) -> Term:
        """The chance of an outcome among those at which the given variables are the same."""
        outcome, seen = (whole(argument, self.value) for argument in term.args[:2])

        def share(other: int) -> Term:
            values = (map(self, known_under(term, number(at))) for at in (other, seen))
            same = all_of(Eq(a, b) for a, b in zip(*values, strict=True) if a is not b)
            return Piecewise((examples.chance(other), same), (0, True))

        return share(outcome) / total([share(other) for other in self._space(OUTCOME)])

    def _forall(self, term: Term) -> Term:
        body, variable = term.args
        if _says_a_density_is_positive(term):
            return TRUE
        if variable.data.kind == "point":
            return all_of(self._each(body, variable, self._space(variable)))
        if (bounds := bounded_range(term)) and contains(body, *ABSTRACT):
            return all_of(self._each(bounds[0], variable, self._range(*bounds[1:])))
        return self._inside(term)

    def _index(self, term: Term) -> Term:
        table, *indices = term.args
        position = [whole(self(index), self.value) for index in indices]
        data = replace(table.data, name=f"{table.data.name}{position}", indices=0, latex=None)
        if data.kind == "point":  # only as a draw, which `_sample` binds
            data = replace(data, serial=-2)
        entry = Term("index", (table, *map(number, position)))
        if table in self.places:
            place = sum(position) + len(self.entries) // 2 + self.variant
            return self.entries.setdefault(entry, number(place % self.points))
        if table in self.counts:
            return self.entries.setdefault(entry, number(2 + (sum(position) + self.variant) % 2))
        return self.entries.setdefault(entry, Term("symbol", (), data))

    def _sample(self, term: Term) -> Term:
        body, draws, coordinates = term.args
        result = self(body)
        if draws in result.free | coordinates.free:
            raise Undecided
        for j in reversed(self._range(*coordinates.args[2:])):
            draw, inner = self(draws[j]), result

            def at(x: Term, draw: Term = draw, inner: Term = inner) -> Term:
                return substitute(inner, {draw: x})

            mean = average(instantiate(coordinates, number(j)), at, inner.free)
            result = self(examples.for_examples(mean))
        if any(e.args[0] is draws and symbol in result.free for e, symbol in self.entries.items()):
            raise Undecided  # a draw outside the sample
        return result

    def _random(self, term: Term) -> Term:
        """A random variable is a function of tosses of coins: of its own, unless it may share."""
        outcome, *indices = (whole(argument, self.value) for argument in term.args)
        if not term.data.is_random:
            return examples.chance(outcome)
        member = Term("apply", (OUTCOME, *map(number, indices)), term.data)
        if member not in self.randoms:
            shares = self.variant % 2 == 1 and term.data not in self.independent
            if len(self.randoms) >= len(examples.COINS) and not shares:
                raise Undecided
            self.randoms[member] = examples.random_variable(member, len(self.randoms), shares)
        return substitute(self.randoms[member], examples.tosses(outcome))

    def _apply(self, term: Term) -> Term:
        if type(term.data) is not Signature:
            if any(term.data.orders) or type(term.data) not in _STRUCTURED:
                raise Undecided
            return _STRUCTURED[type(term.data)](self, term)
        if term.data.is_random or term.data == _CHANCE:
            return self._random(term)
        plain: Signature = replace(term.data, orders=(0,) * len(term.args))
        name = plain.label.name + (str(plain.margin.members) if plain.margin else "")
        namesakes = (h.data for h, _ in self.functions.values() if h.data.label == plain.label)
        if any((other.margin is None) != (plain.margin is None) for other in namesakes):
            raise Undecided
        if name not in self.functions:
            self.functions[name] = self._example(plain)
        head, formula = self.functions[name]
        if head.data != plain:  # p(x) and p(x | z) are tied in ways that examples do not respect
            raise Undecided
        for argument, order in zip(head.args, term.data.orders, strict=True):
            for _ in range(order):
                formula = differentiate(formula, argument)
        arguments = [self(argument) for argument in term.args]
        if any(argument not in formula.free for argument in head.args):
            formula = formula + total([0 * argument for argument in head.args])
        return substitute(formula, dict(zip(head.args, arguments, strict=True)))

    def _example(self, signature: Signature) -> tuple[Term, Term]:
        count, rank = len(signature.orders), len(self.functions)
        names = "uvw" if count <= 3 else [f"u_{i + 1}" for i in range(count)]
        arguments = tuple(
            Term("symbol", (), Variable(name, space="argument")) for name in names[:count]
        )
        if signature.margin is not None:
            rank = self.joints.setdefault(signature.label, len(self.joints))
            formula = examples.marginal(
                signature.margin, arguments, rank, self.variant, self.points
            )
        elif signature.label in self.positive and self.variant % 3 < 2:
            formula = examples.positive_function(arguments, rank, self.variant)
        elif signature.density_on is None:
            formula = examples.function(signature, arguments, rank, self.variant)
        else:
            kind = signature.density_on[0]
            formula = examples.density(kind, arguments, rank, self.variant, self.points)
        return Term("apply", arguments, signature), formula

    def _smooth(self, term: Term) -> Term:
        space = term.data.function.density_on
        if space is not None and space[0] == "integer" and 0 in term.data.positions:
            raise Undecided
        return TRUE

    def at_every_index(self, facts: list[Term]) -> list[Term]:
        """Facts about all indices, at each index in use. Call it after everything else.

        Any other index can copy the entries of one of these, so the facts hold there too.
        """
        for variables, body in map(quantifiers, facts):  # an index that a fact names is in use
            self(substitute(body, dict.fromkeys(variables, number(1))))
        return [self(instance) for fact in facts for instance in self._instances(fact)]

    def _instances(self, fact: Term) -> Iterator[Term]:
        variables, body = quantifiers(fact)
        used = sorted({index.data for entry in self.entries for index in entry.args[1:]})
        if len(used) ** len(variables) > _LONGEST**2:
            raise Undecided
        for position in cartesian(used, repeat=len(variables)):
            yield substitute(body, dict(zip(variables, map(number, position), strict=True)))

    def shown(self) -> Iterator[tuple[Term, Term]]:
        """Each entry and function with its value. A density on points is a table."""
        ordered = sorted(
            self.entries, key=lambda e: (e.args[0].data.name, [i.data for i in e.args[1:]])
        )
        yield from ((entry, self.entries[entry]) for entry in ordered)
        yield from self.randoms.items()
        for toss, heads in examples.COINS.items():
            if any(toss in formula.free for formula in self.randoms.values()):
                yield examples.chance_of_heads(toss), number(heads)
        for head, formula in self.functions.values():
            if head.data.margin is not None:
                yield from self._joint_table(head)
            elif head.data.density_on and head.data.density_on[0] == "point":
                yield from self._table(head, formula, head.args[:1])
            else:
                yield head, formula

    def _table(
        self, head: Term, formula: Term, points: Sequence[Term]
    ) -> Iterator[tuple[Term, Term]]:
        for values in cartesian(range(self.points), repeat=len(points)):
            at = dict(zip(points, map(number, values), strict=True))
            yield substitute(head, at), substitute(formula, at)

    def _joint_table(self, head: Term) -> Iterator[tuple[Term, Term]]:
        """The whole joint, in place of the first of its marginals, which would print alike."""
        siblings = (h for h, _ in self.functions.values() if h.data.label == head.data.label)
        if head is not next(siblings):
            return
        sorts = head.data.margin.sorts
        whole = replace(
            head.data,
            orders=(0,) * (len(sorts) + head.data.subscripts),
            density_on=None,
            margin=Margin(sorts, tuple(range(len(sorts)))),
        )
        head, formula = self._example(whole)
        points = [x for x, sort in zip(head.args, sorts, strict=False) if sort[0] == "point"]
        yield from self._table(head, formula, points)


def _says_a_density_is_positive(fact: Term) -> bool:
    """Every example of an abstract density is, and so is a marginal of a process made of such."""
    match unquantified(fact):
        case Term("relation", (Term("apply", args, data), zero), ">") if zero is ZERO:
            if not data.is_density or any(x.op != "symbol" for x in args):
                return False
            if not isinstance(data, Marginal):
                return type(data) is Signature and data != _CHANCE
            laws = (law for own in data.process.sequences for law in (own.initial, own.step))
            return all(law is None or law.data[0].is_abstract for law in laws)
    return False


def unquantified(fact: Term) -> Term:
    return unquantified(fact.args[0]) if fact.op == "forall" else fact


def quantifiers(fact: Term) -> tuple[list[Term], Term]:
    variables = []
    while fact.op == "forall" and fact.args[1].data.kind == "integer" and not bounded_range(fact):
        fact, variable = fact.args
        variables.append(variable)
    return variables, fact


def is_about_every_index(fact: Term) -> bool:
    """Whether it is `forall i` with i used as a bare index alone."""
    variables, body = quantifiers(fact)
    for part in subterms(body):
        if part.op == "index":
            if any(i not in variables and not i.free.isdisjoint(variables) for i in part.args[1:]):
                return False
        elif any(arg in variables for arg in part.args):
            return False
    return bool(variables) and contains(body, "index")


_STRUCTURED: dict[type, Callable[[Grounding, Term], Term]] = {
    Draw: Grounding._draw,
    Marginal: Grounding._marginal,
    Conditioning: Grounding._conditioned,
}
_RULES: dict[str, Callable[[Grounding, Term], Term]] = {
    "sum": Grounding._sum,
    "product": Grounding._sum,
    "greatest": Grounding._sum,
    "piecewise": Grounding._cases,
    "measure": Grounding._measure,
    "forall": Grounding._forall,
    "index": Grounding._index,
    "apply": Grounding._apply,
    "smooth": Grounding._smooth,
    "mutually_independent": lambda grounding, term: TRUE,
    "sample_expectation": Grounding._sample,
}
