"""What customary names are guessed to mean where the page does not say: x̄, s_x², σ and Σ."""

from derive.documents.syntax.nodes import SLOT, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import made, nodes_in
from derive.documents.terms.scope import Scope
from derive.language.calculus import Sum
from derive.language.logic import Eq
from derive.language.matrices import has_property
from derive.language.symbols import integer
from derive.language.terms import Term, product

_DESCRIBED = "general denied orthogonal diagonal positive_definite positive_semidefinite"


def add_conventions(scope: Scope, name: Node) -> None:
    if scope.sizes(name):
        if name not in scope.survey.families:
            assume_covariance(scope, name, scope.symbol(name))
    elif scope.has("value", name):
        return
    elif name.kind == "accent" and name.text == "bar":
        if found := _summed(scope, name.children, is_centred=False):
            is_said = scope.has("topic average", name)
            if is_said or scope.choices.guess_meaning(f"{spelled(name)} is the mean"):
                scope.assume(Eq(scope.symbol(name), found[0] / found[1]))
    elif name.kind == "sub" and name.children[0].text == "s":
        _sample_moment(scope, name)


def assume_covariance(scope: Scope, name: Node, value: Term) -> None:
    """Of Σ and Λ; and of V, P and Ω where the step inverts them."""
    script, key = name.below, scope.survey.key(name)
    is_block = len({*(script.children or (script.text if script.text.isdigit() else ""))}) > 1
    if not value.shape or value.shape[0] is not value.shape[1] or is_block:
        return
    holders = (node for node in nodes_in(scope.view.trees) if node.children[:1] == (name,))
    is_inverted = any(node.kind == "sup" or node.text == "||" for node in holders)
    letters = ("Sigma", "Lambda", *("V", "P", "Omega") * is_inverted)
    if name.stem.text in letters and not any(scope.has(kind, key) for kind in _DESCRIBED.split()):
        words = f"{spelled(name)} is symmetric with positive eigenvalues"
        scope.assume(has_property(value, "positive_definite"), words)


def _summed(scope: Scope, letters: tuple[Node, ...], is_centred: bool) -> tuple[Term, Term] | None:
    """The sum of x_i y_i, or of (x_i − x̄)(y_i − ȳ), and how many terms it has."""
    survey, index = scope.survey, integer("i")
    families = [made("sub", "", letter, SLOT) for letter in letters]
    if not all(family in survey.families for family in families):
        return None
    limits = survey.ranges.get(survey.families[families[0]][0])
    if limits is None or limits[0].text != "1":
        return None
    count = scope.read(limits[1])
    means = [scope.read(made("accent", "bar", one)) for one in letters if is_centred]
    with scope.binding({survey.families[family][0]: index for family in families}):
        members = [scope.read(survey.member(family)) for family in families]
    if is_centred:
        members = [member - mean for member, mean in zip(members, means, strict=True)]
    scope.assume(count >= (2 if is_centred else 1))
    body = members[0] ** 2 if members[1:] == members[:1] else product(members)
    return Sum(body, (index, 1, count)), count


def _sample_moment(scope: Scope, name: Node) -> None:
    letters = tuple(name.children[1].factors)
    if len(letters) < 3 and (found := _summed(scope, (letters * 2)[:2], is_centred=True)):
        ways = [f"{spelled(name)} is a sample moment that divides by {n}" for n in ("n − 1", "n")]
        is_said = scope.has("topic unbiased", name)
        way = 0 if is_said else scope.choices.choose("divisor", *ways, is_fair=False)
        symbol, guess = scope.symbol(name), "" if is_said else ways[way]
        moment = found[0] / (found[1] + (way - 1))
        scope.assume(Eq(symbol if letters[1:] else symbol**2, moment), guess)
        if not letters[1:]:
            scope.assume(symbol > 0, f"{spelled(name)} > 0")
