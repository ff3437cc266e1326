"""Which parameter of the function takes which argument of the formula, and in what convention."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import Parameter
from keyword import iskeyword
from typing import Any

from derive.auditing.findings import listed
from derive.auditing.loading import signature_of
from derive.auditing.names import CONVERSIONS, SD, VARIANCE, Meaning, meanings
from derive.auditing.outputs import Output
from derive.auditing.scalars import Scalars, argument
from derive.errors import InputError
from derive.language.binding import substitute
from derive.language.terms import Term

# The parameters through which an estimator is handed its randomness.
SOURCES = {
    **dict.fromkeys(("eps", "epsilon", "noise", "ε"), "normal"),
    **dict.fromkeys(("u", "uniform"), "uniform"),
    **dict.fromkeys(("rng", "generator", "key"), "generator"),
    "seed": "seed",
}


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

    @property
    def converted(self) -> list[int]:
        pairs = zip(self.held, self.wanted, strict=True)
        return [place for place, pair in enumerate(pairs) if pair in CONVERSIONS]

    def call(self, function: Callable[..., Any], values: dict[str, Any]) -> Any:
        """By position as far as possible, since wrappers such as `jax.vmap` need that."""
        named, ordered = {**self.settings, **values}, []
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
) -> Binding:
    wanted = [each.name for each in formula.arguments]
    parameters = _parameters(function, label, wanted, settings)
    unset = [p for p in parameters if p.name not in settings]
    sources = [p.name for p in unset if p.name not in wanted and _is_source(p)]
    others = [p for p in unset if p.name not in sources[-1:]]
    required = [p.name for p in others if p.default is Parameter.empty]
    if len(others) < len(wanted) <= len(unset):
        sources, others, required = [], unset, [p.name for p in unset]
    optional = [p.name for p in others if p.name not in required]
    optional.sort(key=lambda name: name not in wanted)
    names = [*required, *optional[: max(0, len(wanted) - len(required))]]
    if len(names) != len(wanted):
        hint = "give the others with --set NAME=VALUE, or " if len(names) > len(wanted) else ""
        raise InputError(
            f"{label} takes ({', '.join(names)}), but {title} takes ({', '.join(wanted)}); "
            f"{hint}audit a function that takes these and calls yours"
        )
    own, theirs = meanings(names), meanings(wanted)
    order = _matched(names, wanted, own, theirs)
    return Binding(
        tuple(parameters),
        tuple(names[place] for place in order),
        tuple(
            own[i].role if names[i] != wanted[j] else theirs[j].role for j, i in enumerate(order)
        ),
        tuple(meaning.role for meaning in theirs),
        sources[-1] if sources else None,
        settings,
        output,
    )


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
    names: list[str], wanted: list[str], own: list[Meaning], theirs: list[Meaning]
) -> list[int]:
    """For each argument, the place of its parameter: by name, then by meaning, then in order."""
    tests: list[Callable[[int, int], bool]] = [
        lambda i, j: names[i] == wanted[j],
        lambda i, j: (own[i].family, own[i].tag) == (theirs[j].family, theirs[j].tag),
        lambda i, j: own[i].family is not None and own[i].family == theirs[j].family,
        lambda i, j: True,
    ]
    order: dict[int, int] = {}
    for test in tests:
        for j in range(len(wanted)):
            free = (i for i in range(len(names)) if i not in order.values() and test(i, j))
            if j not in order and (i := next(free, None)) is not None:
                order[j] = i
    return [order[j] for j in range(len(wanted))]
