"""`derive audit`."""

import ast
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from derive.engine.workers import warm
from derive.errors import InputError
from derive.frontends.cli.console import FAILED, Given, reporting_errors


def audit(
    context: typer.Context,
    function: Annotated[
        str, typer.Argument(metavar="MODULE:FUNCTION", help="Or FILE.py:FUNCTION.")
    ],
    against: Annotated[
        str | None,
        typer.Option(
            metavar="FORMULA",
            help="DOCUMENT:LABEL, FILE.py:NAME, or a name from `list --formulas`. "
            "By default, the formula in its docstring.",
        ),
    ] = None,
    pairs: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="NAME=YOURS",
            help="A parameter, attribute, number or exp(logp) for a name of the formula. "
            "May be repeated.",
        ),
    ] = None,
    given: Given = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="A further argument or attribute. May be repeated."
        ),
    ] = None,
    output: Annotated[
        str | None, typer.Option(metavar="KEY", help="The part to audit, of a tuple or a dict.")
    ] = None,
    dtypes: Annotated[
        list[str] | None,
        typer.Option("--dtype", metavar="NAME", help="Judge precision in this. May be repeated."),
    ] = None,
    shape: Annotated[
        str | None, typer.Option(metavar="N,N,...", help="The one shape to call it with.")
    ] = None,
    library: Annotated[
        str | None, typer.Option(metavar="NAME", help="numpy, torch or jax. By default, found.")
    ] = None,
    constants: Annotated[
        list[str] | None,
        typer.Option(
            "--constant",
            metavar="NAME",
            help="A parameter that is meant to get no gradient. May be repeated.",
        ),
    ] = None,
    samples: Annotated[
        int | None, typer.Option(metavar="N", help="Draws of an estimator at each input.")
    ] = None,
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
