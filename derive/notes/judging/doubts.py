"""What on the page, or off it, could explain a counterexample away."""

from derive.language.terms import Term
from derive.notes.judging.attempts import Attempt
from derive.notes.judging.premises import Premises
from derive.notes.judging.rewriting import head_of, names_in
from derive.notes.judging.steps import Step


def unexplained(attempt: Attempt, premises: Premises) -> list[Term]:
    """The names on one side only that the page does not declare to be free."""
    return [use for name, use in attempt.lopsided.items() if name not in premises.declared]


def doubt_about(step: Step, attempt: Attempt, premises: Premises) -> str:
    """In words that say what would remove it; empty if there is none."""
    if step.may_be_supposed:
        return "it is no identity; it may be an equation to solve, a case or an assumption"
    if lopsided := unexplained(attempt, premises):
        side = "left" if head_of(lopsided[0]) in names_in(attempt.sides[0]) else "right"
        return f"`{lopsided[0]}` appears on the {side} only; define it"
    opaque = [term for reading in attempt.readings for term in reading.opaque]
    if unknown := [term for term in opaque if head_of(term) in attempt.names]:
        return f"it does not hold for an arbitrary `{unknown[0]}`; say what that is"
    for name, use in names_in(*attempt.written).items():
        if premises.is_reused(name):
            return f"it fails for one of the values that the page gives `{use}`"
    for name, use in attempt.names.items():
        if premises.mentioned(name, step.entry) and not premises.about(name, step.entry):
            return f"it fails for an arbitrary `{use}`, which the page fixes only later"
        is_density = use.op == "apply" and use.data.density_on is not None
        if is_density and premises.speaks_of_independence:
            return f"it fails for an arbitrary `{use}`; write the independence as an equation"
        if name not in premises.declared and not is_density and (use.shape or use.op == "apply"):
            return f"it fails for an arbitrary `{use}`; declare what is known of it"
    return ""
