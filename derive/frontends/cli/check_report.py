"""`check --report`. The chains of Python files get all that the catalogue's derivations get."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from derive import codegen, pipeline
from derive.checking.chains import CheckedFile
from derive.checking.documents import CheckedNote
from derive.checking.sources import LocatedChain
from derive.codegen.axes import axes_of
from derive.codegen.names import Names, may_name_function
from derive.engine.workers import Crew, WorkerError
from derive.errors import InputError
from derive.language.binding import free_symbols
from derive.language.derivations import Derivation, Formula
from derive.report import note_html, note_latex
from derive.report.folder import (
    HTML,
    PAGES,
    ensure_writable,
    pictures_in,
    require_replaceable,
    write_files,
)
from derive.report.notes import NoteView
from derive.results import ChainResult, DerivationResult, Verdict

BESIDE_PYTHON = "documents"  # the subfolder for their report, if Python files have one too
_CHOOSE = "derive.checking.points:choose"


def prepare(paths: Sequence[Path], folder: Path, docstrings: bool) -> None:
    """Before any file is read or run, refuse a folder in which something would be lost."""
    paths = [path for path in paths if not docstrings or path.suffix.lower() != ".py"]
    programs = [path for path in paths if path.suffix.lower() == ".py" and not os.path.isdir(path)]
    targets = [folder / name for name in PAGES]
    if programs:
        targets.append(folder / pipeline.FORMULAS)
    for path in paths:
        if os.path.isfile(path) and any(os.path.isfile(t) and path.samefile(t) for t in targets):
            raise InputError(f"the report would replace {path}, which is being checked")
    if programs:
        require_replaceable(folder, pictures_in(folder))
        pipeline.prepare(folder)
    if programs and len(programs) < len(paths):
        require_replaceable(folder / BESIDE_PYTHON, PAGES)
    ensure_writable(folder, PAGES)


def write_documents(notes: Sequence[CheckedNote], folder: Path) -> tuple[list[str], str]:
    views = [
        NoteView(n.source.path, n.source.document, n.steps, [p.message for p in n.source.problems])
        for n in notes
    ]
    ensure_writable(folder, PAGES)
    page = {HTML: lambda: note_html.page(views)}
    return write_files(folder, note_latex.document(views), page, {})


def write(
    files: Sequence[CheckedFile], folder: Path, timeout: float, progress: Callable[[str], None]
) -> tuple[pipeline.Run, list[str]]:
    """Also returns notes on what could not be emitted or cross-checked."""
    found = [(file, derivation) for file in files for derivation in _derivations(file)]
    declared = [formula.name for _, derivation in found for formula in derivation.formulas]
    inference = _Inference(declared, timeout)
    results: dict[str, DerivationResult] = {}
    for file, derivation in found:
        name, serial = derivation.name, 1
        while name in results:
            serial += 1
            name = f"{derivation.name}-{serial}"
        progress(f"choosing formulas for {name}")
        formulas = derivation.formulas or inference.formulas(file, derivation)
        chains = [file.results.get(chain, ChainResult(chain, ())) for chain in derivation.chains]
        named = replace(derivation, name=name, formulas=formulas)
        results[name] = DerivationResult(named, tuple(chains))
    emitted = [f.name for result in results.values() for f in codegen.proved_formulas(result)]
    inferred = set(emitted) - set(declared)
    run = pipeline.report_on([*results.values()], folder, progress=progress, inferred=inferred)
    checked = {check.formula for check in run.report.checks}
    notes = [f"{name} is emitted, but not cross-checked" for name in emitted if name not in checked]
    return run, [*inference.notes, *notes]


def _derivations(file: CheckedFile) -> list[Derivation]:
    """The file's own, and one named after the file for the chains that they leave out."""
    source = file.source
    listed = {chain for derivation in source.derivations for chain in derivation.chains}
    loose = list(dict.fromkeys(one.chain for one in source.chains if one.chain not in listed))
    rest = [Derivation(source.path.stem, source.path.name, loose)] if loose else []
    return [*source.derivations, *rest]


class _Inference:
    """Makes a formula of each proved chain of equalities whose last line can be computed."""

    def __init__(self, taken: Sequence[str], timeout: float) -> None:
        self.notes: list[str] = []
        self._names, self._timeout = Names(), timeout
        for name in taken:
            self._names.new(name)

    def formulas(self, file: CheckedFile, derivation: Derivation) -> list[Formula]:
        formulas = []
        located = {one.chain: one for one in file.source.chains}
        for chain in dict.fromkeys(derivation.chains):
            is_proved = chain in located and file.results[chain].verdict is Verdict.PROVED
            if is_proved and chain.relation == "=":
                try:
                    formulas.append(self._formula(located[chain], file.source.path))
                except InputError as error:
                    line = located[chain].places[-1].line
                    self.notes.append(f"nothing is emitted for {file.source.path}:{line}: {error}")
        return formulas

    def _formula(self, located: LocatedChain, path: Path) -> Formula:
        chain = located.chain
        symbols = free_symbols(chain.end, chain.start)
        arrays = [symbol for symbol in symbols if symbol.data.indices]
        axes = axes_of(chain.end, arrays)
        lengths = {axis.length for axis in axes.values()}
        lengths |= {size for symbol in symbols for size in symbol.shape or ()}
        arguments = sorted(set(symbols) - lengths, key=lambda symbol: symbol.data.name)
        name = self._name(located.name or f"{path.stem}_{located.places[-1].line}")
        formula = Formula(name, arguments, chain, chain.title)
        codegen.plain_source(formula)
        if set(arrays) == set(axes):
            ranges = {array: (axis.first, axis.length) for array, axis in axes.items()}
            with suppress(TimeoutError, WorkerError):
                points = Crew().call(_CHOOSE, chain, arguments, ranges, timeout=self._timeout)
                return replace(formula, points=points)
        return formula

    def _name(self, wish: str) -> str:
        name = self._names.new(wish)
        return name if may_name_function(name) else self._names.new(f"formula_{name}")
