"""The view of the emitted functions' rounding errors: a row per function."""

from dataclasses import dataclass

from derive.codegen.accuracy.outcomes import DTYPES, LENGTHS, PROMISED_ULPS, loses_all
from derive.crosscheck.outcomes import Accuracy, Worst
from derive.display.maths import Maths
from derive.display.prose import printable
from derive.display.theorems import Sentence

METHOD = (
    "The tables of accuracy give the worst error against mpmath of each emitted function, and of "
    "the same formula through SymPy’s plain lambdify. The unit is the last place of the result "
    "(ulp), times the condition number where that exceeds 1; “all” means that no digit is right. "
    f"In brackets is the share of points at which the error exceeds {PROMISED_ULPS}. The points "
    f"cover every scale of the dtype, with {LENGTHS[0]} and with {LENGTHS[1]} terms in each sum; a "
    "formula of matrices is measured at the points of its cross-checks, beside its code as written."
)


@dataclass(frozen=True)
class AccuracyRow:
    name: str
    points: int
    cells: tuple[Sentence, ...]  # for each dtype, the emitted function and then lambdify
    notes: tuple[str, ...]


def accuracy_row(accuracy: Accuracy) -> AccuracyRow:
    by_dtype = {rounding.dtype: rounding for rounding in accuracy.roundings}
    cells: list[Sentence] = []
    for dtype in DTYPES:
        own = by_dtype.get(dtype)
        cells += [_cell(own.emitted, dtype), _cell(own.lambdify, dtype)] if own else [("–",)] * 2
    notes = [f"Not measured: {accuracy.failure}."] * bool(accuracy.failure)
    notes += [f"Falls short. {shortfall}" for shortfall in accuracy.shortfalls]
    points = sum(rounding.points for rounding in accuracy.roundings)
    return AccuracyRow(
        printable(accuracy.formula), points, tuple(cells), tuple(map(printable, notes))
    )


def _cell(worst: Worst, dtype: str) -> Sentence:
    figure: Maths | str = Maths.number(worst.ulps, 2) if worst.ulps >= 10 else f"{worst.ulps:.1f}"
    figure = "all" if loses_all(worst.ulps, dtype) else figure
    return (figure, f" ({float(f'{100 * worst.share:.2g}'):g}%)") if worst.share else (figure,)
