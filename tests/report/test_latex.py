import shutil
from dataclasses import replace

import pytest

from derive import Chain, Derivation, Function, Limit, Piecewise, exp, indexed, integer, real, sqrt
from derive.catalogue import CATALOGUE
from derive.language.functions import binomial, digamma, factorial, floor
from derive.language.terms import Term, product, total
from derive.report.latex import document
from derive.report.pdf import PdfError, compile_pdf

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def build(report):
    content, log = compile_pdf(document(report))
    assert content.startswith(b"%PDF")
    assert "Overfull" not in log
    assert "undefined" not in log
    return content


def test_failures_are_shown(mixed_report):
    source = document(mixed_report)
    for expected in ("Claim 1.1", "check failed", "Holds provided $x > 0$", "ran out of time"):
        assert expected in source
    assert r"False at $x = \frac{1}{2}$: the left side is 0.223" in source
    assert "Failed: sampling gives nothing" in source


def test_markup_stays_text(report_on, markup_derivation):
    source = document(report_on(markup_derivation))
    assert r"\input" not in source and r"\write" not in source and "\x1b" not in source
    assert r"\textbackslash{}input\{other\}" in source
    assert "σ² ∇ é 中文" in source


@pytest.mark.slow
@needs_tex
def test_the_catalogue_builds_within_the_margins(report_on):
    build(report_on(*CATALOGUE.values()))


@needs_tex
def test_the_same_report_gives_the_same_pdf(mixed_report):
    assert build(mixed_report) == build(mixed_report)


@needs_tex
def test_any_prose_builds(report_on, markup_derivation):
    blocks = (*range(0x600), *range(0x1E00, 0x2800), 0xD800, 0xFB01, 0xFEFF, 0x1F600, 0x1D53C)
    prose = " ".join(map(chr, blocks)) + " " + "w" * 300 + " " + "中" * 300
    build(report_on(replace(markup_derivation, motivation=prose)))


@needs_tex
def test_long_and_unusual_formulas_build_within_the_margins(report_on):
    x, n = real("x"), integer("n")
    long = total([k * x**k / (k + 1) for k in range(1, 30)])
    slope = Function("g", "g^2")(x)
    lines = [
        *(long, x * long, long / long, sqrt(long), exp(long), x**long, abs(long)),
        product([real(f"w{k}") for k in range(70)]),
        Piecewise((long, x > 0), (0, True)),
        real("w" * 120) + 10**59,
        indexed("m", r"\hat{m}_1")[n] ** 2 + real("中é") + real("a b'") + real("_") + real(""),
        Term("apply", slope.args, replace(slope.data, orders=(2,))),
        floor(x / 2) + binomial(n, 2) + digamma(x) + factorial(n) + Limit(x, x, 0, "+") + 1e-30,
    ]
    chains = [Chain(line, given=[line > 0]).eq(line, "again").eq(x) for line in lines]
    build(report_on(Derivation("long", "Long", chains)))


def test_without_tex_the_error_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PdfError, match="texlive-latex-recommended"):
        compile_pdf("")


@needs_tex
def test_a_failed_build_gives_its_cause():
    with pytest.raises(PdfError, match="Undefined control sequence"):
        compile_pdf(r"\nonesuch")
