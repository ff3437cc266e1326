"""What a name with no formula may vary with, under a derivative, an integral or an optimum."""

from collections.abc import Sequence

from derive.documents.names.context import sources_of
from derive.documents.names.forms import PRIME
from derive.documents.names.indices import STEPS, wholes_of
from derive.documents.names.randomness import USUALLY_RANDOM
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, nodes_in, weights_of
from derive.documents.terms.scope import Scope

_MOMENTS = ("mu", "m", "sigma", "s", "tau", "rho", "r", "K", "Sigma", "Lambda")
_DATA = (*USUALLY_RANDOM, "u", "v", "w")
_CURVES = ("y", "u", "f", "g", "h")
_OBJECTIVES = ("L", "J", "ell")


def is_moved(scope: Scope, name: Node, indices: list[Node]) -> bool:
    """W_t varies with t, π_y with y and x̄ with x_k."""
    free = scope.view.moving - scope.view.varied
    scripts = (part for part in all_names(name)[1:] if part in scope.bound or part in free)
    for script in (one for one in scripts if one not in nodes_in(indices)):
        if script in scope.survey.indices or script.text == "t":
            return True
        if not _only_labels(scope, name, script) and _may_vary(scope, name, script):
            return True
    if not (members := scope.varied_members):
        return False
    is_mean = name.has_style("bar") and name.stem in (one.stem for one in members)
    is_akin = any(_is_akin(scope, name, one) for one in members) and not varied_entries(scope, name)
    return bool(_linked(scope, name, members)) or is_mean or is_akin


def _only_labels(scope: Scope, name: Node, script: Node) -> bool:
    """In x − μ_x, the script only says whose mean it is."""
    means = (one.subjects for one in scope.averages if one.held is not None)
    if script.is_capital and any(script in subjects for subjects in means):  # a random variable
        return True
    sums = ({term.unsigned for term in one.children} for one in nodes_in(scope.view.trees, "sum"))
    is_centred = any(script in one and script in {term.below for term in one} for one in sums)
    is_datum = script in scope.view.valued and (script.stem.text.lower() in _DATA or is_centred)
    is_moment = is_datum and name.stem.text in _MOMENTS and script.text not in STEPS
    return bool(is_moment or scope.definition(name) or scope.said("constant", name))


def varied_entries(scope: Scope, name: Node) -> list[Node]:
    """The w_j of w, in a step that differentiates by it."""
    varied = (one for one in scope.view.varied if scope.survey.split(one)[1] and one.kind == "sub")
    own = (one for one in varied if name in wholes_of(one)[:2] and scope.sizes(name))
    return [one for one in own if name == one.children[0] or not scope.sizes(one)]


def _is_akin(scope: Scope, name: Node, variable: Node) -> bool:
    """Whether one may be a part of the other, as w_1 is of 𝐰, of W, or of the w of f(w)."""
    if name.stem.text.lower() != variable.stem.text.lower() or name in scope.view.varied:
        return False
    if variable.kind == "sub" and (name.kind in ("letter", "styled") or name.text == "bar"):
        is_whole = name.stem == variable.stem or bool(scope.view.sizes(name))
        return is_whole and _may_vary(scope, name, variable)
    if name.kind != "sub" or variable.kind not in ("letter", "styled") or scope.view.sizes(name):
        return False
    is_indexed = bool(scope.survey.split(name)[1]) and name.children[0] == variable
    is_whole = bool(scope.view.sizes(variable)) and (not is_indexed or variable in scope.view.flat)
    is_whole |= variable not in scope.view.valued and name.children[1].kind == "number"
    return is_whole and name.children[1].text != "0" and _may_vary(scope, name, variable)


def _may_vary(scope: Scope, name: Node, variable: Node) -> bool:
    """A step that holds only if it does not is neither accepted nor refuted."""
    ways = (f"{spelled(name)} {w} with {spelled(variable)}" for w in ("may vary", "does not vary"))
    return scope.choices.prefers(f"link {spelled(scope.survey.key(name))}", *ways, is_fair=False)


def _linked(scope: Scope, name: Node, variables: Sequence[Node]) -> list[Node]:
    """Those that the page names in one breath with it, in whatever words."""
    if not variables or name in scope.view.varied or scope.definition(name):
        return []
    key = scope.survey.key(name)
    sayings = [s for kind in ("linked", "depends") for s in scope.sayings(kind, key)]
    others = {other.stem for said in sayings for other in all_names(said.value)} - {name.stem}
    is_total = scope.has("normaliser", key) or scope.has("varying", key)
    others |= {v.stem for v in variables if scope.has("statistic", key) and v.stem.text in "xzha"}
    hidden = {v for v in variables if v not in scope.view.arguments and v.stem.text != "x"}
    found = [v for v in variables if v.stem in others or (is_total and v in hidden)]
    if not found or scope.has("constant", key) > is_total:
        return []
    return found if _may_vary(scope, name, found[0]) else []


def _run_over(scope: Scope, name: Node) -> list[Node]:
    """The i of a sum, for "the weight w of example i"; the t of an integral, if it is "varying"."""
    key, variables = scope.survey.key(name), [v for v in scope.bound if v not in scope.view.varied]
    if not variables or key in scope.page.integers or name != key or scope.has("constant", key):
        return []
    linked = {said.value for said in scope.sayings("linked", key)} & scope.survey.indices
    found = [v for v in variables if v in linked or (v.text == "t" and scope.has("varying", key))]
    return found if found and _may_vary(scope, name, found[0]) else []


def depended_on(scope: Scope, name: Node) -> list[Node]:
    """From dy/dx, "y depends on x" or an equation that ties them, for a y with no definition."""
    key, depends = scope.survey.key(name), scope.survey.depends
    varied = [variable for variable in scope.bound if variable in scope.view.varied]
    fitted = _fitted(scope) if name not in scope.view.moving else []
    varied += fitted
    akin = [v for v in varied if key not in scope.expanding and _is_akin(scope, name, v)]
    if scope.definition(name) or key in scope.expanding:
        return akin
    found = [v for v in depends.get(name, ()) if name not in depends.get(v, ()) and v.is_name]
    found = [v for v in found if not scope.sizes(name) and not scope.sizes(v)]
    found += [v for said in scope.sayings("depends", key) for v in all_names(said.value)]
    found += [*_linked(scope, name, varied), *akin, *_run_over(scope, name)]
    found += [v for v in fitted if may_be_computed(scope, name) and not is_held(scope, name, v)]
    if scope.bound and name == key and _may_change(scope, name):
        found += [v for v in scope.bound if v.is_name and not is_held(scope, name, v)]
    found += [v for v in scope.bound if _is_along(scope, name, v) and _may_vary(scope, name, v)]
    found += implied_weights(scope, name)
    for variable, said in zip(varied, map(scope.definition, varied), strict=True):
        is_source = said and name in sources_of(said, scope.view.trees)
        found += [variable] if is_source and _may_vary(scope, name, variable) else []
    for said in scope.sayings("equation", key) if scope.view.varied else ():
        tied = [v for v in all_names(said.subject) if v in scope.view.varied and v in scope.bound]
        is_implicit = said.role != "claim" or not all_names(said.value)
        if is_implicit and tied and name not in scope.view.varied and said.entry.index != scope.at:
            found += [] if is_held(scope, name, tied[0]) else tied
    return [variable for variable in dict.fromkeys(found) if variable != name]


def _is_along(scope: Scope, name: Node, variable: Node) -> bool:
    """ẋ, and so x, vary with t. So does y′ with x or t, if it is a slope."""
    if variable.text not in ("t", "x") or name == variable:
        return False
    if name.children[1:] == (PRIME,):
        return name.stem.text in _CURVES
    dotted = (one for one in all_names(*scope.view.trees) if one.text in ("dot", "ddot"))
    return variable.text == "t" and any(name in one.walk() for one in dotted)


def implied_weights(scope: Scope, name: Node) -> list[Node]:
    """The θ of Q^π or d_π, where the step moves the weights of π_θ."""
    scripts = all_names(name)[1:] if scope.view.moving else []
    owners = (one for one in all_names(*scope.view.trees) if scripts and one.stem in scripts)
    return [weight for one in owners for weight in weights_of(one) if weight in scope.view.moving]


def _may_change(scope: Scope, name: Node) -> bool:
    """Unknown words count where the step takes it out of a sum or an integral."""
    if name in scope.view.moving or name in scope.page.integers or scope.has("constant", name):
        return False
    is_parameter = name in scope.page.laws_about or name in scope.survey.varied
    is_whole = any(family.children[:1] == (name,) for family in scope.survey.families)
    is_open = scope.has("unfamiliar", name) and not (is_parameter or is_whole)
    is_taken_out = is_open and any(_is_outside(tree, name) for tree in scope.view.trees[:2])
    return scope.has("changing", name) or (is_taken_out and not scope.view.varied)


def _is_outside(tree: Node, name: Node) -> bool:
    inner = () if tree.kind in ("over", "integral") or tree.is_name else tree.children
    return tree == name or any(_is_outside(child, name) for child in inner)


def _fitted(scope: Scope) -> list[Node]:
    """The variables of its optimum or its ∝, but for those that a density is over."""
    free = scope.view.moving - scope.view.varied - scope.bound.keys()
    return sorted((one for one in free if one not in scope.page.densities.variables), key=spelled)


def may_be_computed(scope: Scope, name: Node) -> bool:
    """Whether words or custom make it a model's output or its loss, and no formula says how."""
    key = scope.survey.key(name)
    is_usual = name.stem.text in _OBJECTIVES or (name.stem.text == "y" and name.has_style("hat"))
    is_usual &= key not in scope.page.integers
    is_usual &= not any(scope.has(kind, key) for kind in ("constant", "condition"))
    return (is_usual or scope.has("topic computed", key)) and not scope.definition(name)


def is_held(scope: Scope, name: Node, variable: Node) -> bool:
    return scope.choices.guess(f"{spelled(name)} does not vary with {spelled(variable)}")
