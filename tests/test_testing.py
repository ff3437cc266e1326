import pytest

from derive import Chain, Derivation, InputError, assert_proved, log, real

x = real("x")
square = Chain((x + 1) ** 2).eq(x**2 + 2 * x + 1)


def test_it_returns_what_is_proved():
    assert assert_proved(log(x), "<=", x - 1, given=[x > 0]).verdict == "proved"
    assert assert_proved(square).chain is square
    assert assert_proved(Derivation("square", "A square", [square])).verdict == "proved"


@pytest.mark.parametrize(
    ("arguments", "explanation"),
    [
        ((x**2, ">", 0), "False at x = 0: the left side is 0 and the right side is 0"),
        ((x / x, "=", 1), "Holds provided x ≠ 0"),
        ((square.eq(x**2 + 1, "a slip"),), "refuted: a slip"),
        ((Chain(x),), "the chain has no steps"),
    ],
)
def test_anything_short_of_proved_fails_and_says_why(arguments, explanation):
    with pytest.raises(AssertionError, match=explanation):
        assert_proved(*arguments)


def test_assumptions_beside_a_chain_are_not_dropped_in_silence():
    with pytest.raises(InputError, match="holds its own assumptions"):
        assert_proved(square, given=[x > 0])
