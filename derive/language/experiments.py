"""Experiments: numbers and pictures made from emitted functions. They carry no verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Quantity:
    """An exact value from a proved formula, a sampled one, or both side by side."""

    name: str  # its key in results.json
    label: str
    exact: float | Sequence[float] | None = None
    sampled: float | Sequence[float] | None = None
    stderr: float | Sequence[float] | None = None


@dataclass(frozen=True)
class Observations:
    """What an experiment returns: its quantities, and perhaps a picture."""

    quantities: Sequence[Quantity] = ()
    draw: Callable[[Any], None] | None = None  # draws the picture on a Matplotlib figure
    caption: str = ""


@dataclass(frozen=True)
class Experiment:
    """Code for a report. `run` takes the module of emitted functions and a seed."""

    name: str
    title: str
    run: Callable[[Any, int], Observations]
    note: str = ""
    needs: Sequence[str] = ()  # the emitted functions it calls; it fails unless they are proved
