"""What a name stands for."""

from dataclasses import replace

from derive.documents.names.forms import Range
from derive.documents.names.indices import DIAGONALS, UNSTATED, wholes_of
from derive.documents.names.randomness import DECLARING, USUALLY_RANDOM
from derive.documents.names.ranks import SCALAR, is_identity
from derive.documents.syntax.nodes import UNIT, Node, UnreadError
from derive.documents.syntax.spelling import label_of, spelled
from derive.documents.syntax.trees import all_names, made, mentions, names_in, weights_of
from derive.documents.terms.conventions import assume_covariance
from derive.documents.terms.dependence import depended_on, is_moved, varied_entries
from derive.documents.terms.scope import Average, Scope, UnknownError, shown_as, tabulated
from derive.language.abstract import Signature
from derive.language.functions import exp
from derive.language.logic import Eq, within
from derive.language.matrices import identity, ones, zeros
from derive.language.random_variables import OUTCOME
from derive.language.symbols import integer
from derive.language.terms import ONE, TRUE, Term, Variable, pi

_COVARIANCES = ("K", "Sigma", "Lambda")
_PLACE = integer("ι")
_ROOT_OF_MINUS_ONE = made("root", "", made("signed", "-", UNIT))


def read_name(scope: Scope, name: Node) -> Term:
    key, indices = scope.survey.split(name)
    spaces = (said.value.children[1] for said in scope.sayings("condition", key))
    values = (said.value for said in scope.sayings("value", key))
    is_imaginary = scope.has("complex", key) or _ROOT_OF_MINUS_ONE in values
    if is_imaginary or any(spelled(s.scripts[0]) == "ℂ" for s in spaces):
        cause = f"{spelled(name)} is no real number, and derive knows no others"
        raise UnreadError(cause, name.start)
    if (constant := _constant(scope, name)) is not None:
        return constant
    if owner := scope.defined_whole(name):
        return entry_of(scope, scope.read(owner), key, [scope.read(index) for index in indices])
    is_drawn = any(key in average.randoms for average in scope.averages)
    if not is_drawn and (expansion := _through_definition(scope, name, indices)) is not None:
        return expansion
    if drivers := scope.drivers(name):
        return random_member(scope, name, drivers)
    if variables := depended_on(scope, name):
        with scope.changed(expanding=[*scope.expanding, key]):
            arguments = [*map(scope.argument, variables), *map(scope.read, indices)]
        return scope.value_at(name, lambda *at: scope.applied(label_of(key), [*arguments, *at]))
    if is_moved(scope, name, indices) or any(map(scope.may_move, weights_of(name))):
        return scope.arbitrary(name)
    if (entries := varied_entries(scope, name)) and (sizes := scope.sizes(name)):
        family, places = scope.survey.split(entries[0])
        if len(places) != 1 + (sizes[1] is not ONE):
            return scope.arbitrary(name)
        members = scope.symbol(family, "real", len(places))
        lags = [int(scope.view.is_from_zero(family, n)) for n in range(len(places))]

        def entry(*at: Term) -> Term:
            return members[tuple(i - 1 if lag else i for i, lag in zip(at, lags, strict=True))]

        return tabulated(label_of(name), sizes, entry)
    if (mirror := _mirror(scope, name)) is not None:
        return scope.read(mirror).T
    scope.used[key] = None
    if indices:
        return _indexed(scope, name, key, indices)
    if name.has_style("mathbb") or name.stem.text in ("const", "const."):
        raise UnknownError("it names no number")
    if (sizes := scope.sizes(name)) and key not in scope.view.shapes.declared:
        sort = "a column vector" if sizes[1] is ONE else "a matrix"
        scope.choices.note(f"{spelled(name)} is {sort}")
    return scope.symbol(name)


def _mirror(scope: Scope, name: Node) -> Node | None:
    """K_fu for K_uf, and Σ_12 for Σ_21, in a section that has both."""
    base, script, _ = name.scripts
    is_digits = script.text.isdigit() and len(script.text) == 2
    if base.stem.text not in _COVARIANCES or not (is_digits or len(script.children) == 2):
        return None
    turned = Node(script.kind, script.text[::-1], script.children[::-1])
    other, sizes = made("sub", "", base, turned), scope.sizes(name)
    is_later = spelled(turned) < spelled(script) and other in scope.page.nodes
    if not is_later or not sizes or scope.sizes(other) != sizes[::-1] or scope.has("value", name):
        return None
    return other if scope.choices.guess(f"{spelled(name)} = {spelled(other)}ᵀ") else None


def drivers_of(scope: Scope, name: Node) -> list[Term]:
    key, found = scope.survey.key(name), []
    for average in reversed(scope.averages):
        is_part = any(_is_part(scope, name, subject) for subject in average.subjects)
        is_member = is_part and key in scope.view.running  # the x_0 that x_{t-1} may be
        if average.held and not average.held.isdisjoint((name, key)) and not is_member:
            continue
        if key in average.randoms or is_part or _may_be_random(scope, name, average):
            found.append(average.variable)
            if average.variable is OUTCOME:
                break
    return found


def _is_part(scope: Scope, name: Node, whole: Node) -> bool:
    """As x_t is of x_{1:T}, s_t of a trajectory τ, and w_t of t."""
    if name == whole or name in scope.bound:
        return False
    said, script = scope.definition(whole), whole.below
    listed = said.value.walk() if said and said.value.unscripted.kind == "bracket" else ()
    if any(part == name or (part.stem == name.stem and part.kind == "sub") for part in listed):
        return True
    if whole.stem.text == "tau" and name.kind == "sub" and len(name.stem.text) == 1:
        return not scope.definition(name)
    is_range = any(part.text in (":", "<", "<=", "dots") for part in script.walk())
    is_whole = script.kind == "empty" or is_range
    if not is_whole or whole.stem.text.lower() != name.stem.text.lower():
        return False
    has_index = bool(scope.survey.split(name)[1]) or name.kind in ("sub", "label")
    if script.kind != "empty" or not scope.sizes(whole) or whole.is_capital != name.is_capital:
        is_number = whole in scope.bound and scope.bound[whole].data.kind != "point"
        return has_index and not is_number and (is_range or scope.survey.is_running(name))
    return has_index and name.children[0] != whole and scope.survey.is_running(name)


def _may_be_random(scope: Scope, name: Node, average: Average) -> bool:
    """That a name under an expectation is not random is a guess, unless the page says so."""
    key = scope.survey.key(name)
    if average.held is None or name in scope.bound or scope.definition(name):
        return False
    if key in scope.page.integers or name in scope.view.varied or name.text in ("e", "pi", "I"):
        return False
    kinds = scope.context.kinds.get(key, set())
    is_fixed = any(scope.has(kind, key) for kind in ("constant", "condition", "number"))
    if is_fixed and not kinds & DECLARING:
        return False
    is_usual = name.stem.text in (*USUALLY_RANDOM, "r", "w")
    is_usual = is_usual or (name.is_capital and not scope.sizes(name))
    if average.subjects and (name in scope.view.arguments or not (is_usual or kinds & DECLARING)):
        return False
    return not scope.choices.guess(f"{spelled(name)} is not random")


def random_member(scope: Scope, name: Node, drivers: list[Term]) -> Term:
    key, indices = scope.survey.split(name)
    label, places = scope.symbol(key, "real", len(indices)).data, tuple(map(scope.read, indices))
    label, kinds = Variable(label.name, latex=label.latex), scope.context.kinds.get(key, set())
    is_plain = "random" in kinds or (key.is_capital and key.kind != "accent")
    is_opaque = not is_plain or bool(kinds & {"draw", "value"}) or drivers != [OUTCOME]
    scope.choices.note("" if kinds & DECLARING else f"{spelled(name)} is random")

    def entry(*at: Term) -> Term:
        if drivers != [OUTCOME]:
            return scope.applied(label, [*drivers, *places, *at])
        arguments = (OUTCOME, *places, *at)
        term = Term("apply", arguments, Signature(label, (0,) * len(arguments), is_random=True))
        scope.opaque |= {term} if is_opaque or at else set()
        return term

    is_bare = drivers == [OUTCOME] and not scope.sizes(name)
    return entry() if is_bare else scope.value_at(name, entry)


def _constant(scope: Scope, name: Node) -> Term | None:
    if is_identity(name) and (sizes := scope.sizes(name)):
        is_own = scope.has("own", scope.survey.key(name))
        return scope.arbitrary(name) if is_own else identity(sizes[0])
    if (name.kind, name.text) == ("word", "e"):
        return exp(ONE)
    if name.kind != "letter" or name.text not in ("pi", "e") or name in scope.view.varied:
        return None
    if name.text == "pi":
        is_usual = not scope.page.is_pi_a_name or scope.view.is_pi_doubled
        ways = "π is 3.14…", "π is a variable"
        return pi if is_usual or scope.choices.prefers("pi", *ways, usually=False) else None
    if scope.context.kinds.get(name, set()) & {"value", "condition", "draw"} or scope.sizes(name):
        return None
    ways = "e is Euler's number", "e is a variable"
    is_usual = name not in scope.page.spoken_of or scope.has("topic euler", name)
    is_euler = scope.choices.prefers("e", *ways, usually=is_usual, is_fair=not is_usual)
    return exp(ONE) if is_euler else None


def read_filled(scope: Scope, node: Node) -> Term:
    sizes, is_event = scope.sizes(node), node.below.kind in ("bracket", "relation")
    if sizes is None or node.stem.text not in ("0", "1") or is_event:
        raise UnknownError("it is no vector of zeros or of ones")
    if node.stem.text == "0":
        return zeros(*sizes)
    return ones(sizes[0]) if sizes[1] is ONE else ones(sizes[0]) @ ones(sizes[1]).T


def _through_definition(scope: Scope, name: Node, indices: list[Node]) -> Term | None:
    """A name whose definition holds a bound variable is no constant."""
    said, survey = scope.definition(name), scope.survey
    if said is None or not (scope.bound or scope.averages):
        return None
    key, own = survey.split(said.subject)
    if said.subject != name and not all(index in survey.indices for index in own):
        return None
    hidden = survey.indices - (scope.view.summed - set(own)) if own else set()
    with scope.changed(bound={n: term for n, term in scope.bound.items() if n not in hidden}):
        is_varying = scope.varies(said.value, frozenset({name}))
    ways = f"{spelled(name)} varies as defined", f"{spelled(name)} is held fixed"
    if not is_varying and any(_hides(scope, name, i) for i in survey.indices & scope.bound.keys()):
        is_varying = scope.choices.prefers(f"index {spelled(key)}", *ways, is_fair=False)
    if not is_varying:
        return None
    # Data are given, though a model such as y_i = μ + ε_i writes them in terms of a parameter.
    is_noisy = any(scope.has("draw", survey.key(one)) for one in all_names(said.value))
    is_data = is_noisy and key in survey.families
    is_sloped = not scope.view.varied.isdisjoint({*scope.bound, *scope.varied_members})
    if is_sloped and name not in survey.depends:
        is_fair = is_data or name in survey.varied
        if not scope.choices.prefers(f"held {spelled(key)}", *ways, is_fair=is_fair):
            return None
    if not scope.relies_on(said) or key in map(survey.key, all_names(said.value)):
        return scope.arbitrary(name)
    values = {old: scope.read(new) for old, new in zip(own, indices, strict=True) if old != new}
    return shown_as(label_of(name), scope.expanded(said, key, values))


def _hides(scope: Scope, name: Node, index: Node) -> bool:
    """As the r of r = y_i − w x_i hides i."""
    reached = [name]
    for one in reached:  # it grows
        said = None if mentions(one, index) else scope.definition(one)
        if said is not None and said.subject == one:
            if mentions(said.value, index):
                return True
            reached += [part for part in dict.fromkeys(names_in(said.value)) if part not in reached]
    return False


def _indexed(scope: Scope, name: Node, key: Node, indices: list[Node]) -> Term:
    survey, places = scope.survey, [scope.read(index) for index in indices]
    first_use = survey.families.get(key, indices)
    limits = [scope.view.range_in(key, n) or survey.ranges.get(i) for n, i in enumerate(first_use)]
    for index, place, stated in zip(indices, places, limits, strict=True):
        ends = stated or (UNSTATED if key in survey.unmeasured else None)
        if ends and index.is_name and index not in scope.bound and index != ends[1]:
            others = {a: b for a, b in zip(first_use, indices, strict=True) if a != b}
            lower, upper = (scope.read(end.replaced(others)) for end in ends)
            if place not in lower.free | upper.free:
                scope.assume(within(place, lower, upper, "<="))
    sizes = scope.sizes(name)
    if sizes and sizes[1] is not ONE and all(index.kind == "number" for index in indices):
        member = scope.symbol(name)
        assume_covariance(scope, name, member)
        return member
    if sizes:
        if (
            sizes[1] is ONE
            and len(places) == 1
            and (row := _row(scope, name, places[0])) is not None
        ):
            return row
        return _member(scope, name, sizes, places, limits[0])
    if name.kind == "label" and name.children[0].kind == "sub" and len(places) == 2:
        vector = made("label", "", name.children[0].children[0], name.children[1])
        if vector in all_names(*scope.view.trees) and (column := scope.read(vector)).shape:
            return entry_of(scope, column, key, places[:1])  # x_j^(i), of x^(i)
    whole, written = name.children[0], all_names(*scope.view.trees)
    is_entry = key not in survey.shifted and name not in scope.view.flat
    is_entry &= survey.is_plain(key) and key not in map(survey.key, scope.view.varied)
    for other in wholes_of(name)[:2] if not scope.view.is_from_zero(key) else ():
        if other in written and name in varied_entries(scope, other):
            for place, size in zip(places, scope.sizes(other) or (), strict=False):
                scope.assume(within(place, ONE, size, "<=") if place.op == "symbol" else TRUE)
    for other in wholes_of(name) if is_entry else ():
        rank = scope.view.shapes.ranks.of(other)
        if rank == SCALAR or not scope.sizes(other) or (other != whole and other not in written):
            continue
        is_sure = other == whole and name.kind == "sub"
        if sum(rank) == len(places):
            if is_sure or scope.choices.guess(f"{spelled(name)} is an entry of {spelled(other)}"):
                return entry_of(scope, scope.read(other), key, places)
        elif len(places) == 1 and other.is_capital and name.stem.text in DIAGONALS:
            words = f"{spelled(other)} is diagonal, with the entries {spelled(name)}"
            matrix = scope.read(other)
            is_open = matrix.op == "symbol" and not scope.has("value", other)
            if is_open and scope.choices.guess(words):
                family = scope.symbol(key, indices=1)
                scope.assume(Eq(matrix, Term("diagonal", (family[_PLACE], _PLACE, matrix.args[0]))))
    return scope.symbol(key, indices=len(places))[tuple(places)]


def _row(scope: Scope, name: Node, place: Term) -> Term | None:
    """The x_i of a step that has the design matrix X too."""
    key, written = scope.survey.key(name), all_names(*scope.view.trees)
    if not scope.survey.is_plain(key) or key in scope.survey.shifted or scope.has("value", key):
        return None
    for whole in (one for one in wholes_of(name) if one in written and one.is_capital):
        sizes, own = scope.sizes(whole), scope.sizes(name)
        if sizes and own and ONE not in sizes and own[0] in sizes:
            is_said = "topic columns" in scope.context.kinds.get(whole, ())
            side = "row" if own[0] is sizes[1] and not is_said else "column"
            if scope.choices.guess(f"{spelled(name)} is a {side} of {spelled(whole)}"):
                matrix = scope.read(whole)
                return shown_as(label_of(name), (matrix.T if side == "row" else matrix)[:, place])
    return None


def entry_of(scope: Scope, whole: Term, key: Node, places: list[Term]) -> Term:
    """A letter that picks an entry lies within the size."""
    places = [one + 1 if scope.view.is_from_zero(key, n) else one for n, one in enumerate(places)]
    for place, size in zip(places, whole.shape or (), strict=False):
        if place.op == "symbol" and place is not size:
            scope.assume(within(place, ONE, size, "<="))
    return whole[tuple(places)]


def _member(
    scope: Scope, name: Node, sizes: tuple[Term, Term], places: list[Term], limits: Range | None
) -> Term:
    """Vectors x_1, …, x_n are the columns of one matrix, of whose sums the kernel knows more."""
    key, survey = scope.survey.key(name), scope.survey
    is_whole = sizes[1] is ONE and not places[1:] and key not in survey.shifted
    is_whole = is_whole and bool(limits) and limits != (UNIT, Node("mark", "infty"))
    if is_whole and limits and limits[0] == UNIT and key not in map(survey.key, scope.view.varied):
        label = Variable(f"[{spelled(survey.member(key))}]", "matrix")
        columns = Term("symbol", (sizes[0], scope.read(limits[1])), label)
        return shown_as(label_of(name), columns[:, places[0]])
    label = scope.symbol(key, "real", len(places)).data
    return Term("symbol", sizes, replace(label, kind="matrix"))[tuple(places)]
