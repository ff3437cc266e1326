"""Claims as assertions in a user's own tests."""

from collections.abc import Iterable
from typing import overload

from derive.engine.dispatch import TIMEOUT, check_chain, check_derivation, prove
from derive.errors import InputError
from derive.language.chains import Chain
from derive.language.derivations import Derivation
from derive.language.terms import Operand
from derive.results import ChainResult, DerivationResult, Result


@overload
def assert_proved(subject: Chain, /, *, timeout: float = ...) -> ChainResult: ...
@overload
def assert_proved(subject: Derivation, /, *, timeout: float = ...) -> DerivationResult: ...
@overload
def assert_proved(
    lhs: Operand,
    relation: str,
    rhs: Operand,
    /,
    given: Iterable[Operand] = ...,
    timeout: float = ...,
) -> Result: ...
def assert_proved(
    subject: Operand,
    relation: str | None = None,
    rhs: Operand = None,
    /,
    given: Iterable[Operand] | None = None,
    timeout: float = TIMEOUT,
) -> Result | ChainResult | DerivationResult:
    """Raise an `AssertionError` that says why, unless a claim, chain or derivation is `proved`."""
    __tracebackhide__ = True  # pytest then shows the caller's line, and not this function
    result: Result | ChainResult | DerivationResult
    if relation is not None:
        result = prove(subject, relation, rhs, () if given is None else given, timeout)
    elif not isinstance(subject, Chain | Derivation) or given is not None:
        raise InputError(
            'assert_proved takes a claim as (lhs, "<=", rhs, given=[...]), '
            "or a Chain or a Derivation, which holds its own assumptions"
        )
    elif isinstance(subject, Chain):
        result = check_chain(subject, timeout)
    else:
        result = check_derivation(subject, timeout)
    if not result:
        raise AssertionError(repr(result))
    return result
