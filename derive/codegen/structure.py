"""What the form of a matrix term shows: its factors, its transpose, and whether it is diagonal."""

from derive.language.shapes import is_vector, shape
from derive.language.terms import ONE, Term, product, total


def sizes(term: Term) -> tuple[Term, ...]:
    """The lengths of the term's own axes: none for a scalar, one for a row or a column."""
    return tuple(size for size in term.shape or () if size is not ONE)


def is_linear(term: Term) -> bool:
    """Whether it is a sum, a negative or a multiple of the matrices among its arguments."""
    is_scaled = term.op == "mul" or (term.op == "div" and not term.args[1].shape)
    return len(sizes(term)) == 2 and (is_scaled or term.op in ("add", "neg"))


def transposed(term: Term) -> Term:
    """The transpose, moved inwards so that products and inverses stay in sight."""
    if not term.shape or diagonal_entries(term) is not None:
        return term
    if term.op == "transpose":
        return term.args[0]
    if term.op == "matmul":
        return Term("matmul", tuple(map(transposed, reversed(term.args))))
    if term.op == "inverse" or is_linear(term):
        return Term(term.op, tuple(map(transposed, term.args)))
    return term.T


def factors(term: Term) -> list[Term]:
    if term.op == "transpose" and term.args[0].op in ("matmul", "inverse"):
        return factors(transposed(term.args[0]))
    if term.op == "matmul":
        return [factor for arg in term.args for factor in factors(arg)]
    return [term]


def diagonal_entries(term: Term) -> Term | None:
    """The column on a diagonal matrix's diagonal, or the scalar c of cI. Else None."""
    if len(sizes(term)) != 2:
        return None
    if term.op == "identity":
        return ONE
    if term.op == "diag":
        [inner] = term.args
        return inner if shape(inner)[1] is ONE else inner.T
    if term.op in ("named", "transpose"):
        return diagonal_entries(term.args[0])
    if not (is_linear(term) or term.op in ("inverse", "matmul", "pow")):
        return None
    found = [diagonal_entries(arg) if arg.shape else arg for arg in term.args]
    parts = [part for part in found if part is not None]
    if len(parts) < len(found):
        return None
    if term.op in ("mul", "matmul"):
        return product([part for part in parts if part is not ONE])
    if term.op == "inverse":
        return 1 / parts[0]
    return total(parts) if term.op == "add" else Term(term.op, tuple(parts))


def diagonal_column(term: Term) -> Term | None:
    """As `diagonal_entries`, but always a column."""
    entries = diagonal_entries(term)
    if entries is None or is_vector(entries):
        return entries
    ones = Term("ones", shape(term)[:1])
    return ones if entries is ONE else entries * ones
