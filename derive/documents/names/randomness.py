"""Which names of a section are random, where an expectation does not say."""

from collections.abc import Sequence

from derive.documents.names.context import Context
from derive.documents.names.densities import law_script
from derive.documents.names.indices import Survey
from derive.documents.names.ranks import MATRIX, Ranks, averaged
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.trees import names_in

MOMENTS = {"Var": "Var", "var": "Var", "V": "Var", "Cov": "Cov", "cov": "Cov", "Corr": "Corr"}
USUALLY_RANDOM = ("x", "y", "z", "epsilon", "varepsilon", "xi")
DECLARING = frozenset({"draw", "random"})


def bodies_of(node: Node) -> list[Node]:
    """What an expectation, a variance, a covariance or a probability is taken of."""
    if (body := averaged(node)) is not None:
        return [body]
    if node.kind != "call":
        return []
    head, inside = node.children
    name = head.stem.text
    is_event = name in ("P", "Pr") and any(part.kind == "relation" for part in inside.walk())
    if is_event or (name in MOMENTS and (name != "V" or head.has_style("mathbb"))):
        return (inside.children[0] if inside.text in ("|", ";") else inside).arguments
    return []


def random_names(
    nodes: Sequence[Node], context: Context, survey: Survey, ranks: Ranks
) -> set[Node]:
    """Those said or customarily taken to be. That any other is not random is only a guess."""
    declared = {key for key, kinds in context.kinds.items() if kinds & DECLARING}

    def keys_in(body: Node, seen: frozenset[Node] = frozenset()) -> list[Node]:
        found = []
        for key in dict.fromkeys(map(survey.key, names_in(body))):
            values = [s.value for s in context.every("value", key) if not bodies_of(s.value)]
            is_open = values and key not in seen | declared and len(seen) < 4
            found += keys_in(values[0], seen | {key}) if is_open else [key]
        return [key for key in found if key in declared or may_be(key)]

    def may_be(key: Node) -> bool:
        is_fixed = key in survey.integers or key.text in ("e", "pi", "I")
        return not is_fixed and "constant" not in context.kinds.get(key, ())

    names = set(declared)
    # E[μ] does not make the mean of a law random.
    laws = (said.value for _, said in context if said.kind in ("draw", "mean", "variance"))
    parameters = {survey.key(name) for value in laws for name in names_in(value)}
    bodies = [keys_in(b) for node in nodes for b in bodies_of(node) if law_script(node) == EMPTY]
    given = (
        n.children[1].children[1] for n in nodes if bodies_of(n) and n.children[-1].text == "|"
    )
    bodies += [[survey.key(one)] for part in given for one in part.items() if one.is_capital]
    stems = {one.stem for one in declared}
    for key in {key for keys in bodies for key in keys} - parameters:
        is_derived = key.has_style("hat") or (key.kind != "letter" and key.stem in stems)
        is_plain = key.is_capital and len(key.stem.text) == 1 and ranks.ranks.get(key) != MATRIX
        names |= {key} if is_derived or is_plain else set()
    for keys in sorted(bodies, key=len):
        if names.isdisjoint(keys):
            usual = [key for key in keys if key.stem.text in USUALLY_RANDOM]
            names.update(usual or set(keys) - parameters)
    return names
