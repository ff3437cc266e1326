from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.decide import decide
from derive.language.claims import Claim
from derive.language.terms import Term
from derive.notes.formats import blocks_of
from derive.notes.meaning import MisfitError, Page
from derive.notes.syntax import UnreadError


def page_of(text):
    return Page(blocks_of(Path("note.md"), text.encode()))


def readings(formula, context=""):
    page = page_of(f"{context}\n\n$${formula}$$\n")
    return page.readings(page.entries[-1])


def read(formula, context=""):
    return repr(readings(formula, context)[0].terms[0])


def facts(formula, context):
    return {repr(fact) for fact in readings(formula, context)[0].facts}


def is_accepted(reading):
    verdict = decide(Claim.of(reading.terms[0], "=", reading.terms[1], reading.facts), 5).verdict
    return verdict in ("proved", "conditional")


@pytest.mark.parametrize(
    ("formula", "meaning"),
    [
        (r"\log 2\pi s^2 + 1", "log(2·π·s²) + 1"),
        (r"\ln y \cdot x", "log(y)·x"),
        (r"\log x \log y", "log(x)·log(y)"),
        (r"\tanh^2 u", "tanh(u)²"),
        (r"\log_2 x", "log(x)/log(2)"),
        (r"p(1-p)", "p·(1 - p)"),
        (r"\sum_{i=1}^n x_i - m_i + c", "Σ_{i=1}^n (x[i] - m[i]) + c"),
        (r"\sum_{i=1}^n \sum_{j=1}^m a_{ij}", "Σ_{i=1}^n Σ_{j=1}^m a[i, j]"),
        (r"x_1^2 + x_2^2 + \dots + x_n^2", "Σ_{ι=1}^n x[ι]²"),
        (r"\int_0^1 x + 1 \, dx", "∫_0^1 (x + 1) dx"),
        (r"\int_1^2 \frac{dx}{x}", "∫_1^2 1/x dx"),
        (r"\left[ x^2 \right]_a^b", "b² - a²"),
        (r"\sum_{i=1}^n -2 x_i", "Σ_{i=1}^n (-1·2·x[i])"),
        (r"2 \cdot -\log x", "2·(-1)·log(x)"),
        (r"\underbrace{x}_\textrm{> 0} + 1", "x + 1"),
        (r"tr(A^T A) + t r", "tr(Aᵀ·A) + t·r"),
        (r"\frac{d_1}{d_2}", "d_1/d_2"),
        (r"x^{(1)} x^{2}", "x^(1)·x²"),
        (r"\hat{\beta_1} - \hat\beta_1", "β̂_1 - β̂_1"),
        (r"|x| + \det(A^T A) + |A^T A|", "|x| + det(Aᵀ·A) + det(Aᵀ·A)"),
        (r"x^T y \, x^T z", "xᵀ·y·xᵀ·z"),
    ],
)
def test_notation(formula, meaning):
    assert read(formula) == meaning


def test_dots_that_do_not_count_in_ones_are_no_sum():
    [reading] = readings(r"1 + 3 + \dots + n")
    assert reading.opaque == {reading.terms[0]}


def test_a_doubtful_scope_gives_both_readings():
    found = [repr(reading.terms[0]) for reading in readings(r"a/2b")]
    assert found == ["a/(2·b)", "(a/2)·b"]


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        (r"Let $x \in (0, 1]$.", {"0 < x", "x ≤ 1"}),
        (r"Let $w, x > 0$.", {"x > 0"}),
        (r"Let $x > 0$. Now let $x < 0$.", {"x < 0"}),
        (r"Let $x$ be a positive integer.", {"x > 0"}),
        (r"If $x > 0$, that is all.", set()),
        (r"Either $x > 1$ or $x < 0$.", set()),
        (r"Here $x$ is not positive.", set()),
        (r"<!-- derive: x \ge 2 -->", {"x ≥ 2"}),
    ],
)
def test_declarations(context, expected):
    assert facts("x + 1 = 1 + x", context) == expected


def test_where_speaks_of_the_formula_before_it():
    page = page_of("$$\\sqrt{x^2} = x$$\n\nwhere $x > 0$.")
    assert [entry.is_declaration for entry in page.entries] == [False, True]
    assert repr(page.readings(page.entries[0])[0].facts) == "(x > 0,)"


def test_a_theorem_does_not_define_a_function_for_its_proof():
    context = "Theorem: Let $a > 0$. Then $$F(x) = a x.$$ Proof: we have"
    assert readings("F(2) = 2a", context)[0].terms[0].op == "apply"
    assert readings("F(2) = 2a", "Let $F(x) = a x$.")[0].terms[0].op == "named"


def test_a_second_equation_for_a_function_is_a_step():
    page = page_of("Let $f(x) = (x+1)^2$. Expanding, $f(x) = x^2 + 2x + 1$.")
    assert list(map(page.function_defined_by, page.entries)) == [True, False]


NORMALS = r"Let $X \sim N(0, 1)$ and $Y \sim N(0, 1)$"
SQUARE = r"Let $A, B \in \mathbb{R}^{n \times n}$"


@pytest.mark.parametrize(
    ("context", "right", "wrong"),
    [
        (f"{SQUARE}.", r"(AB)^T = B^T A^T", "AB = BA"),
        (
            "",
            r"(A \otimes B)^T C^T = (C (A \otimes B))^T",
            r"(A \otimes B)^T C = C (A \otimes B)^T",
        ),
        ("", r"E[aX + b] = a E[X] + b", "E[XY] = E[X] E[Y]"),
        (f"{NORMALS}.", r"E[X + Y] = 0", "E[XY] = 0"),
        (f"{NORMALS} be independent.", r"\mathrm{Var}(X - Y) = 2", r"\mathrm{Var}(X - Y) = 0"),
        ("Let $y = x^2$.", r"\frac{d}{dx} (x y) = 3x^2", r"\frac{d}{dx} (x y) = y"),
        (
            "",
            r"\sum_{i=1}^n 2 \max_u g(u, i) = 2 \sum_{i=1}^n \max_u g(u, i)",
            r"\sum_{i=1}^n \max_u g(u, i) = n \max_u g(u, i)",
        ),
        ("", r"\int_S 2 x^2 dx = 2 \int_S x^2 dx", r"\int_S e^{-x^2} dx = \sqrt{\pi}"),
        ("", "p(x, z) = p(x | z) p(z)", "p(x, z) = p(x) p(z)"),
        ("", r"\int x \, dx = x^2/2 + C", r"\int x \, dx = x^2 + C"),
        (
            "",
            r"\frac{\partial}{\partial \sigma^2} \log \sigma = \frac{1}{2\sigma^2}",
            r"\frac{\partial}{\partial \sigma^2} \log \sigma = \frac{1}{\sigma}",
        ),
        (r"Let $Y \sim \mathrm{Gamma}(a, b)$ with scale $b$.", "E[Y] = a b", "E[Y] = a / b"),
        (
            r"Let $X_1, \dots, X_n$ be i.i.d. with mean $m$ and variance $v$.",
            r"\mathrm{Var}(\sum_{i=1}^n X_i) = n v",
            r"\mathrm{Var}(\sum_{i=1}^n X_i) = n^2 v",
        ),
    ],
)
def test_a_right_step_holds_and_its_near_miss_holds_under_no_reading(context, right, wrong):
    assert any(map(is_accepted, readings(right, context)))
    assert not any(map(is_accepted, readings(wrong, context)))


def test_the_gamma_law_takes_a_rate_or_a_scale_unless_the_page_says():
    found = readings("E[Y]", r"Let $Y \sim \mathrm{Gamma}(a, b)$.")
    assert [repr(reading.terms[0]) for reading in found if not reading.is_weaker] == [
        "E_{Y~Gamma(a, b)}[Y]",
        "E_{Y~Gamma(a, 1/b)}[Y]",
    ]


def test_only_declared_shapes_can_be_said_not_to_fit():
    context = r"Let $A \in \mathbb{R}^{m \times k}$ and $b \in \mathbb{R}^m$."
    assert isinstance(readings("A b = b", context)[0].terms[0], MisfitError)
    assert isinstance(readings("A^T A b = b")[0].terms[0], Term)


def test_an_unread_operand_leaves_the_others():
    left, right = readings(r"x + 1 = \unknown{x}")[0].terms
    assert repr(left) == "x + 1"
    assert isinstance(right, UnreadError)


_ATOMS = r"x y i n X A I e d p q 1 0 0.25 \sigma \dots \infty \cdot \mathbf{x} \bar{x} x_i 1_n"
_FORMS = [
    *("#+#", "#-#", "# #", "#/#", "#^{#}", "#_{#}", "#(#)", "#(#,#)", "#(#|#)", "(#)^T", "|#|"),
    *("#'", "#!", "[#]_{#}^{#}", "E[#]", "E_{#}[#]", "E[#|#]", "H(#)", "I(#;#)", "P(#<#)"),
    *(r"\sum_{#} #", r"\sum_{#=#}^{#} #", r"\prod_{# \in #} #", r"\int # d#", r"\int_{#}^{#} #"),
    *(r"\frac{d#}{d#}", r"\nabla_{#} #", r"\nabla #", r"\log #", r"\lim_{# \to #} #", r"\|#\|^2"),
    *(r"\mathcal{N}(#,#)", r"\mathcal{N}(#;#,#)", r"\mathrm{KL}(# \| #)", r"\mathrm{Var}(#)"),
    *(r"\begin{cases} # & # > # \end{cases}", r"\begin{pmatrix} # & # \end{pmatrix}", "#,#"),
]


@st.composite
def _filled(draw, parts):
    first, *rest = draw(st.sampled_from(_FORMS)).split("#")
    return first + "".join(f" {draw(parts)} {piece}" for piece in rest)


_FORMULAS = st.recursive(st.sampled_from(_ATOMS.split()), _filled, max_leaves=8)
_STATEMENTS = st.tuples(_FORMULAS, st.sampled_from(["=", "=", ">", r"\sim", r"\in"]), _FORMULAS)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(_STATEMENTS, min_size=1, max_size=3))
def test_any_formula_has_a_reading(statements):
    page = page_of("\n\n".join(f"Let $${' '.join(parts)}$$" for parts in statements))
    for entry in page.entries:
        found = page.readings(entry)
        assert 1 <= len(found) <= 4
        assert all(len(reading.terms) == len(entry.statement.operands) for reading in found)
