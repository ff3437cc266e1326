"""`derive audit`."""

import ast
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from typer import Option

from derive.engine.workers import warm
from derive.errors import InputError
from derive.frontends.cli.console import FAILED, Given, repeated, reporting_errors

_FUNCTION = typer.Argument(metavar="MODULE:FUNCTION", help="Or FILE.py:FUNCTION.")
_AGAINST = (
    "DOCUMENT:LABEL, FILE.py:NAME, or a name from `list --formulas`. "
    "By default, the formula in its docstring."
)
_MAP = "A parameter, attribute, number or exp(logp) for a name of the formula."
_SET = "A further argument or attribute."
_OUTPUT = "The part to audit, of a tuple or a dict."
_DTYPE = "Judge precision in this."
_SHAPE = "The one shape to call it with."
_LIBRARY = "numpy, torch or jax. By default, found."
_CONSTANT = "A parameter that is meant to get no gradient."
_SAMPLES = "Draws of an estimator at each input."


def audit(
    context: typer.Context,
    function: Annotated[str, _FUNCTION],
    against: Annotated[str | None, Option(metavar="FORMULA", help=_AGAINST)] = None,
    pairs: Annotated[list[str] | None, repeated("--map", "NAME=YOURS", _MAP)] = None,
    given: Given = None,
    as_json: Annotated[bool, Option("--json", help="Print the findings as JSON.")] = False,
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
    settings: Annotated[list[str] | None, repeated("--set", "NAME=VALUE", _SET)] = None,
    output: Annotated[str | None, Option(metavar="KEY", help=_OUTPUT)] = None,
    dtypes: Annotated[list[str] | None, repeated("--dtype", "NAME", _DTYPE)] = None,
    shape: Annotated[str | None, Option(metavar="N,N,...", help=_SHAPE)] = None,
    library: Annotated[str | None, Option(metavar="NAME", help=_LIBRARY)] = None,
    constants: Annotated[list[str] | None, repeated("--constant", "NAME", _CONSTANT)] = None,
    samples: Annotated[int | None, Option(metavar="N", help=_SAMPLES)] = None,
) -> None:
    """Run your NumPy, PyTorch or JAX function against a formula. Its module is executed."""
    warm()
    from derive import auditing
    from derive.checking.execution import output_to_stderr

    with reporting_errors(), output_to_stderr(), _with_line_to_type(context):
        result = auditing.audit(
            function,
            against,
            strict=strict,
            given=given or (),
            mapping=dict(map(_pair, pairs or ())),
            settings=dict(map(_setting, settings or ())),
            output=output,
            shape=_sizes(shape),
            dtypes=dtypes or (),
            library=library,
            samples=samples,
            constants=constants or (),
        )
    typer.echo(result.to_json() if as_json else repr(result))
    raise typer.Exit(0 if result.passed else FAILED)


@contextmanager
def _with_line_to_type(context: typer.Context) -> Iterator[None]:
    from derive.auditing.signatures import UnmatchedError

    try:
        yield
    except UnmatchedError as error:
        words = ["derive", "audit", context.params["function"]]
        for option in context.command.params:
            value = context.params.get(option.name or "")
            if option.name not in ("function", "pairs") and value not in (None, False):
                for each in value if isinstance(value, list | tuple) else [value]:
                    words += [option.opts[0]] if each is True else [option.opts[0], str(each)]
        raise InputError(f"{error.cause}\n  {shlex.join(words)} {error.options}") from None


def _pair(text: str) -> tuple[str, object]:
    name, _, yours = text.rpartition("=")
    if not name or not yours:
        raise InputError(f"--map takes NAME=YOURS, such as r_w=chosen, not {text!r}")
    return name, _setting(f"_={yours}")[1]


def _setting(text: str) -> tuple[str, object]:
    """The value is a Python literal, or else a string."""
    name, sign, value = text.partition("=")
    if not sign or not name.isidentifier():
        raise InputError(f"--set takes NAME=VALUE, such as beta=1, not {text!r}")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError):
        return name, value


def _sizes(shape: str | None) -> list[int] | None:
    try:
        return None if shape is None else [int(n) for n in shape.strip("()[],").split(",")]
    except ValueError:
        raise InputError(f"--shape takes sizes such as 8,4,16,16, not {shape!r}") from None
