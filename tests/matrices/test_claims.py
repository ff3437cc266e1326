"""The kernel proves each true claim, and rejects its spoiled twin, which the refuter refutes."""

import ast
import time

import pytest

import derive as d
from derive.language.claims import Claim
from derive.prover import NoProofError, certify, find_proof
from derive.refuter import probe
from tests.claims import PATIENCE, assert_conditional, assert_not_accepted, assert_proved
from tests.matrices.cases import (
    CASES,
    A,
    B,
    C,
    F,
    H,
    Ik,
    In,
    S,
    T,
    U,
    V,
    X,
    a,
    i,
    inv,
    k,
    n,
    u,
    v,
    y,
)


def spoiled(name):
    case = CASES[name]
    return Claim.of(case.lhs, case.relation, case.spoiled, case.given)


@pytest.mark.parametrize("name", CASES)
def test_true_claims_are_proved(name):
    case = CASES[name]
    assert_proved(case.lhs, case.relation, case.rhs, case.given)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_spoiled_claims_are_not_proved(name):
    depth = int(name.startswith("signs"))
    with pytest.raises(NoProofError):
        certify(spoiled(name), find_proof(spoiled(name), time.monotonic() + PATIENCE, depth))


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_spoiled_claims_are_refuted(name):
    assert probe(spoiled(name), time.monotonic() + PATIENCE).witness is not None


@pytest.mark.parametrize(
    ("lhs", "rhs", "conditions"),
    [
        (inv(A) @ A, In, ["det(A) ≠ 0"]),
        (0 * inv(A), 0, ["det(A) ≠ 0"]),
        (inv(a * F) * a, inv(F), ["det(a·F) ≠ 0"]),
        (d.trace(U @ inv(U.T @ U) @ U.T), k, ["det(Uᵀ·U) ≠ 0"]),
        (d.Grad(d.log(d.det(A)), A), inv(A).T, ["det(A) > 0"]),
        (d.E(d.MultivariateNormal(y, u, H), y), u, ["H is positive definite"]),
        (u[i] - u[i], 0, ["1 ≤ i", "i ≤ n"]),
    ],
)
def test_what_may_be_undefined_is_conditional(lhs, rhs, conditions):
    assert list(map(str, assert_conditional(lhs, "=", rhs))) == conditions


def test_a_quotient_of_vectors_needs_every_entry():
    [condition] = assert_conditional(u / u, "=", d.ones(n))
    assert condition.op == "forall"


@pytest.mark.parametrize(
    ("lhs", "relation", "rhs", "given"),
    [
        (U @ U.T, "=", In, [d.Eq(U.T @ U, Ik)]),
        (A @ B, "=", 0, [d.Eq(B @ A, 0)]),
        (A, "=", 0, [d.Eq(a * A, 0)]),
        (u.T @ S @ u, ">", 0, []),
        (u.T @ S @ T @ u, ">=", 0, []),
        (d.det(V @ S @ V.T), ">", 0, []),
        (d.det(X @ C @ X.T), ">", 0, []),
        (d.trace(S @ T @ (S + T) @ H), ">=", 0, []),
        (d.det(A), ">", 0, [d.positive_semidefinite(A)]),
        (d.det(S - T), ">", 0, []),
        (S[1, n], ">=", 0, []),
        (d.det(F), "<=", d.Product(F[i, i], (i, 1, n)), []),
        (d.log(d.det(F)), "<=", d.trace(F) - n, [d.det(F) > 0]),
        ((u.T @ H @ v) ** 2, "<=", (u.T @ H @ u) * (v.T @ H @ v), []),
        (d.Sum(A[i, i], (i, 1, n - 1)), "=", d.trace(A), []),
        (d.Integral(d.exp(-y.T @ H @ y), y), ">", 0, []),
        (d.E(d.MultivariateNormal(y, 0, In), d.exp(y.T @ y)), ">", 0, []),
        (d.trace(d.identity(3)), "=", d.trace(d.identity(5)), []),
    ],
)
def test_near_misses_are_not_accepted(lhs, relation, rhs, given):
    assert_not_accepted(lhs, relation, rhs, given)


def test_an_expectation_has_no_derivative_where_its_law_ends():
    law = d.MultivariateNormal(y, d.sqrt(a) * u, In)
    assert_not_accepted(d.Derivative(d.E(law, a), a, at=0), "=", 1)


def test_a_witness_shows_matrices():
    witness = probe(Claim.of(A @ B, "=", B @ A), time.monotonic() + PATIENCE).witness
    point = dict(witness.point)
    assert str(point[n]) == "2"
    assert_proved(point[A] @ point[B], "=", d.Matrix(ast.literal_eval(witness.lhs)))
    assert witness.lhs != witness.rhs


def test_a_singular_point_is_reported_and_refutes_nothing():
    finding = probe(Claim.of(inv(A) @ A, "=", In), time.monotonic() + PATIENCE)
    assert finding.witness is None
    assert_proved(d.det(dict(finding.undefined_at)[A]), "=", 0)


def test_contradictory_facts_are_an_error():
    with pytest.raises(d.InputError, match="contradict"):
        d.prove(A, "=", B, given=[d.positive_definite(A), d.positive_definite(-A)], timeout=60)
