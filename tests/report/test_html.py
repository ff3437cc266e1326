from dataclasses import replace
from html.parser import HTMLParser

from derive.catalogue import CATALOGUE
from derive.display.mathml import to_mathml
from derive.report.html import document


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return {value for key, value in self.attributes if key == name}


def test_the_page_is_typeset_and_links_only_to_itself(report_on):
    page = Page(document(report_on(*CATALOGUE.values())))
    assert {"math", "mfrac", "munderover"} <= page.tags
    assert "\\" not in page.text
    assert not page.values("src") and "url(" not in page.text
    assert page.values("href") and page.values("href") <= {f"#{i}" for i in page.values("id")}


def test_failures_are_shown(mixed_report):
    text = Page(document(mixed_report)).text
    for expected in ("check failed", "Holds provided", "ran out of time", "0.223", "Not cross-"):
        assert expected in text
    assert "Failed: sampling gives nothing" in text


def test_markup_stays_text(report_on, markup_derivation):
    page = Page(document(report_on(markup_derivation)))
    assert "script" not in page.tags
    assert "<script>alert(1)</script>" in page.text
    assert "中文" in page.text


def test_fragments_stand_alone(mixed_result):
    chain = mixed_result.chains[0]
    for result in (mixed_result, chain, chain.steps[-1]):
        page = Page(result._repr_html_())
        assert "math" in page.tags and "body" not in page.tags
        assert "verdict refuted" in page.values("class")
        assert not page.values("id") and not page.values("href")


def test_a_derivation_that_is_not_proved_keeps_its_heading_and_remarks(mixed_result):
    derivation = replace(mixed_result.derivation, title="Mixed", remarks=["Mind the sign."])
    text = replace(mixed_result, derivation=derivation)._repr_html_()
    assert '<h3>Mixed: <span class="verdict refuted">' in text
    assert "Mind the sign." in text


def test_no_line_starts_with_the_comma_after_a_formula(report_on):
    page = document(report_on(CATALOGUE["gradient-variance"]))
    assert "</math>,</span> <" in page


def test_a_large_bracket_is_no_bare_base_and_a_name_hugs_its_argument():
    assert "<msup><mrow><mo" in to_mathml(r"\biggl(\frac{a}{b}\biggr)^2", True)
    assert '<mo lspace="0" rspace="0">tr</mo>' in to_mathml(r"\operatorname{tr}(A)", True)
