import pytest

from derive.checking.matching import Entry, successors


def steps(text):
    """`a=b` is proved, `a=b?` is unknown and `a=b:` is a definition."""
    verdicts = {"?": "unknown", ":": "definition"}
    return [
        Entry(verdicts.get(word[-1], "proved"), *word.rstrip("?:").partition("="))
        for word in text.split()
    ]


@pytest.mark.parametrize(
    "old, new, heirs",
    [
        pytest.param("a=b c=d e=f", "e=f a=b c=d", {0: [1], 1: [2], 2: [0]}, id="moved"),
        pytest.param("a=b c=d", "c=d a=b?", {0: [1], 1: [0]}, id="moved, with another verdict"),
        pytest.param("a=b c=d e=f", "a=b x=y? e=f", {0: [0], 1: [1], 2: [2]}, id="rewritten"),
        pytest.param("a=b c=d", "c=d x=y?", {1: [0]}, id="deleted, and one added elsewhere"),
        pytest.param("a=b c=d", "x=y: c=d", {1: [1]}, id="deleted, and a definition added"),
        pytest.param("a=b x=y a=b?", "a=b? x=y a=b", {0: [0], 1: [1], 2: [2]}, id="verdicts swap"),
        pytest.param("a=c", "a=b b=c?", {0: [0, 1]}, id="split"),
        pytest.param("a=b+c", "x=y? a=c+b", {0: [1]}, id="edited beside a new step"),
        pytest.param("a=b+c d=e+f?", "d=e-f?", {1: [0]}, id="deleted beside an edit"),
        pytest.param("a=b x=y a=b?", "x=y a=b?", {1: [0], 2: [1]}, id="one of two alike deleted"),
        pytest.param(
            "u=a+b+c+d x=y z=w", "x=y z=w u=a+b+c+e?", {0: [2], 1: [0], 2: [1]}, id="moved, edited"
        ),
    ],
)
def test_each_step_finds_what_stands_for_it(old, new, heirs):
    assert successors(steps(old), steps(new)) == heirs
