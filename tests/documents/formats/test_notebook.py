import json
from pathlib import Path

import pytest

from derive.documents.document import Maths
from derive.documents.formats import document_of
from derive.errors import InputError

CELLS = [
    {"cell_type": "markdown", "source": r"$\def\a{y}$"},
    {"cell_type": "code", "source": ["'$1 = 2$'"]},
    {"cell_type": "markdown", "source": ["熵\r\n", "𝔼 $\\beta = \\a$"]},
]


@pytest.mark.parametrize("style", [{}, {"indent": 1, "ensure_ascii": False}])
def test_a_place_is_in_the_file_and_its_row_is_in_the_cell(style):
    text = json.dumps({"cells": CELLS}, **style)
    document = document_of(Path("a.ipynb"), text.encode())
    (formula,) = (block for block in document.blocks if isinstance(block, Maths))
    assert formula.text == r"\beta = y"
    place = formula.places[formula.text.index("=")]
    assert text.split("\n")[place.line - 1][place.column - 1] == "="
    assert document.atlas.row(place) == (r"𝔼 $\beta = \a$", 10, 2, 3)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"cells": [{}]}',
        "[" * 5000,
        '{"cells": [{"cell_type": "markdown", "source": 1}]}',
    ],
    ids=len,
)
def test_what_is_no_notebook_is_refused(text):
    with pytest.raises(InputError):
        document_of(Path("a.ipynb"), text.encode())
