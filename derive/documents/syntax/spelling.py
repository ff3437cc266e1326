"""A tree as plain text in its author's symbols, and a name as the label of a symbol."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

from derive.documents.syntax.nodes import EMPTY, Node
from derive.language.names import COMMANDS, SUPERSCRIPTS
from derive.language.terms import Term, Variable
from derive.language.text import to_text

_CHARACTERS = {name: sign for sign, name in COMMANDS.items()}
_CHARACTERS |= {"phi": "ϕ", "varphi": "φ", "bullet": "•", "dots": "…", "<=": "≤", ">=": "≥"}
_CHARACTERS |= {"sum": "Σ", "prod": "Π", "int": "∫", "otimes": "⊗", "odot": "⊙", "!=": "≠"}
_CHARACTERS |= {"cap": "∩", "cup": "∪", "succ": "≻", "notin": "∉", "oplus": "⊕"}
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307", "vec": "\u20d7"}
_ACCENTS |= {"ddot": "\u0308", "check": "\u030c", "breve": "\u0306", "underline": "\u0332"}
_FONTS = {"mathbf": "BOLD", "mathcal": "BOLD SCRIPT", "mathbb": "DOUBLE-STRUCK"}


@lru_cache(maxsize=1 << 12)
def spelled(node: Node) -> str:
    parts, text = [spelled(child) for child in node.children], _CHARACTERS.get(node.text, node.text)
    match node.kind:
        case "styled":
            return "".join(_styled(_FONTS.get(node.text, "BOLD FRAKTUR"), c) for c in parts[0])
        case "accent":
            is_single = len(node.stem.text) == 1 or node.stem.kind == "letter"
            return (parts[0] if is_single else f"({parts[0]})") + _ACCENTS.get(node.text, "")
        case "sup" if re.fullmatch(r"-?\d+", parts[1]):
            return _tight(node.children[0]) + parts[1].translate(SUPERSCRIPTS)
        case "sub" | "sup" | "label":
            is_tight = parts[1].isalnum() or len(parts[1]) == 1 or node.children[1].is_group
            script = parts[1] if is_tight else f"{{{parts[1]}}}"
            sign = "_" if node.kind == "sub" else "" if script in "′*" else "^"
            return _tight(node.children[0]) + sign + script
        case "bracket":
            return node.text[0] + parts[0] + node.text[1]
        case "list" | "row":
            return (text or ",").join(parts)
        case "relation":
            signs = [f" {_CHARACTERS.get(sign, sign)} " for sign in node.text.split()]
            return "".join(part + sign for part, sign in zip(parts, [*signs, ""], strict=True))
        case "fraction":
            return "/".join(map(_tight, node.children))
        case "call" | "apply":
            return f"{parts[0]}({''.join(parts[1:])})"
        case "postfix" | "transpose" | "evaluated":
            mark = {"transpose": "ᵀ", "evaluated": "|"}.get(node.kind, text)
            return _tight(node.children[0]) + mark
        case "binary":
            return f"({text.join(parts)})"
        case "product" if node.text == "times":
            return "×".join(parts)
        case "product":
            gap = "" if max(map(len, parts)) == 1 else " "
            return parts[0] + "".join(("·" if p[:1].isdigit() else gap) + p for p in parts[1:])
        case "sum":
            return parts[0] + "".join(f" {part[0]} {part[1:]}" for part in parts[1:])
        case "signed":
            return text + (f"({parts[0]})" if node.children[0].kind == "sum" else parts[0])
        case "root" if not parts[1:]:
            return f"√{_tight(node.children[0])}"
        case "over" | "integral":
            return f"{parts[0]} {parts[1]}" + (f" d{parts[2]}" if parts[2:] and parts[2] else "")
        case "derivative":
            order = parts[2].translate(SUPERSCRIPTS) * (parts[2] != "1")
            if node.text == "nabla":
                is_said = node.children[1] not in (EMPTY, *node.children[0].children[1:])
                return f"∇{order}{f'_{parts[1]} ' * is_said}{parts[0]}"
            return f"{text}{order}{_tight(node.children[0])}/{text}{parts[1]}{order}"
        case "table":
            return f"[{'; '.join(parts)}]"
    return f"{text or node.kind}({', '.join(parts)})" if parts else text


def _tight(node: Node) -> str:
    loose = ("sum", "signed", "product", "fraction", "over", "integral", "derivative")
    return f"({spelled(node)})" if node.kind in loose else spelled(node)


def _styled(font: str, character: str) -> str:
    """Unicode has each alphabet of mathematics, though a few letters stand apart."""
    name = unicodedata.name(character, "").replace("LUNATE ", "")
    name = re.sub("(LATIN|GREEK|LETTER) ", "", name)
    for wanted in (f"MATHEMATICAL {font} {name}", f"{font} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(wanted)
    return character


def _tex(node: Node) -> str:
    parts = [_tex(child) for child in node.children]
    match node.kind:
        case "letter" | "mark":
            return f"\\{node.text} " if len(node.text) > 1 else node.text
        case "word":
            return rf"\mathrm{{{node.text}}}"
        case "styled" | "accent":
            return f"\\{node.text.replace('mathbf', 'boldsymbol')}{{{parts[0]}}}"
        case "sub" | "label":
            return f"{parts[0]}{'_' if node.kind == 'sub' else '^'}{{{parts[1]}}}"
        case "bracket":
            return node.text[0] + parts[0] + node.text[1]
        case "list":
            return node.text.join(parts)
    return node.text + "".join(parts)


def written(term: Term) -> str:
    return without_slots(to_text(term, typeset=True, subscripts=True))


def without_slots(text: str) -> str:
    """The label of a family or of a function marks with a dot where its indices go."""
    text = re.sub(r"_·\^\(·\)\[([^][,]+), ([^][,]+)\]", r"_{\1}^(\2)", text)
    text = re.sub(r"\^\(·\)(?:_\{([^{}]+)\}|_(\w+)|\[([^][]+)\])", r"^(\1\2\3)", text)
    text = re.sub(r"(?<=[pqP])(\([^()\s]*\))\([^()]*\)", r"\1", text)
    return re.sub(r"_·|_\{[·,]+\}|\^\(·\)|\(·(\|·)?\)(?=\()", "", text)


@lru_cache(maxsize=1 << 12)
def label_of(node: Node) -> Variable:
    return Variable(spelled(node), latex=_tex(node) if node.is_name else None)
