"""A term as straight-line array code: unevaluated SymPy expressions, each with a name."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import sympy

from derive.codegen import printer
from derive.codegen.axes import axes_of, sizes_of
from derive.codegen.linear_algebra import LinearAlgebra
from derive.codegen.names import Names
from derive.codegen.structure import sizes
from derive.errors import InputError
from derive.language.binding import subterms
from derive.language.from_sympy import OPERATORS
from derive.language.functions import cases_of
from derive.language.terms import TRUE, Term, half
from derive.language.unfold import DEFINITIONS, unfold

_CLASSES = {name: cls for cls, name in OPERATORS.items()} | {"mul": sympy.Mul}
_NODES = {"div": printer.Quotient, "neg": printer.Negative, "pow": printer.Power}
_WIDTH = 72  # of an expression; this leaves room for the indent and a name
_LARGEST_INTEGER = 2**63  # NumPy takes a larger one for an object


class Program:
    """`assignments` in order, then `result`. Nothing is simplified, so no condition is lost."""

    def __init__(self, value: Term, arguments: Sequence[Term]) -> None:
        if len(set(arguments)) < len(arguments):
            raise InputError("an argument of the function is listed twice")
        self.names = Names()
        self.lengths = {array: axis.length for array, axis in axes_of(value, arguments).items()}
        self.sizes = list(dict.fromkeys([*self.lengths.values(), *sizes_of(arguments)]))
        self.symbols = {
            symbol: sympy.Symbol(self.names.new(symbol.data.name))
            for symbol in dict.fromkeys([*arguments, *self.sizes])
        }
        if missing := sorted(map(str, value.free - set(self.symbols))):
            raise InputError(f"the expression uses {', '.join(missing)}, not among the arguments")
        self.assignments: list[tuple[Any, Any]] = []
        self.has_branches = False
        self._printer = printer.ArrayPrinter()
        self._done: dict[tuple[Term, Term | None], Any] = {}
        self._algebra = LinearAlgebra(self)
        self.dtype = sympy.Symbol(f"{self.symbols[arguments[0]]}.dtype" if arguments else "float")
        self.result = self.convert(value, None)
        self.shape = [self._printer.doprint(self.convert(size, None)) for size in sizes(value)]

    def spread(self, term: Term, axes: int) -> Any:
        """The code for `term`, with this many more axes of length 1 at the end."""
        code = self.convert(term, None)
        if not axes or (not term.shape and term.free <= set(self.sizes)):
            return code
        return printer.call("down" if axes == 1 else "everywhere", code)

    def convert(self, term: Term, axis: Term | None) -> Any:
        """`axis` is the sum or product whose index runs along the last axis here."""
        if (term, axis) not in self._done:
            if axis is None or axis.args[1] in term.free:
                code = self._node(term, axis)
            else:
                code = self.spread(term, 1)
            self._done[term, axis] = self.fit(code)
        return self._done[term, axis]

    def _node(self, term: Term, axis: Term | None) -> Any:
        def parts() -> list[Any]:
            if term.shape:
                return [self.spread(arg, len(sizes(term)) - len(sizes(arg))) for arg in term.args]
            return [self.convert(arg, axis) for arg in term.args]

        if (code := self._algebra.node(term, axis)) is not None:
            return code
        match term.op:
            case "symbol" if axis is not None:
                first, last = (self.convert(end, None) for end in axis.args[2:])
                return printer.call("arange", first, sympy.Add(last, 1, evaluate=False))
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
                return sympy.Symbol(str(term.data))
            case "named":
                return self.assign(term.data.label.name, self.convert(term.args[0], axis))
            case "provided" | "group" | "radicand":
                return self.convert(term.args[0], axis)
            case "density" if term.args[1].shape:
                return self.convert(DEFINITIONS["density"](term), axis)
            case "density":
                return self.convert(unfold(term), axis)
            case "pow" if term.args[1] is half:
                return printer.call("sqrt", self.convert(term.args[0], axis))
            case "relation" if not any(arg.shape for arg in term.args):
                return sympy.Rel(*parts(), "==" if term.data == "=" else term.data, evaluate=False)
            case "is_integer":
                return sympy.Eq(*parts(), sympy.floor(*parts(), evaluate=False), evaluate=False)
            case "implies":
                return self.convert(~term.args[0] | term.args[1], axis)
            case "piecewise":
                return self._branches(term, axis)
            case "sum" | "product" if axis is None and not term.shape:
                return self._reduction(term)
            case "min" | "max" | "and" | "or" if len(term.args) > 2:
                pair = (Term(term.op, term.args[:-1]), term.args[-1])
                return self.convert(Term(term.op, pair), axis)
            case op if op in _NODES:
                return _NODES[op](*parts())
            case op if op in printer.CALLS:
                return printer.call(op, *parts())
            case op if op in _CLASSES:
                return _CLASSES[op](*parts(), evaluate=False)
        raise InputError(f"there is no array code for `{term}`; give its closed form")

    def _branches(self, term: Term, axis: Term | None) -> Any:
        self.has_branches = True
        code = sympy.Symbol("np.nan")
        for value, condition in reversed(cases_of(term)):
            taken = self.convert(value, axis)
            if condition is not TRUE:
                taken = self.fit(printer.Where(self.convert(condition, axis), taken, code))
            code = taken
        return code

    def _reduction(self, term: Term) -> Any:
        body, index, first, last = term.args
        if index not in body.free:
            count = last - first + 1
            return self.convert(count * body if term.op == "sum" else body**count, None)
        lengths = set(self.sizes)
        infinite = any(part.op == "infinity" for part in subterms(first, last))
        if infinite or not first.free | last.free <= lengths:
            raise InputError(f"there is no array code for `{term}`: its range is not an axis")
        reduce = printer.SumOfAxis if term.op == "sum" else printer.ProductOfAxis
        return reduce(self.convert(body, term))

    def assign(self, wish: str, code: Any) -> Any:
        if code.is_Symbol:
            return code
        for symbol, assigned in self.assignments:
            if assigned == code:
                return symbol
        symbol = sympy.Symbol(self.names.new(wish))
        self.assignments.append((symbol, code))
        return symbol

    def fit(self, code: Any) -> Any:
        """Name the longest operands until the rest fits on a line."""

        def width(part: Any) -> int:
            return len(self._printer.doprint(part))

        while code.args and width(code) > _WIDTH:
            args = list(code.args)
            longest = max(args, key=lambda arg: width(arg) * (not arg.is_Symbol))
            if len(args) > 3 and (code.is_Add or code.is_Mul):
                middle = len(args) // 2
                head = self.fit(code.func(*args[:middle], evaluate=False))
                args[:middle] = [self.assign("part", head)]
            elif longest.is_Symbol:
                break
            else:
                args[args.index(longest)] = self.assign("part", longest)
            code = code.func(*args, evaluate=False)
        return code


def _literal(value: Fraction, decimal: bool) -> Any:
    if value < 0:
        return printer.Negative(_literal(-value, decimal))
    if decimal or max(value.numerator, value.denominator) >= _LARGEST_INTEGER:
        if value >= 2**1024:
            raise InputError("a number in the expression is too large for floating point")
        return sympy.Symbol(repr(float(value)))
    if value.denominator == 1:
        return sympy.Integer(value.numerator)
    return printer.Quotient(value.numerator, value.denominator)
