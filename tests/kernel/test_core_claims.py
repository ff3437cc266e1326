"""True claims, each beside a near miss, for the operators that every derivation uses."""

import mpmath
import pytest

from derive import (
    Density,
    Derivative,
    E,
    Eq,
    Exponential,
    Family,
    ForAll,
    Function,
    Integral,
    Max,
    Min,
    Ne,
    Normal,
    Piecewise,
    Product,
    Sample,
    Sum,
    dominated,
    exp,
    finite,
    half,
    indexed,
    integer,
    log,
    oo,
    pi,
    point,
    positive,
    real,
    smooth,
    sqrt,
)
from derive.evaluation.balls import enclose
from derive.language.claims import Claim
from derive.language.functions import polygamma
from derive.prover.hints.samples import Samples
from tests.claims import (
    assert_conditional,
    assert_not_accepted,
    assert_proved,
    attempt,
    closed_form,
)

x, y, a, phi, z = real("x"), real("y"), real("a"), real("phi"), point("z")
i, n, v = integer("i"), integer("n"), indexed("v")
f, g, q = Function("f"), Function("g"), Density("q", z, parameters=[phi])
D = Derivative
draws = Sample(Normal(x, a, variance=2), n)

# (left, relation, right, given), and a wrong right side.
PAIRS = [
    ((sqrt(x**2), "=", abs(x)), x),
    ((log(x**2), "=", 2 * log(-x), [x < 0]), 2 * log(x**2)),
    ((log(x * y), "=", log(-x) + log(-y), [x < 0, y < 0]), log(-x) * log(-y)),
    ((sqrt(x * y), "=", sqrt(-x) * sqrt(-y), [x < 0, y < 0]), -sqrt(-x) * sqrt(-y)),
    ((sqrt(8), "=", 2 * sqrt(2)), 2 * sqrt(3)),
    (((x**2) ** half**2, "=", sqrt(abs(x))), abs(x)),
    ((exp(1 / x - 1 / (x + 1)), "=", exp(1 / (x**2 + x)), [x > 0]), exp(1 / x)),
    ((x ** (n + 1), "=", x * x**n, [n >= 0]), x**n),
    ((2 ** (1 - 2 * x), "=", 2 / 4**x), 2 * 4**x),
    (((-1) ** (2 * n + 1), "=", -1), 1),
    ((Max(x, y) + Min(x, y), "=", x + y), 2 * x),
    ((exp(Max(x, 0)), "=", Max(exp(x), 1)), Min(exp(x), 1)),
    ((Piecewise((x**2, Ne(x, 0)), (0, True)), "=", x**2), x),
    ((n, ">=", 1, [n > 0]), 2),
    ((1 / x, "<", 0, [x < 0]), -1),
    ((log(x), "<=", x - 1, [x > 0]), x - 1 - half**40),
    ((exp(x), ">=", 1 + x), 1 + x + x**2 / 2),
    ((exp(x), "<", exp(y), [x < y]), exp(y) - 1),
    ((log(x), "<", log(y), [x > 0, x < y]), log(y) / 2),
    ((exp(pi), ">", 23), 24),
    ((x * y, "=", 6, [Eq(x, 2), Eq(x + y, 5)]), 5),
    ((f(x), "=", f(y), [Eq(x**3, y**3)]), g(y)),
    ((D(x**2, x), "=", 2, [Eq(x, 1)]), 0),
    ((D(abs(x), x), "=", -1, [x < 0]), 1),
    ((D(abs(x) ** 2, x), "=", 2 * x), 2 * abs(x)),
    ((D(D(log(x), x), x), "=", -1 / x**2, [x > 0]), 1 / x**2),
    ((D(x**x, x), "=", x**x * (log(x) + 1), [x > 0]), x**x),
    ((D(f(2 * x), x), "=", 2 * D(f(y), y, at=2 * x), [smooth(f(x), x)]), D(f(y), y, at=2 * x)),
    ((Integral(x**2, (x, a, 0)), "=", -(a**3) / 3), abs(a) ** 3 / 3),
    ((Integral(exp(-a * x**2), x), "=", sqrt(pi / a), [a > 0]), sqrt(2 * pi / a)),
    ((E(Normal(x, a, sd=2), x**4), "=", a**4 + 24 * a**2 + 48), a**4 + 24 * a**2 + 16),
    ((E(Exponential(x, a), x**2), "=", 2 / a**2, [a > 0]), 1 / a**2),
    ((Integral(q(z), z), "=", 1), 0),
    ((E(q, 2 * f(z) + 1), "=", 2 * E(q, f(z)) + 1, [finite(E(q, f(z)))]), 2 * E(q, f(z))),
    ((Sum(1 / n, (i, 1, n)), "=", 1, [n >= 1]), n),
    ((Sum(a * v[i] + 1, (i, 1, n)), "=", a * Sum(v[i], (i, 1, n)) + n, [n >= 0]), a + n),
    ((log(Product(exp(v[i]), (i, 1, n))), "=", Sum(v[i], (i, 1, n)), [n >= 0]), v[n]),
    ((v[2], ">", 0, [ForAll(v[i] > 0, (i, 1, n)), n >= 2]), v[1]),
    ((E(draws, draws[1] * draws[2]), "=", a**2, [n >= 2]), a**2 + 2),
    ((E(draws, Sum(draws[i] ** 2, (i, 1, n))), "=", n * (a**2 + 2), [n >= 1]), n * a**2),
]


@pytest.mark.parametrize(("claim", "wrong"), PAIRS, ids=lambda part: str(part)[:60])
def test_a_claim_and_its_near_miss(claim, wrong):
    assert_proved(*claim)
    assert_not_accepted(*claim[:2], wrong, *claim[3:])


half_law = Family("Half", x, [], 1 / 2 + 0 * x, support=(0, 1))(x)
halves = Sample(half_law, 2)
SOMETIMES_FALSE_OR_UNDEFINED = [
    (x / x, "=", 1),
    (0 * log(x), "=", 0),
    (sqrt(x) ** 2, "=", x),
    (x**n, "=", x * x ** (n - 1), [n >= 0]),
    (Piecewise((1, x > 0)), "=", 1),
    (D(abs(x), x), "=", 1, [x >= 0]),
    (D(sqrt(x) ** 2, x), "=", 1, [x >= 0]),
    (D(Piecewise((x, Ne(x, 0)), (1, True)), x), "=", 1),
    (D(f(x), x), "=", D(f(x), x)),
    (D(f(x), x), "=", 0, [smooth(f(x), x), Eq(f(x), 0)]),
    (Integral(exp(-a * x**2), x), "=", sqrt(pi / abs(a)), [Ne(a, 0)]),
    (Integral(x, x) - Integral(x, x), "=", 0),
    (Integral(1 / x**2, (x, -1, 1)), "=", -2),
    (E(q, f(z)) - E(q, f(z)), "=", 0),
    (E(q, f(z) + g(z)), "=", E(q, f(z)) + E(q, g(z)), [finite(E(q, f(z) + g(z)))]),
    (E(q, f(z)), "=", E(q, f(z)), [finite(E(q, a * f(z)))]),
    (D(E(q, f(z)), phi), "=", Integral(f(z) * D(q(z), phi), z), [q.is_smooth_in(phi)]),
    (
        D(E(q, f(z)), phi),
        "=",
        D(E(q, f(z)), phi),
        [q.is_smooth_in(phi), dominated(E(q, g(z)), phi)],
    ),
    (Sum(1 / n, (i, 1, n)), "=", 1, [n >= 0]),
    (Sum(1, (i, 1, oo)), "=", Sum(1, (i, 1, oo))),
    (v[3], ">", 0, [ForAll(v[i] > 0, (i, 1, n)), n >= 2]),
    (x, ">", 0, [ForAll(exp(y) + 0 * f(y) > 0, y), Ne(x, 1) | (f(log(x)) > 0)]),
    (x, ">=", 1, [x > 0]),
    (f(-1), ">", 0, [ForAll(f(positive("t")) > 0, positive("t"))]),
    (polygamma(1, y + 1 / x), ">", 1 / (y + 1), [x > 0, y > 0, Eq(x * exp(x) + x**3, half**3)]),
    (E(draws, draws[1] * draws[i]), "=", a**2, [i >= 1, i <= n]),
    (E(halves, halves[1]), "=", E(half_law, x)),
]


@pytest.fixture(autouse=True, params=["screened", "unscreened"])
def screen(request, monkeypatch):
    """The samples answer most wrong questions before z3 sees them, which could hide a fault."""
    if request.param == "unscreened":
        monkeypatch.setattr(Samples, "satisfy", lambda self, formulas: False)


@pytest.mark.slow
@pytest.mark.parametrize("claim", SOMETIMES_FALSE_OR_UNDEFINED, ids=lambda claim: str(claim)[:70])
def test_a_trap_is_not_proved(claim):
    theorem = attempt(Claim.of(*claim), patience=5)
    assert theorem is None or theorem.conditions


def test_conditions_say_what_to_assume():
    assert assert_conditional((x**2 - 1) / (x - 1), "=", x + 1) == (Ne(x - 1, 0),)
    assert assert_conditional(exp(log(x)), "=", x) == (x > 0,)


@pytest.mark.parametrize(
    ("integral", "function", "points"),
    [
        (Integral(x**4 * exp(x - 3 * x**2), x), lambda t: t**4 * mpmath.exp(t - 3 * t**2), [-9, 9]),
        (Integral(x**3 * exp(-2 * x), (x, 0, oo)), lambda t: t**3 * mpmath.exp(-2 * t), [0, 60]),
        (Integral(x**5, (x, -1, 3)), lambda t: t**5, [-1, 3]),
    ],
)
def test_the_base_integrals_agree_with_quadrature(integral, function, points):
    expected = mpmath.quad(function, mpmath.linspace(*points, 9))
    assert float(enclose(closed_form(integral), 64)) == pytest.approx(float(expected), rel=1e-12)
