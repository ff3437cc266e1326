"""Which parameter of the function takes which argument of the formula, and in what convention."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import Parameter
from keyword import iskeyword
from typing import Any

from derive.auditing.findings import listed
from derive.auditing.loading import signature_of
from derive.auditing.names import CONVERSIONS, SD, VARIANCE, custom_of, meanings, spelled
from derive.auditing.outputs import Output
from derive.auditing.scalars import Scalars, argument
from derive.errors import InputError
from derive.language.binding import substitute
from derive.language.terms import Term

_LOGARITHM = r"(?<![^_])log(?!it|ist)"
# The parameters through which an estimator is handed its randomness.
SOURCES = {
    **dict.fromkeys(("eps", "epsilon", "noise", "ε"), "normal"),
    **dict.fromkeys(("u", "uniform"), "uniform"),
    **dict.fromkeys(("rng", "generator", "key"), "generator"),
    "seed": "seed",
}


@dataclass(frozen=True)
class Pairs:
    """What is settled before names are matched."""

    chosen: Mapping[str, str]  # the parameter that --map gives an argument
    unused: frozenset[str]  # arguments that only the assumptions hold
    by_order: bool  # whether arguments that match no name may be taken in order
    mapping: Mapping[str, Any]  # as the user gave it
    numbers: tuple[str, ...]  # attributes that --map could name


class UnmatchedError(InputError):
    """`mapping` is a proposal, which a front end may show in its own syntax."""

    def __init__(self, cause: str, mapping: Mapping[str, Any]) -> None:
        self.cause = cause
        self.options = shlex.join(x for k, to in mapping.items() for x in ("--map", f"{k}={to}"))
        super().__init__(f"{cause} {self.options}, or in Python mapping={dict(mapping)}")


@dataclass(frozen=True)
class Binding:
    """`names`, `held` and `wanted` have an item for each argument of the formula."""

    parameters: tuple[Parameter, ...]
    names: tuple[str, ...]
    held: tuple[str | None, ...]  # what the parameter's name says that it holds
    wanted: tuple[str | None, ...]  # what the argument's name says
    source: str | None
    settings: Mapping[str, Any]  # the values of other parameters
    output: Output
    unused: frozenset[str]

    @property
    def converted(self) -> list[int]:
        pairs = zip(self.held, self.wanted, strict=True)
        return [place for place, pair in enumerate(pairs) if pair in CONVERSIONS]

    def call(self, function: Callable[..., Any], values: dict[str, Any]) -> Any:
        """By position as far as possible, since wrappers such as `jax.vmap` need that."""
        named, ordered = {**self.settings, **values}, []
        for name in self.unused:
            del named[name]
        for parameter in self.parameters:
            if parameter.kind is Parameter.KEYWORD_ONLY or parameter.name not in named:
                break
            ordered.append(named.pop(parameter.name))
        return self.output.of(function(*ordered, **named))


def bind(
    function: Callable[..., Any],
    label: str,
    formula: Scalars,
    title: str,
    settings: Mapping[str, Any],
    output: Output,
    pairs: Pairs,
) -> Binding:
    every = [each.name for each in formula.arguments]
    wanted = [name for name in every if name not in pairs.unused]
    parameters = _parameters(function, label, wanted, settings)
    unset = [p for p in parameters if p.name not in settings]
    sought = {spelled(pairs.chosen.get(name, name)) for name in wanted}
    sources = [p.name for p in unset if spelled(p.name) not in sought and _is_source(p)]
    others = [p for p in unset if p.name not in sources[-1:]]
    required = [p.name for p in others if p.default is Parameter.empty]
    if len(others) < len(wanted) <= len(unset):
        sources, others, required = [], unset, [p.name for p in unset]
    optional = [p.name for p in others if p.name not in required]
    optional.sort(key=lambda name: spelled(name) not in sought)
    asked = sum(name in pairs.chosen.values() for name in optional)
    names = [*required, *optional[: max(asked, len(wanted) - len(required))]]
    found = _matched(names, wanted, pairs, required)
    if len(found) < max(len(names), len(wanted)):
        raise _unmatched(label, title, [x for x in names if x in required], wanted, found, pairs)
    own = dict(zip(names, meanings(names), strict=True))
    theirs = dict(zip(every, meanings(every), strict=True))
    return Binding(
        tuple(parameters),
        tuple(found.get(x, x) for x in every),
        tuple(own[found[x]].role if found.get(x, x) != x else theirs[x].role for x in every),
        tuple(meaning.role for meaning in theirs.values()),
        sources[-1] if sources else None,
        settings,
        output,
        pairs.unused,
    )


def _unmatched(
    label: str,
    title: str,
    required: list[str],
    wanted: list[str],
    found: Mapping[str, str],
    pairs: Pairs,
) -> InputError:
    names = list(dict.fromkeys([*required, *found.values()]))
    cause = f"{label} takes ({', '.join(names)}), but {title} takes ({', '.join(wanted)}); "
    if len(names) > len(wanted):
        return InputError(
            f"{cause}give the others with --set NAME=VALUE, or "
            "audit a function that takes these and calls yours"
        )
    left = [x for x in wanted if x not in found]
    free = [x for x in names if x not in found.values()]
    if len(free) + len(pairs.numbers) == len(left):
        free += pairs.numbers
    elif pairs.numbers:
        cause += f"it also holds {listed(pairs.numbers)}; "
    free += ["NUMBER"] * len(left)
    cause += f"say what stands for {listed(left)}. Check the pairs in this guess:"
    return UnmatchedError(cause, {**pairs.mapping, **_proposal(left, free[: len(left)])})


def _proposal(wanted: list[str], free: list[str]) -> dict[str, str]:
    """Names that share a word are paired first, and the rest in order."""
    found: dict[str, str] = {}
    for is_shared in (True, False):
        for x in (x for x in wanted if x not in found):
            own = set(x.lower().split("_"))
            alike = (name for name in free if own & set(name.lower().split("_")) or not is_shared)
            if name := next(alike, None):
                free.remove(name)
                is_log = re.search(_LOGARITHM, name) and not re.search(_LOGARITHM, x)
                found[x] = f"exp({name})" if is_log else name
    return {x: found[x] for x in wanted}


def restated(formula: Scalars, binding: Binding, convert: bool) -> Scalars:
    """The formula in the function's own parameters."""
    arguments, values, facts = [], dict[Term, Term](), list[Term]()
    for old, name, *roles in zip(
        formula.arguments, binding.names, binding.held, binding.wanted, strict=True
    ):
        new = argument(name, old.shape, old.is_integer)
        conversion = CONVERSIONS.get((str(roles[0]), str(roles[1]))) if convert else None
        values |= zip(old.entries, map(conversion or (lambda x: x), new.entries), strict=True)
        if conversion and roles[0] in (SD, VARIANCE):
            facts += [entry > 0 for entry in new.entries]
        arguments.append(new)
    facts += [substitute(fact, values) for fact in formula.facts]
    results, stopped = (
        tuple(substitute(x, values) for x in own) for own in (formula.values, formula.stopped)
    )
    return replace(
        formula, arguments=tuple(arguments), values=results, facts=tuple(facts), stopped=stopped
    )


def reading(formula: Scalars, binding: Binding, convert: bool) -> str:
    """The pairing in words, or nothing if the names are the same."""
    pairs = []
    for place, (old, name) in enumerate(zip(formula.arguments, binding.names, strict=True)):
        held, wanted = str(binding.held[place]), str(binding.wanted[place])
        if convert and place in binding.converted:
            value = CONVERSIONS[held, wanted](argument(name).entries[0])
            pairs.append(f"{old.name} is {value} (by its name, {name} holds {held})")
        elif old.name != name:
            pairs.append(f"{old.name} is {name}")
    return f"The formula's {listed(pairs)}." if pairs else ""


def reordering(formula: Scalars, binding: Binding) -> str:
    """Words for parameters that come in another order than the formula's arguments."""
    ordered = [p.name for p in binding.parameters if p.kind is not p.KEYWORD_ONLY]
    own = [name for name in ordered if name in binding.names]
    if own == [name for name in binding.names if name in own]:
        return ""
    theirs = ", ".join(each.name for each in formula.arguments)
    return (
        f"Its parameters were matched by name. Their order, ({', '.join(own)}), is swapped "
        f"against the formula's ({theirs}), which matters to a caller who passes them by position."
    )


def _is_source(parameter: Parameter) -> bool:
    """`eps=1e-8` is no noise, but `eps=None` and `seed=0` are meant to be replaced."""
    kind = SOURCES.get(parameter.name)
    is_open = parameter.default is Parameter.empty or parameter.default is None
    return kind is not None and (is_open or kind in ("generator", "seed"))


def _parameters(
    function: Callable[..., Any], label: str, wanted: Sequence[str], settings: Mapping[str, Any]
) -> list[Parameter]:
    try:
        found = list(signature_of(getattr(function, "forward", function)).parameters.values())
    except (TypeError, ValueError):
        found = [Parameter("args", Parameter.VAR_POSITIONAL)]
    named = [p for p in found if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    unknown = [name for name in settings if name not in {p.name for p in named}]
    if unknown and not any(p.kind is p.VAR_KEYWORD for p in found):
        raise InputError(f"{label} has no parameter {unknown[0]}")
    missing = [name for name in wanted if name not in {p.name for p in named}]
    ordered = [p for p in named if p.kind is not p.KEYWORD_ONLY]
    if any(p.kind is p.VAR_POSITIONAL for p in found):
        count = max(0, len(wanted) - sum(p.name not in settings for p in ordered))
        added = [_positional(name) for name in missing[len(missing) - count :]]
        return [*ordered, *added, *named[len(ordered) :]]
    return named


def _positional(name: str) -> Parameter:
    plain = "".join(c if c.isalnum() else "_" for c in name)
    return Parameter(f"{plain}_" if iskeyword(plain) else plain, Parameter.POSITIONAL_ONLY)


def _matched(
    names: list[str], wanted: list[str], pairs: Pairs, required: list[str]
) -> dict[str, str]:
    """For each argument, its parameter: as chosen, by name, by meaning, and last in order."""
    own, theirs = (dict(zip(x, meanings(x), strict=True)) for x in (names, wanted))
    found = {x: name for x, name in pairs.chosen.items() if x in wanted}

    def is_next(name: str, x: str) -> bool:
        is_log = re.search(_LOGARITHM, name) and not re.search(_LOGARITHM, x)
        if len(names) != len(wanted) or (is_log and not pairs.by_order):
            return False
        return pairs.by_order or (len(found) == len(wanted) - 1 and name in required)

    tests: list[Callable[[str, str], bool]] = [
        lambda name, x: name == x,
        lambda name, x: spelled(name) == spelled(x),
        lambda name, x: (own[name].family, own[name].tag) == (theirs[x].family, theirs[x].tag),
        lambda name, x: not pairs.by_order and custom_of(name) == custom_of(x),
        lambda name, x: own[name].family is not None and own[name].family == theirs[x].family,
        is_next,
    ]
    for test in tests:
        for x in (x for x in wanted if x not in found):
            free = [name for name in names if name not in found.values() and test(name, x)]
            if free and (pairs.by_order or len(free) == 1):
                found[x] = free[0]
    return found
