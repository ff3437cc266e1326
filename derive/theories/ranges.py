"""The signs and ranges of the functions. z3 is told these of each one that a problem holds."""

from derive.language.functions import asin, atan, binomial, cos, erf, gamma, log, sign, sin
from derive.language.logic import Eq, Ne, all_of, between, implies, relation
from derive.language.symbols import integer, real
from derive.language.terms import TRUE, ZERO, Operand, Term, number, pi
from derive.theories.statements import describe

u, v, k, n = real("u"), real("v"), integer("k"), integer("n")


def compares_as(a: Term, b: Operand, x: Term, y: Operand, where: Term = TRUE) -> Term:
    """a and b compare as x and y do."""
    cases = ((all_of([where, relation(x, sign, y)]), relation(a, sign, b)) for sign in "<=>")
    return all_of(implies(*case) for case in cases)


describe(abs(u), "Absolute value", abs(u) >= 0, Eq(abs(u), u) | Eq(abs(u), -u))
describe(
    sign(u),
    "Sign function",
    *(
        implies(case, Eq(sign(u), value))
        for case, value in ((u < 0, -1), (Eq(u, 0), 0), (u > 0, 1))
    ),
)
describe(log(u), "Sign of the logarithm", compares_as(log(u), 0, u, 1, where=u > 0))
describe(
    erf(u), "Range of the error function", between(-1, erf(u), 1), compares_as(erf(u), 0, u, 0)
)

power, parity = u**v, number(-1) ** v
describe(
    power,
    "Sign and size of a power",
    implies(u > 0, power > 0) & implies(u >= 0, power >= 0),
    implies(Ne(u, 0), Ne(power, 0)),
    implies((u >= -1) & (u <= 1) & (v >= 0), (power >= -1) & (power <= 1)),
    implies(Eq(u, 0) & (v > 0), Eq(power, 0)),
    implies(Eq(v, 0), Eq(power, 1)) & implies(Eq(v, 1), Eq(power, u)),
)
describe(parity, "Powers of −1", Eq(parity, 1) | Eq(parity, -1))

circle = Eq(cos(u) ** 2 + sin(u) ** 2, 1)
describe(
    cos(u),
    "Sign of the cosine",
    circle,
    *(compares_as(ZERO, cos(u), t, pi / 2, where=(t >= 0) & (t < 3 * pi / 2)) for t in (u, -u)),
)
describe(
    sin(u),
    "Sign of the sine",
    circle,
    compares_as(ZERO, sin(u), u, pi, where=between(0, u, 2 * pi)),
    compares_as(ZERO, sin(u), u, -pi, where=between(-2 * pi, u, 0)),
    implies(u > 0, sin(u) < u) & implies(u < 0, sin(u) > u),
    implies(Eq(u, 0), Eq(sin(u), 0)),
)
describe(
    atan(u),
    "Range of the inverse tangent",
    between(-pi, 2 * atan(u), pi),
    compares_as(atan(u), 0, u, 0),
)
describe(
    asin(u),
    "Range of the inverse sine",
    compares_as(asin(u), 0, u, 0, where=(u >= -1) & (u <= 1)),
    implies(between(-1, u, 1), between(-pi / 2, asin(u), pi / 2)),
    implies(Eq(u, 1), Eq(asin(u), pi / 2)) & implies(Eq(u, -1), Eq(asin(u), -pi / 2)),
)

describe(
    gamma(u),
    "Sign of the Gamma function",
    Ne(gamma(u), 0) & implies(u > 0, gamma(u) > 0),
    implies((u > -1) & (u < 0), gamma(u) < 0),
    implies(Eq(u, 1) | Eq(u, 2), Eq(gamma(u), 1)),
)
describe(gamma(n), "Size of a factorial", implies(n > 0, (gamma(n) >= 1) & (gamma(n) >= n - 1)))

choices = binomial(u, k)
describe(
    choices,
    "Plain binomial coefficients",
    implies(k < 0, Eq(choices, 0)) & implies(Eq(k, 0), Eq(choices, 1)),
    implies(Eq(k, 1), Eq(choices, u)) & implies(Eq(k, u) & (k >= 0), Eq(choices, 1)),
    implies((k >= 0) & (k <= u), choices >= 1),
)
describe(
    binomial(n, k),
    "Choosing more than there are",
    implies((n >= 0) & (k > n), Eq(binomial(n, k), 0)),
)
