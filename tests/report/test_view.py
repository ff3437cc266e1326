from dataclasses import replace

from derive import Chain, Derivation, define, named, real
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
    report = report_on(Derivation("d", "D", [Chain(x).eq(x)]))
    section = replace(report.sections[0], checks=mixed_report.sections[0].checks)
    assert report.passed
    assert replace(report, sections=(section,)).outcome == (
        "Failed: 1 of 1 step proved; 2 of 3 cross-checks passed."
    )


def test_a_step_short_of_proved_fails_the_run(mixed_result, mixed_report):
    assert not build_report([mixed_result], {}, mixed_report.settings).passed


def test_the_routes_at_one_point_share_a_row(mixed_report):
    good, bad = mixed_report.sections[0].tables[0].rows
    assert (str(good.sampled), str(good.precise), good.digits) == ("1.0012 ± 0.0019", "1", "50")
    assert not good.failures
    assert bad.failures == ("sampling gives nothing, the formula 3: NaN",)
