"""From a one-line edit to its diagnostics in `derive lsp`, on a paper of thirty pages.

`python benchmarks/editing.py`. The peer is `derive check` on the same text, as a new process whose
cache holds every claim of the text before the edit. Each edit is new to both.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from timing import timed

PAGES, REPEATS = 30, 5
PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\newcommand{\E}{\mathbb{E}}
\newcommand{\R}{\mathbb{R}}
\begin{document}
\section{Notation}
Throughout, we define the penalty $r(w) = w^2 + 1$.
"""
PROSE = """The method is simple to implement, and its cost grows slowly with the size of the data.
Earlier work studied a related objective, and reported good results on several common benchmarks.
We follow that line of work here, and give each step of the calculation so that it can be checked.
The experiments at the end of the paper agree with what the calculation leads us to expect.
"""
# One page. Each has its own number for @, so that no claim is asked twice.
SECTION = rf"""
\section{{A loss with weight @}}
{PROSE}
{PROSE}
Let $s > 0$, $m \in \R$ and $z \sim \mathcal{{N}}(m, s^2)$. Then
\begin{{align}}
\E[(z - @)^2] &= \E[z^2] - 2 \cdot @ \, \E[z] + @^2 \\
&= s^2 + m^2 - 2 \cdot @ m + @^2 \\
&= s^2 + (m - @)^2
\end{{align}}
{PROSE}
For $t \in \R$, the slope of the loss is
\begin{{align}}
\frac{{d}}{{dt}} \log(1 + e^{{@ t}}) &= \frac{{@ e^{{@ t}}}}{{1 + e^{{@ t}}}} \\
&= \frac{{@}}{{1 + e^{{-@ t}}}}
\end{{align}}
{PROSE}
{PROSE}
Let $a > 0$ and $b > 0$. The logarithm splits:
\begin{{align}}
\log \frac{{a^{{@}}}}{{b}} &= \log a^{{@}} - \log b \\
&= @ \log a - \log b
\end{{align}}
The penalty grows as follows, for $u \in \R$:
\begin{{align}}
r(u + @) - r(u) &= (u + @)^2 - u^2 \\
&= 2 \cdot @ u + @^2
\end{{align}}
{PROSE}"""
# What is replaced on one page, and by what; # is new each time.
EDITS = {
    "A row, still right": (r"&= @ \log a - \log b", r"&= @ \log a - \log (# b) + \log #"),
    "A row, made wrong": (r"&= 2 \cdot @ u + @^2", r"&= 2 \cdot @ u - @^2 + # - #"),
    "A half-typed row": (r"&= s^2 + (m - @)^2", r"&= s^2 + \frac{(m - @)^2}{#"),
    "A sentence": ("weight @}\nThe method", "weight @}\nIn trial #, the method"),
    "A new line": ("weight @}\n", "weight @}\nNote that $(y + #)^2 \\ge 0$.\n"),
    "A definition that every page uses": ("w^2 + 1$", "w^2 + #$"),
}


def paper(pages: int = PAGES) -> str:
    sections = (SECTION.replace("@", str(page + 2)) for page in range(pages))
    return PREAMBLE + "".join(sections) + "\\end{document}\n"


class Editor:
    def __init__(self, path: Path, cache: Path) -> None:
        self._uri, self._version = path.as_uri(), 0
        self.server = subprocess.Popen(
            [sys.executable, "-m", "derive", "lsp"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"DERIVE_CACHE": str(cache)},
        )
        self._send("initialize", {"capabilities": {}}, id=0)
        self._receive()

    def show(self, text: str) -> tuple[float, float, float, list]:
        """Seconds to the first diagnostics and to the last, CPU seconds, and the diagnostics."""
        self._version += 1
        document = {"uri": self._uri, "version": self._version}
        start, used, times = time.perf_counter(), cpu_seconds(self.server.pid), []
        if self._version == 1:
            opened = document | {"languageId": "latex", "text": text}
            self._send("textDocument/didOpen", {"textDocument": opened})
        else:
            change = {"textDocument": document, "contentChanges": [{"text": text}]}
            self._send("textDocument/didChange", change)
        while (message := self._receive()).get("method") != "$/derive/checked":
            if message.get("method") == "textDocument/publishDiagnostics":
                times.append(time.perf_counter() - start)
                found = message["params"]["diagnostics"]
        return times[0], times[-1], cpu_seconds(self.server.pid) - used, found

    def _send(self, method: str, params: dict, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def _receive(self) -> dict:
        length = int(self.server.stdout.readline().split(b":")[1])
        while self.server.stdout.readline().strip():
            pass
        return json.loads(self.server.stdout.read(length))


def cpu_seconds(server: int) -> float:
    """Of the server and its workers, from Linux's /proc."""
    ticks = 0
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = status.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if server in (int(status.parent.name), int(fields[1])):
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def checked(path: Path, text: str, cache: Path) -> tuple[float, float, list]:
    path.write_text(text)
    timing = timed("-m", "derive", "check", "--json", str(path), cache=str(cache))
    return timing.elapsed, timing.processor, json.loads(timing.output)["files"][0]["steps"]


def edited(text: str, edit: tuple[str, str], page: int, number: int) -> str:
    old, new = (one.replace("@", str(page + 2)).replace("#", str(number)) for one in edit)
    assert text.count(old) == 1, old
    return text.replace(old, new)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, text = Path(name), paper()
        path, ours, theirs = folder / "paper.tex", folder / "lsp", folder / "check"
        seconds, used, steps = checked(path, text, theirs)
        print(f"{len(text.splitlines())} lines, {len(text):,} characters, {len(steps)} steps.")
        print(f"Seconds; for the server, the median of {REPEATS} edits on different pages.\n")
        print("| Edit | First diagnostics | All | Slowest | CPU | `derive check` | Its CPU |")
        print("| --- |" + " ---: |" * 6)
        editor = Editor(path, ours)
        first, last, cpu, _ = editor.show(text)
        show_row("Opening, with no cache", first, last, last, cpu, seconds, used)
        for kind, (label, edit) in enumerate(EDITS.items(), start=1):
            runs = []
            for repeat in range(REPEATS):
                changed = edited(text, edit, repeat * PAGES // REPEATS + 1, 100 * kind + repeat)
                *times, diagnostics = editor.show(changed)
                runs.append(times)
                editor.show(text)
            seconds, used, steps = checked(path, changed, theirs)
            codes = {step["code"] for step in steps} - {""}
            assert codes == {one["code"] for one in diagnostics}, "the two disagree"
            first, last, cpu = map(median, zip(*runs, strict=True))
            show_row(label, first, last, max(run[1] for run in runs), cpu, seconds, used)
        editor.server.stdin.close()
        editor.server.wait()


def show_row(label: str, *seconds: float) -> None:
    print(f"| {label} | {' | '.join(f'{one:.2f}' for one in seconds)} |", flush=True)


if __name__ == "__main__":
    main()
