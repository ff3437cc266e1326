"""An expectation beside a mean over draws, as the claim that the mean is unbiased."""

from collections.abc import Iterator, Sequence

from derive.documents.names.densities import law_script
from derive.documents.names.ranks import averaged
from derive.documents.names.sections import Names
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import (
    EMPTY,
    all_names,
    index_of,
    is_group,
    letter,
    made,
    mentions,
    replaced,
    stem,
    with_children,
)
from derive.documents.terms.frames import Frame

UNBIASED = "≈ means that the mean over the draws is an unbiased estimate"


def estimate_frames(trees: Sequence[Node], names: Names, at: int) -> list[Frame]:
    """Each summand becomes its expectation, which is right only where the side is linear in it."""
    for exact, sampled in (trees, trees[::-1]):
        means = [node for node in exact.walk() if averaged(node) is not None]
        for whole in _linear_sums(sampled) if means else ():
            index = index_of(whole.children[0])
            draws = [
                one for one in all_names(whole.children[1]) if names.survey.split(one)[1] == [index]
            ]
            for draw in draws:
                variable, said = (
                    draw.children[0],
                    names.context.latest("draw", names.survey.key(draw), at),
                )
                scripts = [law_script(one) for one in means if mentions(one, variable)]
                script = (
                    made("relation", "sim", variable, said.value)
                    if said
                    else next(iter(scripts), EMPTY)
                )
                rest = replaced(sampled, {whole: EMPTY})
                is_alone = all(stem(name) != stem(draw) for name in all_names(rest))
                is_alone &= all(one == draw for one in all_names(whole) if stem(one) == stem(draw))
                if (
                    script == EMPTY
                    or not is_alone
                    or mentions(replaced(whole.children[1], {draw: EMPTY}), index)
                ):
                    continue
                head = made(
                    "sub",
                    "",
                    Node("styled", "mathbb", (letter("E"),)),
                    replaced(script, {draw: variable}),
                )
                mean = made("call", "", head, replaced(whole.children[1], {draw: variable}))
                new = replaced(sampled, {whole: with_children(whole, whole.children[0], mean)})
                others = {one for one in names.spoken_of if stem(one).text in ("p", "q", "pi")}
                if not said and not all(one in script.walk() for one in others):
                    continue  # the words may say that it is drawn from that other law
                source = "" if said else f", if {spelled(draw)} is drawn as {spelled(variable)} is"
                return [Frame((exact, new), "=", words=UNBIASED + source)]
    return []


def _linear_sums(node: Node) -> Iterator[Node]:
    if (node.kind, node.text) == ("over", "sum"):
        yield node
    elif node.kind in ("sum", "signed", "product") or is_group(node):
        for child in node.children:
            yield from _linear_sums(child)
    elif node.kind == "fraction":
        yield from _linear_sums(node.children[0])
