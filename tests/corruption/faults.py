"""Every table entry and lemma of the kernel, each with a way to make it wrong.

Most lemmas are code, not data. Such a lemma is made wrong by spoiling the answer of whichever
entry cites it, in just those calls that do.
"""

import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from unittest.mock import patch

from derive.kernel.integrals import ranges
from derive.kernel.lemmas import LEMMAS
from derive.kernel.rules import Goal
from derive.kernel.scope import Scope
from derive.kernel.tables import Table
from derive.language.functions import provided
from derive.language.logic import negate
from derive.language.terms import FALSE, TRUE, Term

MODULES = [module for name, module in sys.modules.items() if name.startswith("derive.kernel")]
CACHES = {item for m in MODULES for item in vars(m).values() if hasattr(item, "cache_clear")}
TABLES = {
    **{name: item for m in MODULES for name, item in vars(m).items() if isinstance(item, Table)},
    **{f"CLOSED_FORMS[{op}]": entries for op, entries in ranges.CLOSED_FORMS.items()},
    "CONVERGENT": ranges.CONVERGENT,
    "CONVERGENCE_TESTS": ranges.CONVERGENCE_TESTS,
}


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
    **dict.fromkeys(["DOMAINS", "INCREASING", "_SCHEMAS"], _opposite),
    **dict.fromkeys(["AXIOMS", "FACTS"], lambda formulas, *_: list(map(_opposite, formulas))),
    **dict.fromkeys(["PREDICATES", "CONVERGENCE_TESTS"], lambda holds, *_: not holds),
    "GAPS": lambda gaps, *_: [] if gaps else [FALSE],
    "SIGNS": lambda signs, *_: {-1, 0, 1} - set(signs) or {0},
    "CONVERGENT": lambda *_: [],
    "RULES": _concluding_the_opposite,
}
# A milder fault may be lost where only a part of the answer is used, such as where it is defined.
GROSS = SPOILERS | {
    **dict.fromkeys(["DERIVATIVES", "CLOSED_FORMS"], _undefined),
    **dict.fromkeys(["DOMAINS", "INCREASING"], lambda *_: FALSE),
    **dict.fromkeys(["AXIOMS", "FACTS"], lambda *_: [FALSE]),
    "_SCHEMAS": lambda *_: TRUE,
    "SIGNS": lambda *_: {0},
    "CONVERGENCE_TESTS": lambda *_: False,
    "RULES": lambda goals, *_: [Goal(goal.scope, FALSE) for goal in goals],
}


def _entries():
    """The name, the table's name and the key of each."""
    for title, table in TABLES.items():
        for key, item in table.items() if isinstance(table, dict) else enumerate(table):
            entry = item[1] if isinstance(item, tuple) else item
            label = key if isinstance(key, str) else f"{key} {entry.__name__}"
            yield f"{title}: {label}", (title, key)


ENTRIES = dict(_entries())
FAULTS = [*ENTRIES, *(f"lemma: {name}" for name in LEMMAS)]


def _forget():
    for cached in CACHES:
        cached.cache_clear()


@contextmanager
def corrupted(fault=None, spoilers=SPOILERS):
    """The kernel with one fault, or with none. Gives the set of those that could have mattered."""
    reached, calls = set(), []

    class Citations(set):
        def update(self, lemmas):
            for lemma in lemmas:
                super().add(lemma)
                for names in calls[-1:]:
                    names.add(f"lemma: {lemma.name}")

        def add(self, lemma):
            self.update([lemma])

        def __ior__(self, lemmas):
            self.update(lemmas)
            return self

    def start(scope, original=Scope.__init__):
        original(scope)
        scope.lemmas = Citations()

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
        stack.enter_context(patch.object(Scope, "__init__", start))
        for name, (title, key) in ENTRIES.items():
            table, spoil = TABLES[title], spoilers[title.partition("[")[0]]
            item = table[key]
            stack.callback(table.__setitem__, key, item)
            wrap = partial(partial, watched, name, spoil)
            table[key] = (item[0], wrap(item[1])) if isinstance(item, tuple) else wrap(item)
        _forget()
        yield reached
