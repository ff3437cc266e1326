"""The order of an audit: find how to call the function, and then ask each question in turn."""

import math
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from derive.auditing import estimators, sampling
from derive.auditing.calling import Subject, attempt, discover, narrowed, tied, weighted
from derive.auditing.comparing import Comparison
from derive.auditing.extent import Edge, check_extent, clamps, edges_of
from derive.auditing.findings import SEVERITIES, Audit, DeadEndError, Finding, listed
from derive.auditing.gradients import Gradients, gradients_of
from derive.auditing.libraries import LIBRARIES, as_floats
from derive.auditing.loading import attribute, imported
from derive.auditing.masks import check_masks
from derive.auditing.methods import Prepared, prepared
from derive.auditing.options import Options, require_among
from derive.auditing.pairing import Pairs
from derive.auditing.points import Points
from derive.auditing.precision import Scan
from derive.auditing.reductions import check_reductions
from derive.auditing.reference import Point, Reference
from derive.auditing.signatures import Binding, UnmatchedError, reading, reordering, restated
from derive.auditing.sizes import check_axes, check_vectors
from derive.auditing.targets import Target, is_on_page, target_of
from derive.auditing.values import check_values
from derive.errors import InputError
from derive.language.claims import as_assumptions
from derive.language.terms import Operand, Term

_ORDER = ("overflow", "exception", "cancellation", "precision", "negative")
# A test suite audits many functions against one formula, whose true values stay the same.
_reference, _points = lru_cache(maxsize=16)(Reference), lru_cache(maxsize=16)(Points)


def run(function: Any, against: Any, given: Iterable[Operand | str], options: Options) -> Audit:
    with ExitStack() as stack:
        label, owner = function if isinstance(function, str) else _label(function), None
        if isinstance(function, str):
            module, name = stack.enter_context(imported(function))
            function = attribute(module, name)
            owner = attribute(module, name.rpartition(".")[0]) if "." in name else None
        with _undisturbed():
            ready = prepared(function, owner, label, options.settings)
        binding = _fitted(_targets(ready, against, given), ready, options)
        for name in options.constants:
            require_among("parameter", name, binding.names)
        with _undisturbed():
            audit = _by_name_or_not(binding, options)
    target = binding.pairs.target
    findings = [*target.findings, *audit.findings]
    if target.verdict == "refuted" and not audit.errors:
        findings.append(Finding("note", "equation", "The code is that equation as written."))
    order = "" if target.is_written else reordering(binding)
    notes = ready.note, binding.pairs.note, order, binding.output.note
    findings += [Finding("note", "arguments", note) for note in notes if note]
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return replace(audit, findings=tuple(findings))


def _targets(ready: Prepared, against: Any, given: Iterable[Any]) -> Iterable[Target]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str | Term)
    given = list(given) if is_several else [given]
    texts, facts = ([x for x in given if isinstance(x, str) == side] for side in (True, False))
    if against is not None and not is_on_page(against):
        if texts:
            raise InputError("only a document or a docstring takes a declaration in TeX")
        return [target_of(against, facts)]
    from derive.auditing import page_targets  # the reader takes long to load

    if against is None:
        return page_targets.from_docstring(ready, texts, as_assumptions(facts))
    return [page_targets.from_document(against, texts, as_assumptions(facts))]


def _fitted(targets: Iterable[Target], ready: Prepared, options: Options) -> Binding:
    """The first whose names fit. The function's values play no part in the choice."""
    errors = []
    for target in targets:
        try:
            return Binding(ready, Pairs(target, ready, options.mapping), options.output)
        except InputError as error:
            errors.append(error)
    raise next((x for x in errors if isinstance(x, UnmatchedError)), errors[0])


def _label(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


@contextmanager
def _undisturbed() -> Iterator[None]:
    """The function is called thousands of times, so what it prints or warns of is dropped."""
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        sampling.own_seeds(),
    ):
        yield


def _by_name_or_not(binding: Binding, options: Options) -> Audit:
    """A name such as log_sigma is believed, unless the function is right only without that."""

    def audited(convert: bool) -> Audit:
        held = binding.held if convert else binding.wanted
        held = [own or theirs for own, theirs in zip(held, binding.wanted, strict=True)]
        reference = _reference(restated(binding, convert))
        template = Subject(binding, reference, LIBRARIES["numpy"], "float64", ())
        try:
            audit = _audited(template, held, options)
        except DeadEndError as error:
            audit = replace(_audit_of(template, [], [error.finding]), library=None)
        note = reading(binding, convert)
        notes = [Finding("note", "arguments", note)] if note else []
        return replace(audit, findings=(*audit.findings, *notes))

    named = audited(convert=True)
    if not named.errors or not binding.converted or (plain := audited(convert=False)).errors:
        return named
    misnamed = [
        Finding(
            "warning",
            "convention",
            f"It takes {binding.names[i]} for {binding.wanted[i]}, though the name says "
            f"{binding.held[i]}. It is right only if its callers pass {binding.wanted[i]}.",
        )
        for i in binding.converted
    ]
    return replace(plain, findings=(*misnamed, *plain.findings))


def _audited(template: Subject, held: Sequence[str | None], options: Options) -> Audit:
    points = _points(template.reference)
    libraries = options.libraries(template.binding.ready.function)
    if template.binding.source is not None:
        sampler = sampling.find_sampler(template, libraries, points.generic[0], options.shape)
        if not sampling.ignores_source(sampler, points):
            return _estimator(sampler, points, options)
        template = replace(template, binding=copy(template.binding))
        template.binding.source = None
        libraries = [sampler.subject.library]
    highest = max(points.generic, key=lambda point: min(point, default=0))
    trials = [points.ordinary[0], *points.generic[:2], highest]
    subject = discover(template, libraries, trials, options.shape)
    if sampling.is_random(subject, points):
        shape = subject.shape if math.prod(subject.shape) > 1 else options.shape
        sampler = sampling.find_sampler(template, [subject.library], points.generic[0], shape)
        return _estimator(sampler, points, replace(options, shape=shape))
    if options.shape is None:
        subject = tied(subject, points.generic[0])
    is_fixed = options.shape is not None or math.prod(subject.shape) > 1
    comparison = Comparison(narrowed(weighted(subject, points.generic), points.generic), points)
    findings = check_values(comparison, held)
    about_axes, reductions = check_reductions(comparison, subject.shape if is_fixed else None)
    dtypes, about_dtypes = [subject.dtype], list[Finding]()
    if not _has_error(findings):
        edges = edges_of(comparison)
        findings += check_extent(comparison, edges)
        if not _has_error(findings):
            result = subject.at(points.generic[0])
            gradients = gradients_of(comparison.subject, points, result, options.constants)
            dtypes, about_dtypes = _in_each_dtype(comparison, edges, gradients, options)
            findings += check_vectors(comparison)
            if reductions and options.shape is None:
                sound = [] if any(x.kind == "gradient" for x in about_dtypes) else gradients
                findings += check_axes(comparison, reductions[0], is_fixed, sound)
    elif findings[-1].kind == "value":
        findings = _clamped(comparison) or findings
    findings += [*about_axes, *_mutation(subject, points.generic[0]), *about_dtypes]
    return replace(_audit_of(subject, dtypes, findings), reductions=tuple(reductions))


def _in_each_dtype(
    comparison: Comparison, edges: Sequence[Edge], gradients: Sequence[Gradients], options: Options
) -> tuple[list[str], list[Finding]]:
    """The dtypes that it takes, and its range, precision and gradients in them."""
    subject, point = comparison.subject, comparison.points.ordinary[0]
    asked = options.dtypes_in(subject.library)
    refused = [x for x in asked if subject.at(point, x).failed]
    dtypes = [x for x in asked if x not in refused]
    scans = [Scan(comparison, edges, dtype, bool(options.dtypes)) for dtype in dtypes]
    found = [finding for scan in scans for finding in scan.findings()]
    findings = [finding for each in gradients for finding in each.check(comparison, scans)]
    findings += [x for scan in scans for x in check_masks(scan, comparison.points, gradients)]
    if subject.library.has_gradients and subject.at(point).library is not subject.library:
        findings.append(Finding("note", "gradient", "It returns no tensor, so it has no gradient."))
    findings += sorted(found, key=lambda finding: _ORDER.index(finding.kind))
    if refused:
        message = f"It does not take {listed(refused, 'or')}."
        example = subject.example(point, refused[0])
        findings.append(Finding("error" if options.dtypes else "note", "dtype", message, example))
    changes = {x: own for x in dtypes if (own := subject.at(point, x).dtype) not in (x, "")}
    if changes:
        pairs = listed(f"{own} for {given}" for given, own in changes.items())
        findings.append(Finding("note", "dtype", f"It returns {pairs}."))
    return dtypes, findings


def _clamped(comparison: Comparison) -> list[Finding]:
    """Clamps that cut into the ordinary range, if they explain every difference."""
    generic = comparison.points.generic
    # An argument that is ignored is flat along its rays too, but the value is seldom right.
    if len(generic) - len(comparison.differing(generic)) < len(generic) // 16:
        return []
    edges = [edge for edge in edges_of(comparison) if edge.level is not None]
    inside = [x for x in comparison.points.ordinary if not any(e.excludes(x) for e in edges)]
    is_right = (
        inside and np.ptp(comparison.got(inside)) and not comparison.differing(inside, grossly=True)
    )
    return clamps(comparison, edges, "error") if is_right else []


def _mutation(subject: Subject, point: Point) -> list[Finding]:
    with subject.library.computing_in(subject.dtype):
        used, fresh = (subject.arrays(subject.filled(point), subject.dtype) for _ in range(2))
        attempt(lambda: subject.binding.call(used))
        after = {name: attempt(partial(used.get, name)) for name in used}
    changed = [
        x
        for x in used
        if not after[x].failed and not np.array_equal(after[x].values, as_floats(fresh[x])[0])
    ]
    message = f"It overwrites its input {listed(changed or [''])}, which its caller may still need."
    return [Finding("warning", "mutation", message)] if changed else []


def _estimator(sampler: sampling.Sampler, points: Points, options: Options) -> Audit:
    findings, measured = estimators.check_estimator(sampler, points, options)
    audit = _audit_of(sampler.subject, [sampler.subject.dtype], findings)
    rate = estimators.FALSE_ALARM_RATE
    return replace(audit, measurements=tuple(measured), false_alarm_rate=rate)


def _audit_of(subject: Subject, dtypes: Sequence[str], findings: Sequence[Finding]) -> Audit:
    label, target = subject.binding.ready.label, subject.binding.pairs.target
    found = subject.library.name, tuple(dtypes), tuple(findings)
    return Audit(label, target.name, target.proved, *found, verdict=target.verdict)


def _has_error(findings: Sequence[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)
