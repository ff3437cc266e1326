"""The inert expression tree. Building a term never simplifies or reorders it."""

from __future__ import annotations

import math
import numbers
import threading
import weakref
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, Literal, TypeAlias

from derive.errors import InputError, TooLargeError

MAX_DEPTH = 150
MAX_PARTS = 50_000  # distinct subterms of a claim
MAX_NUMBER_BITS = 2**17  # reducing or printing a number takes time quadratic in its length

RANGED = ("sum", "product", "greatest", "least")  # each runs from a first index to a last
# A binder's arguments are (body, variable, *rest), and it binds the variable in the body alone.
BINDERS = frozenset(
    {"integral", "measure", "sum", "product", "limit", "derivative", "forall"}
    | {"expectation", "independent", "sample_expectation"}
    | {"diagonal", "table", "gaussian", "volume", "greatest", "least"}
)
# These make a matrix out of scalars, as does a symbol whose arguments are its shape.
_MATRIX_MAKERS = frozenset({"symbol", "identity", "zeros", "ones", "unit", "explicit", "diagonal"})
# These check the shapes of their arguments even if all are scalars.
_SHAPE_CHECKERS = _MATRIX_MAKERS | {"distribution", "density", "entry"}

# Anything that `as_term` accepts: a term, a number or a SymPy expression.
Operand: TypeAlias = Any
Kind: TypeAlias = Literal["real", "integer", "point", "matrix"]
Shape: TypeAlias = tuple["Term", "Term"]


@dataclass(frozen=True)
class Variable:
    """The data of a `symbol` term."""

    name: str
    kind: Kind = "real"
    latex: str | None = None
    declared: tuple[str, ...] = ()  # "positive" and the like; they bind only where it is free
    indices: int = 0  # how many integer indices it takes
    space: str = ""  # for a point: which measure space it ranges over
    serial: int = 0  # nonzero for the copies that stand in for bound variables
    bounds: tuple[Term, ...] = ()  # the least and greatest value of an index, where it is free
    # Any other facts, where it is free. Each symbol in them holds them too, but stands there bare.
    assumed: tuple[Term, ...] = field(default=(), repr=False)
    is_parsed: bool = field(default=False, repr=False)  # a family from TeX, where x_1 is its member

    @property
    def sort(self) -> tuple[str, str]:
        """What it ranges over."""
        return self.kind, self.space


class _Entry(weakref.ref["Term"]):
    __slots__ = ("key",)
    key: tuple[Any, ...]


# The live terms, by their fields. A WeakValueDictionary would cost a Python call at each use.
_interned: dict[tuple[Any, ...], _Entry] = {}
_dead: list[_Entry] = []  # they wait, so that freeing a term takes no lock
_lock = threading.RLock()  # for writing to the table


def _forget(entry: _Entry) -> None:
    if _interned.get(entry.key) is entry:  # or else the term has been built anew
        del _interned[entry.key]


class Term:
    """An expression or a condition. Equal terms are the same object."""

    __slots__ = ("__hash__", "__weakref__", "args", "data", "depth", "free", "op", "ops", "shape")
    __match_args__ = ("op", "args", "data")
    __array_ufunc__ = None  # NumPy scalars defer to the reflected operators

    op: str
    args: tuple[Term, ...]
    data: Any
    depth: int
    free: frozenset[Term]
    shape: Shape | None  # rows and columns; None for a scalar or a formula
    ops: frozenset[str]  # its own operator, and those of all its parts
    # Hashing is the commonest call of all. A built-in method in a slot needs no Python frame.
    __hash__: Callable[[], int]

    def __new__(cls, op: str, args: tuple[Term, ...] = (), data: Any = None) -> Term:
        key = op, args, data
        if (known := _interned.get(key)) is not None and (term := known()) is not None:
            return term
        term = object.__new__(cls)
        term._fill(op, args, data)
        entry = _Entry(term, _dead.append)
        entry.key = key
        with _lock:
            while _dead:
                _forget(_dead.pop())
            if (first := _interned.setdefault(key, entry)()) is not None:
                return first  # this one, unless another thread was quicker
            _interned[key] = entry
        return term

    def _fill(self, op: str, args: tuple[Term, ...], data: Any) -> None:
        self.op, self.args, self.data = op, args, data
        depth, has_shape = 0, False
        ops, free = _alone(op), _NO_SYMBOLS
        for arg in args:  # a part's own set serves where it can, which saves memory and time
            if arg.depth > depth:
                depth = arg.depth
            if arg.shape is not None:
                has_shape = True
            if not arg.ops <= ops:
                ops = _together(ops, arg.ops)
            if not arg.free <= free:
                free = arg.free if free <= arg.free else free | arg.free
        if depth >= MAX_DEPTH:
            raise TooLargeError(f"the expression is nested more than {MAX_DEPTH} levels deep")
        if type(data) is Fraction:
            check_size(max(data.numerator.bit_length(), data.denominator.bit_length()))
        # Unlike the hash of a string, this is the same in every process, and so is every search.
        payload = hash(data) if type(data) is Fraction else _checksum(data)
        self.__hash__ = hash((_crc(op), payload, args)).__index__
        if op in BINDERS:
            inside = (args[0].free | args[1].free) - {args[1]}
            free = inside.union(*[arg.free for arg in args[2:]])
        elif op == "symbol":
            free |= {self}
        self.depth, self.ops, self.free, self.shape = depth + 1, ops, free, None
        is_scalar_symbol = op == "symbol" and not args and data.kind != "matrix"
        if not is_scalar_symbol and (has_shape or op in _SHAPE_CHECKERS):
            from derive.language.shapes import shape_of

            self.shape = shape_of(op, args, data)

    def with_args(self, args: tuple[Term, ...]) -> Term:
        """The same operator on other arguments."""
        return self if args == self.args else Term(self.op, args, self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        from derive.language.text import to_text

        return to_text(self)

    def _repr_latex_(self) -> str:
        from derive.language.latex import to_latex

        return f"$\\displaystyle {to_latex(self)}$"

    def __bool__(self) -> bool:
        raise InputError(
            f"`{self}` has no truth value in Python. For 0 < p < 1, write between(0, p, 1); "
            "for `and` and `or`, write & and |"
        )

    def __add__(self, other: Operand) -> Term:
        return Term("add", (*self._parts("add"), as_term(other)))

    def __radd__(self, other: Operand) -> Term:
        return Term("add", (as_term(other), self))

    def __sub__(self, other: Operand) -> Term:
        return self + Term("neg", (as_term(other),))

    def __rsub__(self, other: Operand) -> Term:
        return as_term(other) - self

    def __neg__(self) -> Term:
        return Term("neg", (self,))

    def __pos__(self) -> Term:
        return self

    def __mul__(self, other: Operand) -> Term:
        return Term("mul", (*self._parts("mul"), as_term(other)))

    def __rmul__(self, other: Operand) -> Term:
        return Term("mul", (as_term(other), self))

    def __truediv__(self, other: Operand) -> Term:
        return Term("div", (self, as_term(other)))

    def __rtruediv__(self, other: Operand) -> Term:
        return as_term(other) / self

    def __pow__(self, other: Operand) -> Term:
        return Term("pow", (self, as_term(other)))

    def __rpow__(self, other: Operand) -> Term:
        return as_term(other) ** self

    def __matmul__(self, other: Operand) -> Term:
        from derive.language.matrices import multiply

        return multiply(self, as_term(other))

    def __rmatmul__(self, other: Operand) -> Term:
        return as_term(other) @ self

    @property
    def T(self) -> Term:
        """The transpose of a matrix. A scalar is its own transpose."""
        return Term("transpose", (self,)) if self.shape else self

    def __abs__(self) -> Term:
        return Term("abs", (self,))

    def __lt__(self, other: Operand) -> Term:
        return Term("relation", (self, as_term(other)), "<")

    def __le__(self, other: Operand) -> Term:
        return Term("relation", (self, as_term(other)), "<=")

    def __gt__(self, other: Operand) -> Term:
        return Term("relation", (self, as_term(other)), ">")

    def __ge__(self, other: Operand) -> Term:
        return Term("relation", (self, as_term(other)), ">=")

    def __and__(self, other: Operand) -> Term:
        return Term("and", (*self._parts("and"), as_term(other)))

    def __or__(self, other: Operand) -> Term:
        return Term("or", (*self._parts("or"), as_term(other)))

    def __invert__(self) -> Term:
        return Term("not", (self,))

    def __getitem__(self, key: Operand) -> Term:
        indices = key if isinstance(key, tuple) else (key,)
        if self.shape:
            from derive.language.matrices import entry_at

            return entry_at(self, indices)
        if self.op != "symbol" or self.data.indices != len(indices):
            raise InputError(f"`{self}` was not declared with {len(indices)} index(es)")
        return Term("index", (self, *map(as_term, indices)))

    __iter__ = None  # or Python would iterate for ever through __getitem__

    def _parts(self, op: str) -> tuple[Term, ...]:
        return self.args if self.op == op else (self,)


@lru_cache(maxsize=1 << 12, typed=True)
def _checksum(data: Any) -> int:
    return zlib.crc32(repr(data).encode())


_crc = cache(lambda op: zlib.crc32(op.encode()))
_alone = cache(lambda op: frozenset({op}))
_together = lru_cache(maxsize=1 << 12)(frozenset.union)
_NO_SYMBOLS: frozenset[Term] = frozenset()


def check_size(bits: int) -> None:
    if bits > MAX_NUMBER_BITS:
        raise TooLargeError(f"a number has more than {MAX_NUMBER_BITS:,} bits; write it as a power")


@lru_cache(maxsize=1 << 10)
def number(value: int | Fraction) -> Term:
    return Term("number", (), Fraction(value))


ZERO, ONE = number(0), number(1)
TRUE, FALSE = Term("truth", (), True), Term("truth", (), False)
pi = Term("constant", (), "pi")
"""The constant π."""
euler_gamma = Term("constant", (), "euler_gamma")
oo = Term("infinity")
"""Infinity, for the end of a range or for a limit."""
half = number(Fraction(1, 2))
"""The exact number 1/2."""


def as_term(value: Operand) -> Term:
    """Convert a number or a SymPy expression. A float stands for its shortest decimal."""
    if isinstance(value, Term):
        return value
    if type(value) is int:
        return number(value)
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if hasattr(value, "free_symbols") or type(value).__module__.startswith("sympy"):
        from derive.language.from_sympy import from_sympy

        return from_sympy(value)
    if isinstance(value, numbers.Rational):
        return number(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, numbers.Real) and not math.isnan(value):
        if math.isinf(value):
            return oo if float(value) > 0 else -oo
        return Term("decimal", (), Fraction(str(value)))
    if isinstance(value, str):
        raise InputError(f"{value[:60]!r} is a string, but derive needs an expression in symbols")
    raise InputError(f"{value!r} is not a real number, a term or a SymPy expression")


def call(op: str, *args: Operand) -> Term:
    return Term(op, tuple(map(as_term, args)))


def total(terms: list[Term]) -> Term:
    return Term("add", tuple(terms)) if len(terms) > 1 else terms[0] if terms else ZERO


def product(terms: list[Term]) -> Term:
    return Term("mul", tuple(terms)) if len(terms) > 1 else terms[0] if terms else ONE


def infinity_sign(term: Term) -> int:
    """1 for ∞, -1 for -∞ and 0 for anything else."""
    if term.op == "neg":
        return -infinity_sign(term.args[0])
    return int(term is oo)
