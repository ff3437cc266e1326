import time

from derive import Derivative, Eq, Ne, Piecewise, Sum, exp, indexed, integer
from derive.language.claims import Claim
from derive.prover.search import Search
from derive.prover.tactics.rearranging import single_out_terms
from tests.claims import PATIENCE, assert_not_accepted, assert_proved, goal_for

z, i, j, k, n = indexed("z"), integer("i"), integer("j"), integer("k"), integer("n")
p, q = (exp(z[place]) / Sum(exp(z[k]), (k, 1, n)) for place in (i, j))
WITHIN = [i >= 1, i <= n, j >= 1, j <= n, n >= 1]


def jacobian(sign):
    return Piecewise((p * (1 - p), Eq(i, j)), (sign * p * q, Ne(i, j)))


def test_a_sum_that_comes_back_in_its_own_solution_is_not_rewritten_for_ever():
    claim = Claim.of(Derivative(p, z[j]), "=", jacobian(1), WITHIN)
    goal = goal_for(claim)
    assert single_out_terms(Search(time.monotonic() + PATIENCE), goal) is None


def test_a_side_that_is_given_by_cases_is_proved_by_those_cases():
    assert_proved(Derivative(p, z[j]), "=", jacobian(-1), WITHIN)
    assert_not_accepted(Derivative(p, z[j]), "=", jacobian(1), WITHIN)
