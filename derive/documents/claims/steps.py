"""What kind of step each relation sign of a statement makes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.consequences import antecedents_of, is_slope, with_solution_named
from derive.documents.claims.optima import frames_of, optima_in
from derive.documents.claims.proportion import Leeway, leeway_marked, variables_of
from derive.documents.claims.sampling import estimate_frames
from derive.documents.findings import Finding
from derive.documents.names.context import Said
from derive.documents.names.roles import only_declares
from derive.documents.names.sections import Names
from derive.documents.outline import Entry
from derive.documents.prose import Hints
from derive.documents.prose.customs import Mention
from derive.documents.syntax.nodes import EMPTY, Node, UnreadError
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import EQUALITIES, all_names, nodes_in
from derive.documents.terms.frames import Frame, Framing
from derive.documents.terms.reading import Passage
from derive.results import Verdict

_MOST_ROWS = 3
_ORDERS = ("<", "<=", ">", ">=")
_OTHER_EQUALITY = re.compile(r"[!?]|(\\\w+\s*)?\{?\s*(d|D|L|law|dist\.?)\s*\}?|.*(=|\\to\b).*")


@dataclass(frozen=True, eq=False)
class Step:
    names: Names
    entry: Entry
    link: int
    span: int = 1  # 2 for the bridge over a row
    changed: tuple[Node, Node] | None = None  # other sides than those written

    @property
    def hints(self) -> Hints:
        return self.names.page.hints[self.at]

    @property
    def sign(self) -> str:
        signs = self.entry.signs[self.link : self.link + self.span]
        return next((sign for sign in signs if sign not in EQUALITIES), "=")

    @property
    def cited(self) -> tuple[str, ...]:
        return self.entry.statement.links[self.link].cited

    @property
    def trees(self) -> list[Node]:
        own = self.names.trees[self.entry][self.link : self.link + self.span + 1 : self.span]
        return list(self.changed or own)

    @property
    def at(self) -> int:
        return self.entry.index

    @property
    def is_opening(self) -> bool:
        return self.link == 0 and not self.entry.continues

    @property
    def is_slope(self) -> bool:
        """Whether its chain opens with a derivative."""
        return is_slope(self.names.trees[self.entry][0])

    @property
    def is_lone(self) -> bool:
        return self.is_opening and len(self.entry.signs) == 1

    @property
    def is_consequence(self) -> bool:
        return self.is_opening and self.hints.is_solved

    def is_unsure_of(self, said: Said) -> bool:
        """Whether words that derive does not understand may keep it from holding here."""
        is_result = said.role in ("claim", "solution") and said.entry.maths.is_display
        hints, at = self.names.page.hints[said.entry.index], self.entry.index
        is_hedged = hints.is_hedged and not is_result and not said.entry.index <= at < hints.clear
        return is_hedged and said.entry.sentence is not self.entry.sentence

    @cached_property
    def antecedents(self) -> list[Said]:
        found = antecedents_of(self.names, self.entry) if self.is_opening else []
        return with_solution_named(found, self.trees)

    def earlier_rows(self) -> list[Said]:
        """What its antecedents follow from in turn."""
        found = list(self.antecedents)
        for said in islice(found, _MOST_ROWS):
            found += antecedents_of(self.names, said.entry) if said.kind == "followed" else []
        return with_solution_named(found[len(self.antecedents) :], self.trees)

    @property
    def is_implied(self) -> bool:
        """Whether the page says what it follows from, so that it need be no identity."""
        return bool(self.antecedents) and self.hints.follows != "column"

    @property
    def has_optimum(self) -> bool:
        """One that has no value in the language of terms."""
        return not all(map(self.names.survey.is_over_an_index, optima_in(*self.trees)))

    @cached_property
    def liberty(self) -> str:
        """Why no counterexample refutes it, even if a small change would mend it."""
        if _OTHER_EQUALITY.fullmatch(mark := self.entry.statement.links[self.link].over.strip()):
            return f"its sign is marked {mark}"
        has_percent = any(node.text == "%" for node in self.trees[1].walk())
        if has_percent and "100" in self.entry.source(self.link):
            return "a percentage needs no factor of 100"
        first = self.names.trees[self.entry][0]
        opener, logs = next(iter(all_names(first)), EMPTY), nodes_in((first, self.trees[0]))
        is_log = opener.text in ("ell", "l") or any(n.text in ("log", "ln") for n in logs)
        if self.sign == "propto" and is_log:
            return "∝ between logarithms may drop a term; write = and + const"
        return self.hints.liberty

    @cached_property
    def mentions(self) -> list[Mention]:
        """The page's words on notation that it holds."""
        written = " ".join(self.entry.source(self.link + n) for n in (0, self.span))
        printed = " ".join(map(spelled, self.trees))
        return self.names.page.customs.about(self.entry, f"{written}\n{printed}")

    def attempts(self) -> Iterator[Attempt]:
        """Its plausible readings, the likeliest first, as yet without premises."""
        nodes = self.entry.operands[self.link : self.link + self.span + 1 : self.span]
        passage = Passage(self.names, self.at, self.changed or nodes)
        relation = self.sign if self.sign in _ORDERS else "="
        mark = leeway_marked(self.entry.statement.links[self.link :][: self.span], self.trees)
        leeways: list[Leeway | None] = [None] * (mark not in ("factor", "offset"))
        options = variables_of(self.names, self.entry) if mark else []
        for place, variables in enumerate(options):
            is_far = place > (self.link == 0) and not set(variables) < set(options[0])
            is_excuse = is_far or mark == "far"
            leeways.append(Leeway(mark == "factor", variables, is_excuse, bool(place)))
        framings = self._framings()
        for framing, frame in framings:
            offset = Leeway(False, frame.variables, fixed=frame.positive)
            leeway = offset if frame.is_up_to_offset else None
            framed = replace(passage, moving=frame.variables, framing=framing)
            with suppress(UnreadError):
                for reading in islice(framed.readings(), 2 if framings[2:] else None):
                    yield Attempt.bare(reading, frame.relation, leeway)
        for leeway in leeways:
            for reading in replace(passage, moving=leeway.variables if leeway else ()).readings():
                yield Attempt.bare(reading, relation, leeway)

    def _framings(self) -> list[tuple[Framing, Frame]]:
        def frames(trees: Sequence[Node]) -> list[Frame]:
            if self.sign == "approx":
                return estimate_frames(trees, self.names, self.at)
            found = frames_of(trees, self.sign) if self.sign in ("=", *_ORDERS) else []
            return [one for one in found if self.has_optimum or one.domain or not one.places]

        def framing(number: int, trees: Sequence[Node]) -> Frame | None:
            return next(iter(frames(trees)[number:]), None)

        return [(partial(framing, n), frame) for n, frame in enumerate(frames(self.trees))]


def steps_of(names: Names, entry: Entry) -> Iterator[tuple[int, Finding, Step | None]]:
    trees, hints = names.trees[entry], names.page.hints[entry.index]
    if entry.maths.is_declaration:  # written for derive alone, so it must not fail in silence
        for node in [node for node in trees if node.kind == "unread"][:1]:
            place, reason = entry.place(node.start), f"the declaration is ignored: {node.text}"
            finding = Finding(place, "unread", entry.index, code="notation", reason=reason)
            yield 0, replace(finding, fault=place), None
    for link, blank in () if only_declares(entry, trees, hints) else blanks_of(entry):
        role = names.page.roles.get((entry.index, link), "claim")
        is_read = all(tree.kind != "unread" for tree in trees[link : link + 2])
        if role in ("definition", "assumption") and is_read:
            yield link, replace(blank, verdict=role), None
        else:
            yield link, blank, Step(names, entry, link)


def blanks_of(entry: Entry) -> Iterator[tuple[int, Finding]]:
    for number, link in enumerate(entry.statement.links):
        if link.sign in (*EQUALITIES, *_ORDERS, "approx", "propto"):
            sides = entry.source(number), link.sign, entry.source(number + 1)
            yield number, Finding(entry.place(link.start), Verdict.UNKNOWN, entry.index, *sides)
