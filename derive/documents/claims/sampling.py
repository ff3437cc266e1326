"""An expectation beside a mean over draws, as the claim that the mean is unbiased."""

from collections.abc import Iterator, Sequence

from derive.documents.names.densities import law_script
from derive.documents.names.forms import mean_under
from derive.documents.names.ranks import averaged
from derive.documents.names.sections import Names
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, index_of, made, mentions, with_children
from derive.documents.terms.frames import Frame

UNBIASED = "≈ means that the mean over the draws is an unbiased estimate"


def estimate_frames(trees: Sequence[Node], names: Names, at: int) -> list[Frame]:
    """Each summand becomes its expectation, which is right only where the side is linear in it."""
    for exact, sampled in (trees, trees[::-1]):
        means = [node for node in exact.walk() if averaged(node) is not None]
        for whole in _linear_sums(sampled) if means else ():
            index = index_of(whole.children[0])
            for draw in all_names(whole.children[1]):
                if names.survey.split(draw)[1] != [index] or not _is_alone(draw, whole, sampled):
                    continue
                said = names.context.latest("draw", names.survey.key(draw), at)
                variable, body = draw.children[0], whole.children[1]
                laws = (law_script(one) for one in means if mentions(one, variable))
                law = made("relation", "sim", variable, said.value) if said else next(laws, EMPTY)
                others = {one for one in names.spoken_of if one.stem.text in ("p", "q", "pi")}
                if law == EMPTY or not (said or others <= set(law.walk())):
                    continue  # the words may say that it is drawn from that other law
                mean = mean_under(law, body).replaced({draw: variable})
                new = sampled.replaced({whole: with_children(whole, whole.children[0], mean)})
                source = "" if said else f", if {spelled(draw)} is drawn as {spelled(variable)} is"
                return [Frame((exact, new), "=", words=UNBIASED + source)]
    return []


def _is_alone(draw: Node, whole: Node, side: Node) -> bool:
    """Whether the summand has no other use of the index, and the side none of the family."""
    others = [*all_names(side.replaced({whole: EMPTY})), *set(all_names(whole)) - {draw}]
    rest = whole.children[1].replaced({draw: EMPTY})
    is_apart = all(one.stem != draw.stem for one in others)
    return is_apart and not mentions(rest, index_of(whole.children[0]))


def _linear_sums(node: Node) -> Iterator[Node]:
    if (node.kind, node.text) == ("over", "sum"):
        yield node
    elif node.kind in ("sum", "signed", "product") or node.is_group:
        for child in node.children:
            yield from _linear_sums(child)
    elif node.kind == "fraction":
        yield from _linear_sums(node.children[0])
