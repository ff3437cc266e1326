import time
from contextlib import suppress
from unittest.mock import patch

import pytest

from derive import Sum, exp, indexed, integer, log
from derive.budget import SECOND, OutOfWorkError, at_most, is_exhausted, remaining, spend
from derive.engine.judge import Budgets, judge
from derive.language.claims import Claim
from derive.prover import NoProofError, find_proof

x, k, n = indexed("x"), integer("k"), integer("n")
CLAIM = Claim.of(log(Sum(exp(x[k]), (k, 1, n))), ">=", x[1], [n >= 1])


def test_work_counts_only_inside_the_block_and_against_the_block_round_it():
    with at_most(10):
        with at_most(5):
            spend(5)
            with pytest.raises(OutOfWorkError):
                spend(1)
        assert remaining() == 4
    assert not is_exhausted()


def test_the_processors_clock_is_a_backstop_and_the_walls_is_none():
    with patch("derive.budget.time") as clocks:
        clocks.process_time.return_value, clocks.monotonic.return_value = 10.0, 100.0
        with at_most(SECOND):
            clocks.process_time.return_value, clocks.monotonic.return_value = 13.0, 900.0
            spend(1)
            clocks.process_time.return_value = 15.0
            with pytest.raises(TimeoutError) as stopped:
                spend(1)
    assert not isinstance(stopped.value, OutOfWorkError)


def test_a_search_costs_the_same_whatever_the_caches_hold():
    def cost():
        with at_most(1000 * SECOND), suppress(NoProofError):
            find_proof(CLAIM, time.monotonic() + 120)
            return 1000 * SECOND - remaining()

    assert cost() == cost() > 0


def test_a_spent_budget_is_named_as_such():
    result = judge(CLAIM, 120, Budgets(hopeful=100, blind=100, effort="quick"))
    assert result.verdict == "tested"
    assert "limit of work" in result.reason
