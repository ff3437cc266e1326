"""derivations.pdf, where pdfTeX is installed."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

HOW_TO_GET_TEX = "install TeX Live (on Debian: apt install texlive-latex-recommended lmodern)"
MAX_PASSES = 4
TIMEOUT = 300  # seconds a pass

# The environment could otherwise send TeX's files to a folder of the user's.
_OPTIONS = ("-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "-output-directory=.")
# A fixed date gives the same bytes each time. The others keep TeX to its folder and unwrap its log.
_ENVIRONMENT = {
    "SOURCE_DATE_EPOCH": "0",
    "openin_any": "p",
    "openout_any": "p",
    "max_print_line": "1000",
}


class PdfError(Exception):
    """There is no PDF. The message says why, in a line."""


def compile_pdf(source: str, pictures: Mapping[str, bytes] | None = None) -> tuple[bytes, str]:
    """The PDF, and TeX's log. `pictures` are the files that the source includes."""
    engine = shutil.which("pdflatex")
    if engine is None:
        raise PdfError(f"pdflatex was not found; {HOW_TO_GET_TEX}")
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "derivations.tex").write_text(source, encoding="utf-8")
        for file, content in (pictures or {}).items():
            (folder / file).write_bytes(content)
        for _ in range(MAX_PASSES):
            log = _run(engine, folder)
            if "Rerun" not in log:
                break
        return (folder / "derivations.pdf").read_bytes(), log


def _run(engine: str, folder: Path) -> str:
    try:
        finished = subprocess.run(
            [engine, *_OPTIONS, "derivations.tex"],
            cwd=folder,
            env=os.environ | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PdfError(f"pdflatex did not finish: {error}") from error
    if finished.returncode:
        errors = [line[2:] for line in finished.stdout.splitlines() if line.startswith("! ")]
        cause = errors[0].rstrip(".") if errors else f"exit status {finished.returncode}"
        advice = f"; {HOW_TO_GET_TEX}" if "not found" in cause else ""
        raise PdfError(f"pdflatex failed: {cause}{advice}")
    return finished.stdout
