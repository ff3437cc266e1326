import pytest

from derive import Chain, Derivation, Formula
from derive.codegen import module_source
from derive.crosscheck import cross_check
from derive.results import ChainResult, DerivationResult, Result, Verdict


@pytest.fixture(autouse=True)
def few_samples(monkeypatch):
    monkeypatch.setattr("derive.crosscheck.run.SAMPLES", 2**16)


@pytest.fixture(scope="session")
def as_proved():
    """A derivation's result with every step taken as proved, so that no prover is needed."""

    def build(derivation):
        chains = tuple(
            ChainResult(chain, tuple(Result(claim, Verdict.PROVED) for claim in chain.claims))
            for chain in derivation.chains
        )
        return DerivationResult(derivation, chains)

    return build


@pytest.fixture
def checks_of(as_proved):
    """The checks of `definition = value` at one point, given as a dict."""

    def run(definition, value, point, maximum=None, edit=lambda source: source, seed=0):
        chain = Chain(definition).eq(value)
        formula = Formula("f", list(point), chain, points=[tuple(point.values())], maximum=maximum)
        results = [as_proved(Derivation("d", "D", [chain], [formula]))]
        return cross_check(results, edit(module_source(results)), seed, lambda text: None)["d"]

    return run
