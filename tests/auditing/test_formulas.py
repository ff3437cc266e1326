import numpy as np
import pytest
import sympy

from derive import Chain, InputError, assert_implements, audit, exp, log, real

x = real("x")
SOFTPLUS = Chain(-log(1 / (1 + exp(x)))).eq(log(1 + exp(x)), "the log of a reciprocal")


def test_a_chain_of_ones_own_is_proved_first(only):
    assert audit(lambda x: np.logaddexp(0, x), SOFTPLUS, strict=True).proved
    assert only(audit(lambda x: np.log1p(np.exp(x)), SOFTPLUS), "overflow", "float32")
    assert not audit(lambda x: np.logaddexp(0, -x), SOFTPLUS)


def test_a_false_chain_is_no_reference():
    with pytest.raises(InputError, match="not proved: step 1 is refuted"):
        audit(lambda x: x**2 + 1, Chain((x + 1) ** 2).eq(x**2 + 1, "expand"))


def test_an_expression_is_taken_as_written():
    y = sympy.Symbol("y", positive=True)
    result = audit(lambda y: np.log(y), sympy.log(y))
    assert result.passed
    assert not result.proved
    assert "not proved" in repr(result)


def test_given_narrows_the_inputs():
    assert not audit(lambda x: x, abs(x))
    assert audit(lambda x: x, abs(x), given=[x >= 0])


def test_a_formula_without_arguments():
    assert audit(lambda: np.log(2), log(2))
    assert not audit(lambda: 0.7, log(2))


def test_a_formula_with_a_sum_leaves_the_reduction_free():
    assert audit(lambda mu, s: np.mean((mu**2 + s**2 - 1) / 2 - np.log(s)), "kl_diagonal_normal")


@pytest.mark.parametrize("is_right", [True, False])
def test_a_formula_of_matrices(is_right):
    def mean(f_0, g, a, s):
        return f_0 - np.diag(a) @ s ** (2 if is_right else 1) / 2

    assert audit(mean, "quadratic_mean", dtypes=["float64"]).passed == is_right


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean kl_standard_normal"):
        audit(abs, "kl_standard")


def test_the_assertion_holds_the_findings():
    assert assert_implements(lambda x: np.logaddexp(0, x), SOFTPLUS).passed
    with pytest.raises(AssertionError, match="The sign is wrong"):
        assert_implements(lambda x: -np.logaddexp(0, x), SOFTPLUS)
    with pytest.raises(AssertionError, match="overflows"):
        assert_implements(lambda x: np.log1p(np.exp(x)), SOFTPLUS, strict=True)
