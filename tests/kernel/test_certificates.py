"""A certificate is checked by its hints alone, and no hint can make a false claim pass."""

import pickle
import subprocess
import sys
import time
from dataclasses import replace
from functools import cache
from itertools import chain, product

import pytest

from derive import (
    KL,
    ForAll,
    Function,
    Integral,
    Ne,
    Normal,
    Piecewise,
    Sum,
    exp,
    integer,
    log,
    oo,
    positive,
    real,
)
from derive.evidence import RULES as EXPLAINED
from derive.kernel import Theorem, verify
from derive.kernel.algebra.poly import read
from derive.kernel.integrals.intervals import cut
from derive.kernel.integrals.ranges import CLOSED_FORMS, CONVERGENCE_TESTS
from derive.kernel.proofs import Guide, Proof, RejectedError
from derive.kernel.rules import RULES
from derive.kernel.scope import Scope
from derive.kernel.signs.arguments import WAYS
from derive.kernel.signs.entailment import entails, normal
from derive.language.claims import Claim
from derive.language.logic import is_integer
from derive.language.terms import ONE, ZERO, half, number
from derive.prover import certify, find_proof, scope_of
from derive.prover.hints.signs import looks_false
from tests.claims import PATIENCE

x, y, s, k, n = real("x"), real("y"), positive("s"), integer("k"), integer("n")
kl = KL(Normal(x, y, sd=s), Normal(x, 0, sd=1))
CLAIMS = [
    Claim.of(kl, "=", (y**2 + s**2 - 1) / 2 - log(s)),
    Claim.of(Integral(abs(x) / (1 + x**2) ** 2, x), "=", 1),
    Claim.of(Sum(k * y**k, (k, 0, oo)), "=", y / (1 - y) ** 2, [y > -1, y < 1]),
    Claim.of(x**2 + y**2 + 1, ">", x * y),
]


@cache
def stored(claim):
    return certificate(claim)


def certificate(claim):
    return find_proof(claim, time.monotonic() + PATIENCE)


@pytest.mark.parametrize("claim", CLAIMS, ids=range(len(CLAIMS)))
def test_the_hints_are_needed_and_serve_no_false_claim(claim):
    proof = certificate(claim)
    assert not verify(claim, proof).conditions
    with pytest.raises(RejectedError):
        verify(claim, replace(proof, hints={}))
    with pytest.raises(RejectedError):
        verify(replace(claim, rhs=claim.rhs + 1), proof)


CHECKER = """
import pickle, sys, time
from derive.kernel import verify

def read_a_clock(*_):
    raise AssertionError("the kernel read a clock")

certificates = pickle.load(sys.stdin.buffer)
import z3
time.monotonic = time.process_time = time.time = time.perf_counter = read_a_clock
assert all(not verify(*pair).conditions for pair in certificates)
print(*{"derive.prover", "derive.refuter", "numpy", "sympy", "mpmath"} & sys.modules.keys())
"""


def test_another_process_checks_certificates_with_no_search_clock_or_floats():
    pickled = pickle.dumps([(claim, certificate(claim)) for claim in CLAIMS])
    run = subprocess.run([sys.executable, "-c", CHECKER], input=pickled, capture_output=True)
    assert run.returncode == 0 and not run.stdout.strip(), run


def test_missing_hints_are_completed_and_then_checked():
    assert certify(CLAIMS[0], Proof("arithmetic")).claim is CLAIMS[0]


def test_only_the_kernel_makes_a_theorem():
    theorem = certify(CLAIMS[0], Proof("arithmetic"))
    with pytest.raises(TypeError):
        Theorem(CLAIMS[1], theorem.proof, (), (), (), object())
    with pytest.raises((TypeError, ValueError)):
        replace(theorem, claim=CLAIMS[1])


def test_a_theorem_names_what_it_used():
    rules = [set(certify(claim, certificate(claim)).rules) for claim in CLAIMS]
    assert {"table", "linearity"} <= rules[0] and "z3" not in rules[0]
    assert "additivity" in rules[1]
    assert "z3" in rules[3] and "table" not in rules[3]


def test_every_rule_is_explained():
    assert {*RULES, *WAYS, *CLOSED_FORMS, *CONVERGENCE_TESTS} <= EXPLAINED.keys()


class Insistent(Guide):
    """It gives these hints, whatever it is asked."""

    def suggest(self, question, context):
        return self.hints


def told(facts, *hints):
    return Scope(Insistent(hints)).anew(facts)


@pytest.mark.parametrize(
    "hint",
    [
        (),
        None,
        "factoring",
        ([],),
        ("no such way",),
        ("z3", 1),
        ("z3", (x,), (x,)),
        ("adding bounds",),
        ("adding bounds", 1, x),
        ("additivity", "half"),
        ("table",),
        ("table", (ONE, "Gaussian integral", (1, 2), ())),
        ("substitution", x),
        ("change of index", 1, None),
    ],
    ids=str,
)
def test_a_malformed_hint_leaves_its_question_open(hint):
    for claim in CLAIMS:
        proof = stored(claim)
        first = {question: [hint, *own] for question, own in proof.hints.items()}
        assert not verify(claim, replace(proof, hints=first)).conditions
        with pytest.raises(RejectedError, match="could not show"):
            verify(claim, replace(proof, hints=dict.fromkeys(first, (hint,))))


@pytest.mark.parametrize("rule", [*RULES, "condition", "convergence"])
def test_a_rule_with_any_arguments_proves_nothing_false(rule):
    claim, done = Claim.of(Sum(k, (k, 1, n)), "<", x, [n >= 1]), Proof("arithmetic")
    junk = [x, x > 0, claim.lhs, -3, "text", None, (), (x, 1), 0.5]
    for arguments in chain(*(product(junk, repeat=count) for count in range(3)), [(x,) * 5]):
        for premises in ((), (done,), (None,), None):
            with pytest.raises(RejectedError):
                verify(claim, Proof(rule, arguments, premises))


@pytest.mark.parametrize(("table", "name"), [(WAYS, "factoring"), (RULES, "arithmetic")])
def test_a_search_does_not_hide_a_fault_in_the_kernel(table, name, monkeypatch):
    monkeypatch.setitem(table, name, lambda *_: len(None))
    with pytest.raises(TypeError):
        certificate(CLAIMS[3])
    with pytest.raises(TypeError):
        certify(CLAIMS[3], Proof("arithmetic"))


def test_bounds_must_be_known_whole_and_enough():
    def adds_up(facts, bound, side=1, sign=">="):
        return told(facts, ("adding bounds", 1, (read(bound), side))).has_sign(read(n - 2), sign)

    assert adds_up([n > 1], n - 1) and adds_up([n >= 3], n - 3, sign=">")
    assert not adds_up([n >= 1], n - 1)
    assert not adds_up([n > 1], n - 1, sign=">")
    assert not adds_up([n > 1], n - 1, sign="=")
    assert not adds_up([], n - 2)
    assert not adds_up([n < 3], n - 3)
    assert not told([x > 1], ("adding bounds", 1, (read(x - 1), 1))).has_sign(read(x - 2), ">=")


def test_z3_is_shown_only_what_is_known():
    f, goal = Function("f"), x - 1 > 0
    known = told([x > 2]).known
    assert entails(told([x > 2], ("z3", known, ())), goal)
    assert not entails(told([x > 0], ("z3", known, ())), goal)
    law, positive_at = ForAll(f(k) > 0, k), lambda value: f(value) > 0
    assert entails(told([law], ("z3", (), ((law, (n,)),))), positive_at(n))
    assert not entails(told([law], ("z3", (), ((law, (x,)),))), positive_at(x))
    assert not entails(told([], ("z3", (), ((law, (n,)),))), positive_at(n))


def test_a_cut_must_lie_in_the_range():
    whole = Integral(abs(x), (x, 0, 1))
    assert cut(told([], ("additivity", half)), whole) is not None
    for point in (number(2), ZERO, 1 / y):
        assert cut(told([], ("additivity", point)), whole) is None


def test_a_threshold_must_be_the_only_crossing():
    def crosses(condition, point):
        step = Integral(Piecewise((1, condition), (0, True)), (x, -2, 2))
        return cut(told([], ("threshold", x, condition, point)), step) is not None

    assert crosses(exp(x) < 1, ZERO)
    assert not crosses(exp(x) < 1, ONE)
    assert not crosses(x**2 < 1, ONE)


def test_the_samples_spare_z3_a_question_that_fails_only_at_a_plain_number():
    def is_asked(goal, *facts):
        scope = scope_of(facts)
        return not looks_false(scope, normal(scope, goal))

    assert not is_asked(Ne(x, 0)) and not is_asked(x**2 * y**2 > 0) and not is_asked(Ne(x, 1))
    assert not is_asked(n > 2, n >= 2) and not is_asked(is_integer(x), x > 0)
    assert is_asked(Ne(x, 0), x * y > 1) and is_asked(x**2 - x + 1 > 0)
    f = Function("f")
    assert is_asked(f(n) >= f(1), n >= 1, n < 2) and not is_asked(f(n) >= f(1), n >= 1, n < 3)


def test_a_condition_is_dropped_only_if_the_others_imply_it():
    claim = Claim.of(x / x + log(x) + y / y, "=", 2 + log(x))
    proof = certificate(claim)
    assert set(verify(claim, proof).conditions) == {x > 0, Ne(y, 0)}
    every = {("implied", c): [("condition",)] for c in (Ne(x, 0), x > 0, Ne(y, 0))}
    insistent = replace(proof, hints={**proof.hints, **every})
    assert set(verify(claim, insistent).conditions) == {x > 0, Ne(y, 0)}
