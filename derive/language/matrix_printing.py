"""Matrices in plain text and in LaTeX."""

from derive.language.printing import Level, Printed, Printer, Rule
from derive.language.shapes import shape
from derive.language.terms import ONE, Term


def rows_of(p: Printer, term: Term) -> list[list[str]]:
    cells = list(map(p, term.args))
    return [cells[start : start + term.data] for start in range(0, len(cells), term.data)]


def written(rows: list[list[str]]) -> str:
    return "[" + ", ".join("[" + ", ".join(row) + "]" for row in rows) + "]"


def _entry(p: Printer, term: Term) -> Printed:
    matrix, *places = term.args
    indices = p.listed(
        i for i, size in zip(places, shape(matrix), strict=True) if (i, size) != (ONE, ONE)
    )
    if not indices:
        return p.show(matrix)
    base = p(matrix, Level.ATOM)
    return Printed(p.subscript(base, indices) if p.is_latex else p.call(base, indices, "[]"))


def _raised(p: Printer, term: Term) -> Printed:
    return Printed(p(term.args[0], Level.ATOM) + p.signs[term.op], Level.POWER)


def _sized(p: Printer, term: Term) -> Printed:
    return Printed(p.subscript(p.signs[term.op], p(term.args[-1])))


def _product(p: Printer, term: Term) -> Printed:
    op, level = ("matmul", Level.PRODUCT) if term.op == "matmul" else ("hadamard", Level.NEGATIVE)
    return Printed(p.signs[op].join(p(arg, Level.PRODUCT) for arg in term.args), level)


def or_entrywise(rule: Rule) -> Rule:
    """A product of two vectors shows that it is entry by entry. `rule` prints any other."""

    def show(p: Printer, term: Term) -> Printed:
        return (_product if sum(arg.shape is not None for arg in term.args) > 1 else rule)(p, term)

    return show


def _listing(p: Printer, term: Term) -> Printed:
    head = p.function("diag" if term.op == "diagonal" else "columns")
    return Printed(p.call(p.subscript(head, p(term.args[1])), p(term.args[0])))


def _remark(p: Printer, term: Term) -> Printed:
    definite = "positive definite" if term.data else "positive semidefinite"
    quality = p.signs["property"].format(term.data if term.op == "property" else definite)
    return Printed(p(term.args[0], Level.SUM) + quality, Level.RELATION)


def _gaussian(p: Printer, term: Term) -> Printed:
    over = p(term.args[1]) + p.signs["~"] + p.call(p.signs["gaussian"], p.listed(term.args[2:]))
    return Printed(p.call(p.subscript(p.signs["E"], over), p(term.args[0]), "[]"))


MATRIX_RULES: dict[str, Rule] = {
    **dict.fromkeys(("property", "definite"), _remark),
    **dict.fromkeys(("identity", "unit", "ones"), _sized),
    **dict.fromkeys(("diagonal", "table"), _listing),
    **dict.fromkeys(("matmul", "hadamard"), _product),
    **dict.fromkeys(("transpose", "inverse"), _raised),
    "same": lambda p, term: Printed(p.signs["="].join(map(p, term.args)), Level.RELATION),
    "squared_norm": lambda p, term: Printed(p.signs[term.op].format(p(term.args[0])), Level.POWER),
    "zeros": lambda p, term: Printed("0"),
    "entry": _entry,
    "gaussian": _gaussian,
}
