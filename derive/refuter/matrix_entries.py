"""A claim about matrices as claims about scalars: small sizes, and rational entries."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from itertools import product as cartesian
from random import Random
from typing import TypeAlias

from flint import fmpq

from derive.budget import is_exhausted
from derive.errors import ShapeError, TooLargeError
from derive.evaluation.balls import Undecided, Undefined, precision
from derive.language.binding import contains, free_symbols, substitute, subterms
from derive.language.claims import Claim, facts_about
from derive.language.entrywise import NotConcreteError, Rows, Writer, add, count, multiply
from derive.language.logic import conjuncts
from derive.language.matrix_meaning import has_matrices
from derive.language.matrix_printing import written
from derive.language.shapes import shape
from derive.language.terms import ONE, Term, Variable, number
from derive.language.unfold import unfold
from derive.refuter import search
from derive.refuter.budget import BITS, Budget
from derive.refuter.display import both_values
from derive.refuter.evaluator import Evaluator
from derive.refuter.matrix_examples import SCALES, STYLES, Style
from derive.refuter.roots import rational
from derive.refuter.search import EffortName, Finding
from derive.refuter.vector_functions import VectorWriter
from derive.verdicts import Witness

Assignment: TypeAlias = tuple[tuple[Term, Term], ...]

_EXAMPLES = {"quick": 2, "brief": 8, "full": 36}
_GENERIC = 6  # examples before special matrices and other scales are tried
_CLOSE_LOOKS = (9, 11, 12)  # examples whose vectors are left to a full search
_DRAWS = 12  # for one example, until the facts hold
_FAILURES = (NotConcreteError, ShapeError, TooLargeError, TimeoutError)


@dataclass(frozen=True)
class _Example:
    sizes: dict[Term, Term]
    matrices: dict[Term, Rows]  # by the claim's own symbols
    writer: Writer
    facts: tuple[Term, ...]
    variant: int

    def cells(self, term: Term) -> Rows:
        sized = substitute(term, self.sizes)
        return self.writer.rows(sized) if term.shape else [[self.writer.scalar(sized)]]

    def assignment(self, scalars: Assignment) -> Assignment:
        def explicit(rows: Rows) -> Term:
            return Term("explicit", tuple(_tidy(x, scalars) for r in rows for x in r), len(rows[0]))

        shown = [(symbol, explicit(rows)) for symbol, rows in self.matrices.items()]
        own = [pair for pair in scalars if pair[0].op != "symbol" or pair[0].data.space != "entry"]
        return (*self.sizes.items(), *own, *shown)


def probe(claim: Claim, deadline: float, effort: EffortName = "full") -> Finding:
    """Seek a point where the claim fails, until `deadline` on `time.monotonic` at the latest."""
    if not has_matrices(claim.formula, *claim.given):
        return search.probe(claim, deadline, effort)
    sides, total = (unfold(claim.lhs), unfold(claim.rhs)), Finding()
    examples = _examples(sides, [unfold(fact) for fact in claim.facts], deadline, effort)
    for place, example in enumerate(islice(examples, _EXAMPLES[effort])):
        with suppress(*_FAILURES):
            lhs, rhs = map(example.cells, sides)
            left, right = (_summary(rows, claim.relation, place) for rows in (lhs, rhs))
            scalar = Claim(left, claim.relation, right, example.facts)
            is_close = example.variant in _CLOSE_LOOKS or contains(scalar.formula, "integral")
            found = search.probe(scalar, deadline, effort=effort if is_close else "quick")
            if found.witness is not None:
                return Finding(_witness(found.witness, example, lhs, rhs))
            if total.undefined_at is None and found.undefined_at is not None:
                total.undefined_at = example.assignment(found.undefined_at)
            total.agreed += found.agreed
            total.doubtful += found.doubtful
            total.error = max(total.error, found.error)
    return total


def _summary(rows: Rows, relation: str, place: int) -> Term:
    """Equal matrices have equal weighted sums. An inequality is tried at each entry in turn."""
    cells = [x for row in rows for x in row]
    places = range(len(cells))
    weights = [k**3 + 7**k if relation == "=" else int(k == place % len(cells)) for k in places]
    return add([multiply([number(weight), x]) for weight, x in zip(weights, cells, strict=True)])


def _witness(found: Witness, example: _Example, lhs: Rows, rhs: Rows) -> Witness:
    point = example.assignment(found.point)
    if len(lhs) == len(lhs[0]) == len(rhs) == len(rhs[0]) == 1:
        return replace(found, point=point)
    larger = max(lhs, rhs, key=lambda rows: len(rows) * len(rows[0]))
    lhs, rhs = (
        r if len(r) * len(r[0]) > 1 else [r[0] * len(larger[0])] * len(larger) for r in (lhs, rhs)
    )

    def shown(left: Term, right: Term) -> tuple[str, str]:
        return both_values(_value(left, found.point), _value(right, found.point))

    try:
        with precision(BITS):
            pairs = [list(map(shown, left, right)) for left, right in zip(lhs, rhs, strict=True)]
    except (Undefined, Undecided):
        return Witness(point, *(f"{x} (a weighted sum of entries)" for x in (found.lhs, found.rhs)))
    return Witness(point, *(written([[pair[k] for pair in row] for row in pairs]) for k in (0, 1)))


def _value(term: Term, scalars: Assignment = ()) -> object:
    values = dict.fromkeys(term.free, ONE) | {x: v for x, v in scalars if x.op == "symbol"}
    return Evaluator({}, Budget(time.monotonic() + 1, 10000))(substitute(term, values))


def _tidy(term: Term, scalars: Assignment) -> Term:
    with precision(BITS), suppress(Undefined, Undecided):
        if type(value := _value(term, scalars)) is fmpq:
            return rational(value)
    return substitute(term, {x: v for x, v in scalars if x.op == "symbol"})


def find_model(
    facts: Sequence[Term], deadline: float, effort: EffortName = "full"
) -> Mapping[Term, Term] | None:
    """Values at which all the facts, and their symbols' declarations, certainly hold."""
    if not has_matrices(*facts):
        return search.find_model(facts, deadline, effort)
    stated = [unfold(fact) for fact in facts_about((), tuple(facts))]
    for example in islice(_examples((), stated, deadline, effort), _EXAMPLES[effort]):
        if (model := search.find_model(example.facts, deadline, effort)) is not None:
            return dict(example.assignment(tuple(model.items())))
    return None


def _examples(
    sides: Sequence[Term], facts: list[Term], deadline: float, effort: str
) -> Iterator[_Example]:
    terms = (*sides, *facts)
    symbols = free_symbols(*terms)
    in_sizes = {x for part in subterms(*terms) for size in part.shape or () for x in size.free}
    sizes = [x for x in symbols if x in in_sizes]
    parts = (part for fact in facts for part in conjuncts(fact))
    own = [part for part in parts if part.free <= in_sizes and not has_matrices(part)]
    choices = [
        choice
        for numbers in _size_candidates(len(sizes))
        if _may_hold(own, choice := dict(zip(sizes, map(number, numbers), strict=True)))
    ][:9]
    for variant in range(2 * _EXAMPLES[effort] if choices else 0):
        if time.monotonic() > deadline or is_exhausted():
            return
        with suppress(*_FAILURES):
            matrices = [x for x in symbols if x.shape and not x.data.indices]
            if example := _example(matrices, facts, choices[variant % len(choices)], variant):
                yield example


def _size_candidates(count: int) -> list[tuple[int, ...]]:
    """Distinct sizes come first, as equal ones hide mistakes, and so does 1."""
    numbers = islice(cartesian((2, 3, 1, 4), repeat=count), 1024)
    return sorted(numbers, key=lambda ns: (4 in ns, 1 in ns, -len(set(ns)), sum(ns)))


def _may_hold(facts: Sequence[Term], values: Mapping[Term, Term] | None = None) -> bool:
    """Whether those without unknowns are true."""
    closed = [known for fact in facts if not (known := substitute(fact, values or {})).free]
    with precision(BITS):
        try:
            return all(map(_value, closed))
        except (Undefined, Undecided) as obstacle:
            return isinstance(obstacle, Undecided)


def _example(
    symbols: list[Term], facts: list[Term], sizes: dict[Term, Term], variant: int
) -> _Example | None:
    random = Random(variant)
    sized = {symbol: substitute(symbol, sizes) for symbol in symbols}
    parts = [part for fact in facts for part in conjuncts(substitute(fact, sizes))]
    defined, unknown = _constrained(parts)
    if variant in _CLOSE_LOOKS:
        unknown |= {symbol for symbol in sized.values() if ONE in shape(symbol)}
    for attempt in range(_DRAWS):
        is_special = variant > _GENERIC or attempt >= _DRAWS // 2
        values = {}
        for symbol in (symbol for symbol in sized.values() if symbol not in defined):
            drawn = None if symbol in unknown else _drawn(symbol, parts, random, is_special)
            if drawn is None and symbol not in unknown and variant not in _CLOSE_LOOKS:
                return None
            values[symbol] = drawn or _unknowns(symbol)
        values |= {symbol: VectorWriter(values).rows(value) for symbol, value in defined.items()}
        writer = VectorWriter(values)
        if _may_hold(stated := tuple(map(writer.scalar, parts))):
            return _Example(sizes, {x: values[sized[x]] for x in symbols}, writer, stated, variant)
    return None


def _constrained(facts: list[Term]) -> tuple[dict[Term, Term], set[Term]]:
    """Symbols that an equation defines, and those whose entries are left to solve one."""
    defined: dict[Term, Term] = {}
    unknown: set[Term] = set()
    for fact in (fact for fact in facts if fact.op in ("same", "relation")):
        lhs, rhs = (substitute(side, defined) for side in fact.args)
        symbols = [x for x in free_symbols(lhs, rhs) if x.shape and not x.data.indices]
        if lhs.op == "symbol" and lhs.shape and lhs not in rhs.free:
            defined = {x: substitute(value, {lhs: rhs}) for x, value in defined.items()}
            defined[lhs] = rhs
        elif len(symbols) > 1 if fact.op == "same" else symbols and fact.data == "=":
            unknown.add(max(symbols[::-1], key=lambda x: (x not in unknown, x.shape == lhs.shape)))
    return defined, unknown


def _unknowns(symbol: Term) -> Rows:
    rows, columns = map(count, shape(symbol))
    names = ([f"{symbol.data.name}[{i}, {j}]" for j in range(columns)] for i in range(rows))
    return [[Term("symbol", (), Variable(name, space="entry")) for name in row] for row in names]


def _drawn(symbol: Term, facts: list[Term], random: Random, is_special: bool) -> Rows | None:
    """The most generic kind of matrix that its own facts allow or, if special, any such kind."""
    own = [fact for fact in facts if fact.free == {symbol}]
    styles: list[Style] = [style for style in STYLES for _ in range(2)]
    if is_special and random.randrange(3):
        random.shuffle(styles)
    for style in styles:
        scale = random.choice(SCALES) if is_special else 1
        drawn = style(random, *map(count, shape(symbol)))
        rows = [[number(x * scale) for x in row] for row in drawn]
        if _may_hold([VectorWriter({symbol: rows}).scalar(fact) for fact in own]):
            return rows
    return None
