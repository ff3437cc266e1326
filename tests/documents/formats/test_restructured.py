from pathlib import Path

import pytest

from derive import service
from derive.checking.readers import read_all
from derive.documents.document import Maths, Prose
from derive.documents.formats import document_of
from derive.errors import InputError

PAGE = r"""=====
Title
=====

Let :math:`a = 1` and `b = 2`:math:, but not ``:math:`no = 0``` or :unknown:`no = 0`.
It costs $5, or $6.

Part with :math:`c`
-------------------

.. math:: d = 4
   :label: eq-d

.. math::
   :name: eq-e

   e &= 5 \\
     &= 2 + 3

.. code-block:: python

   :math:`no = 0`

Code::

   .. math:: no = 0

>>> "$no = 0$"

.. a comment with :math:`no = 0`

- An item with :math:`f = 6`,
  and :math:`f = 6` again.

  .. some:unknown:: A title
     :option: value

     .. math::

	g = 7

+---------------+---------------+
| :math:`h = 8` | :math:`h = 8` |
+---------------+---------------+
| :math:`h = 8` | .. math:: i=9 |
+---------------+---------------+

=============  =============
:math:`j = 1`  :math:`j = 1`
:math:`j = 1`  text
=============  =============

term :math:`k`
   Its definition, :math:`l = 2`.

:param m: With $m = 3$.

.. [1] A footnote on :math:`n`.

.. default-role:: math

Now `o = 4`, and `a link <https://example.org>`_.
$$
p = 1
  + 2
- 3
$$
"""


def formulas(document):
    return [block for block in document.blocks if isinstance(block, Maths)]


def read(text):
    return document_of(Path("page.rst"), text.encode())


def assert_placed(found, text):
    lines = text.split("\n")
    for formula in found:
        for character, place in zip(
            formula.text.partition(r" \label")[0], formula.places, strict=False
        ):
            assert character.isspace() or lines[place.line - 1][place.column - 1] == character
    starts = [formula.places[0] for formula in found]
    assert starts == sorted(set(starts))


def test_each_formula_is_found_where_it_stands():
    document = read(PAGE)
    found = formulas(document)
    assert "".join(formula.text[0] for formula in found) == "abcdeffghhhijjjklmnop"
    assert found[3].text == r"d = 4 \label{eq-d}" and found[4].text.endswith(r"\label{eq-e}")
    assert found[-1].text.split() == ["p", "=", "1", "+", "2", "-", "3"]
    assert_placed(found, PAGE)
    assert not document.skipped and not document.problems


def test_sections_and_theorems_make_the_outline():
    blocks = read(PAGE + "\n.. proof:theorem:: Name\n\n   See :eq:`eq-d`.\n").blocks
    prose = [block for block in blocks if isinstance(block, Prose)]
    assert [(x.text.strip(), x.level) for x in prose if x.is_heading] == [
        ("Title", 1),
        ("Part with", 2),
    ]
    assert [x.opens for x in prose if x.opens] == ["theorem"]
    assert any(r"\eqref{eq-d}" in x.text for x in prose)


@pytest.mark.parametrize("comment", [".. derive: x > 0", "..\n   derive: x > 0"])
def test_a_comment_declares(comment):
    (found,) = formulas(read(comment + "\n"))
    assert found.is_declaration and found.text == "x > 0"


def test_only_files_of_the_project_are_included(tmp_path):
    (project := tmp_path / "project").mkdir()
    (tmp_path / "outside.rst").write_text(":math:`no = 0`")
    (project / "part.rst").write_text("\n:math:`a = 1`")
    (project / "page.rst").write_text(
        ".. include:: part.rst\n.. include:: ../outside.rst\n"
        ".. raw:: html\n   :file: ../outside.rst\n.. csv-table::\n   :file: ../outside.rst\n"
    )
    (note,) = read_all([project])
    (found,) = formulas(note.document)
    assert (found.places[0].path.name, found.places[0].line) == ("part.rst", 2)
    assert [x.message for x in note.problems] == [
        "cannot include ../outside.rst: it is outside the project"
    ]


def test_maths_in_a_broken_table_is_said_to_be_skipped():
    document = read("+-----+\n| :math:`a = 1` |\n+--+\n")
    assert "not valid" in document.skipped[0][1]


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match="nested"):
        read("".join(f"{' ' * depth}a\n\n" for depth in range(400)))


MODULE = '''"""Let $c = 2$."""
raise SystemExit("it ran")


class Größe:
    r"""A class. Let :math:`c = 3`.

    .. math::
        c + 1 = 4
    """

    def größe(self): "Let $x > 0$. So $(x + 1)^2 = x^2 + 1$."


def plain():
    """Without an r: $\\beta \\\\cdot 2 = \\frac{4 \\beta}{2}$."""
    return "$no = 0$"


def unrelated():
    """Here $c + c = 2 c$."""
'''


def test_docstrings_are_read_without_running_the_file(tmp_path):
    (tmp_path / "model.py").write_text(MODULE, encoding="utf-8")
    (tmp_path / "broken.py").write_text('"""$a = 1$"""\ndef')
    broken, *notes = read_all([tmp_path], docstrings=True)
    assert "not Python" in broken.problems[0].message
    assert [note.path.name.partition(":")[2] for note in notes] == [
        *("", "Größe", "Größe.größe", "plain", "unrelated")
    ]
    found = [formula for note in notes for formula in formulas(note.document)]
    assert found[-2].text == r"\beta \cdot 2 = \frac{4 \beta}{2}"
    assert_placed(found, MODULE)
    assert "no file that ends in" in read_all([tmp_path])[0].problems[0].message


def test_each_docstring_is_its_own_scope(tmp_path):
    (path := tmp_path / "model.py").write_text(MODULE, encoding="utf-8")
    files = service.check_paths([path], docstrings=True)
    steps = {(x.position.line, x.lhs): x for file in files for x in file.steps}
    assert steps[9, "c + 1"].verdict == "proved"
    assert steps[12, "(x + 1)^2"].verdict == "refuted"
    assert steps[12, "(x + 1)^2"].position.path == path
    assert not any("c = " in line for line in steps[21, "c + c"].conventions)
