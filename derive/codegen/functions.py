"""The text of one emitted function."""

import inspect
import textwrap
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import sympy

from derive.codegen.accuracy.operations import Polynomial, leaves
from derive.codegen.docstrings import docstring
from derive.codegen.layout import INDENT, LINE, as_tuple, bracketed, indented, statement
from derive.codegen.names import check_function_name
from derive.codegen.programs import Block, Program
from derive.codegen.specifications import Function, Specification
from derive.codegen.structure import sizes
from derive.codegen.targets import JAX, NUMPY, Target
from derive.language.binding import subterms
from derive.language.terms import Term

_FEW_OPERATIONS = 4  # so few make too little on the way to be worth the code for blocks


def write_function(specification: Specification, target: Target, is_alone: bool) -> Function:
    """If it is alone in its module, it shares no helper."""
    check_function_name(specification.name)
    program = Program(specification.improved.term, specification.arguments, target)
    names = [program.symbols[argument].name for argument in specification.arguments]
    head = _signature(specification.name, names, "ArrayLike", depth=0)
    body = [line for x, own in program.branches.items() for line in _inner(x.name, own, program)]
    operations = sum(bool(part.args) for part in subterms(specification.improved.term))
    is_small = is_alone and operations <= _FEW_OPERATIONS and not program.branches
    if target is NUMPY and _is_elementwise(specification) and not is_small:
        name = program.names.new("block")
        body += _inner(name, program.main, program)
        body += ["", *bracketed("return _blockwise(", [name, *names], ")")]
    elif target is JAX:
        name = program.names.new("compute")
        inner = indented([*body[1:], *[""] * bool(body), *_whole(specification, program, names)])
        body = ["", *_signature(name, names, "ArrayLike"), *inner, ""]
        if len(names) == 1:
            body += bracketed("return _alone_in_double(", [name, *names], ")")
        else:
            axes = _own_axes(specification)
            own = "None" if sizes(specification.value) or 2 in axes else as_tuple(map(str, axes))
            body += bracketed("return _in_double(", [name, as_tuple(names), own], ")")
    else:
        head = ['@np.errstate(all="ignore")'] * (target is NUMPY) + head
        body += [""] * bool(body) + _whole(specification, program, names)
    code = [target.respell(line) for line in indented(body)]
    lines = [*head, *indented(docstring(specification, program)), *code]
    return Function(specification.name, "\n".join(lines) + "\n", "\n".join(code))


def _signature(name: str, parameters: Sequence[object], kind: str, depth: int = 1) -> list[str]:
    return bracketed(f"def {name}(", [f"{x}: {kind}" for x in parameters], ") -> Floats:", depth)


def _is_elementwise(specification: Specification) -> bool:
    parts = [*specification.arguments, *leaves(specification.improved.term)]
    is_plain = all(x.op == "symbol" and not x.shape and not x.data.indices for x in parts)
    return is_plain and 0 < len(specification.arguments) < 32  # what NumPy iterates over at once


def _own_axes(specification: Specification) -> list[int]:
    """For each argument, how many of its last axes do not broadcast."""
    return [1 if x.data.indices else len(sizes(x)) for x in specification.arguments]


def _inner(name: str, block: Block, program: Program) -> list[str]:
    lines = [line for table in block.tables.items() for line in _table(*table)]
    lines += [part for line in _lines(block, program) for part in statement(line, 2)]
    return ["", *_signature(name, block.parameters, "Floats"), *indented(lines)]


def _lines(block: Block, program: Program) -> list[str]:
    """The assignments, and last a `return`."""
    assignments, result = block.assignments, block.result
    if assignments and assignments[-1][0] == result:
        assignments, result = assignments[:-1], assignments[-1][1]
    function = sympy.lambdify(
        block.parameters,
        result,
        modules=[{}],
        printer=program.printer,
        use_imps=False,
        cse=lambda result: (assignments, result),
        docstring_limit=0,
    )
    return [line.strip() for line in inspect.getsource(function).splitlines()[1:]]


def _table(names: Sequence[sympy.Symbol], polynomial: Polynomial) -> list[str]:
    def literal(value: float) -> str:
        """As a small fraction, where that is the same float."""
        fraction = Fraction(value).limit_denominator(10**6)
        plain = float(fraction) == value and fraction.denominator > 1
        return str(fraction).replace("/", "\0/\0") if plain else repr(value).replace("e+", "e")

    wrap = partial(textwrap.wrap, width=LINE - 3 * len(INDENT))
    lines = [f"# {line}" for line in wrap(polynomial.note)]
    for name, values in zip(names, (polynomial.coefficients, polynomial.single), strict=True):
        rows = wrap(" ".join(f"{literal(c)}," for c in values), break_on_hyphens=False)
        lines += [f"{name} = (", *indented(x.replace("\0", " ") for x in rows), ")  # fmt: skip"]
    return lines


def _whole(specification: Specification, program: Program, names: list[str]) -> list[str]:
    """The body of a function that takes its arrays whole."""
    dtype = program.names.new("dtype")
    lines = _preparation(specification, program, names, dtype)
    *assignments, last = _lines(program.main, program)
    value = last.removeprefix("return ")
    if not value.isidentifier():
        name = program.names.new("value")
        assignments.append(f"{name} = {value}")
        value = name
    lines += [part for line in assignments for part in statement(line, 1)]
    items, axes = [value, dtype, *names], _own_axes(specification)
    if any(axes) or program.shape:
        shape, keywords = program.names.new("shape"), [f"axes={as_tuple(map(str, axes))}"]
        keywords += [f"own={as_tuple(program.shape)}"] * bool(program.shape)
        lines += bracketed(f"{shape} = _shape(", [*names, *keywords], ")")
        items.append(f"shape={shape}")
    return [*lines, *bracketed("return _result(", items, ")")]


def _preparation(
    specification: Specification, program: Program, names: list[str], dtype: str
) -> list[str]:
    lines = _rebinding(names, f", {dtype} = _floats(") if names else [f"_, {dtype} = _floats()"]
    if any(argument.shape for argument in specification.arguments):
        return lines + _reading_sizes(specification, program)
    for length in dict.fromkeys(program.lengths.values()):
        group = [program.symbols[x].name for x, own in program.lengths.items() if own is length]
        if len(group) > 1:
            lines += _rebinding(group, " = np.broadcast_arrays(")
        if _is_used(length, specification, program):
            lines.append(f"{program.symbols[length].name} = {group[0]}.shape[-1]")
    return lines


def _rebinding(names: Sequence[str], middle: str) -> list[str]:
    if len(bracketed(f"[{', '.join(names)}]{middle}", [], "")) == 1:
        return bracketed(f"[{', '.join(names)}]{middle}", names, ")")
    listed = indented(f"{name}," for name in names)
    return ["[", *listed, f"]{middle}", *listed, ")"]


def _is_used(size: Term, specification: Specification, program: Program) -> bool:
    blocks = [program.main, *program.branches.values()]
    code = [part for one in blocks for _, part in [*one.assignments, (None, one.result)]]
    in_shape = any(size in own.free for own in sizes(specification.value))
    return in_shape or any(part.has(program.symbols[size]) for part in code)


def _reading_sizes(specification: Specification, program: Program) -> list[str]:
    def label(size: Term) -> str:
        return str(size) if size.op == "number" else f'"{program.symbols[size]}"'

    items = []
    for argument in specification.arguments:
        if own := [program.lengths[argument]] if argument in program.lengths else sizes(argument):
            name = program.symbols[argument]
            items.append(f"{name}=({name}, {as_tuple(map(label, own))})")
    used = [size for size in program.sizes if _is_used(size, specification, program)]
    found = program.names.new("sizes")
    opening = f"{found} = _sizes(" if used else "_sizes("
    lines = bracketed(opening, items, ")")
    return lines + [f"{program.symbols[size]} = {found}[{label(size)}]" for size in used]
