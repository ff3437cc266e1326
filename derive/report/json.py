"""results.json: the report for programs."""

import json
from dataclasses import asdict
from typing import Any

from derive.crosscheck.outcomes import Accuracy, Check
from derive.display.prose import finite
from derive.display.theorems import TheoremView
from derive.language.text import to_text
from derive.report.experiments import ExperimentView
from derive.report.rederivations import RederivationView
from derive.report.view import Report, Section
from derive.verdicts import Decision

FORMAT = 1


def document(report: Report) -> str:
    content = {
        "format": FORMAT,
        "passed": report.passed,
        **asdict(report.settings),
        "derivations": [_derivation(section) for section in report.sections],
        "lemmas": [asdict(lemma) for lemma in report.lemmas],
    }
    return json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def result_fields(result: Decision) -> dict[str, Any]:
    """A verdict and what comes with it. Symbols appear under their names."""
    fields: dict[str, Any] = {
        "claim": to_text(result.claim.formula),
        "verdict": result.verdict,
        "rules": result.rules,
        "lemmas": [lemma.name for lemma in result.lemmas],
    }
    if result.reason:
        fields["explanation"] = result.reason
    if result.conditions:
        fields["conditions"] = [to_text(condition) for condition in result.conditions]
    if witness := result.witness:
        point = {to_text(name): to_text(value) for name, value in witness.point}
        fields["witness"] = {"point": point, "lhs": witness.lhs, "rhs": witness.rhs}
    return fields


def _derivation(section: Section) -> dict[str, Any]:
    return {
        "name": section.name,
        "title": section.title,
        "verdict": section.verdict,
        "passed": section.passed,
        "theorems": [_theorem(theorem) for theorem in section.theorems],
        "steps": [
            {
                "theorem": theorem.number,
                "reason": step.reason,
                "using": [cited.number for cited in step.cites if cited.number],
                **result_fields(step.result),
            }
            for theorem in section.theorems
            for step in theorem.steps
        ],
        "checks": [check_fields(check) for check in section.checks],
        "sympy": [_rederivation(view) for view in section.attempts],
        "accuracy": [_accuracy(accuracy) for accuracy in section.accuracies],
        "remarks": section.remarks,
        "experiments": [_experiment(view) for view in section.experiments],
    }


def _rederivation(view: RederivationView) -> dict[str, Any]:
    fields = {
        "theorem": view.theorem,
        "formula": view.formula,
        "outcome": view.outcome,
        "operations": view.found.operations,
        "working": [list(map(to_text, line)) for line in view.found.working],
        "reason": view.reason,
    }
    return {key: value for key, value in fields.items() if value}


def _accuracy(accuracy: Accuracy) -> dict[str, Any]:
    fields = asdict(accuracy)
    by_dtype = {rounding.pop("dtype"): rounding for rounding in fields.pop("roundings")}
    return {key: value for key, value in (fields | by_dtype).items() if value != ""}


def _experiment(view: ExperimentView) -> dict[str, Any]:
    fields: dict[str, Any] = {"name": view.name, "title": view.title, "passed": not view.failure}
    if view.failure:
        fields["failure"] = view.failure
    if view.figure:
        fields |= {"picture": view.file, "caption": view.caption}
    quantities = [_present(asdict(quantity)) for quantity in view.outcome.quantities]
    return fields | {"quantities": {quantity.pop("name"): quantity for quantity in quantities}}


def _theorem(theorem: TheoremView) -> dict[str, Any]:
    return {
        "number": theorem.number,
        "kind": theorem.kind.lower(),
        "title": theorem.title,
        "verdict": theorem.verdict,
        "definitions": [name.equation.latex for name in theorem.notation],
        "hypotheses": [hypothesis.latex for hypothesis in theorem.hypotheses],
        "statement": theorem.statement.latex,
    }


def check_fields(check: Check) -> dict[str, Any]:
    return _present(asdict(check))


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        key: finite(value, lambda x: None) for key, value in fields.items() if value is not None
    }
