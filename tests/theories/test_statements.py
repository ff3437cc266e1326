"""Each lemma's numeric test and near misses come from its statement."""

import time
from dataclasses import replace
from itertools import chain

import pytest

import derive as d
from derive import Eq, ForAll, Sum, finite, log
from derive.evidence import Proof
from derive.kernel.lemmas import LEMMAS
from derive.kernel.proofs import RejectedError
from derive.kernel.statements import substitution
from derive.language.binding import contains, subterms, transform
from derive.language.claims import Claim
from derive.language.logic import NEGATED, conjuncts, relation
from derive.language.terms import BINDERS, Term
from derive.prover import certify
from derive.prover.matching import step
from derive.refuter import probe
from derive.theories import AXIOMS, STATEMENTS, Lambda
from derive.theories.convexity import JENSEN_FOR_LOG
from derive.theories.rearranging import TELESCOPING_SERIES
from derive.theories.statements import EXPANSIONS, state
from tests.claims import PATIENCE, assert_not_accepted, assert_proved
from tests.grid import fails, points


def claims_of(statement):
    conclusion, given = statement.conclusion, statement.hypotheses
    if statement is TELESCOPING_SERIES:  # no random sequence meets its hypothesis
        rising, step = k / (k + 1), 1 / ((k + 1) * (k + 2))
        values = {"g": Lambda((k,), rising), "u": Lambda((k,), step), "m": d.as_term(2)}
        at = substitution(statement, values.items())
        conclusion, given = transform(at(conclusion), without_conditions), ()
    if conclusion.op == "implies":
        conclusion, given = conclusion.args[1], (*given, conclusion.args[0])
    parts = (abs(c.args[0] - c.args[1]) > 0 if c.data == "!=" else c for c in conjuncts(conclusion))
    return [Claim.of(c.args[0], c.data, c.args[1], given) for c in parts]


def without_conditions(term):
    return term.args[0] if term.op == "provided" else term


def examined(claim):
    return probe(claim, time.monotonic() + PATIENCE, effort="brief")


SCALAR = {
    statement.name: statement
    for statement in chain(STATEMENTS.values(), *AXIOMS.values(), *EXPANSIONS.values())
    for parts in [list(subterms(statement.conclusion, *statement.given))]
    if not any(part.shape or part.op in BINDERS for part in parts)
}


@pytest.mark.parametrize("name", SCALAR)
def test_a_lemma_about_numbers_holds_on_a_grid_and_no_part_of_it_is_empty(name):
    statement = SCALAR[name]
    allowed = [
        point
        for point in chain(points(statement.conclusion), angles(statement.conclusion))
        if not any(fails(fact, point) for fact in statement.given)
    ]
    assert statement.lemma.statement
    for part in conjuncts(statement.conclusion):
        assert not [point for point in allowed if fails(part, point)]
        assert any(fails(spoiled(part), point) for point in allowed)


def angles(formula):
    if contains(formula, "sin", "cos") and len(formula.free) == 1:
        yield from (dict.fromkeys(formula.free, turns * d.pi / 2) for turns in (-2, -1, 1, 2))


def spoiled(formula):
    """A near miss: the last relation of each case is shifted or reversed."""
    if formula.op == "or":
        return Term("or", tuple(map(spoiled, formula.args)))
    if formula.op != "relation":
        return Term(formula.op, (*formula.args[:-1], spoiled(formula.args[-1])))
    lhs, rhs = formula.args
    if formula.data in ("=", "!="):
        return Eq(lhs, rhs + 100)
    return relation(lhs, NEGATED[formula.data], rhs)


@pytest.mark.parametrize("name", [name for name in STATEMENTS if name not in SCALAR])
def test_a_lemma_holds_at_probes_and_its_opposite_does_not(name):
    assert name not in LEMMAS and STATEMENTS[name].lemma.statement
    for claim in claims_of(STATEMENTS[name]):
        finding = examined(claim)
        assert finding.witness is None and finding.agreed
        opposite = replace(claim, relation=">" if "<" in claim.relation else "<")
        opposite = replace(claim, rhs=claim.rhs + 1) if claim.relation == "=" else opposite
        assert examined(opposite).witness is not None


j, k, m, n = map(d.integer, "jkmn")
p, a = d.indexed("p", sign="positive"), d.indexed("a", sign="positive")
each, f, x = (k, 1, n), d.Function("f"), d.real("x")
weights = [n >= 1, Eq(Sum(p[k], each), 1)]
mean_log, log_mean = Sum(p[k] * log(a[k]), each), log(Sum(p[k] * a[k], each))


def test_a_lemma_is_found_by_its_triggers_and_listed():
    assert JENSEN_FOR_LOG.lemma in assert_proved(mean_log, "<=", log_mean, weights).lemmas
    assert_not_accepted(mean_log, "<=", log_mean, [n >= 1])


RIGHT = {"w": Lambda((j,), p[j]), "u": Lambda((j,), a[j]), "m": d.as_term(1), "n": n}


def replayed(values, given=weights):
    rule, *arguments = step(JENSEN_FOR_LOG, **values)
    proof = Proof(rule, tuple(arguments), (Proof("arithmetic"),) * 2)
    return certify(Claim.of(mean_log, "<=", log_mean, given), proof)


@pytest.mark.parametrize(
    "change",
    [
        {"n": x},
        {"n": n > 0},
        {"n": Lambda((), n)},
        {"w": p[1]},
        {"w": Lambda((j, m), p[j])},
        {"w": Lambda((j,), p[j] > 0)},
        {"u": Lambda((j,), a[j] - 1)},
        {"u": Lambda((j,), a[k])},  # the lemma's own k must not capture this one
    ],
)
def test_a_wrong_instance_is_rejected(change):
    assert replayed(RIGHT).lemmas
    with pytest.raises(RejectedError):
        replayed(RIGHT | change)


@pytest.mark.parametrize(
    ("conclusion", "given"),
    [
        (finite(f(x)), []),
        (f(x) > 0, [~finite(f(x + 1))]),
        (f(x) > 0, [ForAll(d.Implies(finite(f(k)), x > 0), k)]),
        (f(x) > 0, [d.smooth(f(x), x)]),
        (d.Density("q", x)(x) >= 0, []),
        (f(d.real("f")) > 0, []),
    ],
)
def test_a_statement_that_instances_would_break_is_refused(conclusion, given):
    with pytest.raises(ValueError, match="the lemma"):
        state("Unfit", conclusion, given)
