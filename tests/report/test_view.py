from dataclasses import replace

from derive import Chain, Derivation, Formula, Verdict, define, named, real
from derive.crosscheck import Check
from derive.report import html, latex
from derive.report.checks import Table
from derive.report.view import build_report

x, y = real("x"), real("y")
r = named("r", x + 1)


def theorems_of(report_on, *chains):
    return report_on(Derivation("d", "D", chains)).sections[0].theorems


def test_a_name_is_defined_once_and_after_those_that_it_uses(report_on):
    J = define("J", [y], r * y)
    first, second = theorems_of(report_on, Chain(J(2)).eq(x), Chain(J(3)).eq(x))
    assert [name.equation.text for name in first.introduced] == ["r = x + 1", "J(y) = r·y"]
    assert second.introduced == ()
    assert second.recalled == (((first.introduced[1].name,), "1.1"),)


def test_a_name_is_defined_again_whenever_its_meaning_changes(report_on):
    chains = [Chain(term).eq(x) for term in (r, named("r", x + 2), r)]
    meanings = [t.introduced[0].meaning.text for t in theorems_of(report_on, *chains)]
    assert meanings == ["x + 1", "x + 2", "x + 1"]


def test_a_statement_is_the_two_ends_unless_they_say_nothing(report_on):
    chains = Chain(x).le(r).lt(y), Chain(0).lt(r).le(1)
    assert [t.statement.text for t in theorems_of(report_on, *chains)] == ["x < y", "0 < r ≤ 1"]


def test_only_a_proved_chain_is_called_a_theorem(report_on, mixed_report):
    assert theorems_of(report_on, Chain(x).eq(x))[0].kind == "Theorem"
    assert mixed_report.sections[0].theorems[0].kind == "Claim"


def test_a_failed_check_fails_a_proved_derivation(report_on, mixed_report):
    derivation = Derivation("d", "D", [Chain(x).eq(x)])
    assert report_on(derivation).passed
    failed = report_on(derivation, checks={"d": mixed_report.checks})
    assert failed.outcome == "Failed: 1 of 1 step proved; 2 of 3 cross-checks passed."


def test_a_step_short_of_proved_fails_the_run(mixed_result, mixed_report):
    assert not build_report([mixed_result], {}, mixed_report.settings).passed


def test_the_routes_at_one_point_share_a_row(mixed_report):
    good, bad = mixed_report.sections[0].tables[0].rows
    assert (str(good.sampled), str(good.precise), good.digits) == ("1.0012 ± 0.0019", "1", "50")
    assert not good.failures
    assert bad.failures == ("sampling gives nothing, the formula 3: NaN",)


def citing_derivations():
    y = real("y")
    double = Chain(y + y, title="Doubling").eq(2 * y)
    slip = Chain(2 * y + 1, title="Counterexample: one more").gt(y + y, "why", using=[double])
    return Derivation("first", "First", [double]), Derivation("second", "Second", [slip])


def test_a_step_links_to_the_result_that_it_cites_in_another_derivation(report_on):
    report = report_on(*citing_derivations())
    assert report.sections[1].steps[0].cites == (("1.1", "Doubling"),)
    assert r"(by \hyperlink{theorem:1.1}{1.1}; " in latex.document(report)
    assert '(by <a href="#theorem-1.1" title="Doubling">1.1</a>; ' in html.document(report)


def test_a_cited_result_that_is_not_in_the_run_is_named(report_on):
    report = report_on(citing_derivations()[1])
    assert all("(by “Doubling”; " in form.document(report) for form in (latex, html))


def test_only_a_proved_counterexample_is_headed_as_one(report_on):
    (view,) = report_on(citing_derivations()[1]).sections[0].theorems
    assert (view.kind, view.heading) == ("Counterexample", "One more")
    unproved = replace(view, verdict=Verdict.UNKNOWN)
    assert (unproved.kind, unproved.heading) == ("Claim", "Counterexample: one more")


def test_a_table_keeps_one_typical_point_and_every_failure():
    def check(point, value, passed):
        return Check("f", (point,), "mpmath", "evaluation", passed, value, value, 0.0, digits=50)

    matrix = str([[0.125] * 3] * 4)
    checks = [check("0", "0.0", True), check(matrix, "1", True), check("2", "2", True)]
    formula = Formula("f", [real("y")], Chain(0))
    shown = Table(formula, "", [*checks, check("3", "3", False)])
    assert [row.point for row in shown.selected] == ["[4×3]", "3"]
    assert (len(shown.rows), shown.extent) == (4, "4 points")
    assert Table(formula, "", checks).extent == "3 points, each to 50 digits"
