"""A claim as problems in a few real and integer unknowns. A failure of one is a failure of it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property

from flint import arb, fmpq

from derive.budget import at_most
from derive.errors import TooLargeError
from derive.evaluation.balls import Number, Undecided, Undefined, precision
from derive.language.binding import contains, free_symbols, substitute, subterms
from derive.language.logic import conjuncts, finite, is_integer
from derive.language.processes import Factorisation, Marginal
from derive.language.terms import BINDERS, ONE, ZERO, Term, Variable, number, pi
from derive.refuter.budget import BITS, Budget
from derive.refuter.equations import is_affine, positive_root, solve
from derive.refuter.evaluator import Evaluator, at_once
from derive.refuter.examples import for_examples
from derive.refuter.grounding import ABSTRACT, Grounding, is_about_every_index, unquantified
from derive.refuter.hypotheses import bounded_range
from derive.refuter.roots import switches
from derive.refuter.sizes import size_choices
from derive.refuter.zeros import is_zero

_ARITHMETIC = frozenset({"number", "add", "neg", "mul", "div", "pow"})
_WRITTEN_OUT = ("sum", "product", "greatest")  # term by term, where they run over a table


@dataclass(frozen=True)
class Problem:
    lhs: Term
    relation: str
    rhs: Term
    facts: tuple[Term, ...]
    shown: tuple[tuple[Term, Term], ...]  # the claim's symbols and functions, in the unknowns

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.lhs, self.rhs, *self.facts

    @cached_property
    def parts(self) -> list[Term]:
        return list(subterms(*self.terms))

    @cached_property
    def unknowns(self) -> list[Term]:
        free = frozenset().union(*(term.free for term in self.terms))
        return [part for part in self.parts if part in free]

    @cached_property
    def has_binders(self) -> bool:
        return any(contains(term, *BINDERS) for term in self.terms)

    @cached_property
    def has_decimals(self) -> bool:
        return any(contains(term, "decimal") for term in self.terms)

    @cached_property
    def constants(self) -> dict[Term, Number]:
        """The parts that are plain arithmetic on numbers, with the value they have at any point."""
        value, parts = Evaluator({}, Budget(0, 0)), self.parts if self.unknowns else ()
        with at_most(math.inf):  # a search has paid for each part already
            found = {part: value.or_none(part) for part in parts if part.ops <= _ARITHMETIC}
        return {part: x for part, x in found.items() if type(x) is fmpq}

    def with_values(self, values: dict[Term, Term]) -> Problem:
        return Problem(
            substitute(self.lhs, values),
            self.relation,
            substitute(self.rhs, values),
            tuple(substitute(fact, values) for fact in self.facts),
            tuple((name, substitute(value, values)) for name, value in self.shown),
        )


def problem_of(lhs: Term, relation: str, rhs: Term, facts: Sequence[Term]) -> Problem:
    lhs, rhs, *facts = map(for_examples, (lhs, rhs, *facts))
    parts = tuple(part for fact in facts for part in conjuncts(fact))
    scalars = [x for x in free_symbols(lhs, rhs, *parts) if not x.data.indices]
    return Problem(lhs, relation, rhs, parts, tuple((x, x) for x in scalars))


def with_exact_zeros_at(point: dict[Term, Number], problem: Problem, budget: Budget) -> Problem:
    """The same problem at this point, with 0 for each sum or difference that is exactly 0."""
    if problem.has_decimals:
        return problem
    value = Evaluator(point, budget)

    @cache
    def exact(term: Term) -> Term:
        if term.op in BINDERS:  # inside, a symbol may not have the point's value
            return term
        term = term.with_args(tuple(map(exact, term.args)))
        if term.op == "relation" and is_zero(term.args[0] - term.args[1], value):
            return Term("relation", (ZERO, ZERO), term.data)
        return ZERO if term.op in ("add", "sin", "cos", "log") and is_zero(term, value) else term

    with precision(BITS):
        lhs, rhs, *facts = map(exact, problem.terms)
        if is_zero(lhs - rhs, value):  # a rational side stands for both, as it is shown exactly
            lhs = rhs = rhs if type(value(rhs)) is fmpq else lhs
    return replace(problem, lhs=lhs, rhs=rhs, facts=tuple(facts))


def is_abstract(problem: Problem) -> bool:
    return any(
        part.op in (*ABSTRACT, "smooth", "mutually_independent")
        or (part.op == "symbol" and part.data.kind == "point")
        for part in problem.parts
    )


def _sizes(problem: Problem) -> list[Term]:
    """The symbols that must be numbers before tables can be written out."""
    deciding = set()
    for part in problem.parts:
        ends: Sequence[Term] = ()
        if part.op == "index" or (part.op == "apply" and part.data.is_random):
            ends = part.args[1:]
        elif isinstance(part.data, Factorisation | Marginal):
            ends = part.args[1:2]
        elif part.op == "independent" or (part.op in _WRITTEN_OUT and contains(part, *ABSTRACT)):
            ends = part.args[2:]
        elif part.op == "forall" and (bounds := bounded_range(part)):
            ends = bounds[1:]
        deciding |= {x for end in ends for x in end.free}
    scalars = (x for x in problem.unknowns if not x.data.indices)
    return [x for x in scalars if x in deciding or x.data.kind == "point"]


def _counts(problem: Problem) -> frozenset[Term]:
    """The tables of integers that bound a sum over other tables."""
    ranges = (part for part in problem.parts if part.op in _WRITTEN_OUT)
    bounding = (x for part in ranges for end in part.args[2:] for x in end.free)
    return frozenset(x for x in bounding if x.data.indices and x.data.kind == "integer")


def _positive(problem: Problem) -> frozenset[Variable]:
    """The functions, other than densities, that a fact says to be positive everywhere."""
    found = set()
    for fact in (fact for fact in problem.facts if fact.op == "forall"):
        match unquantified(fact):
            case Term("relation", (Term("apply", _, function), zero), ">") if zero is ZERO:
                found |= set() if function.is_density else {function.label}
    return frozenset(found)


def examples_of(problem: Problem, count: int, budget: Budget) -> Iterator[Problem]:
    """Concrete instances of an abstract problem, the smallest first."""
    choices = size_choices(_sizes(problem), problem.facts, budget)
    places = frozenset(x for x in problem.unknowns if x.data.indices and x.data.kind == "point")
    said = (part for part in problem.parts if part.op == "mutually_independent")
    independent = frozenset(variable for part in said for variable in part.data)
    known = _counts(problem), places, _positive(problem), independent
    for variant in range(count if choices else 0):
        try:
            with precision(64):
                grounding = Grounding(variant, Evaluator({}, budget), *known)
                sizes = choices[variant % len(choices)]
                example = _grounded(problem, sizes, grounding)
        except (Undefined, Undecided, TooLargeError):
            continue
        yield example


def _grounded(problem: Problem, sizes: dict[Term, int], grounding: Grounding) -> Problem:
    sized = problem.with_values(
        {x: number(n % grounding.points if x.data.kind == "point" else n) for x, n in sizes.items()}
    )
    lhs, rhs = grounding(sized.lhs), grounding(sized.rhs)
    general = [fact for fact in sized.facts if is_about_every_index(fact)]
    facts = [grounding(fact) for fact in sized.facts if fact not in general]
    facts = [part for fact in grounding.at_every_index(general) + facts for part in conjuncts(fact)]
    unknowns = free_symbols(lhs, rhs, *facts)
    if any(x.data.indices or x.data.kind == "point" for x in unknowns):
        raise Undecided
    named = [(n, v) for n, v in grounding.shown() if n.op != "index" or v.free <= set(unknowns)]
    return Problem(lhs, problem.relation, rhs, tuple(facts), (*sized.shown, *named))


def at_irrationals(problem: Problem) -> Iterator[Problem]:
    """The problem with one unknown at an irrational constant, or zero, of the claim."""
    parts = problem.parts
    places = [
        part for part in parts if not part.free and part.op in ("constant", "exp", "log", "pow")
    ]
    places += [pi / 2, pi] * any(part.op in ("sin", "cos", "tan") for part in parts)
    vanishing = [*switches(problem.lhs, problem.rhs), *(part for part in parts if part.op == "add")]
    for x in (x for x in problem.unknowns if x.data.kind == "real"):
        roots = [solve(term, x) for term in vanishing if term.free == {x}]
        for place in dict.fromkeys([*roots, *places]):
            if place is not None and _is_inexact(place):
                yield problem.with_values({x: place})


def _is_inexact(constant: Term) -> bool:
    with precision(64):
        return type(at_once(constant)) is arb


def _only_reads(term: Term) -> bool:
    """Whether it is 0·a + 0·b + ..., which says of a matrix that its entries are defined."""
    parts = term.args if term.op == "add" else (term,)
    return all(part.op == "mul" and part.args[0] is ZERO for part in parts)


def _is_equation(fact: Term) -> bool:
    return fact.op == "relation" and fact.data == "=" and not _only_reads(fact.args[0])


def _solutions(equation: Term, bounded: frozenset[Term]) -> Iterator[tuple[Term, Term | None]]:
    """The likeliest first. A solution for a `bounded` unknown may well break its bounds."""
    difference = equation.args[0] - equation.args[1]
    unknowns = free_symbols(difference)[::-1]
    unknowns.sort(key=lambda x: (x.data.kind != "real", not is_affine(difference, x), x in bounded))
    if equation.args[0] in unknowns and contains(equation, "derivative"):  # a gradient step
        unknowns.insert(0, equation.args[0])
    if not _is_easy(equation, bounded):
        reals = (x for x in unknowns if x in bounded and x.data.kind == "real")
        yield from ((x, positive_root(difference, x)) for x in reals)
    for x in unknowns:
        with suppress(TooLargeError):
            yield x, solve(difference, x)


def _is_easy(equation: Term, bounded: frozenset[Term]) -> bool:
    difference = equation.args[0] - equation.args[1]
    return any(is_affine(difference, x) for x in equation.free - bounded)


def _shares(equation: Term, bounded: frozenset[Term]) -> dict[Term, Term]:
    """For weights that sum to 1, each as its share of them all, which keeps them positive."""
    whole, one = equation.args
    weights = whole.args if whole.op == "add" and one is ONE else ()
    is_plain = all(x in bounded and x.data.kind == "real" for x in weights)
    return {x: x / whole for x in weights if is_plain and len(set(weights)) == len(weights)}


def solved(problem: Problem) -> Problem:
    """The problem with an unknown eliminated for each assumed equation that can be solved."""
    positions = [place for place, fact in enumerate(problem.facts) if _is_equation(fact)]
    bounds = (fact for fact in problem.facts if fact.op == "relation" and fact.data != "=")
    # One equation can be met in many ways. Of several, each must leave room for the rest.
    bounded = frozenset().union(*(fact.free for fact in bounds if positions[1:]))
    positions.sort(key=lambda place: not _is_easy(problem.facts[place], bounded))
    for position in positions:
        if shares := _shares(problem.facts[position], bounded):
            problem = problem.with_values(shares)
            continue
        for x, solution in _solutions(problem.facts[position], bounded):
            if solution is not None:
                with suppress(TooLargeError):
                    exists = is_integer(solution) if x.data.kind == "integer" else finite(solution)
                    facts = (*problem.facts[:position], exists, *problem.facts[position + 1 :])
                    problem = replace(problem, facts=facts).with_values({x: solution})
                    break
    return problem
