import random
import re
import threading
from pathlib import Path

import pytest

from derive import service
from derive.checking import documents, messages, readers
from derive.checking.rechecking import Rechecker, Superseded
from derive.documents.claims import consequences
from derive.documents.verdicts import fingerprints, revisions
from derive.engine.workers import WorkerError, pool

PAPER = r"""\newcommand{\sq}[1]{#1^2}
\section{Notation}
Define $f(x) = x^2 + 1$.
Let $s > 0$.
We have
\begin{equation} g = h + 1 \label{eq:g} \end{equation}
Define $c = (u + 1)^2 = u^2 + 2u + 1$.
\section{Squares}
Then
\begin{align}
f(y + 1) &= (y + 1)^2 + 1 \\
&= \sq{y} + 2y + 2 \\
&= y (y + 2) + 2
\end{align}
\section{Roots}
Hence $\sqrt{s^2} = s$.
\begin{theorem} If $t > 0$, then $|t| = t$. \end{theorem}
\begin{proof} We have $|t| = \sqrt{t^2} = t$. \end{proof}
\section{Citing}
\begin{equation} 2 g \overset{\eqref{eq:g}}{=} 2 h + 2 \label{eq:h} \end{equation}
So $c - 1 = u (u + 2)$.
\section{Further}
\begin{equation} 4 g \overset{\eqref{eq:h}}{=} 4 h + 4 \end{equation}
Also $\log e^v = v$ and $f(0) = 1$.
"""
SWAPS = [
    ("x^2 + 1$", "x^2 + 2$"),
    ("+ 2y + 2", "- 2y + 2"),
    (r"\sq{y}", "y^2"),
    ("$s > 0$", "$s < 0$"),
    ("Let $s", "For example, $s"),
    ("g = h + 1", "g := h + 1"),
    ("u^2 + 2u + 1", "u^2 + 3u + 1"),
    ("2 h + 2", "2 h + 3"),
    ("y (y + 2) + 2", r"y (y + \frac{2"),
    ("Define $f", "Perhaps $f"),
    ("If $t > 0$, then", "For all $t$,"),
    ("$.\nLet", "$. Let"),
    (r"\section{Roots}", "%Roots"),
    (r"\label{eq:g}", r"\label{eq:k}"),
    ("Then\n", "Up to a constant,\n"),
]
LINES = [
    "",
    "A remark in words.",
    "Let $s$ be any real number.",
    "Note that $w + w = 2 w$.",
    "Define $f(x) = x^2$.",
    "All logarithms are to base 2, as is $k$.",
    r"\section{More}",
    r"% derive: s > 0",
    r"% derive: ignore guess everywhere",
    r"% derive: skip",
]


def edited(text, chance):
    if chance.random() < 0.6:
        old, new = chance.choice(SWAPS)
        return text.replace(old, new, 1) if old in text else text.replace(new, old, 1)
    lines = text.split("\n")
    if (
        added := [n for n, line in enumerate(lines[:-1]) if line in LINES]
    ) and chance.random() < 0.4:
        del lines[chance.choice(added)]
    else:
        places = [n for n, line in enumerate(lines) if n and not re.match(r"&|f\(|\\end", line)]
        lines.insert(chance.choice(places), chance.choice(LINES))
    return "\n".join(lines)


def note_of(text):
    return readers.note_at(Path("paper.tex"), text=text)


def told(checked):
    return [(messages.fields(checked, one), one.chain, one.change) for one in checked.steps]


@pytest.fixture
def judged(monkeypatch):
    """The sections whose steps are inquired into."""
    sections, inquire = set(), revisions.inquired_into

    def recorded(steps, *rest):
        sections.update(step.entry.section for step in steps.values())
        return inquire(steps, *rest)

    monkeypatch.setattr(revisions, "inquired_into", recorded)
    return sections


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_recheck_equals_a_fresh_check(seed):
    chance, text, rechecker = random.Random(seed), PAPER, Rechecker()
    again = None
    for _ in range(16):
        again = rechecker.check(note_of(text), None, lambda part: None, again)
        assert told(again) == told(service.check_text(text, Path("paper.tex"))), text
        assert "internal" not in {step.code for step in again.steps}
        text = edited(text, chance)


def test_an_edit_has_only_the_sections_that_it_bears_on_judged(judged):
    rechecker = Rechecker()
    rechecker.check(note_of(PAPER))
    for old, new, sections in [
        ("+ 2y + 2", "- 2y + 2", {2}),
        (r"\section{Notation}", "\n\n\\section{Notation}", set()),
        ("x^2 + 1$", "x^2 + 2$", {1, 2, 5}),
    ]:
        judged.clear()
        text = PAPER.replace(old, new)
        assert told(rechecker.check(note_of(text))) == told(
            service.check_text(text, Path("paper.tex"))
        )
        assert judged == sections


def test_a_step_is_judged_again_when_a_claim_that_it_rests_on_changes_its_verdict():
    text = r"""\section{A} We have \begin{equation} u v = v + 1 \label{a} \end{equation}
    \section{B} \begin{equation} 2 u v \overset{\eqref{a}}{=} 2 v + 2 \label{b} \end{equation}
    \section{C} \begin{equation} 4 u v \overset{\eqref{b}}{=} 4 v + 4 \end{equation}"""
    rechecker, lasts = Rechecker(), []
    for version in (text, text.replace("v + 1", "v + 3")):
        again = rechecker.check(note_of(version))
        assert told(again) == told(service.check_text(version, Path("paper.tex")))
        lasts.append(again.steps[-1])
    assert (lasts[0].verdict, lasts[0].conditions) != (lasts[1].verdict, lasts[1].conditions)


def test_the_reader_looks_no_further_than_a_fingerprint():
    assert consequences._MOST_SEARCHED < fingerprints.FAR


def test_the_edited_section_comes_first_and_the_rest_keep_their_verdicts_meanwhile():
    rechecker, parts = Rechecker(), []
    before = rechecker.check(note_of(PAPER))
    after = rechecker.check(
        note_of(PAPER.replace("x^2 + 1$", "x^2 + 2$")), None, parts.append, before
    )
    assert [step.verdict for step in parts[0].steps] == [step.verdict for step in before.steps]
    assert parts[0].steps[0].rhs == "x^2 + 2"
    assert "refuted" in [step.verdict for step in after.steps]


def test_an_edited_row_is_shown_before_the_rest_of_its_section(monkeypatch):
    text = "$$(a + b)^2 = a^2 + 2ab + b^2$$\n\n$$(c + 1)^2 = c^2 + 2c + 1$$\n\n$$d + d = 2d$$"
    rechecker, events, inquire = Rechecker(), [], revisions.inquired_into
    before = rechecker.check(readers.note_at(Path("a.md"), text=text))
    monkeypatch.setattr(
        revisions,
        "inquired_into",
        lambda steps, *rest: events.append([*steps]) or inquire(steps, *rest),
    )
    note = readers.note_at(Path("a.md"), text=text.replace("+ 2c", "- 2c"))
    after = rechecker.check(note, None, events.append, before)
    assert events[0] == [(1, 0)] and events[2:] == [[(0, 0), (2, 0)]]
    assert told(events[1]) == told(after) and after.steps[1].verdict == "refuted"


def test_stale_work_ends_without_waiting_for_its_worker(monkeypatch):
    is_stale, may_answer, ask = threading.Event(), threading.Event(), documents.ask

    def slow(*words, **more):
        is_stale.set()
        may_answer.wait(120)
        raise WorkerError("it was stopped")

    monkeypatch.setattr(documents, "ask", slow)
    rechecker, note = Rechecker(), note_of("$$(x + 1)^2 = x^2 + 2x + 1$$")
    with pytest.raises(Superseded):
        rechecker.check(note, is_stale)
    may_answer.set()
    # Nor is a worker's failure remembered as a verdict.
    assert [step.verdict for step in rechecker.check(note).steps] == ["unknown"]
    monkeypatch.setattr(documents, "ask", ask)
    assert [step.verdict for step in rechecker.check(note).steps] == ["proved"]


def test_workers_stay_warm_between_checks():
    service.check_text("$$(x + 2)^2 = x^2 + 4x + 4$$", Path("a.md"))
    workers = set(pool._pool.workers)
    service.check_text("$$(x + 3)^2 = x^2 + 6x + 9$$", Path("a.md"))
    assert any(worker.is_alive for worker in workers & pool._pool.workers)
