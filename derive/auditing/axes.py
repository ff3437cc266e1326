"""A function's reductions in words, with what they do to its weight in a loss."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from derive.auditing.calling import Shape
from derive.auditing.findings import Finding, Reduction, listed


def described(found: Sequence[Reduction], refused: Sequence[Shape], is_kl: bool) -> list[Finding]:
    """One note if every rank follows one rule, and else one for each rank."""
    groups = [found] if found and _rule(found) else [[each] for each in found]
    findings = []
    for group in groups:
        ranks = listed((len(each.shape) for each in group), "or")
        is_general = not refused and len(group) > 1
        opening = "It" if is_general else f"With {ranks} {'axis' if ranks == '1' else 'axes'} it"
        words = _rule(group) or _axis_by_axis(group[0])
        effect = _beta(group) if is_kl else ""
        findings.append(Finding("note", "reduction", f"{opening} {words}.{effect}"))
    if refused and found:
        ranks, last = listed((len(shape) for shape in refused), "or"), findings.pop()
        findings.append(replace(last, message=f"{last.message} It does not take {ranks} axes."))
    return findings


def _rule(found: Sequence[Reduction]) -> str:
    """Words that fit each of these reductions, if there are any."""
    fates = [[_fate(each, axis) for axis in range(len(each.shape))] for each in found]
    first, last = fates[-1][0], fates[-1][-1]
    if all(set(each) == {first} for each in fates):
        return "is elementwise" if first == "keeps" else f"{first} over every axis"
    if all(each[0] == first and set(each[1:]) == {last} for each in fates):
        return f"{last} over each sample and {first} axis 0, the batch"
    if all(each[-1] == last and set(each[:-1]) == {first} for each in fates):
        return f"{last} the last axis and {first} the rest"
    if len(found) > 1 and all(each == fates[-1][: len(each)] for each in fates):
        return _axis_by_axis(found[-1], rest=last)
    return ""


def _axis_by_axis(reduction: Reduction, rest: str = "") -> str:
    groups = {"sums": reduction.summed, "averages": reduction.averaged, "keeps": reduction.kept}
    parts = [f"{verb} {_axes(axes)}" for verb, axes in groups.items() if axes and verb != rest]
    return listed([*parts, f"{rest} the rest"] if rest else parts)


def _is_uniform(reduction: Reduction) -> bool:
    """Whether all axes but the first are treated alike."""
    return len({_fate(reduction, axis) for axis in range(1, len(reduction.shape))}) == 1


def _fate(reduction: Reduction, axis: int) -> str:
    if axis in reduction.kept:
        return "keeps"
    return "sums" if axis in reduction.summed else "averages"


def _axes(axes: Sequence[int]) -> str:
    return f"axis {axes[0]}" if len(axes) == 1 else f"axes ({', '.join(map(str, axes))})"


def _beta(found: Sequence[Reduction]) -> str:
    beside = " Beside a loss summed within a sample and averaged over the batch, the effective β is"
    if (reduction := next((each for each in found if each.beta_factor != 1), None)) is None:
        if not found[0].summed:
            return ""
        is_partial = any(any(each.kept) for each in found)
        return (
            f"{beside} unchanged{', if the kept axes of a sample are summed later' * is_partial}."
        )
    if reduction is not found[0]:
        beside += f" unchanged with {len(found[0].shape)} axes. With more it is"
    effects = []
    if 0 in reduction.summed and len(reduction.shape) > 1:
        effects.append("multiplied by the batch size")
    if any(reduction.averaged) or len(reduction.shape) == 1:
        effects.append("divided by the number of entries averaged in a sample")
    factor = Fraction(reduction.beta_factor).limit_denominator(10**9)
    return f"{beside} {listed(effects)}: β × {factor} at shape {reduction.shape}."


def left_axis(found: Sequence[Reduction], is_kl: bool) -> list[Finding]:
    """A list of axes that covers a whole sample at one rank, and not at the next."""
    for lower, higher in pairwise(found):
        if len(lower.shape) < 3 or not _is_uniform(lower) or _is_uniform(higher):
            continue
        fate = _fate(lower, 1)
        left = [axis for axis in range(1, len(higher.shape)) if _fate(higher, axis) != fate]
        verb = "leaves" if left[0] in higher.kept else _fate(higher, left[0])
        size = math.prod(higher.shape[axis] for axis in left)
        message = (
            f"With {len(lower.shape)} axes it {fate} over the whole of each sample, but with "
            f"{len(higher.shape)} it silently {verb} {_axes(left)}."
        )
        if fate == "sums":
            mean = "A later mean then divides" if left[0] in higher.kept else "That divides"
            weight = "the effective β" if is_kl else "its weight"
            message += f" {mean} {weight} by its length: by {size} at shape {higher.shape}."
        return [Finding("warning", "axis", message)]
    return []
