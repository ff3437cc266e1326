"""A formula is read as it is printed, or not at all."""

import random

import pytest

from derive.documents.syntax.statements import statements_of


def said(text):
    return [
        (statement.lead, [link.sign for link in statement.links], statement.operands)
        for statement in statements_of(text)
    ]


def causes(text):
    operands = (operand for statement in statements_of(text) for operand in statement.operands)
    return [operand.text for operand in operands if operand.kind == "unread"]


ALIKE = [
    # Numbers
    (r"60\,000 + 65 536 + 1{,}000 + 1,000,000", "60000 + 65536 + 1000 + 1000000"),
    (r"1\ 234~567.5 + 3.141\,592\,6 + 12{,}345", "1234567.5 + 3.1415926 + 12345"),
    (r"\log_2 256 + x^2 100 + \frac12 100", r"\log_{2}{256} + x^{2}100 + \frac{1}{2}100"),
    ("12 : 4 = 3", "12 / 4 = 3"),
    (r"x = (12 + 4) : \frac12 = 32", r"x = (12 + 4) / \frac12 = 32"),
    ("3:2 = 6:4", "3/2 = 6/4"),
    ("2½ √25", r"2\frac12 \sqrt{25}"),
    ("i = 1,2,3, j = 0,1", r"i = 1, 2, 3 \quad j = 0, 1"),
    # Braces and what wraps
    (r"x - {\color{red} y + 1}", "x - y + 1"),
    (r"x^2 {\color[rgb]{1,0,0} + 2x} + 1", "x^2 + 2x + 1"),
    (r"2 \textcolor{red}{a + b} - \boxed{c + d} - \cancel{e + f}", "2a + b - c + d - e + f"),
    (r"2 \underbrace{a + b}_\text{sum} \overbrace{c}^{=0} \cancelto{0}{d}", "2a + b c d"),
    (r"\underset{\text{sum}}{\underbrace{a + b}} - \mathbf{x + y}", r"a + b - \bm x + \bm y"),
    (r"{a + b}^2 + x^\textcolor{red}{a + b}", "a + b^2 + x^{a + b}"),
    (r"{\color{blue} a {=} b}", "a = b"),
    (r"2 {a + b \over c} \mathbb{E}{}_q", r"2 \frac{a + b}{c} \mathbb{E}_q"),
    (r"\begin{aligned}[b] a &= b \displaybreak[0] \\*[2\jot] &= c \end{aligned}", "a = b = c"),
    (r"\begin{aligned} [a, b] &= c \end{aligned}", "[a, b] = c"),
    # Spellings
    ("ε ϵ φ ϕ 𝜖", r"\varepsilon \epsilon \varphi \phi \epsilon"),
    (r"p(x \lvert y) \lvert z \rvert q(a \rvert b)", r"p(x \mid y) |z| q(a \mid b)"),
    (r"D(p \mid\mid q) + \parallel w \parallel^2", r"D(p \| q) + \|w\|^2"),
    (r"f \bigg\rvert_{w=4}", r"\left. f \right|_{w=4}"),
    (r"s^{'} + s^{\prime\prime} + x'_i + y^{\prime 2}", "s' + s'' + x_i' + y'^2"),
    (r"\intop_0^1 \mathop{\mathrm{arg\,min}}_w", r"\int_0^1 \underset{w}{argmin}"),
    (r"w : = v", r"w \coloneqq v"),
    (
        r"f = \left\{ \begin{aligned} 1 & \text{ if $x > 0$} \\ 0 \end{aligned} \right.",
        r"f = \begin{cases} 1 & \text{if } x > 0 \\ 0 \end{cases}",
    ),
    # Rows
    (r"a &= b = \\ &= c - \\ &- d \cdot \\ &\cdot e", r"a = b = c - d \cdot e"),
    (r"a &= b \\ &\vdots \\ &= c \\ &\vdotswithin{=} \\ &= d", "a = b = c = d"),
    (r"a &= (b - \\ & - c)", "a = (b - c)"),
    (r"\left. \begin{aligned} a &= b \\ c &= d \end{aligned} \right\}", r"a = b \\ c = d"),
    (r"a &= \Big( b \\ &\quad + c \Big) \\ &= d", "a = (b + c) = d"),
    (r"a &= b \\ &\text{(by symmetry)} \\ &= c \quad \checkmark", "a = b = c"),
    (r"a &= b \\ \text{by symmetry} &= c", "a = b = c"),
    (r"a &= b && \text{Jensen} \\ &= c \; (\text{by parts})", "a = b = c"),
    (r"a = b \quad \text{by symmetry} \quad = c", "a = b = c"),
    (r"a = b \hspace{2em} c = d \;\;\;\; e = f", r"a = b \\ c = d \\ e = f"),
    (r"& a = b \\ & -c \le d", r"a = b \\ -c \le d"),
    (r"a &= b & -c &= d", r"a = b \\ -c = d"),
    (r"a = b \\ + c = d", "a = b + c = d"),
    (r"a &= b \\ &\Downarrow \\ c &= d", r"a = b \implies c = d"),
    (r"a &= b \\ \rightarrow c &= d", r"a = b \implies c = d"),
    (r"a &= b \quad \text{where} \\ c &= d", r"a = b \text{ where } c = d"),
    (r"a \\ s.t. \quad b = c", r"a \text{ s.t. } b = c"),
    (
        r"\begin{array}{rcl} a &=& \begin{pmatrix} 1 \\ 2 \end{pmatrix} \\ &=& c \end{array}",
        r"a = \begin{pmatrix} 1 \\ 2 \end{pmatrix} = c",
    ),
    (r"\begin{cases} a = b \\ c = d \end{cases}", r"a = b \\ c = d"),
]


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_what_prints_alike_reads_alike(one, other):
    assert said(one) == said(other)
    assert not causes(one)


@pytest.mark.parametrize("name", ["epsilon", "theta", "phi", "rho", "sigma", "pi", "kappa", "Phi"])
def test_a_variant_is_another_letter(name):
    assert said(f"\\{name}") != said(f"\\var{name}")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (r"2\frac12", "mixed"),
        (r"12\,\tfrac{3}{4}", "mixed"),
        (r"2\frac{x}{2}", "product"),
        (r"2.5\frac12", "product"),
        (r"2 \cdot \frac12", "product"),
        (r"x^2\frac12", "product"),
    ],
)
def test_only_whole_numbers_make_a_mixed_one(text, kind):
    assert statements_of(text)[0].operands[0].kind == kind


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2 3", "not one number"),
        (r"1\,00", "not one number"),
        ("1 1/2", "not one number"),
        ("1.000.000", "not one number"),
        (r"2 \\ & 3", "side by side"),
        ("0,5", "decimal comma"),
        ("0,1 + 0,1", "decimal comma"),
        ("0{,}125", "decimal comma"),
        ("3{,}142", "decimal comma"),
        ("65,536", "decimal comma"),
        (r"\frac{0,5}{2}", "decimal comma"),
        (r"(1 + 0,5) y", "decimal comma"),
        (r"\sin 30^\circ", "degrees"),
        ("90°", "degrees"),
        (r"0.\overline{3}", "point"),
        (r"0.1\bar6", "repeats"),
        (r"0.333\ldots", "repeats"),
        ("a.b", "point"),
        ("2 . 3", "point"),
        (r"a \quad (b + c)", "wide space"),
        ("1e-3", "power of ten"),
        ("2^10", "one character"),
        ("y^-1", "one character"),
        ("6y : 3", "quotient"),
        ("1:2:3", "ratio"),
        (r"3 \pmod 5", "modulo"),
        (r"3 \quad (\text{mod } 5)", "modulo"),
        (r"a \quad b", "wide space"),
        (r"[a \quad b]", "wide space"),
        (r"\foo{a = b} + c", r"\foo"),
    ],
)
def test_what_could_be_misread_is_unread(text, cause):
    [statement] = statements_of(f"x = {text}")
    assert [operand.kind for operand in statement.operands] == ["letter", "unread"]
    assert cause in statement.operands[1].text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"f : X \to Y", [("", ""), ("", "to")]),
        (r"H_0 : \mu = 0", [("", ""), ("", "=")]),
        (r"n = 1: 1 = 1^2", [("", "="), ("", "=")]),
        (r"x_{1:T} = y", [("", "=")]),
        (r"\text{KL term} &= a + \text{the rest}", [("", "=")]),
        (r"a = b \text{ und } c = d", [("", "="), ("und", "=")]),
        (r"a &= b \\ &\text{since } x > 0 \\ &= c", [("", "= ="), ("since", ">")]),
        (r"a &= b \\ \text{where } f &= g \\ &= h", [("", "="), ("where", "= =")]),
        (r"a &= b \quad \text{for all $x > 0$} \\ &\to 0", [("", "= to"), ("for all", ">")]),
        (r"g: a &= b \\ &= c", [("", ""), ("", "= =")]),
        (r"a &= (b \\ c &= d", [("", "="), ("", "=")]),
        (r"& a \\ &= b, \\ & c \\ &= d", [("", "="), ("", "=")]),
        (r"& a \\ &= b \\ & c \\ &= d", [("", "= =")]),
    ],
)
def test_statements_keep_their_leads(text, expected):
    assert [(lead, " ".join(signs)) for lead, signs, _ in said(text)] == expected


def test_a_row_that_may_open_a_second_chain_is_no_factor():
    assert causes(r"& a \\ &= b \\ & c \\ &= d")
    assert not causes(r"& a \\ &= b \\ &\quad c \\ &= d")


def test_a_step_cites_what_its_remark_does():
    [statement, *_] = statements_of(
        r"a &= b && \text{by \eqref{x}} \\ &= c \quad \text{by } (3) \\ &= d \quad (4) \\"
        r"& \text{using \cref{y,z}} \\ &= e \tag{by \ref{w}} \\ &= f(0)"
    )
    assert [link.cited for link in statement.links] == [("x",), ("3",), (), ("y", "z", "w"), ()]


SPACES = r"\, \; \! ~ {} \displaystyle \color{red} \phantom{x+1} \hspace{1pt} \mkern-3mu \nonumber"
WRAPPERS = r"{#} {\color{red}#} \textcolor{blue}{#} \boxed{#} \cancel{#} \smash[b]{#} {\small#}"
WRAPPERS += r" \underbrace{#}_{n=1} \overbrace{#}^\text{a} \mathclap{#}"


def formula(chance, depth):
    """As a list of pieces, where a list within it is an argument or a bracket's content."""
    pieces = []
    for number in range(chance.randint(1, 3)):
        pieces += [chance.choice(["+", "-", r"\cdot"])] * bool(number)
        pieces.append(chance.choice(["x", r"\alpha", "12", r"\log y", r"\sum_i z_i"]))
        if depth:
            form = chance.choice([r"\frac{#}{#}", "(#)", "e^{#}", r"\sqrt{#}", r"p[#\mid #]"])
            pieces.append([form, *(formula(chance, depth - 1) for _ in range(form.count("#")))])
    return pieces


def written(pieces, chance=None):
    """With layout strewn over it, if there is a source of chance."""
    parts = []
    for piece in pieces:
        if isinstance(piece, list):
            piece, *contents = piece
            if chance and piece == "(#)":
                piece = chance.choice([r"\left(#\right)", r"\Bigl(#\Bigr)"])
            for content in contents:
                piece = piece.replace("#", written(content, chance), 1)
        parts.append(piece + (f" {chance.choice(SPACES.split())}" if chance else ""))
    if chance:
        first, last = sorted(chance.sample(range(len(parts) + 1), 2))
        inner = " ".join(["", *parts[first:last]])
        parts[first:last] = [chance.choice(WRAPPERS.split()).replace("#", inner)]
    return " ".join(parts)


def test_layout_never_changes_a_tree():
    chance = random.Random(0)
    for _ in range(200):
        pieces = [*formula(chance, 2), "=", *formula(chance, 1), r"\le", *formula(chance, 0)]
        plain, laid_out = written(pieces), written(pieces, chance)
        assert not causes(plain)
        assert said(laid_out) == said(plain), laid_out
