"""Norms, families of vectors and the calculus of functions of vectors, in terms that exist."""

from derive.errors import InputError, ShapeError
from derive.language.abstract import Function, smooth
from derive.language.binding import all_symbols, fresh, like, substitute
from derive.language.calculus import Derivative, Grad
from derive.language.functions import sqrt
from derive.language.logic import ForAll
from derive.language.matrices import settled, squared_norm, trace, vector
from derive.language.matrix_meaning import basis, column, entry, tabulate
from derive.language.names import latex_name
from derive.language.probability import notation
from derive.language.shapes import described
from derive.language.symbols import as_symbol, integer, real
from derive.language.terms import ONE, ZERO, Operand, Term, Variable, as_term


def norm(value: Operand) -> Term:
    """The Euclidean norm, which for a matrix is that of Frobenius."""
    v = as_term(value)
    if not v.shape:
        return abs(v)
    return notation("norm", sqrt(squared_norm(v)), (v,), "‖%s‖", r"\lVert %s \rVert")


def inner(first: Operand, second: Operand) -> Term:
    """The inner product: the sum of the products of corresponding entries."""
    u, v = as_term(first), as_term(second)
    if u.shape != v.shape:
        raise ShapeError(f"cannot take an inner product: {described(u)} and {described(v)}")
    return notation("inner", trace(u.T @ v), (u, v), "⟨%s, %s⟩", r"\langle %s, %s \rangle")


def vectors(name: str, size: Operand, latex: str | None = None, *, indices: int = 1) -> Term:
    """A family of column vectors `x[k]`."""
    return matrices(name, size, 1, latex, indices=indices)


def matrices(
    name: str, rows: Operand, columns: Operand, latex: str | None = None, *, indices: int = 1
) -> Term:
    """A family of matrices `W[k]`, all of one shape."""
    if not isinstance(indices, int) or indices < 1:
        raise InputError(f"a family takes one index or more, not {indices!r}")
    data = Variable(name, "matrix", latex, indices=indices)
    return Term("symbol", (as_term(rows), as_term(columns)), data)


class VectorFunction:
    """An arbitrary function whose values are columns: `g = VectorFunction("g", m)`, then `g(x)`."""

    def __init__(self, name: str, size: Operand, latex: str | None = None) -> None:
        self.component, self.size = Function(name, latex), as_term(size)

    def __call__(self, *arguments: Operand) -> Term:
        shown, label = tuple(map(as_term, arguments)), self.component.label
        i = fresh(integer("i"), all_symbols(self.size, *shown))
        meaning = settled(column(self.component(*shown, i), i, self.size))
        return _call(meaning, shown, label.name, latex_name(label))


def _call(meaning: Term, shown: tuple[Term, ...], text: str, latex: str) -> Term:
    slots = f"({', '.join(['%s'] * len(shown))})"
    return notation(text, meaning, shown, *(h.replace("%", "%%") + slots for h in (text, latex)))


def gradient(function: Function, at: Operand) -> Term:
    """The gradient ∇f(at) of an abstract function of one argument."""
    if not isinstance(function, Function):
        raise InputError(f"gradient takes a Function; for `{function}`, write Grad(..., x)")
    point, label = as_term(at), function.label
    x = fresh(like("x", point), all_symbols(point))
    meaning = Grad(function(x), x, at=point)
    return _call(meaning, (point,), f"∇{label.name}", rf"\nabla {latex_name(label)}")


def Jacobian(value: Operand, variable: Operand, at: Operand = None) -> Term:
    """The matrix of ∂value[i]/∂variable[j], there or at the point `at`."""
    body, x = as_term(value), as_symbol(variable)
    point = x if at is None else as_term(at)
    if not body.shape:
        return Grad(body, x, at=point).T
    if not x.shape:
        return Derivative(body, x, at=point)
    if body.shape[1] is not ONE or x.shape[1] is not ONE or point.shape != x.shape:
        parts = " and ".join(map(described, dict.fromkeys((body, x, point))))
        raise ShapeError(f"a Jacobian is that of a column, in a column and at its like: {parts}")
    size, taken = x.shape, all_symbols(body, x, point)
    t = fresh(real("t"), taken)

    def slope(i: Term, j: Term) -> Term:
        moved = substitute(body, {x: point + t * basis(size, j, ONE)})
        return Term("derivative", (entry(moved, i), t, ZERO), "d")

    meaning = tabulate((body.shape[0], size[0]), slope, taken | {t})
    if point is not x:
        return meaning  # to show the variable would set it free
    latex = r"\frac{\partial (%s)}{\partial %s}"
    return notation("Jacobian", meaning, (body, x), "∂(%s)/∂%s", latex)


def Hessian(value: Operand, variable: Operand, at: Operand = None) -> Term:
    """The matrix of second partial derivatives of a scalar."""
    meaning, x = Jacobian(Grad(value, variable), variable, at), as_symbol(variable)
    if at is not None:
        return meaning
    return notation("Hessian", meaning, (x, as_term(value)), "∇²_%s(%s)", r"\nabla^{2}_{%s}(%s)")


def _everywhere(size: Operand, *constants: Term) -> tuple[Term, Term]:
    """Two vectors to quantify over."""
    taken = frozenset().union(*(constant.free for constant in constants))
    if as_term(size) is ONE:
        x, y = real("x"), real("y")
    else:
        x, y = vector("x", size), vector("y", size)
    return (fresh(x, taken) if x in taken else x), (fresh(y, taken) if y in taken else y)


def lipschitz_gradient(function: Function, size: Operand, constant: Operand) -> Term:
    """The hypothesis of L-smoothness on ℝⁿ: ‖∇f(x) − ∇f(y)‖ ≤ L‖x − y‖ for all x and y."""
    x, y = _everywhere(size, as_term(constant))
    bound = norm(gradient(function, x) - gradient(function, y)) <= constant * norm(x - y)
    return smooth(function(x), x) & ForAll(ForAll(bound, y), x)


def convex(function: Function, size: Operand, strength: Operand = 0) -> Term:
    """The hypothesis that f is C¹ on ℝⁿ and above each tangent by `strength`·‖y − x‖²/2 or more."""
    x, y = _everywhere(size, mu := as_term(strength))
    tangent = function(x) + inner(gradient(function, x), y - x)
    bound = function(y) >= (tangent if mu is ZERO else tangent + mu / 2 * squared_norm(y - x))
    return smooth(function(x), x) & ForAll(ForAll(bound, y), x)
