"""The protocol. Messages are handled in one loop, and documents are checked in one other thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.uris import to_fs_path

from derive.checking import readers
from derive.checking.rechecking import Superseded
from derive.errors import explain
from derive.frontends.lsp import messages
from derive.frontends.lsp.fixes import Fix
from derive.frontends.lsp.reports import Buffers, Checker, Report, real
from derive.frontends.lsp.rows import Span

CHECKED = "$/derive/checked"  # sent when a document's diagnostics are complete
_SUFFIXES = {"latex": ".tex", "tex": ".tex", "markdown": ".md", "restructuredtext": ".rst"}
_LONGEST_ROW = 40  # lines, between a sign and a part of its step that is hovered over
_FilesChanged = types.DidChangeWatchedFilesParams
Diagnostics = dict[Path, list[types.Diagnostic]]


class _Open(NamedTuple):
    uri: str
    path: Path
    version: int
    text: str


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls drops a request that it cannot decode, and its sender would wait for ever."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "method" in data and isinstance(data.get("id"), int | str):
                self._send_response(data["id"], None, error.to_response_error())
            raise


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, as pygls would apply a part wrongly after a form feed or U+2028.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("derive", version("derivation-verifier"), whole, protocol_cls=_Protocol)
        self._checker, self._thread = Checker(), ThreadPoolExecutor(1)
        self._keys: dict[str, Path] = {}  # the real path for each URI, which is the key of the rest
        self._open: dict[Path, _Open] = {}
        self._reports: dict[Path, Report] = {}
        self._published: dict[Path, Diagnostics] = {}  # for each report
        self._due: dict[Path, None] = {}  # the last is the most urgent
        self._is_stale = threading.Event()  # of the work that is under way
        self._progress = asyncio.Event()  # set, and replaced, whenever there is more to show
        self._task: asyncio.Task[None] | None = None
        self._register()

    def stop_work(self) -> None:
        self._due.clear()
        self._is_stale.set()
        self._thread.shutdown(wait=False, cancel_futures=True)

    def report_server_error(self, error: Exception, source: Any) -> None:
        self.window_log_message(types.LogMessageParams(types.MessageType.Error, explain(error)))

    def _register(self) -> None:
        @self.feature(types.TEXT_DOCUMENT_DID_OPEN)
        def opened(params: types.DidOpenTextDocumentParams) -> None:
            item = params.text_document
            path = _path_of(item.uri, item.language_id)
            self._keys[item.uri] = key = real(path)
            self._open[key] = _Open(item.uri, path, item.version, item.text)
            self._checker.look_again()
            self._changed(key)

        @self.feature(types.TEXT_DOCUMENT_DID_CHANGE)
        def edited(params: types.DidChangeTextDocumentParams) -> None:
            item = params.text_document
            if (key := self._keys.get(item.uri)) in self._open:
                text = self.workspace.get_text_document(item.uri).source
                self._open[key] = self._open[key]._replace(version=item.version, text=text)
                self._changed(key)

        @self.feature(types.TEXT_DOCUMENT_DID_CLOSE)
        def closed(params: types.DidCloseTextDocumentParams) -> None:
            if (key := self._keys.pop(params.text_document.uri, None)) in self._open:
                self._withdraw(key)
                del self._open[key]
                self._changed(key)

        @self.feature(types.TEXT_DOCUMENT_DID_SAVE)
        @self.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
        def saved(params: types.DidSaveTextDocumentParams | _FilesChanged) -> None:
            self._checker.look_again()
            self._changed(*self._open)

        @self.feature(types.SHUTDOWN)
        def stopped(params: None) -> None:
            self.stop_work()

        @self.feature(types.TEXT_DOCUMENT_HOVER)
        async def hover(params: types.HoverParams) -> types.Hover | None:
            return await self._hover(params.text_document.uri, params.position)

        kinds = types.CodeActionOptions([types.CodeActionKind.QuickFix])

        @self.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)
        async def actions(params: types.CodeActionParams) -> list[types.CodeAction]:
            only = params.context.only
            is_wanted = not only or types.CodeActionKind.QuickFix in only
            return await self._actions(params.text_document.uri, params.range) if is_wanted else []

    def _changed(self, *keys: Path) -> None:
        users = [key for key, report in self._reports.items() if not report.read.isdisjoint(keys)]
        for key in (*users, *keys):
            self._due.pop(key, None)
            if key in self._open and self._open[key].path.suffix.lower() in readers.DOCUMENTS:
                self._due[key] = None
        self._is_stale.set()
        self._is_stale = threading.Event()
        if self._task is None or self._task.done():
            self._task = asyncio.ensure_future(self._work())

    def _owner(self, key: Path) -> Path:
        """An open document that includes a file speaks for it, as it knows what comes before."""
        roots = (root for root, one in self._reports.items() if root != key and key in one.shown)
        return next(roots, key)

    async def _work(self) -> None:
        while key := next((one for one in reversed(self._due) if self._owner(one) == one), None):
            is_stale = self._is_stale
            try:
                await asyncio.wrap_future(self._thread.submit(self._job(key, is_stale)))
            except Superseded:
                continue
            except Exception as error:
                self.report_server_error(error, None)
            if not is_stale.is_set():
                self._due.pop(key, None)
                checked = self._open[key]
                self.protocol.notify(CHECKED, {"uri": checked.uri, "version": checked.version})
            self._announce()
        self._announce()

    def _job(self, key: Path, is_stale: threading.Event) -> Callable[[], None]:
        loop, path, buffers = asyncio.get_running_loop(), self._open[key].path, self._buffers()
        earlier = self._reports.get(key)

        def show(report: Report) -> None:
            found = messages.diagnostics(report.note, report.rows, self._units)
            loop.call_soon_threadsafe(self._publish, key, report, found, is_stale)

        return lambda: show(self._checker.report(path, buffers, is_stale, earlier, show))

    def _publish(
        self, key: Path, report: Report, found: Diagnostics, is_stale: threading.Event
    ) -> None:
        if is_stale.is_set():
            return
        for part in report.shown.keys() & self._reports.keys() - {key}:
            self._withdraw(part)
            self._due[part] = None  # for when it is no longer included
        old, new = self._published.get(key, {}), {real(path): one for path, one in found.items()}
        self._reports[key], self._published[key] = report, new
        for file in old | new:
            if file in self._open or old.get(file, []) != new.get(file, []):
                self._send(file, new.get(file, []))
        self._announce()

    def _withdraw(self, key: Path) -> None:
        self._reports.pop(key, None)
        for file in self._published.pop(key, {}):
            self._send(file, [])

    def _send(self, file: Path, found: list[types.Diagnostic]) -> None:
        number = self._open[file].version if file in self._open else None
        params = types.PublishDiagnosticsParams(self._uri(file), found, number)
        self.text_document_publish_diagnostics(params)

    def _announce(self) -> None:
        self._progress.set()
        self._progress = asyncio.Event()

    async def _current(self, uri: str, is_whole: bool) -> tuple[Report, Path] | None:
        """The report on a file's present text, and the file's name in it."""
        while (key := self._keys.get(uri)) in self._open:
            report = self._reports.get(owner := self._owner(key))
            if report and (report.is_whole or not is_whole) and self._is_current(report):
                return report, report.shown[key]
            if owner not in self._due:
                break
            await self._progress.wait()
        return None

    def _is_current(self, report: Report) -> bool:
        buffers = self._buffers()
        return all(report.buffers.get(key) == buffers.get(key) for key in report.read)

    async def _hover(self, uri: str, place: types.Position) -> types.Hover | None:
        if (found := await self._current(uri, is_whole=False)) is None:
            return None
        report, path = found
        for step in reversed(report.note.steps):
            if step.position.path == path and abs(step.position.line - place.line) < _LONGEST_ROW:
                extent = self._range(report.rows.extent(step.position, with_opening=True), report)
                if extent.start <= place <= extent.end:
                    words = types.MarkupContent(types.MarkupKind.PlainText, messages.hover(step))
                    return types.Hover(words, extent)
        return None

    async def _actions(self, uri: str, wanted: types.Range) -> list[types.CodeAction]:
        """For the messages on the lines of the range."""
        if (found := await self._current(uri, is_whole=True)) is None:
            return []
        (report, path), is_stale, fixes = found, self._is_stale, list[Fix]()
        with suppress(Superseded):
            for steps in messages.groups(report.note):
                start, end = messages.span_of(steps[0], report.rows)
                is_met = start.line - 1 <= wanted.end.line and wanted.start.line < end.line
                if start.path == path and is_met:
                    work = self._thread.submit(self._checker.fixes, report, steps, is_stale)
                    fixes += await asyncio.wrap_future(work)
        return [] if is_stale.is_set() else [self._action(f, report) for f in dict.fromkeys(fixes)]

    def _action(self, fix: Fix, report: Report) -> types.CodeAction:
        edits = [types.TextEdit(self._range(fix.span, report), fix.text)]
        edit = types.WorkspaceEdit({self._uri(real(fix.span.start.path)): edits})
        return types.CodeAction(fix.title, types.CodeActionKind.QuickFix, edit=edit)

    def _buffers(self) -> Buffers:
        return {key: one.text for key, one in self._open.items()}

    def _uri(self, file: Path) -> str:
        return self._open[file].uri if file in self._open else file.as_uri()

    def _range(self, span: Span, report: Report) -> types.Range:
        return messages.range_of(span, report.rows, self._units)

    def _units(self, text: str) -> int:
        return int(self.workspace.position_codec.client_num_units(text))


def _path_of(uri: str, language: str) -> Path:
    """A buffer that is no file stands in the working folder, under a name of its own."""
    if uri.startswith("file:") and (path := to_fs_path(uri)):
        return Path(path).absolute()
    name = sha256(uri.encode(errors="replace")).hexdigest()[:12]
    return Path.cwd() / f"untitled-{name}{_SUFFIXES.get(language, '')}"
