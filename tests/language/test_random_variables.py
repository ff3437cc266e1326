import pytest

from derive import (
    Chain,
    Cov,
    E,
    Eq,
    Function,
    InputError,
    Normal,
    Var,
    check_chain,
    prove,
    random_variable,
    real,
)

x, y, X = real("x"), real("y"), random_variable("X")


@pytest.mark.parametrize(
    ("lhs", "rhs", "given"),
    [
        (E(x * y), E(x) * E(y), []),
        (Var(x), 0, []),
        (Cov(x, y), 1, []),
        (E(Function("f")(x)), 0, []),
        (x, 0, [Eq(E(x), 0)]),
        (E(Normal(y, 0, sd=1), y) + E(x), x, []),
    ],
)
def test_an_expectation_needs_a_law_or_a_random_variable(lhs, rhs, given):
    with pytest.raises(InputError, match=r'declare random_variable\("[xy]"\)'):
        prove(lhs, "=", rhs, given)
    chain = Chain(lhs, given).eq(rhs)
    with pytest.raises(InputError, match="nothing is random"):
        check_chain(chain)


def test_a_constant_has_a_mean_beside_a_random_variable():
    assert prove(E(X - X + x), "=", E(x), timeout=120).verdict == "proved"
    assert check_chain(Chain(E(X - X + x)).eq(E(x)).eq(x), timeout=120).verdict == "proved"
