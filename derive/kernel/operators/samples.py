"""Expectations over any number of independent coordinates, reduced to ordinary ones."""

from derive.kernel.lemmas import lemma
from derive.kernel.operators.formulas import for_all
from derive.kernel.operators.ranges import range_of, seal
from derive.kernel.operators.sums import index_range_gaps, is_infinite
from derive.kernel.poly import Monomial, Poly, of, single, to_term
from derive.kernel.scope import Scope
from derive.kernel.tables import GAPS, VALUES
from derive.language.binding import instantiate, subterms, transform
from derive.language.functions import provided
from derive.language.logic import Eq, Ne, all_of, finite, implies, within
from derive.language.terms import FALSE, ONE, TRUE, ZERO, Term, product, total
from derive.language.unfold import average, fill

INDEPENDENCE = lemma(
    "Independent coordinates",
    r"\mathbb{E}[g(z_i) \, h(z_j)] = \mathbb{E}[g(z_i)] \; \mathbb{E}[h(z_j)]",
    "For i ≠ j and integrable g and h. Each expectation on the right is over one coordinate.",
)


def _each(scope: Scope, coordinates: Term, *terms: Term) -> tuple[Term, Term, Term]:
    """A fresh index, that it is in range, and the law of that coordinate."""
    j = scope.fresh(coordinates.args[1], coordinates, *terms)
    return j, range_of(coordinates, j), instantiate(coordinates, j)


def _open(scope: Scope, term: Term) -> tuple[Scope, Term, Term, Term]:
    """The scope with fresh draws, those draws, that they lie in their supports, and the body."""
    draws = scope.fresh(term.args[1], term)
    j, in_range, law = _each(scope, term.args[2], draws)
    lower, upper = (fill(end, law) for end in law.data[0].support)
    inside = within(draws[j], lower, upper, "<=" if draws.data.kind == "integer" else "<")
    supported = TRUE if inside is TRUE else Term("forall", (implies(in_range, inside), j))
    return scope.about(draws, supported), draws, supported, instantiate(term, draws)


def _reduction(scope: Scope, term: Term) -> Term:
    """A term without the draws that, where it and the body are defined, is the expectation."""
    inside, draws, _, body = _open(scope, term)
    parts = [
        to_term(coefficient) * _mean(inside, monomial, draws, term.args[2])
        for monomial, coefficient in inside.value(body).split(draws).items()
    ]
    return total(parts)


def _mean(scope: Scope, monomial: Monomial, draws: Term, coordinates: Term) -> Term:
    whole = to_term(single(monomial))
    for atom in single(monomial).atoms:
        plain_sum = atom.op == "sum" and not is_infinite(atom) and dict(monomial)[atom] > 0
        if plain_sum and not any(draws in end.free for end in atom.args[2:]):
            k = scope.fresh(atom.args[1], whole, coordinates)
            summand = to_term(single(monomial) * of(atom, -1)) * instantiate(atom, k)
            inner = Term("sample_expectation", (summand, draws, coordinates))
            return Term("sum", (inner, k, *atom.args[2:]))
    factors: dict[Term, list[Term]] = {}
    for atom in single(monomial).atoms:
        uses = {part for part in subterms(atom) if part.op == "index" and part.args[0] is draws}
        draw = uses.pop() if len(uses) == 1 else None
        if draw is None or not draw.args[1].free <= atom.free - {draws}:
            return provided(ZERO, FALSE)
        factors.setdefault(draw, []).append(to_term(of(atom, dict(monomial)[atom])))
    indices = [draw.args[1] for draw in factors]
    conditions = [range_of(coordinates, index) for index in indices]
    conditions += [Ne(i, j) for place, i in enumerate(indices) for j in indices[:place]]
    means = [_marginal(product(parts), draw, coordinates) for draw, parts in factors.items()]
    return provided(product(means), all_of(conditions))


def _marginal(body: Term, draw: Term, coordinates: Term) -> Term:
    def at(x: Term) -> Term:
        return transform(body, lambda part: x if part is draw else part)

    taken = frozenset(part for part in subterms(body) if part.op == "symbol")
    return average(instantiate(coordinates, draw.args[1]), at, taken)


@GAPS.on("sample_expectation")
def _sample_gaps(scope: Scope, term: Term) -> list[Term]:
    coordinates = term.args[2]
    if is_infinite(coordinates):
        return [finite(term)]
    if gaps := index_range_gaps(scope, *coordinates.args[2:]):
        return gaps
    j, in_range, law = _each(scope, coordinates)
    is_law = Eq(average(law, lambda x: ONE, law.free), 1)
    if gaps := for_all(j, in_range, scope.about(j, in_range).needs(is_law)):
        return gaps
    inside, draws, supported, body = _open(scope, term)
    gaps = for_all(draws, supported, inside.gaps(body)) or scope.gaps(_reduction(scope, term))
    return [finite(term) if gap is FALSE else gap for gap in gaps]


@VALUES.on("sample_expectation")
def _sample_expectation(scope: Scope, term: Term) -> Poly:
    reduction = _reduction(scope, term)
    if not scope.gaps(reduction):
        scope.uses(INDEPENDENCE)
        return scope.value(reduction)
    inside, draws, _, body = _open(scope, term)
    return of(seal(term.op, to_term(inside.value(body)), draws, term.args[2]))
