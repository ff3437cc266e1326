"""A class or an unbound method to something that can be called with arrays."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, reduce, wraps
from inspect import Parameter
from types import MethodType
from typing import Any

from derive.auditing.findings import listed
from derive.auditing.loading import as_bad_input, signature_of
from derive.errors import InputError


@dataclass(frozen=True)
class Prepared:
    label: str
    given: Mapping[str, Any]  # all the settings
    function: Callable[..., Any]
    settings: Mapping[str, Any]  # those that are left for its own parameters
    note: str = ""

    @property
    def owner(self) -> Any:
        return getattr(self.function, "__self__", self.function)

    @property
    def forward(self) -> Callable[..., Any]:
        return getattr(self.function, "forward", self.function)


def prepared(found: Any, owner: Any, label: str, settings: Mapping[str, Any]) -> Prepared:
    """A setting goes to the method if that takes it, else to `__init__`, else to an attribute."""
    made = partial(Prepared, label, settings)
    if inspect.isclass(found):
        owner, found = found, getattr(found, "forward", found.__call__)
        if not inspect.isfunction(found):
            raise InputError(f"{label} is a class that cannot be called; name one of its methods")
    elif not callable(found):
        raise InputError(f"{label} is of type {type(found).__name__}, not a function")
    elif not inspect.isfunction(found) or list(parameters_of(found))[:1] != ["self"]:
        return made(found, settings)
    kind = owner if inspect.isclass(owner) else _class_of(found, label)
    own, initial = dict(list(parameters_of(found).items())[1:]), parameters_of(kind)
    left = {name: value for name, value in settings.items() if name in own}
    passed = {name: settings[name] for name in settings if name in initial and name not in own}
    attributes = {name: settings[name] for name in settings if name not in (*own, *initial)}
    missing = required_of(initial, passed)
    if missing and not required_of(own, left):
        note = f"Its inputs go to {kind.__name__}(…), and then {found.__name__}() is called."
        return made(_through_constructor(kind, found, left), passed | attributes, note)
    if missing:
        with as_bad_input(f"cannot make a {kind.__name__}"):
            instance: Any = object.__new__(kind)
            vars(instance).update(passed | attributes)
        note = (
            f"{kind.__name__}.__init__ was not run, since it needs {listed(missing)}. "
            "Give those with --set, or any attribute that the method reads."
        )
        return made(MethodType(found, instance), left, note)
    with as_bad_input(f"cannot make a {kind.__name__}"):
        instance = kind(**passed)
    for name, value in attributes.items():
        with as_bad_input(f"{kind.__name__} has no parameter or attribute {name}", AttributeError):
            getattr(instance, name)
            setattr(instance, name, value)
    return made(MethodType(found, instance), left)


def _through_constructor(
    kind: type, method: Callable[..., Any], settings: Mapping[str, Any]
) -> Callable[..., Any]:
    """As in `Posterior(mu, logvar).kl()`."""

    @wraps(method)
    def call(*ordered: Any, **named: Any) -> Any:
        return method(kind(*ordered, **named), **settings)

    vars(call)["__signature__"] = signature_of(kind)
    return call


def _class_of(method: Callable[..., Any], label: str) -> type:
    outermost, *path = method.__qualname__.split(".")
    with suppress(KeyError, AttributeError):
        found = reduce(getattr, path[:-1], inspect.unwrap(method).__globals__[outermost])
        if inspect.isclass(found):
            return found
    raise InputError(f"the class of {label} was not found; pass the method of an instance")


def parameters_of(function: Callable[..., Any]) -> dict[str, Parameter]:
    try:
        found = signature_of(function).parameters
    except (TypeError, ValueError):
        return {}
    return {name: p for name, p in found.items() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def required_of(parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> list[str]:
    return [name for name, p in parameters.items() if p.default is p.empty and name not in given]
