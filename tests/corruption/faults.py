"""Every table entry and lemma of the kernel, each with a way to make it wrong.

A lemma that is code is made wrong by spoiling the answer of whichever entry cites it, in just
those calls that do. The lemmas that are statements are tested in `tests/theories`.
"""

import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from unittest.mock import patch

from derive.kernel.lemmas import LEMMAS, Lemma
from derive.kernel.rules import Goal
from derive.kernel.scope import Scope
from derive.kernel.tables import Table
from derive.language.functions import provided
from derive.language.logic import negate
from derive.language.terms import FALSE, TRUE, Term

MODULES = [module for name, module in sys.modules.items() if name.startswith("derive.kernel")]
CACHES = {item for m in MODULES for item in vars(m).values() if hasattr(item, "cache_clear")}
TABLES = {name: item for m in MODULES for name, item in vars(m).items() if isinstance(item, Table)}


def _off(value, *_):
    return None if value is None else value * 2 + 1


def _undefined(value, *_):
    return None if value is None else provided(value, FALSE)


def _opposite(formula, *_):
    return negate(formula) if isinstance(formula, Term) else formula


def _concluding_the_opposite(goals, rule, goal, *arguments):
    if [left.formula for left in goals] == [FALSE]:  # what is concluded does not matter
        return [Goal(goal.scope, TRUE)]
    return rule(Goal(goal.scope, negate(goal.formula)), *arguments)


# By table: a wrong answer, from the right one, the entry and its arguments.
SPOILERS = {
    **dict.fromkeys(["VALUES", "DERIVATIVES", "SERIES", "CLOSED_FORMS"], _off),
    "DOMAINS": _opposite,
    **dict.fromkeys(["AXIOMS", "FACTS"], lambda formulas, *_: list(map(_opposite, formulas))),
    **dict.fromkeys(["PREDICATES", "CONVERGENCE_TESTS", "WAYS"], lambda holds, *_: not holds),
    "GAPS": lambda gaps, *_: [] if gaps else [FALSE],
    "SIGNS": lambda signs, *_: {-1, 0, 1} - set(signs) or {0},
    "CONVERGENT": lambda *_: [],
    "RULES": _concluding_the_opposite,
}
# A milder fault may be lost where only a part of the answer is used, such as where it is defined.
GROSS = SPOILERS | {
    **dict.fromkeys(["DERIVATIVES", "CLOSED_FORMS"], _undefined),
    "DOMAINS": lambda *_: FALSE,
    **dict.fromkeys(["AXIOMS", "FACTS"], lambda *_: [FALSE]),
    "SIGNS": lambda *_: {0},
    **dict.fromkeys(["CONVERGENCE_TESTS", "WAYS"], lambda *_: False),
    "RULES": lambda goals, *_: [Goal(goal.scope, FALSE) for goal in goals],
}


ENTRIES = {f"{title}: {key}": (title, key) for title, table in TABLES.items() for key in table}
FAULTS = [*ENTRIES, *(f"lemma: {name}" for name in LEMMAS)]


def _forget():
    for cached in CACHES:
        cached.cache_clear()


@contextmanager
def corrupted(fault=None, spoilers=SPOILERS):
    """The kernel with one fault, or with none. Gives the set of those that could have mattered."""
    reached, calls = set(), []

    def uses(scope, *sources, original=Scope.uses):
        original(scope, *sources)
        for names in calls[-1:]:
            names.update(f"lemma: {own.name}" for own in sources if isinstance(own, Lemma))

    def watched(name, spoil, entry, *arguments):
        calls.append(names := {name})
        try:
            answer = entry(*arguments)
        finally:
            calls.pop()
        if answer is not None:
            reached.update(names)
        return spoil(answer, entry, *arguments) if fault in names else answer

    with ExitStack() as stack:
        stack.callback(_forget)
        stack.enter_context(patch.object(Scope, "uses", uses))
        for name, (title, key) in ENTRIES.items():
            table = TABLES[title]
            stack.callback(table.__setitem__, key, table[key])
            table[key] = partial(watched, name, spoilers[title], table[key])
        _forget()
        yield reached
