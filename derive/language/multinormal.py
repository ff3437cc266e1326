"""The multivariate normal distribution."""

from derive.errors import ShapeError
from derive.language.distributions import Distribution, Law
from derive.language.functions import exp
from derive.language.matrices import det, inverse, matrix, positive_definite, vector, zeros
from derive.language.matrix_meaning import entry, matmul
from derive.language.shapes import described
from derive.language.symbols import as_symbol
from derive.language.terms import ONE, ZERO, Operand, Term, Variable, as_term, half, oo, pi


def normal_density(x: Term, mean: Term, covariance: Term, size: Term) -> Term:
    exponent = -entry(matmul((x - mean).T, inverse(covariance), x - mean)) / 2
    return exp(exponent) / ((2 * pi) ** (size / 2) * det(covariance) ** half)


def MultivariateNormal(
    variable: Operand, mean: Operand, covariance: Operand, *, name: str | None = None
) -> Distribution:
    """The law of a vector. The covariance must be positive definite; the mean may be 0."""
    term = as_term(variable)
    if term.shape is None or term.shape[1] is not ONE:
        raise ShapeError(f"MultivariateNormal is the law of a column vector, but {described(term)}")
    size = term.shape[0]
    x, centre, spread = vector("x", size), vector("mean", size), matrix("covariance", size, size)
    law = Law(
        Variable("MultivariateNormal", latex=r"\mathcal{N}"),
        x,
        (centre, spread),
        normal_density(x, centre, spread, size),
        (-oo, oo),
        positive_definite(spread),
    )
    parameters = (zeros(size) if as_term(mean) is ZERO else as_term(mean), as_term(covariance))
    label = None if name is None else Variable(name)
    return Distribution(as_symbol(term), Term("distribution", parameters, (law, label)))
