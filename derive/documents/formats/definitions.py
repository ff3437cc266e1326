"""What `\\newcommand` and its relatives say."""

import re
from typing import NamedTuple

from derive.documents.formats.outline import kind_of
from derive.documents.formats.stream import MacroError, Stream, Token, text_of, tokens_of

DEFINERS = re.compile(
    r"\\(?:(?:new|renew|provide)(?:command|robustcmd|environment)|DeclareRobustCommand|[gex]?def"
    r"|let|newif|Declare(?:MathOperator|PairedDelimiter(?:X|XPP)?)|(?:New|Renew)Environ"
    r"|(?:New|Renew|Declare|Provide)Document(?:Command|Environment))(?![A-Za-z@])"
)
FINAL = -1  # the depth of a token that is not expanded again
_SPECIFIER = re.compile(r"[ms]|t(.)|[og]|[OG]\{(.*?)\}|[dr](.)(.)|[DR](.)(.)\{(.*?)\}")


class Parameter(NamedTuple):
    """With an opener it is optional, and with nothing else a flag such as a star."""

    opener: str = ""
    closer: str = ""
    default: str = "-NoValue-"


class Macro(NamedTuple):
    body: list[Token]
    parameters: tuple[Parameter, ...] = ()
    fault: str = ""
    looks: tuple[Parameter, ...] = ()  # what comes before the parameters, and is dropped


def definitions(definer: str, name: str, stream: Stream) -> dict[str, Macro]:
    """Those that the rest of the command makes."""
    if definer == r"\newif":
        setters = {f"\\{name[3:]}{to}": rf"\let{name}\if{to}" for to in ("true", "false")}
        return {n: Macro(tokens_of(body)) for n, body in {name: r"\iffalse", **setters}.items()}
    if definer.endswith("Operator"):
        return {name: Macro([*tokens_of(r"\operatorname{"), *stream.argument(), Token("}")])}
    if "Delimiter" in definer:
        return {name: _paired(definer, stream)}
    if definer.endswith("def"):
        head, body = _primitive(stream.until("{")), stream.until("}")
    else:
        head = _specified(stream) if "Document" in definer else Macro([], _counted(stream))
        body = stream.argument()
    if "nviron" not in definer:
        return {name: head._replace(body=body)}
    begin, end = rf"\begin{{{name}}}", rf"\end{{{name}}}"
    opener, closer = Token(r"\begingroup"), Token(r"\endgroup")
    if kind_of(name) and not any(kind_of(t.text[7:]) for t in body if r"\begin{" in t.text):
        opener, closer = Token(begin, depth=FINAL), Token(end, depth=FINAL)  # for the outline
    if definer.endswith("Environ"):
        body, ending = map(tokens_of, text_of(body).partition(r"\BODY")[::2])
    else:
        ending = stream.argument()
    return {begin: head._replace(body=[opener, *body]), end: Macro([*ending, closer])}


def _counted(stream: Stream) -> tuple[Parameter, ...]:
    count = text_of(stream.until("]")).strip() if stream.takes("[") else "0"
    if not re.fullmatch("[0-9]", count):
        raise MacroError("needs a number of arguments from 0 to 9")
    optional = [Parameter("[", "]", text_of(stream.until("]")))] if stream.takes("[") else []
    return *optional, *[Parameter()] * (int(count) - len(optional))


def _primitive(tokens: list[Token]) -> Macro:
    before, *afters = (tokens_of(one.strip()) for one in re.split(r"#\d", text_of(tokens)))
    if any(len(after) > 1 for after in afters):
        return Macro([], fault="has arguments that end in a phrase, which derive does not expand")
    parameters = tuple(Parameter(closer=text_of(after)) for after in afters)
    return Macro([], parameters, looks=tuple(Parameter(token.text) for token in before))


def _specified(stream: Stream) -> Macro:
    """The arguments as xparse spells them."""
    kinds, parameters = re.sub(r"[\s+!](?![^{]{0,99}\})", "", text_of(stream.argument())), []
    if len(kinds) > 200 or _SPECIFIER.sub("", kinds).strip():
        return Macro([], fault="has a kind of argument that derive does not expand")
    for found in _SPECIFIER.finditer(kinds):
        implied = {"s": "*", "o": "[]", "g": "{}"}.get(found[0][0].lower(), "")
        parameters.append(Parameter(*implied, *(g for g in found.groups() if g is not None)))
    return Macro([], tuple(parameters))


def _paired(definer: str, stream: Stream) -> Macro:
    has_body, has_sides = "X" in definer, definer.endswith("PP")
    parameters = _counted(stream) if has_body else (Parameter(),)
    before, left, right, after, body = (
        text_of(stream.argument()) if is_given else ""
        for is_given in (has_sides, True, True, has_sides, has_body)
    )
    text = rf"{before}\left{left or '.'} {body or '#1'} \right{right or '.'}{after}"
    return Macro(tokens_of(text), parameters, looks=(Parameter("*"), Parameter("[", "]")))
