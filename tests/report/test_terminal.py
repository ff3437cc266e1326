from rich.console import Console

from derive.report.terminal import summarise


def test_a_result_alone_is_brief(mixed_result):
    assert repr(mixed_result.chains[0].steps[-1]).splitlines() == [
        "refuted: log(r) < -r",
        "  let r = x² + 1",
        "  given σ > 0",
        "  False at x = 1/2: the left side is 0.223 and the right side is -5/4.",
    ]


def test_a_chain_and_a_derivation_show_every_step(mixed_result):
    for result in (mixed_result, mixed_result.chains[0]):
        text = repr(result)
        assert "let z ~ q = N(x, σ²)" in text
        assert "conditional: cancel\n        Holds provided x > 0." in text
        assert "ran out of time" in text
        assert "lemmas: tangent bound" in text


def summary_of(report):
    console = Console(width=200, force_terminal=False)
    with console.capture() as captured:
        summarise(console, report)
    return captured.get()


def test_the_summary_names_what_failed(mixed_report):
    text = summary_of(mixed_report)
    assert "mixed, Mixed, step 5: refuted" in text
    assert "mixed, mean(3, 4): failed" in text
    assert "step 1" not in text


def test_markup_stays_text(report_on, markup_derivation):
    assert "[red]" in summary_of(report_on(markup_derivation))
