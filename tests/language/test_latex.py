import pytest

from derive import (
    KL,
    Density,
    E,
    Function,
    Grad,
    Integral,
    Normal,
    Sum,
    exp,
    half,
    indexed,
    integer,
    log,
    point,
    real,
    sqrt,
)
from derive.language.latex import to_latex
from derive.language.terms import as_term, call, total

a, b, phi = real("a"), real("b"), real("phi")
i, z, f = integer("i"), point("z"), Function("f")
q, p = Density("q", z, parameters=[phi]), Density("p", z)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (-a * b / 2 - b, r"-\frac{a b}{2} - b"),
        (as_term(2) * 3, r"2 \cdot 3"),
        (2 * half, r"2 \cdot \frac{1}{2}"),
        (a * -b, "a (-b)"),
        ((a / b) ** 2, r"\left(\frac{a}{b}\right)^{2}"),
        (real("v", r"\sigma^2") ** 2, r"(\sigma^{2})^{2}"),
        (real("d", "a-b") * a, r"(a-b)\,a"),
        (log(a) * b, r"(\log a)\,b"),
        (log(a * b), r"\log(a b)"),
        (log(a**2), r"\log a^{2}"),
        (log(a) ** 2, r"(\log a)^{2}"),
        (log((a + b) ** 2), r"\log((a + b)^{2})"),
        (exp(a) * sqrt(b), r"\mathrm{e}^{a} \sqrt{b}"),
        (exp(a / b), r"\exp\!\left(\frac{a}{b}\right)"),
        (Sum(indexed("x")[i] - a, (i, 1, 3)), r"\sum_{i=1}^{3} (x_{i} - a)"),
        (Integral(a, (a, 0, 1)), r"\int_{0}^{1} a\,\mathrm{d}a"),
        (Grad(E(q, f(z)), phi), r"\nabla_{\phi} \mathbb{E}_{q_{\phi}}[f(z)]"),
        (KL(q, p), r"\mathrm{KL}(q_{\phi}\,\|\,p)"),
        (Normal(a, 0, variance=b)(a), r"\mathcal{N}(a; 0, b)"),
        (call("hinge", a), r"\mathrm{hinge}(a)"),
    ],
)
def test_terms_print_as_written(term, expected):
    assert to_latex(term) == expected


def test_a_fraction_too_wide_for_a_line_is_written_flat():
    assert to_latex(total([a] * 40) / b).endswith(" + a) / b")
