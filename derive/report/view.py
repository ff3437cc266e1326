"""The view model of a whole run, from which every format is written."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from derive.crosscheck.outcomes import Accuracy, Check, Outcome, Rederivation
from derive.display.definitions import notation
from derive.display.maths import Maths
from derive.display.prose import counted, printable
from derive.display.theorems import Sentence, StepView, TheoremView, explained, listing, numbering
from derive.evidence import Lemma
from derive.language.chains import Chain
from derive.report import rederivations
from derive.report.accuracy import METHOD, AccuracyRow
from derive.report.checks import Table
from derive.report.experiments import ExperimentView
from derive.report.rederivations import RederivationView
from derive.results import DerivationResult, Verdict

MEANINGS = {
    Verdict.PROVED: "the kernel accepted an exact argument for every allowed value",
    Verdict.CONDITIONAL: "proved, but only under conditions that the hypotheses do not imply",
    Verdict.TESTED: "not proved, although the sides agreed at every probe",
    Verdict.UNKNOWN: "neither proved nor refuted",
    Verdict.REFUTED: "false at an allowed point, or with a side that is defined nowhere",
}
_LONGEST_HEADLINE = 100  # characters, about two lines of the summary


@dataclass(frozen=True)
class Settings:
    """How the cross-checks were run."""

    seed: int
    samples: int
    digits: int
    false_alarm_rate: float


class Section:
    """One derivation. `numbers` are those of the run's chains; `figures` numbers its pictures."""

    def __init__(
        self,
        number: int,
        result: DerivationResult,
        numbers: Mapping[Chain, str],
        figures: Iterator[int],
        checks: Sequence[Check],
        outcomes: Sequence[Outcome],
        accuracies: Sequence[Accuracy],
        by_sympy: Sequence[Rederivation],
    ) -> None:
        derivation = result.derivation
        self.number, self.verdict = number, result.verdict
        self.name = printable(derivation.name)
        self.title = printable(derivation.title or derivation.name)
        self.motivation = printable(derivation.motivation)
        self.references = list(map(printable, derivation.references))
        self.remarks = list(map(printable, derivation.remarks))

        self.theorems = result.view(f"{number}.", numbers).theorems
        self.steps = [step for theorem in self.theorems for step in theorem.steps]
        self.steps_proved = sum(step.verdict is Verdict.PROVED for step in self.steps)
        views = {one.chain: view for one, view in zip(result.chains, self.theorems, strict=True)}
        own: dict[Chain | None, str] = {chain: view.number for chain, view in views.items()}
        main = derivation.headline if derivation.headline in own else next(iter(own), None)
        self.main = own.get(main, "")  # the number of the main theorem
        self.headline = _headline(main, views[main]) if main is not None else ()

        self.attempts = [RederivationView(one, own.get(one.chain, "")) for one in by_sympy]
        self.rederived = [view for view in self.attempts if view.outcome != "could not"]
        self.sympy_derived = sum(view.outcome == "derived" for view in self.attempts)

        self.tables = [Table(f, own.get(f.chain, ""), checks) for f in derivation.formulas]
        self.checks = [*checks, *(view.check for view in self.rederived)]
        self.checks_passed = sum(check.passed for check in self.checks)
        self.checks_failed = len(self.checks) - self.checks_passed
        self.accuracies, self.accuracy_rows = accuracies, list(map(AccuracyRow, accuracies))

        self.experiments = [
            ExperimentView(one, seen, f"{number}.{n}", next(figures) if seen.picture else 0)
            for n, (one, seen) in enumerate(zip(derivation.experiments, outcomes, strict=False), 1)
        ]
        self.experiments_failed = sum(bool(view.failure) for view in self.experiments)

    @property
    def excuses(self) -> list[tuple[str, list[RederivationView]]]:
        """Those that SymPy could not derive, by reason."""
        left = [view for view in self.attempts if view.outcome == "could not"]
        return list({x.reason: [y for y in left if y.reason == x.reason] for x in left}.items())

    @property
    def tally(self) -> str:
        """What it holds, for the contents."""
        kinds = Counter(theorem.kind.lower() for theorem in self.theorems)
        kinds["experiment"] = len(self.experiments)
        return ", ".join(counted(number, kind) for kind, number in kinds.items() if number)

    @property
    def passed(self) -> bool:
        has_failed = self.checks_failed or self.experiments_failed
        return self.verdict is Verdict.PROVED and not has_failed


class Report:
    def __init__(self, sections: Sequence[Section], settings: Settings) -> None:
        self.sections, self.settings = sections, settings
        self.passed = all(section.passed for section in sections)
        self.theorems = [theorem for section in sections for theorem in section.theorems]
        self.steps = [step for section in sections for step in section.steps]
        self.checks = [check for section in sections for check in section.checks]
        self.attempts = [view for section in sections for view in section.attempts]
        self.experiments = [view for section in sections for view in section.experiments]
        self.rules = explained(self.theorems)
        # Those used, in order of first use.
        self.lemmas = list(dict.fromkeys(x for theorem in self.theorems for x in theorem.lemmas))
        self.references = list(dict.fromkeys(x for one in sections for x in one.references))
        # How to read the tables of accuracy and SymPy's derivations, if there are any.
        self.accuracy_method = METHOD if any(section.accuracies for section in sections) else ""
        self.sympy_method = rederivations.METHOD if self.attempts else ""

    @property
    def outcome(self) -> str:
        proved = sum(section.steps_proved for section in self.sections)
        summary = f"{proved} of {counted(len(self.steps), 'step')} proved; {self.checks_outcome}."
        return summary if self.passed else f"Failed: {summary}"

    @property
    def checks_outcome(self) -> str:
        passed = sum(section.checks_passed for section in self.sections)
        checked = f"{passed} of {counted(len(self.checks), 'cross-check')} passed"
        checked = checked if self.checks else "nothing was cross-checked"
        if self.attempts:
            derived = sum(section.sympy_derived for section in self.sections)
            checked += f"; SymPy derived {derived} of {counted(len(self.attempts), 'result')}"
        failed = sum(section.experiments_failed for section in self.sections)
        return f"{checked}; {counted(failed, 'experiment')} failed" if failed else checked

    @property
    def pictures(self) -> dict[str, bytes]:
        """The files that the LaTeX includes."""
        return {x.file: x.outcome.picture.pdf for x in self.experiments if x.outcome.picture}

    @property
    def legend(self) -> list[tuple[Verdict, str]]:
        """The meaning of each verdict that occurs."""
        used = {step.verdict for step in self.steps}
        return [(verdict, meaning) for verdict, meaning in MEANINGS.items() if verdict in used]

    def citations(self, section: Section) -> list[int]:
        """The numbers of a section's references in the bibliography."""
        return sorted({self.references.index(reference) + 1 for reference in section.references})

    def lemma_numbers(self, step: StepView) -> list[int]:
        return sorted({self.lemmas.index(lemma) + 1 for lemma in step.result.lemmas})

    def uses(self, lemma: Lemma) -> list[str]:
        """The numbers of the theorems whose proofs rest on it."""
        return [theorem.number for theorem in self.theorems if lemma in theorem.lemmas]

    @property
    def method(self) -> Sentence:
        """How to read the tables of cross-checks, if there are any."""
        settings = self.settings
        if not any(table.rows for section in self.sections for table in section.tables):
            return ()
        return (
            "Proved formulas are emitted as code and cross-checked by routes that know nothing of "
            f"the proofs. Monte Carlo averages the defining expectation over {settings.samples:,} "
            f"samples or more (seed {settings.seed}) and is judged by its standard error, with the "
            "false-alarm rate of the whole run set beforehand to ",
            Maths.number(settings.false_alarm_rate, 2),
            "; “detects” is the smallest error in the formula that would have failed the check. "
            f"The mpmath route works to {settings.digits} digits, by quadrature or evaluation of "
            "the definition, or by a search of the original objective; “digits” counts those "
            "that agree. A table shows one point of each formula, and any that failed; "
            "results.json has them all. Every entry of a vector or matrix is checked, and the "
            "largest is shown.",
        )


def build_report(
    results: Sequence[DerivationResult],
    checks: Mapping[str, Sequence[Check]],
    settings: Settings,
    outcomes: Mapping[str, Sequence[Outcome]] = {},
    accuracies: Mapping[str, Sequence[Accuracy]] = {},
    by_sympy: Mapping[str, Sequence[Rederivation]] = {},
) -> Report:
    """What was found is keyed by derivation."""
    figures, numbered = count(1), list(enumerate(results, start=1))
    numbers: dict[Chain, str] = {}
    for number, result in numbered:
        numbers = numbering((one.chain for one in result.chains), f"{number}.") | numbers
    sections = []
    for number, result in numbered:
        name = result.derivation.name
        found = checks.get(name, ()), outcomes.get(name, ()), accuracies.get(name, ())
        sections.append(Section(number, result, numbers, figures, *found, by_sympy.get(name, ())))
    return Report(sections, settings)


def _headline(chain: Chain, view: TheoremView) -> Sentence:
    """The main statement, with the names in its last line defined."""
    names = [name.equation for name in notation([chain.end], deep=False)]
    if not names or sum(part.width for part in (view.statement, *names)) > _LONGEST_HEADLINE:
        return (view.statement,)
    return (view.statement, ", where ", *listing(names))
