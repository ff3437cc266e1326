"""Matrices in plain text and in LaTeX."""

from derive.language.printing import Level, Printed, Printer, Rule
from derive.language.terms import ONE, Term


def _rows(p: Printer, term: Term) -> list[list[str]]:
    cells = list(map(p, term.args))
    return [cells[start : start + term.data] for start in range(0, len(cells), term.data)]


def _indices(p: Printer, term: Term) -> str:
    matrix, *indices = term.args
    sizes = matrix.shape or ()
    return p.listed(i for i, size in zip(indices, sizes, strict=True) if (i, size) != (ONE, ONE))


def _called(head: str) -> Rule:
    return lambda p, term: Printed(p.call(head, p.listed(term.args)))


def _raised(mark: str) -> Rule:
    return lambda p, term: Printed(p(term.args[0], Level.ATOM) + mark, Level.POWER)


def _sized(head: str) -> Rule:
    return lambda p, term: Printed(p.subscript(head, p(term.args[-1])))


def _joined(sign: str, level: Level) -> Rule:
    def show(p: Printer, term: Term) -> Printed:
        return Printed(sign.join(p(arg, Level.PRODUCT) for arg in term.args), level)

    return show


def _listing(head: str) -> Rule:
    def show(p: Printer, term: Term) -> Printed:
        return Printed(p.call(p.subscript(head, p(term.args[1])), p(term.args[0])))

    return show


def _shared(words: str, operator: str, normal: str) -> dict[str, Rule]:
    """`words` and `operator` are templates for prose and for the name of a function."""

    def remark(p: Printer, term: Term) -> Printed:
        definite = "positive definite" if term.data else "positive semidefinite"
        quality = term.data if term.op == "property" else definite
        return Printed(p(term.args[0], Level.SUM) + words.format(f"is {quality}"), Level.RELATION)

    def gaussian(p: Printer, term: Term) -> Printed:
        over = p(term.args[1]) + p.signs["~"] + p.call(normal, p.listed(term.args[2:]))
        return Printed(p.call(p.subscript(p.signs["E"], over), p(term.args[0]), "[]"))

    return {
        "property": remark,
        "definite": remark,
        "same": lambda p, term: Printed(p.signs["="].join(map(p, term.args)), Level.RELATION),
        "scalar": lambda p, term: p.show(term.args[0]),
        "zeros": lambda p, term: Printed("0"),
        "identity": _sized("I"),
        "unit": _sized("e"),
        "trace": _called(operator.format("tr")),
        "det": _called(operator.format("det")),
        "diag": _called(operator.format("diag")),
        "diagonal": _listing(operator.format("diag")),
        "table": _listing(operator.format("columns")),
        "gaussian": gaussian,
    }


def _text_entry(p: Printer, term: Term) -> Printed:
    if not (indices := _indices(p, term)):
        return p.show(term.args[0])
    return Printed(p.call(p(term.args[0], Level.ATOM), indices, "[]"))


def _latex_entry(p: Printer, term: Term) -> Printed:
    if not (indices := _indices(p, term)):
        return p.show(term.args[0])
    return Printed(p.subscript(p(term.args[0], Level.ATOM), indices))


def _latex_explicit(p: Printer, term: Term) -> Printed:
    rows = r" \\ {}".join(" & ".join(row) for row in _rows(p, term))
    return Printed(rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}")


def written(rows: list[list[str]]) -> str:
    return "[" + ", ".join("[" + ", ".join(row) + "]" for row in rows) + "]"


MATRIX_TEXT: dict[str, Rule] = _shared(" {}", "{}", "MultivariateNormal") | {
    "matmul": _joined("·", Level.PRODUCT),
    "hadamard": _joined(" ⊙ ", Level.NEGATIVE),
    "transpose": _raised("ᵀ"),
    "inverse": _raised("⁻¹"),
    "ones": _sized("1"),
    "entry": _text_entry,
    "squared_norm": lambda p, term: Printed(f"‖{p(term.args[0])}‖²", Level.POWER),
    "explicit": lambda p, term: Printed(written(_rows(p, term))),
}
MATRIX_LATEX: dict[str, Rule] = _shared(
    r"\ \text{{{}}}", r"\operatorname{{{}}}", r"\mathcal{N}"
) | {
    "matmul": _joined(" ", Level.PRODUCT),
    "hadamard": _joined(r" \odot ", Level.NEGATIVE),
    "transpose": _raised(r"^{\top}"),
    "inverse": _raised("^{-1}"),
    "ones": _sized(r"\mathbf{1}"),
    "entry": _latex_entry,
    "squared_norm": lambda p, term: Printed(rf"\lVert {p(term.args[0])} \rVert^{{2}}", Level.POWER),
    "explicit": _latex_explicit,
}


def with_matrices(rules: dict[str, Rule], own: dict[str, Rule]) -> dict[str, Rule]:
    """A notation's rules, where a product of two vectors shows that it is entry by entry."""

    def product(p: Printer, term: Term) -> Printed:
        is_elementwise = sum(arg.shape is not None for arg in term.args) > 1
        return (own["hadamard"] if is_elementwise else rules["mul"])(p, term)

    return rules | own | {"mul": product, "volume": rules["measure"]}
