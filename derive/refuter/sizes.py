"""Small integers for symbolic sizes and indices."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from flint import fmpq

from derive.evaluation.balls import precision
from derive.language.binding import subterms
from derive.language.terms import Term
from derive.refuter.budget import Budget
from derive.refuter.evaluator import Evaluator

_TRIES, _WANTED = 600, 12


def _candidates(count: int, extra: list[int]) -> Iterator[tuple[int, ...]]:
    """Distinct sizes come first, as equal ones hide mistakes; then the edge cases."""
    rising = tuple(range(2, count + 2))
    yield from (rising, rising[::-1], tuple(n + 1 for n in rising), (1,) * count, (2,) * count)
    yield from (tuple(n - 1 for n in rising), (0,) * count)
    yield from sorted(islice(product([2, 1, 3, 4, *extra], repeat=count), _TRIES), key=max)


def size_choices(
    sizes: Sequence[Term], facts: Sequence[Term], budget: Budget
) -> list[dict[Term, int]]:
    """Values for the sizes that the facts about sizes alone do not rule out."""
    if not sizes:
        return [{}]
    own = [fact for fact in facts if fact.free and fact.free <= set(sizes)]
    constants = {int(part.data) for part in subterms(*own) if part.op == "number"}
    extra = [n for c in sorted(constants) for n in (c, c + 1) if n > 4]
    found: list[dict[Term, int]] = []
    with precision(64):
        for numbers in dict.fromkeys(_candidates(len(sizes), extra)):
            value = Evaluator(dict(zip(sizes, map(fmpq, numbers), strict=True)), budget)
            if False not in map(value.or_none, own):
                found.append(dict(zip(sizes, numbers, strict=True)))
                if len(found) == _WANTED:
                    break
    return found
