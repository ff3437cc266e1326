"""Verdicts on generated claims, against an independent evaluation at 100 digits.

For a long run: DERIVE_ATTACK_CLAIMS=10000 DERIVE_ATTACK_SEED=1 pytest -s tests/attack
"""

import os
import traceback
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

from derive import InputError
from derive.engine.dispatch import decide_all
from derive.prover.hints.samples import Samples
from tests.attack.referee import Unsure, judge, mp, value_of
from tests.attack.strategies import claims, n, x, y
from tests.claims import search

pytestmark = pytest.mark.slow

COUNT = int(os.environ.get("DERIVE_ATTACK_CLAIMS", 100))
SEED = int(os.environ.get("DERIVE_ATTACK_SEED", 0))
POINTS = [
    {x: mp.mpf(a), y: mp.mpf(b), n: mp.mpf(c)}
    for a, b, c in product((0, 1, -1, 0.375, 1.5, -2.25), (0, 1, -2, 0.75, 3), (0, 1, 2, -3))
]


def outcomes_of(claim):
    used = claim.formula.free.union(*(fact.free for fact in claim.given))
    points = {tuple(point[symbol] for symbol in used): point for point in POINTS}
    return Counter(judge(claim, point) for point in points.values())


def verdict_after_checking(claim, is_true):
    outcomes = outcomes_of(claim)
    assert not (is_true and outcomes["fails"]), "a rewrite that is taken for valid is not"
    # The kernel alone, and without its samples: they and the refuter would hide its faults.
    with patch.object(Samples, "satisfy", return_value=False), suppress(TimeoutError):
        theorem = search(claim, patience=0.3)
        if theorem is not None and not theorem.conditions:
            assert not outcomes["fails"] and not outcomes["undefined"]
    [result] = decide_all([claim], timeout=2)
    if isinstance(result, InputError):
        assert outcomes.keys() <= {"excluded", "unsure"}
        return "contradictory"
    if result.verdict in ("proved", "conditional"):
        # A sign condition may leave out points at which the claim is defined, and false.
        assert not outcomes_of(replace(claim, given=(*claim.given, *result.conditions)))["fails"]
    if result.verdict == "refuted" and result.witness is None:
        assert not outcomes["holds"] and not outcomes["fails"]
    elif result.verdict == "refuted":
        assert not is_true
        assert _at_witness(claim, result.witness) in ("fails", "unsure")
    return str(result.verdict)


def _at_witness(claim, witness):
    try:
        point = {symbol: value_of(value, {}) for symbol, value in witness.point}
    except Unsure:
        return "unsure"
    is_tiny = any(0 < abs(value) < 1e-6 for value in point.values())
    return "unsure" if is_tiny else judge(claim, POINTS[0] | point)


def test_no_false_claim_is_accepted_and_no_true_one_refuted():
    tally, faults = Counter(), []

    @seed(SEED)
    @settings(
        max_examples=COUNT,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(claims())
    def check(case):
        try:
            tally[verdict_after_checking(*case)] += 1
        except Exception as error:  # a long run should show every fault, and not just its first
            faults.append((case, error))
            traceback.print_exc()

    check()
    print(dict(tally), *faults, sep="\n")
    assert not faults
    assert all(tally[verdict] for verdict in ("proved", "conditional", "refuted"))
