"""An author's formula, set again from its tree, so that none of the author's TeX is ever run."""

import re

from derive.documents.syntax.nodes import Node
from derive.documents.syntax.statements import statements_of
from derive.documents.syntax.vocabulary import TOKENS

SIGNS = {"=": "=", "<": "<", ">": ">", ":=": ":=", "=:": "=:"} | {
    sign: f"\\{command}"
    for sign, command in {"<=": "le", ">=": "ge", "!=": "ne", "‖": "|", "%": "%", "_": "_"}.items()
}
_FENCES = {fence: fence for fence in "()[]|"} | {
    entry[0]: f"\\{entry[1:]}"
    for entry in ("{{", "}}", "‖|", "<langle", ">rangle", "⌊lfloor", "⌋rfloor", "⌈lceil", "⌉rceil")
}
_STYLES = {"mathbf": r"\boldsymbol", "mathscr": r"\mathcal"}  # reports load no script font
_WORD = re.compile(r"[\w .,:;()'+=/-]*")
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|left)")


class _UnsetError(Exception):
    pass


def typeset(source: str) -> str | None:
    """LaTeX made only of commands that derive knows; None if it must be shown as plain text."""
    statements = statements_of(source)
    if len(statements) != 1 or statements[0].lead:
        return None
    try:
        first, *rest = map(_latex, statements[0].operands)
        pairs = zip(statements[0].links, rest, strict=True)
        return first + "".join(f" {_symbol(link.sign)} {side}" for link, side in pairs)
    except (_UnsetError, RecursionError):
        return None


def sign(name: str) -> str | None:
    try:
        return _symbol(name)
    except _UnsetError:
        return None


def _symbol(name: str) -> str:
    if name in SIGNS:
        return SIGNS[name]
    if re.fullmatch(r"[A-Za-z]|[-+*/,;:|!'.0-9]+", name):
        return name
    if name.isalpha() and f"\\{name}" in TOKENS:
        return f"\\{name} "
    raise _UnsetError


def _latex(node: Node) -> str:
    parts = [_latex(child) for child in node.children]
    match node.kind, parts:
        case "number" | "letter" | "big" | "mark" | "operator", []:
            return _symbol(node.text)
        case "word" | "function", [] if _WORD.fullmatch(node.text) and "_" not in node.text:
            is_name = node.text.isascii() and node.text.isalpha()
            if is_name and node.kind == "function":
                return rf"\operatorname{{{node.text}}}"
            return rf"\mathrm{{{node.text}}}" if is_name else rf"\text{{ {node.text} }}"
        case "styled" | "accent", [base]:
            command = _STYLES.get(node.text) or _symbol(node.text).strip()
            return f"{command}{{{base}}}"
        case "sub" | "sup", [base, script]:
            inner = node.children[0]
            is_taken = node.kind == "sup" and inner.kind == "sub"
            is_simple = is_taken or not inner.children or inner.kind in ("bracket", "styled")
            base = base if is_simple and base else f"{{{base}}}"
            return f"{base}{'_' if node.kind == 'sub' else '^'}{{{script}}}"
        case "postfix", [base]:
            return f"{{{base}}}{_symbol(node.text)}"
        case "signed", [term]:
            return f"{_symbol(node.text)} {term}"
        case "sum" | "product", _:
            # Braces in the source may have grouped what now has no bracket.
            parts = [
                _fenced("()", part) if child.kind == "sum" else part
                for child, part in zip(node.children, parts, strict=True)
            ]
            for number, child in enumerate(node.children[1:], start=1):
                if node.kind == "sum" and child.kind != "signed":
                    parts[number] = f"+ {parts[number]}"
                elif child.text == "d" or node.children[number - 1].kind == "function":
                    parts[number] = rf"\,{parts[number]}"
            return " ".join(parts)
        case "fraction" | "binomial", [above, below]:
            command = r"\frac" if node.kind == "fraction" else r"\binom"
            return f"{command}{{{above}}}{{{below}}}"
        case "mixed", [whole, fraction]:
            return whole + fraction
        case "root", [radicand, *index]:
            return rf"\sqrt{f'[{{{index[0]}}}]' if index else ''}{{{radicand}}}"
        case "bracket", [content]:
            return _fenced(node.text, content)
        case "evaluated", [content]:
            return rf"{{\left. {content} \right|}}"
        case "list", _:
            return {"|": r" \mid "}.get(node.text, f"{_symbol(node.text)} ").join(parts)
        case "relation", [first, *rest] if len(node.text.split()) == len(rest):
            pairs = zip(node.text.split(), rest, strict=True)
            return first + "".join(f" {_symbol(name)} {operand}" for name, operand in pairs)
        case "row", _ if len(parts) <= 10:  # amsmath's most
            return " & ".join(f"{{{part}}}" for part in parts)
        case "table", _:
            body = r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
            if node.text == "cases":
                return rf"\left\{{{body}\right."
            return _fenced("||", body) if node.text == "vmatrix" else body
        case "empty", []:
            return ""
    raise _UnsetError


def _fenced(pair: str, content: str) -> str:
    if len(pair) != 2 or not set(pair) <= _FENCES.keys():
        raise _UnsetError
    left, right = (_FENCES[fence] for fence in pair)
    if _TALL.search(content):
        return rf"\left{left} {content} \right{right} "
    return f"{{{left} {content} {right}}}"
