"""The view of the emitted functions' rounding errors: a row per function."""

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


class AccuracyRow:
    def __init__(self, accuracy: Accuracy) -> None:
        self.name = printable(accuracy.formula)
        self.points = sum(rounding.points for rounding in accuracy.roundings)
        self.cells: list[Sentence] = []  # for each dtype, the emitted function and then lambdify
        by_dtype = {rounding.dtype: rounding for rounding in accuracy.roundings}
        for dtype in DTYPES:
            own = by_dtype.get(dtype)
            pair = (own.emitted, own.lambdify) if own else (None, None)
            self.cells += [_cell(worst, dtype) if worst else ("–",) for worst in pair]
        notes = [f"Not measured: {accuracy.failure}."] * bool(accuracy.failure)
        notes += [f"Falls short. {shortfall}" for shortfall in accuracy.shortfalls]
        self.notes = list(map(printable, notes))


def _cell(worst: Worst, dtype: str) -> Sentence:
    figure: Maths | str = Maths.number(worst.ulps, 2) if worst.ulps >= 10 else f"{worst.ulps:.1f}"
    figure = "all" if loses_all(worst.ulps, dtype) else figure
    return (figure, f" ({float(f'{100 * worst.share:.2g}'):g}%)") if worst.share else (figure,)
