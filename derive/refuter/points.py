"""Where to look. Nothing here is trusted: every point goes to a trial."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, combinations, islice, pairwise, product, zip_longest
from typing import Any

from flint import fmpq

from derive.errors import TooLargeError
from derive.evaluation.balls import Number, Undecided, Undefined, precision
from derive.language.binding import contains, subterms
from derive.language.terms import BINDERS, Term
from derive.refuter.budget import BITS, Budget
from derive.refuter.equations import solve
from derive.refuter.evaluator import Evaluator
from derive.refuter.problems import Problem
from derive.refuter.roots import (
    distinct,
    rational_function,
    rational_near,
    real_roots,
    split,
    switches,
)
from derive.refuter.trials import Point


def _numbers(text: str) -> list[Number]:
    return [fmpq(*map(int, word.split("/"))) for word in text.split()]


SIMPLE = _numbers(
    "0 1 -1 2 1/2 -2 3 -1/2 1/3 1/4 3/4 4 5 -3 3/2 2/3 10 1/10 -10 9/10 6 7 100 1/100"
)
_GENERIC = _numbers("3/7 13/5 -5/3 2/11 7/4 -4/9 8/13 17/3 -16/5 1/9 11/12 9/7 3 4 5 -2 7 2")
_SCALES = [s * fmpq(10) ** k for k in (2, -2, 4, -4, 9, -9, 30, -30, 300, -300) for s in (1, -1)]
_MISSES = 4  # draws in a row that the facts may reject, for each point that is wanted
_REPAIR_COST = 6  # in draws
_OFFSETS = (fmpq(1), fmpq(1, 1000), fmpq(1, 10**12))


def _interleaved(*streams: Iterator[Point]) -> Iterator[Point]:
    return (point for group in zip_longest(*streams) for point in group if point is not None)


class Sampler:
    """Points for one problem, in an order that depends on the problem alone."""

    def __init__(self, problem: Problem, budget: Budget, count: int) -> None:
        self._problem, self._unknowns = problem, problem.unknowns
        self._budget = budget
        self._random = random.Random(0)
        # That a moment is finite is slow to check, and has no root to move a point to.
        self._cheap_facts = [
            f for f in problem.facts if f.op != "finite" and not contains(f, *BINDERS)
        ]
        self._own = {x: [f for f in self._cheap_facts if f.free == {x}] for x in self._unknowns}
        self._pools: dict[tuple[Term, str], list[Number]] = {}
        self._repairs_left = 40
        self._count, self._misses = count, 0

    def _value(self, point: Point) -> Evaluator:
        return Evaluator(point, Budget(self._budget.deadline, steps=50))

    def _allowed(self, x: Term, values: list[Number]) -> list[Number]:
        """Of distinct values, those that the facts about x alone allow."""
        if x.data.kind == "integer":
            wholes = dict.fromkeys(int(n) for v in values for n in (v.floor(), v.ceil()))
            values = list(map(fmpq, wholes))
        if not (own := self._own[x]):
            return values
        value = self._value({})
        with precision(BITS):
            return [v for v in values if all(map(value.bind(x, v).or_none, own))]

    def _pool(self, x: Term, name: str) -> list[Number]:
        if (x, name) not in self._pools:
            self._pools[x, name] = self._allowed(x, self._candidates(x, name))
            if len(self._pools[x, name]) < 3 and name != "edges":
                self._pools[x, name] = distinct(self._pools[x, name] + self._pool(x, "edges"))
        return self._pools[x, name]

    def _candidates(self, x: Term, name: str) -> list[Number]:
        if name == "simple":
            return SIMPLE
        if name == "generic":
            return _GENERIC
        if name == "extreme":
            return distinct([*self._constants, *_SCALES])
        edges = self._roots(switches(*self._own[x]), x, self._value({}))
        far = [edge * factor for edge in edges for factor in (2, fmpq(1, 2), 1000)]
        return distinct(_around(edges) + far) if edges else SIMPLE

    @cached_property
    def _constants(self) -> list[Number]:
        """The largest closed subterms of the sides, and the numbers in them."""
        found, sides = [], (self._problem.lhs, self._problem.rhs)
        with precision(BITS):
            value = self._value({})
            for part in islice((p for p in subterms(*sides) if not p.free), 24):
                with suppress(Undefined, Undecided):
                    if not isinstance(c := value(part), bool) and (c := rational_near(c)) != 0:
                        found += [c, -c, 1 / c, 2 * c]
        return [c for c in distinct(found) if c.height_bits() < 1200][:24]

    def _roots(self, terms: Sequence[Term], x: Term, value: Evaluator) -> list[Number]:
        """The values of x at which a term vanishes, while the other unknowns keep theirs."""
        found: list[Number] = []
        with precision(BITS):
            for term in islice((t for t in terms if x in t.free), 30):
                if self._budget.is_spent:
                    break
                try:
                    found += real_roots(_numerator(term, x, value))
                except Undecided:
                    with suppress(Undefined, Undecided, TooLargeError):
                        if (solution := solve(term, x)) is not None:
                            found.append(rational_near(value(solution)))
        return distinct(found)

    def _repaired(self, point: Point) -> Point | None:
        """The point, with unknowns moved one by one until the facts hold."""
        facts, value = self._cheap_facts, self._value(point)
        with precision(BITS):
            if all(map(value.or_none, facts)):
                return point
            self._repairs_left -= 1
            if self._repairs_left <= 0:
                return None
            self._misses += _REPAIR_COST
            for count, fact in enumerate(facts, 1):
                if not value.or_none(fact):
                    if (move := self._move(facts[:count][::-1], value)) is None:
                        return None
                    point = point | move
                    value = self._value(point)
        return point

    def _move(self, facts: Sequence[Term], value: Evaluator) -> Point | None:
        """A new value for one unknown of the first fact, at which all of these hold."""
        movable = [x for x in self._unknowns if x in facts[0].free]
        self._random.shuffle(movable)
        for x in movable[:4]:
            for v in self._remedies(facts[0], x, value):
                if self._budget.is_spent:
                    return None
                if all(map(value.bind(x, v).or_none, facts)):  # what x is not in keeps its value
                    return {x: v}
        return None

    def _remedies(self, fact: Term, x: Term, value: Evaluator) -> list[Number]:
        """The values of x at which the fact may hold."""
        if fact.op == "relation" and fact.data == "=":
            with suppress(Undecided):  # between rational functions, only a root can do
                if (numerator := _numerator(fact.args[0] - fact.args[1], x, value)) != 0:
                    return self._allowed(x, split(numerator)[0])
        roots = self._roots(switches(*self._cheap_facts), x, value)
        return self._allowed(x, _around(roots)) + self._pool(x, "simple")[:6]

    def _drawn(self, *names: str) -> Iterator[Point]:
        for _ in range(400):
            pools = [self._pool(x, self._random.choice(names)) or SIMPLE for x in self._unknowns]
            drawn = dict(zip(self._unknowns, map(self._random.choice, pools), strict=True))
            if self._budget.is_spent or self._misses > _MISSES * (self._count + 12):
                return
            self._misses += 1
            if (point := self._repaired(drawn)) is not None:
                self._misses = 0
                yield point

    def _simplest(self) -> Iterator[Point]:
        width = {1: 24, 2: 7, 3: 4, 4: 3}.get(len(self._unknowns), 2)
        pools = [list(enumerate(self._pool(x, "simple")[:width])) for x in self._unknowns]
        for choice in sorted(islice(product(*pools), 100), key=lambda c: sum(i for i, _ in c)):
            yield dict(zip(self._unknowns, (v for _, v in choice), strict=True))

    def _special(self, base: Point) -> Iterator[Point]:
        """Equal arguments, and the zeros of subexpressions."""
        problem = self._problem
        sums = [p for p in subterms(problem.lhs, problem.rhs) if p.op == "add" and p.free]
        terms = [*switches(problem.lhs, problem.rhs, *self._cheap_facts), *sums[:10]]
        terms = [t for t in (problem.lhs - problem.rhs, *terms) if t.free <= base.keys()]
        lines, value = [], self._value(base)
        own = {x: self._roots([t for t in terms if t.free == {x}], x, value) for x in base}
        yield base | {x: roots[0] for x, roots in own.items() if roots}
        for x in self._unknowns[:8]:
            values = self._allowed(x, _around(self._roots(terms, x, value)))
            lines.append(iter([base | {x: v} for v in values]))
            yield from islice(lines[-1], 2)
        for x, y in islice(combinations(self._unknowns, 2), 15):
            if x.data.kind == y.data.kind:
                yield base | {y: base[x]}
        for v in (next(iter(base.values())), fmpq(1)):
            yield {x: v if x.data.kind == "real" else base[x] for x in base}
        yield from _interleaved(*lines)

    def _axes(self, base: Point) -> Iterator[Point]:
        def along(x: Term) -> Iterator[Point]:
            return (base | {x: v} for v in self._pool(x, "extreme"))

        return _interleaved(*map(along, self._unknowns))

    def points(self) -> Iterator[Point]:
        return islice(self._all(), self._count)

    def _all(self) -> Iterator[Point]:
        if not self._unknowns:
            yield {}
            return
        generic = self._drawn("generic")
        bases = list(islice(generic, 2))
        yield from bases
        mixed = self._drawn("simple", "generic", "simple", "edges", "extreme")
        special = chain.from_iterable(map(self._special, bases))
        axes = chain.from_iterable(map(self._axes, bases[:1]))
        yield from _interleaved(self._simplest(), special, axes, _interleaved(mixed, generic))


def _numerator(term: Term, x: Term, value: Evaluator) -> Any:
    return rational_function(term, x, lambda coefficient: rational_near(value(coefficient)))[0]


def _around(roots: list[Number]) -> list[Number]:
    """The roots, then a point between each two, then points close by on either side."""
    between = [(a + b) / 2 for a, b in pairwise(sorted(roots))]
    near = [root + sign * offset for offset in _OFFSETS for root in roots for sign in (1, -1)]
    return distinct([*roots, *between, *near])
