"""How names are typeset. Whatever a name holds, the LaTeX made of it only prints."""

import re
import unicodedata
from functools import lru_cache

from derive.language.terms import Variable

_GREEK = (
    "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa "
    "λlambda μmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φphi χchi "
    "ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ℓell"
)
_SIGNS = (
    "⋆star ∗ast †dagger ′prime ⊤top ⊥perp ∞infty ∇nabla ∂partial ·cdot ∘circ ±pm ×times ∣mid "
    "→to ←leftarrow ≤le ≥ge ≠ne ∼sim ∈in ∖setminus ¬neg ℏhbar"
)
# The LaTeX command of each character, without its backslash, and the other way round.
COMMANDS = {entry[0]: entry[1:] for entry in f"{_GREEK} {_SIGNS}".split()}
_CHARACTERS = {name: character for character, name in COMMANDS.items()} | {"varphi": "φ"}
_LETTERS = {entry[1:] for entry in _GREEK.split()} | {"varphi"}
_STYLES = {
    *("mathrm", "mathbf", "mathit", "mathsf", "mathtt", "mathcal", "mathbb", "mathfrak"),
    *("boldsymbol", "operatorname", "text", "overline", "underline", "widehat", "widetilde"),
    *("hat", "tilde", "bar", "vec", "dot", "ddot", "check", "breve"),
}
_ESCAPES = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", " ": r"\ "}
_ESCAPES |= {character: "\\" + character for character in "{}$%#&_"}
_PLAIN = "()[]+-*/=<>|,.;:!"
_TOKEN = re.compile(r"\\text\{[A-Za-z0-9 ,.-]*\}|\\[A-Za-z]+|\S")
_MAX_LATEX = 200

SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_NAME = re.compile(
    r"(?P<stem>.+?)(?:_(?P<script>.+?)|(?P<digits>[0-9₀-₉]+))?(?P<top>\*|'+|[⁰¹²³⁴-⁹]+)?", re.DOTALL
)


@lru_cache(maxsize=1024)
def latex_name(label: Variable) -> str:
    """The label's own LaTeX if that only sets a name; otherwise its name, typeset."""
    if label.latex is not None and (checked := _checked(label.latex)):
        return checked
    parts = _NAME.fullmatch(label.name)
    if parts is None:
        return r"\square"
    text = _word(parts["stem"])
    if script := parts["script"] or unicodedata.normalize("NFKC", parts["digits"] or ""):
        text += "_{" + ",".join(map(_word, script.split("_"))) + "}"
    if top := parts["top"]:
        raised = unicodedata.normalize("NFKC", top).replace("*", r"\star").replace("'", r"\prime")
        text += "^{" + raised + "}"
    return text


def unicode_name(label: Variable) -> str:
    """What `latex_name` shows, as far as plain text can show it."""
    text = re.sub(r"\\math(?:rm|cal|bb)\{(\w+)\}", r"\1", latex_name(label))
    text = re.sub(r"\\([A-Za-z]+) ?", lambda found: _CHARACTERS.get(found[1], found[0]), text)
    text = re.sub(r"\^\{(\d+)\}", lambda found: found[1].translate(SUPERSCRIPTS), text)
    text = re.sub(r"_\{(\d+)\}", lambda found: found[1].translate(SUBSCRIPTS), text)
    text = re.sub(r"_\{(\w+)\}", r"_\1", text).replace("^{⋆}", "*").replace("^{′}", "′")
    return label.name if "\\" in text or "{" in text else text


def _word(word: str) -> str:
    if word in _LETTERS:
        return "\\" + word
    text = "".join(map(_character, word)).removesuffix(" " if word[-1:] != " " else "")
    return rf"\mathrm{{{text}}}" if len(word) != 1 and not word.isdigit() else text


def _character(character: str) -> str:
    if character in COMMANDS:
        return f"\\{COMMANDS[character]} "
    if character.isascii() and (character.isalnum() or character in _PLAIN):
        return character
    return _ESCAPES.get(character) or rf"\text{{{character if character.isprintable() else '?'}}}"


def _checked(latex: str) -> str:
    """`latex` with every argument in braces, or "" unless it is well formed and harmless."""
    if len(latex) > _MAX_LATEX:
        return ""
    tokens = ["}", *reversed(_TOKEN.findall(latex))]
    try:
        text = _sequence(tokens)
    except (ValueError, IndexError):
        return ""
    return "" if tokens else text


def _sequence(tokens: list[str]) -> str:
    """Read atoms, each with at most one script of each kind, up to a closing brace."""
    text, scripts = "", set[str]()
    while (token := tokens.pop()) != "}":
        if token not in ("_", "^", "'"):
            atom = _atom(token, tokens)
            text += " " * bool(re.search(r"\\[A-Za-z]+$", text) and atom[0].isalnum()) + atom
            scripts = set()
            continue
        script = "^" if token == "'" else token
        if script in scripts or not text:
            raise ValueError(token)
        scripts.add(script)
        text += script + (r"{\prime}" if token == "'" else _argument(tokens))
    return text


def _argument(tokens: list[str]) -> str:
    atom = _atom(tokens.pop(), tokens)
    return atom if atom.startswith("{") else "{" + atom + "}"


def _atom(token: str, tokens: list[str]) -> str:
    if token == "{":
        return "{" + _sequence(tokens) + "}"
    if token.startswith(r"\text{") or token[1:] in _CHARACTERS:
        return token
    if token[1:] in _STYLES - {"text"}:
        return token + _argument(tokens)
    if token.isalnum() or token in _PLAIN or token in COMMANDS:
        return _character(token).strip()
    raise ValueError(token)
