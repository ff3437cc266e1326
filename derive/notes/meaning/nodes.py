"""Questions about trees, and how a tree is spelled as a name."""

from collections.abc import Iterator

from derive.language.names import COMMANDS
from derive.language.terms import Variable
from derive.notes.syntax import Node

_CHARACTERS = {name: sign for sign, name in COMMANDS.items()}
_CHARACTERS |= {"epsilon": "ε", "phi": "ϕ", "varphi": "φ", "bullet": "•", "dots": "…"}
_CHARACTERS |= {"sum": "Σ", "prod": "Π", "int": "∫", "otimes": "⊗", "odot": "⊙"}
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307", "vec": "\u20d7"}
_ALPHABETS = {"mathbf": "𝐀𝐚", "mathcal": "𝓐𝓪"}
_DOUBLED = dict(zip("ERNZPV1", "𝔼ℝℕℤℙ𝕍𝟙", strict=True))
SLOT = Node("mark", "cdot")  # stands for an index or an argument in a name
EMPTY = Node("empty")
DOTS = Node("mark", "dots")


_WEIGHTS = ("theta", "vartheta", "phi", "varphi")


def made(kind: str, text: str, *children: Node) -> Node:
    placed = [child for child in children if child.end] or [EMPTY]
    return Node(kind, text, children, min(c.start for c in placed), max(c.end for c in placed))


def with_children(node: Node, *children: Node) -> Node:
    return Node(node.kind, node.text, children, node.start, node.end)


def letter(text: str) -> Node:
    return Node("letter", text)


def joined(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else made("product", "", *factors) if factors else EMPTY


def factors_of(node: Node) -> list[Node]:
    return list(node.children) if node.kind == "product" else [node]


def items_of(node: Node, separators: str = ",") -> list[Node]:
    if node.kind == "list" and node.text in separators:
        return [item for child in node.children for item in items_of(child, separators)]
    return [] if node.kind == "empty" else [node]


def arguments_of(node: Node) -> list[Node]:
    return items_of(node, ",;|‖")


def is_group(node: Node) -> bool:
    return node.kind == "bracket" and node.text in ("()", "[]", "{}")


def ungrouped(node: Node) -> Node:
    while is_group(node) and node.children[0].kind != "list":
        node = node.children[0]
    return node


def is_name(node: Node) -> bool:
    """A letter or a word, with whatever accents and labels."""
    if node.kind in ("styled", "accent", "sub", "label"):
        return is_name(node.children[0])
    return node.kind in ("letter", "word")


def stem(node: Node) -> Node:
    """What the accents and scripts stand on."""
    while node.kind in ("styled", "accent", "sub", "sup", "label", "postfix", "transpose"):
        node = node.children[0]
    return node


def unscripted(node: Node) -> Node:
    while node.kind in ("sub", "sup", "label", "postfix"):
        node = node.children[0]
    return node


def scripts_of(node: Node) -> tuple[Node, Node, Node]:
    """The base, the subscript and the superscript."""
    node, above = node.children if node.kind == "sup" else (node, EMPTY)
    node, below = node.children if node.kind == "sub" else (node, EMPTY)
    return node, below, above


def has_style(node: Node, *styles: str) -> bool:
    return any(n.kind in ("styled", "accent") and n.text in styles for n in unscripted(node).walk())


def is_capital(node: Node) -> bool:
    return stem(node).kind == "letter" and stem(node).text[0].isupper()


def is_square(node: Node) -> bool:
    """σ², which may serve as a name."""
    return node.kind == "sup" and is_name(node.children[0]) and node.children[1].text == "2"


def squared(name: Node) -> Node:
    return made("sup", "", name, Node("number", "2"))


def weights_of(name: Node) -> list[Node]:
    """The θ of μ_θ or p_θ: by custom the weights of a model, and not a mere label."""
    return [n for n in items_of(scripts_of(name)[1]) if is_name(n) and stem(n).text in _WEIGHTS]


def names_in(node: Node) -> Iterator[Node]:
    """The outermost names, but for those that are called."""
    if is_name(node):
        yield node
    else:
        for child in node.children[node.kind in ("call", "apply") :]:
            yield from names_in(child)


def index_of(operator: Node) -> Node:
    """The variable under a sum, as in i = 1, x ∈ X or j ≠ i."""
    below = scripts_of(operator)[1]
    below = below.children[0].children[0] if below.kind == "table" and below.children else below
    while below.kind == "list" and below.children[0].kind == "relation":
        below = below.children[0]
    if below.kind == "relation":
        return below.children[len(below.children) == 3]
    return below


def mentions(node: Node, name: Node) -> bool:
    """Whether the name stands there, other than as the variable of a sum or an integral."""
    if node.kind == "over" and index_of(node.children[0]) == name:
        return mentions(scripts_of(node.children[0])[2], name)
    if node.kind == "integral" and node.children[2] == name:
        return mentions(node.children[0], name)
    return node == name or any(mentions(child, name) for child in node.children)


def replaced(node: Node, values: dict[Node, Node]) -> Node:
    if node in values:
        return values[node]
    return with_children(node, *(replaced(child, values) for child in node.children))


def spelled(node: Node) -> str:
    """Plain text that tells different notation apart."""
    parts, text = [spelled(child) for child in node.children], _CHARACTERS.get(node.text, node.text)
    match node.kind:
        case "styled":
            return _styled(node.text, parts[0])
        case "accent" if len(stem(node).text) == 1 or stem(node).kind == "letter":
            return parts[0] + _ACCENTS.get(node.text, f"[{node.text}]")
        case "sub" | "sup" | "label":
            is_tight = parts[1].isalnum() or len(parts[1]) == 1 or is_group(node.children[1])
            script = parts[1] if is_tight else f"{{{parts[1]}}}"
            return parts[0] + ("_" if node.kind == "sub" else "^") + script
        case "bracket":
            return node.text[0] + parts[0] + node.text[1]
        case "list":
            return text.join(parts)
        case "relation":
            signs = [f" {_CHARACTERS.get(sign, sign)} " for sign in node.text.split()]
            return "".join(part + sign for part, sign in zip(parts, [*signs, ""], strict=True))
        case "fraction":
            return "/".join(part if len(part) == 1 else f"({part})" for part in parts)
        case "call" | "apply":
            return f"{parts[0]}({parts[1]})"
        case "postfix":
            return parts[0] + text
        case "transpose":
            return parts[0] + "ᵀ"
        case "binary":
            return f"({text.join(parts)})"
        case "product":
            return ("" if all(len(part) == 1 for part in parts) else " ").join(parts)
        case "sum" | "signed":
            return text + "".join(parts)
    return f"{text or node.kind}({', '.join(parts)})" if parts else text


def _styled(style: str, text: str) -> str:
    if style in _ALPHABETS and text.isascii() and text.isalpha():
        upper, lower = map(ord, _ALPHABETS[style])
        return "".join(chr(ord(c) + (upper - 65 if c.isupper() else lower - 97)) for c in text)
    if style == "mathbb" and text in _DOUBLED:
        return _DOUBLED[text]
    return f"{style.removeprefix('math')}({text})"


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


def label_of(node: Node) -> Variable:
    return Variable(spelled(node), latex=_tex(node) if is_name(node) else None)


def lowered(name: Node) -> Node:
    """x, for the random variable X."""
    return replaced(name, {stem(name): letter(stem(name).text.lower())})


def raised(name: Node) -> Node:
    return replaced(name, {stem(name): letter(stem(name).text.capitalize())})
