"""Masked logits: an entry of a softmax that is switched off by -inf, or by a number like -1e9."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from derive.auditing.findings import Example, Finding, Severity
from derive.auditing.gradients import Gradients
from derive.auditing.libraries import FORMATS
from derive.auditing.points import Points
from derive.auditing.precision import Scan
from derive.auditing.reference import Point, Reference, exact, value_of, with_entry
from derive.language.binding import subterms
from derive.language.terms import Term

_MASKS = (-math.inf, -1e9, -1e4)
_FAR = -(2.0**12)  # the formula has reached its limit here, if it has one
_STARTS = 6  # at which it must have one: a weight of 0 may hide that it has none


def check_masks(scan: Scan, points: Points, gradients: Sequence[Gradients]) -> list[Finding]:
    subject, kind = scan.subject, FORMATS[scan.dtype]
    columns, is_whole = _maskable(subject.reference, points)
    severity: Severity = "error" if is_whole and scan.is_trained_in else "warning"
    masks = [kind.rounded(x) for x in _MASKS if math.isinf(x) or -x < kind.largest]
    start = points.generic[0]
    for column, mask in ((column, mask) for column in columns for mask in masks):
        point, far = with_entry(start, column, mask), with_entry(start, column, _FAR)
        outcome, inputs = subject.at(point, scan.dtype), subject.inputs(point, scan.dtype)
        expected = subject.reference.value(far)
        if not scan.is_near(outcome.values, expected):
            what = "fails" if outcome.failed else "is wrong"
            what = "gives NaN" if not outcome.failed and np.isnan(outcome.values).any() else what
            message = f"In {scan.dtype} it {what} for a masked logit, which should have no effect."
            example = subject.example(point, scan.dtype, expected)
            return [Finding(severity, "mask", message, example, scan.dtype)]
        for each in gradients:
            slopes = each.at(point, scan.dtype)
            if not slopes.failed and (broken := ~np.isfinite(slopes.values)).any():
                i = int(broken.argmax())
                message = (
                    f"In {scan.dtype} its value is right for a masked logit, "
                    f"but its gradient in {each.owners[i]} is not finite."
                )
                got, true = float(slopes.values[i]), float(each.expected(far)[i])
                example = Example(inputs, got, true, of="gradient")
                severity = each.severity if severity == "error" else severity
                return [Finding(severity, "mask", message, example, scan.dtype)]
    return []


@lru_cache(maxsize=16)
def _maskable(reference: Reference, points: Points) -> tuple[list[int], bool]:
    """The logits at which the formula has a finite limit, and whether each argument has some."""

    def has_limit(start: Point, column: int) -> bool:
        near, far = (with_entry(start, column, x) for x in (_FAR, 2 * _FAR))
        if not reference.allows(far):
            return False
        values = reference.value(near), reference.value(far)
        return bool(np.isfinite(values).all() and np.allclose(*values, 1e-12, 1e-12))

    def is_switched_off(column: int) -> bool:
        """In exp(-x), as in a softmin, -inf is no mask."""
        far = with_entry(points.generic[0], column, _FAR)
        scope = dict(zip(reference.symbols, map(exact, far), strict=True))
        powers = (x for x in subterms(*reference.formula.values) if x.op == "exp")
        own = (x for x in powers if reference.symbols[column] in x.free and x.free <= scope.keys())
        return any(value_of(x, scope) < 1 for x in own)

    logits = list(filter(is_switched_off, _logits(reference)))
    found = [i for i in logits if all(has_limit(x, i) for x in points.generic[:_STARTS])]
    spans = [range(each.start, each.stop) for _, each in reference.layout]
    return found, all(set(found) & set(span) for span in spans if set(logits) & set(span))


def _logits(reference: Reference) -> Iterator[int]:
    """The columns x, y, … that stand in a sum exp(x) + exp(y) + …, at any temperature."""
    found: set[Term] = set()
    for part in subterms(*reference.formula.values):
        powers = [x.free for x in part.args if x.op == "exp"] if part.op == "add" else []
        if len(set(powers)) > 1:
            found |= frozenset.union(*powers) - frozenset.intersection(*powers)
    return (i for i, x in enumerate(reference.symbols) if x in found and x.data.kind == "real")
