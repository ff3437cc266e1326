"""Each rule accepts a right use and rejects a near miss, whatever a prover might propose."""

import pytest

from derive import Eq, ForAll, exp, integer, log, real
from derive.kernel import verify
from derive.kernel.proofs import Proof, RejectedError
from derive.language.claims import Claim
from derive.language.logic import Ne, implies
from derive.language.terms import Term
from derive.prover import certify
from derive.prover.matching import lemma
from derive.theories.convexity import EXP_TANGENT

x, y, n = real("x"), real("y"), integer("n")
DONE = Proof("arithmetic")


def rule(name, *arguments, leaves=1):
    return Proof(name, arguments, (DONE,) * leaves)


def general(variable, premise, conclusion):
    return Term("forall", (implies(premise, conclusion), variable))


SQUARE = general(y, y >= 1, y**2 >= y)
WHOLE = general(n, n > 0, n >= 1)
CASES = {
    "arithmetic": (DONE, (x + x, "=", 2 * x), (x + x, "=", x)),
    "arithmetic needs definedness": (DONE, (x / x, "=", 1, [x > 0]), (x / x, "=", 1)),
    "so does z3": (rule("arithmetic", 5, leaves=0), (0 * x, "=", 0), (0 * (1 / x), "=", 0)),
    "have": (rule("have", x > 0, leaves=2), (x, ">", -1, [x > 1]), (x, ">", -1)),
    "cases": (rule("cases", x > 0, leaves=2), (abs(x), ">=", x), (abs(x), "=", x)),
    "cases needs a defined condition": (
        rule("cases", log(x) > 0, leaves=2),
        (x, ">", 0, [x > 1]),
        (x, ">", 0),
    ),
    "transitivity": (rule("transitivity", x + 1, leaves=2), (x, "<", x + 1), (x + 1, "<", x + 1)),
    "contradiction": (rule("contradiction"), (1, "=", 0, [x**2 < 0]), (1, "=", 0, [x**2 <= 0])),
    "lemma": (rule(*lemma(EXP_TANGENT, t=x)), (exp(x), ">=", 1 + x), (exp(x), ">", 1 + x)),
    "a lemma needs defined arguments": (
        rule(*lemma(EXP_TANGENT, t=log(x))),
        (x, ">=", 1 + log(x), [x > 0]),
        (x, ">", 0),
    ),
    "generalise": (
        rule("generalise", SQUARE, x, leaves=2),
        (x**2, ">=", x, [x > 2]),
        (x**2, ">=", x, [x > 0]),
    ),
    "condition": (rule("condition", Ne(x, 0)), (x / x, "=", 1), (x**2, ">", 0)),
    "a condition must be able to hold": (
        rule("condition", x > 0),
        (exp(log(x)), "=", x),
        (log(x), "=", 7, [x < 0]),
    ),
}


@pytest.mark.parametrize(("proof", "right", "near_miss"), CASES.values(), ids=CASES)
def test_a_rule(proof, right, near_miss):
    assert proof.rule in {*certify(Claim.of(*right), proof).rules, "arithmetic"}
    with pytest.raises(RejectedError):
        certify(Claim.of(*near_miss), proof)


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        ((x, "=", 0), Proof("no such rule")),
        ((x, "=", 0), Proof("cases", (Eq(x, 0),), (DONE,))),
        ((x, ">=", 1, [x > 0]), rule("generalise", WHOLE, x, leaves=2)),
        ((x**2, ">", x, [x >= 1]), rule("generalise", SQUARE, x, leaves=2)),
        ((x / x, "=", 1), Proof("cases", (y > 0,), (rule("condition", Ne(x, 0)),) * 2)),
        ((x, "=", x), rule("have", Eq(Term("integral", (n, n, x, x)), 0), leaves=2)),
    ],
    ids=[
        "unknown rule",
        "a case left out",
        "wrong sort",
        "no instance",
        "a local condition",
        "ill-sorted",
    ],
)
def test_a_malformed_proof_is_rejected(claim, proof):
    with pytest.raises(RejectedError):
        certify(Claim.of(*claim), proof)


@pytest.mark.parametrize(("fact", "holds"), [(y**2 >= 0, True), (y**2 > 0, False)])
def test_introduce_takes_a_fresh_variable(fact, holds):
    proof = Proof("have", (ForAll(fact, y),), (rule("introduce"), DONE))
    claim = Claim.of(y, ">", 0, [y > 1])
    if holds:
        assert not certify(claim, proof).conditions
    else:
        with pytest.raises(RejectedError):
            certify(claim, proof)


def test_a_theorem_lists_its_lemmas_and_no_others():
    tangent = certify(Claim.of(exp(x), ">=", 1 + x), rule(*lemma(EXP_TANGENT, t=x)))
    assert "Tangent bound for exp" in [lemma.name for lemma in tangent.lemmas]
    assert not certify(Claim.of(x + x, "=", 2 * x), DONE).lemmas


def test_a_condition_cannot_be_assumed_and_go_unreported():
    claim = Claim.of(x / x, "=", 1)
    assert certify(claim, rule("condition", Ne(x, 0))).conditions == (Ne(x, 0),)
    once = Proof("condition", iter([Ne(x, 0)]), (DONE,))
    assert verify(claim, once).conditions == (Ne(x, 0),)
