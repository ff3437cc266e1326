"""Expectations over any number of independent coordinates, reduced to ordinary ones.

As in `ranges`, values are formal. The expectation extends to a linear map on all functions of
finitely many coordinates that multiplies over independent factors and, by averaging, is unchanged
when coordinates of one law are exchanged. Convergence is shown apart from the value.
"""

from dataclasses import dataclass

from derive.kernel.algebra.poly import Monomial, Poly, add_all, constant, of, single, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.formulas import for_all
from derive.kernel.integrals.ranges import Vector, ends_of, is_spanned, range_of, seal
from derive.kernel.integrals.sums import index_range_gaps
from derive.kernel.lemmas import lemma
from derive.kernel.probability.independence import (
    INDEPENDENCE,
    Draws,
    first_sum,
    is_finite_sum,
    new_index,
)
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.tables import GAPS, VALUES
from derive.language.binding import instantiate, replaced, substitute, subterms, transform
from derive.language.logic import Eq, all_of, finite, implies, is_integer, within
from derive.language.symbols import real
from derive.language.terms import BINDERS, ONE, TRUE, Term, infinity_sign
from derive.language.unfold import average, fill

EXCHANGEABILITY = lemma(
    "Exchangeability",
    r"\mathbb{E}[g(z_1, \dots, z_n)] = \mathbb{E}[g(z_{\pi(1)}, \dots, z_{\pi(n)})]",
    "For independent draws of one law and a permutation π. Draws that g ignores may be left out.",
)


def _each(scope: Scope, coordinates: Term, *terms: Term) -> tuple[Term, Term, Term]:
    """A fresh index, that it is in range, and the law of that coordinate."""
    j = scope.fresh(coordinates.args[1], coordinates, *terms)
    return j, range_of(coordinates, j), instantiate(coordinates, j)


def in_support(scope: Scope, draws: Term, coordinates: Term) -> Term:
    j, in_range, law = _each(scope, coordinates, draws)
    lower, upper = (fill(end, law) for end in law.data[0].support)
    inside = within(draws[j], lower, upper, "<=" if draws.data.kind == "integer" else "<")
    return TRUE if inside is TRUE else Term("forall", (implies(in_range, inside), j))


@dataclass(frozen=True)
class _Sample(Draws):
    coordinates: Term

    def is_draw(self, scope: Scope, term: Term) -> bool:
        if term.op != "index" or term.args[0] is not self.variable:
            return False
        return scope.establishes(
            is_integer(term.args[1]) & range_of(self.coordinates, term.args[1])
        )

    def marginal(self, body: Term, draw: Term) -> Term:
        taken = frozenset(part for part in subterms(body) if part.op == "symbol")
        law = instantiate(self.coordinates, draw.args[1])
        return average(law, lambda x: replaced(body, draw, x), taken)

    def whole(self, body: Term) -> Term:
        return Term("sample_expectation", (body, self.variable, self.coordinates))

    def _uses(self, scope: Scope, body: Term) -> tuple[list[Term], list[Term]] | None:
        """Its sums Σ g(z_l) from the first index on, and the draws outside them, if that is all."""
        sums, direct, pending, seen = [], [], [body], set()
        while pending:
            part = pending.pop()
            if self.variable not in part.free or part in seen:
                continue
            seen.add(part)
            if self.is_draw(scope, part) and self.variable not in part.args[1].free:
                direct.append(part)
            elif self._is_symmetric(scope, part):
                sums.append(part)
            elif part.op in BINDERS or part is self.variable:
                return None
            else:
                pending += part.args
        return sums, direct

    def _is_symmetric(self, scope: Scope, term: Term) -> bool:
        if not is_finite_sum(term, self.variable):
            return False
        summand, index, first, last = term.args
        if not summand.ops.isdisjoint(BINDERS):
            return False
        bare = replaced(summand, self.variable[index], ONE)
        fits = Eq(first, self.coordinates.args[2]) & (last <= self.coordinates.args[3])
        return bare.free.isdisjoint({index, self.variable}) and scope.establishes(fits)

    def rearranged(self, scope: Scope, body: Term) -> Term | None:
        """The mean of a function with the same law: of fewer draws, or singling out the last."""
        if (uses := self._uses(scope, body)) is None:
            return None
        sums, direct = uses
        law, index, first, last = self.coordinates.args
        ends = [argument(scope, part.args[-1]) for part in (*sums, *direct)]
        for end in ends:
            covers = all_of([end < last, *(other <= end for other in ends), end >= first - 1])
            if scope.establishes(is_integer(end) & covers):
                fewer = Term("independent", (law, index, first, end))
                return _Sample(self.variable, fewer).whole(body)
        return None if index in law.free or not sums else self._exchanged(scope, body, sums)

    def _has_sum_as_factor(self, scope: Scope, term: Term) -> bool:
        return any(first_sum(part, self.variable) is not None for part in scope.value(term).terms)

    def _exchanged(self, scope: Scope, body: Term, sums: list[Term]) -> Term | None:
        """Sums over all draws stay as they are when one draw changes places with the last."""
        last = argument(scope, self.coordinates.args[3])
        if not self.is_draw(scope, self.variable[last]):
            return None
        names: dict[Term, Term] = {}  # for each summand at the last index, its whole sum's name
        values: dict[Term, Term] = {}
        general: dict[Term, Term] = {}
        for part in sums:
            summand, index, first, end = part.args
            final = instantiate(part, last)
            name = names.setdefault(final, scope.fresh(real("S"), body, self.whole(ONE), *values))
            values[name] = Term("sum", (summand, index, first, last - 1)) + final
            if scope.holds(Eq(end, last)):
                general[part] = name
            elif scope.holds(Eq(end, last - 1)):
                general[part] = name - final
            else:
                return None
        shape = argument(scope, transform(body, lambda part: general.get(part, part)))
        uses = self._uses(scope, shape)
        if uses is None or uses[0] or len(uses[1]) != 1:
            return None
        [draw] = uses[1]
        moved = substitute(replaced(shape, draw, self.variable[last]), values)
        result = argument(scope, moved)
        if self._has_sum_as_factor(scope, result) and not self._has_sum_as_factor(scope, body):
            return None  # its terms would be exchanged in turn, without end
        is_new = draw.args[1] is not last or self.variable[last] not in set(subterms(result))
        return self.whole(result) if is_new and result is not body else None


def _open(scope: Scope, term: Term) -> tuple[Scope, _Sample, Term]:
    """The scope with fresh draws in their supports, those draws, and the body."""
    draws = scope.fresh(term.args[1], term)
    inside = scope.about(draws, in_support(scope, draws, term.args[2]))
    return inside, _Sample(draws, term.args[2]), instantiate(term, draws)


def _standard(scope: Scope, coordinates: Term) -> Term:
    """One form for coordinates that differ in their names or in how their range is written."""
    j, _, law = _each(scope, coordinates)
    unnamed = Term(law.op, law.args, (law.data[0], None))
    return seal("independent", unnamed, j, *ends_of(scope, coordinates))


def _simpler(scope: Scope, sample: _Sample, monomial: Monomial) -> Term | None:
    if (mean := sample.reduced(scope, monomial)) is not None:
        scope.uses(INDEPENDENCE, "independence")
    elif (mean := sample.rearranged(scope, to_term(single(monomial)))) is not None:
        scope.uses(EXCHANGEABILITY, "exchanging draws")
    return mean


@VALUES.on("sample_expectation")
def _sample_expectation(scope: Scope, term: Term) -> Poly:
    if any(map(infinity_sign, term.args[2].args[2:])):
        raise RejectedError("the kernel has no rule for infinitely many draws")
    inside, sample, body = _open(scope, term)
    parts = []
    for monomial, coefficient in inside.value(body).split(sample.variable).items():
        if (mean := _simpler(inside, sample, monomial)) is not None:
            parts.append(scope.value(mean) * coefficient)
        else:
            coordinates = _standard(scope, sample.coordinates)
            atom = seal(term.op, to_term(single(monomial)), sample.variable, coordinates)
            parts.append(of(atom) * coefficient)
    return add_all(parts)


@GAPS.on("sample_expectation")
def _sample_gaps(scope: Scope, term: Term) -> list[Term]:
    coordinates = term.args[2]
    if any(map(infinity_sign, coordinates.args[2:])):
        return [finite(term)]
    if gaps := index_range_gaps(scope, *coordinates.args[2:]):
        return gaps
    j, in_range, law = _each(scope, coordinates)
    is_law = Eq(average(law, lambda x: ONE, law.free), 1)
    if gaps := for_all(j, in_range, scope.about(j, in_range).needs(is_law)):
        return gaps
    inside, sample, body = _open(scope, term)
    if gaps := inside.gaps(body):
        return for_all(sample.variable, in_support(scope, sample.variable, coordinates), gaps)
    enough = _by_shape(inside, sample, body)
    as_written = None if enough is None else scope.needs(enough)
    if as_written == []:
        return []
    expanded = _expanded_gaps(scope, inside, sample, body)
    return [] if expanded == [] else as_written or expanded or [finite(term)]


def _by_shape(scope: Scope, sample: _Sample, body: Term) -> Term | None:
    """What is enough for convergence, going by the body as it is written."""
    draws = sample.variable
    moving = [part for part in body.args if draws in part.free]
    if draws not in body.free:
        return TRUE
    if (draw := sample.only_draw(scope, body)) is not None:
        return finite(sample.marginal(body, draw))
    is_multiple = len(moving) == 1 and (
        body.op == "mul" or (body.op == "div" and moving[0] is not body.args[1])
    )
    if is_multiple or body.op in ("add", "neg"):
        return all_of(finite(sample.whole(part)) for part in moving)
    if is_finite_sum(body, draws):
        k = new_index(scope, body, sample.whole(ONE))
        return finite(Term("sum", (sample.whole(instantiate(body, k)), k, *body.args[2:])))
    if (draw := sample.only_draw(scope, normal := argument(scope, body))) is not None:
        return finite(sample.marginal(normal, draw))
    mean = sample.rearranged(scope, body)
    return None if mean is None else finite(mean)


def _expanded_gaps(scope: Scope, inside: Scope, sample: _Sample, body: Term) -> list[Term] | None:
    """By the monomials of the normal form. None if nothing simpler than convergence would do."""
    draws = sample.variable
    target: Vector = {}
    wanted: list[Term] | None = []
    for monomial, coefficient in inside.value(body).split(draws).items():
        mean = sample.reduced(inside, monomial)
        if mean is None or (gaps := scope.gaps(mean)):
            target[monomial] = coefficient
            wanted = None if mean is None or wanted is None else wanted + gaps
    if not target:
        return []
    known: list[Vector] = []
    for other in (other for other in scope.defined if other.op == "sample_expectation"):
        if _standard(scope, other.args[2]) is _standard(scope, sample.coordinates):
            parts = inside.value(instantiate(other, draws)).split(draws)
            known.append(dict(parts.items()))
            for monomial in (part for part in parts if first_sum(part, draws) is None):
                mean = sample.reduced(inside, monomial)
                if mean is not None and not scope.gaps(mean):
                    known.append({monomial: constant(1)})
    return [] if is_spanned(scope, target, known) else wanted
