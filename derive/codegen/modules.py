"""The text of an emitted module: its header, its helpers and its documented functions."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from derive.codegen.accuracy import Improved, improve
from derive.codegen.specifications import Function, Specification, as_written, proved_formulas
from derive.codegen.targets import NUMPY, Target
from derive.errors import InputError
from derive.language.derivations import Formula
from derive.language.terms import Term
from derive.results import DerivationResult

_TITLE = "Formulas emitted by derive from proved derivations. Do not edit: run it again."
_HEADER = '''"""{title}

Arguments broadcast against each other. The result has their floating dtype, which Python numbers
and integer arrays adopt without being rounded to it first. Assumptions are not checked.
"""

{imports}

{types}
'''


def module_source(results: Sequence[DerivationResult]) -> str:
    """The text of `formulas.py`: a function for each formula whose chain is proved."""
    formulas = [formula for result in results for formula in proved_formulas(result)]
    return assembled([shared(accurate(as_written(formula))) for formula in formulas])


def plain_source(formula: Formula) -> str:
    """A module with the formula in the author's form. An `InputError` says if it has no code."""
    return write_module(as_written(formula))


def accurate(specification: Specification) -> Specification:
    from derive.codegen.programs import Program

    Program(specification.value, specification.arguments)  # what has no code is not searched
    improved = improve(specification.value, specification.assumptions, _compiled)
    return replace(specification, improved=improved)


def _compiled(value: Term, form: Term, arguments: tuple[Term, ...]) -> Any:
    return load(write_module(Specification("f", arguments, value, (), Improved(form))))["f"]


def load(source: str | ast.Module, filename: str = "formulas.py") -> dict[str, Any]:
    """What a module defines."""
    namespace: dict[str, Any] = {"__name__": "derive.formulas"}
    exec(compile(source, filename, "exec"), namespace)
    return namespace


def write_module(specification: Specification, target: Target = NUMPY) -> str:
    """A module of one function."""
    from derive.codegen.functions import write_function

    return assembled([write_function(specification, target, True)], "Emitted by derive.", target)


def shared(specification: Specification) -> Function:
    """A function for `formulas.py`."""
    from derive.codegen.functions import write_function

    return write_function(specification, NUMPY, is_alone=False)


def assembled(functions: Sequence[Function], title: str = _TITLE, target: Target = NUMPY) -> str:
    for name, count in Counter(function.name for function in functions).items():
        if count > 1:
            raise InputError(f"two formulas are named {name}")
    code = "\n".join(function.code for function in functions)
    helpers = target.helpers_for(code)
    needs_special = any(re.search(r"\bspecial\.", text) for text in (code, *helpers))
    imports = "\n".join([target.imports, *[target.special] * needs_special])
    needs_function = any(": Function" in text for text in helpers)
    types = target.types + "\nFunction = type(lambda: None)" * needs_function
    header = _HEADER.format(title=title, imports=imports, types=types)
    return "\n\n".join([header, *helpers, *(function.text for function in functions)])
