"""The reader of Python files. It executes one, and notes where each step is made."""

import ast
import inspect
import re
import traceback
from collections.abc import Mapping
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import CodeType

from derive.checking.execution import module_for
from derive.checking.sources import LocatedChain, Place, Problem, Source
from derive.engine.dispatch import chains_of
from derive.errors import InputError, Terminated, explain
from derive.language.chains import Chain, Step
from derive.language.claims import Claim
from derive.language.derivations import Derivation
from derive.language.recording import LISTENERS


def read(path: Path, content: bytes) -> Source:
    filename = str(path.absolute())
    try:
        code = compile(content, filename, "exec", dont_inherit=True)
        recorder = _Recorder(filename, decode_source(content))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return Source(path, problems=(_problem(error, filename),))
    problems, early_exit = [], None
    with module_for(path) as module:
        LISTENERS.append(recorder.note)
        try:
            exec(code, vars(module))
        except (KeyboardInterrupt, Terminated):
            raise
        except BaseException as error:
            if not isinstance(error, SystemExit) or error.code:
                problems.append(_problem(error, filename))
            elif not recorder.is_at_end(error):
                place = _problem(error, filename).place
                early_exit = Problem("the file exits here, and the rest is not checked", place)
        finally:
            LISTENERS.remove(recorder.note)
    chains = []
    for located in recorder.chains(vars(module)):
        try:
            _ = located.chain.claims
            chains.append(located)
        except InputError as error:
            problems.append(Problem(str(error), located.places[0]))
    return Source(path, tuple(chains), tuple(recorder.derivations), tuple(problems), early_exit)


def _problem(error: BaseException, filename: str) -> Problem:
    if isinstance(error, SyntaxError) and error.filename == filename:
        place = Place(error.lineno or 1, max(1, error.offset or 1))
        return Problem(f"{type(error).__name__}: {error.msg}", place)
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == filename]
    message = str(error) if isinstance(error, InputError) else explain(error)
    return Problem(message, Place(lines[-1]) if lines else None)


class _Recorder:
    def __init__(self, filename: str, text: str) -> None:
        self.derivations: list[Derivation] = []
        self._filename, self._lines = filename, text.split("\n")
        self._tree = ast.parse(text)
        calls = [node for node in ast.walk(self._tree) if isinstance(node, ast.Call)]
        self._callees = {(call.end_lineno, call.end_col_offset): call.func for call in calls}
        self._positions = cache(lambda code: list(CodeType.co_positions(code)))
        self._chains: list[Chain] = []
        self._places: dict[int, Place] = {}  # by a step's identity: equal steps may stand apart

    def note(self, made: object) -> None:
        if (place := self._current_place()) is None:
            return
        if isinstance(made, Claim):
            Chain(made.lhs, made.given, steps=(Step(made.relation, made.rhs, ""),))  # announced
        elif isinstance(made, Chain):
            self._add(made, place)
        elif isinstance(made, Derivation):
            for chain in chains_of(made):
                self._add(chain, place)
            self.derivations.append(made)

    def chains(self, variables: Mapping[str, object]) -> tuple[LocatedChain, ...]:
        """Those of derivations, those with a name, and those that no other chain continues."""
        names = {id(value): name for name, value in variables.items()}
        listed = {id(chain) for whole in self.derivations for chain in whole.chains}
        continued = {_ending(chain, -2) for chain in self._chains if chain.steps[1:]}
        kept = {
            id(chain): chain
            for chain in self._chains
            if id(chain) in listed or id(chain) in names or _ending(chain, -1) not in continued
        }
        return tuple(
            LocatedChain(chain, tuple(self._places[id(s)] for s in chain.steps), names.get(key, ""))
            for key, chain in kept.items()
        )

    def is_at_end(self, leaving: BaseException) -> bool:
        """Whether the file's last statement is a plain exit, and that is where it left."""
        *earlier, last = self._tree.body
        is_plain = re.fullmatch(r"((sys\.)?exit|raise SystemExit)(\(\w*\))?", ast.unparse(last))
        is_alone = all(statement.end_lineno != last.lineno for statement in earlier)
        is_there = _problem(leaving, self._filename).place == Place(last.lineno)
        return is_plain is not None and is_alone and is_there

    def _add(self, chain: Chain, place: Place) -> None:
        if chain.steps:
            self._chains.append(chain)
        for step in chain.steps:
            self._places.setdefault(id(step), place)

    def _current_place(self) -> Place | None:
        """The file's innermost call, unless it is merely an import, or prints a result."""
        frame = inspect.currentframe()
        while frame is not None and frame.f_code.co_filename != self._filename:
            is_printing = frame.f_globals.get("__package__") == "derive.display"
            frame = None if is_printing or frame.f_code.co_name == "<module>" else frame.f_back
        if frame is None:
            return None
        _, last_line, _, end = self._positions(frame.f_code)[frame.f_lasti // 2]
        match self._callees.get((last_line, end)):
            case ast.Attribute(end_lineno=int(line), end_col_offset=int(offset), attr=name):
                return Place(line, max(1, self._column(line, offset) - len(f".{name}")))
            case ast.expr(lineno=line, col_offset=offset):
                return Place(line, self._column(line, offset))
        return Place(frame.f_lineno)

    def _column(self, line: int, offset: int) -> int:
        """Python's offsets count bytes."""
        return 1 + len(self._lines[line - 1].encode()[:offset].decode())


def _ending(chain: Chain, position: int) -> tuple[object, ...]:
    return chain.start, chain.given, id(chain.steps[position])
