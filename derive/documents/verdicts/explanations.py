"""What on the page, or off it, could explain a counterexample away."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.cancellation import differing, uncancelled
from derive.documents.claims.optima import optima_in
from derive.documents.claims.premises import in_force
from derive.documents.claims.rewriting import head_of, names_in
from derive.documents.claims.steps import Step
from derive.documents.names.laws import law_parts
from derive.documents.outline import is_listed
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import (
    all_names,
    mentions,
    nodes_in,
    subjects_of,
    variables_under,
)
from derive.documents.verdicts.estimates import Point
from derive.documents.verdicts.guesses import key_of
from derive.documents.verdicts.unused import unused_about
from derive.documents.verdicts.wording import shown
from derive.documents.words import find
from derive.errors import InputError
from derive.language.binding import contains, free_symbols, subterms
from derive.language.random_variables import OUTCOME
from derive.language.terms import Term
from derive.language.unfold import unfold

SOLVING = "it is no identity; it may be an equation to solve, a case or an assumption"
_WHOLE = re.compile(r"([1-9]\d{1,14}?|[1-9](?=.*%))(?:00+)?\s*(\\,)?(\\%)?")
_DECIMAL = re.compile(r"\d*\.(\d+)")
_DIFFERENTIAL = re.compile(r"(?<![A-Za-z\\])d[A-Zt]")
_MOST_QUANTIFIED = 12
_DECLARING = {"condition", "draw", "general", "mean", "positive", "integer", "size"}


def unexplained(attempt: Attempt) -> list[Term]:
    """The names that stand on one side only, once all that the sides share is struck out."""
    left, right = (names_in(*side) for side in uncancelled(*attempt.sides))
    laws = names_in(*(part for part in subterms(*attempt.sides) if part.op == "distribution"))
    equations = [fact for fact in subterms(*attempt.claim.given) if fact.data == "="]
    context, found = attempt.reading.view.names.context, []
    for name, use in (left | right).items():
        key = key_of(attempt, name) if isinstance(name, Term) else None
        # x̄ and μ̂ are made from something, whatever range the page gives them.
        is_free = bool(key and key.kind != "accent" and _DECLARING & context.kinds.get(key, set()))
        is_free |= bool(attempt.reading.frame and key in attempt.reading.frame.variables)
        is_free = is_free or name in laws or name in names_in(*equations)
        if (name in left) != (name in right) and not is_free:
            found.append(use)
    return found


def opaque_in(attempt: Attempt) -> list[Term]:
    names = names_in(*differing(*attempt.sides))
    opaque = {head_of(term) for reading in attempt.readings for term in reading.opaque}
    return [use for name, use in names.items() if name in opaque]


def differ_by_a_number(sides: Sequence[Term]) -> bool:
    return not names_in(*differing(*sides))


def _is_only_passed(key: Node, step: Step) -> bool:
    """To functions, as it is or as one of its members, or to densities as their parameter."""
    nodes, survey = nodes_in(step.trees), step.names.survey
    uses = [node for node in nodes if node.is_name and survey.key(node) == key]
    calls = [node.children for node in nodes if node.kind == "call"]
    laws = (head for head, _ in calls if head in step.names.densities.heads)
    passed = [one for _, inside in calls for one in inside.arguments]
    passed += [one for head in laws for one in head.below.items()]
    passed += [one for best in optima_in(*step.trees) for one in variables_under(best.children[0])]
    return 0 < len(uses) == sum(one in uses for one in passed)


def _is_only_sloped(head: Node, trees: Sequence[Node]) -> bool:
    """Whether the sides differ only in terms with its gradient, and that at one point."""
    calls = {call for call in nodes_in(trees, "call") if call.head == head}
    return len(calls) == 1 == len({node for node in nodes_in(trees) if node.text == "nabla"})


def _unread_about_names(step: Step, attempt: Attempt, is_sign: bool) -> Iterator[str]:
    context, at = step.names.context, step.at
    keys = {spelled(key): key for key in attempt.keys}
    for name, use in names_in(*differing(*attempt.sides)).items():
        key = key_of(attempt, name) if isinstance(name, Term) else keys.get(use.data.label.name)
        if key is None:
            continue
        # No property of a density, or of a gradient at one point, changes the sign of a term.
        is_inert = key in step.names.densities.heads or _is_only_sloped(key, step.trees)
        is_bearing = not (is_sign and is_inert) and not _is_only_passed(key, step)
        if is_bearing and context.has_dropped(key, at):
            yield f"it may rest on what was said of {spelled(key)} before it was introduced again"
        said = context.latest("qualified", key, at) or context.latest("remarked", key, at)
        said = said or (None if attempt.premises else context.latest("topic spectral", key, at))
        if is_bearing and said:
            yield f"it may rest on what line {said.line} says of {spelled(key)}; give a formula"
        if is_bearing and (words := next(unused_about(attempt, key, use.op == "apply"), "")):
            yield f"it may rest on {words}, which derive could not use"
        if use.op == "apply" and (said := context.latest("value", key, at)):
            yield f"it may rest on {said.words}, but calls {spelled(key)} as a function"
        if use.op != "apply" and name in attempt.lopsided and context.at("draw", key, at):
            yield f"{shown(attempt, use)} is on one side only; they may be equal in law alone"


def never_refuted(step: Step, attempt: Attempt, is_sign: bool = False) -> str:
    """Why not even a small change, or a change of sign or factor, shows it to be wrong."""
    at = step.at
    if step.liberty:
        return f"it is no identity, but {step.liberty}"
    functions = (said for said in attempt.reading.grounds if said.kind == "function")
    stated = (*(premise.said for premise in attempt.premises), *functions)
    is_restated = any(said.subject == step.trees[0] for said in stated)
    hints = step.hints
    is_told = hints.is_asserted or hints.is_solved or hints.is_derived
    is_told |= hints.is_concluded and hints.is_plain
    is_told &= hints.is_plain or not any(p.said.role == "solution" for p in attempt.premises)
    sources = filter(None, (*attempt.guesses.values(), *(p.said for p in attempt.premises)))
    earlier = (s for s in sources if s.entry.index < at and s.subject == step.trees[0])
    is_other_case = any(not said.is_sure(at) for said in earlier)
    is_anew = (step.is_lone and is_restated and not is_told) or (step.is_opening and is_other_case)
    if is_anew and step.sign == "=":
        return "it differs from what the page said before, and may define its left side anew"
    for said in (one for one in attempt.reading.grounds if one.kind == "draw"):
        family, _, ends = law_parts(said.value) or ("", None, [])
        if family == "uniform" and all(end.text.isdigit() for end in ends) and ends[1].text != "1":
            return f"it fails if {said.words} is continuous, but that law may be discrete"
    head, *rest = step.entry.operands[0].factors
    is_cell = step.is_lone and head.is_name and [one.kind for one in rest] == ["bracket"]  # N(s, a)
    if step.is_opening and (step.trees[0].is_name or is_cell) and mentions(*step.trees[::-1]):
        return "it is no identity; it may be an assignment or an equation to solve"
    for mention in step.mentions:
        return f'it fails as usually read, but the page says "{mention.words}"'
    symbols = free_symbols(*attempt.sides)
    if _DIFFERENTIAL.search(step.entry.source(step.link)) and "d" in map(str, symbols):
        return "it fails if d is a number, and derive knows no differentials"
    for reason in _unread_about_names(step, attempt, is_sign):
        return reason
    for said in attempt.reading.unstated if attempt.claim.relation != "=" else ():
        return f"it may rest on {said.words}, which derive could not use"
    for symbol in symbols:
        if symbol.data.name in ("i", "j") and symbol.data.kind == "real":
            return f"it fails for a real {symbol}, and derive knows no imaginary numbers"
    return ""


def is_universal(step: Step) -> bool:
    """Whether the page says that it holds in general, so that it is no equation to solve."""
    context = step.names.context
    names = [n for n in all_names(*step.trees) if n.text not in ("pi", "e")]
    said = [context.latest("general", step.names.survey.key(name), step.at) for name in names]
    is_own = any(one and one.entry.sentence is step.entry.sentence for one in said)
    is_worked_out = step.trees[0].kind == "derivative" and bool(all_names(step.trees[1]))
    is_said = any(said) and (is_own or is_worked_out or all(said))
    is_said |= is_worked_out and bool(find(r"<slope>( \w+){0,6} is\W*$", step.entry.before))
    return not step.hints.doubt and (is_said or set(names) <= _quantified(step) != set())


def _quantified(step: Step) -> set[Node]:
    """The names that its own sentence lets range over all of ℝ, or of ℝⁿ."""
    found, is_open = set(), False
    for entry in step.entry.sentence.entries[:_MOST_QUANTIFIED]:
        is_open = step.names.page.hints[entry.index].is_general or (is_open and is_listed(entry))
        if is_open and entry.signs == ["in"] and spelled(entry.operands[1].scripts[0]) == "ℝ":
            found |= set(subjects_of(entry.operands[0]))
    return found


def explanations_of(step: Step, attempt: Attempt) -> Iterator[str]:
    """Why a counterexample alone does not refute it, in words that say what would settle that."""
    if step.trees[1].text == "0" and step.is_slope and not attempt.followed:
        yield SOLVING
    for use in unexplained(attempt):
        side = "left" if head_of(use) in names_in(attempt.sides[0]) else "right"
        yield f"{shown(attempt, use)} appears on the {side} only; define it"
    for use in opaque_in(attempt):
        yield f"it does not hold for an arbitrary {shown(attempt, use)}; say what that is"
    parts = differing(*attempt.sides)
    with suppress(InputError):
        parts = [*parts, *map(unfold, parts)]
    for name, use in names_in(*parts).items():
        if use.op == "apply":
            yield from _about_function(step, attempt, use)
        elif isinstance(name, Term):
            yield from _about_symbol(step, attempt, name, use)
    labels = {label for one in attempt.premises for label in one.said.entry.statement.labels}
    if not labels.issuperset(step.cited):
        yield "it cites an equation that derive could not use"
    for words in attempt.guesses:
        if any(words in reading.choices.meanings for reading in attempt.readings):
            yield f"it fails if {words}; say whether that is so"
    if step.hints.omission:
        yield f"it is no identity, but {step.hints.omission}"
    yield from _about_role(step, attempt)


def _about_function(step: Step, attempt: Attempt, use: Term) -> Iterator[str]:
    keys = (key for key in attempt.keys if spelled(key) == use.data.label.name)
    is_any = any(step.names.context.at("general", key, step.at) for key in keys)
    is_chance = use.data.is_random or OUTCOME.data.space in str(use.data.density_on)
    if not (is_chance or is_any):
        yield f"it fails for an arbitrary {shown(attempt, use)}; declare what is known of it"
    if use.data.is_random and step.names.speaks_of_chance:
        yield f"it fails for an arbitrary {shown(attempt, use)}; state its law or its moments"


def _about_symbol(step: Step, attempt: Attempt, symbol: Term, use: Term) -> Iterator[str]:
    context, key = step.names.context, key_of(attempt, symbol)
    described = names_in(*(fact for fact in attempt.claim.given if fact.op == "property"))
    is_declared = symbol in described or (key and context.kinds.get(key, set()) & _DECLARING)
    if use.shape and not is_declared and key not in attempt.reading.view.varied:
        yield f"it fails for an arbitrary {shown(attempt, use)}; declare what is known of it"
    if key is None:
        return
    used = {step.entry, *(premise.said.entry for premise in attempt.premises)}
    others = [s for kind in ("value", "equation") for s in in_force(kind, key, step.names, step.at)]
    others += [s for s in context.every("value", key)[-3:] if s.entry.index > step.at]
    if any(said.entry not in used for said in others):
        yield f"it may rest on another equation for {shown(attempt, use)}; cite that"
    families = (one for one in attempt.keys if one in step.names.survey.families)
    if use.op == "symbol" and any(family.children[:1] == (key,) for family in families):
        yield f"it fails unless {use} is related to its members; define it"


def _about_role(step: Step, attempt: Attempt) -> Iterator[str]:
    if attempt.reading.frame:
        yield "derive could not show it, and the optimum may be under a constraint; state that"
    elif attempt.followed:
        own, theirs = names_in(*attempt.sides), names_in(*map(attempt.rewritten, attempt.followed))
        if own.keys() != theirs.keys() or "=>" not in step.hints.follows:
            yield "it does not follow from the equation before alone; cite what else it rests on"
    elif not differ_by_a_number(attempt.reading.terms) and not is_universal(step):
        is_last = step.link == len(step.entry.signs) - 1 and not all_names(step.trees[1])
        if step.is_lone or is_last or (step.is_opening and step.hints.doubt):
            yield SOLVING


def _roundings(left: str, right: str, sides: tuple[Term, Term]) -> Iterator[float]:
    """The relative error of each number that may be rounded."""
    is_numeric = not sides[0].free | sides[1].free
    parts = list(subterms(sides[0]))
    is_irrational = any(not p.free and p.op in ("constant", "log", "exp", "pow") for p in parts)
    for found in _DECIMAL.finditer(f"{left} {right}"):
        # Beside symbols, a short decimal is exact, unless it is new and may stand for ⅓ or π.
        is_new = found[0] not in left and found[1] not in ("5", "25", "75")
        is_coarse = len(found[1]) == 2 or is_irrational
        is_datum = found[0] in left and len(found[0].lstrip("0.")) < 2  # as 0.01 is
        may_be_rounded = is_numeric or len(found[1]) > 2 or (is_new and is_coarse)
        if may_be_rounded and float(found[0]) and not is_datum:
            yield 0.1 ** len(found[1]) / float(found[0])
    is_inexact = any(part.op not in ("number", "add", "mul", "neg") for part in parts)
    if is_numeric and is_inexact and (whole := _WHOLE.fullmatch(right)):
        yield 0.5 / int(whole[1])


def is_rounded(step: Step, attempt: Attempt) -> bool:
    """Whether the sides differ by no more than rounding the step's numbers explains."""
    left, right = step.entry.source(step.link), step.entry.source(step.link + 1)
    is_flat = contains(attempt.sides[0], "exp", "tanh") and not attempt.sides[0].free
    value = Point(0).of(attempt.sides[0]) if is_flat and right in ("0", "1") else None
    if isinstance(value, float) and abs(value - int(right)) < 1e-6:  # as e^{−100} is 0
        return True
    slack = sum(_roundings(left, right, attempt.sides))
    lhs, rhs = map(Point(0, attempt.claim.given).of, attempt.sides) if slack else (None, None)
    if not isinstance(lhs, int | float) or not isinstance(rhs, int | float):
        return bool(slack)
    return any(math.isclose(unit * lhs, rhs, rel_tol=slack) for unit in (1, 100))  # or in percent
