"""One experiment, from the emitted source to its outcome."""

import pickle
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from derive.codegen.modules import load
from derive.crosscheck.outcomes import Measured, Outcome
from derive.errors import InputError
from derive.language.experiments import Observations, Quantity


def perform_pickled(run: bytes, source: str, seed: int, seconds: float) -> Outcome | None:
    """In a worker. None if the function cannot be imported here."""
    try:
        function = pickle.loads(run)
    except (ImportError, AttributeError):
        return None
    return perform(function, source, seed)


def perform(run: Callable[[Any, int], Observations], source: str, seed: int) -> Outcome:
    try:
        return _outcome(run(SimpleNamespace(**load(source)), seed))
    except InputError as error:
        return Outcome(failure=str(error))
    except Exception as error:  # an author's code may raise anything
        return Outcome(failure=f"{type(error).__name__}: {error}")


def _outcome(seen: Observations) -> Outcome:
    if not isinstance(seen, Observations):
        raise InputError(f"`run` must return Observations, not a {type(seen).__name__}")
    quantities = tuple(map(_measured, seen.quantities))
    names = [quantity.name for quantity in quantities]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"two quantities are named {name!r}")
    if seen.draw is None:
        return Outcome("", quantities, caption=str(seen.caption))
    from derive.crosscheck.pictures import render

    return Outcome("", quantities, render(seen.draw), str(seen.caption))


def _measured(quantity: Quantity) -> Measured:
    given = (quantity.exact, quantity.sampled, quantity.stderr)
    arrays = [None if value is None else np.asarray(value, np.float64) for value in given]
    if quantity.exact is None and quantity.sampled is None:
        raise InputError(f"the quantity {quantity.name!r} has no value")
    if len({array.shape for array in arrays if array is not None}) > 1:
        raise InputError(f"the values of the quantity {quantity.name!r} differ in shape")
    if any(array is not None and np.isnan(array).any() for array in arrays):
        raise InputError(f"the quantity {quantity.name!r} is NaN")
    exact, sampled, stderr = (None if array is None else array.tolist() for array in arrays)
    return Measured(str(quantity.name), str(quantity.label), exact, sampled, stderr)
