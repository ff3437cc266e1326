import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.documents.syntax.statements import statements_of
from derive.documents.syntax.vocabulary import ARGUMENTS, TOKENS


def tree(text):
    [statement] = statements_of(text)
    [operand] = statement.operands
    return operand


def shape(text):
    return [" ".join(link.sign for link in statement.links) for statement in statements_of(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a - 2b", "(sum (letter a) (signed - (product (number 2) (letter b))))"),
        (r"\frac12", "(fraction (number 1) (number 2))"),
        ("x^2_i", "(sup (sub (letter x) (letter i)) (number 2))"),
        ("x^2 3", "(product (sup (letter x) (number 2)) (number 3))"),
        (r"\log \Sigma", "(product (function log) (letter Sigma))"),
        ("p(y|m)", "(product (letter p) (bracket () (list | (letter y) (letter m))))"),
        ("|a||b|", "(product (bracket || (letter a)) (bracket || (letter b)))"),
        ("[q||p]", "(bracket [] (list ‖ (letter q) (letter p)))"),
        (r"\left. f \right|_0", "(sub (evaluated (letter f)) (number 0))"),
        (r"{n \choose k}", "(binomial (letter n) (letter k))"),
        (r"t^*", "(sup (letter t) (mark *))"),
    ],
)
def test_a_tree(text, expected):
    assert repr(tree(text)) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("σ² − μ₁·x⁻¹", r"\sigma^2 - \mu_1 \cdot x^{-1}"),
        ("½ 𝔼[x̄] ℝ", r"\frac{1}{2} \mathbb{E}[\bar x] \mathbb R"),
        (r"\left( \Big[ x \Big] \right)\,", "([x])"),
        ("||x||^2", r"\lVert x \rVert^2"),
        (r"E[|X| \,|\, Y]", r"E\left[\left|X\right| \middle| Y\right]"),
        (r"{\rm Var} \underbrace{a+b}_{c}", r"\operatorname{Var} a+b"),
        (r"\left( a \right. \\ & \left. + b \right)", "(a+b)"),
        (r"\boldsymbol{W x}_1", r"{\mathbf W \bm{x}}_1"),
        (
            r"\left\{ \begin{array}{rl} 1, & \text{if } x > 0 \\ 0 \end{array} \right.",
            r"\begin{cases} 1 & \text{if} x>0. \\ 0 \end{cases}",
        ),
    ],
)
def test_two_spellings_are_one(one, other):
    assert tree(one) == tree(other)
    assert tree(one).kind != "unread"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\begin{split} a &= b \\ &\quad + c \\ &\le d \; . \end{split}", ["= <="]),
        (r"a &= b \\ -c &= d", ["=", "="]),
        (r"a &= b & c &= d", ["=", "="]),
        (r"a &= b \quad \text{for } x > 0 \\ &= c", ["= =", ">"]),
        (r"a, b > 0, i = 1, 2, \ldots, n, j = 1", [">", "=", "="]),
        (r"a = b \quad \Rightarrow \quad c = d", ["=", "="]),
        (r"\sum_{i=1}^n x_i \cdot \\ & y < 1", ["<"]),
    ],
)
def test_rows_join_and_part(text, expected):
    assert shape(text) == expected


def test_a_link_keeps_its_place_and_what_it_cites():
    text = r"\label{eq:b} a \overset{\eqref{eq:a}}{=} b"
    [statement] = statements_of(text)
    assert statement.labels == ("eq:b",)
    assert statement.links[0].cited == ("eq:a",)
    assert statement.links[0].start == text.index(r"\overset")


@pytest.mark.parametrize(
    ("row", "cause"),
    [(r"\foo x", r"\foo"), ("(x]", "closed by"), ("(x", "too soon"), ("{" * 99 + "}" * 99, "deep")],
)
def test_one_bad_row_leaves_the_others(row, cause):
    [statement] = statements_of(rf"a &= {row} \\ &= c")
    assert [operand.kind for operand in statement.operands] == ["letter", "unread", "letter"]
    assert cause in statement.operands[1].text


def test_nested_commands_that_each_lack_an_argument_are_read_once():
    assert tree(r"\frac{" * 50 + "}" * 50).kind == "unread"


PIECES = [*TOKENS, *(f"\\{name}" for name in ARGUMENTS)]
PIECES += [*"xy12 σ²̂{{}}", r"\left", r"\right", r"\text", r"\overset", r"\begin{cases}"]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from("{}()|^_x=") | st.characters()))
def test_nothing_makes_it_raise(pieces):
    text = "".join(pieces)
    for statement in statements_of(text):
        assert len(statement.operands) == len(statement.links) + 1
        nodes = (node for operand in statement.operands for node in operand.walk())
        assert all(0 <= node.start <= len(text) for node in nodes)
