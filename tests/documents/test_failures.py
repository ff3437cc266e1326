"""What cannot be read or judged costs its own step, and never the document."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.documents.verdicts import document
from derive.results import Result, Verdict
from tests.documents.pages import findings, judged, verdicts


def test_an_unread_row_leaves_the_other_steps():
    assert verdicts("$$x + x = 2x = \\nonsense = 2x$$") == ["proved", "unread", "unread"]


def test_only_declared_shapes_can_be_said_not_to_fit():
    context = r"Let $A \in \mathbb{R}^{m \times k}$ and $b \in \mathbb{R}^m$. "
    [finding] = judged(context + "$$A b = b$$")
    assert (finding.verdict, finding.code) == ("unread", "shapes")
    assert verdicts("$$A^T A b = b$$") == ["unknown"]


def test_shapes_that_do_not_fit_leave_the_other_steps():
    context = r"Let $A \in \mathbb{R}^{m \times k}$ and $b \in \mathbb{R}^m$. "
    steps = "$$A b = b$$ $$(A^T b)^T = b^T A$$"
    assert verdicts(context + steps) == ["unread", "proved"]


@pytest.mark.parametrize("value", [r"\frac{1}{", r"\nonsense"])
def test_a_definition_that_cannot_be_read_is_reported(value):
    assert verdicts(f"$$a = {value}$$") == ["unread"]


PAGE = """# Sums

$$x + x = 2x$$

$$y + y + y = 3y$$

# Squares

$$(a + b)^2 = a^2 + b^2$$
"""
SPOILED = 5  # the line whose step fails


def fail_in_the_inquiry(monkeypatch):
    def inquire(step, real=document.inquire, **options):
        if step.entry.place(0).line == SPOILED:
            raise ZeroDivisionError
        return (yield from real(step, **options))

    monkeypatch.setattr(document, "inquire", inquire)


def fail_in_the_finding(monkeypatch):
    def finding(self, key, blank, real=document.Dependencies.finding):
        if blank.position.line == SPOILED:
            raise ZeroDivisionError
        return real(self, key, blank)

    monkeypatch.setattr(document.Dependencies, "finding", finding)


def fail_in_the_steps(monkeypatch):
    def steps_of(names, entry, real=document.steps_of):
        if entry.place(0).line == SPOILED:
            raise ZeroDivisionError
        return real(names, entry)

    monkeypatch.setattr(document, "steps_of", steps_of)


@pytest.mark.parametrize("spoil", [fail_in_the_steps, fail_in_the_inquiry, fail_in_the_finding])
def test_an_internal_failure_costs_one_step(monkeypatch, spoil):
    spoil(monkeypatch)
    found = findings(PAGE)
    assert [finding.verdict for finding in found] == ["proved", "unknown", "refuted"]
    assert found[1].code == "internal"
    assert "ZeroDivisionError" in found[1].reason


def test_a_failure_to_resolve_names_costs_one_section(monkeypatch):
    def names_of(self, own, real=document.Page.names_of):
        if any(entry.place(0).line == SPOILED for entry in own):
            raise ZeroDivisionError
        return real(self, own)

    monkeypatch.setattr(document.Page, "names_of", names_of)
    assert [finding.code for finding in findings(PAGE)] == ["internal", "internal", "false-step"]


ATOMS = r"x y i n X A I e d p q 1 0 0.25 \sigma \dots \infty \cdot \mathbf{x} \bar{x} x_i 1_n"
FORMS = [
    *("#+#", "#-#", "# #", "#/#", "#^{#}", "#_{#}", "#(#)", "#(#,#)", "#(#|#)", "(#)^T", "|#|"),
    *("#'", "#!", "[#]_{#}^{#}", "E[#]", "E_{#}[#]", "E[#|#]", "H(#)", "I(#;#)", "P(#<#)"),
    *(r"\sum_{#} #", r"\sum_{#=#}^{#} #", r"\prod_{# \in #} #", r"\int # d#", r"\int_{#}^{#} #"),
    *(r"\frac{d#}{d#}", r"\nabla_{#} #", r"\nabla #", r"\log #", r"\lim_{# \to #} #", r"\|#\|^2"),
    *(r"\mathcal{N}(#,#)", r"\mathcal{N}(#;#,#)", r"\mathrm{KL}(# \| #)", r"\mathrm{Var}(#)"),
    *(r"\begin{cases} # & # > # \end{cases}", r"\begin{pmatrix} # & # \end{pmatrix}", "#,#"),
]


@st.composite
def filled(draw, parts):
    first, *rest = draw(st.sampled_from(FORMS)).split("#")
    return first + "".join(f" {draw(parts)} {piece}" for piece in rest)


FORMULAS = st.recursive(st.sampled_from(ATOMS.split()), filled, max_leaves=8)
STATEMENTS = st.tuples(FORMULAS, st.sampled_from(["=", "=", ">", r"\sim", r"\in"]), FORMULAS)


@pytest.mark.slow
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(STATEMENTS, min_size=1, max_size=3), st.sampled_from(["", "Let"]))
def test_no_formula_makes_the_reader_fail(statements, lead):
    def undecided(questions):
        return [Result(one.claim, Verdict.UNKNOWN, "not asked") for one in questions]

    text = "\n\n".join(f"{lead} $${' '.join(parts)}$$" for parts in statements)
    found = findings(text, decide_all=undecided)
    assert not [finding.reason for finding in found if finding.code == "internal"]
