"""What a function is audited against. A formula or a chain is proved first, or refused."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Literal, TypeAlias

from derive.auditing.findings import Finding
from derive.auditing.loading import attribute, imported
from derive.engine.dispatch import check_chain
from derive.errors import InputError
from derive.language.binding import free_symbols, subterms
from derive.language.chains import Chain
from derive.language.claims import as_assumptions, as_value, declarations
from derive.language.derivations import Derivation, Formula
from derive.language.symbols import as_symbol
from derive.language.terms import RANGED, Operand, Term
from derive.results import Verdict

_TIMEOUT = 60  # seconds for a step: a busy machine must not turn a proof into a refusal
_DOCUMENT = re.compile(r".+\.(tex|md|markdown|mdx|qmd|rmd|rst|txt|ipynb):", re.IGNORECASE)
_proved: set[Chain] = set()

Role: TypeAlias = Literal["kl", "gradient", "other"]


@dataclass(frozen=True)
class Target:
    name: str
    arguments: tuple[Term, ...]
    value: Term
    facts: tuple[Term, ...]
    proved: bool
    role: Role
    spare: tuple[Term, ...] = ()  # the arguments that a chain's last line lacks
    is_written: bool = False  # on a page, where the order of its names says nothing
    members: tuple[tuple[str, str], ...] = ()  # such as x_i, each with the array that it is of
    verdict: str | None = None  # on that page
    findings: tuple[Finding, ...] = ()  # about the formula itself


def target_of(against: Any, given: Iterable[Operand] = ()) -> Target:
    """`given` narrows the inputs that are tried. It plays no part in the proof."""
    name = against if isinstance(against, str) else ""
    if isinstance(against, str):
        against = _from_file(against) if ":" in against else _from_catalogue(against)
    facts = as_assumptions(given)
    if isinstance(against, Formula):
        chain, name = against.chain, name or against.name
        return _proved_target(chain, name, tuple(map(as_symbol, against.arguments)), facts)
    if isinstance(against, Chain):
        name = name or against.title or str(against.end)
        arguments = _arguments(against.start, against.end)
        spare = tuple(x for x in arguments if x not in free_symbols(against.end))
        return replace(_proved_target(against, name, arguments, facts), spare=spare)
    if not isinstance(against, Term) and not hasattr(against, "free_symbols"):
        raise InputError(
            f"{name or 'the formula'} is of type {type(against).__name__}, "
            "not a Formula, a Chain or an expression"
        )
    value = as_value(against)
    facts = (*declarations(value, *facts), *facts)
    return Target(name or str(value), _arguments(value), value, facts, False, role_of(value, name))


def is_on_page(against: Any) -> bool:
    """Whether it is `DOCUMENT:LABEL`, or a line of a Python file."""
    if not isinstance(against, str) or ":" not in against:
        return False
    place, _, name = against.rpartition(":")
    if place.endswith(".py"):
        return bool(re.fullmatch("[0-9]{1,9}", name))
    return bool(_DOCUMENT.match(against)) or not re.fullmatch(r"[\w.]+", place)


def role_of(start: Term, name: str) -> Role:
    """What the first line is, under its names, means and sums. Failing that, what it is called."""
    while start.op in ("named", "expectation", "sum"):
        start = start.args[0]
    if start.op in ("kl", "derivative", "partial"):
        return "kl" if start.op == "kl" else "gradient"
    words = set(re.findall(r"[a-z]+", name.rpartition(":")[2].lower()))
    return "gradient" if words & {"gradient", "grad"} else "kl" if "kl" in words else "other"


def _arguments(*terms: Term) -> tuple[Term, ...]:
    """The free symbols by name, less those that are the sizes of arrays."""
    symbols = free_symbols(*terms)
    sizes = [size for symbol in symbols for size in symbol.shape or ()]
    if any(symbol.data.indices for symbol in symbols):
        sizes += [part.args[3] for part in subterms(*terms) if part.op in RANGED]
    kept = set(symbols) - set(free_symbols(*sizes))
    return tuple(sorted(kept, key=lambda symbol: symbol.data.name))


def _proved_target(
    chain: Chain, name: str, arguments: tuple[Term, ...], facts: tuple[Term, ...]
) -> Target:
    if not isinstance(chain, Chain) or not chain.steps or chain.relation != "=":
        raise InputError(f"{name} needs a chain of one or more equalities")
    for place, step in enumerate(() if chain in _proved else check_chain(chain, _TIMEOUT).steps, 1):
        if step.verdict is not Verdict.PROVED:
            raise InputError(
                f"{name} is not proved: step {place} is {step.verdict}; `derive check` says why"
            )
    _proved.add(chain)
    facts = (*chain.hypotheses, *facts)
    return Target(name, arguments, chain.end, facts, True, role_of(chain.start, name))


def _from_catalogue(name: str) -> Formula:
    from derive.catalogue import CATALOGUE

    formulas: dict[str, Formula] = {
        each.name: each for whole in CATALOGUE.values() for each in whole.formulas
    }
    if name in formulas:
        return formulas[name]
    near = get_close_matches(name, formulas, cutoff=0.5)
    if name in CATALOGUE:
        near = [formula.name for formula in CATALOGUE[name].formulas]
    hint = f"did you mean {' or '.join(near)}? " if near else ""
    raise InputError(
        f"no formula is named {name!r}; {hint}`derive list --formulas` names them all, "
        "and your own is FILE.py:NAME or DOCUMENT:LABEL"
    )


def _from_file(address: str) -> Any:
    """A variable, or else the formula of that name among the module's variables and derivations."""
    with imported(address) as (module, name):
        if not isinstance(getattr(module, name, None), Formula | Chain):
            for value in vars(module).values():
                for each in value.formulas if isinstance(value, Derivation) else [value]:
                    if isinstance(each, Formula) and each.name == name:
                        return each
        return attribute(module, name)
