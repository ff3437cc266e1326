"""Python identifiers for an author's names."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable

from derive.errors import InputError

# What emitted code needs for itself, and the letters that linters take for digits.
_RESERVED = frozenset(
    {"np", "torch", "jax", "jnp", "special", "float", "ArrayLike", "NDArray", "Floats", "Function"}
    | {"l", "I", "O"}
)
_MAX_LENGTH = 40
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot", "\u0308": "ddot"}
_SIGNS = {"*": "star", "⋆": "star", "'": "prime", "′": "prime", "+": "plus"}


def identifier(notation: str) -> str:
    """`alpha_bar_t_minus_1` for ᾱ_{t - 1}, and `x` for a bold x."""
    text = unicodedata.normalize("NFKD", notation.replace("ℓ", "ell"))
    text = re.sub(r"(?<=\w) [-−] (?=\w)", "_minus_", text)
    words = (f"_{word}_" if (word := (_ACCENTS | _SIGNS).get(c)) else _spell(c) for c in text)
    return Names().new(re.sub(r"[\W_]+", "_", "".join(words), flags=re.ASCII))


def function_name(wishes: Iterable[str]) -> str:
    """The first of these notations that can name a function."""
    names = (identifier(wish) for wish in wishes if re.match(r"[^\W\d]", wish))
    return next((name + "_" * (not may_name_function(name)) for name in names), "formula")


def may_name_function(name: str) -> bool:
    plain = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and len(name) <= 2 * _MAX_LENGTH
    is_taken = keyword.iskeyword(name) or name in _RESERVED or hasattr(builtins, name)
    return bool(plain) and not is_taken


def check_function_name(name: str) -> None:
    if not may_name_function(name):
        raise InputError(f"{name!r} cannot name an emitted function; choose a plain identifier")


class Names:
    """Hands out distinct ASCII identifiers, each as close to the name asked for as it can be."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, wish: str) -> str:
        spelled = "".join(map(_spell, unicodedata.normalize("NFKC", wish)))
        stem = re.sub(r"\W+", "_", spelled, flags=re.ASCII)[:_MAX_LENGTH].strip("_") or "x"
        if stem[0].isdigit():
            stem = f"x_{stem}"
        name = f"{stem}_" if keyword.iskeyword(stem) or stem in _RESERVED else stem
        serial = 1
        while name in self._taken:
            serial += 1
            name = f"{stem}_{serial}"
        self._taken.add(name)
        return name


def _spell(character: str) -> str:
    words = unicodedata.name(character, "").split()
    if words[:1] == ["GREEK"] and "LETTER" in words:
        letter = words[-1].replace("LAMDA", "LAM")
        return letter.capitalize() if "CAPITAL" in words else letter.lower()
    return {"*": "_star", "'": "_prime"}.get(character, character)
