"""The mean of a product of functions of independent draws, and of sums of them.

Like linearity, this is formal: a product of means extends to a linear map on all sums of products.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

from derive.kernel.algebra.poly import Monomial, of, single, to_term
from derive.kernel.integrals.ranges import Piece, closed_form, range_of
from derive.kernel.lemmas import lemma
from derive.kernel.scope import Scope
from derive.language.abstract import Signature
from derive.language.binding import instantiate, replaced, substitute, subterms
from derive.language.functions import Piecewise
from derive.language.logic import Eq, Ne, is_integer
from derive.language.random_variables import CHANCE, OUTCOME
from derive.language.symbols import integer
from derive.language.terms import BINDERS, ONE, Term, infinity_sign, product, total

INDEPENDENCE = lemma(
    "Independence",
    r"\mathbb{E}[g(z_i) \, h(z_j)] = \mathbb{E}[g(z_i)] \; \mathbb{E}[h(z_j)]",
    "For two independent coordinates, and integrable g and h.",
)

Pairs: TypeAlias = frozenset[frozenset[Term]]


def is_finite_sum(term: Term, variable: Term) -> bool:
    """Whether it is a sum over a finite range that does not depend on `variable`."""
    return term.op == "sum" and not any(
        infinity_sign(end) or variable in end.free for end in term.args[2:]
    )


def first_sum(monomial: Monomial, variable: Term) -> Term | None:
    powers = dict(monomial)
    return next(
        (a for a in single(monomial).atoms if is_finite_sum(a, variable) and powers[a] > 0), None
    )


def new_index(scope: Scope, *terms: Term) -> Term:
    """A fresh integer whose name reads well in a condition about these terms."""
    taken = {symbol.data.name for term in terms for symbol in term.free}
    return scope.fresh(integer(next((name for name in "ijklm" if name not in taken), "l")), *terms)


@dataclass(frozen=True)
class Draws(ABC):
    """Independent draws, all of them functions of `variable`. A draw's index is its args[1]."""

    variable: Term

    @abstractmethod
    def is_draw(self, scope: Scope, term: Term) -> bool: ...

    @abstractmethod
    def marginal(self, body: Term, draw: Term) -> Term:
        """The mean of a function of one draw."""

    @abstractmethod
    def whole(self, body: Term) -> Term:
        """The mean of any function."""

    def only_draw(self, scope: Scope, term: Term) -> Term | None:
        """The one draw through which the term depends on `variable`."""
        uses = {part for part in subterms(term) if self.variable in part.args}
        if len(uses) != 1 or not self.is_draw(scope, draw := uses.pop()):
            return None
        bound = {part.args[1] for part in subterms(term) if part.op in BINDERS}
        indices = frozenset().union(*(index.free for index in draw.args[1:]))
        return draw if indices.isdisjoint(bound | {self.variable}) else None

    def mean(self, scope: Scope, body: Term, apart: Pairs = frozenset()) -> Term:
        """A term that is the mean wherever the indices in each pair of `apart` differ."""
        parts = []
        for monomial, coefficient in scope.value(body).split(self.variable).items():
            mean = self.reduced(scope, monomial, apart)
            mean = self.whole(to_term(single(monomial))) if mean is None else mean
            parts.append(to_term(coefficient) * mean)
        return total(parts)

    def reduced(self, scope: Scope, monomial: Monomial, apart: Pairs = frozenset()) -> Term | None:
        """The mean in terms of simpler ones, or None if some factor ties draws together."""
        if not monomial:
            return ONE
        draws = {atom: self.only_draw(scope, atom) for atom in single(monomial).atoms}
        indexed = list(dict.fromkeys(d for d in draws.values() if d is not None and d.args[1:]))
        for one, other in combinations(indexed, 2):
            i, j = one.args[1], other.args[1]
            if i is not j and {i, j} not in apart and not scope.holds(Ne(i, j)):
                body = to_term(single(monomial))
                for draw in (draw for draw in indexed if draw.args[1] is j):
                    body = replaced(body, draw, Term(draw.op, (draw.args[0], i), draw.data))
                distinct = self.mean(scope, to_term(single(monomial)), apart | {frozenset({i, j})})
                return Piecewise((self.mean(scope, body, apart), Eq(i, j)), (distinct, True))
        if (atom := first_sum(monomial, self.variable)) is not None:
            taken = list(dict.fromkeys(draw.args[1] for draw in indexed))
            return self._by_terms(scope, monomial, atom, taken, apart)
        factors: dict[Term, list[Term]] = {}
        for atom, own in draws.items():
            if own is None:
                return None
            factors.setdefault(own, []).append(to_term(of(atom, dict(monomial)[atom])))
        return product([self.marginal(product(parts), draw) for draw, parts in factors.items()])

    def _by_terms(
        self, scope: Scope, monomial: Monomial, atom: Term, taken: list[Term], apart: Pairs
    ) -> Term:
        """Take every term for independent of the other factors, then correct those that are not."""
        rest = to_term(single(monomial) * of(atom, -1))
        k = new_index(scope, rest, atom, self.whole(ONE), *(i for p in apart for i in p))
        further = apart | {frozenset({k, j}) for j in taken}
        generic = self.mean(scope.about(k, range_of(atom, k)), rest * instantiate(atom, k), further)
        parts = [Term("sum", (generic, k, *atom.args[2:]))]
        for j in taken:
            meets = is_integer(j) & range_of(atom, j)
            actual = self.mean(scope.assume(meets), rest * instantiate(atom, j), apart)
            parts.append(Piecewise((actual - substitute(generic, {k: j}), meets), (0, True)))
        return total(parts)


@dataclass(frozen=True)
class _RandomVariables(Draws):
    members: tuple[Signature, ...]

    def is_draw(self, scope: Scope, term: Term) -> bool:
        return term.op == "apply" and term.data in self.members and term.args[0] is self.variable

    def marginal(self, body: Term, draw: Term) -> Term:
        return self.whole(body)

    def whole(self, body: Term) -> Term:
        return Term("measure", (CHANCE(self.variable) * body, self.variable))


@closed_form("independence", "measure", by=INDEPENDENCE)
def _independent_factors(piece: Piece) -> Term | None:
    x = piece.variable
    if x.data.space != OUTCOME.data.space or (CHANCE(x), 1) not in piece.monomial:
        return None
    body = piece.monomial - {(CHANCE(x), 1)}
    for fact in (fact for fact in piece.scope.facts if fact.op == "mutually_independent"):
        draws = _RandomVariables(x, fact.data)
        used = {draws.only_draw(piece.inside, atom) for atom, _ in body}
        if first_sum(body, x) is not None or (None not in used and len(used) > 1):
            return draws.reduced(piece.inside, body)
    return None
