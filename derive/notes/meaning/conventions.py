"""What customary names mean where the page does not say: x̄, s_x², s_xy and Σ."""

from derive.language.calculus import Sum
from derive.language.logic import Eq
from derive.language.matrices import has_property
from derive.language.symbols import integer
from derive.language.terms import Term, product
from derive.notes.meaning.nodes import SLOT, factors_of, made, scripts_of, spelled, squared, stem
from derive.notes.meaning.scope import Scope
from derive.notes.syntax import Node


def add_conventions(scope: Scope, name: Node) -> None:
    page = scope.page
    if page.shapes.sizes(name):
        if name not in page.survey.families:
            assume_covariance(scope, name, scope.symbol(name))
    elif name in page.said.values or squared(name) in page.said.values:
        return
    elif name.kind == "accent" and name.text == "bar":
        if found := _summed(scope, name.children, is_centred=False):
            mean = Eq(scope.symbol(name), found[0] / found[1])
            scope.assume(mean, f"{spelled(name)} is the mean")
    elif name.kind == "sub" and name.children[0].text == "s":
        _sample_moment(scope, name)


def assume_covariance(scope: Scope, name: Node, value: Term) -> None:
    if value.shape and value.shape[0] is value.shape[1] and _is_covariance(scope, name):
        words = f"{value} is symmetric positive definite"
        scope.assume(has_property(value, "positive_definite"), words)


def _is_covariance(scope: Scope, name: Node) -> bool:
    """Σ and Λ; and V, P and Ω if the page inverts them or has them in a law."""
    page, script = scope.page, scripts_of(name)[1]
    is_block = len({*(script.children or (script.text if script.text.isdigit() else ""))}) > 1
    words = page.said.qualities.get(name, set())
    if is_block or words & {"orthogonal", "positive_definite", "positive_semidefinite", "diagonal"}:
        return False
    if name in page.said.about and "symmetric" not in words and stem(name).text != "Sigma":
        return False
    if stem(name).text in ("V", "P", "Omega"):
        return name in page.inverted or bool(page.laws_about(name))
    return stem(name).text in ("Sigma", "Lambda")


def _summed(scope: Scope, letters: tuple[Node, ...], is_centred: bool) -> tuple[Term, Term] | None:
    """The sum of x_i y_i, or of (x_i − x̄)(y_i − ȳ), and how many terms it has."""
    survey, index = scope.page.survey, integer("i")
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
    letters = tuple(factors_of(name.children[1]))
    is_spoken_of = scope.page.says(r"sample (co)?variance|sample standard")
    if len(letters) > 2 or not is_spoken_of:
        return
    if found := _summed(scope, letters if letters[1:] else letters * 2, is_centred=True):
        ways = (f"sample variances and covariances divide by {count}" for count in ("n − 1", "n"))
        divisor = found[1] - 1 if scope.choices.choose("divisor", *ways) == 0 else found[1]
        symbol = scope.symbol(name)
        scope.assume(Eq(symbol if letters[1:] else symbol**2, found[0] / divisor))
        if not letters[1:]:
            scope.assume(symbol > 0, f"{spelled(name)} is positive")
