"""The page's declarations about the names in a reading, as facts."""

from contextlib import suppress

from derive.errors import InputError
from derive.language.binding import subterms
from derive.language.logic import Eq, ForAll, conjuncts, relation, within
from derive.language.matrices import PROPERTIES, diag, has_property, identity
from derive.language.symbols import integer
from derive.language.terms import ONE, Term
from derive.language.unfold import fill
from derive.notes.meaning.arithmetic import read_condition
from derive.notes.meaning.conventions import add_conventions
from derive.notes.meaning.laws import law_of, law_parts
from derive.notes.meaning.nodes import (
    is_name,
    is_square,
    made,
    replaced,
    scripts_of,
    spelled,
    stem,
)
from derive.notes.meaning.scope import Scope
from derive.notes.syntax import Node

_MOST_NAMES = 200
_PLAIN = ("symbol", "number", "relation", "property", "is_integer", "pow", "definite")


def add_facts(scope: Scope) -> None:
    """Facts may bring in further names, whose facts are added in turn."""
    done: set[Node] = set()
    while (pending := [name for name in scope.used if name not in done]) and len(
        done
    ) < _MOST_NAMES:
        for name in pending:
            done.add(name)
            if _is_deviation(scope, name):
                scope.choices.note(f"{spelled(scope.page.survey.member(name))} is positive")
                with suppress(InputError):
                    _for_all(scope, name, ">")
            for source in (_conditions, _qualities, _law, add_conventions):
                with suppress(InputError):
                    source(scope, name)


def _is_deviation(scope: Scope, name: Node) -> bool:
    """σ or σ_1, but not the covariance σ_xy."""
    page = scope.page
    is_paired = (
        scripts_of(name)[1].kind in ("product", "list") or len(scripts_of(name)[1].text) == 2
    )
    is_other = name in page.said.about or name in page.usage.called or page.shapes.sizes(name)
    return stem(name).text == "sigma" and not is_paired and not is_other


def _conditions(scope: Scope, name: Node) -> None:
    said = scope.page.said
    for names in said.about.get(name, ()):
        for saying in said.conditions.at(names, scope.index):
            if saying.index != scope.index and saying.subject.kind != "call":
                with suppress(InputError):
                    _state(scope, saying.value, saying.index)


def _state(scope: Scope, condition: Node, index: int) -> None:
    """One about x_i, or about x_1, …, x_n, holds for the whole family."""
    subject, other = condition.children
    survey, values = scope.page.survey, dict[Node, Term]()
    is_listed = any(node.text == "dots" for node in scope.page.trees[index][0].walk())
    for side in (subject, other) if condition.text != "in" else (subject,):
        name = side.children[0] if is_square(side) else side
        key, indices = survey.split(name) if is_name(name) else (name, [])
        if indices and is_listed and key in survey.families:
            condition = replaced(condition, {name: scope.page.survey.member(key)})
            indices = survey.families[key]
        values |= {i: integer(spelled(i)) for i in indices if i in survey.indices}
    with scope.binding(values):
        fact = _condition(scope, condition)
    for part in conjuncts(fact) if fact is not None else ():
        for variable in values.values():
            part = ForAll(part, variable) if variable in part.free else part
        scope.facts[part] = None


def _condition(scope: Scope, condition: Node) -> Term | None:
    subject, other = condition.children
    if condition.text in ("succ", "succeq") and other.text == "0":
        quality = "positive_definite" if condition.text == "succ" else "positive_semidefinite"
        return has_property(scope.read(subject), quality)
    if condition.text != "in" or other.kind == "bracket":
        return read_condition(scope, condition)
    space, below, above = scripts_of(other)
    marks = " ".join(part.text for script in (below, above) for part in script.walk()).split()
    value, name = scope.read(subject), stem(space).text
    if name == "S" and value.shape:
        count = marks.count("+")
        return has_property(
            value, ("symmetric", "positive_semidefinite", "positive_definite")[min(count, 2)]
        )
    if name == "N" and space.kind != "letter":
        scope.choices.note("" if "0" in marks else "ℕ starts at 1")
        return value >= (0 if "0" in marks and ">" not in marks else 1)
    if name in ("R", "Z") and {">", ">=", "+"} & set(marks):
        return relation(value, ">=" if ">=" in marks or ("0" in marks and "+" in marks) else ">", 0)
    return None


def _for_all(scope: Scope, name: Node, sign: str) -> None:
    _state(
        scope,
        made("relation", sign, scope.page.survey.member(name), Node("number", "0")),
        scope.index,
    )


def _qualities(scope: Scope, name: Node) -> None:
    words = scope.page.said.qualities.get(name, set())
    if not words or name in scope.page.usage.called or name in scope.page.densities.uses:
        return
    if not scope.page.shapes.sizes(name):
        for word, sign in (("positive", ">"), ("nonnegative", ">=")):
            if word in words and "negative" not in words:
                _for_all(scope, name, sign)
        return
    value = scope.symbol(name)
    for quality in sorted(words & PROPERTIES.keys()):
        scope.assume(has_property(value, quality))
    if "orthogonal" in words and value.shape and ONE not in value.shape:
        scope.assume(Eq(value.T @ value, identity(value.shape[1])))
    if "diagonal" in words:
        scope.assume(Eq(value, diag(diag(value))))


def _law(scope: Scope, name: Node) -> None:
    """A law speaks of the range of its variable, and of its parameters."""
    for key in scope.page.laws_about(name):
        said = scope.page.said.laws.latest(key, scope.index)
        parts = law_parts(said.value) if said else None
        if said is None or parts is None:
            continue
        law = named_law(scope, parts[0], parts[2])
        if key == name and said.subject == key and key not in scope.page.densities.uses:
            value, is_discrete = scope.read(name), law.data[0].variable.data.kind == "integer"
            lower, upper = (fill(end, law) for end in law.data[0].support)
            if not value.shape:
                scope.assume(within(value, lower, upper, "<=" if is_discrete else "<"))


def named_law(scope: Scope, family: str, parameters: list[Node]) -> Term:
    """The `distribution` term. Its parameters are taken to be valid."""
    values = [scope.read(parameter) for parameter in parameters]
    law = law_of(family, values, scope.page.says, scope.choices).term
    deviation = parameters[-1].children[0] if is_square(parameters[-1]) else None
    if (
        deviation
        and family == "normal"
        and scope.page.said.key(deviation) not in scope.page.said.about
    ):
        scope.assume(scope.read(deviation) > 0, f"{spelled(deviation)} is positive")
    for fact in conjuncts(fill(law.data[0].requires, law)):
        if fact.free and all(part.op in _PLAIN for part in subterms(fact)):
            scope.assume(fact)
    return law
