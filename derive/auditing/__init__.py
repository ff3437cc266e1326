"""Audits of a user's NumPy, PyTorch or JAX function against a formula."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from derive.auditing.findings import Audit
from derive.language.terms import Operand

__all__ = ["Audit", "assert_implements", "audit"]


def audit(
    function: Callable[..., Any] | str,
    against: Any = None,
    *,
    strict: bool = False,
    given: Iterable[Operand | str] = (),
    settings: Mapping[str, Any] | None = None,
    output: int | str | None = None,
    shape: Sequence[int] | None = None,
    dtypes: Sequence[str] = (),
    library: str | None = None,
    samples: int | None = None,
    constants: Sequence[str] = (),
    mapping: Mapping[str, Any] | None = None,
) -> Audit:
    """Run `function`, or the one at `MODULE:NAME`, against a formula, and say what differs.

    `against` is a name from the catalogue, `DOCUMENT:LABEL`, `FILE.py:NAME`, a `Formula`, a `Chain`
    or an expression. Without it, the formula is the one in the function's docstring.
    `mapping` gives a name of the formula its parameter, attribute or number.
    `constants` names the parameters that are meant to get no gradient.
    """
    from derive.auditing.options import Options
    from derive.auditing.run import run

    options = Options(
        {} if settings is None else settings,
        output,
        tuple(shape) if isinstance(shape, Sequence) else shape,
        [dtypes] if isinstance(dtypes, str) else dtypes,
        library,
        samples,
        [constants] if isinstance(constants, str) else constants,
        {} if mapping is None else mapping,
    )
    return replace(run(function, against, given, options), strict=strict)


def assert_implements(
    function: Callable[..., Any] | str, against: Any = None, **options: Any
) -> Audit:
    """Raise an `AssertionError` that holds the findings, unless `audit` passes."""
    __tracebackhide__ = True  # pytest then shows the caller's line, and not this function
    result = audit(function, against, **options)
    if not result.passed:
        raise AssertionError(repr(result))
    return result
