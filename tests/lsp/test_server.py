import json
import subprocess
import sys
import threading

import pytest

BACKSTOP = 300  # seconds
WRONG = "$$(a+b)^2 = a^2 - 2ab + b^2$$\n"
RIGHT = WRONG.replace("- 2", "+ 2")
CHAIN = r"""\begin{align}
(x + 1)^2 &= (x + 1)(x + 1) \\
&= x^2 + x + 1 \\
&= x (x + 2) + 1
\end{align}
"""


class Client:
    def __init__(self, folder, capabilities):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "derive", "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.backstop = threading.Timer(BACKSTOP, self.process.kill)
        self.backstop.start()
        self.folder, self.shown, self.count = folder, {}, 0
        self.request("initialize", {"capabilities": capabilities})

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, params, **more):
        self.write(
            json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        )

    def until(self, is_wanted):
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            while self.process.stdout.readline().strip():
                pass
            message = json.loads(self.process.stdout.read(length))
            if message.get("method") == "textDocument/publishDiagnostics":
                self.shown[message["params"]["uri"]] = message["params"]["diagnostics"]
            if is_wanted(message):
                return message

    def request(self, method, params):
        self.count += 1
        self.notify(method, params, id=self.count)
        return self.until(lambda message: message.get("id") == self.count)

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def open(self, name, text, language="latex"):
        item = {"uri": self.uri(name), "version": 1, "languageId": language, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def edit(self, name, text, version):
        item = {"uri": self.uri(name), "version": version}
        changes = [{"text": text}]
        self.notify("textDocument/didChange", {"textDocument": item, "contentChanges": changes})

    def checked(self, name, version=1):
        done = {"uri": self.uri(name), "version": version}
        self.until(lambda one: one.get("method") == "$/derive/checked" and one["params"] == done)
        return self.marks(name)

    def marks(self, name):
        """The code, line and first column of each diagnostic."""
        found = self.shown[self.uri(name)]
        starts = [one["range"]["start"] for one in found]
        return [
            (d.get("code"), s["line"], s["character"]) for d, s in zip(found, starts, strict=True)
        ]

    def hover(self, name, line, character):
        place = {"line": line, "character": character}
        params = {"textDocument": {"uri": self.uri(name)}, "position": place}
        return self.request("textDocument/hover", params)["result"]

    def end(self):
        try:
            assert self.request("shutdown", None)["result"] is None
            self.notify("exit", None)
            assert self.process.wait() == 0
        finally:
            self.backstop.cancel()
            self.process.kill()
            self.process.communicate()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DERIVE_CACHE", str(tmp_path_factory.mktemp("cache")))
        client = Client(None, {})
    yield client
    client.end()


@pytest.fixture
def client(server, tmp_path):
    server.folder = tmp_path.resolve()
    return server


def test_columns_count_utf16_units(client):
    client.open("a.md", f"\ufeff𝐱 é {WRONG}\f\u2028😀 {WRONG.replace('a', 'c')}")
    assert client.checked("a.md") == [("false-step", 0, 16), ("false-step", 1, 15)]
    assert client.shown[client.uri("a.md")][0]["range"]["end"] == {"line": 0, "character": 33}


def test_a_wrong_row_has_one_message_and_every_step_a_hover(client):
    client.open("a.tex", CHAIN)
    assert client.checked("a.tex") == [("false-step", 2, 1)]
    [shown] = client.shown[client.uri("a.tex")]
    assert shown["severity"] == 1 and "also breaks the step on line 4" in shown["message"]
    assert client.hover("a.tex", 1, 2)["contents"]["value"].startswith("proved\nRead as (x + 1)²")
    assert "Suspect the row on line 3." in client.hover("a.tex", 3, 5)["contents"]["value"]
    assert client.hover("a.tex", 0, 2) is None


def test_the_last_of_many_edits_is_what_is_shown(client):
    client.open("a.md", WRONG)
    for version in range(2, len(RIGHT) + 2):  # every half-typed form of it
        client.edit("a.md", RIGHT[: version - 1], version)
    assert client.checked("a.md", version) == []
    client.edit("a.md", "$$x = \\frac{1}{$$", 100)
    assert [code for code, *_ in client.checked("a.md", 100)] == ["notation"]


def test_a_chapter_has_its_roots_macros_and_an_open_root_speaks_for_it(client):
    root = "\\documentclass{article}\\newcommand{\\sq}[1]{#1^2}\n\\begin{document}\n"
    root += "Define $f(x) = x^2$.\n\\input{part}\n\\end{document}"
    part = "\\[ \\sq{(a+b)} = a^2 - 2ab + b^2 \\]\n"
    (client.folder / "main.tex").write_text(root)
    (client.folder / "part.tex").write_text(part)
    client.open("main.tex", root)
    assert client.checked("main.tex") == []
    assert client.marks("part.tex") == [("false-step", 0, 14)]
    client.open("part.tex", part)
    client.edit("part.tex", "\n\\[ f(a+b) = a^2 - 2ab + b^2 \\]", 2)  # not saved
    assert client.hover("part.tex", 1, 12)["contents"]["value"].startswith("refuted")
    assert client.marks("part.tex") == [("false-step", 1, 10)]
    client.notify("textDocument/didClose", {"textDocument": {"uri": client.uri("main.tex")}})
    client.edit("part.tex", part, 3)
    assert client.checked("part.tex", 3) == [("false-step", 0, 14)]


def test_silenced_codes_and_settings_are_honoured(client):
    text = f"<!-- derive: ignore false-step -->\n\n{WRONG}\n$$|s| = s$$\n\n$$x^2 / x = x$$\n"
    (client.folder / "derive.toml").write_text("given = ['s > 0']\nignore = ['condition']\n")
    client.open("a.md", text)
    assert client.checked("a.md") == []
    assert "(silenced)" in client.hover("a.md", 2, 10)["contents"]["value"]
    (client.folder / "derive.toml").write_text("ignore = ['nothing']\n")
    client.notify("textDocument/didSave", {"textDocument": {"uri": client.uri("a.md")}})
    assert client.checked("a.md")[0] == (None, 0, 0)
    assert "no message has the code" in client.shown[client.uri("a.md")][0]["message"]


def test_a_python_file_is_not_executed(client):
    program = f"open({str(client.folder / 'ran')!r}, 'w')\n# {WRONG}"
    (client.folder / "a.py").write_text(program)
    client.open("a.py", program, "python")
    assert client.hover("a.py", 1, 12) is None
    client.open("untitled:Untitled-1", WRONG, "markdown")
    assert client.checked("untitled:Untitled-1") == [("false-step", 0, 10)]
    assert not (client.folder / "ran").exists() and client.uri("a.py") not in client.shown


def test_malformed_messages_end_nothing(client):
    for body in (b"{", b"[]", b"\xff\xfe", b"null", b'{"jsonrpc": "2.0"}', b"[" * 100_000):
        client.write(body)
    client.notify("textDocument/didOpen", {"textDocument": 3})
    client.edit("never-opened.md", WRONG, 2)
    assert client.request("textDocument/hover", {"position": "here"})["error"]["code"] == -32602
    assert client.request("no/such", {})["error"]["code"] == -32601
    client.open("b.md", "\0")
    assert client.checked("b.md") == [(None, 0, 0)]
    client.open("a.md", "\ud800a" + WRONG)
    assert client.checked("a.md") == [("false-step", 0, 12)]
    assert client.hover("a.md", 10**6, 10**6) is None
