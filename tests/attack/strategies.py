"""Claims that valid rewrites make true wherever they are defined, and perturbed ones."""

from fractions import Fraction

from hypothesis import strategies as st

from derive import Derivative, E, Eq, Integral, Limit, Ne, Normal, Sum, integer, oo, real
from derive.language import functions as f
from derive.language.binding import subterms, transform
from derive.language.claims import Claim
from derive.language.logic import FORMULAS
from derive.language.terms import number

x, y, n = real("x"), real("y"), integer("n")
w, k = real("w"), integer("k")
LEAVES = [x, y, x, y, n, *(number(Fraction(text)) for text in ("1", "2", "-1", "1/2", "3", "0"))]
EXPONENTS = [*(number(Fraction(text)) for text in ("2", "3", "-1", "-2", "1/2", "3/2")), n, y]
UNARY = [f.exp, f.log, f.sqrt, abs] * 3 + [f.sign, f.sin, f.tanh, f.atan, f.erf, f.gamma]
BINARY = [
    *[lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a / b] * 2,
    *[f.Min, f.Max, lambda a, b: f.Piecewise((a, x > b), (b, True))],
]
FACTS = [
    *[x > 0, y > 0, n >= 1] * 3,
    *[x >= 0, x < 0, x < 1, y < x, y <= 0, n >= 0, x * y > 0, Ne(x, 0), Eq(y, 2 * x), x >= 1],
    *[f.log(x) > 0, abs(y) < 1, 1 / y > 1, f.exp(x) < y],
]

# Each equals t wherever it and t are defined.
VALID = [
    lambda t, u: t + u - u,
    lambda t, u: t * u / u,
    lambda t, u: f.log(f.exp(t + u) / f.exp(u)),
    lambda t, u: f.exp(f.log(t * u) - f.log(abs(u))) * f.sign(u),
    lambda t, u: f.sqrt(t) ** 2,
    lambda t, u: f.sign(t) * f.sqrt(t**2),
    lambda t, u: f.Max(t, u) + f.Min(t, u) - u,
    lambda t, u: ((t + u) ** 2 - (t - u) ** 2) / (4 * u),
    lambda t, u: 1 / (1 / t + u) * (1 + t * u),
    lambda t, u: t ** (n + 1) / t**n,
    lambda t, u: (t**u) ** (1 / u) * f.sqrt(t) / f.sqrt(t),
    lambda t, u: f.Piecewise((t, u > 0), (2 * t - t, True)),
    lambda t, u: t * (f.sin(u) ** 2 + f.cos(u) ** 2),
    lambda t, u: t * (f.erf(u) + f.erfc(u)),
    lambda t, u: f.gamma(t + 1) / f.gamma(t),
    lambda t, u: Sum(t / n + u * (2 * k - n - 1), (k, 1, n)) * n / n,
    lambda t, u: Integral(2 * t * w / u**2, (w, 0, u)) * u / u,
    lambda t, u: Derivative(t * w + u * w * w, w, at=1) - 2 * u,
    lambda t, u: E(Normal(w, u, variance=t), (w - u) * (w - u)),
    lambda t, u: Limit(t + u / w, w, oo),
]
# Each is a mistake that people make, and some are right under some assumptions.
TEMPTING = [
    lambda t, u: f.sqrt(t**2),
    lambda t, u: f.exp(f.log(t**2) / 2),
    lambda t, u: f.sqrt(t * u) ** 2 / abs(u),
    lambda t, u: t * f.sign(u) ** 2,
    lambda t, u: t * 0**u + t * f.sign(u),
    lambda t, u: (t**2) ** u / t ** (2 * u - 1),
    lambda t, u: f.Max(t, u),
    lambda t, u: f.Piecewise((u, Eq(x, Fraction(3, 2))), (t, True)),
    lambda t, u: Sum(t / n, (k, 1, n)),
    lambda t, u: Integral(t / abs(u), (w, 0, u)),
    lambda t, u: E(Normal(w, u, sd=t), (w - u) * (w - u)),
    lambda t, u: t + Fraction(1, 10**30),
    lambda t, u: -t,
    lambda t, u: t / 2,
]
# Each is at least t.
ABOVE = [
    lambda t, u: t + u**2,
    lambda t, u: f.exp(t) - 1,
    lambda t, u: f.Max(t, u),
    lambda t, u: abs(t + u) + abs(u),
    lambda t, u: f.log(f.exp(t) + f.exp(u)),
    lambda t, u: (t**2 + 1) / 2,
    lambda t, u: t + u - 1 - f.log(u),
]


def _larger(terms):
    return (
        st.builds(lambda g, t: g(t), st.sampled_from(UNARY), terms)
        | st.builds(lambda g, a, b: g(a, b), st.sampled_from(BINARY), terms, terms)
        | st.builds(pow, terms, st.sampled_from(EXPONENTS))
    )


TERMS = st.recursive(st.sampled_from(LEAVES), _larger, max_leaves=5)
SMALL_TERMS = st.recursive(st.sampled_from(LEAVES), _larger, max_leaves=2)


def _rewritten(draw, term, rewrites):
    places = [
        part
        for part in subterms(term)
        if part.op not in FORMULAS | {"distribution", "infinity"} and part.free <= {x, y, n}
    ]
    old = draw(st.sampled_from(places))
    new = draw(st.sampled_from(rewrites))(old, draw(SMALL_TERMS))
    return transform(term, lambda part: new if part is old else part)


@st.composite
def claims(draw):
    """A claim, and whether it is sure to be true wherever it is defined."""
    lhs = rhs = draw(TERMS)
    for _ in range(draw(st.integers(1, 2))):
        rhs = _rewritten(draw, rhs, VALID)
    is_true, relation = draw(st.booleans()), draw(st.sampled_from(["=", "=", "<="]))
    if relation == "<=":
        rhs = draw(st.sampled_from(ABOVE))(rhs, draw(SMALL_TERMS))
        relation = relation if is_true else draw(st.sampled_from(["<", "<=", ">="]))
    if not is_true and relation in ("=", "<="):
        rhs = _rewritten(draw, rhs, TEMPTING)
    given = draw(st.lists(st.sampled_from(FACTS), max_size=3, unique_by=id))
    return Claim.of(lhs, relation, rhs, given), is_true
