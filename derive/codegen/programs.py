"""A term as array code: blocks of unevaluated SymPy expressions, each with a name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any

import sympy

from derive.codegen import printer
from derive.codegen.accuracy.activations import as_sums
from derive.codegen.accuracy.operations import (
    CONDITIONS,
    FOLDS,
    Polynomial,
    is_elementwise,
    leaves,
    meaning,
)
from derive.codegen.axes import axes_of, sizes_of
from derive.codegen.branches import branches
from derive.codegen.linear_algebra import LinearAlgebra
from derive.codegen.names import Names
from derive.codegen.structure import sizes
from derive.codegen.targets import JAX, NUMPY, TORCH, Target
from derive.codegen.wide import narrowed
from derive.errors import InputError
from derive.language.activations import name_of
from derive.language.terms import ZERO, Term, half
from derive.language.unfold import DEFINITIONS, unfold

_NODES = {"div": printer.Quotient, "neg": printer.Negative, "pow": printer.Power}
_ARITHMETIC = ("add", "neg", "mul", "div")
# The search does not enter vectors, so these have helpers.
_OF_VECTORS = ("sigmoid", "logit", "softplus", "softmax", "log_softmax")
_WIDTH = 72  # of an expression; this leaves room for the indent and a name
_LARGEST_INTEGER = 2**31  # JAX refuses a larger one, and NumPy takes a huge one for an object


@dataclass
class Block:
    """Straight-line code: the tables, the assignments in order, and then the result."""

    parameters: list[Any] = field(default_factory=list)
    tables: dict[Any, Polynomial] = field(default_factory=dict)
    assignments: list[tuple[Any, Any]] = field(default_factory=list)
    result: Any = None
    done: dict[tuple[Term, Term | None], Any] = field(default_factory=dict)
    repeated: set[Term] = field(default_factory=set)


class Program:
    """The term is written operation for operation. Nothing is simplified here."""

    def __init__(self, value: Term, arguments: Sequence[Term], target: Target = NUMPY) -> None:
        if len(set(arguments)) < len(arguments):
            raise InputError("an argument of the function is listed twice")
        value = as_sums(value)
        self.target, self.names = target, Names()
        self.lengths = {array: axis.length for array, axis in axes_of(value, arguments).items()}
        self.sizes = list(dict.fromkeys([*self.lengths.values(), *sizes_of(arguments)]))
        self.symbols = {
            symbol: sympy.Symbol(self.names.new(symbol.data.name))
            for symbol in dict.fromkeys([*arguments, *self.sizes])
        }
        if missing := sorted(map(str, value.free - set(self.symbols))):
            raise InputError(f"the expression uses {', '.join(missing)}, not among the arguments")
        self.printer = printer.ArrayPrinter(target.templates)
        self._algebra = LinearAlgebra(self)
        # An array with the dtype and the device of the work.
        self.like = self.symbols[arguments[0]] if arguments else sympy.Symbol("_floats(0)[0][0]")
        self.branches: dict[Any, Block] = {}
        self._defined: dict[object, Any] = {}
        self.main = self._block = Block([self.symbols[x] for x in arguments])
        self.main.repeated = _repeated(value)
        self.main.result = self.convert(value, None)
        self.shape = [self.printer.doprint(self.convert(size, None)) for size in sizes(value)]

    def is_scalar(self, term: Term) -> bool:
        """Whether its code gives a Python number, and not an array."""
        return term.free <= set(self.sizes) and all(x in self.sizes for x in leaves(term))

    def spread(self, term: Term, axes: int) -> Any:
        """The code for `term`, with this many more axes of length 1 at the end."""
        code = self.convert(term, None)
        if not axes or (not term.shape and term.free <= set(self.sizes)):
            return code
        return printer.call("down" if axes == 1 else "everywhere", code)

    def array(self, term: Term, axis: Term | None) -> Any:
        """The code for `term`, where the target takes no Python number."""
        code = self.convert(term, axis)
        is_number = self.target is TORCH and self.is_scalar(term) and term.op not in CONDITIONS
        return printer.call("_like", code, self.like) if is_number else code

    def convert(self, term: Term, axis: Term | None) -> Any:
        """`axis` is the sum or product whose index runs along the last axis here."""
        block = self._block
        if (term, axis) not in block.done:
            if axis is None or axis.args[1] in term.free:
                code = self._constant(term)
                code = self.fit(self._node(term, axis) if code is None else code)
                code = self.assign("part", code) if term in block.repeated else code
            else:
                code = self.fit(self.spread(term, 1))
            block.done[term, axis] = code
        return block.done[term, axis]

    def variable(self, term: Term, axis: Term | None) -> Any:
        """A name for `term`, which the code that follows uses too."""
        name = self._block.done[term, axis] = self.assign("part", self.convert(term, axis))
        return name

    def define(self, wish: str, inputs: dict[Term, Any], value: Term) -> Any:
        """Write `value` as a function of `inputs`, which line up already, and give its name."""
        if (key := (value, *inputs.items())) in self._defined:
            return self._defined[key]
        outer, block = self._block, Block(list(inputs.values()), repeated=_repeated(value))
        block.done = {(x, None): code for x, code in inputs.items()}
        self._block = block
        block.result = self.convert(value, None)
        self._block = outer
        name = sympy.Symbol(self.names.new(wish))
        self.branches[name], self._defined[key] = block, name
        return name

    def _constant(self, term: Term) -> Any:
        """A Python float for a function of numbers, so that it adopts the dtype of the work."""
        if not term.args or term.op in (*_ARITHMETIC, *CONDITIONS) or not self.is_scalar(term):
            return None
        if self.target is NUMPY:
            is_plain = term.op == "pow" and term.args[1] is not half
            return None if is_plain else printer.call("float", self._node(term, None))
        if term.free:
            return None
        from derive.evaluation.balls import enclose

        value = float(enclose(unfold(meaning(term)), 256))
        return _literal(Fraction(repr(value)), True) if abs(value) < float("inf") else None

    def _node(self, term: Term, axis: Term | None) -> Any:
        def parts() -> list[Any]:
            if term.shape:
                return [self.spread(arg, len(sizes(term)) - len(sizes(arg))) for arg in term.args]
            return [self.convert(arg, axis) for arg in term.args]

        def arrays() -> list[Any]:
            pairs = zip(term.args, parts(), strict=True)
            return [self.array(arg, axis) if self.is_scalar(arg) else code for arg, code in pairs]

        if (code := self._algebra.node(term, axis)) is not None:
            return code
        match term.op:
            case "symbol" if axis is not None:
                first, last = (self.convert(end, None) for end in axis.args[2:])
                return printer.call("arange", first, sympy.Add(last, 1, evaluate=False), self.like)
            case "symbol" if not term.data.indices:
                return self.symbols[term]
            case "index" if axis is not None and term.args[1:] == (axis.args[1],):
                return self.symbols[term.args[0]]
            case "number" | "decimal":
                return _literal(term.data, term.op == "decimal")
            case "constant":
                return sympy.pi if term.data == "pi" else sympy.EulerGamma
            case "infinity":
                return sympy.Symbol("np.inf")
            case "truth":
                return sympy.true if term.data else sympy.false
            case "named" if term.shape and name_of(term) in _OF_VECTORS:
                return printer.call(f"_{name_of(term)}", self.convert(term.args[1], None))
            case "stop_gradient":
                return printer.call("_constant", *arrays())
            case "named":
                return self.assign(term.data.label.name, self.convert(term.args[0], axis))
            case "kept" if self.target is JAX and not self.is_scalar(term):
                return printer.call("_as_written", *parts())
            case "provided" | "group" | "radicand" | "kept":
                return self.convert(term.args[0], axis)
            case "density" if term.args[1].shape:
                return self.convert(DEFINITIONS["density"](term), axis)
            case "density":
                return self.convert(unfold(term), axis)
            case "pow" if term.args[1] is half:
                return printer.call("sqrt", arrays()[0])
            case "div" if axis is None and self._is_mean(term):
                terms = self.convert(term.args[0], None)
                if terms.func.__name__ == "_sum":
                    return printer.call("_mean", *terms.args, self.convert(term.args[1], None))
                return printer.Quotient(*parts())
            case "div" if self.target.takes_gradients and not self.is_scalar(term.args[1]):
                return printer.call("_divide", *parts())
            case "relation" if not any(arg.shape for arg in term.args):
                sides = arrays() if self.is_scalar(term) else parts()
                return sympy.Rel(*sides, "==" if term.data == "=" else term.data, evaluate=False)
            case "is_integer":
                return sympy.Eq(*arrays(), sympy.floor(*arrays(), evaluate=False), evaluate=False)
            case "implies":
                return self.convert(~term.args[0] | term.args[1], axis)
            case "factorial":
                return self.convert(Term("gamma", (term.args[0] + 1,)), axis)
            case "polygamma" if term.args[0] is ZERO:
                return printer.call("digamma", arrays()[1])
            case "polygamma":
                return printer.call("polygamma", parts()[0], arrays()[1])
            case "piecewise":
                return branches(self, term, axis)
            case "series":
                return self._series(term.data, *parts())
            case "scaled":
                halves = parts()[: term.data], parts()[term.data :]
                return printer.call("_product", *(printer.call("listed", *own) for own in halves))
            case "logsumexp" | "largest" if axis is None:
                exponents = self.convert(term.args[0].args[0], term.args[0])
                return self.assign(term.op, printer.call(f"_{term.op}", exponents))
            case "wide":
                return narrowed(self, term, axis)
            case "centred":
                return self.assign(term.op, self.convert(term.args[0] - term.args[1], axis))
            case op if op in FOLDS and axis is None and not term.shape:
                return self._reduction(term)
            case "min" | "max" | "and" | "or" if len(term.args) > 2:
                pair = (Term(term.op, term.args[:-1]), term.args[-1])
                return self.convert(Term(term.op, pair), axis)
            case "neg" if (inner := parts()[0]).func == printer.Negative:
                return inner.args[0]
            case op if op in _NODES:
                return _NODES[op](*parts())
            case "add" | "mul":
                return (sympy.Add if term.op == "add" else sympy.Mul)(*parts(), evaluate=False)
            case op if op in printer.CALLS:
                return printer.call(op, *arrays())
        raise InputError(f"there is no array code for `{term}`; give its closed form")

    def _is_mean(self, quotient: Term) -> bool:
        above, below = quotient.args
        return above.op == "sum" and not above.shape and self.is_scalar(below)

    def _series(self, polynomial: Polynomial, argument: Any) -> Any:
        tables = tuple(sympy.Symbol(self.names.new(wish)) for wish in ("taylor", "single"))
        self._block.tables[tables] = polynomial
        return printer.call("_series", argument, *tables)

    def _reduction(self, term: Term) -> Any:
        body, index, first, last = term.args
        if index not in body.free:
            count = last - first + 1
            same = {"sum": count * body, "product": body**count}
            return self.convert(same.get(term.op, body), None)
        if "infinity" in first.ops | last.ops or not first.free | last.free <= set(self.sizes):
            raise InputError(f"there is no array code for `{term}`: its range is not an axis")
        return printer.call("_sum" if term.op == "sum" else term.op, self.convert(body, term))

    def assign(self, wish: str, code: Any) -> Any:
        if code.is_Symbol:
            return code
        for symbol, assigned in self._block.assignments:
            if assigned == code:
                return symbol
        symbol = sympy.Symbol(self.names.new(wish))
        self._block.assignments.append((symbol, code))
        return symbol

    def fit(self, code: Any) -> Any:
        """Name the longest operands until the rest fits on a line."""

        def width(part: Any) -> int:
            return len(self.printer.doprint(part))

        while code.args and width(code) > _WIDTH:
            args = list(code.args)
            longest = max(args, key=lambda arg: width(arg) * (not arg.is_Atom))
            if len(args) > 3 and (code.is_Add or code.is_Mul):
                middle = len(args) // 2
                head = self.fit(code.func(*args[:middle], evaluate=False))
                args[:middle] = [self.assign("part", head)]
            elif longest.is_Atom:
                break
            else:
                args[args.index(longest)] = self.assign("part", self.fit(longest))
            code = code.func(*args, evaluate=False)
        return code


def _repeated(value: Term) -> set[Term]:
    """The elementwise parts that are used twice outside any branch, and so are worth a name."""
    uses: Counter[Term] = Counter()
    pending = [value]
    while pending:
        part = pending.pop()
        uses[part] += 1
        if uses[part] == 1:
            pending += part.args[1::2] if part.op == "piecewise" else part.args
    return {
        part
        for part, count in uses.items()
        if count > 1 and part.free and is_elementwise(part) and part.op != "neg"
    }


def _literal(value: Fraction, decimal: bool) -> Any:
    if value < 0:
        return printer.Negative(_literal(-value, decimal))
    if decimal or max(value.numerator, value.denominator) >= _LARGEST_INTEGER:
        if value >= 2**1024 - 2**970:
            raise InputError("a number in the expression is too large for floating point")
        if Fraction(repr(float(value))) == value:
            return sympy.Symbol(repr(float(value)).replace("e+", "e"))
        with localcontext(prec=55):  # the cross-checks read every digit
            digits = (Decimal(value.numerator) / value.denominator).normalize()
        return sympy.Symbol(f"{digits:e}".replace("e+", "e"))
    if value.denominator == 1:
        return sympy.Integer(value.numerator)
    return printer.Quotient(value.numerator, value.denominator)
