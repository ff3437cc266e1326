"""Which of the formula's arguments are numbers that the function holds, and which it is passed."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import permutations
from numbers import Real
from typing import Any

from derive.auditing.conversions import converted, is_expression
from derive.auditing.findings import listed, shown
from derive.auditing.methods import Prepared, parameters_of, required_of
from derive.auditing.names import SOURCES, spelled
from derive.auditing.reference import holds
from derive.auditing.targets import Target
from derive.errors import InputError
from derive.language.binding import substitute
from derive.language.logic import conjuncts
from derive.language.terms import Term, as_term


class Pairs:
    """What is settled before names are matched."""

    def __init__(self, target: Target, ready: Prepared, mapping: Mapping[str, Any]) -> None:
        every = parameters_of(ready.forward)
        parameters = {name: p for name, p in every.items() if name not in ready.settings}
        inputs = [x for x in required_of(parameters, {}) if x not in SOURCES]
        mapped = {_argument(target, key): value for key, value in mapping.items()}
        texts = {x: mapped.pop(x) for x in list(mapped) if is_expression(mapped[x])}
        if texts:
            before, target = target.arguments, converted(target, texts, parameters)
            mapped |= {x: x.data.name for x in target.arguments if x not in before}
        chosen = {x: to for x, to in mapped.items() if isinstance(to, str) and to in parameters}
        if len(set(chosen.values())) < len(chosen):
            raise InputError("--map gives two of the formula's names to one parameter")
        fixed = {x: _mapped(ready, to) for x, to in mapped.items() if x not in chosen}
        taken = set(map(spelled, parameters))
        unused = [x for x in target.spare if x not in mapped and spelled(x.data.name) not in taken]
        left = len(target.arguments) - len(fixed)
        if left == len(inputs) and not target.is_written:
            unused = []  # it takes them all, under other names
        left -= len(unused)
        for x in target.arguments:
            is_open = x not in mapped and x not in unused and spelled(x.data.name) not in taken
            is_wanted = target.is_written or left > len(inputs)
            if is_open and is_wanted and (held := _held(ready, x.data.name)):
                fixed[x], left = held, left - 1
        narrowed = _with_numbers(target, fixed)
        # One that the last line lacks is still drawn, if an assumption bounds another by it.
        facts = [part for fact in narrowed.facts for part in conjuncts(fact)]
        needed = set(narrowed.arguments) - set(unused)
        for _ in unused:
            needed |= {x for fact in facts if fact.free & needed for x in fact.free}
        arguments = tuple(x for x in narrowed.arguments if x in needed)
        members = tuple(
            (x.data.name, whole.data.name)
            for x, whole in permutations(arguments if target.is_written else (), 2)
            if (whole.shape or whole.data.indices) and not (x.shape or x.data.indices)
            if re.fullmatch(rf"{whole.data.name}_[cijkn](_1)?", x.data.name)
            if x not in mapped and spelled(x.data.name) not in taken
        )
        self.target = replace(narrowed, arguments=arguments, members=members)
        self.mapping, self.note = mapping, _note(fixed, texts)
        # The parameter that --map gives an argument, and the attributes that it could still name.
        self.chosen = {x.data.name: name for x, name in chosen.items()}
        self.numbers = [x for x in _numbers(ready) if all(x != n.name for n in fixed.values())]
        self.unused = {x.data.name for x in unused if x in needed}  # only the assumptions hold them


@dataclass(frozen=True)
class _Number:
    value: float
    name: str = ""  # of the setting or attribute that holds it


def _argument(target: Target, key: str) -> Term:
    spellings: list[Callable[[str], str]] = [str, spelled, lambda name: spelled(name).lower()]
    for spelling in spellings:
        found = [x for x in target.arguments if spelling(x.data.name) == spelling(key)]
        if len(found) == 1:
            return found[0]
    names = ", ".join(x.data.name for x in target.arguments)
    raise InputError(f"--map names {key}, but {target.name} takes ({names})")


def _mapped(ready: Prepared, to: Any) -> _Number:
    if (value := _as_number(to)) is not None:
        return _Number(value)
    with suppress(Exception):  # a property may raise anything
        held = ready.given[to] if to in ready.given else reduce(getattr, to.split("."), ready.owner)
        if (value := _as_number(held)) is not None:
            return _Number(value, to)
    choices = ", ".join([*parameters_of(ready.forward), *_numbers(ready)])
    raise InputError(
        f"--map takes a number, or a parameter or numeric attribute of {ready.label}, "
        f"not {to!r}; choose from {choices}"
    )


def _held(ready: Prepared, argument: str) -> _Number | None:
    numbers = _numbers(ready)
    alike = (x for x in numbers if spelled(x) == spelled(argument))
    name = argument if argument in numbers else next(alike, None)
    return None if name is None else _Number(numbers[name], name)


def _numbers(ready: Prepared) -> dict[str, float]:
    """Its attributes and settings that are single numbers. No property is evaluated."""
    own = getattr(ready.owner, "__dict__", {})
    slots = (x for kind in type(ready.owner).__mro__ for x in vars(kind).get("__slots__", ()))
    sources = [
        *map(vars, reversed(type(ready.owner).__mro__)),
        {x: getattr(ready.owner, x, None) for x in slots},
        own,
        *(own.get(store, {}) for store in ("_parameters", "_buffers")),  # PyTorch's
        getattr(ready.function, "keywords", {}),
        ready.given,
    ]
    found = {name: _as_number(x) for source in sources for name, x in source.items()}
    return {k: x for k, x in found.items() if x is not None and k != "_version" and k[:2] != "__"}


def _as_number(value: Any) -> float | None:
    shape = getattr(value, "shape", None)
    with suppress(TypeError, ValueError, RuntimeError, OverflowError):
        if isinstance(shape, tuple) and math.prod(shape) == 1:
            value = value.item()
        if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
            return int(float(value)) if float(value).is_integer() else float(value)
    return None


def _with_numbers(target: Target, fixed: Mapping[Term, _Number]) -> Target:
    for x, number in fixed.items():
        if x.shape or x.data.indices or (x.data.kind == "integer" and number.value % 1):
            raise InputError(f"{x.data.name} of {target.name} cannot be {shown(number.value)}")
    values = {x: as_term(number.value) for x, number in fixed.items()}
    facts = []
    for fact in (part for whole in target.facts for part in conjuncts(whole)):
        if not fact.free or not fact.free <= values.keys():
            facts.append(substitute(fact, values))
        elif not holds([substitute(fact, values)], {}):
            numbers = listed(f"{x} = {shown(fixed[x].value)}" for x in fixed if x in fact.free)
            raise InputError(f"{target.name} assumes {fact}, which is false at {numbers}")
    arguments = tuple(x for x in target.arguments if x not in fixed)
    value = substitute(target.value, values)
    return replace(target, arguments=arguments, value=value, facts=tuple(facts))


def _note(fixed: Mapping[Term, _Number], texts: Mapping[Term, str]) -> str:
    words = [
        f"{x.data.name} is {shown(n.value)}" + (f" (the code's {n.name})" if n.name else "")
        for x, n in fixed.items()
    ]
    words += [f"{x.data.name} is {text}" for x, text in texts.items()]
    weak = [n.name for n in fixed.values() if n.name and n.value in (0, 1)]
    hint = f" A slip may not show at 0 or 1, so try another {listed(weak)} too." if weak else ""
    return f"The formula's {listed(words)}.{hint}" if words else ""
