"""The text of an emitted module: its header, its helpers and its documented functions."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from derive.codegen.matrix_helpers import HELPERS
from derive.codegen.names import check_function_name
from derive.codegen.structure import sizes
from derive.errors import InputError
from derive.language.binding import subterms
from derive.language.derivations import Formula
from derive.language.symbols import as_symbol
from derive.language.terms import Term
from derive.results import DerivationResult, Verdict

if TYPE_CHECKING:
    from derive.codegen.programs import Program

_LINE = 100
_INDENT = "    "
_HEADER = '''"""{title}

Arguments broadcast against each other. The result has their floating dtype; Python numbers and
integer arrays adopt it, or give float64 on their own. Assumptions are not checked.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
{special}
Floats = NDArray[np.floating]


def _floats(*values: ArrayLike) -> tuple[Floats, ...]:
    """The values as arrays of one floating dtype."""
    arrays = [np.asarray(value) for value in values if type(value) not in (int, float)]
    if any(array.dtype.kind not in "fiub" for array in arrays):
        raise TypeError("the arguments must be real numbers, or arrays of them")
    dtypes = [array.dtype for array in arrays if array.dtype.kind == "f"]
    dtype = np.result_type(*dtypes) if dtypes else np.float64
    return tuple(np.asarray(value, dtype) for value in values)


def _result(
    value: ArrayLike,
    *scalars: Floats,
    vectors: tuple[Floats, ...] = (),
    matrices: tuple[Floats, ...] = (),
    shape: tuple[int, ...] = (),
) -> Floats:
    """`value` in the arguments' dtype, with their leading axes and then those of `shape`."""
    arguments = (*scalars, *vectors, *matrices)
    leading = [x.shape[:-1] for x in vectors] + [x.shape[:-2] for x in matrices]
    shape = np.broadcast_shapes(*(x.shape for x in scalars), *leading) + shape
    result = np.asarray(value, arguments[0].dtype if arguments else np.float64)
    if result.shape != shape or any(np.may_share_memory(result, x) for x in arguments):
        result = np.broadcast_to(result, shape).copy()
    return result[()]
'''


@dataclass(frozen=True)
class Specification:
    """One function to write."""

    name: str
    arguments: tuple[Term, ...]
    value: Term
    assumptions: tuple[Term, ...]
    summary: str = ""
    definition: Term | None = None  # what `value` was proved equal to


def formula_specification(formula: Formula) -> Specification:
    chain = formula.chain
    if chain.relation != "=":
        raise InputError(f"the formula {formula.name} needs a chain of equalities")
    arguments = tuple(map(as_symbol, formula.arguments))
    return Specification(
        formula.name, arguments, chain.end, chain.hypotheses, formula.summary, chain.start
    )


def proved_formulas(result: DerivationResult) -> list[Formula]:
    proved = [chain.chain for chain in result.chains if chain.verdict == Verdict.PROVED]
    return [formula for formula in result.derivation.formulas if formula.chain in proved]


def module_source(results: Sequence[DerivationResult]) -> str:
    """The text of `formulas.py`: a function for each formula whose chain is proved."""
    formulas = [formula for result in results for formula in proved_formulas(result)]
    title = "Formulas emitted by derive from proved derivations. Do not edit: run it again."
    return write_module([formula_specification(formula) for formula in formulas], title)


def write_module(specifications: Sequence[Specification], title: str) -> str:
    names = [specification.name for specification in specifications]
    for name in names:
        check_function_name(name)
        if names.count(name) > 1:
            raise InputError(f"two formulas are named {name}")
    functions = [_function(specification) for specification in specifications]
    code = "".join(text.rpartition('"""')[2] for text in functions)
    special = re.search(r"\bspecial\.", code)
    helpers = [text.lstrip() for name, text in HELPERS.items() if re.search(rf"\b{name}\(", code)]
    header = _HEADER.format(title=title, special="from scipy import special\n" if special else "")
    return "\n\n".join([header, *helpers, *functions])


def _function(specification: Specification) -> str:
    from derive.codegen.programs import Program

    program = Program(specification.value, specification.arguments)
    names = [program.symbols[argument].name for argument in specification.arguments]
    typed = [f"{name}: ArrayLike" for name in names]
    lines = [
        *_docstring(specification, program),
        *_preparation(specification, program),
        *_computation(specification, program),
    ]
    head = _bracketed(f"def {specification.name}(", typed, ") -> Floats:", _LINE)
    return "\n".join([*head, *(line and _INDENT + line for line in lines)]) + "\n"


def _bracketed(opening: str, items: Sequence[str], closing: str, width: int) -> list[str]:
    line = opening + ", ".join(items) + closing
    if len(line) <= width:
        return [line]
    return [opening, *(f"{_INDENT}{item}," for item in items), closing]


def _rebinding(names: Sequence[str], function: str) -> list[str]:
    targets = ", ".join(names) if len(names) > 1 else f"({names[0]},)"
    width = _LINE - len(_INDENT)
    if len(f"{targets} = {function}(") <= width:
        return _bracketed(f"{targets} = {function}(", names, ")", width)
    *targets_above, opening = _bracketed("(", names, f") = {function}(", 0)
    return [*targets_above, *_bracketed(opening, names, ")", 0)]


def _preparation(specification: Specification, program: "Program") -> list[str]:
    names = [program.symbols[argument].name for argument in specification.arguments]
    lines = _rebinding(names, "_floats") if names else []
    if any(argument.shape for argument in specification.arguments):
        return lines + _reading_sizes(specification, program)
    for length in dict.fromkeys(program.lengths.values()):
        group = [program.symbols[x].name for x, own in program.lengths.items() if own is length]
        if len(group) > 1:
            lines += _rebinding(group, "np.broadcast_arrays")
        if _is_used(length, specification, program):
            lines.append(f"{program.symbols[length].name} = {group[0]}.shape[-1]")
    return lines


def _is_used(size: Term, specification: Specification, program: "Program") -> bool:
    code = [program.result, *(value for _, value in program.assignments)]
    in_shape = any(size in own.free for own in sizes(specification.value))
    return in_shape or any(part.has(program.symbols[size]) for part in code)


def _reading_sizes(specification: Specification, program: "Program") -> list[str]:
    def label(size: Term) -> str:
        return str(size) if size.op == "number" else f'"{program.symbols[size]}"'

    items = []
    for argument in specification.arguments:
        if own := [program.lengths[argument]] if argument in program.lengths else sizes(argument):
            name = program.symbols[argument]
            items.append(f"{name}=({name}, {_tuple(map(label, own))})")
    used = [size for size in program.sizes if _is_used(size, specification, program)]
    found = program.names.new("sizes")
    opening = f"{found} = _sizes(" if used else "_sizes("
    lines = _bracketed(opening, items, ")", _LINE - len(_INDENT))
    return lines + [f"{program.symbols[size]} = {found}[{label(size)}]" for size in used]


def _tuple(items: Iterable[str]) -> str:
    listed = list(items)
    return f"({', '.join(listed)}{',' * (len(listed) == 1)})"


def _computation(specification: Specification, program: "Program") -> list[str]:
    import sympy

    from derive.codegen.printer import ArrayPrinter

    function = sympy.lambdify(
        list(program.symbols.values()),
        program.result,
        modules=[{}],
        printer=ArrayPrinter(),
        use_imps=False,
        cse=lambda result: (program.assignments, result),
        docstring_limit=0,
    )
    *lines, last = (line.strip() for line in inspect.getsource(function).splitlines()[1:])
    value = last.removeprefix("return ")
    if not value.isidentifier():
        name = program.names.new("value")
        lines.append(f"{name} = {value}")
        value = name
    if program.has_branches and lines:  # every branch is computed, also where it is not taken
        lines = ['with np.errstate(all="ignore"):', *(_INDENT + line for line in lines)]
    by_axes: list[list[str]] = [[], [], []]
    for argument in specification.arguments:
        axes = 1 if argument.data.indices else len(sizes(argument))
        by_axes[axes].append(program.symbols[argument].name)
    groups = {"vectors": by_axes[1], "matrices": by_axes[2], "shape": program.shape}
    items = [value, *by_axes[0], *(f"{key}={_tuple(own)}" for key, own in groups.items() if own)]
    return [*lines, *_bracketed("return _result(", items, ")", _LINE - len(_INDENT))]


def _docstring(specification: Specification, program: "Program") -> list[str]:
    value, definition = specification.value, specification.definition
    shown = [value] if definition is None else [definition, value]
    paragraphs = [
        _wrapped([specification.summary.strip() or "Evaluate the formula."], "", ""),
        _wrapped([f"{shown[0]}", *(f"  = {term}" for term in shown[1:])], _INDENT, 2 * _INDENT),
    ]
    if meanings := _meanings(shown):
        paragraphs.append(["where", *_wrapped(meanings, _INDENT, 2 * _INDENT)])
    assumed = ", ".join(map(str, specification.assumptions)) or "nothing more than real arguments"
    paragraphs.append(_wrapped([f"Assumes {assumed}."], "", ""))
    if axes := [
        f"The last axis of {program.symbols[array]} has length {length}, and is reduced."
        for array, length in program.lengths.items()
    ]:
        paragraphs.append(_wrapped(axes, "", ""))
    shaped = [(str(program.symbols[x]), x) for x in specification.arguments]
    if shapes := [
        f"{name} (..., {', '.join(map(str, sizes(term)))})"
        for name, term in [*shaped, ("the result", value)]
        if sizes(term)
    ]:
        paragraphs.append(_wrapped([f"Shapes: {'; '.join(shapes)}."], "", ""))
    first, *rest = (line for paragraph in paragraphs for line in [*paragraph, ""])
    return [f'"""{first}', *rest[:-1], '"""']


def _meanings(terms: list[Term]) -> list[str]:
    """A line for each name that the terms print."""
    lines = {}
    for term in subterms(*terms):
        if term.op == "named":
            head = Term("named", (term.data.body, *term.data.parameters), term.data)
            lines[head] = f"{head} = {term.data.body}"
        elif term.op == "distribution" and term.data[1] and not term.data[0].is_abstract:
            law = Term(term.op, term.args, (term.data[0], None))
            lines.setdefault(Term("symbol", (), term.data[1]), f"{term} = {law}")
    return list(dict.fromkeys(lines.values()))


def _wrapped(texts: Iterable[str], indent: str, hanging: str) -> list[str]:
    """Lines of a docstring, with nothing in them that could end it or start an escape."""
    width = _LINE - len(_INDENT) - len('"""')
    lines: list[str] = []
    for text in texts:
        printable = "".join(c if c.isprintable() else " " for c in text)
        plain = textwrap.wrap(printable, width, initial_indent=indent, subsequent_indent=hanging)
        if any(len(_escaped(line)) > width for line in plain):
            plain = textwrap.wrap(
                printable, width // 2, initial_indent=indent, subsequent_indent=hanging
            )
        lines += map(_escaped, plain)
    return lines or [indent + "?"]


def _escaped(line: str) -> str:
    return line.replace("\\", "\\\\").replace('"', '\\"')
