from fractions import Fraction

import pytest

from derive import E, Grad, Uniform, log, prove, real
from derive.catalogue.log_derivative import hypotheses, score
from tests.claims import assert_conditional, assert_refuted


@pytest.mark.parametrize("dropped", hypotheses, ids=str)
def test_each_hypothesis_comes_back_as_a_condition(dropped):
    given = [fact for fact in hypotheses if fact is not dropped]
    assert len(assert_conditional(score.start, "=", score.end, given)) == 1


def test_without_hypotheses_it_is_conditional():
    assert prove(score.start, "=", score.end, timeout=120).verdict == "conditional"


def test_a_moving_support_refutes_it():
    x, phi = real("x"), real("phi")
    q = Uniform(x, 0, phi)
    result = assert_refuted(Grad(E(q, x), phi), "=", E(q, x * Grad(log(q(x)), phi)), [phi > 0])
    assert (Fraction(result.witness.lhs), Fraction(result.witness.rhs)) == (0.5, -0.5)
