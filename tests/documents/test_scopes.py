"""How far a declaration, a definition and an assumption reach."""

import pytest

from tests.documents.pages import ACCEPTED, judged, last, verdicts

ASSUMED = "Let $x > 0$. Then $|x| = x$."
AGAIN = "$$|x| = x$$"


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("**Example.**", "**Theorem.** We have"),
        ("**Exercise 1.**", "**Exercise 2.**"),
        ("## Example\n\n", "## Discussion\n\n"),
        ("**Case 1.**", "**Case 2.**"),
        ("Base case:", "Inductive step:"),
        ("**Proof.**", "**Lemma 2.**"),
        ("**Beispiel.**", "**Satz.**"),
    ],
)
def test_a_part_ends_what_it_assumed(opening, closing):
    assert verdicts(f"{opening} {ASSUMED}\n\n{closing} {AGAIN}") == ["proved", "conditional"]


@pytest.mark.parametrize("mark", ["∎", r"$\blacksquare$", "QED"])
def test_a_proof_ends_at_its_mark(mark):
    assert verdicts(f"**Proof.** {ASSUMED} {mark}\n\n{AGAIN}") == ["proved", "conditional"]


@pytest.mark.parametrize("kind", ["example", "proof", "exercise"])
def test_an_environment_ends_what_it_assumed(kind):
    found = judged(rf"\begin{{{kind}}} {ASSUMED} \end{{{kind}}} {AGAIN}", "note.tex")
    assert [finding.verdict for finding in found] == ["proved", "conditional"]


def test_the_hypotheses_of_a_theorem_hold_in_its_proof():
    assert last(f"**Theorem.** Let $x > 0$. Then all is well.\n\n**Proof.** {AGAIN}") == "proved"


def test_a_declaration_does_not_reach_backwards():
    assert verdicts(f"{AGAIN}\n\nLet $x > 0$.") == ["conditional"]


def test_an_assumption_from_another_section_is_a_condition():
    [finding] = judged(f"## One\n\nLet $x > 0$.\n\n## Two\n\n{AGAIN}")
    assert (finding.verdict, finding.conditions) == ("conditional", ("x > 0 (line 3)",))


def test_an_assumption_holds_in_the_subsections():
    assert last(f"## One\n\nLet $x > 0$.\n\n### Within\n\n{AGAIN}") == "proved"


def test_a_definition_carries_into_later_sections():
    page = "## One\n\nLet $r = x^2$.\n\n## Two\n\n$$r x = x^%d$$"
    assert last(page % 3) == "proved"
    assert last(page % 4) not in ACCEPTED


def test_a_name_that_is_introduced_again_has_its_new_meaning():
    page = "Let $r = x^2$. Then $$r x = x^3$$ Now let $r = x^3$. Then $$r x = x^%d$$"
    assert verdicts(page % 4) == ["definition", "proved"] * 2
    assert last(page % 3) not in ACCEPTED


@pytest.mark.parametrize(
    ("old", "new", "step"),
    [
        ("Let $x > 0$.", "Now let $x = y - 1$.", AGAIN),
        ("Let $A$ be a symmetric matrix.", "Now let $A$ be any matrix.", "$$x^T A y = y^T A x$$"),
        (r"Let $X \sim N(0, 1)$.", r"Now let $X \sim N(1, 1)$.", "$$E[X] = 0$$"),
        (r"Let $n \in \mathbb N$.", r"Now let $n \in \mathbb R$.", r"$$\lfloor n \rfloor = n$$"),
    ],
)
def test_a_name_that_is_introduced_again_drops_what_was_known(old, new, step):
    assert last(f"{old} {step}") == "proved"
    assert last(f"{old} {new} {step}") != "proved"


def test_each_section_has_its_own_shapes():
    time = "## Time\n\nLet $t > 0$. $$\\sqrt{t^2} = t$$"
    targets = "## Targets\n\nLet $t, u \\in \\mathbb R^d$. $$t^T u = u^T t$$"
    assert verdicts(f"{time}\n\n{targets}") == ["proved"] * 2
    assert verdicts(f"{targets}\n\n{time}") == ["proved"] * 2
