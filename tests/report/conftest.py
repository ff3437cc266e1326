"""Reports on made-up verdicts, so that these tests need no prover."""

import pytest

from derive import Chain, Derivation, E, Formula, Normal, half, log, named, real
from derive.crosscheck.outcomes import Check
from derive.kernel.lemmas import Lemma
from derive.report.view import Settings, build_report
from derive.results import ChainResult, DerivationResult, Result, Verdict, Witness

SETTINGS = Settings(seed=7, samples=2**20, digits=50, false_alarm_rate=1e-6)
TANGENT = Lemma("tangent bound", r"\log u \le u - 1", "u > 0")
MARKUP = r"<script>alert(1)</script> \input{other} \write18{ls} 100% $x_1^2$ #&~ [red] σ² ∇ é 中文"


def all_proved(derivation):
    def chain_result(chain):
        steps = (
            Result(c, Verdict.PROVED, rules=("algebra",), lemmas=(TANGENT,)) for c in chain.claims
        )
        return ChainResult(chain, tuple(steps))

    return DerivationResult(derivation, tuple(map(chain_result, derivation.chains)))


@pytest.fixture
def report_on():
    """A report in which every step of these derivations is proved."""

    def report(*derivations, checks=None):
        return build_report(list(map(all_proved, derivations)), checks or {}, SETTINGS)

    return report


@pytest.fixture
def mixed_result():
    """A step of each verdict."""
    x, z, s = real("x"), real("z"), real("sigma")
    r = named("r", x**2 + 1)
    chain = Chain(E(Normal(z, x, sd=s, name="q"), z), given=[s > 0], title="Mixed", note="A note.")
    chain = chain.eq(x, "the mean").eq(x * x / x, "cancel").le(r).le(log(r)).lt(-r, "a slip")
    claims = chain.claims
    steps = (
        Result(claims[0], Verdict.PROVED, rules=("algebra",), lemmas=(TANGENT,)),
        Result(claims[1], Verdict.CONDITIONAL, conditions=(x > 0,)),
        Result(claims[2], Verdict.TESTED, "agreed at 40 probes"),
        Result(claims[3], Verdict.UNKNOWN, "ran out of time"),
        Result(claims[4], Verdict.REFUTED, witness=Witness(((x, half),), "0.223", "-5/4")),
    )
    formulas = [Formula("mean", [x, s], chain), Formula("unchecked", [x], chain)]
    derivation = Derivation("mixed", "All verdicts", [chain], formulas, references=["A book."])
    return DerivationResult(derivation, (ChainResult(chain, steps),))


@pytest.fixture
def mixed_report(mixed_result):
    nan = float("nan")
    checks = [
        Check("mean", ("1", "2"), "monte-carlo", "sampling", True, "1", "1.00123", 0.013, 0.00195),
        Check("mean", ("1", "2"), "mpmath", "quadrature", True, "1", "1.0", 1e-30, digits=50),
        Check(
            "mean", ("3", "4"), "monte-carlo", "sampling", False, "3", "", nan, nan, 9, None, "NaN"
        ),
    ]
    return build_report([mixed_result], {"mixed": checks}, SETTINGS)


@pytest.fixture
def markup_derivation():
    """Markup in every place where an author's text can stand."""
    x = real(MARKUP) + real("y", MARKUP) + real("w", r"\text{<b>}")
    chain = Chain(x, title=MARKUP, note=MARKUP).eq(named(MARKUP, x), MARKUP + "\n\n\x1b[31m")
    formula = Formula(MARKUP, [real(MARKUP)], chain, MARKUP)
    return Derivation(MARKUP, MARKUP, [chain], [formula], MARKUP, references=[MARKUP])
