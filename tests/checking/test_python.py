import os
import sys
from pathlib import Path

import pytest

from derive.checking.readers import read


def places(name):
    source = read(Path(name))
    assert not source.problems
    return [list(chain.places) for chain in source.chains]


def test_a_step_stands_where_its_method_is_called(write):
    text = "σ = Chain(x).eq(x).le(\n    y\n)\n(\n    Chain(y)\n    .eq(y)\n\n    .eq(y)\n)\n"
    assert places(write(text)) == [[(3, 13), (3, 19)], [(8, 5), (10, 5)]]


def test_chains_in_functions_and_claims_are_found_once(write):
    text = (
        "def make(n):\n    return Chain(x).eq(x + n)\n"
        "chains = [make(n) for n in (0, 1)]\n"
        "print(prove(x, '=', x), check_chain(chains[0]))\n"
        "if __name__ == '__main__':\n    Chain(x).eq(y)\n"
    )
    assert places(write(text)) == [[(4, 20)], [(4, 20)], [(6, 7)]]


def test_imported_chains_count_only_in_the_files_own_derivations(write):
    write("theirs = Chain(x).eq(x)\nother = Chain(y).eq(y)", "library.py")
    text = "from library import theirs\nDerivation('d', 'D', [theirs])"
    assert places(write(text)) == [[(4, 1)]]


def test_a_file_leaves_nothing_behind_for_the_next(write):
    before = os.getcwd(), list(sys.path), list(sys.argv)
    for count, folder in enumerate("ab", start=1):
        write(f"count = {count}", f"{folder}/common.py")
        text = "import os, common\nos.chdir('..')\n[Chain(x).eq(x) for _ in range(common.count)]"
        assert len(places(write(text, f"{folder}/note.py"))) == count
    assert (os.getcwd(), sys.path, sys.argv) == before


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("def f():\n    1 / 0\nf()", 4, "ZeroDivisionError: division by zero"),
        ("\nChain(x).eq(", 4, "SyntaxError: '(' was never closed"),
        ("raise SystemExit(5)", 3, "SystemExit: 5"),
        ("raise ValueError('two\\nlines')", 3, "ValueError: two lines"),
        ("Chain('x')", 3, "'x' is a string, but derive needs an expression in symbols"),
        ("Derivation('d', 'D', [x])", 3, "expected a Chain, not a Term"),
    ],
)
def test_the_files_own_error_has_its_line(write, text, line, message):
    (problem,) = read(Path(write(text))).problems
    assert (problem.place.line, problem.message) == (line, message)


@pytest.mark.parametrize("content", [b"x = 1\0", b"x = '\xff'"])
def test_what_is_not_python_text_is_a_problem(tmp_path, content):
    (tmp_path / "note.py").write_bytes(content)
    assert read(tmp_path / "note.py").problems
