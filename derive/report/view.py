"""The view model of a whole run, from which every format is written."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count, starmap

from derive.crosscheck.outcomes import Accuracy, Check, Outcome, Rederivation
from derive.display.definitions import notation
from derive.display.maths import Maths
from derive.display.prose import counted, printable
from derive.display.theorems import Sentence, StepView, TheoremView, explained, listing, numbering
from derive.evidence import Lemma
from derive.language.chains import Chain
from derive.report import rederivations
from derive.report.accuracy import METHOD, AccuracyRow, accuracy_row
from derive.report.checks import Table, table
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


@dataclass(frozen=True)
class Section:
    """One derivation."""

    number: int
    name: str
    title: str
    motivation: str
    verdict: Verdict
    main: str  # the number of the main theorem
    headline: Sentence  # the main statement, with the names in its last line defined
    theorems: tuple[TheoremView, ...]
    tables: tuple[Table, ...]
    checks: tuple[Check, ...]
    references: tuple[str, ...]
    remarks: tuple[str, ...]
    experiments: tuple[ExperimentView, ...]
    accuracies: tuple[Accuracy, ...]
    attempts: tuple[RederivationView, ...]  # SymPy's; those with an outcome are among `checks`

    @property
    def rederived(self) -> list[RederivationView]:
        return [view for view in self.attempts if view.outcome != "could not"]

    @property
    def excuses(self) -> list[tuple[str, list[RederivationView]]]:
        """Those that SymPy could not derive, by reason."""
        left = [view for view in self.attempts if view.outcome == "could not"]
        return list({x.reason: [y for y in left if y.reason == x.reason] for x in left}.items())

    @property
    def sympy_derived(self) -> int:
        return sum(view.outcome == "derived" for view in self.attempts)

    @property
    def accuracy_rows(self) -> list[AccuracyRow]:
        return list(map(accuracy_row, self.accuracies))

    @property
    def steps(self) -> list[StepView]:
        return [step for theorem in self.theorems for step in theorem.steps]

    @property
    def tally(self) -> str:
        """What it holds, for the contents."""
        kinds = Counter(theorem.kind.lower() for theorem in self.theorems)
        kinds["experiment"] = len(self.experiments)
        return ", ".join(counted(number, kind) for kind, number in kinds.items() if number)

    @property
    def steps_proved(self) -> int:
        return sum(step.verdict is Verdict.PROVED for step in self.steps)

    @property
    def checks_passed(self) -> int:
        return sum(check.passed for check in self.checks)

    @property
    def checks_failed(self) -> int:
        return len(self.checks) - self.checks_passed

    @property
    def experiments_failed(self) -> int:
        return sum(bool(experiment.failure) for experiment in self.experiments)

    @property
    def passed(self) -> bool:
        has_failed = self.checks_failed or self.experiments_failed
        return self.verdict is Verdict.PROVED and not has_failed


@dataclass(frozen=True)
class Report:
    sections: tuple[Section, ...]
    settings: Settings
    lemmas: tuple[Lemma, ...]  # those used, in order of first use
    references: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return all(section.passed for section in self.sections)

    @property
    def outcome(self) -> str:
        steps = sum(len(section.steps) for section in self.sections)
        proved = sum(section.steps_proved for section in self.sections)
        summary = f"{proved} of {counted(steps, 'step')} proved; {self.checks_outcome}."
        return summary if self.passed else f"Failed: {summary}"

    @property
    def checks_outcome(self) -> str:
        checks = sum(len(section.checks) for section in self.sections)
        passed = sum(section.checks_passed for section in self.sections)
        checked = f"{passed} of {counted(checks, 'cross-check')} passed"
        checked = checked if checks else "nothing was cross-checked"
        if attempts := sum(len(section.attempts) for section in self.sections):
            derived = sum(section.sympy_derived for section in self.sections)
            checked += f"; SymPy derived {derived} of {counted(attempts, 'result')}"
        failed = sum(section.experiments_failed for section in self.sections)
        return f"{checked}; {counted(failed, 'experiment')} failed" if failed else checked

    @property
    def pictures(self) -> dict[str, bytes]:
        """The files that the LaTeX includes."""
        views = [view for section in self.sections for view in section.experiments]
        return {view.file: view.outcome.picture.pdf for view in views if view.outcome.picture}

    @property
    def legend(self) -> list[tuple[Verdict, str]]:
        """The meaning of each verdict that occurs."""
        used = {step.verdict for section in self.sections for step in section.steps}
        return [(verdict, meaning) for verdict, meaning in MEANINGS.items() if verdict in used]

    @property
    def rules(self) -> dict[str, str]:
        return explained(theorem for section in self.sections for theorem in section.theorems)

    def citations(self, section: Section) -> list[int]:
        """The numbers of a section's references in the bibliography."""
        return sorted({self.references.index(reference) + 1 for reference in section.references})

    def lemma_numbers(self, step: StepView) -> list[int]:
        return sorted({self.lemmas.index(lemma) + 1 for lemma in step.result.lemmas})

    def uses(self, lemma: Lemma) -> list[str]:
        """The numbers of the theorems whose proofs rest on it."""
        return [
            t.number for section in self.sections for t in section.theorems if lemma in t.lemmas
        ]

    @property
    def accuracy_method(self) -> str:
        """How to read the tables of accuracy, if there are any."""
        return METHOD if any(section.accuracies for section in self.sections) else ""

    @property
    def sympy_method(self) -> str:
        """How to read SymPy's derivations, if there are any."""
        return rederivations.METHOD if any(section.attempts for section in self.sections) else ""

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

    def section(number: int, result: DerivationResult) -> Section:
        derivation, name = result.derivation, result.derivation.name
        views, checked = result.view(f"{number}.", numbers).theorems, checks.get(name, ())
        by_chain = {one.chain: view for one, view in zip(result.chains, views, strict=True)}
        own: dict[Chain | None, str] = {chain: view.number for chain, view in by_chain.items()}
        main = derivation.headline if derivation.headline in own else next(iter(own), None)
        attempts = [RederivationView(own.get(one.chain, ""), one) for one in by_sympy.get(name, ())]
        performed = enumerate(zip(derivation.experiments, outcomes.get(name, ()), strict=False), 1)
        return Section(
            number=number,
            name=printable(name),
            title=printable(derivation.title or name),
            motivation=printable(derivation.motivation),
            verdict=result.verdict,
            main=own.get(main, ""),
            headline=_headline(main, by_chain[main]) if main is not None else (),
            theorems=views,
            tables=tuple(table(f, own.get(f.chain, ""), checked) for f in derivation.formulas),
            checks=(*checked, *(view.check for view in attempts if view.outcome != "could not")),
            attempts=tuple(attempts),
            accuracies=tuple(accuracies.get(name, ())),
            references=tuple(map(printable, derivation.references)),
            remarks=tuple(map(printable, derivation.remarks)),
            experiments=tuple(
                ExperimentView.of(one, seen, f"{number}.{n}", next(figures) if seen.picture else 0)
                for n, (one, seen) in performed
            ),
        )

    sections = tuple(starmap(section, numbered))
    lemmas = dict.fromkeys(x for s in sections for theorem in s.theorems for x in theorem.lemmas)
    references = dict.fromkeys(x for s in sections for x in s.references)
    return Report(sections, settings, tuple(lemmas), tuple(references))


def _headline(chain: Chain, view: TheoremView) -> Sentence:
    names = [name.equation for name in notation([chain.end], deep=False)]
    if not names or sum(part.width for part in (view.statement, *names)) > _LONGEST_HEADLINE:
        return (view.statement,)
    return (view.statement, ", where ", *listing(names))
