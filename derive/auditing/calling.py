"""The user's function as a function of points, and the search for a way to call it."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from derive.auditing.findings import DeadEndError, Example
from derive.auditing.libraries import FORMATS, Format, Library, as_floats, library_of
from derive.auditing.outputs import NoSuchOutputError
from derive.auditing.reference import Floats, Point, Reference
from derive.auditing.signatures import Binding
from derive.errors import Terminated, explain

Shape: TypeAlias = tuple[int, ...]

_RANKS = (2, 4, 1, 3, 5, 0)
_LONGEST_MESSAGE = 200
_WRONG_LIBRARY = re.compile(r"TypeError|AttributeError.*(numpy|Tensor|Array)")
_PROBE = (3, 11)
_UNSQUEEZED = ((3, 5), (3, 5, 7), (3, 4, 5, 7))  # for code that drops axes of length 1


@dataclass(frozen=True)
class Outcome:
    values: Floats  # NaN if it failed
    dtype: str = ""
    raised: str | None = None
    unusable: str | None = None
    library: Library | None = None  # whose array came back

    @property
    def failed(self) -> bool:
        return self.raised is not None or self.unusable is not None

    @property
    def is_finite(self) -> bool:
        return not self.failed and bool(np.isfinite(self.values).all())

    def example(self, inputs: dict[str, Any], shape: Shape) -> Example:
        return Example(inputs, raised=self.raised, unusable=self.unusable, shape=shape)


def attempt(call: Callable[[], Any]) -> Outcome:
    try:
        result = call()
    except (KeyboardInterrupt, Terminated, NoSuchOutputError):
        raise
    except BaseException as error:
        text = explain(error)
        text = text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]}…"
        return Outcome(np.array([math.nan]), raised=text)
    try:
        return Outcome(*as_floats(result), library=library_of(result))
    except (TypeError, ValueError, RuntimeError, OverflowError) as error:
        return Outcome(np.array([math.nan]), unusable=str(error))


@dataclass(frozen=True)
class Subject:
    """A point fills arrays whose leading axes are `shape`.

    With one entry in them, no sum or mean changes the value. Otherwise `weight` undoes the sum.
    """

    binding: Binding
    reference: Reference
    library: Library
    dtype: str  # the widest that it takes
    shape: Shape
    weight: float = 1
    _known: dict[tuple[Point, str], Outcome] = field(default_factory=dict, init=False, repr=False)

    def arrays(self, points: Floats, dtype: str) -> dict[str, Any]:
        """The last axis of `points` runs over the entries of a point."""
        found = {}
        for each, values in self.reference.split(points):
            is_count = each.is_integer and not each.shape
            found[each.name] = (
                int(values.flat[0]) if is_count else self.library.array(values, dtype)
            )
        return found

    def filled(self, point: Point | Floats, shape: Shape | None = None) -> Floats:
        leading = self.shape if shape is None else shape
        return np.broadcast_to(point, (*leading, len(self.reference.symbols)))

    def on(self, points: Floats, dtype: str) -> Outcome:
        with self.library.computing_in(dtype):
            arrays = self.arrays(points, dtype)
            return attempt(lambda: self.binding.call(arrays))

    def whole(self, point: Point, shape: Shape | None = None) -> Outcome:
        """All that it returns for arrays that are filled with one point."""
        return self.on(self.filled(point, shape), self.dtype)

    def at(self, point: Point, dtype: str | None = None) -> Outcome:
        """The value for one point, with as many entries as the formula has."""
        key = point, dtype or self.dtype
        if key not in self._known:
            outcome, count = self.on(self.filled(point), key[1]), len(self.reference.formula.values)
            copies, rest = divmod(outcome.values.size, count)
            if not outcome.failed and (rest or not copies or math.prod(self.shape) % copies):
                wanted = self.shape + self.reference.formula.shape
                text = f"the result has shape {outcome.values.shape}, which does not fit {wanted}"
                outcome = replace(outcome, unusable=text)
            values = np.full(count, math.nan) if outcome.failed else outcome.values.flat[:count]
            self._known[key] = replace(outcome, values=values / self.weight)
        return self._known[key]

    def format(self, outcome: Outcome, dtype: str | None = None) -> Format:
        """The precision of the input or the result, whichever is less, and the result's range."""
        given = FORMATS[dtype or self.dtype]
        returned = FORMATS.get(outcome.dtype, given)
        return Format(min(given.bits, returned.bits), returned.largest / self.weight, returned.tiny)

    def example(
        self, point: Point, dtype: str | None = None, true: Floats | None = None
    ) -> Example:
        outcome, inputs = self.at(point, dtype), self.inputs(point, dtype)
        if outcome.failed:
            return outcome.example(inputs, self.shape)
        got, expected = (
            np.reshape(values, self.reference.formula.shape).tolist()
            for values in (outcome.values, self.reference.value(point) if true is None else true)
        )
        return Example(inputs, got, expected)

    def inputs(self, point: Point, dtype: str | None = None) -> dict[str, Any]:
        """In the function's order, each with the fewest digits that give it back in the dtype."""
        kind = FORMATS[dtype or self.dtype]
        return self.named(np.array([shortest(value, kind) for value in point]))

    def named(self, points: Floats) -> dict[str, Any]:
        inputs = {each.name: values.tolist() for each, values in self.reference.split(points)}
        return {p.name: inputs[p.name] for p in self.binding.parameters if p.name in inputs}


def shortest(value: float, kind: Format) -> float:
    decimals = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next((decimal for decimal in decimals if kind.rounded(decimal) == value), value)


def discover(
    template: Subject, libraries: Iterable[Library], trials: Sequence[Point], shape: Shape | None
) -> Subject:
    """The first library, dtype and rank with which a call succeeds."""
    ranks = (0, *_RANKS[:-1]) if template.reference.formula.has_arrays else _RANKS
    shapes = [*((1,) * rank for rank in ranks), *_UNSQUEEZED] if shape is None else [shape]
    failures: list[tuple[Library, str, Example]] = []
    for library in libraries:
        if not is_worth_trying(library, failures):
            continue
        tried = list(shapes)
        for dtype in library.dtypes:
            for each in tried:
                subject = replace(template, library=library, dtype=dtype, shape=each)
                outcomes = (subject.at(point) for point in trials)
                if found := next((x for x in outcomes if not x.failed), None):
                    return _in_own_library(subject, found, trials)
                failures.append((library, dtype, subject.example(trials[0])))
                if shape is None and each == (1, 1):
                    named = _fixed_shapes(failures[-1][2].raised or failures[-1][2].unusable)
                    tried[len(ranks) : len(ranks)] = [x for x in named if x not in tried]
    raise failure(failures)


def tied(subject: Subject, point: Point) -> Subject:
    """The same, at the one number of latents that it takes, if a single entry only broadcast."""
    outcome = subject.whole(point, _PROBE)
    if subject.shape != (1, 1) or not outcome.failed:
        return subject
    others = (replace(subject, shape=shape) for shape in _fixed_shapes(outcome.raised))
    return next((x for x in others if not x.at(point).failed), subject)


def _fixed_shapes(message: str | None) -> list[Shape]:
    """A function that is tied to one number of latents tends to name it as it fails."""
    sizes = dict.fromkeys(map(int, re.findall(r"(?<![\w.])\d{1,4}(?![\w.])", message or "")))
    shapes: list[Shape] = [(3, size) for size in sizes if size not in (0, 1, *_PROBE)]
    return shapes[:4]


def is_worth_trying(library: Library, failures: Sequence[tuple[Library, str, Example]]) -> bool:
    """Importing a library takes seconds, and so does compiling for each shape in JAX."""
    # Only the likeliest library's failures tell: code for that one fails in any other.
    raised = (example.raised or "" for tried, _, example in failures if tried is failures[0][0])
    is_blamed = any(map(_WRONG_LIBRARY.match, raised))
    is_loaded = library.name in sys.modules
    is_promising = is_blamed and is_loaded if library.name == "jax" else is_blamed or is_loaded
    return not failures or is_promising


def failure(attempts: Sequence[tuple[Library, str, Example]]) -> DeadEndError:
    """The most telling of the failures: the wrong library gives a `TypeError`, or its like."""

    def weakness(raised: str) -> int:
        return bool(raised) + bool(_WRONG_LIBRARY.match(raised))

    library, dtype, example = min(attempts, key=lambda each: weakness(each[2].raised or ""))
    message = f"No call succeeded. This one was with {library.title} arrays of {dtype}."
    if re.search(r"shape|size|dim|axis|unpack|^AssertionError$", example.raised or "", re.I):
        message += " If the function needs one shape, give it with --shape."
    return DeadEndError("exception", message, example, dtype)


def _in_own_library(subject: Subject, outcome: Outcome, trials: Sequence[Point]) -> Subject:
    """JAX accepts NumPy's arrays, but computes with them in its own way."""
    if not outcome.library or outcome.library is subject.library or subject.library.name != "numpy":
        return subject
    other = replace(subject, library=outcome.library)
    return other if any(not other.at(point).failed for point in trials) else subject


def weighted(subject: Subject, points: Sequence[Point]) -> Subject:
    """With the number of entries summed that brings its values nearest to the formula's."""
    if math.prod(subject.shape) == 1:
        return subject
    ratios = np.abs([subject.at(x).values / subject.reference.value(x) for x in points])
    ratios = ratios[np.isfinite(ratios) & (ratios > 0)]
    size = subject.whole(points[0]).values.size
    reduced = math.prod(subject.shape) * len(subject.reference.formula.values) // max(size, 1)
    weights = [math.prod(subject.shape[i] for i in axes) for axes in subsets(len(subject.shape))]
    weights = [weight for weight in weights if reduced % weight == 0]
    if not ratios.size:
        return subject
    return replace(subject, weight=min(weights, key=lambda w: abs(math.log(np.median(ratios) / w))))


def narrowed(subject: Subject, points: Sequence[Point]) -> Subject:
    """With one entry, if that gives the same: calls are faster, and no sum rounds or overflows."""
    single = replace(subject, shape=(1,) * len(subject.shape), weight=1)
    is_same = all(np.allclose(single.at(x).values, subject.at(x).values, 1e-5, 0) for x in points)
    return single if is_same else subject


def subsets(rank: int) -> list[tuple[int, ...]]:
    return [axes for count in range(rank + 1) for axes in combinations(range(rank), count)]
