"""The signs of products and quadratics, for polynomials in more variables than z3 manages."""

from derive.language.symbols import real
from derive.theories.statements import state

a, b, c, u = map(real, "abcu")
quadratic = a * u**2 + b * u + c

PRODUCT = state("Sign of a product", a * b >= 0, [a >= 0, b >= 0])
QUADRATIC = state("Sign of a quadratic", quadratic >= 0, [a >= 0, c >= 0, b**2 <= 4 * a * c])
POSITIVE_QUADRATIC = state("Positive quadratic", quadratic > 0, [a > 0, c > 0, b**2 < 4 * a * c])
