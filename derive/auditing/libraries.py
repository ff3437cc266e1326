"""NumPy, PyTorch and JAX behind one interface. Each is imported only when it is tried."""

import importlib
import importlib.util
import inspect
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from types import CodeType, ModuleType
from typing import Any, TypeAlias

import numpy as np

from derive.auditing.loading import signature_of
from derive.auditing.reference import Floats

# Of a function's sum, in each of a list of arrays. Those in the dict are held fixed.
Gradient: TypeAlias = Callable[[Sequence[Any], dict[str, Any]], Sequence[Any]]


@dataclass(frozen=True)
class Format:
    bits: int  # of the significand
    largest: float
    tiny: float  # the least normal number

    @property
    def eps(self) -> float:
        return 2.0 ** (1 - self.bits)

    def rounded(self, value: float) -> float:
        if abs(value) > self.largest:
            return math.copysign(math.inf, value)
        unit = math.ldexp(1, math.frexp(max(abs(value), self.tiny))[1] - self.bits)
        return round(value / unit) * unit


FORMATS = {
    "float64": Format(53, sys.float_info.max, 2.0**-1022),
    "float32": Format(24, (2 - 2.0**-23) * 2.0**127, 2.0**-126),
    "float16": Format(11, 65504.0, 2.0**-14),
    "bfloat16": Format(8, (2 - 2.0**-7) * 2.0**127, 2.0**-126),
}


class Library:
    name, title = "numpy", "NumPy"
    dtypes: tuple[str, ...] = ("float64", "float32", "float16")
    has_gradients = False

    @cached_property
    def module(self) -> Any:
        return importlib.import_module(self.name)

    def array(self, values: Floats, dtype: str) -> Any:
        return np.array(values, dtype)[()]

    def computing_in(self, dtype: str) -> AbstractContextManager[Any]:
        return nullcontext()

    def generator(self, seed: int) -> Any:
        return np.random.default_rng(seed)

    def compiled(self, function: Callable[..., Any]) -> Any:
        """A faster version of a pure function, or None."""
        return None

    def gradient(self, function: Callable[..., Any], may_compile: bool) -> Gradient:
        raise NotImplementedError


class Torch(Library):
    name, title, dtypes, has_gradients = "torch", "PyTorch", tuple(FORMATS), True

    def array(self, values: Floats, dtype: str) -> Any:
        return self.module.from_numpy(np.array(values, order="C")).to(getattr(self.module, dtype))

    def generator(self, seed: int) -> Any:
        return self.module.Generator().manual_seed(seed)

    def gradient(self, function: Callable[..., Any], may_compile: bool) -> Gradient:
        def of(arrays: Sequence[Any], fixed: dict[str, Any]) -> Sequence[Any]:
            with self.module.enable_grad():
                leaves = [array.requires_grad_() for array in arrays]
                result = function([x.clone() for x in leaves], fixed).sum()  # it may write to them
                if not result.requires_grad:
                    return [self.module.zeros_like(leaf) for leaf in leaves]
                found = self.module.autograd.grad(result, leaves, materialize_grads=True)
            return list(found)

        return of


class Jax(Library):
    name, title, dtypes, has_gradients = "jax", "JAX", tuple(FORMATS), True

    def array(self, values: Floats, dtype: str) -> Any:
        return self.module.device_put(np.array(values, self.module.numpy.dtype(dtype)))

    def computing_in(self, dtype: str) -> AbstractContextManager[Any]:
        if dtype != "float64":
            return nullcontext()
        home = self.module if hasattr(self.module, "enable_x64") else self.module.experimental
        manager: AbstractContextManager[Any] = home.enable_x64(True)
        return manager

    def generator(self, seed: int) -> Any:
        return self.module.random.PRNGKey(seed)

    def compiled(self, function: Callable[..., Any]) -> Any:
        return self.module.jit(function)

    def gradient(self, function: Callable[..., Any], may_compile: bool) -> Gradient:
        plain = self.module.grad(lambda *inputs: 1.0 * function(*inputs).sum())
        ways = [self.module.jit(plain) if may_compile else plain]

        def of(arrays: Sequence[Any], fixed: dict[str, Any]) -> Sequence[Any]:
            try:
                return list(ways[0](arrays, fixed))
            except self.module.errors.JAXTypeError:  # it branches on values, which `jit` forbids
                ways[0] = plain
                return list(plain(arrays, fixed))

        return of


LIBRARIES = {library.name: library for library in (Library(), Torch(), Jax())}


def as_floats(value: Any) -> tuple[Floats, str]:
    """A result's numbers, and the name of its dtype if it has one."""
    dtype = str(getattr(value, "dtype", "")).removeprefix("torch.")
    if hasattr(value, "detach") and "complex" not in dtype:
        value = value.detach().cpu().double().numpy()
    if isinstance(value, tuple | dict | str) or value is None or "complex" in dtype:
        raise TypeError(f"the result is {dtype or type(value).__name__}, not an array of reals")
    return np.array(value, np.float64), dtype


def library_of(value: Any) -> Library | None:
    package = type(value).__module__.partition(".")[0]
    return LIBRARIES.get("jax" if package == "jaxlib" else package)


def candidates(function: Callable[..., Any]) -> Iterator[Library]:
    """Those that the function mentions; then NumPy, whose arrays the others often accept."""
    mentioned = " ".join(_mentions(function))
    first = [name for name in ("torch", "jax") if name in mentioned]
    for name in dict.fromkeys([*first, "numpy", "torch", "jax"]):
        if is_installed(name):
            yield LIBRARIES[name]


def is_installed(name: str) -> bool:
    if name in sys.modules:
        return sys.modules[name] is not None
    return importlib.util.find_spec(name) is not None


def _mentions(function: Any) -> Iterator[str]:
    """The packages of its class, its annotations and the names that it uses."""
    yield from (kind.__module__.partition(".")[0] for kind in type(function).__mro__)
    inner = function.func if isinstance(function, partial) else function
    with suppress(TypeError, ValueError):
        inner = inspect.unwrap(getattr(inner, "forward", inner))
        code: CodeType = getattr(inner, "__code__", None) or (lambda: 0).__code__
        used = [getattr(inner, "__globals__", {}).get(name) for name in code.co_names]
        used += [cell.cell_contents for cell in getattr(inner, "__closure__", None) or ()]
        for value in used:
            is_module = isinstance(value, ModuleType)
            yield str(getattr(value, "__name__" if is_module else "__module__", "")).split(".")[0]
        signature = signature_of(inner)
        yield from (str(each.annotation) for each in signature.parameters.values())
        yield str(signature.return_annotation)
