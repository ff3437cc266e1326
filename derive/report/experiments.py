"""The view of an experiment: a table of its quantities, and its picture."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from derive.crosscheck.outcomes import Measured, Outcome
from derive.display.maths import Maths, estimate, rounded
from derive.display.prose import printable
from derive.display.theorems import plain
from derive.language.experiments import Experiment

PICTURE_FILE = "derivations-figure-{}.pdf"
_LONGEST_LINE = 50  # characters of a vector that is written on one line
_EXACT_DIGITS, _SAMPLED_DIGITS = 9, 5


@dataclass(frozen=True)
class Row:
    """One entry of a quantity. Only the first has the label."""

    label: str
    index: str
    exact: object  # a number, or a sentence of several
    sampled: Maths | str


class ExperimentView:
    def __init__(self, experiment: Experiment, outcome: Outcome, number: str, figure: int) -> None:
        self.number, self.outcome = number, outcome
        self.figure = figure  # the number of its picture in the report, if it has one
        self.file = PICTURE_FILE.format(figure)
        self.name, self.title = printable(experiment.name), printable(experiment.title)
        self.note, self.caption = printable(experiment.note), printable(outcome.caption)
        self.failure = printable(outcome.failure)
        self.has_exact = any(quantity.exact is not None for quantity in outcome.quantities)
        self.has_sampled = any(quantity.sampled is not None for quantity in outcome.quantities)

    @property
    def image(self) -> str:
        """As an image, an SVG can run no script, and its ids meet no others."""
        assert self.outcome.picture is not None
        return "data:image/svg+xml;base64," + b64encode(self.outcome.picture.svg).decode()

    @property
    def rows(self) -> list[Row]:
        return [row for quantity in self.outcome.quantities for row in self._rows(quantity)]

    def _rows(self, quantity: Measured) -> list[Row]:
        """With nothing sampled to stand beside them, the entries of a short vector share a line."""
        rows = list(_rows(quantity))
        line = tuple(part for row in rows for part in (", ", row.exact))[1:]
        is_vector = len(rows) > 1 and rows[0].index == "1"
        if self.has_sampled or not is_vector or len(plain(line)) > _LONGEST_LINE:
            return rows
        return [replace(rows[0], index="", exact=line)]


def _rows(quantity: Measured) -> Iterator[Row]:
    exact, sampled, stderr = (
        dict(_entries(value)) for value in (quantity.exact, quantity.sampled, quantity.stderr)
    )
    for position, index in enumerate(exact or sampled):
        yield Row(
            label="" if position else printable(quantity.label or quantity.name),
            index=", ".join(map(str, index)),
            exact=rounded(exact[index], _EXACT_DIGITS) if exact else "",
            sampled=estimate(sampled[index], stderr.get(index), _SAMPLED_DIGITS) if sampled else "",
        )


def _entries(value: Any, index: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], float]]:
    if isinstance(value, list):
        for place, entry in enumerate(value, start=1):
            yield from _entries(entry, (*index, place))
    elif value is not None:
        yield index, value
