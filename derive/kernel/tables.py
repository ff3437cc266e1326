"""What the kernel knows about each operator. Its other modules fill these tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from derive.kernel.algebra.poly import Poly
from derive.kernel.lemmas import Lemma
from derive.language.terms import Term

if TYPE_CHECKING:
    from derive.kernel.scope import Scope

Entry = TypeVar("Entry")


class Table(dict[str, Entry]):
    def on(self, *names: str) -> Callable[[Entry], Entry]:
        def register(entry: Entry) -> Entry:
            if taken := self.keys() & names:
                raise ValueError(f"{sorted(taken)} already have an entry")
            self.update(dict.fromkeys(names, entry))
            return entry

        return register


# A normal form that is defined, and equals the term, at each point where the term is defined.
VALUES: Table[Callable[[Scope, Term], Poly]] = Table()

# Exactly where an operator is defined, given that its arguments are. No entry: everywhere.
DOMAINS: Table[Callable[[Term], Term]] = Table()

# For operators that bind a variable or skip an argument: conditions, not yet established, that
# stand between the scope and the term's being defined. With none, it is defined.
GAPS: Table[Callable[[Scope, Term], list[Term]]] = Table()

# Whether a formula other than a relation or a connective holds wherever it is defined.
PREDICATES: Table[Callable[[Scope, Term], bool]] = Table()

# Formulas about an atom, for z3, beyond those of `derive.theories`.
# They go through `poly.read`, not `Scope.value`, so they are
# built from the atom and its arguments by ring operations. Each states its own domain: it must
# stay true if the atom has some suitable value where it is undefined. A lemma among them
# is what they rest on.
AXIOMS: Table[Callable[[Term], Iterable[Term | Lemma]]] = Table()

# The signs that an atom may have where it is defined, as far as is quick to tell.
SIGNS: Table[Callable[[Scope, Term], set[int]]] = Table()

# Like AXIOMS, for what depends on the scope: formulas in normal form that are true throughout it.
FACTS: Table[Callable[[Scope, Term], Iterable[Term]]] = Table()

# (term, variable) -> its derivative. Where both are defined, the term is defined nearby and has
# this derivative; `provided` carries whatever else that takes.
DERIVATIVES: Table[Callable[[Term, Term], Term]] = Table()
