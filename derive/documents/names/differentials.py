"""Where d is a differential: in the fraction of a derivative, and at the end of an integral."""

from derive.documents.names.forms import bracketed
from derive.documents.syntax.nodes import EMPTY, UNIT, Node
from derive.documents.syntax.trees import joined, made, with_children

Run = list[Node]
_MEASURES = (*"FGPQpqW", "mu", "nu", "pi", "rho", "lambda", "gamma", "Phi", "Pi")


def is_differential(node: Node) -> bool:
    """Beyond doubt: an upright d, ∂ or ∇."""
    core = node.unscripted
    return core == Node("word", "d") or (core.kind == "big" and core.text in ("partial", "nabla"))


def _is_d(node: Node) -> bool:
    return node.kind in ("letter", "word", "big") and node.text in ("d", "partial")


def _spread(run: Run) -> Run:
    """With an upright `dx` as two factors."""
    spread = []
    for node in run:
        if node.kind == "word" and len(node.text) == 2 and node.text[0] == "d":
            spread += [Node("word", "d"), Node("letter", node.text[1], (), node.start, node.end)]
        else:
            spread.append(node)
    return spread


def derivative_parts(node: Node) -> tuple[str, Run, list[tuple[Node, Node]]] | None:
    """Of a fraction such as ∂²f/∂x∂y: its style, what stands above, each variable and its order."""
    if node.kind != "fraction":
        return None
    above, below = (_spread(part.factors) for part in node.children)
    sign, script, order = above[0].scripts
    if not (_is_d(sign) and script == EMPTY and _is_d(below[0]) and len(below) > 1):
        return None
    cuts = [place for place, factor in enumerate(below) if _is_d(factor)]
    variables = []
    for start, end in zip(cuts, [*cuts[1:], len(below)], strict=True):
        variable, times = joined(below[start + 1 : end]), UNIT
        is_power = variable.kind == "sup" and order != EMPTY
        if is_power and (len(cuts) == 1 or order.text != str(len(cuts))):
            variable, times = variable.children
        if variable.is_group:
            variable = variable.children[0]
        if sign.kind == "letter" and not variable.unscripted.is_name:
            return None
        variables.append((variable, times))
    return "partial" if sign.text == "partial" else "d", above[1:], variables


def _closes(run: Run, place: int) -> bool:
    following = run[place + 1].unscripted if place + 1 < len(run) else EMPTY
    is_variable = following.is_name or (following.is_group and run[place].kind == "word")
    return _is_d(run[place]) and run[place].text == "d" and is_variable


def _opens(node: Node) -> int:
    return {"int": 1, "iint": 2, "iiint": 3}.get(node.stem.text, 0) * (node.stem.kind == "big")


def closing_differential(run: Run) -> tuple[Run, Run, Run]:
    """Of what follows an integral sign: the integrand, what follows its d, and the rest."""
    run, level = _spread(run), 0
    for place, node in enumerate(run):
        level += _opens(node) - _closes(run, place)
        if level < 0:
            is_call = place + 2 < len(run) and run[place + 2].is_group and place > 0
            end = place + 2 + (is_call and run[place + 1].stem.text in _MEASURES)
            variable, rest = run[place + 1 : end], run[end:]
            return (rest, variable, []) if place == 0 else (run[:place], variable, rest)
        if node.kind == "fraction" and not level and not derivative_parts(node):
            above = _spread(node.children[0].factors)
            if len(above) > 1 and _closes(above, len(above) - 2):
                fraction = with_children(node, joined(above[:-2] or [UNIT]), node.children[1])
                return [*run[:place], fraction], above[-1:], run[place + 1 :]
    return run, [], []


def _balance(term: Node) -> int:
    run = _spread(term.unsigned.factors)
    return sum(_opens(node) - _closes(run, place) for place, node in enumerate(run))


def with_whole_integrands(total: Node) -> Node:
    """∫ a + b dx, with its integrand in brackets."""
    terms = list(total.children)
    for start, term in enumerate(terms):
        ends = (p for p in range(start + 1, len(terms)) if _balance(terms[p]))
        if _balance(term) != 1 or (end := next(ends, None)) is None or _balance(terms[end]) != -1:
            continue
        first = term.unsigned.factors
        sign = next(place for place, node in enumerate(first) if _opens(node)) + 1
        body, variable, rest = closing_differential(terms[end].children[0].factors)
        parts = [joined(first[sign:]), *terms[start + 1 : end]]
        parts = [part for part in parts if part != EMPTY]
        inner = made("sum", "", *parts, with_children(terms[end], joined(body or [UNIT])))
        whole = joined([*first[:sign], bracketed(inner), Node("word", "d"), *variable, *rest])
        terms[start : end + 1] = [with_children(term, whole) if term.kind == "signed" else whole]
        return with_whole_integrands(with_children(total, *terms)) if terms[1:] else terms[0]
    return total
