"""Signs from derivatives: walk from a point where the relation holds, or span two such points."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice, product

from derive.errors import TooLargeError
from derive.kernel.algebra.poly import Poly, constant, of, read, to_term
from derive.kernel.calculus.comparisons import WEAK, is_continuous
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.proofs import Proof, RejectedError
from derive.kernel.rules import Goal
from derive.kernel.scope import Scope
from derive.language.binding import contains, replaced, subterms
from derive.language.logic import all_of, finite, relation
from derive.language.symbols import real
from derive.language.terms import BINDERS, Term, oo
from derive.prover.roots import roots
from derive.prover.search import RELATIONS, Search, Step, difference, seems_false, tactic
from derive.prover.tactics.comparing import coefficient_of, divided, in_logs, without_signed_factors

_TRANSCENDENTAL = ("exp", "log", "sin", "cos", "atan", "asin", "erf", "gamma", "polygamma")
_ROUNDS = ((1, 6), (2, 12), (3, 16), (6, 24))  # how deep a search goes, and over how many goals
_MAX_REFORMS = 2  # in a row
_MAX_TERMS = 60
_MAX_VARIABLES = 4
_MAX_POINTS = 6


@dataclass(frozen=True)
class _Curve:
    """A normal form as a function of one of its symbols, or of one indexed symbol."""

    scope: Scope
    poly: Poly
    x: Term
    at: Term

    def slope(self, order: int) -> Poly:
        poly = self.poly
        for _ in range(order):
            poly = self.scope.value(derivative(to_term(poly), self.x))
        return poly

    def points(self, polys: list[Poly]) -> list[Term]:
        found = (root for poly in polys for root in roots(self.scope, poly, self.x))
        terms = (to_term(root) for root in found if self.x not in root.free)
        return [term for term in dict.fromkeys(terms) if self.scope.establishes(finite(term))]

    def bounds(self) -> list[Term]:
        """Where a fact about the variable is tight."""
        facts = (fact for fact in self.scope.known if fact.op == "relation")
        polys = [read(replaced(fact.args[0], self.at, self.x)) for fact in facts]
        return self.points([poly for poly in polys if self.x in poly.free])

    def landmarks(self) -> list[Term]:
        """Where the slope vanishes, or a function in it takes a plain value."""
        parts = [part for part in subterms(to_term(self.poly)) if self.x in part.free]
        inner = [read(p.args[-1]) - (p.op == "log") for p in parts if p.op in _TRANSCENDENTAL]
        others = [of(atom) for atom in _variables(self.poly) if atom is not self.x]
        plain = [*others, constant(0), constant(1), constant(Fraction(1, 2))]
        return self.points([self.slope(1), *(of(self.x) - value for value in plain), *inner])


def _variables(poly: Poly) -> list[Term]:
    """The newest first."""
    found = [
        part
        for part in subterms(to_term(poly))
        if part.op in ("symbol", "index", "apply")
        and not (part.op == "symbol" and part.data.indices)
    ]
    return sorted(found, key=lambda part: -part.data.serial if part.op == "symbol" else 0)


def _curves(goal: Goal, poly: Poly) -> Iterator[_Curve]:
    scope = goal.scope
    for at in _variables(poly)[:_MAX_VARIABLES]:
        is_plain = at.op == "symbol" and at.data.kind == "real"
        x = at if is_plain else scope.fresh(real("t"), goal.formula)
        body = replaced(to_term(poly), at, x)
        if is_continuous(body, x) and (at.op != "symbol" or at.data.kind != "point"):
            signs = [x > 0] if not is_plain and scope.holds(at > 0) else []
            yield _Curve(scope.assume(all_of(signs)), read(body), x, at)


def _walks(goal: Goal, curve: _Curve) -> Iterator[Step]:
    function = to_term(curve.poly), curve.x, curve.at
    ways = (False,) if "=" in goal.formula.data else (True, False)
    bounds = curve.bounds()
    starts = list(dict.fromkeys([*curve.landmarks()[:_MAX_POINTS], *bounds]))
    yield from (("mean value", *function, start, way) for start in starts for way in ways)
    lower = [end for end in bounds if goal.scope.holds(end <= curve.at)]
    upper = [end for end in bounds if goal.scope.holds(end >= curve.at)]
    yield from (("chord", *function, ends, way) for ends in product(lower, upper) for way in ways)


def _far_walks(goal: Goal, curve: _Curve) -> Iterator[Step]:
    for end, side in ((oo, 1), (-oo, -1)):
        wanted = relation(to_term(curve.slope(1) * -side), WEAK[goal.formula.data], 0)
        if curve.x is curve.at and not seems_false(Goal(goal.scope, wanted)):
            strictly = "=" not in goal.formula.data
            yield "mean value", to_term(curve.poly), curve.x, curve.at, end, strictly


def _splits(goal: Goal, curve: _Curve) -> Iterator[Step]:
    """At a turning point or an inflection."""
    scope = goal.scope
    for point in curve.points([curve.slope(1), curve.slope(2)])[:_MAX_POINTS]:
        if not scope.holds(curve.at <= point) and not scope.holds(curve.at >= point):
            yield "cases", curve.at <= point


def _forms(goal: Goal, poly: Poly) -> Iterator[Step | None]:
    """Equivalent goals, whose derivatives may be simpler."""
    scope = goal.scope
    yield in_logs(goal, poly)
    yield without_signed_factors(scope, poly)
    for atom in (atom for atom in poly.atoms if atom.op in _TRANSCENDENTAL and atom.free):
        if factor := coefficient_of(poly, atom):
            yield divided(scope, poly, factor * of(atom) if atom.op == "exp" else factor)


def _from_each(
    goal: Goal, curves: list[_Curve], source: Callable[[Goal, _Curve], Iterator[Step]]
) -> Iterator[Step]:
    for curve in curves:
        with suppress(RejectedError, TooLargeError):
            yield from source(goal, curve)


class _Walker:
    def __init__(self, search: Search, goals: int) -> None:
        self._search, self._left = search, goals
        self.was_cut_short = False  # by the limit on depth

    def prove(self, goal: Goal, depth: int, reforms: int) -> Proof | None:
        return self._search.directly(goal) or self.explore(goal, depth, reforms)

    def explore(self, goal: Goal, depth: int, reforms: int = _MAX_REFORMS) -> Proof | None:
        if self._left <= 0 or goal.scope.gaps(goal.formula):
            return None
        if not _is_suitable(poly := difference(goal)):
            return None
        if not depth:
            self.was_cut_short = True
            return None
        self._left -= 1
        for step in self._steps(goal, poly, reforms > 0):
            if self._left <= 0:
                break
            if self._is_promising(goal, step):
                then = partial(self.prove, depth=depth - 1, reforms=_MAX_REFORMS)
                if step[0] == "compare":
                    then = partial(self.prove, depth=depth, reforms=reforms - 1)
                if proof := self._search.apply(goal, *step, then=then):
                    return proof
        return None

    def _steps(self, goal: Goal, poly: Poly, may_reform: bool) -> Iterator[Step]:
        curves = list(_curves(goal, poly))
        forms = _distinct(_forms(goal, poly) if may_reform and curves else ())
        if any(_survives_derivatives(atom) for atom in poly.atoms):
            yield from islice(forms, 1)
        yield from _from_each(goal, curves, _walks)
        yield from _from_each(goal, curves, _far_walks)
        yield from forms
        yield from _from_each(goal, curves, _splits)

    def _is_promising(self, goal: Goal, step: Step) -> bool:
        with suppress(RejectedError, TooLargeError):
            if (parts := self._search.goals_after(goal, step)) is not None:
                return not any(part.scope.gaps(part.formula) or seems_false(part) for part in parts)
        return False


def _is_transcendental(atom: Term) -> bool:
    return any(part.op in _TRANSCENDENTAL and part.free for part in subterms(atom))


def _survives_derivatives(atom: Term) -> bool:
    if atom.op == "group":
        return contains(atom, "log")
    return atom.op == "exp" and contains(atom, "log", "pow")


def _distinct(steps: Iterable[Step | None]) -> Iterator[Step]:
    seen: set[Step] = set()
    for step in filter(None, steps):
        if step[2:] not in seen:
            seen.add(step[2:])
            yield step


def _is_suitable(poly: Poly) -> bool:
    is_plain = len(poly.terms) <= _MAX_TERMS and not contains(to_term(poly), *BINDERS)
    return is_plain and any(map(_is_transcendental, poly.atoms))


@tactic(55, RELATIONS - {"!="})
def follow_slopes(search: Search, goal: Goal) -> Proof | None:
    for depth, goals in _ROUNDS[: 1 if goal.formula.data == "=" else None]:
        walker = _Walker(search, goals)
        if (proof := walker.explore(goal, depth)) or not walker.was_cut_short:
            return proof
    return None
