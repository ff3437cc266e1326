import pytest

from derive.results import ChainResult, DerivationResult, Result, Verdict


@pytest.fixture(scope="session")
def judged():
    """A derivation's result with one verdict on every step, so that no prover is needed."""

    def build(derivation, verdict=Verdict.PROVED):
        chains = tuple(
            ChainResult(chain, tuple(Result(claim, verdict) for claim in chain.claims))
            for chain in derivation.chains
        )
        return DerivationResult(derivation, chains)

    return build
