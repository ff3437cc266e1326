from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import derive as d
from derive import (
    KL,
    Density,
    Derivative,
    E,
    ForAll,
    Function,
    Grad,
    Integral,
    Limit,
    Normal,
    Piecewise,
    Sum,
    between,
    define,
    indexed,
    integer,
    log,
    named,
    point,
    real,
)
from derive.language.binding import fresh, substitute
from derive.language.printing import MAX_LENGTH
from derive.language.terms import MAX_DEPTH, Term, as_term, call
from derive.language.text import to_text

a, b, c, x, phi = map(real, ["a", "b", "c", "x", "phi"])
i, n, z, w = integer("i"), integer("n"), point("z"), point("w")
xs, f = indexed("x"), Function("f")
q = Density("q", z, parameters=[phi])


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (c + b - a, "c + b - a"),
        (a - (b - c), "a - (b - c)"),
        (a + -b * c, "a - b·c"),
        (a - -b, "a - (-b)"),
        (a / (b * c), "a/(b·c)"),
        ((-a) ** 2, "(-a)²"),
        (-(a**2), "-a²"),
        ((a**b) ** c, "(a^b)^c"),
        (a * 0.25 + 1e-30, "a·0.25 + 1e-30"),
        (Sum(xs[i], (i, 1, n)) * a, "(Σ_{i=1}^n x[i])·a"),
        (a * Sum(xs[i] + 1, (i, 1, n)), "a·Σ_{i=1}^n (x[i] + 1)"),
        (Grad(E(q, f(z)), phi), "∇_phi E_{q_phi}[f(z)]"),
        (Integral(q(z) * log(q(z)), z), "∫ q_phi(z)·log(q_phi(z)) dz"),
        (Density("p", z, given=[w])(z), "p(z | w)"),
        (E(Normal(x, a, sd=b), x), "E_{x~Normal(a, b²)}[x]"),
        (KL(Normal(x, a, sd=b, name="q"), Normal(x, 0, variance=1)), "KL(q ‖ Normal(0, 1))"),
        (Derivative(Derivative(x**3, x), x), "d²/dx² x³"),
        (Derivative(a * x, x, at=0), "(∂/∂x a·x)|_{x=0}"),
        (Limit(x, x, 0, "+"), "lim_{x→0⁺} x"),
        (Piecewise((x, x > 0), (0, True)), "{x if x > 0; 0 otherwise}"),
        (between(0, x, 1), "0 < x < 1"),
        (((a > 0) | (b > 0)) & (c >= 0), "(a > 0 or b > 0) and c ≥ 0"),
        (ForAll(xs[i] > 0, (i, 1, n)), "x[i] > 0 for all i with 1 ≤ i ≤ n"),
        (named("r", a + b) * define("J", [x], x + 1)(c), "r·J(c)"),
        (call("group", a + b) * call("radicand", c), "(a + b)·c"),
        (call("provided", a, b > 0), "a"),
        (fresh(x, frozenset({x})), "x"),
        (call("hinge", a, b), "hinge(a, b)"),
    ],
)
def test_terms_print_as_written(term, expected):
    assert to_text(term) == expected


def test_typeset_names_follow_the_latex():
    term = real("lam", r"\lambda") / real("sigma2", r"\sigma^2") ** 2 + real("mu_1")
    assert to_text(term) == "lam/sigma2² + mu_1"
    assert to_text(term, typeset=True) == "λ/(σ²)² + μ₁"


def test_nested_expectations_under_one_law_name_their_variables():
    inner, outer = Normal(a, 0, sd=1, name="q"), Normal(b, 0, sd=1, name="q")
    assert to_text(E([outer, inner], a * b)).startswith("E_{b~q}[")


def test_huge_terms_print_briefly():
    term = x
    for _ in range(MAX_DEPTH // 2 - 1):
        term = log(term) + log(term)
    assert len(to_text(term)) <= MAX_LENGTH
    assert to_text(as_term(10**5000)) == "1e5000"
    assert to_text(as_term(10**5000 + 1)) == "1...e5000"


VALUES = {"a": Fraction(3, 7), "b": Fraction(-5, 11), "c": Fraction(13, 2)}
ARITHMETIC = st.recursive(
    st.sampled_from([a, b, c, as_term(-2), as_term(Fraction(2, 3)), as_term(Fraction(-1, 5))]),
    lambda parts: st.one_of(
        st.builds(call, st.sampled_from(["add", "mul", "div"]), parts, parts),
        st.builds(call, st.just("neg"), parts),
        st.builds(call, st.just("pow"), parts, st.just(2)),
    ),
    max_leaves=8,
)


def value(term: Term) -> Fraction:
    if term.op == "number":
        return term.data
    first, last = value(term.args[0]), value(term.args[-1])
    if term.op == "div":
        return first / last
    return {"add": first + last, "mul": first * last, "neg": -first, "pow": first**2}[term.op]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(ARITHMETIC)
def test_python_reads_the_brackets_back_to_the_same_value(term):
    try:
        expected = value(substitute(term, {real(k): as_term(v) for k, v in VALUES.items()}))
    except ZeroDivisionError:
        return
    source = to_text(term).replace("·", "*").replace("²", "**2")
    assert eval(source, dict(VALUES)) == pytest.approx(expected)


def test_two_bound_variables_of_one_name_are_printed_apart():
    row, table = d.integer("i"), d.indexed("w", indices=2)
    column = fresh(row, frozenset({row}))
    law = d.ForAll(d.ForAll(table[row, column] > 0, column), row)
    assert str(law) == "w[i, j] > 0 for all i, j"
    assert str(d.Sum(table[row, row], (row, 1, 2)) + row) == "Σ_{i=1}^2 w[i, i] + i"
