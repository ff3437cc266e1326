import subprocess
import sys
from functools import reduce

import pytest
import sympy

from derive import Chain, Derivation, InputError, check_derivation, exp, log, prove, real
from derive.engine import judge
from derive.engine.dispatch import decide_all
from derive.engine.workers import Crew, WorkerError
from derive.errors import TooLargeError
from derive.language.claims import Claim
from derive.language.terms import as_term, total

x, y = real("x"), real("y")
s, p = sympy.Symbol("s"), sympy.Symbol("p", positive=True)


def repeated(change, times, start):
    return reduce(lambda term, _: change(term), range(times), start)


def test_results_keep_their_order_whatever_the_number_of_workers():
    claims = [
        Claim.of(log(x), "<=", x - 1, [x > 0]),
        Claim.of(x, "=", y),
        Claim.of(x / x, "=", 1),
        Claim.of(x, "=", y),
    ]
    counts = []
    alone = decide_all(claims, 60, lambda *count: counts.append(count), workers=1)
    assert [result.verdict for result in alone] == ["proved", "refuted", "conditional", "refuted"]
    assert alone == decide_all(claims, 60, workers=3)
    assert counts[-1] == (3, 3)


def test_contradictory_assumptions_lose_no_other_claim():
    wrong, right = Chain(x, [x > 1, x < 0], "Empty").eq(1), Chain(x).eq(x)
    error, result = decide_all([*wrong.claims, *right.claims])
    assert isinstance(error, InputError) and result.verdict == "proved"
    with pytest.raises(InputError, match="in 'Empty', the assumptions contradict each other"):
        check_derivation(Derivation("d", "D", [right, wrong]))


@pytest.mark.parametrize(
    ("fault", "reason"), [(TimeoutError(), "no answer within 2 s"), (WorkerError("died"), "died")]
)
def test_a_worker_without_an_answer_gives_unknown(monkeypatch, fault, reason):
    def fail(*arguments, **options):
        raise fault

    monkeypatch.setattr(Crew, "call", fail)
    result = prove(x, "=", x, timeout=2)
    assert (result.verdict, result.reason) == ("unknown", reason)


def test_a_fault_in_the_prover_gives_unknown_with_the_cause(monkeypatch):
    monkeypatch.setattr(judge, "find_proof", lambda *arguments: {}["rule"])
    result = judge.judge(Claim.of(x, "=", x), 60)
    assert (result.verdict, result.reason) == ("unknown", "the prover failed with KeyError: 'rule'")


def test_huge_and_shared_terms_get_a_sound_verdict_and_print():
    tower, shared = as_term(10) ** as_term(10) ** 10, repeated(lambda t: t * t + t, 40, x)
    for result in (prove(tower + 1, "=", tower, timeout=1), prove(shared, "=", y, timeout=1)):
        assert result.verdict not in ("proved", "conditional")
        assert len(repr(result)) < 100_000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: repeated(exp, 1000, x), "nested more than 150"),
        (lambda: 1 << 10**7, "more than 131,072 bits"),
        (lambda: sympy.Float(10) ** 10**10, "more than 131,072 bits"),
        (lambda: total([as_term(n) for n in range(50_000)]), "more than 50,000 parts"),
    ],
)
def test_past_a_limit_it_refuses(build, cause):
    with pytest.raises(TooLargeError, match=cause):
        prove(build(), "=", x)


@pytest.mark.parametrize(
    ("lhs", "options", "cause"),
    [
        (x, {"given": [x > 1, x < 0]}, "contradict each other: x > 1, x < 0"),
        (sympy.Symbol("z", complex=True), {}, "z is not declared real"),
        (sympy.I * s, {}, "imaginary unit"),
        ("x + 1", {}, "is a string"),
        (x, {"given": "x > 0"}, "is a string"),
        (p, {"given": [p < 0]}, "contradicts a symbol's declaration"),
        (s, {"given": [s == 1]}, r"write Eq\(a, b\)"),
        (x, {"timeout": 0}, "positive number of seconds"),
    ],
)
def test_bad_input_names_its_cause(lhs, options, cause):
    with pytest.raises(InputError, match=cause):
        prove(lhs, "=", 1, **options)


def test_an_assumption_that_python_decided_warns_but_one_that_is_declared_does_not(recwarn):
    assert prove(p / p, "=", 1, given=[p > 0]).verdict == "proved"
    assert not recwarn
    with pytest.warns(UserWarning, match=r"write Ne\(a, b\)"):
        prove(x / x, "=", 1, given=[x != 0])


def test_the_parent_loads_neither_the_kernel_nor_its_libraries():
    program = (
        "import sys, derive; x = derive.positive('x');"
        "print(repr(derive.prove(derive.log(x), '<=', x - 1, timeout=60)), *sys.modules)"
    )
    words = subprocess.check_output([sys.executable, "-X", "utf8", "-c", program]).decode().split()
    assert words[0] == "proved:"
    assert not {"derive.kernel", "numpy", "flint", "z3", "sympy"} & set(words)
