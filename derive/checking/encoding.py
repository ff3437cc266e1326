"""Terms and results as JSON. Reading it builds the listed records and can run nothing else."""

import json
from dataclasses import fields
from fractions import Fraction
from pathlib import Path
from typing import Any

from derive.documents.document import Position
from derive.documents.findings import Change, Finding
from derive.documents.syntax.nodes import Node
from derive.evidence import Lemma
from derive.language.abstract import Margin, Signature, Smoothness
from derive.language.claims import Claim
from derive.language.distributions import Distribution, Law
from derive.language.probability import Statistic
from derive.language.processes import Draw, Drawn, Factorisation, Marginal
from derive.language.random_variables import Conditioning
from derive.language.symbols import Definition
from derive.language.terms import Term, Variable
from derive.results import Result, Verdict, Witness

_RECORDS = (
    *(Variable, Definition, Margin, Signature, Smoothness, Distribution, Law, Statistic),
    *(Conditioning, Draw, Drawn, Factorisation, Marginal),
    *(Claim, Lemma, Result, Witness, Position, Change, Finding),
)
_MAKERS: dict[str, Any] = {record.__name__: record for record in _RECORDS} | {
    "Term": Term,
    "Node": Node,
    "Path": Path,
    "Verdict": Verdict,
    "Fraction": lambda above, below: Fraction(int(above, 16), int(below, 16)),
    "tuple": lambda *items: items,
}


def encode(value: object) -> bytes:
    """Rows of a kind and the earlier rows that are its parts. Equal values give equal bytes.

    Proofs are left out. Raises `TypeError` for a kind that is not listed.
    """
    rows: dict[str, int] = {}
    terms: dict[Term, int] = {}

    def row(item: Any) -> int:
        if isinstance(item, Term) and item in terms:
            return terms[item]
        if item is None or type(item) in (str, int, bool):
            return rows.setdefault(json.dumps(item), len(rows))
        kind, parts = _taken_apart(item)
        number = rows.setdefault(f'["{kind}",{[row(part) for part in parts]}]', len(rows))
        if isinstance(item, Term):
            terms[item] = number
        return number

    row(value)
    return f"[{','.join(rows)}]".encode()


def decode(content: bytes) -> Any:
    made: list[Any] = []
    for row in json.loads(content):
        is_whole = isinstance(row, list)
        made.append(_MAKERS[row[0]](*(made[part] for part in row[1])) if is_whole else row)
    return made[-1]


def _taken_apart(item: Any) -> tuple[str, tuple[Any, ...]]:
    match item:
        case Term():
            return "Term", (item.op, item.args, item.data)
        case Node():
            return "Node", (item.kind, item.text, item.children, item.start, item.end)
        case Fraction():  # Python limits the length of decimals
            return "Fraction", (hex(item.numerator), hex(item.denominator))
        case Path():
            return "Path", (str(item),)
        case Verdict():
            return "Verdict", (item.value,)
        case tuple():
            return "tuple", item
    if type(item) not in _RECORDS:
        raise TypeError(f"cannot encode a {type(item).__name__}")
    parts = (None if field.name == "proof" else getattr(item, field.name) for field in fields(item))
    return type(item).__name__, tuple(parts)
