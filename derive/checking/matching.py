"""What became of each step of a file between two versions, judged by text and never by line."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

_ALIKE = 0.7  # a step that shares so much of its text is the same step, wherever it now stands
_NO_CLAIM = ("definition", "assumption")
_LAYOUT = re.compile(r"\s+|\\\\|&")


class Entry(NamedTuple):
    verdict: str
    lhs: str  # the whole row, if it could not be split
    relation: str
    rhs: str

    @property
    def text(self) -> tuple[str, str, str]:
        return squeezed(self.lhs), self.relation, squeezed(self.rhs)


def squeezed(text: str) -> str:
    return _LAYOUT.sub("", text)


def successors(old: Sequence[Entry], new: Sequence[Entry]) -> dict[int, list[int]]:
    """For each old step, the new steps that stand for it. A deleted step is left out."""
    versions = _Versions(old, new)
    versions.match_moved(lambda step: (step.verdict, step.text))
    versions.match_moved(lambda step: step.text)
    versions.match_split()
    versions.match_edited()
    return versions.found


class _Versions:
    def __init__(self, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        self.found: dict[int, list[int]] = {}
        self._gone, self._fresh = dict(enumerate(old)), dict(enumerate(new))
        self._rewritten: dict[int, range] = {}  # the new steps that stand where an old one stood
        before, after = ([step.text for step in steps] for steps in (old, new))
        for tag, *ends in SequenceMatcher(None, before, after).get_opcodes():
            olds, news = range(*ends[:2]), range(*ends[2:])
            if tag == "equal":
                for i, j in zip(olds, news, strict=True):
                    self._match(i, [j])
            else:
                self._rewritten |= dict.fromkeys(olds, news)

    def match_moved(self, key: Callable[[Entry], Hashable]) -> None:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for j, step in self._fresh.items():
            waiting[key(step)].append(j)
        for i, step in list(self._gone.items()):
            if same := waiting[key(step)]:
                self._match(i, [same.popleft()])

    def match_split(self) -> None:
        """A row put into a = c makes a = b and b = c, and both stand for it."""
        texts = {j: step.text for j, step in self._fresh.items()}
        for i, step in list(self._gone.items()):
            run: list[int] = []
            start, _, end = step.text
            for j in (j for j in self._rewritten[i] if j in self._fresh):
                lhs, _, rhs = texts[j]
                goes_on = run and lhs == texts[run[-1]][2]
                run = [*run, j] if goes_on else [j] if lhs == start else []
                if run and rhs == end:
                    self._match(i, run)
                    break

    def match_edited(self) -> None:
        """The most alike first. A claim that stands in another's place need not be alike at all."""
        fresh = {j: _pairs(step) for j, step in self._fresh.items()}
        candidates = []
        for i, step in self._gone.items():
            before = _pairs(step)
            for j, after in fresh.items():
                likeness = 2 * len(before & after) / (len(before) + len(after))
                is_in_place = j in self._rewritten[i]
                if likeness >= _ALIKE or (is_in_place and self._fresh[j].verdict not in _NO_CLAIM):
                    candidates.append((not is_in_place, -likeness, i, j))
        for *_, i, j in sorted(candidates):
            if i in self._gone and j in self._fresh:
                self._match(i, [j])

    def _match(self, i: int, news: list[int]) -> None:
        self.found[i] = news
        del self._gone[i]
        for j in news:
            del self._fresh[j]


def _pairs(step: Entry) -> set[tuple[str, str]]:
    return set(pairwise(["", *re.findall(r"\\[A-Za-z]+|.", "".join(step.text)), ""]))
