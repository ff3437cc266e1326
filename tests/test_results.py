import pytest

from derive import Chain, Derivation, real
from derive.errors import InputError
from derive.results import ChainResult, DerivationResult, Result, Verdict

x = real("x")
CHAIN = Chain(x).eq(x).eq(x)


@pytest.mark.parametrize("verdict", Verdict)
def test_a_result_is_true_only_if_it_is_proved(verdict):
    first, second = CHAIN.claims
    step = Result(second, verdict)
    chain = ChainResult(CHAIN, (Result(first, Verdict.PROVED), step))
    whole = DerivationResult(Derivation("d", "D", [CHAIN]), (chain,))
    assert [bool(step), bool(chain), bool(whole)] == [verdict == "proved"] * 3


def test_nothing_is_true_for_want_of_steps():
    assert not ChainResult(Chain(x), ())
    assert not DerivationResult(Derivation("d", "D", []), ())


@pytest.mark.parametrize("verdict", Verdict)
def test_a_verdict_is_true_only_if_it_is_proved(verdict):
    assert bool(verdict) == (verdict == "proved")


def test_what_was_never_checked_cannot_be_asserted():
    with pytest.raises(InputError, match=r"assert check_chain\("):
        assert CHAIN
    with pytest.raises(InputError, match=r"assert check_derivation\("):
        assert Derivation("d", "D", [CHAIN])
