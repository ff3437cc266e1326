"""Array code for matrices. A vector has one last axis and a matrix two; the others broadcast."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sympy

from derive.codegen.printer import Negative, Quotient, call
from derive.codegen.structure import (
    diagonal_column,
    diagonal_entries,
    factors,
    is_linear,
    sizes,
    transposed,
)
from derive.errors import InputError
from derive.language.shapes import is_vector, shape
from derive.language.terms import ONE, Term

if TYPE_CHECKING:
    from derive.codegen.programs import Program


def _times(*codes: Any) -> Any:
    return sympy.Mul(*codes, evaluate=False)


def _dot(a: Any, b: Any) -> Any:
    return call("_sum", _times(a, b))


class LinearAlgebra:
    """The part of a `Program` that knows the operators of matrices."""

    def __init__(self, program: "Program") -> None:
        self._program = program

    def node(self, term: Term, axis: Term | None) -> Any:
        """The code for `term`, or None if it is computed as for scalars."""
        code, args = self._code, term.args
        match term.op:
            case "entry":
                return self._entry(term, axis)
            case "log" if args[0].op == "det" and axis is None:
                return self._determinant(args[0].args[0], "_logdet")
            case _ if axis is not None:
                return None
            case "scalar":
                return code(args[0])
            case "transpose":
                return call("transpose", code(args[0])) if len(sizes(term)) == 2 else code(args[0])
            case "identity" | "ones" | "zeros":
                return call(term.op, self._shape(term), self._program.like)
            case "unit":
                return call("_unit", code(args[0]), code(args[1]), self._program.like)
            case "explicit":
                return call("_stacked", self._shape(term), self._program.like, *map(code, args))
            case "matmul":
                return self._product(factors(term))
            case "diag" | "inverse" if (entries := diagonal_column(term)) is not None:
                identity = code(Term("identity", shape(term)[:1]))
                return _times(self._program.spread(entries, 1), identity)
            case "inverse":
                return call("inv", code(args[0]))
            case "pow" if len(sizes(term)) == 2:
                return call("matrix_power", *map(code, args))
            case "hadamard":
                return _times(*map(code, args))
            case "diag":
                return self._diagonal(args[0])
            case "trace":
                return call("_sum", code(Term("diag", args)))
            case "det":
                return self._determinant(args[0], "det")
            case "squared_norm":
                rows = call("_sum", call("square", code(args[0])))
                return rows if is_vector(args[0]) else call("_sum", rows)
        return None

    def _code(self, term: Term) -> Any:
        return self._program.convert(term, None)

    def _shape(self, term: Term) -> Any:
        lengths = sizes(term)[:1] if term.op == "identity" else sizes(term)
        codes = [self._code(size) for size in lengths]
        return call("tupled", *codes) if len(codes) == 2 else codes[0]

    def _entry(self, term: Term, axis: Term | None) -> Any:
        matrix, *places = term.args
        own = [(i, n) for i, n in zip(places, shape(matrix), strict=True) if n is not ONE]
        if axis is None and all(i.op == "number" for i, _ in own):
            for i, n in own:
                if i.data < 1 or i.data % 1 or (n.op == "number" and i.data > n.data):
                    raise InputError(f"`{matrix}` has no entry at the index {i}")
            indices = ", ".join(str(i.data - 1) for i, _ in own)
            code = self._code(matrix)
            return call("entry", code, sympy.Symbol(indices)) if own else code
        index = None if axis is None else axis.args[1]
        for i, n in own:
            is_whole = axis is not None and i is index and axis.args[2:] == (ONE, n)
            if index in matrix.free or (index in i.free and not is_whole):
                raise InputError(f"there is no array code for `{term}` unless {index} runs 1..{n}")
        if [i for i, _ in own] == [index, index]:
            return self._code(Term("diag", (matrix,)))
        (i, j), (rows, columns) = places, shape(matrix)
        left = [] if i is index or rows is ONE else [Term("unit", (rows, i)).T]
        right = [] if j is index or columns is ONE else [Term("unit", (columns, j))]
        return self._product([*left, *factors(matrix), *right])

    def _determinant(self, matrix: Term, function: str) -> Any:
        if (entries := diagonal_column(matrix)) is not None:
            return call("product" if function == "det" else "_log_product", self._code(entries))
        return call(function, self._code(matrix))

    def _diagonal(self, matrix: Term) -> Any:
        """The diagonal alone, without the rest of a product."""
        if (entries := diagonal_column(matrix)) is not None:
            return self._code(entries)
        if is_linear(matrix):
            parts = (Term("diag", (arg,)) if arg.shape else arg for arg in matrix.args)
            return self._code(Term(matrix.op, tuple(parts)))
        first, *rest = chain = factors(matrix)
        if not rest:
            return call("diagonal", self._code(matrix))
        for end, others in ((first, rest), (chain[-1], chain[:-1])):
            if (entries := diagonal_entries(end)) is not None:
                inner = Term("matmul", tuple(others)) if len(others) > 1 else others[0]
                return self._code(entries * Term("diag", (inner,)))
        if is_vector(first):
            return _times(self._code(first), self._product(rest))
        mirrored = [transposed(factor) for factor in reversed(rest)]
        return _dot(self._code(first), self._product(mirrored))

    def _product(self, chain: Sequence[Term]) -> Any:
        if len(chain) == 1:
            return self._code(chain[0])
        rows, columns = shape(chain[0])[0], shape(chain[-1])[1]
        for cut in range(1, len(chain)):
            if shape(chain[cut])[0] is ONE:  # the two halves are vectors or scalars
                left, right = self._product(chain[:cut]), self._product(chain[cut:])
                if ONE not in (rows, columns):
                    return _times(call("down", left), call("across", right))
                left = left if columns is ONE else call("down", left)
                return _times(left, right if rows is ONE else call("down", right))
        if columns is ONE:
            return self._applied(chain[:-1], self._code(chain[-1]))
        if rows is ONE:
            return self._product([transposed(factor) for factor in reversed(chain)])
        return self._of_matrices(chain)

    def _applied(self, chain: Sequence[Term], vector: Any) -> Any:
        """From the right, so that only vectors are formed."""
        for factor in reversed(chain):
            vector = self._program.fit(self._apply(factor, vector))
        return vector

    def _apply(self, matrix: Term, vector: Any) -> Any:
        spread = self._program.spread
        if is_vector(matrix):
            return _dot(self._code(matrix), vector)
        if (entries := diagonal_entries(matrix)) is not None:
            return _times(spread(entries, 0 if entries.shape else 1), vector)
        if matrix.op == "inverse":
            return call("_solve", self._code(matrix.args[0]), vector)
        if any(map(is_vector, factors(matrix))):
            return self._apply_outer(factors(matrix), vector)
        if len(chain := factors(matrix)) > 1:
            return self._applied(chain, vector)
        if not is_linear(matrix):
            return call("_apply", self._code(matrix), vector)
        vector = self._program.assign("part", vector) if matrix.op == "add" else vector
        parts = [self._applied([x], vector) if x.shape else spread(x, 1) for x in matrix.args]
        node = {"add": sympy.Add, "mul": sympy.Mul, "neg": Negative, "div": Quotient}[matrix.op]
        return node(*parts, evaluate=False)

    def _apply_outer(self, chain: Sequence[Term], vector: Any) -> Any:
        cut = next(place for place, factor in enumerate(chain) if shape(factor)[0] is ONE)
        weight = _dot(self._product(chain[cut:]), vector)
        return _times(self._product(chain[:cut]), call("down", weight))

    def _of_matrices(self, chain: Sequence[Term]) -> Any:
        *rest, last = chain
        if (entries := diagonal_entries(last)) is not None:
            if entries.shape:
                return _times(self._product(rest), call("across", self._code(entries)))
            return _times(self._product(rest), self._program.spread(entries, 2))
        if last.op == "inverse" and all(factor.op != "inverse" for factor in rest):
            return call("transpose", self._product([transposed(x) for x in reversed(chain)]))
        codes = [self._code(last)]
        for factor in reversed(rest):
            if (entries := diagonal_entries(factor)) is not None:
                codes[0] = _times(self._program.spread(entries, 2 - len(sizes(entries))), codes[0])
            elif factor.op == "inverse":
                codes[0] = call("solve", self._code(factor.args[0]), codes[0])
            else:
                codes.insert(0, self._code(factor))
            codes[0] = self._program.fit(codes[0])
        if len(codes) > 2:
            return call("_multiply", *codes)
        return call("_matmul", *codes) if len(codes) == 2 else codes[0]
