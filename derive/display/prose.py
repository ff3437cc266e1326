"""An author's plain text, which never becomes markup."""

import math
import re
from collections.abc import Callable
from typing import Any

# A letter that stands alone, but not in "it's" or "e.g.", and not an article or "I" before a word.
# After an equals sign, two letters are a product.
_VARIABLE = re.compile(
    r"(?<![A-Za-zÀ-ɏ_'’.\\<&/])(?![aAI] (?!and |or |is )[^\W_]|[aAI] \()[A-Za-z]"
    r"(?![A-Za-zÀ-ɏ_'’]|\.[A-Za-z])(?:\*(?![\w(*]))?"
    r"|(?<=[^\W_]/)[A-Za-z](?!\w)"
    r"|(?<== )(?!ln)[a-z]{2}(?![A-Za-z])"
)
_NESTED = r"\{(?:[^{}]|\{[^{}]*\})*\}|\((?:[^()]|\([^()]*\))*\)"
_SCRIPT = re.compile(rf"(?<=[^\s_^`\\])([_^])({_NESTED}|[^\W_]+[\u0300-\u036f]?|[^\s\\`])")
REFERENCE = re.compile(r"(\()?\\(?:eq)?ref\{([^{}]*)\}(?(1)\))")


def with_scripts(text: str, word: Callable[[str], str], below: str, above: str) -> str:
    """Typeset a message such as `x_i^{n+1} > 0`. `below` and `above` format its scripts."""
    parts = _SCRIPT.split(text)
    made = [word(parts[0])]
    for sign, script, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        inner = with_scripts(script[1:-1] if script[0] == "{" else script, word, below, above)
        made += [(below if sign == "_" else above).format(inner), word(rest)]
    return "".join(made)


def printable(text: str) -> str:
    """One line, without control characters."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def with_variables(text: str, word: Callable[[str], str], variable: Callable[[str], str]) -> str:
    """Typeset prose so that the b of "only b moves" looks like the b of the formulas.

    `variable` receives LaTeX.
    """
    parts = re.split(f"({_VARIABLE.pattern})", printable(text))
    return "".join(
        variable(part.replace("*", r"^{\star}")) if index % 2 else word(part)
        for index, part in enumerate(parts)
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def finite(value: Any, instead: Callable[[float], object]) -> Any:
    """For JSON, which has no infinity and no NaN."""
    if isinstance(value, dict):
        return {key: finite(part, instead) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [finite(part, instead) for part in value]
    return instead(value) if isinstance(value, float) and not math.isfinite(value) else value
