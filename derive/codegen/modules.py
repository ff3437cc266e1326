"""The text of an emitted module: its header, its helpers and its documented functions."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from derive.codegen.accuracy import Improved, improve
from derive.codegen.names import check_function_name
from derive.codegen.specifications import Specification, as_written, proved_formulas
from derive.codegen.targets import NUMPY, Target
from derive.errors import InputError
from derive.language.derivations import Formula
from derive.language.terms import Term
from derive.results import DerivationResult

_HEADER = '''"""{title}

Arguments broadcast against each other. The result has their floating dtype, which Python numbers
and integer arrays adopt without being rounded to it first. Assumptions are not checked.
"""

{imports}

{types}
'''


def module_source(
    results: Sequence[DerivationResult], improved: Mapping[str, Improved] | None = None
) -> str:
    """The text of `formulas.py`: a function for each formula whose chain is proved.

    `improved` has, by name, the accurate forms that were found already.
    """
    listed = [as_written(formula) for result in results for formula in proved_formulas(result)]
    found = improved or {}
    listed = [
        replace(one, improved=found[one.name]) if one.name in found else accurate(one)
        for one in listed
    ]
    title = "Formulas emitted by derive from proved derivations. Do not edit: run it again."
    return write_module(listed, title)


def plain_source(formula: Formula) -> str:
    """A module with the formula in the author's form. An `InputError` says if it has no code."""
    return write_module([as_written(formula)], "Emitted by derive, as written.")


def accurate(specification: Specification) -> Specification:
    from derive.codegen.programs import Program

    Program(specification.value, specification.arguments)  # what has no code is not searched
    improved = improve(specification.value, specification.assumptions, _compiled)
    return replace(specification, improved=improved)


def _compiled(value: Term, form: Term, arguments: tuple[Term, ...]) -> Callable[..., Any]:
    namespace: dict[str, Any] = {}
    exec(write_module([Specification("f", arguments, value, (), Improved(form))], ""), namespace)
    return cast(Callable[..., Any], namespace["f"])


def write_module(
    specifications: Sequence[Specification], title: str, target: Target = NUMPY
) -> str:
    from derive.codegen.functions import write_function

    names = [specification.name for specification in specifications]
    for name in names:
        check_function_name(name)
        if names.count(name) > 1:
            raise InputError(f"two formulas are named {name}")
    functions = [write_function(one, target, len(names) == 1) for one in specifications]
    code = "\n".join(code for _, code in functions)
    helpers = target.helpers_for(code)
    needs_special = any(re.search(r"\bspecial\.", text) for text in (code, *helpers))
    imports = "\n".join([target.imports, *[target.special] * needs_special])
    needs_function = any(": Function" in text for text in helpers)
    types = target.types + "\nFunction = type(lambda: None)" * needs_function
    header = _HEADER.format(title=title, imports=imports, types=types)
    return "\n\n".join([header, *helpers, *(text for text, _ in functions)])
