"""Every public name says what it is."""

import ast
import inspect
from functools import cached_property
from itertools import pairwise

import pytest

import derive
import numeric
from derive.language import terms

PUBLIC = {name: getattr(package, name) for package in (derive, numeric) for name in package.__all__}


def docstring(name, value):
    if isinstance(value, derive.Term):  # a term has no room for one, so it follows the assignment
        for first, second in pairwise(ast.parse(inspect.getsource(terms)).body):
            if isinstance(first, ast.Assign) and ast.unparse(first.targets[0]) == name:
                return second.value.value if isinstance(second, ast.Expr) else None
    if inspect.isclass(value) or inspect.isroutine(value):
        return value.__doc__
    return vars(value).get("__doc__")  # an instance's own, and not its class's


def is_sentence(text):
    """This also refuses the signature that a dataclass has in place of a docstring."""
    summary = (text or "").split("\n\n")[0].strip()
    return len(summary.split()) >= 3 and summary.endswith(".")


def methods(cls):
    for owner in cls.__mro__:
        if owner.__module__.partition(".")[0] in ("derive", "numeric"):
            for name, member in vars(owner).items():
                is_method = inspect.isroutine(member) or isinstance(
                    member, property | cached_property
                )
                if is_method and not name.startswith("_"):
                    yield name


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_and_its_methods_have_docstrings(name):
    value = PUBLIC[name]
    assert is_sentence(docstring(name, value))
    cls = value if inspect.isclass(value) else type(value)
    assert not [
        each for each in methods(cls) if not is_sentence(inspect.getdoc(getattr(cls, each)))
    ]
