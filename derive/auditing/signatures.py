"""Which parameter of the function takes which argument of the formula, and in what convention."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import Parameter
from keyword import iskeyword
from typing import Any

from derive.auditing.findings import listed
from derive.auditing.loading import signature_of
from derive.auditing.methods import Prepared
from derive.auditing.names import CONVERSIONS, SD, SOURCES, VARIANCE, custom_of, meanings, spelled
from derive.auditing.outputs import Output
from derive.auditing.pairing import Pairs
from derive.auditing.scalars import Scalars, argument, in_scalars
from derive.errors import InputError
from derive.language.binding import substitute
from derive.language.terms import Term

_LOGARITHM = r"(?<![^_])log(?!it|ist)"


class UnmatchedError(InputError):
    """`mapping` is a proposal, which a front end may show in its own syntax."""

    def __init__(self, cause: str, mapping: Mapping[str, Any]) -> None:
        self.cause = cause
        self.options = shlex.join(x for k, to in mapping.items() for x in ("--map", f"{k}={to}"))
        super().__init__(f"{cause} {self.options}, or in Python mapping={dict(mapping)}")


class Binding:
    """`names`, `held` and `wanted` have an item for each argument of the formula."""

    def __init__(self, ready: Prepared, pairs: Pairs, output: int | str | None) -> None:
        self.ready, self.pairs, self.formula = ready, pairs, in_scalars(pairs.target)
        self.output = Output(output, pairs.target.name)
        every = [each.name for each in self.formula.arguments]
        wanted = [name for name in every if name not in pairs.unused]
        self.parameters = _parameters(ready, wanted)
        unset = [p for p in self.parameters if p.name not in ready.settings]
        sought = {spelled(pairs.chosen.get(name, name)) for name in wanted}
        sources = [p.name for p in unset if spelled(p.name) not in sought and _is_source(p)]
        others = [p for p in unset if p.name not in sources[-1:]]
        required = [p.name for p in others if p.default is Parameter.empty]
        if len(others) < len(wanted) <= len(unset):
            sources, others, required = [], unset, [p.name for p in unset]
        self.source = sources[-1] if sources else None
        optional = [p.name for p in others if p.name not in required]
        optional.sort(key=lambda name: spelled(name) not in sought)
        asked = sum(name in pairs.chosen.values() for name in optional)
        names = [*required, *optional[: max(asked, len(wanted) - len(required))]]
        found = _matched(names, wanted, pairs, required)
        if len(found) < max(len(names), len(wanted)):
            raise _unmatched(ready.label, required, wanted, found, pairs)
        self.names = [found.get(x, x) for x in every]
        own, theirs = (dict(zip(x, meanings(x), strict=True)) for x in (names, every))
        # What the parameter's name says that it holds, and what the argument's name says.
        self.held = [own[found[x]].role if found.get(x, x) != x else theirs[x].role for x in every]
        self.wanted = [meaning.role for meaning in theirs.values()]
        roles = zip(self.held, self.wanted, strict=True)
        self.converted = [place for place, pair in enumerate(roles) if pair in CONVERSIONS]

    def call(self, values: dict[str, Any]) -> Any:
        """By position as far as possible, since wrappers such as `jax.vmap` need that."""
        named, ordered = {**self.ready.settings, **values}, []
        for name in self.pairs.unused:
            del named[name]
        for parameter in self.parameters:
            if parameter.kind is Parameter.KEYWORD_ONLY or parameter.name not in named:
                break
            ordered.append(named.pop(parameter.name))
        return self.output.of(self.ready.function(*ordered, **named))


def _unmatched(
    label: str, required: list[str], wanted: list[str], found: Mapping[str, str], pairs: Pairs
) -> InputError:
    names, title = list(dict.fromkeys([*required, *found.values()])), pairs.target.name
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


def restated(binding: Binding, convert: bool) -> Scalars:
    """The formula in the function's own parameters."""
    formula = binding.formula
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


def reading(binding: Binding, convert: bool) -> str:
    """The pairing in words, or nothing if the names are the same."""
    pairs = []
    for place, (old, name) in enumerate(zip(binding.formula.arguments, binding.names, strict=True)):
        held, wanted = str(binding.held[place]), str(binding.wanted[place])
        if convert and place in binding.converted:
            value = CONVERSIONS[held, wanted](argument(name).entries[0])
            pairs.append(f"{old.name} is {value} (by its name, {name} holds {held})")
        elif old.name != name:
            pairs.append(f"{old.name} is {name}")
    return f"The formula's {listed(pairs)}." if pairs else ""


def reordering(binding: Binding) -> str:
    """Words for parameters that come in another order than the formula's arguments."""
    ordered = [p.name for p in binding.parameters if p.kind is not p.KEYWORD_ONLY]
    own = [name for name in ordered if name in binding.names]
    if own == [name for name in binding.names if name in own]:
        return ""
    theirs = ", ".join(each.name for each in binding.formula.arguments)
    return (
        f"Its parameters were matched by name. Their order, ({', '.join(own)}), is swapped "
        f"against the formula's ({theirs}), which matters to a caller who passes them by position."
    )


def _is_source(parameter: Parameter) -> bool:
    """`eps=1e-8` is no noise, but `eps=None` and `seed=0` are meant to be replaced."""
    kind = SOURCES.get(parameter.name)
    is_open = parameter.default is Parameter.empty or parameter.default is None
    return kind is not None and (is_open or kind in ("generator", "seed"))


def _parameters(ready: Prepared, wanted: Sequence[str]) -> list[Parameter]:
    try:
        found = list(signature_of(ready.forward).parameters.values())
    except (TypeError, ValueError):
        found = [Parameter("args", Parameter.VAR_POSITIONAL)]
    named = [p for p in found if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    unknown = [name for name in ready.settings if name not in {p.name for p in named}]
    if unknown and not any(p.kind is p.VAR_KEYWORD for p in found):
        raise InputError(f"{ready.label} has no parameter {unknown[0]}")
    missing = [name for name in wanted if name not in {p.name for p in named}]
    ordered = [p for p in named if p.kind is not p.KEYWORD_ONLY]
    if any(p.kind is p.VAR_POSITIONAL for p in found):
        count = max(0, len(wanted) - sum(p.name not in ready.settings for p in ordered))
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
    by_order = not pairs.target.is_written
    found = {x: name for x, name in pairs.chosen.items() if x in wanted}

    def is_next(name: str, x: str) -> bool:
        is_log = re.search(_LOGARITHM, name) and not re.search(_LOGARITHM, x)
        if len(names) != len(wanted) or (is_log and not by_order):
            return False
        return by_order or (len(found) == len(wanted) - 1 and name in required)

    tests: list[Callable[[str, str], bool]] = [
        lambda name, x: name == x,
        lambda name, x: spelled(name) == spelled(x),
        lambda name, x: (own[name].family, own[name].tag) == (theirs[x].family, theirs[x].tag),
        lambda name, x: not by_order and custom_of(name) == custom_of(x),
        lambda name, x: own[name].family is not None and own[name].family == theirs[x].family,
        is_next,
    ]
    for test in tests:
        for x in (x for x in wanted if x not in found):
            free = [name for name in names if name not in found.values() and test(name, x)]
            if free and (by_order or len(free) == 1):
                found[x] = free[0]
    return found
