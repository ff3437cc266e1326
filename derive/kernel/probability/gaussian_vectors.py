"""Expectations under a multivariate normal, and integrals over all vectors."""

from fractions import Fraction

from derive.kernel.algebra.factors import exponent_of, exponential_part
from derive.kernel.algebra.poly import Monomial, Poly, add_all, of, single, to_term
from derive.kernel.calculus.derivatives import NO_RULE, derivative
from derive.kernel.integrals.ranges import seal
from derive.kernel.lemmas import lemma
from derive.kernel.matrices import algebra
from derive.kernel.matrices.derivatives import along, slope
from derive.kernel.scope import Scope, remembered
from derive.kernel.tables import DERIVATIVES, GAPS, VALUES
from derive.language.binding import fresh, instantiate, substitute
from derive.language.degrees import degree
from derive.language.functions import exp, provided
from derive.language.logic import all_of, finite
from derive.language.matrix_meaning import definite, entry, matmul, tabulate, unit
from derive.language.multinormal import normal_density
from derive.language.shapes import shape
from derive.language.symbols import integer
from derive.language.terms import ONE, TRUE, Term, call, half, pi
from derive.language.unfold import unfold

ISSERLIS = lemma(
    "Isserlis's theorem",
    r"\mathbb{E}_{z \sim \mathcal{N}(m, \Sigma)}[p(z)] = \sum_{k \ge 0} \frac{(\Delta^k p)(m)}"
    r"{2^k \, k!}, \qquad \Delta = \sum_{i, j} \Sigma_{ij} \, \partial_i \partial_j",
    "p is a polynomial, and Σ is positive definite.",
)
GAUSSIAN_VOLUME = lemma(
    "Gaussian integral in n dimensions",
    r"\int e^{g^\top z - z^\top M z / 2} \, \mathrm{d}z"
    r" = (2\pi)^{n/2} \, (\det M)^{-1/2} \, e^{g^\top M^{-1} g / 2}",
    "M is positive definite, and n by n.",
)
_MAX_DEGREE = 8


def _laplacian(body: Term, z: Term, weights: Term) -> Term:
    """The second derivatives of the body in z, summed with these weights."""
    size, i = shape(z)[0], fresh(integer("i"), body.free | weights.free | z.free)
    second = along(along(body, z, unit(size, i)), z, matmul(weights, unit(size, i)))
    return Term("sum", (second, i, ONE, size))


def _moment(scope: Scope, monomial: Monomial, z: Term, mean: Term, spread: Term) -> Poly | None:
    body = to_term(single(monomial))
    if (highest := degree(body, z)) is None or highest > _MAX_DEGREE:
        return None
    scope.uses(ISSERLIS, "Gaussian moments")
    result = scope.value(substitute(body, {z: mean}))
    for k in range(1, highest // 2 + 1):
        body = to_term(scope.value(_laplacian(body, z, spread)) * Fraction(1, 2 * k))
        result += scope.value(substitute(body, {z: mean}))
    return result


def quadratic_parts(scope: Scope, quadratic: Term, z: Term) -> tuple[Term, Term]:
    """Its gradient in z and its Hessian, for a polynomial."""
    size, taken = shape(z)[0], quadratic.free | z.free

    def first(i: Term, _: Term) -> Term:
        return along(quadratic, z, unit(size, i))

    def second(i: Term, j: Term) -> Term:
        return along(first(i, j), z, unit(size, j))

    gradient, hessian = tabulate(shape(z), first, taken), tabulate((size, size), second, taken)
    return algebra.form(scope, gradient).term, algebra.form(scope, hessian).term


def _volume(scope: Scope, monomial: Monomial, z: Term) -> Poly | None:
    """The integral of a polynomial times exp of a quadratic, by completing the square."""
    exponent, origin = to_term(exponent_of(monomial)), {z: Term("zeros", shape(z))}
    if degree(exponent, z) != 2:
        return None
    gradient, hessian = quadratic_parts(scope, exponent, z)
    g, precision = substitute(gradient, origin), algebra.form(scope, -hessian).term
    if z in precision.free or not scope.holds(definite(precision)):
        return None
    spread = call("inverse", precision)
    moment = _moment(scope, monomial - exponential_part(monomial), z, matmul(spread, g), spread)
    if moment is None:
        return None
    scope.uses(GAUSSIAN_VOLUME)
    peak = substitute(exponent, origin) + entry(matmul(g.T, spread, g)) / 2
    mass = exp(peak) * (2 * pi) ** (shape(z)[0] / 2) / call("det", precision) ** half
    return scope.value(mass) * moment


@remembered
def closed(scope: Scope, term: Term) -> Poly | None:
    """The value, if each monomial of the body converges absolutely and has a closed form."""
    z = scope.fresh(term.args[1], term)
    body, parts = instantiate(term, z), []
    for monomial, coefficient in scope.value(body).split(z).items():
        if term.op == "volume":
            part = _volume(scope, monomial, z)
        elif exponential_part(monomial):
            density = unfold(normal_density(z, term.args[2], term.args[3], shape(z)[0]))
            part = closed(scope, Term("volume", (density * to_term(single(monomial)), z)))
        else:
            part = _moment(scope, monomial, z, *term.args[2:])
        if part is None:
            return None
        parts.append(part * coefficient)
    return add_all(parts)


@VALUES.on("gaussian", "volume")
def _value(scope: Scope, term: Term) -> Poly:
    value = closed(scope, term)
    return of(seal(term.op, *term.args)) if value is None else value


@GAPS.on("gaussian", "volume")
def _gaps(scope: Scope, term: Term) -> list[Term]:
    z = scope.fresh(term.args[1], term)
    law = definite(term.args[3]) if term.op == "gaussian" else TRUE
    gaps = (
        scope.gaps_of([z, *term.args[2:]]) or scope.needs(law) or scope.gaps(instantiate(term, z))
    )
    if gaps:
        return [finite(term) if z in gap.free else gap for gap in gaps]
    return [finite(term)] if closed(scope, term) is None else []


@DERIVATIVES.on("gaussian")
def _through_the_moments(term: Term, x: Term) -> Term:
    """Differentiate Isserlis's sum. The covariance stays definite if it stays symmetric."""
    z = fresh(term.args[1], term.free | {x})
    body, (mean, spread) = instantiate(term, z), term.args[2:]
    if degree(body, z) is None or x in z.free:
        return NO_RULE
    moved, conditions = derivative(body, x), []
    if x in mean.free:
        moved += along(body, z, slope(mean, x))
        conditions.append(finite(slope(mean, x)))
    if x in spread.free:
        moved += _laplacian(body, z, slope(spread, x)) / 2
        conditions.append(finite(slope(spread, x)))
        if spread.op != "diagonal":
            conditions.append(Term("forall", (call("same", spread.T, spread), x)))
    return provided(Term("gaussian", (moved, z, mean, spread)), all_of(conditions))
