"""Drawing from a stochastic estimator, whether it is handed noise or draws its own."""

import math
import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from derive.auditing.calling import Outcome, Shape, Subject, attempt, failure, is_worth_trying
from derive.auditing.findings import Example, listed
from derive.auditing.libraries import FORMATS, Library
from derive.auditing.names import SOURCES
from derive.auditing.points import Points
from derive.auditing.reference import Floats, Point

_SMALL, _LARGER = 8, (32, 512, 4096)  # entries in a call
_AFFORDABLE = 0.005  # seconds of the processor for a call


@dataclass(frozen=True)
class Sampler:
    """`subject.shape` is that of the arguments, and `noise` that of the draws for one call."""

    subject: Subject
    noise: Shape
    compiled: Callable[[dict[str, Any]], Any] | None = None

    def draw(self, points: Point | Floats, seed: int, noise: Floats | None = None) -> Outcome:
        """A row for each value that it returns. A single point fills the arguments."""
        subject = self.subject
        with subject.library.computing_in(subject.dtype):
            arrays = self.seeded(points, seed, noise)
            outcome = attempt(lambda: (self.compiled or subject.binding.call)(arrays))
        count = len(subject.reference.formula.values)
        if outcome.failed:
            return outcome
        if outcome.values.size % count or not outcome.values.size:
            return replace(outcome, unusable=f"the result has shape {outcome.values.shape}")
        return replace(outcome, values=outcome.values.reshape(-1, count) / subject.weight)

    def failing(self, point: Point, seed: int) -> Example:
        """The input of a call that fails or is not finite, with a few draws that still show it."""
        subject, name = self.subject, self.subject.binding.source
        inputs, outcome = subject.inputs(point), self.draw(point, seed)
        if not self.is_handed_noise:
            return outcome.example(inputs | ({name: seed} if name == "seed" else {}), subject.shape)
        noise = self._noise(seed)
        for count in (1, 2, _SMALL) if self.noise else ():
            small = self.sized(count)
            if not small.draw(point, 0).is_finite:
                continue  # it does not take so few
            for start in range(0, len(noise) - count + 1, count):
                part = noise[start : start + count]
                if not (found := small.draw(point, seed, part)).is_finite:
                    return found.example(inputs | {str(name): part.tolist()}, small.subject.shape)
        listing = {str(name): noise.tolist()} if noise.size <= 4 * _SMALL else {}
        return outcome.example(inputs | listing, subject.shape)

    @property
    def draws(self) -> int:
        return math.prod(self.noise)

    @property
    def draws_used(self) -> int:
        """As far as is known: single arguments and a generator may mean a single draw."""
        return self.draws if self.subject.shape or self.is_handed_noise else 1

    @property
    def is_handed_noise(self) -> bool:
        return SOURCES.get(self.subject.binding.source or "") in ("normal", "uniform")

    def seeded(self, points: Point | Floats, seed: int, noise: Floats | None) -> dict[str, Any]:
        """The arguments of a call, whose other sources of randomness are seeded too."""
        subject, name = self.subject, self.subject.binding.source
        seed_globally(seed)
        arrays = subject.arrays(subject.filled(points), subject.dtype)
        if name and self.is_handed_noise:
            noise = self._noise(seed) if noise is None else noise
            arrays[name] = subject.library.array(noise, subject.dtype)
        elif name:
            arrays[name] = seed if name == "seed" else subject.library.generator(seed)
        return arrays

    def sized(self, count: int) -> "Sampler":
        shape, noise = (
            (count, *old[1:]) if old else () for old in (self.subject.shape, self.noise)
        )
        return Sampler(replace(self.subject, shape=shape), noise, self.compiled)

    def _noise(self, seed: int) -> Floats:
        source = np.random.default_rng([seed, 1])  # not the stream that the estimator may draw from
        shape = self.noise + self.subject.reference.formula.shape
        if SOURCES[str(self.subject.binding.source)] == "normal":
            return source.standard_normal(shape)
        below_one = 1 - FORMATS[self.subject.dtype].eps / 2  # rounding must not reach 0 or 1
        return np.clip(source.random(shape), 2.0**-53, below_one)


def ignores_source(sampler: Sampler, points: Points) -> bool:
    """Whether the parameter is optional and makes no difference, like an unused `key=None`."""
    binding = sampler.subject.binding
    if any(p.name == binding.source and p.default is p.empty for p in binding.parameters):
        return False
    return all(
        np.array_equal(sampler.draw(point, 0).values, sampler.draw(point, seed).values)
        for point in points.generic[:4]
        for seed in range(1, 8)
    )


def is_random(subject: Subject, points: Points) -> bool:
    """Whether it gives two values for one input."""
    for point in points.generic[:4]:
        draws = [subject.whole(point) for _ in range(8)]
        values = [draw.values for draw in draws if not draw.failed]
        if any(not np.array_equal(values[0], other, equal_nan=True) for other in values):
            return True
    return False


def find_sampler(
    template: Subject, libraries: Iterable[Library], point: Point, shape: Shape | None
) -> Sampler:
    """Arguments and noise of one shape if it takes that; else single arguments."""
    layouts: list[tuple[Shape, Shape]] = [
        ((_SMALL,),) * 2,
        ((_SMALL, 1),) * 2,
        ((), (_SMALL,)),
        ((), ()),
        *(((_SMALL, *(1,) * more),) * 2 for more in (2, 3, 4)),
    ]
    if template.reference.formula.has_arrays:
        layouts.sort(key=lambda layout: bool(layout[0]))
    failures: list[tuple[Library, str, Example]] = []
    for library in libraries:
        if not is_worth_trying(library, failures):
            continue
        for dtype in library.dtypes:
            for own, noise in layouts if shape is None else [(shape, shape)]:
                subject = replace(template, library=library, dtype=dtype, shape=own)
                if not (outcome := Sampler(subject, noise).draw(point, 0)).failed:
                    return _compiled(Sampler(subject, noise), point)
                failures.append((library, dtype, outcome.example(subject.inputs(point), own)))
    raise failure(failures)


def _compiled(sampler: Sampler, point: Point) -> Sampler:
    """Only if it gives the same values: compiling freezes any noise that is not handed to it."""
    fast = replace(sampler, compiled=sampler.subject.library.compiled(sampler.subject.binding.call))
    if fast.compiled is None:
        return sampler
    pairs = ((fast.draw(point, seed), sampler.draw(point, seed)) for seed in range(3))
    return fast if all(np.allclose(a.values, b.values, 1e-6, 0) for a, b in pairs) else sampler


def arranged(sampler: Sampler, points: Points, is_fixed: bool) -> tuple[list[Sampler], str]:
    """Large calls show a small bias. One of order 1/n, where draws interact, needs small calls."""
    subject, point = sampler.subject, points.generic[0]
    name = subject.binding.source
    handed = {"normal": "standard normal noise", "uniform": "uniform noise", "seed": "a seed"}
    source = f"{name} is handed {handed.get(SOURCES[name], 'a generator')}" if name else ""
    how = f"It is audited as an estimator: {source or 'it draws its own noise'}"
    values, again = (sampler.draw(point, 0).values for _ in range(2))
    if not np.array_equal(values, again, equal_nan=True):
        how += ", from a source that cannot be seeded, so these figures will vary"
    if not sampler.noise or not (subject.shape or sampler.is_handed_noise):
        return [sampler], f"{how}."
    count = sampler.noise[0]
    large = sampler.sized(16 * count) if is_fixed else _enlarged(sampler, point)
    small_size, large_size = (
        np.mean([np.abs(each.draw(point, seed).values).mean() for seed in range(16)])
        for each in (sampler, large)
    )
    is_reduced, growth = len(values) == 1, large.noise[0] / count
    power = 0
    if is_reduced and large_size > small_size * growth**0.25:
        power, how = 1, f"{how}. It sums its draws, so its result is divided by their number"
    elif not is_reduced and large_size < small_size * growth**-0.6:
        power, how = -1, f"{how}. It divides each value by the number of draws, and that is undone"
    is_shared = not is_reduced and not np.ptp(values, axis=0).any()  # more entries tell no more
    if is_fixed or is_shared or not np.isfinite(large_size):
        chosen = [sampler]
    else:
        is_entrywise = not is_reduced and _is_entrywise(sampler, points, power)
        chosen = [large] if is_entrywise else [sampler, large]
    if chosen[0] is sampler and not is_shared:
        how += f". Calls have {listed((f'{each.draws:,}' for each in chosen), 'or')} draws"
    weighted = (replace(x, subject=replace(x.subject, weight=x.draws**power)) for x in chosen)
    return list(weighted), f"{how}."


def _enlarged(sampler: Sampler, point: Point) -> Sampler:
    """As large as is affordable: the function may draw thousands of samples for each entry."""

    def cost(count: int) -> float:
        times = []
        for seed in range(3):  # the first call may compile
            start = time.process_time()
            sampler.sized(count).draw(point, seed)
            times.append(time.process_time() - start)
        return min(times)

    limit, count = max(_AFFORDABLE, 2 * cost(_SMALL)), _LARGER[0]
    for larger in _LARGER:
        if cost(larger) > limit:
            break
        count = larger
    return sampler.sized(count)


def _is_entrywise(sampler: Sampler, points: Points, power: int) -> bool:
    """Whether the first value stays the same when the other entries change."""
    point, subject = points.generic[0], sampler.subject
    if subject.shape:
        moved = subject.filled(points.generic[-1]).copy()
        moved[0] = point
        pairs = [(sampler.draw(point, seed), sampler.draw(moved, seed)) for seed in range(4)]
        return all(np.allclose(a.values[0], b.values[0], 1e-5, 0) for a, b in pairs)
    doubled = sampler.sized(2 * _SMALL)
    pairs = [(sampler.draw(point, seed), doubled.draw(point, seed)) for seed in range(4)]
    return all(np.allclose(a.values[0], b.values[0] / 2.0**power, 1e-5, 0) for a, b in pairs)


def seed_globally(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


@contextmanager
def own_seeds() -> Iterator[None]:
    """The caller's global generators are left as they were."""
    torch = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()
    seed_globally(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        if torch:
            torch.set_rng_state(states[2])
