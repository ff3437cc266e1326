import re

import numpy as np
import pytest

import derive
from derive import InputError, emit, parse, prove
from derive.language.claims import declarations


def test_its_symbols_are_those_of_python():
    x, sigma = derive.real("x"), derive.positive("sigma")
    assert parse(r"\log(1 + e^x)", r"x \in \mathbb R") is derive.log(1 + derive.exp(x))
    assert parse(r"$\sigma$", r"\sigma > 0") is sigma
    assert parse(r"\sigma") is derive.real("sigma")  # the custom that σ > 0 is only a guess


@pytest.mark.parametrize(
    ("lhs", "sign", "rhs", "given"),
    [
        (r"\sqrt{x^2}", "=", "x", "x > 0"),
        (r"\sqrt{x^2}", "=", "x", "$x$ is positive"),
        ("p^2", "<=", "p", r"p \in [0, 1]"),
        (r"\sum_{i=1}^n i", "=", r"\frac{n(n+1)}{2}", r"n \in \mathbb N"),
        (
            r"x^\top A x",
            ">=",
            "0",
            [r"A \in \mathbb R^{n \times n}; A \succ 0", r"x \in \mathbb R^n"],
        ),
        ("p^2", "<", "p", "0 < p < 1"),
        ("x", ">", "0", "x > y; y > z; z > 0"),
        ("|x - y|", "=", "x - y", "x > y"),
        ("x", ">", "y", "x > y"),
        ("|i - n|", "=", "n - i", r"i = 1, \ldots, n"),
        ("s^2", "=", "a^2 + 2ab + b^2", "s = a + b"),
    ],
)
def test_what_is_given_travels_with_the_term(lhs, sign, rhs, given):
    assert prove(parse(lhs, given), sign, parse(rhs, given))


def test_nothing_is_assumed_that_was_not_given():
    assert prove(parse(r"\sqrt{\sigma^2}"), "=", parse(r"\sigma")).verdict == "refuted"


def test_a_name_does_not_change_with_its_use():
    assert parse(r"\sum_{i=1}^n i").free == parse("n^2").free


def test_a_range_reaches_the_code_and_the_refuter():
    term = parse(r"\log p - \log(1 - p)", "0 < p < 1")
    assert "p < 1" in emit(term).__doc__
    [(_, value)] = prove(term, "<", 0).witness.point
    assert 0.5 <= value.data < 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"\mathcal L", "L"),
        ("x^{(1)}", "x_1"),
        (r"\bar x", "x_{bar}"),
        (r"\sum_{i=1}^1 x_i", "x_1"),
        ("x_t", "x_{t+0}"),
    ],
)
def test_two_calls_do_not_confuse_their_names(one, other):
    with pytest.raises(InputError, match=r"two symbols|one formula"):
        prove(parse(one), "=", parse(other))


def test_a_relation_is_a_condition():
    assert prove(parse("|x - y|"), "=", parse("x - y"), given=[parse("x > y")])


def test_its_code_takes_the_symbols_in_order_or_by_name():
    term = parse(r"\lambda \sum_{i=1}^n \log x_i", "x_i > 0")
    assert list(map(str, declarations(term))) == ["x[i] > 0 for all i"]
    assert emit(term)(2, [2, 3]) == pytest.approx(2 * np.log(6))
    assert emit(parse("a - b"), ["b", "a"])(1, 5) == 4
    with pytest.raises(InputError, match="only a, b"):
        emit(parse("a - b"), ["a", "c"])


def test_a_guess_at_a_meaning_is_a_warning():
    with pytest.warns(UserWarning, match="σ is the logistic function"):
        parse(r"\sigma(x)")


@pytest.mark.parametrize(
    ("tex", "given", "message"),
    [
        (r"\unheardof x", (), r"\unheardof"),
        (r"1 + \operatorname{swoosh}(x)", (), "swoosh(x)"),
        (r"\|v\|_* + 1", (), "‖v‖_*"),
        (r"\frac{x", (), "cannot read"),
        ("", (), "one formula"),
        ("x $$ and $$ y", (), "one formula"),
        ("a = b = c", (), "two with"),
        ("x", "x is positive", "declares nothing"),
        ("x", r"x > \unheardof", r"\unheardof"),
        ("x", r"x \in \mathbb R^n; \|x\| < 1", "cannot carry"),
        ("x - y", "x + y = 2y", "cannot carry"),
        ("x", "x > y; y^2 = 4", "cannot carry"),
        ("P P", "$P$ is idempotent", "what is said of P"),
        ("f(x)", "$f$ is even", "cannot carry"),
        ("f(x)", "f(x) > 0", "cannot carry"),
        ("x_i", r"x \in [0, 1]^n", "cannot carry"),
        ("Z", r"Z = \int_0^1 e^{-x^2} dx", "cannot carry"),
        (3, (), "as a string"),
        pytest.param("x + " * 9000, (), "characters", id="long"),
    ],
)
def test_what_it_cannot_read_is_named(tex, given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse(tex, given)


def test_a_shift_by_any_whole_number_makes_an_index():
    assert prove(parse("x_t - x_{t+0}"), "=", 0)
    assert prove(parse("x_{t+2}"), "=", parse("x_{t+1+1}"))
